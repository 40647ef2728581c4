//===- L0Memory.cpp - A device's USM pools --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Memory.h"

#include "L0Ipc.h"

namespace offload {

/// Indexed by ol_alloc_type_t.
static constexpr ze_kernel_indirect_access_flags_t IndirectAccessFlags[] = {
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED};

/// No machine has this much memory, and larger sizes may overflow in a driver.
static constexpr size_t AbsurdSize = size_t(1) << 48;

/// Owns the runtime's use of one allocation of the driver.
struct L0Memory::DriverBlock {
  /// What the destructor does with the memory.
  enum Disposal { Leave, Free, Close };

  DriverBlock(L0Memory &Home, void *Start, size_t Size, Disposal End)
      : Home(Home), Start(Start), Size(Size), End(End) {}
  ~DriverBlock();

  L0Memory &Home;
  DeviceUse Use{Home.Device, DeviceUse::Memory};
  void *const Start;
  const size_t Size;
  Disposal End;
  /// Null unless other processes may open it.
  std::shared_ptr<const SharedBlock> Shared;
};

L0Memory::DriverBlock::~DriverBlock() {
  {
    ScopedLock Lock(Home.Mutex);
    if (auto It = Home.Blocks.find(Start);
        It != Home.Blocks.end() && It->second == this)
      Home.Blocks.erase(It);
  }
  if (Shared)
    putBlock(Home.Context, *Shared);
  if (End == Free)
    Home.Context.free(Start);
  else if (End == Close)
    closeBlock(Home.Context, Start);
}

L0Memory::L0Memory(L0DeviceCore &Device, MemoryManager &Manager)
    : DeviceMemoryTy(Device, Manager), Device(Device),
      Context(Device.getContext()),
      Pools{makePool(OL_ALLOC_TYPE_HOST), makePool(OL_ALLOC_TYPE_DEVICE),
            makePool(OL_ALLOC_TYPE_MANAGED)},
      Staging(
          Device, Manager, OL_ALLOC_TYPE_HOST,
          {.MaxChunkSize = size_t(16) << 20, .ChunksPerBlock = 1},
          [this](size_t Size) { return allocate(OL_ALLOC_TYPE_HOST, Size); }) {
  // An integrated GPU reads the host's memory where it is.
  if (const L0Options &Options = Context.Options;
      Device.getProperties().isDiscrete() && Options.CopyThreads)
    Pipeline = std::make_unique<CopyPipeline>(Device, Options.CopyThreads,
                                              Options.CopyThreshold);
}

Expected<MemoryPool &> L0Memory::getPool(ol_alloc_type_t Kind) {
  if (Kind == OL_ALLOC_TYPE_MANAGED)
    if (Error Err =
            Device.require(OLX_FEATURE_MANAGED_MEMORY, "managed memory"))
      return Err;
  return Pools[Kind];
}

size_t L0Memory::getStagingLimit() const {
  return Device.getProperties().copiesPageableMemory()
             ? 0
             : Context.Options.StagingLimit;
}

size_t L0Memory::getFillPatternLimit() const {
  // Compute engines claim any size, but only OpenCL's sizes are widely used.
  return std::min<size_t>(
      Device.getProperties().ComputeGroup.maxMemoryFillPatternSize, 128);
}

ManagedPool L0Memory::makePool(ol_alloc_type_t Kind) {
  PoolOptions Options = Context.Options.Pools[Kind];
  // The default is an eighth of the memory, which leaves room for other
  // programs.
  Options.LargeCapacity = Context.Options.LargePools[Kind].value_or(
      std::min<uint64_t>(Device.getProperties().MemorySize / 8,
                         uint64_t(Kind == OL_ALLOC_TYPE_DEVICE ? 4 : 1) << 30));
  // A managed block migrates as a whole. Unless host and device may use it at
  // once, a kernel on one buffer would lock the host out of its neighbours.
  if (Kind == OL_ALLOC_TYPE_MANAGED)
    Options.SplitBlocks =
        Device.getProperties().Access.sharedSingleDeviceAllocCapabilities &
        ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  return {Device, getManager(), Kind, Options, [this, Kind](size_t Size) {
            Context.allowIndirectAccess(IndirectAccessFlags[Kind]);
            return allocate(Kind, Size);
          }};
}

Expected<MemoryLease> L0Memory::allocate(ol_alloc_type_t Kind, size_t Size) {
  const L0DeviceInfo &Info = Device.getProperties();
  if (Size >= AbsurdSize)
    return makeError(OL_ERRC_OUT_OF_RESOURCES, "that is more than any memory");

  if (Error Err = Context.activate())
    return Err;

  ze_relaxed_allocation_limits_exp_desc_t Relaxed{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  const void *Next = Size > Info.Core.maxMemAllocSize ? &Relaxed : nullptr;
  ze_device_mem_alloc_desc_t OnDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                      Next};
  ze_host_mem_alloc_desc_t OnHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                  Kind == OL_ALLOC_TYPE_HOST ? Next : nullptr};

  constexpr size_t Alignment = MemoryPool::BlockAlignment;
  void *Ptr = nullptr;
  Error Err = Kind == OL_ALLOC_TYPE_HOST
                  ? L0_CALL(Context, zeMemAllocHost, Context.get(), &OnHost,
                            Size, Alignment, &Ptr)
              : Kind == OL_ALLOC_TYPE_DEVICE
                  ? L0_CALL(Context, zeMemAllocDevice, Context.get(), &OnDevice,
                            Size, Alignment, Device.get(), &Ptr)
                  : L0_CALL(Context, zeMemAllocShared, Context.get(), &OnDevice,
                            &OnHost, Size, Alignment, Device.get(), &Ptr);
  if (Err) {
    Failure Why = Failure::take(std::move(Err));
    // To the user, a size that the driver will not serve is a lack of memory.
    if (Why.Code == OL_ERRC_INVALID_SIZE)
      Why.Code = OL_ERRC_OUT_OF_RESOURCES;
    return Why.toError();
  }
  return admit(
      Kind, std::make_shared<DriverBlock>(*this, Ptr, Size, DriverBlock::Free));
}

Expected<MemoryLease>
L0Memory::admit(ol_alloc_type_t Kind,
                const std::shared_ptr<DriverBlock> &Block) {
  Context.advanceEpoch();
  MemoryLease Start(Block, Block->Start);
  if (Kind == OL_ALLOC_TYPE_MANAGED)
    Context.addManagedMemory(Block->Start, Block->Size);
  if (Kind != OL_ALLOC_TYPE_DEVICE)
    return Start;
  // Drivers commit device memory lazily. Making it resident now turns a lack of
  // memory into an error of the allocation, which the user can handle. Other
  // failures do no harm, since kernels' indirect-access flags make it resident.
  if (Error Err = makeResident(*Block, Device.get())) {
    Failure Why = Failure::take(std::move(Err));
    if (Why.Code == OL_ERRC_OUT_OF_RESOURCES || Why.DeviceLost)
      return Why.toError();
  }
  // Indirect-access flags do not cover a peer's memory.
  ScopedLock Lock(Mutex);
  for (ze_device_handle_t Peer : Peers)
    if (Error Err = makeResident(*Block, Peer))
      return addContext("for a device with peer access", std::move(Err));
  Blocks.emplace(Block->Start, Block.get());
  return Start;
}

Error L0Memory::makeResident(const DriverBlock &Block, ze_device_handle_t On) {
  return L0_CALL(Context, zeContextMakeMemoryResident, Context.get(), On,
                 Block.Start, Block.Size);
}

Error L0Memory::addPeer(ze_device_handle_t Peer) {
  ScopedLock Lock(Mutex);
  if (llvm::is_contained(Peers, Peer))
    return Error::success();
  for (const DriverBlock *Block : llvm::make_second_range(Blocks))
    if (Error Err = makeResident(*Block, Peer))
      return Err;
  Peers.push_back(Peer);
  return Error::success();
}

Expected<std::shared_ptr<const SharedBlock>> L0Memory::share(const void *Ptr) {
  ScopedLock Lock(Mutex);
  auto After = Blocks.upper_bound(Ptr);
  DriverBlock *Block =
      After == Blocks.begin() ? nullptr : std::prev(After)->second;
  if (!Block || Ptr >= static_cast<char *>(Block->Start) + Block->Size)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     formatAddress(Ptr) + " was freed during the call");
  if (!Block->Shared)
    if (Error Err = exportBlock(Device, Block->Start, Block->Size)
                        .moveInto(Block->Shared))
      return Err;
  return Block->Shared;
}

Expected<MemoryLease> L0Memory::open(const SharedBlock &Theirs) {
  Expected<void *> Start = openBlock(Device, Theirs);
  if (!Start)
    return Start.takeError();
  auto Block = std::make_shared<DriverBlock>(*this, *Start, Theirs.Size,
                                             DriverBlock::Close);
  // A card's allocation may have a piece on each tile, of which an IPC handle
  // names only one.
  void *Base = nullptr;
  size_t Size = 0;
  if (Error Err = L0_CALL(Context, zeMemGetAddressRange, Context.get(), *Start,
                          &Base, &Size))
    return Err;
  if (uintptr_t(*Start) + Theirs.Size > uintptr_t(Base) + Size)
    return makeError(OL_ERRC_UNSUPPORTED,
                     "the driver mapped " + Twine(Size) + " of " +
                         Twine(Theirs.Size) +
                         " bytes; on a card with tiles, share a tile's memory");
  return admit(OL_ALLOC_TYPE_DEVICE, Block);
}

Error L0Memory::import(void *Ptr, bool Owned) {
  auto Refuse = [&](ol_errc_t Code, const Twine &Why) {
    return makeError(Code, formatAddress(Ptr) + Why);
  };
  if (Device.getAllocations().find(Ptr))
    return Refuse(OL_ERRC_INVALID_ARGUMENT,
                  " is in memory that the runtime has already");
  if (Error Err = Context.activate())
    return Err;
  ze_memory_allocation_properties_t Found{
      ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t Owner = nullptr;
  if (Error Err = L0_CALL(Context, zeMemGetAllocProperties, Context.get(), Ptr,
                          &Found, &Owner))
    return Err;
  // Indexed by ol_alloc_type_t.
  static constexpr ze_memory_type_t Types[] = {
      ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED};
  auto Kind = ol_alloc_type_t(llvm::find(Types, Found.type) - Types);
  if (Kind == OL_ALLOC_TYPE_LAST)
    return Refuse(OL_ERRC_INVALID_ARGUMENT,
                  " is in no allocation of the device's context");

  void *Start = nullptr;
  size_t Size = 0;
  if (Error Err = L0_CALL(Context, zeMemGetAddressRange, Context.get(), Ptr,
                          &Start, &Size))
    return Err;
  if (Start != Ptr)
    return Refuse(OL_ERRC_INVALID_ARGUMENT,
                  " is not the start of its allocation, which is " +
                      formatAddress(Start));
  if (Owner && Kind != OL_ALLOC_TYPE_HOST) {
    Expected<bool> Reaches = Device.canReach(Owner);
    if (!Reaches)
      return Reaches.takeError();
    if (!*Reaches)
      return Refuse(OL_ERRC_INVALID_DEVICE, " is another device's memory");
  }

  Context.KeepsKernelState = false;
  Context.allowIndirectAccess(IndirectAccessFlags[Kind]);
  auto Block =
      std::make_shared<DriverBlock>(*this, Ptr, Size, DriverBlock::Leave);
  Expected<MemoryLease> Storage = admit(Kind, Block);
  if (!Storage)
    return Storage.takeError();
  if (Error Err = Pools[Kind].adopt(std::move(*Storage), Size,
                                    Owned ? MemoryOrigin::Transferred
                                          : MemoryOrigin::Borrowed))
    return Err;
  if (Owned)
    Block->End = DriverBlock::Free;
  return Error::success();
}

} // namespace offload
