//===- OverlapTest.cpp - Calls while earlier commands run -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <thread>

namespace offload::test {
namespace {

using namespace std::chrono_literals;

/// Holds a queue up in a kernel, which unlike a host function the driver sees.
/// It lets go by itself after \p Limit, so a call that waits for it still ends.
class RunningKernel {
public:
  explicit RunningKernel(Session &On, std::chrono::milliseconds Limit = 30s)
      : Flag(On.upload(Ints{0}, OL_ALLOC_TYPE_HOST)) {
    EXPECT_OK(On.launch(On.getKernel("awaitFlag"), Flag));
    Keeper = std::thread([this, Limit, Asked = Ending.get_future()] {
      InTime = Asked.wait_for(Limit) == std::future_status::ready;
      std::atomic_ref<int>{*Flag}.store(1);
    });
  }
  ~RunningKernel() { end(); }

  /// Returns whether it was still held.
  bool end() {
    if (Keeper.joinable()) {
      Ending.set_value();
      Keeper.join();
    }
    return InTime;
  }

private:
  int *Flag;
  bool InTime = false;
  std::promise<void> Ending;
  std::thread Keeper;
};

DEVICE_SUITE(OverlapTest, OLX_FEATURE_SPIRV_IMAGES);

TEST_P(OverlapTest, CopiesReturnWhileAKernelRuns) {
  for (bool Pinned : {true, false})
    for (size_t Count : {2, 8 << 10, 256 << 10}) {
      SCOPED_TRACE((Pinned ? "pinned " : "pageable ") + std::to_string(Count));
      Ints Plain(2 * Count);
      std::fill_n(Plain.begin(), Count, 5);
      int *In = Pinned ? upload(Plain, OL_ALLOC_TYPE_HOST) : Plain.data();
      int *Out = In + Count, *There = upload(Ints(Count));
      for (bool Inward : {true, false}) {
        RunningKernel Held(*this);
        ASSERT_OK(Inward
                      ? olMemcpy(Queue, There, Device, In, Host, 4 * Count)
                      : olMemcpy(Queue, Out, Host, There, Device, 4 * Count));
        EXPECT_FALSE(isEmpty(Queue));
        ASSERT_TRUE(Held.end());
        ASSERT_OK(olSyncQueue(Queue));
      }
      EXPECT_EQ(Ints(Out, Out + Count), Ints(Count, 5));
    }
}

TEST_P(OverlapTest, RectanglesAndFillsOfPageableMemoryReturnToo) {
  int *There = upload(Ints{1, 2, 3, 4, 5});
  Ints Rows(4), Filled(3);
  // Drivers take no slice that is not a whole number of rows.
  olx_rect_t To{sizeof(To), Rows.data(), Host, 4, 8};
  olx_rect_t From{sizeof(From), There, Device, 8, 12};
  const int Seven = 7;
  RunningKernel Held(*this);
  ASSERT_OK(olxMemcpyRect(Queue, &To, &From, 4, 1, 2));
  ASSERT_OK(olMemFill(Queue, Filled.data(), 4, &Seven, 12));
  ASSERT_TRUE(Held.end());
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Rows, (Ints{1, 0, 4, 0}));
  EXPECT_EQ(Filled, Ints(3, 7));
}

TEST_P(OverlapTest, ACopyBehindAKernelLandsThoughNobodyWaits) {
  int *There = upload(Ints{3}), *Seen = upload(Ints{0}, OL_ALLOC_TYPE_HOST);
  int Plain = 0;
  RunningKernel Held(*this);
  ASSERT_OK(olMemcpy(Queue, &Plain, Host, There, Device, 4));
  Held.end();
  while (!std::atomic_ref<int>{Plain}.load())
    std::this_thread::sleep_for(1ms);
  ASSERT_OK(olMemcpy(Queue, Seen, Host, &Plain, Host, 4));
  EXPECT_EQ(read(Seen), 3);
}

TEST_P(OverlapTest, ACopyReadsWhatTheCopyBeforeItWroteToPageableMemory) {
  enum { Plain, Native, Replayed };
  for (int Way : {Plain, Replayed, Native})
    for (size_t Count : {1 << 10, 64 << 10}) {
      SCOPED_TRACE(std::to_string(Way) + " " + std::to_string(Count));
      int *Source = upload(Ints(Count)), *Result = upload(Ints{0});
      Ints Middle(Count);
      void *List = nullptr;
      if (Way == Native)
        ASSERT_OK(olxGetNativeQueue(Queue, &List));
      // A driver may wait in a copy that it gets behind the kernel.
      RunningKernel Held(*this, Way == Plain ? 30s : 100ms);
      if (Way == Replayed)
        ASSERT_OK(olxBeginRecording(Queue));
      for (int Value : {1, 2}) {
        ASSERT_OK(olMemFill(Queue, Source, 4, &Value, 4 * Count));
        ASSERT_OK(
            olMemcpy(Queue, Middle.data(), Host, Source, Device, 4 * Count));
      }
      ASSERT_OK(olMemcpy(Queue, Result, Device, &Middle[100], Host, 4));
      if (Way == Replayed) {
        olx_recording_handle_t Recorded = nullptr;
        ASSERT_OK(olxEndRecording(Queue, &Recorded));
        ASSERT_OK(olxReplay(Queue, Recorded));
        ASSERT_OK(olxDestroyRecording(Recorded));
      }
      Held.end();
      EXPECT_EQ(read(Result), 2);
    }
}

TEST_P(OverlapTest, FillsKeepTheirPatternsWhileOtherThreadsWait) {
  constexpr int Fills = 32, Words = 64;
  int *Data = upload(Ints(size_t(Fills) * Words), OL_ALLOC_TYPE_HOST);
  for (int Round = 0; Round < 3; ++Round) {
    auto Fill = [&](int First, int End) {
      for (ptrdiff_t I = First; I < End; ++I) {
        int Pattern[] = {Round * Fills + int(I), 1, 2, 3};
        ASSERT_OK(olMemFill(Queue, Data + I * Words, sizeof(Pattern), Pattern,
                            sizeof(int) * Words));
      }
    };
    auto Wait = [&] { EXPECT_OK(olSyncQueue(Queue)); };
    RunningKernel First(*this);
    std::future<void> Waiters[] = {std::async(std::launch::async, Wait),
                                   std::async(std::launch::async, Wait)};
    std::this_thread::sleep_for(20ms);
    // These come during the wait, and run after its end.
    RunningKernel Second(*this);
    Fill(0, Fills / 2);
    ol_event_handle_t Half = makeEvent(Queue);
    EXPECT_FALSE(isComplete(Half));
    EXPECT_TRUE(First.end());
    // A thread that came late waits for the second kernel as well.
    Waiters[0].wait_for(1s);
    Fill(Fills / 2, Fills);
    EXPECT_TRUE(Second.end());
    ASSERT_OK(olSyncQueue(Queue));
    for (ptrdiff_t I = 0; I < Fills; ++I)
      EXPECT_EQ(Data[I * Words], Round * Fills + I);
  }
}

TEST_P(OverlapTest, AnEventThatIsMadeDuringAWaitCoversTheSameWork) {
  RunningKernel Held(*this);
  std::jthread Waiter([&] { EXPECT_OK(olSyncQueue(Queue)); });
  std::this_thread::sleep_for(20ms);
  ol_event_handle_t Event = makeEvent(Queue);
  EXPECT_FALSE(isComplete(Event));
  EXPECT_TRUE(Held.end());
  EXPECT_OK(olSyncEvent(Event));
}

// Strict mode, or the heap of Intel's driver, shows an event that is used again
// while it points to a destroyed list.
TEST_P(OverlapTest, EventsAreUsedAgainAfterTheirQueuesAreGone) {
  // More than the runtime keeps for reuse.
  std::vector<ol_queue_handle_t> Queues(16);
  int *Data = upload(Ints{0});
  const ol_kernel_launch_size_args_t Sizes = items();
  AddArguments Arguments{Data, 1};
  for (int Round = 0; Round < 3; ++Round) {
    for (ol_queue_handle_t &Own : Queues) {
      ol_event_handle_t Event = nullptr;
      ASSERT_OK(olCreateQueue(Device, &Own));
      ASSERT_OK(olLaunchKernel(Own, Device, getKernel("add"), &Arguments,
                               sizeof(Arguments), &Sizes));
      ASSERT_OK(olCreateEvent(Own, &Event));
      ASSERT_OK(olSyncQueue(Own));
      ASSERT_OK(olDestroyEvent(Event));
    }
    for (ol_queue_handle_t Own : Queues)
      ASSERT_OK(olDestroyQueue(Own));
  }
  EXPECT_EQ(read(Data), 48);
}

} // namespace
} // namespace offload::test
