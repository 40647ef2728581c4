//===- StrictTest.cpp - Clients that break a rule, and are caught ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rules.h"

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

} // namespace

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

TEST(RuleTest, L1UnorderedCommandsRunInReverse) {
  Buffer<int> Data(2);
  List Work({.InOrder = false});
  ASSERT_ZE(Work.fill(Data.get() + 1, 1));
  ASSERT_ZE(Work.barrier());
  ASSERT_ZE(Work.fill(Data.get(), 2, 8));
  ASSERT_ZE(Work.fill(Data.get(), 3));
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

TEST(RuleTest, M12NewMemoryHoldsJunk) {
  for (Memory Kind : {Memory::Device, Memory::Host, Memory::Shared}) {
    RawBuffer Data(64, Kind, session());
    std::vector<uint8_t> Seen(64);
    session().copy(Seen.data(), Data.Start, Seen.size());
    EXPECT_THAT(Seen, Each(0xa5));
  }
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
  internal::CaptureStderr();
  EXPECT_ZE(Idle.run({}));
  EXPECT_EQ(internal::GetCapturedStderr(), "");
  internal::CaptureStderr();
  Idle.launch({}, &Ordinary, 0);
  EXPECT_THAT(internal::GetCapturedStderr(), HasSubstr("rule M3: warning"));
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

TEST(RuleTest, M6M7LargeBuffersNeedADescriptorAndAnOption) {
  size_t Size = session().Properties.maxMemAllocSize + 4;
  void *Large = nullptr;
  EXPECT_BREAKS("M6", "zeMemAllocDevice", allocateOnDevice(Size, Large));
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

TEST(RuleTest, M12CopiesStayInsideTheirAllocation) {
  Buffer<char> Data(10);
  char Seen[10];
  EXPECT_BREAKS("M12", Copy, List().copy(Seen, Data.get() + 1, 10));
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
  EXPECT_BREAKS("E1", "zeCommandListAppendSignalEvent", Signal());
  ASSERT_ZE(Work.wait());
  EXPECT_BREAKS("E1", "zeEventHostSignal", zeEventHostSignal(Done[0]));
  ASSERT_ZE(zeCommandListAppendEventReset(Work, Done[0]));
  EXPECT_ZE(Signal());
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
  EXPECT_BREAKS("K4", Launch, List().launch(Count));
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
  EXPECT_BREAKS("L5", "zeCommandListReset", zeCommandListReset(Regular));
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
