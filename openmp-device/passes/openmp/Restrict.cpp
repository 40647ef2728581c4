//===- Restrict.cpp - Carries `restrict` to the optimisers ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The front end marks a kernel's parameter if it is a `restrict` pointer on
// which no other parameter is based. LLVM's `noalias` promises more than that,
// and only the whole kernel shows whether the rest is true.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"
#include "Uses.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The functions with an instruction for which \p Matches holds, and their
/// callers.
FunctionSet findFunctionsWith(Module &M,
                              function_ref<bool(Instruction &)> Matches) {
  FunctionSet Found;
  for (Function &F : M)
    if (any_of(instructions(F), Matches))
      Found.insert(&F);
  return withCallers(std::move(Found));
}

/// Whether \p I gives the program a pointer of unknown origin. The host may
/// have derived it from a `restrict` pointer.
bool forgesPointer(Instruction &I) {
  if (I.getFunction()->hasFnAttribute(RuntimeMark))
    return false;
  return I.getType()->isPtrOrPtrVectorTy() &&
         !isa<AllocaInst, GetElementPtrInst, AddrSpaceCastInst, PHINode,
              SelectInst, FreezeInst>(I) &&
         (!calleeOf(&I) || isRuntimeCode(I));
}

/// Whether \p I may order this thread's accesses with another thread's.
bool synchronizes(Instruction &I) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return !I.use_empty() || Update->getOrdering() != AtomicOrdering::Monotonic;
  Function *Callee = calleeOf(&I);
  return I.isAtomic() || I.isVolatile() ||
         (Callee && Callee->isDeclaration() && Callee->isConvergent());
}

bool isOnlyRead(Argument &Parameter) {
  return !anyUse(&Parameter, [](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    return !onlyReads(U) || I->isAtomic() || I->isVolatile();
  });
}

/// The type in which a kernel's body takes \p Parameter. The writer passes an
/// `int` more cheaply if it sees the truncation in the kernel itself.
Type *getPassedType(Argument &Parameter) {
  return comesAsPair(Parameter) ? Type::getInt32Ty(Parameter.getContext())
                                : Parameter.getType();
}

void moveBodyOut(Function &Kernel) {
  SmallVector<Argument *> Used;
  SmallVector<Type *> Types;
  for (Argument &Parameter : Kernel.args())
    if (!Parameter.use_empty()) {
      Used.push_back(&Parameter);
      Types.push_back(getPassedType(Parameter));
    }
  Function *Body =
      Function::Create(FunctionType::get(Kernel.getReturnType(), Types, false),
                       GlobalValue::InternalLinkage, Kernel.getName() + ".body",
                       Kernel.getParent());
  Body->addFnAttr(KernelBodyAttribute);
  Body->splice(Body->end(), &Kernel);

  IRBuilder<> B(BasicBlock::Create(Kernel.getContext(), "", &Kernel));
  IRBuilder<> Inside(Kernel.getContext());
  Inside.SetInsertPointPastAllocas(Body);
  SmallVector<Value *> Arguments;
  for (auto [Outer, Inner] : zip_equal(Used, Body->args())) {
    if (Outer->hasNoAliasAttr()) {
      Inner.addAttr(Attribute::NoAlias);
      if (Outer->onlyReadsMemory())
        Inner.addAttr(Attribute::ReadOnly);
    }
    Outer->replaceAllUsesWith(Inside.CreateZExt(&Inner, Outer->getType()));
    Arguments.push_back(B.CreateTrunc(Outer, Inner.getType()));
  }
  B.CreateCall(Body, Arguments);
  B.CreateRetVoid();
}

bool isRestrict(const Argument &Parameter) {
  return Parameter.getParent()->getAttributes().hasParamAttr(
      Parameter.getArgNo(), ompabi::RestrictAttribute);
}

} // namespace

/// `noalias` says that no other pointer reaches the same memory, and that no
/// other thread writes to it, not even across a barrier. So the kernel may have
/// no pointers of unknown origin, and may not both write and synchronise.
void applyRestrict(Module &M) {
  SmallVector<Argument *> Marked;
  for (Function &Kernel : make_filter_range(M, isKernel))
    for (Argument &Parameter : make_filter_range(Kernel.args(), isRestrict))
      Marked.push_back(&Parameter);
  if (Marked.empty())
    return;

  FunctionSet Forging = findFunctionsWith(M, forgesPointer);
  FunctionSet Synchronizing = findFunctionsWith(M, synchronizes);
  for (Argument *Parameter : Marked) {
    Function *Kernel = Parameter->getParent();
    bool IsRead = isOnlyRead(*Parameter);
    if (Forging.contains(Kernel) || (!IsRead && Synchronizing.contains(Kernel)))
      continue;
    Parameter->addAttr(Attribute::NoAlias);
    if (IsRead) {
      // An unused parameter may have one of these, which exclude `readonly`.
      Parameter->removeAttr(Attribute::ReadNone);
      Parameter->removeAttr(Attribute::WriteOnly);
      Parameter->addAttr(Attribute::ReadOnly);
    }
  }
}

/// In SPIR-V a kernel takes its pointers as integers, which cannot be NoAlias.
/// So the kernel calls a function that takes pointers, and the driver inlines
/// that function with all that its parameters promise.
void exportRestrict(Module &M) {
  for (Function &Kernel : make_filter_range(M, isKernel))
    if (any_of(Kernel.args(), [](Argument &Parameter) {
          return isRestrict(Parameter) && Parameter.hasNoAliasAttr();
        }))
      moveBodyOut(Kernel);
}

} // namespace offload::link
