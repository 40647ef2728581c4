//===- IpcExchange.cpp - Memory shared among processes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IpcExchange.h"

#include "GenericDevice.h"
#include "MemoryManager.h"

#include "llvm/Support/xxhash.h"

#include <bit>

using namespace llvm;

namespace offload {

/// The contents of an olx_ipc_handle_t. Later versions must keep Magic, Version
/// and Checksum in place.
struct IpcExchange::HandleData {
  static constexpr std::array<char, 6> OurMagic = {'O', 'L', 'X',
                                                   'I', 'P', 'C'};
  static constexpr uint16_t OurVersion = 1;

  static Expected<HandleData> read(const olx_ipc_handle_t &Handle);
  uint64_t hash() const {
    return xxh3_64bits({reinterpret_cast<const uint8_t *>(this),
                        offsetof(HandleData, Checksum)});
  }

  std::array<char, 6> Magic = OurMagic;
  uint16_t Version = OurVersion;
  /// The exporter's process ID, which only error messages use.
  uint64_t Process = 0;
  DescriptorServer::Name Exporter{};
  DescriptorServer::Question Identity{};
  /// Start is the offset of the allocation in the block, and Offset that of the
  /// shared pointer in the allocation.
  uint64_t BlockSize = 0, Start = 0, Size = 0, Offset = 0;
  decltype(SharedBlock::Description) Description{};
  uint8_t Unused[32] = {};
  uint64_t Checksum = 0;
};

Expected<IpcExchange::HandleData>
IpcExchange::HandleData::read(const olx_ipc_handle_t &Handle) {
  auto Given = std::bit_cast<HandleData>(Handle);
  if (Given.Magic != OurMagic)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "the handle is not from olxGetIpcHandle");
  if (Given.Version != OurVersion)
    return makeError(OL_ERRC_UNSUPPORTED,
                     "the handle has version " + Twine(Given.Version) +
                         ", but this library reads " + Twine(OurVersion));
  if (Given.Checksum != Given.hash() || Given.Start > Given.BlockSize ||
      Given.Size > Given.BlockSize - Given.Start || Given.Offset >= Given.Size)
    return makeError(OL_ERRC_INVALID_ARGUMENT, "the handle is damaged");
  return Given;
}

/// Identifies an allocation for all time: by its address, its block's serial
/// number, and how often its chunk had been freed before.
static DescriptorServer::Question identify(const Allocation &Found) {
  return {uintptr_t(Found.Base), Found.Serial.first, Found.Serial.second};
}

Error makeNoReachError(const GenericDeviceTy &Device) {
  return makeError(OL_ERRC_UNSUPPORTED,
                   "'" + Device.getName() +
                       "' has no peer access to the device of the memory");
}

static Error checkIpc(const GenericDeviceTy &Device) {
  if (Error Err = Device.getMemorySharer().takeError())
    return Err;
  return Device.checkAlive();
}

IpcExchange::~IpcExchange() {
  for (Opening &Left : make_second_range(Openings))
    Memory.getMap().remove(Left.Block);
}

Expected<olx_ipc_handle_t> IpcExchange::share(const void *Ptr) {
  auto Refuse = [&](const char *Why) {
    return makeError(OL_ERRC_INVALID_ARGUMENT, formatAddress(Ptr) + Why);
  };
  std::optional<Allocation> Found = Memory.getMap().find(Ptr);
  if (!Found || Found->IsGlobal || Ptr >= Found->Base + Found->Size)
    return Refuse(" is in no allocation of olMemAlloc");
  if (Found->IsFromOtherProcess)
    return Refuse(" is another process's; pass its handle on");
  if (Found->Kind != OL_ALLOC_TYPE_DEVICE)
    return Refuse(" is not device memory, which alone can be shared; allocate "
                  "it as OL_ALLOC_TYPE_DEVICE or with omp_target_alloc, since "
                  "the storage of a map clause may be host memory");
  if (Error Err = checkIpc(*Found->Device))
    return Err;
  auto Block = cantFail(Found->Device->getMemorySharer()).share(Ptr);
  if (!Block)
    return Block.takeError();

  ScopedLock Lock(SharedMutex);
  if (!Server)
    if (Error Err = DescriptorServer::start([this](const auto &Identity) {
                      return answer(Identity);
                    }).moveInto(Server))
      return addContext("cannot listen for other processes", std::move(Err));
  if (Shared.try_emplace(Found->Serial.first, *Block).second)
    std::erase_if(Shared, [](const auto &Old) { return Old.second.expired(); });

  HandleData Made{.Process = uint64_t(getpid()),
                  .Exporter = Server->getName(),
                  .Identity = identify(*Found),
                  .BlockSize = (*Block)->Size,
                  .Start = uint64_t(Found->Base - (*Block)->Start),
                  .Size = Found->Size,
                  .Offset =
                      uint64_t(static_cast<const char *>(Ptr) - Found->Base),
                  .Description = (*Block)->Description};
  Made.Checksum = Made.hash();
  return std::bit_cast<olx_ipc_handle_t>(Made);
}

DescriptorServer::Answer
IpcExchange::answer(const DescriptorServer::Question &Identity) {
  std::optional<Allocation> Found =
      Memory.getMap().find(reinterpret_cast<void *>(Identity[0]));
  if (!Found || !Found->Size || identify(*Found) != Identity)
    return nullptr;
  ScopedLock Lock(SharedMutex);
  auto Known = Shared.find(Found->Serial.first);
  auto Block = Known == Shared.end() ? nullptr : Known->second.lock();
  return Block ? DescriptorServer::Answer(Block, &Block->File) : nullptr;
}

bool IpcExchange::isOwn(const HandleData &Given) {
  ScopedLock Lock(SharedMutex);
  return Server && Server->getName() == Given.Exporter;
}

// Not every driver can map its own process's memory a second time, so this
// returns the original pointer.
Expected<void *> IpcExchange::openOwn(GenericDeviceTy &Device,
                                      const HandleData &Given) {
  auto *Base = reinterpret_cast<char *>(Given.Identity[0]);
  std::optional<Allocation> Found = Memory.getMap().find(Base);
  if (!Found || identify(*Found) != Given.Identity)
    return makeError(OL_ERRC_NOT_FOUND, "the memory has been freed");
  Expected<olx_peer_access_t> Access = Device.getPeerAccess(*Found->Device);
  if (!Access)
    return Access.takeError();
  if (*Access == OLX_PEER_ACCESS_NONE)
    return makeNoReachError(Device);
  if (Error Err = Device.enablePeerAccess(*Found->Device))
    return Err;
  ScopedLock Lock(OpeningsMutex);
  return *OwnOpenings.insert(Base + Given.Offset);
}

Expected<MemoryLease> IpcExchange::map(GenericDeviceTy &Device,
                                       const HandleData &Given,
                                       OwnedFile File) {
  for (const Opening &Other : make_second_range(Openings))
    if (Other.Block.Device == &Device && Other.Exporter == Given.Exporter &&
        Other.Identity[1] == Given.Identity[1])
      return Other.Mapping;
  return cantFail(Device.getMemorySharer())
      .open({Given.Description, std::move(File), nullptr, Given.BlockSize});
}

Expected<void *> IpcExchange::open(GenericDeviceTy &Device,
                                   const olx_ipc_handle_t &Handle) {
  Expected<HandleData> Given = HandleData::read(Handle);
  if (!Given)
    return Given.takeError();
  if (Error Err = checkIpc(Device))
    return Err;
  if (isOwn(*Given))
    return openOwn(Device, *Given);
  auto Blame = [&](ol_errc_t Code, const Twine &What) {
    return makeError(Code, "process " + Twine(Given->Process) +
                               ", which made the handle, " + What);
  };
  auto File = DescriptorServer::ask(Given->Exporter, Given->Identity);
  if (!File) {
    Failure Why = Failure::take(File.takeError());
    return Blame(Why.Code, Why.Text);
  }
  if (!*File)
    return Blame(OL_ERRC_NOT_FOUND, "has freed the memory");

  ScopedLock Lock(OpeningsMutex);
  auto Mapping = map(Device, *Given, std::move(**File));
  if (!Mapping)
    return Mapping.takeError();
  char *Base = static_cast<char *>(Mapping->get()) + Given->Start;
  auto [It, IsNew] = Openings.try_emplace(
      Base, Given->Exporter, Given->Identity, std::move(*Mapping),
      MemoryBlock{&Device, OL_ALLOC_TYPE_DEVICE, nullptr, Base, Given->Size,
                  std::vector<std::atomic<size_t>>(1),
                  MemoryOrigin::OtherProcess});
  Opening &Opened = It->second;
  if (Opened.Identity != Given->Identity)
    return Blame(OL_ERRC_INVALID_ARGUMENT,
                 "had another allocation there, which is still open at " +
                     formatAddress(Opened.Pointers.front()));
  if (IsNew) {
    Opened.Block.Sizes[0] = Given->Size;
    if (Error Err = Memory.getMap().addForeign(Opened.Block)) {
      Openings.erase(It);
      return Err;
    }
  }
  return Opened.Pointers.emplace_back(Base + Given->Offset);
}

Expected<IpcExchange::OpeningMap::iterator>
IpcExchange::findOpening(void *Ptr) {
  auto After = Openings.upper_bound(Ptr);
  if (After != Openings.begin() &&
      is_contained(std::prev(After)->second.Pointers, Ptr))
    return std::prev(After);
  return makeError(OL_ERRC_INVALID_ARGUMENT,
                   formatAddress(Ptr) +
                       " is not from olxOpenIpcHandle, or is already closed");
}

Error IpcExchange::close(void *Ptr) {
  ScopedLock Lock(OpeningsMutex);
  if (OwnOpenings.extract(Ptr))
    return Error::success();
  Expected<OpeningMap::iterator> Known = findOpening(Ptr);
  if (!Known)
    return Known.takeError();
  DeviceMask Users = (*Known)->second.Block.Device->getMemoryUsers();
  Lock.unlock();
  Fence LastUse = Memory.getTracker().takeFence(Users);
  LastUse.wait();
  if (!LastUse.isPast())
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "work that may use " + formatAddress(Ptr) +
                         " is unfinished, and a host function may not wait");
  Lock.lock();
  Expected<OpeningMap::iterator> It = findOpening(Ptr);
  if (!It)
    return It.takeError();
  Opening &Opened = (*It)->second;
  Opened.Pointers.erase(find(Opened.Pointers, Ptr));
  if (Opened.Pointers.empty()) {
    Memory.getMap().remove(Opened.Block);
    Openings.erase(*It);
  }
  return Error::success();
}

} // namespace offload
