//===- CudaClock.h - A GPU's time, from its events --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_CUDACLOCK_H
#define OFFLOAD_DRIVER_CUDA_CUDACLOCK_H

#include "LibCuda.h"
#include "support/Mutex.h"

#include <chrono>

namespace zep::cuda {

/// CUDA gives only the distance between two events, as a float. To keep that
/// precise, times are measured from a recent event whose own time is known.
/// Thread-safe. The device's context must be current.
class CudaClock {
public:
  /// An event that has been reached, and its time. Immutable.
  struct Anchor {
    UniqueEvent Event;
    uint64_t Nanoseconds = 0;

    /// Returns the time of \p Other, a timed event that has been reached.
    Expected<uint64_t> timeOf(CUevent Other) const;
  };

  /// Returns an anchor that is at most \p Age old.
  Expected<std::shared_ptr<const Anchor>> anchor(std::chrono::seconds Age);

  /// Returns the time of \p Event, which was recorded after \p Origin and has
  /// been reached. It is measured from a newer anchor if that is nearer.
  Expected<uint64_t> timeOf(CUevent Event, const Anchor &Origin);

private:
  offload::BlockingMutex Mutex;
  UniqueStream Stream GUARDED_BY(Mutex);
  std::shared_ptr<const Anchor> Latest GUARDED_BY(Mutex);
  std::chrono::steady_clock::time_point LatestMade GUARDED_BY(Mutex);
};

} // namespace zep::cuda

#endif
