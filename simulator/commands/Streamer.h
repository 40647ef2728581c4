//===- Streamer.h - Following the driver's command buffers ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_STREAMER_H
#define OFFLOAD_SIMULATOR_STREAMER_H

#include "commands/Registers.h"
#include "execution/Dispatch.h"

#include <random>

namespace offload::simulator {

/// A command buffer that the driver has submitted. Under direct submission it
/// is a ring that never ends, and waits at a semaphore for more commands.
struct Batch {
  uint64_t Start;
  /// Addresses, and the values to write there at its end.
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 1> Fences;
};

/// The engine behind one of the driver's queues. It finishes each command
/// before it starts the next. Not thread-safe; the GPU's lock guards it.
class Streamer {
public:
  Streamer(unsigned Id, std::shared_ptr<AddressSpace> Space,
           ThreadPool &Threads);

  void submit(Batch New) { Batches.push_back(std::move(New)); }

  /// Works for a short while. False if it could do nothing.
  bool advance();

  bool hasWork() const { return !Batches.empty(); }
  /// After a fault it does no more, as Linux bans such a queue.
  bool isBanned() const { return Memory.hasFailed(); }

private:
  struct Command;
  static const Command &identify(uint32_t Header);

  bool step();
  bool isDelayed();
  std::string describeCommand() const;
  /// Stops at a known command with a field that is not.
  [[noreturn]] void stopAtForm() const;
  /// The address in words \p Index and the next. If \p ByPartition, each tile
  /// of a launch has its own.
  uint64_t getAddress(unsigned Index, bool ByPartition = false) const;
  /// The write that ends a flush: nothing, \p Value, or the time.
  void postSync(unsigned Operation, uint64_t Address, uint64_t Value);

  // These run the command in Word. One that must wait sets Next to Position.
  void ignore() {}
  void setPredicate();
  void startBatch();
  void endBatch();
  void awaitSemaphore();
  void storeData();
  void runAtomic();
  void loadImmediates();
  void loadRegister();
  void copyRegister();
  void storeRegister();
  void calculate();
  void flushCopies();
  void controlPipe();
  void setBases();
  void setBindingTablePool();
  void setFrontEnd();
  void startKernel();
  template <void (*Run)(MemoryPort &, Words)> void blit() { Run(Memory, Word); }

  void endKernel();

  const unsigned Id;
  MemoryPort Memory;
  ThreadPool &Threads;
  std::deque<Batch> Batches;

  /// The command at work, its words, its address, and that of the next.
  const char *Name = "";
  llvm::SmallVector<uint32_t, 64> Word;
  uint64_t Position = 0, Next = 0;
  /// Where a second-level buffer returns to; zero outside one.
  uint64_t Caller = 0;
  /// Whether MI_SET_PREDICATE has turned commands off.
  bool Skips = false;
  Registers State;
  BaseAddresses Bases = {};
  std::optional<Dispatch> Kernel;
  uint64_t KernelStart = 0;

  std::mt19937_64 Random;
  /// The host's time before which the command may not start; zero if not drawn.
  uint64_t NotBefore = 0;
};

} // namespace offload::simulator

#endif
