//===- Builder.h - The words of a SPIR-V module -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_BUILDER_H
#define OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_BUILDER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

namespace offload::link {

using Id = uint32_t;
using Words = llvm::SmallVector<uint32_t, 8>;

/// Appends a literal string to \p Head.
Words withString(Words Head, llvm::StringRef Text);

/// Collects instructions in any order, and lays them out in the sections of a
/// SPIR-V 1.4 module. Knows nothing of LLVM IR. Not thread-safe.
class Builder {
public:
  enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Names,
    Processes,
    Decorations,
    Globals,
    Code,
    NumSections
  };
  /// An instruction has at most 0xffff words, with its opcode, type and result.
  static constexpr size_t MaxOperands = 0xffff - 3;

  Builder();

  Id makeId() { return Bound++; }
  void add(Section Where, spv::Op Opcode, llvm::ArrayRef<uint32_t> Operands);
  /// Adds an instruction that has a result.
  Id define(Section Where, spv::Op Opcode, Id Type,
            llvm::ArrayRef<uint32_t> Operands);
  /// Declares \p Capability, and the extension that it needs, once.
  void require(spv::Capability Capability);
  void name(Id Target, llvm::StringRef Name);
  void decorate(Id Target, spv::Decoration What,
                llvm::ArrayRef<uint32_t> Operands = {});

  /// Types and constants are written once, however often they are asked for.
  Id type(spv::Op Opcode, llvm::ArrayRef<uint32_t> Operands = {});
  Id constant(spv::Op Opcode, Id Type, llvm::ArrayRef<uint32_t> Operands = {});

  Id intType(unsigned Bits);
  Id floatType(unsigned Bits);
  Id arrayType(Id Element, uint64_t Length);
  Id pointerType(spv::StorageClass Storage, Id Pointee);
  /// A constant of the integer or floating-point \p Type.
  Id number(Id Type, unsigned Bits, uint64_t Value);
  Id integer(unsigned Bits, uint64_t Value);
  Id getOpenCLStd() const { return OpenCLStd; }

  /// The words of the functions so far, for filling in forward references.
  std::vector<uint32_t> &getCode() { return Sections[Code]; }

  std::string finish() const;

private:
  std::vector<uint32_t> Sections[NumSections];
  /// The types and constants, keyed by opcode and operands.
  std::map<Words, Id> Known;
  std::set<spv::Capability> Required;
  std::set<llvm::StringRef> Extended;
  Id Bound = 1;
  Id OpenCLStd = makeId();
};

} // namespace offload::link

#endif
