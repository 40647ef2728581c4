//===- L0Native.h - Level Zero handles for applications ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0NATIVE_H
#define OFFLOAD_L0NATIVE_H

#include "L0Memory.h"
#include "L0Program.h"
#include "L0QueueContext.h"

namespace offload {

class L0NativeAccess final : public NativeAccessTy {
public:
  L0NativeAccess(L0Linker &Linker, L0QueueContext &Queues, L0Memory &Memory)
      : Device(Queues.Device), Context(Device.getContext()), Linker(Linker),
        Queues(Queues), Memory(Memory) {}

  Expected<olx_native_device_t> getDeviceHandles() override;
  void *findFunction(const char *Name) const override {
    return Context.Api.find(Name);
  }
  Expected<void *> shareStream(StreamTy &Stream) override;
  Expected<std::unique_ptr<StreamTy>> importStream(void *Native,
                                                   bool Own) override;
  Expected<std::shared_ptr<SignalTy>> importSignal(void *Native,
                                                   bool Own) override;
  Expected<std::shared_ptr<SignalTy>> createPassedSignal() override;
  Error importMemory(void *Ptr, bool Own) override {
    return Memory.import(Ptr, Own);
  }
  Expected<void *> getModule(GenericProgramTy &Program) override {
    return static_cast<L0Program &>(Program).getNativeModule();
  }
  Expected<std::shared_ptr<GenericProgramTy>> importProgram(void *Native,
                                                            bool Own) override {
    return L0Program::adopt(Linker, ze_module_handle_t(Native), Own);
  }
  Expected<void *> getKernel(GenericKernelTy &Kernel) override;
  Expected<std::string> getKernelName(void *Native) override;
  void adoptKernel(GenericKernelTy &Kernel, void *Native) override;

private:
  L0DeviceCore &Device;
  L0Context &Context;
  L0Linker &Linker;
  L0QueueContext &Queues;
  L0Memory &Memory;
};

} // namespace offload

#endif
