//===- Loops.cpp - Takes overhead out of clang's loops --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpenMPPasses.h"
#include "Regions.h"
#include "TargetKernel.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// Arguments of __kmpc_for_static_init and __kmpc_distribute_static_init.
enum { ScheduleArg = 2, LowerArg = 4, UpperArg, StrideArg, ChunkArg = 8 };

/// Whether \p Start begins a loop with `schedule(static, 1)`, which is clang's
/// choice for a combined construct on a GPU.
bool hasChunksOfOne(const CallInst &Start) {
  auto Chunked = uint64_t(omp::OMPScheduleType::UnorderedStaticChunked);
  return match(Start.getArgOperand(ScheduleArg), m_SpecificInt(Chunked)) &&
         match(Start.getArgOperand(ChunkArg), m_One());
}

/// The store that adds the variable \p Stride to the variable \p Bound, or
/// null.
StoreInst *findStep(Value *Bound, Value *Stride) {
  for (User *U : Bound->users())
    if (match(U, m_Store(m_Add(m_Load(m_Specific(Bound)),
                               m_Load(m_Specific(Stride))),
                         m_Specific(Bound))))
      return cast<StoreInst>(U);
  return nullptr;
}

/// Makes the loop \p Chunk run its body exactly once. clang enters the loop
/// only if its condition holds.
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

/// Without a `dist_schedule`, clang asks for chunks of the team's size, and
/// starts a parallel region for each chunk. No program can write that chunk
/// size itself, so it shows that the schedule is ours to choose. \p Outlined is
/// the kernel's only region if that has all threads, or else null.
void chooseDistribution(Function &Kernel, Function *Outlined) {
  auto Choose = [](CallInst *Loop, omphooks::Distribution How) {
    Loop->setArgOperand(
        ScheduleArg,
        ConstantInt::get(Loop->getArgOperand(ScheduleArg)->getType(), How));
  };
  for (CallInst *Outer : callsIn(Kernel, "__kmpc_distribute_static_init")) {
    Value *Size = Outer->getArgOperand(ChunkArg);
    if (auto *Cast = dyn_cast<CastInst>(Size))
      Size = Cast->getOperand(0);
    if (!isCallTo(Size, "__kmpc_get_hardware_num_threads_in_block"))
      continue;
    Choose(Outer, omphooks::TeamBlocks);
    if (!Outlined)
      continue;
    SmallVector<CallInst *> Inner =
        callsIn(*Outlined, "__kmpc_for_static_init");
    if (Inner.size() == 1 && hasChunksOfOne(*Inner[0])) {
      Choose(Outer, omphooks::Interleaved);
      Choose(Inner[0], omphooks::Interleaved);
    }
  }
}

} // namespace

// clang writes a loop over chunks around a loop over a chunk's iterations. With
// chunks of 1 the inner loop runs once, which LLVM cannot tell.
void flattenChunkLoops(Module &M) {
  for (StringRef Type : {"4", "4u", "8", "8u"})
    for (CallInst *Start : callsOf(M, "__kmpc_for_static_init_" + Type.str())) {
      auto StepOf = [&](unsigned Bound) {
        return findStep(Start->getArgOperand(Bound),
                        Start->getArgOperand(StrideArg));
      };
      StoreInst *NextLower = StepOf(LowerArg), *NextUpper = StepOf(UpperArg);
      if (!hasChunksOfOne(*Start) || !NextLower || !NextUpper ||
          NextLower->getParent() != NextUpper->getParent())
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

void distributeLoops(Module &M) {
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    SmallVector<CallInst *> Regions = Kernel.getRegions();
    chooseDistribution(Kernel.getFunction(),
                       Regions.size() == 1 &&
                               !Kernel.has(omphooks::PartialTeams)
                           ? outlinedOf(*Regions[0]->getCalledFunction())
                           : nullptr);
  }
}

} // namespace offload::link
