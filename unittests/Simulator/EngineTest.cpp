//===- EngineTest.cpp - Copies, fills, timestamps and images --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Client.h"

#include <gmock/gmock.h>
#include <numeric>

using namespace offload::test;

namespace {

/// The parameter chooses the copy engine.
class EngineTest : public Client, public testing::WithParamInterface<bool> {
protected:
  static void barrier(ze_command_list_handle_t List) {
    MUST(zeCommandListAppendBarrier(List, nullptr, 0, nullptr));
  }

  bool hasImages() const {
    ze_device_image_properties_t Properties = {
        ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
    MUST(zeDeviceGetImageProperties(Device, &Properties));
    return Properties.maxSamplers;
  }

  /// An image of 4 x 3 pixels, or as far as \p Type has them 4 x 3 x 2.
  ze_image_handle_t makeImage(ze_image_type_t Type,
                              ze_image_format_layout_t Layout,
                              ze_image_format_type_t Encoding) {
    bool IsLine = Type == ZE_IMAGE_TYPE_1DARRAY;
    ze_image_desc_t Description = {
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
        .type = Type,
        .format = {Layout, Encoding, ZE_IMAGE_FORMAT_SWIZZLE_R,
                   ZE_IMAGE_FORMAT_SWIZZLE_G, ZE_IMAGE_FORMAT_SWIZZLE_B,
                   ZE_IMAGE_FORMAT_SWIZZLE_A},
        .width = 4,
        .height = IsLine ? 1u : 3u,
        .depth = Type == ZE_IMAGE_TYPE_3D ? 2u : 1u,
        .arraylevels = IsLine                          ? 3u
                       : Type == ZE_IMAGE_TYPE_2DARRAY ? 2u
                                                       : 0u};
    ze_image_handle_t Image;
    MUST(zeImageCreate(Context, Device, &Description, &Image));
    destroyLater([=] { zeImageDestroy(Image); });
    return Image;
  }
};

TEST_P(EngineTest, CopiesAndFillsHitTheirBytes) {
  constexpr size_t Size = 300'000;
  std::span From = allocate<uint8_t>(Size), To = allocate<uint8_t>(Size);
  std::iota(From.begin(), From.end(), 1);
  const uint8_t Pattern[] = {9, 8, 7, 6};
  MUST(submit(
      [&](ze_command_list_handle_t List) {
        MUST(zeCommandListAppendMemoryCopy(List, &To[3], &From[10], 270'001,
                                           nullptr, 0, nullptr));
        barrier(List);
        MUST(zeCommandListAppendMemoryFill(List, &To[101], Pattern, 1, 5003,
                                           nullptr, 0, nullptr));
        ze_copy_region_t Source = {2, 1, 0, 7, 3, 1},
                         Target = {5, 2, 0, 7, 3, 1};
        MUST(zeCommandListAppendMemoryCopyRegion(List, &To[280'000], &Target,
                                                 50, 500, From.data(), &Source,
                                                 20, 200, nullptr, 0, nullptr));
      },
      GetParam()));

  std::vector<uint8_t> Wanted(Size);
  std::copy_n(&From[10], 270'001, &Wanted[3]);
  std::fill_n(&Wanted[101], 5003, 9);
  for (size_t Row = 0; Row < 3; ++Row)
    std::copy_n(&From[2 + 20 * (1 + Row)], 7,
                &Wanted[280'005 + 50 * (2 + Row)]);
  EXPECT_TRUE(std::ranges::equal(To, Wanted));
}

TEST_P(EngineTest, TimestampsFollowTheDevicesClock) {
  std::span Stamp = allocate<uint64_t>(1);
  uint64_t Host, Before, After;
  MUST(zeDeviceGetGlobalTimestamps(Device, &Host, &Before));
  MUST(submit(
      [&](ze_command_list_handle_t List) {
        MUST(zeCommandListAppendWriteGlobalTimestamp(List, Stamp.data(),
                                                     nullptr, 0, nullptr));
      },
      GetParam()));
  MUST(zeDeviceGetGlobalTimestamps(Device, &Host, &After));
  // The narrowest clock has 32 valid bits.
  EXPECT_LE(uint32_t(Stamp[0] - Before), uint32_t(After - Before));
}

TEST_F(Client, TimestampsOfAKernelLieWithinItsRun) {
  ze_event_pool_desc_t PoolDescription = {
      .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
      .flags =
          ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
      .count = 1};
  ze_event_desc_t Description = {ZE_STRUCTURE_TYPE_EVENT_DESC};
  ze_event_pool_handle_t Pool;
  ze_event_handle_t Event;
  MUST(zeEventPoolCreate(Context, &PoolDescription, 1, &Device, &Pool));
  MUST(zeEventCreate(Pool, &Description, &Event));
  destroyLater([=] {
    zeEventDestroy(Event);
    zeEventPoolDestroy(Pool);
  });
  ze_kernel_handle_t Kernel = build("KERNEL() {}").front();
  MUST(zeKernelSetGroupSize(Kernel, 64, 1, 1));

  uint64_t Host, Before, After;
  MUST(zeDeviceGetGlobalTimestamps(Device, &Host, &Before));
  MUST(submit([&](ze_command_list_handle_t List) {
    ze_group_count_t Groups = {64, 1, 1};
    MUST(zeCommandListAppendLaunchKernel(List, Kernel, &Groups, Event, 0,
                                         nullptr));
  }));
  MUST(zeDeviceGetGlobalTimestamps(Device, &Host, &After));
  ze_kernel_timestamp_result_t Times;
  ASSERT_EQ(zeEventQueryKernelTimestamp(Event, &Times), ZE_RESULT_SUCCESS);
  EXPECT_LT(uint32_t(Times.global.kernelStart - Before),
            uint32_t(Times.global.kernelEnd - Before));
  EXPECT_LE(uint32_t(Times.global.kernelEnd - Before),
            uint32_t(After - Before));
}

TEST_P(EngineTest, KernelsReadAndWriteImagesOfEachShape) {
  if (!hasImages())
    GTEST_SKIP() << "the part has no sampler";
  struct Shape {
    ze_image_type_t Type;
    const char *Options;
    unsigned Layers;
  };
  for (auto [Type, Options, Layers] :
       {Shape{ZE_IMAGE_TYPE_2D, "-DIMAGE=image2d_t -DAT=xy", 1},
        {ZE_IMAGE_TYPE_1DARRAY, "-DIMAGE=image1d_array_t -DAT=xy", 1},
        {ZE_IMAGE_TYPE_2DARRAY, "-DIMAGE=image2d_array_t -DAT=xyzw", 2},
        {ZE_IMAGE_TYPE_3D, "-DIMAGE=image3d_t -DAT=xyzw", 2}}) {
    ze_image_handle_t In = makeImage(Type, ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8,
                                     ZE_IMAGE_FORMAT_TYPE_UNORM);
    ze_image_handle_t Out = makeImage(Type, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
                                      ZE_IMAGE_FORMAT_TYPE_SINT);
    std::span Bytes = allocate<uint8_t>(48 * Layers);
    std::iota(Bytes.begin(), Bytes.end(), 100);
    MUST(submit(
        [&](ze_command_list_handle_t List) {
          MUST(zeCommandListAppendImageCopyFromMemory(
              List, In, Bytes.data(), nullptr, nullptr, 0, nullptr));
        },
        GetParam()));
    for (ze_kernel_handle_t Kernel :
         build(R"(KERNEL(read_only IMAGE In, write_only IMAGE Out) {
           int4 At = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
           write_imagei(Out, At.AT, -convert_int4_rte(read_imagef(In, At.AT) * 255 * WIDTH));
         })",
               Options)) {
      std::span Shorts = allocate<int16_t>(Bytes.size());
      MUST(launch(Kernel, {1, 1, 1}, {4, 3, Layers}, In, Out));
      MUST(submit(
          [&](ze_command_list_handle_t List) {
            MUST(zeCommandListAppendImageCopyToMemory(
                List, Shorts.data(), Out, nullptr, nullptr, 0, nullptr));
          },
          GetParam()));
      for (size_t I = 0; I < Bytes.size(); ++I)
        ASSERT_EQ(Shorts[I], -int(getWidth(Kernel)) * Bytes[I])
            << Options << ", channel " << I;
    }
  }
}

TEST_P(EngineTest, SamplersAddressAndFilter) {
  if (!hasImages())
    GTEST_SKIP() << "the part has no sampler";
  // A pixel's value is 1 + x + 4 y.
  ze_image_handle_t Image = makeImage(
      ZE_IMAGE_TYPE_2D, ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_FLOAT);
  std::span Pixels = allocate<float>(12), Out = allocate<float>(1);
  std::iota(Pixels.begin(), Pixels.end(), 1);
  MUST(submit(
      [&](ze_command_list_handle_t List) {
        MUST(zeCommandListAppendImageCopyFromMemory(
            List, Image, Pixels.data(), nullptr, nullptr, 0, nullptr));
      },
      GetParam()));

  struct Case {
    ze_sampler_address_mode_t Mode;
    bool IsLinear, IsNormalized;
    float X, Y, Wanted;
  };
  for (
      ze_kernel_handle_t Kernel : build(
          R"(KERNEL(read_only image2d_t In, sampler_t How, float X, float Y, global float *Out) {
         *Out = read_imagef(In, How, (float2)(X, Y)).x;
       })"))
    for (Case One :
         {Case{ZE_SAMPLER_ADDRESS_MODE_CLAMP, false, false, 2.5, 1.5, 7},
          {ZE_SAMPLER_ADDRESS_MODE_CLAMP, false, false, 9, -3, 4},
          {ZE_SAMPLER_ADDRESS_MODE_CLAMP, true, false, 1.75, 1, 4.25},
          {ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, false, false, 4.5, 0.5, 0},
          {ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, true, false, 4, 0.5, 2},
          {ZE_SAMPLER_ADDRESS_MODE_REPEAT, false, true, 1.375, -0.1, 10},
          {ZE_SAMPLER_ADDRESS_MODE_MIRROR, false, true, 1.375, -0.1, 3}}) {
      ze_sampler_desc_t Description = {
          ZE_STRUCTURE_TYPE_SAMPLER_DESC, nullptr, One.Mode,
          ze_sampler_filter_mode_t(One.IsLinear), One.IsNormalized};
      ze_sampler_handle_t Sampler;
      MUST(zeSamplerCreate(Context, Device, &Description, &Sampler));
      MUST(launch(Kernel, {1, 1, 1}, {1, 1, 1}, Image, Sampler, One.X, One.Y,
                  Out));
      EXPECT_EQ(Out[0], One.Wanted)
          << "mode " << One.Mode << " at " << One.X << ", " << One.Y;
      MUST(zeSamplerDestroy(Sampler));
    }
}

INSTANTIATE_TEST_SUITE_P(, EngineTest, testing::Bool(), [](auto &Info) {
  return Info.param ? "Copy" : "Compute";
});

} // namespace
