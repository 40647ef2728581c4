//===- Heap.h - The device's heap -------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_RUNTIME_HEAP_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_RUNTIME_HEAP_H

#include "Device.h"

/// The heap behind malloc, new, omp_alloc and the runtime's own needs. Any
/// thread may call these functions, also from divergent code.
namespace omprt::heap {

constexpr size_t MinAlignment = 16;

/// Returns null if there is no room. `Alignment` is a power of two.
void *tryAllocate(size_t Size, size_t Alignment = MinAlignment);
/// Like tryAllocate, but the host prints a warning if the result is null.
void *allocateOrWarn(size_t Size, size_t Alignment = MinAlignment);
/// Ends the kernel if there is no room, with a message that names `Purpose`.
void *allocate(const char *Purpose, size_t Size,
               size_t Alignment = MinAlignment);
/// Frees an allocation. Does nothing if `Memory` is null.
void release(void *Memory);

/// Whether `Memory` is aligned like an allocation, and is an address in the
/// heap.
bool mayHold(const void *Memory);
/// Returns the size of an allocation, which may exceed the requested size.
size_t usableSize(void *Memory);
/// Returns a word that the allocation's owner may use. It starts as 0.
uint64_t &tag(void *Memory);

} // namespace omprt::heap

#endif
