//===- RecordingTest.cpp - Record and replay ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

namespace offload::test {
namespace {

DEVICE_SUITE(RecordingTest, OLX_FEATURE_SPIRV_IMAGES);
DEVICE_SUITE(AnyRecordingTest, std::nullopt);

template <typename Fn>
olx_recording_handle_t record(ol_queue_handle_t Queue, Fn Commands) {
  olx_recording_handle_t Recording = nullptr;
  EXPECT_OK(olxBeginRecording(Queue));
  Commands();
  EXPECT_OK(olxEndRecording(Queue, &Recording));
  return Recording;
}

TEST_P(RecordingTest, NothingRunsUntilAReplayAndEachReplayKeepsTheOrder) {
  Ints In{1}, Out{0};
  int *Data = upload(Ints{5, 0, 0, 0});
  olx_recording_handle_t Recording = record(Queue, [&] {
    AddArguments Arguments{Data, 10};
    EXPECT_OK(olMemcpy(Queue, Data, Device, In.data(), Host, sizeof(int)));
    EXPECT_OK(launch(getKernel("add"), Arguments));
    Arguments.Amount = 100;
    EXPECT_OK(launch(getKernel("add"), Arguments));
    EXPECT_OK(olMemFill(Queue, Data + 1, 3, "\1\0\0", 12));
    EXPECT_OK(olMemcpy(Queue, Out.data(), Host, Data, Device, sizeof(int)));
  });
  EXPECT_EQ(download(Data, 2), (Ints{5, 0}));
  for (int Round : {1, 2, 3}) {
    In[0] = Round;
    ASSERT_OK(olxReplay(Queue, Recording));
    EXPECT_EQ(download(Data, 2), (Ints{110 + Round, 0x01000001}));
    EXPECT_EQ(Out[0], 110 + Round);
  }
  EXPECT_OK(olxDestroyRecording(Recording));
}

TEST_P(RecordingTest, ReplaysNestAndMixWithOtherWorkOnAnyQueue) {
  AddArguments Arguments{upload(Ints{0}), 1};
  ol_symbol_handle_t Add = getKernel("add");
  olx_recording_handle_t One =
      record(Queue, [&] { EXPECT_OK(launch(Add, Arguments)); });
  olx_recording_handle_t Three = record(Queue, [&] {
    EXPECT_OK(olxReplay(Queue, One));
    EXPECT_OK(launch(Add, Arguments));
    EXPECT_OK(olxReplay(Queue, One));
  });
  EXPECT_OK(olxDestroyRecording(One));

  Queue = makeQueue();
  for (int I = 0; I < 10; ++I) {
    ASSERT_OK(olxReplay(Queue, Three));
    ASSERT_OK(launch(Add, Arguments));
  }
  Gate Held(Queue);
  ASSERT_OK(olxReplay(Queue, Three));
  EXPECT_OK(olxDestroyRecording(Three));
  EXPECT_FAILS(olxReplay(Queue, Three), INVALID_ARGUMENT, "no live recording");
  Held.open();
  EXPECT_EQ(read(Arguments.Data), 43);
}

TEST_P(RecordingTest, ARecordingKeepsItsProgramButNotItsMemory) {
  ol_program_handle_t Program = disown(load("Kernels.spv"));
  AddArguments Arguments{nullptr, 2};
  void *Data = nullptr;
  ASSERT_OK(olMemAlloc(Device, OL_ALLOC_TYPE_HOST, sizeof(int), &Data));
  Arguments.Data = new (Data) int(1);
  olx_recording_handle_t Recording = record(
      Queue, [&] { EXPECT_OK(launch(getKernel("add", Program), Arguments)); });
  ASSERT_OK(olDestroyProgram(Program));
  ASSERT_OK(olxReplay(Queue, Recording));
  EXPECT_EQ(read(Arguments.Data), 3);
  ASSERT_OK(olMemFree(Data));
  // Most likely at the same address.
  allocateBytes(sizeof(int), OL_ALLOC_TYPE_HOST);
  EXPECT_FAILS(olxReplay(Queue, Recording), INVALID_ARGUMENT, "has been freed");
  EXPECT_OK(olxDestroyRecording(Recording));
}

TEST_P(AnyRecordingTest, WhatCannotBeRecordedIsRefusedAndLosesNothing) {
  olx_recording_handle_t Recording = nullptr;
  EXPECT_FAILS(olxEndRecording(Queue, &Recording), INVALID_QUEUE,
               "not recording");
  int *Data = upload(Ints{0});
  ol_event_handle_t Event = makeEvent(Queue);
  Recording = record(Queue, [&] {
    EXPECT_OK(olMemFill(Queue, Data, 1, "\7", 1));
    for (ol_result_t Result :
         {olxBeginRecording(Queue), olSyncQueue(Queue),
          olCreateEvent(Queue, &Event), olWaitEvents(Queue, &Event, 1),
          olLaunchHostFunction(Queue, [](void *) {}, nullptr)})
      EXPECT_FAILS(Result, INVALID_QUEUE, "the queue is recording");
  });
  ASSERT_OK(olxReplay(Queue, Recording));
  EXPECT_EQ(read(Data), 7);
  for (ol_device_handle_t Other : listDevices())
    if (ol_queue_handle_t Foreign = nullptr; Other != Device) {
      ASSERT_OK(olCreateQueue(Other, &Foreign));
      EXPECT_FAILS(olxReplay(Foreign, Recording), INVALID_DEVICE);
      EXPECT_OK(olDestroyQueue(Foreign));
    }
  EXPECT_OK(olxDestroyRecording(Recording));
}

TEST_P(AnyRecordingTest, AQueueDestroyedWhileRecordingLeavesNoTrace) {
  ol_queue_handle_t Dropped = nullptr;
  ASSERT_OK(olCreateQueue(Device, &Dropped));
  ASSERT_OK(olxBeginRecording(Dropped));
  ASSERT_OK(olDestroyQueue(Dropped));
  Queue = makeQueue();
  olx_recording_handle_t Empty = record(Queue, [] {});
  EXPECT_OK(olxReplay(Queue, Empty));
  EXPECT_OK(olSyncQueue(Queue));
  EXPECT_OK(olxDestroyRecording(Empty));
}

TEST_P(RecordingTest, ARepeatedLaunchIsCheckedLikeTheFirst) {
  ol_program_handle_t Program = disown(load("Kernels.spv"));
  ol_symbol_handle_t Add = getKernel("add", Program);
  AddArguments Arguments{upload(Ints{0}), 1};
  ol_kernel_launch_size_args_t Sizes = items();
  ASSERT_OK(launch(Add, Arguments));
  EXPECT_FAILS(launch(Add, Arguments, items(1 << 20)), INVALID_SIZE);
  EXPECT_FAILS(olLaunchKernel(Queue, Device, Add, &Arguments, 3, &Sizes),
               INVALID_SIZE);
  EXPECT_FAILS(
      olLaunchKernel(Queue, Device, Add, nullptr, sizeof(Arguments), &Sizes),
      INVALID_ARGUMENT);
  EXPECT_FAILS(olLaunchKernel(Queue, nullptr, Add, &Arguments,
                              sizeof(Arguments), &Sizes),
               INVALID_NULL_HANDLE);
  ASSERT_OK(launch(Add, AddArguments{Arguments.Data, 10}));
  EXPECT_FAILS(launch(nullptr, Arguments), INVALID_NULL_HANDLE);
  ASSERT_OK(olDestroyProgram(Program));
  EXPECT_FAILS(launch(Add, Arguments), INVALID_ARGUMENT, "no live symbol");
  EXPECT_EQ(read(Arguments.Data), 11);
}

} // namespace
} // namespace offload::test
