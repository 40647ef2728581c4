//===- ItemCode.h - Code for one work item ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CPU has no registers that say which work item is running, so every function
// is told by leading parameters: the Group, and three local ids.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_CODEGEN_ITEMCODE_H
#define ZEP_CPU_CODEGEN_ITEMCODE_H

#include "NeutralIR.h"
#include "cpu/KernelABI.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace zep::cpu {

using compiler::Primitive;

/// An item function is a kernel as an ItemFunction. It alone has the argument
/// block, and two parameters that get values only in a GroupFunction: its
/// Storage, and the linear local id as an i64.
enum : unsigned {
  GroupParam = 0,
  LocalIdParam = 1,
  ArgumentsParam = 4,
  StorageParam,
  LinearIdParam,
};

/// A kernel on its way through the code generator.
struct Kernel {
  const compiler::KernelInfo *Info;
  /// Its item function, until that gives way to a GroupFunction.
  llvm::Function *Entry = nullptr;
  KernelPlan Plan{};
  /// Whether it waits of itself, rather than only to walk memory in order.
  bool Waits = false;
};

/// Adds the leading parameters, places local variables, and replaces each
/// Primitive that does not synchronize.
std::vector<Kernel> createItemFunctions(llvm::Module &M,
                                        const compiler::ProgramInfo &Program);

/// Folds what the kernel's attributes fix into its item function.
void specialize(Kernel &K);

/// Loads the field at \p Offset of the current function's Group.
llvm::LoadInst *loadGroupField(llvm::IRBuilderBase &B, llvm::Type *Ty,
                               uint64_t Offset);
llvm::Value *loadGroupSize(llvm::IRBuilderBase &B, unsigned Dim);

/// Whether \p I, of an item function, reads the Group or an argument.
bool isGroupConstant(const llvm::Instruction &I);

bool isCallTo(const llvm::Instruction &I, const llvm::Function *Callee);

/// The calls of \p P in all of \p M, or in \p F.
llvm::SmallVector<llvm::CallInst *> findCalls(llvm::Module &M, Primitive P);
llvm::SmallVector<llvm::CallInst *> findCalls(llvm::Function &F, Primitive P);

/// Replaces \p Call by what \p Build inserts before it.
void replaceCall(
    llvm::CallInst *Call,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> Build);

llvm::Function *findService(const llvm::Module &M, Service S);
llvm::CallInst *callService(llvm::IRBuilderBase &B, Service S,
                            llvm::ArrayRef<llvm::Value *> Operands = {});
void callFail(llvm::IRBuilderBase &B, Fault Cause);

} // namespace zep::cpu

#endif
