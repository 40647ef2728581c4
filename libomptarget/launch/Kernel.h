//===- Kernel.h - A target region's code, and its team sizes ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H

#include "DeviceABI.h"
#include "Stream.h"

namespace omptarget {

/// What a region's clauses ask for. A size below 1 is for the runtime to
/// choose.
struct LaunchRequest {
  int32_t Teams[3] = {};
  int32_t Threads[3] = {};
  /// Of the `distribute` loop; 0 if there is none, or it is not known.
  uint64_t TripCount = 0;
  uint32_t GroupMemory = 0;
  bool HasEnvironmentParameter = true;
  bool NoWait = false;
};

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
