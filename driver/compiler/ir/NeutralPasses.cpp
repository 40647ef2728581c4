//===- NeutralPasses.cpp - Passes that suit every back end ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralPasses.h"

#include "DeviceLibraryBitcode.h"
#include "Modules.h"
#include "Reachability.h"
#include "SPIRVModule.h"
#include "Symbols.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace zep::compiler {

void markFP64(Module &M) {
  auto IsDouble = [](const Value *V) {
    return V->getType()->getScalarType()->isDoubleTy();
  };
  for (Function &F : M)
    if (any_of(instructions(F), [&](const Instruction &I) {
          return !isa<LoadInst, StoreInst, FPExtInst>(I) &&
                 (IsDouble(&I) || any_of(I.operand_values(), IsDouble));
        }))
      F.addFnAttr(FP64Attribute);
}

void markAddressSlots(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (StringRef(getSourceName(Variable))
            .starts_with(offload::spirv::AddressSlotPrefix)) {
      Variable.setConstant(true);
      Variable.setExternallyInitialized(true);
    }
}

Error linkDeviceLibrary(Module &M) {
  if (none_of(M, [](Function &F) {
        return F.isDeclaration() && F.getName().starts_with(LibraryPrefix);
      }))
    return Error::success();
  return linkLibrary(
      M, MemoryBufferRef(getDeviceLibraryBitcode(), "the device library"));
}

void removeUnusedDeclarations(Module &M) {
  for (GlobalValue &Global : make_early_inc_range(M.global_values())) {
    Global.removeDeadConstantUsers();
    if (Global.isDeclaration() && Global.use_empty())
      Global.eraseFromParent();
  }
}

void weakenRestrict(Module &M) {
  Reachability Graph(M);
  auto Synchronizes = [](Constant *C) {
    auto *F = dyn_cast<Function>(C);
    return F && F->isDeclaration() && F->isConvergent();
  };
  for (Function &F : M)
    for (Argument &Parameter : F.args())
      if (Parameter.hasNoAliasAttr() && !Parameter.onlyReadsMemory() &&
          !F.isDeclaration() && any_of(Graph.from(F), Synchronizes))
        Parameter.removeAttr(Attribute::NoAlias);
}

void exportFunctions(Module &M) {
  for (Function &F : M)
    if (F.getName().starts_with(FunctionPrefix) && !F.isDeclaration() &&
        !F.hasLocalLinkage())
      F.addFnAttr(ExportedAttribute);
}

void internalizeProgram(Module &M) {
  auto SetLinkage = [](GlobalValue &Global, bool IsVisible) {
    if (!Global.isDeclaration())
      Global.setLinkage(IsVisible ? GlobalValue::ExternalLinkage
                                  : GlobalValue::InternalLinkage);
  };
  for (Function &F : M)
    SetLinkage(F, isKernel(F) || F.hasFnAttribute(ExportedAttribute));
  for (GlobalVariable &Variable : M.globals())
    SetLinkage(Variable, isVisibleToDriver(Variable));
}

constexpr offload::passes::PassInfo NeutralTable[] = {
#include "Passes.def"
};
const offload::passes::PassLibrary NeutralPasses{
    "The bundled driver's compiler", NeutralTable};

} // namespace zep::compiler
