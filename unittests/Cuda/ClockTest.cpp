//===- ClockTest.cpp - Times from CUDA's events ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaClock.h"
#include "Helpers.h"

#include <deque>

namespace zep::cuda {
namespace {

using namespace std::chrono_literals;

/// Nanoseconds on a GPU that this file stands in for.
int64_t PretendedTime = 0;

/// An event is its time. This program's copy of the functions is not the
/// driver's.
void pretendLibCuda() {
  static std::deque<int64_t> Events;
  constexpr auto Succeed = [](auto...) { return Status::Success; };
  cuStreamCreate.Raw = Succeed;
  cuEventSynchronize.Raw = Succeed;
  cuEventDestroy.Raw = Succeed;
  cuEventCreate.Raw = [](CUevent *Out, unsigned) {
    *Out = reinterpret_cast<CUevent>(&Events.emplace_back());
    return Status::Success;
  };
  cuEventRecord.Raw = [](CUevent Event, CUstream) {
    *reinterpret_cast<int64_t *>(Event) = PretendedTime;
    return Status::Success;
  };
  cuEventElapsedTime.Raw = [](float *Milliseconds, CUevent From, CUevent To) {
    *Milliseconds = float(double(*reinterpret_cast<int64_t *>(To) -
                                 *reinterpret_cast<int64_t *>(From)) /
                          1e6);
    return Status::Success;
  };
}

TEST(ClockTest, TimesAgreeAfterAnHourWithoutAnAnchor) {
  pretendLibCuda();
  CudaClock Clock;
  auto Old = cantFail(Clock.anchor(0s));
  // A kernel ends after an hour, and the next command starts 30 us later.
  int64_t End = PretendedTime += 3'600'000'100'000;
  int64_t Start = End + 30'000;
  PretendedTime += 1'000'000;
  auto New = cantFail(Clock.anchor(0s));
  uint64_t Ended =
      cantFail(Clock.timeOf(reinterpret_cast<CUevent>(&End), *Old));
  uint64_t Started = cantFail(New->timeOf(reinterpret_cast<CUevent>(&Start)));
  EXPECT_NEAR(double(int64_t(Started - Ended)), 30'000, 10);
}

TEST(ClockTest, ALongKernelEndsBeforeTheNextCommandStarts) {
  using namespace test;
  if (!session().isGPU())
    GTEST_SKIP() << "only the CUDA back end measures from anchors";
  Buffer<int> Flag(1, Memory::Host);
  test::Module Code("cuda/Limits-O2.spv");
  test::Kernel Await(Code, "await_flag");
  Await.setArguments(Flag);
  ASSERT_ZE(zeKernelSetGroupSize(Await.get(), 1, 1, 1));
  Events Timed(2, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
  List Work;
  ASSERT_ZE(Work.launch(Await, {.Signal = Timed[0]}));
  ASSERT_EQ(Work.wait(2500 * Millisecond), ZE_RESULT_NOT_READY);
  std::atomic_ref<int>(*Flag.get()).store(1);
  ASSERT_ZE(Work.wait());
  // Its anchor is later than the first kernel's end.
  ASSERT_ZE(Work.launch(Await, {.Signal = Timed[1]}));
  ASSERT_ZE(Work.wait());

  ze_kernel_timestamp_result_t Long{}, Next{};
  ASSERT_ZE(zeEventQueryKernelTimestamp(Timed[0], &Long));
  ASSERT_ZE(zeEventQueryKernelTimestamp(Timed[1], &Next));
  const ze_device_properties_t &Facts = session().Properties;
  auto Between = [&](uint64_t First, uint64_t Second) {
    return std::chrono::nanoseconds(
        lowBits(Second - First, Facts.kernelTimestampValidBits) *
        Facts.timerResolution);
  };
  EXPECT_GT(Between(Long.global.kernelStart, Long.global.kernelEnd), 2s);
  EXPECT_LT(Between(Long.global.kernelStart, Long.global.kernelEnd), 60s);
  // An end after that start would show as nearly a whole turn.
  EXPECT_LT(Between(Long.global.kernelEnd, Next.global.kernelStart), 60s);
}

} // namespace
} // namespace zep::cuda
