//===- DeviceTest.cpp - The driver, its devices and their memory ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Helpers.h"

#include <set>
#include <sys/mman.h>

using namespace testing;
using namespace zep::test;

TEST(DriverTest, ReportsItsVersions) {
  ze_api_version_t API{};
  ASSERT_ZE(zeDriverGetApiVersion(session().Driver, &API));
  EXPECT_EQ(uint32_t(API), 0x1000eU);
  ze_driver_memory_free_ext_properties_t Free{
      ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES};
  ze_driver_properties_t Driver{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES, &Free};
  ASSERT_ZE(zeDriverGetProperties(session().Driver, &Driver));
  EXPECT_EQ(std::to_string(Driver.driverVersion >> 24) + "." +
                std::to_string(Driver.driverVersion >> 16 & 0xff) + "." +
                std::to_string(Driver.driverVersion & 0xffff),
            DRIVER_VERSION);
  EXPECT_EQ(Driver.pNext, &Free);
  EXPECT_EQ(Free.freePolicies,
            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE);
}

TEST(DriverTest, InitDriversGivesTheSameDriver) {
  ze_driver_handle_t Expected = session().Driver, Driver = nullptr;
  ze_init_driver_type_desc_t Desc{ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
                                  nullptr, ZE_INIT_DRIVER_TYPE_FLAG_GPU};
  uint32_t Count = 1;
  ASSERT_ZE(zeInitDrivers(&Count, &Driver, &Desc));
  EXPECT_EQ(Driver, Expected);
}

TEST(DriverTest, BadHandlesAreNamed) {
  ze_context_handle_t Context = session().Context;
  EXPECT_EQ(zeEventHostSignal(nullptr), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  EXPECT_EQ(lastError(), "zeEventHostSignal: the event handle is null");
  EXPECT_EQ(zeEventHostSignal(reinterpret_cast<ze_event_handle_t>(Context)),
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(lastError(), EndsWith("is not a live event"));
  EXPECT_EQ(zeDeviceGetProperties(session().Device, nullptr),
            ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  EXPECT_EQ(zeCommandListAppendBarrier(session().List, nullptr, 2, nullptr),
            ZE_RESULT_ERROR_INVALID_SIZE);
}

TEST(DriverTest, WhatIsMissingSaysSo) {
  EXPECT_EQ(zeContextSystemBarrier(session().Context, session().Device),
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  EXPECT_THAT(lastError(), StartsWith("zeContextSystemBarrier: "));

  ze_external_memory_export_desc_t Export{
      ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, nullptr,
      ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
  ze_host_mem_alloc_desc_t Exported{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                    &Export};
  void *Start = nullptr;
  EXPECT_EQ(zeMemAllocHost(session().Context, &Exported, 8, 0, &Start),
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

TEST(DeviceTest, TellsWhatItIs) {
  const ze_device_properties_t &Properties = session().Properties;
  if (Properties.vendorId == 0x10de)
    EXPECT_THAT(Properties.name, testing::Not(HasSubstr("Intel")));
  else
    EXPECT_THAT(Properties.name, HasSubstr("not an Intel GPU"));
  if (session().isGPU())
    EXPECT_EQ(Properties.vendorId, 0x10deU);
  else
    EXPECT_EQ(Properties.type, ZE_DEVICE_TYPE_CPU);
  EXPECT_THAT(Properties.uuid.id, Contains(Ne(0)));

  ze_device_handle_t Root = session().Device;
  ASSERT_ZE(zeDeviceGetRootDevice(session().Device, &Root));
  EXPECT_EQ(Root, nullptr);
  uint32_t Count = 5;
  ASSERT_ZE(zeDeviceGetSubDevices(session().Device, &Count, nullptr));
  EXPECT_EQ(Count, 0U);
  EXPECT_ZE(zeDeviceGetStatus(session().Device));
}

TEST(DeviceTest, TimerUnitFollowsTheStructureType) {
  ze_device_properties_t Later{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  ASSERT_ZE(zeDeviceGetProperties(session().Device, &Later));
  EXPECT_LT(session().Properties.timerResolution, Later.timerResolution);
  EXPECT_EQ(session().Properties.timerResolution * Later.timerResolution,
            1'000'000'000U);
}

TEST(DeviceTest, ListsFollowTheCountProtocol) {
  uint32_t Count = 0;
  ASSERT_ZE(zeDeviceGetMemoryProperties(session().Device, &Count, nullptr));
  EXPECT_EQ(Count, 1U);
  std::vector<ze_device_memory_properties_t> Memories(
      Count = 3, {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES});
  ASSERT_ZE(
      zeDeviceGetMemoryProperties(session().Device, &Count, Memories.data()));
  EXPECT_EQ(Count, 1U);
  EXPECT_GE(Memories[0].totalSize, session().Properties.maxMemAllocSize);
  EXPECT_EQ(Memories[1].totalSize, 0U);

  ze_device_vector_width_properties_ext_t Widths{
      ZE_STRUCTURE_TYPE_DEVICE_VECTOR_WIDTH_PROPERTIES_EXT};
  ASSERT_ZE(
      zeDeviceGetVectorWidthPropertiesExt(session().Device, &Count, &Widths));
  EXPECT_GE(Widths.native_vector_width_char, Widths.native_vector_width_double);
  EXPECT_GE(Widths.native_vector_width_double, 1U);
}

TEST(MemoryTest, InteriorPointersFindTheirAllocation) {
  for (auto [Kind, Type] : {std::pair{Memory::Device, ZE_MEMORY_TYPE_DEVICE},
                            {Memory::Host, ZE_MEMORY_TYPE_HOST},
                            {Memory::Shared, ZE_MEMORY_TYPE_SHARED}}) {
    Buffer<char> Data(100, Kind);
    ze_memory_allocation_properties_t Properties{
        ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t Device = nullptr;
    ASSERT_ZE(zeMemGetAllocProperties(session().Context, Data.get() + 99,
                                      &Properties, &Device));
    EXPECT_EQ(Properties.type, Type);
    EXPECT_EQ(Device, Kind == Memory::Host ? nullptr : session().Device);
    void *Start = nullptr;
    size_t Size = 0;
    ASSERT_ZE(zeMemGetAddressRange(session().Context, Data.get() + 99, &Start,
                                   &Size));
    EXPECT_EQ(Start, Data.Start);
    EXPECT_EQ(Size, 100U);
    ASSERT_ZE(zeMemGetAllocProperties(session().Context, Data.get() + 100,
                                      &Properties, nullptr));
    EXPECT_EQ(Properties.type, ZE_MEMORY_TYPE_UNKNOWN);
    EXPECT_ZE(zeContextMakeMemoryResident(session().Context, session().Device,
                                          Data.get() + 1, 99));
    EXPECT_EQ(zeContextMakeMemoryResident(session().Context, session().Device,
                                          Data.get() + 1, 100),
              ZE_RESULT_ERROR_INVALID_ARGUMENT);
  }
}

TEST(MemoryTest, HonoursAlignment) {
  void *Start = nullptr;
  for (size_t Alignment : {1, 4096, 2 << 20}) {
    ASSERT_ZE(allocateOnDevice(10, Start, false, Alignment));
    EXPECT_EQ(uintptr_t(Start) % Alignment, 0U);
    EXPECT_ZE(zeMemFree(session().Context, Start));
  }
  EXPECT_EQ(allocateOnDevice(10, Start, false, 48),
            ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
}

TEST(MemoryTest, LargeArraysOfACPUDoNotAliasInItsCaches) {
  ze_device_properties_t Properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ASSERT_ZE(zeDeviceGetProperties(session().Device, &Properties));
  constexpr size_t Size = 4 << 20, HugePage = 2 << 20;
  std::set<size_t> Offsets;
  for (size_t Alignment : {size_t(64), size_t(64), size_t(4096), HugePage}) {
    void *Start = nullptr;
    ASSERT_ZE(allocateOnDevice(Size, Start, false, Alignment));
    EXPECT_EQ(uintptr_t(Start) % Alignment, 0U);
    Offsets.insert(uintptr_t(Start) % HugePage);
    EXPECT_ZE(zeMemFree(session().Context, Start));
  }
  if (Properties.type == ZE_DEVICE_TYPE_CPU)
    EXPECT_GE(Offsets.size(), 3U);
}

TEST(MemoryTest, RefusesImpossibleSizes) {
  void *Start = nullptr;
  EXPECT_EQ(allocateOnDevice(0, Start), ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  for (size_t Size : {size_t(1) << 45, size_t(1) << 63, SIZE_MAX})
    EXPECT_EQ(allocateOnDevice(Size, Start, /*Relaxed=*/true),
              ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST(MemoryTest, FreesOnlyTheStartAndOnlyOnce) {
  void *Start = nullptr;
  ASSERT_ZE(allocateOnDevice(16, Start));
  EXPECT_EQ(zeMemFree(session().Context, static_cast<char *>(Start) + 1),
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_ZE(zeMemFree(session().Context, Start));
  EXPECT_EQ(zeMemFree(session().Context, Start),
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

TEST(MemoryTest, KernelsUseMappedSystemMemory) {
  size_t Page = getpagesize();
  auto *Pages = static_cast<int *>(mmap(nullptr, Page, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  auto Map = [](void *Start, size_t Size, void *&Out) {
    ze_external_memmap_sysmem_ext_desc_t Mapping{
        ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC, nullptr, Start,
        Size};
    ze_host_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                  &Mapping};
    return zeMemAllocHost(session().Context, &Desc, Size, 0, &Out);
  };
  void *Mapped = nullptr, *Again = nullptr;
  EXPECT_EQ(Map(Pages, 100, Mapped), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  ASSERT_ZE(Map(Pages, Page, Mapped));
  EXPECT_EQ(Mapped, Pages);
  EXPECT_EQ(Map(Pages, Page, Again), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  Kernel(basicModule(), "add").launch({}, Pages, 7);
  EXPECT_ZE(zeMemFree(session().Context, Mapped));
  EXPECT_EQ(Pages[0], 7);
  munmap(Pages, Page);
}
