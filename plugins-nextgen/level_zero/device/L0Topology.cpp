//===- L0Topology.cpp - A device's tiles and peers ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Device.h"

namespace offload {

Expected<GenericDeviceTy::DeviceList> L0Device::createSubDevices() {
  DeviceList Tiles;
  for (ze_device_handle_t Tile : Properties.SubDevices)
    if (Error Err =
            createRelative(Context, Tile).moveInto(Tiles.emplace_back()))
      return Err;
  return Tiles;
}

bool L0Device::hasPeer() const {
  auto IsPeer = [&](ze_device_handle_t Other) {
    return Other != get() &&
           llvm::expectedToOptional(canReach(Other)).value_or(false);
  };
  return llvm::any_of(Properties.SubDevices, IsPeer) ||
         llvm::any_of(Context->getDevices(), IsPeer);
}

bool L0Device::canAccess(GenericDeviceTy &Other, bool Managed) {
  auto *Peer = dynamic_cast<L0Device *>(&Other);
  if (!Peer || Peer->Context != Context)
    return false;
  // Peer access alone does not cover a shared allocation.
  if (Managed && Peer != getParent() &&
      !(Properties.Access.sharedCrossDeviceAllocCapabilities &
        ZE_MEMORY_ACCESS_CAP_FLAG_RW))
    return false;
  return llvm::expectedToOptional(canReach(Peer->get())).value_or(false);
}

// Another driver takes host memory for ordinary memory. The driver that
// allocated it accepts it only in the same context.
bool L0Device::canUseHostMemoryOf(const GenericDeviceTy &Other) const {
  if (&Other == this)
    return true;
  const auto *Peer = dynamic_cast<const L0Device *>(&Other);
  return !Peer || Peer->Context == Context ||
         Peer->Context->Driver != Context->Driver;
}

Expected<olx_peer_access_t> L0Device::getPeerAccess(GenericDeviceTy &Other) {
  auto *Peer = dynamic_cast<L0Device *>(&Other);
  if (!Peer || Peer->Context != Context)
    return OLX_PEER_ACCESS_NONE;
  if (Peer->get() == get() || Peer == getParent())
    return OLX_PEER_ACCESS_ATOMIC;
  Expected<bool> Reaches = canReach(Peer->get());
  if (!Reaches)
    return Reaches.takeError();
  if (!*Reaches)
    return OLX_PEER_ACCESS_NONE;
  ze_device_p2p_properties_t Link{ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES};
  if (Error Err = L0_CALL(*Context, zeDeviceGetP2PProperties, get(),
                          Peer->get(), &Link))
    return Err;
  return Link.flags & ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS
             ? OLX_PEER_ACCESS_ATOMIC
             : OLX_PEER_ACCESS_READ_WRITE;
}

Error L0Device::enablePeerAccess(GenericDeviceTy &Other) {
  auto &Peer = static_cast<L0Device &>(Other);
  Peer.addMemoryUsers(getMask());
  if (Peer.get() == get() || &Peer == getParent())
    return Error::success();
  return Peer.Memory.addPeer(get());
}

} // namespace offload
