//===- Runtime.cpp - Libraries, device numbers and policy -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime.h"

#include "Observers.h"
#include "Ompt.h"
#include "Settings.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"

#include <pthread.h>

using namespace llvm;

namespace omptarget {

/// As many as LLVM's own runtime has.
static constexpr int HostDevices = 4;

Runtime::Runtime() {
  InfoFlags = Settings::get().InfoFlags;
  if (Settings::get().Policy != Settings::Disabled)
    Targets.push_back(require(OffloadDevice::openHost()));
  static Runtime *Self = this;
  pthread_atfork(nullptr, nullptr, [] { Self->checkLocksAfterFork(); });
}

// The child has one thread, so a lock that is held now stays held for ever.
void Runtime::checkLocksAfterFork() {
  HasLostLock = !std::unique_lock(Mutex, std::try_to_lock);
  for (int I = 0; I < NumDevices; ++I)
    HasLostLock |= Devices[I]->isLocked();
}

/// The first call may start libomp, which then creates a file of 1 KiB. It can
/// do without that file, but not survive the signal of a limit on file sizes.
static int getDefaultDevice() {
  [[maybe_unused]] static const int First = [] {
    offload::FileSizeSignalGuard Guard;
    return omp_get_default_device();
  }();
  return omp_get_default_device();
}

// The first library with an image for them does this, before its constructors
// run. So the drivers' exit handlers come after all of its own, and after its
// images are unregistered.
void Runtime::startDrivers() {
  if (Targets.empty() || std::exchange(DriversStarted, true))
    return;
  auto Found = require(OffloadDevice::discover(*Targets.back()));
  Found.push_back(std::move(Targets.back()));
  Targets = std::move(Found);
}

Runtime &Runtime::get() {
  static Runtime &Instance = *new Runtime;
  return Instance;
}

void Runtime::number(OffloadDevice &Target) {
  for (int I = 0; I < NumDevices; ++I)
    if (&Devices[I]->Target == &Target)
      return;
  for (int Copy = 0; Copy < (Target.isHost() ? HostDevices : 1); ++Copy) {
    if (size_t(NumDevices) == Devices.size())
      fatal("more than " + Twine(Devices.size()) +
            " devices; hide some with ZE_AFFINITY_MASK");
    auto New = std::make_unique<Device>(
        Target, NumDevices,
        Target.isHost() ? Target.UID + "-" + std::to_string(Copy) : Target.UID);
    for (const std::shared_ptr<Library> &Source : Libraries)
      New->schedule(Source);
    Devices[NumDevices] = std::move(New);
    ompt::setHostNumber(++NumDevices);
  }
}

void Runtime::add(const BinaryDescriptor &Registered) {
  auto New = std::make_shared<Library>(Registered);
  std::lock_guard Lock(Mutex);
  if (!Targets.empty() && !New->isOnlyFor(*Targets.back()))
    startDrivers();
  Libraries.push_back(New);
  ompt::expectDevices();
  for (int I = 0; I < NumDevices; ++I)
    Devices[I]->schedule(New);
  for (const std::unique_ptr<OffloadDevice> &Target : Targets)
    if (New->suits(*Target))
      number(*Target);
}

void Runtime::numberAll() {
  std::lock_guard Lock(Mutex);
  startDrivers();
  for (const std::unique_ptr<OffloadDevice> &Target : Targets)
    number(*Target);
}

void Runtime::remove(const BinaryDescriptor &Registered) {
  if (HasLostLock)
    return;
  std::unique_lock Lock(Mutex);
  auto It =
      find_if(Libraries, [&](auto &Next) { return Next->Key == &Registered; });
  if (It == Libraries.end())
    return;
  std::shared_ptr<Library> Removed = std::move(*It);
  Libraries.erase(It);
  bool WasLast = Libraries.empty();
  Lock.unlock();

  Removed->Closed = true;
  for (int I = 0; I < NumDevices; ++I)
    Devices[I]->unload(*Removed);
  if (WasLast)
    ompt::finalizeDevices();
}

void Runtime::fallBack(const Twine &Why, const Twine &What) {
  if (Settings::get().Policy == Settings::Mandatory)
    fatal("OMP_TARGET_OFFLOAD is mandatory, but " + Why);
  std::lock_guard Lock(Mutex);
  if (Warnings.insert(Why.str()).second)
    warn(What + " on the host, because " + Why);
}

std::string Runtime::explainNoDevice() {
  std::unique_lock Lock(Mutex);
  if (Libraries.empty())
    return "the program has no device image; link it with the flags that it "
           "was compiled with";
  std::shared_ptr<Library> Source = Libraries.back();
  auto All = to_vector(make_pointer_range(make_pointee_range(Targets)));
  Lock.unlock();

  std::string Text = "no device suits the program";
  for (const OffloadDevice *Target : All)
    Text += "\n  " + Target->Name + ": " +
            toString(Source->build(*Target).takeError());
  require(check(olxIterateMissingDeviceReasons(
      [](const olx_reason_t *Reason, void *Data) {
        *static_cast<std::string *>(Data) += std::string("\n  ") + Reason->Text;
        return true;
      },
      &Text)));
  return Text;
}

Expected<Device *> Runtime::find(int64_t Number) {
  int Count = NumDevices;
  if (Number == Count || Number == UnnamedDevice)
    return nullptr;
  if (Number < 0 || Number > Count)
    return makeError("there is no device " + Twine(Number) +
                     "; the program has " + Twine(Count) +
                     ", numbered from 0, and the host is " + Twine(Count));
  if (HasLostLock) [[unlikely]]
    return makeError(
        "this process was forked while another thread was "
        "offloading; fork before the first use of a device, or exec");
  Device &Found = *Devices[Number];
  if (Observers::get().Tool) [[unlikely]]
    ompt::initializeDevice(Number, Found.Target);
  if (Error Err = Found.prepare(Count)) {
    fallBack(Found.describe() +
             " cannot load the program: " + toString(std::move(Err)));
    return nullptr;
  }
  return &Found;
}

Device *Runtime::select(int64_t Number, const CallSite &Where) {
  if (NumDevices == 0) {
    if (Settings::get().Policy != Settings::Disabled)
      std::call_once(ExplainedNoDevice, [&] { fallBack(explainNoDevice()); });
    return nullptr;
  }
  bool ByDefault = Number == UnnamedDevice;
  Expected<Device *> Found = find(ByDefault ? getDefaultDevice() : Number);
  if (!Found)
    fatal(Where.describe() + ": " + toString(Found.takeError()) +
          (ByDefault ? "; see OMP_DEFAULT_DEVICE and omp_set_default_device"
                     : ""));
  return *Found;
}

} // namespace omptarget
