//===- Helpers.h - Lists, events and child processes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_HELPERS_H
#define ZEP_HELPERS_H

#include "Fixture.h"

#include <gmock/gmock.h>

#include <functional>

namespace zep::test {

constexpr uint64_t Forever = UINT64_MAX, Millisecond = 1'000'000;

inline uint64_t lowBits(uint64_t Value, uint32_t Bits) {
  return Value & UINT64_MAX >> (64 - Bits);
}

/// A pool, with an event in each slot.
class Events {
public:
  explicit Events(uint32_t Count, ze_event_pool_flags_t Flags = 0,
                  Session &Home = session()) {
    ze_event_pool_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                              ZE_EVENT_POOL_FLAG_HOST_VISIBLE | Flags, Count};
    EXPECT_ZE(zeEventPoolCreate(Home.Context, &Desc, 0, nullptr, &Pool));
    for (uint32_t I = 0; I < Count; ++I) {
      ze_event_desc_t Slot{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, I,
                           ZE_EVENT_SCOPE_FLAG_HOST, ZE_EVENT_SCOPE_FLAG_HOST};
      EXPECT_ZE(zeEventCreate(Pool, &Slot, &Handles.emplace_back()));
    }
  }
  ~Events() {
    std::erase(Handles, nullptr);
    for (ze_event_handle_t Handle : Handles)
      EXPECT_ZE(zeEventDestroy(Handle));
    EXPECT_ZE(zeEventPoolDestroy(Pool));
  }
  Events(const Events &) = delete;

  ze_event_handle_t &operator[](size_t I) { return Handles[I]; }

  ze_event_pool_handle_t Pool = nullptr;

private:
  std::vector<ze_event_handle_t> Handles;
};

/// An event of a pool of its own.
class LoneEvent {
public:
  LoneEvent(ze_event_pool_flags_t Flags, ze_event_scope_flags_t Scope,
            const void *Extension = nullptr) {
    ze_event_pool_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, Extension,
                              Flags, 1};
    EXPECT_ZE(zeEventPoolCreate(session().Context, &Desc, 0, nullptr, &Pool));
    ze_event_desc_t Slot{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0, Scope};
    EXPECT_ZE(zeEventCreate(Pool, &Slot, &Handle));
  }
  ~LoneEvent() {
    EXPECT_ZE(zeEventDestroy(Handle));
    EXPECT_ZE(zeEventPoolDestroy(Pool));
  }
  LoneEvent(const LoneEvent &) = delete;

  operator ze_event_handle_t() const { return Handle; }

private:
  ze_event_pool_handle_t Pool = nullptr;
  ze_event_handle_t Handle = nullptr;
};

/// The events of a command.
struct Edges {
  ze_event_handle_t Wait = nullptr, Signal = nullptr;
};

struct ListKind {
  bool Immediate = true, InOrder = true;
  uint32_t Ordinal = session().ComputeOrdinal;
  ze_command_queue_mode_t Mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  /// More flags for an immediate list.
  ze_command_queue_flags_t Flags = 0;
};

/// Appends without waiting.
class List {
public:
  explicit List(ListKind Kind = {}, Session &Home = session()) {
    ze_command_queue_desc_t Immediate{
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = Kind.Ordinal,
        .flags =
            Kind.Flags | (Kind.InOrder ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0U),
        .mode = Kind.Mode};
    ze_command_list_desc_t Regular{
        ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr, Kind.Ordinal,
        Kind.InOrder ? ZE_COMMAND_LIST_FLAG_IN_ORDER : 0U};
    EXPECT_ZE(Kind.Immediate
                  ? zeCommandListCreateImmediate(Home.Context, Home.Device,
                                                 &Immediate, &Handle)
                  : zeCommandListCreate(Home.Context, Home.Device, &Regular,
                                        &Handle));
  }
  ~List() { EXPECT_ZE(zeCommandListDestroy(Handle)); }
  List(const List &) = delete;

  operator ze_command_list_handle_t() const { return Handle; }

  ze_result_t copy(void *To, const void *From, size_t Size, Edges On = {}) {
    return zeCommandListAppendMemoryCopy(Handle, To, From, Size, On.Signal,
                                         !!On.Wait, &On.Wait);
  }
  template <typename T>
  ze_result_t fill(void *To, T Pattern, size_t Size = sizeof(T),
                   Edges On = {}) {
    return zeCommandListAppendMemoryFill(Handle, To, &Pattern, sizeof(T), Size,
                                         On.Signal, !!On.Wait, &On.Wait);
  }
  ze_result_t barrier(Edges On = {}) {
    return zeCommandListAppendBarrier(Handle, On.Signal, !!On.Wait, &On.Wait);
  }
  /// One group, of the size that the kernel has.
  ze_result_t launch(const Kernel &Code, Edges On = {}) {
    ze_group_count_t One{1, 1, 1};
    return zeCommandListAppendLaunchKernel(Handle, Code.get(), &One, On.Signal,
                                           !!On.Wait, &On.Wait);
  }
  /// Appends a host function.
  ze_result_t call(std::function<void()> &Function) {
    ze_result_t (*Append)(ze_command_list_handle_t, void (*)(void *), void *,
                          void *, ze_event_handle_t, uint32_t,
                          ze_event_handle_t *) = nullptr;
    if (ze_result_t Result = zeDriverGetExtensionFunctionAddress(
            session().Driver, "zexCommandListAppendHostFunction",
            reinterpret_cast<void **>(&Append)))
      return Result;
    return Append(
        Handle,
        [](void *Raw) { (*static_cast<std::function<void()> *>(Raw))(); },
        &Function, nullptr, nullptr, 0, nullptr);
  }
  ze_result_t wait(uint64_t Timeout = Forever) {
    return zeCommandListHostSynchronize(Handle, Timeout);
  }

  ze_command_list_handle_t Handle = nullptr;
};

/// A queue with a fence.
class Queue {
public:
  Queue() {
    ze_command_queue_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                 .ordinal = session().ComputeOrdinal};
    EXPECT_ZE(zeCommandQueueCreate(session().Context, session().Device, &Desc,
                                   &Handle));
    ze_fence_desc_t FenceDesc{ZE_STRUCTURE_TYPE_FENCE_DESC};
    EXPECT_ZE(zeFenceCreate(Handle, &FenceDesc, &Fence));
  }
  ~Queue() {
    EXPECT_ZE(zeFenceDestroy(Fence));
    EXPECT_ZE(zeCommandQueueDestroy(Handle));
  }
  Queue(const Queue &) = delete;

  ze_result_t execute(List &Work) {
    return zeCommandQueueExecuteCommandLists(Handle, 1, &Work.Handle, Fence);
  }
  ze_result_t wait() { return zeFenceHostSynchronize(Fence, Forever); }

  ze_command_queue_handle_t Handle = nullptr;
  ze_fence_handle_t Fence = nullptr;
};

inline const Module &basicModule() {
  static const auto *const Instance = new Module("driver/basic.spv");
  return *Instance;
}

/// A kernel of basicModule, set to run in groups of one.
struct SingleItem : Kernel {
  template <typename... Ts>
  explicit SingleItem(const std::string &Name, const Ts &...Arguments)
      : Kernel(basicModule(), Name) {
    EXPECT_ZE(zeKernelSetGroupSize(get(), 1, 1, 1));
    setArguments(Arguments...);
  }
};

inline ze_result_t allocateOnDevice(size_t Size, void *&Out,
                                    bool Relaxed = false, size_t Alignment = 0,
                                    Session &Home = session()) {
  ze_relaxed_allocation_limits_exp_desc_t Limits{
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr,
      ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  ze_device_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                  Relaxed ? &Limits : nullptr};
  return zeMemAllocDevice(Home.Context, &Desc, Size, Alignment, Home.Device,
                          &Out);
}

inline ze_result_t link(const Module &First, const Module &Second,
                        std::string *Log = nullptr) {
  ze_module_handle_t Handles[] = {First.get(), Second.get()};
  ze_module_build_log_handle_t LogHandle = nullptr;
  ze_result_t Result =
      zeModuleDynamicLink(2, Handles, Log ? &LogHandle : nullptr);
  if (Log)
    *Log = takeLog(LogHandle);
  return Result;
}

inline std::string lastError() {
  const char *Text = "";
  EXPECT_EQ(zeDriverGetLastErrorDescription(nullptr, &Text), ZE_RESULT_SUCCESS);
  return Text;
}

using Settings = std::map<std::string, std::string>;

/// Runs \p Body in a new process with \p Chosen, and checks its stderr. The
/// test must not have used the driver before.
inline void
inNewProcess(const Settings &Chosen, const std::function<void()> &Body,
             const testing::Matcher<const std::string &> &Stderr = testing::_) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto Run = [&] {
    for (const auto &[Name, Value] : Chosen)
      setenv(Name.c_str(), Value.c_str(), 1);
    Body();
    const testing::TestResult &Result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int I = 0; I < Result.total_part_count(); ++I)
      std::cerr << Result.GetTestPartResult(I);
    std::exit(Result.Failed());
  };
  EXPECT_EXIT(Run(), testing::ExitedWithCode(0), Stderr);
}

} // namespace zep::test

#endif
