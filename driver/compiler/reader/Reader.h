//===- Reader.h - Translates SPIR-V to the neutral IR -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Errors. The reader keeps its first failure, and stops after the current
// instruction. Until then, an accessor that fails returns a placeholder of the
// type that was asked for. So callers need no checks of their own, and never
// hand LLVM an operand of the wrong type.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_READER_READER_H
#define ZEP_COMPILER_READER_READER_H

#include "Binary.h"
#include "NeutralIR.h"
#include "ProgramInfo.h"

#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <optional>

namespace llvm {
class Loop;
} // namespace llvm

namespace zep::compiler {

/// Flags for the kinds of type that an operand may have. Each kind includes its
/// vectors, unless Scalar is set too.
enum TypeKinds : unsigned {
  Bools = 1,
  Ints = 2,
  Floats = 4,
  Pointers = 8,
  Scalar = 16,
};

/// The size of the largest SSA value. LLVM's back ends take time for each
/// scalar of a value.
constexpr uint64_t MaxValueBytes = 1 << 16;

/// Returns the row of \p Table whose Opcode is \p Opcode, or null.
template <typename Row, size_t N, typename Key>
const Row *findRow(const Row (&Table)[N], Key Opcode) {
  const Row *Found =
      llvm::find_if(Table, [&](const Row &R) { return R.Opcode == Opcode; });
  return Found == Table + N ? nullptr : Found;
}

/// Returns the number of lanes of a vector type, and 1 for any other type.
unsigned countLanes(llvm::Type *T);

/// Reads one module, on one thread.
class Reader {
public:
  using Value = llvm::Value;
  using Type = llvm::Type;
  using Op = spv::Op;

  Reader(llvm::Module &M, const BuildOptions &Options);

  /// Fills the LLVM module. The result may call the device library, and is not
  /// yet verified. After an error, the module may only be destroyed.
  llvm::Error read(const SPIRVBinary &Binary);

  bool usesFP64() const { return UsesFP64; }

  // The public members below are only for the files of this folder.

  llvm::Module &M;
  llvm::IRBuilder<llvm::TargetFolder> B;

  /// Records a failure of the current instruction.
  std::nullptr_t fail(const llvm::Twine &Cause);
  bool failed() const { return !Failure.empty(); }

  // Accessors for the current instruction. Operand 0 is the word after the
  // result id. Those that take a type or TypeKinds fail on any other type.
  Op opcode() const { return Current->Opcode; }
  unsigned numOperands() const { return Current->Operands.size(); }
  uint32_t word(unsigned Index);
  Value *operand(unsigned Index);
  Value *operand(unsigned Index, Type *Wanted);
  Value *operand(unsigned Index, unsigned Kinds);
  /// Returns an operand that has as many lanes as \p Shape.
  Value *operand(unsigned Index, unsigned Kinds, Type *Shape);
  /// Returns a scalar integer operand of any width, zero-extended or truncated
  /// to \p Wanted.
  Value *unsignedOperand(unsigned Index, Type *Wanted);
  Value *pointerOperand(unsigned Index) { return operand(Index, B.getPtrTy()); }
  std::optional<uint64_t> constantOperand(unsigned Index);
  Type *pointeeOf(unsigned Index);
  spv::StorageClass storageOf(unsigned Index);
  Type *resultType();
  Type *resultType(unsigned Kinds);
  /// Returns the operands of the decoration \p Which, if \p Id has it.
  std::optional<llvm::ArrayRef<uint32_t>> decoration(uint32_t Id,
                                                     spv::Decoration Which);
  std::optional<llvm::ArrayRef<uint32_t>> decoration(spv::Decoration Which) {
    return decoration(Current->Result, Which);
  }

  // Helpers that emit IR at the insertion point of B.
  Value *call(Primitive P, llvm::ArrayRef<Value *> Arguments = {});
  Value *call(const llvm::Twine &Name, Type *Result,
              llvm::ArrayRef<Value *> Arguments);
  llvm::AllocaInst *allocate(Type *T);
  /// Builds a value of type \p Result lane by lane. \p Make computes each lane
  /// from the same lane of \p Inputs.
  Value *mapLanes(Type *Result, llvm::ArrayRef<Value *> Inputs,
                  llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> Make);
  /// Calls the scalar function \p Name for each lane, computing `half` as
  /// `float`. The type of the first argument chooses between _f32 and _f64.
  Value *callMath(const llvm::Twine &Name, Type *Result,
                  llvm::ArrayRef<Value *> Arguments);
  /// Reinterprets \p X as integers of the same width.
  Value *toBits(Value *X);
  Value *sumLanes(Value *Vector);
  Value *convertFloat(Value *X, Type *To, spv::FPRoundingMode Mode);
  /// Returns the value of a built-in variable, or null if kernels have no such
  /// variable.
  Value *computeBuiltIn(spv::BuiltIn Which);
  void emitSubgroupBarrier();
  /// Emits a value that is \p Pointer if that points into \p Storage, and
  /// otherwise a null pointer.
  Value *castToStorage(Value *Pointer, spv::StorageClass Storage);
  /// Emits a call of printf whose format is operand \p First.
  Value *emitPrintf(unsigned First);
  Value *emitPrintf(Value *Format, llvm::ArrayRef<Value *> Arguments);

private:
  struct TypeInfo {
    Type *IR = nullptr;
    uint32_t Pointee = 0;
    spv::StorageClass Storage = spv::StorageClass::Generic;
    // The type's nesting depth, number of members and size. All are limited,
    // since LLVM walks types recursively.
    uint64_t Depth = 1, Nodes = 1, Bytes = 1;
  };

  /// The result of trying to read an instruction: its value, null if it has
  /// none, or nullopt if the opcode belongs to another family.
  using Outcome = std::optional<Value *>;

  // Reader.cpp
  void indexInstruction(const SPIRVInstruction &I);
  void readGlobal(const SPIRVInstruction &I);
  TypeInfo typeInfo(uint32_t Id);
  TypeInfo operandTypeInfo(unsigned Index);
  Value *valueOf(uint32_t Id);
  Value *mismatch(unsigned Index, Type *Placeholder);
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
  void applyLoopControl(const llvm::Loop *L);
  Value *materializeBuiltIn(const SPIRVInstruction &Variable);

  // Calls.cpp
  Value *readCall();
  Value *readFailedAssertion();
  /// Reads a call of an OpenCL C built-in function that clang leaves as an
  /// import.
  Outcome readBuiltinCall(llvm::StringRef Name);

  // EntryPoints.cpp
  void readEntryPoint();
  void applyExecutionMode(llvm::Function &Kernel);

  // Images.cpp
  Type *readImageType();
  llvm::Constant *readSamplerConstant();
  void markImageParameter(llvm::AttrBuilder &Attributes, uint32_t TypeId);
  /// Describes an operand that is an image or a sampled image.
  ImageInfo imageOperand(unsigned Index);
  Outcome readImage();
  Outcome readImageCall(llvm::StringRef Name);

  // Each other family of instructions has a file of its own.
  Outcome readArithmetic();
  Outcome readConversion();
  /// Reads a call of convert_half<n><mode> or convert_double<n><mode>. \p From
  /// is the mangled type of its parameter.
  Value *readConversionCall(llvm::StringRef Name, llvm::StringRef From);
  Outcome readComposition();
  Outcome readMemory();
  Outcome readAtomic();
  /// Reads a call of an atomic, fence or barrier function. \p Parameters holds
  /// the mangled types of its parameters.
  Outcome readAtomicCall(llvm::StringRef Name, llvm::StringRef Parameters);
  Outcome readGroup();
  Value *readOpenCLStd();

  /// A map by id. The keys have 64 bits, since DenseMap reserves the largest
  /// values of its key type.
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
  /// Has an entry for each value that is defined outside functions. The
  /// constant is null until its first use.
  IdMap<llvm::Constant *> Globals;

  // The function being read.
  llvm::Function *Function = nullptr;
  IdMap<Value *> Locals;
  /// Placeholders for values that are used before they are defined.
  IdMap<llvm::Instruction *> Forward;
  /// The first and last LLVM block of each SPIR-V block. The two differ if
  /// lowering an instruction has added blocks.
  IdMap<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>> Blocks;
};

} // namespace zep::compiler

#endif
