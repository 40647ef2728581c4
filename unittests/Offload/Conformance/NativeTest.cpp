//===- NativeTest.cpp - Lists, events and kernels of others ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <level_zero/ze_api.h>

namespace offload::test {
namespace {

class NativeTest : public DeviceFixture {
protected:
  ze_context_handle_t getContext() {
    return ze_context_handle_t(getNativeDevice(Device).Context);
  }
  ze_device_handle_t getDevice() {
    return ze_device_handle_t(getNativeDevice(Device).Device);
  }
};
FIXTURE_SUITE(NativeTest, OLX_FEATURE_NATIVE_HANDLES);

#define ASSERT_DRIVER(Name, ...)                                               \
  ASSERT_EQ(DRIVER(Name)(__VA_ARGS__), ZE_RESULT_SUCCESS)

TEST_P(NativeTest, TheQueueCoversWorkAppendedToItsList) {
  void *List = nullptr;
  EXPECT_FAILS(olxGetNativeFunction(Device, "zeNothing", &List), NOT_FOUND);
  int *Data = upload(Ints{0}), *Seen = upload(Ints{0}, OL_ALLOC_TYPE_HOST);
  size_t Size = 0;
  ASSERT_DRIVER(zeMemGetAddressRange, getContext(), Data, nullptr, &Size);
  EXPECT_GE(Size, 4U);
  ASSERT_OK(olxGetNativeQueue(Queue, &List));
  for (int Value : {5, 6}) {
    ASSERT_OK(olMemFill(Queue, Data, 4, &Value, 4));
    if (Value == 6)
      ASSERT_OK(olSyncQueue(Queue));
    ASSERT_DRIVER(zeCommandListAppendMemoryCopy, ze_command_list_handle_t(List),
                  Seen, Data, 4, nullptr, 0, nullptr);
    ASSERT_OK(olSyncQueue(Queue));
    EXPECT_EQ(*Seen, Value);
  }
  const int Last = 1;
  ASSERT_OK(olMemFill(Queue, Data, 4, &Last, 4));
  EXPECT_EQ(read(Data), 1);
}

TEST_P(NativeTest, AnImportedListKeepsBothUsersInOrder) {
  uint32_t Count = 8, Ordinal = 0;
  std::vector<ze_command_queue_group_properties_t> Groups(
      Count, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES});
  ASSERT_DRIVER(zeDeviceGetCommandQueueGroupProperties, getDevice(), &Count,
                Groups.data());
  while (!(Groups.at(Ordinal).flags &
           ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
    ++Ordinal;

  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    const ze_command_queue_desc_t Desc{
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = Ordinal,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_command_list_handle_t List = nullptr;
    ASSERT_DRIVER(zeCommandListCreateImmediate, getContext(), getDevice(),
                  &Desc, &List);
    int *Data = upload(Ints{0}), *Seen = upload(Ints{3}, OL_ALLOC_TYPE_HOST);
    ASSERT_DRIVER(zeCommandListAppendMemoryCopy, List, Data, Seen, 4, nullptr,
                  0, nullptr);

    ol_queue_handle_t Imported = nullptr;
    void *Back = nullptr;
    EXPECT_FAILS(olxImportQueue(Device, List, olx_ownership_t(2), &Imported),
                 INVALID_ENUMERATION, "Ownership");
    ASSERT_OK(olxImportQueue(Device, List, Ownership, &Imported));
    ASSERT_OK(olxGetNativeQueue(Imported, &Back));
    EXPECT_EQ(Back, List);
    AddArguments Arguments{Data, 4};
    const ol_kernel_launch_size_args_t Sizes = items();
    ASSERT_OK(olLaunchKernel(Imported, Device, getKernel("add"), &Arguments,
                             sizeof(Arguments), &Sizes));
    ASSERT_DRIVER(zeCommandListAppendMemoryCopy, List, Seen, Data, 4, nullptr,
                  0, nullptr);
    if (Ownership == OLX_OWNERSHIP_TRANSFER)
      ASSERT_OK(olSyncQueue(Imported));
    ASSERT_OK(olDestroyQueue(Imported));
    EXPECT_EQ(*Seen, 7);
    if (Ownership == OLX_OWNERSHIP_BORROW)
      ASSERT_DRIVER(zeCommandListDestroy, List);
  }
}

TEST_P(NativeTest, AnEventsHandleIsSignalledWithIt) {
  for (bool Finished : {false, true}) {
    int *Data = upload(Ints{1}), *Seen = upload(Ints{0}, OL_ALLOC_TYPE_HOST);
    ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 2}));
    ASSERT_OK(olMemcpy(Queue, Seen, Host, Data, Device, 4));
    ol_event_handle_t Event = makeEvent(Queue);
    if (Finished)
      ASSERT_OK(olSyncQueue(Queue));
    void *Native = nullptr, *Again = nullptr;
    ASSERT_OK(olxGetNativeEvent(Event, &Native));
    ASSERT_DRIVER(zeEventHostSynchronize, ze_event_handle_t(Native),
                  UINT64_MAX);
    EXPECT_EQ(*Seen, 3);

    // The queue's later events do not take it over.
    for (int Round = 0; Round < 4; ++Round) {
      ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 2}));
      ASSERT_OK(olSyncEvent(makeEvent(Queue)));
    }
    ASSERT_OK(launch(getKernel("add"), AddArguments{Data, 2}));
    makeEvent(Queue);
    ASSERT_OK(olxGetNativeEvent(Event, &Again));
    EXPECT_EQ(Again, Native);
    ASSERT_DRIVER(zeEventQueryStatus, ze_event_handle_t(Native));
  }
}

TEST_P(NativeTest, AnImportedEventHoldsAQueueUntilItIsSignalled) {
  const ze_event_pool_desc_t PoolDesc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                      nullptr, ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                      1};
  ze_event_pool_handle_t Pool = nullptr;
  ASSERT_DRIVER(zeEventPoolCreate, getContext(), &PoolDesc, 0, nullptr, &Pool);
  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    const ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0,
                               ZE_EVENT_SCOPE_FLAG_HOST,
                               ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t Native = nullptr;
    ASSERT_DRIVER(zeEventCreate, Pool, &Desc, &Native);
    ol_event_handle_t Event = nullptr;
    void *Back = nullptr;
    ASSERT_OK(olxImportEvent(Device, Native, Ownership, &Event));
    ASSERT_OK(olxGetNativeEvent(Event, &Back));
    EXPECT_EQ(Back, Native);

    int *Source = upload(Ints{1}, OL_ALLOC_TYPE_HOST), *Data = upload(Ints{0});
    ASSERT_OK(olWaitEvents(Queue, &Event, 1));
    ASSERT_OK(olMemcpy(Queue, Data, Device, Source, Host, 4));
    EXPECT_FALSE(isComplete(Event));
    EXPECT_FALSE(isEmpty(Queue));
    *Source = 2;
    ASSERT_DRIVER(zeEventHostSignal, Native);
    EXPECT_EQ(read(Data), 2);
    EXPECT_TRUE(isComplete(Event));
    ASSERT_OK(olDestroyEvent(Event));
    if (Ownership == OLX_OWNERSHIP_BORROW)
      ASSERT_DRIVER(zeEventDestroy, Native);
  }
  // Strict mode refuses this if an event is left.
  ASSERT_DRIVER(zeEventPoolDestroy, Pool);
}

TEST_P(NativeTest, AKernelsHandleIsTheCallersToSetUp) {
  ol_symbol_handle_t Kernel = getKernel("add");
  void *Raw = nullptr, *List = nullptr;
  ASSERT_OK(olxGetNativeKernel(Kernel, &Raw));
  auto Native = ze_kernel_handle_t(Raw);
  int *Theirs = upload(Ints{1}), *Ours = upload(Ints{1});
  const int Amount = 10;
  ASSERT_DRIVER(zeKernelSetArgumentValue, Native, 0, sizeof(Theirs),
                static_cast<void *>(&Theirs));
  ASSERT_DRIVER(zeKernelSetArgumentValue, Native, 1, sizeof(Amount), &Amount);
  ASSERT_DRIVER(zeKernelSetGroupSize, Native, 1, 1, 1);
  ASSERT_OK(launch(Kernel, AddArguments{Ours, 2}));
  ASSERT_OK(olxGetNativeQueue(Queue, &List));
  const ze_group_count_t Groups{1, 1, 1};
  ASSERT_DRIVER(zeCommandListAppendLaunchKernel, ze_command_list_handle_t(List),
                Native, &Groups, nullptr, 0, nullptr);
  EXPECT_EQ(read(Theirs), 11);
  EXPECT_EQ(read(Ours), 3);
}

TEST_P(NativeTest, AnImportedKernelIsTheProgramsSymbol) {
  ol_program_handle_t Program = load("Kernels.spv");
  void *Module = nullptr;
  ASSERT_OK(olxGetNativeProgram(Program, &Module));
  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    const ze_kernel_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                .pKernelName = "add"};
    ze_kernel_handle_t Native = nullptr;
    ASSERT_DRIVER(zeKernelCreate, ze_module_handle_t(Module), &Desc, &Native);
    ol_symbol_handle_t Kernel = nullptr;
    EXPECT_FAILS(
        olxImportKernel(load("Library.spv"), Native, Ownership, &Kernel),
        NOT_FOUND, "add");
    ASSERT_OK(olxImportKernel(Program, Native, Ownership, &Kernel));
    EXPECT_EQ(Kernel, getKernel("add", Program));
    if (Ownership == OLX_OWNERSHIP_BORROW)
      ASSERT_DRIVER(zeKernelDestroy, Native);
    int *Data = upload(Ints{1});
    ASSERT_OK(launch(Kernel, AddArguments{Data, 2}));
    EXPECT_EQ(read(Data), 3);
  }
}

#undef ASSERT_DRIVER

} // namespace
} // namespace offload::test
