//===- FeatureTest.cpp - The feature query tells the truth ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <algorithm>

namespace offload::test {
namespace {

class FeatureTest : public DeviceFixture {
protected:
  /// \p Result is of a call that needs \p Feature.
  void expectAnswer(olx_feature_t Feature, ol_result_t Result) {
    EXPECT_TRUE(has(Device, Feature) ? succeeds(Result)
                                     : fails(Result, OL_ERRC_UNSUPPORTED))
        << "feature " << Feature;
  }

  /// Both have the kernel 'count'.
  const char *getImage() const {
    return Device == Host ? "HostImage.image" : "Kernels.spv";
  }
};
FIXTURE_SUITE(FeatureTest, std::nullopt);

TEST_P(FeatureTest, OfDevices) {
  olx_device_properties_t Facts = getProperties(Device);
  EXPECT_EQ(has(Device, OLX_FEATURE_SUB_DEVICES), !listDevices(Device).empty());
  EXPECT_EQ(has(Device, OLX_FEATURE_UUID), std::ranges::max(Facts.UUID) != 0);
  EXPECT_EQ(has(Device, OLX_FEATURE_PCI_ADDRESS),
            Facts.PCIDomain || Facts.PCIBus || Facts.PCIDevice);
  EXPECT_EQ(has(Device, OLX_FEATURE_EU_COUNTS), Facts.NumEUs != 0);
  EXPECT_EQ(has(Device, OLX_FEATURE_SUB_GROUPS), Facts.NumSubGroupSizes != 0);
  uint64_t Free = 0, There = 0, Here = 0;
  expectAnswer(OLX_FEATURE_FREE_MEMORY, olxGetFreeMemory(Device, &Free));
  expectAnswer(OLX_FEATURE_TIMING, olxGetDeviceTime(Device, &There, &Here));
}

TEST_P(FeatureTest, OfMemory) {
  void *Ptr = nullptr;
  expectAnswer(OLX_FEATURE_ALIGNED_ALLOCATION,
               olxMemAllocAligned(Device, OL_ALLOC_TYPE_DEVICE, 8, 256, &Ptr));
  olx_rect_t Box{sizeof(Box), Ptr, Device, 4};
  expectAnswer(OLX_FEATURE_RECTANGLES,
               olxMemFillRect(Queue, &Box, 1, "x", 2, 2, 1));
  olx_ipc_handle_t Handle;
  expectAnswer(OLX_FEATURE_IPC, olxGetIpcHandle(Ptr, &Handle));
  if (!has(Device, OLX_FEATURE_NATIVE_HANDLES))
    EXPECT_FAILS(olxImportMemory(Device, Ptr, OLX_OWNERSHIP_BORROW),
                 UNSUPPORTED, "has no native handles");
  EXPECT_OK(olMemFree(Ptr));
  const olx_image_desc_t Pixel{sizeof(Pixel), 1, {1, 1, 1}};
  olx_image_handle_t Image = nullptr;
  expectAnswer(OLX_FEATURE_IMAGES, olxCreateImage(Device, &Pixel, &Image));
  if (Image)
    EXPECT_OK(olxDestroyImage(Image));
  EXPECT_EQ(has(Device, OLX_FEATURE_MEMORY_HINTS),
            Device != Host && has(Device, OLX_FEATURE_MANAGED_MEMORY));
}

TEST_P(FeatureTest, OfPrograms) {
  std::string Image = readImage(Device == Host ? getImage() : "Library.spv");
  ol_program_handle_t Program = loadBytes(Image), Made = nullptr;
  const void *Binary = nullptr;
  void *Function = nullptr;
  size_t Size = 0;
  expectAnswer(OLX_FEATURE_PROGRAM_BINARIES,
               olxGetProgramBinary(Program, &Binary, &Size));
  expectAnswer(OLX_FEATURE_FUNCTION_POINTERS,
               olxGetFunctionPointer(
                   Program, Device == Host ? "count" : "shifted", &Function));

  auto ExpectProgram = [&](olx_feature_t Feature, ol_result_t Result) {
    expectAnswer(Feature, Result);
    if (!Result)
      EXPECT_OK(olDestroyProgram(Made));
  };
  auto Build = [&](olx_program_options_t Options) {
    Options.StructSize = sizeof(Options);
    return olxCreateProgram(Device, Image.data(), Image.size(), &Options,
                            &Made);
  };
  const olx_constant_t Constant{1, 4, "abc"};
  const olx_link_input_t Input{sizeof(Input), Image.data(), Image.size()};
  ExpectProgram(OLX_FEATURE_BUILD_OPTIONS,
                Build({.BuildOptions = "-ze-opt-disable"}));
  ExpectProgram(OLX_FEATURE_SPECIALIZATION_CONSTANTS,
                Build({.NumConstants = 1, .Constants = &Constant}));
  ExpectProgram(OLX_FEATURE_LINKING,
                olxLinkProgram(Device, 1, &Input, nullptr, &Made));
}

TEST_P(FeatureTest, OfLaunches) {
  ol_program_handle_t Program = load(getImage());
  ol_symbol_handle_t Count = getKernel("count", Program);
  int *Data = upload(Ints{0});
  const void *Values[] = {&Data, nullptr, nullptr};
  const size_t Sizes[] = {sizeof(Data), 4, 4};
  auto Launch = [&](ol_symbol_handle_t Kernel, size_t NumArguments,
                    olx_launch_options_t Options = {}) {
    Options.StructSize = sizeof(Options);
    return olxLaunchKernel(Queue, Device, Kernel, NumArguments, Values, Sizes,
                           &OneItem, &Options);
  };
  expectAnswer(OLX_FEATURE_ARGUMENT_ARRAYS, Launch(Count, 1));
  expectAnswer(
      OLX_FEATURE_LOCAL_ARGUMENTS,
      Launch(Device == Host ? Count : getKernel("twoScratches", Program), 3));
  expectAnswer(OLX_FEATURE_GLOBAL_OFFSET,
               Launch(Count, 1, {.GlobalOffset = {1, 0, 0}}));
  expectAnswer(OLX_FEATURE_COOPERATIVE_LAUNCH,
               Launch(Count, 1, {.IsCooperative = true}));
  olx_kernel_info_t Info{sizeof(Info)};
  ol_dimensions_t Items{8, 1, 1}, Group{};
  expectAnswer(OLX_FEATURE_KERNEL_INFO, olxGetKernelInfo(Count, &Info));
  expectAnswer(OLX_FEATURE_KERNEL_INFO,
               olxSuggestGroupSize(Count, &Items, &Group));
}

TEST_P(FeatureTest, OfEvents) {
  ol_event_handle_t User = nullptr;
  ASSERT_OK(olxCreateUserEvent(&User));
  expectAnswer(OLX_FEATURE_USER_EVENTS, olWaitEvents(Queue, &User, 1));
  expectAnswer(OLX_FEATURE_BARRIERS,
               olxEnqueueBarrier(Queue, &User, 1, nullptr));
  expectAnswer(OLX_FEATURE_EVENT_CALLBACKS,
               olxSetEventCallback(makeEvent(Queue), [](auto...) {}, nullptr));
  EXPECT_OK(olxCompleteUserEvent(User));
  EXPECT_OK(olDestroyEvent(User));
  expectAnswer(OLX_FEATURE_TIMING, olxSetQueueTiming(Queue, true));
}

} // namespace
} // namespace offload::test
