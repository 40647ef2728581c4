//===- Memory.h - Unified shared memory -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_MEMORY_H
#define ZEP_CORE_MEMORY_H

#include "Context.h"

namespace zep {

/// Allocates memory on the device \p Named or, if that is null, on the
/// context's first device. \p Relaxed allows a size above the device's
/// maxMemAllocSize.
Error allocateMemory(Context &Owner, backend::MemoryKind Kind, Device *Named,
                     size_t Size, size_t Alignment, bool Relaxed, void **Out);

/// Makes whole pages of the client's own memory usable as host memory.
Error importMemory(Context &Owner,
                   const ze_external_memmap_sysmem_ext_desc_t &Desc,
                   void **Out);

/// Frees a result of allocateMemory or importMemory. With \p Blocking, first
/// waits for the commands that may use it.
Error freeMemory(Context &Owner, void *Start, bool Blocking);

/// Checks a request to make a range resident or to evict it, and tells the
/// hooks. The back ends keep all memory resident.
Error setResidency(const Context &Owner, Device &Dev, const void *Start,
                   size_t Size, bool Resident);

} // namespace zep

#endif
