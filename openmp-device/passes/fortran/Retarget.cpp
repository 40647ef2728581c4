//===- Retarget.cpp - From flang's GPU to spirv64-intel -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang cannot compile for SPIR-V, so offload-fc has it compile for an NVIDIA
// GPU. Little in that IR is particular to the GPU, as long as no pass of LLVM
// has run on it.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/IR/ConstantFold.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Gives a kernel without `thread_limit` the bound that clang gives it, by
/// which the link step knows that the size of a team is its to choose. If a
/// clause has flang's number, the host still passes that with each launch.
void useClangsThreadLimit(GlobalVariable &Environment) {
  constexpr unsigned MaxThreads = 4, FlangsLimit = 128, ClangsLimit = 256;
  Constant *Fields = Environment.getInitializer();
  auto *Limit = cast<ConstantInt>(
      Fields->getAggregateElement(0U)->getAggregateElement(MaxThreads));
  if (Limit->equalsInt(FlangsLimit))
    Environment.setInitializer(ConstantFoldInsertValueInstruction(
        Fields, ConstantInt::get(Limit->getType(), ClangsLimit),
        {0, MaxThreads}));
}

/// flang writes a list of used symbols for each kernel, under names that LLVM
/// does not know. The lists mostly hold variables that no runtime of ours
/// reads.
void mergeUsedLists(Module &M) {
  SmallVector<GlobalValue *> Used;
  for (GlobalVariable &List : make_early_inc_range(M.globals())) {
    if (!List.getName().starts_with("llvm.compiler.used"))
      continue;
    for (Value *Entry : List.getInitializer()->operand_values())
      Used.push_back(cast<GlobalValue>(Entry->stripPointerCasts()));
    List.eraseFromParent();
  }
  erase_if(Used, [](GlobalValue *Symbol) {
    return Symbol->getName().ends_with("_exec_mode");
  });
  appendToCompilerUsed(M, Used);
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    Variable.removeDeadConstantUsers();
    if (Variable.getName().starts_with("__omp_offloading_") &&
        Variable.getName().ends_with("_exec_mode") && Variable.use_empty())
      Variable.eraseFromParent();
  }
}

} // namespace

/// Leaves the data layout to omp-flatten-pointers.
void retargetFortran(Module &M) {
  M.setTargetTriple(Triple("spirv64-intel"));
  mergeUsedLists(M);
  for (Function &F : M)
    if (F.getCallingConv() == CallingConv::PTX_Kernel)
      F.setCallingConv(CallingConv::SPIR_KERNEL);
  for (CallInst *Start : callsOf(M, "__kmpc_target_init"))
    useClangsThreadLimit(
        *cast<GlobalVariable>(Start->getArgOperand(0)->stripPointerCasts()));
}

} // namespace offload::link
