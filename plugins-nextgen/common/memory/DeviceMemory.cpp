//===- DeviceMemory.cpp - The memory of one device ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceMemory.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {

static constexpr std::chrono::milliseconds VacatePatience(128);

/// Returns the kinds of object that still use \p Root, in words.
static std::string dropUnused(GenericDeviceTy &Root) {
  static constexpr const char *Nouns[DeviceUse::NumKinds] = {
      "a queue or its event", "an imported event",   "a program",
      "a recording",          "an image or sampler", "memory"};
  MemoryManager &Manager = Root.getMemory().getManager();
  SmallVector<GenericDeviceTy *> Devices;
  Root.forEachInTree(
      [&](GenericDeviceTy &Device) { Devices.push_back(&Device); });
  Manager.getTracker().sweep();
  for (GenericDeviceTy *Device : Devices) {
    if (CopyPipeline *Pipeline = Device->getMemory().getPipeline())
      Pipeline->dropQueues();
    Device->getQueues().dropIdle();
    Manager.trim(Device);
  }
  // The tracker lets go of an idle queue when a fence finds it so.
  Manager.getTracker().takeFence();

  SmallVector<StringRef> Left;
  for (size_t Kind = 0; Kind < DeviceUse::NumKinds; ++Kind)
    if (any_of(Devices, [&](GenericDeviceTy *Device) {
          return Device->countUses(DeviceUse::Kind(Kind)) != 0;
        }))
      Left.push_back(Nouns[Kind]);
  return join(Left, ", ");
}

Error vacateDevice(GenericDeviceTy &Device) {
  std::string Left = dropUnused(Device);
  if (!Left.empty())
    Device.getMemory().getManager().getTracker().takeFence().wait();
  // Other threads hold a queue or a block for a moment as they tidy up.
  for (std::chrono::milliseconds Pause(1); !Left.empty(); Pause *= 2) {
    if (Pause > VacatePatience)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       "'" + Device.getName() + "' still has " + Left);
    std::this_thread::sleep_for(Pause);
    Left = dropUnused(Device);
  }
  return Error::success();
}

} // namespace offload
