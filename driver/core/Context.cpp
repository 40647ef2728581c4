//===- Context.cpp - Contexts ---------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"

#include "Driver.h"
#include "Engine.h"
#include "Entry.h"
#include "Memory.h"
#include "Scheduler.h"

using namespace llvm;
using namespace zep;

namespace {

struct ContextRegistry {
  static ContextRegistry &get() {
    static auto *const Instance = new ContextRegistry;
    return *Instance;
  }

  std::mutex Mutex;
  DenseSet<Context *> Open;
};

} // namespace

std::vector<Ref<Context>> Context::all() {
  ContextRegistry &Known = ContextRegistry::get();
  std::lock_guard Lock(Known.Mutex);
  return {Known.Open.begin(), Known.Open.end()};
}

Error Context::checkMember(const Device &Dev) const {
  if (is_contained(Devices, &Dev))
    return Error::success();
  return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "device " + Twine(Dev.Index) + " is not in the context");
}

Expected<std::shared_ptr<Engine>>
Context::openEngine(const HardwareQueue &Where) {
  Device &Dev = *Where.Dev;
  std::unique_ptr<backend::Stream> Stream;
  if (Error Err = Dev.Hardware.createStream().moveInto(Stream))
    return Err;
  std::shared_ptr<Engine> New =
      isStrict() ? strict::makeLazyEngine(Where, std::move(Stream))
                 : makeEagerEngine(Dev, std::move(Stream));
  std::lock_guard Lock(Mutex);
  return Engines[New.get()] = New;
}

void Context::closeEngine(Engine &Old) {
  consumeError(Old.waitForRunning());
  std::lock_guard Lock(Mutex);
  Engines.erase(&Old);
}

std::vector<std::shared_ptr<Engine>> Context::engines() {
  std::lock_guard Lock(Mutex);
  auto All = make_second_range(Engines);
  return {All.begin(), All.end()};
}

void Context::close() {
  {
    std::lock_guard Lock(ContextRegistry::get().Mutex);
    ContextRegistry::get().Open.erase(this);
  }
  for (const std::shared_ptr<Engine> &Left : engines())
    closeEngine(*Left);
  for (const Allocation &Left : allocations().ownedBy(*this))
    if (Left.From != Allocation::Variable)
      consumeError(freeAllocation(Left));
}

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
  auto *New = new Context(std::move(Devices));
  std::lock_guard Lock(ContextRegistry::get().Mutex);
  ContextRegistry::get().Open.insert(New);
  return New->publish(Out);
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
