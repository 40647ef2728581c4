//===- Thread.h - Threads of the runtime's own ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A new thread inherits the signal mask and the CPU affinity of its creator.
// Ours must inherit neither: they would take signals that the program wants to
// collect, and crowd on the core to which the program has bound one thread.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_THREAD_H
#define OFFLOAD_SUPPORT_THREAD_H

#include <csignal>
#include <functional>
#include <sched.h>
#include <thread>

namespace offload {

/// A set of CPUs, with room for as many as Linux supports.
class CPUSet {
public:
  /// Returns the CPUs on which \p Thread may run; 0 is the calling thread.
  static CPUSet ofThread(pid_t Thread = 0);
  /// Returns the CPUs that the process was given, as by taskset, a cgroup or
  /// mpirun, even if the program has bound the calling thread to some of them.
  static CPUSet ofProcess();

  bool operator==(const CPUSet &Other) const {
    return CPU_EQUAL_S(sizeof(Bits), Bits, Other.Bits);
  }
  unsigned count() const { return CPU_COUNT_S(sizeof(Bits), Bits); }
  void add(unsigned CPU) { CPU_SET_S(CPU, sizeof(Bits), Bits); }
  void add(const CPUSet &Other) {
    CPU_OR_S(sizeof(Bits), Bits, Bits, Other.Bits);
  }
  void applyToThisThread() const { sched_setaffinity(0, sizeof(Bits), Bits); }

private:
  cpu_set_t Bits[8] = {};
};

/// While this object lives, the calling thread has the state that our threads
/// should inherit: all asynchronous signals are blocked, and it may run on all
/// CPUs of the process. Put one around each call that may start a thread in a
/// driver or another library.
class ThreadStartScope {
public:
  ThreadStartScope();
  ThreadStartScope(const ThreadStartScope &) = delete;
  ~ThreadStartScope();

private:
  sigset_t OldSignals;
  const CPUSet OldCPUs = CPUSet::ofThread();
  bool IsWidened = false;
};

/// Starts a thread in a ThreadStartScope. Use this in place of std::thread's
/// constructor. Like that, it throws std::system_error if it fails.
std::thread startThread(std::function<void()> Body);

} // namespace offload

#endif
