//===- USM.cpp - Tests for unified shared memory --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

TEST(USM, AllKindsWorkInAKernel) {
  constexpr size_t N = 1000; // Not a multiple of any usual group size.
  sycl::queue Q;
  float *A = sycl::malloc_host<float>(N, Q);
  float *B = sycl::malloc_device<float>(N, Q);
  float *C = sycl::aligned_alloc_shared<float>(4096, N, Q);
  int *Z = sycl::malloc_device<int>(N, Q);
  EXPECT_TRUE(A);
  EXPECT_TRUE(B);
  EXPECT_TRUE(C);
  EXPECT_TRUE(Z);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(C) % 4096, 0);
  std::iota(A, A + N, 0.f);
  sycl::event Fill = Q.fill(B, 2.5f, N), Set = Q.memset(Z, 1, N * sizeof(int));
  Q.parallel_for(sycl::range{N}, {Fill, Set}, [=](sycl::id<1> I) {
     C[I] = A[I] + B[I];
     Z[I] += int(I);
   }).wait();
  std::vector<int> Back(N);
  Q.memcpy(Back.data(), Z, N * sizeof(int)).wait();
  for (size_t I = 0; I < N; ++I) {
    ASSERT_EQ(C[I], float(I) + 2.5f);
    ASSERT_EQ(Back[I], 0x01010101 + int(I));
  }
  for (void *Ptr : std::initializer_list<void *>{A, B, C, Z})
    sycl::free(Ptr, Q);
}

TEST(USM, APointerTellsItsKindAndDevice) {
  using enum sycl::usm::alloc;
  sycl::queue Q;
  for (sycl::usm::alloc Kind : {host, device, shared}) {
    Array<int> Data(16, Q, Kind);
    ASSERT_EQ(sycl::get_pointer_type(Data.get() + 7, Q.get_context()), Kind);
    ASSERT_EQ(sycl::get_pointer_device(Data.get(), Q.get_context()),
              Q.get_device());
  }
  EXPECT_EQ(sycl::get_pointer_type(&Q, Q.get_context()), unknown);
}

TEST(USM, AnImpossibleAllocationIsNull) {
  sycl::queue Q;
  EXPECT_FALSE(sycl::malloc_device(size_t(1) << 60, Q));
  EXPECT_FALSE(sycl::malloc_host(size_t(1) << 60, Q));
}

TEST(USM, AFillTakesAnyPattern) {
  struct Odd {
    char Bytes[7];
  };
  sycl::queue Q;
  Array<char> Data(71, Q, sycl::usm::alloc::device);
  Q.fill(Data.get() + 1, Odd{{1, 2, 3, 4, 5, 6, 7}}, 10).wait();
  std::vector<char> Back = Data.read();
  for (size_t I = 0; I < Back.size(); ++I)
    ASSERT_EQ(Back[I], I ? char((I - 1) % 7 + 1) : 0);
}

TEST(USM, CopiesAndFillsInTwoDimensions) {
  constexpr size_t Pitch = 16, Rows = 8;
  sycl::queue Q(InOrder);
  Array<int> Data(Pitch * Rows, Q, sycl::usm::alloc::device);
  std::vector<int> Patch(3 * 2);
  std::iota(Patch.begin(), Patch.end(), 1);
  Q.ext_oneapi_fill2d(Data.get() + Pitch + 2, Pitch, -5, 6, 5);
  Q.ext_oneapi_copy2d(Patch.data(), 3, Data.get() + 2 * Pitch + 3, Pitch, 3, 2);
  std::vector<int> Back = Data.read();
  for (size_t Y = 0; Y < Rows; ++Y)
    for (size_t X = 0; X < Pitch; ++X)
      ASSERT_EQ(Back[Y * Pitch + X], Y - 2 < 2 && X - 3 < 3
                                         ? Patch[(Y - 2) * 3 + X - 3]
                                     : Y - 1 < 5 && X - 2 < 6 ? -5
                                                              : 0);
}

TEST(USM, HintsChangeNoResult) {
  constexpr size_t N = 4096, Bytes = N * sizeof(int);
  sycl::queue Q;
  Array<int> Data(N, Q);
  std::vector<int> Back(N);
  experimental::prepare_for_device_copy(Back.data(), Bytes, Q);
  sycl::event Advised =
      Q.mem_advise(Data.get(), Bytes, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY);
  sycl::event Fetched = Q.prefetch(Data.get(), Bytes, Advised);
  Q.memcpy(Back.data(), Data.get(), Bytes,
           update(Q, Data.get(), N, 1, 4, {Fetched}))
      .wait();
  experimental::release_from_device_copy(Back.data(), Q);
  EXPECT_TRUE(allAre(Back, 4));
}

TEST(USM, AKernelFollowsPointersInMemory) {
  sycl::queue Q(InOrder);
  Array<int> Leaf(1, Q, sycl::usm::alloc::device);
  Array<int *> Root(1, Q);
  Root[0] = Leaf.get();
  Q.single_task([Ptr = Root.get()] { **Ptr = 42; });
  EXPECT_EQ(Leaf.read()[0], 42);
}
