//===- Device.cpp - A device as OpenMP numbers it -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"

#include "HostMemory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

void Device::schedule(std::shared_ptr<const Library> Source) {
  std::lock_guard Lock(Mutex);
  // Of a variable's definitions, the one that the host uses comes first.
  auto Later = find_if(Scheduled,
                       [&](auto &Other) { return Other->Rank > Source->Rank; });
  Scheduled.insert(Later, std::move(Source));
  HasScheduled = true;
}

bool Device::holdsData() {
  if (std::lock_guard Loading(LoadMutex);
      !sharesMemory() && Services.mayUseHeap(Target))
    return true;
  std::lock_guard Lock(Table.Mutex);
  return Allocations > 0 || Table.hasOwnMappings();
}

bool Device::isLocked() {
  return any_of(std::array{&LoadMutex, &Mutex, &Table.Mutex}, [](auto *Lock) {
    return !std::unique_lock(*Lock, std::try_to_lock);
  });
}

void Device::declareVariables(const Program &Loaded) {
  for (auto [Host, Address] : Loaded.Variables) {
    Range Storage{Host->Address, Host->Address + Host->Size};
    // Of several images that define a variable, the first has its mapping.
    if (Mapping *First = Table.find(Storage)) {
      // Only our link step lets them share it.
      if (First->Kind == Mapping::Declared && First->Device != Address &&
          isWritable(Host->Address) &&
          !std::exchange(First->WarnedOfDuplicate, true))
        warn("several libraries have their own " +
             describeStorage(First->Name, First->Begin, First->size()) +
             " on " + describe() +
             ", so its regions may see different values; "
             "define it in one, with all regions that use it");
      continue;
    }
    Mapping &Declared = Table.insert(Storage);
    Declared.Kind = Mapping::Declared;
    Declared.Device = Address;
    Declared.Name = Host->Name.c_str();
  }
}

void Device::publish(std::unique_ptr<Image> New) {
  std::scoped_lock Lock(Mutex, Table.Mutex);
  const Library &Source = *New->Source;
  if (Source.Closed)
    return;
  for (auto [Index, Region] : enumerate(Source.Kernels))
    Regions.try_emplace(Region.Address, New.get(), Index);
  if (New->Loaded) {
    declareVariables(*New->Loaded);
    if (Source.Requirements & RequiresSharedMemory)
      SharesMemory = true;
    HasProgram = true;
  }
  Images.push_back(std::move(New));
}

void Device::loadScheduled(int NumDevices) {
  std::lock_guard Loading(LoadMutex);
  while (true) {
    auto Next = std::make_unique<Image>();
    SmallVector<std::shared_ptr<Program>> Earlier;
    {
      std::lock_guard Lock(Mutex);
      HasScheduled = !Scheduled.empty();
      if (Scheduled.empty())
        return;
      Next->Source = std::move(Scheduled.front());
      Scheduled.erase(Scheduled.begin());
      for (const std::unique_ptr<Image> &Other : Images)
        if (Other->Loaded)
          Earlier.push_back(Other->Loaded);
    }
    Next->Failure = toString(Program::load(Next->Source, Target, Services,
                                           Number, NumDevices, Earlier)
                                 .moveInto(Next->Loaded));
    publish(std::move(Next));
  }
}

Error Device::prepare(int NumDevices) {
  if (HasScheduled)
    loadScheduled(NumDevices);
  if (HasProgram)
    return Error::success();
  std::lock_guard Lock(Mutex);
  return Images.empty() ? Error::success() : makeError(Images.front()->Failure);
}

void Device::unload(const Library &Source) {
  // Its destructors run once the locks are released.
  std::unique_ptr<Image> Removed;
  std::scoped_lock Lock(Mutex, Table.Mutex);
  erase_if(Scheduled, [&](auto &Next) { return Next.get() == &Source; });
  auto It = find_if(Images,
                    [&](auto &Next) { return Next->Source.get() == &Source; });
  if (It == Images.end())
    return;
  Removed = std::move(*It);
  Images.erase(It);

  for (const Library::Symbol &Region : Source.Kernels)
    if (Regions.lookup(Region.Address).first == Removed.get()) {
      Regions.erase(Region.Address);
      PastRegions.insert(Region.Address);
    }
  // Another library may have the same inline function, and so the same region.
  for (const std::unique_ptr<Image> &Other : Images)
    for (auto [Index, Region] : enumerate(Other->Source->Kernels))
      Regions.try_emplace(Region.Address, Other.get(), Index);
  if (!Removed->Loaded)
    return;
  for (auto [Host, Address] : Removed->Loaded->Variables)
    if (Mapping *Declared = Table.find({Host->Address, Host->Address + 1});
        Declared && Declared->Device == Address)
      Table.erase(*Declared);
  for (const std::unique_ptr<Image> &Other : Images)
    if (Other->Loaded)
      declareVariables(*Other->Loaded);
}

Expected<Device::KernelRef> Device::findKernel(const void *Region) {
  std::unique_lock Lock(Mutex);
  auto [Owner, Index] = Regions.lookup(Region);
  if (!Owner && PastRegions.contains(Region))
    return makeError("its image is already unregistered, which happens before "
                     "functions with the 'destructor' attribute; use atexit");
  if (!Owner)
    return makeError("no image has this region; link its object file with the "
                     "flags that it was compiled with");
  if (!Owner->Loaded)
    return makeError(Owner->Failure);
  std::shared_ptr<Program> Loaded = Owner->Loaded;
  Lock.unlock();

  Expected<const Kernel &> Code = Loaded->getKernel(Index);
  if (!Code)
    return Code.takeError();
  return KernelRef(std::move(Loaded), &*Code);
}

} // namespace omptarget
