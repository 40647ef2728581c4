//===- Settings.cpp - The environment's say -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Settings.h"

#include "DeviceABI.h"
#include "Report.h"
#include "support/Environment.h"

using namespace llvm;
namespace env = offload::env;

namespace omptarget {

static int32_t readCount(const char *Name) {
  int32_t Count = 0;
  StringRef Text = env::read(Name);
  if (!Text.empty() && (Text.getAsInteger(10, Count) || Count < 0))
    require(env::refuse(Name, "a count, or 0 for the default"));
  return Count;
}

static uint32_t readFlags(const char *Name) {
  int64_t Flags = 0;
  StringRef Text = env::read(Name);
  if (!Text.empty() && Text.getAsInteger(0, Flags))
    require(env::refuse(Name, "a mask such as 16 or 0x30, or -1 for all"));
  return Flags;
}

static uint64_t readSize(const char *Name, uint64_t Default, uint64_t Limit) {
  uint64_t Size = require(env::readSize(Name, Default));
  if (Size > Limit)
    require(env::refuse(Name, "at most " + Twine(Limit >> 30) + "G"));
  return Size;
}

const Settings &Settings::get() {
  static const Settings Values = {
      .Policy = PolicyTy(require(env::readChoice(
          "OMP_TARGET_OFFLOAD", {"default", "mandatory", "disabled"}))),
      .InfoFlags = readFlags("LIBOMPTARGET_INFO"),
      .NumTeams = readCount("OMP_NUM_TEAMS"),
      .TeamsThreadLimit = readCount("OMP_TEAMS_THREAD_LIMIT"),
      .HeapSize = readSize("LIBOMPTARGET_HEAP_SIZE", ompabi::DefaultHeapSize,
                           ompabi::MaxHeapSize),
      .StackSize = readSize("LIBOMPTARGET_STACK_SIZE", ompabi::DefaultStackSize,
                            ompabi::MaxHeapSize),
      .GroupMemory = readSize("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, 1 << 30),
      .AlwaysAttach =
          require(env::readBool("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS"))};
  return Values;
}

} // namespace omptarget
