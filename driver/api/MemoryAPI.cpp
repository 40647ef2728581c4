//===- MemoryAPI.cpp - Entry points for memory ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "IpcImport.h"
#include "Memory.h"

#include <bit>

using namespace llvm;
using namespace zep;
using backend::MemoryKind;

namespace {

/// The flags that the descriptors of device and of host memory may have.
constexpr uint32_t DeviceFlags = 0x7, HostFlags = 0xf;

/// Indexed by MemoryKind.
constexpr ze_memory_type_t MemoryTypes[] = {
    ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED};

/// ZE_MEMORY_TYPE_HOST_IMPORTED, which only the newest headers have.
constexpr auto HostImported = ze_memory_type_t(4);

/// Whether a pNext chain allows an allocation above maxMemAllocSize.
bool relaxesLimit(const void *Chain) {
  auto *Desc = findExtension<ze_relaxed_allocation_limits_exp_desc_t>(
      Chain, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  return Desc && Desc->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
}

/// The descriptors of external memory. They are refused, since ignoring them
/// would hand out private memory as if it were shared.
constexpr ze_structure_type_t ExternalMemory[] = {
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
    ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_WIN32};

/// Checks the descriptor of an allocation. Its flags are all hints, which the
/// driver ignores.
template <typename Descriptor>
Error checkDescriptor(const Descriptor &Desc, uint32_t KnownFlags) {
  for (ze_structure_type_t Type : ExternalMemory)
    if (findExtension<ze_base_desc_t>(Desc.pNext, Type))
      return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                       "external memory cannot be imported or exported");
  return checkFlags(Desc.flags, KnownFlags);
}

} // namespace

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
    return allocateMemory(unwrap(Owner), MemoryKind::Device, &unwrap(Dev), Size,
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
      return importMemory(unwrap(Owner), *Mapping, Out);
    return allocateMemory(unwrap(Owner), MemoryKind::Host, nullptr, Size,
                          Alignment, relaxesLimit(Desc->pNext), Out);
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
    return allocateMemory(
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
      *Dev = Known && Found->DeviceIsChosen ? Found->Dev->handle() : nullptr;
    if (!Known)
      return answer(*Out, {.type = ZE_MEMORY_TYPE_UNKNOWN});
    return answer(*Out, {.type = Found->Origin == Allocation::Imported
                                     ? HostImported
                                     : MemoryTypes[size_t(Found->Kind)],
                         .id = Found->Id,
                         .pageSize = pageSize()});
  });
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t Owner, const void *Address,
                                 void **Start, size_t *Size) {
  return enter(__func__, {Owner, Address}, [&]() -> Error {
    Expected<Allocation> Found = unwrap(Owner).findAllocation(Address);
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

ze_result_t zeMemGetIpcHandle(ze_context_handle_t Owner, const void *Start,
                              ze_ipc_mem_handle_t *Out) {
  return enter(__func__, {Owner, Start, Out}, [&]() -> Error {
    Expected<Allocation> Block = unwrap(Owner).findAllocation(Start);
    if (!Block)
      return Block.takeError();
    if (Block->Start != Start || Block->Origin != Allocation::Allocated ||
        Block->Kind != MemoryKind::Device)
      return refuseIpc(formatAddress(Start) +
                       " is not a result of zeMemAllocDevice");
    Expected<IpcHandle> Handle = getIpcHandle(*Block);
    if (Handle)
      *Out = std::bit_cast<ze_ipc_mem_handle_t>(*Handle);
    return Handle.takeError();
  });
}

ze_result_t zeMemPutIpcHandle(ze_context_handle_t Owner,
                              ze_ipc_mem_handle_t Handle) {
  return enter(__func__, {Owner}, [&] {
    if (Error Err = requireAPI(6))
      return Err;
    return putIpcHandle(std::bit_cast<IpcHandle>(Handle));
  });
}

ze_result_t zeMemOpenIpcHandle(ze_context_handle_t Owner,
                               ze_device_handle_t Dev,
                               ze_ipc_mem_handle_t Handle,
                               ze_ipc_memory_flags_t Flags, void **Out) {
  return enter(__func__, {Owner, Dev, Out}, [&] {
    if (Error Err = checkFlags(Flags, ZE_IPC_MEMORY_FLAG_BIAS_CACHED |
                                          ZE_IPC_MEMORY_FLAG_BIAS_UNCACHED))
      return Err;
    return openIpcHandle(unwrap(Owner), unwrap(Dev),
                         std::bit_cast<IpcHandle>(Handle))
        .moveInto(*Out);
  });
}

ze_result_t zeMemCloseIpcHandle(ze_context_handle_t Owner, const void *Start) {
  return enter(__func__, {Owner, Start}, [&]() -> Error {
    Expected<Allocation> Old = unwrap(Owner).findAllocation(Start);
    if (!Old)
      return Old.takeError();
    if (Old->Start != Start || Old->Origin != Allocation::OtherProcess)
      return refuseIpc(formatAddress(Start) +
                       " is not a result of zeMemOpenIpcHandle");
    return unwrap(Owner).free(*Old, /*Blocking=*/false);
  });
}
