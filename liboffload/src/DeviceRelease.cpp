//===- DeviceRelease.cpp - Readying a device for its end ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceRelease.h"

#include "DeviceMemory.h"
#include "HostFunctionScope.h"
#include "Objects.h"

#include "llvm/ADT/StringExtras.h"

#include <bitset>
#include <thread>

namespace offload {
namespace {

using DeviceSet = ArrayRef<GenericDeviceTy *>;
using UseKinds = std::bitset<DeviceUse::NumKinds>;

/// Returns the kinds of object of \p Devices to which the user has a handle.
/// Imported events are not found, as they do not tell their device.
UseKinds findUsersObjects(DeviceSet Devices) {
  UseKinds Found;
  auto Note = [&](DeviceUse::Kind Kind, GenericDeviceTy &Owner) {
    if (llvm::is_contained(Devices, &Owner))
      Found.set(Kind);
  };
  Handles<QueueObject>.forEach([&](auto &Object) {
    Note(DeviceUse::Queue, Object->Queue->getDevice());
  });
  Handles<EventObject>.forEach([&](auto &Object) {
    if (Object->Event.Queue)
      Note(DeviceUse::Queue, Object->Event.Queue->getDevice());
  });
  Handles<ProgramObject>.forEach([&](auto &Reference) {
    ProgramObject &Object = *Reference.get();
    ScopedLock Lock(Object.Mutex);
    if (Object.Program)
      Note(DeviceUse::Program, Object.Program->getDevice());
  });
  Handles<RecordingObject>.forEach([&](auto &Object) {
    Note(DeviceUse::Recording, Object->Recorded->getDevice());
  });
  Handles<TextureObject>.forEach(
      [&](auto &Object) { Note(DeviceUse::Texture, Object->Texture->Device); });
  Handles<SamplerObject>.forEach(
      [&](auto &Object) { Note(DeviceUse::Texture, Object->Sampler->Device); });
  for (GenericDeviceTy *Device : Devices)
    if (Device->getAllocations().hasAllocations(*Device))
      Found.set(DeviceUse::Memory);
  return Found;
}

/// Waits for the work that can use \p Devices, and frees what the runtime keeps
/// for reuse. Returns the kinds of object that are left.
UseKinds dropUnusedObjects(DeviceSet Devices) {
  MemoryManager &Manager = Devices.front()->getMemory().getManager();
  WorkTracker &Tracker = Manager.getTracker();
  for (GenericDeviceTy *Device : Devices)
    Tracker.takeFence(Device->getMemoryUsers()).wait();
  // Another device's queue keeps a destroyed program until it is next polled.
  Handles<QueueObject>.forEach([](auto &Object) {
    llvm::consumeError(Object->Queue->isComplete(0).takeError());
  });
  Tracker.sweep();
  for (GenericDeviceTy *Device : Devices) {
    if (CopyPipeline *Pipeline = Device->getMemory().getPipeline())
      Pipeline->dropQueues();
    Device->getQueues().dropIdle();
    Manager.trim(Device);
  }
  // The tracker lets go of a queue when a fence finds the queue idle.
  Tracker.takeFence();

  UseKinds Left;
  for (GenericDeviceTy *Device : Devices)
    for (size_t Kind = 0; Kind < Left.size(); ++Kind)
      if (Device->countUses(DeviceUse::Kind(Kind)))
        Left.set(Kind);
  return Left;
}

Error makeStillUsedError(GenericDeviceTy &Device, UseKinds Kinds) {
  static constexpr const char *Nouns[DeviceUse::NumKinds] = {
      "a queue or its event", "an imported event",   "a program",
      "a recording",          "an image or sampler", "memory"};
  SmallVector<StringRef> Words;
  for (size_t Kind = 0; Kind < Kinds.size(); ++Kind)
    if (Kinds[Kind])
      Words.push_back(Nouns[Kind]);
  return makeError(OL_ERRC_INVALID_ARGUMENT, "'" + Device.getName() +
                                                 "' still has " +
                                                 llvm::join(Words, ", "));
}

} // namespace

Error vacateDevice(GenericDeviceTy &Device) {
  SmallVector<GenericDeviceTy *> Devices;
  Device.forEachInTree(
      [&](GenericDeviceTy &Part) { Devices.push_back(&Part); });
  while (true) {
    if (UseKinds Kept = findUsersObjects(Devices); Kept.any())
      return makeStillUsedError(Device, Kept);
    UseKinds Left = dropUnusedObjects(Devices);
    if (Left.none())
      return Error::success();
    // A host function or a callback may itself keep an object alive.
    if (Left[DeviceUse::Event] || HostFunctionScope::isInside())
      return makeStillUsedError(Device, Left);
    // What is left belongs to other threads, which let go of it by themselves:
    // they run a callback, wait for a fence, or free a block.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

} // namespace offload
