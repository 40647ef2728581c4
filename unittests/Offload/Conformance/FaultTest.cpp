//===- FaultTest.cpp - What follows a kernel that faults ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <gmock/gmock.h>

#include <thread>
#include <unistd.h>

namespace offload::test {
namespace {

class FaultTest : public DeviceFixture {
protected:
  /// In a process of its own, \p Observe must end with the device's loss, and
  /// the process must then be able to shut down.
  void expectLossAfterFault(const std::function<ol_result_t()> &Observe) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    auto Run = [&] {
      // A hang fails the test.
      alarm(120);
      Data = upload(Ints(Count));
      Pinned = upload(Ints(Count), OL_ALLOC_TYPE_HOST);
      uint64_t *Nowhere = upload(std::vector<uint64_t>{0x100});
      // On the CPU, a stray address would end the process.
      ol_result_t Result =
          launch(isBundled(Device) ? getKernel("trap", load("Trap.spv"))
                                   : getKernel("throughPointers"),
                 Nowhere);
      if (!Result)
        Result = Observe();
      fputs(Result ? Result->Details : "no error", stderr);
      olShutDown();
      exit(0);
    };
    EXPECT_EXIT(
        Run(), testing::ExitedWithCode(0),
        testing::AllOf(testing::HasSubstr("DEVICE_LOST"),
                       testing::Not(testing::HasSubstr("strict: rule"))));
  }

  ol_result_t copyBack(ol_queue_handle_t On, int *To, size_t Size) {
    return olMemcpy(On, To, Host, Data, Device, Size);
  }

  static constexpr size_t Count = 64 << 10;
  int *Data = nullptr, *Pinned = nullptr;
};

FIXTURE_SUITE(FaultTest, OLX_FEATURE_SPIRV_IMAGES);

TEST_P(FaultTest, AWaitForCopiesBehindItEnds) {
  expectLossAfterFault([&] {
    static int Plain[Count];
    ol_result_t Result = copyBack(Queue, Pinned, sizeof(Plain));
    for (size_t Size : {sizeof(int), sizeof(Plain)})
      Result = Result ? Result : copyBack(Queue, Plain, Size);
    return Result ? Result : olSyncQueue(Queue);
  });
}

TEST_P(FaultTest, AnotherQueueThatWaitsForItEnds) {
  expectLossAfterFault([&] {
    ol_queue_handle_t Other = makeQueue();
    ol_event_handle_t Event = nullptr;
    ol_result_t Result = olCreateEvent(Queue, &Event);
    Result = Result ? Result : olWaitEvents(Other, &Event, 1);
    Result = Result ? Result : copyBack(Other, Pinned, sizeof(int) * Count);
    return Result ? Result : olSyncQueue(Other);
  });
}

TEST_P(FaultTest, PollingItsEventEnds) {
  expectLossAfterFault([&] {
    ol_event_handle_t Event = nullptr;
    ol_result_t Result = olCreateEvent(Queue, &Event);
    for (bool Done = false; !Result && !Done;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      Result =
          olGetEventInfo(Event, OL_EVENT_INFO_IS_COMPLETE, sizeof(Done), &Done);
    }
    return Result;
  });
}

} // namespace
} // namespace offload::test
