//===- Settings.cpp - What to simulate ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Settings.h"
#include "common/Report.h"
#include "support/Settings.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <ctime>

using namespace llvm;

namespace offload::simulator {

static Settings readSettings() {
  setting::Reader Read;
  auto Names = map_to_vector(getParts(), [](auto &One) { return One.Name; });
  unsigned LogLevel = Read(setting::SimulatorLog);
  Settings Values{
      .Gpu = &getParts()[Read.take(setting::SimulatedPart.chooseFrom(Names))],
      .SystemMemory = Read(setting::SimulatorSystemMemory),
      .Summary = Read(setting::SimulatorSummary),
      .LogCommands = LogLevel >= 1,
      .LogInstructions = LogLevel >= 2};
  if (setting::SimulatorSeed.isSet())
    Values.Seed = Read(setting::SimulatorSeed);
  if (Error Err = Read.takeError())
    stop(toString(std::move(Err)));
  if (Values.SystemMemory && !Values.Gpu->HasPageFaults)
    stop(Twine(setting::SimulatorSystemMemory.Name) + " is set, but a real " +
         Values.Gpu->Name + " cannot use shared system memory");
  return Values;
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

uint64_t readCoreClock() {
  return __uint128_t(readHostClock()) * getPart().CoreMHz / 1000;
}

uint64_t readGpuClock(uint64_t Now) {
  return __uint128_t(Now) * getPart().ClockHz / 1'000'000'000;
}

} // namespace offload::simulator
