//===- Reader.h - Translates SPIR-V to the neutral IR -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The first failure is kept, and ends the translation after the current
// instruction. Until then each accessor that fails yields a stand-in of the
// kind that was asked for, so code that uses one needs no check of its own, and
// never hands LLVM operands that do not fit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_READER_H
#define OFFLOAD_DRIVER_COMPILER_READER_H

#include "Binary.h"
#include "NeutralIR.h"

#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <optional>

namespace zep::compiler {

/// Kinds of type, to be or-ed. All but Scalar take in vectors of their kind.
enum TypeKinds : unsigned {
  Bools = 1,
  Ints = 2,
  Floats = 4,
  Pointers = 8,
  Scalar = 16,
};

/// Code generators take time for each scalar of a value.
constexpr uint64_t MaxValueBytes = 1 << 16;

/// The row of \p Table whose Opcode is \p Opcode, or null.
template <typename Row, size_t N, typename Key>
const Row *findRow(const Row (&Table)[N], Key Opcode) {
  const Row *Found =
      llvm::find_if(Table, [&](const Row &R) { return R.Opcode == Opcode; });
  return Found == Table + N ? nullptr : Found;
}

/// Lanes in a vector; one in anything else.
unsigned countLanes(llvm::Type *T);

/// Reads one module, on one thread.
class Reader {
public:
  using Value = llvm::Value;
  using Type = llvm::Type;
  using Op = spv::Op;

  Reader(llvm::Module &M, const BuildOptions &Options);

  /// Fills the module, which may then call the library and has yet to be
  /// verified. After an error it is fit only to be destroyed.
  llvm::Error read(const SPIRVBinary &Binary);

  bool usesFP64() const { return UsesFP64; }

  // What follows is for the files of this folder.

  llvm::Module &M;
  llvm::IRBuilder<llvm::TargetFolder> B;

  /// Records a failure of the current instruction.
  std::nullptr_t fail(const llvm::Twine &Cause);
  bool failed() const { return !Failure.empty(); }

  // The current instruction. Operands count from the word after the result id.
  Op opcode() const { return Current->Opcode; }
  unsigned numOperands() const { return Current->Operands.size(); }
  uint32_t word(unsigned Index);
  Value *operand(unsigned Index);
  Value *operand(unsigned Index, Type *Wanted);
  Value *operand(unsigned Index, unsigned Kinds);
  /// An operand with as many lanes as \p Shape.
  Value *operand(unsigned Index, unsigned Kinds, Type *Shape);
  /// An unsigned scalar integer operand of any width, as \p Wanted.
  Value *unsignedOperand(unsigned Index, Type *Wanted);
  Value *pointerOperand(unsigned Index) { return operand(Index, B.getPtrTy()); }
  std::optional<uint64_t> constantOperand(unsigned Index);
  Type *pointeeOf(unsigned Index);
  spv::StorageClass storageOf(unsigned Index);
  Type *resultType();
  Type *resultType(unsigned Kinds);
  /// The operands of a decoration of \p Id, if it has that one.
  std::optional<llvm::ArrayRef<uint32_t>> decoration(uint32_t Id,
                                                     spv::Decoration Which);
  std::optional<llvm::ArrayRef<uint32_t>> decoration(spv::Decoration Which) {
    return decoration(Current->Result, Which);
  }

  // Builders.
  Value *call(Primitive P, llvm::ArrayRef<Value *> Arguments = {});
  Value *call(const llvm::Twine &Name, Type *Result,
              llvm::ArrayRef<Value *> Arguments);
  llvm::AllocaInst *allocate(Type *T);
  /// A \p Result whose lanes \p Make computes from those of \p Inputs.
  Value *mapLanes(Type *Result, llvm::ArrayRef<Value *> Inputs,
                  llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> Make);
  /// Calls the scalar function \p Name, for each lane, with half as float. The
  /// first argument chooses its precision.
  Value *callMath(const llvm::Twine &Name, Type *Result,
                  llvm::ArrayRef<Value *> Arguments);
  /// \p X as integers of the same width.
  Value *toBits(Value *X);
  Value *sumLanes(Value *Vector);
  Value *convertFloat(Value *X, Type *To, spv::FPRoundingMode Mode);
  /// The value of a built-in variable, or null for one that kernels lack.
  Value *computeBuiltIn(spv::BuiltIn Which);
  void emitSubgroupBarrier();
  /// \p Pointer if it points into \p Storage, or else null.
  Value *castToStorage(Value *Pointer, spv::StorageClass Storage);
  /// A call of printf whose format is operand \p First.
  Value *emitPrintf(unsigned First);
  Value *emitPrintf(Value *Format, llvm::ArrayRef<Value *> Arguments);

private:
  struct TypeInfo {
    Type *IR = nullptr;
    uint32_t Pointee = 0;
    spv::StorageClass Storage = spv::StorageClass::Generic;
    // Held within limits, since LLVM walks types recursively.
    uint64_t Depth = 1, Nodes = 1, Bytes = 1;
  };

  /// An instruction's value, or null for none; nullopt for an opcode that is
  /// another function's to read.
  using Outcome = std::optional<Value *>;

  // Reader.cpp
  void survey(const SPIRVInstruction &I);
  void readGlobal(const SPIRVInstruction &I);
  TypeInfo typeInfo(uint32_t Id);
  TypeInfo operandTypeInfo(unsigned Index);
  Value *valueOf(uint32_t Id);
  Value *mismatch(unsigned Index, Type *StandIn);
  Type *sized(Type *T);
  llvm::MaybeAlign checkAlignment(uint32_t Bytes);
  llvm::MaybeAlign alignmentOf(uint32_t Id);
  bool hasAttribute(uint32_t Id, spv::FunctionParameterAttribute Which);

  // Globals.cpp
  TypeInfo readType();
  TypeInfo makeAggregate();
  llvm::Constant *globalValue(uint32_t Id);
  llvm::Constant *readConstant();
  llvm::Constant *readScalarConstant();
  llvm::Constant *readComposite();
  llvm::Constant *declareVariable();
  llvm::Constant *declareFunction();
  bool affordParameters(size_t Count);
  void applyLinkage(llvm::GlobalValue &Global, llvm::StringRef Prefix);
  void initializeVariable();

  // Functions.cpp
  void readFunction(llvm::ArrayRef<SPIRVInstruction> Body);
  void readParameter(llvm::Argument &Parameter, bool IsKernel);
  void define(uint32_t Id, Value *V);
  llvm::BasicBlock *blockOperand(unsigned Index);
  Value *readInstruction();
  Outcome readControlFlow();
  void completePhi(llvm::PHINode &Phi);
  void applyLoopControl(llvm::BasicBlock &Header);
  Value *materializeBuiltIn(const SPIRVInstruction &Variable);

  // Calls.cpp
  Value *readCall();
  Value *readFailedAssertion();
  /// A call of an OpenCL C function that clang leaves as an import.
  Outcome readBuiltinCall(llvm::StringRef Name);

  // EntryPoints.cpp
  void readEntryPoint();
  void applyExecutionMode(llvm::Function &Kernel);

  // Images.cpp
  Type *readImageType();
  llvm::Constant *readSamplerConstant();
  void markImageParameter(llvm::AttrBuilder &Attributes, uint32_t TypeId);
  /// Of an image or a sampled one.
  ImageInfo imageOperand(unsigned Index);
  Outcome readImage();
  Outcome readImageCall(llvm::StringRef Name);

  // The other families of instructions, a file for each.
  Outcome readArithmetic();
  Outcome readConversion();
  /// A call of convert_half<n><mode> or convert_double<n><mode>, whose mangled
  /// parameter is \p From.
  Value *readConversionCall(llvm::StringRef Name, llvm::StringRef From);
  Outcome readComposition();
  Outcome readMemory();
  Outcome readAtomic();
  /// A call of an atomic, fence or barrier function. \p Parameters is mangled.
  Outcome readAtomicCall(llvm::StringRef Name, llvm::StringRef Parameters);
  Outcome readGroup();
  Value *readOpenCLStd();

  /// Ids are widened, since DenseMap reserves the largest keys.
  template <typename T> using IdMap = llvm::DenseMap<uint64_t, T>;

  const BuildOptions &Options;

  const SPIRVInstruction *Current = nullptr;
  std::string Failure;
  bool UsesFP64 = false, HasMemoryModel = false, ContractionOff = false;
  unsigned ConstantDepth = 0;
  size_t ParametersLeft = 0;

  IdMap<const SPIRVInstruction *> Definitions;
  IdMap<llvm::StringRef> Names;
  IdMap<llvm::SmallVector<llvm::ArrayRef<uint32_t>, 2>> Decorations;
  IdMap<llvm::SmallVector<const SPIRVInstruction *, 2>> ExecutionModes;
  IdMap<bool> IsEntryPoint;
  IdMap<TypeInfo> Types;
  /// Every id that has a value outside functions; null until it is first used.
  IdMap<llvm::Constant *> Globals;

  // The function being read.
  llvm::Function *Function = nullptr;
  IdMap<Value *> Locals;
  /// Stand-ins for values that are used before they are defined.
  IdMap<llvm::Instruction *> Forward;
  /// Where each label's code begins and ends. Lowering may add blocks between.
  IdMap<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>> Blocks;
};

} // namespace zep::compiler

#endif
