//===- Settings.h - The environment's say -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_SETTINGS_H
#define OFFLOAD_LIBOMPTARGET_SETTINGS_H

#include "llvm/Support/Error.h"

#include <cstdint>

namespace omptarget {

struct Settings {
  enum PolicyTy { Default, Mandatory, Disabled };

  /// The error names the first setting that is not valid.
  static llvm::Expected<Settings> read();
  /// Reads once. An error ends the program.
  static const Settings &get();

  PolicyTy Policy;
  uint32_t InfoFlags;
  /// 0 if not set.
  int32_t NumTeams;
  int32_t TeamsThreadLimit;
  uint64_t HeapSize;
  uint64_t StackSize;
  uint64_t GroupMemory;
  bool AlwaysAttach;
};

} // namespace omptarget

#endif
