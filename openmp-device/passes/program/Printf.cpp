//===- Printf.cpp - Hands printf's arguments to the runtime ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceABI.h"
#include "Lowering.h"
#include "Steps.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {

/// Takes back the promotion of a float to double, which a device may lack.
static Value *toPrintedWord(IRBuilderBase &B, Value *V) {
  Value *Narrow = nullptr;
  if (match(V, m_FPExt(m_Value(Narrow)))) {
    Value *Bits =
        B.CreateBitCast(B.CreateFPExt(Narrow, B.getFloatTy()), B.getInt32Ty());
    return B.CreateOr(B.CreateZExt(Bits, B.getInt64Ty()), ompabi::BoxedFloat);
  }
  if (V->getType()->isIntegerTy())
    return B.CreateZExtOrTrunc(V, B.getInt64Ty());
  return V->getType()->isDoubleTy() ? B.CreateBitCast(V, B.getInt64Ty()) : V;
}

void lowerPrintf(Module &M) {
  for (CallInst *Call : collect<CallInst>(M)) {
    auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
    if (!Callee || !Callee->isDeclarationForLinker())
      continue;
    // _FORTIFY_SOURCE's form has a level before the format.
    unsigned Format = Callee->getName() == "__printf_chk";
    if ((!Format && Callee->getName() != "printf") ||
        Call->arg_size() <= Format)
      continue;
    Function &Caller = *Call->getFunction();
    if (!Caller.hasFnAttribute(omplower::RuntimeMark) &&
        !all_of(Call->users(),
                [](User *U) { return match(U, m_ICmp(m_Value(), m_Zero())); }))
      WithColor::warning(errs(), "spirv-link")
          << describe(Caller)
          << " uses the result of printf, which on the device is 0 for "
             "success and does not count characters\n";

    IRBuilder<> B(&Caller.getEntryBlock().front());
    Value *Words =
        B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Call->arg_size()));
    B.SetInsertPoint(Call);
    for (auto [Index, V] : enumerate(drop_begin(Call->args(), Format + 1)))
      B.CreateStore(toPrintedWord(B, V),
                    B.CreateConstGEP1_64(B.getInt64Ty(), Words, Index));
    replace(*Call, B.CreateCall(M.getFunction("__omp_printf"),
                                {Call->getArgOperand(Format), Words}));
  }
}

} // namespace offload::link
