//===- VectorMath.cpp - Mathematics in vectorised loops -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/VFABIDemangler.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// libmvec promises 4 ulp, and OpenCL allows some functions less. This says
/// which of libmvec's forms of a function stay within OpenCL's bound.
enum class AccurateForms { Both, Double, None };

constexpr std::pair<StringLiteral, AccurateForms> VectorFunctions[] = {
    {"acos", AccurateForms::Both},    {"acosh", AccurateForms::Both},
    {"asin", AccurateForms::Both},    {"asinh", AccurateForms::Both},
    {"atan", AccurateForms::Both},    {"atan2", AccurateForms::Both},
    {"atanh", AccurateForms::Both},   {"cos", AccurateForms::Both},
    {"cosh", AccurateForms::Both},    {"erf", AccurateForms::Both},
    {"erfc", AccurateForms::Both},    {"exp", AccurateForms::Both},
    {"exp2", AccurateForms::Both},    {"exp10", AccurateForms::Double},
    {"expm1", AccurateForms::None},   {"hypot", AccurateForms::Both},
    {"log", AccurateForms::Double},   {"log2", AccurateForms::Both},
    {"log10", AccurateForms::Double}, {"log1p", AccurateForms::None},
    {"pow", AccurateForms::Both},     {"sin", AccurateForms::Both},
    {"sinh", AccurateForms::Both},    {"tan", AccurateForms::Both},
    {"tanh", AccurateForms::Both}};

/// The widths of x86's vectors, and their letters in the vector function ABI.
/// Each of libmvec's functions works on any processor that has its registers.
constexpr std::pair<unsigned, char> VectorWidths[] = {
    {128, 'b'}, {256, 'd'}, {512, 'e'}};

/// Returns the name that libm has for the `double` form of what \p Call calls.
/// LLVM has turned some calls into intrinsics, such as llvm.sin.f32.
StringRef getLibmFamily(const CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  Type *T = Call.getType();
  if (!Callee || !Callee->isDeclaration() ||
      !(T->isFloatTy() || T->isDoubleTy()))
    return "";
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    return Name.rsplit('.').first;
  return T->isFloatTy() ? Name.drop_back() : Name;
}

/// Replaces \p Call of a `float` function by a call of the `double` function
/// \p Name, and returns that.
CallInst *callDoubleForm(CallInst &Call, StringRef Name) {
  IRBuilder<> B(&Call);
  Type *Double = B.getDoubleTy();
  CallInst *Wide =
      B.CreateCall(Call.getModule()->getOrInsertFunction(Name, Double, Double),
                   B.CreateFPExt(Call.getArgOperand(0), Double));
  Wide->setDoesNotAccessMemory();
  Wide->setDoesNotThrow();
  Wide->addFnAttr(Attribute::WillReturn);
  Call.replaceAllUsesWith(B.CreateFPTrunc(Wide, Call.getType()));
  Call.eraseFromParent();
  return Wide;
}

void addVariants(CallInst &Call, StringRef Name, unsigned RegisterBits) {
  Type *T = Call.getType();
  Function &Callee = *Call.getCalledFunction();
  std::string Parameters(Call.arg_size(), 'v');
  SmallVector<std::string> Variants;
  for (auto [Bits, Letter] : VectorWidths) {
    if (Bits > RegisterBits)
      break;
    unsigned Lanes = Bits / T->getScalarSizeInBits();
    std::string Shape = ("N" + Twine(Lanes) + Parameters + "_").str();
    std::string Symbol =
        ("_ZGV" + Twine(Letter) + Shape + Name + (T->isFloatTy() ? "f" : ""))
            .str();
    Type *Vector = FixedVectorType::get(T, Lanes);
    auto *Variant = cast<Function>(
        Call.getModule()
            ->getOrInsertFunction(
                Symbol,
                FunctionType::get(Vector,
                                  SmallVector<Type *>(Call.arg_size(), Vector),
                                  false))
            .getCallee());
    Variant->setDoesNotAccessMemory();
    Variant->setDoesNotThrow();
    Variant->setWillReturn();
    Variants.push_back(
        ("_ZGV_LLVM_" + Shape + Callee.getName() + "(" + Symbol + ")").str());
  }
  VFABI::setVectorVariantNames(&Call, Variants);
  // The variants take no mask, so they also run for lanes that skip the call.
  Callee.setSpeculatable();
}

} // namespace

PreservedAnalyses offerVectorMath(Function &F,
                                  FunctionAnalysisManager &Analyses) {
  if (F.getParent()->getTargetTriple().getArch() != Triple::x86_64)
    return PreservedAnalyses::all();
  unsigned RegisterBits =
      Analyses.getResult<TargetIRAnalysis>(F).getRegisterBitWidth(
          TargetTransformInfo::RGK_FixedWidthVector);
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  for (BasicBlock &Block : F) {
    if (Loop *Around = Loops.getLoopFor(&Block);
        !Around || !Around->isInnermost())
      continue;
    for (Instruction &I : make_early_inc_range(Block)) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call)
        continue;
      const auto *Row = find_if(VectorFunctions, [&](const auto &Candidate) {
        return Candidate.first == getLibmFamily(*Call);
      });
      if (Row == std::end(VectorFunctions))
        continue;
      auto [Name, Forms] = *Row;
      // Any form for `double` is accurate enough for `float`.
      if (Forms != AccurateForms::Both && Call->getType()->isFloatTy())
        addVariants(*callDoubleForm(*Call, Name), Name, RegisterBits);
      else if (Forms != AccurateForms::None)
        addVariants(*Call, Name, RegisterBits);
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace zep::cpu
