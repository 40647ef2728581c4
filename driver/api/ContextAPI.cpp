//===- ContextAPI.cpp - Entry points for contexts -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"
#include "Driver.h"
#include "Entry.h"

using namespace llvm;
using namespace zep;

/// Makes a context of the devices in \p Chosen and their sub-devices, or of all
/// devices if \p Chosen is empty.
static Error createContext(const Driver &Owner, const ze_context_desc_t &Desc,
                           ArrayRef<ze_device_handle_t> Chosen,
                           ze_context_handle_t *Out) {
  if (Error Err = checkFlags(Desc.flags, ZE_CONTEXT_FLAG_TBD))
    return Err;
  std::vector<Device *> Devices;
  for (const Ref<Device> &Dev : Owner.devices())
    if (Chosen.empty() || any_of(Chosen, [&](ze_device_handle_t Member) {
          return unwrap(Member).contains(*Dev);
        }))
      Devices.push_back(Dev.get());
  return Context::create(std::move(Devices), Out);
}

ze_result_t zeContextCreate(ze_driver_handle_t Handle,
                            const ze_context_desc_t *Desc,
                            ze_context_handle_t *Out) {
  return enter(__func__, {Handle, Desc, Out},
               [&] { return createContext(unwrap(Handle), *Desc, {}, Out); });
}

ze_result_t zeContextCreateEx(ze_driver_handle_t Handle,
                              const ze_context_desc_t *Desc, uint32_t Count,
                              ze_device_handle_t *Devices,
                              ze_context_handle_t *Out) {
  return enter(__func__, {Handle, Desc, Out}, [&] {
    if (Error Err = checkHandles(Count, Devices))
      return Err;
    return createContext(unwrap(Handle), *Desc, {Devices, Count}, Out);
  });
}

ze_result_t zeContextDestroy(ze_context_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeContextGetStatus(ze_context_handle_t Handle) {
  return enter(__func__, {Handle}, [&]() -> Error {
    for (const Device *Dev : unwrap(Handle).Devices)
      if (Error Err = Dev->status())
        return Err;
    return Error::success();
  });
}
