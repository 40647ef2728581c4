//===- DiscoveryTest.cpp - Finding and naming devices ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <cstring>

namespace offload::test {
namespace {

using DiscoveryTest = SpyTest;
using testing::HasSubstr;

constexpr uint32_t ip(uint32_t Major, uint32_t Minor) {
  return Major << 22 | Minor << 14;
}

TEST_F(DiscoveryTest, ProductNamesAreUpstreamsAndLaterPartsGoByIPVersion) {
  const struct {
    uint32_t Id, IP;
    const char *Product, *TrueName;
  } Parts[] = {{0x1912, 0, "Xe", "Gen9"},
               {0x5916, 0, "Xe", "Gen9"},
               {0x3E92, 0, "Xe", "Gen9"},
               {0x9BC5, 0, "Xe", "Gen9"},
               {0x8A52, 0, "Xe", "Gen11"},
               {0x9A49, 0, "Xe", "Xe-LP"},
               {0x4C8A, 0, "Xe", "Xe-LP"},
               {0x4680, 0, "Xe", "Xe-LP"},
               {0xA780, 0, "Xe", "Xe-LP"},
               {0x4905, 0, "Xe", "Xe-LP"},
               {0xFF20, 0, "Xe", "Xe-LP"},
               {0x4F80, 0, "Xe HPG", "Xe-HPG"},
               {0x56A0, 0, "Xe HPG", "Xe-HPG"},
               {0x0BD5, 0, "Xe HPC", "Xe-HPC"},
               {0x7D55, 0, "Xe LPG", "Xe-LPG"},
               {0xE20B, 0, "Xe HP", "Xe2-HPG"},
               {0x64A0, 0, "Xe2 LP", "Xe2-LPG"},
               {0x0000, 0, "Unknown", "Unknown"},
               {0xB080, 0, "Unknown", "Unknown"},
               {0xE20B, ip(20, 1), "Xe HP", "Xe2-HPG"},
               {0xB640, ip(12, 74), "Xe LPG", "Xe-LPG"},
               {0xB080, ip(30, 0), "Xe3 LPG", "Xe3-LPG"},
               {0xD740, ip(35, 10), "Xe3P", "Xe3P"},
               {0x1234, ip(99, 1), "Unknown", "Unknown"}};
  for (const auto &Part : Parts) {
    SCOPED_TRACE(Part.Id);
    imitateGPU(Part.Id, Part.IP);
    start();
    EXPECT_EQ(getText(Device, OL_DEVICE_INFO_PRODUCT_NAME),
              std::string("Intel GPU ") + Part.Product);
    EXPECT_EQ(getNode(Device, "Architecture"), Part.TrueName);
    EXPECT_EQ(getText(Device, OL_DEVICE_INFO_VENDOR), "Intel");
    EXPECT_EQ(getNode(Device, "Architecture/IP Version") != "(absent)",
              Part.IP != 0);
  }
  EXPECT_EQ(getNode(Device, "Architecture/IP Version"), "99.1.0");
}

TEST_F(DiscoveryTest, OtherDevicesAreNotCalledIntelGPUs) {
  start();
  EXPECT_EQ(getInfo<ol_device_type_t>(Device, OL_DEVICE_INFO_TYPE),
            OL_DEVICE_TYPE_CPU);
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_PRODUCT_NAME), "Intel X86 64");

  SPY(zeDeviceGetProperties) = [](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->type = ZE_DEVICE_TYPE_GPU;
    Out->vendorId = 0x10de;
    Out->deviceId = 0x0BD5;
    snprintf(Out->name, sizeof(Out->name), "Some GPU");
    return Result;
  };
  start();
  EXPECT_EQ(getInfo<ol_device_type_t>(Device, OL_DEVICE_INFO_TYPE),
            OL_DEVICE_TYPE_GPU);
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_PRODUCT_NAME), "Some GPU");
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_VENDOR), "NVIDIA");
}

TEST_F(DiscoveryTest, TheInfoTreeHasUpstreamsNodesInOrder) {
  start();
  std::string Keys;
  for (const auto &[Key, Value] : getTree(Device))
    Keys += Key.find('/') == std::string::npos ? Key + "; " : "";
  EXPECT_THAT(
      Keys,
      testing::StartsWith(
          "Device Number; Device Name; Product Name; Device Type; Vendor; "
          "Vendor ID; Driver Version; Device PCI ID; Device UUID; Number of "
          "total EUs; Number of threads per EU; EU SIMD width; Number of EUs "
          "per subslice; Number of subslices per slice; Number of slices; Max "
          "Group size; Workgroup Max Size per Dimension; Maximum Grid "
          "Dimensions; Grid Size per Dimension; Local memory size (bytes); "
          "Global memory size (bytes); Cache size (bytes); Max Memory "
          "Allocation Size (bytes); Max clock frequency (MHz); Max memory "
          "clock frequency (MHz); Memory Address Size; Double FP Support; "
          "Double FP Capabilities; Half FP Support; Half FP Capabilities; "
          "Single FP Support; Single FP Capabilities; Cooperative launch "
          "support; "));
}

TEST_F(DiscoveryTest, GridLimitsDoNotWrap) {
  SPY(zeDeviceGetComputeProperties) = [](auto Handle, auto *Out) {
    ze_result_t Result = REAL(zeDeviceGetComputeProperties)(Handle, Out);
    Out->maxGroupCountX = Out->maxGroupCountY = UINT32_MAX;
    Out->maxGroupCountZ = 3;
    Out->maxGroupSizeX = Out->maxGroupSizeY = Out->maxGroupSizeZ = 512;
    return Result;
  };
  start();
  auto Grid = getInfo<ol_dimensions_t>(
      Device, OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
  EXPECT_EQ(Grid.x, UINT32_MAX);
  EXPECT_EQ(Grid.z, 1536U);
  EXPECT_EQ(getInfo<uint32_t>(Device, OL_DEVICE_INFO_MAX_WORK_SIZE),
            UINT32_MAX);
  EXPECT_EQ(getNode(Device, "Grid Size per Dimension/x"), "2199023255040");
}

TEST_F(DiscoveryTest, LimitsClockAndUUIDAreTheDrivers) {
  SPY(zeDeviceGetProperties) = [](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->maxMemAllocSize = 123456789;
    Out->coreClockRate = 1650;
    for (uint8_t I = 0; I < 16; ++I)
      Out->uuid.id[I] = I * 17;
    return Result;
  };
  start();
  EXPECT_EQ(getInfo<uint64_t>(Device, OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE),
            123456789U);
  EXPECT_EQ(getInfo<uint32_t>(Device, OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY),
            1650U);
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_UID),
            "00112233-4455-6677-8899-aabbccddeeff");
}

TEST_F(DiscoveryTest, TheDriverVersionIsTheRealOne) {
  SPY(zeDriverGetProperties) = [](auto, ze_driver_properties_t *Out) {
    Out->driverVersion = 1 << 24 | 3 << 16 | 24595;
    return ZE_RESULT_SUCCESS;
  };
  start();
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_DRIVER_VERSION), "1.3.24595");

  SPY(zeDriverGetExtensionFunctionAddress) = [](auto, const char *Name,
                                                void **Out) {
    *Out = reinterpret_cast<void *>(
        +[](ze_driver_handle_t, char *Text, size_t *Size) {
          *Size = 12;
          std::copy_n("1.14.36035+5", Text ? *Size : 0, Text);
          return ZE_RESULT_SUCCESS;
        });
    return strcmp(Name, "zeIntelGetDriverVersionString") == 0
               ? ZE_RESULT_SUCCESS
               : ZE_RESULT_ERROR_INVALID_ARGUMENT;
  };
  start();
  EXPECT_EQ(getText(Device, OL_DEVICE_INFO_DRIVER_VERSION), "1.14.36035+5");
}

TEST_F(DiscoveryTest, AllDriversAreFoundAndTheDriversFlagSaysWhatIsDiscrete) {
  SPY(zeDriverGet) = [](uint32_t *Count, ze_driver_handle_t *List) {
    for (uint32_t I = 0, One = 1; List && I < 2; ++I)
      REAL(zeDriverGet)(&One, List + I);
    *Count = 2;
    return ZE_RESULT_SUCCESS;
  };
  // By their ids, upstream would take the first for discrete.
  uint8_t Seen = 0;
  SPY(zeDeviceGetProperties) = [&](auto Handle, ze_device_properties_t *Out) {
    ze_result_t Result = REAL(zeDeviceGetProperties)(Handle, Out);
    Out->type = ZE_DEVICE_TYPE_GPU;
    Out->deviceId = Seen ? 0x9A49 : 0x56A0;
    Out->flags = Seen ? 0 : ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    Out->uuid.id[0] = Seen++;
    return Result;
  };
  start();
  ASSERT_EQ(listDevices().size(), 3U);
  EXPECT_EQ(getNode(listDevices()[0], "Device PCI ID"), "0x9a49");
  EXPECT_EQ(getNode(listDevices()[1], "Discrete"), "0");
}

TEST_F(DiscoveryTest, AMissingRequiredFunctionIsNamed) {
  hide("zeEventHostReset");
  start();
  EXPECT_EQ(Device, Host);
  EXPECT_THAT(getReasons(),
              testing::ContainsRegex("\\[1\\] .* lacks zeEventHostReset"));
}

TEST_F(DiscoveryTest, WithoutALoaderTheBundledDriverStandsIn) {
  set("LIBOFFLOAD_LEVEL_ZERO_LOADER", "libze_absent.so.1");
  set("LIBOFFLOAD_LEVEL_ZERO_DRIVER", "Auto");
  start();
  EXPECT_NE(Device, Host);
  EXPECT_THAT(getReasons(),
              testing::ContainsRegex(
                  "\\[0\\] .*libze_absent.so.1: cannot open.*\\[6\\] "));
  set("LIBOFFLOAD_LEVEL_ZERO_DRIVER", " SYSTEM ");
  start();
  EXPECT_EQ(Device, Host);
  EXPECT_THAT(getReasons(), HasSubstr("[5] the bundled driver does not"));
}

TEST_F(DiscoveryTest, TheBundledDriverStaysOutBesideAGPUAndIsNeverListedTwice) {
  set("LIBOFFLOAD_LEVEL_ZERO_DRIVER", "auto");
  start();
  EXPECT_EQ(listDevices().size(), 2U);
  imitateGPU(0x0BD5);
  start();
  EXPECT_EQ(listDevices().size(), 2U);
  EXPECT_EQ(getReasons(), "");
}

TEST_F(DiscoveryTest, AFailedInitIsNotFollowedByDriverGet) {
  int Calls = 0;
  COUNT(zeDriverGet, Calls);
  SPY(zeInit) = [](auto) { return ZE_RESULT_ERROR_UNINITIALIZED; };
  start();
  EXPECT_EQ(Calls, 0);
  EXPECT_THAT(getReasons(),
              HasSubstr("zeInit returned ZE_RESULT_ERROR_UNINITIALIZED"));
}

TEST_F(DiscoveryTest, ADriverWithoutDevicesIsExplained) {
  SPY(zeDeviceGet) = [](auto, uint32_t *Count, auto) {
    *Count = 0;
    return ZE_RESULT_SUCCESS;
  };
  start();
  EXPECT_THAT(getReasons(), HasSubstr("offers no device"));
}

TEST_F(DiscoveryTest, AFailedContextIsExplainedAndTheNextInitWorks) {
  set("LIBOFFLOAD_LEVEL_ZERO_LAZY_START", "off");
  int Calls = 0;
  SPY(zeContextCreate) = [&](auto... Args) {
    return Calls++ ? REAL(zeContextCreate)(Args...)
                   : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  };
  start();
  EXPECT_EQ(Device, Host);
  EXPECT_THAT(getReasons(), HasSubstr("zeContextCreate returned"));
  ol_device_handle_t Old = Device;
  start();
  EXPECT_NE(Device, Host);
  size_t Size = 0;
  EXPECT_FAILS(olGetDeviceInfoSize(Old, OL_DEVICE_INFO_NAME, &Size),
               INVALID_DEVICE);
}

} // namespace
} // namespace offload::test
