//===- DeviceServices.h - A device's heap and error report ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DEVICESERVICES_H
#define OFFLOAD_LIBOMPTARGET_DEVICESERVICES_H

#include "Accelerator.h"
#include "DeviceABI.h"

namespace omptarget {

/// What the images of one device share. The first image that needs a part
/// allocates it.
class DeviceServices {
public:
  Expected<ompabi::HeapEnvironment> getHeap(Accelerator &Target);
  Expected<ompabi::DeviceReport *> getReport(Accelerator &Target);

  /// \p Result, or the cause that a kernel has left. Thread-safe.
  Error explain(Error Result);

private:
  Buffer Heap, ReportStorage;
  std::atomic<ompabi::DeviceReport *> Report = nullptr;
  std::atomic_flag WarnedOfHeap;
};

} // namespace omptarget

#endif
