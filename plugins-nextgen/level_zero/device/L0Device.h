//===- L0Device.h - A Level Zero device -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0DEVICE_H
#define OFFLOAD_L0DEVICE_H

#include "GenericDevice.h"
#include "L0Clock.h"
#include "L0DeviceInfo.h"
#include "L0Memory.h"
#include "L0Program.h"
#include "L0Texture.h"

namespace offload {

class L0Device final : public GenericDeviceTy {
public:
  /// \p Number is its place in the list, or that of the card that it is in.
  L0Device(MemoryManager &Manager, std::shared_ptr<L0Context> Context,
           L0DeviceInfo Properties, unsigned Number);
  ~L0Device() override { releaseResources(); }

  L0Context &getContext() const { return *Context; }
  const std::shared_ptr<L0Context> &shareContext() const { return Context; }
  unsigned getNumber() const { return Number; }
  const L0DeviceInfo &getProperties() const { return Properties; }
  ze_device_handle_t get() const { return Properties.Handle; }
  /// Intel's driver turns an event that an in-order list signals into one that
  /// nothing else can signal, and a reset does not undo that.
  L0EventPool &getEvents(bool ForInOrderList) {
    return ForInOrderList ? InOrderEvents : OtherEvents;
  }
  L0Waiter &getWaiter() { return InOrderEvents.getWaiter(); }
  L0LinkSet &getLinkSet() { return LinkSet; }
  L0Clock &getClock() override { return Clock; }
  TextureMakerTy *getTextureMaker() override { return &Textures; }

  ol_device_type_t getType() const override;
  bool supports(olx_feature_t Feature) const override;
  Expected<olx_native_device_t> getNativeHandles() override;
  void *findNativeFunction(const char *Name) const override {
    return Context->Api.find(Name);
  }

  Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &Peer) override;
  Error enablePeerAccess(GenericDeviceTy &Peer) override;
  /// Whether it can use the device memory of \p Peer, in the same context.
  Expected<bool> canReach(ze_device_handle_t Peer) const;
  Expected<std::unique_ptr<StreamTy>> importStream(void *Native,
                                                   bool Own) override;
  Expected<std::shared_ptr<SignalTy>> importSignal(void *Native,
                                                   bool Own) override;
  Expected<std::shared_ptr<SignalTy>> createPassedSignal() override;
  Expected<std::string> getNativeKernelName(void *Native) override;

  Expected<std::unique_ptr<BatchTy>>
  createBatch(const BatchTy::Source &Commands) override;

  Expected<MemoryPool &> getPool(ol_alloc_type_t Kind) override;
  MemoryPool &getStagingPool() override { return Memory.getStagingPool(); }
  size_t getStagingLimit() const override;
  size_t getFillPatternLimit() const override;
  bool canAccess(GenericDeviceTy &Other, bool Managed) override;
  bool canUseHostMemoryOf(const GenericDeviceTy &Other) const override;
  Expected<uint64_t> getFreeMemory() override;
  Error importMemory(void *Ptr, bool Owned) override {
    return Memory.import(Ptr, Owned);
  }
  Expected<std::shared_ptr<const SharedBlock>>
  shareMemory(const void *Ptr) override {
    return Memory.share(Ptr);
  }
  Expected<std::shared_ptr<void>>
  openMemory(const SharedBlock &Block) override {
    return Memory.open(Block);
  }
  Expected<std::shared_ptr<void>> pin(void *Ptr, size_t Size) override {
    return Context->Pins.pin(Ptr, Size);
  }

private:
  Expected<std::unique_ptr<StreamTy>> createStream(bool ForCopies) override;
  Error checkImage(const DeviceImage &Image) override {
    return L0Program::check(*this, Image);
  }
  Expected<std::shared_ptr<GenericProgramTy>>
  loadImage(const DeviceImage &Image, const ProgramOptions &Options) override {
    return L0Program::load(*this, Image, Options);
  }
  Expected<std::shared_ptr<GenericProgramTy>>
  linkProgram(ArrayRef<LinkInput> Inputs,
              const ProgramOptions &Options) override {
    return L0Program::linkInputs(*this, Inputs, Options);
  }
  Expected<std::shared_ptr<GenericProgramTy>>
  importProgram(void *Native, olx_ownership_t Ownership) override {
    return L0Program::adopt(*this, ze_module_handle_t(Native), Ownership);
  }
  Expected<DeviceList> createSubDevices() override;
  bool hasPeer() const;
  void describe();
  void describeArithmetic();
  void describeFacts();

  const std::shared_ptr<L0Context> Context;
  const L0DeviceInfo Properties;
  const unsigned Number;
  L0EventPool InOrderEvents, OtherEvents;
  L0Clock Clock{*this};
  L0Memory Memory;
  L0LinkSet LinkSet;
  L0TextureMaker Textures{*this};

  mutable std::mutex PeersMutex;
  mutable llvm::SmallDenseMap<ze_device_handle_t, bool> Peers;
};

} // namespace offload

#endif
