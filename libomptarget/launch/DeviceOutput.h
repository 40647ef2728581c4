//===- DeviceOutput.h - What kernels print ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICEOUTPUT_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICEOUTPUT_H

#include "DeviceABI.h"
#include "Locks.h"
#include "OffloadDevice.h"

namespace omptarget {

/// Formats and prints what the kernels of one device write to its
/// ompabi::OutputRing.
class DeviceOutput {
public:
  /// Allocates the ring on the first call. Calls must not overlap.
  Expected<ompabi::OutputEnvironment> open(OffloadDevice &Target);

  /// Prints the records that are complete. Thread-safe.
  void flush() {
    if (Ring.load(std::memory_order_acquire)) [[unlikely]]
      printRecords();
  }

private:
  void printRecords() EXCLUDES(Mutex);

  Buffer Storage, Counters;
  uint64_t NumWords = 0;
  std::atomic<ompabi::OutputRing *> Ring = nullptr;
  /// Held while printing, so that each record is printed once and in order.
  BlockingMutex Mutex;
};

} // namespace omptarget

#endif
