//===- Runtime.cpp - The state between olInit and olShutDown --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime.h"
#include "Calls.h"
#include "DeviceRelease.h"
#include "HostFunctionScope.h"
#include "HostPlugin.h"
#include "Implementation.h"
#include "L0Plugin.h"
#include "support/Fork.h"

#include <pthread.h>
#include <sys/single_threaded.h>

namespace offload {

static BlockingMutex UsersMutex;
/// The calls of olInit that no olShutDown has undone.
static size_t Users GUARDED_BY(UsersMutex) = 0;
static std::atomic<bool> Exiting = false, DriversStarted = false;
/// Set in a forked child that can never use the library.
static std::atomic<bool> Forked = false;
/// Set in a forked child whose parent had other threads, which may have held
/// our locks. Calls that release do nothing until the child makes another call,
/// so a child that only exits takes no lock.
static std::atomic<bool> MayInheritLocks = false;

static Error makeUninitializedError() {
  return makeError(OL_ERRC_UNINITIALIZED,
                   "the library is not initialised; call olInit first");
}

/// The final olShutDown holds UsersMutex while it waits for host functions, so
/// a host function that took that mutex would deadlock.
static Error refuseInHostFunction() {
  if (!HostFunctionScope::isInside())
    return Error::success();
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   "a host function may not start or stop the library");
}

/// Call this after the drivers have started. Exit handlers run newest first, so
/// this one then runs before the drivers' own.
void Runtime::watchExit() {
  static std::once_flag Watching;
  std::call_once(Watching,
                 [] { std::atexit([] { Exiting = true, Ready = false; }); });
}

[[gnu::constructor]] void Runtime::watchForks() {
  pthread_atfork(nullptr, nullptr, [] {
    // The child has one thread, so a lock that is held stays held for ever.
    if (!DriversStarted && !(get() && get()->Services.needsThreads()) &&
        UsersMutex.tryLock())
      UsersMutex.unlock();
    else
      Forked = true;
    MayInheritLocks = !__libc_single_threaded;
    if (Forked || MayInheritLocks)
      Ready = false;
  });
}

bool Runtime::driversWork() {
  Runtime *Current = get();
  return !Forked && !(Exiting && Current && Current->HasDevices &&
                      llvm::any_of(Current->Plugins, [](const auto &Plugin) {
                        return Plugin->hasOutlivedDriver();
                      }));
}

Expected<bool> Runtime::admit(FunctionRole Role) {
  if (MayInheritLocks && onlyReleases(Role))
    return false;
  if (!Forked && MayInheritLocks.exchange(false) && get())
    Ready = !Exiting;
  if (driversWork()) {
    if (!get() && !worksUninitialized(Role))
      return makeUninitializedError();
    return true;
  }
  if (onlyReleases(Role))
    return false;
  if (Forked && !DriversStarted)
    return makeError(OL_ERRC_UNINITIALIZED,
                     "a forked child lacks the threads of its parent's queues "
                     "and callbacks; fork before they are used, or exec");
  return makeError(
      OL_ERRC_UNINITIALIZED,
      Forked ? "drivers do not work in a child that was forked "
               "after they started; fork before devices are listed, or exec"
             : "the process is exiting, and the driver has shut down");
}

template <typename... T>
static void forEachHandle(tracing::RuntimeQueries::HandleVisitor Visit) {
  (Handles<T>.forEach(
       [&](auto &Object) { Visit(T::Noun, Object.getHandle()); }),
   ...);
}

Error Runtime::startTracing() {
  static constexpr tracing::RuntimeQueries Queries{
      [] { return get() != nullptr; }, driversWork,
      forEachHandle<QueueObject, EventObject, ProgramObject, RecordingObject,
                    TextureObject, SamplerObject>};
  return tracing::start(Queries);
}

Error olInitImpl() { return Runtime::retain(); }
Error olShutDownImpl() { return Runtime::release(); }

Error Runtime::retain() {
  if (Error Err = refuseInHostFunction())
    return Err;
  ForkDelay Delay;
  ScopedLock Lock(UsersMutex);
  assert(bool(Users) == bool(get()) && "the Runtime exists while it has users");
  if (Users == 0) {
    auto *New = new Runtime;
    // Devices are listed in the order of their plugins.
    for (auto *Create : {createLevelZeroPlugin, createHostPlugin})
      if (Error Err = Create(New->Services, New->Memory)
                          .moveInto(New->Plugins.emplace_back())) {
        delete New;
        return Err;
      }
    Instance = New;
    Ready = !Exiting;
  }
  ++Users;
  return Error::success();
}

Error Runtime::release() {
  if (Error Err = refuseInHostFunction())
    return Err;
  ScopedLock Lock(UsersMutex);
  if (Users == 0)
    return makeUninitializedError();
  if (--Users == 0) {
    get()->Services.drain();
    Ready = false;
    delete Instance.exchange(nullptr);
  }
  return Error::success();
}

Runtime::Runtime() : Services{tracing::getCommandObserver()} {}

// Objects are destroyed before those that they use.
Runtime::~Runtime() {
  Handles<EventObject>.clear();
  Handles<RecordingObject>.clear();
  Handles<QueueObject>.clear();
  Handles<ProgramObject>.clear();
  Handles<TextureObject>.clear();
  Handles<SamplerObject>.clear();
  Services.drain();
  Memory.stopDecay();
  Memory.reclaim();
  Handles<DeviceObject>.clear();
  Handles<PlatformObject>.clear();
}

ol_device_handle_t Runtime::publish(GenericDeviceTy &Device,
                                    ol_platform_handle_t Platform) {
  ScopedLock Lock(HandlesMutex);
  if (!Device.getHandle())
    Device.setHandle(Handles<DeviceObject>.emplace(Device, Platform));
  assert(Device.getHandle() && "there are too few devices to fill the table");
  return Device.getHandle();
}

std::vector<ol_device_handle_t> Runtime::listDevices(GenericPluginTy &Plugin) {
  Plugin.discover();
  ol_platform_handle_t Platform = Handles<PlatformObject>.emplace(Plugin);
  std::vector<ol_device_handle_t> Found;
  for (const std::unique_ptr<GenericDeviceTy> &Device : Plugin.getDevices())
    Found.push_back(publish(*Device, Platform));
  return Found;
}

ol_device_handle_t Runtime::getHostDevice() {
  std::call_once(FoundHost, [&] {
    for (const std::unique_ptr<GenericPluginTy> &Plugin : Plugins)
      if (Plugin->isHost())
        Host = listDevices(*Plugin).front();
  });
  return Host;
}

void Runtime::discover() {
  std::call_once(Discovered, [&] {
    ForkDelay Delay;
    DriversStarted = true;
    for (const auto &Plugin : Plugins)
      if (!Plugin->isHost())
        llvm::append_range(Devices, listDevices(*Plugin));
    Devices.push_back(getHostDevice());
    HasDevices = true;
    watchExit();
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

Expected<std::vector<ol_device_handle_t>>
Runtime::getSubDevices(const DeviceObject &Card) {
  Expected<const GenericDeviceTy::DeviceList &> Tiles =
      Card.Device.getSubDevices();
  if (!Tiles)
    return Tiles.takeError();
  std::vector<ol_device_handle_t> Found;
  for (const std::unique_ptr<GenericDeviceTy> &Tile : *Tiles)
    Found.push_back(publish(*Tile, Card.Platform));
  return Found;
}

Expected<ol_device_handle_t>
Runtime::importDevice(const olx_native_device_t &Native, bool OwnsContext) {
  discover();
  ScopedLock Lock(ImportsMutex);
  for (const std::unique_ptr<GenericPluginTy> &Plugin : Plugins) {
    DeviceImporterTy *Importer = Plugin->getImporter();
    if (!Importer)
      continue;
    Expected<ImportedDevice> Device = Importer->import(Native, OwnsContext);
    if (!Device)
      return Device.takeError();
    ol_device_handle_t Listed = Plugin->getDevices().front()->getHandle();
    return publish(*Imports.emplace_back(std::move(*Device)).Device,
                   Handles<DeviceObject>.find(Listed)->Platform);
  }
  return makeError(OL_ERRC_UNSUPPORTED, "no platform has native handles");
}

Error Runtime::releaseDevice(GenericDeviceTy &Device) {
  ScopedLock Lock(ImportsMutex);
  auto IsSame = [&](const ImportedDevice &Each) {
    return Each.Device == &Device;
  };
  auto Import = llvm::find_if(Imports, IsSame);
  if (Import == Imports.end())
    return makeError(OL_ERRC_INVALID_DEVICE,
                     "'" + Device.getName() +
                         "' is not from olxImportDevice, or is released");
  if (Import->Owner && llvm::count_if(Imports, IsSame) == 1) {
    if (Error Err = vacateDevice(Device))
      return Err;
    Device.forEachInTree([](GenericDeviceTy &Part) {
      if (auto Object = Handles<DeviceObject>.find(Part.getHandle()))
        Handles<DeviceObject>.erase(Object);
    });
  }
  Imports.erase(Import);
  return Error::success();
}

} // namespace offload
