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
#include <optional>

namespace benchmark {

struct Counts {
  double Instructions, Allocations;
};

#ifdef __x86_64__
/// Has the processor trap after each instruction of this thread, which needs
/// no privilege and no performance counter. For one thread.
class Stepper {
public:
  /// The mean over \p Calls calls of \p Work, which is given their number.
  static std::optional<Counts> count(int Calls, auto Work) {
    std::ranges::transform(
        std::array{"malloc", "calloc", "realloc", "aligned_alloc",
                   "posix_memalign", "memalign"},
        Allocators.begin(),
        [](const char *Name) { return dlsym(RTLD_DEFAULT, Name); });
    struct sigaction Action{};
    Action.sa_sigaction = onStep;
    Action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &Action, nullptr);

    // The first calls bind symbols and fill pools.
    for (int I = 0; I < 2 * Calls; ++I)
      Work(I);
    Instructions = Allocations = 0;
    toggleTraps();
    for (int I = 0; I < Calls; ++I)
      Work(I);
    toggleTraps();
    return Counts{double(Instructions) / Calls, double(Allocations) / Calls};
  }

private:
  /// A naked function has no red zone for the flags to overwrite.
  [[gnu::naked]] static void toggleTraps() {
    asm("pushfq; xorq $0x100, (%rsp); popfq; ret");
  }

  static void onStep(int, siginfo_t *, void *Context) {
    auto *Next = reinterpret_cast<void *>(
        static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP]);
    ++Instructions;
    Allocations += std::ranges::count(Allocators, Next);
  }

  static inline std::array<void *, 6> Allocators;
  static inline std::atomic<uint64_t> Instructions, Allocations;
};
#else
struct Stepper {
  static std::optional<Counts> count(int, auto) { return std::nullopt; }
};
#endif

} // namespace benchmark

#endif
