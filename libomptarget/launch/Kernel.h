//===- Kernel.h - A target region's code, and its team sizes ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_KERNEL_H

#include "DeviceABI.h"
#include "Stream.h"

namespace omptarget {

/// A kernel of a loaded image. Its Program owns it, and does not change it
/// after the first lookup.
struct Kernel {
  /// Chooses the numbers of teams and threads, and submits the kernel. The
  /// first of \p Arguments is a placeholder for the launch environment.
  Error launch(Stream &Commands, const LaunchRequest &Request,
               llvm::MutableArrayRef<char *> Arguments) const;

  const OffloadDevice *Target = nullptr;
  int DeviceNum = 0;
  StringRef Name;
  ol_symbol_handle_t Handle = nullptr;
  olx_kernel_info_t Limits = {sizeof(Limits)};
  ompabi::KernelEnvironment Environment = {};
  /// Has a bit for each parameter that is a `num_threads`. See
  /// ompabi::ThreadParametersSuffix.
  uint64_t ThreadParameters = 0;
  /// The bytes of dynamic group memory for the team's variables; see
  /// TeamMemorySuffix.
  uint64_t TeamMemory = 0;
  /// Has a bit for each light parameter. See ompabi::LightParametersSuffix.
  uint64_t LightParameters = 0;
  /// A variant that uses fewer registers and so allows larger teams, or null.
  ol_symbol_handle_t Wide = nullptr;
  /// The largest team that `Handle` or `Wide` allows.
  uint32_t MaxThreads = 0;
};

} // namespace omptarget

#endif
