//===- LongDoubles.cpp - Works out long double at the link ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No device has long double, but libraries use it for constants. libstdc++'s
// generate_canonical, which every real distribution of <random> calls, takes
// logarithms of such constants and then multiplies by one in a short loop. LLVM
// does not fold these, so this pass does, with the host's own functions.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "LegalizePasses.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

#include <bit>
#include <cmath>

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

using HostFunction = long double (*)(long double);
constexpr std::pair<StringLiteral, HostFunction> HostFunctions[] = {
    {"acos", acosl}, {"asin", asinl}, {"atan", atanl},   {"cos", cosl},
    {"exp", expl},   {"log", logl},   {"log10", log10l}, {"log2", log2l},
    {"sin", sinl},   {"sqrt", sqrtl}, {"tan", tanl}};

/// generate_canonical has one iteration for each number that it draws, and an
/// engine gives at least one bit.
constexpr unsigned MaxIterations = 64;

bool isLongDouble(const Value *V) { return V->getType()->isX86_FP80Ty(); }

bool usesLongDouble(const Instruction &I) {
  return isLongDouble(&I) || any_of(I.operand_values(), isLongDouble);
}

/// The result of \p Call, if it is a function of mathematics of one constant.
Value *evaluate(CallInst &Call) {
  const APFloat *X = nullptr;
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.arg_size() != 1 ||
      !isLongDouble(&Call) || !isLongDouble(Call.getArgOperand(0)) ||
      !match(Call.getArgOperand(0), m_APFloat(X)) ||
      std::numeric_limits<long double>::digits != 64)
    return nullptr;
  for (auto [Name, Compute] : HostFunctions) {
    if (Callee->getName() != (Name + "l").str() &&
        Callee->getName() != ("llvm." + Name + ".f80").str())
      continue;
    long double Number = 0;
    APInt Bits = X->bitcastToAPInt();
    auto *Bytes = reinterpret_cast<uint8_t *>(&Number);
    StoreIntToMemory(Bits, Bytes, Bits.getBitWidth() / 8);
    Number = Compute(Number);
    LoadIntFromMemory(Bits, Bytes, Bits.getBitWidth() / 8);
    return ConstantFP::get(Call.getContext(), APFloat(X->getSemantics(), Bits));
  }
  return nullptr;
}

/// Compares a narrower number with another, or with a constant, without long
/// double. LLVM does that only if the one fits the other's type.
Value *narrow(FCmpInst &Compare) {
  IRBuilder<> B(&Compare);
  Value *X = nullptr, *Y = nullptr;
  if (match(&Compare, m_FCmp(m_FPExt(m_Value(X)), m_FPExt(m_Value(Y)))))
    return B.CreateFCmp(Compare.getPredicate(),
                        B.CreateFPExt(X, B.getDoubleTy()),
                        B.CreateFPExt(Y, B.getDoubleTy()));
  const APFloat *Limit = nullptr;
  if (!match(&Compare, m_FCmp(m_FPExt(m_Value(X)), m_APFloat(Limit))))
    return nullptr;
  auto Ordered = FCmpInst::getOrderedPredicate(Compare.getPredicate());
  bool RoundsUp =
      is_contained({FCmpInst::FCMP_OLT, FCmpInst::FCMP_OGE}, Ordered);
  if (!RoundsUp &&
      !is_contained({FCmpInst::FCMP_OLE, FCmpInst::FCMP_OGT}, Ordered))
    return nullptr;
  APFloat Rounded = *Limit;
  bool IsInexact = false;
  Rounded.convert(X->getType()->getScalarType()->getFltSemantics(),
                  RoundsUp ? APFloat::rmTowardPositive
                           : APFloat::rmTowardNegative,
                  &IsInexact);
  return B.CreateFCmp(Compare.getPredicate(), X,
                      ConstantFP::get(X->getType(), Rounded));
}

bool foldInstructions(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!usesLongDouble(I))
      continue;
    Value *New = isa<CallInst>(I)   ? evaluate(cast<CallInst>(I))
                 : isa<FCmpInst>(I) ? narrow(cast<FCmpInst>(I))
                                    : nullptr;
    if (New)
      replace(I, New);
    Changed |= New != nullptr;
  }
  return Changed;
}

/// Whether \p I depends on nothing but constants and the iteration of \p L.
bool followsFromConstants(Instruction &I, const Loop &L) {
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&I);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    if (isa<Constant>(Sources[Next]))
      continue;
    auto *Source = dyn_cast<Instruction>(Sources[Next]);
    if (!Source || !L.contains(Source) || Source->mayReadOrWriteMemory())
      return false;
    Sources.insert_range(Source->operand_values());
  }
  return true;
}

/// Unrolls one short loop whose long doubles then become constants.
bool unrollShortLoop(Function &F, FunctionAnalysisManager &Analyses) {
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (Instruction &I : instructions(F)) {
    Loop *L = isLongDouble(&I) ? Loops.getLoopFor(I.getParent()) : nullptr;
    unsigned Count = L ? Evolution.getSmallConstantTripCount(L) : 0;
    if (!Count || Count > MaxIterations || !followsFromConstants(I, *L))
      continue;
    DominatorTree &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
    AssumptionCache &Assumed = Analyses.getResult<AssumptionAnalysis>(F);
    Loop *Nest = L->getOutermostLoop();
    simplifyLoop(Nest, &Dominators, &Loops, &Evolution, &Assumed, nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSARecursively(*Nest, Dominators, &Loops, &Evolution);
    UnrollLoopOptions Options{};
    Options.Count = Count;
    Options.Force = true;
    return UnrollLoop(L, Options, &Loops, &Evolution, &Dominators, &Assumed,
                      &Analyses.getResult<TargetIRAnalysis>(F), nullptr,
                      /*PreserveLCSSA=*/true) ==
           LoopUnrollResult::FullyUnrolled;
  }
  return false;
}

} // namespace

void foldLongDoubles(Function &F, FunctionAnalysisManager &Analyses) {
  FunctionPassManager Simplify;
  Simplify.addPass(
      InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
  Simplify.addPass(SimplifyCFGPass());
  while (any_of(instructions(F), usesLongDouble) &&
         (foldInstructions(F) || unrollShortLoop(F, Analyses))) {
    Analyses.invalidate(F, PreservedAnalyses::none());
    Simplify.run(F, Analyses);
  }
}

} // namespace offload::link
