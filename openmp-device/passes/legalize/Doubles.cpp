//===- Doubles.cpp - A module for devices without double ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A driver refuses a whole module if one of its kernels needs what the device
// lacks.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "Lowering.h"
#include "Steps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offload::link {
namespace {

bool holdsDouble(Type *T) {
  return T->isDoubleTy() || any_of(T->subtypes(), holdsDouble);
}

bool usesDouble(const Function &F) {
  return holdsDouble(F.getFunctionType()) ||
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Local = dyn_cast<AllocaInst>(&I);
           return holdsDouble(Local ? Local->getAllocatedType()
                                    : I.getType()) ||
                  any_of(I.operand_values(), [](const Value *Operand) {
                    return holdsDouble(Operand->getType());
                  });
         });
}

/// The kernels whose code leads to one of \p Reached.
SetVector<Function *> findKernelsReaching(SetVector<Value *> Reached) {
  SetVector<Function *> Kernels;
  for (size_t I = 0; I < Reached.size(); ++I) {
    if (auto *F = dyn_cast<Function>(Reached[I]); F && isKernel(*F))
      Kernels.insert(F);
    for (User *U : Reached[I]->users())
      Reached.insert(isa<Instruction>(U) ? cast<Instruction>(U)->getFunction()
                                         : U);
  }
  return Kernels;
}

} // namespace

SmallVector<std::string> omitKernelsWithDouble(Module &M) {
  SetVector<Value *> WithDouble, OfTheProgram;
  for (Function &F : M)
    if (!F.isDeclaration() && usesDouble(F))
      WithDouble.insert(&F);
  SetVector<Function *> Omitted = findKernelsReaching(WithDouble);
  // The host's copy of these may differ from the device's.
  auto IsOmitted = [&](Function *F) { return Omitted.contains(F); };
  for (GlobalVariable &Variable : M.globals())
    if (!Variable.isConstant() && Variable.getAddressSpace() != LocalSpace &&
        !Variable.hasAttribute(omplower::RuntimeMark) &&
        (!Variable.hasLocalLinkage() ||
         (!Omitted.empty() &&
          !all_of(
              findKernelsReaching({from_range, ArrayRef<Value *>(&Variable)}),
              IsOmitted))))
      OfTheProgram.insert(&Variable);
  SetVector<Function *> UsingVariables = findKernelsReaching(OfTheProgram);

  // No region may run without the constructors and destructors.
  auto IsOwn = [](Function *F) {
    return F->getName().starts_with("__omp_rtl_");
  };
  if (any_of(Omitted, IsOwn))
    for (Function &F : make_filter_range(M, isKernel))
      Omitted.insert(&F);

  SmallVector<std::string> Regions;
  for (Function *Kernel : Omitted) {
    if (!IsOwn(Kernel) &&
        !Kernel->getName().ends_with(ompabi::WideKernelSuffix)) {
      Regions.push_back(describe(*Kernel));
      Constant *Value = ConstantInt::get(Type::getInt32Ty(M.getContext()),
                                         UsingVariables.contains(Kernel));
      new GlobalVariable(M, Value->getType(), true,
                         GlobalValue::ExternalLinkage, Value,
                         Kernel->getName() + ompabi::OmittedKernelSuffix);
    }
    Kernel->eraseFromParent();
  }
  return Regions;
}

} // namespace offload::link
