//===- Transfer.h - Copies and fills of any memory --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function checks its ranges and chooses a route for the bytes. If its
// queue is null, it returns when the work is done.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRANSFER_H
#define OFFLOAD_TRANSFER_H

#include "GenericQueue.h"
#include "MemoryManager.h"

namespace offload {

/// Memory that the runtime did not allocate is taken to belong to \p ToDevice
/// or \p FromDevice.
Error copyMemory(GenericQueueTy *Queue, void *To, GenericDeviceTy &ToDevice,
                 const void *From, GenericDeviceTy &FromDevice, size_t Size);

Error copyRect(GenericQueueTy *Queue, RectCopy Rect, GenericDeviceTy &ToDevice,
               GenericDeviceTy &FromDevice);

/// Checks \p End, a rectangle of the size of \p Shape that a queue of \p Device
/// is about to use, and fills in the pitches that the user may leave out.
/// Returns whether the device's streams can copy it directly.
Expected<bool> canCopyRect(GenericDeviceTy &Device, const RectCopy &Shape,
                           RectCopy::End &End, GenericDeviceTy &Claimed);

/// \p Size must be a multiple of the pattern's size. Without a queue, memory
/// that the runtime did not allocate is taken to be the host's.
Error fillMemory(MemoryManager &Memory, GenericQueueTy *Queue, void *To,
                 StringRef Pattern, size_t Size);

/// Fills the destination of \p Box, whose source is ignored.
Error fillRect(GenericQueueTy *Queue, RectCopy Box, GenericDeviceTy &Device,
               StringRef Pattern);

/// Enqueues \p Advice for managed memory or, without advice, a prefetch. Does
/// nothing for other memory.
Error hintMemory(GenericQueueTy &Queue, const void *Ptr, size_t Size,
                 std::optional<olx_advice_t> Advice);

/// Repeats \p Pattern over \p Size bytes of host memory.
void repeatPattern(char *To, StringRef Pattern, size_t Size);

} // namespace offload

#endif
