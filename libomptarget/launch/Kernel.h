//===- Kernel.h - A target region's code, and its team sizes ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H

#include "DeviceABI.h"
#include "Stream.h"

namespace omptarget {

/// Belongs to its Program. Does not change once it is looked up.
struct Kernel {
  /// \p Arguments begin with a slot for the launch environment.
  Error launch(Stream &Commands, const LaunchRequest &Request,
               llvm::MutableArrayRef<char *> Arguments) const;

  const OffloadDevice *Target = nullptr;
  int DeviceNum = 0;
  StringRef Name;
  ol_symbol_handle_t Handle = nullptr;
  olx_kernel_info_t Limits = {sizeof(Limits)};
  ompabi::KernelEnvironment Environment = {};
  /// See ThreadParametersSuffix.
  uint64_t ThreadParameters = 0;
  /// The twin for teams that `Handle` has too few registers for, or null.
  ol_symbol_handle_t Wide = nullptr;
  /// The most threads that either takes.
  uint32_t MaxThreads = 0;
};

} // namespace omptarget

#endif
