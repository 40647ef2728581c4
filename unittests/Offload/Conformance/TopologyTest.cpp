//===- TopologyTest.cpp - Properties, tiles and peers ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <algorithm>
#include <cstring>
#include <level_zero/ze_api.h>
#include <set>

namespace offload::test {
namespace {

DEVICE_SUITE(TopologyTest, std::nullopt);
DEVICE_SUITE(NativeFactsTest, OLX_FEATURE_NATIVE_HANDLES);

TEST_P(NativeFactsTest, PropertiesAreTheDrivers) {
  olx_device_properties_t Facts = getProperties(Device);
  auto *Native = ze_device_handle_t(getNativeDevice(Device).Device);
  ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  ASSERT_FALSE(DRIVER(zeDeviceGetProperties)(Native, &Core));
  EXPECT_TRUE(std::ranges::equal(Facts.UUID, Core.uuid.id));
  EXPECT_EQ(Facts.ModelID, Core.deviceId);
  EXPECT_EQ(Facts.NumSlices, Core.numSlices);
  EXPECT_EQ(Facts.SubslicesPerSlice, Core.numSubslicesPerSlice);
  EXPECT_EQ(Facts.EUsPerSubslice, Core.numEUsPerSubslice);
  EXPECT_EQ(Facts.ThreadsPerEU, Core.numThreadsPerEU);
  EXPECT_EQ(Facts.SIMDWidth, Core.physicalEUSimdWidth);
  EXPECT_GT(Facts.NumEUs, 0U);
  EXPECT_LE(Facts.NumEUs,
            getInfo<uint32_t>(Device, OL_DEVICE_INFO_NUM_COMPUTE_UNITS));
  EXPECT_DOUBLE_EQ(Facts.TimerResolution * Core.timerResolution, 1e9);

  ze_device_compute_properties_t Compute{
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ASSERT_FALSE(DRIVER(zeDeviceGetComputeProperties)(Native, &Compute));
  ASSERT_EQ(Facts.NumSubGroupSizes, Compute.numSubGroupSizes);
  uint32_t *End = Facts.SubGroupSizes + Facts.NumSubGroupSizes;
  EXPECT_TRUE(std::equal(Facts.SubGroupSizes, End, Compute.subGroupSizes));
  olx_kernel_info_t Kernel{sizeof(Kernel)};
  ASSERT_OK(olxGetKernelInfo(getKernel("add"), &Kernel));
  EXPECT_NE(std::find(Facts.SubGroupSizes, End, Kernel.SubGroupSize), End);

  ze_pci_ext_properties_t PCI{ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  if (has(Device, OLX_FEATURE_PCI_ADDRESS))
    ASSERT_FALSE(DRIVER(zeDevicePciGetPropertiesExt)(Native, &PCI));
  EXPECT_EQ(std::tie(Facts.PCIDomain, Facts.PCIBus, Facts.PCIDevice,
                     Facts.PCIFunction),
            std::tie(PCI.address.domain, PCI.address.bus, PCI.address.device,
                     PCI.address.function));
}

TEST_P(TopologyTest, OnlyWhatACallerKnowsOfThePropertiesIsWritten) {
  olx_device_properties_t Facts;
  memset(&Facts, 0xff, sizeof(Facts));
  Facts.StructSize = offsetof(olx_device_properties_t, PCIDomain);
  ASSERT_OK(olxGetDeviceProperties(Device, &Facts));
  EXPECT_TRUE(std::ranges::equal(Facts.UUID, getProperties(Device).UUID));
  EXPECT_EQ(Facts.PCIDomain, UINT32_MAX);
  Facts.StructSize = 0;
  EXPECT_FAILS(olxGetDeviceProperties(Device, &Facts), INVALID_SIZE);
}

TEST_P(TopologyTest, TilesDivideTheirCard) {
  std::vector<ol_device_handle_t> Tiles = listDevices(Device);
  EXPECT_EQ(listDevices(Device), Tiles);
  olx_device_properties_t Card = getProperties(Device);
  std::set<std::string> Ids = {getText(Device, OL_DEVICE_INFO_UID)};
  uint32_t EUs = 0;
  for (ol_device_handle_t Tile : Tiles) {
    olx_device_properties_t Facts = getProperties(Tile);
    EXPECT_EQ(Facts.Parent, Device);
    EXPECT_EQ(Facts.PCIBus, Card.PCIBus);
    EXPECT_EQ(getInfo<void *>(Tile, OL_DEVICE_INFO_PLATFORM),
              getInfo<void *>(Device, OL_DEVICE_INFO_PLATFORM));
    EXPECT_TRUE(Ids.insert(getText(Tile, OL_DEVICE_INFO_UID)).second);
    EUs += Facts.NumEUs;
  }
  EXPECT_EQ(EUs, has(Device, OLX_FEATURE_SUB_DEVICES) ? Card.NumEUs : 0);
  EXPECT_EQ(std::ranges::count(listDevices(Card.Parent), Device),
            !isOnOwnContext(Device));
}

TEST_P(TopologyTest, FreeMemoryFallsWithAnAllocation) {
  uint64_t Before = 0, After = 0;
  if (!has(Device, OLX_FEATURE_FREE_MEMORY)) {
    EXPECT_FAILS(olxGetFreeMemory(Device, &Before), UNSUPPORTED,
                 "does not tell");
    return;
  }
  ASSERT_OK(olxTrimMemoryPools(Device));
  ASSERT_OK(olxGetFreeMemory(Device, &Before));
  EXPECT_GT(Before, 0U);
  EXPECT_LE(Before, getInfo<uint64_t>(Device, OL_DEVICE_INFO_GLOBAL_MEM_SIZE));
  // The host's memory is taken only when it is touched, and by anyone.
  if (getProperties(Device).IsIntegrated)
    return;
  allocateBytes(8 << 20);
  ASSERT_OK(olxGetFreeMemory(Device, &After));
  EXPECT_LE(After, Before - (4 << 20));
}

// The kernel finds the pointers in memory, so no driver sees them.
TEST_P(TopologyTest, KernelsReachThePresentAndFutureMemoryOfPeers) {
  std::set<ol_device_handle_t> All = {Device};
  for (ol_device_handle_t Listed : listDevices())
    All.insert(Listed);
  for (ol_device_handle_t Card : std::set(All))
    for (ol_device_handle_t Tile : listDevices(Card))
      All.insert(Tile);

  bool HasPeer = false;
  for (ol_device_handle_t Peer : All) {
    olx_peer_access_t Access = OLX_PEER_ACCESS_NONE;
    ASSERT_OK(olxGetPeerAccess(Device, Peer, &Access));
    if (Peer == Device || Peer == getProperties(Device).Parent)
      EXPECT_EQ(Access, OLX_PEER_ACCESS_ATOMIC);
    if (Access == OLX_PEER_ACCESS_NONE) {
      EXPECT_FAILS(olxEnablePeerAccess(Device, Peer), UNSUPPORTED,
                   "cannot access the memory of");
      continue;
    }
    if (Peer == Device)
      continue;
    HasPeer = true;
    Session There;
    There.enter(Peer);
    ASSERT_OK(olxTrimMemoryPools(Peer));
    int *Present = There.upload(Ints{1});
    ASSERT_OK(olxEnablePeerAccess(Device, Peer));
    int *Future = There.upload(Ints(1000, 2));
    uint64_t *Both = upload(std::vector{uint64_t(Present), uint64_t(Future)});
    ASSERT_OK(launch(getKernel("throughPointers"), Both, items(2)));
    ASSERT_OK(olSyncQueue(Queue));
    EXPECT_EQ(There.read(Present), 2);
    EXPECT_EQ(There.read(Future), 3);
    There.leave();
  }
  EXPECT_EQ(HasPeer, has(Device, OLX_FEATURE_PEER_ACCESS));
}

} // namespace
} // namespace offload::test
