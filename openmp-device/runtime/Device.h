//===- Device.h - What the runtime needs of SPIR-V --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_RUNTIME_DEVICE_H
#define OFFLOAD_OPENMP_DEVICE_RUNTIME_DEVICE_H

#include <stddef.h>
#include <stdint.h>

#define INLINE __attribute__((always_inline)) inline
/// An entry point that should vanish into its caller.
#define ENTRY extern "C" [[gnu::always_inline]]
/// A function that the link step looks for in the call graph. It is inlined
/// only after that.
#define MARKER extern "C" [[gnu::noinline]]
/// A variable of which each work group has its own. It starts undefined.
#define GROUP_LOCAL                                                            \
  [[clang::loader_uninitialized]] __attribute__((address_space(3)))

extern "C" [[clang::convergent]] void
__spirv_ControlBarrier(int Execution, int Memory, int Semantics);
extern "C" [[clang::convergent]] uint32_t
__spirv_GroupNonUniformShuffleXor(int Execution, uint32_t Value, uint32_t Mask);
extern "C" int printf(const char *Format, ...);

namespace omprt {

INLINE uint32_t itemId() { return __builtin_spirv_local_invocation_id(0); }
INLINE uint32_t groupSize() { return __builtin_spirv_workgroup_size(0); }
INLINE uint32_t groupId() { return __builtin_spirv_workgroup_id(0); }
INLINE uint32_t groupCount() { return __builtin_spirv_num_workgroups(0); }

/// The hardware's barrier. Every work item of the group must reach the same
/// copy of this instruction.
INLINE void groupBarrier() {
  constexpr int Workgroup = 2, AcquireRelease = 0x8, LocalAndGlobal = 0x300;
  __spirv_ControlBarrier(Workgroup, Workgroup, AcquireRelease | LocalAndGlobal);
}

/// The number of work items in a full sub-group, which is a power of two. A
/// sub-group holds consecutive items.
INLINE uint32_t subgroupWidth() { return __builtin_spirv_subgroup_max_size(); }

constexpr int SubgroupScope = 3;

/// Brings the lanes of a sub-group together, and orders no memory.
INLINE void subgroupBarrier() {
  __spirv_ControlBarrier(SubgroupScope, SubgroupScope, 0);
}

/// Returns the `Value` of the lane whose number differs in the bits of `Mask`.
INLINE uint32_t swapWithLane(uint32_t Value, uint32_t Mask) {
  return __spirv_GroupNonUniformShuffleXor(SubgroupScope, Value, Mask);
}

/// Keeps a parameter from deciding a template's type.
template <typename T> using Same = __remove_cv(T);

enum Order {
  Relaxed = __ATOMIC_RELAXED,
  Acquire = __ATOMIC_ACQUIRE,
  Release = __ATOMIC_RELEASE,
  AcquireRelease = __ATOMIC_ACQ_REL,
  Sequential = __ATOMIC_SEQ_CST,
};

/// Atomic operations among the threads of one scope.
template <int Scope> struct Atomics {
  template <Order O = Relaxed, typename T> static INLINE T load(T &Word) {
    return __scoped_atomic_load_n(&Word, O, Scope);
  }
  template <Order O = Relaxed, typename T>
  static INLINE void store(T &Word, Same<T> Value) {
    __scoped_atomic_store_n(&Word, Value, O, Scope);
  }
  /// Returns the old value.
  template <Order O = Relaxed, typename T>
  static INLINE T add(T &Word, Same<T> Value) {
    return __scoped_atomic_fetch_add(&Word, Value, O, Scope);
  }
  /// Returns the old value.
  template <Order O = Relaxed, typename T>
  static INLINE T exchange(T &Word, Same<T> Value) {
    return __scoped_atomic_exchange_n(&Word, Value, O, Scope);
  }
  template <Order O = Relaxed, typename T>
  static INLINE bool replace(T &Word, Same<T> Old, Same<T> New) {
    return __scoped_atomic_compare_exchange_n(&Word, &Old, New, false, O,
                                              Relaxed, Scope);
  }
  template <Order O> static INLINE void fence() {
    __scoped_atomic_thread_fence(O, Scope);
  }
};
using InGroup = Atomics<__MEMORY_SCOPE_WRKGRP>;
using OnDevice = Atomics<__MEMORY_SCOPE_DEVICE>;
using WithHost = Atomics<__MEMORY_SCOPE_SYSTEM>;

/// Runs `Body` in one lane of a sub-group after the other. Lanes may run in
/// lock step, so only in here may a thread spin on a lock that another lane of
/// its sub-group could hold.
template <typename Function> INLINE void inOneLaneAtATime(Function Body) {
  constexpr uint32_t MaxLanes = 32;
  for (uint32_t Lane = 0; Lane < MaxLanes; ++Lane) {
    if (Lane == itemId() % MaxLanes)
      Body();
    // The fence keeps the optimiser from removing the loop.
    InGroup::fence<AcquireRelease>();
  }
}

template <typename T> INLINE T min(T A, Same<T> B) { return B < A ? B : A; }
template <typename T> INLINE T max(T A, Same<T> B) { return A < B ? B : A; }

/// `Count` must not be 0.
template <typename T> INLINE T divideUp(T Count, Same<T> By) {
  return (Count - 1) / By + 1;
}

} // namespace omprt

#endif
