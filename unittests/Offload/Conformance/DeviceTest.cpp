//===- DeviceTest.cpp - Devices, handles and errors -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <cstring>
#include <set>

namespace offload::test {
namespace {

DEVICE_SUITE(DeviceTest, std::nullopt);

TEST(Devices, ThereIsALevelZeroDeviceAndTheHostComesLast) {
  std::vector<ol_device_handle_t> Devices = listDevices();
  ASSERT_GE(Devices.size(), 2U);
  EXPECT_TRUE(has(Devices.front(), OLX_FEATURE_SPIRV_IMAGES));
  EXPECT_EQ(getInfo<ol_device_type_t>(Devices.back(), OL_DEVICE_INFO_TYPE),
            OL_DEVICE_TYPE_HOST);
  ol_device_handle_t Host = nullptr;
  EXPECT_OK(olxGetHostDevice(&Host));
  EXPECT_EQ(Host, Devices.back());
  std::set<std::string> Ids;
  for (ol_device_handle_t Device : Devices)
    EXPECT_TRUE(Ids.insert(getText(Device, OL_DEVICE_INFO_UID)).second);
}

TEST(Devices, ACallbackStopsTheWalk) {
  int Calls = 0;
  auto Once = [](auto, void *Count) {
    return ++*static_cast<int *>(Count) < 0;
  };
  ASSERT_OK(olIterateDevices(Once, &Calls));
  ASSERT_OK(olxIterateInfoTree(listDevices()[0], Once, &Calls));
  EXPECT_EQ(Calls, 2);
}

size_t getPromisedSize(ol_device_info_t Key) {
  switch (Key) {
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    return sizeof(ol_dimensions_t);
  case OL_DEVICE_INFO_PLATFORM:
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    return 8;
  default:
    return 4;
  }
}

TEST_P(DeviceTest, EveryKeyHasAValueOfTheSizeThatTheHeaderPromises) {
  for (unsigned I = 0; I < OL_DEVICE_INFO_LAST; ++I) {
    SCOPED_TRACE(I);
    auto Key = ol_device_info_t(I);
    size_t Size = 0;
    ASSERT_OK(olGetDeviceInfoSize(Device, Key, &Size));
    std::string Buffer(Size + 1, '#');
    EXPECT_FAILS(olGetDeviceInfo(Device, Key, Size - 1, Buffer.data()),
                 INVALID_SIZE);
    EXPECT_EQ(Buffer, std::string(Size + 1, '#'));
    ASSERT_OK(olGetDeviceInfo(Device, Key, Size + 1, Buffer.data()));
    EXPECT_EQ(Buffer.back(), '#');
    bool IsText =
        Key >= OL_DEVICE_INFO_NAME && Key <= OL_DEVICE_INFO_DRIVER_VERSION;
    EXPECT_EQ(Size, IsText ? strlen(Buffer.c_str()) + 1 : getPromisedSize(Key));
    EXPECT_GT(Size, 1U);
  }
  size_t Size = 0;
  EXPECT_FAILS(olGetDeviceInfoSize(Device, OL_DEVICE_INFO_LAST, &Size),
               INVALID_ENUMERATION);
}

TEST_P(DeviceTest, EveryPlatformKeyHasAValue) {
  auto *Platform =
      getInfo<ol_platform_handle_t>(Device, OL_DEVICE_INFO_PLATFORM);
  char Text[64];
  size_t Size = 0;
  for (auto Key : {OL_PLATFORM_INFO_NAME, OL_PLATFORM_INFO_VENDOR_NAME,
                   OL_PLATFORM_INFO_VERSION}) {
    ASSERT_OK(olGetPlatformInfoSize(Platform, Key, &Size));
    ASSERT_OK(olGetPlatformInfo(Platform, Key, sizeof(Text), Text));
    EXPECT_EQ(strlen(Text) + 1, Size);
  }
  ol_platform_backend_t Backend{};
  ASSERT_OK(olGetPlatformInfo(Platform, OL_PLATFORM_INFO_BACKEND, 4, &Backend));
  EXPECT_EQ(Backend, Device == Host ? OL_PLATFORM_BACKEND_HOST
                                    : OL_PLATFORM_BACKEND_LEVEL_ZERO);
  EXPECT_FAILS(olGetPlatformInfoSize(Platform, OL_PLATFORM_INFO_LAST, &Size),
               INVALID_ENUMERATION);
}

TEST_P(DeviceTest, FloatingPointKeysAgreeWithTheFeatures) {
  auto IsSet = [&](ol_device_info_t Key) {
    return getInfo<uint32_t>(Device, Key) != 0;
  };
  EXPECT_TRUE(IsSet(OL_DEVICE_INFO_SINGLE_FP_CONFIG));
  EXPECT_TRUE(IsSet(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT));
  EXPECT_EQ(IsSet(OL_DEVICE_INFO_DOUBLE_FP_CONFIG),
            has(Device, OLX_FEATURE_FP64));
  EXPECT_EQ(IsSet(OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE),
            has(Device, OLX_FEATURE_FP64));
  EXPECT_EQ(IsSet(OL_DEVICE_INFO_HALF_FP_CONFIG),
            has(Device, OLX_FEATURE_FP16));
  EXPECT_FALSE(has(Device, olx_feature_t(9999)));
}

TEST_P(DeviceTest, ImageFeaturesSayWhatLoads) {
  EXPECT_EQ(!tryLoad(readImage("StoreIds.spv")),
            has(Device, OLX_FEATURE_SPIRV_IMAGES));
  EXPECT_EQ(!tryLoad(readImage("HostImage.image")),
            has(Device, OLX_FEATURE_HOST_IMAGES));
  olx_native_device_t Native{sizeof(Native)};
  EXPECT_EQ(!olxGetNativeDevice(Device, &Native),
            has(Device, OLX_FEATURE_NATIVE_HANDLES));
}

TEST_P(DeviceTest, ForeignAndWrongKindHandlesAreErrors) {
  int Local = 0;
  size_t Size = 0;
  auto Bits = reinterpret_cast<uintptr_t>(Device);
  for (void *Wrong :
       {static_cast<void *>(&Local), static_cast<void *>(Device),
        reinterpret_cast<void *>(1), reinterpret_cast<void *>(~uintptr_t(0))}) {
    EXPECT_FAILS(olSyncQueue(ol_queue_handle_t(Wrong)), INVALID_QUEUE,
                 "olSyncQueue: Queue");
    EXPECT_FAILS(olSyncEvent(ol_event_handle_t(Wrong)), INVALID_EVENT);
    EXPECT_FAILS(olDestroyProgram(ol_program_handle_t(Wrong)),
                 INVALID_ARGUMENT);
    EXPECT_FAILS(olGetSymbolInfoSize(ol_symbol_handle_t(Wrong),
                                     OL_SYMBOL_INFO_KIND, &Size),
                 INVALID_ARGUMENT);
    EXPECT_FAILS(olGetPlatformInfoSize(ol_platform_handle_t(Wrong),
                                       OL_PLATFORM_INFO_NAME, &Size),
                 INVALID_PLATFORM);
  }
  for (unsigned Bit = 4; Bit < 64; ++Bit)
    EXPECT_FAILS(
        olGetDeviceInfoSize(ol_device_handle_t(Bits ^ uintptr_t(1) << Bit),
                            OL_DEVICE_INFO_NAME, &Size),
        INVALID_DEVICE);
}

TEST_P(DeviceTest, AHandleStaysStaleWhenItsPlaceIsTaken) {
  ol_queue_handle_t Old = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Old));
  ASSERT_OK(olDestroyQueue(Old));
  EXPECT_OK(olSyncQueue(makeQueue()));
  EXPECT_FAILS(olSyncQueue(Old), INVALID_QUEUE, "destroyed");
}

TEST(Errors, AResultStaysReadableAfterManyOthers) {
  ol_result_t First = olSyncQueue(nullptr);
  for (uintptr_t I = 1; I < 40000; ++I)
    ASSERT_TRUE(fails(olSyncEvent(ol_event_handle_t(I)), OL_ERRC_INVALID_EVENT,
                      "olSyncEvent"));
  EXPECT_FAILS(First, INVALID_NULL_HANDLE, "olSyncQueue: Queue is null");
}

TEST_P(DeviceTest, TwinsTakeACodeLocation) {
  ol_code_location_t Here{"f", "file.c", 1, 2};
  EXPECT_OK(olSyncQueueWithCodeLoc(Queue, &Here));
  EXPECT_OK(olSyncQueueWithCodeLoc(Queue, nullptr));
  EXPECT_FAILS(olCreateQueueWithCodeLoc(Device, nullptr, &Here),
               INVALID_NULL_POINTER, "Queue is null");
}

} // namespace
} // namespace offload::test
