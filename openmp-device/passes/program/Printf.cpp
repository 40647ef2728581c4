//===- Printf.cpp - Keeps printing cheap, and free of double --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"
#include "ProgramPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {

/// The bits of the double that equals the float \p X, by integer arithmetic.
static Value *promoteToBits(IRBuilderBase &B, Value *X) {
  Value *Bits = B.CreateBitCast(X, B.getInt32Ty());
  Value *Magnitude = B.CreateAnd(Bits, INT32_MAX);
  auto Widen = [&](Value *V) { return B.CreateZExt(V, B.getInt64Ty()); };
  // A subnormal float is shifted until its exponent's field is 1.
  Value *Shift = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat,
      B.CreateBinaryIntrinsic(Intrinsic::ctlz, Magnitude, B.getFalse()),
      B.getInt32(8));
  Value *Rebias = B.CreateSelect(
      B.CreateICmpUGE(Magnitude, B.getInt32(0xff << 23)),
      B.getInt32(2047 - 255), B.CreateSub(B.getInt32(1023 - 127), Shift));
  Rebias = B.CreateSelect(B.CreateIsNull(Magnitude), B.getInt32(0), Rebias);
  // The sign, and what is to be added to the exponent.
  Value *High =
      B.CreateOr(B.CreateXor(Bits, Magnitude), B.CreateShl(Rebias, 20));
  return B.CreateAdd(B.CreateShl(Widen(High), 32),
                     B.CreateShl(Widen(B.CreateShl(Magnitude, Shift)), 29));
}

/// C promotes a float to double when it is a variable argument. This passes the
/// same bits as an integer, so that a device without double can print a float.
/// It does likewise for a constant.
void promoteFloatArguments(Module &M) {
  for (CallInst *Call : collect<CallInst>(M))
    for (Use &Argument :
         drop_begin(Call->args(), Call->getFunctionType()->getNumParams())) {
      Value *Narrow = nullptr;
      if (!Argument->getType()->isDoubleTy() ||
          !match(Argument.get(),
                 m_CombineOr(m_FPExt(m_Value(Narrow)), m_ConstantFP())))
        continue;
      IRBuilder<> B(Call);
      Argument = Narrow
                     ? promoteToBits(B, B.CreateFPExt(Narrow, B.getFloatTy()))
                     : B.CreateBitCast(Argument, B.getInt64Ty());
      Call->removeParamAttr(Call->getArgOperandNo(&Argument),
                            Attribute::NoFPClass);
    }
}

/// Under `requires unified_shared_memory`, clang reaches `stdout` and `stderr`
/// through pointers that the host never sets, since it does not define them.
/// This points them to the library's variables.
void bindStreams(Module &M) {
  for (StringRef Name : {"stdout", "stderr"}) {
    GlobalVariable *Pointer =
        M.getNamedGlobal((Name + "_decl_tgt_ref_ptr").str());
    if (!Pointer || none_of(Pointer->users(), IsaPred<Instruction>))
      continue;
    Pointer->setInitializer(ConstantExpr::getPointerCast(
        M.getOrInsertGlobal(Name, Pointer->getValueType()),
        Pointer->getValueType()));
    Pointer->setLinkage(GlobalValue::InternalLinkage);
    Pointer->setConstant(true);
  }
}

/// The host formats what printf prints, so the device needs the code for that
/// only to count the characters. A call whose result is unused goes to a
/// function of the library that does not count.
void simplifyPrintf(Module &M) {
  SmallSetVector<Function *, 4> Replaced;
  for (CallInst *Call : collect<CallInst>(M)) {
    // The runtime's calls go through a cast of the address space.
    auto *Callee =
        dyn_cast<Function>(Call->getCalledOperand()->stripPointerCasts());
    if (!Callee || !Callee->isDeclarationForLinker() || !Call->use_empty() ||
        !is_contained({"printf", "fprintf", "vprintf", "vfprintf"},
                      Callee->getName()))
      continue;
    FunctionCallee Quick = M.getOrInsertFunction(
        ("__omp_" + Callee->getName()).str(), Callee->getFunctionType());
    Call->setCalledOperand(
        ConstantExpr::getPointerCast(cast<Constant>(Quick.getCallee()),
                                     Call->getCalledOperand()->getType()));
    Replaced.insert(Callee);
  }
  // A declaration would have the function linked.
  for (Function *Callee : Replaced) {
    Callee->removeDeadConstantUsers();
    if (Callee->use_empty())
      Callee->eraseFromParent();
  }
}

} // namespace offload::link
