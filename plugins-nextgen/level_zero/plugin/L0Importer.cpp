//===- L0Importer.cpp - Devices from native handles -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loader may wrap handles, so a driver or device handle is only ever compared
// with those that our own library gave us, and is never passed on unchecked.
//
//===----------------------------------------------------------------------===//

#include "L0Importer.h"

namespace offload {

static Error makeForeignHandleError(ol_errc_t Code, const Twine &Why) {
  return makeError(Code, Why + "; handles must come from the library of "
                               "olxGetNativeFunction");
}

/// Returns the listed device that is \p Wanted or has it as a tile. Failing
/// that, returns any listed device whose driver knows \p Wanted.
static Expected<L0Device &>
findRelative(const GenericDeviceTy::DeviceList &Listed,
             ze_driver_handle_t Driver, ze_device_handle_t Wanted) {
  SmallVector<L0Device *> Candidates;
  for (const std::unique_ptr<GenericDeviceTy> &Generic : Listed) {
    auto &Device = static_cast<L0Device &>(*Generic);
    const L0Context &Context = Device.getContext();
    if (!Driver || Driver == Context.Driver)
      Candidates.push_back(&Device);
    else if (Driver == Context.Api.unwrap(Context.Driver))
      return makeForeignHandleError(
          OL_ERRC_INVALID_PLATFORM,
          "Native->Driver is the driver's own handle, not the loader's");
  }
  if (Driver && Candidates.empty())
    return makeForeignHandleError(OL_ERRC_INVALID_PLATFORM,
                                  "Native->Driver " + formatAddress(Driver) +
                                      " is not the driver of a listed device");
  for (L0Device *Device : Candidates)
    if (Device->get() == Wanted ||
        llvm::is_contained(Device->getProperties().SubDevices, Wanted))
      return *Device;
  for (L0Device *Device : Candidates) {
    auto All = Device->getContext().findAllDevices();
    if (!All)
      return All.takeError();
    if (llvm::is_contained(*All, Wanted))
      return *Device;
  }
  return makeForeignHandleError(OL_ERRC_INVALID_DEVICE,
                                "Native->Device " + formatAddress(Wanted) +
                                    " is not a device of the driver");
}

/// Returns \p Device or its sub-device with the handle \p Wanted, or null.
static Expected<GenericDeviceTy *> findPart(L0Device &Device,
                                            ze_device_handle_t Wanted) {
  if (Device.get() == Wanted)
    return &Device;
  Expected<const GenericDeviceTy::DeviceList &> Tiles = Device.getSubDevices();
  if (!Tiles)
    return Tiles.takeError();
  for (const std::unique_ptr<GenericDeviceTy> &Tile : *Tiles)
    if (static_cast<L0Device &>(*Tile).get() == Wanted)
      return Tile.get();
  return nullptr;
}

Expected<std::shared_ptr<L0Device>>
L0Importer::findOrMake(L0Device &Relative, ze_context_handle_t Foreign,
                       ze_device_handle_t Wanted) {
  std::shared_ptr<L0Context> Context =
      Foreign ? nullptr : Relative.shareContext();
  llvm::erase_if(Made, [](const auto &Device) { return Device.expired(); });
  for (const std::weak_ptr<L0Device> &Earlier : Made) {
    std::shared_ptr<L0Device> Device = Earlier.lock();
    if (Device->shareContext() != Context && !Device->getContext().is(Foreign))
      continue;
    if (Device->get() == Wanted)
      return Device;
    Context = Device->shareContext();
  }
  if (!Context)
    if (Error Err = Relative.getContext().wrap(Foreign).moveInto(Context))
      return addContext("Native->Context", std::move(Err));

  std::shared_ptr<L0Device> Device;
  if (Error Err = Relative.createRelative(Context, Wanted).moveInto(Device))
    return Err;
  // A context may be for some devices only, and no query tells which.
  if (Error Err = Device->getQueues().create(/*ForCopies=*/false).takeError())
    return addContext("the device does not work in the context",
                      std::move(Err));
  Made.push_back(Device);
  return Device;
}

Expected<ImportedDevice> L0Importer::import(const olx_native_device_t &Native,
                                            bool OwnsContext) {
  auto *Wanted = static_cast<ze_device_handle_t>(Native.Device);
  auto *Foreign = static_cast<ze_context_handle_t>(Native.Context);
  Expected<L0Device &> Relative = findRelative(
      Listed, static_cast<ze_driver_handle_t>(Native.Driver), Wanted);
  if (!Relative)
    return Relative.takeError();

  if (!Foreign || Relative->getContext().is(Foreign)) {
    if (OwnsContext)
      return makeError(OL_ERRC_INVALID_ARGUMENT,
                       "the runtime's own context can only be borrowed");
    Foreign = nullptr;
    Expected<GenericDeviceTy *> Known = findPart(*Relative, Wanted);
    if (!Known)
      return Known.takeError();
    if (*Known)
      return ImportedDevice{*Known, nullptr};
  }
  Expected<std::shared_ptr<L0Device>> Device =
      findOrMake(*Relative, Foreign, Wanted);
  if (!Device)
    return Device.takeError();
  if (OwnsContext)
    (*Device)->getContext().takeOwnership();
  return ImportedDevice{Device->get(), *Device};
}

} // namespace offload
