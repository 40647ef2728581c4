//===- L0Native.cpp - Lists and events of others --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Native.h"

#include "L0Kernel.h"
#include "L0Queue.h"

namespace offload {
namespace {

/// An event that the application has created.
class ImportedSignal final : public SignalTy {
public:
  ImportedSignal(L0DeviceCore &Device, ze_event_handle_t Handle)
      : Use(Device, DeviceUse::Event), Context(Device.getContext()),
        Waiter(Device.getWaiter()), Handle(Handle) {}

  void own() { Owned = {Handle, Context.Api.zeEventDestroy}; }
  void *getNative() const override { return Handle; }
  Expected<bool> poll(bool Block) override {
    return Waiter.poll(Handle, Block);
  }

private:
  DeviceUse Use;
  L0Context &Context;
  L0Waiter &Waiter;
  ze_event_handle_t Handle;
  L0Handle<ze_event_handle_t> Owned;
};

} // namespace

Expected<olx_native_device_t> L0NativeAccess::getDeviceHandles() {
  if (Error Err = Context.activate())
    return Err;
  Context.expose();
  return olx_native_device_t{sizeof(olx_native_device_t), Context.Driver,
                             Device.get(), Context.get()};
}

Expected<void *> L0NativeAccess::shareStream(StreamTy &Stream) {
  return static_cast<L0Queue &>(Stream).share();
}

Expected<std::unique_ptr<StreamTy>> L0NativeAccess::importStream(void *Native,
                                                                 bool Own) {
  return L0Queue::adopt(Queues, ze_command_list_handle_t(Native), Own);
}

Expected<std::shared_ptr<SignalTy>> L0NativeAccess::importSignal(void *Native,
                                                                 bool Own) {
  auto Signal =
      std::make_shared<ImportedSignal>(Device, ze_event_handle_t(Native));
  if (Error Err = Signal->poll(/*Block=*/false).takeError())
    return Err;
  if (Own)
    Signal->own();
  return Signal;
}

Expected<std::shared_ptr<SignalTy>> L0NativeAccess::createPassedSignal() {
  if (Error Err = Context.activate())
    return Err;
  Expected<std::shared_ptr<L0Event>> Event = Queues.OtherEvents.acquire();
  if (!Event)
    return Event.takeError();
  if (Error Err = L0_CALL(Context, zeEventHostSignal, (*Event)->get()))
    return Err;
  return std::move(*Event);
}

Expected<void *> L0NativeAccess::getKernel(GenericKernelTy &Kernel) {
  return static_cast<L0Kernel &>(Kernel).getNative();
}

void L0NativeAccess::adoptKernel(GenericKernelTy &Kernel, void *Native) {
  static_cast<L0Kernel &>(Kernel).adopt(Native);
}

Expected<std::string> L0NativeAccess::getKernelName(void *Native) {
  std::vector<char> Name;
  size_t Size = 0;
  auto Kernel = ze_kernel_handle_t(Native);
  if (Error Err = L0_CALL(Context, zeKernelGetName, Kernel, &Size, nullptr))
    return Err;
  Name.resize(Size + 1);
  if (Error Err = L0_CALL(Context, zeKernelGetName, Kernel, &Size, Name.data()))
    return Err;
  return Name.data();
}

} // namespace offload
