//===- Reductions.cpp - Mends and inlines clang's reduction helpers -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For each reduction, clang writes helper functions `_omp_reduction_*` that
// shuffle, copy and combine its values, and passes them to the runtime.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "OpenMPPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Maps a size in bytes to an alignment that each reduced value of that size
/// is sure to have. An unknown size maps to 1.
using AlignmentMap = SmallDenseMap<uint64_t, Align>;

/// A helper gets untyped pointers, so the values' types show only in its own
/// variables and in the members of the teams' records.
AlignmentMap findAlignments(Function &Helper) {
  const DataLayout &Layout = Helper.getDataLayout();
  AlignmentMap BySize;
  for (Instruction &I : instructions(Helper)) {
    Type *Held = nullptr;
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Held = Variable->getAllocatedType();
    else if (auto *Member = dyn_cast<GetElementPtrInst>(&I))
      Held = Member->getResultElementType();
    if (!Held)
      continue;
    Align Own = Layout.getABITypeAlign(Held);
    Align &Least =
        BySize.try_emplace(Layout.getTypeAllocSize(Held), Own).first->second;
    Least = std::min(Least, Own);
  }
  return BySize;
}

/// clang shuffles a value in pieces of 8, 4, 2 and 1 bytes. It stores 4 bytes
/// for the two smallest pieces, and assumes that each is aligned to its size.
void mendShuffle(CallInst &Shuffle, const AlignmentMap &Alignments) {
  Value *Piece = Shuffle.getArgOperand(0);
  if (auto *Widened = dyn_cast<SExtInst>(Piece))
    Piece = Widened->getOperand(0);
  auto *Load = dyn_cast<LoadInst>(Piece);
  auto *Store =
      Shuffle.hasOneUse() ? dyn_cast<StoreInst>(Shuffle.user_back()) : nullptr;
  if (!Load || !Store)
    return;
  Store->setOperand(0,
                    IRBuilder<>(Store).CreateTrunc(&Shuffle, Load->getType()));
  // The pieces are stored to a variable of the whole value's type.
  SmallVector<const Value *> Copies;
  getUnderlyingObjects(Store->getPointerOperand(), Copies, nullptr, 0);
  Align Known;
  if (const auto *Copy = dyn_cast<AllocaInst>(Copies.front()))
    Known = Alignments.lookup(
        Shuffle.getDataLayout().getTypeAllocSize(Copy->getAllocatedType()));
  Load->setAlignment(std::min(Load->getAlign(), Known));
  Store->setAlignment(Load->getAlign());
}

/// clang copies a struct as if it had its preferred alignment, which is 8 even
/// for three bytes.
void mendCopy(MemCpyInst &Copy, const AlignmentMap &Alignments) {
  auto *Size = dyn_cast<ConstantInt>(Copy.getLength());
  Align Known = Size ? Alignments.lookup(Size->getZExtValue()) : Align();
  Copy.setDestAlignment(std::min(Copy.getDestAlign().valueOrOne(), Known));
  Copy.setSourceAlignment(std::min(Copy.getSourceAlign().valueOrOne(), Known));
}

} // namespace

/// Corrects the sizes and alignments with which the helpers access values. An
/// NVIDIA GPU traps on an access that is less aligned than it claims.
void mendReductions(Module &M) {
  for (Function &Helper : M) {
    if (!Helper.getName().starts_with("_omp_reduction_"))
      continue;
    AlignmentMap Alignments = findAlignments(Helper);
    for (CallInst *Shuffle : callsIn(Helper, "__kmpc_shuffle_int"))
      mendShuffle(*Shuffle, Alignments);
    for (Instruction &I : instructions(Helper))
      if (auto *Copy = dyn_cast<MemCpyInst>(&I))
        mendCopy(*Copy, Alignments);
  }
}

/// Gives each reduction a copy of the runtime's function that calls the helpers
/// directly. The copy's name starts with the original's, by which
/// omp-choose-mode still knows it.
void specializeReductions(Module &M) {
  for (StringRef Name : {"__kmpc_nvptx_parallel_reduce_nowait_v2",
                         "__kmpc_nvptx_teams_reduce_nowait_v2"})
    for (CallInst *Call : callsOf(M, Name)) {
      Function *Generic = Call->getCalledFunction();
      assert(!Generic->isDeclaration() && "the runtime is not linked");
      ValueToValueMapTy Helpers;
      SmallVector<Value *> Others;
      for (auto [Parameter, Argument] : zip(Generic->args(), Call->args())) {
        if (isa<Function>(Argument->stripPointerCasts()))
          Helpers[&Parameter] = Argument->stripPointerCasts();
        else
          Others.push_back(Argument);
      }
      CallInst *Direct =
          IRBuilder<>(Call).CreateCall(CloneFunction(Generic, Helpers), Others);
      Direct->setCallingConv(Call->getCallingConv());
      replace(*Call, Direct);
    }
}

} // namespace offload::link
