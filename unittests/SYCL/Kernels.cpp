//===- Kernels.cpp - Tests for launches and device code -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Native.h"

#include <cmath>
#include <complex>

TEST(Kernels, LocalAccessorsAStructAndAnOffset) {
  struct Scale {
    char Tag;
    long Factor;
    short Term;
  } S{'x', 3, 7};
  constexpr size_t N = 256, G = 32;
  sycl::queue Q;
  Array<long> Data(N, Q);
  long *Out = Data.get();
  Q.submit([&](sycl::handler &H) {
     sycl::local_accessor<char> Small(G, H);
     sycl::local_accessor<long> Big(G, H);
     H.parallel_for(sycl::nd_range<1>{N, G}, [=](sycl::nd_item<1> It) {
       size_t L = It.get_local_id(0), I = It.get_global_id(0);
       Small[L] = char(L);
       Big[L] = I * S.Factor + S.Term;
       sycl::group_barrier(It.get_group());
       Out[I] = Big[G - 1 - L] + Small[(L + 1) % G] + S.Tag;
     });
   }).wait();
  for (size_t I = 0; I < N; ++I) {
    size_t L = I % G;
    ASSERT_EQ(Out[I], long((I - L + G - 1 - L) * 3 + 7 + (L + 1) % G + 'x'));
  }
  Q.fill(Out, -1L, N).wait();
  // Offsets are deprecated in SYCL 2020, but still a part of it.
  Q.parallel_for(sycl::nd_range<1>{64, G, 128}, [=](sycl::nd_item<1> It) {
     Out[It.get_global_id(0)] = It.get_global_id(0);
   }).wait();
  for (size_t I = 0; I < N; ++I)
    ASSERT_EQ(Out[I], I - 128 < 64 ? long(I) : -1);
}

TEST(Kernels, ThreeDimensionsKeepTheirOrder) {
  sycl::queue Q;
  Array<int> Data(4 * 6 * 10, Q);
  Q.parallel_for(sycl::nd_range<3>({4, 6, 10}, {2, 3, 5}),
                 [Out = Data.get()](sycl::nd_item<3> It) {
                   Out[It.get_global_linear_id()] =
                       It.get_group_linear_id() * 100 +
                       It.get_local_linear_id();
                 })
      .wait();
  for (int I = 0; I < 240; ++I) {
    int Z = I / 60, Y = I / 10 % 6, X = I % 10;
    ASSERT_EQ(Data[I], (Z / 2 * 4 + Y / 3 * 2 + X / 5) * 100 + Z % 2 * 15 +
                           Y % 3 * 5 + X % 5);
  }
}

TEST(Kernels, AnEmptyRangeStillOrders) {
  sycl::queue Q;
  Array<int> Data(1, Q);
  update(Q, Data.get(), 0, 0, 9, {update(Q, Data.get(), 1, 1, 1)}).wait();
  EXPECT_EQ(Data[0], 1);
}

TEST(Kernels, Reductions) {
  constexpr size_t N = 4096;
  sycl::queue Q;
  Array<int> Sum(2, Q);
  Array<float> Half(1, Q);
  Sum[0] = 10;
  Q.parallel_for(sycl::range{N}, sycl::reduction(Sum.get(), sycl::plus<>()),
                 [](sycl::id<1> I, auto &R) { R += int(I); })
      .wait();
  EXPECT_EQ(Sum[0], 10 + int(N * (N - 1) / 2));

  int Max = 0;
  {
    sycl::buffer<int> Result(&Max, 1);
    Q.submit([&](sycl::handler &H) {
      H.parallel_for(
          sycl::range{N}, sycl::reduction(Result, H, sycl::maximum<>()),
          [](sycl::id<1> I, auto &R) { R.combine(int(I) * 7 % 1001); });
    });
  }
  EXPECT_EQ(Max, 994);

  Q.parallel_for(sycl::nd_range<1>{N, 64},
                 sycl::reduction(Sum.get() + 1, sycl::plus<>()),
                 sycl::reduction(Half.get(), sycl::plus<>()),
                 [](sycl::nd_item<1>, auto &A, auto &B) { A += 2, B += 0.5f; })
      .wait();
  EXPECT_EQ(Sum[1], int(2 * N));
  EXPECT_EQ(Half[0], 0.5f * N);
}

TEST(Kernels, GroupAlgorithms) {
  constexpr int N = 128, G = 64;
  sycl::queue Q;
  Array<std::array<int, 6>> Got(N, Q);
  Array<int> Values(200, Q), Scanned(200, Q);
  std::iota(Values.get(), Values.get() + 200, 1);
  Q.parallel_for(sycl::nd_range<1>{N, G}, [Out = Got.get(), In = Values.get(),
                                           Scan = Scanned.get()](
                                              sycl::nd_item<1> It) {
     sycl::group<1> All = It.get_group();
     int I = It.get_global_id(0);
     Out[I] = {sycl::reduce_over_group(All, I, sycl::plus<>()),
               sycl::exclusive_scan_over_group(All, 2, sycl::plus<>()),
               sycl::inclusive_scan_over_group(All, -I, sycl::minimum<>()),
               sycl::group_broadcast(All, I, 5),
               sycl::any_of_group(All, I == 3) +
                   2 * sycl::all_of_group(All, I >= G),
               sycl::joint_reduce(All, In, In + 200, sycl::plus<>())};
     if (All.get_group_id(0) == 0)
       sycl::joint_inclusive_scan(All, In, In + 200, Scan, sycl::plus<>());
   }).wait();
  for (int I = 0; I < N; ++I) {
    int First = I / G * G;
    ASSERT_EQ(Got[I], (std::array{First * G + G * (G - 1) / 2, I % G * 2, -I,
                                  First + 5, First ? 2 : 1, 20100}));
  }
  for (int I = 0; I < 200; ++I)
    ASSERT_EQ(Scanned[I], (I + 1) * (I + 2) / 2);
}

TEST(Kernels, ASubGroupHasAtLeast16Items) {
  sycl::queue Q;
  Array<int> Sums(64, Q);
  Q.parallel_for(sycl::nd_range<1>{64, 64}, [Out = Sums.get()](
                                                sycl::nd_item<1> It) {
     Out[It.get_global_id(0)] =
         sycl::reduce_over_group(It.get_sub_group(), 1, sycl::plus<>());
   }).wait();
  // Intel's compiler chooses between the two.
  EXPECT_TRUE(allAre(Sums.read(), 32) ||
              (Q.get_device().is_gpu() && allAre(Sums.read(), 16)));
}

TEST(Kernels, SubGroupAlgorithms) {
  constexpr int N = 64;
  sycl::queue Q;
  Array<std::array<int, 7>> Got(N, Q);
  Q.parallel_for(sycl::nd_range<1>{N, N}, [Out =
                                               Got.get()](sycl::nd_item<1> It) {
     sycl::sub_group Lanes = It.get_sub_group();
     int I = It.get_global_id(0);
     Out[I] = {int(Lanes.get_local_linear_range()),
               sycl::reduce_over_group(Lanes, I, sycl::plus<>()),
               sycl::select_from_group(Lanes, I, 0),
               sycl::permute_group_by_xor(Lanes, I, 1),
               sycl::shift_group_left(Lanes, I),
               sycl::shift_group_right(Lanes, I),
               int(sycl::ext::oneapi::group_ballot(Lanes, I % 2).count())};
   }).wait();
  for (int I = 0; I < N; ++I) {
    auto [Size, Sum, Head, Pair, Left, Right, Odd] = Got[I];
    ASSERT_TRUE(std::ranges::count(
        Q.get_device().get_info<info::device::sub_group_sizes>(), Size));
    ASSERT_EQ(Head, I / Size * Size);
    ASSERT_EQ(Pair, (I ^ 1));
    ASSERT_EQ(Odd, Size / 2);
    ASSERT_EQ(Sum, Head * Size + Size * (Size - 1) / 2);
    ASSERT_TRUE(Left == I + 1 || I - Head == Size - 1);
    ASSERT_TRUE(Right == I - 1 || I == Head);
  }
}

template <typename T>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed,
                                sycl::memory_scope::device>;

TEST(Kernels, Atomics) {
  struct Totals {
    int Count, Max, Swapped, Groups;
    unsigned Bits;
    float Real, Min;
    long Wide;
  };
  constexpr int N = 1024;
  sycl::queue Q;
  Array<Totals> Got(1, Q);
  Q.submit([&](sycl::handler &H) {
     sycl::local_accessor<int> Local(1, H);
     H.parallel_for(sycl::nd_range<1>{N, 32}, [=, T = Got.get()](
                                                  sycl::nd_item<1> It) {
       int I = It.get_global_id(0);
       ++Atomic<int>(T->Count);
       Atomic<int>(T->Max).fetch_max(I);
       Atomic<unsigned>(T->Bits) |= 1U << I % 20;
       Atomic<float>(T->Real) += 0.25f;
       Atomic<float>(T->Min).fetch_min(float(-I));
       Atomic<long>(T->Wide) += 1L << 33;
       Atomic<int> Swapped(T->Swapped);
       for (int Old = Swapped; !Swapped.compare_exchange_weak(Old, Old + 3);)
         ;
       if (It.get_group().leader())
         Local[0] = 0;
       sycl::group_barrier(It.get_group());
       sycl::atomic_ref<int, sycl::memory_order::acq_rel,
                        sycl::memory_scope::work_group,
                        sycl::access::address_space::local_space>
           Shared(Local[0]);
       if (++Shared == 32)
         ++Atomic<int>(T->Groups);
       sycl::atomic_fence(sycl::memory_order::seq_cst,
                          sycl::memory_scope::device);
     });
   }).wait();
  Totals T = Got[0];
  EXPECT_EQ(T.Count, N);
  EXPECT_EQ(T.Max, N - 1);
  EXPECT_EQ(T.Swapped, 3 * N);
  EXPECT_EQ(T.Groups, 32);
  EXPECT_EQ(T.Bits, 0xfffff);
  EXPECT_EQ(T.Real, 256);
  EXPECT_EQ(T.Min, 1 - N);
  EXPECT_EQ(T.Wide, long(N) << 33);
}

TEST(Kernels, HierarchicalParallelism) {
  sycl::queue Q;
  Array<int> Got(4, Q);
  Q.submit([&](sycl::handler &H) {
     H.parallel_for_work_group(
         sycl::range(4), sycl::range(8), [Out = Got.get()](sycl::group<1> G) {
           int Parts[8];
           G.parallel_for_work_item([&](sycl::h_item<1> It) {
             Parts[It.get_local_id(0)] = It.get_global_id(0);
           });
           Out[G.get_group_id(0)] = std::accumulate(Parts, Parts + 8, 0);
         });
   }).wait();
  EXPECT_EQ(Got.read(), (std::vector{28, 92, 156, 220}));
}

TEST(Kernels, Mathematics) {
  sycl::queue Q;
  Array<float> Got(8, Q);
  Got[0] = 0.5f;
  Q.single_task([Out = Got.get()] {
     float X = Out[0];
     sycl::float4 V =
         sycl::fma(sycl::float4(X), sycl::float4(1, 2, 3, 4), sycl::float4(1));
     Out[1] = sycl::sin(X) + sycl::pow(X, 3.f);
     Out[2] = std::exp(X) + std::hypot(X, X);
     Out[3] = sycl::dot(V, sycl::float4(V.swizzle<3, 2, 1, 0>()));
     Out[4] = std::abs(std::complex<float>(X, 2) * std::complex<float>(3, X));
     Out[5] = sycl::half(X) * sycl::half(3);
     Out[6] = sycl::ext::oneapi::bfloat16(X + 1);
     Out[7] = sycl::popcount(sycl::bit_cast<unsigned>(X));
   }).wait();
  const float Wanted[] = {0.5f,      0.604426f, 2.355828f, 19,
                          6.269968f, 1.5f,      1.5f,      6};
  for (size_t I = 0; I < 8; ++I)
    ASSERT_LT(std::abs(Got[I] - Wanted[I]), 1e-4f);
}

TEST(Kernels, LocalMemoryOfTheExtensions) {
  constexpr size_t G = 16;
  sycl::queue Q;
  Array<int> Got(G, Q);
  experimental::launch_config Config(
      sycl::nd_range<1>{G, G},
      experimental::properties{
          experimental::work_group_scratch_size(G * sizeof(int))});
  experimental::nd_launch(Q, Config, [Out = Got.get()](sycl::nd_item<1> It) {
    size_t L = It.get_local_id(0);
    auto *Sized =
        static_cast<int *>(experimental::get_work_group_scratch_memory());
    auto &Fixed =
        *sycl::ext::oneapi::group_local_memory<int[G]>(It.get_group());
    Sized[L] = L;
    Fixed[L] += 100 * L;
    sycl::group_barrier(It.get_group());
    Out[L] = Sized[G - 1 - L] + Fixed[(L + 1) % G];
  });
  Q.wait();
  for (size_t L = 0; L < G; ++L)
    ASSERT_EQ(Got[L], G - 1 - L + 100 * ((L + 1) % G));
}

class Cooperative;

TEST(Kernels, GroupsCooperateOrTheDeviceSaysSo) {
  constexpr size_t G = 32;
  sycl::queue Q;
  sycl::kernel Kernel =
      sycl::get_kernel_bundle<Cooperative, sycl::bundle_state::executable>(
          Q.get_context(), {Q.get_device()})
          .get_kernel<Cooperative>();
  size_t Groups = Kernel.ext_oneapi_get_info<
      experimental::info::kernel_queue_specific::max_num_work_groups>(
      Q, sycl::range(G), 0);
  EXPECT_GE(Groups, 1);
  size_t N = std::min<size_t>(Groups, 8) * G;
  Array<int> Data(2 * N, Q);
  auto Launch = [&] {
    Q.parallel_for<Cooperative>(
         sycl::nd_range<1>{N, G},
         experimental::properties{experimental::use_root_sync},
         [=, Out = Data.get()](sycl::nd_item<1> It) {
           size_t I = It.get_global_id(0);
           Out[I] = I;
           sycl::group_barrier(It.ext_oneapi_get_root_group());
           Out[N + I] = Out[N - 1 - I];
         })
        .wait();
  };
  if (!findQueueGroup(
          Q.get_device(),
          ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS)) {
    EXPECT_TRUE(std::strstr(getThrown(Launch).what(), "UNSUPPORTED_FEATURE"));
    return;
  }
  Launch();
  for (size_t I = 0; I < N; ++I)
    ASSERT_EQ(Data[N + I], int(N - 1 - I));
}

// test/SYCL/suite.test reads what this prints.
TEST(Output, AStreamAndPrintf) {
  sycl::queue Q;
  Q.submit([](sycl::handler &H) {
     sycl::stream Out(256, 64, H);
     H.single_task(
         [=] { Out << "stream " << 42 << ' ' << 1.5f << sycl::endl; });
   }).wait();
  Q.single_task([] { experimental::printf("printf %d\n", 43); }).wait();
}
