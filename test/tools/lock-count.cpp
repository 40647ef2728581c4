// The benchmarks' count of locks sees every kind of lock, at its address.
// RUN: clang++-22 -std=c++20 -O2 -I%{root}/benchmarks/offload-bench \
// RUN:   -I%{root}/support/include %s -o %t && %t | FileCheck %s

#include "Steps.h"
#include "support/SpinLock.h"

#include <cstdio>
#include <memory>
#include <mutex>
#include <shared_mutex>

static offload::SpinLock GlobalLock;

template <template <typename> typename Guard, typename LockTy>
static void count(const char *Name, LockTy *Locks, int Number = 1) {
  auto Seen = benchmark::Stepper::count(
      Number, [&](int I) { Guard<LockTy> Held(Locks[I % Number]); });
  int Found = 0;
  for (auto [Address, Caller] : Seen->Locks)
    Found += Address >= Locks && Address < Locks + Number;
  std::printf("%s: %d of %zu\n", Name, Found, Seen->Locks.size());
}

int main() {
  // The C library takes no atomic step while a process has had one thread.
  std::thread([] {}).join();

  // CHECK: global: 1 of 1
  count<std::lock_guard>("global", &GlobalLock);
  // CHECK: array: 5 of 5
  count<std::lock_guard>("array",
                         std::make_unique<offload::SpinLock[]>(5).get(), 5);
  // CHECK: mutex: 1 of 1
  std::mutex Mutex;
  count<std::lock_guard>("mutex", &Mutex);
  // CHECK: writer: [[WORDS:[1-9]]] of [[WORDS]]
  std::shared_mutex Shared;
  count<std::lock_guard>("writer", &Shared);
  // CHECK: reader: 1 of 1
  count<std::shared_lock>("reader", &Shared);
}
