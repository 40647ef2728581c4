//===- Images.cpp - Tests for images and samplers -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The compiler's unsampled_image and sampled_image have no device side, so
// these use the classes of SYCL 1.2.1.
//
//===----------------------------------------------------------------------===//

#include "Common.h"

using Mode = sycl::access::mode;
constexpr auto RGBA = sycl::image_channel_order::rgba;
constexpr auto FP32 = sycl::image_channel_type::fp32;

/// Doubles each pixel of a 4 x 3 image into its mirror image.
static void mirror(sycl::queue &Q, sycl::image<2> &To, sycl::image<2> &From) {
  Q.submit([&](sycl::handler &H) {
    auto In = From.get_access<sycl::float4, Mode::read>(H);
    auto Out = To.get_access<sycl::float4, Mode::write>(H);
    H.parallel_for(sycl::range(4, 3), [=](sycl::id<2> I) {
      Out.write(sycl::int2(3 - I[0], I[1]),
                In.read(sycl::int2(I[0], I[1])) * 2);
    });
  });
}

TEST_F(Images, TwoDimensionsWithAPitch) {
  constexpr size_t Pitch = 5, TargetPitch = 6;
  std::vector<sycl::float4> Source(Pitch * 3),
      Target(TargetPitch * 3, sycl::float4(-1));
  for (size_t I = 0; I < Source.size(); ++I)
    Source[I] = {float(I), 1, 2, 3};
  {
    sycl::image<2> From(Source.data(), RGBA, FP32, {4, 3},
                        sycl::range(Pitch * sizeof(sycl::float4)));
    sycl::image<2> To(Target.data(), RGBA, FP32, {4, 3},
                      sycl::range(TargetPitch * sizeof(sycl::float4)));
    mirror(Q, To, From);
    EXPECT_EQ(
        (To.get_access<sycl::float4, Mode::read>().read(sycl::int2(0, 2)).x()),
        26);
  }
  for (size_t I = 0; I < Target.size(); ++I) {
    size_t X = I % TargetPitch, Y = I / TargetPitch;
    ASSERT_EQ(Target[I].x(), X < 4 ? 2.f * (Y * Pitch + 3 - X) : -1) << I;
    ASSERT_EQ(Target[I].w(), X < 4 ? 6 : -1);
  }
}

TEST_F(Images, ThreeDimensionsOfIntegers) {
  sycl::image<3> Cube(RGBA, sycl::image_channel_type::signed_int16, {2, 3, 4});
  Q.submit([&](sycl::handler &H) {
    auto Out = Cube.get_access<sycl::int4, Mode::write>(H);
    H.parallel_for(sycl::range(2, 3, 4), [=](sycl::id<3> I) {
      sycl::int4 At(I[0], I[1], I[2], 0);
      Out.write(At, -At + sycl::int4(0, 0, 0, Out.get_range()[2]));
    });
  });
  sycl::int4 Pixel =
      Cube.get_access<sycl::int4, Mode::read>().read(sycl::int4(1, 2, 3, 0));
  EXPECT_EQ(Pixel.x(), -1);
  EXPECT_EQ(Pixel.y(), -2);
  EXPECT_EQ(Pixel.z(), -3);
  EXPECT_EQ(Pixel.w(), 4);
}

TEST_F(Images, SamplersAddressAndFilter) {
  using enum sycl::addressing_mode;
  using enum sycl::filtering_mode;
  using enum sycl::coordinate_normalization_mode;
  uint8_t Pixels[4][4] = {{51}, {102}, {153}, {255}};
  sycl::image<1> Line(Pixels, RGBA, sycl::image_channel_type::unorm_int8, 4);
  Array<float> Got(1, Q);
  auto Reads = [&](sycl::sampler How, float At, float Wanted) {
    Q.submit([&](sycl::handler &H) {
       auto In = Line.get_access<sycl::float4, Mode::read>(H);
       H.single_task([=, Out = Got.get()] { *Out = In.read(At, How).x(); });
     }).wait();
    return std::abs(Got[0] - Wanted) < 0.01f;
  };
  EXPECT_TRUE(Reads({unnormalized, none, nearest}, 1.7f, 0.4f));
  EXPECT_TRUE(Reads({unnormalized, clamp_to_edge, linear}, 3.f, 0.8f));
  EXPECT_TRUE(Reads({unnormalized, clamp_to_edge, nearest}, 9.f, 1));
  EXPECT_TRUE(Reads({unnormalized, clamp, nearest}, 9.f, 0));
  EXPECT_TRUE(Reads({normalized, repeat, nearest}, 1.1f, 0.2f));
  EXPECT_TRUE(Reads({normalized, mirrored_repeat, nearest}, 1.1f, 1));
}

TEST(Errors, PixelsNeedADeviceThatHasThem) {
  sycl::queue Q;
  sycl::image<2> From(RGBA, FP32, {4, 3}), To(RGBA, FP32, {4, 3});
  if (Q.get_device().has(sycl::aspect::ext_intel_legacy_image))
    EXPECT_NO_THROW(mirror(Q, To, From));
  else
    EXPECT_EQ(getThrown([&] { mirror(Q, To, From); }).code(),
              sycl::errc::feature_not_supported);
}

TEST_F(Several, AnImageFollowsItsUsers) {
  if (!Q[0].get_device().has(sycl::aspect::ext_intel_legacy_image))
    GTEST_SKIP() << "the device has no images";
  std::vector<sycl::float4> Pixels(4 * 3);
  Pixels[4].x() = 1;
  {
    sycl::image<2> First(Pixels.data(), RGBA, FP32, {4, 3});
    sycl::image<2> Second(RGBA, FP32, {4, 3});
    mirror(Q[0], Second, First);
    mirror(Q[1], First, Second);
  }
  for (size_t I = 0; I < Pixels.size(); ++I)
    ASSERT_EQ(Pixels[I].x(), I == 4 ? 4 : 0);
}
