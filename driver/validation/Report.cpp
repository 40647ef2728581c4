//===- Report.cpp - The messages of strict mode ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "DriverSettings.h"

#include <cstdio>
#include <random>

using namespace llvm;

namespace zep::strict {

uint64_t getScheduleSeed() {
  static const uint64_t Chosen = []() -> uint64_t {
    if (settings().Seed || settings().Schedule != ScheduleChoice::Random)
      return settings().Seed.value_or(0);
    // The driver cannot tell when a client fails, so it prints the seed at
    // once.
    unsigned Drawn = std::random_device()();
    std::fprintf(stderr, "ze_portable: repeat with ZE_PORTABLE_SEED=%u\n",
                 Drawn);
    return Drawn;
  }();
  return Chosen;
}

void report(const char *Rule, const char *Call, const Twine &Text) {
  std::string Line = Text.str();
  if (settings().Schedule == ScheduleChoice::Random)
    Line += " (ZE_PORTABLE_SEED=" + std::to_string(getScheduleSeed()) + ")";
  std::fprintf(stderr, "ze_portable: strict: rule %s: %s: %s\n", Rule, Call,
               Line.c_str());
}

} // namespace zep::strict
