//===- Transfer.h - Copies and fills of any memory --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// These check the ranges and choose a route. With a null queue they return when
// the work is done.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRANSFER_H
#define OFFLOAD_TRANSFER_H

#include "GenericQueue.h"
#include "MemoryManager.h"

namespace offload {

/// The devices say where memory is that the runtime did not allocate.
Error copyMemory(GenericQueueTy *Queue, void *To, GenericDeviceTy &ToDevice,
                 const void *From, GenericDeviceTy &FromDevice, size_t Size);

Error copyRect(GenericQueueTy *Queue, RectCopy Rect, GenericDeviceTy &ToDevice,
               GenericDeviceTy &FromDevice);

/// Whether \p Device's streams can copy \p End, which has the sizes of \p Shape
/// and gets the pitches that it was free to leave out.
Expected<bool> canCopyRect(GenericDeviceTy &Device, const RectCopy &Shape,
                           RectCopy::End &End, GenericDeviceTy &Claimed);

/// \p Size is a multiple of the pattern's. Without a queue, memory that the
/// runtime did not allocate is taken to be the host's.
Error fillMemory(MemoryManager &Memory, GenericQueueTy *Queue, void *To,
                 StringRef Pattern, size_t Size);

/// Of \p Box, only the destination is read.
Error fillRect(GenericQueueTy *Queue, RectCopy Box, GenericDeviceTy &Device,
               StringRef Pattern);

/// Without \p Advice, a prefetch.
Error hintMemory(GenericQueueTy &Queue, const void *Ptr, size_t Size,
                 std::optional<olx_advice_t> Advice);

/// Repeats \p Pattern over \p Size bytes of host memory.
void repeatPattern(char *To, StringRef Pattern, size_t Size);

} // namespace offload

#endif
