//===- Direct.cpp - Tests that call Unified Runtime themselves ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For what the SYCL runtime never asks, or hides.
//
//===----------------------------------------------------------------------===//

#include "ImporterIL.h"
#include "KernelsIL.h"
#include "LevelZero.h"

#include <gtest/gtest.h>
#include <ur_api.h>

#include <array>
#include <cstring>
#include <future>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#define OK(Call) EXPECT_EQ(Call, UR_RESULT_SUCCESS)
#define FAILS(Call, Code, Text)                                                \
  EXPECT_TRUE(failed(Call, UR_RESULT_ERROR_##Code, Text))

namespace {

/// Each test starts the adapter, and takes it all the way down again.
struct Session {
  Session() {
    OK(urLoaderInit(0, nullptr));
    OK(urAdapterGet(1, &Adapter, nullptr));
    OK(urPlatformGet(Adapter, 1, &Platform, nullptr));
    OK(urDeviceGet(Platform, UR_DEVICE_TYPE_ALL, 1, &Device, nullptr));
    OK(urContextCreate(1, &Device, nullptr, &Context));
    OK(urQueueCreate(Context, Device, nullptr, &Queue));
  }
  ~Session() {
    OK(urQueueRelease(Queue));
    OK(urContextRelease(Context));
    OK(urAdapterRelease(Adapter));
  }

  ur_program_handle_t createProgram(const auto &IL) {
    ur_program_handle_t New = nullptr;
    OK(urProgramCreateWithIL(Context, IL, sizeof(IL), nullptr, &New));
    return New;
  }

  /// What the kernel makes of \p Value. A second argument is 2.
  int apply(ur_program_handle_t Program, const char *Name, int Value) {
    ur_kernel_handle_t Kernel = nullptr;
    OK(urKernelCreate(Program, Name, &Kernel));
    ur_buffer_properties_t From{.pHost = &Value};
    ur_mem_handle_t Buffer = nullptr;
    OK(urMemBufferCreate(Context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER,
                         sizeof(int), &From, &Buffer));
    Value = 2;
    OK(urKernelSetArgMemObj(Kernel, 0, nullptr, Buffer));
    urKernelSetArgValue(Kernel, 1, sizeof(int), nullptr, &Value);
    size_t One = 1;
    OK(urEnqueueKernelLaunch(Queue, Kernel, 1, nullptr, &One, nullptr, 0,
                             nullptr, 0, nullptr, nullptr));
    OK(urKernelRelease(Kernel));
    OK(urEnqueueMemBufferRead(Queue, Buffer, true, 0, sizeof(int), &Value, 0,
                              nullptr, nullptr));
    OK(urMemRelease(Buffer));
    return Value;
  }

  static inline ur_adapter_handle_t Adapter;
  ur_platform_handle_t Platform;
  ur_device_handle_t Device;
  ur_context_handle_t Context;
  ur_queue_handle_t Queue;
};

std::string getLastError() {
  const char *Text = nullptr;
  int32_t Code = 0;
  OK(urAdapterGetLastError(Session::Adapter, &Text, &Code));
  return Text;
}

testing::AssertionResult failed(ur_result_t Got, ur_result_t Wanted,
                                const char *Part) {
  std::string Text = getLastError();
  return testing::AssertionResult(Got == Wanted &&
                                  Text.find(Part) != std::string::npos)
         << "the result is " << Got << ", and the last error '" << Text << "'";
}

template <typename T> T ask(auto Function, auto... Arguments) {
  T Answer{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  OK(Function(Arguments..., sizeof(T), &Answer, nullptr));
  return Answer;
}

using Text = std::array<char, 4096>;

/// Numbers are 1, as an empty list may be null.
template <typename T> constexpr T Filler{};
template <std::integral T> constexpr T Filler<T> = 1;

template <typename... Args>
ur_result_t callWithNulls(ur_result_t (*Function)(Args...)) {
  return Function(Filler<Args>...);
}

} // namespace

// An error's text begins with the name of the slot that was reached.
TEST(Direct, EachFunctionReachesItsSlot) {
  Session S;
  size_t Count = 0;
  auto Check = [&](const std::string &Name, auto Function) {
    if (Name.starts_with("urLoader") || Name == "urAdapterGet")
      return;
    EXPECT_NE(callWithNulls(Function), UR_RESULT_SUCCESS) << Name;
    EXPECT_EQ(getLastError().substr(0, Name.size() + 2), Name + ": ");
    ++Count;
  };
  // NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _UR_API(Name) Check(#Name, &(Name));
#include <ur_api_funcs.def>
  EXPECT_EQ(Count, 210);
}

TEST(Direct, AForkedChildMayOnlyRelease) {
  Session S;
  if (fork() == 0) {
    FAILS(urQueueFinish(S.Queue), UNINITIALIZED, "forked");
    OK(urQueueRelease(S.Queue));
    OK(urContextRelease(S.Context));
    std::_Exit(HasFailure());
  }
  int Status = -1;
  wait(&Status);
  EXPECT_EQ(Status, 0);
}

TEST(Direct, ANullInAListIsRefused) {
  Session S;
  ur_device_handle_t NoDevice = nullptr;
  ur_event_handle_t NoEvent = nullptr;
  const uint8_t Byte = 0, *Binary = &Byte;
  size_t Size = 1;
  ur_program_handle_t Program = nullptr;
  FAILS(urProgramCreateWithBinary(S.Context, 1, &NoDevice, &Size, &Binary,
                                  nullptr, &Program),
        INVALID_NULL_HANDLE, "argument 3 is null, or has a null in it");
  FAILS(urEnqueueEventsWait(S.Queue, 1, &NoEvent, nullptr),
        INVALID_EVENT_WAIT_LIST, "argument 3");
}

TEST(Direct, ARefusedWriteLeavesTheBufferAsItWas) {
  Session S;
  std::vector<int> Values(1000, 7), Back(1000);
  ur_buffer_properties_t From{.pHost = Values.data()};
  ur_mem_handle_t Buffer = nullptr;
  void *Short = nullptr;
  OK(urMemBufferCreate(S.Context, UR_MEM_FLAG_USE_HOST_POINTER, 4000, &From,
                       &Buffer));
  OK(urUSMDeviceAlloc(S.Context, S.Device, nullptr, nullptr, 16, &Short));
  EXPECT_NE(urEnqueueMemBufferWrite(S.Queue, Buffer, true, 0, 4000, Short, 0,
                                    nullptr, nullptr),
            UR_RESULT_SUCCESS);
  OK(urEnqueueMemBufferRead(S.Queue, Buffer, true, 0, 4000, Back.data(), 0,
                            nullptr, nullptr));
  EXPECT_EQ(Back, std::vector<int>(1000, 7));
  OK(urUSMFree(S.Context, Short));
  OK(urMemRelease(Buffer));
}

TEST(Direct, AWriteBehindAMoveHasItsOwnTimes) {
  Session S;
  ur_queue_properties_t Timed{.flags = UR_QUEUE_FLAG_PROFILING_ENABLE};
  ur_queue_handle_t Queue = nullptr;
  OK(urQueueCreate(S.Context, S.Device, &Timed, &Queue));
  constexpr size_t Size = 32 << 20;
  std::vector<char> Old(Size, 1), New(Size, 2);
  ur_buffer_properties_t From{.pHost = Old.data()};
  ur_mem_handle_t Buffer = nullptr;
  OK(urMemBufferCreate(S.Context, UR_MEM_FLAG_USE_HOST_POINTER, Size, &From,
                       &Buffer));
  char Byte = 0;
  ur_event_handle_t Written = nullptr;
  OK(urEnqueueMemBufferRead(Queue, Buffer, false, 0, 1, &Byte, 0, nullptr,
                            nullptr));
  OK(urEnqueueMemBufferWrite(Queue, Buffer, true, 0, Size, New.data(), 0,
                             nullptr, &Written));
  auto Time = [&](ur_profiling_info_t Key) {
    return ask<uint64_t>(urEventGetProfilingInfo, Written, Key);
  };
  // No device takes the host's bytes at 1000 GB/s.
  EXPECT_GT(Time(UR_PROFILING_INFO_COMMAND_END) -
                Time(UR_PROFILING_INFO_COMMAND_START),
            Size / 1000);
  OK(urEventRelease(Written));
  OK(urMemRelease(Buffer));
  OK(urQueueRelease(Queue));
}

TEST(Direct, WhatIsUnsupportedSaysSo) {
  Session S;
  void *Ptr = nullptr;
  FAILS(urVirtualMemReserve(S.Context, nullptr, 4096, &Ptr),
        UNSUPPORTED_FEATURE, "urVirtualMemReserve: the offload adapter");
  FAILS(urDeviceGetInfo(S.Device, UR_DEVICE_INFO_FAN_SPEED, 8, &Ptr, nullptr),
        UNSUPPORTED_ENUMERATION, "no answer");
  FAILS(urDeviceGetInfo(S.Device, UR_DEVICE_INFO_NAME, 2, &Ptr, nullptr),
        INVALID_SIZE, "room for 2");
  FAILS(urQueueCreate(S.Context, S.Device, nullptr, nullptr),
        INVALID_NULL_POINTER, "argument 4");
  FAILS(urQueueCreate(S.Context, nullptr, nullptr, &S.Queue),
        INVALID_NULL_HANDLE, "argument 2");
  EXPECT_TRUE(std::async(std::launch::async, getLastError).get().empty());
}

TEST(Direct, ADeviceChoosesSPIRV) {
  Session S;
  ur_device_binary_t Images[] = {
      {.pDeviceTargetSpec = UR_DEVICE_BINARY_TARGET_NVPTX64},
      {.pDeviceTargetSpec = UR_DEVICE_BINARY_TARGET_SPIRV64}};
  uint32_t Index = 0;
  OK(urDeviceSelectBinary(S.Device, Images, 2, &Index));
  EXPECT_EQ(Index, 1);
  FAILS(urDeviceSelectBinary(S.Device, Images, 1, &Index), INVALID_BINARY,
        "no spir64 image");
  EXPECT_TRUE(
      ask<ur_bool_t>(urDeviceGetInfo, S.Device,
                     UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS));
  EXPECT_FALSE(
      ask<ur_bool_t>(urDeviceGetInfo, S.Device,
                     UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS));
}

TEST(Direct, AContextLastsAsLongAsItsUsers) {
  bool IsGone = false;
  ur_event_handle_t Event = nullptr;
  {
    Session S;
    OK(urContextSetExtendedDeleter(
        S.Context, [](void *Flag) { *static_cast<bool *>(Flag) = true; },
        &IsGone));
    OK(urEnqueueEventsWait(S.Queue, 0, nullptr, &Event));
  }
  OK(urEventRetain(Event));
  EXPECT_EQ(ask<uint32_t>(urEventGetInfo, Event, UR_EVENT_INFO_REFERENCE_COUNT),
            2);
  OK(urEventRelease(Event));
  OK(urEventWait(1, &Event));
  EXPECT_FALSE(IsGone);
  OK(urEventRelease(Event));
  EXPECT_TRUE(IsGone);
}

// The driver lists the context as a leak unless the adapter destroys it.
TEST(Direct, ANativeContextIsTakenOver) {
  Session S;
  ur_native_handle_t Driver = 0, Back = 0;
  OK(urPlatformGetNativeHandle(S.Platform, &Driver));
  ze_context_desc_t Desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t Native = nullptr;
  ZE(zeContextCreate, ze_driver_handle_t(Driver), &Desc, &Native);
  ur_context_native_properties_t Owned{.isNativeHandleOwned = true};
  ur_context_handle_t Context = nullptr;
  OK(urContextCreateWithNativeHandle(ur_native_handle_t(Native), S.Adapter, 1,
                                     &S.Device, &Owned, &Context));
  OK(urContextGetNativeHandle(Context, &Back));
  EXPECT_EQ(Back, ur_native_handle_t(Native));

  void *Ptr = nullptr;
  OK(urUSMDeviceAlloc(Context, S.Device, nullptr, nullptr, 64, &Ptr));
  EXPECT_EQ(ask<ur_usm_type_t>(urUSMGetMemAllocInfo, Context, Ptr,
                               UR_USM_ALLOC_INFO_TYPE),
            UR_USM_TYPE_DEVICE);
  EXPECT_EQ(ask<ur_usm_type_t>(urUSMGetMemAllocInfo, S.Context, Ptr,
                               UR_USM_ALLOC_INFO_TYPE),
            UR_USM_TYPE_UNKNOWN);
  OK(urUSMFree(Context, Ptr));
  OK(urContextRelease(Context));
}

TEST(Direct, ACallbackComesAfterItsCommand) {
  Session S;
  struct Shared {
    int *Data;
    std::promise<int> Seen;
  } State;
  OK(urUSMHostAlloc(S.Context, nullptr, nullptr, 4, (void **)&State.Data));
  int Value = 77;
  ur_event_handle_t Event = nullptr;
  OK(urEnqueueUSMFill(S.Queue, State.Data, 4, &Value, 4, 0, nullptr, &Event));
  uint64_t Time;
  FAILS(urEventGetProfilingInfo(Event, UR_PROFILING_INFO_COMMAND_END, 8, &Time,
                                nullptr),
        PROFILING_INFO_NOT_AVAILABLE, "profiling");
  std::future<int> Seen = State.Seen.get_future();
  OK(urEventSetCallback(
      Event, UR_EXECUTION_INFO_COMPLETE,
      [](ur_event_handle_t, ur_execution_info_t, void *Raw) {
        auto *State = static_cast<Shared *>(Raw);
        State->Seen.set_value(*State->Data);
      },
      &State));
  OK(urEventRelease(Event));
  OK(urQueueFlush(S.Queue));
  EXPECT_EQ(Seen.get(), 77);
  OK(urUSMFree(S.Context, State.Data));
}

TEST(Direct, EachOfManyNativeEventsBlocksOnlyItsDependents) {
  constexpr uint32_t Count = 40;
  Session S;
  ur_queue_properties_t OutOfOrder{
      .flags = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  ur_queue_handle_t Queue = nullptr;
  OK(urQueueCreate(S.Context, S.Device, &OutOfOrder, &Queue));
  ur_native_handle_t Context = 0;
  OK(urContextGetNativeHandle(S.Context, &Context));
  ze_event_pool_desc_t PoolDesc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 2 * Count};
  ze_event_pool_handle_t Pool = nullptr;
  ZE(zeEventPoolCreate, ze_context_handle_t(Context), &PoolDesc, 0, nullptr,
     &Pool);
  int *Data = nullptr;
  OK(urUSMHostAlloc(S.Context, nullptr, nullptr, 2 * Count * sizeof(int),
                    (void **)&Data));

  std::vector<ur_event_handle_t> Made;
  auto Store = [&](uint32_t At, int Value, ur_event_handle_t After) {
    OK(urEnqueueUSMFill(Queue, Data + At, 4, &Value, 4, bool(After),
                        After ? &After : nullptr, &Made.emplace_back()));
    return Made.back();
  };
  std::vector<ze_event_handle_t> Gates;
  // The second round reuses the sub-queues of the first.
  for (int Round : {1, 2}) {
    std::vector<ur_event_handle_t> Blocked;
    for (uint32_t I = 0; I < Count; ++I) {
      ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr,
                           uint32_t(Gates.size())};
      ZE(zeEventCreate, Pool, &Desc, &Gates.emplace_back());
      OK(urEventCreateWithNativeHandle(ur_native_handle_t(Gates.back()),
                                       S.Context, nullptr,
                                       &Made.emplace_back()));
      Blocked.push_back(Store(I, Round, Made.back()));
      ur_event_handle_t Free = Store(Count + I, Round, nullptr);
      OK(urEventWait(1, &Free));
      EXPECT_EQ(Data[Count + I], Round);
    }
    // The second of these covers the blocked commands only through the first.
    OK(urEnqueueEventsWait(Queue, 0, nullptr, nullptr));
    OK(urEnqueueEventsWait(Queue, 0, nullptr, &Made.emplace_back()));
    for (uint32_t I = Count; I--;) {
      EXPECT_EQ(ask<ur_event_status_t>(urEventGetInfo, Made.back(),
                                       UR_EVENT_INFO_COMMAND_EXECUTION_STATUS),
                UR_EVENT_STATUS_SUBMITTED);
      EXPECT_EQ(ask<ur_event_status_t>(urEventGetInfo, Blocked[I],
                                       UR_EVENT_INFO_COMMAND_EXECUTION_STATUS),
                UR_EVENT_STATUS_SUBMITTED);
      ZE(zeEventHostSignal, Gates[Gates.size() - Count + I]);
      OK(urEventWait(1, &Blocked[I]));
      EXPECT_EQ(Data[I], Round);
    }
    OK(urQueueFinish(Queue));
  }

  for (ur_event_handle_t Event : Made)
    OK(urEventRelease(Event));
  OK(urQueueRelease(Queue));
  OK(urUSMFree(S.Context, Data));
  for (ze_event_handle_t Gate : Gates)
    ZE(zeEventDestroy, Gate);
  ZE(zeEventPoolDestroy, Pool);
}

TEST(Direct, APoolZeroesAndOwnsItsAllocations) {
  Session S;
  ur_usm_pool_desc_t Desc{.flags = UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK};
  ur_usm_pool_handle_t Pool = nullptr;
  OK(urUSMPoolCreate(S.Context, &Desc, &Pool));
  char *Ptr = nullptr, Last = 1;
  OK(urUSMDeviceAlloc(S.Context, S.Device, nullptr, Pool, 100, (void **)&Ptr));
  OK(urUSMContextMemcpyExp(S.Context, &Last, Ptr + 99, 1));
  EXPECT_EQ(Last, 0);
  auto Ask = [&]<typename T>(ur_usm_alloc_info_t Key, T Wanted) {
    return ask<T>(urUSMGetMemAllocInfo, S.Context, Ptr + 9, Key) == Wanted;
  };
  EXPECT_TRUE(Ask(UR_USM_ALLOC_INFO_POOL, Pool));
  EXPECT_TRUE(Ask(UR_USM_ALLOC_INFO_BASE_PTR, Ptr));
  EXPECT_TRUE(Ask(UR_USM_ALLOC_INFO_SIZE, size_t(100)));
  OK(urUSMPoolRelease(Pool));
  EXPECT_TRUE(Ask(UR_USM_ALLOC_INFO_TYPE, UR_USM_TYPE_UNKNOWN));

  // The driver still knows the block that this began.
  ur_native_handle_t Native;
  OK(urContextGetNativeHandle(S.Context, &Native));
  FAILS(urUSMFree(S.Context, Ptr), INVALID_MEM_OBJECT, "olMemFree");
}

TEST(Direct, AFillInTwoDimensionsCountsBytes) {
  Session S;
  char *Rows = nullptr;
  OK(urUSMHostAlloc(S.Context, nullptr, nullptr, 13, (void **)&Rows));
  std::memcpy(Rows, "............", 13);
  OK(urEnqueueUSMFill2D(S.Queue, Rows + 1, 6, 2, "ab", 4, 2, 0, nullptr,
                        nullptr));
  OK(urQueueFinish(S.Queue));
  EXPECT_STREQ(Rows, ".abab..abab.");
  OK(urUSMFree(S.Context, Rows));
}

TEST(Direct, MappingsAndRangesOfABuffer) {
  Session S;
  ur_mem_handle_t Whole = nullptr, Part = nullptr;
  OK(urMemBufferCreate(S.Context, UR_MEM_FLAG_READ_WRITE, 256, nullptr,
                       &Whole));
  ur_buffer_region_t Region{.origin = 128, .size = 64};
  OK(urMemBufferPartition(Whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &Region,
                          &Part));
  OK(urEnqueueMemBufferFill(S.Queue, Whole, "a", 1, 0, 256, 0, nullptr,
                            nullptr));
  char *Mapped = nullptr, Back[256];
  OK(urEnqueueMemBufferMap(S.Queue, Part, true, UR_MAP_FLAG_WRITE, 8, 4, 0,
                           nullptr, nullptr, (void **)&Mapped));
  EXPECT_EQ(Mapped[3], 'a');
  Mapped[1] = 'b';
  OK(urEnqueueMemUnmap(S.Queue, Part, Mapped, 0, nullptr, nullptr));
  FAILS(urEnqueueMemUnmap(S.Queue, Part, Mapped, 0, nullptr, nullptr),
        INVALID_VALUE, "not a mapping");
  FAILS(urEnqueueMemBufferWrite(S.Queue, Part, true, 60, 8, Back, 0, nullptr,
                                nullptr),
        INVALID_SIZE, "exceed the buffer's 64");
  OK(urEnqueueMemBufferCopy(S.Queue, Part, Whole, 8, 0, 4, 0, nullptr,
                            nullptr));
  OK(urMemRelease(Part));
  OK(urEnqueueMemBufferRead(S.Queue, Whole, true, 0, 256, Back, 0, nullptr,
                            nullptr));
  for (size_t I = 0; I < 256; ++I)
    ASSERT_TRUE(Back[I] == (I == 1 || I == 137 ? 'b' : 'a'));
  OK(urMemRelease(Whole));
}

TEST(Direct, AMappingOutlastsAKernelOnAnEarlierSubBuffer) {
  Session S;
  int Values[64] = {}, *Mapped = nullptr;
  ur_buffer_properties_t From{.pHost = Values};
  ur_buffer_region_t Region{.origin = 0, .size = 128};
  ur_mem_handle_t Whole = nullptr, Part = nullptr;
  OK(urMemBufferCreate(S.Context, UR_MEM_FLAG_USE_HOST_POINTER, 256, &From,
                       &Whole));
  OK(urMemBufferPartition(Whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &Region,
                          &Part));
  OK(urEnqueueMemBufferMap(S.Queue, Whole, true, UR_MAP_FLAG_WRITE, 128, 4, 0,
                           nullptr, nullptr, (void **)&Mapped));
  // This readies a sub-buffer as a launch does.
  ur_native_handle_t OnDevice = 0;
  OK(urMemGetNativeHandle(Part, S.Device, &OnDevice));
  *Mapped = 9;
  OK(urEnqueueMemUnmap(S.Queue, Whole, Mapped, 0, nullptr, nullptr));
  int Back = 0;
  OK(urEnqueueMemBufferRead(S.Queue, Whole, true, 128, 4, &Back, 0, nullptr,
                            nullptr));
  EXPECT_EQ(Back, 9);
  OK(urMemRelease(Part));
  OK(urMemRelease(Whole));
}

TEST(Direct, AMoveBetweenDevicesWaitsForTheLastWriter) {
  Session S;
  ur_device_handle_t Devices[2];
  uint32_t Count = 0;
  OK(urDeviceGet(S.Platform, UR_DEVICE_TYPE_ALL, 2, Devices, &Count));
  if (Count < 2)
    GTEST_SKIP() << "there is one device";
  ur_context_handle_t Both = nullptr;
  ur_queue_handle_t Queues[2];
  ur_mem_handle_t Buffer = nullptr;
  ur_program_handle_t Program = nullptr;
  ur_kernel_handle_t Kernel = nullptr;
  OK(urContextCreate(2, Devices, nullptr, &Both));
  for (int I : {0, 1})
    OK(urQueueCreate(Both, Devices[I], nullptr, &Queues[I]));
  OK(urMemBufferCreate(Both, 0, sizeof(int), nullptr, &Buffer));
  OK(urProgramCreateWithIL(Both, KernelsIL, sizeof(KernelsIL), nullptr,
                           &Program));
  OK(urProgramBuild(Both, Program, nullptr));
  OK(urKernelCreate(Program, "multiply", &Kernel));

  // No command names an event, and nobody waits for the writer's queue.
  auto ReadOn = [&](int Device) {
    int Value = 0;
    OK(urEnqueueMemBufferRead(Queues[Device], Buffer, true, 0, sizeof(int),
                              &Value, 0, nullptr, nullptr));
    return Value;
  };
  const int First = 3, Second = 5;
  const size_t One = 1;
  OK(urEnqueueMemBufferFill(Queues[0], Buffer, &First, 4, 0, 4, 0, nullptr,
                            nullptr));
  EXPECT_EQ(ReadOn(1), 3);
  OK(urEnqueueMemBufferWrite(Queues[1], Buffer, false, 0, 4, &Second, 0,
                             nullptr, nullptr));
  OK(urKernelSetArgMemObj(Kernel, 0, nullptr, Buffer));
  OK(urKernelSetArgValue(Kernel, 1, sizeof(int), nullptr, &First));
  OK(urEnqueueKernelLaunch(Queues[0], Kernel, 1, nullptr, &One, nullptr, 0,
                           nullptr, 0, nullptr, nullptr));
  EXPECT_EQ(ReadOn(1), 15);

  OK(urKernelRelease(Kernel));
  OK(urProgramRelease(Program));
  OK(urMemRelease(Buffer));
  for (ur_queue_handle_t Queue : Queues)
    OK(urQueueRelease(Queue));
  OK(urContextRelease(Both));
}

TEST(Direct, ABufferIsMappedInPlaceWhereMemoryIsUnified) {
  Session S;
  ur_mem_handle_t Buffer = nullptr;
  OK(urMemBufferCreate(S.Context, 0, 64, nullptr, &Buffer));
  OK(urEnqueueMemBufferFill(S.Queue, Buffer, "a", 1, 0, 64, 0, nullptr,
                            nullptr));
  char *Mapped = nullptr;
  OK(urEnqueueMemBufferMap(S.Queue, Buffer, true, UR_MAP_FLAG_READ, 0, 64, 0,
                           nullptr, nullptr, (void **)&Mapped));
  EXPECT_EQ(Mapped[63], 'a');
  OK(urEnqueueMemUnmap(S.Queue, Buffer, Mapped, 0, nullptr, nullptr));
  ur_native_handle_t OnDevice = 0;
  OK(urMemGetNativeHandle(Buffer, S.Device, &OnDevice));
  EXPECT_EQ(OnDevice == ur_native_handle_t(Mapped),
            ask<ur_bool_t>(urDeviceGetInfo, S.Device,
                           UR_DEVICE_INFO_HOST_UNIFIED_MEMORY));
  OK(urMemRelease(Buffer));
}

TEST(Direct, PixelsAreWrittenCopiedAndRead) {
  Session S;
  if (!ask<ur_bool_t>(urDeviceGetInfo, S.Device, UR_DEVICE_INFO_IMAGE_SUPPORT))
    GTEST_SKIP() << "the device has no images";
  ur_image_format_t Format{UR_IMAGE_CHANNEL_ORDER_R,
                           UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
  ur_image_desc_t Desc{.type = UR_MEM_TYPE_IMAGE2D, .width = 4, .height = 2};
  char Pixels[] = "abcdefgh", Digits[] = "01234567";
  ur_mem_handle_t From = nullptr, To = nullptr;
  OK(urMemImageCreate(S.Context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &Format,
                      &Desc, Pixels, &From));
  Pixels[1] = '?';
  OK(urMemImageCreate(S.Context, 0, &Format, &Desc, nullptr, &To));
  EXPECT_EQ(ask<size_t>(urMemImageGetInfo, To, UR_IMAGE_INFO_HEIGHT), 2);
  OK(urEnqueueMemImageWrite(S.Queue, To, false, {}, {4, 2, 1}, 0, 0, Digits, 0,
                            nullptr, nullptr));
  OK(urEnqueueMemImageCopy(S.Queue, From, To, {1}, {2}, {2, 2, 1}, 0, nullptr,
                           nullptr));
  OK(urEnqueueMemImageRead(S.Queue, To, true, {}, {4, 2, 1}, 0, 0, Pixels, 0,
                           nullptr, nullptr));
  EXPECT_FALSE(std::strcmp(Pixels, "01bc45fg"));
  OK(urMemRelease(From));
  OK(urMemRelease(To));
}

TEST(Direct, AnImageOrSamplerThatCannotBeIsRefusedAtOnce) {
  Session S;
  ur_image_format_t Format{UR_IMAGE_CHANNEL_ORDER_R,
                           UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
  char Pixels[8] = {};
  auto Create = [&](size_t Width, size_t RowPitch) {
    ur_image_desc_t Desc{.type = UR_MEM_TYPE_IMAGE2D,
                         .width = Width,
                         .height = 2,
                         .rowPitch = RowPitch};
    ur_mem_handle_t Image = nullptr;
    return urMemImageCreate(S.Context, UR_MEM_FLAG_USE_HOST_POINTER, &Format,
                            &Desc, Pixels, &Image);
  };
  ur_sampler_desc_t How{};
  ur_sampler_handle_t Sampler = nullptr;
  if (!ask<ur_bool_t>(urDeviceGetInfo, S.Device,
                      UR_DEVICE_INFO_IMAGE_SUPPORT)) {
    FAILS(Create(4, 0), UNSUPPORTED_FEATURE, "has no images");
    FAILS(urSamplerCreate(S.Context, &How, &Sampler), UNSUPPORTED_FEATURE,
          "has no samplers");
    return;
  }
  FAILS(Create(1 << 20, 0), INVALID_IMAGE_SIZE, "not 1048576");
  FAILS(Create(4, 3), INVALID_IMAGE_FORMAT_DESCRIPTOR, "pitch");
  Format.channelOrder = UR_IMAGE_CHANNEL_ORDER_SRGBA;
  FAILS(Create(4, 0), UNSUPPORTED_IMAGE_FORMAT, "sRGB");
  How.filterMode = ur_sampler_filter_mode_t(2);
  FAILS(urSamplerCreate(S.Context, &How, &Sampler), INVALID_ENUMERATION,
        "filter");
}

TEST(Direct, AProgramsBinaryLoadsAgain) {
  Session S;
  ur_program_handle_t First = S.createProgram(KernelsIL), Second = nullptr;
  OK(urProgramBuild(S.Context, First, "-ze-opt-disable"));
  EXPECT_FALSE(std::strcmp(ask<Text>(urProgramGetBuildInfo, First, S.Device,
                                     UR_PROGRAM_BUILD_INFO_OPTIONS)
                               .data(),
                           "-ze-opt-disable"));
  auto Size =
      ask<size_t>(urProgramGetInfo, First, UR_PROGRAM_INFO_BINARY_SIZES);
  std::vector<uint8_t> Binary(Size);
  const uint8_t *Ptr = Binary.data();
  OK(urProgramGetInfo(First, UR_PROGRAM_INFO_BINARIES, sizeof(Ptr), &Ptr,
                      nullptr));
  OK(urProgramRelease(First));

  OK(urProgramCreateWithBinary(S.Context, 1, &S.Device, &Size, &Ptr, nullptr,
                               &Second));
  OK(urProgramBuild(S.Context, Second, nullptr));
  EXPECT_EQ(ask<size_t>(urProgramGetInfo, Second, UR_PROGRAM_INFO_NUM_KERNELS),
            2);
  EXPECT_EQ(S.apply(Second, "multiply", 21), 42);
  ur_kernel_handle_t Kernel = nullptr;
  FAILS(urKernelCreate(Second, "absent", &Kernel), INVALID_KERNEL_NAME,
        "absent");
  OK(urProgramRelease(Second));
}

TEST(Direct, TwoProgramsAreLinked) {
  Session S;
  ur_program_handle_t Inputs[] = {S.createProgram(ImporterIL),
                                  S.createProgram(KernelsIL)},
                      Linked = nullptr;
  FAILS(urProgramLink(S.Context, 2, Inputs, nullptr, &Linked),
        INVALID_OPERATION, "not compiled");
  OK(urProgramRelease(Linked));
  for (ur_program_handle_t Input : Inputs)
    OK(urProgramCompile(S.Context, Input, nullptr));

  EXPECT_EQ(urProgramLink(S.Context, 1, Inputs, nullptr, &Linked),
            UR_RESULT_ERROR_PROGRAM_LINK_FAILURE);
  EXPECT_TRUE(std::strstr(ask<Text>(urProgramGetBuildInfo, Linked, S.Device,
                                    UR_PROGRAM_BUILD_INFO_LOG)
                              .data(),
                          "scale"));
  OK(urProgramRelease(Linked));

  OK(urProgramLink(S.Context, 2, Inputs, nullptr, &Linked));
  for (ur_program_handle_t Input : Inputs)
    OK(urProgramRelease(Input));
  EXPECT_EQ(S.apply(Linked, "triple", 14), 42);
  OK(urProgramRelease(Linked));
}

TEST(Direct, FunctionsAndVariablesHaveAddresses) {
  Session S;
  ur_program_handle_t Program = S.createProgram(KernelsIL);
  OK(urProgramBuild(S.Context, Program, "-library-compilation"));
  void *Ptr = nullptr;
  OK(urProgramGetFunctionPointer(S.Device, Program, "scale", &Ptr));
  EXPECT_TRUE(Ptr);
  FAILS(urProgramGetFunctionPointer(S.Device, Program, "absent", &Ptr),
        FUNCTION_ADDRESS_NOT_AVAILABLE, "absent");
  int Value = 0;
  OK(urEnqueueDeviceGlobalVariableRead(S.Queue, Program, "Counter", true, 4, 0,
                                       &Value, 0, nullptr, nullptr));
  EXPECT_EQ(Value, 5);
  FAILS(urEnqueueDeviceGlobalVariableWrite(S.Queue, Program, "Counter", true, 4,
                                           1, &Value, 0, nullptr, nullptr),
        INVALID_SIZE, "exceed the 4 of 'Counter'");

  ur_kernel_handle_t Kernel = nullptr;
  OK(urKernelCreate(Program, "multiply", &Kernel));
  size_t Items = 600, GroupSize = 0;
  OK(urKernelGetSuggestedLocalWorkSize(Kernel, S.Queue, 1, nullptr, &Items,
                                       &GroupSize));
  EXPECT_GT(GroupSize, 1);
  EXPECT_EQ(Items % GroupSize, 0);
  FAILS(urEnqueueKernelLaunch(S.Queue, Kernel, 1, nullptr, &Items, nullptr, 0,
                              nullptr, 0, nullptr, nullptr),
        INVALID_ARGUMENT, "argument 0 of 'multiply' is not set");
  FAILS(urKernelSetArgLocal(Kernel, 2, 8, nullptr),
        INVALID_KERNEL_ARGUMENT_INDEX, "no argument 2");
  OK(urKernelRelease(Kernel));
  OK(urProgramRelease(Program));
}
