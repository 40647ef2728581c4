//===- HostFunctionScope.cpp - Running the user's code --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostFunctionScope.h"

#include "llvm/ADT/STLExtras.h"

#include <vector>

namespace offload {
namespace {

/// The monitors of all HostFunctionWatch objects.
struct WatchList {
  /// It is taken before the mutex of a queue.
  BlockingMutex Mutex;
  std::vector<QueueMonitor *> Monitors GUARDED_BY(Mutex);
};

/// The list is never destroyed, because exit handlers may still use queues.
WatchList &getWatchList() {
  static auto *List = new WatchList;
  return *List;
}

/// A watcher raises this and then reads the count of running host functions. A
/// host function does the reverse, so at least one sees the other.
std::atomic<unsigned> NumWatches = 0;

} // namespace

HostFunctionScope::HostFunctionScope() {
  assert(!Inside && "host functions do not nest");
  Inside = true;
  ++Running;
  if (!NumWatches)
    return;
  WatchList &List = getWatchList();
  ScopedLock Lock(List.Mutex);
  for (QueueMonitor *Monitor : List.Monitors) {
    ScopedLock QueueLock(Monitor->mutex());
    Monitor->notify();
  }
}

HostFunctionWatch::HostFunctionWatch(QueueMonitor &Monitor) : Monitor(Monitor) {
  WatchList &List = getWatchList();
  ScopedLock Lock(List.Mutex);
  List.Monitors.push_back(&Monitor);
  ++NumWatches;
}

HostFunctionWatch::~HostFunctionWatch() {
  WatchList &List = getWatchList();
  ScopedLock Lock(List.Mutex);
  List.Monitors.erase(llvm::find(List.Monitors, &Monitor));
  --NumWatches;
}

} // namespace offload
