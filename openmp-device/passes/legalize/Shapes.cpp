//===- Shapes.cpp - Values of types that SPIR-V lacks ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's scalarizer splits vectors, and spirv-legalize-integers wide numbers.
// Neither changes a function's signature or a cast between a vector and a
// number, so these passes first turn those into what they can split.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Replaces \p Call by a call of \p New, which is its callee as changed by
/// passByAddress.
void callByAddress(CallInst &Call, Function &New) {
  IRBuilder<> B(&Call), Entry(&Call.getFunction()->getEntryBlock().front());
  SmallVector<Value *> Arguments(Call.args());
  for (Value *&Argument : Arguments)
    if (hasIllegalShape(Argument->getType())) {
      Value *Slot = Entry.CreateAlloca(Argument->getType());
      B.CreateStore(std::exchange(Argument, Slot), Slot);
    }
  if (!hasIllegalShape(Call.getType()))
    return replace(Call, B.CreateCall(&New, Arguments));
  Arguments.push_back(Entry.CreateAlloca(Call.getType()));
  B.CreateCall(&New, Arguments);
  replace(Call, B.CreateLoad(Call.getType(), Arguments.back()));
}

/// Makes \p Old take the address of each value of an illegal type. The address
/// for such a result is the last parameter.
void passByAddress(Function &Old) {
  IRBuilder<> B(Old.getContext());
  SmallVector<Type *> Parameters(Old.getFunctionType()->params());
  for (Type *&T : Parameters)
    T = hasIllegalShape(T) ? B.getPtrTy() : T;
  bool StoresResult = hasIllegalShape(Old.getReturnType());
  if (StoresResult)
    Parameters.push_back(B.getPtrTy());
  Function *New = Function::Create(
      FunctionType::get(StoresResult ? B.getVoidTy() : Old.getReturnType(),
                        Parameters, false),
      Old.getLinkage(), "", Old.getParent());
  New->takeName(&Old);
  New->addFnAttrs({Old.getContext(), Old.getAttributes().getFnAttrs()});
  New->removeFnAttr(Attribute::Memory);
  New->splice(New->end(), &Old);

  B.SetInsertPointPastAllocas(New);
  for (auto [From, To] : zip_first(Old.args(), New->args()))
    From.replaceAllUsesWith(From.getType() == To.getType()
                                ? static_cast<Value *>(&To)
                                : B.CreateLoad(From.getType(), &To));
  for (BasicBlock &Block : *New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && StoresResult) {
      B.SetInsertPoint(Return);
      B.CreateStore(Return->getReturnValue(), New->getArg(Old.arg_size()));
      replace(*Return, B.CreateRetVoid());
    }
  for (User *Call : to_vector(Old.users()))
    callByAddress(*cast<CallInst>(Call), *New);
  Old.eraseFromParent();
}

/// Returns all bits of \p V as one integer, with the first lane lowest.
Value *joinLanes(IRBuilderBase &B, Value *V) {
  Type *Whole = B.getIntNTy(V->getType()->getPrimitiveSizeInBits());
  auto *Vector = dyn_cast<FixedVectorType>(V->getType());
  if (!Vector)
    return B.CreateBitCast(V, Whole);
  uint64_t Width = Vector->getScalarSizeInBits();
  Value *Bits = Constant::getNullValue(Whole);
  for (unsigned I = 0; I < Vector->getNumElements(); ++I) {
    // One undefined lane must not spoil the others.
    Value *Lane = B.CreateFreeze(B.CreateExtractElement(V, I));
    Lane = B.CreateZExt(B.CreateBitCast(Lane, B.getIntNTy(Width)), Whole);
    Bits = B.CreateOr(B.CreateShl(Lane, I * Width), Bits);
  }
  return Bits;
}

/// The inverse of joinLanes.
Value *splitLanes(IRBuilderBase &B, Value *Bits, Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  if (!Vector)
    return B.CreateBitCast(Bits, T);
  uint64_t Width = Vector->getScalarSizeInBits();
  Value *Result = PoisonValue::get(T);
  for (unsigned I = 0; I < Vector->getNumElements(); ++I) {
    Value *Lane =
        B.CreateTrunc(B.CreateLShr(Bits, I * Width), B.getIntNTy(Width));
    Result = B.CreateInsertElement(
        Result, B.CreateBitCast(Lane, Vector->getElementType()), I);
  }
  return Result;
}

} // namespace

void passInMemory(Module &M) {
  for (Function *F : to_vector(make_pointer_range(M)))
    if (!F->isDeclaration() && !isKernel(*F) &&
        hasIllegalShape(F->getFunctionType()))
      passByAddress(*F);
}

void expandVectorCasts(Module &M) {
  for (BitCastInst *Cast : collect<BitCastInst>(M)) {
    Type *From = Cast->getSrcTy(), *To = Cast->getDestTy();
    if ((!From->isVectorTy() && !To->isVectorTy()) ||
        (!hasIllegalShape(From) && !hasIllegalShape(To)))
      continue;
    IRBuilder<> B(Cast);
    replace(*Cast, splitLanes(B, joinLanes(B, Cast->getOperand(0)), To));
  }
}

} // namespace offload::link
