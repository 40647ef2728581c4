//===- Stream.cpp - A plugin's sequence of commands -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

namespace offload {

Error StreamTy::play(llvm::function_ref<Error(StreamTy &)> Commands) {
  Error Err = Commands(*this);
  if (Err)
    drain();
  return Err;
}

void StreamTy::drain() {
  if (Sync && llvm::errorToBool(waitForAll()))
    llvm::consumeError(waitForAll());
}

Error StreamTy::waitForAll() {
  if (Traits.CanPoll)
    return Sync->poll(/*Block=*/true).takeError();
  Expected<std::shared_ptr<SignalTy>> Last = Sync->signal();
  return Last ? (*Last)->poll(/*Block=*/true).takeError() : Last.takeError();
}

} // namespace offload
