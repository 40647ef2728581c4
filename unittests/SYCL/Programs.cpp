//===- Programs.cpp - Tests for bundles, constants and globals ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

using State = sycl::bundle_state;

struct Pair {
  int A;
  float B;
};
constexpr sycl::specialization_id<int> Multiplier(3);
constexpr sycl::specialization_id<Pair> Both(Pair{1, 0.5f});
class Specialized;
class Described;

static float specialize(sycl::queue &Q,
                        const std::function<void(sycl::handler &)> &Prepare) {
  Array<float> Got(1, Q);
  Q.submit([&](sycl::handler &H) {
     Prepare(H);
     H.single_task<Specialized>([Out = Got.get()](sycl::kernel_handler K) {
       Pair P = K.get_specialization_constant<Both>();
       *Out = K.get_specialization_constant<Multiplier>() * 100 + P.A + P.B;
     });
   }).wait();
  return Got[0];
}

TEST(Programs, AHandlerSetsConstants) {
  sycl::queue Q;
  EXPECT_EQ(specialize(Q, [](sycl::handler &) {}), 301.5f);
  for (int Value : {4, 5})
    ASSERT_EQ(specialize(Q,
                         [=](sycl::handler &H) {
                           H.set_specialization_constant<Multiplier>(Value);
                         }),
              Value * 100 + 1.5f);
}

TEST(Programs, ABundleIsBuiltOrCompiledAndLinked) {
  sycl::queue Q;
  auto Input = sycl::get_kernel_bundle<Specialized, State::input>(
      Q.get_context(), {Q.get_device()});
  EXPECT_TRUE(Input.native_specialization_constant());
  Input.set_specialization_constant<Multiplier>(7);
  Input.set_specialization_constant<Both>(Pair{20, 0.25f});
  auto Built = sycl::build(Input);
  EXPECT_EQ(specialize(Q, [&](auto &H) { H.use_kernel_bundle(Built); }),
            720.25f);

  Input.set_specialization_constant<Multiplier>(8);
  auto Linked = sycl::link(sycl::compile(Input));
  EXPECT_EQ(specialize(Q, [&](auto &H) { H.use_kernel_bundle(Linked); }),
            820.25f);
}

TEST(Programs, AKernelDescribesItself) {
  namespace specific = info::kernel_device_specific;
  sycl::queue Q;
  sycl::device Device = Q.get_device();
  auto Bundle = sycl::get_kernel_bundle<Described, State::executable>(
      Q.get_context(), {Device});
  sycl::kernel Kernel = Bundle.get_kernel<Described>();
  EXPECT_EQ(Kernel.get_info<specific::compile_work_group_size>(Device).size(),
            64);
  EXPECT_GE(Kernel.get_info<specific::work_group_size>(Device), 64);
  EXPECT_GE(Kernel.get_info<specific::max_num_sub_groups>(Device), 1);

  Array<int> Got(1, Q);
  auto Launch = [&](size_t GroupSize) {
    Q.submit([&](sycl::handler &H) {
       H.use_kernel_bundle(Bundle);
       H.parallel_for<Described>(
           sycl::nd_range<1>{64, GroupSize},
           [Out = Got.get()](sycl::nd_item<1> It)
               [[sycl::reqd_work_group_size(64)]] {
                 if (It.get_group().leader())
                   *Out = It.get_sub_group().get_max_local_range()[0];
               });
     }).wait();
  };
  Launch(64);
  EXPECT_EQ(Got[0], int(Kernel.get_info<specific::max_sub_group_size>(Device)));
  EXPECT_EQ(getThrown([&] { Launch(32); }).code(), sycl::errc::nd_range);
}

static experimental::device_global<int[4]> SharedTable;
static experimental::device_global<int> Tally, Step;
static experimental::device_global<int, decltype(experimental::properties{
                                            experimental::device_image_scope})>
    ImageCounter;

TEST(Programs, TwoKernelsShareADeviceGlobal) {
  sycl::queue Q(InOrder);
  int Values[4] = {1, 2, 3, 4};
  Q.single_task([] { SharedTable[0] += 10; });
  Q.copy(Values, SharedTable, 3, 1);
  Q.single_task([] { SharedTable[3] *= SharedTable[0]; });
  Q.copy(SharedTable, Values).wait();
  EXPECT_EQ(std::to_array(Values), (std::array{10, 1, 2, 30}));
}

TEST(Programs, LaunchesFollowTheSetUpOfDeviceGlobalsAtOnce) {
  sycl::queue Q;
  for (int I = 0; I < 20; ++I)
    Q.single_task([] {
      sycl::atomic_ref<int, sycl::memory_order::relaxed,
                       sycl::memory_scope::device>(Tally) += Step + 2;
    });
  Q.wait();
  int Value = 0;
  Q.copy(Tally, &Value).wait();
  EXPECT_EQ(Value, 40);
}

TEST(Programs, ADeviceGlobalLivesInItsImage) {
  sycl::queue Q(InOrder);
  int Value = 40;
  Q.copy(&Value, ImageCounter);
  for (int I = 0; I < 2; ++I)
    Q.single_task([] { ++ImageCounter.get(); });
  Q.copy(ImageCounter, &Value).wait();
  EXPECT_EQ(Value, 42);
}

// icpx defines these in every module, as they are not static.
using ImageScope =
    decltype(experimental::properties{experimental::device_image_scope});
experimental::device_global<int[2], ImageScope> WrittenFirst;
experimental::device_global<int, ImageScope> UsedFirst;

TEST(Programs, CopiesReachTheModuleThatUsesAGlobal) {
  sycl::queue Q(InOrder);
  int Values[2] = {41, 5};
  Q.copy(Values, WrittenFirst, 1, 0);
  Q.copy(Values + 1, WrittenFirst, 1, 1);
  auto Add = [&] { Q.single_task([] { WrittenFirst[0] += WrittenFirst[1]; }); };
  Add();
  Q.copy(WrittenFirst, Values).wait();
  EXPECT_EQ(std::to_array(Values), (std::array{46, 5}));
  Q.copy(Values, WrittenFirst, 1, 1);
  Add();
  Q.copy(WrittenFirst, Values).wait();
  EXPECT_EQ(std::to_array(Values), (std::array{92, 46}));

  Q.single_task([] { UsedFirst.get() += 3; });
  Q.copy(UsedFirst, Values).wait();
  EXPECT_EQ(Values[0], 3);
}
