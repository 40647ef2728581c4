//===- DeviceServices.h - A device's heap and error report ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICESERVICES_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICESERVICES_H

#include "DeviceABI.h"
#include "DeviceOutput.h"
#include "OffloadDevice.h"

namespace omptarget {

/// What the images of one device share. The first image that needs a part
/// allocates it.
class DeviceServices {
public:
  /// \p ForHost asks for a heap that the host can use too.
  Expected<ompabi::HeapEnvironment> getHeap(OffloadDevice &Target,
                                            bool ForHost);
  Expected<ompabi::DeviceReport *> getReport(OffloadDevice &Target);

  /// Whether a kernel may have left a block on the heap.
  bool mayUseHeap(const OffloadDevice &Target) const;

  /// Prints what kernels have printed. Returns \p Result, or the cause that a
  /// kernel has left. Thread-safe.
  Error explain(Error Result);

  DeviceOutput Output;

private:
  /// Ends the program if a kernel has failed, and nobody comes to say so.
  void watchReport();

  Buffer Heap, ReportStorage;
  std::atomic<ompabi::DeviceReport *> Report = nullptr;
  std::atomic<bool> SawFailure = false;
  std::atomic_flag WarnedOfHeap, WarnedOfThreads;
};

} // namespace omptarget

#endif
