//===- Loops.cpp - Takes overhead out of clang's loops --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Loops.h"
#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "TargetKernel.h"

#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {

bool hasChunksOfOne(const CallInst &Start) {
  auto Chunked = uint64_t(omp::OMPScheduleType::UnorderedStaticChunked);
  return match(Start.getArgOperand(ScheduleArg), m_SpecificInt(Chunked)) &&
         match(Start.getArgOperand(ChunkArg), m_One());
}

BranchInst *findTest(const Loop &L, const DominatorTree &Dominators) {
  BranchInst *Test = nullptr;
  for (DomTreeNode *Node = Dominators.getNode(L.getLoopLatch());
       Node && L.contains(Node->getBlock()); Node = Node->getIDom())
    if (L.isLoopExiting(Node->getBlock()))
      Test = dyn_cast<BranchInst>(Node->getBlock()->getTerminator());
  return Test && L.contains(Test->getSuccessor(0)) ? Test : nullptr;
}

std::optional<StridedLoop> findStridedLoop(CallInst &Start,
                                           const DominatorTree &Dominators,
                                           const LoopInfo &Loops) {
  for (User *Stride : Start.getArgOperand(StrideArg)->users())
    for (User *U : Stride->users()) {
      Value *Counter = nullptr;
      if (!match(U, m_Add(m_Value(Counter), m_Specific(Stride))) ||
          match(Counter, m_Load(m_Specific(Start.getArgOperand(UpperArg)))))
        continue;
      auto *Step = cast<Instruction>(U);
      Loop *L = Loops.getLoopFor(Step->getParent());
      if (L && !L->contains(&Start) && Dominators.dominates(&Start, Step) &&
          L->getLoopLatch() && findTest(*L, Dominators))
        return StridedLoop{L, Step};
    }
  return std::nullopt;
}

namespace {

/// A value that is \p First in the first iteration of \p L, and then \p Later.
Value *firstOr(const Loop &L, Value *First, Value *Later) {
  PHINode *Phi = IRBuilder<>(&L.getHeader()->front())
                     .CreatePHI(First->getType(), 2, "more");
  for (BasicBlock *From : predecessors(L.getHeader()))
    Phi->addIncoming(L.contains(From) ? Later : First, From);
  return Phi;
}

/// Makes \p L end after one iteration. If \p IsEntered, it has exactly one.
void runOnce(const Loop &L, const DominatorTree &Dominators, bool IsEntered) {
  BranchInst *Test = findTest(L, Dominators);
  if (!Test)
    return;
  IRBuilder<> B(Test);
  Value *IsFirst = firstOr(L, B.getTrue(), B.getFalse());
  Test->setCondition(
      IsEntered ? IsFirst : B.CreateLogicalAnd(IsFirst, Test->getCondition()));
}

/// Tests the counter of \p Strided before the step, and in its own width. clang
/// tests it in 64 bits, after a step that overflows near the type's limit.
void testBeforeStep(CallInst &Start, StridedLoop Strided,
                    const DominatorTree &Dominators) {
  IRBuilder<> B(&Start);
  Type *T = Strided.Step->getType();
  auto Load = [&](unsigned Arg) {
    return B.CreateLoad(T, Start.getArgOperand(Arg));
  };
  Value *Begin = Load(LowerArg);
  Value *End = B.CreateAdd(Load(UpperArg), ConstantInt::get(T, 1));
  B.SetInsertPoint(Start.getNextNode());
  Value *Offset = B.CreateSub(Load(LowerArg), Begin);
  Value *Enters = B.CreateICmpULT(Offset, B.CreateSub(End, Begin));
  bool IsSigned = !Start.getCalledFunction()->getName().ends_with("u");
  Value *Stride = Load(StrideArg);
  Value *Limit =
      IsSigned ? B.CreateSub(End, Stride)
               : B.CreateBinaryIntrinsic(Intrinsic::usub_sat, End, Stride);
  B.SetInsertPoint(Strided.Step);
  Value *Repeats =
      B.CreateICmp(IsSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT,
                   Strided.Step->getOperand(0), Limit);
  findTest(*Strided.Turns, Dominators)
      ->setCondition(firstOr(*Strided.Turns, Enters, Repeats));
}

/// Unless a `for` is combined with `distribute`, clang writes a loop over
/// chunks around a loop over a chunk's iterations. With chunks of 1 the inner
/// loop runs once, which LLVM cannot tell.
void flattenChunks(CallInst &Start, StridedLoop Strided,
                   const DominatorTree &Dominators) {
  if (isa<PHINode>(Strided.Step->getOperand(0)))
    return;
  // The upper bound has no use any more, but a branch still depends on it.
  for (User *U : make_early_inc_range(Start.getArgOperand(UpperArg)->users()))
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getParent() == Strided.Step->getParent())
      Store->eraseFromParent();
  for (Loop *Chunk : *Strided.Turns) {
    runOnce(*Chunk, Dominators, /*IsEntered=*/true);
    if (Strided.Turns->getSubLoops().size() == 1 && Chunk->getLoopID())
      Strided.Turns->setLoopID(Chunk->getLoopID());
  }
}

/// Without a `dist_schedule`, clang asks for chunks of the team's size, and
/// starts a parallel region for each chunk. No program can write that chunk
/// size itself, so it shows that the schedule is ours to choose. \p Outlined is
/// the kernel's only region if that has all threads, or else null. \p Holder
/// has the loops: the kernel's function or, in Fortran, that of a region.
void chooseDistribution(TargetKernel Kernel, Function &Holder,
                        Function *Outlined) {
  auto Choose = [](CallInst *Loop, omphooks::Distribution How) {
    Loop->setArgOperand(
        ScheduleArg,
        ConstantInt::get(Loop->getArgOperand(ScheduleArg)->getType(), How));
  };
  DominatorTree Dominators(Holder);
  LoopInfo Loops(Dominators);
  for (CallInst *Outer : callsIn(Holder, "__kmpc_distribute_static_init")) {
    Value *Size = Outer->getArgOperand(ChunkArg);
    if (auto *Cast = dyn_cast<CastInst>(Size))
      Size = Cast->getOperand(0);
    if (!isCallTo(Size, "__kmpc_get_hardware_num_threads_in_block"))
      continue;
    SmallVector<CallInst *> Inner;
    if (Outlined)
      Inner = callsIn(*Outlined, "__kmpc_for_static_init");
    bool Interleaves = Inner.size() == 1 && hasChunksOfOne(*Inner[0]);
    Choose(Outer, Interleaves ? omphooks::Interleaved : omphooks::TeamBlocks);
    if (Interleaves) {
      Choose(Inner[0], omphooks::Interleaved);
      Kernel.add(ompabi::BoundedLeague);
    }
    // Either schedule gives a team one chunk at most.
    if (auto Chunks = findStridedLoop(*Outer, Dominators, Loops))
      runOnce(*Chunks->Turns, Dominators, /*IsEntered=*/Interleaves);
  }
}

/// Allows the operations that lead from \p Sum back to it to be reordered.
void reorderSum(PHINode &Sum, const Loop &L) {
  SmallSetVector<Instruction *, 8> Cycle;
  Cycle.insert(&Sum);
  for (size_t Next = 0; Next < Cycle.size(); ++Next)
    for (User *U : Cycle[Next]->users())
      if (L.contains(cast<Instruction>(U)))
        Cycle.insert(cast<Instruction>(U));
  for (Instruction *I : Cycle) {
    // SPIR-V has no flags on a call.
    if (RecurrenceDescriptor::isFMulAddIntrinsic(I)) {
      IRBuilder<> B(I);
      FastMathFlags Flags = I->getFastMathFlags();
      Flags.setAllowContract();
      B.setFastMathFlags(Flags);
      Instruction *Addition = B.Insert(BinaryOperator::CreateFAddFMF(
          I->getOperand(2), B.CreateFMul(I->getOperand(0), I->getOperand(1)),
          Flags));
      replace(*std::exchange(I, Addition), Addition);
    }
    if (isa<BinaryOperator>(I))
      I->setHasAllowReassoc(true);
  }
}

} // namespace

void flattenChunkLoops(Module &M) {
  for (StringRef Type : {"4", "4u", "8", "8u"})
    for (CallInst *Start : callsOf(M, "__kmpc_for_static_init_" + Type.str())) {
      if (!hasChunksOfOne(*Start))
        continue;
      DominatorTree Dominators(*Start->getFunction());
      LoopInfo Loops(Dominators);
      if (auto Strided = findStridedLoop(*Start, Dominators, Loops)) {
        testBeforeStep(*Start, *Strided, Dominators);
        flattenChunks(*Start, *Strided, Dominators);
      }
    }
}

void distributeLoops(Module &M) {
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    SmallVector<CallInst *> Regions = Kernel.getRegions();
    Function *Only = Regions.size() == 1 && !Kernel.has(omphooks::PartialTeams)
                         ? outlinedOf(*Regions[0]->getCalledFunction())
                         : nullptr;
    chooseDistribution(Kernel, Kernel.getFunction(), Only);
    for (CallInst *Region : Regions)
      chooseDistribution(Kernel, *outlinedOf(*Region->getCalledFunction()),
                         Only);
  }
}

/// clang marks all accesses in a `simd` loop as independent of other
/// iterations. That is wrong for a call that leads to `ordered simd`, and for a
/// private variable, which all iterations reuse. The driver allows for those on
/// the stack, so the marks go where variables may leave the stack.
void limitSimdHints(Module &M) {
  FunctionSet Ordered, Sharing;
  for (Function &F : M) {
    // clang outlines the block of `ordered simd` under this name.
    if (F.getName().starts_with("__captured_stmt"))
      Ordered.insert(&F);
    if (any_of(instructions(F),
               [](Instruction &I) { return I.hasMetadata(SharedMetadata); }))
      Sharing.insert(&F);
  }
  Ordered = withCallers(std::move(Ordered));
  for (TargetKernel Kernel : TargetKernel::findAll(M))
    if (!Kernel.getRegions().empty())
      Sharing.insert(&Kernel.getFunction());

  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (Sharing.contains(&F) || Ordered.contains(calleeOf(&I)))
        I.setMetadata(LLVMContext::MD_access_group, nullptr);
}

/// `simd` allows a loop's floating-point sums and products in any order,
/// without which no compiler can vectorise it. SPIR-V says so for each
/// operation.
void reorderSimdSums(Function &F) {
  if (none_of(F, [](BasicBlock &Block) {
        return Block.getTerminator()->hasMetadata(LLVMContext::MD_loop);
      }))
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!getBooleanLoopAttribute(L, "llvm.loop.vectorize.enable") ||
        !L->getLoopLatch() ||
        (!L->getLoopPreheader() &&
         !InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false)))
      continue;
    for (PHINode &Phi : L->getHeader()->phis())
      if (RecurrenceDescriptor Reduction;
          Phi.getType()->isFloatingPointTy() &&
          RecurrenceDescriptor::isReductionPHI(&Phi, L, Reduction) &&
          Reduction.hasExactFPMath())
        reorderSum(Phi, *L);
  }
}

} // namespace offload::link
