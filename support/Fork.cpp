//===- Fork.cpp - Work that fork must not cut in two ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Fork.h"

#include <pthread.h>

namespace offload {

/// Each thread that delays forks is a reader, and a forking thread is the
/// writer. A waiting writer does not hold up new readers, which may own other
/// locks that an earlier reader needs.
static pthread_rwlock_t ForkLock = PTHREAD_RWLOCK_INITIALIZER;
/// How many ForkDelay objects this thread has. If it has any, a fork is the
/// delaying work's own, and does not wait.
static thread_local unsigned OwnDelays = 0;

[[gnu::constructor]] static void makeForksWait() {
  pthread_atfork(
      [] {
        if (!OwnDelays)
          pthread_rwlock_wrlock(&ForkLock);
      },
      [] {
        if (!OwnDelays)
          pthread_rwlock_unlock(&ForkLock);
      },
      [] {
        // The lock knows its owners by thread IDs, which are the parent's.
        pthread_rwlock_init(&ForkLock, nullptr);
        if (OwnDelays)
          pthread_rwlock_rdlock(&ForkLock);
      });
}

ForkDelay::ForkDelay() {
  if (OwnDelays++ == 0)
    pthread_rwlock_rdlock(&ForkLock);
}

ForkDelay::~ForkDelay() {
  if (--OwnDelays == 0)
    pthread_rwlock_unlock(&ForkLock);
}

} // namespace offload
