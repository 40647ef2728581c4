//===- Steps.h - The stages of the link step --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pipeline.cpp runs them. From flattenPointers on, every pointer is generic and
// in address space 0, and a SPIR-V instruction that LLVM lacks is a call of an
// undefined function `__spirv_<name>`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_LINK_STEPS_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_LINK_STEPS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace llvm {
class IRBuilderBase;
} // namespace llvm

namespace offload::link {

constexpr unsigned GlobalSpace = 1, LocalSpace = 3;

/// Functions of the runtime that nothing calls before makeCallsDirect.
constexpr llvm::StringLiteral LookupName = "__llvm_omp_indirect_call_lookup",
                              BadCallName = "__omp_bad_indirect_call";

inline bool isKernel(const llvm::Function &F) {
  return F.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
}

/// A list that stays valid while the module changes.
template <typename T> llvm::SmallVector<T *> collect(llvm::Module &M) {
  llvm::SmallVector<T *> All;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : llvm::instructions(F))
      if (auto *Wanted = llvm::dyn_cast<T>(&I))
        All.push_back(Wanted);
  return All;
}

inline void replace(llvm::Instruction &Old, llvm::Value *New) {
  if (!Old.use_empty())
    Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

//===-- Pipeline.cpp ------------------------------------------------------===//

/// The build option that lets a driver relax all mathematics of a module.
constexpr llvm::StringLiteral FastMathOption = "-cl-fast-relaxed-math";

struct Compiled {
  /// The best first. A device needs only one.
  std::vector<std::string> Modules;
  /// How many of them have all kernels. The others lack these regions.
  size_t NumComplete = 0;
  llvm::SmallVector<std::string> NeedDouble;
  /// Whether all of the program's own code allows FastMathOption.
  bool FastMath;
};

llvm::Expected<Compiled> compile(llvm::ArrayRef<std::string> Objects,
                                 llvm::StringRef Runtime);

//===-- Symbols.cpp -------------------------------------------------------===//

/// How a message names a function, a target region or a variable.
std::string describe(const llvm::GlobalValue &Symbol);

llvm::Expected<std::unique_ptr<llvm::Module>>
linkObjects(llvm::LLVMContext &Context, llvm::ArrayRef<std::string> Objects);
/// The program's own definitions replace the runtime's.
llvm::Error linkRuntime(llvm::Module &Program, llvm::StringRef Path);
/// Whether the host may pass its own addresses of functions.
bool hasIndirectFunctions(const llvm::Module &M);
void addConstructorKernels(llvm::Module &M);
/// Hides all but kernels and the variables that the host looks up.
void internalize(llvm::Module &M);
/// Who refers to each undefined symbol, noted before inlining blurs that.
llvm::StringMap<std::string> findReferrers(const llvm::Module &M);
llvm::Error checkDefined(const llvm::Module &M,
                         const llvm::StringMap<std::string> &Referrers);

//===-- SharedVariables.cpp -----------------------------------------------===//

/// Lets the host redirect the program's variables to those of another image.
/// Runs before the runtime is linked, whose variables stay with their image.
void shareVariables(llvm::Module &M);

//===-- Flatten.cpp -------------------------------------------------------===//

/// A copy of \p M with one kind of pointer and one calling convention.
std::unique_ptr<llvm::Module> flattenPointers(const llvm::Module &M);

//===-- Calls.cpp ---------------------------------------------------------===//

/// Notes what each virtual call can reach. Needs clang's type metadata.
void markVirtualCalls(llvm::Module &M);
/// If the program maps objects with virtual tables, has their table pointers,
/// which are the host's, translated where they are read.
void translateTablePointers(llvm::Module &M);
/// Fails if a direct call passes or expects other values than its callee has.
llvm::Error checkSignatures(llvm::Module &M);
/// Turns the addresses of functions into numbers, and calls through them into
/// switches. Then every call has exactly the parameters of its callee.
void makeCallsDirect(llvm::Module &M, bool HasIndirectFunctions);
void copyByValueArguments(llvm::Module &M);

//===-- Library.cpp -------------------------------------------------------===//

/// What follows `__spirv_` in the name of \p F; empty for other functions.
llvm::StringRef getInstructionName(const llvm::Function &F);
/// Calls the function \p Name of OpenCL.std.
llvm::Value *callOpenCL(llvm::IRBuilderBase &B, llvm::StringRef Name,
                        llvm::Type *Result,
                        llvm::ArrayRef<llvm::Value *> Arguments);
/// Defines C's mathematics and memory functions, and clang's SPIR-V built-ins.
void defineLibrary(llvm::Module &M);

//===-- Printf.cpp --------------------------------------------------------===//

/// Has each call of printf pass its arguments to the runtime, as words.
void lowerPrintf(llvm::Module &M);

//===-- Intrinsics.cpp, Memory.cpp, Integers.cpp --------------------------===//

/// Before optimisation: has the program's traps leave a message for the host.
void reportTraps(llvm::Module &M);
/// Leaves only the intrinsics that the writer knows, or must refuse.
void lowerIntrinsics(llvm::Module &M);
/// Leaves loads and stores of scalars, copies that do not overlap, and the
/// atomics that SPIR-V has.
void lowerMemory(llvm::Module &M);
/// Turns atomic additions of floats into loops. False if there are none.
bool lowerFloatAtomics(llvm::Module &M);
/// Leaves integers of 8, 16, 32 and 64 bits, and booleans in logic only.
llvm::Error legalizeIntegers(llvm::Module &M);

//===-- ControlFlow.cpp ---------------------------------------------------===//

/// Leaves only reducible loops, and no phi that several cases of a switch
/// reach.
struct LegalizeControlFlowPass : llvm::PassInfoMixin<LegalizeControlFlowPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &Analyses);
};

//===-- Doubles.cpp -------------------------------------------------------===//

/// Removes the kernels that need double, and describes their regions.
llvm::SmallVector<std::string> omitKernelsWithDouble(llvm::Module &M);

//===-- spirv/ ------------------------------------------------------------===//

/// Whether SPIR-V has this AtomicRMWInst::BinOp.
bool hasAtomicInstruction(unsigned Operation);
llvm::Expected<std::string> writeSPIRV(const llvm::Module &M, bool FastMath);

} // namespace offload::link

#endif
