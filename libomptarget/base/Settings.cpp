//===- Settings.cpp - libomptarget's settings -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Settings.h"

#include "DeviceABI.h"
#include "Report.h"
#include "support/Settings.h"

using namespace llvm;
namespace setting = offload::setting;

namespace omptarget {

static_assert(setting::HeapSize.Max == ompabi::MaxHeapSize);
static_assert(setting::SmallMapSize.Max == Settings::MaxPackSize);

static Expected<uint32_t> readInfoFlags() {
  int64_t Flags = 0;
  if (setting::Info.text().getAsInteger(0, Flags))
    return setting::Info.refuse();
  return Flags;
}

Expected<Settings> Settings::read() {
  setting::Reader Read;
  Settings Values = {.Policy = PolicyTy(Read(setting::TargetOffload)),
                     .InfoFlags = Read.take(readInfoFlags()),
                     .NumTeams = int32_t(Read(setting::NumTeams)),
                     .TeamsThreadLimit =
                         int32_t(Read(setting::TeamsThreadLimit)),
                     .HeapSize = Read(setting::HeapSize),
                     .StackSize = Read(setting::StackSize),
                     .PrintfSize = Read(setting::PrintfSize),
                     .GroupMemory = Read(setting::GroupMemorySize),
                     .SmallMapSize = Read(setting::SmallMapSize),
                     .AlwaysAttach = Read(setting::AlwaysAttach)};
  if (Error Err = Read.takeError())
    return Err;
  return Values;
}

[[gnu::always_inline]] const Settings &Settings::get() {
  static const Settings Values = require(read());
  return Values;
}

} // namespace omptarget
