//===- Heap.cpp - The device's heap ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Requests are rounded up to a size class, of which there are four for each
// doubling. Free memory is in one of three places:
//
// - The tail is the end of the heap. An atomic addition cuts a block from it.
// - A free list holds freed blocks of one class. It is a lock-free stack.
// - A span is a run of free blocks that have been joined. Spans are only used
//   under the heap's lock.
//
// The first two serve all requests until the tail is used up. A thread that
// finds no block there takes the lock and splits a span. If no span is large
// enough, it first joins the blocks of all free lists into spans.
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

/// The heap is an array of units. Sizes count units, and a place is the index
/// of a unit. The header comes first, so no block has the place 0.
union Unit {
  /// The unit before an allocation.
  struct {
    uint16_t Class;
    /// If not 0, the allocation is over-aligned, and `Link` is the distance
    /// back to the start of its block.
    uint16_t Padded;
    /// In a free list, the place of the next block.
    uint32_t Link;
    uint64_t Tag;
  };
  /// The first unit of a span. The last unit repeats the size.
  struct {
    uint32_t Size;
    /// The span's neighbours in its bin, or 0.
    uint32_t Previous, Next;
  } Span;
};
static_assert(sizeof(Unit) == heap::MinAlignment);

/// Each class has a free list for each shard. Threads are spread over the
/// shards, because most updates of a single list would collide.
constexpr uint32_t NumClasses = 124, NumShards = 32;

struct Header {
  /// Where the tail begins, counted from the first block.
  uint64_t UnitsCut;
  /// The low half is the place of a list's first block, or 0. The high half
  /// counts updates, which solves the ABA problem.
  uint64_t Lists[NumClasses][NumShards];
  /// The lock. It counts acquisitions and releases, so it is odd while held.
  uint64_t Turn;
  /// The last request that found no room: Turn * NumClasses + its class.
  uint64_t Refusal;
  /// Whether the map of edges has been zeroed.
  uint32_t HasEdges;
  /// The first span of each bin, or 0. The spans of bin N are large enough for
  /// the classes below N.
  uint32_t Bins[NumClasses];
};
static_assert(sizeof(Header) <= ompabi::HeapHeaderSize);
constexpr uint32_t FirstPlace = ompabi::HeapHeaderSize / sizeof(Unit);

Header &header() { return *reinterpret_cast<Header *>(__omp_rtl_heap.Base); }
Unit *units() { return reinterpret_cast<Unit *>(__omp_rtl_heap.Base); }
uint64_t capacity() { return __omp_rtl_heap.Size / sizeof(Unit); }
uint32_t ownShard() { return (itemId() + groupId()) % NumShards; }

uint64_t unitsOf(uint32_t Class) {
  return uint64_t(4 + Class % 4) << Class / 4 >> 1;
}

/// The smallest class that holds `Units`, which is at least 2.
uint32_t classFor(uint64_t Units) {
  uint64_t Below = 2 * Units - 1;
  uint32_t Shift = 61 - __builtin_clzll(Below | 4);
  return 4 * Shift + (Below >> Shift) - 3;
}

//===-- Free lists and the tail -------------------------------------------===//

uint64_t updated(uint64_t List, uint32_t First) {
  return ((List >> 32) + 1) << 32 | First;
}

/// Removes a list's first block, or with `All` its whole chain of blocks.
/// Returns the place of the first block, or 0.
INLINE uint32_t pop(uint64_t &List, bool All = false) {
  for (;;) {
    uint64_t Old = OnDevice::load<Acquire>(List);
    uint32_t First = Old;
    if (!First ||
        OnDevice::replace<Acquire>(
            List, Old,
            updated(Old, All ? 0 : OnDevice::load(units()[First].Link))))
      return First;
  }
}

uint32_t popFromAnyShard(uint32_t Class) {
  uint32_t Place = 0;
  for (uint32_t Shard = 0; Shard < NumShards && !Place; ++Shard)
    Place = pop(header().Lists[Class][(Shard + ownShard()) % NumShards]);
  return Place;
}

/// Adds the chain of blocks from `First` to `Last` to this thread's free list.
void push(uint32_t Class, uint32_t First, uint32_t Last) {
  uint64_t &List = header().Lists[Class][ownShard()];
  uint64_t Old;
  do {
    Old = OnDevice::load(List);
    OnDevice::store(units()[Last].Link, Old);
  } while (!OnDevice::replace<Release>(List, Old, updated(Old, First)));
}

/// Cuts a block from the tail. Returns its place, or 0.
uint32_t cut(uint64_t Units) {
  if (OnDevice::load(header().UnitsCut) + Units > capacity())
    return 0;
  uint64_t Start = OnDevice::add<Acquire>(header().UnitsCut, Units);
  if (Start + Units <= capacity())
    return FirstPlace + Start;
  // Others were quicker. All cuts fail while the count is beyond the end, so
  // the one thread that moved it there can undo all of them.
  if (Start <= capacity())
    OnDevice::exchange(header().UnitsCut, Start);
  return 0;
}

/// Gives a block back to the tail, if it lies directly before the tail.
bool uncut(uint32_t Place, uint64_t Units) {
  uint64_t Start = Place - FirstPlace;
  return OnDevice::replace<Release>(header().UnitsCut, Start + Units, Start);
}

//===-- Spans, for the holder of the lock ---------------------------------===//

/// The map of edges follows the last block. It has a bit for each unit, and for
/// one more at either end, which is set in the first and last unit of a span.
/// A block's neighbour may hold any data, so only the map tells if it is free.
uint64_t *edges() {
  return reinterpret_cast<uint64_t *>(units() + FirstPlace + capacity());
}
uint64_t &edgeWord(uint32_t Place) {
  return edges()[(Place + 1 - FirstPlace) / 64];
}
uint64_t edgeBit(uint32_t Place) {
  return uint64_t(1) << (Place + 1 - FirstPlace) % 64;
}
bool isEdge(uint32_t Place) { return edgeWord(Place) & edgeBit(Place); }

uint32_t &binFor(uint32_t Size) { return header().Bins[classFor(Size + 1)]; }

[[gnu::noinline]] void addSpan(uint32_t Place, uint32_t Size) {
  uint32_t &Bin = binFor(Size), Last = Place + Size - 1;
  units()[Last].Span.Size = Size;
  units()[Place].Span = {Size, 0, Bin};
  if (Bin)
    units()[Bin].Span.Previous = Place;
  Bin = Place;
  edgeWord(Place) |= edgeBit(Place);
  edgeWord(Last) |= edgeBit(Last);
}

/// Returns the size of the span.
[[gnu::noinline]] uint32_t removeSpan(uint32_t Place) {
  auto [Size, Previous, Next] = units()[Place].Span;
  (Previous ? units()[Previous].Span.Next : binFor(Size)) = Next;
  if (Next)
    units()[Next].Span.Previous = Previous;
  edgeWord(Place) &= ~edgeBit(Place);
  edgeWord(Place + Size - 1) &= ~edgeBit(Place + Size - 1);
  return Size;
}

/// Removes the span that ends before `Place`. Returns its size, or 0.
uint32_t removeSpanBefore(uint32_t Place) {
  return isEdge(Place - 1) ? removeSpan(Place - units()[Place - 1].Span.Size)
                           : 0;
}

/// Empties all free lists, and joins each block with the spans beside it.
void joinFreeBlocks() {
  if (!header().HasEdges)
    for (uint64_t I = 0; I < ompabi::heapMapWords(__omp_rtl_heap.Size); ++I)
      edges()[I] = 0;
  header().HasEdges = 1;

  for (uint32_t Class = 0; unitsOf(Class) <= capacity(); ++Class)
    for (uint64_t &List : header().Lists[Class])
      for (uint32_t Next = pop(List, /*All=*/true); Next;) {
        uint32_t Place = Next, End = Place + unitsOf(Class);
        Next = units()[Place].Link;
        Place -= removeSpanBefore(Place);
        End += isEdge(End) ? removeSpan(End) : 0;
        addSpan(Place, End - Place);
      }
}

/// Joins the tail with the span before it, and cuts a block from the result.
uint32_t cutFromJoinedTail(uint64_t Units) {
  for (;;) {
    uint64_t Cut = OnDevice::load(header().UnitsCut);
    // A failed cut is about to be undone.
    if (Cut > capacity())
      continue;
    if (uint32_t Size = removeSpanBefore(FirstPlace + Cut)) {
      if (!uncut(FirstPlace + Cut - Size, Size))
        addSpan(FirstPlace + Cut - Size, Size);
    } else if (Cut + Units > capacity()) {
      return 0;
    } else if (uint32_t Place = cut(Units)) {
      return Place;
    }
  }
}

/// Takes a block from the smallest bin that fits. Returns its place, or 0.
uint32_t splitSpan(uint32_t Class) {
  uint32_t Place = 0;
  for (uint32_t Bin = Class + 1; Bin < NumClasses && !Place; ++Bin)
    Place = header().Bins[Bin];
  if (!Place)
    return 0;
  // Small blocks are split off in batches, so most requests need no lock.
  constexpr uint32_t BatchUnits = 256;
  uint32_t Units = unitsOf(Class), Size = removeSpan(Place);
  uint32_t Taken = max(min(Size, BatchUnits) / Units, 1) * Units;
  if (Taken < Size)
    addSpan(Place + Taken, Size - Taken);
  uint32_t Last = Place + Taken - Units;
  for (uint32_t Spare = Place + Units; Spare < Last; Spare += Units)
    units()[Spare].Link = Spare + Units;
  if (Last != Place)
    push(Class, Place + Units, Last);
  return Place;
}

uint32_t takeFromSpans(uint32_t Class) {
  if (uint32_t Place = splitSpan(Class))
    return Place;
  joinFreeBlocks();
  if (uint32_t Place = splitSpan(Class))
    return Place;
  return cutFromJoinedTail(unitsOf(Class));
}

//===-- Finding a block ---------------------------------------------------===//

/// Competes for the lock until this thread has a block, or the heap is known to
/// have no room. `Arrival` is the lock's turn when the request began.
uint32_t awaitBlock(uint32_t Class, uint64_t Arrival) {
  for (;;) {
    if (uint32_t Place = popFromAnyShard(Class))
      return Place;
    // One refusal answers all threads that were waiting for a block as large.
    uint64_t Refusal = OnDevice::load(header().Refusal);
    if (Refusal / NumClasses > Arrival && Refusal % NumClasses <= Class)
      return 0;
    uint64_t Turn = OnDevice::load(header().Turn);
    if (Turn % 2 || !OnDevice::replace<Acquire>(header().Turn, Turn, Turn + 1))
      continue;
    uint32_t Place = takeFromSpans(Class);
    if (!Place)
      OnDevice::store(header().Refusal, (Turn + 1) * NumClasses + Class);
    OnDevice::store<Release>(header().Turn, Turn + 2);
    return Place;
  }
}

/// Returns the place of a block, or 0 if the heap has no room.
uint32_t findBlock(uint32_t Class) {
  if (uint32_t Place = pop(header().Lists[Class][ownShard()]))
    return Place;
  if (uint32_t Place = cut(unitsOf(Class)))
    return Place;
  uint64_t Arrival = OnDevice::load(header().Turn);
  uint32_t Place = 0;
  inOneLaneAtATime([&] { Place = awaitBlock(Class, Arrival); });
  return Place;
}

Unit &unitBefore(void *Memory) { return static_cast<Unit *>(Memory)[-1]; }

/// Ends the kernel if `Memory` is outside the heap, as when a region grows a
/// string of the host's under unified shared memory.
Unit *blockOf(void *Memory) {
  if (reinterpret_cast<uint64_t>(Memory) - __omp_rtl_heap.Base -
          ompabi::HeapHeaderSize >=
      __omp_rtl_heap.Size)
    fail("device code frees or resizes memory that is not from its heap; what "
         "the host has allocated, only the host can free");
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
  Block[Padding] = {{uint16_t(Class), Padding != 0, Padding, 0}};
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
  uint32_t Place = blockOf(Memory) - units();
  uint32_t Class = unitBefore(Memory).Class;
  if (!uncut(Place, unitsOf(Class)))
    push(Class, Place, Place);
}

bool heap::mayHold(const void *Memory) {
  uint64_t Offset = uint64_t(Memory) - uint64_t(units() + FirstPlace + 1);
  return Offset < __omp_rtl_heap.Size && Offset % sizeof(Unit) == 0;
}

size_t heap::usableSize(void *Memory) {
  Unit *Block = blockOf(Memory);
  Unit *End = Block + unitsOf(unitBefore(Memory).Class);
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

namespace {
GROUP_LOCAL uint64_t TeamAddress;
} // namespace

/// As the two above, for a variable of a guarded kernel. All threads of the
/// team call them, and get the same memory.
ENTRY void *__omp_rt_push_for_team(size_t Size, size_t Alignment) {
  if (itemId() == 0) {
    *(volatile uint64_t *)&TeamAddress = 0;
    TeamAddress =
        reinterpret_cast<uint64_t>(__omp_rt_push_local(Size, Alignment));
  }
  groupBarrier();
  void *Memory = reinterpret_cast<void *>(TeamAddress);
  // Thread 0 has failed, which on Intel's GPUs does not end the others.
  if (!Memory)
    __builtin_trap();
  __omp_rt_sync();
  return Memory;
}

ENTRY void __omp_rt_pop_for_team(void *Memory, size_t Size) {
  __omp_rt_sync();
  if (itemId() == 0)
    __omp_rt_pop_local(Memory, Size);
}

//===-- The stack for recursion -------------------------------------------===//

namespace {
/// The head of one chunk of a thread's stack for recursion. The chunks are kept
/// until the outermost recursive call returns.
struct StackChunk {
  StackChunk *Next;
  /// The size of this chunk and all earlier chunks together, in bytes.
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
