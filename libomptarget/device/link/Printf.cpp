//===- Printf.cpp - C's printf in OpenCL's terms --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offload::link {
namespace {

constexpr unsigned MaxChoiceDepth = 8;

/// OpenCL knows only `l` for 64 bits.
std::string respell(StringRef Format) {
  std::string Result;
  while (!Format.empty()) {
    Result += Format.front();
    Format = Format.drop_front();
    if (Result.back() != '%')
      continue;
    auto Take = [&](StringRef Set) {
      StringRef Taken = Format.take_front(Format.find_first_not_of(Set));
      Format = Format.drop_front(Taken.size());
      return Taken;
    };
    Result += Take("-+ #0123456789.*");
    if (!Take("ljzt").empty() && Format.find_first_of("diouxX") == 0)
      Result += 'l';
    Result += Format.take_front();
    Format = Format.substr(1);
  }
  return Result;
}

/// Whether \p V is a string literal, or a choice between such.
bool isLiteral(const Value *V, unsigned Depth = 0) {
  if (StringRef Text; getConstantStringInfo(V, Text))
    return true;
  return isa<PHINode, SelectInst>(V) && Depth < MaxChoiceDepth &&
         all_of(
             drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)),
             [&](const Value *Part) { return isLiteral(Part, Depth + 1); });
}

/// Makes the copies of literals that are in constant memory.
class Literals {
public:
  explicit Literals(Module &M) : M(M) {}

  Value *get(Value *V, bool IsFormat) {
    if (StringRef Text; getConstantStringInfo(V, Text)) {
      std::string Spelled = IsFormat ? respell(Text) : Text.str();
      Constant *&Copy = Copies[Spelled];
      if (!Copy)
        Copy = IRBuilder<>(M.getContext())
                   .CreateGlobalString(Spelled, "", ConstantSpace, &M);
      return Copy;
    }
    Instruction *Choice = cast<Instruction>(V)->clone();
    Choice->mutateType(PointerType::get(M.getContext(), ConstantSpace));
    Choice->insertBefore(cast<Instruction>(V)->getIterator());
    for (Use &Part : drop_begin(Choice->operands(), isa<SelectInst>(V)))
      Part.set(get(Part, IsFormat));
    return Choice;
  }

private:
  Module &M;
  StringMap<Constant *> Copies;
};

Value *narrow(Value *V) {
  if (auto *Promotion = dyn_cast<FPExtInst>(V))
    return IRBuilder<>(Promotion).CreateFPExt(
        Promotion->getOperand(0), Type::getFloatTy(V->getContext()));
  auto *C = dyn_cast<ConstantFP>(V);
  Type *Float = Type::getFloatTy(V->getContext());
  if (!C || !ConstantFP::isValueValidForType(Float, C->getValue()))
    return V;
  return IRBuilder<>(V->getContext()).CreateFPTrunc(C, Float);
}

} // namespace

void narrowPrintfArguments(Module &M) {
  for (CallInst *Call : collect<CallInst>(M)) {
    auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
    if (!Callee || !Callee->isDeclarationForLinker())
      continue;
    // _FORTIFY_SOURCE's form has a level before the format.
    bool IsChecked = Callee->getName() == "__printf_chk";
    if ((!IsChecked && Callee->getName() != "printf") ||
        Call->arg_size() <= IsChecked)
      continue;
    SmallVector<Value *> Arguments(
        map_range(drop_begin(Call->args(), IsChecked), narrow));
    IRBuilder<> B(Call);
    replace(*Call, callOpenCL(B, "printf", B.getInt32Ty(), Arguments));
  }
}

void lowerPrintf(Module &M) {
  Literals Texts(M);
  for (CallInst *Call : collect<CallInst>(M)) {
    Function *Callee = Call->getCalledFunction();
    if (!Callee || getInstructionName(*Callee) != "ocl_printf")
      continue;
    IRBuilder<> B(Call);
    SmallVector<Value *> Arguments;
    for (Value *V : Call->args()) {
      bool IsFormat = Arguments.empty();
      if (V->getType()->isPointerTy() && isLiteral(V))
        V = Texts.get(V, IsFormat);
      else if (IsFormat)
        V = B.CreateIntToPtr(B.CreatePtrToInt(V, B.getInt64Ty()),
                             B.getPtrTy(ConstantSpace));
      Arguments.push_back(V);
    }
    replace(*Call, callOpenCL(B, "printf", B.getInt32Ty(), Arguments));
  }
}

} // namespace offload::link
