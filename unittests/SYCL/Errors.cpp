//===- Errors.cpp - Tests for exceptions ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// test/SYCL/suite.test reads the causes that these leave on stderr.
//
//===----------------------------------------------------------------------===//

#include "Common.h"

TEST(Errors, ABadGroupSizeThrows) {
  sycl::queue Q;
  Array<int> Got(1, Q);
  auto Launch = [&](size_t Items, size_t GroupSize) {
    Q.parallel_for(sycl::nd_range<1>{Items, GroupSize}, [Out = Got.get()](
                                                            sycl::nd_item<1>) {
       *Out = 1;
     }).wait();
  };
  size_t Large =
      2 * Q.get_device().get_info<info::device::max_work_group_size>();
  EXPECT_EQ(getThrown([&] { Launch(100, 32); }).code(), sycl::errc::nd_range);
  EXPECT_EQ(getThrown([&] { Launch(Large, Large); }).code(),
            sycl::errc::nd_range);
  EXPECT_EQ(Got[0], 0);
  Launch(1, 1);
  EXPECT_EQ(Got[0], 1);
}

TEST(Errors, TooMuchLocalMemoryThrows) {
  sycl::queue Q;
  getThrown([&] {
    Q.submit([](sycl::handler &H) {
      sycl::local_accessor<char> Huge(1 << 30, H);
      H.parallel_for(sycl::nd_range<1>{1, 1},
                     [=](sycl::nd_item<1>) { Huge[0] = 1; });
    });
  });
}

TEST(Errors, ACopyPastTheEndThrowsAndWritesNothing) {
  sycl::queue Q;
  Array<int> Data(4, Q, sycl::usm::alloc::device);
  std::vector<int> Long(1000, 1);
  getThrown([&] { Q.copy(Long.data(), Data.get(), Long.size()); });
  EXPECT_TRUE(allAre(Data.read(), 0));
}

SYCL_EXTERNAL int neverDefined(int);

TEST(Errors, AFailedBuildThrowsItsLog) {
  sycl::queue Q;
  Array<int> Got(1, Q);
  sycl::exception Thrown = getThrown([&] {
    Q.single_task([Out = Got.get()] {
#ifdef __SYCL_DEVICE_ONLY__
      *Out = neverDefined(*Out);
#else
      *Out = 0;
#endif
    });
  });
  EXPECT_EQ(Thrown.code(), sycl::errc::build);
  EXPECT_NE(std::string(Thrown.what()).find("neverDefined"), std::string::npos);
}

TEST(Errors, AHostTasksExceptionReachesTheHandler) {
  size_t Count = 0;
  sycl::queue Q(
      [&](const sycl::exception_list &List) { Count += List.size(); });
  Q.submit([](sycl::handler &H) {
    H.host_task([] { throw std::runtime_error("on purpose"); });
  });
  Q.wait_and_throw();
  EXPECT_EQ(Count, 1);
}

TEST(Errors, WhatIsUnsupportedSaysSo) {
  sycl::queue Q;
  EXPECT_FALSE(Q.get_device().has(sycl::aspect::ext_oneapi_virtual_mem));
  EXPECT_FALSE(Q.get_device().has(sycl::aspect::ext_oneapi_bindless_images));
  getThrown([&] {
    experimental::pitched_alloc_device(std::array<size_t, 1>().data(), 64, 4, 4,
                                       Q);
  });
}
