//===- Queues.cpp - Tests for queues, events and host tasks ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

#include <future>
#include <thread>

static bool isComplete(const sycl::event &Event) {
  return Event.get_info<info::event::command_execution_status>() ==
         info::event_command_status::complete;
}

TEST(Queues, EventsOrderTwoQueuesAndTheHost) {
  using Time = std::array<uint64_t, 3>;
  constexpr size_t N = 1 << 14;
  sycl::property::queue::enable_profiling Profiling;
  sycl::queue A(Profiling);
  sycl::queue B(A.get_context(), A.get_device(), {Profiling, InOrder});
  Array<unsigned> Data(N, A);
  unsigned *P = Data.get();
  auto Spin = [](unsigned Value) {
    for (int I = 0; I < 2000; ++I)
      Value = Value * 1664525U + (Value >> 7) + 1;
    return Value;
  };
  sycl::event First =
      A.parallel_for(sycl::range{N}, [=](sycl::id<1> I) { P[I] = Spin(I); });
  sycl::event Second =
      B.parallel_for(sycl::range{N}, First, [=](sycl::id<1> I) { P[I] += 1; });
  sycl::event Host = A.submit([&](sycl::handler &H) {
    H.depends_on(Second);
    H.host_task([=] {
      for (size_t I = 0; I < N; ++I)
        P[I] ^= 0x55;
    });
  });
  sycl::event Last =
      B.parallel_for(sycl::range{N}, Host, [=](sycl::id<1> I) { P[I] *= 3; });
  A.ext_oneapi_submit_barrier({Last}).wait();
  EXPECT_TRUE(isComplete(Last));
  for (size_t I = 0; I < N; ++I)
    ASSERT_EQ(P[I], ((Spin(I) + 1) ^ 0x55) * 3);

  uint64_t PreviousEnd = 0;
  for (const sycl::event &Each : {First, Second, Last}) {
    auto [Submit, Start, End] =
        Time{Each.get_profiling_info<info::event_profiling::command_submit>(),
             Each.get_profiling_info<info::event_profiling::command_start>(),
             Each.get_profiling_info<info::event_profiling::command_end>()};
    ASSERT_LE(Submit, Start);
    ASSERT_LT(Start, End);
    ASSERT_LE(PreviousEnd, Start);
    PreviousEnd = End;
  }
}

TEST(Queues, InOrderNeedsNoEvents) {
  sycl::queue Q(InOrder);
  Array<int> Data(64, Q, sycl::usm::alloc::device);
  int Wanted = 0;
  for (int I = 0; I < 300; ++I) {
    update(Q, Data.get(), 64, -1, I);
    Wanted = I - Wanted;
  }
  EXPECT_TRUE(allAre(Data.read(), Wanted));
}

TEST(Queues, OutOfOrderKeepsEachChain) {
  constexpr size_t Chains = 7, N = 32;
  sycl::queue Q;
  Array<int> Data(Chains * N, Q, sycl::usm::alloc::device);
  std::vector<sycl::event> Ends(Chains);
  for (int Step = 0; Step < 10; ++Step)
    for (size_t I = 0; I < Chains; ++I)
      Ends[I] = update(Q, Data.get() + I * N, N, 2, Step % 2, {Ends[I]});
  update(Q, Data.get(), Chains * N, 1, 1000, Ends).wait();
  EXPECT_TRUE(allAre(Data.read(), 0b0101010101 + 1000));
}

TEST(Queues, ABarrierSeparatesAllCommands) {
  constexpr size_t Parts = 6, N = 32;
  sycl::queue Q;
  Array<int> Data(Parts * N, Q, sycl::usm::alloc::device);
  for (int Round = 0; Round < 3; ++Round) {
    for (size_t I = 0; I < Parts; ++I)
      update(Q, Data.get() + I * N, N, 1, 1);
    Q.ext_oneapi_submit_barrier();
    update(Q, Data.get(), Parts * N, 10, 0);
    Q.ext_oneapi_submit_barrier();
  }
  EXPECT_TRUE(allAre(Data.read(), 1110));
}

TEST(Queues, PollingSeesTheEnd) {
  sycl::queue Q;
  Array<int> Data(256, Q);
  for (sycl::event Done = update(Q, Data.get(), 256, 1, 2); !isComplete(Done);)
    std::this_thread::yield();
  EXPECT_EQ(Data[255], 2);
  update(Q, Data.get(), 256, 1, 2);
  while (!Q.ext_oneapi_empty())
    std::this_thread::yield();
  EXPECT_EQ(Data[255], 4);
}

TEST(Queues, AnEventOutlivesItsQueue) {
  sycl::queue Q;
  Array<int> Data(16, Q);
  sycl::event Done;
  {
    sycl::queue Brief(Q.get_context(), Q.get_device());
    Done = update(Brief, Data.get(), 16, 1, 8);
  }
  update(Q, Data.get(), 16, 2, 0, {Done}).wait();
  EXPECT_EQ(Data[15], 16);
}

TEST(Queues, AHostTaskHoldsOnlyItsDependents) {
  sycl::queue Q;
  Array<int> Held(1, Q, sycl::usm::alloc::host);
  Array<int> Free(1, Q, sycl::usm::alloc::host);
  std::promise<void> Gate;
  std::shared_future<void> Open = Gate.get_future();
  sycl::event Host = Q.submit([&](sycl::handler &H) {
    H.host_task([Open, Ptr = Held.get()] {
      Open.wait();
      *Ptr = 5;
    });
  });
  sycl::event After = update(Q, Held.get(), 1, 2, 0, {Host});
  update(Q, Free.get(), 1, 1, 3).wait();
  bool WasHeld = !isComplete(After);
  Gate.set_value();
  Q.wait();
  EXPECT_TRUE(WasHeld);
  EXPECT_EQ(Free[0], 3);
  EXPECT_EQ(Held[0], 10);
}

TEST(Queues, AHostTaskUsesAnAccessor) {
  sycl::queue Q;
  sycl::buffer<int> Data(50);
  update(Q, Data, 0, 2);
  Q.submit([&](sycl::handler &H) {
    sycl::accessor A(Data, H, sycl::read_write_host_task);
    H.host_task([=] {
      for (int &Value : A)
        Value += 5;
    });
  });
  update(Q, Data, 3, 0);
  EXPECT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), 21));
}

TEST(Queues, ThreadsShareOne) {
  constexpr size_t Threads = 4, N = 16;
  for (sycl::queue Q : {sycl::queue(), sycl::queue(InOrder)}) {
    Array<int> Data(Threads * N, Q, sycl::usm::alloc::device);
    std::vector<std::future<void>> Running(Threads);
    for (size_t T = 0; T < Threads; ++T)
      Running[T] = std::async(std::launch::async, [&, T] {
        sycl::event Last;
        for (int I = 0; I < 100; ++I) {
          Last = update(Q, Data.get() + T * N, N, 1, 1, {Last});
          if (I % 33 == 0)
            Last.wait();
        }
      });
    for (std::future<void> &Each : Running)
      Each.get();
    ASSERT_TRUE(allAre(Data.read(), 100));
  }
}

TEST(Queues, TagsTimeAQueueWithoutProfiling) {
  sycl::queue Q(InOrder);
  Array<int> Data(1 << 16, Q);
  sycl::event Before = experimental::submit_profiling_tag(Q);
  update(Q, Data.get(), 1 << 16, 1, 1);
  sycl::event After = experimental::submit_profiling_tag(Q);
  EXPECT_LT(Before.get_profiling_info<info::event_profiling::command_end>(),
            After.get_profiling_info<info::event_profiling::command_start>());
  Q.wait();
}
