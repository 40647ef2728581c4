//===- Settings.h - What to simulate ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_SETTINGS_H
#define OFFLOAD_SIMULATOR_SETTINGS_H

#include "parts/Parts.h"

#include <optional>

namespace offload::simulator {

/// The simulator's settings. support/Settings.def describes each.
struct Settings {
  const Part *Gpu;
  /// The seed of the engines' delays. Without a seed there are no delays.
  std::optional<uint64_t> Seed;
  bool SystemMemory, Summary;
  bool LogCommands, LogInstructions;
};

/// Ends the process if a variable has a bad value.
const Settings &getSettings();

inline const Part &getPart() { return *getSettings().Gpu; }

/// The host's clock that the GPU's follows, in nanoseconds.
uint64_t readHostClock();

/// The GPU's clock, in its own ticks, at the host's time \p Now.
uint64_t readGpuClock(uint64_t Now = readHostClock());

/// The cycles of the GPU's cores, which kernels can read.
uint64_t readCoreClock();

} // namespace offload::simulator

#endif
