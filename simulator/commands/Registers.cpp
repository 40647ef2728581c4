//===- Registers.cpp - The registers of a command streamer ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "commands/Registers.h"
#include "common/Report.h"
#include "common/Settings.h"

namespace offload::simulator {

/// Each engine has the same registers at a base of its own.
uint32_t Registers::normalize(uint32_t Offset) {
  Offset &= 0x7FFFFC;
  return Offset < 0x10000 ? Offset : 0x2000 | (Offset & 0xFFF);
}

uint32_t Registers::read(uint32_t Offset) const {
  Offset = normalize(Offset);
  if ((Offset & ~4u) == GlobalClock || (Offset & ~4u) == ContextClock)
    return readGpuClock() >> (Offset & 4 ? 32 : 0);
  bool StartsAtZero =
      Offset - GeneralPurpose < 16 * 8 ||
      llvm::is_contained({PredicateMask, Partition, PartitionStride,
                          SecondPredicate, Predicate},
                         Offset);
  if (!StartsAtZero && !Values.contains(Offset))
    stopAtUnknown("a read of the register " + hex(Offset));
  return Values.lookup(Offset);
}

uint64_t Registers::readGeneral(unsigned Number) const {
  uint32_t Offset = GeneralPurpose + 8 * Number;
  return llvm::Make_64(read(Offset + 4), read(Offset));
}

void Registers::writeGeneral(unsigned Number, uint64_t Value) {
  write(GeneralPurpose + 8 * Number, Value);
  write(GeneralPurpose + 8 * Number + 4, Value >> 32);
}

void Registers::calculate(Words Program, MemoryPort &Memory) {
  enum {
    Noop,
    FenceReads,
    FenceWrites,
    Load = 0x80,
    LoadZero,
    LoadIndirect,
    Add = 0x100,
    Subtract,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Store = 0x180,
    StoreIndirect
  };
  enum { FirstSource = 0x20, Result = 0x31, ZeroFlag, CarryFlag };
  auto Get = [&](unsigned Name) -> uint64_t {
    if (Name < FirstSource)
      return readGeneral(Name);
    return Name == Result ? Accumulator
                          : -uint64_t(Name == ZeroFlag ? !Accumulator : Carry);
  };
  auto Set = [&](unsigned Name, uint64_t Value) {
    Name < FirstSource ? writeGeneral(Name, Value)
                       : void(Sources[Name & 1] = Value);
  };

  for (uint32_t Word : Program) {
    unsigned To = getBits(Word, 10, 10), From = getBits(Word, 0, 10);
    auto [A, B] = Sources;
    switch (Word >> 20) {
    case Noop:
    case FenceReads:
    case FenceWrites:
      break;
    case Load:
    case Store:
      Set(To, Get(From));
      break;
    case LoadZero:
      Set(To, 0);
      break;
    case LoadIndirect:
      Set(To, Memory.read<uint64_t>(Accumulator));
      break;
    case StoreIndirect:
      Memory.signal(Accumulator, Get(From), 8);
      break;
    case Add:
      Carry = __builtin_add_overflow(A, B, &Accumulator);
      break;
    case Subtract:
      Carry = __builtin_sub_overflow(A, B, &Accumulator);
      break;
    case And:
      Accumulator = A & B;
      break;
    case Or:
      Accumulator = A | B;
      break;
    case Xor:
      Accumulator = A ^ B;
      break;
    case ShiftLeft:
      Accumulator = A << B % 64;
      break;
    case ShiftRight:
      Accumulator = A >> B % 64;
      break;
    default:
      stopAtUnknown("the operation " + hex(Word >> 20) + " of MI_MATH");
    }
  }
}

} // namespace offload::simulator
