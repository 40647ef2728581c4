//===- DriverSettings.h - The driver's settings -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CONFIG_DRIVERSETTINGS_H
#define ZEP_CONFIG_DRIVERSETTINGS_H

#include "Error.h"
#include "Profiles.h"

#include <atomic>

namespace zep {

// These enumerators are in the order of their settings' words in Settings.def.
enum class BackendChoice { Auto, CPU, CUDA };
enum class ScheduleChoice { Lazy, Reversed, Random, Serial };
enum class Hierarchy { Composite, Flat, Combined };

/// A device, or one of its tiles, that ZE_AFFINITY_MASK shows.
struct MaskEntry {
  uint32_t Device = 0;
  std::optional<uint32_t> Tile;
};

/// The call that ZE_PORTABLE_FAIL makes fail.
struct PlannedFailure {
  llvm::StringRef Function; ///< Empty if all calls count.
  uint64_t Call = 0;        ///< Counted from 1.
  llvm::StringRef Kind;
  ze_result_t Result = ZE_RESULT_SUCCESS;
};

struct Settings {
  BackendChoice Backend = BackendChoice::Auto;
  bool Strict = false, LockStep = false, ReportLeaks = false;
  ScheduleChoice Schedule = ScheduleChoice::Lazy;
  std::optional<uint64_t> Seed;
  const Profile *ActiveProfile = profiles().data();
  Hierarchy Layout = Hierarchy::Composite;
  std::vector<MaskEntry> Mask; ///< Empty if all devices are shown.
  std::optional<PlannedFailure> ToFail;
  /// If not empty, why the environment was refused. The other members then have
  /// their defaults.
  std::string Problem;
};

/// Parses the environment, with no other effect.
Expected<Settings> readSettings();

// Only settings() uses these two.
const Settings &loadSettings();
inline std::atomic<const Settings *> LoadedSettings;

/// Reads the environment on the first call. Thread-safe.
inline const Settings &settings() {
  const Settings *Known = LoadedSettings.load(std::memory_order_acquire);
  return Known ? *Known : loadSettings();
}

/// Whether the profile offers the features of API 1.\p Minor.
inline bool offersAPI(uint32_t Minor) {
  return Minor <= settings().ActiveProfile->APIMinor;
}

/// Returns an error unless the profile offers API 1.\p Minor.
Error requireAPI(uint32_t Minor);

} // namespace zep

#endif
