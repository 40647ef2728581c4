//===- ImageTest.cpp - Images and samplers --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Helpers.h"
#include "ImageReference.h"
#include "Images.h"
#include "KernelTest.h"

#include <random>

namespace zep::test {
namespace {

using reference::Colour;
using reference::Picture;
using ColourWords = std::array<int32_t, 4>;

constexpr reference::Channel ChannelTypes[] = {
    {ZE_IMAGE_FORMAT_TYPE_SNORM, 1, 0},  {ZE_IMAGE_FORMAT_TYPE_SNORM, 2, 1},
    {ZE_IMAGE_FORMAT_TYPE_UNORM, 1, 2},  {ZE_IMAGE_FORMAT_TYPE_UNORM, 2, 3},
    {ZE_IMAGE_FORMAT_TYPE_SINT, 1, 7},   {ZE_IMAGE_FORMAT_TYPE_SINT, 2, 8},
    {ZE_IMAGE_FORMAT_TYPE_SINT, 4, 9},   {ZE_IMAGE_FORMAT_TYPE_UINT, 1, 10},
    {ZE_IMAGE_FORMAT_TYPE_UINT, 2, 11},  {ZE_IMAGE_FORMAT_TYPE_UINT, 4, 12},
    {ZE_IMAGE_FORMAT_TYPE_FLOAT, 2, 13}, {ZE_IMAGE_FORMAT_TYPE_FLOAT, 4, 14}};

constexpr reference::Order ChannelOrders[] = {
    {"R", "R001", 0x10b0},    {"A", "000R", 0x10b1},
    {"RG", "RG01", 0x10b2},   {"RA", "R00G", 0x10b3},
    {"RGBA", "RGBA", 0x10b5}, {"BGRA", "BGRA", 0x10b6},
    {"ARGB", "GBAR", 0x10b7}, {"I", "RRRR", 0x10b8},
    {"L", "RRR1", 0x10b9},    {"ABGR", "ABGR", 0x10c3},
    {"RG", "RGBA", 0x10b2}};

/// By ze_image_type_t.
constexpr struct {
  const char *Name;
  int Dimensions;
  std::array<int, 3> Size;
} ImageShapes[] = {{"1d", 1, {7, 1, 1}},
                   {"1d_array", 1, {4, 3, 1}},
                   {"2d", 2, {5, 4, 1}},
                   {"2d_array", 2, {3, 1, 4}},
                   {"3d", 3, {4, 3, 2}}};

ze_image_format_t formatOf(const Picture &P) {
  constexpr ze_image_format_layout_t Layouts[3][3] = {
      {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_LAYOUT_16,
       ZE_IMAGE_FORMAT_LAYOUT_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16,
       ZE_IMAGE_FORMAT_LAYOUT_32_32},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
       ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32}};
  auto Swizzle = [&](int I) {
    return ze_image_format_swizzle_t(
        std::string_view("RGBA01").find(P.Layout.Swizzle[I]));
  };
  return {Layouts[P.Layout.Letters.size() / 2][P.Type.Bytes / 2],
          P.Type.Kind,
          Swizzle(0),
          Swizzle(1),
          Swizzle(2),
          Swizzle(3)};
}

/// One image beside its reference.
class ImageTrial {
public:
  ImageTrial(const Module &Code, const reference::Channel &Type,
             const reference::Order &Order, size_t Shape)
      : Code(Code), Name(ImageShapes[Shape].Name),
        Model{Type, Order, ImageShapes[Shape].Dimensions,
              ImageShapes[Shape].Size},
        Kind(!Type.isInteger() ? 0 : 2 - Type.isSigned()),
        Subject(describe(ze_image_type_t(Shape),
                         {uint32_t(Model.Size[0]), uint32_t(Model.Size[1]),
                          uint32_t(Model.Size[2])},
                         formatOf(Model))) {
    Model.Bytes.resize(Model.pixels() * Model.pixelBytes());
    for (int I = 0; I < Model.pixels(); ++I)
      Places.get()[I] = {I % Model.Size[0], I / Model.Size[0] % Model.Size[1],
                         I / Model.Size[0] / Model.Size[1], /*Ignored=*/9};
  }

  /// Also gives the image the pixels for the other checks.
  void checkWrite() {
    // These two are outside, and must change nothing.
    Places.get()[Model.pixels()] = {Model.Size[0], 0, 0};
    Places.get()[Model.pixels() + 1] = {-1, 0, 0};
    uint32_t Count = Model.pixels() + 2;
    for (uint32_t I = 0; I < Count; ++I) {
      ColourWords &Words = Colours.get()[I];
      std::ranges::generate(Words, [&] { return drawComponent(); });
      Model.write(placeOf(I), decode(Words));
    }
    Kernel(Code, "write_" + Name)
        .launch({.Size = {Count}}, Subject.get(), Kind, Places, Colours);
    ASSERT_EQ(Subject.read<uint8_t>(Model.Bytes.size()), Model.Bytes);
  }

  void checkRead() {
    uint32_t Count = Model.pixels();
    Kernel(Code, "read_" + Name)
        .launch({.Size = {Count}}, Subject.get(), Kind, Places, Colours);
    for (uint32_t I = 0; I < Count; ++I)
      ASSERT_TRUE(matches(I, Model.read(placeOf(I)), 1e-7)) << "pixel " << I;
    EXPECT_THAT(Colours.get()[Count],
                testing::ElementsAre(Model.Size[0], Model.Size[1],
                                     Model.Size[2], Model.Layout.Code));
    EXPECT_EQ(Colours.get()[Count + 1][0], Model.Type.Code);
  }

  void checkSampling(const ze_sampler_desc_t &How) {
    for (auto &At : std::span(Points.get(), Points.Count))
      for (int D = 0; D < 4; ++D)
        At[D] = drawCoordinate(How, D);
    Sampler Made = makeSampler(How);
    Kernel(Code, "sample_" + Name)
        .launch({.Size = {Most}}, Subject.get(), Made.get(), Kind, Points,
                Colours);
    for (uint32_t I = 0; I < Most; ++I)
      ASSERT_TRUE(matches(I, Model.sample(How, Points.get()[I]), 1e-6))
          << "at " << testing::PrintToString(Points.get()[I]) << ", mode "
          << How.addressMode << ", filter " << How.filterMode << ", normalized "
          << int(How.isNormalized);
  }

private:
  static constexpr uint32_t Most = 32;

  float drawBetween(float Low, float High) {
    return std::uniform_real_distribution(Low, High)(Dice);
  }

  int32_t drawComponent() {
    if (Kind)
      return int32_t(Dice()) >> Dice() % 32;
    constexpr float Edges[] = {0, 0.5, 1, -1, NAN, INFINITY, -INFINITY};
    bool Saturates = Model.Type.Kind != ZE_IMAGE_FORMAT_TYPE_FLOAT;
    return std::bit_cast<int32_t>(Dice() % 4
                                      ? drawBetween(-1.2F, 1.2F)
                                      : Edges[Dice() % (Saturates ? 7 : 4)]);
  }

  /// Half of them are on the edge or the centre of a pixel.
  float drawCoordinate(const ze_sampler_desc_t &How, int D) {
    auto Size = float(Model.Size[std::min(D, 2)]);
    bool IsPlace = D < Model.Dimensions;
    float At = How.addressMode == ZE_SAMPLER_ADDRESS_MODE_NONE
                   ? drawBetween(0.5, Size - 0.5F)
               : Dice() % 2 ? drawBetween(-1, Size + 1)
                            : drawBetween(-3 * Size, 3 * Size);
    if (Dice() % 2)
      At = std::round(2 * At) / 2;
    return How.isNormalized && IsPlace ? At / Size : At;
  }

  std::array<int, 3> placeOf(uint32_t I) const {
    return {Places.get()[I][0], Places.get()[I][1], Places.get()[I][2]};
  }

  Colour decode(const ColourWords &Words) const {
    Colour Result;
    for (int C = 0; C < 4; ++C)
      Result[C] = Kind == 0   ? double(std::bit_cast<float>(Words[C]))
                  : Kind == 1 ? double(Words[C])
                              : double(uint32_t(Words[C]));
    return Result;
  }

  testing::AssertionResult matches(uint32_t I, const Colour &Expected,
                                   double Tolerance) const {
    Colour Got = decode(Colours.get()[I]);
    for (int C = 0; C < 4; ++C)
      if (!(std::abs(Got[C] - Expected[C]) <= Tolerance))
        return testing::AssertionFailure()
               << testing::PrintToString(Got) << " is not "
               << testing::PrintToString(Expected);
    return testing::AssertionSuccess();
  }

  static inline std::mt19937 Dice; // NOLINT(bugprone-random-generator-seed)
  const Module &Code;
  const std::string Name;
  Picture Model;
  const int Kind; ///< As in the kernels.
  Image Subject;
  Buffer<ColourWords> Places{Most, Memory::Host}, Colours{Most, Memory::Host};
  Buffer<std::array<float, 4>> Points{Most, Memory::Host};
};

/// All that OpenCL defines for the type.
std::vector<ze_sampler_desc_t> samplersFor(const reference::Channel &Type) {
  std::vector<ze_sampler_desc_t> All;
  for (int Mode = 0; Mode <= ZE_SAMPLER_ADDRESS_MODE_MIRROR; ++Mode)
    for (int Linear = 0; Linear <= !Type.isInteger(); ++Linear)
      for (bool Normalized : {false, true})
        if (Normalized || (Mode != ZE_SAMPLER_ADDRESS_MODE_REPEAT &&
                           Mode != ZE_SAMPLER_ADDRESS_MODE_MIRROR))
          All.push_back({ZE_STRUCTURE_TYPE_SAMPLER_DESC, nullptr,
                         ze_sampler_address_mode_t(Mode),
                         ze_sampler_filter_mode_t(Linear), Normalized});
  return All;
}

KERNEL_TEST_SUITE(Images);

TEST_P(Images, EveryFormatShapeAndSamplerMatchesTheReference) {
  SKIP_WITHOUT_IMAGES();
  for (const reference::Channel &Type : ChannelTypes)
    for (const reference::Order &Order : ChannelOrders)
      for (size_t Shape = 0; Shape < std::size(ImageShapes); ++Shape) {
        SCOPED_TRACE(testing::Message()
                     << "type " << Type.Code << ", order " << Order.Letters
                     << ", shape " << Shape);
        ImageTrial Trial(module("images"), Type, Order, Shape);
        ASSERT_NO_FATAL_FAILURE(Trial.checkWrite());
        ASSERT_NO_FATAL_FAILURE(Trial.checkRead());
        for (const ze_sampler_desc_t &How : samplersFor(Type))
          ASSERT_NO_FATAL_FAILURE(Trial.checkSampling(How));
      }
}

TEST_P(Images, ConstantSamplersIntegerPlacesAndHalves) {
  SKIP_WITHOUT_IMAGES();
  ze_image_format_t Floats = IntPixels;
  Floats.type = ZE_IMAGE_FORMAT_TYPE_FLOAT;
  Image In(describe(ZE_IMAGE_TYPE_2D, {2, 2}, Floats));
  Image Both(describe(ZE_IMAGE_TYPE_1D, {2}, Floats));
  const float Pixels[] = {1, 2, 4, 8};
  In.write(Pixels);
  Both.write(Pixels + 2);
  Buffer<float> Out(3);
  Kernel(module("images"), "other_forms").launch({}, In.get(), Both.get(), Out);
  EXPECT_THAT(Out.read(), testing::ElementsAre(1.5, 2, 4));
  EXPECT_THAT(Both.read<float>(2), testing::ElementsAre(4, 12));
}

TEST_P(Images, WildCoordinatesReadOnlyTheImageOrItsBorder) {
  SKIP_WITHOUT_IMAGES();
  Image In(describe(ZE_IMAGE_TYPE_3D, {2, 2, 2}));
  In.write(std::vector<int>(8, 5).data());
  constexpr float Wild[] = {NAN, INFINITY, -INFINITY, 3e38, -3e9};
  Buffer<float> At(tabulate<float>(20, [&](int I) { return Wild[I / 4]; }));
  Buffer<ColourWords> Out(5);
  for (const ze_sampler_desc_t &How : samplersFor(ChannelTypes[0])) {
    Sampler Made = makeSampler(How);
    Kernel(module("images"), "sample_3d")
        .launch({.Size = {5}}, In.get(), Made.get(), 1, At, Out);
    for (ColourWords Got : Out.read())
      EXPECT_THAT(Got[0], testing::AnyOf(0, 5));
  }
}

TEST(ImageCopy, RegionsAndPitchesTouchOnlyTheirPixels) {
  SKIP_WITHOUT_IMAGES();
  Image A(describe(ZE_IMAGE_TYPE_3D, {4, 3, 2}));
  Image B(describe(ZE_IMAGE_TYPE_3D, {4, 3, 2}));
  std::vector<int> Counting = tabulate(24, [](int I) { return I; });
  A.write(Counting.data());
  List Work;
  ze_image_region_t Corner{0, 0, 0, 2, 2, 2}, Far{2, 1, 0, 2, 2, 2};
  ASSERT_ZE(zeCommandListAppendImageCopy(Work, B.get(), A.get(), nullptr, 0,
                                         nullptr));
  ASSERT_ZE(zeCommandListAppendImageCopyRegion(Work, B.get(), B.get(), &Corner,
                                               &Far, nullptr, 0, nullptr));
  // Rows of 3 and slices of 7 ints.
  std::vector<int> Spread(13, -1);
  ASSERT_ZE(zeCommandListAppendImageCopyToMemoryExt(
      Work, Spread.data(), B.get(), &Corner, 12, 28, nullptr, 0, nullptr));
  ASSERT_ZE(zeCommandListAppendImageCopyFromMemoryExt(
      Work, B.get(), Counting.data(), &Far, 12, 0, nullptr, 0, nullptr));
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Spread, testing::ElementsAre(6, 7, -1, 10, 11, -1, -1, 18, 19, -1,
                                           22, 23, -1));
  EXPECT_THAT(B.read<int>(24),
              testing::ElementsAre(6, 7, 2, 3, 10, 11, 0, 1, 8, 9, 3, 4, 18, 19,
                                   14, 15, 22, 23, 6, 7, 20, 21, 9, 10));
}

TEST(ImageSupport, WhatCannotBeMadeIsRefused) {
  SKIP_WITHOUT_IMAGES();
  auto Try = [](const ze_image_desc_t &Desc) {
    ze_image_handle_t Made = nullptr;
    return zeImageCreate(session().Context, session().Device, &Desc, &Made);
  };
  ze_image_format_t Format = IntPixels;
  Format.type = ZE_IMAGE_FORMAT_TYPE_UNORM;
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_1D, {1}, Format)),
            ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  Format.layout = ZE_IMAGE_FORMAT_LAYOUT_NV12;
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_2D, {2, 2}, Format)),
            ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_2D, {2, 0})),
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_3D, {2049, 1, 1})),
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_2DARRAY, {16384, 16384, 2048})),
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(Try(describe(ZE_IMAGE_TYPE_BUFFER, {4})),
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);

  ze_image_properties_t Filters{ZE_STRUCTURE_TYPE_IMAGE_PROPERTIES};
  ze_image_desc_t Desc = describe(ZE_IMAGE_TYPE_1D, {1});
  EXPECT_ZE(zeImageGetProperties(session().Device, &Desc, &Filters));
  EXPECT_EQ(Filters.samplerFilterFlags, ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT);
}

TEST(ImageSupport, ADeviceWithoutImagesSaysSoAndRunsTheOtherKernels) {
  const char *Backend = std::getenv("ZE_PORTABLE_BACKEND");
  bool IsCuda = Backend && Backend == std::string_view("cuda");
  inNewProcess({{"ZE_PORTABLE_PROFILE", IsCuda ? "default" : "max1550"}}, [] {
    constexpr ze_result_t Missing = ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    Session &Home = session();
    EXPECT_FALSE(hasImages());
    ze_image_desc_t Desc = describe(ZE_IMAGE_TYPE_2D, {2, 2});
    ze_image_handle_t NoImage = nullptr;
    EXPECT_EQ(zeImageCreate(Home.Context, Home.Device, &Desc, &NoImage),
              Missing);
    ze_sampler_desc_t How{ZE_STRUCTURE_TYPE_SAMPLER_DESC};
    ze_sampler_handle_t NoSampler = nullptr;
    EXPECT_EQ(zeSamplerCreate(Home.Context, Home.Device, &How, &NoSampler),
              Missing);

    Module Code("kernels/images.O2.spv");
    ze_kernel_desc_t Named{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                           .pKernelName = "read_2d"};
    ze_kernel_handle_t NoKernel = nullptr;
    EXPECT_EQ(zeKernelCreate(Code.get(), &Named, &NoKernel), Missing);
    EXPECT_THAT(lastError(),
                testing::HasSubstr("'read_2d' needs a device with images"));
    Buffer<int> Out(1);
    Kernel(Code, "without_images").launch({}, Out);
    EXPECT_EQ(Out.read()[0], 7);
  });
}

} // namespace
} // namespace zep::test
