//===- TextureTest.cpp - The calls that images and samplers make ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

namespace offload::test {
namespace {

using TextureTest = SpyTest;

constexpr olx_image_desc_t SmallSquare{sizeof(SmallSquare),
                                       2,
                                       {2, 2},
                                       OLX_CHANNEL_ORDER_R,
                                       OLX_CHANNEL_TYPE_SINT32};
constexpr olx_image_region_t WholeSquare{{}, {2, 2, 1}};

TEST_F(TextureTest, APitchTakesOneCallWhereTheDriverHasIt) {
  int Pitched = 0, Relayed = 0;
  COUNT(zeCommandListAppendImageCopyFromMemoryExt, Pitched);
  COUNT(zeCommandListAppendMemoryCopyRegion, Relayed);
  for (int Old : {0, 1}) {
    if (Old)
      hide("zeCommandListAppendImageCopyToMemoryExt");
    start();
    Ints In{1, 2, 0, 3, 4}, Out(4);
    olx_rect_t From{sizeof(From), In.data(), Host, 12};
    olx_rect_t To{sizeof(To), Out.data(), Host, 8};
    olx_image_handle_t Image = nullptr;
    ASSERT_OK(olxCreateImage(Device, &SmallSquare, &Image));
    ASSERT_OK(olxWriteImage(Queue, Image, &WholeSquare, &From));
    ASSERT_OK(olxReadImage(Queue, Image, &WholeSquare, &To));
    ASSERT_OK(olSyncQueue(Queue));
    EXPECT_EQ(Out, (Ints{1, 2, 3, 4}));
    EXPECT_EQ(Pitched, 1);
    EXPECT_EQ(Relayed, Old);
  }
}

TEST_F(TextureTest, AnImageGoesAfterItsLastUseOrAtShutDown) {
  int Images = 0, Samplers = 0;
  COUNT(zeImageDestroy, Images);
  COUNT(zeSamplerDestroy, Samplers);
  start();
  olx_image_handle_t Image = nullptr;
  ASSERT_OK(olxCreateImage(Device, &SmallSquare, &Image));
  {
    Gate Closed(Queue);
    ASSERT_OK(olxFillImage(Queue, Image, &WholeSquare, "abc"));
    ASSERT_OK(olxDestroyImage(Image));
    EXPECT_EQ(Images, 0);
  }
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Images, 1);

  olx_sampler_desc_t How{sizeof(How)};
  olx_sampler_handle_t Sampler = nullptr;
  ASSERT_OK(olxCreateImage(Device, &SmallSquare, &Image));
  ASSERT_OK(olxCreateSampler(Device, &How, &Sampler));
  start();
  EXPECT_EQ(Images, 2);
  EXPECT_EQ(Samplers, 1);
  EXPECT_FAILS(olxDestroyImage(Image), INVALID_ARGUMENT, "no live image");
}

TEST_F(TextureTest, ThePoolsMakeRoomForAnImage) {
  int Freed = 0;
  COUNT(zeMemFreeExt, Freed);
  SPY(zeImageCreate) = [&](auto... Args) {
    return Freed ? REAL(zeImageCreate)(Args...)
                 : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  };
  start();
  olx_image_handle_t Image = nullptr;
  EXPECT_FAILS(olxCreateImage(Device, &SmallSquare, &Image), OUT_OF_RESOURCES,
               "zeImageCreate");
  void *Ptr = nullptr;
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64, &Ptr));
  ASSERT_OK(olMemFree(Ptr));
  EXPECT_OK(olxCreateImage(Device, &SmallSquare, &Image));
  stop();
}

TEST_F(TextureTest, AnEarlyDriverGetsTheOtherClamp) {
  ze_sampler_address_mode_t Mode = {};
  SPY(zeSamplerCreate) = [&](auto Context, auto Handle, auto *Desc, auto *Out) {
    Mode = Desc->addressMode;
    return REAL(zeSamplerCreate)(Context, Handle, Desc, Out);
  };
  for (unsigned Minor : {2, 3}) {
    imitateDriver(Minor);
    start();
    olx_sampler_desc_t How{sizeof(How), OLX_ADDRESSING_EDGE};
    olx_sampler_handle_t Sampler = nullptr;
    ASSERT_OK(olxCreateSampler(Device, &How, &Sampler));
    EXPECT_EQ(Mode, Minor == 2 ? ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                               : ZE_SAMPLER_ADDRESS_MODE_CLAMP);
  }
}

} // namespace
} // namespace offload::test
