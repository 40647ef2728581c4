//===- Calls.cpp - Calls, and the functions that they may name ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PrintfFormat.h"
#include "Reader.h"
#include "Symbols.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace zep::compiler {

static bool isLiteral(const Value *Text) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Text, Objects);
  return all_of(Objects, [](const Value *Object) {
    const auto *Variable = dyn_cast<GlobalVariable>(Object);
    return Variable ? Variable->isConstant() : isa<ConstantPointerNull>(Object);
  });
}

/// Whether a %s of \p Format prints anything but a string literal. The answer
/// is false if \p Format is not a constant.
static bool printsStringFromMemory(Value *Format, ArrayRef<Value *> Arguments) {
  StringRef Known;
  if (!getConstantStringInfo(Format, Known))
    return false;
  std::string Text = Known.str();
  size_t Next = 0;
  for (const char *At = Text.c_str(); *At;) {
    if (*At++ != '%')
      continue;
    PrintfConversion C(At);
    if (C.Specifier == '%')
      continue;
    Next +=
        count(ArrayRef{C.Width, C.Precision}, PrintfConversion::FromArgument);
    if (C.Specifier == 's' && Next < Arguments.size() &&
        !isLiteral(Arguments[Next]))
      return true;
    ++Next;
  }
  return false;
}

Value *Reader::emitPrintf(unsigned First) {
  SmallVector<Value *> Arguments;
  for (unsigned I = First + 1; I < numOperands(); ++I)
    Arguments.push_back(operand(I, Bools | Ints | Floats | Pointers));
  Value *Format = pointerOperand(First);
  if (printsStringFromMemory(Format, Arguments))
    B.GetInsertBlock()->getParent()->addFnAttr(PrintsMemoryAttribute);
  return emitPrintf(Format, Arguments);
}

Value *Reader::emitPrintf(Value *Format, ArrayRef<Value *> Arguments) {
  // PrintfFormat.h describes these words.
  SmallVector<Value *> Words;
  for (Value *V : Arguments) {
    Type *T = V->getType();
    Words.push_back(B.getInt64(countLanes(T)));
    for (unsigned Index = 0; Index < countLanes(T); ++Index) {
      Value *Lane = T->isVectorTy() ? B.CreateExtractElement(V, Index) : V;
      Words.push_back(
          T->isFPOrFPVectorTy()     ? B.CreateFPExt(Lane, B.getDoubleTy())
          : T->isPtrOrPtrVectorTy() ? B.CreatePtrToInt(Lane, B.getInt64Ty())
                                    : B.CreateZExt(Lane, B.getInt64Ty()));
    }
  }
  Value *Array = allocate(ArrayType::get(B.getInt64Ty(), Words.size() + 1));
  for (auto [Index, Word] : enumerate(Words))
    B.CreateStore(Word, B.CreateConstGEP1_64(B.getInt64Ty(), Array, Index));
  declarePrimitive(M, Primitive::PrintfBuffer);
  return call(LibraryPrefix + "printf", B.getInt32Ty(),
              {Format, Array, B.getInt32(Words.size())});
}

Reader::Outcome Reader::readBuiltinCall(StringRef Name) {
  if (Name == "printf")
    return emitPrintf(1);
  if (Name == "__to_global")
    return castToStorage(pointerOperand(1), spv::StorageClass::CrossWorkgroup);
  if (Name == "__to_local")
    return castToStorage(pointerOperand(1), spv::StorageClass::Workgroup);
  if (Name == "__to_private")
    return castToStorage(pointerOperand(1), spv::StorageClass::Function);

  size_t Length = 0;
  if (!Name.consume_front("_Z") || Name.consumeInteger(10, Length))
    return std::nullopt;
  StringRef Parameters = Name.substr(Length);
  Name = Name.take_front(Length);

  if (Outcome V = readImageCall(Name))
    return V;
  if (Name.starts_with("convert_half") || Name.starts_with("convert_double"))
    return readConversionCall(Name, Parameters);
  return readAtomicCall(Name, Parameters);
}

/// Reads a call of SYCL's __devicelib_assert_fail. Its arguments are the
/// condition, file, line and function, and the global and local ids.
Value *Reader::readFailedAssertion() {
  SmallVector<Value *> Arguments{pointerOperand(2), operand(3, Ints | Scalar),
                                 pointerOperand(4)};
  for (unsigned I = 5; I <= 10; ++I)
    Arguments.push_back(operand(I, Ints | Scalar));
  Arguments.push_back(pointerOperand(1));
  Value *Format = B.CreateGlobalString(
      std::string(PrintfErrorMark) +
          "%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] "
          "Assertion `%s` failed.\n",
      "", GlobalSpace);
  emitPrintf(B.CreateAddrSpaceCast(Format, B.getPtrTy()), Arguments);
  return call(Primitive::Trap);
}

Value *Reader::readCall() {
  Value *Callee = pointerOperand(0);
  auto *Direct = dyn_cast<llvm::Function>(Callee);
  auto Linkage = decoration(word(0), spv::Decoration::LinkageAttributes);
  // icpx links in a fallback definition of this function that prints nothing,
  // so the call is replaced even if the function has a body.
  if ((Linkage ? readString(*Linkage) : Names.lookup(word(0))) ==
      "__devicelib_assert_fail")
    return readFailedAssertion();
  if (Linkage && spv::LinkageType(Linkage->back()) == spv::LinkageType::Import)
    if (Outcome V = readBuiltinCall(readString(*Linkage)))
      return *V;

  SmallVector<Value *> Arguments;
  SmallVector<Type *> Parameters;
  for (unsigned I = 1; I < numOperands(); ++I) {
    Arguments.push_back(operand(I));
    Parameters.push_back(Arguments.back()->getType());
  }
  Type *Result = typeInfo(Current->Type).IR;
  auto *Signature = FunctionType::get(
      Result->isVoidTy() ? Result : sized(Result), Parameters, false);
  if (opcode() == Op::OpFunctionCall &&
      (!Direct || Direct->getFunctionType() != Signature))
    return fail("%" + Twine(word(0)) + " is not a function of the call's type");
  CallInst *Call = B.CreateCall(Signature, Callee, Arguments);
  Call->setConvergent();
  Call->setDoesNotThrow();
  return Call;
}

} // namespace zep::compiler
