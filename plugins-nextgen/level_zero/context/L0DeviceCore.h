//===- L0DeviceCore.h - A device and its context ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0DEVICECORE_H
#define OFFLOAD_L0DEVICECORE_H

#include "GenericDevice.h"
#include "L0DeviceInfo.h"
#include "L0Wait.h"

#include "llvm/ADT/DenseMap.h"

namespace offload {

/// What programs, queues and memory need to know of their Level Zero device.
/// L0Device derives from this class, and adds the parts. Thread-safe.
class L0DeviceCore : public GenericDeviceTy {
public:
  ze_device_handle_t get() const { return Properties.Handle; }
  L0Context &getContext() const { return *Context; }
  const std::shared_ptr<L0Context> &shareContext() const { return Context; }
  const L0DeviceInfo &getProperties() const { return Properties; }
  L0Waiter &getWaiter() { return Waiter; }

  /// Whether this device can use the device memory of \p Peer, which is in the
  /// same context.
  Expected<bool> canReach(ze_device_handle_t Peer) const;

protected:
  L0DeviceCore(AllocationMap &Allocations, std::shared_ptr<L0Context> Shared,
               L0DeviceInfo Queried);

  const std::shared_ptr<L0Context> Context;
  const L0DeviceInfo Properties;

private:
  L0Waiter Waiter{*Context, Properties.Handle};
  mutable BlockingMutex PeersMutex;
  /// Caches canReach(), because a driver may try a copy to find the answer.
  mutable llvm::SmallDenseMap<ze_device_handle_t, bool> Peers
      GUARDED_BY(PeersMutex);
};

} // namespace offload

#endif
