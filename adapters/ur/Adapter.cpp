//===- Adapter.cpp - The adapter and its platforms ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Adapter.h"
#include "Entry.h"

namespace adapter {

Adapter &Adapter::get() {
  static Adapter &Only = *new Adapter;
  return Only;
}

void Adapter::Retain() {
  ScopedLock Lock(Mutex);
  ++Users;
}

void Adapter::Release() {
  ScopedLock Lock(Mutex);
  if (Users == 0)
    return;
  if (--Users > 0 || !Host)
    return;
  Platforms.clear();
  Host = nullptr;
  Lock.unlock();
  (void)olShutDown();
}

uint32_t Adapter::UseCount() {
  ScopedLock Lock(Mutex);
  return Users;
}

Error Adapter::discover() {
  SmallVector<ol_device_handle_t> Handles;
  if (Error Err = check(olIterateDevices(collectDevice, &Handles)))
    return Err;
  for (ol_device_handle_t Handle : Handles) {
    if (!supports(Handle, OLX_FEATURE_SPIRV_IMAGES))
      continue;
    Expected<std::unique_ptr<Device>> New = Device::create(Handle);
    if (!New)
      return New.takeError();
    // Devices with the same vendor and driver version form a platform.
    // Comparing native driver handles instead would create a context on each
    // driver.
    auto Home = llvm::find_if(Platforms, [&](const auto &Known) {
      const Device &Other = *Known->Devices.front();
      return Other.Vendor == (*New)->Vendor &&
             Other.DriverVersion == (*New)->DriverVersion;
    });
    if (Home == Platforms.end())
      Home = Platforms.insert(Home, std::make_unique<Platform>());
    (*New)->Home = Home->get();
    (*Home)->Devices.push_back(std::move(*New));
  }
  // The SYCL runtime would only say that there is no device, so give the
  // reasons.
  auto Explain = [](const olx_reason_t *Reason, void *) {
    warn("no Level Zero device: " + Twine(Reason->Text));
    return true;
  };
  if (Platforms.empty())
    if (Error Err = check(olxIterateMissingDeviceReasons(Explain, nullptr)))
      return Err;
  return check(olxGetHostDevice(&Host));
}

Expected<SmallVector<Platform *>> Adapter::getPlatforms() {
  refuseForkedChildren();
  ScopedLock Lock(Mutex);
  // liboffload starts here and not in urAdapterGet, whose errors the loader
  // ignores.
  if (!Host) {
    // With this setting, the SYCL runtime passes us the host memory of a buffer
    // or image on every device. Otherwise it makes the copies itself, and those
    // write to const data and ignore an image's pitch.
    setenv("SYCL_HOST_UNIFIED_MEMORY", "1", /*Overwrite=*/0);
    if (Error Err = check(olInit()))
      return Err;
    if (Error Err = discover()) {
      Platforms.clear();
      (void)olShutDown();
      return Err;
    }
  }
  SmallVector<Platform *> All;
  for (const std::unique_ptr<Platform> &Known : Platforms)
    All.push_back(Known.get());
  return All;
}

Expected<Device *> Adapter::findDevice(
    llvm::function_ref<bool(const olx_native_device_t &)> Matches) {
  Expected<SmallVector<Platform *>> All = getPlatforms();
  if (!All)
    return All.takeError();
  SmallVector<Device *> Candidates;
  for (Platform *Known : *All)
    for (const std::unique_ptr<Device> &Root : Known->Devices)
      Root->addFamily(Candidates);
  for (Device *Candidate : Candidates) {
    Expected<olx_native_device_t> Native = Candidate->getNative();
    if (!Native)
      return Native.takeError();
    if (Matches(*Native))
      return Candidate;
  }
  return nullptr;
}

namespace {

Error getAdapters(Listing<Adapter> Answer) {
  if (Answer.Out && Answer.Room)
    Adapter::get().Retain();
  return Answer(&Adapter::get());
}

Error queryAdapter(Adapter &Self, ur_adapter_info_t Key, Reply Answer) {
  switch (Key) {
  // The SYCL runtime gives no SPIR-V to UR_BACKEND_OFFLOAD, and our native
  // handles are Level Zero's.
  case UR_ADAPTER_INFO_BACKEND:
    return Answer(UR_BACKEND_LEVEL_ZERO);
  case UR_ADAPTER_INFO_REFERENCE_COUNT:
    return Answer(Self.UseCount());
  case UR_ADAPTER_INFO_VERSION:
    return Answer(uint32_t(1));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error getPlatforms(Adapter &Self, Listing<Platform> Answer) {
  Expected<SmallVector<Platform *>> All = Self.getPlatforms();
  return All ? Answer(*All) : All.takeError();
}

Error queryPlatform(Platform &Self, ur_platform_info_t Key, Reply Answer) {
  switch (Key) {
  case UR_PLATFORM_INFO_NAME:
    return Answer.text("liboffload over Level Zero");
  case UR_PLATFORM_INFO_VENDOR_NAME:
    return Answer.text(Self.Devices[0]->Vendor);
  case UR_PLATFORM_INFO_VERSION:
    return Answer.text(Self.Devices[0]->DriverVersion);
  case UR_PLATFORM_INFO_EXTENSIONS:
    return Answer.text("cl_khr_il_program");
  case UR_PLATFORM_INFO_PROFILE:
    return Answer.text("FULL_PROFILE");
  case UR_PLATFORM_INFO_BACKEND:
    return Answer(UR_BACKEND_LEVEL_ZERO);
  case UR_PLATFORM_INFO_ADAPTER:
    return Answer(&Adapter::get());
  default:
    return makeUnknownKeyError(Key);
  }
}

Error getApiVersion(Platform &, ur_api_version_t &Out) {
  Out = UR_API_VERSION_CURRENT;
  return Error::success();
}

Error getBackendOption(Platform &, const char *Given, const char *&Out) {
  static constexpr std::pair<llvm::StringLiteral, const char *> Rows[] = {
      {"", ""},
      {"-O0", "-ze-opt-disable"},
      {"-O1", "-ze-opt-level=1"},
      {"-O2", "-ze-opt-level=2"},
      {"-O3", "-ze-opt-level=2"},
      // liboffload knows the driver's spelling of these.
      {"-ftarget-compile-fast", "-ftarget-compile-fast"},
      {"-foffload-fp32-prec-div", "-foffload-fp32-prec-div"},
      {"-foffload-fp32-prec-sqrt", "-foffload-fp32-prec-sqrt"}};
  for (auto [Frontend, Backend] : Rows)
    if (Frontend == Given) {
      Out = Backend;
      return Error::success();
    }
  return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                   "the option '" + StringRef(Given) + "' is not known");
}

Error getNativePlatform(Platform &Self, ur_native_handle_t &Out) {
  Expected<olx_native_device_t> Native = Self.Devices[0]->getNative();
  if (Native)
    Out = ur_native_handle_t(Native->Driver);
  return Native.takeError();
}

/// Drivers are never destroyed, so there is nothing to own.
Error importPlatform(ur_native_handle_t Driver, Adapter &Self,
                     const ur_platform_native_properties_t *, Platform *&Out) {
  Expected<Device *> Found = Self.findDevice(
      [&](auto &Native) { return Native.Driver == (void *)Driver; });
  if (!Found)
    return Found.takeError();
  if (!*Found)
    return makeError(UR_RESULT_ERROR_INVALID_PLATFORM,
                     "no listed device has this ze_driver_handle_t");
  Out = &(*Found)->getPlatform();
  return Error::success();
}

} // namespace

UR_ENTRY(urAdapterGet, getAdapters)
UR_ENTRY(urAdapterRetain, retain<Adapter>)
UR_ENTRY(urAdapterRelease, release<Adapter>)
UR_ENTRY(urAdapterGetInfo, queryAdapter)
UR_ENTRY(urPlatformGet, getPlatforms)
UR_ENTRY(urPlatformGetInfo, queryPlatform)
UR_ENTRY(urPlatformGetApiVersion, getApiVersion)
UR_ENTRY(urPlatformGetBackendOption, getBackendOption)
UR_ENTRY(urPlatformGetNativeHandle, getNativePlatform)
UR_ENTRY(urPlatformCreateWithNativeHandle, importPlatform)

} // namespace adapter
