//===- HostFunction.cpp - Functions of the client in a list ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostFunction.h"

#include "Callers.h"
#include "CommandList.h"

#include <deque>

using namespace llvm;
using namespace zep;

/// Runs one list's functions in turn, on a thread that ends when none is left.
class zep::HostFunctions : public std::enable_shared_from_this<HostFunctions> {
public:
  struct Call {
    void (*Function)(void *);
    void *Data;
    Ref<Event> Ready, Done;
  };

  Error add(const Call &New) {
    std::lock_guard Lock(Mutex);
    try {
      if (Calls.empty())
        std::thread(&HostFunctions::serve, shared_from_this()).detach();
    } catch (const std::system_error &Why) {
      return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                       Twine("cannot start a thread: ") + Why.what());
    }
    Calls.push_back(New);
    return Error::success();
  }

private:
  void serve() {
    for (std::unique_lock Lock(Mutex); !Calls.empty(); Calls.pop_front()) {
      Call &Next = Calls.front();
      Lock.unlock();
      // After a failure the list's own waits tell of it.
      if (expectedToOptional(Next.Ready->hostWait(Deadline()))
              .value_or(false)) {
        strict::InHostFunction = true;
        Next.Function(Next.Data);
        strict::InHostFunction = false;
      }
      consumeError(Next.Done->hostSignal());
      Lock.lock();
    }
  }

  std::mutex Mutex;
  std::deque<Call> Calls;
};

ze_result_t zexCommandListAppendHostFunction(ze_command_list_handle_t Handle,
                                             void (*Function)(void *),
                                             void *Data, const void *Next,
                                             ze_event_handle_t Signal,
                                             uint32_t Count,
                                             ze_event_handle_t *Waits) {
  return enter(__func__, {Handle, reinterpret_cast<void *>(Function)}, [&] {
    CommandList &List = unwrap(Handle);
    if (Next || !List.isImmediate())
      return makeError(
          ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "a host function needs an immediate list, and takes no extensions");
    if (Error Err = checkHandles(Signal ? 1 : 0, &Signal))
      return Err;
    if (Error Err = List.append(op::Nothing(), {nullptr, Count, Waits}))
      return Err;
    HostFunctions::Call New{Function, Data, new Event(List.Owner),
                            new Event(List.Owner)};
    if (Error Err =
            List.submit({.Op = op::Barrier(), .Signal = New.Ready.get()}))
      return Err;
    if (!List.Functions)
      List.Functions = std::make_shared<HostFunctions>();
    if (Error Err = List.Functions->add(New))
      return Err;
    ze_event_handle_t Done = New.Done->handle();
    if (Error Err = List.submit({.Waits = Done}))
      return Err;
    return List.append(op::Barrier(), {Signal});
  });
}
