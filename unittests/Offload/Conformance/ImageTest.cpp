//===- ImageTest.cpp - Images and samplers --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <level_zero/ze_api.h>
#include <numeric>

namespace offload::test {
namespace {

olx_image_desc_t
describeImage(uint32_t Dimensions, ol_dimensions_t Size,
              olx_channel_order_t Order = OLX_CHANNEL_ORDER_R,
              olx_channel_type_t Type = OLX_CHANNEL_TYPE_SINT32) {
  return {sizeof(olx_image_desc_t), Dimensions, Size, Order, Type};
}

Ints countFrom(int First, size_t Count) {
  Ints Values(Count);
  std::iota(Values.begin(), Values.end(), First);
  return Values;
}

template <typename T> constexpr auto ArgumentKind = OLX_ARGUMENT_PLAIN;
template <>
constexpr auto ArgumentKind<olx_image_handle_t> = OLX_ARGUMENT_IMAGE;
template <>
constexpr auto ArgumentKind<olx_sampler_handle_t> = OLX_ARGUMENT_SAMPLER;

class ImageTest : public DeviceFixture {
protected:
  using Image = std::shared_ptr<olx_image_impl_t>;
  using Sampler = std::shared_ptr<olx_sampler_impl_t>;
  using Colour = std::array<float, 4>;

  Image makeImage(const olx_image_desc_t &Desc) {
    olx_image_handle_t Made = nullptr;
    EXPECT_OK(olxCreateImage(Device, &Desc, &Made));
    return {Made, [](auto *Old) { EXPECT_OK(olxDestroyImage(Old)); }};
  }
  Sampler makeSampler(olx_addressing_t Mode = OLX_ADDRESSING_EDGE,
                      olx_filter_t Filter = OLX_FILTER_NEAREST,
                      bool IsNormalized = false) {
    olx_sampler_desc_t Desc{sizeof(Desc), Mode, Filter, IsNormalized};
    olx_sampler_handle_t Made = nullptr;
    EXPECT_OK(olxCreateSampler(Device, &Desc, &Made));
    return {Made, [](auto *Old) { EXPECT_OK(olxDestroySampler(Old)); }};
  }

  /// Ints with pitches that count ints.
  static olx_rect_t rectOf(const void *Ptr, ol_device_handle_t Owner,
                           size_t Row, size_t Slice = 0) {
    return {sizeof(olx_rect_t), const_cast<void *>(Ptr), Owner, 4 * Row,
            4 * Slice};
  }
  /// Waits, as \p Pixels may be a temporary.
  void put(const Image &To, ol_dimensions_t Size, const void *Pixels) {
    olx_image_region_t All{{}, Size};
    olx_rect_t From = rectOf(Pixels, Host, Size.x, size_t(Size.x) * Size.y);
    EXPECT_OK(olxWriteImage(Queue, To.get(), &All, &From));
    EXPECT_OK(olSyncQueue(Queue));
  }
  Ints get(const Image &From, ol_dimensions_t Size) {
    Ints Pixels(size_t(Size.x) * Size.y * Size.z);
    olx_image_region_t All{{}, Size};
    olx_rect_t To =
        rectOf(Pixels.data(), Host, Size.x, size_t(Size.x) * Size.y);
    EXPECT_OK(olxReadImage(Queue, From.get(), &All, &To));
    EXPECT_OK(olSyncQueue(Queue));
    return Pixels;
  }

  template <typename... Ts>
  ol_result_t run(const char *Name, ol_dimensions_t Items, Ts... Arguments) {
    if (!Program)
      Program = load("Pixels.spv");
    const void *Values[] = {static_cast<const void *>(&Arguments)...};
    const size_t Sizes[] = {sizeof(Ts[1])...};
    const olx_argument_kind_t Kinds[] = {ArgumentKind<Ts>...};
    olx_launch_options_t Options{sizeof(Options), Kinds};
    ol_kernel_launch_size_args_t Grid{3, Items, {1, 1, 1}};
    return olxLaunchKernel(Queue, Device, getKernel(Name, Program),
                           sizeof...(Ts), Values, Sizes, &Grid, &Options);
  }
  Colour sample(const Image &In, const Sampler &How, float At) {
    auto *Out = static_cast<Colour *>(allocateBytes(sizeof(Colour)));
    EXPECT_OK(run("sample", One, In.get(), How.get(), At, Out));
    return read(Out);
  }

  static constexpr ol_dimensions_t One{1, 1, 1};
  ol_program_handle_t Program = nullptr;
};
OPTIONAL_SUITE(ImageTest, OLX_FEATURE_IMAGES);
DEVICE_SUITE(AnyImageTest, std::nullopt);

TEST_P(ImageTest, AKernelSeesTheFormat) {
  Image In = makeImage(describeImage(1, {4}));
  int *Out = upload(Ints{0});
  EXPECT_OK(run("describe", One, In.get(), Out));
  EXPECT_EQ(read(Out), 1);
}

TEST_P(AnyImageTest, TheFeatureTheLimitsAndCreationAgree) {
  olx_image_limits_t Limits{sizeof(Limits), 1, 1, 1, 1, 1, 1};
  ASSERT_OK(olxGetImageLimits(Device, &Limits));
  bool Has = has(Device, OLX_FEATURE_IMAGES);
  for (uint32_t Limit :
       {Limits.MaxSize1D, Limits.MaxSize2D, Limits.MaxSize3D,
        Limits.MaxSamplers, Limits.MaxReadImages, Limits.MaxWriteImages})
    EXPECT_EQ(Limit != 0, Has);
  if (Has)
    return;
  olx_image_desc_t Desc = describeImage(1, {1});
  olx_image_handle_t Image = nullptr;
  EXPECT_FAILS(olxCreateImage(Device, &Desc, &Image), UNSUPPORTED, "images");
  olx_sampler_desc_t How{sizeof(How)};
  olx_sampler_handle_t Sampler = nullptr;
  EXPECT_FAILS(olxCreateSampler(Device, &How, &Sampler), UNSUPPORTED);
  EXPECT_FAILS(
      olxImportImage(Device, &Desc, &How, OLX_OWNERSHIP_BORROW, &Image),
      UNSUPPORTED);
  if (!has(Device, OLX_FEATURE_SPIRV_IMAGES))
    return;
  // Intel's compiler refuses the whole module.
  if (!isBundled(Device)) {
    EXPECT_FAILS(tryLoad(readImage("Pixels.spv")), COMPILE_FAILURE, "images");
    return;
  }
  int *Out = upload(Ints{0});
  ol_program_handle_t Program = load("Pixels.spv");
  EXPECT_FAILS(launch(getKernel("readWords", Program), std::array{Out, Out}),
               UNSUPPORTED, "images");
  ASSERT_OK(launch(getKernel("plain", Program), Out));
  EXPECT_EQ(read(Out), 7);
}

TEST_P(ImageTest, EachOrderPutsItsChannelsInTheirPlaces) {
  const float Pixel[] = {2, 3, 4, 5};
  // By olx_channel_order_t.
  const Colour Expected[] = {
      {2, 0, 0, 1}, {0, 0, 0, 2}, {2, 3, 0, 1}, {2, 0, 0, 3}, {2, 3, 4, 5},
      {4, 3, 2, 5}, {3, 4, 5, 2}, {5, 4, 3, 2}, {2, 2, 2, 2}, {2, 2, 2, 1}};
  for (size_t Order = 0; Order < std::size(Expected); ++Order) {
    Image In = makeImage(describeImage(1, {1}, olx_channel_order_t(Order),
                                       OLX_CHANNEL_TYPE_FLOAT32));
    put(In, One, Pixel);
    EXPECT_EQ(sample(In, makeSampler(), 0), Expected[Order]) << Order;
  }
}

TEST_P(ImageTest, EachTypeReadsItsBits) {
  const uint32_t Bits = 0xc000bc81;
  // By olx_channel_type_t.
  const double Expected[] = {
      0x81 / 255.0,  0xbc81 / 65535.0, -1,   -17279 / 32767.0, 0x81,
      0xbc81,        int32_t(Bits),    -127, -17279,           int32_t(Bits),
      -1.1259765625, -2.011505365};
  int *Out = upload(Ints(4));
  for (size_t Type = 0; Type < std::size(Expected); ++Type) {
    Image In = makeImage(
        describeImage(1, {1}, OLX_CHANNEL_ORDER_R, olx_channel_type_t(Type)));
    put(In, One, &Bits);
    if (Type < OLX_CHANNEL_TYPE_UINT8 || Type > OLX_CHANNEL_TYPE_SINT32) {
      EXPECT_NEAR(sample(In, makeSampler(), 0)[0], Expected[Type], 1e-6);
      continue;
    }
    ASSERT_OK(run("readWords", One, In.get(), Out));
    EXPECT_EQ(read(Out), Expected[Type]) << Type;
  }
}

TEST_P(ImageTest, EachSamplerFindsItsPixel) {
  const float Pixels[] = {1, 2, 4, 8};
  Image In = makeImage(
      describeImage(1, {4}, OLX_CHANNEL_ORDER_R, OLX_CHANNEL_TYPE_FLOAT32));
  put(In, {4, 1, 1}, Pixels);
  auto At = [&](olx_addressing_t Mode, float Place) {
    return sample(In, makeSampler(Mode, OLX_FILTER_NEAREST, true), Place)[0];
  };
  EXPECT_EQ(At(OLX_ADDRESSING_NONE, 0.375), 2);
  EXPECT_EQ(At(OLX_ADDRESSING_EDGE, 1.375), 8);
  EXPECT_EQ(At(OLX_ADDRESSING_BORDER, 1.375), 0);
  EXPECT_EQ(At(OLX_ADDRESSING_REPEAT, 1.375), 2);
  EXPECT_EQ(At(OLX_ADDRESSING_MIRROR, 1.375), 4);
  EXPECT_EQ(
      sample(In, makeSampler(OLX_ADDRESSING_EDGE, OLX_FILTER_LINEAR), 3)[0], 6);
}

TEST_P(ImageTest, RegionsMeetMemoryOfAnyKindDeviceAndPitch) {
  const ol_dimensions_t Size{4, 3, 2};
  const olx_image_region_t Part{{1, 1, 0}, {2, 2, 2}};
  Image Pixels = makeImage(describeImage(3, Size));
  auto Try = [&](int *Memory, ol_device_handle_t Owner) {
    // The last slice pitch spans its rows, but not as many whole pitches.
    for (auto [Row, Slice] : {std::pair(2, 4), {3, 7}, {3, 5}}) {
      Ints Before = countFrom(100, 12), Expected(24), Back = Before;
      put(Pixels, Size, Expected.data());
      for (int I = 0; I < 8; ++I) {
        int X = I % 2, Y = I / 2 % 2, Z = I / 4, At = Z * Slice + Y * Row + X;
        Expected[Z * 12 + (Y + 1) * 4 + X + 1] = Before[At];
        Back[At] = 0;
      }
      olx_rect_t Rect = rectOf(Memory, Owner, Row, Slice);
      ASSERT_OK(olMemcpy(Queue, Memory, Owner, Before.data(), Host, 48));
      ASSERT_OK(olxWriteImage(Queue, Pixels.get(), &Part, &Rect));
      EXPECT_EQ(get(Pixels, Size), Expected);
      ASSERT_OK(olxFillImage(Queue, Pixels.get(), &Part, Expected.data()));
      ASSERT_OK(olxReadImage(Queue, Pixels.get(), &Part, &Rect));
      ASSERT_OK(olMemcpy(Queue, Before.data(), Host, Memory, Owner, 48));
      ASSERT_OK(olSyncQueue(Queue));
      EXPECT_EQ(Before, Back);
    }
  };
  Try(Ints(12).data(), Host);
  for (ol_device_handle_t Owner : listDevices())
    for (ol_alloc_type_t Kind : AllKinds) {
      void *Memory = nullptr;
      ASSERT_OK(olMemAlloc(Owner, Kind, 48, &Memory));
      Try(static_cast<int *>(Memory), Owner);
      ASSERT_OK(olMemFree(Memory));
    }
}

// Each is more than one piece, of rows or of slices.
TEST_P(ImageTest, LargeFillsAndOddPitchesReachEveryPixel) {
  for (ol_dimensions_t Size :
       {ol_dimensions_t{1100, 1000, 2}, {300, 200, 20}}) {
    Image Pixels = makeImage(describeImage(3, Size));
    size_t Row = Size.x + 1, Slice = Row * Size.y - 1;
    Ints Spread = countFrom(0, Slice * Size.z), Expected;
    for (size_t Z = 0; Z < Size.z; ++Z)
      for (size_t Y = 0; Y < Size.y; ++Y)
        Expected.insert(Expected.end(), &Spread[Z * Slice + Y * Row],
                        &Spread[Z * Slice + Y * Row] + Size.x);
    olx_image_region_t All{{}, Size};
    olx_rect_t Rect = rectOf(Spread.data(), Host, Row, Slice);
    ASSERT_OK(olxWriteImage(Queue, Pixels.get(), &All, &Rect));
    EXPECT_TRUE(get(Pixels, Size) == Expected);
    int Value = -3;
    ASSERT_OK(olxFillImage(Queue, Pixels.get(), &All, &Value));
    EXPECT_TRUE(get(Pixels, Size) == Ints(Expected.size(), -3));
  }
}

TEST_P(ImageTest, MemoryMayBePartlyRegistered) {
  const ol_dimensions_t Size{100, 100, 1};
  Image Pixels = makeImage(describeImage(2, Size));
  Ints Values = countFrom(0, 10000);
  void *Pinned = nullptr;
  bool IsPinned = !olMemRegister(Device, Values.data(), 8, 0, &Pinned);
  EXPECT_EQ(IsPinned, has(Device, OLX_FEATURE_HOST_REGISTRATION));
  put(Pixels, Size, Values.data());
  EXPECT_EQ(!olMemUnregister(Device, Values.data()), IsPinned);
  EXPECT_TRUE(get(Pixels, Size) == Values);
}

TEST_P(ImageTest, QueuedWorkOutlivesItsImagesAndSamplers) {
  Image Result = makeImage(describeImage(3, {2, 2, 2}));
  auto *Out = static_cast<Colour *>(allocateBytes(sizeof(Colour)));
  for (int Value : {3, 5}) {
    std::optional<Gate> Closed;
    if (Value == 3)
      Closed.emplace(Queue);
    {
      Image Line = makeImage(describeImage(1, {2}));
      Image Flat = makeImage(describeImage(2, {2, 2}));
      olx_image_region_t Row{{}, {2, 1, 1}}, Square{{}, {2, 2, 1}};
      ol_dimensions_t Below{0, 1, 0};
      int Pixel = 1;
      ASSERT_OK(olxFillImage(Queue, Flat.get(), &Square, &Pixel));
      Pixel = Value;
      ASSERT_OK(olxFillImage(Queue, Line.get(), &Row, &Pixel));
      ASSERT_OK(olxCopyImage(Queue, Flat.get(), &Below, Line.get(), &Row));
      ASSERT_OK(run("negate", Square.Size, Flat.get(), Result.get()));
      ASSERT_OK(olxCopyImage(Queue, Result.get(), &Square.Origin, Flat.get(),
                             &Square));
      ASSERT_OK(run("sample", One, Line.get(), makeSampler().get(), 0.F, Out));
    }
    Closed.reset();
    EXPECT_EQ(get(Result, {2, 2, 2}),
              (Ints{1, 1, Value, Value, -1, -1, -Value, -Value}));
  }
}

TEST_P(ImageTest, ARecordingKeepsItsImages) {
  Ints In{1, 0, 2}, Out(2);
  olx_recording_handle_t Recording = nullptr;
  {
    Image Flat = makeImage(describeImage(2, {1, 2}));
    Image Deep = makeImage(describeImage(3, {1, 2, 2}));
    olx_image_region_t Front{{}, {1, 2, 1}}, Back{{0, 0, 1}, {1, 2, 1}};
    olx_rect_t From = rectOf(In.data(), Host, 2),
               To = rectOf(Out.data(), Host, 1);
    ASSERT_OK(olxBeginRecording(Queue));
    EXPECT_OK(olxWriteImage(Queue, Flat.get(), &Front, &From));
    EXPECT_OK(run("negate", Front.Size, Flat.get(), Deep.get()));
    EXPECT_OK(olxReadImage(Queue, Deep.get(), &Back, &To));
    ASSERT_OK(olxEndRecording(Queue, &Recording));
  }
  for (int Round : {4, 5, 6}) {
    In[0] = Round;
    ASSERT_OK(olxReplay(Queue, Recording));
    ASSERT_OK(olSyncQueue(Queue));
    EXPECT_EQ(Out, (Ints{-Round, -2}));
  }
  EXPECT_OK(olxDestroyRecording(Recording));
}

TEST_P(ImageTest, ABorrowedImageSharesItsPixelsAndLeavesThem) {
  olx_image_desc_t Desc = describeImage(1, {2});
  Image Own = makeImage(Desc);
  void *Native = nullptr;
  ASSERT_OK(olxGetNativeImage(Own.get(), &Native));
  olx_image_handle_t Twin = nullptr;
  EXPECT_FAILS(olxImportImage(Device, &Desc, Native, olx_ownership_t(2), &Twin),
               INVALID_ENUMERATION);
  ASSERT_OK(olxImportImage(Device, &Desc, Native, OLX_OWNERSHIP_BORROW, &Twin));
  put({Twin, olxDestroyImage}, {2, 1, 1}, Ints{8, 9}.data());
  EXPECT_EQ(get(Own, {2, 1, 1}), (Ints{8, 9}));
}

TEST_P(ImageTest, AnImageOfTheApplicationsContextIsTakenOver) {
  olx_native_device_t Native = withNewContext(Device);
  const ze_image_desc_t Line{
      .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
      .format = {ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_SINT},
      .width = 2,
      .height = 1,
      .depth = 1};
  ze_image_handle_t Raw = nullptr;
  ASSERT_FALSE(DRIVER(zeImageCreate)(ze_context_handle_t(Native.Context),
                                     ze_device_handle_t(Native.Device), &Line,
                                     &Raw));

  ol_device_handle_t Imported = nullptr;
  ASSERT_OK(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &Imported));
  olx_image_desc_t Desc = describeImage(1, {2});
  olx_image_handle_t Taken = nullptr;
  ASSERT_OK(
      olxImportImage(Imported, &Desc, Raw, OLX_OWNERSHIP_TRANSFER, &Taken));
  Image Pixels(Taken, olxDestroyImage);
  ol_queue_handle_t Own = nullptr;
  ASSERT_OK(olCreateQueue(Imported, &Own));
  std::swap(Queue, Own);
  put(Pixels, {2, 1, 1}, Ints{8, 9}.data());
  EXPECT_EQ(get(Pixels, {2, 1, 1}), (Ints{8, 9}));
  EXPECT_OK(olDestroyQueue(std::exchange(Queue, Own)));
  EXPECT_FAILS(olxReleaseDevice(Imported), INVALID_ARGUMENT, "an image");
  // The driver would refuse to destroy a context that still has an image.
  Pixels.reset();
  EXPECT_OK(olxReleaseDevice(Imported));
}

TEST_P(ImageTest, BadDescriptionsAreRefused) {
  auto Create = [&](const olx_image_desc_t &Desc) {
    olx_image_handle_t Made = nullptr;
    return olxCreateImage(Device, &Desc, &Made);
  };
  EXPECT_FAILS(Create({8}), INVALID_SIZE, "StructSize");
  EXPECT_FAILS(Create(describeImage(4, One)), INVALID_SIZE, "dimensions");
  EXPECT_FAILS(Create(describeImage(2, {1, 0})), INVALID_SIZE, "not 0");
  EXPECT_FAILS(Create(describeImage(1, {1U << 30})), INVALID_SIZE, "up to");
  EXPECT_FAILS(Create(describeImage(1, One, olx_channel_order_t(10))),
               INVALID_ENUMERATION, "Order");
  EXPECT_FAILS(Create(describeImage(1, One, {}, olx_channel_type_t(12))),
               INVALID_ENUMERATION, "Type");
  auto CreateSampler = [&](const olx_sampler_desc_t &Desc) {
    olx_sampler_handle_t Made = nullptr;
    return olxCreateSampler(Device, &Desc, &Made);
  };
  constexpr size_t Size = sizeof(olx_sampler_desc_t);
  EXPECT_FAILS(CreateSampler({8}), INVALID_SIZE);
  EXPECT_FAILS(CreateSampler({Size, olx_addressing_t(5)}), INVALID_ENUMERATION);
  EXPECT_FAILS(CreateSampler({Size, {}, olx_filter_t(2)}), INVALID_ENUMERATION);
  EXPECT_FAILS(CreateSampler({Size, OLX_ADDRESSING_MIRROR}), INVALID_VALUE,
               "normalized");
}

TEST_P(ImageTest, BadCommandsAreRefusedAndChangeNothing) {
  const ol_dimensions_t Size{4, 2, 1};
  Image Flat = makeImage(describeImage(2, Size));
  Image Other = makeImage(describeImage(2, Size, OLX_CHANNEL_ORDER_RG));
  put(Flat, Size, countFrom(0, 8).data());
  int *Data = upload(Ints(8));
  auto Write = [&](olx_image_region_t Region, size_t Row) {
    olx_rect_t From = rectOf(Data, Device, Row);
    return olxWriteImage(Queue, Flat.get(), &Region, &From);
  };
  EXPECT_FAILS(Write({{1, 0, 0}, Size}, 4), INVALID_SIZE, "in x");
  EXPECT_FAILS(Write({{0, UINT32_MAX, 0}, Size}, 4), INVALID_SIZE, "in y");
  EXPECT_FAILS(Write({{}, Size}, 3), INVALID_SIZE, "pitch");
  EXPECT_FAILS(Write({{}, Size}, 5), INVALID_SIZE);
  EXPECT_OK(Write({{}, {4, 0, 1}}, 4));

  olx_image_region_t Left{{}, {2, 2, 1}};
  ol_dimensions_t Near{1, 0, 0}, Far{3, 0, 0};
  EXPECT_FAILS(olxCopyImage(Queue, Flat.get(), &Near, Flat.get(), &Left),
               INVALID_ARGUMENT, "overlap");
  EXPECT_FAILS(olxCopyImage(Queue, Flat.get(), &Far, Flat.get(), &Left),
               INVALID_SIZE, "the destination");
  EXPECT_FAILS(olxCopyImage(Queue, Flat.get(), &Near, Other.get(), &Left),
               INVALID_ARGUMENT, "format");
  ol_queue_handle_t Foreign = nullptr;
  ASSERT_OK(olCreateQueue(Host, &Foreign));
  EXPECT_FAILS(olxFillImage(Foreign, Flat.get(), &Left, &Near), INVALID_DEVICE);
  EXPECT_OK(olDestroyQueue(Foreign));
  olx_image_handle_t Stale = std::exchange(Other, nullptr).get();
  EXPECT_FAILS(olxFillImage(Queue, Stale, &Left, &Near), INVALID_ARGUMENT);
  EXPECT_EQ(get(Flat, Size), countFrom(0, 8));
}

TEST_P(ImageTest, ALaunchTakesOnlyWhatItsParametersAre) {
  Image Line = makeImage(describeImage(1, One));
  Image Flat = makeImage(describeImage(2, One));
  Sampler How = makeSampler();
  int *Out = upload(Ints(4));
  EXPECT_FAILS(run("plain", One, Line.get()), INVALID_ARGUMENT,
               "must be a plain value, not a 1-D image");
  EXPECT_FAILS(run("readWords", One, Out, Out), INVALID_ARGUMENT,
               "(image, ptr) must be a 1-D image, not a plain value");
  EXPECT_FAILS(run("readWords", One, Flat.get(), Out), INVALID_ARGUMENT,
               "not a 2-D image");
  EXPECT_FAILS(run("readLayer", One, Flat.get(), Out), INVALID_ARGUMENT,
               "a sort of image that this API lacks");
  EXPECT_FAILS(run("sample", One, Line.get(), Line.get(), 0.F, Out),
               INVALID_ARGUMENT, "must be a sampler");
  EXPECT_FAILS(run("readWords", One, olx_image_handle_t(How.get()), Out),
               INVALID_ARGUMENT, "Values[0]");
  EXPECT_FAILS(run("readWords", One, olx_image_handle_t(), Out),
               INVALID_NULL_HANDLE);
  EXPECT_FAILS(launch(getKernel("readWords", Program), std::array{Out, Out}),
               UNSUPPORTED, "olxLaunchKernel");
  auto Give = [&](olx_argument_kind_t Kind, const void *Value, size_t Size) {
    olx_launch_options_t Options{sizeof(Options), &Kind};
    ol_kernel_launch_size_args_t Grid = items();
    return olxLaunchKernel(Queue, Device, getKernel("plain", Program), 1,
                           &Value, &Size, &Grid, &Options);
  };
  EXPECT_FAILS(Give(OLX_ARGUMENT_IMAGE, nullptr, 8), INVALID_NULL_POINTER);
  EXPECT_FAILS(Give(OLX_ARGUMENT_SAMPLER, "abc", 4), INVALID_SIZE, "Sizes[0]");
  EXPECT_FAILS(Give(olx_argument_kind_t(3), "abc", 4), INVALID_ENUMERATION);
  for (ol_device_handle_t Second : devicesWith(OLX_FEATURE_IMAGES)) {
    if (Second == Device)
      continue;
    olx_image_desc_t Desc = describeImage(1, One);
    olx_image_handle_t Foreign = nullptr;
    ASSERT_OK(olxCreateImage(Second, &Desc, &Foreign));
    EXPECT_FAILS(run("readWords", One, Foreign, Out), INVALID_DEVICE);
    EXPECT_OK(olxDestroyImage(Foreign));
  }
}

} // namespace
} // namespace offload::test
