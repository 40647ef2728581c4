//===- Allocators.cpp - OpenMP's memory allocators ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every memory space is the device's heap. The handle of an allocator with
// traits is the address of an Allocator on that heap.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"
#include "Heap.h"
#include "State.h"

using namespace omprt;

namespace {

using Handle = uint64_t;
constexpr Handle NullAllocator = 0, DefaultAllocator = 1;
constexpr Handle LastPredefined = 1024;

/// omp_alloctrait_t. Only the keys and values that have an effect are named.
struct AllocatorTrait {
  enum : int32_t { Alignment = 2, PoolSize = 4, Fallback, FallbackData } Key;
  uint64_t Value;
};
constexpr uint64_t DefaultValue = -1;
enum : uint64_t { UseDefault = 11, ReturnNull, Abort, UseOther };

struct Allocator {
  uint64_t Alignment = heap::MinAlignment;
  uint64_t PoolSize = -1;
  uint64_t Fallback = UseDefault;
  Handle Other = DefaultAllocator;
  uint64_t Used = 0;
};

/// Kept in the tag of each allocation: the distance to its Allocator, or 0 for
/// none, and the size that counts against that allocator's pool. Both are in
/// units of heap::MinAlignment.
struct Charge {
  int32_t Distance;
  uint32_t Units;
};

Charge &chargeOf(void *Memory) {
  return reinterpret_cast<Charge &>(heap::tag(Memory));
}

Allocator *poolOf(void *Memory) {
  int64_t Distance = chargeOf(Memory).Distance;
  return Distance ? reinterpret_cast<Allocator *>(
                        static_cast<char *>(Memory) +
                        Distance * int64_t(heap::MinAlignment))
                  : nullptr;
}

void *allocateFrom(Allocator &Pool, size_t Size, size_t Alignment) {
  uint64_t Units = divideUp(Size, heap::MinAlignment);
  uint64_t Limit =
      Pool.PoolSize ? divideUp(Pool.PoolSize, heap::MinAlignment) : 0;
  void *Memory = nullptr;
  if (OnDevice::add(Pool.Used, Units) + Units <= Limit)
    Memory = heap::allocateOrWarn(Size, Alignment);
  if (!Memory) {
    OnDevice::add(Pool.Used, -Units);
    return nullptr;
  }
  int64_t Distance =
      reinterpret_cast<char *>(&Pool) - static_cast<char *>(Memory);
  chargeOf(Memory) = {int32_t(Distance / int64_t(heap::MinAlignment)),
                      uint32_t(Units)};
  return Memory;
}

void *allocateWith(Handle From, size_t Size, size_t Alignment) {
  if (!Size)
    return nullptr;
  while (From > LastPredefined) {
    auto &Pool = *reinterpret_cast<Allocator *>(From);
    Alignment = max<size_t>(Alignment, Pool.Alignment);
    void *Memory = allocateFrom(Pool, Size, Alignment);
    if (Memory || Pool.Fallback == ReturnNull)
      return Memory;
    if (Pool.Fallback == Abort)
      fail("an allocator with the fallback abort_fb has no room for %u bytes",
           Size);
    From = Pool.Fallback == UseOther ? Pool.Other : DefaultAllocator;
  }
  return heap::allocateOrWarn(Size, Alignment);
}

} // namespace

extern "C" {

Handle omp_init_allocator(uint64_t, int NumTraits,
                          const AllocatorTrait *Traits) {
  Allocator New;
  for (int I = 0; I < NumTraits; ++I) {
    auto [Key, Value] = Traits[I];
    if (Value == DefaultValue)
      continue;
    if (Key == AllocatorTrait::Alignment)
      New.Alignment = Value;
    else if (Key == AllocatorTrait::PoolSize)
      New.PoolSize = Value;
    else if (Key == AllocatorTrait::Fallback)
      New.Fallback = Value;
    else if (Key == AllocatorTrait::FallbackData)
      New.Other = Value;
  }
  if (__builtin_popcountll(New.Alignment) != 1)
    return NullAllocator;
  auto *Stored =
      static_cast<Allocator *>(heap::allocate("an allocator", sizeof(New)));
  *Stored = New;
  return reinterpret_cast<Handle>(Stored);
}

void omp_destroy_allocator(Handle Which) {
  if (Which > LastPredefined)
    heap::release(reinterpret_cast<void *>(Which));
}

ENTRY void omp_set_default_allocator(Handle Which) {
  __omp_rt_change_controls()->Allocator = Which;
}

ENTRY Handle omp_get_default_allocator() {
  return max(region().Running.Icvs.Allocator, DefaultAllocator);
}

ENTRY void *omp_aligned_alloc(size_t Alignment, size_t Size, Handle From) {
  return allocateWith(From ? From : omp_get_default_allocator(), Size,
                      Alignment);
}

ENTRY void *omp_alloc(size_t Size, Handle From) {
  return omp_aligned_alloc(heap::MinAlignment, Size, From);
}

ENTRY void *omp_aligned_calloc(size_t Alignment, size_t Count, size_t Each,
                               Handle From) {
  if (Each && Count > SIZE_MAX / Each)
    return nullptr;
  void *Memory = omp_aligned_alloc(Alignment, Count * Each, From);
  return Memory ? __builtin_memset(Memory, 0, Count * Each) : nullptr;
}

ENTRY void *omp_calloc(size_t Count, size_t Each, Handle From) {
  return omp_aligned_calloc(heap::MinAlignment, Count, Each, From);
}

void omp_free(void *Memory, Handle) {
  if (Allocator *Pool = Memory ? poolOf(Memory) : nullptr)
    OnDevice::add(Pool->Used, -uint64_t(chargeOf(Memory).Units));
  heap::release(Memory);
}

ENTRY void *omp_realloc(void *Old, size_t Size, Handle From, Handle) {
  if (Old && !From)
    From = max(reinterpret_cast<Handle>(poolOf(Old)), DefaultAllocator);
  void *New = omp_alloc(Size, From);
  if (New && Old)
    __builtin_memcpy(New, Old, min(Size, heap::usableSize(Old)));
  if (New || !Size)
    omp_free(Old, NullAllocator);
  return New;
}

ENTRY void *llvm_omp_target_dynamic_shared_alloc() {
  return thread().DynamicMemory;
}

//===-- What clang calls --------------------------------------------------===//

ENTRY void *__kmpc_aligned_alloc(int32_t, size_t Alignment, size_t Size,
                                 void *From) {
  void *Memory =
      omp_aligned_alloc(Alignment, Size, reinterpret_cast<Handle>(From));
  if (!Memory && Size)
    fail("no room for a variable of %u bytes with an allocator; raise its "
         "pool_size or LIBOMPTARGET_HEAP_SIZE",
         Size);
  return Memory;
}

ENTRY void *__kmpc_alloc(int32_t Id, size_t Size, void *From) {
  return __kmpc_aligned_alloc(Id, heap::MinAlignment, Size, From);
}

void __kmpc_free(int32_t, void *Memory, void *) {
  omp_free(Memory, NullAllocator);
}

void *__kmpc_init_allocator(int32_t, void *, int NumTraits,
                            const AllocatorTrait *Traits) {
  return reinterpret_cast<void *>(omp_init_allocator(0, NumTraits, Traits));
}

void __kmpc_destroy_allocator(int32_t, void *Which) {
  omp_destroy_allocator(reinterpret_cast<Handle>(Which));
}

} // extern "C"
