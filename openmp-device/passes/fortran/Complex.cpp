//===- Complex.cpp - Passes complex values as C does ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang passes and returns a complex value as a struct. clang, and so the
// device's C library, use a pointer to a copy for either.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The struct of a derived type has a name.
bool isComplex(Type *T) {
  auto *Pair = dyn_cast<StructType>(T);
  return Pair && Pair->isLiteral() && Pair->getNumElements() == 2 &&
         Pair->containsHomogeneousTypes() &&
         Pair->getElementType(0)->isFloatingPointTy();
}

/// The type and the attributes that C gives a function or a call.
struct CSignature {
  CSignature(FunctionType *Old, AttributeList OldAttributes) {
    LLVMContext &Context = Old->getContext();
    SmallVector<Type *> Types;
    SmallVector<AttributeSet> Sets;
    auto AddPointer = [&](Attribute::AttrKind Kind, Type *Pointee) {
      Types.push_back(PointerType::getUnqual(Context));
      Sets.push_back(
          AttributeSet::get(Context, Attribute::get(Context, Kind, Pointee)));
    };
    ReturnsComplex = isComplex(Old->getReturnType());
    if (ReturnsComplex)
      AddPointer(Attribute::StructRet, Old->getReturnType());
    for (auto [Index, Parameter] : enumerate(Old->params())) {
      if (isComplex(Parameter)) {
        AddPointer(Attribute::ByVal, Parameter);
        continue;
      }
      Types.push_back(Parameter);
      Sets.push_back(OldAttributes.getParamAttrs(Index));
    }
    New = FunctionType::get(ReturnsComplex ? Type::getVoidTy(Context)
                                           : Old->getReturnType(),
                            Types, Old->isVarArg());
    Attributes = AttributeList::get(
        Context,
        OldAttributes.getFnAttrs().removeAttribute(Context, Attribute::Memory),
        ReturnsComplex ? AttributeSet() : OldAttributes.getRetAttrs(), Sets);
  }

  FunctionType *New;
  AttributeList Attributes;
  bool ReturnsComplex;
};

void convertCall(CallInst &Call) {
  CSignature C(Call.getFunctionType(), Call.getAttributes());
  IRBuilder<> B(&Call), Entry(&Call.getFunction()->getEntryBlock().front());
  SmallVector<Value *> Arguments;
  if (C.ReturnsComplex)
    Arguments.push_back(Entry.CreateAlloca(Call.getType()));
  for (Value *Argument : Call.args()) {
    Arguments.push_back(Argument);
    if (isComplex(Argument->getType()))
      B.CreateStore(Argument,
                    Arguments.back() = Entry.CreateAlloca(Argument->getType()));
  }
  CallInst *New = B.CreateCall(C.New, Call.getCalledOperand(), Arguments);
  New->setAttributes(C.Attributes);
  New->setCallingConv(Call.getCallingConv());
  New->copyMetadata(Call, LLVMContext::MD_annotation);
  replace(Call, C.ReturnsComplex
                    ? cast<Value>(B.CreateLoad(Call.getType(), Arguments[0]))
                    : New);
}

void convertFunction(Function &Old) {
  CSignature C(Old.getFunctionType(), Old.getAttributes());
  Function *New =
      Function::Create(C.New, Old.getLinkage(), "", Old.getParent());
  New->copyAttributesFrom(&Old);
  New->setAttributes(C.Attributes);
  New->setComdat(Old.getComdat());
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  if (!New->empty()) {
    IRBuilder<> B(&*New->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (auto [Was, Is] :
         zip(Old.args(), drop_begin(New->args(), C.ReturnsComplex)))
      Was.replaceAllUsesWith(isComplex(Was.getType())
                                 ? cast<Value>(B.CreateLoad(Was.getType(), &Is))
                                 : &Is);
  }
  for (BasicBlock &Block : *New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && C.ReturnsComplex) {
      IRBuilder<> B(Return);
      B.CreateStore(Return->getReturnValue(), New->getArg(0));
      B.CreateRetVoid();
      Return->eraseFromParent();
    }
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

} // namespace

/// Converts every function, since a caller cannot tell which language its
/// callee is in.
void passComplexAsC(Module &M) {
  for (CallInst *Call : collect<CallInst>(M))
    if (!Call->getIntrinsicID() &&
        any_of(Call->getFunctionType()->subtypes(), isComplex))
      convertCall(*Call);
  for (Function &F : make_early_inc_range(M))
    if (!F.isIntrinsic() && any_of(F.getFunctionType()->subtypes(), isComplex))
      convertFunction(F);
}

} // namespace offload::link
