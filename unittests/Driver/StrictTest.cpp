//===- StrictTest.cpp - Clients that break a rule, and are caught ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Images.h"
#include "Rules.h"

#include <thread>

using namespace testing;
using namespace zep::test;

namespace {

struct StrictSettings : testing::Environment {
  void SetUp() override {
    setenv("ZE_PORTABLE_STRICT", "1", 1);
    setenv("ZE_PORTABLE_PROFILE", "dual", 1);
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
};

[[maybe_unused]] const auto *const Registered =
    AddGlobalTestEnvironment(new StrictSettings);

ze_device_handle_t secondDevice() { return Session(1).Device; }

void touch(void *Address) { *static_cast<volatile int *>(Address) = 1; }

/// On a GPU the system, not the driver, keeps the host out.
std::string faultReport(const char *Rule) {
  return session().isGPU() ? "" : std::string("strict: rule ") + Rule;
}

ze_result_t touched(void *Address) {
  touch(Address);
  return ZE_RESULT_SUCCESS;
}

/// Has two threads repeat \p Attempt, with their number, until it fails. The
/// limit only keeps a driver that notices nothing from hanging the test.
ze_result_t collide(const std::function<ze_result_t(uint32_t)> &Attempt) {
  std::atomic<ze_result_t> Refusal = ZE_RESULT_SUCCESS;
  auto Repeat = [&](uint32_t Thread) {
    for (int I = 0; I < 20'000'000 && !Refusal; ++I)
      if (ze_result_t Result = Attempt(Thread))
        Refusal = Result;
  };
  std::thread Other(Repeat, 1);
  Repeat(0);
  Other.join();
  return Refusal;
}

} // namespace

TEST(RuleTest, M1IndirectMemoryMustBeResident) {
  Buffer<int> Data(1);
  Buffer<int *> Holder(std::vector{Data.get()});
  Kernel Follow(rulesModule(), "follow");
  Follow.launch({}, Holder);
  ASSERT_ZE(zeKernelSetIndirectAccess(Follow.get(),
                                      ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST));
  ASSERT_ZE(zeContextMakeMemoryResident(session().Context, session().Device,
                                        Data.get(), 4));
  Follow.launch({}, Holder);
  EXPECT_THAT(Data.read(), Each(2));
  ASSERT_ZE(
      zeContextEvictMemory(session().Context, session().Device, Data.get(), 4));
  if (session().isGPU())
    GTEST_SKIP() << "only the CPU back end can close pages";
  EXPECT_DEATH(Follow.run({}), std::string("rule M1: ") + Launch);
}

TEST(RuleTest, M1AnAddressInAValueIsNoticed) {
  Buffer<int> Data(1, Memory::Host);
  Kernel ByValue(rulesModule(), "by_value");
  ByValue.setArguments(Data.get());
  EXPECT_QUIET(ByValue.run({}));
  ASSERT_ZE(zeKernelSetIndirectAccess(ByValue.get(),
                                      ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
  EXPECT_WARNS("M1", Launch, ByValue.run({}));
}

TEST(RuleTest, M2HostCannotTouchDeviceMemory) {
  Buffer<int> Data(1);
  Kernel(basicModule(), "add").launch({}, Data, 1);
  EXPECT_DEATH(touch(Data.get()), faultReport("M2"));
}

TEST(RuleTest, M2HostCannotTouchAVariable) {
  Kernel(basicModule(), "count").launch({});
  EXPECT_DEATH(touch(basicModule().global("counter")), faultReport("M2"));
}

TEST(RuleTest, M3OrdinaryMemoryIsOnlyForCopies) {
  int Ordinary = 0;
  List Work;
  EXPECT_BREAKS("M3", Fill, Work.fill(&Ordinary, 1));
  SingleItem Idle("churn", uintptr_t(1000), 0);
  EXPECT_QUIET(Idle.run({}));
  Idle.setArgument(0, &Ordinary);
  EXPECT_WARNS("M3", Launch, Idle.run({}));
}

TEST(RuleTest, M3HintsNameLiveAllocations) {
  constexpr char Prefetch[] = "zeCommandListAppendMemoryPrefetch";
  constexpr char Advise[] = "zeCommandListAppendMemAdvise";
  Buffer<int> Shared(4, Memory::Shared), OnDevice(4);
  List Work;
  auto Give = [&](const void *Start, size_t Size, int Advice = 6) {
    return zeCommandListAppendMemAdvise(Work, session().Device, Start, Size,
                                        ze_memory_advice_t(Advice));
  };
  int Ordinary = 0;
  EXPECT_BREAKS("M3", Prefetch,
                zeCommandListAppendMemoryPrefetch(Work, &Ordinary, 4));
  EXPECT_BREAKS("M3", Advise, Give(&Ordinary, 4));
  EXPECT_BREAKS("M12", Prefetch,
                zeCommandListAppendMemoryPrefetch(Work, Shared.get() + 1, 16));
  EXPECT_BREAKS("M12", Advise, Give(OnDevice.get(), 17));
  EXPECT_EQ(Give(Shared.get(), 16, 10), ZE_RESULT_ERROR_INVALID_ENUMERATION);
  for (int Advice = 0; Advice < 10; ++Advice)
    EXPECT_QUIET(Give(Shared.get(), 16, Advice));
  EXPECT_QUIET(zeCommandListAppendMemoryPrefetch(Work, OnDevice.get(), 16));
  EXPECT_QUIET(zeCommandListAppendMemoryPrefetch(Work, Shared.get(), 16));
  EXPECT_QUIET(touched(Shared.get()));
  EXPECT_BREAKS("M5", "zeMemFree", zeMemFree(session().Context, Shared.get()));
  EXPECT_ZE(Work.wait());
}

TEST(RuleTest, M4ASourceStaysUntilItsCopyEnds) {
  Buffer<int> Data(1);
  int Source = 1;
  List Work;
  ASSERT_ZE(Work.copy(Data.get(), &Source, 4));
  Source = 2;
  EXPECT_WARNS("M4", Copy, Work.wait());
  EXPECT_THAT(Data.read(), Each(2));
}

TEST(RuleTest, M4ASourceMayChangeInOrder) {
  Buffer<int> Data(std::vector{5, 0});
  Events Gate(1), Written(1);
  int Source = 1;
  List Work;
  ASSERT_ZE(Work.copy(&Source, Data.get(), 4, {.Signal = Written[0]}));
  ASSERT_ZE(Work.copy(Data.get() + 1, &Source, 4, {.Wait = Written[0]}));
  EXPECT_QUIET(Work.wait());
  ASSERT_ZE(Work.barrier({.Wait = Gate[0]}));
  ASSERT_ZE(Work.copy(Data.get(), &Source, 4));
  Source = 6;
  ASSERT_ZE(zeEventHostSignal(Gate[0]));
  EXPECT_QUIET(Work.wait());
  EXPECT_THAT(Data.read(), ElementsAre(6, 5));
}

TEST(RuleTest, M5MemoryInUseCannotBeFreed) {
  Buffer<int> Data(1), Unrelated(1);
  SingleItem Indirect("add", Data, 1);
  List Work;
  ASSERT_ZE(Work.fill(Data.get(), 1));
  EXPECT_BREAKS("M5", "zeMemFree", zeMemFree(session().Context, Data.get()));
  ASSERT_ZE(Work.launch(Indirect));
  EXPECT_BREAKS("M5", "zeMemFree",
                zeMemFree(session().Context, Unrelated.get()));
  EXPECT_THAT(Buffer<int>(1).read(), Each(0)) << "newer than the launch";
  ASSERT_ZE(Work.wait());
}

TEST(RuleTest, M5FreedMemoryCannotBeUsed) {
  int *OnDevice = Buffer<int>(1).get();
  int *OnHost = Buffer<int>(1, Memory::Host).get();
  EXPECT_EQ(uint32_t(*OnHost), 0xddddddddU);
  int Seen = 0;
  SingleItem Add("add", OnDevice, 1);
  List Work;
  EXPECT_BREAKS("M5", Copy, Work.copy(&Seen, OnDevice, 4));
  EXPECT_BREAKS("M5", Launch, Work.launch(Add));
  EXPECT_DEATH(touch(OnDevice), faultReport("M5"));
}

TEST(RuleTest, M6SizesAreWithinTheLimit) {
  void *Start = nullptr;
  for (size_t Size : {size_t(0), session().Properties.maxMemAllocSize + 1})
    EXPECT_BREAKS("M6", "zeMemAllocDevice", allocateOnDevice(Size, Start));
}

TEST(RuleTest, M7LargeBuffersNeedAnOption) {
  size_t Size = session().Properties.maxMemAllocSize + 4;
  void *Large = nullptr;
  ASSERT_ZE(allocateOnDevice(Size, Large, /*Relaxed=*/true));
  Buffer<int> Small(1);
  SingleItem Add("add", Small, 1);
  EXPECT_BREAKS("M7", Launch, Add.run({}));
  ASSERT_ZE(zeKernelSetIndirectAccess(Add.get(), 0));
  EXPECT_ZE(Add.run({}));
  Add.setArgument(0, Large);
  EXPECT_BREAKS("M7", Launch, Add.run({}));
  Module Fit("driver/basic.spv",
             {.Options = "-ze-opt-greater-than-4GB-buffer-required"});
  Kernel(Fit, "add").launch({}, Large, 1);
  EXPECT_ZE(zeMemFree(session().Context, Large));
}

TEST(RuleTest, M8FillsKeepToTheirPattern) {
  Buffer<uint8_t> Data(512);
  List Work, Copier({.Ordinal = 2});
  EXPECT_BREAKS("M8", Fill, Work.fill(Data.get(), std::array<char, 3>(), 6));
  EXPECT_BREAKS("M8", Fill, Work.fill(Data.get(), std::array<char, 256>()));
  EXPECT_BREAKS("M8", Fill, Work.fill(Data.get(), 1, 6));
  EXPECT_BREAKS("M8", Fill, Work.fill(Data.get() + 2, 1));
  EXPECT_BREAKS("M8", Fill, Copier.fill(Data.get(), 1));
}

TEST(RuleTest, M9DeviceMemoryIsOfOneDevice) {
  ze_device_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void *Far = nullptr;
  ASSERT_ZE(
      zeMemAllocDevice(session().Context, &Desc, 4, 0, secondDevice(), &Far));
  Buffer<int> Near(1);
  SingleItem Add("add", Far, 1);
  List Work;
  EXPECT_BREAKS("M9", Copy, Work.copy(Near.get(), Far, 4));
  EXPECT_BREAKS("M9", Launch, Work.launch(Add));
  EXPECT_BREAKS(
      "M9", "zeContextMakeMemoryResident",
      zeContextMakeMemoryResident(session().Context, session().Device, Far, 4));
  if (!session().isGPU())
    EXPECT_DEATH(Kernel(rulesModule(), "by_value").launch({}, Far), "rule M9");
  EXPECT_ZE(zeMemFree(session().Context, Far));
}

TEST(RuleTest, M10ObjectsShareAContext) {
  Session Other;
  Buffer<int> Theirs(std::vector{7}, Memory::Device, Other), Ours(1);
  Events TheirEvent(1, 0, Other);
  SingleItem OurKernel("count");
  List Work, TheirWork({}, Other);
  EXPECT_BREAKS("M10", Copy, Work.copy(Ours.get(), Theirs.get(), 4));
  EXPECT_BREAKS("M10", Fill,
                Work.fill(Ours.get(), 1, 4, {.Wait = TheirEvent[0]}));
  EXPECT_BREAKS("M10", Launch, TheirWork.launch(OurKernel));
  EXPECT_BREAKS("M10", "zeMemFree", zeMemFree(Other.Context, Ours.get()));
  ASSERT_ZE(zeCommandListAppendMemoryCopyFromContext(
      Work, Ours.get(), Other.Context, Theirs.get(), 4, nullptr, 0, nullptr));
  ASSERT_ZE(Work.wait());
  EXPECT_EQ(Ours.read()[0], 7);
}

TEST(RuleTest, M11SharedMemoryIsOnOneSideAtATime) {
  ze_device_memory_access_properties_t Access{
      ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  ASSERT_ZE(zeDeviceGetMemoryAccessProperties(session().Device, &Access));
  EXPECT_FALSE(Access.sharedSingleDeviceAllocCapabilities &
               ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT);
  if (session().isGPU())
    GTEST_SKIP() << "only the CPU back end can close pages";
  Buffer<int> Data(10'000, Memory::Shared), Other(1, Memory::Shared);
  Events Gate(1);
  SingleItem Add("add", Data, 1);
  List Work;
  ASSERT_ZE(Work.launch(Add));
  EXPECT_QUIET(touched(Other.get()));
  EXPECT_WARNS("M11", Launch, touched(Data.get() + 9'999));
  ASSERT_ZE(Work.launch(Add));
  ASSERT_ZE(Work.wait());
  EXPECT_QUIET(touched(Data.get()));
  ASSERT_ZE(Work.launch(Add, {.Wait = Gate[0]}));
  EXPECT_QUIET(touched(Data.get()));
  ASSERT_ZE(zeEventHostSignal(Gate[0]));
  ASSERT_ZE(Work.wait());
}

TEST(RuleTest, M12AKernelThatOverrunsIsFoundAtTheFree) {
  void *Start = nullptr;
  ASSERT_ZE(allocateOnDevice(8, Start));
  EXPECT_ZE(SingleItem("add", static_cast<int *>(Start) + 2, 1).run({}));
  EXPECT_BREAKS("M12", "zeMemFree", zeMemFree(session().Context, Start));
}

TEST(RuleTest, M12NewMemoryHoldsJunk) {
  for (Memory Kind : {Memory::Device, Memory::Host, Memory::Shared}) {
    RawBuffer Data(64, Kind, session());
    std::vector<uint8_t> Seen(64);
    session().copy(Seen.data(), Data.Start, Seen.size());
    EXPECT_THAT(Seen, Each(0xa5));
  }
}

TEST(RuleTest, M12CopiesStayInsideTheirAllocation) {
  Buffer<char> Data(10);
  char Seen[10];
  EXPECT_BREAKS("M12", Copy, List().copy(Seen, Data.get() + 1, 10));
}

TEST(RuleTest, L1UnorderedCommandsRunInReverse) {
  Buffer<int> Data(2);
  List Work({.InOrder = false});
  ASSERT_ZE(Work.fill(Data.get() + 1, 1));
  ASSERT_ZE(Work.barrier());
  EXPECT_QUIET(Work.fill(Data.get(), 2, 8));
  EXPECT_WARNS("L1", Fill, Work.fill(Data.get(), 3));
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Data.read(), ElementsAre(2, 2));
}

TEST(RuleTest, L1AnEventCoversOnlyItsOwnCommand) {
  Buffer<int> Data(2, Memory::Host);
  Events Second(1);
  List Work({.InOrder = false});
  ASSERT_ZE(Work.fill(Data.get(), 1));
  ASSERT_ZE(Work.fill(Data.get() + 1, 2, 4, {.Signal = Second[0]}));
  ASSERT_ZE(zeEventHostSynchronize(Second[0], Forever));
  EXPECT_THAT(Data.read(), ElementsAre(0, 2));
  ASSERT_ZE(Work.wait());
}

TEST(RuleTest, L1AChainOrASharedSourceIsNoRace) {
  Buffer<int> Data(3);
  Events Link(1);
  List Work({.InOrder = false});
  ASSERT_ZE(Work.fill(Data.get(), 1, 4, {.Signal = Link[0]}));
  EXPECT_QUIET(Work.copy(Data.get() + 1, Data.get(), 4, {.Wait = Link[0]}));
  EXPECT_QUIET(Work.copy(Data.get() + 2, Data.get(), 4));
  ASSERT_ZE(Work.wait());
  EXPECT_QUIET(Work.fill(Data.get(), 2));
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Data.read(), ElementsAre(2, 1, 1));
}

TEST(RuleTest, L3NothingRunsUntilItIsNeeded) {
  Buffer<int> Data(3, Memory::Host);
  Events First(1);
  List Work, Other;
  ASSERT_ZE(Work.fill(Data.get(), 1, 4, {.Signal = First[0]}));
  ASSERT_ZE(Work.fill(Data.get() + 1, 2));
  ASSERT_ZE(Other.fill(Data.get() + 2, 3));
  EXPECT_THAT(Data.read(), ElementsAre(0, 0, 0));
  ASSERT_ZE(zeEventHostSynchronize(First[0], Forever));
  EXPECT_THAT(Data.read(), ElementsAre(1, 0, 0));
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Data.read(), ElementsAre(1, 2, 0));
  ASSERT_ZE(Other.wait());
}

TEST(RuleTest, L4KernelsNeedAComputeGroupThatExists) {
  SingleItem Count("count");
  List Copier({.Ordinal = 1});
  EXPECT_BREAKS("L4", Launch, Copier.launch(Count));
  auto Create = [](uint32_t Ordinal, uint32_t Index) {
    ze_command_queue_desc_t Desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr,
                                 Ordinal, Index};
    ze_command_queue_handle_t Handle = nullptr;
    return zeCommandQueueCreate(session().Context, session().Device, &Desc,
                                &Handle);
  };
  EXPECT_BREAKS("L4", "zeCommandQueueCreate", Create(3, 0));
  EXPECT_BREAKS("L4", "zeCommandQueueCreate", Create(1, 1));
}

TEST(RuleTest, L5RegularListsHaveStates) {
  Queue Engine;
  List Regular({.Immediate = false});
  ASSERT_ZE(Regular.barrier());
  EXPECT_BREAKS("L5", "zeCommandQueueExecuteCommandLists",
                Engine.execute(Regular));
  EXPECT_BREAKS("L5", "zeCommandListHostSynchronize", Regular.wait());
  ASSERT_ZE(zeCommandListClose(Regular));
  EXPECT_BREAKS("L5", "zeCommandListAppendBarrier", Regular.barrier());
  ASSERT_ZE(Engine.execute(Regular));
  EXPECT_BREAKS("L5", "zeCommandListReset", zeCommandListReset(Regular));
  ASSERT_ZE(Engine.wait());
  EXPECT_QUIET(zeCommandListReset(Regular));
}

TEST(RuleTest, L6AHostFunctionMayNotCallTheDriver) {
  ze_result_t Inner = ZE_RESULT_SUCCESS;
  List Work;
  std::function<void()> Call = [&] {
    Inner = zeContextGetStatus(session().Context);
  };
  EXPECT_BREAKS("L6", "zeContextGetStatus",
                (Work.call(Call), Work.wait(), Inner));
}

TEST(RuleTest, E1EventsAreResetOnlyWhenIdle) {
  Events Pair(2);
  List Work;
  ASSERT_ZE(Work.barrier({Pair[0], Pair[1]}));
  ASSERT_ZE(zeEventHostSignal(Pair[0]));
  EXPECT_BREAKS("E1", "zeEventHostReset", zeEventHostReset(Pair[0]));
  EXPECT_BREAKS("E1", "zeEventHostReset", zeEventHostReset(Pair[1]));
  ASSERT_ZE(Work.wait());
  EXPECT_ZE(zeEventHostReset(Pair[0]));
  EXPECT_ZE(zeEventHostReset(Pair[1]));
}

TEST(RuleTest, E1EventsSignalOnce) {
  Events Done(1);
  List Work;
  auto Signal = [&] { return zeCommandListAppendSignalEvent(Work, Done[0]); };
  ASSERT_ZE(Signal());
  EXPECT_WARNS("E1", "zeCommandListAppendSignalEvent", Signal());
  ASSERT_ZE(Work.wait());
  EXPECT_WARNS("E1", "zeEventHostSignal", zeEventHostSignal(Done[0]));
  ASSERT_ZE(zeCommandListAppendEventReset(Work, Done[0]));
  EXPECT_QUIET(Signal());
  ASSERT_ZE(Work.wait());
  EXPECT_ZE(zeEventQueryStatus(Done[0]));
}

TEST(RuleTest, E1ACycleOfWaitsIsReported) {
  inNewProcess({}, [] {
    static auto *Pair = new Events(2);
    static auto *Left = new List, *Right = new List;
    ASSERT_ZE(Left->barrier({(*Pair)[0], (*Pair)[1]}));
    ASSERT_ZE(Right->barrier({(*Pair)[1], (*Pair)[0]}));
    EXPECT_BREAKS("E1", "zeCommandListHostSynchronize", Left->wait());
  });
}

TEST(RuleTest, E2TheHostNeedsVisibilityAndScope) {
  Buffer<int> OnHost(1, Memory::Host), OnDevice(1);
  LoneEvent Hidden(0, ZE_EVENT_SCOPE_FLAG_HOST);
  LoneEvent Narrow(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_DEVICE);
  EXPECT_BREAKS("E2", "zeEventQueryStatus", zeEventQueryStatus(Hidden));
  List Work;
  ASSERT_ZE(Work.fill(OnDevice.get(), 1, 4, {.Signal = Narrow}));
  EXPECT_QUIET(zeEventHostSynchronize(Narrow, Forever));
  ASSERT_ZE(zeEventHostReset(Narrow));
  ASSERT_ZE(Work.fill(OnHost.get(), 1, 4, {.Signal = Narrow}));
  EXPECT_WARNS("E2", "zeEventHostSynchronize",
               zeEventHostSynchronize(Narrow, Forever));
}

TEST(RuleTest, E3CounterEventsAreOnlyForInOrderLists) {
  ze_event_pool_counter_based_exp_desc_t Counting{
      ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC};
  LoneEvent Counter(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, ZE_EVENT_SCOPE_FLAG_HOST,
                    &Counting);
  EXPECT_ZE(zeEventQueryStatus(Counter));
  EXPECT_BREAKS("E3", "zeEventHostReset", zeEventHostReset(Counter));
  EXPECT_BREAKS("E3", "zeEventHostSignal", zeEventHostSignal(Counter));
  EXPECT_BREAKS("E3", "zeCommandListAppendEventReset",
                zeCommandListAppendEventReset(List(), Counter));
  for (bool Immediate : {false, true})
    EXPECT_BREAKS(
        "E3", "zeCommandListAppendBarrier",
        List({Immediate, /*InOrder=*/false}).barrier({.Signal = Counter}));
}

TEST(RuleTest, E4OneThreadAtATimeCreatesEvents) {
  Events Pair(2);
  EXPECT_BREAKS(
      "E4", "zeEventCreate", collide([&](uint32_t Slot) {
        if (Pair[Slot])
          EXPECT_ZE(zeEventDestroy(std::exchange(Pair[Slot], nullptr)));
        ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, Slot};
        return zeEventCreate(Pair.Pool, &Desc, &Pair[Slot]);
      }));
}

TEST(RuleTest, E4ASlotHoldsOneEvent) {
  Events Full(1);
  auto Create = [&](uint32_t Index) {
    ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, Index};
    return zeEventCreate(Full.Pool, &Desc, &Full[0]);
  };
  EXPECT_BREAKS("E4", "zeEventCreate", Create(0));
  EXPECT_BREAKS("E4", "zeEventCreate", Create(1));
  ASSERT_ZE(zeEventDestroy(Full[0]));
  EXPECT_ZE(Create(0));
}

TEST(RuleTest, E6ATickIsNoNanosecond) {
  using namespace std::chrono;
  uint64_t Start[2], End[2];
  auto Before = steady_clock::now();
  ASSERT_ZE(
      zeDeviceGetGlobalTimestamps(session().Device, &Start[0], &Start[1]));
  std::this_thread::sleep_for(2ms);
  ASSERT_ZE(zeDeviceGetGlobalTimestamps(session().Device, &End[0], &End[1]));
  nanoseconds Outer = steady_clock::now() - Before;
  const ze_device_properties_t &Facts = session().Properties;
  EXPECT_EQ(Facts.timerResolution, 80U);
  nanoseconds Measured(lowBits(End[1] - Start[1], Facts.timestampValidBits) *
                       Facts.timerResolution);
  EXPECT_THAT(Measured, AllOf(Gt(1ms), Lt(Outer + 1ms)));
}

TEST(RuleTest, E7TextComesOnlyWithAWait) {
  Module Code("driver/greet.spv");
  Kernel Greet(Code, "greet");
  Greet.setArguments(7);
  ASSERT_ZE(zeKernelSetGroupSize(Greet.get(), 1, 1, 1));
  List Work;
  internal::CaptureStdout();
  EXPECT_ZE(Work.launch(Greet));
  EXPECT_ZE(session().finish());
  std::ignore = write(STDOUT_FILENO, "host\n", 5);
  EXPECT_ZE(Work.wait());
  EXPECT_EQ(internal::GetCapturedStdout(), "host\nkernel 7\n");
}

TEST(RuleTest, K1OneThreadAtATimeSetsAKernel) {
  Kernel Add(basicModule(), "add");
  EXPECT_BREAKS("K1", "zeKernelSetArgumentValue", collide([&](uint32_t Value) {
                  return zeKernelSetArgumentValue(Add.get(), 1, 4, &Value);
                }));
}

TEST(RuleTest, K1ALaunchTakesItsOwnThreadsSettings) {
  Buffer<int> Data(1);
  SingleItem Add("add", Data, 1);
  std::thread([&] { Add.launch({}, Data, 10); }).join();
  List Work;
  EXPECT_WARNS("K1", Launch, Work.launch(Add));
  std::thread([&] { Add.launch({}, Data, 100); }).join();
  EXPECT_QUIET(Work.launch(Add)) << "what a launch left may be used again";
  ASSERT_ZE(Work.wait());
  EXPECT_THAT(Data.read(), Each(220));
}

// The first thread stays in its call until the second has been refused.
TEST(RuleTest, K2OneThreadAtATimeAppends) {
  Events Gate(1);
  List Work({.Mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
  std::thread([&] { EXPECT_ZE(Work.wait()); }).join();
  EXPECT_BREAKS("K2", "zeCommandListAppendBarrier", collide([&](uint32_t) {
                  ze_result_t Result = Work.barrier({.Wait = Gate[0]});
                  if (Result &&
                      zeEventQueryStatus(Gate[0]) == ZE_RESULT_NOT_READY)
                    EXPECT_ZE(zeEventHostSignal(Gate[0]));
                  return Result;
                }));
}

TEST(RuleTest, K3ArgumentsAreExactAndComplete) {
  Buffer<int> Data(1);
  SingleItem Add("add", Data);
  int16_t Short = 1;
  EXPECT_BREAKS("K3", "zeKernelSetArgumentValue",
                zeKernelSetArgumentValue(Add.get(), 1, 2, &Short));
  EXPECT_BREAKS("K3", Launch, Add.run({}));
  EXPECT_THAT(lastError(), HasSubstr("argument 1 of 'add' is not set"));
  Kernel Locals(basicModule(), "two_locals");
  EXPECT_BREAKS("K3", "zeKernelSetArgumentValue",
                zeKernelSetArgumentValue(Locals.get(), 1, 2, &Short));
}

TEST(RuleTest, K4GroupSizeIsSetAndFitsTheKernel) {
  Kernel Count(basicModule(), "count"), Fixed(basicModule(), "fixed_size");
  List Work;
  EXPECT_WARNS("K4", Launch, Work.launch(Count));
  ASSERT_ZE(Work.wait());
  const char *Set = "zeKernelSetGroupSize";
  ze_kernel_max_group_size_properties_ext_t Limit{
      ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES};
  ze_kernel_properties_t Properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
                                    &Limit};
  ASSERT_ZE(zeKernelGetProperties(Count.get(), &Properties));
  EXPECT_LT(Limit.maxGroupSize, session().Compute.maxTotalGroupSize);
  EXPECT_ZE(zeKernelSetGroupSize(Count.get(), Limit.maxGroupSize, 1, 1));
  EXPECT_BREAKS(
      "K4", Set,
      zeKernelSetGroupSize(Count.get(), Limit.maxGroupSize + 1, 1, 1));
  EXPECT_BREAKS("K4", Set, zeKernelSetGroupSize(Count.get(), 1, 0, 1));
  EXPECT_BREAKS("K4", Set, zeKernelSetGroupSize(Fixed.get(), 2, 4, 1));
}

TEST(RuleTest, K5LocalMemoryFitsTheDevice) {
  Buffer<int> Out(1);
  size_t Limit = session().Compute.maxSharedLocalMemory;
  EXPECT_LE(Limit, 65536U);
  for (size_t Size : {Limit, SIZE_MAX}) {
    SingleItem Locals("two_locals", Out, Local{1}, Local{Size});
    EXPECT_BREAKS("K5", Launch, Locals.run({}));
  }
}

TEST(RuleTest, K6SymbolsAreExportedOnRequest) {
  Module Exporter("driver/exporter.spv", {.Options = ""});
  Module Importer("driver/importer.spv");
  void *Address = nullptr;
  EXPECT_BREAKS(
      "K6", "zeModuleGetGlobalPointer",
      zeModuleGetGlobalPointer(Exporter.get(), "ticket", nullptr, &Address));
  EXPECT_BREAKS(
      "K6", "zeModuleGetFunctionPointer",
      zeModuleGetFunctionPointer(Exporter.get(), "next_ticket", &Address));
  EXPECT_BREAKS("K6", "zeModuleDynamicLink", link(Importer, Exporter));
}

TEST(RuleTest, K7FP64IsOptional) {
  Session Second(1);
  EXPECT_ZE(Module("driver/fp64.spv").Result);
  Module Refused("driver/fp64.spv", {.MayFail = true}, Second);
  EXPECT_EQ(Refused.Result, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  EXPECT_THAT(Refused.Log, HasSubstr("no FP64"));
}

TEST(RuleTest, K7KernelsWithoutDoubleCanBeSpared) {
  Session Second(1);
  Module Code("driver/fp64.spv", {"-cl-poison-unsupported-fp64-kernels"},
              Second);
  Buffer<float> Data({6, 0}, Memory::Device, Second);
  Kernel(Code, "halve").launch({}, Data);
  EXPECT_EQ(Data.read()[0], 3);
  Kernel Third(Code, "third");
  Third.setArguments(Data);
  EXPECT_BREAKS("K7", Launch, Third.run({}));
}

TEST(RuleTest, K8GroupsAreManyAndDoNotRunTogether) {
  EXPECT_GE(session().Compute.maxGroupCountX,
            session().isGPU() ? INT32_MAX : UINT32_MAX);
  Buffer<int> Arrived(1), Lonely(1);
  Kernel(rulesModule(), "gather").launch({{20'000}}, Arrived, Lonely);
  EXPECT_THAT(Arrived.read(), Each(20'000));
  EXPECT_THAT(Lonely.read(), Each(Gt(0)));
}

TEST(RuleTest, K9AGroupWaitsAtOneBarrier) {
  if (session().isGPU())
    GTEST_SKIP() << "only the CPU back end sees where items wait";
  EXPECT_THAT(rulesModule().Log,
              AllOf(HasSubstr("'part_in_steps' runs in steps"),
                    HasSubstr("'part_on_fibers' runs on fibers")));
  for (const char *Name : {"part_in_steps", "part_on_fibers"}) {
    Buffer<int> Data(5);
    Kernel Part(rulesModule(), Name);
    ASSERT_ZE(zeKernelSetGroupSize(Part.get(), 20, 1, 1));
    auto Run = [&](int Apart) {
      List Work;
      Part.setArguments(Data, Apart);
      EXPECT_ZE(Work.launch(Part));
      return Work.wait();
    };
    EXPECT_QUIET(Run(0));
    EXPECT_QUIET(Run(20));
    EXPECT_BREAKS("K9", Launch, Run(8));
  }
}

TEST(RuleTest, D1ObjectsInUseCannotBeDestroyed) {
  Events Done(1);
  SingleItem Count("count");
  Queue Engine;
  List Work, Regular({.Immediate = false});
  ASSERT_ZE(Work.launch(Count, {.Signal = Done[0]}));
  EXPECT_BREAKS("D1", "zeEventDestroy", zeEventDestroy(Done[0]));
  EXPECT_BREAKS("D1", "zeKernelDestroy", zeKernelDestroy(Count.get()));
  EXPECT_BREAKS("D1", "zeCommandListDestroy", zeCommandListDestroy(Work));
  ASSERT_ZE(zeEventHostSynchronize(Done[0], Forever));

  ASSERT_ZE(Regular.barrier());
  ASSERT_ZE(zeCommandListClose(Regular));
  ASSERT_ZE(Engine.execute(Regular));
  EXPECT_BREAKS("D1", "zeCommandListDestroy", zeCommandListDestroy(Regular));
  EXPECT_BREAKS("D1", "zeFenceDestroy", zeFenceDestroy(Engine.Fence));
  ASSERT_ZE(Engine.wait());
}

TEST(RuleTest, D1RecordedCommandsNeedTheirObjects) {
  Queue Engine;
  List Regular({.Immediate = false});
  ASSERT_ZE(Regular.launch(SingleItem("count")));
  ASSERT_ZE(zeCommandListClose(Regular));
  EXPECT_BREAKS("D1", "zeCommandQueueExecuteCommandLists",
                Engine.execute(Regular));
}

TEST(RuleTest, D1ChildrenGoFirst) {
  SingleItem Count("count");
  EXPECT_BREAKS("D1", "zeModuleDestroy", zeModuleDestroy(basicModule().get()));
  Session Own;
  Events Two(2, 0, Own);
  Buffer<int> Leak(1, Memory::Device, Own);
  EXPECT_BREAKS("D1", "zeEventPoolDestroy", zeEventPoolDestroy(Two.Pool));
  EXPECT_BREAKS("D1", "zeContextDestroy", zeContextDestroy(Own.Context));
  EXPECT_THAT(lastError(),
              HasSubstr("1 command list, 2 event pools, 1 allocation"));
}

TEST(RuleTest, I1AnImageMustSuitItsParameter) {
  SKIP_WITHOUT_IMAGES();
  Kernel Paint(rulesModule(), "paint");
  auto Set = [&](uint32_t Index, const void *Handle) {
    return zeKernelSetArgumentValue(Paint.get(), Index, sizeof(Handle),
                                    &Handle);
  };
  ze_image_desc_t Desc = describe(ZE_IMAGE_TYPE_2D, {2, 2});
  Image Flat(Desc), Deep(describe(ZE_IMAGE_TYPE_3D, {2, 2, 2}));
  Desc.flags = 0;
  Image ReadOnly(Desc);
  EXPECT_QUIET(Set(0, Flat.get()));
  EXPECT_BREAKS("I1", "zeKernelSetArgumentValue", Set(0, Deep.get()));
  EXPECT_BREAKS("I1", "zeKernelSetArgumentValue", Set(0, ReadOnly.get()));
  EXPECT_EQ(Set(0, nullptr), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  EXPECT_EQ(Set(1, Flat.get()), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(lastError(), EndsWith("is not a live sampler"));
}

TEST(RuleTest, I2AnImageCopyKeepsItsBounds) {
  SKIP_WITHOUT_IMAGES();
  ze_image_desc_t Desc = describe(ZE_IMAGE_TYPE_2D, {4, 2});
  Image Ints(Desc), Wide(describe(ZE_IMAGE_TYPE_2D, {5, 2}));
  Desc.format.type = ZE_IMAGE_FORMAT_TYPE_FLOAT;
  Image Floats(Desc);
  Buffer<int> Data(8);
  List Work;
  auto Read = [&](ze_image_region_t Region, uint32_t Row, uint32_t Slice = 0) {
    return zeCommandListAppendImageCopyToMemoryExt(
        Work, Data.get(), Ints.get(), &Region, Row, Slice, nullptr, 0, nullptr);
  };
  constexpr char Call[] = "zeCommandListAppendImageCopy";
  constexpr ze_image_region_t Whole{0, 0, 0, 4, 2, 1};
  EXPECT_QUIET(Read(Whole, 16));
  EXPECT_BREAKS("I2", Call, Read({1, 0, 0, 4, 2, 1}, 0));
  EXPECT_BREAKS("I2", Call, Read({0, UINT32_MAX, 0, 4, 2, 1}, 0));
  EXPECT_BREAKS("I2", Call, Read({0, 0, 0, 4, 2, 0}, 0));
  EXPECT_BREAKS("I2", Call, Read(Whole, 15));
  EXPECT_BREAKS("I2", Call, Read(Whole, 16, 32));
  EXPECT_BREAKS("M12", Call, Read(Whole, 17));
  auto CopyFrom = [&](const Image &From) {
    return zeCommandListAppendImageCopy(Work, Ints.get(), From.get(), nullptr,
                                        0, nullptr);
  };
  EXPECT_BREAKS("I2", Call, CopyFrom(Wide));
  EXPECT_BREAKS("I2", Call, CopyFrom(Floats));
  EXPECT_EQ(CopyFrom(Ints), ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  EXPECT_ZE(Work.wait());
}

TEST(RuleTest, D1ImagesAndSamplersOutliveTheirCommands) {
  SKIP_WITHOUT_IMAGES();
  Kernel Paint(rulesModule(), "paint");
  Sampler How = makeSampler();
  {
    Image Canvas(describe(ZE_IMAGE_TYPE_2D, {1, 1}));
    Paint.launch({}, Canvas.get(), How.get());
    List Work;
    ASSERT_ZE(Work.launch(Paint));
    EXPECT_BREAKS("D1", "zeImageDestroy", zeImageDestroy(Canvas.get()));
    EXPECT_BREAKS("D1", "zeSamplerDestroy", zeSamplerDestroy(How.get()));
    ASSERT_ZE(Work.wait());
    EXPECT_THAT(Canvas.read<int>(1), Each(7));
  }
  EXPECT_BREAKS("D1", Launch, Paint.run({}));
}

TEST(RuleTest, M10AnImageStaysWithItsContextAndDevice) {
  SKIP_WITHOUT_IMAGES();
  Kernel Paint(rulesModule(), "paint");
  Sampler How = makeSampler();
  for (uint32_t Index : {0, 1}) {
    Session Other(Index);
    Image Foreign(describe(ZE_IMAGE_TYPE_2D, {1, 1}), Other);
    Paint.setArguments(Foreign.get(), How.get());
    EXPECT_TRUE(
        reports(Index ? "M9" : "M10", true, [&] { return Paint.run({}); }));
    EXPECT_QUIET(
        zeContextMakeImageResident(Other.Context, Other.Device, Foreign.get()));
    EXPECT_BREAKS(
        "M10", "zeContextEvictImage",
        zeContextEvictImage(session().Context, Other.Device, Foreign.get()));
  }
}
