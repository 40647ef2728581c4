//===- DeviceAPI.cpp - API functions for platforms and devices ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceChoice.h"
#include "Info.h"

using namespace offload;

Error offload::olIterateDevicesImpl(ol_device_iterate_cb_t Callback,
                                    void *UserData) {
  // The list is a copy, since the callback may shut the library down.
  auto Devices = chooseDevices(Runtime::get()->getDevices());
  if (!Devices)
    return Devices.takeError();
  for (ol_device_handle_t Device : *Devices)
    if (!Callback(Device, UserData))
      break;
  return Error::success();
}

Error offload::olxGetHostDeviceImpl(ol_device_handle_t *Device) {
  *Device = Runtime::get()->getHostDevice();
  return Error::success();
}

static Expected<InfoValue> queryPlatform(Live<PlatformObject> &Platform,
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

Error offload::olGetPlatformInfoImpl(Live<PlatformObject> &Object,
                                     ol_platform_info_t Key, size_t Size,
                                     void *Value) {
  return writeInfo(queryPlatform(Object, Key), Size, Value);
}

Error offload::olGetPlatformInfoSizeImpl(Live<PlatformObject> &Object,
                                         ol_platform_info_t Key, size_t *Size) {
  return writeInfoSize(queryPlatform(Object, Key), Size);
}

/// The info tree has 64 bits for every number, but most keys of the API
/// have 32. A larger limit is reported as UINT32_MAX.
static uint32_t clampTo32Bits(const InfoTreeNode &Node) {
  return std::min<uint64_t>(std::get<uint64_t>(Node.Value), UINT32_MAX);
}

static Expected<InfoValue> queryDevice(Live<DeviceObject> &Object,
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
    return InfoValue::of(ol_dimensions_t{clampTo32Bits(Parts[0]),
                                         clampTo32Bits(Parts[1]),
                                         clampTo32Bits(Parts[2])});
  if (Key == OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE ||
      Key == OL_DEVICE_INFO_GLOBAL_MEM_SIZE ||
      Key == OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE)
    return InfoValue::of(std::get<uint64_t>(Node->Value));
  return InfoValue::of(clampTo32Bits(*Node));
}

Error offload::olGetDeviceInfoImpl(Live<DeviceObject> &Object,
                                   ol_device_info_t Key, size_t Size,
                                   void *Value) {
  return writeInfo(queryDevice(Object, Key), Size, Value);
}

Error offload::olGetDeviceInfoSizeImpl(Live<DeviceObject> &Object,
                                       ol_device_info_t Key, size_t *Size) {
  return writeInfoSize(queryDevice(Object, Key), Size);
}

static bool visitChildren(const InfoTreeNode &Parent, uint32_t Depth,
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

Error offload::olxIterateInfoTreeImpl(Live<DeviceObject> &Object,
                                      olx_info_node_cb_t Callback,
                                      void *UserData) {
  visitChildren(Object->Device.getInfo(), 0, Callback, UserData);
  return Error::success();
}

Error offload::olxGetDeviceFeatureImpl(Live<DeviceObject> &Object,
                                       olx_feature_t Feature, bool *Supported) {
  *Supported = Object->Device.supports(Feature);
  return Error::success();
}

Error offload::olxGetDevicePropertiesImpl(Live<DeviceObject> &Object,
                                          olx_device_properties_t *Out) {
  olx_device_properties_t Facts = Object->Device.getFacts();
  if (const GenericDeviceTy *Parent = Object->Device.getParent())
    Facts.Parent = Parent->getHandle();
  return writeStruct(Out, Facts);
}

Error offload::olxIterateSubDevicesImpl(Live<DeviceObject> &Object,
                                        ol_device_iterate_cb_t Callback,
                                        void *UserData) {
  Expected<std::vector<ol_device_handle_t>> Tiles =
      Runtime::get()->getSubDevices(*Object.get());
  if (!Tiles)
    return Tiles.takeError();
  for (ol_device_handle_t Tile : *Tiles)
    if (!Callback(Tile, UserData))
      break;
  return Error::success();
}

Error offload::olxGetFreeMemoryImpl(Live<DeviceObject> &Object,
                                    uint64_t *Bytes) {
  GenericDeviceTy &Device = Object->Device;
  if (!Device.supports(OLX_FEATURE_FREE_MEMORY))
    return makeError(OL_ERRC_UNSUPPORTED, "the driver of '" + Device.getName() +
                                              "' does not tell what is free");
  return Device.getFreeMemory().moveInto(*Bytes);
}

Error offload::olxGetPeerAccessImpl(Live<DeviceObject> &Object,
                                    Live<DeviceObject> &Peer,
                                    olx_peer_access_t *Access) {
  return Object->Device.getPeerAccess(Peer->Device).moveInto(*Access);
}

Error offload::olxEnablePeerAccessImpl(Live<DeviceObject> &Object,
                                       Live<DeviceObject> &Peer) {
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

Error offload::olxIterateMissingDeviceReasonsImpl(olx_reason_cb_t Callback,
                                                  void *UserData) {
  for (const auto &Plugin : Runtime::get()->getPlugins())
    for (const MissingDeviceReason &Reason : Plugin->getReasons()) {
      olx_reason_t Shown{sizeof(Shown),        Plugin->getInfo().Backend,
                         Reason.Kind,          Reason.Text.c_str(),
                         Reason.Cause.c_str(), Reason.Remedy.c_str(),
                         Reason.IsFault};
      if (!Callback(&Shown, UserData))
        return Error::success();
    }
  return Error::success();
}
