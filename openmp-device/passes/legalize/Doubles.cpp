//===- Doubles.cpp - A module for devices without double ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A driver refuses a whole module if one of its kernels needs what the device
// lacks. So a program with double gets a variant without those kernels, in
// which a variable stands for each; see ompabi::OmittedKernelSuffix.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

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

/// The kernels that use one of \p Reached, themselves or in a callee.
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

void omitKernelsWithDouble(Module &M) {
  SetVector<Value *> WithDouble, DeviceState;
  for (Function &F : M)
    if (!F.isDeclaration() && usesDouble(F))
      WithDouble.insert(&F);
  SetVector<Function *> Omitted = findKernelsReaching(WithDouble);
  // The host can run an omitted region only if the region uses no variable
  // whose value on the device may differ from the host's: one that the host can
  // update, or that a kernel which stays can write.
  auto IsOmitted = [&](Function *F) { return Omitted.contains(F); };
  for (GlobalVariable &Variable : M.globals())
    if (!Variable.isConstant() && Variable.getAddressSpace() != LocalSpace &&
        !Variable.hasAttribute(RuntimeMark) &&
        (!Variable.hasLocalLinkage() ||
         (!Omitted.empty() &&
          !all_of(
              findKernelsReaching({from_range, ArrayRef<Value *>(&Variable)}),
              IsOmitted))))
      DeviceState.insert(&Variable);
  SetVector<Function *> UsingVariables = findKernelsReaching(DeviceState);

  // No region may run without the constructors and destructors. If one of those
  // needs double, all kernels are omitted.
  auto IsConstructorOrDestructor = [](Function *F) {
    return F->getName().starts_with("__omp_rtl_");
  };
  if (any_of(Omitted, IsConstructorOrDestructor))
    for (Function &F : make_filter_range(M, isKernel))
      Omitted.insert(&F);

  for (Function *Kernel : Omitted) {
    if (!IsConstructorOrDestructor(Kernel) &&
        !Kernel->getName().ends_with(ompabi::WideKernelSuffix) &&
        !Kernel->getName().ends_with(ompabi::HeapKernelSuffix)) {
      Constant *Value = ConstantInt::get(Type::getInt32Ty(M.getContext()),
                                         UsingVariables.contains(Kernel));
      new GlobalVariable(M, Value->getType(), true,
                         GlobalValue::ExternalLinkage, Value,
                         Kernel->getName() + ompabi::OmittedKernelSuffix);
    }
    Kernel->eraseFromParent();
  }
}

} // namespace offload::link
