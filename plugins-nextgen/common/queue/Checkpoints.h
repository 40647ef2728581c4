//===- Checkpoints.h - The signals in a queue's stream ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_CHECKPOINTS_H
#define OFFLOAD_CHECKPOINTS_H

#include "Fifo.h"
#include "Stream.h"

#include "llvm/ADT/STLExtras.h"

namespace offload {

/// A signal that follows command \p Number in the stream. Once the signal has
/// passed, that command and all earlier ones are complete.
struct Checkpoint {
  uint64_t Number;
  std::shared_ptr<SignalTy> Signal;
};

/// The checkpoints of one queue, oldest first. Not thread-safe.
class CheckpointList {
public:
  size_t size() const { return Points.size(); }

  void add(uint64_t Number, std::shared_ptr<SignalTy> Signal) {
    assert(!find(Number) && "checkpoints are added in order");
    Points.push({Number, std::move(Signal)});
  }
  /// Returns the first checkpoint that covers command \p Number, or null. The
  /// pointer is valid until the list changes.
  const Checkpoint *find(uint64_t Number) const {
    auto It = llvm::partition_point(
        Points, [&](const Checkpoint &Point) { return Point.Number < Number; });
    return It == Points.end() ? nullptr : &*It;
  }
  /// Drops the checkpoints before command \p Completed. The checkpoint of that
  /// command stays, because the device may not have reached its signal yet.
  [[gnu::always_inline]] void dropBefore(uint64_t Completed) {
    while (!Points.empty() && Points.front().Number < Completed)
      Points.pop();
  }

private:
  Fifo<Checkpoint> Points;
};

} // namespace offload

#endif
