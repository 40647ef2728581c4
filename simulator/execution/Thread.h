//===- Thread.h - Hardware threads of the execution units -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A hardware thread runs up to 32 work items in lock step, one in each lane.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SIMULATOR_THREAD_H
#define OFFLOAD_SIMULATOR_THREAD_H

#include "common/Memory.h"
#include "common/Report.h"
#include "execution/Instruction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace offload::simulator {

/// The addresses that commands set for later kernels.
struct BaseAddresses {
  uint64_t General, Surface, Dynamic, Instruction;
  uint64_t BindlessSurface, BindlessSampler, BindingTablePool;
  /// The offset of the scratch memory's surface state.
  uint32_t ScratchSurface;
};

/// What all threads of one launch share.
class Launch {
public:
  Launch(MemoryPort &Memory, const BaseAddresses &Bases)
      : Memory(Memory), Bases(Bases) {}

  /// The instruction at an offset from the instruction base; null after a
  /// fault.
  const Instruction *fetch(uint32_t Offset) {
    if (Offset / PageBytes != PageNumber)
      turnTo(Offset / PageBytes);
    const Instruction *&Known = (*Page)[Offset % PageBytes / 8];
    return Known ? Known : Known = decodeAt(Offset);
  }

  /// Stops at something that the running instruction asks for.
  [[noreturn]] void stopAt(const llvm::Twine &What) const;

  MemoryPort &Memory;
  const BaseAddresses Bases;
  /// Offsets of the kernel's binding table and samplers.
  uint32_t BindingTable = 0, Samplers = 0;
  std::string Name;
  Counts Done{.Launches = 1};
  const Instruction *Running = nullptr;

private:
  static constexpr unsigned PageBytes = 4096;
  using CodePage = std::array<const Instruction *, PageBytes / 8>;

  void turnTo(uint32_t Number);
  const Instruction *decodeAt(uint32_t Offset);

  /// Code is looked up anew for each launch, as the driver reuses its memory.
  llvm::DenseMap<uint32_t, std::unique_ptr<CodePage>> Pages;
  CodePage *Page = nullptr;
  uint32_t PageNumber = ~0u;
};

/// What the threads of one work group share.
struct Group {
  std::vector<std::byte> LocalMemory;
  unsigned NumThreads = 0;
  /// How many have arrived at the barrier, and how often all had.
  unsigned Arrived = 0;
  uint64_t Passed = 0;
};

class Thread {
public:
  explicit Thread(unsigned Number) : Number(Number) {}

  /// Makes this a new thread with the lanes of \p Mask. The caller then writes
  /// its payload into the registers.
  void start(Launch &Its, Group &ItsGroup, uint32_t Entry, uint32_t Mask);

  /// Runs at most \p Limit instructions. False if it could run none.
  bool run(unsigned Limit);

  bool hasEnded() const { return HasEnded; }
  void arriveAtBarrier();
  /// Ends this turn after the running instruction.
  void yield() { Budget = 0; }

  std::byte *at(unsigned Offset) { return Registers + Offset; }
  template <typename T> T get(unsigned Offset) const {
    return loadAs<T>(Registers + Offset);
  }
  template <typename T> void set(unsigned Offset, T Value) {
    storeAs(Registers + Offset, Value);
  }
  uint32_t getScalar(const Operand &Op) const {
    return Op.Form == Operand::Direct ? get<uint32_t>(Op.Offset) : Op.Value;
  }

  /// Unique in its tile.
  const unsigned Number;
  Launch *Kernel = nullptr;
  Group *Team = nullptr;

private:
  /// Lanes that have branched, and wait for the thread to reach their target.
  struct Parked {
    uint32_t Target, Lanes;
  };
  struct Frame {
    uint32_t Active;
    llvm::SmallVector<Parked, 8> Waiting;
  };

  uint32_t getPredicate(const Instruction &I) const;
  void park(uint32_t Lanes, uint32_t Target);
  void wake();
  /// Returns the next instruction's offset.
  uint32_t branch(const Instruction &I, uint32_t Predicate);

  /// The longest region or payload that starts in a register stays in bounds.
  alignas(64) std::byte Registers[reg::End + 8192];
  uint32_t Position = 0;
  unsigned Budget = 0;
  /// The lanes of the running function, and those of its callers.
  Frame Lanes;
  std::vector<Frame> Callers;
  /// The value of Group::Passed that lets it go on.
  uint64_t Awaited = 0;
  bool HasEnded = false;
};

/// Runs an arithmetic instruction in the lanes of \p Mask. \p Predicate is for
/// `sel`, which chooses by it.
void calculate(Thread &T, const Instruction &I, uint32_t Mask,
               uint32_t Predicate);

/// Runs a `send` for the lanes of \p Mask.
void sendMessage(Thread &T, const Instruction &I, uint32_t Mask);

} // namespace offload::simulator

#endif
