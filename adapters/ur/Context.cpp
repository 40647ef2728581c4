//===- Context.cpp - Devices that share memory objects --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"
#include "Entry.h"

namespace adapter {

Expected<Ref<Context>> Context::create(ArrayRef<Device *> Devices, void *Native,
                                       olx_ownership_t Ownership) {
  if (Devices.empty())
    return makeError(UR_RESULT_ERROR_INVALID_SIZE, "a context needs a device");
  Ref<Context> New = new Context;
  for (Device *Given : Devices) {
    if (&Given->getPlatform() != &Devices[0]->getPlatform())
      return makeError(UR_RESULT_ERROR_INVALID_DEVICE,
                       "a context's devices must be of one platform");
    if (!llvm::is_contained(New->Devices, Given))
      New->Devices.push_back(Given);
  }
  SmallVector<Device *> Family(New->Devices.begin(), New->Devices.end());
  for (Device *Given : Devices)
    Given->addFamily(Family);
  for (Device *Each : Family)
    New->AllDevices.push_back(
        {*Each, Each->Offload, unsigned(New->AllDevices.size())});
  if (Native)
    if (Error Err = New->import(Native, Ownership))
      return Err;
  return New;
}

Error Context::import(void *Handle, olx_ownership_t Ownership) {
  // Only the last import, that of slot 0, transfers the context. So a failure
  // leaves it with the caller.
  for (ContextDevice &Each : llvm::reverse(AllDevices)) {
    Expected<olx_native_device_t> Handles = Each.Owner.getNative();
    if (!Handles)
      return Handles.takeError();
    // The handle may be liboffload's own context, as from an OpenMP interop.
    // Then nothing is imported, and liboffload keeps owning it.
    if (std::exchange(Handles->Context, Handle) == Handle)
      continue;
    if (!Foreign)
      Foreign = ForeignContext::get(Handle);
    if (Error Err =
            Foreign
                ->import(*Handles, Each.Slot ? OLX_OWNERSHIP_BORROW : Ownership)
                .moveInto(Each.Offload))
      return Err;
  }
  return getNative().takeError();
}

Context::~Context() {
  for (auto [Deleter, Data] : Deleters)
    Deleter(Data);
}

void Context::remember(void *Ptr, Pool *From) {
  if (Foreign)
    Foreign->remember(Ptr);
  if (!From)
    return;
  HasPools = true;
  ScopedLock Lock(Mutex);
  Pooled[Ptr] = From;
}

void Context::forget(void *Ptr) {
  if (Foreign)
    Foreign->forget(Ptr);
  if (!HasPools)
    return;
  ScopedLock Lock(Mutex);
  Pooled.erase(Ptr);
}

Pool *Context::findPool(void *Ptr) {
  ScopedLock Lock(Mutex);
  return Pooled.lookup(Ptr);
}

void Context::freeAll(Pool &From) {
  ScopedLock Lock(Mutex);
  SmallVector<OwnedMemory> Own;
  for (auto [Ptr, Its] : Pooled)
    if (Its == &From)
      Own.emplace_back(Ptr);
  for (OwnedMemory &Ptr : Own)
    Pooled.erase(Ptr.get());
}

Expected<const ContextDevice &> Context::find(const Device &Wanted) const {
  for (const ContextDevice &Each : AllDevices)
    if (&Each.Owner == &Wanted)
      return Each;
  return makeError(UR_RESULT_ERROR_INVALID_DEVICE,
                   "'" + Wanted.Name + "' is not a device of the context");
}

Expected<void *> Context::getNative() {
  olx_native_device_t Handles{sizeof(Handles)};
  if (Error Err = check(olxGetNativeDevice(AllDevices[0].Offload, &Handles)))
    return Err;
  auto Properties = getNativeFunction<decltype(zeMemGetAllocProperties)>(
      "zeMemGetAllocProperties");
  if (!Properties)
    return Properties.takeError();
  auto Range =
      getNativeFunction<decltype(zeMemGetAddressRange)>("zeMemGetAddressRange");
  if (!Range)
    return Range.takeError();
  GetProperties = *Properties;
  GetRange = *Range;
  return Native = Handles.Context;
}

Allocation Context::locateNative(const void *Ptr) {
  auto *Handle = static_cast<ze_context_handle_t>(Native.load());
  if (!Handle)
    return {};
  ze_memory_allocation_properties_t Properties{
      ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t Owner = nullptr;
  Allocation Found{.On = &AllDevices[0], .IsNative = true};
  if ((*GetProperties)(Handle, Ptr, &Properties, &Owner) != ZE_RESULT_SUCCESS ||
      Properties.type == ZE_MEMORY_TYPE_UNKNOWN ||
      (*GetRange)(Handle, Ptr, &Found.Base, &Found.Size) != ZE_RESULT_SUCCESS)
    return {};
  Found.Type = Properties.type == ZE_MEMORY_TYPE_DEVICE   ? UR_USM_TYPE_DEVICE
               : Properties.type == ZE_MEMORY_TYPE_SHARED ? UR_USM_TYPE_SHARED
                                                          : UR_USM_TYPE_HOST;
  if (!Owner)
    return Found;
  for (const ContextDevice &Each : AllDevices) {
    auto Handles = llvm::expectedToOptional(Each.Owner.getNative());
    Found.On = &Each;
    if (Handles && Handles->Device == Owner)
      return Found;
  }
  return {};
}

Allocation Context::locate(const void *Ptr) {
  ol_alloc_type_t Kind;
  ol_device_handle_t Owner = nullptr;
  Allocation Found;
  auto Ask = [&]<typename T>(ol_mem_info_t Key, T &Answer) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    return !olGetMemInfo(Ptr, Key, sizeof(T), &Answer);
  };
  if (!Ask(OL_MEM_INFO_TYPE, Kind) || !Ask(OL_MEM_INFO_DEVICE, Owner) ||
      !Ask(OL_MEM_INFO_BASE, Found.Base) || !Ask(OL_MEM_INFO_SIZE, Found.Size))
    return locateNative(Ptr);
  Found.Type = Kind == OL_ALLOC_TYPE_DEVICE    ? UR_USM_TYPE_DEVICE
               : Kind == OL_ALLOC_TYPE_MANAGED ? UR_USM_TYPE_SHARED
                                               : UR_USM_TYPE_HOST;
  for (const ContextDevice &Each : AllDevices) {
    Found.On = &Each;
    if (Each.Offload == Owner)
      return Found;
  }
  // Host memory serves all devices of the driver's context.
  Found.On = &AllDevices[0];
  if (Kind == OL_ALLOC_TYPE_HOST && !Foreign)
    for (const auto &Sibling : Devices[0]->getPlatform().Devices)
      if (Sibling->Offload == Owner)
        return Found;
  return {};
}

ol_device_handle_t Context::getOwner(const void *Ptr) {
  const ContextDevice *On = locateNative(Ptr).On;
  return On ? On->Offload : getHost();
}

void Context::addDeleter(ur_context_extended_deleter_t Deleter, void *Data) {
  ScopedLock Lock(Mutex);
  Deleters.emplace_back(Deleter, Data);
}

namespace {

Error createContext(ArrayRef<Device *> Devices, const ur_context_properties_t *,
                    Context *&Out) {
  Expected<Ref<Context>> New = Context::create(Devices);
  return New ? publish(std::move(*New), Out) : New.takeError();
}

Error importContext(ur_native_handle_t Native, Adapter &,
                    ArrayRef<Device *> Devices,
                    const ur_context_native_properties_t *Properties,
                    Context *&Out) {
  if (!Native)
    return makeError(UR_RESULT_ERROR_INVALID_NULL_HANDLE,
                     "the ze_context_handle_t is null");
  Expected<Ref<Context>> New =
      Context::create(Devices, (void *)Native, getOwnership(Properties));
  return New ? publish(std::move(*New), Out) : New.takeError();
}

Error getNativeContext(Context &Self, ur_native_handle_t &Out) {
  Expected<void *> Native = Self.getNative();
  if (Native)
    Out = ur_native_handle_t(*Native);
  return Native.takeError();
}

Error queryContext(Context &Self, ur_context_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_CONTEXT_INFO_NUM_DEVICES:
    return Answer(uint32_t(Self.getDevices().size()));
  case UR_CONTEXT_INFO_DEVICES:
    return Answer.list(Self.getDevices());
  case UR_CONTEXT_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
    return Answer(Self.getDevices()[0]->supports(OLX_FEATURE_RECTANGLES));
  // urEnqueueUSMFill2D works, but the SYCL runtime would pass it sizes in
  // elements instead of bytes. With this answer, SYCL uses a kernel of its own.
  case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT:
    return Answer(false);
  default:
    return makeUnknownKeyError(Key);
  }
}

Error setDeleter(Context &Self, void (&Deleter)(void *), void *Data) {
  Self.addDeleter(Deleter, Data);
  return Error::success();
}

} // namespace

UR_ENTRY(urContextCreate, createContext)
UR_ENTRY(urContextCreateWithNativeHandle, importContext)
UR_ENTRY(urContextGetNativeHandle, getNativeContext)
UR_ENTRY(urContextRetain, retain<Context>)
UR_ENTRY(urContextRelease, release<Context>)
UR_ENTRY(urContextGetInfo, queryContext)
UR_ENTRY(urContextSetExtendedDeleter, setDeleter)

} // namespace adapter
