//===- DeviceAPI.cpp - Entry points for platforms and devices -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceChoice.h"
#include "Info.h"

using namespace offload;

namespace {

Error iterateDevices(NonNull<ol_device_iterate_cb_t> Callback, void *UserData) {
  // A copy, as the callback may shut the library down.
  auto Devices = chooseDevices(Runtime::get()->getDevices());
  if (!Devices)
    return Devices.takeError();
  for (ol_device_handle_t Device : *Devices)
    if (!Callback.Value(Device, UserData))
      break;
  return Error::success();
}

Error getHostDevice(NonNull<ol_device_handle_t *> Device) {
  *Device = Runtime::get()->getHostDevice();
  return Error::success();
}

Expected<InfoValue> queryPlatform(Live<PlatformObject> &Platform,
                                  ol_platform_info_t Key) {
  const GenericPluginTy::PlatformInfo &Info = Platform->Plugin.getInfo();
  switch (Key) {
  case OL_PLATFORM_INFO_NAME:
    return InfoValue::ofText(Info.Name);
  case OL_PLATFORM_INFO_VENDOR_NAME:
    return InfoValue::ofText(Info.Vendor);
  case OL_PLATFORM_INFO_VERSION:
    return InfoValue::ofText(("v" + Twine(OL_VERSION_MAJOR) + "." +
                              Twine(OL_VERSION_MINOR) + "." +
                              Twine(OL_VERSION_PATCH))
                                 .str());
  case OL_PLATFORM_INFO_BACKEND:
    return InfoValue::of(Info.Backend);
  default:
    return makeUnknownKeyError(Key);
  }
}

/// The tree has 64 bits for every number. A limit beyond the API's 32 bits is
/// reported as the most that they can say.
uint32_t narrow(const InfoTreeNode &Node) {
  return std::min<uint64_t>(std::get<uint64_t>(Node.Value), UINT32_MAX);
}

Expected<InfoValue> queryDevice(Live<DeviceObject> &Object,
                                ol_device_info_t Key) {
  if (Key == OL_DEVICE_INFO_TYPE)
    return InfoValue::of(Object->Device.getType());
  if (Key == OL_DEVICE_INFO_PLATFORM)
    return InfoValue::of(Object->Platform);
  const InfoTreeNode *Node = Object->Device.getInfo().find(Key);
  if (!Node)
    return makeUnknownKeyError(Key);
  if (const auto *Text = std::get_if<std::string>(&Node->Value))
    return InfoValue::ofText(*Text);
  if (const auto &Parts = Node->Children; !Parts.empty())
    return InfoValue::of(
        ol_dimensions_t{narrow(Parts[0]), narrow(Parts[1]), narrow(Parts[2])});
  if (Key == OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE ||
      Key == OL_DEVICE_INFO_GLOBAL_MEM_SIZE ||
      Key == OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)
    return InfoValue::of(std::get<uint64_t>(Node->Value));
  return InfoValue::of(narrow(*Node));
}

bool visitChildren(const InfoTreeNode &Parent, uint32_t Depth,
                   olx_info_node_cb_t Callback, void *UserData) {
  return llvm::all_of(Parent.Children, [&](const InfoTreeNode &Node) {
    olx_info_node_t Shown{
        sizeof(Shown),     Node.Name.c_str(), Depth, OLX_INFO_VALUE_NONE, 0, "",
        Node.Units.c_str()};
    if (const auto *Number = std::get_if<uint64_t>(&Node.Value)) {
      Shown.Kind = OLX_INFO_VALUE_INTEGER;
      Shown.Integer = *Number;
    } else if (const auto *Truth = std::get_if<bool>(&Node.Value)) {
      Shown.Kind = OLX_INFO_VALUE_BOOLEAN;
      Shown.Integer = *Truth;
    } else if (const auto *Text = std::get_if<std::string>(&Node.Value)) {
      Shown.Kind = OLX_INFO_VALUE_STRING;
      Shown.String = Text->c_str();
    }
    return Callback(&Shown, UserData) &&
           visitChildren(Node, Depth + 1, Callback, UserData);
  });
}

Error iterateInfoTree(Live<DeviceObject> &Object,
                      NonNull<olx_info_node_cb_t> Callback, void *UserData) {
  visitChildren(Object->Device.getInfo(), 0, Callback, UserData);
  return Error::success();
}

Error getFeature(Live<DeviceObject> &Object, olx_feature_t Feature,
                 NonNull<bool *> Supported) {
  *Supported = Object->Device.supports(Feature);
  return Error::success();
}

Error getProperties(Live<DeviceObject> &Object,
                    NonNull<olx_device_properties_t *> Out) {
  olx_device_properties_t Facts = Object->Device.getFacts();
  if (const GenericDeviceTy *Parent = Object->Device.getParent())
    Facts.Parent = Parent->getHandle();
  return writeStruct(Out.Value, Facts);
}

Error iterateSubDevices(Live<DeviceObject> &Object,
                        NonNull<ol_device_iterate_cb_t> Callback,
                        void *UserData) {
  Expected<std::vector<ol_device_handle_t>> Tiles =
      Runtime::get()->getSubDevices(*Object.get());
  if (!Tiles)
    return Tiles.takeError();
  for (ol_device_handle_t Tile : *Tiles)
    if (!Callback.Value(Tile, UserData))
      break;
  return Error::success();
}

Error getFreeMemory(Live<DeviceObject> &Object, NonNull<uint64_t *> Bytes) {
  GenericDeviceTy &Device = Object->Device;
  if (!Device.supports(OLX_FEATURE_FREE_MEMORY))
    return makeError(OL_ERRC_UNSUPPORTED, "the driver of '" + Device.getName() +
                                              "' does not tell what is free");
  return Device.getFreeMemory().moveInto(*Bytes);
}

Error getPeerAccess(Live<DeviceObject> &Object, Live<DeviceObject> &Peer,
                    NonNull<olx_peer_access_t *> Access) {
  return Object->Device.getPeerAccess(Peer->Device).moveInto(*Access);
}

Error enablePeerAccess(Live<DeviceObject> &Object, Live<DeviceObject> &Peer) {
  GenericDeviceTy &Device = Object->Device;
  if (Error Err = Device.checkAlive())
    return Err;
  Expected<olx_peer_access_t> Access = Device.getPeerAccess(Peer->Device);
  if (!Access)
    return Access.takeError();
  if (*Access == OLX_PEER_ACCESS_NONE)
    return makeError(OL_ERRC_UNSUPPORTED,
                     "'" + Device.getName() +
                         "' cannot access the memory of '" +
                         Peer->Device.getName() + "'");
  return Device.enablePeerAccess(Peer->Device);
}

Error iterateReasons(NonNull<olx_reason_cb_t> Callback, void *UserData) {
  for (const auto &Plugin : Runtime::get()->getPlugins())
    for (const MissingDeviceReason &Reason : Plugin->getReasons()) {
      olx_reason_t Shown{sizeof(Shown),        Plugin->getInfo().Backend,
                         Reason.Kind,          Reason.Text.c_str(),
                         Reason.Cause.c_str(), Reason.Remedy.c_str(),
                         Reason.IsFault};
      if (!Callback.Value(&Shown, UserData))
        return Error::success();
    }
  return Error::success();
}

} // namespace

OFFLOAD_ENTRY(olIterateDevices, iterateDevices,
              (ol_device_iterate_cb_t Callback, void *UserData), Callback,
              UserData)
OFFLOAD_INFO_ENTRIES(olGetPlatformInfo, queryPlatform, ol_platform_handle_t,
                     Platform, ol_platform_info_t)
OFFLOAD_INFO_ENTRIES(olGetDeviceInfo, queryDevice, ol_device_handle_t, Device,
                     ol_device_info_t)
OFFLOAD_EXTENSION(olxGetHostDevice, getHostDevice,
                  (ol_device_handle_t * Device), Device)
OFFLOAD_EXTENSION(olxIterateInfoTree, iterateInfoTree,
                  (ol_device_handle_t Device, olx_info_node_cb_t Callback,
                   void *UserData),
                  Device, Callback, UserData)
OFFLOAD_EXTENSION(olxGetDeviceFeature, getFeature,
                  (ol_device_handle_t Device, olx_feature_t Feature,
                   bool *Supported),
                  Device, Feature, Supported)
OFFLOAD_EXTENSION(olxGetDeviceProperties, getProperties,
                  (ol_device_handle_t Device,
                   olx_device_properties_t *Properties),
                  Device, Properties)
OFFLOAD_EXTENSION(olxIterateSubDevices, iterateSubDevices,
                  (ol_device_handle_t Device, ol_device_iterate_cb_t Callback,
                   void *UserData),
                  Device, Callback, UserData)
OFFLOAD_EXTENSION(olxGetFreeMemory, getFreeMemory,
                  (ol_device_handle_t Device, uint64_t *Bytes), Device, Bytes)
OFFLOAD_EXTENSION(olxGetPeerAccess, getPeerAccess,
                  (ol_device_handle_t Device, ol_device_handle_t Peer,
                   olx_peer_access_t *Access),
                  Device, Peer, Access)
OFFLOAD_EXTENSION(olxEnablePeerAccess, enablePeerAccess,
                  (ol_device_handle_t Device, ol_device_handle_t Peer), Device,
                  Peer)
OFFLOAD_EXTENSION(olxIterateMissingDeviceReasons, iterateReasons,
                  (olx_reason_cb_t Callback, void *UserData), Callback,
                  UserData)
