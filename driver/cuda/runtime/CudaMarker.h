//===- CudaMarker.h - Points in a GPU's streams -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_CUDAMARKER_H
#define OFFLOAD_DRIVER_CUDA_CUDAMARKER_H

#include "CudaDevice.h"
#include "support/Mutex.h"

#include <memory>

namespace zep::cuda {

/// A CUDA event with timing, which has been recorded. It is not recorded again
/// while a marker refers to it.
struct TimedEvent {
  /// Returns the event's time, or an error until the event is reached. This is
  /// much quicker than a query, but does not report faults. Thread-safe.
  Expected<uint64_t> read(CudaDevice &Device);

  UniqueEvent Event;
  std::shared_ptr<const CudaClock::Anchor> Origin;
  /// Zero until read has succeeded.
  std::atomic<uint64_t> Time = 0;
};

/// The events that no marker refers to any more, kept for reuse. Thread-safe.
class SpareEvents {
public:
  /// Returns null if there is none.
  std::unique_ptr<TimedEvent> take();
  void give(std::unique_ptr<TimedEvent> Event);

private:
  offload::InlineMutex Lock;
  llvm::SmallVector<std::unique_ptr<TimedEvent>> Events GUARDED_BY(Lock);
};

/// Times the commands of one stream. Recording an event costs a quarter of a
/// launch, so a command that follows another at once uses that command's end as
/// its start. Only the submitting thread may call it, with the device's context
/// current.
class Stopwatch {
public:
  Stopwatch(CudaDevice &Device, CUstream Stream)
      : Device(Device), Stream(Stream) {}

  Expected<std::shared_ptr<TimedEvent>> start();
  Expected<std::shared_ptr<TimedEvent>> stop();
  /// Call this whenever anything else goes into the stream.
  void interrupt() { EndsWithEvent = false; }

private:
  CudaDevice &Device;
  CUstream Stream;
  /// Each event returns here when its last marker lets go of it, which may be
  /// after the stream is gone.
  std::shared_ptr<SpareEvents> Spares = std::make_shared<SpareEvents>();
  std::shared_ptr<TimedEvent> Newest;
  /// Whether the newest event is the last thing in the stream.
  bool EndsWithEvent = false;
  std::chrono::steady_clock::time_point Stopped;
};

class CudaMarker : public backend::Marker {
public:
  virtual Error record(CUstream Stream, Stopwatch &Watch,
                       llvm::function_ref<Error()> Submit) = 0;
  /// Makes the later commands of \p Stream wait for this marker.
  virtual Error makeStreamWait(CUstream Stream) = 0;
};

/// \p Device must have its context.
Expected<std::unique_ptr<backend::Marker>> createMarkerOn(CudaDevice &Device,
                                                          bool Timed);

} // namespace zep::cuda

#endif
