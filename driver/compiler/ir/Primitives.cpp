//===- Primitives.cpp - The operations that back ends implement -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralIR.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace zep::compiler {
namespace {

enum Effect { Pure, Changes, Synchronizes, Ends };

struct PrimitiveRow {
  StringLiteral Name;
  /// The types of the result and then of the parameters, a letter for each: v
  /// for void, b for i1, i for i32, l for i64 and p for a pointer.
  StringLiteral Signature;
  Effect Kind;
};

/// The rows are in the order of the enumerators of Primitive.
constexpr PrimitiveRow Primitives[] = {
    {"zep.local.id", "ii", Pure},
    {"zep.local.size", "ii", Pure},
    {"zep.group.id", "ii", Pure},
    {"zep.group.count", "ii", Pure},
    {"zep.global.offset", "li", Pure},
    {"zep.barrier", "v", Synchronizes},
    {"zep.subgroup.size", "i", Pure},
    {"zep.subgroup.active", "i", Synchronizes},
    {"zep.subgroup.barrier", "vi", Synchronizes},
    {"zep.subgroup.shuffle", "iiii", Synchronizes},
    {"zep.subgroup.ballot", "iib", Synchronizes},
    {"zep.is.local", "bp", Pure},
    {"zep.is.private", "bp", Pure},
    {"zep.printf.buffer", "p", Pure},
    {"zep.grid.counter", "p", Pure},
    {"zep.nanoseconds", "l", Changes},
    {"zep.clock.mhz", "i", Pure},
    {"zep.trap", "v", Ends},
};
static_assert(std::size(Primitives) == size_t(Primitive::Trap) + 1);

Type *decodeType(LLVMContext &Context, char Code) {
  if (Code == 'v')
    return Type::getVoidTy(Context);
  if (Code == 'p')
    return PointerType::getUnqual(Context);
  return Type::getIntNTy(Context, Code == 'b' ? 1 : Code == 'i' ? 32 : 64);
}

} // namespace

Function *findPrimitive(const Module &M, Primitive P) {
  return M.getFunction(Primitives[size_t(P)].Name);
}

Function *declarePrimitive(Module &M, Primitive P) {
  if (Function *F = findPrimitive(M, P))
    return F;
  const PrimitiveRow &Row = Primitives[size_t(P)];
  SmallVector<Type *> Types;
  for (char Code : Row.Signature)
    Types.push_back(decodeType(M.getContext(), Code));
  Function *F = Function::Create(
      FunctionType::get(Types[0], ArrayRef(Types).drop_front(), false),
      Function::ExternalLinkage, Row.Name, M);
  F->setDoesNotThrow();
  if (Row.Kind == Pure) {
    F->setDoesNotAccessMemory();
    F->setWillReturn();
    F->setSpeculatable();
    F->setNoSync();
  } else if (Row.Kind == Synchronizes) {
    F->setConvergent();
  } else if (Row.Kind == Ends) {
    F->setDoesNotReturn();
    F->addFnAttr(Attribute::Cold);
  }
  return F;
}

bool isCallTo(const Instruction &I, const Function *Callee) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand() == Callee;
}

SmallVector<CallInst *> findCalls(Module &M, Primitive P) {
  SmallVector<CallInst *> Calls;
  if (Function *Callee = findPrimitive(M, P))
    for (User *U : Callee->users()) {
      assert(isCallTo(*cast<Instruction>(U), Callee) &&
             "primitives are only called directly");
      Calls.push_back(cast<CallInst>(U));
    }
  return Calls;
}

SmallVector<CallInst *> findCalls(Function &F, Primitive P) {
  SmallVector<CallInst *> Calls;
  if (Function *Callee = findPrimitive(*F.getParent(), P))
    for (Instruction &I : instructions(F))
      if (isCallTo(I, Callee))
        Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

void replaceCall(CallInst *Call, function_ref<Value *(IRBuilderBase &)> Build) {
  IRBuilder<> B(Call);
  Value *Result = Build(B);
  if (!Call->getType()->isVoidTy()) {
    assert(Result && Result->getType() == Call->getType() &&
           "the replacement has the type of the call");
    Call->replaceAllUsesWith(Result);
  }
  Call->eraseFromParent();
}

void replaceCalls(Module &M, Primitive P,
                  function_ref<Value *(IRBuilderBase &, CallInst &)> Build) {
  for (CallInst *Call : findCalls(M, P))
    replaceCall(Call, [&](IRBuilderBase &B) { return Build(B, *Call); });
}

unsigned getDimension(const CallInst &Call) {
  uint64_t Dim = cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue();
  assert(Dim < 3 && "a launch has three dimensions");
  return Dim;
}

} // namespace zep::compiler
