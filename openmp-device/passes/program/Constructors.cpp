//===- Constructors.cpp - Kernels that construct and destroy globals ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Exports.h"
#include "ProgramPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace offload::link {
namespace {

/// Erases the table \p Name, such as llvm.global_ctors. Returns its functions,
/// by priority and then in the order of linking.
SmallVector<Constant *> takeTable(Module &M, StringRef Name) {
  GlobalVariable *Table = M.getNamedGlobal(Name);
  if (!Table)
    return {};
  std::multimap<uint64_t, Constant *> Sorted;
  for (Value *Row : Table->getInitializer()->operand_values())
    Sorted.emplace(
        cast<ConstantInt>(cast<User>(Row)->getOperand(0))->getZExtValue(),
        cast<Constant>(Row)->getAggregateElement(1));
  Table->eraseFromParent();
  return to_vector(make_second_range(Sorted));
}

void addKernel(Module &M, StringRef Name, ArrayRef<Constant *> Callees) {
  if (Callees.empty())
    return;
  IRBuilder<> B(M.getContext());
  FunctionType *Type = FunctionType::get(B.getVoidTy(), false);
  Function *Kernel =
      Function::Create(Type, GlobalValue::ExternalLinkage, Name, M);
  Kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  Kernel->setConvergent();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
  for (Constant *Callee : Callees)
    B.CreateCall(Type, Callee);
  B.CreateRetVoid();
}

bool refersToItself(const GlobalVariable &Variable) {
  SetVector<const Value *> Reached(from_range, Variable.operand_values());
  for (size_t I = 0; I < Reached.size(); ++I)
    if (!isa<Function>(Reached[I]))
      Reached.insert_range(cast<User>(Reached[I])->operand_values());
  return Reached.contains(&Variable);
}

/// SPIR-V cannot name a variable before it is defined, so initial values cannot
/// point to each other. Returns constructors that set one variable of each
/// cycle.
SmallVector<Constant *> breakInitializerCycles(Module &M) {
  SmallVector<Constant *> Constructors;
  IRBuilder<> B(M.getContext());
  for (GlobalVariable &Variable : M.globals()) {
    if (!refersToItself(Variable))
      continue;
    Function *Constructor =
        Function::Create(FunctionType::get(B.getVoidTy(), false),
                         GlobalValue::InternalLinkage, "", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Constructor));
    B.CreateAlignedStore(Variable.getInitializer(), &Variable,
                         Variable.getAlign());
    B.CreateRetVoid();
    Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
    Variable.setConstant(false);
    Constructors.push_back(Constructor);
  }
  return Constructors;
}

/// Adds a function that returns at once if \p Flag is \p Done. Leaves \p B
/// where the function's work goes.
Function *addConditional(IRBuilderBase &B, GlobalVariable &Flag, bool Done,
                         StringRef Name) {
  Function *F =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, Name, Flag.getParent());
  F->setConvergent();
  auto MakeBlock = [&] { return BasicBlock::Create(B.getContext(), "", F); };
  BasicBlock *Entry = MakeBlock(), *Work = MakeBlock(), *End = MakeBlock();
  B.SetInsertPoint(Entry);
  B.CreateCondBr(
      B.CreateICmpEQ(B.CreateLoad(B.getInt32Ty(), &Flag), B.getInt32(Done)),
      End, Work);
  B.SetInsertPoint(End);
  B.CreateRetVoid();
  B.SetInsertPoint(Work);
  B.SetInsertPoint(B.CreateBr(End));
  return F;
}

} // namespace

GlobalVariable *constructOnce(Module &M) {
  SmallVector<Constant *> Constructors = takeTable(M, "llvm.global_ctors"),
                          Destructors = takeTable(M, "llvm.global_dtors");
  if (Constructors.empty() && Destructors.empty())
    return nullptr;
  IRBuilder<> B(M.getContext());
  auto AddFlag = [&](StringRef Name) {
    return new GlobalVariable(M, B.getInt32Ty(), false,
                              GlobalValue::InternalLinkage, B.getInt32(0),
                              Name);
  };
  GlobalVariable *Anywhere = AddFlag("constructed"),
                 *Here = AddFlag("constructed_here");
  // A library's objects come before those of its users, and after the
  // constructor of omp-share-variables.
  constexpr int Priority = 1;
  Function *Construct = addConditional(B, *Anywhere, true, "construct_library");
  B.CreateStore(B.getInt32(1), Anywhere);
  B.CreateStore(B.getInt32(1), Here);
  for (Constant *Callee : Constructors)
    B.CreateCall(Construct->getFunctionType(), Callee);
  appendToGlobalCtors(M, Construct, Priority);
  if (Destructors.empty())
    return Anywhere;
  Function *Destruct = addConditional(B, *Here, false, "destruct_library");
  for (Constant *Callee : reverse(Destructors))
    B.CreateCall(Destruct->getFunctionType(), Callee);
  appendToGlobalDtors(M, Destruct, Priority);
  return Anywhere;
}

// libomptarget launches these kernels once it has set up the device's heap. The
// plugin runs kernels of LLVM's usual names as it loads an image, which would
// be too early for a constructor that allocates.
void addConstructorKernels(Module &M) {
  SmallVector<Constant *> Constructors = breakInitializerCycles(M);
  append_range(Constructors, takeTable(M, "llvm.global_ctors"));
  addKernel(M, "__omp_rtl_construct", Constructors);
  addKernel(M, "__omp_rtl_destruct",
            to_vector(reverse(takeTable(M, "llvm.global_dtors"))));
}

} // namespace offload::link
