//===- HostFunction.cpp - Functions of the client in a list ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostFunction.h"

#include "Hooks.h"
#include "support/Thread.h"

using namespace llvm;
using namespace zep;

Error HostFunctionThread::add(const Call &New) {
  offload::ScopedLock Lock(Mutex);
  try {
    if (Calls.empty())
      offload::startThread([Self = shared_from_this()] {
        Self->serve();
      }).detach();
  } catch (const std::system_error &Why) {
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     Twine("cannot start a thread: ") + Why.what());
  }
  Calls.push_back(New);
  return Error::success();
}

void HostFunctionThread::serve() {
  offload::ScopedLock Lock(Mutex);
  for (; !Calls.empty(); Calls.pop_front()) {
    Call &Next = Calls.front();
    offload::ScopedUnlock Unlock(Mutex);
    // If an earlier command has failed, the function is skipped. The client's
    // waits for the list report the failure.
    if (expectedToOptional(Next.Ready->hostWait(Deadline())).value_or(false)) {
      if (Hooks *Active = hooks())
        Active->runHostFunction(Next.Function, Next.Data);
      else
        Next.Function(Next.Data);
    }
    consumeError(Next.Done->hostSignal());
  }
}
