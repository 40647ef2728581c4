//===- Common.h - What the SYCL tests share ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_UNITTESTS_SYCL_COMMON_H
#define OFFLOAD_UNITTESTS_SYCL_COMMON_H

#include <gtest/gtest.h>
#include <sycl/sycl.hpp>

#include <numeric>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;
namespace info = sycl::info;

inline const sycl::property::queue::in_order InOrder;

/// USM that starts as zeros.
template <typename T> class Array {
public:
  Array(size_t Count, sycl::queue &On,
        sycl::usm::alloc Kind = sycl::usm::alloc::shared)
      : On(On), Count(Count), Ptr(sycl::malloc<T>(Count, On, Kind)) {
    EXPECT_TRUE(Ptr);
    On.memset(Ptr, 0, Count * sizeof(T)).wait();
  }
  Array(const Array &) = delete;
  ~Array() { sycl::free(Ptr, On); }

  T *get() const { return Ptr; }
  T &operator[](size_t I) const { return Ptr[I]; }
  std::vector<T> read() {
    std::vector<T> Copy(Count);
    On.memcpy(Copy.data(), Ptr, Count * sizeof(T)).wait();
    return Copy;
  }

private:
  sycl::queue On;
  size_t Count;
  T *Ptr;
};

/// The exception that \p Body must throw.
inline sycl::exception getThrown(const std::function<void()> &Body) {
  try {
    Body();
  } catch (const sycl::exception &Thrown) {
    return Thrown;
  }
  throw std::logic_error("no SYCL exception was thrown");
}

/// A queue on a device that has images.
struct Images : testing::Test {
  void SetUp() override {
    if (!Q.get_device().has(sycl::aspect::ext_intel_legacy_image))
      GTEST_SKIP() << "the device has no images";
  }
  sycl::queue Q;
};

/// Queues on two devices of one context.
struct Several : testing::Test {
  void SetUp() override {
    std::vector<sycl::device> Devices = sycl::platform().get_devices();
    if (Devices.size() < 2)
      GTEST_SKIP() << "there is one device";
    sycl::context All(Devices);
    Q = {{All, Devices[0]}, {All, Devices[1]}};
  }
  std::vector<sycl::queue> Q;
};

/// For the profile max1550.
struct Tiles : testing::Test {
  void SetUp() override {
    if (Card.get_info<info::device::partition_max_sub_devices>() < 2)
      GTEST_SKIP() << "the device has no tiles";
    Parts = split();
  }
  std::vector<sycl::device> split() const {
    return Card.create_sub_devices<
        info::partition_property::partition_by_affinity_domain>(
        info::partition_affinity_domain::next_partitionable);
  }
  sycl::device Card;
  std::vector<sycl::device> Parts;
};

// Each kernel costs compile time, so most tests make do with these.

/// Each element becomes Old * Factor + Term.
inline sycl::event update(sycl::queue &Q, int *Data, size_t Count, int Factor,
                          int Term,
                          const std::vector<sycl::event> &After = {}) {
  return Q.parallel_for(sycl::range{Count}, After, [=](sycl::id<1> I) {
    Data[I] = Data[I] * Factor + Term;
  });
}

inline sycl::event update(sycl::queue &Q, sycl::buffer<int> &Data, int Factor,
                          int Term) {
  return Q.submit([&](sycl::handler &H) {
    sycl::accessor A(Data, H, sycl::read_write);
    H.parallel_for(Data.get_range(),
                   [=](sycl::id<1> I) { A[I] = A[I] * Factor + Term; });
  });
}

inline void addTo(sycl::queue &Q, sycl::buffer<int> &Sum,
                  sycl::buffer<int> &Term) {
  Q.submit([&](sycl::handler &H) {
    sycl::accessor To(Sum, H, sycl::read_write);
    sycl::accessor From(Term, H, sycl::read_only);
    H.parallel_for(Sum.get_range(), [=](sycl::id<1> I) { To[I] += From[I]; });
  });
}

inline bool allAre(const auto &Values, int Wanted) {
  return std::all_of(Values.begin(), Values.end(),
                     [=](int Value) { return Value == Wanted; });
}

#endif
