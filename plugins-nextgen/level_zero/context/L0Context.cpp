//===- L0Context.cpp - One driver and its context -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Context.h"

#include "support/Thread.h"

#include "llvm/ADT/Hashing.h"

#include <cstring>

namespace offload {

Expected<std::shared_ptr<L0Context>>
L0Context::create(const L0Api &Api, ze_driver_handle_t Driver,
                  const L0Options &Options) {
  std::shared_ptr<L0Context> Result(new L0Context(Api, Driver, Options));
  L0Context &Context = *Result;

  ze_api_version_t Version{};
  if (Error Err = L0_CALL(Context, zeDriverGetApiVersion, Driver, &Version))
    return Err;
  Context.ApiVersion = Version;
  if (Error Err =
          L0_CALL(Context, zeDriverGetProperties, Driver, &Context.Properties))
    return Err;
  std::vector<ze_driver_extension_properties_t> Extensions;
  if (Error Err = queryList(Extensions, {}, [&](uint32_t *Count, auto List) {
        return L0_CALL(Context, zeDriverGetExtensionProperties, Driver, Count,
                       List);
      }))
    return Err;
  for (const ze_driver_extension_properties_t &Extension : Extensions)
    Context.Extensions.insert(
        {Extension.name, strnlen(Extension.name, sizeof(Extension.name))});
  if (Error Err =
          L0_CALL(Context, zeDriverGetIpcProperties, Driver, &Context.Ipc)) {
    Failure Why = Failure::take(std::move(Err));
    if (Why.Code != OL_ERRC_UNSUPPORTED)
      return Why.toError();
  }
  if (Error Err =
          queryList(Context.Devices, {}, [&](uint32_t *Count, auto List) {
            return L0_CALL(Context, zeDeviceGet, Driver, Count, List);
          }))
    return Err;

  if (!Options.LazyStart)
    if (Error Err = Context.activate())
      return Err;
  Context.HasOneCallLaunch =
      Context.hasApi(14) && Api.zeCommandListAppendLaunchKernelWithArguments;
  Context.Pins.probe();
  return Result;
}

Expected<std::shared_ptr<L0Context>>
L0Context::wrap(ze_context_handle_t Foreign) const {
  L0Options Lazy = Options;
  Lazy.LazyStart = true;
  Expected<std::shared_ptr<L0Context>> Result = create(Api, Driver, Lazy);
  if (!Result)
    return Result;
  L0Context &Context = **Result;
  if (Error Err = L0_CALL(Context, zeContextGetStatus, Foreign))
    return Err;
  Context.Handle = Foreign;
  Context.Active = true;
  Context.WaitForKernels = WaitForKernels;
  Context.expose();
  return Result;
}

void L0Context::addManagedMemory(const void *Start, size_t Size) {
  constexpr uintptr_t LargestOffset = uintptr_t(1) << 36;
  // The range leaves out null, and the smallest integers.
  uintptr_t Begin = std::max(uintptr_t(Start), LargestOffset + 4096) -
                    LargestOffset,
            End = llvm::SaturatingAdd(uintptr_t(Start) + Size, LargestOffset);
  for (uintptr_t Old = ManagedBegin;
       Begin < Old && !ManagedBegin.compare_exchange_weak(Old, Begin);)
    continue;
  for (uintptr_t Old = ManagedEnd;
       End > Old && !ManagedEnd.compare_exchange_weak(Old, End);)
    continue;
}

void L0Context::expose() {
  Exposed = true;
  KeepsKernelState = false;
  constexpr ze_kernel_indirect_access_flags_t Kinds =
      ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
      ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  if ((IndirectAccess & Kinds) != Kinds)
    allowIndirectAccess(Kinds);
}

void L0Context::takeOwnership() {
  if (!Owned)
    Owned = {Handle, Api.zeContextDestroy};
}

Expected<std::vector<ze_device_handle_t>>
L0Context::findSubDevices(ze_device_handle_t Device) const {
  std::vector<ze_device_handle_t> Tiles;
  if (Error Err = queryList(Tiles, {}, [&](uint32_t *Count, auto List) {
        return L0_CALL(*this, zeDeviceGetSubDevices, Device, Count, List);
      }))
    return Err;
  return Tiles;
}

Expected<std::vector<ze_device_handle_t>> L0Context::findAllDevices() const {
  std::vector<ze_device_handle_t> All = Devices;
  for (ze_device_handle_t Listed : Devices) {
    Expected<std::vector<ze_device_handle_t>> Tiles = findSubDevices(Listed);
    if (!Tiles)
      return Tiles;
    llvm::append_range(All, *Tiles);
    ze_device_handle_t Card = nullptr;
    if (hasApi(7) && Api.zeDeviceGetRootDevice &&
        !L0_PROBE(*this, zeDeviceGetRootDevice, Listed, &Card) && Card)
      All.push_back(Card);
  }
  return All;
}

DeviceMask L0Context::getMask(ze_device_handle_t Device) {
  ScopedLock Lock(MasksMutex);
  DeviceMask &Mask = Masks[Device];
  if (!Mask)
    Mask = makeDeviceMask();
  return Mask;
}

Error L0Context::activateOnce() {
  ScopedLock Lock(ActivationMutex);
  if (Active)
    return Error::success();
  ThreadStartScope ForDriverThreads;
  ze_context_desc_t Desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t Raw = nullptr;
  if (Error Err = L0_CALL(*this, zeContextCreate, Driver, &Desc, &Raw))
    return Err;
  Handle = Raw;
  takeOwnership();
  Active = true;
  return Error::success();
}

// A driver describes only some failures, and keeps each thread's text until it
// describes another. So a text that was first seen with a different failure is
// stale, and is not returned.
StringRef L0Context::takeDescription(const char *Call,
                                     ze_result_t Result) const {
  // These are hashes and not strings, because exit handlers still come here
  // after the thread's destructors have run.
  static thread_local size_t LastText = 0, ItsFailure = 0;
  const char *Told = nullptr;
  if (!hasApi(6) || !Api.zeDriverGetLastErrorDescription ||
      Api.zeDriverGetLastErrorDescription(Driver, &Told) != ZE_RESULT_SUCCESS)
    return {};
  StringRef Text = StringRef(Told).trim();
  size_t ThisFailure = llvm::hash_combine(StringRef(Call), Result);
  if (size_t ThisText = hash_value(Text); ThisText != LastText) {
    LastText = ThisText;
    ItsFailure = ThisFailure;
  }
  return ItsFailure == ThisFailure ? Text : StringRef();
}

Error L0Context::describe(const char *Call, ze_result_t Result,
                          StringRef Detail) const {
  StringRef Told = takeDescription(Call, Result);
  Failure What =
      Failure::take(makeL0Error(Call, Result, Detail.empty() ? Told : Detail));
  Loss.note(What);

  return What.toError();
}

void *L0Context::findAddress(const char *Name) const {
  void *Address = nullptr;
  if (!hasApi(1) || !Api.zeDriverGetExtensionFunctionAddress ||
      L0_PROBE(*this, zeDriverGetExtensionFunctionAddress, Driver, Name,
               &Address) != ZE_RESULT_SUCCESS)
    return nullptr;
  return Address;
}

std::string L0Context::getApiVersion() const {
  return (Twine(ApiVersion >> 16) + "." + Twine(ApiVersion & 0xffff)).str();
}

std::string L0Context::getDriverVersion() const {
  // Newer Intel drivers no longer pack their whole version into the number.
  size_t Size = 0;
  auto *GetText =
      findFunction<ze_result_t(ze_driver_handle_t, char *, size_t *)>(
          "zeIntelGetDriverVersionString");
  ze_driver_handle_t Own = Api.unwrap(Driver);
  if (GetText && GetText(Own, nullptr, &Size) == ZE_RESULT_SUCCESS && Size) {
    std::vector<char> Text(Size + 1);
    if (GetText(Own, Text.data(), &Size) == ZE_RESULT_SUCCESS)
      return Text.data();
  }
  uint32_t Packed = Properties.driverVersion;
  return (Twine(Packed >> 24) + "." + Twine(Packed >> 16 & 0xff) + "." +
          Twine(Packed & 0xffff))
      .str();
}

// With indirect access, a driver counts every running kernel as a user of every
// allocation, even of one that the kernel cannot know.
void L0Context::free(void *Ptr) {
  if (DriverIsStuck)
    return;
  advanceEpoch();
  if (Api.zeMemFreeExt && hasExtension(ZE_MEMORY_FREE_POLICIES_EXT_NAME)) {
    ze_memory_free_ext_desc_t Desc{
        ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, nullptr,
        ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE};
    // Intel's driver starts a thread when it first caches freed memory.
    ThreadStartScope ForDriverThreads;
    ze_result_t Result = L0_PROBE(*this, zeMemFreeExt, Handle, &Desc, Ptr);
    if (Result != ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
      return;
  }
  WaitForKernels();
  L0_PROBE(*this, zeMemFree, Handle, Ptr);
}

} // namespace offload
