//===- DeviceOutput.h - What kernels print ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICEOUTPUT_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICEOUTPUT_H

#include "DeviceABI.h"
#include "OffloadDevice.h"

namespace omptarget {

/// The host's end of a device's OutputRing.
class DeviceOutput {
public:
  /// Allocates the ring at the first call.
  Expected<ompabi::OutputEnvironment> open(OffloadDevice &Target);

  /// Prints the records that are complete. Thread-safe.
  void flush() {
    if (Ring.load(std::memory_order_acquire)) [[unlikely]]
      printRecords();
  }

private:
  void printRecords();

  Buffer Storage, Counters;
  uint64_t NumWords = 0;
  std::atomic<ompabi::OutputRing *> Ring = nullptr;
  /// Held while printing.
  std::mutex Mutex;
};

} // namespace omptarget

#endif
