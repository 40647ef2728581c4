//===- Device.cpp - Devices and sub-devices -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Adapter.h"
#include "Entry.h"

namespace adapter {

bool supports(ol_device_handle_t Device, olx_feature_t Feature) {
  bool Supported = false;
  return !olxGetDeviceFeature(Device, Feature, &Supported) && Supported;
}

bool collectDevice(ol_device_handle_t Device, void *List) {
  static_cast<SmallVector<ol_device_handle_t> *>(List)->push_back(Device);
  return true;
}

static Error queryText(std::string &Text, ol_device_handle_t Device,
                       ol_device_info_t Key) {
  size_t Size = 0;
  if (Error Err = check(olGetDeviceInfoSize(Device, Key, &Size)))
    return Err;
  Text.resize(Size - 1);
  return check(olGetDeviceInfo(Device, Key, Size, Text.data()));
}

Expected<std::unique_ptr<Device>> Device::create(ol_device_handle_t Handle) {
  auto New = std::make_unique<Device>();
  New->Offload = Handle;
  for (auto [Text, Key] :
       {std::pair{&New->Name, OL_DEVICE_INFO_NAME},
        {&New->Vendor, OL_DEVICE_INFO_VENDOR},
        {&New->DriverVersion, OL_DEVICE_INFO_DRIVER_VERSION}})
    if (Error Err = queryText(*Text, Handle, Key))
      return Err;
  ol_device_type_t Type;
  if (Error Err = query(Type, olGetDeviceInfo, Handle, OL_DEVICE_INFO_TYPE))
    return Err;
  if (Type == OL_DEVICE_TYPE_CPU)
    New->Type = UR_DEVICE_TYPE_CPU;
  if (Error Err = query(New->VendorID, olGetDeviceInfo, Handle,
                        OL_DEVICE_INFO_VENDOR_ID))
    return Err;
  if (Error Err = query(New->MaxGroupSize, olGetDeviceInfo, Handle,
                        OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION))
    return Err;
  if (Error Err = check(olxGetDeviceProperties(Handle, &New->Properties)))
    return Err;

  SmallVector<ol_device_handle_t> Tiles;
  if (New->supports(OLX_FEATURE_SUB_DEVICES))
    if (Error Err = check(olxIterateSubDevices(Handle, collectDevice, &Tiles)))
      return Err;
  for (ol_device_handle_t Tile : Tiles) {
    if (Error Err = create(Tile).moveInto(New->Children.emplace_back()))
      return Err;
    New->Children.back()->Parent = New.get();
  }
  return New;
}

Expected<olx_native_device_t> Device::getNative() const {
  olx_native_device_t Native{sizeof(Native)};
  if (Error Err = check(olxGetNativeDevice(Offload, &Native)))
    return Err;
  return Native;
}

void Device::addFamily(llvm::SmallVectorImpl<Device *> &List) {
  if (!llvm::is_contained(List, this))
    List.push_back(this);
  for (const std::unique_ptr<Device> &Child : Children)
    Child->addFamily(List);
}

bool Device::setPeerEnabled(const Device &Peer, bool Enabled) {
  ScopedLock Lock(Mutex);
  return Enabled ? Peers.insert(&Peer).second : Peers.erase(&Peer);
}

namespace {

Error getDevices(Platform &Home, ur_device_type_t Type,
                 Listing<Device> Answer) {
  SmallVector<Device *> Found;
  for (const std::unique_ptr<Device> &Root : Home.Devices)
    if (Type == Root->Type || Type == UR_DEVICE_TYPE_ALL ||
        (Type == UR_DEVICE_TYPE_DEFAULT && Found.empty()))
      Found.push_back(Root.get());
  return Answer(Found);
}

Error keepDevice(Device &) { return Error::success(); }

Error partitionDevice(Device &Self, const ur_device_partition_properties_t &How,
                      Listing<Device> Answer) {
  constexpr ur_device_affinity_domain_flags_t Domains =
      UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA |
      UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
  if (How.PropCount != 1 || !How.pProperties ||
      How.pProperties->type != UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ||
      !(How.pProperties->value.affinity_domain & Domains))
    return makeError(UR_RESULT_ERROR_INVALID_VALUE,
                     "a device splits only into its tiles, by the affinity "
                     "domain NUMA or NEXT_PARTITIONABLE");
  if (Self.Children.empty())
    return makeError(UR_RESULT_ERROR_DEVICE_PARTITION_FAILED,
                     "'" + Self.Name + "' has no tiles");
  SmallVector<Device *> Tiles;
  for (const std::unique_ptr<Device> &Child : Self.Children)
    Tiles.push_back(Child.get());
  return Answer(Tiles);
}

Error selectBinary(Device &Self, const ur_device_binary_t &First,
                   uint32_t Count, uint32_t &Out) {
  auto Find = [&](StringRef Target) {
    for (Out = 0; Out < Count; ++Out)
      if ((&First)[Out].pDeviceTargetSpec == Target)
        return true;
    return false;
  };
  if ((Self.isIntelGPU() && Find(UR_DEVICE_BINARY_TARGET_SPIRV64_GEN)) ||
      Find(UR_DEVICE_BINARY_TARGET_SPIRV64))
    return Error::success();
  return makeError(UR_RESULT_ERROR_INVALID_BINARY,
                   "there is no spir64 image for '" + Self.Name + "'");
}

Error getNativeDevice(Device &Self, ur_native_handle_t &Out) {
  Expected<olx_native_device_t> Native = Self.getNative();
  if (Native)
    Out = ur_native_handle_t(Native->Device);
  return Native.takeError();
}

/// Devices are never destroyed, so there is nothing to own.
Error importDevice(ur_native_handle_t Handle, Adapter &Owner,
                   const ur_device_native_properties_t *, Device *&Out) {
  if (Error Err = Owner
                      .findDevice([&](auto &Native) {
                        return Native.Device == (void *)Handle;
                      })
                      .moveInto(Out))
    return Err;
  if (!Out)
    return makeError(UR_RESULT_ERROR_INVALID_DEVICE,
                     "no listed device has this ze_device_handle_t");
  return Error::success();
}

Error getTimestamps(Device &Self, uint64_t *OnDevice, uint64_t *OnHost) {
  uint64_t Unwanted;
  return check(olxGetDeviceTime(Self.Offload, OnDevice ? OnDevice : &Unwanted,
                                OnHost ? OnHost : &Unwanted));
}

Error enablePeer(Device &Self, Device &Peer) {
  if (Error Err = check(olxEnablePeerAccess(Self.Offload, Peer.Offload)))
    return Err;
  if (!Self.setPeerEnabled(Peer, true))
    return makeError(UR_RESULT_ERROR_INVALID_OPERATION,
                     "access to this peer is enabled already");
  return Error::success();
}

/// This only updates the bookkeeping. The access stays enabled in the driver,
/// since OpenMP code may rely on it too.
Error disablePeer(Device &Self, Device &Peer) {
  if (!Self.setPeerEnabled(Peer, false))
    return makeError(UR_RESULT_ERROR_INVALID_OPERATION,
                     "access to this peer is not enabled");
  return Error::success();
}

Error queryPeer(Device &Self, Device &Peer, ur_exp_peer_info_t Key,
                Reply Answer) {
  olx_peer_access_t Access;
  if (Error Err = check(olxGetPeerAccess(Self.Offload, Peer.Offload, &Access)))
    return Err;
  switch (Key) {
  case UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT:
    return Answer(int(Access != OLX_PEER_ACCESS_NONE));
  case UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT:
    return Answer(int(Access == OLX_PEER_ACCESS_ATOMIC));
  default:
    return makeUnknownKeyError(Key);
  }
}

} // namespace

UR_ENTRY(urDeviceGet, getDevices)
UR_ENTRY(urDeviceRetain, keepDevice)
UR_ENTRY(urDeviceRelease, keepDevice)
UR_ENTRY(urDevicePartition, partitionDevice)
UR_ENTRY(urDeviceSelectBinary, selectBinary)
UR_ENTRY(urDeviceGetNativeHandle, getNativeDevice)
UR_ENTRY(urDeviceCreateWithNativeHandle, importDevice)
UR_ENTRY(urDeviceGetGlobalTimestamps, getTimestamps)
UR_ENTRY(urUsmP2PEnablePeerAccessExp, enablePeer)
UR_ENTRY(urUsmP2PDisablePeerAccessExp, disablePeer)
UR_ENTRY(urUsmP2PPeerAccessGetInfoExp, queryPeer)

} // namespace adapter
