//===- Globals.cpp - Types, constants and variables -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Extensions.h"
#include "Reader.h"
#include "Symbols.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cstring>

using namespace llvm;

namespace zep::compiler {

constexpr uint64_t MaxNesting = 255;
constexpr uint64_t MaxTypeNodes = 1 << 20;
constexpr uint64_t MaxTypeBytes = uint64_t(1) << 40;

Reader::TypeInfo Reader::readType() {
  auto Plain = [&](Type *T) {
    return TypeInfo{.IR = T, .Bytes = M.getDataLayout().getTypeAllocSize(T)};
  };
  switch (opcode()) {
  case Op::OpTypeVoid:
    return {B.getVoidTy()};
  case Op::OpTypeBool:
    return Plain(B.getInt1Ty());
  case Op::OpTypeInt:
    if (word(0) > 1 && word(0) <= 64)
      return Plain(B.getIntNTy(word(0)));
    fail("a width of " + Twine(word(0)) + " is not supported");
    break;
  case Op::OpTypeFloat:
    UsesFP64 |= word(0) == 64;
    for (Type *T : {B.getHalfTy(), B.getFloatTy(), B.getDoubleTy()})
      if (T->getScalarSizeInBits() == word(0))
        return Plain(T);
    fail("a width of " + Twine(word(0)) + " is not supported");
    break;
  case Op::OpTypeVector: {
    Type *Element = typeInfo(word(0)).IR;
    if (VectorType::isValidElementType(Element) && word(1) && word(1) <= 1024)
      return Plain(FixedVectorType::get(Element, word(1)));
    fail("a vector has 1 to 1024 scalars");
    break;
  }
  case Op::OpTypeArray:
  case Op::OpTypeRuntimeArray:
  case Op::OpTypeStruct:
    return makeAggregate();
  case Op::OpTypeOpaque:
    return {StructType::create(M.getContext())};
  case Op::OpTypePointer:
    return {.IR = B.getPtrTy(),
            .Pointee = word(1),
            .Storage = spv::StorageClass(word(0)),
            .Bytes = 8};
  case Op::OpTypeEvent:
    return Plain(B.getPtrTy());
  case Op::OpTypeImage:
  case Op::OpTypeSampler:
  case Op::OpTypeSampledImage:
    return Plain(readImageType());
  case Op::OpTypeFunction: {
    Type *Result = typeInfo(word(0)).IR;
    SmallVector<Type *> Parameters;
    for (uint32_t Id : Current->Operands.drop_front())
      Parameters.push_back(sized(typeInfo(Id).IR));
    return {FunctionType::get(Result->isVoidTy() ? Result : sized(Result),
                              Parameters, false)};
  }
  default:
    fail("this instruction is not supported");
  }
  return {B.getInt32Ty()};
}

Reader::TypeInfo Reader::makeAggregate() {
  bool IsStruct = opcode() == Op::OpTypeStruct;
  TypeInfo Info;
  SmallVector<Type *> Members;
  for (uint32_t Id : Current->Operands.take_front(IsStruct ? -1 : 1)) {
    TypeInfo Member = typeInfo(Id);
    Members.push_back(sized(Member.IR));
    Info.Depth = std::max(Info.Depth, Member.Depth + 1);
    Info.Nodes += Member.Nodes;
    Info.Bytes += Member.Bytes;
  }
  Info.Bytes -= !Members.empty();
  if (IsStruct) {
    Info.IR = StructType::get(M.getContext(), Members,
                              decoration(spv::Decoration::CPacked).has_value());
  } else {
    std::optional<uint64_t> Length =
        opcode() == Op::OpTypeArray ? constantOperand(1) : 0;
    if (!Length)
      fail("the length is not an integer constant");
    Info.IR = ArrayType::get(Members[0], Length.value_or(0));
    Info.Bytes = SaturatingMultiply(Info.Bytes, Length.value_or(0));
  }
  if (Info.Depth > MaxNesting || Info.Nodes > MaxTypeNodes ||
      Info.Bytes > MaxTypeBytes) {
    fail("a type may nest " + Twine(MaxNesting) + " deep, name " +
         Twine(MaxTypeNodes) + " members and take 1 TiB");
    return {B.getInt32Ty()};
  }
  return Info;
}

Constant *Reader::globalValue(uint32_t Id) {
  if (Constant *Known = Globals.lookup(Id))
    return Known;
  if (failed())
    return nullptr;
  if (ConstantDepth > MaxNesting)
    return fail("constants refer to each other in a circle, or too deeply");
  SaveAndRestore Depth(ConstantDepth, ConstantDepth + 1);
  SaveAndRestore Instruction(Current, Definitions.lookup(Id));
  Constant *C = readConstant();
  if (C && opcode() != Op::OpFunction && C->getType() != resultType())
    return fail("the result has the wrong type");
  return Globals[Id] = C;
}

Constant *Reader::readConstant() {
  switch (opcode()) {
  case Op::OpConstantTrue:
  case Op::OpConstantFalse:
  case Op::OpConstant:
  case Op::OpSpecConstantTrue:
  case Op::OpSpecConstantFalse:
  case Op::OpSpecConstant:
    return readScalarConstant();
  case Op::OpConstantComposite:
  case Op::OpSpecConstantComposite:
    return readComposite();
  case Op::OpConstantSampler:
    return readSamplerConstant();
  case Op::OpConstantNull:
    return Constant::getNullValue(resultType());
  case Op::OpUndef:
    return UndefValue::get(resultType());
  case Op::OpConstantFunctionPointerINTEL:
    if (auto *F = dyn_cast<llvm::Function>(operand(0)))
      return F;
    return fail("the operand is not a function");
  case Op::OpVariable:
    return declareVariable();
  case Op::OpFunction:
    return declareFunction();
  case Op::OpSpecConstantOp: {
    // The builder folds the operation to a constant. If it cannot, the
    // instruction goes into a scratch function.
    SPIRVInstruction Inner{Op(word(0)), Current->Type, Current->Result,
                           Current->Operands.drop_front()};
    SaveAndRestore Instruction(Current, &std::as_const(Inner));
    IRBuilderBase::InsertPointGuard Restore(B);
    auto *Scratch =
        llvm::Function::Create(FunctionType::get(B.getVoidTy(), false),
                               GlobalValue::InternalLinkage, "", M);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Scratch));
    Outcome V;
    for (auto Read : {&Reader::readArithmetic, &Reader::readConversion,
                      &Reader::readComposition})
      if (!V)
        V = (this->*Read)();
    auto *Folded = dyn_cast_or_null<Constant>(V.value_or(nullptr));
    Scratch->eraseFromParent();
    return Folded ? Folded : fail("cannot be evaluated in OpSpecConstantOp");
  }
  default:
    return fail("this instruction is not supported outside a function");
  }
}

Constant *Reader::readScalarConstant() {
  bool IsNumber = opcode() == Op::OpConstant || opcode() == Op::OpSpecConstant;
  Type *T = resultType((IsNumber ? Ints | Floats : Bools) | Scalar);
  unsigned Width = T->getScalarSizeInBits();
  uint64_t Bits = IsNumber ? Make_64(Width > 32 ? word(1) : 0, word(0))
                           : opcode() == Op::OpConstantTrue ||
                                 opcode() == Op::OpSpecConstantTrue;
  Bits &= maxUIntN(Width);
  return ConstantExpr::getBitCast(B.getIntN(Width, Bits), T);
}

Constant *Reader::readComposite() {
  Type *T = resultType();
  auto *Struct = dyn_cast<StructType>(T);
  auto *Array = dyn_cast<ArrayType>(T);
  if (!T->isAggregateType() && !T->isVectorTy())
    return fail("the result has the wrong type");
  uint64_t Count = Struct  ? Struct->getNumElements()
                   : Array ? Array->getNumElements()
                           : countLanes(T);
  if (Count != numOperands())
    return fail("expected " + Twine(Count) + " constituents");
  SmallVector<Constant *> Elements;
  for (unsigned I = 0; I < Count; ++I)
    Elements.push_back(cast<Constant>(
        operand(I, GetElementPtrInst::getTypeAtIndex(T, uint64_t(I)))));
  return Struct  ? ConstantStruct::get(Struct, Elements)
         : Array ? ConstantArray::get(Array, Elements)
                 : ConstantVector::get(Elements);
}

void Reader::applyLinkage(GlobalValue &Global, StringRef Prefix) {
  auto Words = decoration(spv::Decoration::LinkageAttributes);
  StringRef Name = Words ? readString(*Words) : Names.lookup(Current->Result);
  // clang exports the helpers that it writes for intrinsics from every module.
  if (!Words || Name.starts_with("spirv.llvm_")) {
    Global.setName(makeSymbol(InternalPrefix, Name) + "_" +
                   Twine(Current->Result));
    return;
  }
  std::string Symbol = makeSymbol(Prefix, Name);
  if (M.getNamedValue(Symbol))
    fail("'" + Name + "' is declared twice");
  Global.setName(Symbol);
  Global.setLinkage(spv::LinkageType(Words->back()) ==
                            spv::LinkageType::LinkOnceODR
                        ? GlobalValue::WeakODRLinkage
                        : GlobalValue::ExternalLinkage);
}

Constant *Reader::declareVariable() {
  using enum spv::StorageClass;
  auto Storage = spv::StorageClass(word(0));
  // clang leaves some of OpenMP's constants in Function storage.
  if (!is_contained({UniformConstant, Workgroup, CrossWorkgroup, Function,
                     DeviceOnlyINTEL, HostOnlyINTEL},
                    Storage))
    return fail("storage class " + Twine(word(0)) + " is not supported here");
  Type *T = sized(typeInfo(typeInfo(Current->Type).Pointee).IR);
  bool IsLocal = Storage == Workgroup;
  StringRef HostName;
  for (spv::Decoration Which : HostAccessDecorations)
    if (auto Words = decoration(Which); Words && !Words->empty() && !IsLocal)
      HostName = readString(Words->drop_front());
  // The host may write to a variable that kernels only read.
  bool IsConstant =
      !IsLocal && HostName.empty() &&
      (Storage == UniformConstant || decoration(spv::Decoration::Constant));
  auto *Variable = new GlobalVariable(
      M, T, IsConstant, GlobalValue::InternalLinkage, nullptr, "", nullptr,
      GlobalValue::NotThreadLocal, IsLocal ? LocalSpace : GlobalSpace);
  Variable->setAlignment(std::max(alignmentOf(Current->Result).valueOrOne(),
                                  M.getDataLayout().getABITypeAlign(T)));
  applyLinkage(*Variable, VariablePrefix);
  if (!HostName.empty())
    Variable->addAttribute(HostNameAttribute, HostName);
  if (Variable->hasInternalLinkage() && !IsLocal && !IsConstant) {
    Variable->setName(StaticPrefix + Twine(Current->Result));
    Variable->setLinkage(GlobalValue::ExternalLinkage);
  }
  return ConstantExpr::getAddrSpaceCast(Variable, B.getPtrTy());
}

static bool refersToLocalMemory(const Constant *Root) {
  SmallVector<const Constant *> Work{Root};
  SmallPtrSet<const Constant *, 16> Seen;
  while (!Work.empty()) {
    const Constant *C = Work.pop_back_val();
    if (auto *Global = dyn_cast<GlobalValue>(C)) {
      if (Global->getAddressSpace() == LocalSpace)
        return true;
    } else if (Seen.insert(C).second) {
      for (const Value *Operand : C->operand_values())
        Work.push_back(cast<Constant>(Operand));
    }
  }
  return false;
}

void Reader::initializeVariable() {
  Constant *Address = Globals.lookup(Current->Result);
  auto Linkage = decoration(spv::Decoration::LinkageAttributes);
  if (!Address ||
      (Linkage && numOperands() < 2 &&
       spv::LinkageType(Linkage->back()) == spv::LinkageType::Import))
    return;
  auto *Variable = cast<GlobalVariable>(Address->stripPointerCasts());
  Type *T = Variable->getValueType();
  Constant *Initial = UndefValue::get(T);
  // clang gives a pointer variable the null of an integer type.
  if (numOperands() > 1)
    Initial = cast<Constant>(operand(1))->isNullValue()
                  ? Constant::getNullValue(T)
                  : cast<Constant>(operand(1, T));
  if (Variable->getAddressSpace() == LocalSpace) {
    // icpx gives zero to work_group_static, which SYCL leaves uninitialised.
    if (!isa<UndefValue>(Initial) && !Initial->isNullValue())
      fail("local memory with an initial value is not supported");
    Initial = UndefValue::get(T);
  } else if (isa<UndefValue>(Initial)) {
    Initial = Constant::getNullValue(T);
  } else if (refersToLocalMemory(Initial)) {
    fail("an initial value cannot hold the address of local memory");
  }
  Variable->setInitializer(Initial);
}

/// Charges \p Count parameters against a budget, and fails if it is spent. Many
/// functions can share one long type, and many kernels one function, so the IR
/// could otherwise grow with the square of the module.
bool Reader::affordParameters(size_t Count) {
  if (Count > ParametersLeft)
    fail("the module's functions repeat a list of parameters too often");
  else
    ParametersLeft -= Count;
  return !failed();
}

Constant *Reader::declareFunction() {
  auto *Signature = dyn_cast<FunctionType>(typeInfo(word(1)).IR);
  if (!Signature)
    return fail("%" + Twine(word(1)) + " is not a function type");
  if (!affordParameters(Signature->getNumParams()))
    return nullptr;
  auto *F =
      llvm::Function::Create(Signature, GlobalValue::InternalLinkage, "", M);
  applyLinkage(*F, FunctionPrefix);
  F->setConvergent();
  F->setDoesNotThrow();
  // Pure and Const are left for LLVM to infer: clang swaps them.
  using enum spv::FunctionControlMask;
  if (IsEntryPoint.lookup(Current->Result) || word(0) & uint32_t(Inline))
    F->addFnAttr(Attribute::AlwaysInline);
  else if (word(0) & uint32_t(DontInline))
    F->addFnAttr(Attribute::NoInline);
  return F;
}

} // namespace zep::compiler
