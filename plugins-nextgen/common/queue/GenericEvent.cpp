//===- GenericEvent.cpp - A point that others can wait for ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericEvent.h"

#include "GenericQueue.h"
#include "HostFunctionScope.h"

namespace offload {

Expected<bool> GenericEventTy::poll(bool Block) const {
  assert(!Queue != !Outside && "an event has either a queue or a signal");
  if (Queue && !Block)
    return Queue->isComplete(Number);
  if (Queue) {
    if (Error Err = Queue->synchronize(Number))
      return Err;
    return true;
  }
  Expected<bool> Passed =
      Outside->poll(Block && !HostFunctionScope::isInside());
  if (Passed && !*Passed && Block)
    return HostFunctionScope::refuseWait();
  return Passed;
}

} // namespace offload
