//===- Tasks.cpp - Explicit tasks -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A task runs at once, on the thread that creates it. So every dependence is
// met, there is never a task to wait for, and a task reduction can work on the
// original variable.
//
// The pass omp-expand-tasks puts each task on the stack, and passes the task's
// entry function to the hooks.
//
//===----------------------------------------------------------------------===//

#include "Cancel.h"
#include "State.h"

using namespace omprt;

namespace {

struct Descriptor;
using Entry = int32_t (*)(int32_t, Descriptor *);

/// The start of clang's record of a task. The private variables follow.
struct Descriptor {
  void *Shared;
  Entry Unused;
  int32_t Part;
  Entry DestroyPrivates;
};

enum : uint32_t { FinalFlag = 2, DestructorsFlag = 8 };

/// The runtime's own data for a task, which precedes the Descriptor.
struct Header {
  Task Parent;
  uint32_t Flags;
  /// An untied task has reached the end of a part, and has more to run.
  bool Unfinished;
};
static_assert(sizeof(Header) <= omphooks::TaskHeaderSize);

INLINE Header &headerOf(Descriptor *D) {
  return *reinterpret_cast<Header *>(reinterpret_cast<char *>(D) -
                                     omphooks::TaskHeaderSize);
}

INLINE void destroyPrivates(Descriptor *D) {
  if (headerOf(D).Flags & DestructorsFlag)
    D->DestroyPrivates(0, D);
}

/// The address in `New` of the member that `In` points to in `Old`.
template <typename T>
INLINE T *samePlace(T *In, Descriptor *Old, Descriptor *New) {
  return reinterpret_cast<T *>(
      reinterpret_cast<char *>(New) +
      (reinterpret_cast<char *>(In) - reinterpret_cast<char *>(Old)));
}

} // namespace

/// `Memory` has room for a header, `Size` bytes and the shared variables.
ENTRY Descriptor *__omp_rt_new_task(char *Memory, uint32_t Flags, size_t Size) {
  auto *D = reinterpret_cast<Descriptor *>(Memory + omphooks::TaskHeaderSize);
  headerOf(D).Flags = Flags;
  headerOf(D).Unfinished = false;
  D->Shared = reinterpret_cast<char *>(D) + Size;
  D->Part = 0;
  return D;
}

ENTRY void __kmpc_omp_task_begin_if0(void *, int32_t, Descriptor *D) {
  Task &Running = region().Running;
  headerOf(D).Parent = Running;
  Running.Explicit = true;
  Running.Final |= (headerOf(D).Flags & FinalFlag) != 0;
}

/// omp-expand-tasks replaces all calls of this but those with which an untied
/// task schedules its own next part.
ENTRY int32_t __kmpc_omp_task(void *, int32_t, Descriptor *D) {
  headerOf(D).Unfinished = true;
  return 0;
}

ENTRY void __omp_rt_finish_task(Descriptor *D, Entry Run) {
  while (headerOf(D).Unfinished) {
    headerOf(D).Unfinished = false;
    Run(0, D);
  }
  destroyPrivates(D);
  region().Running = headerOf(D).Parent;
}

ENTRY void __omp_rt_run_task(Descriptor *D, Entry Run) {
  __kmpc_omp_task_begin_if0(nullptr, 0, D);
  headerOf(D).Unfinished = !cancel::ofTasks();
  __omp_rt_finish_task(D, Run);
}

/// Runs each chunk as a copy of `Pattern`, for which `Memory` has room.
ENTRY void __omp_rt_run_taskloop(Descriptor *Pattern, Entry Run, char *Memory,
                                 size_t Size, uint64_t *Lower, uint64_t *Upper,
                                 int32_t Clause, uint64_t Value, int32_t Strict,
                                 void (*Copy)(Descriptor *To, Descriptor *From,
                                              int32_t IsLast)) {
  enum { Grainsize = 1, NumTasks };
  uint64_t First = *Lower, Left = *Upper - First + 1;
  // The upper bound of an empty loop is negative.
  if (int64_t(Left) < 0)
    Left = 0;
  Value = max<uint64_t>(Value, 1);
  uint64_t Tasks = Clause == Grainsize ? Left / Value : Value;
  for (Tasks = max<uint64_t>(Tasks, 1); Left; --Tasks) {
    uint64_t Count = Strict && Clause == Grainsize ? min(Value, Left)
                                                   : divideUp(Left, Tasks);
    Descriptor *D = __omp_rt_new_task(Memory, headerOf(Pattern).Flags, Size);
    __builtin_memcpy(D, Pattern, Size);
    *samePlace(Lower, Pattern, D) = First;
    First += Count;
    Left -= Count;
    *samePlace(Upper, Pattern, D) = First - 1;
    if (Copy)
      Copy(D, Pattern, !Left);
    __omp_rt_run_task(D, Run);
  }
  destroyPrivates(Pattern);
}

ENTRY int32_t __kmpc_omp_taskwait(void *, int32_t) { return 0; }
ENTRY int32_t __kmpc_omp_taskyield(void *, int32_t, int32_t) { return 0; }
ENTRY void __kmpc_omp_taskwait_deps_51(void *, int32_t, int32_t, void *,
                                       int32_t, void *, int32_t) {}
ENTRY int32_t __kmpc_omp_reg_task_with_affinity(void *, int32_t, void *,
                                                int32_t, void *) {
  return 0;
}

ENTRY void *__kmpc_taskred_init(int32_t, int32_t, void *) { return nullptr; }
ENTRY void *__kmpc_taskred_modifier_init(void *, int32_t, int32_t, int32_t,
                                         void *) {
  return nullptr;
}
ENTRY void __kmpc_task_reduction_modifier_fini(void *, int32_t, int32_t) {}
ENTRY void *__kmpc_task_reduction_get_th_data(int32_t, void *, void *Item) {
  return Item;
}
