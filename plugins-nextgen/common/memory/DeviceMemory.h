//===- DeviceMemory.h - The memory of one device ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DEVICEMEMORY_H
#define OFFLOAD_DEVICEMEMORY_H

#include "CopyPipeline.h"
#include "DeviceQueues.h"
#include "HostRegistry.h"
#include "MemoryManager.h"

namespace offload {

/// The part of a device that supplies memory. A plugin derives from it.
/// Thread-safe.
class DeviceMemoryTy {
public:
  /// The manager is the same for all devices.
  MemoryManager &getManager() const { return Manager; }
  HostRegistry &getHostRegistry() { return Registry; }
  /// Returns null unless large copies of pageable memory gain by a pipeline.
  CopyPipeline *getPipeline() const { return Pipeline.get(); }

  virtual Expected<MemoryPool &> getPool(ol_alloc_type_t Kind) = 0;
  /// Returns the pool of host memory for the runtime's own transfers.
  virtual MemoryPool &getStagingPool() = 0;
  /// Returns the largest copy of pageable memory that should be staged.
  virtual size_t getStagingLimit() const { return 0; }
  /// Returns the size of the largest pattern that a stream's fill takes.
  virtual size_t getFillPatternLimit() const = 0;
  /// Makes host memory accessible to kernels for as long as the result lives.
  virtual Expected<MemoryLease> pin(void *Ptr, size_t Size) = 0;

protected:
  DeviceMemoryTy(GenericDeviceTy &Device, MemoryManager &Manager)
      : Manager(Manager), Registry(Device) {}
  ~DeviceMemoryTy() = default;

  std::unique_ptr<CopyPipeline> Pipeline;

private:
  MemoryManager &Manager;
  HostRegistry Registry;
};

} // namespace offload

#endif
