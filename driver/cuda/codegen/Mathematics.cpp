//===- Mathematics.cpp - Mathematics on an NVIDIA GPU ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CUDAPasses.h"
#include "MathLibraryBitcode.h"
#include "Modules.h"
#include "Symbols.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace zep::cuda {
namespace {

/// The functions that have a quick form. The form is in the device library or
/// in the mathematics library, as its prefix says.
constexpr struct {
  StringLiteral Name, Prefix, Quick;
} QuickForms[] = {
    {"cos", compiler::LibraryPrefix, "native_cos"},
    {"exp", compiler::LibraryPrefix, "native_exp"},
    {"exp2", compiler::LibraryPrefix, "native_exp2"},
    {"exp10", compiler::LibraryPrefix, "native_exp10"},
    {"log", compiler::LibraryPrefix, "native_log"},
    {"log2", compiler::LibraryPrefix, "native_log2"},
    {"log10", compiler::LibraryPrefix, "native_log10"},
    {"pow", compiler::MathPrefix, "quick_pow"},
    {"sin", compiler::LibraryPrefix, "native_sin"},
    {"tan", compiler::LibraryPrefix, "native_tan"},
    {"tanh", compiler::MathPrefix, "quick_tanh"},
};

/// The intrinsics that ignore a function's denormal mode, and their forms that
/// flush.
constexpr std::pair<Intrinsic::ID, Intrinsic::ID> FlushingForms[] = {
    {Intrinsic::nvvm_div_full, Intrinsic::nvvm_div_full_ftz},
    {Intrinsic::nvvm_ex2_approx, Intrinsic::nvvm_ex2_approx_ftz},
    {Intrinsic::nvvm_lg2_approx_f, Intrinsic::nvvm_lg2_approx_ftz_f},
};

/// The pool takes at most an eighth of the GPU's constant memory.
constexpr size_t MaxPooledConstants = 1024;

bool isSumOrProduct(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                        Call->getIntrinsicID());
  return is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                      I.getOpcode());
}

/// An instruction has room for only the upper half of a double.
bool isWideConstant(const Value *V) {
  const auto *Number = dyn_cast<ConstantFP>(V);
  return Number && V->getType()->isDoubleTy() &&
         Number->getValue().bitcastToAPInt().countr_zero() < 32;
}

} // namespace

void approximateMath(Module &M) {
  for (auto [Name, Prefix, Quick] : QuickForms) {
    Function *Exact =
        M.getFunction((compiler::MathPrefix + Name + "_f32").str());
    if (!Exact)
      continue;
    for (User *U : make_early_inc_range(Exact->users()))
      if (auto *Call = cast<CallInst>(U); Call->hasApproxFunc())
        Call->setCalledFunction(M.getOrInsertFunction(
            (Prefix + Quick + "_f32").str(), Exact->getFunctionType()));
    if (Exact->use_empty())
      Exact->eraseFromParent();
  }
}

Error linkMath(Module &M) {
  if (all_of(M, [](Function &F) { return compiler::getMathName(F).empty(); }))
    return Error::success();
  return compiler::linkLibrary(
      M, MemoryBufferRef(getMathLibraryBitcode(), "the mathematics library"));
}

void flushDenormals(Module &M) {
  for (Function &F : M) {
    if (!F.isDeclaration())
      F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    for (auto [Exact, Flushing] : FlushingForms)
      if (F.getIntrinsicID() == Exact)
        F.replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(
            &M, Flushing, F.getReturnType(), F.getFunctionType()->params()));
  }
}

void poolConstants(Module &M) {
  MapVector<Constant *, SmallVector<Use *>> Uses;
  for (Function &F : M)
    for (Instruction &I : make_filter_range(instructions(F), isSumOrProduct))
      for (Use &U : I.operands())
        if (isWideConstant(U) && (Uses.size() < MaxPooledConstants ||
                                  Uses.contains(cast<Constant>(U))))
          Uses[cast<Constant>(U)].push_back(&U);
  if (Uses.empty())
    return;

  Type *Double = Type::getDoubleTy(M.getContext());
  auto *Numbers = ArrayType::get(Double, Uses.size());
  // LLVM's back end would fold the loads again if it trusted the initial value.
  auto *Pool = new GlobalVariable(
      M, Numbers, /*isConstant=*/true, GlobalValue::InternalLinkage,
      ConstantArray::get(Numbers, to_vector(make_first_range(Uses))),
      "zep_constant_pool", nullptr, GlobalValue::NotThreadLocal,
      NVPTXAS::ADDRESS_SPACE_CONST, /*isExternallyInitialized=*/true);
  for (auto [Index, Entry] : enumerate(Uses))
    for (Use *U : Entry.second) {
      IRBuilder<> B(cast<Instruction>(U->getUser()));
      U->set(B.CreateLoad(Double,
                          B.CreateConstInBoundsGEP1_64(Double, Pool, Index)));
    }
}

} // namespace zep::cuda
