//===- Partner.cpp - Another process to share memory with -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Answers the requests of Partner.h on its standard input, until that ends.
//
//===----------------------------------------------------------------------===//

#include "Partner.h"

#include <cstring>

using namespace offload::test;

namespace {

ol_device_handle_t findDevice(const olx_device_properties_t &Wanted,
                              ol_device_handle_t Card = nullptr) {
  for (ol_device_handle_t Device : listDevices(Card)) {
    olx_device_properties_t Facts{sizeof(Facts)};
    check(olxGetDeviceProperties(Device, &Facts));
    if (memcmp(Facts.UUID, Wanted.UUID, sizeof(Facts.UUID)) == 0)
      return Device;
    if (ol_device_handle_t Tile = findDevice(Wanted, Device))
      return Tile;
  }
  return nullptr;
}

ol_result_t serve(PartnerMessage &Message) {
  static const ol_error_struct_t Refused{OL_ERRC_UNSUPPORTED, "setuid failed"};
  ol_device_handle_t Device = findDevice(Message.Device);
  ol_device_handle_t Host = listDevices().back();
  const int Given = Message.Value;
  void *Ptr = nullptr;
  if (Message.Action == PartnerMessage::BecomeUser)
    return setuid(Given) ? &Refused : nullptr;
  if (Message.Action == PartnerMessage::Share) {
    check(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, Message.Size, &Ptr));
    check(olMemFill(nullptr, Ptr, 4, &Given, Message.Size));
    return olxGetIpcHandle(Ptr, &Message.Handle);
  }

  if (ol_result_t Result = olxOpenIpcHandle(Device, &Message.Handle, &Ptr))
    return Result;
  if (Message.Action == PartnerMessage::Exchange) {
    check(olMemcpy(nullptr, &Message.Value, Host, Ptr, Device, 4));
    check(olMemFill(nullptr, Ptr, 4, &Given, 4));
  }
  check(olxCloseIpcHandle(Ptr));
  if (Message.Action != PartnerMessage::Free)
    return nullptr;
  check(olMemFree(Ptr));
  // Freed memory may be held back until then.
  return olxTrimMemoryPools(Device);
}

} // namespace

int main() {
  // It is the other process's calls that are to fail.
  unsetenv("ZE_PORTABLE_FAIL");
  check(olInit());
  for (PartnerMessage Message{};
       recv(STDIN_FILENO, &Message, sizeof(Message), 0) > 0;
       send(STDIN_FILENO, &Message, sizeof(Message), MSG_NOSIGNAL))
    if (ol_result_t Result = serve(Message)) {
      Message.Code = Result->Code;
      snprintf(Message.Details, sizeof(Message.Details), "%s", Result->Details);
    }
  check(olShutDown());
}
