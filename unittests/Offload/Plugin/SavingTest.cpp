//===- SavingTest.cpp - Driver calls that the plugin saves ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <numeric>
#include <set>

namespace offload::test {
namespace {

class SavingTest : public SpyTest {
protected:
  void *take(size_t MiB) {
    void *Ptr = nullptr;
    EXPECT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, MiB << 20, &Ptr));
    return Ptr;
  }
  void cycle(size_t MiB) { EXPECT_OK(olMemFree(take(MiB))); }
};

TEST_F(SavingTest, ADeviceThatIsOnlyListedGetsNoContext) {
  int Contexts = 0;
  COUNT(zeContextCreate, Contexts);
  for (int Wanted : {0, 1}) {
    set("LIBOFFLOAD_LEVEL_ZERO_LAZY_START", Wanted ? "off" : "");
    ASSERT_OK(olInit());
    EXPECT_NE(getText(listDevices().front(), OL_DEVICE_INFO_NAME), "");
    ASSERT_OK(olShutDown());
    EXPECT_EQ(Contexts, Wanted);
  }
}

TEST_F(SavingTest, AContextThatFailsAtFirstUseIsTriedAgain) {
  bool Fail = true;
  SPY(zeContextCreate) = [&](auto... Args) {
    return std::exchange(Fail, false) ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                      : REAL(zeContextCreate)(Args...);
  };
  ASSERT_OK(olInit());
  ol_queue_handle_t First = nullptr;
  EXPECT_FAILS(olCreateQueue(listDevices().front(), &First), OUT_OF_RESOURCES,
               "zeContextCreate");
  EXPECT_OK(olCreateQueue(listDevices().front(), &First));
  EXPECT_OK(olShutDown());
}

TEST_F(SavingTest, OnlyChangedKernelStateIsSetAgain) {
  int Values = 0, Sizes = 0;
  imitateDriver(7);
  COUNT(zeKernelSetArgumentValue, Values);
  COUNT(zeKernelSetGroupSize, Sizes);
  start();
  AddArguments Arguments{upload(Ints{0, 0}), 1};
  ol_symbol_handle_t Add = getKernel("add");
  auto CallsFor = [&](uint32_t GroupSize) {
    Values = Sizes = 0;
    EXPECT_OK(launch(Add, Arguments, items(GroupSize)));
    return Ints{Values, Sizes};
  };
  EXPECT_EQ(CallsFor(1), (Ints{2, 1}));
  EXPECT_EQ(CallsFor(1), (Ints{0, 0}));
  Arguments.Amount = 10;
  EXPECT_EQ(CallsFor(2), (Ints{1, 1}));
  // Now the same address may be another allocation's.
  allocateBytes(8 << 20);
  EXPECT_EQ(CallsFor(2), (Ints{2, 0}));
  getNativeDevice(Device);
  EXPECT_EQ(CallsFor(2), (Ints{2, 1}));
  EXPECT_EQ(download(Arguments.Data, 2), (Ints{32, 30}));

  set("LIBOFFLOAD_LEVEL_ZERO_KEEP_KERNEL_STATE", "no");
  start();
  Arguments.Data = upload(Ints{0});
  Add = getKernel("add");
  CallsFor(1);
  EXPECT_EQ(CallsFor(1), (Ints{2, 1}));
  stop();
}

TEST_F(SavingTest, TwoQueuesAreInTheDriverWithOneKernelAtOnce) {
  std::function<void()> Meanwhile;
  std::set<ze_kernel_handle_t> Handles;
  SPY(zeCommandListAppendLaunchKernelWithArguments) = [&](auto List,
                                                          auto Kernel,
                                                          auto... Rest) {
    Handles.insert(Kernel);
    if (Meanwhile)
      std::async(std::launch::async, std::exchange(Meanwhile, nullptr)).get();
    return REAL(zeCommandListAppendLaunchKernelWithArguments)(List, Kernel,
                                                              Rest...);
  };
  start();
  AddArguments First{upload(Ints{0}), 1}, Second{upload(Ints{0}), 2};
  ol_symbol_handle_t Add = getKernel("add");
  ol_kernel_launch_size_args_t Sizes = items();
  Meanwhile = [&] {
    EXPECT_OK(
        olLaunchKernel(nullptr, Device, Add, &Second, sizeof(Second), &Sizes));
  };
  ASSERT_OK(launch(Add, First));
  EXPECT_EQ((Ints{read(First.Data), read(Second.Data)}), (Ints{1, 2}));
  EXPECT_EQ(Handles.size(), 2U);
  stop();
}

TEST_F(SavingTest, LargeBlocksAreKeptWithinTheCapAndCanBeTrimmed) {
  int Allocations = 0, Frees = 0;
  COUNT(zeMemAllocDevice, Allocations);
  COUNT(zeMemFreeExt, Frees);
  auto Calls = [&] { return Ints{Allocations, Frees}; };
  set("LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", "32 MiB");
  start();
  for (size_t MiB : {10, 10, 8, 10})
    cycle(MiB);
  EXPECT_EQ(Calls(), (Ints{1, 0}));
  cycle(4);
  cycle(33);
  EXPECT_EQ(Calls(), (Ints{3, 1}));
  // The one that has been idle longest makes room.
  cycle(20);
  cycle(4);
  EXPECT_EQ(Calls(), (Ints{4, 2}));
  cycle(1);
  void *Used = take(20);
  ASSERT_OK(olxTrimMemoryPools(Device));
  EXPECT_EQ(Calls(), (Ints{5, 4}));
  EXPECT_OK(olMemFill(nullptr, Used, 1, "", 20 << 20));

  for (auto [Name, Value] :
       {std::pair("LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", "0"),
        {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "device,1"}}) {
    set("LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", "");
    set(Name, Value);
    start();
    Frees = 0;
    cycle(4);
    EXPECT_EQ(Frees, 1) << Name;
  }
  stop();
}

TEST_F(SavingTest, AKeptLargeBlockIsNotHandedOutWhileAQueueMayUseIt) {
  start();
  void *First = take(4);
  Gate Held(Queue);
  ASSERT_OK(olMemFree(First));
  EXPECT_NE(allocateBytes(4 << 20), First);
  Held.open();
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(allocateBytes(4 << 20), First);
}

TEST_F(SavingTest, FreedDeviceMemoryWaitsOnlyForQueuesThatCanReachIt) {
  start();
  ol_queue_handle_t OnHost = nullptr;
  ASSERT_OK(olCreateQueue(Host, &OnHost));
  Gate Held(OnHost);
  for (size_t Size : {256, 4 << 20}) {
    void *First = nullptr, *Second = nullptr;
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &First));
    ASSERT_OK(olMemFree(First));
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Size, &Second));
    EXPECT_EQ(Second, First);
    ASSERT_OK(olMemFree(Second));
    // The host function could use host memory.
    ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_HOST, Size, &First));
    ASSERT_OK(olMemFree(First));
    EXPECT_NE(allocateBytes(Size, OL_ALLOC_TYPE_HOST), First);
  }
  Ints Plain(1024);
  void *Pinned = nullptr;
  ASSERT_OK(olMemRegister(Device, Plain.data(), 4096, 0, &Pinned));
  EXPECT_OK(olMemUnregister(Device, Plain.data()));
  Held.open();
  EXPECT_OK(olDestroyQueue(OnHost));
}

TEST_F(SavingTest, FreedMemoryWaitsForAnotherDevicesQueueThatCopiesIt) {
  start();
  ol_queue_handle_t OnHost = nullptr;
  ASSERT_OK(olCreateQueue(Host, &OnHost));
  void *Source = take(4);
  ASSERT_OK(olMemFill(nullptr, Source, 1, "\1", 4));
  int Value = 0;
  Gate Held(OnHost);
  ASSERT_OK(olMemcpy(OnHost, &Value, Host, Source, Device, 4));
  ASSERT_OK(olMemFree(Source));
  ASSERT_OK(olMemFill(nullptr, allocateBytes(4 << 20), 1, "\2", 4));
  Held.open();
  ASSERT_OK(olSyncQueue(OnHost));
  EXPECT_EQ(Value, 0x01010101);
  EXPECT_OK(olDestroyQueue(OnHost));
}

TEST_F(SavingTest, AnAllocationThatNoWaitCanHelpDoesNotWait) {
  start();
  Gate Held(Queue);
  // The driver does not touch these 1.5 GiB.
  for (int I = 0; I < 6; ++I)
    cycle(256);
  void *Ptr = nullptr;
  EXPECT_FAILS(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, size_t(1) << 47, &Ptr),
               OUT_OF_RESOURCES);
}

TEST_F(SavingTest, IdleMemoryGoesBackWithoutACallAndBesideAHeldQueue) {
  std::promise<void> Freed;
  std::once_flag Once;
  SPY(zeMemFreeExt) = [&](auto... Args) {
    std::call_once(Once, [&] { Freed.set_value(); });
    return REAL(zeMemFreeExt)(Args...);
  };
  start();
  std::vector<void *> Chunks(24);
  for (void *&Chunk : Chunks)
    Chunk = take(1);
  for (void *Chunk : Chunks)
    ASSERT_OK(olMemFree(Chunk));
  Gate Held(Queue);
  Freed.get_future().wait();
  Held.open();
  stop();
}

TEST_F(SavingTest, LargePageableCopiesArePipelinedOnlyWhereThatWins) {
  Ints Plain((3 << 18) + 1), Back(Plain.size());
  std::iota(Plain.begin(), Plain.end(), 0);
  size_t Size = Plain.size() * sizeof(int);
  std::atomic<int> Direct = 0;
  SPY(zeCommandListAppendMemoryCopy) = [&](auto List, void *To,
                                           const void *From, auto... Rest) {
    Direct += To == Back.data() || From == Plain.data();
    return REAL(zeCommandListAppendMemoryCopy)(List, To, From, Rest...);
  };
  const std::tuple<const char *, const char *, bool, int> Cases[] = {
      {"3", "", false, 0},
      {"1", "1K", false, 0},
      {"3", "4M", false, 2},
      {"Off", "", false, 2},
      {"3", "", true, 2}};
  for (auto [Threads, Threshold, Integrated, Wanted] : Cases) {
    set("LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", Threads);
    set("LIBOFFLOAD_LEVEL_ZERO_COPY_THRESHOLD", Threshold);
    imitateGPU(0x56A0, 0, Integrated);
    start();
    Direct = 0;
    std::ranges::fill(Back, -1);
    AddArguments Arguments{static_cast<int *>(allocateBytes(Size)), 7};
    ASSERT_OK(olMemFill(Queue, Arguments.Data, 1, "\1", Size));
    ASSERT_OK(
        olMemcpy(Queue, Arguments.Data, Device, Plain.data(), Host, Size));
    ASSERT_OK(launch(getKernel("add"), Arguments));
    ASSERT_OK(olMemcpy(Queue, Back.data(), Host, Arguments.Data, Device, Size));
    ASSERT_OK(olSyncQueue(Queue));
    Back[0] -= 7;
    EXPECT_TRUE(Back == Plain) << Threads;
    EXPECT_EQ(Direct, Wanted) << Threads << " " << Threshold;
  }
  stop();
}

TEST_F(SavingTest, ANativeListGetsItsLargeCopiesItself) {
  std::set<ze_command_list_handle_t> Lists;
  SPY(zeCommandListAppendMemoryCopy) = [&](auto List, auto... Rest) {
    Lists.insert(List);
    return REAL(zeCommandListAppendMemoryCopy)(List, Rest...);
  };
  set("LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", "1");
  imitateGPU(0x56A0);
  start();
  Ints Plain(1 << 20);
  void *List = nullptr;
  ASSERT_OK(olxGetNativeQueue(Queue, &List));
  ASSERT_OK(olMemcpy(Queue, allocateBytes(4 << 20), Device, Plain.data(), Host,
                     4 << 20));
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Lists, std::set{static_cast<ze_command_list_handle_t>(List)});
  stop();
}

TEST_F(SavingTest, APipelineOutOfMemoryDoesNotWaitForItsOwnCopy) {
  int Refusals = 1;
  SPY(zeMemAllocHost) = [&](auto... Args) {
    return Refusals-- > 0 ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                          : REAL(zeMemAllocHost)(Args...);
  };
  set("LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", "1");
  imitateGPU(0x56A0);
  start();
  Ints Plain(1 << 20);
  void *From = take(4);
  ASSERT_OK(olMemFill(Queue, From, 1, "\1", 4 << 20));
  Gate Held(Queue);
  ASSERT_OK(olMemcpy(Queue, Plain.data(), Host, From, Device, 4 << 20));
  ASSERT_OK(olMemFree(From));
  // A pooled block, and then one of the exact size.
  Refusals = 2;
  Held.open();
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Plain.back(), 0x01010101);
  stop();
}

TEST_F(SavingTest, APipelineThatFailsSaysSoAndWorksAgain) {
  std::atomic<int> Copies = 0;
  SPY(zeCommandListAppendMemoryCopy) = [&](auto... Args) {
    return ++Copies == 5 ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                         : REAL(zeCommandListAppendMemoryCopy)(Args...);
  };
  set("LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", "4");
  imitateGPU(0x56A0);
  start();
  Ints Plain(1 << 20, 9);
  EXPECT_FAILS(olMemcpy(nullptr, allocateBytes(4 << 20), Device, Plain.data(),
                        Host, 4 << 20),
               OUT_OF_RESOURCES, "zeCommandListAppendMemoryCopy");
  EXPECT_TRUE(download(upload(Plain), Plain.size()) == Plain);
  stop();
}

TEST_F(SavingTest, AReplayIsOneCallWhereTheDriverHasIt) {
  int Launches = 0, Runs = 0;
  bool Refuse = false;
  COUNT(zeCommandListAppendLaunchKernelWithArguments, Launches);
  SPY(zeCommandListImmediateAppendCommandListsExp) = [&](auto... Args) {
    ++Runs;
    return Refuse ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
                  : REAL(zeCommandListImmediateAppendCommandListsExp)(Args...);
  };
  const std::tuple<const char *, bool, Ints> Cases[] = {
      {"", false, {10, 3}}, {"off", false, {30, 0}}, {"", true, {40, 1}}};
  for (const auto &[Setting, Refuses, Wanted] : Cases) {
    set("LIBOFFLOAD_LEVEL_ZERO_REPLAY_LISTS", Setting);
    Refuse = Refuses;
    start();
    Launches = Runs = 0;
    AddArguments Arguments{upload(Ints{0}), 1};
    olx_recording_handle_t Recording = nullptr;
    ASSERT_OK(olxBeginRecording(Queue));
    for (int I = 0; I < 10; ++I)
      ASSERT_OK(launch(getKernel("add"), Arguments));
    ASSERT_OK(olxEndRecording(Queue, &Recording));
    for (int Total : {10, 20, 30}) {
      ASSERT_OK(olxReplay(Queue, Recording));
      EXPECT_EQ(read(Arguments.Data), Total);
    }
    EXPECT_EQ((Ints{Launches, Runs}), Wanted);
  }
  stop();
}

TEST_F(SavingTest, AReplayReachesKindsOfMemoryThatCameAfterTheRecording) {
  ze_kernel_indirect_access_flags_t Flags = 0;
  SPY(zeKernelSetIndirectAccess) = [&](auto Kernel, auto Given) {
    return REAL(zeKernelSetIndirectAccess)(Kernel, Flags = Given);
  };
  start();
  int **Addresses = upload(std::vector<int *>(1));
  olx_recording_handle_t Recording = nullptr;
  ASSERT_OK(olxBeginRecording(Queue));
  ASSERT_OK(launch(getKernel("throughPointers"), Addresses));
  ASSERT_OK(olxEndRecording(Queue, &Recording));
  int *Later = upload(Ints{1}, OL_ALLOC_TYPE_MANAGED);
  ASSERT_OK(olMemcpy(Queue, Addresses, Device, &Later, Host, sizeof(int *)));
  ASSERT_OK(olxReplay(Queue, Recording));
  EXPECT_EQ(read(Later), 2);
  EXPECT_TRUE(Flags & ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  stop();
}

TEST_F(SavingTest, ARecordingIsBuiltAgainWhenARegistrationEnds) {
  int Lists = 0;
  COUNT(zeCommandListCreate, Lists);
  start();
  Ints Plain(4096, 3);
  int *Data = upload(Ints{0});
  void *Pinned = nullptr;
  olx_recording_handle_t Recording = nullptr;
  ASSERT_OK(olMemRegister(Device, Plain.data(), 4096, 0, &Pinned));
  ASSERT_OK(olxBeginRecording(Queue));
  ASSERT_OK(olMemcpy(Queue, Data, Device, Plain.data(), Host, sizeof(int)));
  ASSERT_OK(olxEndRecording(Queue, &Recording));
  ASSERT_OK(olMemUnregister(Device, Plain.data()));
  ASSERT_OK(olxReplay(Queue, Recording));
  EXPECT_EQ((Ints{read(Data), Lists}), (Ints{3, 2}));
  stop();
}

} // namespace
} // namespace offload::test
