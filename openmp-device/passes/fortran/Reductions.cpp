//===- Reductions.cpp - Mends flang's reductions of arrays ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A reduction calls the runtime, and then the one thread that gets the result 1
// combines its copy with the original. The mend "array-reductions" of HLFIR has
// done the first half of the work here.
//
//===----------------------------------------------------------------------===//

#include "FortranABI.h"
#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using ompabi::fortran::VariableReductionMark;

namespace offload::link {
namespace {

/// The bytes of the arrays that the shuffle function \p Helper exchanges. It
/// has a variable for each of them.
uint64_t sumArraySizes(Function &Helper) {
  uint64_t Size = 0;
  for (Instruction &I : instructions(Helper))
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && Variable->getAllocatedType()->isArrayTy() &&
        !Variable->getAllocatedType()->getArrayElementType()->isPointerTy())
      Size +=
          Helper.getDataLayout().getTypeAllocSize(Variable->getAllocatedType());
  return Size;
}

/// The bytes of a team's record, which \p Store writes to an array of them.
uint64_t getRecordSize(Function &Store) {
  for (Instruction &I : instructions(Store))
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
      if (auto *Record = dyn_cast<StructType>(Address->getSourceElementType());
          Record && Record->hasName() &&
          Record->getName().starts_with("struct._globalized_locals_ty"))
        return Store.getDataLayout().getTypeAllocSize(Record);
  return 0;
}

/// Raises the size of a team's record in each kernel that leads to \p F.
void raiseRecordSize(Function &F, uint64_t Size) {
  constexpr unsigned ReductionDataSize = 7;
  for (CallInst *Start : callsIn(F, "__kmpc_target_init")) {
    auto *Environment =
        cast<GlobalVariable>(Start->getArgOperand(0)->stripPointerCasts());
    Constant *Fields = Environment->getInitializer();
    auto *Old =
        cast<ConstantInt>(Fields->getAggregateElement(0U)->getAggregateElement(
            ReductionDataSize));
    Environment->setInitializer(ConstantFoldInsertValueInstruction(
        Fields,
        ConstantInt::get(Old->getType(), std::max(Old->getZExtValue(), Size)),
        {0, ReductionDataSize}));
  }
  // The functions between a kernel and its `teams` are those of constructs.
  if (F.hasLocalLinkage())
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallInst>(U))
        raiseRecordSize(*Call->getFunction(), Size);
}

/// If \p Reduce has an array of a variable size, has every thread combine its
/// copy with the original, in a critical section.
bool combineInTurns(CallInst &Reduce) {
  Module &M = *Reduce.getModule();
  auto *Choice = cast<BranchInst>(Reduce.getParent()->getTerminator());
  BasicBlock *Combine = Choice->getSuccessor(0),
             *Done = Choice->getSuccessor(1);
  DominatorTree Dominators(*Reduce.getFunction());
  if (none_of(callsIn(*Reduce.getFunction(), VariableReductionMark),
              [&](CallInst *Mark) {
                return Dominators.dominates(Combine, Mark->getParent());
              }))
    return false;

  IRBuilder<> B(&*Combine->getFirstInsertionPt());
  auto *Lock = cast<GlobalVariable>(M.getOrInsertGlobal(
      ".gomp_critical_user_.reduction.var", ArrayType::get(B.getInt32Ty(), 8)));
  Lock->setInitializer(Constant::getNullValue(Lock->getValueType()));
  Lock->setLinkage(GlobalValue::CommonLinkage);
  Lock->setAlignment(Align(8));
  auto Call = [&](StringRef Name) {
    B.CreateCall(M.getOrInsertFunction(Name, B.getVoidTy(), B.getPtrTy(),
                                       B.getInt32Ty(), B.getPtrTy()),
                 {Reduce.getArgOperand(0), B.getInt32(0), Lock});
  };
  Call("__kmpc_critical");
  for (BasicBlock *Last : to_vector(predecessors(Done)))
    if (Last != Reduce.getParent()) {
      B.SetInsertPoint(SplitEdge(Last, Done)->getTerminator());
      Call("__kmpc_end_critical");
    }
  replace(Reduce, B.getInt32(1));
  return true;
}

} // namespace

/// flang counts an array as the 8 bytes of its address, both in the call and in
/// the size of a team's record.
void mendArrayReductions(Module &M) {
  for (bool OfTeams : {false, true})
    for (CallInst *Reduce :
         callsOf(M, OfTeams ? "__kmpc_nvptx_teams_reduce_nowait_v2"
                            : "__kmpc_nvptx_parallel_reduce_nowait_v2")) {
      if (combineInTurns(*Reduce))
        continue;
      // The arguments are the size, the list, and then the helpers.
      unsigned SizeArg = OfTeams ? 3 : 1;
      auto GetHelper = [&](unsigned Index) -> Function & {
        return *cast<Function>(Reduce->getArgOperand(SizeArg + 2 + Index));
      };
      auto *Size = cast<ConstantInt>(Reduce->getArgOperand(SizeArg));
      Reduce->setArgOperand(
          SizeArg,
          ConstantInt::get(Size->getType(),
                           Size->getZExtValue() + sumArraySizes(GetHelper(0))));
      if (OfTeams)
        raiseRecordSize(*Reduce->getFunction(), getRecordSize(GetHelper(2)));
    }
  for (CallInst *Mark : callsOf(M, VariableReductionMark))
    Mark->eraseFromParent();
}

} // namespace offload::link
