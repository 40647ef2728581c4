//===- DataEnvironment.h - The mapped data of one device --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_MAPPING_DATAENVIRONMENT_H
#define OFFLOAD_LIBOMPTARGET_MAPPING_DATAENVIRONMENT_H

#include "MappingTable.h"

namespace omptarget {

/// OpenMP's device data environment: the storage that is mapped to one device
/// number. Thread-safe.
class DataEnvironment {
public:
  DataEnvironment(OffloadDevice &Target, int Number)
      : Target(Target), Number(Number) {}

  /// Whether kernels use the host's memory as it is, because an image has
  /// `requires unified_shared_memory`.
  bool sharesMemory() const { return SharesMemory; }
  /// Returns a text such as "device 0 (Arc B580)".
  std::string describe() const {
    return "device " + std::to_string(Number) + " (" + Target.Name + ")";
  }

  OffloadDevice &Target;
  const int Number;
  MappingTable Table;

protected:
  std::atomic<bool> SharesMemory = false;
};

} // namespace omptarget

#endif
