//===- Hazards.h - Races that the order of commands shows -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each class remembers only a few commands, so that a long backlog stays cheap.
// The scheduler's lock guards them.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_HAZARDS_H
#define ZEP_VALIDATION_HAZARDS_H

#include "Command.h"

namespace zep::strict {

/// Warns of copies and fills of one list that meet in memory with nothing to
/// order them. What a kernel reads and writes is not known.
class UnorderedAccesses {
public:
  void submit(const Command &Next, uint64_t Number);
  void retire(uint64_t Number);

private:
  struct Entry {
    Command::Access Range;
    uint64_t Number;
    bool Writes, Signals;
  };
  std::vector<Entry> Open;
};

/// Warns of a host that changes the source of a copy which may be under way.
class CopySources {
public:
  /// Only for a command that hardware could start without the host's help, at
  /// a time when none is running.
  void submit(const Command &Next, uint64_t Number);
  /// For every command with work, before it runs or is dropped.
  void run(const Command &Next, uint64_t Number, bool Dropped);

private:
  struct Entry {
    Command::Access Range;
    uint64_t Number, Hash;
    bool KernelsReachIt;
    const char *Call;
  };
  std::vector<Entry> Watched;
};

} // namespace zep::strict

#endif
