//===- Registers.h - The registers of a command streamer --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_REGISTERS_H
#define OFFLOAD_SIMULATOR_REGISTERS_H

#include "common/Memory.h"

#include "llvm/ADT/DenseMap.h"

namespace offload::simulator {

/// An engine's registers, and the arithmetic unit that works on them.
class Registers {
public:
  /// Offsets as the render engine has them.
  enum : uint32_t {
    PredicateMask = 0x21FC,
    Partition = 0x221C,
    GlobalClock = 0x2358,
    ContextClock = 0x23A8,
    PartitionStride = 0x23B4,
    SecondPredicate = 0x23BC,
    Predicate = 0x2418,
    GroupCounts = 0x2500,
    GeneralPurpose = 0x2600
  };

  /// Stops at a register that is not named above, and was never written.
  uint32_t read(uint32_t Offset) const;
  void write(uint32_t Offset, uint32_t Value) {
    Values[normalize(Offset)] = Value;
  }

  /// The sixteen general-purpose registers have 64 bits.
  uint64_t readGeneral(unsigned Number) const;
  void writeGeneral(unsigned Number, uint64_t Value);

  /// Runs the instructions of an MI_MATH.
  void calculate(Words Program, MemoryPort &Memory);

private:
  static uint32_t normalize(uint32_t Offset);

  llvm::DenseMap<uint32_t, uint32_t> Values;
  uint64_t Sources[2] = {}, Accumulator = 0;
  bool Carry = false;
};

} // namespace offload::simulator

#endif
