//===- Thread.h - Threads of the runtime's own ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_THREAD_H
#define OFFLOAD_SUPPORT_THREAD_H

#include "llvm/ADT/ScopeExit.h"

#include <csignal>
#include <functional>
#include <thread>

namespace offload {

/// Starts a thread that takes none of the program's signals.
inline std::thread startThread(std::function<void()> Body) {
  sigset_t All, Old;
  sigfillset(&All);
  // A driver that it calls may handle its own faults.
  sigdelset(&All, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &All, &Old);
  llvm::scope_exit Restore(
      [&] { pthread_sigmask(SIG_SETMASK, &Old, nullptr); });
  return std::thread(std::move(Body));
}

} // namespace offload

#endif
