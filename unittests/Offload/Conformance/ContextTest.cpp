//===- ContextTest.cpp - An application's own contexts and memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Strict mode and the driver's list of leaks tell who destroyed what: to
// destroy a handle twice or never fails the run.
//
//===----------------------------------------------------------------------===//

#include "Conformance.h"

#include <level_zero/ze_api.h>

namespace offload::test {
namespace {

class ContextTest : public DeviceFixture {
protected:
  static ol_device_handle_t import(const olx_native_device_t &Native,
                                   olx_ownership_t Ownership) {
    ol_device_handle_t Imported = nullptr;
    EXPECT_OK(olxImportDevice(&Native, Ownership, &Imported));
    return Imported;
  }
  void *allocateNative(const olx_native_device_t &Native,
                       ol_alloc_type_t Kind = OL_ALLOC_TYPE_DEVICE) {
    const ze_device_mem_alloc_desc_t There{
        ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    const ze_host_mem_alloc_desc_t Here{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    auto *Context = ze_context_handle_t(Native.Context);
    auto *Owner = ze_device_handle_t(Native.Device);
    void *Ptr = nullptr;
    EXPECT_FALSE(
        Kind == OL_ALLOC_TYPE_HOST
            ? DRIVER(zeMemAllocHost)(Context, &Here, Size, 4, &Ptr)
        : Kind == OL_ALLOC_TYPE_DEVICE
            ? DRIVER(zeMemAllocDevice)(Context, &There, Size, 4, Owner, &Ptr)
            : DRIVER(zeMemAllocShared)(Context, &There, &Here, Size, 4, Owner,
                                       &Ptr));
    return Ptr;
  }
  bool isAllocated(const olx_native_device_t &Native, void *Ptr) {
    void *Start = nullptr;
    return !DRIVER(zeMemGetAddressRange)(ze_context_handle_t(Native.Context),
                                         Ptr, &Start, nullptr);
  }

  static constexpr size_t Size = 4096;
};
FIXTURE_SUITE(ContextTest, OLX_FEATURE_NATIVE_HANDLES);

TEST_P(ContextTest, ADevicesOwnHandlesGiveThatDevice) {
  olx_native_device_t Native = getNativeDevice(Device);
  EXPECT_EQ(import(Native, OLX_OWNERSHIP_BORROW), Device);
  Native.Driver = nullptr;
  EXPECT_EQ(import(Native, OLX_OWNERSHIP_BORROW), Device);
  EXPECT_OK(olxReleaseDevice(Device));
  EXPECT_OK(olxReleaseDevice(Device));
  EXPECT_EQ(read(upload(Ints{3})), 3);
  if (isOnOwnContext(Device))
    return;
  EXPECT_FAILS(olxReleaseDevice(Device), INVALID_DEVICE, "is released");
  ol_device_handle_t Other = nullptr;
  EXPECT_FAILS(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &Other),
               INVALID_ARGUMENT, "can only be borrowed");
}

TEST_P(ContextTest, AnotherContextGivesANewDeviceUntilItsLastRelease) {
  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    olx_native_device_t Native = withNewContext(Device);
    ol_device_handle_t Imported = import(Native, Ownership);
    ASSERT_NE(Imported, Device);
    EXPECT_EQ(import(Native, OLX_OWNERSHIP_BORROW), Imported);
    EXPECT_OK(olxReleaseDevice(Imported));
    EXPECT_EQ(getNativeDevice(Imported).Context, Native.Context);
    EXPECT_EQ(getInfo<void *>(Imported, OL_DEVICE_INFO_PLATFORM),
              getInfo<void *>(Device, OL_DEVICE_INFO_PLATFORM));
    EXPECT_FAILS(olxEnablePeerAccess(Device, Imported), UNSUPPORTED);

    Session There;
    There.enter(Imported);
    for (ol_alloc_type_t Kind : AllKinds) {
      int *Theirs = There.upload(Ints{5}, Kind), *Ours = upload(Ints{0}, Kind);
      EXPECT_TRUE(isAllocated(Native, Theirs));
      ASSERT_OK(olMemcpy(Queue, Ours, Device, Theirs, Imported, 4));
      EXPECT_EQ(read(Ours), 5);
    }
    if (Ownership == OLX_OWNERSHIP_BORROW)
      EXPECT_FAILS(olxReleaseDevice(Imported), INVALID_ARGUMENT,
                   "still has a queue or its event, memory");
    EXPECT_EQ(There.read(There.upload(Ints{6})), 6);
    There.leave();

    ASSERT_OK(olxReleaseDevice(Imported));
    EXPECT_FAILS(olxReleaseDevice(Imported), INVALID_DEVICE);
    if (Ownership == OLX_OWNERSHIP_BORROW)
      EXPECT_FALSE(
          DRIVER(zeContextDestroy)(ze_context_handle_t(Native.Context)));
  }
}

TEST_P(ContextTest, AReleaseWaitsForWorkOfWhatIsDestroyed) {
  ol_device_handle_t Imported =
      import(withNewContext(Device), OLX_OWNERSHIP_TRANSFER);
  ol_queue_handle_t Theirs = nullptr;
  void *Ptr = nullptr;
  const int Value = 9;
  int Seen = 0;
  ASSERT_OK(olCreateQueue(Imported, &Theirs));
  ASSERT_OK(olMemAlloc(Imported, OL_ALLOC_TYPE_DEVICE, 4, &Ptr));
  ASSERT_OK(olMemFill(Theirs, Ptr, 4, &Value, 4));
  ASSERT_OK(olMemcpy(Theirs, &Seen, Host, Ptr, Imported, 4));
  ASSERT_OK(olMemFree(Ptr));
  ASSERT_OK(olDestroyQueue(Theirs));
  ASSERT_OK(olxReleaseDevice(Imported));
  EXPECT_EQ(Seen, Value);
}

TEST_P(ContextTest, ACardsFreedMemoryWaitsForATileThatIsImportedApart) {
  for (ol_device_handle_t Listed : listDevices(Device)) {
    olx_native_device_t Native = withNewContext(Device);
    ol_device_handle_t Card = import(Native, OLX_OWNERSHIP_TRANSFER);
    Native.Device = getNativeDevice(Listed).Device;
    ol_device_handle_t Tile = import(Native, OLX_OWNERSHIP_BORROW);
    Session OnTile;
    OnTile.enter(Tile);
    Gate Held(OnTile.Queue);
    void *First = nullptr, *Second = nullptr;
    ASSERT_OK(olMemAlloc(Card, OL_ALLOC_TYPE_DEVICE, Size, &First));
    ASSERT_OK(olMemFree(First));
    ASSERT_OK(olMemAlloc(Card, OL_ALLOC_TYPE_DEVICE, Size, &Second));
    EXPECT_NE(Second, First);
    ASSERT_OK(olMemFree(Second));
    Held.open();
    OnTile.leave();
    EXPECT_OK(olxReleaseDevice(Tile));
    EXPECT_OK(olxReleaseDevice(Card));
  }
}

TEST_P(ContextTest, HandlesThatAreNoDevicesAreRefused) {
  const olx_native_device_t Right = getNativeDevice(Device);
  auto Try = [](olx_native_device_t Native, int Ownership = 0) {
    ol_device_handle_t Imported = nullptr;
    return olxImportDevice(&Native, olx_ownership_t(Ownership), &Imported);
  };
  EXPECT_FAILS(Try({sizeof(Right), Right.Device, Right.Device}),
               INVALID_PLATFORM, "Native->Driver");
  EXPECT_FAILS(Try({sizeof(Right), Right.Driver, Right.Context}),
               INVALID_DEVICE, "Native->Device");
  EXPECT_FAILS(Try({sizeof(Right)}), INVALID_NULL_HANDLE, "Native->Device");
  EXPECT_FAILS(Try({8, Right.Driver, Right.Device}), INVALID_SIZE);
  EXPECT_FAILS(Try(Right, 2), INVALID_ENUMERATION, "Ownership");
}

TEST_P(ContextTest, NativeMemoryOfEveryKindIsUsedAndFreedByItsOwner) {
  olx_native_device_t Native = getNativeDevice(Device);
  const int Value = 4;
  for (ol_alloc_type_t Kind : AllKinds)
    for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
      auto *Data = static_cast<int *>(allocateNative(Native, Kind));
      EXPECT_FAILS(olxImportMemory(Device, Data + 1, Ownership),
                   INVALID_ARGUMENT, "not the start");
      ASSERT_OK(olxImportMemory(Device, Data, Ownership));
      EXPECT_FAILS(olxImportMemory(Device, Data, Ownership), INVALID_ARGUMENT,
                   "already");
      ol_alloc_type_t Told = OL_ALLOC_TYPE_LAST;
      ASSERT_OK(olGetMemInfo(Data + 1, OL_MEM_INFO_TYPE, sizeof(Told), &Told));
      EXPECT_EQ(Told, Kind);

      ASSERT_OK(olMemFill(Queue, Data, 4, &Value, Size));
      uint64_t *Address = upload(std::vector{uint64_t(Data + 7)});
      ASSERT_OK(launch(getKernel("throughPointers"), Address));
      EXPECT_EQ(download(Data + 6, 2), (Ints{4, 5}));

      ASSERT_OK(olMemFree(Data));
      EXPECT_FAILS(olMemFree(Data), INVALID_ARGUMENT);
      bool IsLeft = Ownership == OLX_OWNERSHIP_BORROW;
      // Intel's driver may keep what is freed, and then cannot tell.
      if (IsLeft || isBundled(Device))
        ASSERT_EQ(isAllocated(Native, Data), IsLeft);
      if (IsLeft)
        EXPECT_FALSE(
            DRIVER(zeMemFree)(ze_context_handle_t(Native.Context), Data));
    }
}

TEST_P(ContextTest, MemoryThatIsRefusedStaysTheCallers) {
  int Plain = 0;
  EXPECT_FAILS(olxImportMemory(Device, &Plain, OLX_OWNERSHIP_TRANSFER),
               INVALID_ARGUMENT, "in no allocation");
  EXPECT_FAILS(
      olxImportMemory(Device, allocateBytes(8), OLX_OWNERSHIP_TRANSFER),
      INVALID_ARGUMENT, "already");
  for (ol_device_handle_t Far : listDevices()) {
    olx_peer_access_t Access = OLX_PEER_ACCESS_NONE;
    ASSERT_OK(olxGetPeerAccess(Device, Far, &Access));
    if (Access || Far == Host || isOnOwnContext(Device))
      continue;
    olx_native_device_t Native = getNativeDevice(Far);
    void *Ptr = allocateNative(Native);
    EXPECT_TRUE(olxImportMemory(Device, Ptr, OLX_OWNERSHIP_TRANSFER));
    EXPECT_FALSE(DRIVER(zeMemFree)(ze_context_handle_t(Native.Context), Ptr));
  }
}

} // namespace
} // namespace offload::test
