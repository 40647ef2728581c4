//===- Library.cpp - Functions that SPIR-V has as instructions ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IRUtils.h"
#include "ProgramPasses.h"
#include "SPIRVForms.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsSPIRV.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A function's name in C, without the `f` of the float form, and in OpenCL.
constexpr std::pair<StringLiteral, StringLiteral> MathFunctions[] = {
#define C_FUNCTION(Name, Enumerator) {#Name, #Name},
#include "OpenCLFunctions.def"
    {"nearbyint", "rint"}, {"scalbn", "ldexp"},  {"scalbln", "ldexp"},
    {"lrint", "rint"},     {"llrint", "rint"},   {"lround", "round"},
    {"llround", "round"},  {"sincos", "sincos"}, {"nexttoward", "nexttoward"},
};

/// The intrinsics behind clang's `__builtin_spirv_*`, and SPIR-V's variables.
constexpr std::pair<Intrinsic::ID, StringLiteral> BuiltIns[] = {
    {Intrinsic::spv_num_workgroups, "BuiltInNumWorkgroups"},
    {Intrinsic::spv_workgroup_size, "BuiltInWorkgroupSize"},
    {Intrinsic::spv_group_id, "BuiltInWorkgroupId"},
    {Intrinsic::spv_thread_id_in_group, "BuiltInLocalInvocationId"},
    {Intrinsic::spv_thread_id, "BuiltInGlobalInvocationId"},
    {Intrinsic::spv_global_size, "BuiltInGlobalSize"},
    {Intrinsic::spv_global_offset, "BuiltInGlobalOffset"},
    {Intrinsic::spv_subgroup_size, "BuiltInSubgroupSize"},
    {Intrinsic::spv_subgroup_max_size, "BuiltInSubgroupMaxSize"},
    {Intrinsic::spv_num_subgroups, "BuiltInNumSubgroups"},
    {Intrinsic::spv_subgroup_id, "BuiltInSubgroupId"},
    {Intrinsic::spv_subgroup_local_invocation_id,
     "BuiltInSubgroupLocalInvocationId"},
};

/// Emits the body of the C function \p F, which OpenCL calls \p Name. Returns
/// the result, or null if there is none.
Value *emitMath(IRBuilderBase &B, Function &F, StringRef Name) {
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  Type *T = Arguments[0]->getType();
  if (Name == "sincos") {
    B.CreateStore(callOpenCL(B, "sin", T, Arguments[0]), Arguments[1]);
    B.CreateStore(callOpenCL(B, "cos", T, Arguments[0]), Arguments[2]);
    return nullptr;
  }
  if (Name == "ldexp" && Arguments[1]->getType()->isIntegerTy(64)) {
    constexpr int64_t Plenty = 1 << 20;
    Value *Exponent = B.CreateBinaryIntrinsic(
        Intrinsic::smax, B.getInt64(-Plenty),
        B.CreateBinaryIntrinsic(Intrinsic::smin, Arguments[1],
                                B.getInt64(Plenty)));
    Arguments[1] = B.CreateTrunc(Exponent, B.getInt32Ty());
  }
  if (Name == "nexttoward") {
    // The direction is a long double, which the optimiser has to narrow.
    Value *X = Arguments[0], *Goal = Arguments[1];
    Value *Wide = B.CreateFPExt(X, Goal->getType());
    Value *Near = B.CreateFPTrunc(Goal, T);
    Near = B.CreateSelect(B.CreateFCmpOLT(Wide, Goal),
                          ConstantFP::getInfinity(T), Near);
    Near = B.CreateSelect(B.CreateFCmpOGT(Wide, Goal),
                          ConstantFP::getInfinity(T, true), Near);
    return callOpenCL(B, "nextafter", T, {X, Near});
  }
  if (Name == "ilogb") {
    // For a NaN, OpenCL gives the largest int, and glibc the smallest.
    return B.CreateSelect(B.CreateFCmpUNO(Arguments[0], Arguments[0]),
                          B.getInt32(INT32_MIN),
                          callOpenCL(B, Name, F.getReturnType(), Arguments));
  }
  if (F.getReturnType() == T)
    return callOpenCL(B, Name, F.getReturnType(), Arguments);
  return B.CreateFPToSI(callOpenCL(B, Name, T, Arguments), F.getReturnType());
}

/// Gives the declaration \p F a body if it is a function of <math.h>, memcpy,
/// memmove or memset. Replacing its calls would miss those through a pointer.
void define(Function &F) {
  IRBuilder<> B(F.getContext());
  auto Begin = [&] {
    F.setAttributes({});
    F.addFnAttr(Attribute::AlwaysInline);
    B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  };
  StringRef Name = F.getName();
  if (F.arg_empty())
    return;

  if (Type *T = F.getArg(0)->getType(); T->isFloatingPointTy()) {
    if (T->isFloatTy() && !Name.consume_back("f"))
      return;
    for (auto [C, OpenCL] : MathFunctions)
      if (Name == C) {
        Begin();
        B.CreateRet(emitMath(B, F, OpenCL));
      }
    return;
  }

  if (!is_contained({"memcpy", "memmove", "memset"}, Name) || F.arg_size() < 3)
    return;
  Begin();
  Value *To = F.getArg(0), *From = F.getArg(1), *Size = F.getArg(2);
  if (Name == "memset")
    B.CreateMemSet(To, B.CreateTrunc(From, B.getInt8Ty()), Size, Align());
  else if (Name == "memcpy")
    B.CreateMemCpy(To, Align(), From, Align(), Size);
  else
    B.CreateMemMove(To, Align(), From, Align(), Size);
  B.CreateRet(To);
}

/// The replacement for a SPIR-V intrinsic, or null for any other intrinsic.
Value *lowerBuiltIn(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments(Call.args());
  auto Emit = [&](StringRef Name) {
    return callInstruction(B, Name, Call.getType(), Arguments);
  };
  for (auto [ID, Name] : BuiltIns)
    if (ID == Call.getIntrinsicID())
      return Emit(Name);
  switch (Call.getIntrinsicID()) {
  case Intrinsic::spv_group_memory_barrier_with_group_sync:
    Arguments = {B.getInt32(spv::ScopeWorkgroup),
                 B.getInt32(spv::ScopeWorkgroup),
                 B.getInt32(spv::MemorySemanticsAcquireReleaseMask |
                            spv::MemorySemanticsWorkgroupMemoryMask |
                            spv::MemorySemanticsCrossWorkgroupMemoryMask)};
    return Emit("ControlBarrier");
  case Intrinsic::spv_wave_ballot:
    Arguments.insert(Arguments.begin(), B.getInt32(spv::ScopeSubgroup));
    return Emit("GroupNonUniformBallot");
  case Intrinsic::spv_wave_readlane:
    Arguments.insert(Arguments.begin(), B.getInt32(spv::ScopeSubgroup));
    return Emit("GroupNonUniformShuffle");
  default:
    return nullptr;
  }
}

} // namespace

void defineLibrary(Module &M) {
  for (IntrinsicInst *Call : collect<IntrinsicInst>(M))
    if (Value *New = lowerBuiltIn(*Call))
      replace(*Call, New);
  for (Function &F : M)
    if (!getInstructionName(F).empty())
      describeEffects(F);
    else if (F.isDeclaration())
      define(F);
  // clang marks every call in the runtime as convergent. From here on only the
  // callee's attribute counts, so that calls of mathematics can be moved.
  for (CallInst *Call : collect<CallInst>(M))
    Call->removeFnAttr(Attribute::Convergent);
}

} // namespace offload::link
