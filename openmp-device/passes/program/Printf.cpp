//===- Printf.cpp - Hands printf's arguments to the runtime ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "ProgramPasses.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {

/// Converts an argument to 8 bytes. C's promotion of a float to double is
/// undone, because the device may lack double; see ompabi::BoxedFloat.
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
    if (!Callee || !Callee->isDeclarationForLinker() ||
        Callee->getName() != "printf" || Call->arg_empty())
      continue;
    Function &Caller = *Call->getFunction();
    if (!Caller.hasFnAttribute(RuntimeMark) &&
        !all_of(Call->users(),
                [](User *U) { return match(U, m_ICmp(m_Value(), m_Zero())); }))
      M.getContext().diagnose(DiagnosticInfoGeneric(
          describe(Caller) + " uses the result of printf, which on the device "
                             "is 0 for success and does not count characters",
          DS_Warning));

    IRBuilder<> B(&Caller.getEntryBlock().front());
    Value *Words =
        B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Call->arg_size()));
    B.SetInsertPoint(Call);
    for (auto [Index, V] : enumerate(drop_begin(Call->args())))
      B.CreateStore(toPrintedWord(B, V),
                    B.CreateConstGEP1_64(B.getInt64Ty(), Words, Index));
    replace(*Call,
            callRuntime(B, "__omp_printf", {Call->getArgOperand(0), Words}));
  }
}

} // namespace offload::link
