//===- LimitsTest.cpp - Where CUDA's own rules must not show --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The answers do not depend on the back end, so these run on any device.
//
//===----------------------------------------------------------------------===//

#include "Fixture.h"

#include <gmock/gmock.h>

#include <dlfcn.h>
#include <numeric>
#include <unistd.h>

using namespace zep::test;

namespace {

constexpr Grid TwoGroups{.Groups = {2}, .Size = {64}};

class LimitsTest : public testing::TestWithParam<std::string> {
protected:
  void TearDown() override {
    std::vector<int> Expected(Out.Count);
    std::iota(Expected.begin(), Expected.end(), 42);
    EXPECT_EQ(Out.read(), Expected);
  }

  Module Code{"cuda/Limits-" + GetParam() + ".spv"};
  Buffer<int> Out{128};
};

TEST_P(LimitsTest, LargeLocalVariablesAndArgumentsStayApart) {
  constexpr int Count = 501;
  constexpr Local Part{Count * sizeof(int)};
  Kernel(Code, "large_local").launch(TwoGroups, Out, Part, Part, Count);
}

TEST_P(LimitsTest, OneArgumentMayTakeAllLocalMemory) {
  uint32_t Bytes = session().Compute.maxSharedLocalMemory;
  // Unoptimised code may need a little for itself.
  if (GetParam() == "O0")
    Bytes -= 128;
  Kernel(Code, "all_local").launch(TwoGroups, Out, Local{Bytes}, Bytes / 4);
}

TEST_P(LimitsTest, InitialValuesKeepThePaddingOfVectors) {
  Kernel(Code, "padded_initializer").launch(TwoGroups, Out);
}

TEST_P(LimitsTest, RecursionGetsItsStack) {
  Kernel(Code, "recursion").launch(TwoGroups, Out);
}

TEST_P(LimitsTest, GenericAtomicsReachEveryKindOfMemory) {
  Kernel(Code, "generic_atomics").launch(TwoGroups, Out);
}

TEST_P(LimitsTest, CalledFunctionsSeeTheGlobalOffset) {
  Kernel Offset(Code, "offset_in_callee");
  ASSERT_ZE(zeKernelSetGlobalOffsetExp(Offset.get(), 1000, 0, 0));
  Offset.launch(TwoGroups, Out, 1000);
}

INSTANTIATE_TEST_SUITE_P(, LimitsTest, testing::Values("O0", "O2"),
                         [](const auto &Info) { return Info.param; });

TEST(HintTest, CudaKnowsOfPrefetchesAndAdvice) {
  Session &Home = session();
  if (Home.Properties.vendorId != 0x10de)
    GTEST_SKIP() << "it needs an NVIDIA GPU";
  auto *Ask = reinterpret_cast<int (*)(int *, size_t, int, void *, size_t)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemRangeGetAttribute"));
  ASSERT_NE(Ask, nullptr);
  Buffer<int> Data(1 << 20, Memory::Shared);
  enum { ReadMostly = 1, Preferred = 2, LastPrefetch = 4 };
  enum { Nowhere = -2, Host = -1, FirstGPU = 0 };
  auto Attribute = [&](int Which) {
    EXPECT_ZE(Home.finish());
    int Value = 99;
    EXPECT_EQ(Ask(&Value, sizeof(Value), Which, Data.get(), Data.bytes()), 0);
    return Value;
  };
  EXPECT_EQ(Attribute(LastPrefetch), Nowhere);
  ASSERT_ZE(
      zeCommandListAppendMemoryPrefetch(Home.List, Data.get(), Data.bytes()));
  EXPECT_EQ(Attribute(LastPrefetch), FirstGPU);
  // Advice 8 and 9 set and clear the preference for system memory.
  for (auto [Advice, Which, Value] : {std::array<int, 3>{0, ReadMostly, 1},
                                      {1, ReadMostly, 0},
                                      {2, Preferred, FirstGPU},
                                      {3, Preferred, Nowhere},
                                      {8, Preferred, Host},
                                      {9, Preferred, Nowhere}}) {
    ASSERT_ZE(zeCommandListAppendMemAdvise(Home.List, Home.Device, Data.get(),
                                           Data.bytes(),
                                           ze_memory_advice_t(Advice)));
    EXPECT_EQ(Attribute(Which), Value) << "after advice " << Advice;
  }
}

TEST(SubgroupLimitsTest, ARequiredSizeIsGivenOrRefused) {
  Module Code("cuda/Limits-O2.spv");
  const ze_device_compute_properties_t &Offered = session().Compute;
  if (std::ranges::count(
          std::span(Offered.subGroupSizes, Offered.numSubGroupSizes), 16)) {
    Buffer<uint32_t> Lanes(1);
    Kernel(Code, "sixteen_lanes").launch({.Size = {64}}, Lanes);
    EXPECT_EQ(Lanes.read()[0], 16U);
    return;
  }
  ze_kernel_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                        .pKernelName = "sixteen_lanes"};
  ze_kernel_handle_t Handle = nullptr;
  EXPECT_EQ(zeKernelCreate(Code.get(), &Desc, &Handle),
            ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE);
}

TEST(FaultLimitsTest, TextPrintedBeforeATrapIsShown) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto Run = [] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    Module Code("cuda/Limits-O2.spv");
    Buffer<int> Out(128);
    Kernel Failing(Code, "print_and_trap");
    Failing.setArguments(Out);
    std::_Exit(Failing.run(TwoGroups) != ZE_RESULT_ERROR_DEVICE_LOST);
  };
  EXPECT_EXIT(Run(), testing::ExitedWithCode(0), "last words of 3");
}

TEST(MemoryLimitsTest, CopiesMayCrossTheEdgesOfRegisteredMemory) {
  constexpr size_t Page = 4096;
  struct alignas(Page) Pages {
    uint8_t Bytes[3 * Page];
  };
  auto Host = std::make_unique<Pages>();
  for (size_t I = 0; I < sizeof(Pages); ++I)
    Host->Bytes[I] = I % 251;
  const std::vector<uint8_t> Original(Host->Bytes, std::end(Host->Bytes));

  Session &S = session();
  ze_external_memmap_sysmem_ext_desc_t Middle{
      .stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC,
      .pSystemMemory = Host->Bytes + Page,
      .size = Page};
  ze_host_mem_alloc_desc_t Description{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                       &Middle};
  void *Registered = nullptr;
  ASSERT_ZE(zeMemAllocHost(S.Context, &Description, Page, Page, &Registered));

  Buffer<uint8_t> Device(sizeof(Pages));
  for (auto [Start, Size] : {std::pair(Page / 2, Page),        // Into it,
                             std::pair(Page + 8, Page),        // out of it,
                             std::pair(Page / 2, 2 * Page)}) { // and across.
    S.copy(Device.get(), Host->Bytes + Start, Size);
    std::fill_n(Host->Bytes + Start, Size, 0);
    S.copy(Host->Bytes + Start, Device.get(), Size);
    EXPECT_TRUE(std::ranges::equal(Host->Bytes, Original)) << Start;
  }
  EXPECT_ZE(zeMemFree(S.Context, Registered));
}

TEST(MemoryLimitsTest, FillsStopAtTheirEdges) {
  Session &S = session();
  std::vector<uint8_t> Pattern(128);
  std::iota(Pattern.begin(), Pattern.end(), 1);
  for (Memory Kind : {Memory::Device, Memory::Host, Memory::Shared})
    for (size_t Width = 1; Width <= Pattern.size(); Width *= 2)
      for (size_t Count : {1, 3, 1001}) {
        std::vector<uint8_t> Expected(Width * (Count + 2));
        Buffer<uint8_t> Target(Expected, Kind);
        ASSERT_ZE(zeCommandListAppendMemoryFill(
            S.List, Target.get() + Width, Pattern.data(), Width, Width * Count,
            nullptr, 0, nullptr));
        ASSERT_ZE(S.finish());
        for (size_t I = 0; I < Width * Count; ++I)
          Expected[Width + I] = Pattern[I % Width];
        EXPECT_TRUE(Target.read() == Expected) << Count << " x " << Width;
      }
}

} // namespace
