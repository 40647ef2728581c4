//===- SPIRVModule.h - The words of a SPIR-V module -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_SPIRVMODULE_H
#define OFFLOAD_SUPPORT_SPIRVMODULE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <spirv/unified1/spirv.hpp11>

#include <iterator>
#include <optional>
#include <vector>

namespace offload::spirv {

constexpr size_t HeaderWords = 5;
/// The word of the header that all ids are less than.
constexpr size_t BoundWord = 3;

/// An exported variable whose name starts like this holds an address that the
/// host stores before the first launch, and never changes. SPIRVSplit.h makes
/// such variables.
constexpr llvm::StringLiteral AddressSlotPrefix = "__offload_address_";

/// The type of the ELF sections in which a native binary keeps its SPIR-V.
constexpr uint32_t ELFSectionType = 0xff000009;

// These opcodes are newer than the oldest SPIRV-Headers that we build with. The
// first three each have a type, a result and one operand.
constexpr auto OpConvertFToBF16 = spv::Op(6116);
constexpr auto OpConvertBF16ToF = spv::Op(6117);
constexpr auto OpArithmeticFence = spv::Op(6145);
constexpr auto OpCompositeConstructContinued = spv::Op(6096);

/// The decoration HostAccessINTEL, as numbered in Intel's draft and in the
/// published extension. Its operands are the kind of access, and the name by
/// which the host asks for a variable.
constexpr spv::Decoration HostAccessDecorations[] = {spv::Decoration(6147),
                                                     spv::Decoration(6188)};

/// Returns the literal string at the start of \p Words. A string without a
/// terminator ends with the last word.
llvm::StringRef readString(llvm::ArrayRef<uint32_t> Words);

/// Appends an instruction to \p Into. \p Text, unless it is empty, becomes a
/// literal string after the \p Operands.
void appendInstruction(std::vector<uint32_t> &Into, spv::Op Opcode,
                       llvm::ArrayRef<uint32_t> Operands,
                       llvm::StringRef Text = {});

/// Whether the result of \p Opcode points into the same variable as its first
/// operand does.
bool derivesAddress(spv::Op Opcode);

/// The words of one instruction, of which the first holds the opcode and the
/// length. Nothing promises that the instruction has the operands that its
/// opcode needs, so check the size before indexing.
class Instruction : public llvm::ArrayRef<uint32_t> {
public:
  explicit Instruction(llvm::ArrayRef<uint32_t> Words) : ArrayRef(Words) {
    assert(!empty() && "an instruction has an opcode");
  }

  spv::Op opcode() const { return spv::Op(front() & spv::OpCodeMask); }

  /// Returns the words from \p Index on, which are none if the instruction is
  /// shorter.
  llvm::ArrayRef<uint32_t> wordsFrom(size_t Index) const {
    return drop_front(std::min(Index, size()));
  }

  /// Whether this is an OpDecorate with \p Kind. If so, word 1 is the target.
  bool isDecoration(spv::Decoration Kind) const {
    return opcode() == spv::Op::OpDecorate && size() > 2 &&
           (*this)[2] == uint32_t(Kind);
  }

  /// If this is a HostAccessINTEL decoration, returns the name in it.
  std::optional<llvm::StringRef> getHostName() const;

  /// If this instruction holds further operands of an instruction that was too
  /// long, returns the opcode of that one.
  std::optional<spv::Op> getContinuedOpcode() const;
};

/// A copy of a module, in the host's byte order. It is known to have a header,
/// and instructions whose lengths add up to its size. Nothing else is checked.
/// Iterating over it gives the instructions.
class Module {
public:
  class Iterator {
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Instruction;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = Instruction;

    explicit Iterator(const uint32_t *At) : At(At) {}

    bool operator==(const Iterator &Other) const { return At == Other.At; }
    Instruction operator*() const {
      return Instruction({At, *At >> spv::WordCountShift});
    }
    Iterator &operator++() {
      At += *At >> spv::WordCountShift;
      return *this;
    }

  private:
    const uint32_t *At;
  };

  /// \p Bytes may have any contents and any alignment. The text of an error is
  /// a clause, such as "it lacks the magic number".
  static llvm::Expected<Module> read(llvm::StringRef Bytes);

  Iterator begin() const { return Iterator(Words.data() + HeaderWords); }
  Iterator end() const { return Iterator(Words.data() + Words.size()); }

  llvm::ArrayRef<uint32_t> words() const { return Words; }
  llvm::StringRef bytes() const {
    return {reinterpret_cast<const char *>(Words.data()),
            Words.size() * sizeof(uint32_t)};
  }
  /// Whether the module was given in the other byte order.
  bool wasByteSwapped() const { return ByteSwapped; }
  /// Whether a table that is indexed by id would be no longer than the module.
  /// A damaged module may claim any bound.
  bool hasDenseIds() const {
    return Words[BoundWord] > 0 && Words[BoundWord] <= Words.size() &&
           Words.size() <= INT32_MAX;
  }

  /// Returns the index in words() of the first word of \p Inst.
  size_t offsetOf(Instruction Inst) const {
    assert(Inst.begin() >= Words.data() &&
           Inst.end() <= Words.data() + Words.size() &&
           "the instruction is of this module");
    return Inst.data() - Words.data();
  }

  /// Returns the words of \p Inst for writing. Its length must stay the same.
  llvm::MutableArrayRef<uint32_t> edit(Instruction Inst) {
    return {Words.data() + offsetOf(Inst), Inst.size()};
  }

private:
  Module() = default;

  std::vector<uint32_t> Words;
  bool ByteSwapped = false;
};

} // namespace offload::spirv

#endif
