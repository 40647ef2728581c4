//===- Stream.h - Commands on a thread of their own -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_STREAM_H
#define ZEP_CPU_RUNTIME_STREAM_H

#include "Backend.h"

namespace zep::cpu {

class ThreadPool;

/// Makes a stream, whose thread starts with its first command. Grid describes
/// \p ExtraStack.
std::unique_ptr<backend::Stream> createStream(ThreadPool &Pool,
                                              uint64_t ExtraStack);
std::unique_ptr<backend::Marker> createMarker(bool Timed);

/// Reads the clock that times markers, in nanoseconds.
uint64_t readClock();

} // namespace zep::cpu

#endif
