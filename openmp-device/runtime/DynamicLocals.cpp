//===- DynamicLocals.cpp - The stack for locals of a variable size --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass omp-lower-dynamic-locals calls these hooks for variable-length
// arrays and `alloca`. A local lies in the thread's private buffer if it fits
// there, and otherwise in a block of the heap. Each block's tag points to the
// thread's previous block.
//
//===----------------------------------------------------------------------===//

#include "Heap.h"
#include "State.h"

using namespace omprt;

/// Keeps the optimiser from moving accesses to `Buffer` across the call, as it
/// might if two locals of different types have had the same address.
/// omp-remove-hooks drops the calls.
extern "C" void __omp_rt_reuse(void *Buffer);

ENTRY void __omp_rt_start_dynamic(char *Buffer) {
  thread().Locals.Buffer = Buffer;
}

/// Returns the stack's height, for __omp_rt_pop_dynamic.
ENTRY uint64_t __omp_rt_mark_dynamic() {
  const DynamicLocals &Stack = thread().Locals;
  return uint64_t(Stack.NumBlocks) << 32 | Stack.BytesUsed;
}

ENTRY void *__omp_rt_push_dynamic(size_t Size, size_t Alignment,
                                  int32_t IsPrivate) {
  using omphooks::DynamicBufferAlignment, omphooks::DynamicBufferSize;
  DynamicLocals &Stack = thread().Locals;
  uint32_t Start = (Stack.BytesUsed + Alignment - 1) & -Alignment;
  if (IsPrivate && Alignment <= DynamicBufferAlignment &&
      Size <= DynamicBufferSize - Start) {
    Stack.BytesUsed = Start + Size;
    return Stack.Buffer + Start;
  }
  void *Block =
      heap::allocate("a variable-length array or alloca", Size, Alignment);
  heap::tag(Block) = Stack.LastBlock;
  Stack.LastBlock = reinterpret_cast<uint64_t>(Block);
  ++Stack.NumBlocks;
  return Block;
}

/// Frees the locals that were pushed after `Mark` was taken.
ENTRY void __omp_rt_pop_dynamic(uint64_t Mark) {
  DynamicLocals &Stack = thread().Locals;
  Stack.BytesUsed = Mark;
  __omp_rt_reuse(Stack.Buffer);
  for (; Stack.NumBlocks > Mark >> 32; --Stack.NumBlocks) {
    void *Block = reinterpret_cast<void *>(Stack.LastBlock);
    Stack.LastBlock = heap::tag(Block);
    heap::release(Block);
  }
}
