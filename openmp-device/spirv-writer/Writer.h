//===- Writer.h - Writes lowered IR as SPIR-V -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's own back end guesses a pointee type for each pointer, and often writes
// an invalid module. Here memory has no type: addresses are computed in bytes,
// and a pointer is cast where it is used.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_WRITER_H
#define OFFLOAD_OPENMP_DEVICE_SPIRV_WRITER_WRITER_H

#include "Builder.h"
#include "IRUtils.h"
#include "SPIRVForms.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace offload::link {

/// Writes one module, once. After a failure it goes on with placeholder ids,
/// and reports the first failure at the end. Not thread-safe.
class Writer {
public:
  explicit Writer(const llvm::Module &M) : M(M), DL(M.getDataLayout()) {}

  llvm::Expected<std::string> write();

private:
  /// The id of a value. For a pointer, also its storage class and the id of the
  /// type that it points to, where 0 stands for bytes.
  struct Written {
    Id Result = 0;
    spv::StorageClass Storage = spv::StorageClassGeneric;
    Id Pointee = 0;
  };

  // Module.cpp
  /// Records a failure, and returns a placeholder id.
  Id fail(const llvm::Twine &Cause);
  Id type(llvm::Type *T);
  Id byteType() { return B.intType(8); }
  /// The type of a variable that holds a \p T.
  Id storageType(llvm::Type *T, uint64_t Size, llvm::Align Alignment);
  Written variable(const llvm::GlobalVariable &Variable);
  /// These four return the ids of a constant's type and of its value: for a
  /// whole initial value, for plain data in integers of \p Unit bytes, for a
  /// packed struct, and for an address. \p Targets gets the variables whose
  /// addresses the value holds.
  std::pair<Id, Id> initializer(const llvm::GlobalVariable &Variable,
                                llvm::SmallVectorImpl<Id> &Targets);
  std::pair<Id, Id> bytes(llvm::ArrayRef<uint8_t> Data, unsigned Unit);
  std::pair<Id, Id> pack(llvm::ArrayRef<std::pair<Id, Id>> Members);
  std::pair<Id, Id> address(const llvm::Constant &Pointer,
                            llvm::SmallVectorImpl<Id> &Targets);
  void writeEntryPoint(const llvm::Function &Kernel);

  // Functions.cpp
  void writeFunction(const llvm::Function &F);
  void inferStorage(llvm::ArrayRef<const llvm::BasicBlock *> Blocks);
  std::optional<spv::StorageClass> storageOf(const llvm::Value *V);
  void writeTerminator(const llvm::Instruction &I, const llvm::Loop *Headed);
  void writeLoopHints(const llvm::Loop &L);
  Written lookup(const llvm::Value *V);
  /// Casts \p Pointer to another pointee, and perhaps to the generic class.
  Id convert(Written Pointer, spv::StorageClass Storage, Id Pointee);
  /// \p V in its own type; pointers are generic and point to bytes.
  Id value(const llvm::Value *V);
  /// \p V as a pointer to \p Pointee, in its own storage class.
  Id pointer(const llvm::Value *V, Id Pointee);
  Id emit(spv::Op Opcode, Id Type, llvm::ArrayRef<uint32_t> Operands) {
    return B.define(Builder::Code, Opcode, Type, Operands);
  }
  Written emitVoid(spv::Op Opcode, llvm::ArrayRef<uint32_t> Operands) {
    B.add(Builder::Code, Opcode, Operands);
    return {};
  }

  // Instructions.cpp
  Written writeOperator(const llvm::Operator &O);
  Id writeBinary(const llvm::Operator &O);
  Id writeCast(const llvm::Operator &O);
  Id writeComparison(const llvm::CmpInst &I);
  Written writeAddress(const llvm::GEPOperator &GEP);
  Written writeMemory(const llvm::Instruction &I);
  Id writeAtomic(const llvm::Instruction &I);

  // Calls.cpp
  Written writeCall(const llvm::CallInst &Call);
  Written writeIntrinsic(const llvm::CallInst &Call);
  Id writeBuiltIn(const llvm::CallInst &Call, llvm::StringRef Name);
  Id writeSpecConstant(const llvm::CallInst &Call);
  Id writeOpenCLStd(const llvm::CallInst &Call, llvm::StringRef Name);
  Id writeNamed(const llvm::CallInst &Call, llvm::StringRef Name);

  /// What an entry point must know of the functions that it reaches.
  struct FunctionInfo {
    Id Result = 0;
    llvm::SetVector<Id> Variables;
    llvm::SetVector<const llvm::Function *> Callees;
    bool ForbidsContraction = false;
  };

  const llvm::Module &M;
  const llvm::DataLayout &DL;
  Builder B;
  std::string Failure;
  llvm::DenseMap<const llvm::Function *, FunctionInfo> Functions;
  llvm::DenseMap<const llvm::GlobalVariable *, Written> Variables;
  /// For each variable, the variables that its initial value points to.
  llvm::DenseMap<Id, llvm::SmallVector<Id, 0>> Addressed;
  std::map<spv::BuiltIn, Id> BuiltIns;
  std::map<uint32_t, Id> SpecConstants;

  // The state for the function that is being written.
  const llvm::Function *Current = nullptr;
  const llvm::Instruction *CurrentInstruction = nullptr;
  llvm::DenseMap<const llvm::Value *, Written> Values;
  /// The storage class of each phi and select of pointers.
  llvm::DenseMap<const llvm::Value *, spv::StorageClass> Inferred;
  /// The value that each phi gets from each predecessor.
  llvm::DenseMap<std::pair<const llvm::PHINode *, const llvm::BasicBlock *>, Id>
      Incoming;
  /// The merge blocks of loops with hints, which are still to be written.
  llvm::SmallVector<Id> MergeBlocks;
};

} // namespace offload::link

#endif
