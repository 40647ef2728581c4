//===- Steps.h - Exact counts of what code does -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_STEPS_H
#define OFFLOAD_BENCHMARKS_STEPS_H

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <dlfcn.h>
#include <map>
#include <optional>

namespace benchmark {

/// Means over the calls.
struct Counts {
  double Instructions, Allocations;
  /// Each lock that was taken, with the address of code that took it.
  std::map<void *, void *> Locks;
};

#ifdef __x86_64__
/// Has the processor trap after each instruction of this thread, which needs
/// no privilege and no performance counter. For one thread at a time.
class Stepper {
public:
  /// Counts \p Calls calls of \p Work, which is given their number.
  static std::optional<Counts> count(int Calls, auto Work) {
    auto Find = [](const char *Name) { return dlsym(RTLD_DEFAULT, Name); };
    std::ranges::transform(std::array{"malloc", "calloc", "realloc",
                                      "aligned_alloc", "posix_memalign",
                                      "memalign"},
                           Allocators.begin(), Find);
    std::ranges::transform(std::array{"pthread_mutex_lock",
                                      "pthread_rwlock_rdlock",
                                      "pthread_rwlock_wrlock"},
                           Lockers.begin(), Find);
    struct sigaction Action{};
    Action.sa_sigaction = onStep;
    Action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &Action, nullptr);

    // The first calls bind symbols and fill pools.
    for (int I = 0; I < 2500; ++I)
      Work(I);
    Instructions = Allocations = LocksTaken = 0;
    toggleTraps();
    for (int I = 0; I < Calls; ++I)
      Work(I);
    toggleTraps();
    return Counts{double(Instructions) / Calls,
                  double(Allocations) / Calls,
                  {Locks.begin(), Locks.begin() + LocksTaken}};
  }

private:
  /// A naked function has no red zone for the flags to overwrite.
  [[gnu::naked]] static void toggleTraps() {
    asm("pushfq; xorq $0x100, (%rsp); popfq; ret");
  }

  static void onStep(int, siginfo_t *, void *Context) {
    auto Read = [&](int Register) {
      return reinterpret_cast<void *>(
          static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[Register]);
    };
    ++Instructions;
    Allocations += std::ranges::count(Allocators, Read(REG_RIP));
    if (std::ranges::count(Lockers, Read(REG_RIP)) && LocksTaken < Locks.size())
      Locks[LocksTaken++] = {Read(REG_RDI),
                             *static_cast<void **>(Read(REG_RSP))};
  }

  static inline std::array<void *, 6> Allocators;
  static inline std::array<void *, 3> Lockers;
  static inline std::array<std::pair<void *, void *>, 4096> Locks;
  static inline std::atomic<uint64_t> Instructions, Allocations, LocksTaken;
};
#else
struct Stepper {
  static std::optional<Counts> count(int, auto) { return std::nullopt; }
};
#endif

} // namespace benchmark

#endif
