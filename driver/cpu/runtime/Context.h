//===- Context.h - Switches between stacks ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_RUNTIME_CONTEXT_H
#define ZEP_CPU_RUNTIME_CONTEXT_H

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace zep::cpu {

/// Code that is suspended on a stack which someone else owns. It stays on one
/// thread, and may be abandoned.
class Context {
public:
  /// Both ends of the stack are aligned to 16 bytes. \p Main never returns.
  void prepare(char *Stack, size_t Size, void (*Main)());

  /// Suspends the caller into this, and resumes \p Other.
  void switchTo(Context &Other);

private:
#ifdef __x86_64__
  void *StackPointer, *FramePointer, *Resume;
#else
  ucontext_t Saved;
#endif
};

#ifdef __x86_64__

inline void Context::prepare(char *Stack, size_t Size, void (*Main)()) {
  // A null return address ends a debugger's backtrace.
  void **Top = reinterpret_cast<void **>(Stack + Size) - 1;
  *Top = nullptr;
  StackPointer = Top;
  FramePointer = nullptr;
  Resume = reinterpret_cast<void *>(Main);
}

// swapcontext makes a system call. This makes no call at all, which also keeps
// the processor's prediction of returns intact.
[[gnu::always_inline]] inline void Context::switchTo(Context &Other) {
  Context *From = this, *To = &Other;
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

inline void Context::prepare(char *Stack, size_t Size, void (*Main)()) {
  getcontext(&Saved);
  Saved.uc_stack.ss_sp = Stack;
  Saved.uc_stack.ss_size = Size;
  makecontext(&Saved, Main, 0);
}

inline void Context::switchTo(Context &Other) {
  swapcontext(&Saved, &Other.Saved);
}

#endif

} // namespace zep::cpu

#endif
