//===- Locks.cpp - Locks, critical regions and wide atomics ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lanes of a sub-group may run in lockstep, so a lane that spins can keep
// the lock's holder from ever going on. Therefore a waiting thread either
// yields, or the lanes try for the lock one after another.
//
//===----------------------------------------------------------------------===//

#include "State.h"

using namespace omprt;

namespace {

INLINE bool tryLock(uint32_t &Word) {
  return OnDevice::replace<Acquire>(Word, 0, 1);
}
INLINE void unlock(uint32_t &Word) { OnDevice::store<Release>(Word, 0); }

/// omp_nest_lock_t. The high bits hold the owner's number and the low bits the
/// depth. It is 0 while the lock is free.
using NestLock = uint64_t;
constexpr unsigned DepthBits = 20;
constexpr uint64_t DepthMask = (1 << DepthBits) - 1;

/// Returns the new depth, or 0 if another thread holds the lock.
INLINE int tryNestLock(NestLock &Lock) {
  uint64_t Self = (uint64_t(groupId()) * groupSize() + itemId()) << DepthBits;
  uint64_t Old = OnDevice::load(Lock);
  if (Old && (Old & ~DepthMask) == Self) {
    OnDevice::store(Lock, Old + 1);
    return (Old + 1) & DepthMask;
  }
  return OnDevice::replace<Acquire>(Lock, 0, Self + 1);
}

/// Ends one lane's turn. The fence keeps the optimiser from collapsing the loop
/// over the lanes.
INLINE void endTurn() { InGroup::fence<AcquireRelease>(); }

uint32_t WideLocks[64];

/// Runs `Body` under the lock of the object at `Address`.
template <typename Function> INLINE void guarded(void *Address, Function Body) {
  uint32_t &Lock = WideLocks[reinterpret_cast<uint64_t>(Address) / 16 % 64];
  inOneLaneAtATime([&] {
    while (!tryLock(Lock))
      ;
    Body();
    unlock(Lock);
  });
}

} // namespace

//===-- Locks -------------------------------------------------------------===//

ENTRY void omp_init_lock(uint32_t *Lock) { *Lock = 0; }
ENTRY void omp_init_lock_with_hint(uint32_t *Lock, int) { *Lock = 0; }
ENTRY void omp_destroy_lock(uint32_t *) {}
ENTRY void omp_unset_lock(uint32_t *Lock) { unlock(*Lock); }

/// A caller that fails often just tries again, so a failure yields.
ENTRY int omp_test_lock(uint32_t *Lock) {
  if (tryLock(*Lock))
    return 1;
  yield();
  return 0;
}

ENTRY void omp_set_lock(uint32_t *Lock) {
  while (!omp_test_lock(Lock))
    ;
}

ENTRY void omp_init_nest_lock(NestLock *Lock) { *Lock = 0; }
ENTRY void omp_init_nest_lock_with_hint(NestLock *Lock, int) { *Lock = 0; }
ENTRY void omp_destroy_nest_lock(NestLock *) {}

ENTRY void omp_unset_nest_lock(NestLock *Lock) {
  uint64_t Less = OnDevice::load(*Lock) - 1;
  OnDevice::store<Release>(*Lock, Less & DepthMask ? Less : 0);
}

ENTRY int omp_test_nest_lock(NestLock *Lock) {
  int Depth = tryNestLock(*Lock);
  if (!Depth)
    yield();
  return Depth;
}

ENTRY void omp_set_nest_lock(NestLock *Lock) {
  while (!omp_test_nest_lock(Lock))
    ;
}

//===-- Critical regions --------------------------------------------------===//
// clang wraps each in a loop that lets one thread in at a time, and ends each
// turn with __kmpc_syncwarp.

ENTRY uint64_t __kmpc_warp_active_thread_mask() { return -1; }
ENTRY void __kmpc_syncwarp(uint64_t) { endTurn(); }

ENTRY void __kmpc_critical(void *, int32_t, uint32_t *Lock) {
  // Pauses are rare, because during one the holder may release the lock and
  // take it again many times.
  for (uint32_t Try = 1; !tryLock(*Lock); ++Try)
    if (Try % 64 == 0)
      pause();
}
ENTRY void __kmpc_critical_with_hint(void *Where, int32_t Id, uint32_t *Lock,
                                     uint32_t) {
  __kmpc_critical(Where, Id, Lock);
}
ENTRY void __kmpc_end_critical(void *, int32_t, uint32_t *Lock) {
  unlock(*Lock);
}

//===-- Atomics that no instruction is wide enough for --------------------===//
// clang does not let a program define these under their own names.

void loadWide(size_t, void *, void *, int) asm("__atomic_load");
void loadWide(size_t Size, void *Object, void *Result, int) {
  guarded(Object, [&] { __builtin_memcpy(Result, Object, Size); });
}

void storeWide(size_t, void *, void *, int) asm("__atomic_store");
void storeWide(size_t Size, void *Object, void *Value, int) {
  guarded(Object, [&] { __builtin_memcpy(Object, Value, Size); });
}

void exchangeWide(size_t, void *, char *, char *, int) asm("__atomic_exchange");
void exchangeWide(size_t Size, void *Object, char *Value, char *Result, int) {
  guarded(Object, [&] {
    for (size_t I = 0; I < Size; ++I) {
      char New = Value[I];
      Result[I] = static_cast<char *>(Object)[I];
      static_cast<char *>(Object)[I] = New;
    }
  });
}

bool replaceWide(size_t, void *, void *, void *, int,
                 int) asm("__atomic_compare_exchange");
bool replaceWide(size_t Size, void *Object, void *Expected, void *Value, int,
                 int) {
  bool Equal = false;
  guarded(Object, [&] {
    Equal = !__builtin_memcmp(Object, Expected, Size);
    __builtin_memcpy(Equal ? Object : Expected, Equal ? Value : Object, Size);
  });
  return Equal;
}
