//===- LightParameters.cpp - Pointers that a kernel hardly uses -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel that only delivers a result, such as the sum of a reduction, can
// write it straight to host memory, which saves two copy commands. That is slow
// for many accesses, and wrong for atomics on some devices. So the host does it
// only for the parameters that these passes have cleared.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "IRUtils.h"
#include "OpenMPPasses.h"
#include "TargetKernel.h"

#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Marks a load or store that only one thread of a launch runs. The optimiser
/// drops unknown metadata when it merges or speculates an instruction.
constexpr StringLiteral OneThreadMetadata = "omp.one_thread";

/// A load from host memory takes about a microsecond, so more accesses than
/// this could take longer than the two copies.
constexpr unsigned MaxLightAccesses = 8;

/// Marks the accesses in the code that runs if \p Reduction returns 1, which it
/// does in one thread of the last team.
void markEpilogue(CallInst &Reduction) {
  using namespace PatternMatch;
  auto *Branch = dyn_cast<BranchInst>(Reduction.getParent()->getTerminator());
  BasicBlock *First = nullptr;
  if (!Branch ||
      !match(Branch, m_Br(m_SpecificICmp(ICmpInst::ICMP_EQ,
                                         m_Specific(&Reduction), m_One()),
                          m_BasicBlock(First), m_BasicBlock())) ||
      !First->getSinglePredecessor())
    return;
  SmallVector<BasicBlock *> Epilogue;
  DominatorTree(*Reduction.getFunction()).getDescendants(First, Epilogue);
  for (BasicBlock *Block : Epilogue)
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        I.setMetadata(OneThreadMetadata, MDNode::get(I.getContext(), {}));
}

/// Whether the \p Environment of a kernel allows only one thread in a team.
bool hasSerialTeams(const GlobalVariable &Environment) {
  return Environment.getInitializer()
      ->getAggregateElement(0U)
      ->getAggregateElement(TargetKernel::MaxThreads)
      ->isOneValue();
}

/// Counts the accesses through \p Parameter. Returns nothing if one is atomic
/// or may run more than once in a launch, or if the pointer escapes.
std::optional<unsigned> countAccesses(Argument &Parameter, bool HasOneThread,
                                      const CycleInfo &Loops) {
  unsigned Count = 0;
  SmallVector<Value *> Pointers = {&Parameter};
  while (!Pointers.empty())
    for (Use &U : Pointers.pop_back_val()->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(I)) {
        Pointers.push_back(I);
        continue;
      }
      bool IsAddress =
          isa<LoadInst>(I) ||
          (isa<StoreInst>(I) &&
           U.getOperandNo() == StoreInst::getPointerOperandIndex());
      if (!IsAddress || I->isAtomic() || I->isVolatile() ||
          getLoadStoreType(I)->isAggregateType() ||
          Loops.getCycle(I->getParent()) ||
          !(HasOneThread || I->hasMetadata(OneThreadMetadata)))
        return std::nullopt;
      ++Count;
    }
  return Count;
}

uint64_t findLightParameters(Function &Kernel, bool HasOneThread) {
  CycleInfo Loops;
  Loops.compute(Kernel);
  uint64_t Light = 0;
  unsigned Accesses = 0;
  for (Argument &Parameter : Kernel.args()) {
    // The first parameter is the launch environment.
    unsigned Index = Parameter.getArgNo();
    if (Index == 0 || Index >= 64 || !Parameter.getType()->isPointerTy())
      continue;
    if (std::optional<unsigned> Count =
            countAccesses(Parameter, HasOneThread, Loops)) {
      Light |= 1ULL << Index;
      Accesses += *Count;
    }
  }
  return Accesses <= MaxLightAccesses ? Light : 0;
}

} // namespace

/// Marks the accesses with which a reduction across teams delivers its result.
void markReductionResults(Module &M) {
  for (CallInst *Call : callsOf(M, "__kmpc_nvptx_teams_reduce_nowait_v2"))
    markEpilogue(*Call);
}

/// Tells the host of each kernel's light parameters, and removes the marks. See
/// ompabi::LightParametersSuffix.
void noteLightParameters(Module &M) {
  for (Function &Kernel : M) {
    GlobalVariable *Environment = M.getNamedGlobal(
        (Kernel.getName() + ompabi::KernelEnvironmentSuffix).str());
    if (!Environment || !Environment->hasInitializer() ||
        Kernel.isDeclaration())
      continue;
    uint64_t Light = findLightParameters(Kernel, /*HasOneThread=*/false);
    // Only the launch knows the number of teams.
    if (hasSerialTeams(*Environment))
      if (uint64_t Alone = findLightParameters(Kernel, /*HasOneThread=*/true);
          Alone & ~Light)
        Light = Alone | 1;
    if (Light) {
      Constant *Mask =
          ConstantInt::get(Type::getInt64Ty(M.getContext()), Light);
      new GlobalVariable(M, Mask->getType(), true, GlobalValue::ExternalLinkage,
                         Mask,
                         Kernel.getName() + ompabi::LightParametersSuffix);
    }
  }
  unsigned Mark = M.getMDKindID(OneThreadMetadata);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.setMetadata(Mark, nullptr);
}

} // namespace offload::link
