//===- L0DeviceCore.cpp - A device and its context ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0DeviceCore.h"

namespace offload {

L0DeviceCore::L0DeviceCore(AllocationMap &Allocations,
                           std::shared_ptr<L0Context> Shared,
                           L0DeviceInfo Queried)
    : GenericDeviceTy(Allocations, Shared->getMask(Queried.Handle)),
      Context(std::move(Shared)), Properties(std::move(Queried)) {
  for (ze_device_handle_t Tile : Properties.SubDevices)
    addMemoryUsers(Context->getMask(Tile));
}

Expected<bool> L0DeviceCore::canReach(ze_device_handle_t Peer) const {
  // A tile can always use its card's memory. The reverse needs peer access.
  const auto *Card = static_cast<const L0DeviceCore *>(getParent());
  if (Peer == get() || (Card && Peer == Card->get()))
    return true;
  ScopedLock Lock(PeersMutex);
  if (auto Known = Peers.find(Peer); Known != Peers.end())
    return Known->second;
  ze_bool_t Can = false;
  if (Error Err = L0_CALL(*Context, zeDeviceCanAccessPeer, get(), Peer, &Can))
    return Err;
  return Peers[Peer] = Can;
}

} // namespace offload
