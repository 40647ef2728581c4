//===- Settings.cpp - The environment's say -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Settings.h"

#include "DeviceABI.h"
#include "Report.h"
#include "support/Environment.h"

using namespace llvm;
namespace env = offload::env;

namespace omptarget {

static Expected<int32_t> readCount(const char *Name) {
  int32_t Count = 0;
  StringRef Text = env::read(Name);
  if (!Text.empty() && (Text.getAsInteger(10, Count) || Count < 0))
    return env::refuse(Name, "a count, or 0 for the default");
  return Count;
}

static Expected<uint32_t> readFlags(const char *Name) {
  int64_t Flags = 0;
  StringRef Text = env::read(Name);
  if (!Text.empty() && Text.getAsInteger(0, Flags))
    return env::refuse(Name, "a mask such as 16 or 0x30, or -1 for all");
  return Flags;
}

static Expected<uint64_t> readSize(const char *Name, uint64_t Default,
                                   uint64_t Limit) {
  Expected<uint64_t> Size = env::readSize(Name, Default);
  if (Size && *Size > Limit)
    return env::refuse(Name, Limit >> 30
                                 ? "at most " + Twine(Limit >> 30) + "G"
                                 : "at most " + Twine(Limit >> 10) + "K");
  return Size;
}

Expected<Settings> Settings::read() {
  std::string Refusal;
  auto Take = [&]<typename T>(Expected<T> Value) {
    if (Value)
      return *Value;
    if (std::string Why = toString(Value.takeError()); Refusal.empty())
      Refusal = std::move(Why);
    return T();
  };
  Settings Values = {
      .Policy = PolicyTy(Take(env::readChoice(
          "OMP_TARGET_OFFLOAD", {"default", "mandatory", "disabled"}))),
      .InfoFlags = Take(readFlags("LIBOMPTARGET_INFO")),
      .NumTeams = Take(readCount("OMP_NUM_TEAMS")),
      .TeamsThreadLimit = Take(readCount("OMP_TEAMS_THREAD_LIMIT")),
      .HeapSize = Take(readSize("LIBOMPTARGET_HEAP_SIZE",
                                ompabi::DefaultHeapSize, ompabi::MaxHeapSize)),
      .StackSize =
          Take(readSize("LIBOMPTARGET_STACK_SIZE", ompabi::DefaultStackSize,
                        ompabi::MaxHeapSize)),
      .PrintfSize = Take(
          readSize("LIBOMPTARGET_PRINTF_SIZE", 16 << 20, ompabi::MaxHeapSize)),
      .GroupMemory =
          Take(readSize("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, 1 << 30)),
      .SmallMapSize =
          Take(readSize("LIBOMPTARGET_SMALL_MAP_SIZE", 16 << 10, MaxPackSize)),
      .AlwaysAttach =
          Take(env::readBool("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS"))};
  if (!Refusal.empty())
    return makeError(Refusal);
  return Values;
}

const Settings &Settings::get() {
  static const Settings Values = require(read());
  return Values;
}

} // namespace omptarget
