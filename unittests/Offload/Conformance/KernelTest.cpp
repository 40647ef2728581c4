//===- KernelTest.cpp - Arguments and launches ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <algorithm>
#include <thread>

namespace offload::test {
namespace {

DEVICE_SUITE(KernelTest, OLX_FEATURE_SPIRV_IMAGES);

using Longs = std::vector<int64_t>;

TEST_P(KernelTest, PackedArgumentsArriveAtTheirOwnSizes) {
  struct Padded {
    char C;
    int64_t L;
    short S;
  };
  struct [[gnu::packed]] Packed {
    char C;
    int I;
  };
  struct alignas(32) Aligned {
    int I;
  };
  struct Nested {
    short Values[3];
    Padded Inner;
  };
  for (const char *Image : {"Arguments.spv", "Arguments-O0.spv"}) {
    ol_program_handle_t Program = load(Image);
    int64_t *Out = upload(Longs(5));
    struct {
      char C;
      int64_t *Out;
      short S;
    } Narrow{-3, Out, 1234};
    ASSERT_OK(launch(getKernel("narrow", Program), Narrow));
    EXPECT_EQ(download(Out, 2), (Longs{-3, 1234}));

    struct {
      int I;
      int64_t L;
      int64_t *Out;
      float F;
    } Mixed{5, 1L << 40, Out, 8};
    ASSERT_OK(launch(getKernel("mixed", Program), Mixed));
    EXPECT_EQ(download(Out, 3), (Longs{5, 1L << 40, 8}));

    struct {
      char C;
      Packed P;
      Padded D;
      Aligned A;
      Nested N;
      int64_t *Out;
    } Structs{1, {2, 300}, {4, 5000, 60}, {7}, {{0, 0, 80}, {0, 0, 9}}, Out};
    ASSERT_OK(launch(getKernel("structs", Program), Structs));
    EXPECT_EQ(download(Out, 5), (Longs{1, 302, 5064, 7, 89}));

    struct {
      char C;
      alignas(16) int V[4];
      alignas(4) short W[2];
      int *In;
      int64_t *Out;
    } Vectors{1, {20, 0, 300}, {0, 4}, upload(Ints{55}), Out};
    ASSERT_OK(launch(getKernel("vectors", Program), Vectors));
    EXPECT_EQ(download(Out, 4), (Longs{1, 320, 4, 55}));
  }
}

TEST_P(KernelTest, TailPaddingIsOptionalButOtherSizesAreRefused) {
  struct {
    AddArguments Used;
    char Extra[16];
  } Arguments{{upload(Ints{0}), 3}};
  ol_kernel_launch_size_args_t Sizes = items();
  auto Launch = [&](size_t Size) {
    return olLaunchKernel(Queue, Device, getKernel("add"), &Arguments, Size,
                          &Sizes);
  };
  EXPECT_FAILS(Launch(8), INVALID_SIZE,
               "olLaunchKernel: 'add' takes 12 bytes of arguments (ptr, int), "
               "but 8 were given");
  EXPECT_FAILS(Launch(24), INVALID_SIZE, "but 24 were given");
  EXPECT_OK(Launch(12));
  EXPECT_OK(Launch(16));
  EXPECT_EQ(read(Arguments.Used.Data), 6);
  EXPECT_OK(
      olLaunchKernel(Queue, Device, getKernel("nothing"), nullptr, 0, &Sizes));
  EXPECT_FAILS(
      olLaunchKernel(Queue, Device, getKernel("add"), nullptr, 16, &Sizes),
      INVALID_ARGUMENT);
}

TEST_P(KernelTest, ALaunchKeepsAllThreeDimensions) {
  int *Out = upload(Ints(6 * 6 * 20));
  ASSERT_OK(
      launch(getKernel("coordinates"), Out, {3, {2, 3, 4}, {3, 2, 5}, 0}));
  Ints Wanted(6 * 6 * 20);
  for (int I = 0; I < 6 * 6 * 20; ++I)
    Wanted[I] = I % 6 + 100 * (I / 6 % 6) + 10000 * (I / 36);
  EXPECT_EQ(download(Out, Wanted.size()), Wanted);
  EXPECT_OK(
      launch(getKernel("coordinates"), Out, {1, {2, 0, 0}, {3, 0, 0}, 0}));
  EXPECT_FAILS(
      launch(getKernel("coordinates"), Out, {2, {2, 0, 0}, {3, 1, 1}, 0}),
      INVALID_SIZE, "2 x 0 x 1 groups");
  EXPECT_FAILS(
      launch(getKernel("coordinates"), Out, {4, {1, 1, 1}, {1, 1, 1}, 0}),
      INVALID_SIZE, "4 dimensions");
}

TEST_P(KernelTest, AnOversizedGroupIsRefusedNotClamped) {
  olx_kernel_info_t Info{sizeof(Info)};
  ASSERT_OK(olxGetKernelInfo(getKernel("add"), &Info));
  EXPECT_EQ(Info.NumParameters, 2U);
  AddArguments Arguments{upload(Ints(Info.MaxGroupSize)), 1};
  EXPECT_FAILS(
      launch(getKernel("add"), Arguments, items(Info.MaxGroupSize + 1)),
      INVALID_SIZE, "cannot run in groups");
  ASSERT_OK(launch(getKernel("add"), Arguments, items(Info.MaxGroupSize)));
  EXPECT_EQ(download(Arguments.Data, Info.MaxGroupSize),
            Ints(Info.MaxGroupSize, 1));
}

TEST_P(KernelTest, ARequiredGroupSizeIsEnforced) {
  int *Out = upload(Ints(8));
  EXPECT_FAILS(launch(getKernel("fixedGroup"), Out, items(8)), INVALID_SIZE,
               "requires groups of 4 x 2 x 1");
  ASSERT_OK(launch(getKernel("fixedGroup"), Out, {2, {1, 1, 1}, {4, 2, 1}, 0}));
  EXPECT_EQ(download(Out, 8), Ints(8, 1));
}

TEST_P(KernelTest, ASingleLocalPointerGetsDynSharedMemory) {
  ASSERT_TRUE(has(Device, OLX_FEATURE_DYNAMIC_SHARED_MEMORY));
  AddArguments Arguments{upload(Ints{0, 1, 2, 3, 4, 5, 6, 7}), 10};
  EXPECT_FAILS(launch(getKernel("reverse"), Arguments, items(4, 2)),
               INVALID_SIZE, "DynSharedMemory");
  ASSERT_OK(launch(getKernel("reverse"), Arguments, items(4, 2, 16)));
  EXPECT_EQ(download(Arguments.Data, 8),
            (Ints{13, 12, 11, 10, 17, 16, 15, 14}));
  auto All =
      getInfo<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  EXPECT_OK(launch(getKernel("reverse"), Arguments, items(4, 2, All)));
  EXPECT_FAILS(
      launch(getKernel("staticScratch"), Arguments.Data, items(1, 1, All)),
      INVALID_SIZE, "beside its own 1024");
}

TEST_P(KernelTest, SeveralLocalPointersNeedTheArrayLaunch) {
  int *Out = upload(Ints(3));
  ol_symbol_handle_t Kernel = getKernel("twoScratches");
  EXPECT_FAILS(launch(Kernel, Out, items(3, 1, 24)), UNSUPPORTED,
               "2 local pointer parameters");

  const void *Values[] = {&Out, nullptr, nullptr};
  size_t Sizes[] = {8, 12, 12};
  ol_kernel_launch_size_args_t Shape = items(3);
  Gate Held(Queue);
  ASSERT_OK(olxLaunchKernel(Queue, Device, Kernel, 3, Values, Sizes, &Shape,
                            nullptr));
  EXPECT_FAILS(
      olxLaunchKernel(Queue, Device, Kernel, 2, Values, Sizes, &Shape, nullptr),
      INVALID_ARGUMENT, "takes 3 arguments");
  Sizes[0] = 4;
  EXPECT_FAILS(
      olxLaunchKernel(Queue, Device, Kernel, 3, Values, Sizes, &Shape, nullptr),
      INVALID_SIZE, "argument 1 of 'twoScratches'");
  Held.open();
  EXPECT_EQ(download(Out, 3), (Ints{2, 101, 200}));
}

TEST_P(KernelTest, OccupancyGivesAGroupSizeThatRuns) {
  auto Local =
      getInfo<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  ol_symbol_handle_t Kernel = getKernel("reverse");
  size_t Free = 0, Tight = 0;
  ASSERT_OK(olCalculateOptimalOccupancy(Device, Kernel, 4, &Free));
  ASSERT_OK(olCalculateOptimalOccupancy(Device, Kernel, Local / 3, &Tight));
  EXPECT_GE(Free, 16U);
  EXPECT_EQ(Tight, 3U);
  EXPECT_OK(launch(Kernel, AddArguments{upload(Ints(Free)), 0},
                   items(Free, 1, 4 * Free)));
  EXPECT_FAILS(olCalculateOptimalOccupancy(Device, Kernel, Local + 1, &Free),
               INVALID_SIZE);
  ASSERT_OK(
      olCalculateOptimalOccupancy(Device, getKernel("fixedGroup"), 0, &Free));
  EXPECT_EQ(Free, 8U);
}

TEST_P(KernelTest, CopiesAndKernelsKeepProgramOrderInEveryKindOfMemory) {
  for (ol_alloc_type_t Kind : AllKinds) {
    int *Data = upload(Ints(4096, 1), Kind);
    Ints Middle(4096), Fresh(4096, 100);
    ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 1}, items(64, 64)));
    ASSERT_OK(olMemcpy(Queue, Middle.data(), Host, Data, Device, 4 * 4096));
    ASSERT_OK(olMemcpy(Queue, Data, Device, Fresh.data(), Host, 4 * 4096));
    ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 5}, items(64, 64)));
    EXPECT_EQ(download(Data, 4096), Ints(4096, 105));
    EXPECT_EQ(Middle, Ints(4096, 2));
  }
}

TEST_P(KernelTest, ALaunchWithoutAQueueIsFinishedOnReturn) {
  AddArguments Arguments{upload(Ints{1}, OL_ALLOC_TYPE_MANAGED), 2};
  ol_kernel_launch_size_args_t Sizes = items();
  ASSERT_OK(olLaunchKernel(nullptr, Device, getKernel("add"), &Arguments,
                           sizeof(Arguments), &Sizes));
  EXPECT_EQ(*Arguments.Data, 3);
}

TEST_P(KernelTest, ArgumentsAreCopiedAtTheCall) {
  AddArguments Arguments{upload(Ints{0}), 1};
  ol_symbol_handle_t Kernel = getKernel("add");
  Gate Held(Queue);
  for (; Arguments.Amount <= 4; ++Arguments.Amount)
    ASSERT_OK(launch(Kernel, Arguments));
  Held.open();
  EXPECT_EQ(read(Arguments.Data), 10);
}

TEST_P(KernelTest, KernelsReachEveryKindOfMemoryThroughStoredPointers) {
  std::vector<int *> Targets;
  for (ol_alloc_type_t Kind : AllKinds)
    Targets.push_back(upload(Ints{41}, Kind));
  int Registered = 41;
  void *Pinned = nullptr;
  // Intel's driver 26.27 cannot safely map memory for an integrated GPU.
  if (has(Device, OLX_FEATURE_HOST_REGISTRATION) &&
      (isBundled(Device) || !getProperties(Device).IsIntegrated)) {
    ASSERT_OK(olMemRegister(Device, &Registered, 4, 0, &Pinned));
    Targets.push_back(static_cast<int *>(Pinned));
  }
  Ints Plain{41};
  if (has(Device, OLX_FEATURE_SYSTEM_MEMORY))
    Targets.push_back(Plain.data());
  std::vector<uint64_t> Addresses(Targets.size());
  std::ranges::transform(Targets, Addresses.begin(),
                         [](int *Ptr) { return uintptr_t(Ptr); });
  ASSERT_OK(launch(getKernel("throughPointers"), upload(Addresses),
                   items(Targets.size())));
  for (int *Target : Targets)
    EXPECT_EQ(read(Target), 42);
  if (Pinned)
    EXPECT_OK(olMemUnregister(Device, &Registered));
}

TEST_P(KernelTest, AKernelReachesTheEndOfABufferAboveTheAllocationLimit) {
  auto Limit = getInfo<uint64_t>(Device, OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  auto Total = getInfo<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
  size_t Size =
      std::min<uint64_t>({5ULL << 30, 2 * Limit, Total / 4 * 3}) / 4 * 4;
  ol_symbol_handle_t Kernel = getKernel("storeAt");
  struct {
    int *Data;
    uint64_t Index;
    int Value;
  } Arguments{static_cast<int *>(allocateBytes(Size)), Size / 4 - 1, 77};
  ASSERT_OK(launch(Kernel, Arguments));
  EXPECT_EQ(read(Arguments.Data + Arguments.Index), 77);
}

TEST_P(KernelTest, ArithmeticFeaturesWork) {
  ASSERT_TRUE(has(Device, OLX_FEATURE_FP16) &&
              has(Device, OLX_FEATURE_INT64_ATOMICS));
  int *Half = upload(Ints{84});
  int64_t *Total = upload(Longs{0});
  ASSERT_OK(launch(getKernel("halve"), Half));
  ASSERT_OK(launch(getKernel("countWide"), Total, items(8, 8)));
  EXPECT_EQ(read(Half), 42);
  EXPECT_EQ(read(Total), int64_t(64) << 32);
  if (!has(Device, OLX_FEATURE_FP64)) {
    ol_program_handle_t Mixed = load("Doubles.spv");
    EXPECT_FAILS(launch(getKernel("scale", Mixed), std::array<uint64_t, 3>{}),
                 UNSUPPORTED, "'scale' uses double");
    ASSERT_OK(launch(getKernel("negate", Mixed), Half));
    EXPECT_EQ(read(Half), -42);
    return;
  }
  struct {
    int Factor;
    double Value;
    double *Out;
  } Arguments{3, 0.1, upload(std::vector{0.0})};
  ASSERT_OK(launch(getKernel("scale", load("Doubles.spv")), Arguments));
  EXPECT_EQ(read(Arguments.Out), 3 * 0.1);
}

TEST_P(KernelTest, ThreadsShareAKernelButNotItsArguments) {
  ol_symbol_handle_t Kernel = getKernel("add");
  int *Data = upload(Ints(8));
  std::vector<std::jthread> Threads(8);
  for (int I = 0; I < 8; ++I)
    Threads[I] = std::jthread([&, I, Own = I % 2 ? makeQueue() : Queue] {
      AddArguments Arguments{Data + I, I};
      ol_kernel_launch_size_args_t Sizes = items();
      for (int Round = 0; Round < 700; ++Round)
        ASSERT_OK(olLaunchKernel(Own, Device, Kernel, &Arguments,
                                 sizeof(Arguments), &Sizes));
      ASSERT_OK(olSyncQueue(Own));
    });
  Threads.clear();
  EXPECT_EQ(download(Data, 8),
            (Ints{0, 700, 1400, 2100, 2800, 3500, 4200, 4900}));
}

TEST_P(KernelTest, AKernelRunsOnlyOnItsOwnDevice) {
  Session There;
  There.enter(Host);
  ol_kernel_launch_size_args_t Sizes = items();
  EXPECT_FAILS(olLaunchKernel(There.Queue, Device, getKernel("nothing"),
                              nullptr, 0, &Sizes),
               INVALID_DEVICE, "queue");
  EXPECT_FAILS(
      olLaunchKernel(nullptr, Host, getKernel("nothing"), nullptr, 0, &Sizes),
      INVALID_DEVICE, "another device");
  There.leave();
}

TEST_P(KernelTest, AnOffsetShiftsOneLaunchOnly) {
  int *Data = upload(Ints(8));
  ol_symbol_handle_t Kernel = getKernel("add");
  const int Amount = 1;
  const void *Values[] = {static_cast<void *>(&Data), &Amount};
  const size_t Sizes[] = {sizeof(Data), sizeof(Amount)};
  const ol_kernel_launch_size_args_t Shape = items(2, 2);
  olx_launch_options_t Options{sizeof(Options), nullptr, {3, 0, 0}};
  auto Shifted = [&] {
    return olxLaunchKernel(Queue, Device, Kernel, 2, Values, Sizes, &Shape,
                           &Options);
  };
  if (!has(Device, OLX_FEATURE_GLOBAL_OFFSET)) {
    EXPECT_FAILS(Shifted(), UNSUPPORTED, "global offsets");
    return;
  }
  for (int Round = 0; Round < 2; ++Round) {
    ASSERT_OK(launch(Kernel, AddArguments{Data, 10}, Shape));
    ASSERT_OK(Shifted());
  }
  Options.GlobalOffset.x = 0;
  ASSERT_OK(Shifted());
  EXPECT_EQ(download(Data, 8), (Ints{21, 21, 21, 23, 2, 2, 2, 0}));

  auto *Out = upload(std::vector<unsigned>(1 + 1 + 2 + 3));
  Kernel = getKernel("coordinates");
  Values[0] = static_cast<void *>(&Out);
  Options.GlobalOffset = {0, 2, 3};
  const ol_kernel_launch_size_args_t Point{3, {1, 1, 1}, {1, 1, 1}};
  ASSERT_OK(olxLaunchKernel(Queue, Device, Kernel, 1, Values, Sizes, &Point,
                            &Options));
  EXPECT_EQ(read(Out + 5), 30200U);
}

TEST_P(KernelTest, ASuggestedGroupDividesTheRangeAndLaunches) {
  ol_symbol_handle_t Kernel = getKernel("nothing");
  ol_dimensions_t Group{};
  for (ol_dimensions_t Range : {ol_dimensions_t{4096, 1, 1},
                                {1021, 3, 1},
                                {6, 250, 14},
                                {1, 1, 4096}}) {
    ASSERT_OK(olxSuggestGroupSize(Kernel, &Range, &Group));
    ASSERT_TRUE(Group.x && Group.y && Group.z);
    EXPECT_EQ(Range.x % Group.x + Range.y % Group.y + Range.z % Group.z, 0U);
    EXPECT_TRUE(Range.x != 4096 || Group.x > 1);
    const ol_kernel_launch_size_args_t Sizes{3, {1, 1, 1}, Group};
    EXPECT_OK(olLaunchKernel(Queue, Device, Kernel, nullptr, 0, &Sizes));
  }
  ol_dimensions_t Range{8, 8, 1};
  ASSERT_OK(olxSuggestGroupSize(getKernel("fixedGroup"), &Range, &Group));
  EXPECT_TRUE(Group.x == 4 && Group.y == 2 && Group.z == 1);
  Range.y = 7;
  EXPECT_FAILS(olxSuggestGroupSize(getKernel("fixedGroup"), &Range, &Group),
               INVALID_SIZE, "do not divide");
  Range.y = 0;
  EXPECT_FAILS(olxSuggestGroupSize(Kernel, &Range, &Group), INVALID_SIZE,
               "no work items");
}

} // namespace
} // namespace offload::test
