//===- Instruction.h - Machine instructions, ready to run -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_INSTRUCTION_H
#define OFFLOAD_SIMULATOR_INSTRUCTION_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace offload::simulator {

constexpr unsigned MaxLanes = 32;

/// Where each kind of register starts in a thread's register file, in bytes.
namespace reg {
enum : unsigned {
  General = 0,
  Accumulator = General + 256 * 64,
  Flag = Accumulator + 16 * 64,
  Address = Flag + 64,
  Control = Address + 64,
  State = Control + 64,
  ChannelEnable = State + 64,
  Message = ChannelEnable + 64,
  Timestamp = Message + 64,
  End = Timestamp + 64
};
} // namespace reg

/// Intel's names. V and UV are immediate vectors of eight 4-bit integers.
enum class DataType : uint8_t {
  UB,
  B,
  UW,
  W,
  UD,
  D,
  UQ,
  Q,
  V,
  UV,
  HF,
  BF,
  F,
  DF
};

constexpr unsigned getSize(DataType Type) {
  constexpr uint8_t Sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 2, 2, 4, 8};
  return Sizes[unsigned(Type)];
}

constexpr bool isFloat(DataType Type) { return Type >= DataType::HF; }

constexpr bool isSigned(DataType Type) {
  using enum DataType;
  return Type == B || Type == W || Type == D || Type == Q || Type == V;
}

/// The unsigned integer type of the same size.
constexpr DataType getBitsType(DataType Type) {
  using enum DataType;
  unsigned Size = getSize(Type);
  return Size == 1 ? UB : Size == 2 ? UW : Size == 4 ? UD : UQ;
}

/// An immediate, or a region of registers: rows of Width elements.
struct Operand {
  enum Kind : uint8_t {
    Null,
    Immediate,
    Direct,
    /// An address register holds the start of the region.
    Indirect,
    /// Consecutive address registers hold the start of each row.
    IndirectRows
  } Form = Null;
  DataType Type = DataType::UD;
  bool Negate = false, Invert = false, Absolute = false;
  uint8_t AddressRegister = 0;
  /// MaxLanes wherever all elements are evenly spaced.
  uint8_t Width = MaxLanes;
  /// In bytes; for an immediate vector, in its elements.
  uint16_t RowStride = 0, Stride = 0;
  int32_t Offset = 0;
  uint64_t Value = 0;
};

enum class Opcode : uint8_t {
  Unknown,
#define INSTRUCTION(Name, Mnemonic, Class) Name,
#include "execution/Instructions.def"
};

/// Which unit runs an instruction, and for arithmetic the C++ type in which its
/// lanes give the hardware's results.
enum class Unit : uint8_t {
  Control,
  Message,
  Int32,
  Int64,
  Int128,
  Float,
  Double
};

enum class Condition : uint8_t {
  None,
  Eq,
  Ne,
  Gt,
  Ge,
  Lt,
  Le,
  Overflow,
  Unordered,
  EarlyOut
};

/// The shared function that receives a message.
enum class Receiver : uint8_t {
  Gateway,
  Global,
  Local,
  Typed,
  Sampler,
  LegacyData0,
  LegacyData1
};

struct Instruction {
  Opcode Op = Opcode::Unknown;
  Unit RunsOn = Unit::Control;
  /// Of its encoding, in bytes.
  uint8_t Size;
  uint8_t Lanes = 1, FirstLane = 0;
  /// (W): disabled lanes take part too.
  bool IgnoresMask = false;

  /// Offsets of flag registers; zero for none.
  uint16_t PredicateFlag = 0, ConditionFlag = 0;
  bool InvertsPredicate = false;
  /// If not zero, a lane's predicate is any or all of a group of so many flags.
  uint8_t PredicateGroup = 0;
  bool NeedsWholeGroup = false;
  Condition Test = Condition::None;

  bool Saturates = false, WritesAccumulator = false, EndsThread = false;
  /// Whether it reads a register that is filled only on demand.
  bool ReadsLiveState = false;
  /// The truth table of `bfn`.
  uint8_t Table = 0;
  uint8_t NumSources = 0;
  Operand Result, Sources[3];

  /// Branch targets in bytes: where to go on if no lane is left (JIP), and
  /// where lanes that leave will join again (UIP).
  int32_t Next = 0, Join = 0;

  Receiver Target = Receiver::Gateway;
  /// Of a message's second payload, in registers.
  uint8_t DataLength = 0;
  Operand Descriptor, Extension;
  /// The bits of Extension that stay in the instruction when it is a register.
  uint32_t ExtensionBits = 0;

  std::string Text;

  uint32_t getAllLanes() const { return ~0u >> (MaxLanes - Lanes); }
};

/// Reads the assembly text that Intel's disassembler prints. What it cannot
/// understand has the opcode Unknown, and is an error once it runs.
Instruction parseInstruction(llvm::StringRef Text, unsigned Size);

/// Whether the instruction that starts with these bytes has only 8 of 16.
constexpr bool isCompact(uint64_t Low) { return Low >> 29 & 1; }

/// Opens Intel's disassembler, or ends the process.
void loadDecoder();

/// The instruction with this encoding. It lives as long as the process.
const Instruction &decode(uint64_t Low, uint64_t High);

} // namespace offload::simulator

#endif
