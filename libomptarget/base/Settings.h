//===- Settings.h - The environment's say -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_SETTINGS_H
#define OFFLOAD_LIBOMPTARGET_BASE_SETTINGS_H

#include "llvm/Support/Error.h"

#include <cstdint>

namespace omptarget {

struct Settings {
  enum PolicyTy { Default, Mandatory, Disabled };
  /// The most bytes that travel together, and so the largest `SmallMapSize`.
  static constexpr uint64_t MaxPackSize = 256 << 10;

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
  uint64_t PrintfSize;
  uint64_t GroupMemory;
  /// The largest map or copy that travels with others. 0 for none.
  uint64_t SmallMapSize;
  bool AlwaysAttach;
};

} // namespace omptarget

#endif
