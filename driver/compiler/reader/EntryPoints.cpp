//===- EntryPoints.cpp - Kernels and their execution modes ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"
#include "Symbols.h"

using namespace llvm;

namespace zep::compiler {

void Reader::readEntryPoint() {
  if (spv::ExecutionModel(word(0)) != spv::ExecutionModel::Kernel) {
    fail("only the Kernel execution model is supported");
    return;
  }
  StringRef Name = readString(Current->Operands.drop_front(2));
  std::string Symbol = makeSymbol(KernelPrefix, Name);
  const SPIRVInstruction *Head = Definitions.lookup(word(1));
  auto *Body = dyn_cast<llvm::Function>(operand(1));
  if (!Body || Head->Opcode != Op::OpFunction || Body->isDeclaration() ||
      !Body->getReturnType()->isVoidTy())
    fail("'" + Name + "' is not a void function of this module");
  else if (M.getNamedValue(Symbol))
    fail("there are two kernels named '" + Name + "'");
  if (failed() || !affordParameters(Body->arg_size()))
    return;

  SmallVector<Type *> Parameters;
  for (Type *T : Body->getFunctionType()->params())
    Parameters.push_back(T->isAggregateType() ? B.getPtrTy() : T);
  auto *Kernel = llvm::Function::Create(
      FunctionType::get(B.getVoidTy(), Parameters, false),
      GlobalValue::ExternalLinkage, Symbol, M);
  Kernel->setConvergent();
  Kernel->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));

  SmallVector<Value *> Arguments;
  const SPIRVInstruction *Declaration = Head;
  for (auto [Outer, Inner] : zip(Kernel->args(), Body->args())) {
    do
      ++Declaration;
    while (Declaration->Opcode != Op::OpFunctionParameter);
    uint32_t Id = Declaration->Result;
    TypeInfo Info = typeInfo(Declaration->Type);
    AttrBuilder Attributes(
        M.getContext(), Body->getAttributes().getParamAttrs(Inner.getArgNo()));
    Arguments.push_back(&Outer);
    Type *ByValue = nullptr;
    if (Info.IR->isAggregateType()) {
      ByValue = Info.IR;
      Arguments.back() = B.CreateAlignedLoad(Info.IR, &Outer, alignmentOf(Id));
    } else if (Info.Pointee &&
               hasAttribute(Id, spv::FunctionParameterAttribute::ByVal)) {
      ByValue = sized(typeInfo(Info.Pointee).IR);
    } else if (Info.Storage == spv::StorageClass::Workgroup) {
      Attributes.addAttribute(LocalAttribute);
    }
    if (ByValue) {
      if (M.getDataLayout().getTypeAllocSize(ByValue) > MaxValueBytes)
        fail("'" + Name + "' has a parameter of over 64 KiB");
      Attributes.addByValAttr(ByValue).addAlignmentAttr(
          alignmentOf(Id).value_or(M.getDataLayout().getABITypeAlign(ByValue)));
    }
    markImageParameter(Attributes, Declaration->Type);
    Outer.addAttrs(Attributes);
  }
  B.CreateCall(Body, Arguments);
  B.CreateRetVoid();

  for (const SPIRVInstruction *Mode : ExecutionModes.lookup(word(1))) {
    Current = Mode;
    applyExecutionMode(*Kernel);
  }
}

void Reader::applyExecutionMode(llvm::Function &Kernel) {
  using enum spv::ExecutionMode;
  auto Mode = spv::ExecutionMode(word(1));
  if (Mode == LocalSize || Mode == LocalSizeId) {
    for (auto [Dim, Name] : enumerate(GroupSizeAttributes)) {
      uint64_t Size = Mode == LocalSize ? word(2 + Dim)
                                        : constantOperand(2 + Dim).value_or(0);
      if (!Size || !isUInt<32>(Size))
        fail("the required group size " + Twine(Size) + " is out of range");
      Kernel.addFnAttr(Name, utostr(Size));
    }
  } else if (Mode == MaxWorkgroupSizeINTEL) {
    uint32_t Items =
        SaturatingMultiply(SaturatingMultiply(word(2), word(3)), word(4));
    Kernel.addFnAttr(MaxGroupSizeAttribute, utostr(Items));
  } else if (Mode == SubgroupSize) {
    Kernel.addFnAttr(SubgroupSizeAttribute, utostr(word(2)));
  } else if (is_contained({RoundingModeRTZ, RoundingModeRTPINTEL,
                           RoundingModeRTNINTEL, DenormFlushToZero},
                          Mode)) {
    fail("only rounding to nearest, with denormals, is supported");
  }
}

} // namespace zep::compiler
