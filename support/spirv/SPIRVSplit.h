//===- SPIRVSplit.h - Cuts a module into smaller ones -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module is cut into one *variable module*, which has the variables and no
// code, and any number of *pieces*, each with some of the kernels. In place of
// a variable, a piece has a *slot*: an exported pointer in which the host must
// store the variable's address before the piece's first launch. So the modules
// need no linking, and their native code does not depend on any address.
//
// A piece has its own copy of a constant if no program could tell the
// difference, so that the compiler can still fold reads of it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_SPIRVSPLIT_H
#define OFFLOAD_SUPPORT_SPIRVSPLIT_H

#include "SPIRVModule.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"

namespace offload::spirv {

/// Immutable, and so thread-safe.
class Splitter {
public:
  /// Returns nothing if the module must stay whole, because it imports
  /// variables, or has function pointers, debug information or other things
  /// that tie its parts.
  static std::optional<Splitter> analyze(Module Whole);

  const Module &whole() const { return Whole; }
  /// The names of the kernels, in the module's order.
  llvm::ArrayRef<llvm::StringRef> kernels() const { return KernelNames; }

  /// The variables that pieces may have slots for: the id of each, and the name
  /// by which the host finds it in the variable module.
  const llvm::MapVector<uint32_t, std::string> &sharedVariables() const {
    return SharedNames;
  }
  /// Returns the name by which the host finds a variable's slot in a piece.
  static std::string getSlotName(uint32_t Variable);

  struct Part {
    std::vector<uint32_t> Words;
    /// The ids of the variables that the part has slots for.
    std::vector<uint32_t> Slots;
  };
  Part makeVariableModule() const;
  /// \p Kernels are indices into kernels().
  Part makePiece(llvm::ArrayRef<uint32_t> Kernels) const;

private:
  class Analysis;
  class PartWriter;

  /// An instruction outside functions, or a whole function.
  struct Item {
    uint32_t Begin, End;
    /// The id that the item defines or annotates, or 0 if every part has it.
    uint32_t Subject;
  };

  struct IdFacts {
    /// The function that defines the id, or else the id itself.
    uint32_t Owner = 0;
    /// Outside functions, the offset of the defining instruction.
    uint32_t Offset = 0;
    /// Whether this is a variable of the variable module, or a constant address
    /// inside one.
    bool IsShared = false;
    /// Whether the host can find this variable in the whole module.
    bool IsVisible = false;
    /// The ids that the definition and its annotations refer to.
    llvm::SmallVector<uint32_t, 0> Uses;
  };

  struct FunctionFacts {
    /// The offset of the first instruction after the function's own variables.
    uint32_t CodeBegin = 0;
    /// The offsets of the operands that are constant addresses.
    llvm::SmallVector<uint32_t, 0> AddressOperands;
  };

  explicit Splitter(Module Whole) : Whole(std::move(Whole)) {}

  Instruction instructionAt(uint32_t Offset) const {
    return *Module::Iterator(&Whole.words()[Offset]);
  }
  /// Returns the ids outside functions that \p Roots need. With \p UsesSlots,
  /// those that only the initial values of shared variables need are left out.
  llvm::BitVector reach(std::vector<uint32_t> Roots, bool UsesSlots) const;

  Module Whole;
  std::vector<Item> Items;
  /// The index of the first item after the annotations.
  size_t FirstDefinition = 0;
  bool HasLinkage = false;
  std::vector<IdFacts> Ids;
  llvm::DenseMap<uint32_t, FunctionFacts> Functions;
  std::vector<llvm::StringRef> KernelNames;
  /// The offset of each kernel's OpEntryPoint.
  std::vector<uint32_t> EntryPoints;
  llvm::MapVector<uint32_t, std::string> SharedNames;
};

} // namespace offload::spirv

#endif
