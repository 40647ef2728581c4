//===- UnitStrides.cpp - Versions loops for contiguous arrays -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fortran finds an element of an assumed-shape array by a stride in bytes,
// which it loads from the array's descriptor. That stride is nearly always the
// size of an element. LLVM's vectoriser tries 1 for a stride in elements, but
// for one in bytes it gathers and scatters.
//
//===----------------------------------------------------------------------===//

#include "BarrierUtils.h"
#include "CPUPasses.h"
#include "LoopAnalyses.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Maps a stride to the size of the elements that a loop accesses by it.
using StrideSizes = SmallMapVector<Value *, uint64_t, 4>;

/// The loaded stride by which \p Address changes in \p L, or null. \p Address
/// may also be a term of an address.
Value *findLoadedStride(Value *Address, const Loop &L, unsigned Depth = 8) {
  using namespace PatternMatch;
  Value *Left = nullptr, *Right = nullptr;
  if (!Depth || L.isLoopInvariant(Address))
    return nullptr;
  if (match(Address, m_CombineOr(m_PtrAdd(m_Value(Left), m_Value(Right)),
                                 m_Add(m_Value(Left), m_Value(Right))))) {
    Value *Found = findLoadedStride(Right, L, Depth - 1);
    return Found ? Found : findLoadedStride(Left, L, Depth - 1);
  }
  if (match(Address, m_Mul(m_Value(Left), m_Value(Right))))
    for (auto [Stride, Index] : {std::pair(Left, Right), {Right, Left}})
      if (isa<LoadInst>(Stride) && L.isLoopInvariant(Stride) &&
          !L.isLoopInvariant(Index))
        return Stride;
  return nullptr;
}

/// Finds none in a loop that must not be copied.
StrideSizes findLoadedStrides(const Loop &L) {
  StrideSizes Strides;
  if (!L.isInnermost() || !L.isLoopSimplifyForm() || !L.getExitBlock())
    return Strides;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isConvergent())
        return {};
      if (Value *Address = getLoadStorePointerOperand(&I))
        if (Value *Stride = findLoadedStride(Address, L))
          Strides.try_emplace(
              Stride, I.getDataLayout().getTypeAllocSize(getLoadStoreType(&I)));
    }
  return Strides;
}

/// Adds a copy of \p L that runs if all \p Strides have their sizes.
void addContiguousCopy(Loop &L, const StrideSizes &Strides,
                       LoopAnalyses &Analyses) {
  formLCSSA(L, Analyses.Dominators, &Analyses.Loops, nullptr);
  BasicBlock *Choice = L.getLoopPreheader(), *Exit = L.getExitBlock();
  BasicBlock *Strided = SplitBlock(Choice, Choice->getTerminator(),
                                   &Analyses.Dominators, &Analyses.Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  cloneLoopWithPreheader(Strided, Choice, &L, Copies, ".contiguous",
                         &Analyses.Loops, &Analyses.Dominators, Blocks);
  IRBuilder<> B(Choice->getTerminator());
  Value *IsContiguous = B.getTrue();
  for (auto [Stride, Bytes] : Strides) {
    Constant *Size = ConstantInt::get(Stride->getType(), Bytes);
    Copies[Stride] = Size;
    // The descriptor of an array that the loop never reaches may be undefined.
    IsContiguous =
        B.CreateAnd(B.CreateICmpEQ(B.CreateFreeze(Stride), Size), IsContiguous);
  }
  remapInstructionsInBlocks(Blocks, Copies);
  ReplaceInstWithInst(
      Choice->getTerminator(),
      BranchInst::Create(Blocks.front(), Strided, IsContiguous));
  for (PHINode &Result : Exit->phis())
    for (unsigned I : seq(Result.getNumIncomingValues())) {
      Value *Old = Result.getIncomingValue(I), *New = Copies.lookup(Old);
      Result.addIncoming(New ? New : Old,
                         cast<BasicBlock>(Copies[Result.getIncomingBlock(I)]));
    }
}

} // namespace

void versionStrides(Function &F) {
  if (!isEntry(F) || !isForOneItem(F) || !hasCycle(F))
    return;
  LoopAnalyses Analyses(F);
  for (Loop *L : Analyses.Loops.getLoopsInPreorder())
    if (StrideSizes Strides = findLoadedStrides(*L); !Strides.empty()) {
      addContiguousCopy(*L, Strides, Analyses);
      Analyses.Dominators.recalculate(F);
    }
}

} // namespace zep::cpu
