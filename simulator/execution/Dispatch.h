//===- Dispatch.h - Spreading a launch over a tile's threads ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_DISPATCH_H
#define OFFLOAD_SIMULATOR_DISPATCH_H

#include "execution/Thread.h"

#include <deque>

namespace offload::simulator {

/// The hardware threads of one tile, which all its engines share.
class ThreadPool {
public:
  /// Empty if fewer than \p Count are free.
  std::vector<Thread *> acquire(unsigned Count);
  void release(llvm::ArrayRef<Thread *> Threads);

private:
  /// Grows on demand, up to the part's count.
  std::deque<Thread> All;
  std::vector<Thread *> Free;
};

/// One COMPUTE_WALKER command at work.
class Dispatch {
public:
  using Range = std::array<uint32_t, 3>;

  /// Will run the groups from \p First up to, but not including, \p End.
  Dispatch(Words Walker, Range First, Range End, const BaseAddresses &Bases,
           MemoryPort &Memory, ThreadPool &Pool);
  Dispatch(const Dispatch &) = delete;
  ~Dispatch();

  /// Runs one work group for a short while. False once all have ended.
  bool advance();

  /// The kernel, and the instruction that ran last.
  std::string describe() const;

private:
  struct Resident {
    Group Shared;
    std::vector<Thread *> Threads;
  };

  void admitGroup();
  void writePayload(Thread &T, unsigned Index, Range Id) const;
  /// False once the group has ended.
  bool runGroup(Resident &One);

  const llvm::SmallVector<uint32_t, 40> Walker;
  const Words Descriptor;
  const unsigned Lanes, ThreadsPerGroup;
  const Range First;
  Range Size;
  uint64_t NumGroups = 1, NextGroup = 0;
  Launch Kernel;
  ThreadPool &Pool;
  /// In the order in which they get their turns.
  std::deque<std::unique_ptr<Resident>> Residents;
  /// Turns since a group last ended.
  size_t UnchangedTurns = 0;
};

} // namespace offload::simulator

#endif
