//===- Memory.cpp - Unified shared memory ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "Arguments.h"
#include "Hooks.h"

using namespace llvm;
using namespace zep;
using backend::MemoryKind;

namespace {

constexpr size_t MinAlignment = 128, MaxAlignment = 2 << 20;
/// No machine has this much memory, and padding such a size cannot overflow.
constexpr size_t MaxSize = size_t(1) << 56;

Error checkRequest(const Device &Dev, size_t Size, size_t Alignment,
                   bool Relaxed) {
  if (!Size)
    return violation("M6", ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the size is 0");
  if (Size > Dev.MaxAllocation && !Relaxed)
    return violation("M6", ZE_RESULT_ERROR_UNSUPPORTED_SIZE,
                     Twine(Size) + " bytes are above maxMemAllocSize (" +
                         Twine(Dev.MaxAllocation) +
                         "), and the limit is not relaxed");
  if (Alignment & (Alignment - 1) || Alignment > MaxAlignment)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
                     "the alignment " + Twine(Alignment) +
                         " is not a power of two up to " + Twine(MaxAlignment));
  return Error::success();
}

} // namespace

Error zep::allocateMemory(Context &Owner, MemoryKind Kind, Device *Named,
                          size_t Size, size_t Alignment, bool Relaxed,
                          void **Out) {
  *Out = nullptr;
  Device &Dev = Named ? *Named : *Owner.Devices.front();
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  if (Error Err = checkRequest(Dev, Size, Alignment, Relaxed))
    return Err;
  if (Size > MaxSize)
    return makeError(Named ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                           : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     Twine(Size) + " bytes are more than any memory holds");
  Allocation New{.Size = Size,
                 .Kind = Kind,
                 .Owner = &Owner,
                 .Dev = &Dev,
                 .DeviceIsChosen = Named != nullptr,
                 .PaddedSize = Size,
                 .Alignment = std::max(Alignment, MinAlignment)};
  if (Kind == MemoryKind::Device)
    if (Error Err = Dev.reserve(Size))
      return Err;
  Expected<void *> Start =
      hooks() ? hooks()->allocate(New)
              : Dev.Hardware.allocate(Kind, Size, New.Alignment);
  if (!Start) {
    if (Kind == MemoryKind::Device)
      Dev.unreserve(Size);
    return Start.takeError();
  }
  *Out = New.Start = static_cast<uint8_t *>(*Start);
  allocations().insert(New);
  ++LiveHandles.Allocations;
  return Error::success();
}

Error zep::importMemory(Context &Owner,
                        const ze_external_memmap_sysmem_ext_desc_t &Desc,
                        void **Out) {
  if (Error Err = requireAPI(14))
    return Err;
  if (!Desc.pSystemMemory || !Desc.size || Desc.size > MaxSize ||
      (uintptr_t(Desc.pSystemMemory) | Desc.size) % pageSize())
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "only whole pages of system memory can be mapped");
  Allocation New{.Start = static_cast<uint8_t *>(Desc.pSystemMemory),
                 .Size = Desc.size,
                 .Origin = Allocation::Imported,
                 .Owner = &Owner,
                 .Dev = Owner.Devices.front()};
  if (!allocations().insert(New))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the memory overlaps an allocation or another mapping");
  if (Error Err = New.Dev->Hardware.registerHostMemory(New.Start, New.Size)) {
    allocations().erase(New.Start);
    return Err;
  }
  *Out = New.Start;
  ++LiveHandles.Allocations;
  return Error::success();
}

Error zep::freeMemory(Context &Owner, void *Start, bool Blocking) {
  Expected<Allocation> Old = Owner.findAllocation(Start);
  if (!Old)
    return Old.takeError();
  if (Old->Start != Start || Old->Origin == Allocation::Variable)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Start) +
                         " is not the start of an allocation");
  if (Old->Origin == Allocation::OtherProcess)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Start) + " is for zeMemCloseIpcHandle");
  return Owner.free(*Old, Blocking);
}

Error zep::setResidency(const Context &Owner, Device &Dev, const void *Start,
                        size_t Size, bool Resident) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  if (Dev.ReachesSystemMemory && !allocations().find(Start))
    return Error::success();
  Expected<Allocation> Found = Owner.findAllocation(Start);
  if (!Found)
    return Found.takeError();
  if (Size > Found->Size - (static_cast<const uint8_t *>(Start) - Found->Start))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the range runs past the end of its allocation");
  if (Found->Kind == MemoryKind::Device && !Dev.canAccess(*Found->Dev))
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "device " + Twine(Dev.Index) +
                         " has no access to the memory of device " +
                         Twine(Found->Dev->Index));
  if (Hooks *Active = hooks())
    Active->setResident(Dev, Start, Size, Resident);
  return Error::success();
}
