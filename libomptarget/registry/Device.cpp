//===- Device.cpp - A device as OpenMP numbers it -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"

#include "HostMemory.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

bool Device::holdsData() {
  if (ScopedLock Loading(LoadMutex); !sharesMemory() && Services.mayUseHeap())
    return true;
  ScopedLock Lock(Table.Mutex);
  return Allocations > 0 || Table.hasOwnMappings();
}

bool Device::isLocked() {
  return isHeld(LoadMutex) || isHeld(Mutex) || isHeld(Table.Mutex);
}

//===-- Loading -----------------------------------------------------------===//

void Device::schedule(std::shared_ptr<const Library> Source) {
  ScopedLock Lock(Mutex);
  // In the dynamic linker's order, the first definition of a variable on the
  // device is the one that the host uses too.
  auto Later = partition_point(Scheduled, [&](const auto &Other) {
    return Other->Rank <= Source->Rank;
  });
  Scheduled.insert(Later, std::move(Source));
  HasScheduled = true;
}

void Device::loadScheduled(int NumDevices) {
  awaitDlopen(LoadMutex);
  ScopedLock Loading(LoadMutex);
  while (true) {
    auto Next = std::make_unique<Image>();
    {
      ScopedLock Lock(Mutex);
      HasScheduled = !Scheduled.empty();
      if (Scheduled.empty())
        return;
      Next->Source = std::move(Scheduled.front());
      Scheduled.erase(Scheduled.begin());
    }
    auto Variable = [&](Program::SharedKey Key) { return findShared(Key); };
    auto Exporter = [&](StringRef Identity) { return findExporter(Identity); };
    Next->Failure =
        toString(Program::load(Next->Source, Target, Services, Number,
                               NumDevices, {Variable, Exporter})
                     .moveInto(Next->Loaded));
    publish(std::move(Next));
  }
}

Error Device::getFirstFailure() {
  ScopedLock Lock(Mutex);
  return Images.empty() || HasProgram ? Error::success()
                                      : makeError(Images.front()->Failure);
}

std::optional<Program::SharedVariable>
Device::findShared(Program::SharedKey Key) {
  ScopedLock Lock(Mutex);
  auto Found = SharedVariables.find(Key);
  if (Found == SharedVariables.end())
    return std::nullopt;
  auto [First, Index] = Found->second.front();
  Program::SharedVariable Copy = First->Loaded->SharedVariables[Index];
  if (!Copy.Owner)
    Copy.Owner = First->Loaded;
  return Copy;
}

std::shared_ptr<const Library> Device::findExporter(StringRef Identity) {
  ScopedLock Lock(Mutex);
  for (const std::unique_ptr<Image> &Next : Images)
    if (Next->Source->Identity == Identity)
      return Next->Source;
  for (const std::shared_ptr<const Library> &Next : Scheduled)
    if (Next->Identity == Identity)
      return Next;
  return nullptr;
}

/// Maps a `declare target` variable, unless an earlier image has.
void Device::declareVariable(const Program::Variable &Variable) {
  auto [Host, Address] = Variable;
  Range Storage{Host->Address, Host->Address + Host->Size};
  Mapping *First = Table.find(Storage);
  if (!First) {
    Mapping &Declared = Table.insert(Storage, Mapping::Declared);
    Declared.Device = Address;
    Declared.Name = Host->Name.c_str();
    return;
  }
  // Only images from our link step can share one copy of a variable.
  if (First->Kind == Mapping::Declared && First->Device != Address &&
      isWritable(Host->Address) &&
      !std::exchange(First->WarnedOfDuplicate, true))
    warn("several libraries have their own " +
         describeStorage(First->Name, First->Begin, First->size()) + " on " +
         describe() +
         ", so its regions may see different values; "
         "define it in one, with all regions that use it");
}

/// Makes the regions and variables of \p New usable.
void Device::publish(std::unique_ptr<Image> New) {
  ScopedLock Lock(Mutex);
  const Library &Source = *New->Source;
  // Another thread may have closed the library during the load.
  if (Source.Closed)
    return;
  for (auto [Index, Region] : enumerate(Source.Kernels))
    Regions[Region.Address].push_back({New.get(), Index});
  if (const Program *Loaded = New->Loaded.get()) {
    for (auto [Index, Shared] : enumerate(Loaded->SharedVariables))
      SharedVariables[Shared.Key].push_back({New.get(), Index});
    ScopedLock TableLock(Table.Mutex);
    for (auto [Index, Variable] : enumerate(Loaded->Variables)) {
      Variables[Variable.Host->Address].push_back({New.get(), Index});
      declareVariable(Variable);
    }
    if (Source.Requirements & RequiresSharedMemory)
      SharesMemory = true;
    HasProgram = true;
  }
  Images.push_back(std::move(New));
}

//===-- Unloading ---------------------------------------------------------===//

/// Removes one definition of \p Owner from \p List.
static void removeDefinition(auto &List, const auto &Owner) {
  [[maybe_unused]] auto Removed =
      takeLast(List, [&](const auto &Next) { return Next.Owner == &Owner; });
  assert(Removed.Owner && "publish() has indexed every symbol");
}

void Device::removeVariables(const Image &Removed) {
  for (const Program::SharedVariable &Shared :
       Removed.Loaded->SharedVariables) {
    DefinitionList &List = SharedVariables[Shared.Key];
    removeDefinition(List, Removed);
    if (List.empty())
      SharedVariables.erase(Shared.Key);
  }

  ScopedLock TableLock(Table.Mutex);
  for (auto [Host, Address] : Removed.Loaded->Variables) {
    DefinitionList &List = Variables[Host->Address];
    removeDefinition(List, Removed);
    const Program::Variable *Next = nullptr;
    if (List.empty())
      Variables.erase(Host->Address);
    else
      Next = &List.front().Owner->Loaded->Variables[List.front().Index];

    // The next definition, if there is one, takes the mapping over.
    Mapping *Declared = Table.find({Host->Address, Host->Address + 1});
    if (!Declared || Declared->Kind != Mapping::Declared ||
        Declared->Device != Address)
      continue;
    if (Next && Next->Device == Address) {
      Declared->Name = Next->Host->Name.c_str();
      continue;
    }
    Table.erase(*Declared);
    if (Next)
      declareVariable(*Next);
  }
}

void Device::unload(const Library &Source) {
  // Declared before the lock, so that its destructors run after unlocking.
  std::unique_ptr<Image> Removed;
  ScopedLock Lock(Mutex);
  takeLast(Scheduled, [&](const auto &Next) { return Next.get() == &Source; });
  Removed = takeLast(
      Images, [&](const auto &Next) { return Next->Source.get() == &Source; });
  if (!Removed)
    return;
  for (const Library::Symbol &Region : Source.Kernels)
    removeDefinition(Regions[Region.Address], *Removed);
  if (Removed->Loaded)
    removeVariables(*Removed);
}

void Device::runDestructors() {
  SmallVector<std::shared_ptr<Program>> Programs;
  ScopedLock Lock(Mutex);
  for (const std::unique_ptr<Image> &Next : reverse(Images))
    if (Next->Loaded)
      Programs.push_back(Next->Loaded);
  Lock.unlock();
  for (const std::shared_ptr<Program> &Loaded : Programs)
    Loaded->runDestructors();
}

//===-- Kernels -----------------------------------------------------------===//

[[gnu::always_inline]] Expected<Device::KernelRef>
Device::findKernel(const void *Region) {
  ScopedLock Lock(Mutex);
  auto Found = Regions.find(Region);
  if (Found == Regions.end())
    return makeError("no image has this region; link its object file with the "
                     "flags that it was compiled with");
  if (Found->second.empty())
    return makeError(UnregisteredMessage);
  auto [Owner, Index] = Found->second.front();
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
