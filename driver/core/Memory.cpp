//===- Memory.cpp - Unified shared memory ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "Context.h"
#include "Engine.h"
#include "Entry.h"
#include "GuardedMemory.h"
#include "Ipc.h"

#include "llvm/Support/Process.h"

using namespace llvm;
using namespace zep;
using backend::MemoryKind;

namespace {

constexpr size_t MinAlignment = 128, MaxAlignment = 2 << 20;
/// Far above any machine's memory, and far from overflowing when padded.
constexpr size_t MaxSize = size_t(1) << 56;

struct KindFacts {
  ze_memory_type_t Type;
  ze_kernel_indirect_access_flags_t IndirectFlag;
};

/// In the order of MemoryKind.
constexpr KindFacts Kinds[] = {
    {ZE_MEMORY_TYPE_HOST, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST},
    {ZE_MEMORY_TYPE_DEVICE, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE},
    {ZE_MEMORY_TYPE_SHARED, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED}};

/// ZE_MEMORY_TYPE_HOST_IMPORTED, which only the newest headers have.
constexpr auto HostImported = ze_memory_type_t(4);

bool relaxesLimit(const void *Chain) {
  auto *Desc = findExtension<ze_relaxed_allocation_limits_exp_desc_t>(
      Chain, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  return Desc && Desc->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
}

/// Ignoring these would hand out private memory as if it were shared.
constexpr ze_structure_type_t ExternalMemory[] = {
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_WIN32};

/// All \p KnownFlags are hints.
template <typename Descriptor>
Error checkDescriptor(const Descriptor &Desc, uint32_t KnownFlags) {
  for (ze_structure_type_t Type : ExternalMemory)
    if (findExtension<ze_base_desc_t>(Desc.pNext, Type))
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "external memory cannot be imported or exported");
  return checkFlags(Desc.flags, KnownFlags);
}

Error checkRequest(const Device &Home, size_t Size, size_t Alignment,
                   bool Relaxed) {
  if (!Size)
    return violation("M6", ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is 0");
  if (Size > Home.MaxAllocation && !Relaxed)
    return violation("M6", ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
                     Twine(Size) + " bytes are above maxMemAllocSize (" +
                         Twine(Home.MaxAllocation) +
                         "), and the limit is not relaxed");
  if (Alignment & (Alignment - 1) || Alignment > MaxAlignment)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                     "the alignment " + Twine(Alignment) +
                         " is not a power of two up to " + Twine(MaxAlignment));
  return Error::success();
}

bool takesDeviceMemory(const Allocation &Block) {
  return Block.Kind == MemoryKind::Device;
}

Error allocate(Context &Owner, MemoryKind Kind, Device *Named, size_t Size,
               size_t Alignment, bool Relaxed, void **Out) {
  *Out = nullptr;
  Device &Home = Named ? *Named : *Owner.Devices.front();
  if (Error Err = Owner.checkMember(Home))
    return Err;
  if (Error Err = checkRequest(Home, Size, Alignment, Relaxed))
    return Err;
  if (Size > MaxSize)
    return makeError(Named ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                           : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     Twine(Size) + " bytes are more than any memory holds");
  Allocation New{.Size = Size,
                 .Kind = Kind,
                 .Owner = &Owner,
                 .Home = &Home,
                 .Bound = Named != nullptr,
                 .PaddedSize = Size,
                 .Alignment = std::max(Alignment, MinAlignment)};
  if (takesDeviceMemory(New))
    if (Error Err = Home.reserve(Size))
      return Err;
  Expected<void *> Start =
      isStrict() ? strict::allocate(New)
                 : Home.Hardware.allocate(Kind, Size, New.Alignment);
  if (!Start) {
    if (takesDeviceMemory(New))
      Home.unreserve(Size);
    return Start.takeError();
  }
  *Out = New.Start = static_cast<uint8_t *>(*Start);
  allocations().insert(New);
  countAllocations(Owner, 1);
  return Error::success();
}

Error import(Context &Owner, const ze_external_memmap_sysmem_ext_desc_t &Desc,
             void **Out) {
  if (Error Err = requireAPI(14))
    return Err;
  if (!Desc.pSystemMemory || !Desc.size || Desc.size > MaxSize ||
      (uintptr_t(Desc.pSystemMemory) | Desc.size) % pageSize())
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "only whole pages of system memory can be mapped");
  Allocation New{.Start = static_cast<uint8_t *>(Desc.pSystemMemory),
                 .Size = Desc.size,
                 .From = Allocation::Imported,
                 .Owner = &Owner,
                 .Home = Owner.Devices.front()};
  if (!allocations().insert(New))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the memory overlaps an allocation or another mapping");
  if (Error Err = New.Home->Hardware.registerHostMemory(New.Start, New.Size)) {
    allocations().erase(New.Start);
    return Err;
  }
  *Out = New.Start;
  countAllocations(Owner, 1);
  return Error::success();
}

Error freeMemory(Context &Owner, void *Start, bool Blocking) {
  Expected<Allocation> Old = findAllocation(Owner, Start);
  if (!Old)
    return Old.takeError();
  if (Old->Start != Start || Old->From == Allocation::Variable)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Start) + " is not the start of an allocation");
  if (Old->From == Allocation::OtherProcess)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Start) + " is for zeMemCloseIpcHandle");
  return retireAllocation(Owner, *Old, Blocking);
}

/// Outside strict mode, all memory is always resident.
Error setResidency(const Context &Owner, Device &Dev, const void *Start,
                   size_t Size, bool Resident) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  if (Dev.reachesSystemMemory() && !allocations().find(Start))
    return Error::success();
  Expected<Allocation> Found = findAllocation(Owner, Start);
  if (!Found)
    return Found.takeError();
  if (Size > Found->Size - (static_cast<const uint8_t *>(Start) - Found->Start))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the range runs past the end of its allocation");
  if (Found->Kind == MemoryKind::Device && !Dev.canAccess(*Found->Home))
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "device " + Twine(Dev.Index) +
                         " has no access to the memory of device " +
                         Twine(Found->Home->Index));
  if (isStrict())
    strict::setResident(Dev, {Start, Size}, Resident);
  return Error::success();
}

constexpr uint32_t DeviceFlags = 0x7, HostFlags = 0xf;

} // namespace

size_t zep::pageSize() { return sys::Process::getPageSizeEstimate(); }

ze_kernel_indirect_access_flags_t Allocation::indirectFlag() const {
  return Kinds[size_t(Kind)].IndirectFlag;
}

uint64_t Allocation::nextId() {
  static std::atomic<uint64_t> Last;
  return ++Last;
}

bool AddressMap::insert(const Allocation &New) {
  std::lock_guard Lock(Mutex);
  auto Next = Entries.lower_bound(New.Start + New.Size);
  if (Next != Entries.begin()) {
    const Allocation &Before = std::prev(Next)->second;
    if (Before.Start + Before.Size > New.Start)
      return false;
  }
  Entries.emplace_hint(Next, New.Start, New);
  return true;
}

bool AddressMap::erase(const void *Start) {
  std::lock_guard Lock(Mutex);
  return Entries.erase(Start);
}

std::optional<Allocation> AddressMap::find(const void *Address) const {
  std::shared_lock Lock(Mutex);
  auto Next = Entries.upper_bound(Address);
  if (Next == Entries.begin())
    return std::nullopt;
  const Allocation &Found = std::prev(Next)->second;
  if (Address >= Found.Start + Found.Size)
    return std::nullopt;
  return Found;
}

std::vector<Allocation> AddressMap::ownedBy(const Context &Owner) const {
  std::shared_lock Lock(Mutex);
  std::vector<Allocation> Owned;
  for (const Allocation &Entry : make_second_range(Entries))
    if (Entry.Owner == &Owner)
      Owned.push_back(Entry);
  return Owned;
}

AddressMap &zep::allocations() {
  static auto *const Instance = new AddressMap;
  return *Instance;
}

void zep::countAllocations(Context &Owner, int Change) {
  Owner.Children.Allocations += Change;
  LiveHandles.Allocations += Change;
}

Expected<Allocation> zep::findAllocation(const Context &Owner,
                                         const void *Address) {
  std::optional<Allocation> Found = allocations().find(Address);
  if (!Found)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Address) + " is in no allocation");
  if (Found->Owner != &Owner)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Address) + " belongs to another context");
  return *Found;
}

Error zep::retireAllocation(Context &Owner, const Allocation &Old,
                            bool Blocking) {
  if (Blocking || isStrict())
    for (const std::shared_ptr<Engine> &User : Owner.engines()) {
      // A lost device is done with the memory too, and its waits tell of that.
      if (Blocking)
        consumeError(User->waitForUsers(Old));
      else if (User->isKnownToUse(Old))
        return violation("M5", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                         "an unfinished command may use " +
                             describe(Old.Start));
    }
  countAllocations(Owner, -1);
  return freeAllocation(Old);
}

Error zep::freeAllocation(const Allocation &Old) {
  if (!allocations().erase(Old.Start))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     describe(Old.Start) + " is already free");
  backend::Device &Hardware = Old.Home->Hardware;
  if (Old.From == Allocation::Imported)
    return Hardware.unregisterHostMemory(Old.Start);
  if (Old.From == Allocation::OtherProcess)
    return closeOpened(Old);
  forgetExport(Old);
  if (takesDeviceMemory(Old))
    Old.Home->unreserve(Old.Size);
  if (isStrict())
    return strict::release(Old);
  return Hardware.release(Old.Kind, Old.Start, Old.PaddedSize, Old.Alignment);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t Owner,
                             const ze_device_mem_alloc_desc_t *Desc,
                             size_t Size, size_t Alignment,
                             ze_device_handle_t Dev, void **Out) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    if (Error Err = checkDescriptor(*Desc, DeviceFlags))
      return Err;
    if (Desc->ordinal)
      return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the device has no memory " + Twine(Desc->ordinal));
    return allocate(unwrap(Owner), MemoryKind::Device, &unwrap(Dev), Size,
                    Alignment, relaxesLimit(Desc->pNext), Out);
  });
}

ze_result_t zeMemAllocHost(ze_context_handle_t Owner,
                           const ze_host_mem_alloc_desc_t *Desc, size_t Size,
                           size_t Alignment, void **Out) {
  return enter(__func__, {Owner, Desc, Out}, [&] {
    if (Error Err = checkDescriptor(*Desc, HostFlags))
      return Err;
    if (auto *Mapping = findExtension<ze_external_memmap_sysmem_ext_desc_t>(
            Desc->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC))
      return import(unwrap(Owner), *Mapping, Out);
    return allocate(unwrap(Owner), MemoryKind::Host, nullptr, Size, Alignment,
                    relaxesLimit(Desc->pNext), Out);
  });
}

ze_result_t zeMemAllocShared(ze_context_handle_t Owner,
                             const ze_device_mem_alloc_desc_t *DeviceDesc,
                             const ze_host_mem_alloc_desc_t *HostDesc,
                             size_t Size, size_t Alignment,
                             ze_device_handle_t Dev, void **Out) {
  return enter(__func__, {Owner, DeviceDesc, HostDesc, Out}, [&] {
    if (Error Err = checkHandles(Dev ? 1 : 0, &Dev))
      return Err;
    if (Error Err = checkDescriptor(*DeviceDesc, DeviceFlags))
      return Err;
    if (Error Err = checkDescriptor(*HostDesc, HostFlags))
      return Err;
    return allocate(
        unwrap(Owner), MemoryKind::Shared, Dev ? &unwrap(Dev) : nullptr, Size,
        Alignment,
        relaxesLimit(DeviceDesc->pNext) || relaxesLimit(HostDesc->pNext), Out);
  });
}

ze_result_t zeMemFree(ze_context_handle_t Owner, void *Start) {
  return enter(__func__, {Owner, Start}, [&] {
    return freeMemory(unwrap(Owner), Start, /*Blocking=*/false);
  });
}

ze_result_t zeMemFreeExt(ze_context_handle_t Owner,
                         const ze_memory_free_ext_desc_t *Desc, void *Start) {
  return enter(__func__, {Owner, Desc, Start}, [&] {
    if (Desc->freePolicy & ~ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE)
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "the only policy is the blocking one");
    return freeMemory(unwrap(Owner), Start, Desc->freePolicy);
  });
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t Owner,
                                    const void *Address,
                                    ze_memory_allocation_properties_t *Out,
                                    ze_device_handle_t *Dev) {
  return enter(__func__, {Owner, Address, Out}, [&] {
    std::optional<Allocation> Found = allocations().find(Address);
    bool Known = Found && Found->Owner == &unwrap(Owner);
    if (Dev)
      *Dev = Known && Found->Bound ? Found->Home->handle() : nullptr;
    if (!Known)
      return answer(*Out, {.type = ZE_MEMORY_TYPE_UNKNOWN});
    return answer(*Out, {.type = Found->From == Allocation::Imported
                                     ? HostImported
                                     : Kinds[size_t(Found->Kind)].Type,
                         .id = Found->Id,
                         .pageSize = pageSize()});
  });
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t Owner, const void *Address,
                                 void **Start, size_t *Size) {
  return enter(__func__, {Owner, Address}, [&]() -> Error {
    Expected<Allocation> Found = findAllocation(unwrap(Owner), Address);
    if (!Found)
      return Found.takeError();
    if (Start)
      *Start = Found->Start;
    if (Size)
      *Size = Found->Size;
    return Error::success();
  });
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t Owner,
                                        ze_device_handle_t Dev, void *Start,
                                        size_t Size) {
  return enter(__func__, {Owner, Dev, Start}, [&] {
    return setResidency(unwrap(Owner), unwrap(Dev), Start, Size, true);
  });
}

ze_result_t zeContextEvictMemory(ze_context_handle_t Owner,
                                 ze_device_handle_t Dev, void *Start,
                                 size_t Size) {
  return enter(__func__, {Owner, Dev, Start}, [&] {
    return setResidency(unwrap(Owner), unwrap(Dev), Start, Size, false);
  });
}
