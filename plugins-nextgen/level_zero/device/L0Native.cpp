//===- L0Native.cpp - Lists and events of others --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Device.h"
#include "L0Queue.h"

namespace offload {
namespace {

class ImportedSignal final : public SignalTy {
public:
  ImportedSignal(L0Device &Device, ze_event_handle_t Handle)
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

Expected<std::unique_ptr<StreamTy>> L0Device::importStream(void *Native,
                                                           bool Own) {
  return L0Queue::adopt(*this, ze_command_list_handle_t(Native), Own);
}

Expected<std::shared_ptr<SignalTy>> L0Device::importSignal(void *Native,
                                                           bool Own) {
  auto Signal =
      std::make_shared<ImportedSignal>(*this, ze_event_handle_t(Native));
  if (Error Err = Signal->poll(/*Block=*/false).takeError())
    return Err;
  if (Own)
    Signal->own();
  return Signal;
}

Expected<std::shared_ptr<SignalTy>> L0Device::createPassedSignal() {
  if (Error Err = Context->activate())
    return Err;
  Expected<std::shared_ptr<L0Event>> Event = OtherEvents.acquire();
  if (!Event)
    return Event.takeError();
  if (Error Err = L0_CALL(*Context, zeEventHostSignal, (*Event)->get()))
    return Err;
  return std::move(*Event);
}

Expected<std::string> L0Device::getNativeKernelName(void *Native) {
  std::vector<char> Name;
  size_t Size = 0;
  auto Kernel = ze_kernel_handle_t(Native);
  if (Error Err = L0_CALL(*Context, zeKernelGetName, Kernel, &Size, nullptr))
    return Err;
  Name.resize(Size + 1);
  if (Error Err =
          L0_CALL(*Context, zeKernelGetName, Kernel, &Size, Name.data()))
    return Err;
  return Name.data();
}

} // namespace offload
