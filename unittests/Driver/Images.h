//===- Images.h - Images and samplers for tests -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_TEST_IMAGES_H
#define ZEP_TEST_IMAGES_H

#include "Fixture.h"

#define SKIP_WITHOUT_IMAGES()                                                  \
  if (!::zep::test::hasImages())                                               \
  GTEST_SKIP() << "the device has no images"

namespace zep::test {

inline bool hasImages() {
  ze_device_image_properties_t Limits{
      ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES};
  EXPECT_ZE(zeDeviceGetImageProperties(session().Device, &Limits));
  return Limits.maxImageDims2D;
}

/// A pixel is one int.
constexpr ze_image_format_t IntPixels{
    ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_SINT,
    ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_0,
    ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1};

/// An array's layers are the size after the last of its dimensions.
inline ze_image_desc_t describe(ze_image_type_t Type, Dims Size,
                                ze_image_format_t Format = IntPixels) {
  return {.stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
          .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
          .type = Type,
          .format = Format,
          .width = Size.X,
          .height = Size.Y,
          .depth = Size.Z,
          .arraylevels = Type == ZE_IMAGE_TYPE_1DARRAY ? Size.Y : Size.Z};
}

class Image {
public:
  explicit Image(const ze_image_desc_t &Desc, Session &Home = session())
      : Home(Home) {
    ze_image_handle_t New = nullptr;
    EXPECT_ZE(zeImageCreate(Home.Context, Home.Device, &Desc, &New));
    Handle.reset(New);
  }

  ze_image_handle_t get() const { return Handle.get(); }
  void write(const void *From) {
    EXPECT_ZE(zeCommandListAppendImageCopyFromMemory(
        Home.List, get(), From, nullptr, nullptr, 0, nullptr));
    EXPECT_ZE(Home.finish());
  }
  template <typename T> std::vector<T> read(size_t Count) {
    std::vector<T> Values(Count);
    EXPECT_ZE(zeCommandListAppendImageCopyToMemory(
        Home.List, Values.data(), get(), nullptr, nullptr, 0, nullptr));
    EXPECT_ZE(Home.finish());
    return Values;
  }

private:
  Session &Home;
  Owned<ze_image_handle_t, zeImageDestroy> Handle;
};

using Sampler = Owned<ze_sampler_handle_t, zeSamplerDestroy>;
inline Sampler makeSampler(const ze_sampler_desc_t &Desc = {
                               ZE_STRUCTURE_TYPE_SAMPLER_DESC}) {
  ze_sampler_handle_t New = nullptr;
  EXPECT_ZE(zeSamplerCreate(session().Context, session().Device, &Desc, &New));
  return Sampler(New);
}

} // namespace zep::test

#endif
