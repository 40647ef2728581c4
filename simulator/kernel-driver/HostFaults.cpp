//===- HostFaults.cpp - Host memory that vanishes under the GPU -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel-driver/HostFaults.h"
#include "common/Bits.h"
#include "common/Report.h"

#include <csignal>

namespace offload::simulator {

static thread_local bool RunsEngines;
static struct sigaction Previous;

static void handleFault(int Signal, siginfo_t *Info, void *Context) {
  // The engines fault only in their copies and accesses, where they hold no
  // lock of the C library, so they may allocate here.
  if (RunsEngines)
    stop("GPU fault: host memory at " + hex(uintptr_t(Info->si_addr)) +
         " was freed or protected while a command used it (" + describeSetup() +
         ")");
  if (Previous.sa_handler == SIG_DFL || Previous.sa_handler == SIG_IGN) {
    signal(Signal, SIG_DFL);
    raise(Signal);
  } else if (Previous.sa_flags & SA_SIGINFO) {
    Previous.sa_sigaction(Signal, Info, Context);
  } else {
    Previous.sa_handler(Signal);
  }
}

void catchHostFaults() {
  // A forked child inherits the handler, and must not chain it to itself.
  static bool IsInstalled = false;
  if (std::exchange(IsInstalled, true))
    return;
  struct sigaction Ours = {};
  Ours.sa_sigaction = handleFault;
  Ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &Ours, &Previous);
}

void reportHostFaults() { RunsEngines = true; }

} // namespace offload::simulator
