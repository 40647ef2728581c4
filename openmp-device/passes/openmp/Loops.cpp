//===- Loops.cpp - Takes overhead out of clang's loops --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lowering.h"
#include "Stages.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace omplower;
using namespace PatternMatch;

namespace {

/// The store that adds \p Stride to \p Bound, if there is one.
StoreInst *findStep(Value *Bound, Value *Stride) {
  for (User *U : Bound->users())
    if (match(U, m_Store(m_Add(m_Load(m_Specific(Bound)),
                               m_Load(m_Specific(Stride))),
                         m_Specific(Bound))))
      return cast<StoreInst>(U);
  return nullptr;
}

/// \p Chunk is entered only if its condition holds.
void runOnce(Loop &Chunk) {
  BasicBlock *Header = Chunk.getHeader();
  auto *Test = dyn_cast<BranchInst>(Header->getTerminator());
  if (!Test || !Test->isConditional() ||
      !Chunk.contains(Test->getSuccessor(0)) ||
      Chunk.contains(Test->getSuccessor(1)))
    return;
  IRBuilder<> B(&Header->front());
  PHINode *IsFirst = B.CreatePHI(B.getInt1Ty(), 2);
  for (BasicBlock *From : predecessors(Header))
    IsFirst->addIncoming(B.getInt1(!Chunk.contains(From)), From);
  Test->setCondition(IsFirst);
}

/// The divisor's low half, and how often that goes into 2^32 - 1.
struct Reciprocal {
  Value *Divisor = nullptr, *Factor = nullptr;
};

Reciprocal makeReciprocal(Value *Divisor, Instruction *Before) {
  IRBuilder<> B(Before);
  Value *Low = B.CreateTrunc(B.CreateFreeze(Divisor), B.getInt32Ty());
  // The loop may not divide at all.
  Value *Safe = B.CreateSelect(B.CreateIsNull(Low), B.getInt32(1), Low);
  return {Low, B.CreateUDiv(B.getInt32(UINT32_MAX), Safe)};
}

/// Keeps \p Division for operands that do not fit in 32 bits.
void multiplyInstead(Instruction &Division, Reciprocal By, bool WantsQuotient) {
  IRBuilder<> B(&Division);
  Type *Wide = B.getInt64Ty(), *Narrow = B.getInt32Ty();
  Value *Dividend = Division.getOperand(0);
  Value *Bits = B.CreateFreeze(B.CreateOr(Dividend, Division.getOperand(1)));
  Value *IsWide = B.CreateICmpUGT(Bits, B.getInt64(UINT32_MAX));

  // The estimate is right, or 1 too small.
  Value *Low = B.CreateTrunc(Dividend, Narrow);
  Value *Product =
      B.CreateNUWMul(B.CreateZExt(Low, Wide), B.CreateZExt(By.Factor, Wide));
  Value *Estimate = B.CreateTrunc(B.CreateLShr(Product, 32), Narrow);
  Value *Rest = B.CreateSub(Low, B.CreateMul(Estimate, By.Divisor));
  Value *IsShort = B.CreateICmpUGE(Rest, By.Divisor);
  Value *Quick = B.CreateZExt(
      WantsQuotient
          ? B.CreateAdd(Estimate, B.CreateZExt(IsShort, Narrow))
          : B.CreateSelect(IsShort, B.CreateSub(Rest, By.Divisor), Rest),
      Wide);

  BasicBlock *Head = Division.getParent();
  Instruction *Slow = SplitBlockAndInsertIfThen(IsWide, &Division, false);
  B.SetInsertPoint(&Division);
  PHINode *Result = B.CreatePHI(Wide, 2);
  Division.replaceAllUsesWith(Result);
  Division.moveBefore(Slow->getIterator());
  Result->addIncoming(Quick, Head);
  Result->addIncoming(&Division, Slow->getParent());
}

/// The outermost loop around \p Division in which its divisor stays the same.
Loop *findSteadyLoop(Instruction &Division, const LoopInfo &Loops) {
  Loop *Found = nullptr;
  for (Loop *Next = Loops.getLoopFor(Division.getParent());
       Next && Next->isLoopInvariant(Division.getOperand(1));
       Next = Next->getParentLoop())
    if (Next->getLoopPredecessor())
      Found = Next;
  return Found;
}

} // namespace

// clang writes a loop over chunks around a loop over a chunk's iterations, and
// LLVM cannot tell that the inner one runs once.
void omplower::flattenTurns(Module &M) {
  enum { Kind = 2, Lower = 4, Upper, Stride, Chunk = 8, StaticChunked = 33 };
  for (StringRef Type : {"4", "4u", "8", "8u"})
    for (CallInst *Start : callsOf(M, "__kmpc_for_static_init_" + Type.str())) {
      auto StepOf = [&](unsigned Bound) {
        return findStep(Start->getArgOperand(Bound),
                        Start->getArgOperand(Stride));
      };
      StoreInst *NextLower = StepOf(Lower), *NextUpper = StepOf(Upper);
      if (!match(Start->getArgOperand(Kind), m_SpecificInt(StaticChunked)) ||
          !match(Start->getArgOperand(Chunk), m_One()) || !NextLower ||
          !NextUpper || NextLower->getParent() != NextUpper->getParent())
        continue;
      DominatorTree Dominators(*Start->getFunction());
      LoopInfo Loops(Dominators);
      Loop *Chunks = Loops.getLoopFor(NextLower->getParent());
      // A body that never ends leaves no loop over chunks.
      if (!Chunks || Chunks->contains(Start))
        continue;
      for_each(make_pointee_range(Chunks->getSubLoops()), runOnce);
      NextUpper->setOperand(0, NextLower->getValueOperand());
    }
}

// `collapse` divides in 64 bits in each iteration, and no GPU has an
// instruction for that.
void omplower::hoistDivisions(Module &M) {
  for (Function &F : M) {
    SmallVector<Instruction *> Divisions;
    for (Instruction &I : instructions(F))
      if (I.isIntDivRem() && I.getType()->isIntegerTy(64) &&
          !isa<Constant>(I.getOperand(1)))
        Divisions.push_back(&I);
    if (Divisions.empty())
      continue;

    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    SmallDenseMap<std::pair<Value *, Loop *>, Reciprocal> Known;
    SmallVector<std::pair<Instruction *, Reciprocal>> Work;
    for (Instruction *Division : Divisions)
      if (Loop *Steady = findSteadyLoop(*Division, Loops)) {
        Value *Divisor = Division->getOperand(1);
        Reciprocal &By = Known[{Divisor, Steady}];
        if (!By.Factor)
          By = makeReciprocal(Divisor,
                              Steady->getLoopPredecessor()->getTerminator());
        Work.emplace_back(Division, By);
      }
    for (auto [Division, By] : Work)
      multiplyInstead(*Division, By,
                      match(Division, m_IDiv(m_Value(), m_Value())));
  }
}
