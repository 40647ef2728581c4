//===- ControlFlow.cpp - Control flow that Intel's compiler gets right ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"
#include "LegalizePasses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/BreakCriticalEdges.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace offload::link {

/// Turns the address of each label into a number, and `goto *` into a switch.
void lowerComputedGotos(Function &F) {
  IRBuilder<> B(F.getContext());
  DenseMap<BasicBlock *, ConstantInt *> Numbers;
  for (BasicBlock &Block : F)
    if (BlockAddress *Address = BlockAddress::lookup(&Block)) {
      ConstantInt *Number = B.getInt64(Numbers.size() + 1);
      Numbers[&Block] = Number;
      Address->replaceAllUsesWith(
          ConstantExpr::getIntToPtr(Number, Address->getType()));
      Address->destroyConstant();
    }
  for (BasicBlock &Block : F) {
    auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator());
    if (!Jump)
      continue;
    B.SetInsertPoint(Jump);
    SwitchInst *Switch =
        B.CreateSwitch(B.CreatePtrToInt(Jump->getAddress(), B.getInt64Ty()),
                       BasicBlock::Create(F.getContext(), "", &F));
    IRBuilder<>(Switch->getDefaultDest()).CreateUnreachable();
    for (BasicBlock *Label : Jump->successors())
      if (ConstantInt *Number = Numbers.lookup(Label);
          Number && Switch->findCaseValue(Number) == Switch->case_default())
        Switch->addCase(Number, Label);
      else
        Label->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
    Jump->eraseFromParent();
  }
}

/// Intel's compiler may place a part of an irreducible loop after the barrier
/// that follows the loop. Some lanes of a sub-group then pass the barrier
/// alone.
void makeReducible(Function &F, FunctionAnalysisManager &Analyses) {
  ReversePostOrderTraversal<const Function *> Blocks(&F);
  if (!containsIrreducibleCFG<const BasicBlock *>(
          Blocks, Analyses.getResult<LoopAnalysis>(F)))
    return;
  FunctionPassManager Passes;
  Passes.addPass(LowerSwitchPass());
  // LLVM 22 loses values of phis if a block branches to two entries of a loop.
  Passes.addPass(BreakCriticalEdgesPass());
  Passes.addPass(FixIrreduciblePass());
  Passes.run(F, Analyses);
}

/// Intel's compiler of 2022 crashes if several cases of a switch lead to one
/// phi.
void separateCasesFromPhis(Function &F) {
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    if (!isa<SwitchInst>(Block->getTerminator()))
      continue;
    SmallPtrSet<BasicBlock *, 8> Seen;
    for (BasicBlock *Next : successors(Block))
      if (isa<PHINode>(Next->front()) && !Seen.insert(Next).second)
        SplitBlockPredecessors(Next, Block, "");
  }
}

static bool holdsBoolean(const Type *T) {
  return T->isIntegerTy(1) || any_of(T->subtypes(), holdsBoolean);
}

/// Returns a new phi of the type \p T, which carries what \p Convert makes of
/// each incoming value of \p Phi.
static PHINode *
carryConverted(PHINode &Phi, Type *T,
               function_ref<Value *(IRBuilderBase &, Value *)> Convert) {
  IRBuilder<> B(&Phi);
  PHINode *New = B.CreatePHI(T, Phi.getNumIncomingValues());
  for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    B.SetInsertPoint(From->getTerminator());
    // Several edges from one block must bring the same value.
    New->addIncoming(is_contained(New->blocks(), From)
                         ? New->getIncomingValueForBlock(From)
                         : Convert(B, Incoming),
                     From);
  }
  return New;
}

/// Replaces \p Phi by phis that carry no boolean, and returns its new value.
/// The pairs of `cmpxchg` and of checked arithmetic hold a boolean too, and so
/// get a phi for each member.
static Value *widenBooleans(PHINode &Phi) {
  Type *T = Phi.getType();
  if (!holdsBoolean(T))
    return &Phi;
  IRBuilder<> After(Phi.getParent(), Phi.getParent()->getFirstNonPHIIt());
  Value *Result = PoisonValue::get(T);
  if (!T->isAggregateType()) {
    Type *Wide = T->getWithNewBitWidth(32);
    Result = After.CreateIsNotNull(
        carryConverted(Phi, Wide, [&](IRBuilderBase &B, Value *Incoming) {
          return B.CreateZExt(Incoming, Wide);
        }));
  }
  for (unsigned I = 0; Type *Member = ExtractValueInst::getIndexedType(T, I);
       ++I) {
    PHINode *Part =
        carryConverted(Phi, Member, [&](IRBuilderBase &B, Value *Incoming) {
          return B.CreateExtractValue(Incoming, I);
        });
    Result = After.CreateInsertValue(Result, widenBooleans(*Part), I);
  }
  replace(Phi, Result);
  return Result;
}

/// Intel's compiler 2.40 widens booleans to bytes as it walks through a
/// function (PromoteSubByte.cpp). If a phi leads it to a comparison that is
/// still ahead, it widens that one twice, and leaves poison in the comparison's
/// other users. A branch on poison then deletes the code around it. Only the
/// phis of a loop's header can lead ahead, so they carry integers.
void widenLoopBooleans(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  SmallPtrSet<const BasicBlock *, 8> Headers(from_range,
                                             make_second_range(BackEdges));
  SmallVector<PHINode *> Phis;
  for (BasicBlock &Block : F)
    if (Headers.contains(&Block))
      append_range(Phis, make_pointer_range(Block.phis()));
  for (PHINode *Phi : Phis)
    widenBooleans(*Phi);
}

} // namespace offload::link
