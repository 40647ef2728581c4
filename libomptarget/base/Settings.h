//===- Settings.h - libomptarget's settings ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_BASE_SETTINGS_H
#define OFFLOAD_LIBOMPTARGET_BASE_SETTINGS_H

#include "llvm/Support/Error.h"

#include <cstdint>

namespace omptarget {

/// The values of the environment variables. support/Settings.def describes
/// each of them.
struct Settings {
  enum PolicyTy { Default, Mandatory, Disabled };
  /// The size of the largest pack, which is an allocation that small maps
  /// share. It also bounds `SmallMapSize`.
  static constexpr uint64_t MaxPackSize = 256 << 10;

  /// The error names the first setting that is not valid.
  static llvm::Expected<Settings> read();
  /// Reads the settings on the first call. An invalid one ends the program.
  static const Settings &get();

  PolicyTy Policy;
  uint32_t InfoFlags;
  /// These two are 0 if they are not set.
  int32_t NumTeams;
  int32_t TeamsThreadLimit;
  uint64_t HeapSize;
  uint64_t StackSize;
  uint64_t PrintfSize;
  uint64_t GroupMemory;
  /// The size up to which maps share an allocation and a copy. 0 turns that
  /// off.
  uint64_t SmallMapSize;
  bool AlwaysAttach;
};

} // namespace omptarget

#endif
