//===- CudaMarker.h - Points in a GPU's streams -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_CUDAMARKER_H
#define OFFLOAD_DRIVER_CUDA_CUDAMARKER_H

#include "CudaDevice.h"

#include <deque>

namespace zep::cuda {

/// A timed event that has been recorded. It stays so while it is shared.
struct Tick {
  /// Fails until it is reached. That is much quicker than a query, but tells of
  /// no fault. Thread-safe.
  Expected<uint64_t> read(CudaDevice &Device);

  UniqueEvent Event;
  std::shared_ptr<const CudaClock::Anchor> Origin;
  /// Zero until it is known.
  std::atomic<uint64_t> Time = 0;
};

/// Times the commands of one stream. Recording an event costs a quarter of a
/// launch, so a command that follows another at once starts at that one's end.
/// For the thread that submits, with the device's context current.
class Stopwatch {
public:
  Stopwatch(CudaDevice &Device, CUstream Stream)
      : Device(Device), Stream(Stream) {}

  Expected<std::shared_ptr<Tick>> start();
  Expected<std::shared_ptr<Tick>> stop();
  /// Call this for all else that goes into the stream.
  void interrupt() { IsAtTick = false; }

private:
  CudaDevice &Device;
  CUstream Stream;
  /// Oldest first.
  std::deque<std::shared_ptr<Tick>> Ticks;
  bool IsAtTick = false;
  std::chrono::steady_clock::time_point Stopped;
};

class CudaMarker : public backend::Marker {
public:
  virtual Error record(CUstream Stream, Stopwatch &Watch,
                       llvm::function_ref<Error()> Submit) = 0;
  /// Holds the later commands of \p Stream back.
  virtual Error precede(CUstream Stream) = 0;
};

/// The device has its context.
Expected<std::unique_ptr<backend::Marker>> createMarkerOn(CudaDevice &Device,
                                                          bool Timed);

} // namespace zep::cuda

#endif
