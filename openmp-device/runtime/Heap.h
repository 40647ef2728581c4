//===- Heap.h - The device's heap -------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_RUNTIME_HEAP_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_RUNTIME_HEAP_H

#include "Device.h"

/// Any thread may call these. None takes a lock, or waits for another thread.
namespace omprt::heap {

constexpr size_t MinAlignment = 16;

/// Null if there is no room. `Alignment` is a power of two.
void *tryAllocate(size_t Size, size_t Alignment = MinAlignment);
/// As tryAllocate, and has the host warn of a null result.
void *allocateOrWarn(size_t Size, size_t Alignment = MinAlignment);
/// Ends the kernel if there is no room, with a message that names `Purpose`.
void *allocate(const char *Purpose, size_t Size,
               size_t Alignment = MinAlignment);
/// Takes null too.
void release(void *Memory);

/// At least the size that was asked for.
size_t usableSize(void *Memory);
/// A word for the allocation's owner, which starts as 0.
uint64_t &tag(void *Memory);

} // namespace omprt::heap

#endif
