//===- IpcTest.cpp - Memory of other processes ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"
#include "Programs/Partner.h"

#include <thread>

namespace offload::test {
namespace {

class IpcTest : public DeviceFixture {
protected:
  Partner startPartner() { return {getImagePath(""), Device}; }
  static olx_ipc_handle_t share(const void *Ptr) {
    olx_ipc_handle_t Handle{};
    EXPECT_OK(olxGetIpcHandle(Ptr, &Handle));
    return Handle;
  }
  ol_result_t open(const olx_ipc_handle_t &Handle, int *&Ptr) {
    return olxOpenIpcHandle(Device, &Handle, reinterpret_cast<void **>(&Ptr));
  }
};
FIXTURE_SUITE(IpcTest, OLX_FEATURE_IPC);

// The small ones are neighbours in a block of a pool.
TEST_P(IpcTest, KernelsAndCopiesUseAnotherProcesssMemory) {
  Partner Other = startPartner();
  // Intel's driver spreads a large block over a card's tiles, and shares only
  // its first part, which the runtime then refuses.
  bool Spreads = has(Device, OLX_FEATURE_SUB_DEVICES) && !isBundled(Device);
  const size_t Sizes[] = {64, 64, Spreads ? 128U : 3U << 20};
  olx_ipc_handle_t Handles[3];
  int *Opened[3] = {};
  for (int I = 0; I < 3; ++I) {
    Handles[I] = Other.share(Sizes[I], 10 * I);
    ASSERT_OK(open(Handles[I], Opened[I]));
    EXPECT_TRUE(download(Opened[I], Sizes[I] / 4) ==
                Ints(Sizes[I] / 4, 10 * I));
    EXPECT_FAILS(olMemFill(Queue, Opened[I], 4, &I, Sizes[I] + 4), INVALID_SIZE,
                 "past the end");
  }
  EXPECT_FAILS(olMemFree(Opened[0]), INVALID_ARGUMENT, "olxCloseIpcHandle");
  EXPECT_FAILS(olxGetIpcHandle(Opened[0], Handles), INVALID_ARGUMENT,
               "another process's");

  for (int I = 0; I < 3; ++I) {
    int Value = 100;
    ASSERT_OK(Other.exchange(Handles[I], Value));
    ASSERT_OK(launch(getKernel("add"), AddArguments{Opened[I], I}));
    uint64_t *Address = upload(std::vector{uint64_t(Opened[I])});
    ASSERT_OK(launch(getKernel("throughPointers"), Address));
    // Only this waits for the kernels.
    ASSERT_OK(olxCloseIpcHandle(Opened[I]));
    ASSERT_OK(Other.exchange(Handles[I], Value));
    EXPECT_EQ(Value, 101 + I);
    EXPECT_FAILS(olxCloseIpcHandle(Opened[I]), INVALID_ARGUMENT, "closed");
  }
}

TEST_P(IpcTest, MemoryIsSharedFromAnyOffsetAndWhileItIsInUse) {
  Partner Other = startPartner();
  void *Aligned = nullptr;
  ASSERT_OK(olxMemAllocAligned(Device, OL_ALLOC_TYPE_DEVICE, 4096, 1 << 16,
                               &Aligned));
  for (void *Start : {allocateBytes(4096), Aligned}) {
    auto *Data = static_cast<int *>(Start);
    ASSERT_OK(olMemFill(Queue, Data, 1, "", 4096));
    for (int Round = 0; Round < 20; ++Round)
      ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 2}, items(64, 16)));
    olx_ipc_handle_t Handle = share(Data + 1000);
    ASSERT_OK(olSyncQueue(Queue));
    int Value = -1;
    ASSERT_OK(Other.exchange(Handle, Value));
    EXPECT_EQ(Value, 40);
    EXPECT_EQ(download(Data + 999, 3), (Ints{40, -1, 40}));
  }
  EXPECT_OK(olMemFree(Aligned));
}

TEST_P(IpcTest, AHandleIsOfNoUseToAnotherUser) {
  Partner Other = startPartner();
  int *Secret = upload(Ints{7}), Value = 0;
  if (!Other.becomeUser(65534))
    GTEST_SKIP() << "only root can start a process of another user";
  EXPECT_FAILS(Other.exchange(share(Secret), Value), INVALID_ARGUMENT,
               "is another user's, and shares only with that user");
  EXPECT_EQ(read(Secret), 7);
  // The leak checker cannot look at a process that has changed its user.
  Other.kill();
}

TEST_P(IpcTest, AHandleOpensOnlyWhileItsMemoryLasts) {
  Partner Other = startPartner();
  std::string Maker = "process " + std::to_string(Other.getID());
  // The first keeps the block in use.
  Other.share(64, 0);
  olx_ipc_handle_t Old = Other.share(64, 1);
  int *First = nullptr, *Second = nullptr;
  ASSERT_OK(open(Old, First));
  ASSERT_OK(open(Old, Second));
  EXPECT_EQ(First, Second);
  ASSERT_OK(olxCloseIpcHandle(First));
  EXPECT_EQ(read(Second), 1);

  for (ol_device_handle_t Far : listDevices()) {
    olx_peer_access_t Access = OLX_PEER_ACCESS_NONE;
    ASSERT_OK(olxGetPeerAccess(Far, Device, &Access));
    if (void *Ptr = nullptr; !Access && getText(Far, OL_DEVICE_INFO_UID) !=
                                            getText(Device, OL_DEVICE_INFO_UID))
      EXPECT_FAILS(olxOpenIpcHandle(Far, &Old, &Ptr), UNSUPPORTED, "' has no ");
  }

  // The pool hands the same place out again.
  Other.free(Old);
  olx_ipc_handle_t New = Other.share(64, 2);
  EXPECT_FAILS(open(Old, First), NOT_FOUND,
               Maker + ", which made the handle, has freed the memory");
  EXPECT_FAILS(open(New, First), INVALID_ARGUMENT, "still open");
  ASSERT_OK(olxCloseIpcHandle(Second));
  ASSERT_OK(open(New, First));
  EXPECT_EQ(read(First), 2);

  Other.kill();
  EXPECT_FAILS(open(New, Second), NOT_FOUND,
               Maker + ", which made the handle, has ended");
  EXPECT_OK(olxCloseIpcHandle(First));
}

TEST_P(IpcTest, ThreadsShareOpenAndCloseAtOnce) {
  Partner Other = startPartner();
  const olx_ipc_handle_t Theirs[] = {Other.share(64, 0), Other.share(64, 1)};
  std::jthread Threads[4];
  for (int I = 0; I < 4; ++I)
    Threads[I] = std::jthread([&, I] {
      for (int Round = 0; Round < 5; ++Round) {
        void *Ours = nullptr;
        int *Opened = nullptr, Seen = -1;
        ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64 << Round, &Ours));
        share(Ours);
        ASSERT_OK(open(Theirs[I % 2], Opened));
        EXPECT_OK(olMemcpy(nullptr, Ours, Device, Opened, Device, 4));
        EXPECT_OK(olxCloseIpcHandle(Opened));
        EXPECT_OK(olMemcpy(nullptr, &Seen, Host, Ours, Device, 4));
        EXPECT_EQ(Seen, I % 2);
        EXPECT_OK(olMemFree(Ours));
      }
    });
}

TEST_P(IpcTest, AProcessOpensItsOwnHandles) {
  int *Data = nullptr, *Opened = nullptr;
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 64,
                       reinterpret_cast<void **>(&Data)));
  olx_ipc_handle_t Handle = share(Data + 3);
  ASSERT_OK(open(Handle, Opened));
  EXPECT_EQ(Opened, Data + 3);
  EXPECT_OK(olxCloseIpcHandle(Opened));
  EXPECT_FAILS(olxCloseIpcHandle(Opened), INVALID_ARGUMENT, "closed");
  ASSERT_OK(olMemFree(Data));
  EXPECT_FAILS(open(Handle, Opened), NOT_FOUND, "freed");
  EXPECT_FAILS(olxGetIpcHandle(Data, &Handle), INVALID_ARGUMENT,
               "in no allocation");
}

TEST_P(IpcTest, WhatIsNoHandleOrNoDeviceMemoryIsRefused) {
  olx_ipc_handle_t Handle = share(allocateBytes(64));
  int *Ptr = nullptr;
  EXPECT_FAILS(open({}, Ptr), INVALID_ARGUMENT, "not from olxGetIpcHandle");
  for (size_t At = 0; At < sizeof(Handle); ++At) {
    olx_ipc_handle_t Changed = Handle;
    Changed.Bytes[At] ^= 1 << At % 8;
    if (At == 6 || At == 7)
      EXPECT_FAILS(open(Changed, Ptr), UNSUPPORTED, "has version");
    else
      EXPECT_FAILS(open(Changed, Ptr), INVALID_ARGUMENT,
                   At < 6 ? "not from olxGetIpcHandle" : "damaged");
  }
  EXPECT_EQ(Ptr, nullptr);

  for (ol_alloc_type_t Kind : {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED})
    EXPECT_FAILS(olxGetIpcHandle(allocateBytes(64, Kind), &Handle),
                 INVALID_ARGUMENT, "or with omp_target_alloc");
  for (void *Other :
       {static_cast<void *>(&Handle), getGlobal("Offset", load("Library.spv"))})
    EXPECT_FAILS(olxGetIpcHandle(Other, &Handle), INVALID_ARGUMENT,
                 "in no allocation");
}

} // namespace
} // namespace offload::test
