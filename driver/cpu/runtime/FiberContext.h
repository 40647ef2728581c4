//===- FiberContext.h - Switches between stacks -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_FIBERCONTEXT_H
#define ZEP_CPU_RUNTIME_FIBERCONTEXT_H

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace zep::cpu {

/// The registers of code that is suspended on a stack of its own. The context
/// does not own that stack. The code stays on one thread, and need never be
/// resumed.
class FiberContext {
public:
  /// Makes the next switch to this context call \p Main, which must never
  /// return. Both ends of the stack must be aligned to 16 bytes.
  void prepare(char *Stack, size_t Size, void (*Main)());

  /// Suspends the caller into this context, and resumes \p Other.
  void switchTo(FiberContext &Other);

private:
#ifdef __x86_64__
  void *StackPointer, *FramePointer, *Resume;
#else
  ucontext_t Saved;
#endif
};

#ifdef __x86_64__

inline void FiberContext::prepare(char *Stack, size_t Size, void (*Main)()) {
  // A null return address ends a debugger's backtrace.
  void **Top = reinterpret_cast<void **>(Stack + Size) - 1;
  *Top = nullptr;
  StackPointer = Top;
  FramePointer = nullptr;
  Resume = reinterpret_cast<void *>(Main);
}

// swapcontext would make a system call. This switch makes no call at all, which
// also keeps the processor's prediction of returns intact.
[[gnu::always_inline]] inline void FiberContext::switchTo(FiberContext &Other) {
  FiberContext *From = this, *To = &Other;
  asm volatile("lea 1f(%%rip), %%rax\n"
               "mov %%rsp, (%0)\n"
               "mov %%rbp, 8(%0)\n"
               "mov %%rax, 16(%0)\n"
               "mov (%1), %%rsp\n"
               "mov 8(%1), %%rbp\n"
               "jmp *16(%1)\n"
               "1:"
               : "+D"(From), "+S"(To)
               :
               : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10",
                 "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
                 "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                 "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

#else

inline void FiberContext::prepare(char *Stack, size_t Size, void (*Main)()) {
  getcontext(&Saved);
  Saved.uc_stack.ss_sp = Stack;
  Saved.uc_stack.ss_size = Size;
  makecontext(&Saved, Main, 0);
}

inline void FiberContext::switchTo(FiberContext &Other) {
  swapcontext(&Saved, &Other.Saved);
}

#endif

} // namespace zep::cpu

#endif
