//===- Runtime.cpp - The state between olInit and olShutDown --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime.h"

namespace offload {

OFFLOAD_PLUGIN(LevelZero);
OFFLOAD_PLUGIN(Host);

static std::mutex UsersMutex;
static size_t Users = 0;

Error makeUninitializedError() {
  return makeError(OL_ERRC_UNINITIALIZED,
                   "the library is not initialised; call olInit first");
}

/// The last olShutDown holds the mutex while it waits for host functions.
static Error refuseInHostFunction() {
  if (!GenericQueueTy::isInHostFunction())
    return Error::success();
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "a host function may not start or stop the library");
}

Error Runtime::retain() {
  if (Error Err = refuseInHostFunction())
    return Err;
  std::lock_guard Lock(UsersMutex);
  if (Users == 0) {
    auto *New = new Runtime;
    // In the order in which their devices are listed.
    for (auto *Create : {createLevelZeroPlugin, createHostPlugin})
      if (Error Err =
              Create(New->Memory).moveInto(New->Plugins.emplace_back())) {
        delete New;
        return Err;
      }
    Instance = New;
  }
  ++Users;
  return Error::success();
}

Error Runtime::release() {
  if (Error Err = refuseInHostFunction())
    return Err;
  std::lock_guard Lock(UsersMutex);
  if (Users == 0)
    return makeUninitializedError();
  if (--Users == 0) {
    get()->Memory.getTracker().drain();
    delete Instance.exchange(nullptr);
  }
  return Error::success();
}

Runtime::~Runtime() {
  Handles<EventObject>.clear();
  Handles<RecordingObject>.clear();
  Handles<QueueObject>.clear();
  Handles<ProgramObject>.clear();
  Memory.getTracker().drain();
  Memory.reclaim();
  Handles<DeviceObject>.clear();
  Handles<PlatformObject>.clear();
}

void Runtime::discover() {
  std::call_once(Discovered, [&] {
    for (const std::unique_ptr<GenericPluginTy> &Plugin : Plugins) {
      Plugin->discover();
      ol_platform_handle_t Platform = Handles<PlatformObject>.emplace(*Plugin);
      for (const std::unique_ptr<GenericDeviceTy> &Device :
           Plugin->getDevices())
        Devices.push_back(Handles<DeviceObject>.emplace(*Device, Platform));
    }
  });
}

ArrayRef<ol_device_handle_t> Runtime::getDevices() {
  discover();
  return Devices;
}

ArrayRef<std::unique_ptr<GenericPluginTy>> Runtime::getPlugins() {
  discover();
  return Plugins;
}

} // namespace offload
