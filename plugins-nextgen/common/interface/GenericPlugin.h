//===- GenericPlugin.h - What a plugin implements ---------------*- C++ -*-===//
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
  bool IsFault;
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

  /// Finds the devices. Called once. It cannot fail: what goes wrong becomes a
  /// reason, and leaves other devices and plugins usable.
  virtual void discover() = 0;

  /// Asked only while the process exits: whether a driver has gone already, so
  /// that no call may reach it, not even to release something.
  virtual bool hasOutlivedDriver() const { return false; }

  /// The device with these native handles, which lives for as long as the
  /// result's shares do. One that the plugin has anyway is not owned by them.
  /// Null if the plugin has no native handles. Calls must not overlap.
  virtual Expected<std::shared_ptr<GenericDeviceTy>>
  importDevice(const olx_native_device_t &, bool /*OwnsContext*/) {
    return nullptr;
  }

  const PlatformInfo &getInfo() const { return Info; }
  ArrayRef<std::unique_ptr<GenericDeviceTy>> getDevices() const {
    return Devices;
  }
  ArrayRef<MissingDeviceReason> getReasons() {
    std::call_once(Diagnosed, [&] { diagnose(); });
    return Reasons;
  }

protected:
  GenericPluginTy(PlatformInfo Info, MemoryManager &Memory)
      : Info(Info), Memory(Memory) {}

  /// Adds the reasons that take time to find.
  virtual void diagnose() {}

  const PlatformInfo Info;
  MemoryManager &Memory;
  std::vector<std::unique_ptr<GenericDeviceTy>> Devices;
  std::vector<MissingDeviceReason> Reasons;

private:
  std::once_flag Diagnosed;
};

/// Each plugin defines its factory. One fails only for a bad setting.
#define OFFLOAD_PLUGIN(Name)                                                   \
  Expected<std::unique_ptr<GenericPluginTy>> create##Name##Plugin(             \
      MemoryManager &Memory)

} // namespace offload

#endif
