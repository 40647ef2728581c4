//===- Runtime.cpp - Libraries, device numbers and policy -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime.h"

#include "Observers.h"
#include "Ompt.h"
#include "Settings.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"

#include <cstdlib>
#include <pthread.h>

using namespace llvm;

namespace omptarget {

/// The host plugin gets as many device numbers as it has in LLVM's runtime.
static constexpr int HostDevices = 4;

Runtime::Runtime() {
  InfoFlags = Settings::get().InfoFlags;
  if (Settings::get().Policy != Settings::Disabled) {
    Host = require(OffloadDevice::openHost());
    Targets.push_back(Host.get());
  }
  static Runtime *Self = this;
  pthread_atfork(nullptr, nullptr, [] { Self->checkLocksAfterFork(); });
}

// The child has one thread, so a lock that is held now stays held for ever.
void Runtime::checkLocksAfterFork() {
  HasLostLock = isHeld(StartMutex) || isHeld(Mutex);
  for (int I = 0; I < NumDevices; ++I)
    HasLostLock |= Devices[I]->isLocked();
}

//===-- Libraries ---------------------------------------------------------===//

void Runtime::add(const BinaryDescriptor &Registered) {
  if (HasLostLock)
    return;
  ScopedLock Lock(Mutex);
  Pending.push_back(&Registered);
  HasPending = true;
  ompt::expectDevices();
}

static void chooseFortranRuntime(ArrayRef<std::shared_ptr<Library>> Libraries) {
  const auto *Oldest =
      find_if(Libraries, [](const auto &Next) { return Next->Fortran; });
  FortranRuntime::Current =
      Oldest == Libraries.end() ? nullptr : (*Oldest)->Fortran;
}

void Runtime::admitPending() {
  if (HasLostLock)
    return;
  auto NeedsDrivers = [&](const BinaryDescriptor *Registered) {
    return !Library::isOnlyFor(*Registered, *Host);
  };
  ScopedLock Lock(Mutex);
  if (Host && !DriversStarted && any_of(Pending, NeedsDrivers)) {
    Lock.unlock();
    startDrivers();
    Lock.lock();
  }
  // The lock keeps each library from being closed while it is copied.
  for (const BinaryDescriptor *Registered : Pending) {
    auto New = std::make_shared<Library>(*Registered);
    Libraries.push_back(New);
    if (New->Fortran)
      chooseFortranRuntime(Libraries);
    for (int I = 0; I < NumDevices; ++I)
      Devices[I]->schedule(New);
    for (OffloadDevice *Target : Targets)
      if (!isNumbered(*Target) && New->suits(*Target))
        number(*Target);
  }
  Pending.clear();
  HasPending = false;
}

void Runtime::remove(const BinaryDescriptor &Registered) {
  if (HasLostLock)
    return;
  ScopedLock Lock(Mutex);
  std::shared_ptr<Library> Removed = takeLast(
      Libraries, [&](const auto &Next) { return Next->Key == &Registered; });
  if (!Removed &&
      !takeLast(Pending, [&](const auto *Next) { return Next == &Registered; }))
    return;
  HasRemovedLibrary = true;
  if (Removed && Removed->Fortran)
    chooseFortranRuntime(Libraries);
  bool WasLast = Libraries.empty() && Pending.empty();
  Lock.unlock();

  if (Removed) {
    Removed->Closed = true;
    for (int I = 0; I < NumDevices; ++I)
      Devices[I]->unload(*Removed);
  }
  if (WasLast)
    ompt::finalizeDevices();
}

//===-- Devices -----------------------------------------------------------===//

void Runtime::startDrivers() {
  awaitDlopen(StartMutex);
  ScopedLock Starting(StartMutex);
  if (!Host || DriversStarted)
    return;
  auto Found = require(OffloadDevice::discover(*Host));
  // Exit handlers run newest first, so this one precedes the drivers' own.
  std::atexit([] { get().runDestructorsEarly(); });
  ScopedLock Lock(Mutex);
  DriverDevices = std::move(Found);
  Targets = to_vector(make_pointer_range(make_pointee_range(DriverDevices)));
  Targets.push_back(Host.get());
  DriversStarted = true;
}

// A device's destructors normally run when their library is unregistered. That
// is too late for a driver that stops at its own exit handler.
void Runtime::runDestructorsEarly() {
  for (int I = 0; I < NumDevices && !HasLostLock; ++I)
    if (Devices[I]->Target.stopsAtOwnExitHandler())
      Devices[I]->runDestructors();
}

bool Runtime::isNumbered(const OffloadDevice &Target) const {
  return any_of(ArrayRef(Devices.data(), NumDevices),
                [&](const auto &Next) { return &Next->Target == &Target; });
}

void Runtime::number(OffloadDevice &Target) {
  assert(!isNumbered(Target) && "a device keeps its first number");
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

void Runtime::numberAll() {
  if (HasLostLock)
    return;
  // The devices that suit the program come first.
  admitPending();
  startDrivers();
  ScopedLock Lock(Mutex);
  for (OffloadDevice *Target : Targets)
    if (!isNumbered(*Target))
      number(*Target);
}

//===-- Choosing a device -------------------------------------------------===//

/// The first call may start libomp, which then creates a file of 1 KiB. It can
/// do without that file, but not survive the signal of a limit on file sizes.
static int getDefaultDevice() {
  [[maybe_unused]] static const int First = [] {
    offload::FileSizeSignalGuard Guard;
    return omp_get_default_device();
  }();
  return omp_get_default_device();
}

void Runtime::fallBack(const Twine &Why, const Twine &What) {
  if (Settings::get().Policy == Settings::Mandatory)
    fatal("OMP_TARGET_OFFLOAD is mandatory, but " + Why);
  ScopedLock Lock(Mutex);
  if (Warnings.insert(Why.str()).second)
    warn(What + " on the host, because " + Why);
}

std::string Runtime::explainNoDevice() {
  ScopedLock Lock(Mutex);
  if (Libraries.empty() && HasRemovedLibrary)
    return Device::UnregisteredMessage;
  if (Libraries.empty())
    return "the program has no device image; link it with the flags that it "
           "was compiled with";
  std::shared_ptr<Library> Source = Libraries.back();
  SmallVector<OffloadDevice *> All = Targets;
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

[[gnu::always_inline]] Expected<Device *> Runtime::find(int64_t Number) {
  int Count = getNumDevices();
  if (Number == UnnamedDevice || (Number == Count && (Count || !HasLostLock)))
    return nullptr;
  if (HasLostLock) [[unlikely]]
    return makeError(
        "this process was forked while another thread was "
        "offloading; fork before the first use of a device, or exec");
  if (Number < 0 || Number > Count)
    return makeError("there is no device " + Twine(Number) +
                     "; the program has " + Twine(Count) +
                     ", numbered from 0, and the host is " + Twine(Count));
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

[[gnu::always_inline]] Device *Runtime::select(int64_t Number,
                                               const CallSite &Where) {
  if (getNumDevices() == 0 && !HasLostLock) {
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
