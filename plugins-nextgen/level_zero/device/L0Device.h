//===- L0Device.h - A Level Zero device with its parts ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0DEVICE_H
#define OFFLOAD_L0DEVICE_H

#include "L0Native.h"
#include "L0Texture.h"

namespace offload {

class L0Device final : public L0DeviceCore {
public:
  /// \p Number is the device's place in the plugin's list. A tile has the
  /// number of its card.
  L0Device(RuntimeServices &Services, MemoryManager &Manager,
           std::shared_ptr<L0Context> Context, L0DeviceInfo Properties,
           unsigned Number);

  /// Creates a device with the same number and services as this one, such as a
  /// tile, or this device in another context.
  Expected<std::unique_ptr<L0Device>>
  createRelative(std::shared_ptr<L0Context> ItsContext,
                 ze_device_handle_t Handle);

  ol_device_type_t getType() const override;
  Expected<uint64_t> getFreeMemory() override;

  Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &Peer) override;
  Error enablePeerAccess(GenericDeviceTy &Peer) override;
  bool canAccess(GenericDeviceTy &Other, bool Managed) override;
  bool canUseHostMemoryOf(const GenericDeviceTy &Other) const override;

  Expected<std::unique_ptr<StreamTy>> createStream(bool ForCopies) override;
  Expected<std::unique_ptr<BatchTy>>
  createBatch(const BatchTy::Source &Commands) override;

private:
  bool hasFeature(olx_feature_t Feature) const override;
  Error checkBinary(const Binary &Code) override {
    return L0Program::check(*this, Code);
  }
  Expected<std::shared_ptr<GenericProgramTy>>
  loadBinary(const Binary &Code, const ProgramOptions &Options) override {
    return L0Program::load(Linker, Code, Options);
  }
  Expected<DeviceList> createSubDevices() override;
  bool hasPeer() const;

  // These fill in Info.
  void describe();
  void describeArithmetic();
  void describeFacts();

  const unsigned Number;
  // Each part may use those above it, which are destroyed later.
  L0Linker Linker{*this};
  L0QueueContext QueueContext{*this};
  L0Memory Memory;
  L0TextureMaker Textures{*this};
  L0NativeAccess Native{Linker, QueueContext, Memory};
  DeviceQueues Queues;
};

} // namespace offload

#endif
