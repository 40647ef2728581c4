//===- Spy.cpp - Between the plugin and a driver --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <dlfcn.h>

namespace offload::test {

void *SpyTest::findReal(const char *Name) {
  static void *Driver = dlopen(
      getImagePath("../../../lib/libze_portable.so.1").c_str(), RTLD_NOW);
  return dlsym(Driver, Name);
}

void SpyTest::SetUp() {
  std::string Path = getImagePath("libze_spy.so");
  void *Loader = dlopen(Path.c_str(), RTLD_NOW);
  ASSERT_TRUE(Loader) << dlerror();
  *static_cast<void *(**)(const char *)>(dlsym(Loader, "SpyResolve")) =
      [](const char *Name) {
        return Overrides.contains(Name) ? Overrides[Name] : findReal(Name);
      };
  set("LIBOFFLOAD_LEVEL_ZERO_LOADER", Path);
  set("LIBOFFLOAD_LEVEL_ZERO_DRIVER", "system");
  set("ZE_PORTABLE_BACKEND", "cpu");
  set("ZE_PORTABLE_STRICT", "1");
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE", "off");
  set("LIBOFFLOAD_LEVEL_ZERO_SYSTEM_ROOT", getImagePath(""));
}

void SpyTest::TearDown() {
  stop();
  Overrides.clear();
  for (const char *Name : Settings)
    unsetenv(Name);
}

void SpyTest::start() {
  stop();
  ASSERT_OK(olInit());
  Started = true;
  enter(listDevices().front());
}

void SpyTest::stop() {
  if (!std::exchange(Started, false))
    return;
  leave();
  EXPECT_OK(olShutDown());
}

void SpyTest::set(const char *Name, const std::string &Value) {
  setenv(Name, Value.c_str(), /*replace=*/1);
  Settings.push_back(Name);
}

std::string SpyTest::getReasons() {
  std::string All;
  EXPECT_OK(olxIterateMissingDeviceReasons(
      [](const olx_reason_t *Reason, void *Text) {
        *static_cast<std::string *>(Text) +=
            "[" + std::to_string(Reason->Kind) + "] " + Reason->Text + "\n";
        return true;
      },
      &All));
  return All;
}

void SpyTest::imitateDriver(unsigned Minor,
                            std::vector<std::string> Extensions) {
  SPY(zeDriverGetApiVersion) = [=](auto, ze_api_version_t *Version) {
    *Version = ze_api_version_t(1 << 16 | Minor);
    return ZE_RESULT_SUCCESS;
  };
  SPY(zeDriverGetExtensionProperties) =
      [Names = std::move(Extensions)](auto, uint32_t *Count, auto *List) {
        *Count = Names.size();
        for (size_t I = 0; List && I < Names.size(); ++I)
          snprintf(List[I].name, sizeof(List[I].name), "%s", Names[I].c_str());
        return ZE_RESULT_SUCCESS;
      };
}

void SpyTest::imitateGPU(uint32_t DeviceId, uint32_t IPVersion,
                         bool Integrated) {
  if (IPVersion)
    imitateDriver(14, {ZE_DEVICE_IP_VERSION_EXT_NAME});
  SPY(zeDeviceGetProperties) = [=](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->type = ZE_DEVICE_TYPE_GPU;
    Out->vendorId = 0x8086;
    Out->deviceId = DeviceId;
    Out->flags = Integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
    Out->numEUsPerSubslice = Out->numThreadsPerEU = 2;
    if (Out->pNext)
      static_cast<ze_device_ip_version_ext_t *>(Out->pNext)->ipVersion =
          IPVersion;
    return Result;
  };
}

void SpyTest::watchBuilds() {
  SPY(zeModuleCreate) = [this](auto Context, auto Handle,
                               const ze_module_desc_t *Desc, auto... Rest) {
    BuildFlags = Desc->pBuildFlags;
    return REAL(zeModuleCreate)(Context, Handle, Desc, Rest...);
  };
}

} // namespace offload::test
