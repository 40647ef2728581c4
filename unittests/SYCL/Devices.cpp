//===- Devices.cpp - Tests for one, several and split devices -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Common.h"

namespace intel = sycl::ext::intel::info::device;

template <typename... Keys> static void askAll(const sycl::device &Device) {
  EXPECT_NO_THROW((void(Device.get_info<Keys>()), ...));
}

TEST(Devices, EveryStandardQueryIsAnswered) {
  sycl::device Device;
  using namespace info::device;
  askAll<address_bits, aspects, atomic_fence_order_capabilities,
         atomic_fence_scope_capabilities, atomic_memory_order_capabilities,
         atomic_memory_scope_capabilities, backend_version, built_in_kernel_ids,
         double_fp_config, driver_version, error_correction_support, extensions,
         global_mem_cache_line_size, global_mem_cache_size,
         global_mem_cache_type, half_fp_config, host_unified_memory,
         image2d_max_width, image3d_max_depth, image_max_buffer_size,
         is_available, is_compiler_available, is_endian_little,
         is_linker_available, local_mem_type, max_clock_frequency,
         max_constant_args, max_constant_buffer_size, max_num_sub_groups,
         max_read_image_args, max_samplers, max_write_image_args,
         mem_base_addr_align, native_vector_width_half,
         partition_affinity_domains, partition_max_sub_devices,
         partition_properties, partition_type_affinity_domain,
         partition_type_property, preferred_vector_width_char,
         printf_buffer_size, profiling_timer_resolution, single_fp_config,
         sub_group_independent_forward_progress, vendor, version>(Device);
  EXPECT_EQ(Device.get_backend(), sycl::backend::ext_oneapi_level_zero);
  EXPECT_GE(Device.get_info<info::device::max_compute_units>(), 1);
  EXPECT_GE(Device.get_info<info::device::max_work_item_sizes<3>>()[2], 64);
  EXPECT_GE(Device.get_info<info::device::max_work_group_size>(), 64);
  EXPECT_GE(Device.get_info<info::device::local_mem_size>(), 32 << 10);
  EXPECT_GE(Device.get_info<info::device::max_parameter_size>(), 1024);
  EXPECT_LE(Device.get_info<info::device::max_mem_alloc_size>(),
            Device.get_info<info::device::global_mem_size>());
  EXPECT_TRUE(Device.has(sycl::aspect::queue_profiling));
  EXPECT_NE(Device.get_info<intel::uuid>(), (std::array<unsigned char, 16>{}));
}

TEST_F(Several, ABufferFollowsItsUsers) {
  std::vector<int> Values(5000, 1);
  {
    sycl::buffer<int> Data(Values.data(), Values.size()), Sum(Values.size());
    for (int I = 0; I < 6; ++I)
      update(Q[I % 2], Data, 2, I % 2);
    update(Q[1], Sum, 0, 0);
    addTo(Q[0], Sum, Data);
    addTo(Q[1], Sum, Data);
    addTo(Q[0], Data, Sum);
  }
  EXPECT_TRUE(allAre(Values, 3 * 0b1010101));
}

TEST_F(Several, EachWritesItsHalfOfABuffer) {
  std::vector<int> Values(1024, 1);
  {
    sycl::buffer<int> Whole(Values.data(), Values.size());
    sycl::buffer<int> Low(Whole, 0, 512), High(Whole, 512, 512);
    update(Q[0], Low, 1, 10);
    update(Q[1], High, 1, 20);
    update(Q[1], Whole, 2, 0);
    update(Q[0], High, 1, 1);
  }
  for (size_t I = 0; I < Values.size(); ++I)
    ASSERT_EQ(Values[I], I < 512 ? 22 : 43);
}

TEST_F(Several, PointersAreCopiedBetweenDevices) {
  constexpr size_t N = 300;
  Array<int> A(N, Q[0], sycl::usm::alloc::device);
  Array<int> B(N, Q[1], sycl::usm::alloc::device);
  Array<int> Host(N, Q[0], sycl::usm::alloc::host);
  EXPECT_EQ(sycl::get_pointer_device(B.get(), Q[0].get_context()),
            Q[1].get_device());
  sycl::event Copied =
      Q[0].copy(A.get(), B.get(), N, update(Q[0], A.get(), N, 1, 6));
  Copied = Q[1].copy(B.get(), Host.get(), N,
                     update(Q[1], B.get(), N, 7, 0, {Copied}));
  update(Q[1], Host.get(), N, 1, 1, {Copied}).wait();
  EXPECT_TRUE(allAre(Host.read(), 43));
}

TEST_F(Several, DoublesRunOnlyWhereTheyAreSupported) {
  for (sycl::queue &On : Q) {
    Array<double> Got(1, On);
    auto Launch = [&] {
      On.single_task([Out = Got.get()] {
          *Out = sycl::sqrt(*Out + 2.25);
        }).wait();
    };
    if (On.get_device().has(sycl::aspect::fp64)) {
      Launch();
      EXPECT_EQ(Got[0], 1.5);
    } else {
      EXPECT_EQ(getThrown(Launch).code(), sycl::errc::kernel_not_supported);
    }
  }
}

namespace {} // namespace

TEST_F(Tiles, ACardSplitsIntoThem) {
  EXPECT_EQ(Parts.size(), 2);
  EXPECT_EQ(Parts, split());
  EXPECT_EQ(Parts[1].get_info<info::device::parent_device>(), Card);
  EXPECT_EQ(Parts[1].get_info<info::device::partition_type_affinity_domain>(),
            info::partition_affinity_domain::numa);
  EXPECT_NE(Parts[0].get_info<intel::uuid>(), Parts[1].get_info<intel::uuid>());
  EXPECT_EQ(2 * Parts[0].get_info<intel::gpu_eu_count>(),
            Card.get_info<intel::gpu_eu_count>());
  EXPECT_EQ(Card.get_info<intel::pci_address>().size(),
            sizeof("0000:00:00.0") - 1);
  EXPECT_LE(Card.get_info<intel::free_memory>(),
            Card.get_info<info::device::global_mem_size>());
  EXPECT_TRUE(Card.ext_oneapi_architecture_is(
      experimental::architecture::intel_gpu_pvc));
}

TEST_F(Tiles, TheyWorkInTheContextOfTheirCard) {
  sycl::context Whole(Card);
  sycl::queue OnCard(Whole, Card);
  sycl::buffer<int> Data(128);
  Array<int> Pointer(128, OnCard, sycl::usm::alloc::device);
  update(OnCard, Data, 0, 1);
  for (const sycl::device &Tile : Parts) {
    sycl::queue Q(Whole, Tile, InOrder);
    update(Q, Data, 3, 0);
    Q.fill(Pointer.get(), 4, 128);
    update(Q, Pointer.get(), 128, 2, 0).wait();
  }
  EXPECT_TRUE(allAre(sycl::host_accessor(Data, sycl::read_only), 9));
  EXPECT_TRUE(allAre(Pointer.read(), 8));
}

TEST_F(Tiles, OneUsesTheMemoryOfItsPeer) {
  sycl::context Both(Parts);
  sycl::queue Q[] = {{Both, Parts[0]}, {Both, Parts[1]}};
  sycl::device User = Q[0].get_device(), Peer = Q[1].get_device();
  EXPECT_TRUE(User.ext_oneapi_can_access_peer(Peer));
  for (const sycl::device &Other : sycl::platform().get_devices())
    if (Other != Card)
      EXPECT_FALSE(User.ext_oneapi_can_access_peer(Other));
  Array<int> Data(64, Q[1], sycl::usm::alloc::device);
  User.ext_oneapi_enable_peer_access(Peer);
  update(Q[0], Data.get(), 64, 1, 5).wait();
  User.ext_oneapi_disable_peer_access(Peer);
  EXPECT_TRUE(allAre(Data.read(), 5));
  getThrown([&] { User.ext_oneapi_disable_peer_access(Peer); });
}
