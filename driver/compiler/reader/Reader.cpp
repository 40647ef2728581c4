//===- Reader.cpp - The module's layout, and operands ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"

using namespace llvm;

namespace zep::compiler {

unsigned countLanes(Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : 1;
}

static bool isOfKind(Type *T, unsigned Kinds) {
  if (T->isVectorTy() && Kinds & Scalar)
    return false;
  T = T->getScalarType();
  return Kinds & (T->isIntegerTy(1)        ? Bools
                  : T->isIntegerTy()       ? Ints
                  : T->isFloatingPointTy() ? Floats
                  : T->isPointerTy()       ? Pointers
                                           : 0U);
}

static Type *makeOfKind(IRBuilderBase &B, unsigned Kinds) {
  if (Kinds & Ints)
    return B.getInt32Ty();
  if (Kinds & Floats)
    return B.getFloatTy();
  return Kinds & Bools ? static_cast<Type *>(B.getInt1Ty()) : B.getPtrTy();
}

Reader::Reader(Module &M, const BuildOptions &Options)
    : M(M), B(M.getContext(), TargetFolder(M.getDataLayout())),
      Options(Options) {}

Error Reader::read(const SPIRVBinary &Binary) {
  ArrayRef<SPIRVInstruction> All = Binary.instructions();
  ParametersLeft = 4 * All.size();
  auto ForEach = [&](ArrayRef<SPIRVInstruction> Range, auto Visit) {
    for (const SPIRVInstruction &I : Range) {
      if (failed())
        return;
      Current = &I;
      Visit(I);
    }
  };

  ForEach(All, [&](auto &I) { indexInstruction(I); });
  if (!failed() && !HasMemoryModel)
    return createStringError("invalid SPIR-V: there is no OpMemoryModel");

  // clang refers to globals before it defines them, so all are listed first.
  std::vector<const SPIRVInstruction *> Outside;
  std::vector<ArrayRef<SPIRVInstruction>> Functions;
  const SPIRVInstruction *Open = nullptr;
  ForEach(All, [&](auto &I) {
    if (!Open && I.Type && I.Opcode != Op::OpExtInst)
      Globals[I.Result] = nullptr;
    if (!Open && I.Opcode == Op::OpFunction) {
      Open = &I;
    } else if (!Open) {
      Outside.push_back(&I);
    } else if (I.Opcode == Op::OpFunctionEnd) {
      Functions.emplace_back(Open, &I);
      Open = nullptr;
    }
  });
  if (Open)
    fail("the module ends inside a function");

  auto ForEachOutside = [&](auto Visit) {
    for (const SPIRVInstruction *I : Outside)
      ForEach(*I, Visit);
  };
  // Types are read before values, since icpx defines some types after their
  // constants.
  for (bool Values : {false, true})
    ForEachOutside([&](auto &I) {
      if (Values == (I.Type != 0))
        readGlobal(I);
    });
  ForEachOutside([&](auto &I) {
    if (I.Opcode == Op::OpVariable)
      initializeVariable();
  });
  for (ArrayRef<SPIRVInstruction> Body : Functions)
    if (!failed())
      readFunction(Body);
  ForEachOutside([&](auto &I) {
    if (I.Opcode == Op::OpEntryPoint)
      readEntryPoint();
  });
  return failed() ? createStringError(Failure) : Error::success();
}

/// Records definitions, names, decorations and modes by id, before any id is
/// translated.
void Reader::indexInstruction(const SPIRVInstruction &I) {
  if (I.Result)
    Definitions[I.Result] = &I;
  switch (I.Opcode) {
  case Op::OpMemoryModel:
    HasMemoryModel = true;
    if (spv::AddressingModel(word(0)) != spv::AddressingModel::Physical64 ||
        spv::MemoryModel(word(1)) != spv::MemoryModel::OpenCL)
      fail("only Physical64 OpenCL is supported; compile for spirv64");
    break;
  case Op::OpName:
    Names[word(0)] = readString(I.Operands.drop_front());
    break;
  case Op::OpDecorate:
    Decorations[word(0)].push_back(I.Operands.drop_front());
    break;
  case Op::OpGroupDecorate: {
    auto Group = Decorations.lookup(word(0));
    if (Group.size() > 64)
      fail("a group of more than 64 decorations is not supported");
    else
      for (uint32_t Target : I.Operands.drop_front())
        append_range(Decorations[Target], Group);
    break;
  }
  case Op::OpEntryPoint:
    IsEntryPoint[word(1)] = true;
    break;
  case Op::OpExecutionMode:
  case Op::OpExecutionModeId:
    ExecutionModes[word(0)].push_back(&I);
    // Kernels share functions, so if one kernel forbids contraction, all do
    // without it.
    ContractionOff |=
        spv::ExecutionMode(word(1)) == spv::ExecutionMode::ContractionOff;
    break;
  default:
    break;
  }
}

void Reader::readGlobal(const SPIRVInstruction &I) {
  static constexpr Op Descriptive[] = {Op::OpNop,
                                       Op::OpCapability,
                                       Op::OpExtension,
                                       Op::OpExtInstImport,
                                       Op::OpMemoryModel,
                                       Op::OpEntryPoint,
                                       Op::OpExecutionMode,
                                       Op::OpExecutionModeId,
                                       Op::OpString,
                                       Op::OpSource,
                                       Op::OpSourceContinued,
                                       Op::OpSourceExtension,
                                       Op::OpName,
                                       Op::OpMemberName,
                                       Op::OpModuleProcessed,
                                       Op::OpLine,
                                       Op::OpNoLine,
                                       Op::OpDecorate,
                                       Op::OpDecorateId,
                                       Op::OpDecorateString,
                                       Op::OpMemberDecorate,
                                       Op::OpMemberDecorateString,
                                       Op::OpDecorationGroup,
                                       Op::OpGroupDecorate,
                                       Op::OpGroupMemberDecorate,
                                       Op::OpExtInst,
                                       Op::OpAliasDomainDeclINTEL,
                                       Op::OpAliasScopeDeclINTEL,
                                       Op::OpAliasScopeListDeclINTEL};
  if (is_contained(Descriptive, I.Opcode))
    return;
  if (I.Opcode == Op::OpTypeForwardPointer) {
    Types.try_emplace(word(0), TypeInfo{.IR = B.getPtrTy(), .Bytes = 8});
  } else if (!I.Type) {
    TypeInfo Info = readType();
    Types[I.Result] = Info;
  } else if (I.Opcode != Op::OpVariable ||
             !decoration(spv::Decoration::BuiltIn)) {
    globalValue(I.Result);
  }
}

std::nullptr_t Reader::fail(const Twine &Cause) {
  if (failed())
    return nullptr;
  assert(Current && "a failure belongs to an instruction");
  raw_string_ostream Stream(Failure);
  Stream << getOpcodeName(opcode());
  if (Current->Result)
    Stream << " %" << Current->Result;
  Stream << ": " << Cause;
  return nullptr;
}

uint32_t Reader::word(unsigned Index) {
  if (Index < numOperands())
    return Current->Operands[Index];
  fail("too few operands");
  return 0;
}

Reader::TypeInfo Reader::typeInfo(uint32_t Id) {
  if (auto Found = Types.find(Id); Found != Types.end())
    return Found->second;
  fail("%" + Twine(Id) + " is not a type");
  return {B.getInt32Ty()};
}

Reader::TypeInfo Reader::operandTypeInfo(unsigned Index) {
  const SPIRVInstruction *Definition = Definitions.lookup(word(Index));
  if (Definition && Definition->Type)
    return typeInfo(Definition->Type);
  fail("%" + Twine(word(Index)) + " is not a value");
  return {B.getInt32Ty()};
}

Type *Reader::sized(Type *T) {
  if (T->isSized())
    return T;
  fail("a type that has no size is used for data");
  return B.getInt32Ty();
}

Value *Reader::valueOf(uint32_t Id) {
  if (Value *Local = Function ? Locals.lookup(Id) : nullptr)
    return Local;
  const SPIRVInstruction *Definition = Definitions.lookup(Id);
  bool IsGlobal = Globals.contains(Id);
  if (!Definition || !Definition->Type || (!IsGlobal && !Function))
    return fail("%" + Twine(Id) + " is not a value");
  if (IsGlobal && Function && Definition->Opcode == Op::OpVariable &&
      decoration(Id, spv::Decoration::BuiltIn))
    return materializeBuiltIn(*Definition);
  if (IsGlobal)
    return globalValue(Id);
  Instruction *&Placeholder = Forward[Id];
  if (!Placeholder)
    Placeholder =
        new FreezeInst(PoisonValue::get(sized(typeInfo(Definition->Type).IR)));
  return Placeholder;
}

Value *Reader::mismatch(unsigned Index, Type *Placeholder) {
  fail("operand %" + Twine(word(Index)) + " has the wrong type");
  return PoisonValue::get(Placeholder);
}

Value *Reader::operand(unsigned Index) {
  Value *V = valueOf(word(Index));
  return V ? V : PoisonValue::get(B.getInt32Ty());
}

Value *Reader::operand(unsigned Index, Type *Wanted) {
  Value *V = operand(Index);
  return V->getType() == Wanted ? V : mismatch(Index, Wanted);
}

Value *Reader::operand(unsigned Index, unsigned Kinds) {
  Value *V = operand(Index);
  return isOfKind(V->getType(), Kinds) ? V
                                       : mismatch(Index, makeOfKind(B, Kinds));
}

Value *Reader::operand(unsigned Index, unsigned Kinds, Type *Shape) {
  Value *V = operand(Index, Kinds);
  return operand(Index, Shape->getWithNewType(V->getType()->getScalarType()));
}

Value *Reader::unsignedOperand(unsigned Index, Type *Wanted) {
  return B.CreateZExtOrTrunc(operand(Index, Ints | Scalar), Wanted);
}

std::optional<uint64_t> Reader::constantOperand(unsigned Index) {
  if (auto *C = dyn_cast<ConstantInt>(operand(Index, Ints | Scalar)))
    return C->getZExtValue();
  return std::nullopt;
}

Type *Reader::pointeeOf(unsigned Index) {
  uint32_t Pointee = operandTypeInfo(Index).Pointee;
  if (!Pointee)
    return mismatch(Index, B.getInt8Ty())->getType();
  // Arithmetic on a pointer to void or to a function counts bytes, as in GNU C.
  Type *T = typeInfo(Pointee).IR;
  return T->isSized() ? T : B.getInt8Ty();
}

spv::StorageClass Reader::storageOf(unsigned Index) {
  return operandTypeInfo(Index).Storage;
}

Type *Reader::resultType() { return sized(typeInfo(Current->Type).IR); }

Type *Reader::resultType(unsigned Kinds) {
  Type *T = typeInfo(Current->Type).IR;
  if (isOfKind(T, Kinds))
    return T;
  fail("the result has the wrong type");
  return makeOfKind(B, Kinds);
}

std::optional<ArrayRef<uint32_t>> Reader::decoration(uint32_t Id,
                                                     spv::Decoration Which) {
  if (auto Found = Decorations.find(Id); Found != Decorations.end())
    for (ArrayRef<uint32_t> Words : Found->second)
      if (spv::Decoration(Words.front()) == Which)
        return Words.drop_front();
  return std::nullopt;
}

bool Reader::hasAttribute(uint32_t Id, spv::FunctionParameterAttribute Which) {
  const uint32_t Words[] = {uint32_t(spv::Decoration::FuncParamAttr),
                            uint32_t(Which)};
  return is_contained(Decorations.lookup(Id), ArrayRef(Words));
}

MaybeAlign Reader::checkAlignment(uint32_t Bytes) {
  if (!Bytes || isPowerOf2_32(Bytes))
    return MaybeAlign(Bytes);
  fail("alignment " + Twine(Bytes) + " is not a power of two");
  return std::nullopt;
}

MaybeAlign Reader::alignmentOf(uint32_t Id) {
  auto Words = decoration(Id, spv::Decoration::Alignment);
  return checkAlignment(Words ? Words->front() : 0);
}

Value *Reader::call(Primitive P, ArrayRef<Value *> Arguments) {
  return B.CreateCall(declarePrimitive(M, P), Arguments);
}

Value *Reader::call(const Twine &Name, Type *Result,
                    ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  return B.CreateCall(
      M.getOrInsertFunction(Name.str(),
                            FunctionType::get(Result, Parameters, false)),
      Arguments);
}

AllocaInst *Reader::allocate(Type *T) {
  assert(Function && "only a function has private variables");
  IRBuilderBase::InsertPointGuard Restore(B);
  B.SetInsertPoint(Function->getEntryBlock().begin());
  return B.CreateAlloca(T);
}

Value *Reader::mapLanes(Type *Result, ArrayRef<Value *> Inputs,
                        function_ref<Value *(ArrayRef<Value *>)> Make) {
  if (!Result->isVectorTy())
    return Make(Inputs);
  Value *Vector = PoisonValue::get(Result);
  for (unsigned Lane = 0; Lane < countLanes(Result); ++Lane) {
    SmallVector<Value *> Scalars;
    for (Value *Input : Inputs)
      Scalars.push_back(B.CreateExtractElement(Input, Lane));
    Vector = B.CreateInsertElement(Vector, Make(Scalars), Lane);
  }
  return Vector;
}

Value *Reader::callMath(const Twine &Name, Type *Result,
                        ArrayRef<Value *> Arguments) {
  assert(!Arguments.empty() && "the first argument gives the precision");
  auto Promote = [&](Type *T) { return T->isHalfTy() ? B.getFloatTy() : T; };
  Type *Element = Result->getScalarType();
  return mapLanes(Result, Arguments, [&](ArrayRef<Value *> Lanes) {
    SmallVector<Value *> Promoted;
    for (Value *Lane : Lanes)
      Promoted.push_back(B.CreateFPExt(Lane, Promote(Lane->getType())));
    bool IsDouble = Lanes[0]->getType()->isDoubleTy();
    return B.CreateFPTrunc(
        call(Name + (IsDouble ? "_f64" : "_f32"), Promote(Element), Promoted),
        Element);
  });
}

Value *Reader::toBits(Value *X) {
  Type *T = X->getType();
  return B.CreateBitCast(
      X, T->getWithNewType(B.getIntNTy(T->getScalarSizeInBits())));
}

Value *Reader::sumLanes(Value *Vector) {
  if (!Vector->getType()->isVectorTy())
    return Vector;
  Value *Sum = B.CreateExtractElement(Vector, uint64_t(0));
  for (unsigned Lane = 1; Lane < countLanes(Vector->getType()); ++Lane)
    Sum = B.CreateFAdd(Sum, B.CreateExtractElement(Vector, Lane));
  return Sum;
}

} // namespace zep::compiler
