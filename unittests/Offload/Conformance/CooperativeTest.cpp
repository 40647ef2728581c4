//===- CooperativeTest.cpp - Groups that wait for each other --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

namespace offload::test {
namespace {

constexpr olx_launch_options_t Together{.StructSize = sizeof(Together),
                                        .IsCooperative = true};

class CooperativeTest : public DeviceFixture {
protected:
  void SetUp() override {
    enter(GetParam());
    Kernel = getKernel("passRound", load("Cooperative.spv"));
  }

  uint32_t countGroups() {
    uint32_t Most = 0;
    EXPECT_OK(olxGetMaxCooperativeGroups(Kernel, &GroupSize, Local, &Most));
    return Most;
  }
  ol_result_t pass(ol_queue_handle_t On, int *Values, int Rounds,
                   ol_dimensions_t Groups) {
    const void *Arguments[] = {static_cast<void *>(&Values), &Rounds, nullptr};
    const size_t Sizes[] = {sizeof(void *), sizeof(int), Local};
    ol_kernel_launch_size_args_t Grid{3, Groups, GroupSize};
    return olxLaunchKernel(On, Device, Kernel, 3, Arguments, Sizes, &Grid,
                           &Together);
  }
  /// What \p Groups that start with their own numbers have after \p Rounds.
  static Ints after(int Rounds, uint32_t Groups) {
    Ints Values(Groups);
    for (uint32_t Own = 0; Own < Groups; ++Own)
      Values[Own] = int((Own + Rounds) % Groups);
    return Values;
  }

  ol_symbol_handle_t Kernel = nullptr;
  ol_dimensions_t GroupSize{64, 1, 1};
  size_t Local = sizeof(int);
};
OPTIONAL_SUITE(CooperativeTest, OLX_FEATURE_COOPERATIVE_LAUNCH);
DEVICE_SUITE(CooperationTest, std::nullopt);

TEST_P(CooperationTest, ADeviceCooperatesOrSaysThatItCannot) {
  bool OnHost = Device == Host;
  ol_symbol_handle_t Add =
      OnHost ? getKernel("count", load("HostImage.image")) : getKernel("add");
  int *Data = upload(Ints{1}), Amount = 2;
  const void *Arguments[] = {static_cast<void *>(&Data), &Amount};
  const size_t Sizes[] = {sizeof(void *), sizeof(int)};
  ol_kernel_launch_size_args_t Grid = items();
  uint32_t Most = 0;
  bool Can = has(Device, OLX_FEATURE_COOPERATIVE_LAUNCH);
  for (ol_result_t Result :
       {olxGetMaxCooperativeGroups(Add, &Grid.GroupSize, 0, &Most),
        olxLaunchKernel(Queue, Device, Add, OnHost ? 1 : 2, Arguments, Sizes,
                        &Grid, &Together)})
    EXPECT_TRUE(Can ? succeeds(Result)
                    : fails(Result, OL_ERRC_UNSUPPORTED,
                            "has no cooperative launches"));
  EXPECT_EQ(Most != 0, Can);
  EXPECT_EQ(read(Data), Can ? 3 : 1);
}

TEST_P(CooperativeTest, AsManyGroupsAsFitMeetAtABarrier) {
  auto All =
      getInfo<uint64_t>(Device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
  uint32_t Before = UINT32_MAX;
  for (auto [Items, Bytes] :
       {std::pair<uint32_t, size_t>(1, 4), {256, 4}, {256, All / 2}}) {
    GroupSize.x = Items;
    Local = Bytes;
    uint32_t Most = countGroups();
    // Intel's driver allows an A770 only one.
    ASSERT_GT(Most, isBundled(Device) ? 1U : 0U);
    EXPECT_LE(Most, std::exchange(Before, Most));
    int *Values = upload(after(0, Most));
    ASSERT_OK(pass(Queue, Values, 5, {Most, 1, 1}));
    EXPECT_EQ(download(Values, Most), after(5, Most));
  }
}

TEST_P(CooperativeTest, ALaunchMayBeAwaitedHeldUpOrReplayed) {
  uint32_t Most = std::min(countGroups(), 64U), Rows = std::min(Most, 2U);
  const ol_dimensions_t Groups{Most / Rows, Rows, 1};
  const uint32_t Count = Groups.x * Rows;
  int *Values = upload(after(0, Count));
  ASSERT_OK(pass(nullptr, Values, 1, Groups));
  olx_recording_handle_t Recording = nullptr;
  {
    Gate Closed(Queue);
    ASSERT_OK(pass(Queue, Values, 1, Groups));
    ASSERT_OK(olxBeginRecording(Queue));
    EXPECT_OK(pass(Queue, Values, 3, Groups));
    ASSERT_OK(olxEndRecording(Queue, &Recording));
  }
  for (int Round = 0; Round < 3; ++Round)
    EXPECT_OK(olxReplay(Queue, Recording));
  EXPECT_OK(olxDestroyRecording(Recording));
  EXPECT_EQ(download(Values, Count), after(11, Count));
}

// Each alone fills the device, so a driver that interleaved them would hang.
TEST_P(CooperativeTest, TwoQueuesLaunchAtOnce) {
  uint32_t Most = countGroups();
  int *First = upload(after(0, Most)), *Second = upload(after(0, Most));
  ol_queue_handle_t Other = makeQueue();
  for (int Round = 0; Round < 3; ++Round) {
    ASSERT_OK(pass(Queue, First, 3, {Most, 1, 1}));
    ASSERT_OK(pass(Other, Second, 2, {Most, 1, 1}));
  }
  ASSERT_OK(olSyncQueue(Other));
  EXPECT_EQ(download(First, Most), after(9, Most));
  EXPECT_EQ(download(Second, Most), after(6, Most));
}

TEST_P(CooperativeTest, WhatDoesNotFitIsRefusedAndTheQueueGoesOn) {
  uint32_t Most = countGroups(), Ignored = 0;
  int *Values = upload(after(0, Most));
  for (ol_dimensions_t Groups :
       {ol_dimensions_t{Most + 1, 1, 1}, {Most, 2, 1}, {1U << 30, 1, 4}})
    EXPECT_FAILS(pass(Queue, Values, 1, Groups), INVALID_SIZE,
                 "a cooperative launch takes up to " + std::to_string(Most));
  const ol_dimensions_t Huge{1 << 20, 1, 1};
  EXPECT_FAILS(olxGetMaxCooperativeGroups(Kernel, &Huge, 4, &Ignored),
               INVALID_SIZE, "cannot run in groups of");
  EXPECT_FAILS(
      olxGetMaxCooperativeGroups(Kernel, &GroupSize, 1 << 30, &Ignored),
      INVALID_SIZE, "shared memory");
  ASSERT_OK(pass(Queue, Values, 1, {Most, 1, 1}));
  EXPECT_EQ(download(Values, Most), after(1, Most));
}

} // namespace
} // namespace offload::test
