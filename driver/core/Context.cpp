//===- Context.cpp - Contexts ---------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"

#include "Arguments.h"
#include "Hooks.h"
#include "IpcExport.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace zep;

namespace {

struct ContextRegistry {
  static ContextRegistry &get() {
    static auto *const Instance = new ContextRegistry;
    return *Instance;
  }

  offload::BlockingMutex Mutex;
  DenseSet<Context *> Open GUARDED_BY(Mutex);
};

} // namespace

Error Context::create(std::vector<Device *> Devices, ze_context_handle_t *Out) {
  assert(!Devices.empty() && "a context has a device");
  auto *New = new Context(std::move(Devices));
  ContextRegistry &Known = ContextRegistry::get();
  offload::ScopedLock Lock(Known.Mutex);
  Known.Open.insert(New);
  return New->publish(Out);
}

std::vector<Ref<Context>> Context::all() {
  ContextRegistry &Known = ContextRegistry::get();
  offload::ScopedLock Lock(Known.Mutex);
  return {Known.Open.begin(), Known.Open.end()};
}

Error Context::checkMember(const Device &Dev) const {
  if (is_contained(Devices, &Dev))
    return Error::success();
  return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                   "device " + Twine(Dev.Index) + " is not in the context");
}

void Context::addEngine(const std::shared_ptr<Engine> &New) {
  offload::ScopedLock Lock(Mutex);
  Engines[New.get()] = New;
}

void Context::removeEngine(Engine &Old) {
  consumeError(Old.waitForRunning());
  offload::ScopedLock Lock(Mutex);
  Engines.erase(&Old);
}

std::vector<std::shared_ptr<Engine>> Context::engines() {
  offload::ScopedLock Lock(Mutex);
  auto All = make_second_range(Engines);
  return {All.begin(), All.end()};
}

Expected<Allocation> Context::findAllocation(const void *Address) const {
  std::optional<Allocation> Found = allocations().find(Address);
  if (!Found)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Address) + " is in no allocation");
  if (Found->Owner != this)
    return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Address) + " belongs to another context");
  return *Found;
}

Error Context::free(const Allocation &Old, bool Blocking) {
  if (Blocking) {
    // A lost device has also stopped using the memory, and the client's own
    // waits report the loss.
    for (const std::shared_ptr<Engine> &User : engines())
      consumeError(User->waitForUsers(Old));
  } else if (Hooks *Active = hooks()) {
    if (Error Err = Active->checkFree(*this, Old))
      return Err;
  }
  --LiveHandles.Allocations;
  return release(Old);
}

Error Context::release(const Allocation &Old) {
  assert(Old.Owner == this && "a context releases only its own memory");
  assert(Old.Origin != Allocation::Variable && "a module owns its variables");
  if (!allocations().erase(Old.Start))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     formatAddress(Old.Start) + " is already free");
  backend::Device &Hardware = Old.Dev->Hardware;
  if (Old.Origin == Allocation::Imported)
    return Hardware.unregisterHostMemory(Old.Start);
  if (Old.Origin == Allocation::OtherProcess) {
    MutableArrayRef<uint8_t> Memory(Old.Start, Old.PaddedSize);
    if (Hooks *Active = hooks())
      Active->pagesRemoved(Memory);
    return Hardware.closeShared(Memory);
  }
  forgetExport(Old);
  if (Old.Kind == backend::MemoryKind::Device)
    Old.Dev->unreserve(Old.Size);
  if (Hooks *Active = hooks())
    return Active->release(Old);
  return Hardware.release(Old.Kind, Old.Start, Old.PaddedSize, Old.Alignment);
}

void Context::close() {
  {
    ContextRegistry &Known = ContextRegistry::get();
    offload::ScopedLock Lock(Known.Mutex);
    Known.Open.erase(this);
  }
  for (const std::shared_ptr<Engine> &Left : engines())
    removeEngine(*Left);
  for (const Allocation &Left : allocations().ownedBy(*this))
    if (Left.Origin != Allocation::Variable)
      consumeError(release(Left));
}
