//===- Heap.cpp - The device's heap ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Blocks are cut from the front of the heap, in four sizes for each doubling. A
// freed block goes to a list for its size, unless it is the last one cut.
// Blocks are neither split nor joined.
//
//===----------------------------------------------------------------------===//

#include "Heap.h"

#include "Errors.h"
#include "State.h"

using namespace omprt;

extern "C" {
[[gnu::visibility("protected")]] ompabi::HeapEnvironment __omp_rtl_heap;
}

namespace {

/// Precedes each allocation. Sizes and places count in units of its size.
struct Unit {
  uint16_t Class;
  /// Whether `Link` leads back from an over-aligned allocation to its block.
  uint16_t Padded;
  /// In a free block, the place of the next.
  uint32_t Link;
  uint64_t Tag;
};
static_assert(sizeof(Unit) == heap::MinAlignment);

/// Threads spread over several lists, or most of their updates would collide.
constexpr uint32_t NumClasses = 124, NumShards = 32;

struct Header {
  uint64_t UnitsCut;
  /// The first block's place, or 0, below a count of updates that tells a list
  /// from what it was before.
  uint64_t Lists[NumClasses][NumShards];
};
static_assert(sizeof(Header) <= ompabi::HeapHeaderSize);
constexpr uint32_t FirstPlace = ompabi::HeapHeaderSize / sizeof(Unit);

Header &header() { return *reinterpret_cast<Header *>(__omp_rtl_heap.Base); }
Unit *units() { return reinterpret_cast<Unit *>(__omp_rtl_heap.Base); }
uint32_t ownShard() { return (itemId() + groupId()) % NumShards; }

uint64_t unitsOf(uint32_t Class) {
  return uint64_t(4 + Class % 4) << Class / 4 >> 1;
}

/// The smallest class with as many units, of which there are at least 2.
uint32_t classFor(uint64_t Units) {
  uint64_t Below = 2 * Units - 1;
  uint32_t Shift = 61 - __builtin_clzll(Below | 4);
  return 4 * Shift + (Below >> Shift) - 3;
}

uint64_t updated(uint64_t List, uint32_t First) {
  return ((List >> 32) + 1) << 32 | First;
}

uint32_t pop(uint64_t &List) {
  for (;;) {
    uint64_t Old = OnDevice::load<Acquire>(List);
    uint32_t First = Old;
    if (!First ||
        OnDevice::replace<Acquire>(
            List, Old, updated(Old, OnDevice::load(units()[First].Link))))
      return First;
  }
}

void push(uint64_t &List, uint32_t Place) {
  uint64_t Old;
  do {
    Old = OnDevice::load(List);
    OnDevice::store(units()[Place].Link, Old);
  } while (!OnDevice::replace<Release>(List, Old, updated(Old, Place)));
}

uint32_t cut(uint64_t Units) {
  uint64_t Limit = __omp_rtl_heap.Size / sizeof(Unit);
  // Ask first, so that a request that is too large does not use up the rest.
  if (OnDevice::load(header().UnitsCut) + Units > Limit)
    return 0;
  uint64_t Start = OnDevice::add<Acquire>(header().UnitsCut, Units);
  if (Start + Units <= Limit)
    return FirstPlace + Start;
  OnDevice::replace(header().UnitsCut, Start + Units, Start);
  return 0;
}

/// Raises `Class` if only a larger block is free.
uint32_t findBlock(uint32_t &Class) {
  if (uint32_t Place = pop(header().Lists[Class][ownShard()]))
    return Place;
  if (uint32_t Place = cut(unitsOf(Class)))
    return Place;
  for (; Class < NumClasses; ++Class)
    for (uint32_t Shard = 0; Shard < NumShards; ++Shard)
      if (uint32_t Place =
              pop(header().Lists[Class][(Shard + ownShard()) % NumShards]))
        return Place;
  return 0;
}

Unit &unitBefore(void *Memory) { return static_cast<Unit *>(Memory)[-1]; }

Unit *blockOf(void *Memory) {
  Unit &Before = unitBefore(Memory);
  return &Before - (Before.Padded ? Before.Link : 0);
}

} // namespace

[[gnu::noinline]] void *heap::tryAllocate(size_t Size, size_t Alignment) {
  if (Size > __omp_rtl_heap.Size || Alignment > __omp_rtl_heap.Size)
    return nullptr;
  Alignment = max(Alignment, MinAlignment);
  uint32_t Class =
      classFor(divideUp(max<size_t>(Size, 1) + Alignment, sizeof(Unit)));
  uint32_t Place = Class < NumClasses ? findBlock(Class) : 0;
  if (!Place)
    return nullptr;
  Unit *Block = units() + Place;
  uint32_t Padding =
      (-reinterpret_cast<uint64_t>(Block + 1) & (Alignment - 1)) / sizeof(Unit);
  Block[Padding] = {uint16_t(Class), Padding != 0, Padding, 0};
  return Block + Padding + 1;
}

void *heap::allocateOrWarn(size_t Size, size_t Alignment) {
  void *Memory = tryAllocate(Size, Alignment);
  if (!Memory)
    reportHeapExhausted();
  return Memory;
}

void *heap::allocate(const char *Purpose, size_t Size, size_t Alignment) {
  void *Memory = tryAllocate(Size, Alignment);
  if (!Memory)
    fail("the device heap of %u bytes has no room for %u bytes for %s; raise "
         "LIBOMPTARGET_HEAP_SIZE",
         __omp_rtl_heap.Size, Size, Purpose);
  return Memory;
}

[[gnu::noinline]] void heap::release(void *Memory) {
  if (!Memory)
    return;
  uint32_t Class = unitBefore(Memory).Class;
  uint32_t Place = blockOf(Memory) - units();
  uint64_t Start = Place - FirstPlace;
  if (!OnDevice::replace<Release>(header().UnitsCut, Start + unitsOf(Class),
                                  Start))
    push(header().Lists[Class][ownShard()], Place);
}

size_t heap::usableSize(void *Memory) {
  Unit *End = blockOf(Memory) + unitsOf(unitBefore(Memory).Class);
  return (End - static_cast<Unit *>(Memory)) * sizeof(Unit);
}

uint64_t &heap::tag(void *Memory) { return unitBefore(Memory).Tag; }

//===-- Local variables that other threads see ----------------------------===//

ENTRY void *__omp_rt_push_local(size_t Size, size_t Alignment) {
  uint64_t &Used = thread().StackUsed;
  Used += Size;
  if (Used > __omp_rtl_heap.StackSize)
    fail("a thread needs %u bytes of stack for variables that other threads "
         "see, and has %u; raise LIBOMPTARGET_STACK_SIZE",
         Used, __omp_rtl_heap.StackSize);
  return heap::allocate("a variable that other threads see", Size, Alignment);
}

ENTRY void __omp_rt_pop_local(void *Memory, size_t Size) {
  thread().StackUsed -= Size;
  heap::release(Memory);
}

// The lowering leaves only the calls whose size is not a constant.
ENTRY void *__kmpc_alloc_shared(size_t Size) {
  return __omp_rt_push_local(Size, heap::MinAlignment);
}
ENTRY void __kmpc_free_shared(void *Memory, size_t Size) {
  __omp_rt_pop_local(Memory, Size);
}

//===-- The stack for recursion -------------------------------------------===//

namespace {
/// The start of a chunk. Chunks stay until the outermost call returns.
struct StackChunk {
  StackChunk *Next;
  /// The bytes of this chunk and of those before it.
  uint64_t Total;
};
static_assert(sizeof(StackChunk) <= omphooks::ChunkHeaderSize);
} // namespace

ENTRY void __omp_rt_stack_begin(StackChunk *First, size_t Size) {
  *First = {nullptr, Size};
}

ENTRY StackChunk *__omp_rt_stack_grow(StackChunk *Full, size_t Size,
                                      size_t Alignment) {
  if (Full->Next)
    return Full->Next;
  uint64_t Total = Full->Total + Size;
  if (Total > __omp_rtl_heap.StackSize)
    fail("a thread's recursion has used up its stack of %u bytes; if it has an "
         "end, raise LIBOMPTARGET_STACK_SIZE",
         __omp_rtl_heap.StackSize);
  Full->Next =
      static_cast<StackChunk *>(heap::allocate("recursion", Size, Alignment));
  *Full->Next = {nullptr, Total};
  return Full->Next;
}

ENTRY void __omp_rt_stack_end(StackChunk *First) {
  for (StackChunk *Chunk = First->Next; Chunk;) {
    StackChunk *Next = Chunk->Next;
    heap::release(Chunk);
    Chunk = Next;
  }
}
