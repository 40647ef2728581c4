//===- Subgroups.cpp - Lets reductions use sub-group operations -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A variable of a reduction: its offset in the list of addresses, and its
/// type.
struct Summand {
  int64_t Offset;
  Type *T;
};

/// The offset of the entry of \p List that \p Address was loaded from.
std::optional<int64_t> findEntry(Value *Address, Argument *List) {
  auto *Load = dyn_cast<LoadInst>(Address);
  APInt Offset(64, 0);
  if (!Load || Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                   Load->getDataLayout(), Offset, true) != List)
    return std::nullopt;
  return Offset.getSExtValue();
}

/// If \p Combiner does nothing but add the scalars of its second list to those
/// of its first, returns them. Otherwise returns none.
SmallVector<Summand> findSummands(Function &Combiner) {
  using namespace PatternMatch;
  promoteLocals(Combiner);
  SmallVector<Summand> Found;
  if (Combiner.size() != 1)
    return {};
  for (Instruction &I : Combiner.front()) {
    if (!I.mayHaveSideEffects())
      continue;
    Value *To, *From;
    BinaryOperator *Sum;
    if (!match(&I, m_Store(m_BinOp(Sum), m_Value(To))) ||
        !is_contained({Instruction::Add, Instruction::FAdd},
                      Sum->getOpcode()) ||
        !match(Sum, m_c_BinOp(m_Load(m_Specific(To)), m_Load(m_Value(From)))))
      return {};
    Type *T = Sum->getType();
    std::optional<int64_t> Offset = findEntry(To, Combiner.getArg(0));
    if (!Offset || Offset != findEntry(From, Combiner.getArg(1)) ||
        !(T->isIntegerTy(32) || T->isIntegerTy(64) || T->isFloatTy() ||
          T->isDoubleTy()))
      return {};
    Found.push_back({*Offset, T});
  }
  return Found;
}

/// Defines a SumFunction of runtime/Reductions.cpp for \p Summands.
Function *defineSum(Module &M, ArrayRef<Summand> Summands) {
  IRBuilder<> B(M.getContext());
  Function *F = Function::Create(
      FunctionType::get(B.getInt32Ty(), {B.getPtrTy(), B.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, "subgroup_sum", M);
  F->addFnAttr(Attribute::AlwaysInline);
  F->addFnAttr(RuntimeMark);
  F->setDoesNotThrow();
  F->setConvergent();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  for (auto [Offset, T] : Summands) {
    Value *Address = B.CreateLoad(
        B.getPtrTy(), B.CreatePtrAdd(F->getArg(0), B.getInt64(Offset)));
    // The variable may be a member of a packed struct.
    Value *Own = B.CreateSelect(
        B.CreateIsNotNull(F->getArg(1)),
        B.CreateAlignedLoad(T, Address, Align()),
        ConstantExpr::getBinOpIdentity(
            T->isIntegerTy() ? Instruction::Add : Instruction::FAdd, T));
    Value *Total =
        callInstruction(B, T->isIntegerTy() ? "GroupIAdd" : "GroupFAdd", T,
                        {B.getInt32(spv::ScopeSubgroup),
                         B.getInt32(spv::GroupOperationReduce), Own});
    B.CreateAlignedStore(Total, Address, Align());
  }
  B.CreateRet(B.getInt32(!Summands.empty()));
  return F;
}

} // namespace

/// Passes each reduction a function that adds its values across a sub-group, or
/// that says that the reduction is no sum. It takes the place of clang's helper
/// for copies between warps, which our runtime has no use for.
void addSubgroupSums(Module &M) {
  for (auto [Name, ShuffleArg] :
       {std::pair("__kmpc_nvptx_parallel_reduce_nowait_v2", 3),
        std::pair("__kmpc_nvptx_teams_reduce_nowait_v2", 5)})
    for (CallInst *Call : callsOf(M, Name)) {
      auto *Shuffle =
          cast<Function>(Call->getArgOperand(ShuffleArg)->stripPointerCasts());
      SmallVector<Summand> Summands;
      for (Instruction &I : instructions(*Shuffle))
        if (calleeOf(&I) && calleeOf(&I)->getName().contains("reduction_func"))
          Summands = findSummands(*calleeOf(&I));
      Call->setArgOperand(ShuffleArg + 1, defineSum(M, Summands));
    }
}

/// Tells the runtime whether it may use sub-group operations. It may not in a
/// kernel whose barriers are merged, where lanes do not stay together.
void allowSubgroups(Module &M) {
  auto Answer = [](Function &F, bool Allowed) {
    SmallVector<CallInst *> Calls = callsIn(F, SubgroupsName);
    if (Calls.empty())
      return;
    for (CallInst *Call : Calls)
      replace(*Call, ConstantInt::get(Call->getType(), Allowed));
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      SimplifyInstructionsInBlock(Block);
    removeUnreachableBlocks(F);
  };
  FunctionSet Asking = callersOf(M, {SubgroupsName});
  for (Function *Kernel : findKernelsToMerge(M)) {
    inlineInto(*Kernel, [&](Function *F) { return Asking.contains(F); });
    Answer(*Kernel, false);
  }
  for (Function *F : Asking)
    Answer(*F, true);
}

} // namespace offload::link
