//===- L0Ipc.h - Level Zero's IPC handles -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0IPC_H
#define OFFLOAD_L0IPC_H

#include "OffloadError.h"

#include <memory>

namespace offload {

class L0Context;
class L0DeviceCore;
struct SharedBlock;

/// Gets an IPC handle for the driver's allocation at \p Start. Call putBlock()
/// to release the handle before the allocation is freed.
Expected<std::shared_ptr<const SharedBlock>>
exportBlock(L0DeviceCore &Device, void *Start, size_t Size);
void putBlock(L0Context &Context, const SharedBlock &Block);

/// Maps a block that another process has exported, and returns its address.
Expected<void *> openBlock(L0DeviceCore &Device, const SharedBlock &Block);
void closeBlock(L0Context &Context, void *Start);

} // namespace offload

#endif
