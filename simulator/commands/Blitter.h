//===- Blitter.h - The copy engine's commands -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_BLITTER_H
#define OFFLOAD_SIMULATOR_BLITTER_H

#include "common/Memory.h"

namespace offload::simulator {

/// MEM_COPY and MEM_SET, for rows of bytes.
void copyBytes(MemoryPort &Memory, Words Command);
void fillBytes(MemoryPort &Memory, Words Command);

/// XY_BLOCK_COPY_BLT and XY_FAST_COLOR_BLT, for rectangles of pixels.
void copyPixels(MemoryPort &Memory, Words Command);
void fillPixels(MemoryPort &Memory, Words Command);

} // namespace offload::simulator

#endif
