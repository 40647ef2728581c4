//===- DynamicLocals.cpp - Variable-length arrays and alloca --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A SPIR-V variable has a fixed size. Intel's extension for other sizes
// overflows its stack without an error, and no other driver has it. So each
// thread keeps such locals on a stack of the runtime's, which starts in private
// memory and goes on in the heap. runtime/DynamicLocals.cpp implements it.
//
//===----------------------------------------------------------------------===//

#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "TargetKernel.h"
#include "Uses.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The length of an array may turn out to be a constant. Up to this many bytes,
/// the array is then an ordinary variable.
constexpr uint64_t MaxFixedArrayBytes = 64 << 10;

/// Whether \p Local may lie in its thread's private memory, which no other
/// thread can read, and which has no atomics.
bool mayBePrivate(AllocaInst &Local) {
  Function &F = *Local.getFunction();
  bool InTeamsSerialCode =
      getTraits(F) & omphooks::Generic &&
      any_of(make_pointer_range(instructions(F)), isRegionCall);
  return !Local.hasMetadata(SharedMetadata) &&
         !(InTeamsSerialCode &&
           PointerMayBeCaptured(&Local, /*ReturnCaptures=*/true)) &&
         !anyUse(&Local, [](Use &U) {
           return cast<Instruction>(U.getUser())->isAtomic();
         });
}

bool isDynamic(AllocaInst &Local) {
  // In a guarded kernel, all threads would allocate what only one uses.
  if (Local.isStaticAlloca())
    return Local.isArrayAllocation() &&
           *Local.getAllocationSize(Local.getDataLayout()) >
               MaxFixedArrayBytes &&
           !(getTraits(*Local.getFunction()) & omphooks::Guarded);
  // One object outside the entry block is a variable, which the SPIR-V writer
  // places. Only C's alloca, which counts bytes, must be new in each iteration.
  return Local.isArrayAllocation() ||
         Local.getAllocatedType()->isIntegerTy(8) || !mayBePrivate(Local);
}

void pushLocal(AllocaInst &Local) {
  for (User *U : make_early_inc_range(Local.users()))
    if (isa<LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
  if (Local.use_empty())
    return replace(Local, nullptr);
  IRBuilder<> B(&Local);
  Value *Size =
      B.CreateMul(B.CreateZExtOrTrunc(Local.getArraySize(), B.getInt64Ty()),
                  B.getInt64(Local.getDataLayout().getTypeAllocSize(
                      Local.getAllocatedType())));
  replace(Local, callHook(B, "push_dynamic",
                          {Size, B.getInt64(Local.getAlign().value()),
                           B.getInt32(mayBePrivate(Local))}));
}

/// Has the stack's marks, and the returns of \p F, free the dynamic locals.
void popLocals(Function &F, Value *AtEntry) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    IRBuilder<> B(&I);
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (isa<ReturnInst>(I)) {
      callHook(B, "pop_dynamic", AtEntry);
    } else if (Call && Call->getIntrinsicID() == Intrinsic::stacksave) {
      replace(I, B.CreateIntToPtr(callHook(B, "mark_dynamic"), I.getType()));
    } else if (Call && Call->getIntrinsicID() == Intrinsic::stackrestore) {
      callHook(B, "pop_dynamic",
               B.CreatePtrToInt(Call->getArgOperand(0), B.getInt64Ty()));
      I.eraseFromParent();
    }
  }
}

} // namespace

void lowerDynamicLocals(Function &F) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && isDynamic(*Local))
      Locals.push_back(Local);
  if (Locals.empty())
    return;

  IRBuilder<> B(&F.getEntryBlock().front());
  Value *AtEntry = callHook(B, "mark_dynamic");
  for (AllocaInst *Local : Locals)
    pushLocal(*Local);
  popLocals(F, AtEntry);
  gatherVariables(F);
}

} // namespace offload::link
