//===- ResumableKernel.cpp - A kernel that can stop and resume ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ResumableKernel.h"
#include "IRUtils.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {

ResumableKernel::ResumableKernel(Function &Kernel, ArrayRef<CallInst *> Stops)
    : Entry(&Kernel.getEntryBlock()), Kernel(Kernel) {
  assert(
      all_of(Stops,
             [&](CallInst *Stop) { return Stop->getFunction() == &Kernel; }) &&
      "a stop must be in the kernel's own body");
  BasicBlock *Body = Entry->splitBasicBlock(Entry->begin(), "body");
  for (Instruction &I : make_early_inc_range(*Body))
    if (isa<AllocaInst>(I))
      I.moveBefore(Entry->getTerminator()->getIterator());
  Targets.push_back(Body);
  for (CallInst *Stop : Stops)
    Targets.push_back(
        Stop->getParent()->splitBasicBlock(Stop->getNextNode(), "resume"));
  demoteValues();
  for (CallInst *Stop : Stops)
    Stop->getParent()->getTerminator()->eraseFromParent();
  for (BasicBlock &Block : Kernel)
    if (isa_and_nonnull<ReturnInst>(Block.getTerminator()))
      Ends.push_back(&Block);
  for (BasicBlock *End : Ends)
    End->getTerminator()->eraseFromParent();

  Entry->getTerminator()->eraseFromParent();
  IRBuilder<> B(Entry);
  Place = B.CreateAlloca(B.getInt32Ty(), nullptr, "place");
  B.CreateStore(B.getInt32(0), Place);
}

ResumableKernel::~ResumableKernel() {
  assert(
      all_of(Kernel, [](BasicBlock &Block) { return Block.getTerminator(); }) &&
      "a block was left without a terminator");
  removeUnreachableBlocks(Kernel);
  promoteLocals(Kernel);
}

void ResumableKernel::resume(IRBuilderBase &B) const {
  SwitchInst *Switch = B.CreateSwitch(getPlace(B), Targets.front());
  for (auto [Number, Target] : drop_begin(enumerate(Targets)))
    Switch->addCase(B.getInt32(Number), Target);
}

void ResumableKernel::demoteValues() {
  auto Point = Entry->begin();
  SmallVector<Instruction *> Values;
  for (Instruction &I : instructions(Kernel))
    if (I.getParent() != Entry && I.isUsedOutsideOfBlock(I.getParent()))
      Values.push_back(&I);
  // Phis can stay, because no edge into their blocks changes.
  for (Instruction *I : Values)
    DemoteRegToStack(*I, false, Point);
}

} // namespace offload::link
