//===- Gpu.h - The thread that runs all engines -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_GPU_H
#define OFFLOAD_SIMULATOR_GPU_H

#include "commands/Streamer.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace offload::simulator {

/// The engines of all tiles. One thread gives them turns, under one lock, which
/// also guards all memory's mappings. Must live as long as the process.
class Gpu {
public:
  Gpu();

  /// Takes the lock, ahead of the engines' next turn.
  std::unique_lock<std::mutex> lock();

  // These need the lock.
  uint32_t addQueue(unsigned Tile, const std::shared_ptr<AddressSpace> &Space);
  bool removeQueue(uint32_t Id) { return Queues.erase(Id); }
  /// Null for an unknown queue.
  Streamer *findQueue(uint32_t Id);
  void notifyOfWork() { Work.notify_one(); }

  /// Whether any queue has been banned. Needs no lock.
  bool hasFaulted() const { return HasFaulted; }

private:
  [[noreturn]] void runEngines();

  std::mutex Mutex;
  std::condition_variable Work;
  /// How many threads are in lock().
  std::atomic<unsigned> Contenders = 0;
  std::atomic<bool> HasFaulted = false;
  std::vector<ThreadPool> Tiles;
  std::map<uint32_t, Streamer> Queues;
  uint32_t LastQueue = 0;
};

/// How long to sleep between polls, once something has not happened for
/// \p Waited. It grows, so that a short wait is quick and a long one cheap.
std::chrono::nanoseconds getPollInterval(std::chrono::nanoseconds Waited);

} // namespace offload::simulator

#endif
