//===- Module.cpp - Types, variables and entry points ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "SPIRVWriter.h"
#include "Writer.h"
#include "support/IntelBuildOptions.h"

#include "llvm/Analysis/ConstantFolding.h"

#include <cstring>

using namespace llvm;
using namespace spv;

namespace offload::link {
namespace {

/// Every consumer of SPIR-V must accept a struct with this many members.
constexpr size_t MaxMembers = 16383;

/// An initial value as bytes, and the addresses in it by their offsets.
struct Layout {
  std::vector<uint8_t> Data;
  std::map<uint64_t, const Constant *> Addresses;

  void put(const APInt &Bits, uint64_t At) {
    StoreIntToMemory(Bits, &Data[At], divideCeil(Bits.getBitWidth(), 8));
  }

  void put(const DataLayout &DL, const Constant *C, uint64_t At) {
    // The distance between two labels is a difference of numbers by now.
    if (isa<ConstantExpr>(C) && C->getType()->isIntegerTy())
      C = ConstantFoldConstant(C, DL);
    Type *T = C->getType();
    if (C->isNullValue() || isa<UndefValue>(C))
      return;
    if (auto *Sequence = dyn_cast<ConstantDataSequential>(C)) {
      copy(Sequence->getRawDataValues(), &Data[At]);
    } else if (T->isAggregateType() || T->isVectorTy()) {
      auto *Struct = dyn_cast<StructType>(T);
      for (unsigned I = 0; Constant *Element = C->getAggregateElement(I); ++I)
        put(DL, Element,
            At + (Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                         : I * DL.getTypeAllocSize(Element->getType())));
    } else if (auto *Int = dyn_cast<ConstantInt>(C)) {
      put(Int->getValue(), At);
    } else if (auto *Float = dyn_cast<ConstantFP>(C)) {
      put(Float->getValue().bitcastToAPInt(), At);
    } else if (is_contained({Instruction::IntToPtr, Instruction::PtrToInt},
                            Operator::getOpcode(C))) {
      put(DL, cast<Constant>(C->getOperand(0)), At);
    } else {
      Addresses[At] = C;
    }
  }
};

/// The size of the widest integer type of which an array can hold \p Size bytes
/// at \p Alignment.
unsigned getUnit(uint64_t Size, Align Alignment) {
  return commonAlignment(std::min(Alignment, Align(8)), Size).value();
}

} // namespace

Expected<std::string> writeSPIRV(const Module &M) { return Writer(M).write(); }

Expected<std::string> Writer::write() {
  // The plugin finds this option in the module, and passes it to the driver.
  if (M.getNamedMetadata(FastMathMetadata))
    B.add(Builder::Processes, OpModuleProcessed,
          withString({}, intel::FastMathOption));
  for (const GlobalVariable &Variable : M.globals())
    variable(Variable);
  for (const llvm::Function &F : M)
    if (!F.isDeclaration())
      Functions[&F].Result = B.makeId();
  for (const llvm::Function &F : M)
    if (!F.isDeclaration())
      writeFunction(F);
  for (const llvm::Function &F : M)
    if (isKernel(F))
      writeEntryPoint(F);
  if (!Failure.empty())
    return createStringError(Failure);
  return B.finish();
}

Id Writer::fail(const Twine &Cause) {
  if (Failure.empty())
    Failure = ((CurrentInstruction ? Origin(*CurrentInstruction).introduce()
                : Current          ? Origin(*Current).introduce()
                                   : "") +
               Cause)
                  .str();
  return B.makeId();
}

Id Writer::type(Type *T) {
  if (T->isVoidTy())
    return B.type(OpTypeVoid);
  if (T->isIntegerTy(1))
    return B.type(OpTypeBool);
  if (T->isIntegerTy() && DL.isLegalInteger(T->getIntegerBitWidth()))
    return B.intType(T->getIntegerBitWidth());
  if (T->isHalfTy() || T->isFloatTy() || T->isDoubleTy())
    return B.floatType(T->getScalarSizeInBits());
  if (T->isPointerTy())
    return B.pointerType(StorageClassGeneric, byteType());
  if (auto *Vector = dyn_cast<FixedVectorType>(T)) {
    unsigned Lanes = Vector->getNumElements();
    if (Lanes > 4)
      B.require(CapabilityVector16);
    if (is_contained({2U, 3U, 4U, 8U, 16U}, Lanes))
      return B.type(OpTypeVector, {type(T->getScalarType()), Lanes});
  }
  if (T->isArrayTy() && T->getArrayNumElements())
    return B.arrayType(type(T->getArrayElementType()),
                       T->getArrayNumElements());
  if (T->isStructTy()) {
    Words Members;
    for (Type *Member : T->subtypes())
      Members.push_back(type(Member));
    return B.type(OpTypeStruct, Members);
  }
  std::string Name;
  raw_string_ostream(Name) << *T;
  return fail("the device has no type '" + Name + "'");
}

Id Writer::storageType(Type *T, uint64_t Size, Align Alignment) {
  while (T->isArrayTy())
    T = T->getArrayElementType();
  // Intel's compiler keeps a private array in registers if it has the type
  // that is read from it.
  bool IsFloat = T->isFloatTy() || (T->isDoubleTy() && Current);
  Size = std::max<uint64_t>(Size, 1);
  unsigned Unit = getUnit(Size, Alignment);
  if (T->isSingleValueType())
    Unit = getUnit(Size, std::min(Alignment, DL.getABITypeAlign(T)));
  Id Element =
      IsFloat && Unit == DL.getTypeAllocSize(T) ? type(T) : B.intType(Unit * 8);
  return Size == Unit ? Element : B.arrayType(Element, Size / Unit);
}

std::pair<Id, Id> Writer::pack(ArrayRef<std::pair<Id, Id>> Members) {
  if (Members.size() == 1)
    return Members[0];
  if (Members.size() > MaxMembers) {
    size_t Half = Members.size() / 2;
    return pack({pack(Members.take_front(Half)), pack(Members.slice(Half))});
  }
  Words Types{B.makeId()};
  append_range(Types, make_first_range(Members));
  B.add(Builder::Globals, OpTypeStruct, Types);
  B.decorate(Types[0], DecorationCPacked);
  // Addresses are specialization constants, which OpConstantComposite may not
  // hold.
  return {Types[0], B.constant(OpSpecConstantComposite, Types[0],
                               Words(make_second_range(Members)))};
}

std::pair<Id, Id> Writer::bytes(ArrayRef<uint8_t> Data, unsigned Unit) {
  assert(Data.size() % Unit == 0 && "the data is made of whole units");
  size_t Length = Data.size() / Unit;
  if (Length > Builder::MaxOperands) {
    size_t Half = Length / 2 * Unit;
    return pack(
        {bytes(Data.take_front(Half), Unit), bytes(Data.slice(Half), Unit)});
  }
  Words Elements;
  for (size_t I = 0; I < Length; ++I) {
    uint64_t Bits = 0;
    std::memcpy(&Bits, &Data[I * Unit], Unit);
    Elements.push_back(B.integer(Unit * 8, Bits));
  }
  Id Array = B.arrayType(B.intType(Unit * 8), Length);
  return {Array, B.constant(OpConstantComposite, Array, Elements)};
}

std::pair<Id, Id> Writer::address(const Constant &Pointer,
                                  SmallVectorImpl<Id> &Targets) {
  APInt Offset(64, 0);
  auto *Target = dyn_cast<GlobalVariable>(
      Pointer.stripAndAccumulateConstantOffsets(DL, Offset, true));
  if (!Target || Target->getAddressSpace() == LocalSpace)
    return {byteType(), fail("a variable's initial value holds an address "
                             "that is not known when the program is loaded")};
  Written Base = variable(*Target);
  Targets.push_back(Base.Result);
  Id Global = B.pointerType(Base.Storage, byteType());
  Id Generic = B.pointerType(StorageClassGeneric, byteType());
  Id Result = B.constant(OpSpecConstantOp, Global, {OpBitcast, Base.Result});
  if (!Offset.isZero())
    Result = B.constant(
        OpSpecConstantOp, Global,
        {OpPtrAccessChain, Result, B.integer(64, Offset.getZExtValue())});
  return {Generic,
          B.constant(OpSpecConstantOp, Generic, {OpPtrCastToGeneric, Result})};
}

std::pair<Id, Id> Writer::initializer(const GlobalVariable &Variable,
                                      SmallVectorImpl<Id> &Targets) {
  const Constant *Value = Variable.getInitializer();
  uint64_t Size = DL.getTypeAllocSize(Value->getType());
  Align Alignment = DL.getPreferredAlign(&Variable);
  if (!Size || Value->isNullValue() || isa<UndefValue>(Value)) {
    Id Type = storageType(Value->getType(), Size, Alignment);
    return {Type, Variable.getAddressSpace() == LocalSpace
                      ? 0
                      : B.constant(OpConstantNull, Type)};
  }
  if (Variable.getAddressSpace() == LocalSpace)
    fail(describe(Variable) + " is in team-local memory, which cannot have an "
                              "initial value");

  Layout Image{std::vector<uint8_t>(Size)};
  Image.put(DL, Value, 0);
  SmallVector<std::pair<Id, Id>> Members;
  uint64_t Done = 0;
  auto AddBytesUpTo = [&](uint64_t End) {
    if (End > Done)
      Members.push_back(bytes(ArrayRef(Image.Data).slice(Done, End - Done),
                              getUnit(End - Done, Alignment)));
  };
  for (auto [At, Pointer] : Image.Addresses) {
    AddBytesUpTo(At);
    Members.push_back(address(*Pointer, Targets));
    Done = At + DL.getPointerSize();
  }
  AddBytesUpTo(Size);
  return pack(Members);
}

Writer::Written Writer::variable(const GlobalVariable &Variable) {
  auto [Found, IsNew] = Variables.try_emplace(&Variable);
  if (!IsNew && !Found->second.Result)
    fail("the initial value of " + describe(Variable) + " refers to itself");
  if (!IsNew)
    return Found->second;

  StorageClass Storage = Variable.getAddressSpace() == LocalSpace
                             ? StorageClassWorkgroup
                             : StorageClassCrossWorkgroup;
  SmallVector<Id, 0> Targets;
  auto [Type, Value] = initializer(Variable, Targets);
  const uint32_t Operands[] = {uint32_t(Storage), Value};
  Id Result =
      B.define(Builder::Globals, OpVariable, B.pointerType(Storage, Type),
               ArrayRef(Operands, Value ? 2 : 1));
  Addressed[Result] = std::move(Targets);
  B.decorate(Result, DecorationAlignment,
             {uint32_t(DL.getPreferredAlign(&Variable).value())});
  if (Variable.isConstant())
    B.decorate(Result, DecorationConstant);
  B.name(Result, Variable.getName());
  if (!Variable.hasLocalLinkage()) {
    Words Linkage = withString({}, Variable.getName());
    Linkage.push_back(LinkageTypeExport);
    B.decorate(Result, DecorationLinkageAttributes, Linkage);
  }
  return Variables[&Variable] = {Result, Storage, Type};
}

void Writer::writeEntryPoint(const llvm::Function &Kernel) {
  SetVector<const llvm::Function *> Reached;
  Reached.insert(&Kernel);
  SetVector<Id> Interface;
  bool ForbidsContraction = false;
  for (size_t I = 0; I < Reached.size(); ++I) {
    const FunctionInfo &Info = Functions[Reached[I]];
    Reached.insert_range(Info.Callees);
    Interface.insert_range(Info.Variables);
    ForbidsContraction |= Info.ForbidsContraction;
  }
  for (size_t I = 0; I < Interface.size(); ++I)
    Interface.insert_range(Addressed[Interface[I]]);
  Id Function = Functions[&Kernel].Result;
  Words Operands =
      withString({ExecutionModelKernel, Function}, Kernel.getName());
  append_range(Operands, Interface);
  B.add(Builder::EntryPoints, OpEntryPoint, Operands);
  if (ForbidsContraction)
    B.add(Builder::ExecutionModes, OpExecutionMode,
          {Function, ExecutionModeContractionOff});
  if (uint32_t Threads =
          Kernel.getFnAttributeAsParsedInteger(MaxThreadsAttribute)) {
    B.require(CapabilityKernelAttributesINTEL);
    B.add(Builder::ExecutionModes, OpExecutionMode,
          {Function, ExecutionModeMaxWorkgroupSizeINTEL, Threads, 1, 1});
  }
}

} // namespace offload::link
