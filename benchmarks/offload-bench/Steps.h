//===- Steps.h - Exact counts of what code does -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_STEPS_H
#define OFFLOAD_BENCHMARKS_STEPS_H

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <optional>

namespace benchmark {

/// What one call does, on average.
struct Counts {
  double Instructions, Allocations;
  /// Each lock that was taken, with the address of code that took it. Any
  /// memory that is exchanged atomically counts as a lock.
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
    ReadLocker = Find("pthread_rwlock_rdlock");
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

  /// The memory that the next instruction exchanges atomically; null if it is
  /// not XCHG or LOCK CMPXCHG on memory. Spin locks, our mutexes and the C
  /// library's are all taken with one of those two.
  static void *findExchanged(const greg_t *Registers) {
    // In the order of the instruction set's register numbers.
    static constexpr int Numbered[] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    const auto *Code = reinterpret_cast<const uint8_t *>(Registers[REG_RIP]);
    bool IsLocked = false;
    for (; *Code == 0xF0 || *Code == 0x66; ++Code)
      IsLocked |= *Code == 0xF0;
    int Rex = (*Code & 0xF0) == 0x40 ? *Code++ : 0;
    if (IsLocked && Code[0] == 0x0F && (Code[1] & 0xFE) == 0xB0)
      Code += 2;
    else if ((*Code++ & 0xFE) != 0x86)
      return nullptr;

    // The operand is a ModRM byte, maybe a SIB byte, and maybe a displacement.
    int Mod = *Code >> 6, Base = *Code++ & 7;
    if (Mod == 3)
      return nullptr;
    greg_t Address = 0;
    bool HasSIB = Base == 4;
    if (HasSIB) {
      if (int Index = (*Code >> 3 & 7) | (Rex & 2) << 2; Index != 4)
        Address = Registers[Numbered[Index]] << (*Code >> 6);
      Base = *Code++ & 7;
    }
    bool HasBase = Mod != 0 || Base != 5;
    if (HasBase)
      Address += Registers[Numbered[Base | (Rex & 1) << 3]];
    else if (!HasSIB)
      Address = reinterpret_cast<greg_t>(Code + sizeof(int32_t));
    int32_t Displacement = Mod == 1 ? *Code - (*Code & 0x80) * 2 : 0;
    if (Mod == 2 || !HasBase)
      std::memcpy(&Displacement, Code, sizeof(Displacement));
    return reinterpret_cast<void *>(Address + Displacement);
  }

  static void onStep(int, siginfo_t *, void *Context) {
    const greg_t *Registers =
        static_cast<ucontext_t *>(Context)->uc_mcontext.gregs;
    auto *Next = reinterpret_cast<void *>(Registers[REG_RIP]);
    ++Instructions;
    Allocations += std::ranges::count(Allocators, Next);
    // A reader takes the C library's lock by an addition, not an exchange.
    void *Lock = Next == ReadLocker
                     ? reinterpret_cast<void *>(Registers[REG_RDI])
                     : findExchanged(Registers);
    if (Lock && LocksTaken < Locks.size())
      Locks[LocksTaken++] = {Lock, Next};
  }

  static inline std::array<void *, 6> Allocators;
  static inline void *ReadLocker;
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
