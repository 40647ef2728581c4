//===- Hazards.h - Races that the order of commands shows -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Each class remembers only a few commands, so that a long backlog stays cheap.
// Callers hold the scheduler's mutex, and identify a command by its number.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_VALIDATION_HAZARDS_H
#define ZEP_VALIDATION_HAZARDS_H

#include "Command.h"

namespace zep::strict {

/// Warns when copies and fills of one list overlap in memory, and nothing
/// orders them. Kernels are left out, because their accesses are not known.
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
  /// The accesses that nothing has yet ordered before later commands.
  std::vector<Entry> Open;
};

/// Warns when the host changes the source of a copy that a GPU might already be
/// running.
class CopySources {
public:
  /// Takes a hash of the source, if \p Next is a copy. Call this only while no
  /// command is running, and only if a GPU could start \p Next without the
  /// host's help.
  void submit(const Command &Next, uint64_t Number);
  /// Compares the hash of \p Next, and stops watching the sources that \p Next
  /// may write. Call this before any command with work runs or is dropped.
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
