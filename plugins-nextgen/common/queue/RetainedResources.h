//===- RetainedResources.h - What commands keep alive -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RETAINEDRESOURCES_H
#define OFFLOAD_RETAINEDRESOURCES_H

#include "Fifo.h"
#include "GenericProgram.h"

namespace offload {

/// Keeps the resources of a queue's commands alive until the commands are
/// complete. Not thread-safe.
class RetainedResources {
public:
  struct Entry {
    /// The last command that needs the object or the buffer.
    uint64_t Number;
    ResourceRef Object;
    StagingBuffer Buffer;
  };
  /// Destroying a resource can unload a program, which runs kernels. So entries
  /// leave in batches, which the caller destroys without holding a lock.
  struct Batch {
    void clear() {
      Entries.clear();
      Programs.clear();
    }

    SmallVector<std::shared_ptr<GenericProgramTy>, 2> Programs;
    SmallVector<Entry, 64> Entries;
  };

  /// Counts the objects and buffers, but not the programs.
  size_t size() const { return Entries.size(); }
  /// Returns the command that needs the entry at \p Index, oldest first.
  uint64_t getNumber(size_t Index) const {
    assert(Index < size() && "no such entry");
    return Entries.begin()[Index].Number;
  }

  /// The numbers given to these two must not decrease from call to call.
  void keep(uint64_t Number, ResourceRef Object);
  void keep(uint64_t Number, StagingBuffer Buffer);
  /// A program has one entry however often it is used, so that launches change
  /// no reference count.
  void keepProgram(uint64_t Number, GenericProgramTy &Program) {
    for (ProgramEntry &Known : Programs)
      if (Known.Program.get() == &Program) {
        Known.Number = std::max(Known.Number, Number);
        return;
      }
    addProgram(Number, Program);
  }

  /// Moves what only the commands up to \p Completed need to \p Out. Returns
  /// false if it has stopped early because the batch is full.
  bool takeFinished(uint64_t Completed, Batch &Out);

private:
  struct ProgramEntry {
    uint64_t Number;
    std::shared_ptr<GenericProgramTy> Program;
  };

  void push(Entry New);
  void addProgram(uint64_t Number, GenericProgramTy &Program);

  Fifo<Entry> Entries;
  SmallVector<ProgramEntry, 2> Programs;
};

} // namespace offload

#endif
