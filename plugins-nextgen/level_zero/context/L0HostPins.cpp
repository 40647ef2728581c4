//===- L0HostPins.cpp - Host pages for devices ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0HostPins.h"

#include "L0Context.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offload {

void L0HostPins::probe() {
  HasMappingExtension =
      Context.hasExtension(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME);
  Release = Context.findFunction<std::remove_pointer_t<decltype(Release)>>(
      "zexDriverReleaseImportedPointer");
  if (Release)
    Import = Context.findFunction<std::remove_pointer_t<decltype(Import)>>(
        "zexDriverImportExternalPointer");
}

/// Tests whether the driver caches a mapping that has been freed. Intel's
/// driver 26.27 does, and hands the program's own pages out as its next
/// allocation of host memory.
Expected<bool> L0HostPins::keepsFreedMappings() {
  constexpr size_t Size = 64 << 10;
  std::error_code Code;
  sys::MemoryBlock Pages = sys::Memory::allocateMappedMemory(
      Size, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, Code);
  if (Code)
    return makeError(OL_ERRC_OUT_OF_RESOURCES, Code.message());
  // The pages are leaked unless the driver is seen to let go of them.
  if (Error Err = mapPages(Pages.base(), Size))
    return Err;
  unmapPages(Pages.base());
  ze_memory_allocation_properties_t Found{
      ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  if (Error Err = L0_CALL(Context, zeMemGetAllocProperties, Context.get(),
                          Pages.base(), &Found, nullptr))
    return Err;
  if (Found.type != ZE_MEMORY_TYPE_UNKNOWN)
    return true;
  std::ignore = sys::Memory::releaseMappedMemory(Pages);
  return false;
}

static bool mayHaveIntegratedGPU(L0Context &Context) {
  return any_of(Context.getDevices(), [&](ze_device_handle_t Device) {
    ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    return L0_PROBE(Context, zeDeviceGetProperties, Device, &Core) ||
           Core.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  });
}

Error L0HostPins::chooseMethod() {
  ScopedLock Lock(ChangeMutex);
  if (IsChosen)
    return Error::success();
  UsesMappings = HasMappingExtension;
  // Only Intel's driver is known to cache mappings, and it offers imports too.
  // Try plain mappings, then evicted mappings, and fall back to imports.
  if (UsesMappings && Import)
    for (bool Evicts : {false, true}) {
      // For an integrated GPU, the allocation that evicts mappings aborts.
      if (Evicts && mayHaveIntegratedGPU(Context))
        break;
      EvictsMappings = Evicts;
      Expected<bool> Kept = keepsFreedMappings();
      if (!Kept)
        return Kept.takeError();
      UsesMappings = !*Kept;
      if (UsesMappings)
        break;
    }
  IsChosen = true;
  return Error::success();
}

Error L0HostPins::map(uintptr_t Begin, uintptr_t End) {
  auto *Ptr = reinterpret_cast<void *>(Begin);
  Error Err = UsesMappings
                  ? mapPages(Ptr, End - Begin)
                  : Context.check("zexDriverImportExternalPointer",
                                  Import(Context.Api.unwrap(Context.Driver),
                                         Ptr, End - Begin));
  if (!Err)
    return Err;
  return addContext("cannot pin the memory, which some drivers refuse if it is "
                    "read-only",
                    std::move(Err));
}

Error L0HostPins::mapPages(void *Ptr, size_t Size) {
  ze_external_memmap_sysmem_ext_desc_t Existing{
      ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC, nullptr, Ptr, Size};
  ze_host_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                &Existing};
  // This flag keeps the driver from reusing a freed mapping for an ordinary
  // allocation before we have evicted it.
  if (EvictsMappings)
    Desc.flags = ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED;
  void *Mapped = nullptr;
  if (Error Err = L0_CALL(Context, zeMemAllocHost, Context.get(), &Desc, Size,
                          0, &Mapped))
    return Err;
  // Intel's driver would otherwise pin the pages at their first use, where a
  // failure leaves a command list waiting for ever.
  Error Err = L0_CALL(Context, zeContextMakeMemoryResident, Context.get(),
                      Context.getDevices().front(), Mapped, Size);
  if (Err)
    unmapPages(Mapped);
  return Err;
}

void L0HostPins::unmapPages(void *Ptr) {
  Context.free(Ptr);
  if (!EvictsMappings || DriverIsStuck)
    return;
  // The driver empties its cache when it runs out of memory, and no address
  // space has room for this alignment.
  ze_host_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void *Never = nullptr;
  if (!L0_PROBE(Context, zeMemAllocHost, Context.get(), &Desc, 4096,
                size_t(1) << 60, &Never))
    Context.free(Never);
}

Expected<MemoryLease> L0HostPins::pin(void *Ptr, size_t Size) {
  if (!isSupported())
    return makeError(OL_ERRC_UNSUPPORTED,
                     "this Level Zero driver cannot map existing host memory; "
                     "allocate it with OL_ALLOC_TYPE_HOST instead");
  if (Error Err = Context.activate())
    return Err;
  if (Error Err = chooseMethod())
    return Err;
  std::vector<uintptr_t> Held;
  if (Error Err = addMappings(uintptr_t(Ptr), uintptr_t(Ptr) + Size, Held)) {
    release(Held);
    return Err;
  }
  Context.allowIndirectAccess(ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST);
  return MemoryLease(Ptr,
                     [this, Held = std::move(Held)](void *) { release(Held); });
}

/// Adds a user to each mapping that covers a part of the range, maps the gaps,
/// and appends the first address of each of these mappings to \p Held.
Error L0HostPins::addMappings(uintptr_t Begin, uintptr_t End,
                              std::vector<uintptr_t> &Held) {
  // An import takes any range, and must be one piece: a kernel argument makes
  // only the import that it points into resident.
  const uintptr_t Page = UsesMappings ? sys::Process::getPageSizeEstimate() : 1;
  // A page that the range only partly covers is mapped alone: a neighbour may
  // keep it when the rest of the range is gone.
  const uintptr_t Edges[] = {alignTo(Begin, Page), alignDown(End, Page),
                             alignTo(End, Page)};

  ScopedLock Lock(ChangeMutex);
  EverUsed = true;
  ScopedLock MapLock(MapMutex);
  for (uintptr_t At = alignDown(Begin, Page); At < End;) {
    auto After = Mappings.upper_bound(At);
    if (After == Mappings.begin() || std::prev(After)->second.End <= At) {
      uintptr_t Stop = *find_if(Edges, [&](uintptr_t E) { return E > At; });
      if (After != Mappings.end())
        Stop = std::min(Stop, After->first);
      MapLock.unlock();
      if (Error Err = map(At, Stop))
        return Err;
      MapLock.lock();
      Mappings[At] = {Stop, 0};
    }
    auto &[Start, Found] = *std::prev(After);
    ++Found.Users;
    Held.push_back(Start);
    At = Found.End;
  }
  return Error::success();
}

void L0HostPins::release(ArrayRef<uintptr_t> Begins) {
  ScopedLock Lock(ChangeMutex);
  for (uintptr_t Begin : Begins) {
    ScopedLock MapLock(MapMutex);
    auto It = Mappings.find(Begin);
    assert(It != Mappings.end() && It->second.Users &&
           "the pin holds a mapping");
    if (--It->second.Users)
      continue;
    MapLock.unlock();
    auto *Ptr = reinterpret_cast<void *>(Begin);
    if (UsesMappings) {
      unmapPages(Ptr);
    } else {
      Context.WaitForKernels();
      Context.advanceEpoch();
      Release(Context.Api.unwrap(Context.Driver), Ptr);
    }
    MapLock.lock();
    ++Releases;
    Mappings.erase(It);
  }
}

size_t L0HostPins::clip(const void *Ptr, size_t Size) {
  if (!EverUsed)
    return Size;
  auto At = uintptr_t(Ptr);
  ScopedReadLock Lock(MapMutex);
  auto After = Mappings.upper_bound(At);
  if (After != Mappings.begin() && std::prev(After)->second.End > At)
    return std::min(Size, std::prev(After)->second.End - At);
  return After == Mappings.end() ? Size : std::min(Size, After->first - At);
}

} // namespace offload
