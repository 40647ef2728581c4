//===- StreamTest.cpp - Large and asynchronous work -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Helpers.h"
#include "KernelTest.h"

#include <atomic>

namespace zep::test {
namespace {

constexpr char File[] = "kernels/stream.O2.spv";

TEST(Stream, AKernelReachesAllOfFiveGiB) {
  constexpr int64_t GiB = 1 << 30;
  void *Start = nullptr;
  ASSERT_ZE(allocateOnDevice(5 * GiB + 1, Start, /*Relaxed=*/true));
  char *Last = static_cast<char *>(Start) + 5 * GiB, Byte = 37;
  session().copy(Last, &Byte, 1);
  Module Code(File, {.Options = "-ze-opt-greater-than-4GB-buffer-required"});
  Kernel(Code, "add_far").launch({{6}, {1}}, Start, GiB);
  session().copy(&Byte, Last, 1);
  EXPECT_EQ(Byte, 42);
  EXPECT_ZE(zeMemFree(session().Context, Start));
}

TEST(Stream, LargeCopiesAndFillsKeepTheirBounds) {
  constexpr uint32_t Count = 1000003;
  std::vector<int> Values = tabulate(Count, [](int I) { return I; });
  Buffer<int> Data(Values);
  EXPECT_TRUE(Data.read() == Values);
  int Pattern = 0x01020304;
  ASSERT_ZE(zeCommandListAppendMemoryFill(
      session().List, Data.get() + 1, &Pattern, sizeof(int),
      (Count - 2) * sizeof(int), nullptr, 0, nullptr));
  ASSERT_ZE(session().finish());
  std::fill(Values.begin() + 1, Values.end() - 1, Pattern);
  EXPECT_TRUE(Data.read() == Values);
}

// The kernel ends only after the host has got past the launch.
TEST(Stream, ALaunchReturnsBeforeItsKernelEnds) {
  Module Code(File);
  Buffer<int> Flag(1, Memory::Host), Out(1);
  Kernel Wait(Code, "wait_for_host");
  Wait.setArguments(Flag, Out);
  ASSERT_ZE(zeKernelSetGroupSize(Wait.get(), 1, 1, 1));
  ze_group_count_t Groups{1, 1, 1};
  ASSERT_ZE(zeCommandListAppendLaunchKernel(session().List, Wait.get(), &Groups,
                                            nullptr, 0, nullptr));
  std::atomic_ref(*Flag.get()).store(7);
  ASSERT_ZE(session().finish());
  EXPECT_EQ(Out.read()[0], 7);
}

TEST(Stream, AGlobalOffsetShiftsEachDimension) {
  constexpr uint64_t X = UINT32_MAX - 1, Y = 7, Z = 70000;
  Module Code(File);
  Buffer<uint64_t> Out(size_t(6) * 4 * 3 * 2);
  Kernel Ids(Code, "global_ids");
  ASSERT_ZE(zeKernelSetGlobalOffsetExp(Ids.get(), X, Y, Z));
  Ids.launch({{2, 1, 2}, {2, 3, 1}}, Out);
  std::vector<uint64_t> Expected;
  for (uint64_t I = 0; I < Out.Count / 6; ++I)
    Expected.insert(Expected.end(),
                    {X + I % 4, Y + I / 4 % 3, Z + I / 12, X, Y, Z});
  EXPECT_EQ(Out.read(), Expected);
}

/// As many groups as can run at once, which wait for each other.
class Relay {
public:
  explicit Relay(const Module &Code, const char *Name = "pass_round")
      : Pass(Code, Name) {
    Pass.setArgument(3, Local{sizeof(int)});
    EXPECT_ZE(zeKernelSetGroupSize(Pass.get(), 64, 1, 1));
    EXPECT_ZE(zeKernelSuggestMaxCooperativeGroupCount(Pass.get(), &Groups));
    EXPECT_GE(Groups, 8U);
    Groups -= Groups % 2;
    Values.emplace(tabulate(Groups, [](int I) { return I; }));
    Pass.setArguments(Arrived, *Values, Rounds);
  }

  void append(List &To) {
    ze_group_count_t Count{Groups / 2, 2, 1};
    EXPECT_ZE(To.fill(Arrived.get(), 0));
    EXPECT_ZE(zeCommandListAppendLaunchCooperativeKernel(To, Pass.get(), &Count,
                                                         nullptr, 0, nullptr));
  }
  void check(int Launches) {
    EXPECT_EQ(Values->read(), rotated(1, Groups, Launches * Rounds));
  }

private:
  static constexpr int Rounds = 3;
  Kernel Pass;
  uint32_t Groups = 0;
  Buffer<int> Arrived{1};
  std::optional<Buffer<int>> Values;
};

TEST(Stream, CooperativeGroupsWaitForEachOtherOnBusyLists) {
  Module Code(File);
  Relay Relays[] = {Relay(Code), Relay(Code), Relay(Code, "pass_at_barriers"),
                    Relay(Code, "pass_at_barriers")};
  List Lists[std::size(Relays)];
  for (size_t I = 0; I < std::size(Lists); ++I) {
    Relays[I].append(Lists[I]);
    Relays[I].append(Lists[I]);
    // Strict mode starts nothing until it is asked.
    ASSERT_LE(Lists[I].wait(0), ZE_RESULT_NOT_READY);
  }
  for (size_t I = 0; I < std::size(Lists); ++I) {
    ASSERT_ZE(Lists[I].wait());
    Relays[I].check(2);
  }
}

TEST(Stream, ABarrierForAllGroupsNeedsACooperativeLaunch) {
  Module Code(File);
  Kernel Pass(Code, "pass_at_barriers");
  Pass.setArguments(nullptr, nullptr, 0, Local{4});
  EXPECT_EQ(Pass.run({}), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(lastError(), testing::HasSubstr("needs a cooperative launch"));
}

TEST(Stream, ARegularListStaysCooperativeWhenItRunsAgain) {
  Module Code(File);
  Relay Groups(Code);
  List Work({.Immediate = false});
  Groups.append(Work);
  ASSERT_ZE(zeCommandListClose(Work));
  Queue Runner;
  for (int Run = 1; Run <= 3; ++Run) {
    ASSERT_ZE(Runner.execute(Work));
    ASSERT_ZE(Runner.wait());
    ASSERT_ZE(zeFenceReset(Runner.Fence));
    Groups.check(Run);
  }
}

} // namespace
} // namespace zep::test
