//===- Settings.h - Settings and profiles -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_API_SETTINGS_H
#define ZEP_API_SETTINGS_H

#include "Error.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace zep {

struct QueueGroup {
  bool Compute = false; ///< Every group copies.
  uint32_t Queues = 0;
  size_t MaxFillPattern = 0;
};

struct ImitatedDevice {
  bool FP64 = true;
  uint64_t MemorySize = 0, MaxAllocation = 0;
  uint32_t KernelGroupLimit = 0;
};

/// What the driver presents itself as.
struct Profile {
  llvm::StringRef Name;
  uint32_t APIMinor = 0;
  llvm::ArrayRef<QueueGroup> Groups;
  /// Discrete devices without peer access, all run by the back end's first
  /// device. If there are none, the back end's devices show as they are.
  llvm::ArrayRef<ImitatedDevice> Devices;
  bool Imitation = true;
};

enum class BackendChoice { Auto, CPU, CUDA };

struct Settings {
  BackendChoice Backend = BackendChoice::Auto;
  bool Strict = false;
  const Profile *Shape = nullptr;
  /// If not empty, why the environment was refused. The rest are then defaults.
  std::string Problem;
};

/// Reads the environment on the first call. Thread-safe.
const Settings &settings();

inline bool isStrict() { return settings().Strict; }

/// Whether the profile has what came with API 1.\p Minor.
inline bool offersAPI(uint32_t Minor) {
  return Minor <= settings().Shape->APIMinor;
}

/// As offersAPI, for a call that must otherwise fail.
Error requireAPI(uint32_t Minor);

} // namespace zep

#endif
