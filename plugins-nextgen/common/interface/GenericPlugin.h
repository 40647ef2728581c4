//===- GenericPlugin.h - A platform and its devices -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_GENERICPLUGIN_H
#define OFFLOAD_GENERICPLUGIN_H

#include "GenericDevice.h"

#include <memory>
#include <vector>

namespace offload {

/// Why a device that the user may expect is not listed.
struct MissingDeviceReason {
  MissingDeviceReason(olx_reason_kind_t Kind, const Twine &Why,
                      const Twine &Advice = "")
      : Kind(Kind), Cause(Why.str()), Remedy(Advice.str()),
        Text(Remedy.empty() ? Cause : Cause + "; " + Remedy),
        IsFault(Kind != OLX_REASON_DISABLED) {}

  olx_reason_kind_t Kind;
  std::string Cause, Remedy, Text;
  /// False if nothing is wrong, as when the user has turned a driver off.
  bool IsFault;
};

/// The device that an application's native handles stand for.
struct ImportedDevice {
  GenericDeviceTy *Device;
  /// Owns a device that was created for an import. It is null for a device
  /// that the plugin has anyway.
  std::shared_ptr<GenericDeviceTy> Owner;
};

/// The optional part of a plugin that imports devices. Not thread-safe.
class DeviceImporterTy {
public:
  virtual Expected<ImportedDevice> import(const olx_native_device_t &Native,
                                          bool OwnsContext) = 0;

protected:
  ~DeviceImporterTy() = default;
};

/// One platform and its devices. Thread-safe once discover() has returned.
class GenericPluginTy {
public:
  struct PlatformInfo {
    ol_platform_backend_t Backend;
    const char *Name;
    const char *Vendor;
  };

  virtual ~GenericPluginTy() = default;

  /// Finds the devices. It is called once and cannot fail: each problem becomes
  /// a MissingDeviceReason, and leaves other devices and plugins usable.
  virtual void discover() = 0;

  /// Whether a driver has already shut down, so that no call may reach it, not
  /// even to release something. This is asked only while the process exits.
  virtual bool hasOutlivedDriver() const { return false; }

  /// Returns null if the platform has no native handles.
  virtual DeviceImporterTy *getImporter() { return nullptr; }

  const PlatformInfo &getInfo() const { return Info; }
  bool isHost() const { return Info.Backend == OL_PLATFORM_BACKEND_HOST; }
  ArrayRef<std::unique_ptr<GenericDeviceTy>> getDevices() const {
    return Devices;
  }
  ArrayRef<MissingDeviceReason> getReasons() {
    std::call_once(Diagnosed, [&] { diagnose(); });
    return Reasons;
  }

protected:
  explicit GenericPluginTy(PlatformInfo Info) : Info(Info) {}

  /// Adds the reasons that are too slow to find during discover().
  virtual void diagnose() {}

  const PlatformInfo Info;
  GenericDeviceTy::DeviceList Devices;
  std::vector<MissingDeviceReason> Reasons;

private:
  std::once_flag Diagnosed;
};

} // namespace offload

#endif
