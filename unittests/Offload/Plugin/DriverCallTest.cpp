//===- DriverCallTest.cpp - What the driver is asked ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

namespace offload::test {
namespace {

class DriverCallTest : public SpyTest {
protected:
  /// Starts, and checks that two launches run in order.
  void launchTwice() {
    start();
    AddArguments Arguments{upload(Ints{1}), 2};
    EXPECT_OK(launch(getKernel("add"), Arguments));
    EXPECT_OK(launch(getKernel("add"), Arguments));
    EXPECT_EQ(read(Arguments.Data), 5);
    stop();
  }
};

TEST_F(DriverCallTest, ANewDriverGetsOneCallForALaunchAndNoEvents) {
  int OneCall = 0, Arguments = 0, Events = 0, Flags = 0;
  COUNT(zeCommandListAppendLaunchKernelWithArguments, OneCall);
  COUNT(zeKernelSetArgumentValue, Arguments);
  COUNT(zeEventCreate, Events);
  COUNT(zeKernelSetIndirectAccess, Flags);
  launchTwice();
  EXPECT_EQ((Ints{OneCall, Arguments, Events, Flags}), (Ints{2, 0, 0, 1}));
}

TEST_F(DriverCallTest, KernelsReachAllKindsOfMemoryOnceTheContextIsOut) {
  ze_kernel_indirect_access_flags_t Flags = 0;
  SPY(zeKernelSetIndirectAccess) = [&](auto Kernel, auto Given) {
    return REAL(zeKernelSetIndirectAccess)(Kernel, Flags = Given);
  };
  start();
  AddArguments Arguments{upload(Ints{1}), 2};
  ASSERT_OK(launch(getKernel("add"), Arguments));
  EXPECT_FALSE(Flags & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  getNativeDevice(Device);
  ASSERT_OK(launch(getKernel("add"), Arguments));
  EXPECT_EQ(Flags, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  stop();
}

TEST_F(DriverCallTest, AnOldDriverGetsEventChains) {
  int Later = 0, Chained = 0;
  imitateDriver(3);
  COUNT(zeCommandListAppendLaunchKernelWithArguments, Later);
  COUNT(zeCommandListHostSynchronize, Later);
  COUNT(zeMemFreeExt, Later);
  SPY(zeCommandListAppendLaunchKernel) = [&](auto List, auto Kernel,
                                             auto Groups, auto Done,
                                             uint32_t Waits, auto After) {
    Chained += Done && Waits == 1;
    return REAL(zeCommandListAppendLaunchKernel)(List, Kernel, Groups, Done,
                                                 Waits, After);
  };
  launchTwice();
  EXPECT_EQ(Later, 0);
  EXPECT_GE(Chained, 1);
}

TEST_F(DriverCallTest, NoOptionalFunctionIsNeeded) {
#define ZE_FUNCTION(Name, Need)                                                \
  if (std::string_view(#Need) == "Optional")                                   \
    hide(#Name);
#include "L0Functions.def"
  launchTwice();
}

TEST_F(DriverCallTest, WhatADriverPromisesButRefusesIsDoneWithout) {
  SPY(zeCommandListAppendLaunchKernelWithArguments) = [](auto...) {
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  };
  SPY(zeCommandListCreateImmediate) = [](auto Context, auto Handle, auto *Desc,
                                         auto Out) {
    return Desc->flags
               ? ZE_RESULT_ERROR_INVALID_ENUMERATION
               : REAL(zeCommandListCreateImmediate)(Context, Handle, Desc, Out);
  };
  launchTwice();
}

TEST_F(DriverCallTest, AFailedArgumentLeavesTheKernelUsable) {
  bool Fail = true;
  imitateDriver(7);
  SPY(zeKernelSetArgumentValue) = [&](auto... Args) {
    return std::exchange(Fail, false)
               ? ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE
               : REAL(zeKernelSetArgumentValue)(Args...);
  };
  start();
  AddArguments Arguments{upload(Ints{1}), 2};
  EXPECT_FAILS(launch(getKernel("add"), Arguments), INVALID_SIZE,
               "argument 1 of 'add': zeKernelSetArgumentValue");
  EXPECT_OK(launch(getKernel("add"), Arguments));
  EXPECT_EQ(read(Arguments.Data), 3);
}

TEST_F(DriverCallTest, AnUnwatchedChainStaysBounded) {
  int Events = 0;
  imitateDriver(3);
  COUNT(zeEventCreate, Events);
  start();
  AddArguments Arguments{upload(Ints{0}), 1};
  ol_symbol_handle_t Kernel = getKernel("add");
  for (int I = 0; I < 20000; ++I)
    ASSERT_OK(launch(Kernel, Arguments));
  EXPECT_EQ(read(Arguments.Data), 20000);
  EXPECT_LT(Events, 4200);
}

TEST_F(DriverCallTest, ADestroyedProgramIsReallyUnloaded) {
  int Modules = 0, Kernels = 0;
  COUNT(zeModuleDestroy, Modules);
  COUNT(zeKernelDestroy, Kernels);
  start();
  ol_program_handle_t Program = disown(load("StoreIds.spv"));
  ASSERT_OK(launch(getKernel("store_ids", Program), upload(Ints{0})));
  ASSERT_OK(olSyncQueue(Queue));
  ASSERT_OK(olDestroyProgram(Program));
  EXPECT_EQ((Ints{Modules, Kernels}), (Ints{1, 1}));
  stop();
}

TEST_F(DriverCallTest, ShutdownGivesEverythingBack) {
  ze_result_t Destroyed = ZE_RESULT_NOT_READY;
  // The strict driver refuses to destroy a context that still has anything.
  SPY(zeContextDestroy) = [&](auto Context) {
    return Destroyed = REAL(zeContextDestroy)(Context);
  };
  ASSERT_OK(olInit());
  Session Abandoned;
  Abandoned.enter(listDevices()[0]);
  Ints Plain(5000);
  void *Pinned = nullptr, *Freed = Abandoned.allocateBytes(8 << 20);
  EXPECT_OK(olMemRegister(Abandoned.Device, Plain.data(), 20000, 0, &Pinned));
  EXPECT_OK(Abandoned.launch(
      Abandoned.getKernel("watch", Abandoned.load("Lifecycle.spv")), Pinned));
  Abandoned.makeEvent(Abandoned.Queue);
  void *List = nullptr;
  EXPECT_OK(olxGetNativeQueue(Abandoned.makeQueue(), &List));
  EXPECT_OK(olMemFree(Freed));
  ASSERT_OK(olShutDown());
  EXPECT_EQ(Destroyed, ZE_RESULT_SUCCESS);
  EXPECT_EQ(Plain[0], 12);
}

TEST_F(DriverCallTest, PooledMemoryNeedsNoDriverCallAndIsResident) {
  int Allocations = 0, Frees = 0, Resident = 0;
  COUNT(zeMemAllocDevice, Allocations);
  COUNT(zeMemFreeExt, Frees);
  COUNT(zeContextMakeMemoryResident, Resident);
  start();
  for (int I = 0; I < 1000; ++I) {
    void *Ptr = nullptr;
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 1000, &Ptr));
    ASSERT_OK(olMemFree(Ptr));
  }
  EXPECT_EQ((Ints{Allocations, Frees, Resident}), (Ints{1, 0, 1}));
  stop();
}

TEST_F(DriverCallTest, ALargeBlockGoesBackOnlyWhenNoQueueIsBusy) {
  set("LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", "0");
  int Frees = 0;
  COUNT(zeMemFreeExt, Frees);
  start();
  void *Large = nullptr;
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8 << 20, &Large));
  ol_queue_handle_t Other = makeQueue();
  Gate First(Queue);
  ASSERT_OK(olMemFree(Large));
  Gate Second(Other);
  First.open();
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Frees, 0);
  Second.open();
  ASSERT_OK(olSyncQueue(Other));
  EXPECT_EQ(Frees, 1);
  stop();
}

TEST_F(DriverCallTest, AListThatIsNeverIdleStillReturnsItsBuffers) {
  int Allocations = 0;
  COUNT(zeMemAllocHost, Allocations);
  SPY(zeCommandListHostSynchronize) = [](auto List, uint64_t Timeout) {
    return Timeout ? REAL(zeCommandListHostSynchronize)(List, Timeout)
                   : ZE_RESULT_NOT_READY;
  };
  start();
  void *Target = allocateBytes(30000);
  for (int I = 0; I < 4000; ++I)
    ASSERT_OK(olMemFill(Queue, Target, 3, "abc", 30000));
  // However slow the device, 1024 are in flight at most, two in a block.
  EXPECT_LE(Allocations, 513);
  stop();
}

TEST_F(DriverCallTest, APeerReachesSharedMemoryOnlyWithThatCapability) {
  int Copies = 0;
  ze_memory_access_cap_flags_t Across = 0;
  COUNT(zeCommandListAppendMemoryCopy, Copies);
  SPY(zeDeviceGet) = [](auto Driver, uint32_t *Count, auto *List) {
    ze_result_t Result = REAL(zeDeviceGet)(Driver, Count, List);
    if (List)
      List[1] = List[0];
    *Count = 2;
    return Result;
  };
  SPY(zeDeviceGetMemoryAccessProperties) = [&](auto Handle, auto *Out) {
    ze_result_t Result = REAL(zeDeviceGetMemoryAccessProperties)(Handle, Out);
    Out->sharedCrossDeviceAllocCapabilities = Across;
    return Result;
  };
  for (int Wanted : {2, 1}) {
    start();
    ol_device_handle_t Peer = listDevices()[1];
    int *From = upload(Ints{5}, OL_ALLOC_TYPE_MANAGED);
    void *To = nullptr;
    ASSERT_OK(olMemAlloc(Peer, OL_ALLOC_TYPE_MANAGED, sizeof(int), &To));
    Copies = 0;
    ASSERT_OK(olMemcpy(nullptr, To, Peer, From, Device, sizeof(int)));
    EXPECT_EQ((Ints{Copies, *static_cast<int *>(To)}), (Ints{Wanted, 5}));
    Across = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  }
  stop();
}

TEST_F(DriverCallTest, StagingNeverReadsAheadOfAKernel) {
  imitateGPU(0x56A0);
  start();
  olx_native_device_t Native = getNativeDevice(Device);
  auto *Context = ze_context_handle_t(Native.Context);
  ze_host_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void *Foreign = nullptr;
  ASSERT_EQ(REAL(zeMemAllocHost)(Context, &Desc, 4, 4, &Foreign),
            ZE_RESULT_SUCCESS);
  int *Source = new (Foreign) int(0), *Target = upload(Ints{0});
  ASSERT_OK(launch(getKernel("add"), AddArguments{Source, 42}));
  ASSERT_OK(olMemcpy(Queue, Target, Device, Source, Host, 4));
  EXPECT_EQ(read(Target), 42);
  REAL(zeMemFree)(Context, Foreign);
}

TEST_F(DriverCallTest, IntelsPointerImportGetsARangeInOnePiece) {
  static std::vector<std::pair<void *, size_t>> Imported;
  imitateDriver(3);
  SPY(zeDriverGetExtensionFunctionAddress) = [](auto, const std::string &Name,
                                                void **Out) {
    if (Name == "zexDriverImportExternalPointer")
      *Out = reinterpret_cast<void *>(+[](void *, void *Ptr, size_t Size) {
        return Imported.emplace_back(Ptr, Size), ZE_RESULT_SUCCESS;
      });
    if (Name == "zexDriverReleaseImportedPointer")
      *Out = reinterpret_cast<void *>(+[](void *, void *) {
        return Imported.pop_back(), ZE_RESULT_SUCCESS;
      });
    return ZE_RESULT_SUCCESS;
  };
  start();
  Ints Plain(5000);
  void *Pinned = nullptr;
  ASSERT_OK(olMemRegister(Device, &Plain[1], 15000, 0, &Pinned));
  EXPECT_THAT(Imported, testing::ElementsAre(std::pair(Pinned, size_t(15000))));
  ASSERT_OK(olMemUnregister(Device, Pinned));
  EXPECT_TRUE(Imported.empty());
}

TEST_F(DriverCallTest, OnlyALackOfMemoryMakesResidencyFailAnAllocation) {
  ze_result_t Answer = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  SPY(zeContextMakeMemoryResident) = [&](auto...) { return Answer; };
  start();
  void *Ptr = nullptr;
  EXPECT_FAILS(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8, &Ptr),
               OUT_OF_RESOURCES, "zeContextMakeMemoryResident");
  Answer = ZE_RESULT_ERROR_UNINITIALIZED;
  launchTwice();
}

TEST_F(DriverCallTest, APoolGivesMemoryBackBeforeItRunsOut) {
  std::map<void *, size_t> Live;
  SPY(zeMemAllocDevice) = [&](auto Context, auto Desc, size_t Size,
                              auto Alignment, auto Handle, void **Out) {
    size_t Total = Size;
    for (auto [Ptr, Bytes] : Live)
      Total += Bytes;
    if (Total > 10 << 20)
      return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    ze_result_t Result =
        REAL(zeMemAllocDevice)(Context, Desc, Size, Alignment, Handle, Out);
    Live[*Out] = Size;
    return Result;
  };
  SPY(zeMemFreeExt) = [&](auto Context, auto Desc, void *Ptr) {
    Live.erase(Ptr);
    return REAL(zeMemFreeExt)(Context, Desc, Ptr);
  };
  start();
  // All of it, though the last two do not make a whole block.
  std::vector<void *> Chunks(10);
  void *Ptr = nullptr;
  for (void *&Chunk : Chunks)
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 1 << 20, &Chunk));
  EXPECT_FAILS(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 1, &Ptr),
               OUT_OF_RESOURCES, "OUT_OF_DEVICE_MEMORY");
  Gate Held(Queue);
  for (void *Chunk : Chunks) {
    ASSERT_OK(olMemFill(Queue, Chunk, 1, "x", 100));
    ASSERT_OK(olMemFree(Chunk));
  }
  Held.open();
  allocateBytes(10 << 20);
  stop();
}

TEST_F(DriverCallTest, SharedBuffersGetABlockEachWithoutConcurrentAccess) {
  int Allocations = 0;
  SPY(zeDeviceGetMemoryAccessProperties) = [](auto, auto *Out) {
    Out->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return ZE_RESULT_SUCCESS;
  };
  COUNT(zeMemAllocShared, Allocations);
  start();
  allocateBytes(8, OL_ALLOC_TYPE_MANAGED);
  allocateBytes(8, OL_ALLOC_TYPE_MANAGED);
  EXPECT_EQ(Allocations, 2);
}

TEST_F(DriverCallTest, WhatTheDriverLacksIsUnsupportedAndNoFeature) {
  imitateDriver(3);
  SPY(zeDeviceGetMemoryAccessProperties) = [](auto, auto) {
    return ZE_RESULT_SUCCESS;
  };
  start();
  void *Ptr = nullptr;
  EXPECT_FALSE(has(Device, OLX_FEATURE_MANAGED_MEMORY));
  EXPECT_FAILS(olMemAlloc(Device, OL_ALLOC_TYPE_MANAGED, 8, &Ptr), UNSUPPORTED);
  EXPECT_FALSE(has(Device, OLX_FEATURE_HOST_REGISTRATION));
  EXPECT_FAILS(olMemRegister(Device, &Ptr, 8, 0, &Ptr), UNSUPPORTED);
}

TEST_F(DriverCallTest, ALostDeviceIsReportedAndNothingHangs) {
  SPY(zeCommandListHostSynchronize) = [](auto... Args) {
    REAL(zeCommandListHostSynchronize)(Args...);
    return ZE_RESULT_ERROR_DEVICE_LOST;
  };
  start();
  ol_queue_handle_t Doomed = nullptr;
  void *Ptr = allocateBytes(8);
  ASSERT_OK(olCreateQueue(Device, &Doomed));
  ASSERT_OK(olMemFill(Doomed, Ptr, 1, "x", 8));
  for (int Try = 0; Try < 2; ++Try) {
    ol_result_t Result = olSyncQueue(Doomed);
    ASSERT_TRUE(fails(Result, OL_ERRC_BACKEND_FAILURE));
    EXPECT_THAT(Result->Details,
                testing::StartsWith("device lost: olSyncQueue"));
  }
  EXPECT_FAILS(olMemFill(Doomed, Ptr, 1, "x", 8), BACKEND_FAILURE,
               "device lost");
  // The driver has said so only once, and only of the other queue.
  EXPECT_FAILS(olSyncQueue(Queue), BACKEND_FAILURE, "device lost");
  EXPECT_OK(olDestroyQueue(Doomed));
  EXPECT_OK(olMemFree(Ptr));
  static_cast<Session &>(*this) = {};
}

TEST_F(DriverCallTest, NothingReachesALoaderThatHasBeenTornDown) {
  static bool TornDown = false;
  static Session Made;
  Overrides["zelCheckIsLoaderInTearDown"] =
      reinterpret_cast<void *>(+[] { return TornDown; });
  int Calls = 0;
  COUNT(zeCommandListDestroy, Calls);
  COUNT(zeCommandListHostSynchronize, Calls);
  COUNT(zeContextDestroy, Calls);
  static int *Seen = &Calls;
  auto AtExit = [] {
    bool Right = !olSyncQueue(Made.Queue) && *Seen == 1;
    TornDown = true;
    Right &= fails(olSyncQueue(Made.Queue), OL_ERRC_UNINITIALIZED, "exiting") &&
             !olDestroyQueue(Made.Queue) && !olShutDown() && *Seen == 1;
    _Exit(Right ? 42 : 1);
  };
  // A plain fork would inherit the drivers that earlier tests started.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      {
        atexit(AtExit);
        start();
        Made = *this;
        EXPECT_OK(olMemFill(Queue, allocateBytes(8), 1, "x", 8));
        exit(1);
      },
      testing::ExitedWithCode(42), "");
}

TEST_F(DriverCallTest, ACommandThatFailsInTheBacklogIsReportedByTheWait) {
  SPY(zeCommandListAppendMemoryFill) = [](auto...) {
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  };
  start();
  ol_queue_handle_t Doomed = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Doomed));
  Gate Held(Doomed);
  ol_event_handle_t Before = makeEvent(Doomed);
  ASSERT_OK(olMemFill(Doomed, allocateBytes(8), 1, "x", 8));
  ol_event_handle_t After = makeEvent(Doomed);
  Held.open();
  EXPECT_FAILS(olSyncEvent(After), OUT_OF_RESOURCES,
               "zeCommandListAppendMemoryFill");
  EXPECT_OK(olSyncEvent(Before));
  EXPECT_OK(olDestroyQueue(Doomed));
}

TEST_F(DriverCallTest, TheDriversSPIRVVersionRefusesNothing) {
  SPY(zeDeviceGetModuleProperties) = [](auto Handle, auto *Out) {
    ze_result_t Result = REAL(zeDeviceGetModuleProperties)(Handle, Out);
    Out->spirvVersionSupported = 1 << 16;
    return Result;
  };
  launchTwice();
}

} // namespace
} // namespace offload::test
