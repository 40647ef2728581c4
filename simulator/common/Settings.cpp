//===- Settings.cpp - What to simulate ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Settings.h"
#include "common/Report.h"
#include "support/Environment.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <ctime>

using namespace llvm;

namespace offload::simulator {

template <typename T> static T takeSetting(Expected<T> Value) {
  if (!Value)
    stop(toString(Value.takeError()));
  return *Value;
}

static Settings readSettings() {
  Settings Read{};
  auto Names = map_to_vector(getParts(), [](auto &One) { return One.Name; });
  Read.Gpu =
      &getParts()[takeSetting(env::readChoice("OFFLOAD_SIMULATOR", Names))];

  if (StringRef Seed = env::read("OFFLOAD_SIMULATOR_SEED"); !Seed.empty())
    if (Seed.getAsInteger(10, Read.Seed.emplace()))
      stop(toString(env::refuse("OFFLOAD_SIMULATOR_SEED", "a whole number")));

  Read.SystemMemory =
      takeSetting(env::readBool("OFFLOAD_SIMULATOR_SYSTEM_MEMORY"));
  if (Read.SystemMemory && !Read.Gpu->HasPageFaults)
    stop("OFFLOAD_SIMULATOR_SYSTEM_MEMORY is set, but a real " +
         Read.Gpu->Name + " cannot use shared system memory");
  Read.Summary = takeSetting(env::readBool("OFFLOAD_SIMULATOR_SUMMARY"));

  unsigned Log = takeSetting(env::readChoice(
      "OFFLOAD_SIMULATOR_LOG", {"none", "commands", "instructions"}));
  Read.LogCommands = Log >= 1;
  Read.LogInstructions = Log >= 2;
  return Read;
}

const Settings &getSettings() {
  static const Settings Read = readSettings();
  return Read;
}

uint64_t readHostClock() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &Now);
  return Now.tv_sec * uint64_t(1'000'000'000) + Now.tv_nsec;
}

uint64_t readGpuClock(uint64_t Now) {
  return __uint128_t(Now) * getPart().ClockHz / 1'000'000'000;
}

} // namespace offload::simulator
