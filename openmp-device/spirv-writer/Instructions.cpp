//===- Instructions.cpp - Arithmetic, addresses and memory ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Writer.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;
using namespace spv;

namespace offload::link {
namespace {

/// Maps an opcode or predicate of LLVM to SPIR-V's instruction, and to the one
/// for boolean operands.
struct OpRow {
  unsigned IR;
  Op Opcode;
  Op ForBool = OpNop;
};

constexpr OpRow Operators[] = {
    {Instruction::Add, OpIAdd},
    {Instruction::Sub, OpISub},
    {Instruction::Mul, OpIMul},
    {Instruction::UDiv, OpUDiv},
    {Instruction::SDiv, OpSDiv},
    {Instruction::URem, OpUMod},
    {Instruction::SRem, OpSRem},
    {Instruction::Shl, OpShiftLeftLogical},
    {Instruction::LShr, OpShiftRightLogical},
    {Instruction::AShr, OpShiftRightArithmetic},
    {Instruction::And, OpBitwiseAnd, OpLogicalAnd},
    {Instruction::Or, OpBitwiseOr, OpLogicalOr},
    {Instruction::Xor, OpBitwiseXor, OpLogicalNotEqual},
    {Instruction::FAdd, OpFAdd},
    {Instruction::FSub, OpFSub},
    {Instruction::FMul, OpFMul},
    {Instruction::FDiv, OpFDiv},
    {Instruction::FRem, OpFRem},
    {Instruction::FNeg, OpFNegate},
    {Instruction::Trunc, OpUConvert},
    {Instruction::ZExt, OpUConvert},
    {Instruction::SExt, OpSConvert},
    {Instruction::FPToUI, OpConvertFToU},
    {Instruction::FPToSI, OpConvertFToS},
    {Instruction::UIToFP, OpConvertUToF},
    {Instruction::SIToFP, OpConvertSToF},
    {Instruction::FPTrunc, OpFConvert},
    {Instruction::FPExt, OpFConvert},
    {Instruction::PtrToInt, OpConvertPtrToU},
    {Instruction::PtrToAddr, OpConvertPtrToU},
    {Instruction::IntToPtr, OpConvertUToPtr},
    {Instruction::BitCast, OpBitcast},
    {Instruction::ExtractElement, OpVectorExtractDynamic},
    {Instruction::InsertElement, OpVectorInsertDynamic},
};

constexpr OpRow Predicates[] = {
    {CmpInst::ICMP_EQ, OpIEqual, OpLogicalEqual},
    {CmpInst::ICMP_NE, OpINotEqual, OpLogicalNotEqual},
    {CmpInst::ICMP_UGT, OpUGreaterThan},
    {CmpInst::ICMP_UGE, OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, OpULessThan},
    {CmpInst::ICMP_ULE, OpULessThanEqual},
    {CmpInst::ICMP_SGT, OpSGreaterThan},
    {CmpInst::ICMP_SGE, OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, OpSLessThan},
    {CmpInst::ICMP_SLE, OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, OpFOrdEqual},
    {CmpInst::FCMP_OGT, OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, OpFOrdLessThan},
    {CmpInst::FCMP_OLE, OpFOrdLessThanEqual},
    {CmpInst::FCMP_ONE, OpFOrdNotEqual},
    {CmpInst::FCMP_ORD, OpOrdered},
    {CmpInst::FCMP_UNO, OpUnordered},
    {CmpInst::FCMP_UEQ, OpFUnordEqual},
    {CmpInst::FCMP_UGT, OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, OpFUnordLessThan},
    {CmpInst::FCMP_ULE, OpFUnordLessThanEqual},
    {CmpInst::FCMP_UNE, OpFUnordNotEqual},
};

/// OpNop if there is no such row.
Op findOpcode(ArrayRef<OpRow> Rows, unsigned IR, bool IsBool = false) {
  const OpRow *Row = find_if(Rows, [&](auto &R) { return R.IR == IR; });
  return Row == Rows.end() ? OpNop : IsBool ? Row->ForBool : Row->Opcode;
}

uint32_t getSemantics(AtomicOrdering Order) {
  if (!isStrongerThanMonotonic(Order))
    return MemorySemanticsMaskNone;
  return uint32_t(MemorySemanticsWorkgroupMemoryMask |
                  MemorySemanticsCrossWorkgroupMemoryMask) |
         (Order == AtomicOrdering::Acquire   ? MemorySemanticsAcquireMask
          : Order == AtomicOrdering::Release ? MemorySemanticsReleaseMask
          : Order == AtomicOrdering::AcquireRelease
              ? MemorySemanticsAcquireReleaseMask
              : MemorySemanticsSequentiallyConsistentMask);
}

/// OpenMP's atomics name no scope. An update gets the scope of the device,
/// because not every device can update host memory atomically.
Scope getScope(const Instruction &I) {
  StringRef Name =
      I.getContext().getSyncScopeName(*getAtomicSyncScopeID(&I)).value_or("");
  if (Name == "workgroup" || Name == "subgroup" || Name == "singlethread")
    return ScopeWorkgroup;
  return Name == "device" || isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
             ? ScopeDevice
             : ScopeCrossDevice;
}

uint32_t getFastMathMode(FastMathFlags Flags) {
  return (Flags.noNaNs() ? FPFastMathModeNotNaNMask : 0) |
         (Flags.noInfs() ? FPFastMathModeNotInfMask : 0) |
         (Flags.noSignedZeros() ? FPFastMathModeNSZMask : 0) |
         (Flags.allowReciprocal() ? FPFastMathModeAllowRecipMask : 0) |
         (Flags.isFast()         ? FPFastMathModeFastMask
          : Flags.allowReassoc() ? FPFastMathModeAllowReassocINTELMask
                                 : 0);
}

} // namespace

Writer::Written Writer::writeOperator(const Operator &O) {
  auto *I = dyn_cast<Instruction>(&O);
  if (I && I->isAtomic())
    return {writeAtomic(*I)};
  switch (O.getOpcode()) {
  case Instruction::AddrSpaceCast:
  case Instruction::Freeze:
    return lookup(O.getOperand(0));
  case Instruction::GetElementPtr:
    return writeAddress(cast<GEPOperator>(O));
  case Instruction::Load:
  case Instruction::Store:
    return writeMemory(*I);
  case Instruction::Call:
    return writeCall(cast<CallInst>(*I));
  case Instruction::ICmp:
  case Instruction::FCmp:
    return {writeComparison(cast<CmpInst>(*I))};
  case Instruction::Select: {
    if (!O.getType()->isPointerTy())
      return {emit(OpSelect, type(O.getType()),
                   {value(O.getOperand(0)), value(O.getOperand(1)),
                    value(O.getOperand(2))})};
    StorageClass Storage = Inferred[I];
    return {emit(OpSelect, B.pointerType(Storage, byteType()),
                 {value(O.getOperand(0)),
                  convert(lookup(O.getOperand(1)), Storage, byteType()),
                  convert(lookup(O.getOperand(2)), Storage, byteType())}),
            Storage};
  }
  case Instruction::ExtractValue: {
    Words Operands{value(O.getOperand(0))};
    append_range(Operands, cast<ExtractValueInst>(I)->indices());
    return {emit(OpCompositeExtract, type(O.getType()), Operands)};
  }
  case Instruction::InsertValue: {
    Words Operands{value(O.getOperand(1)), value(O.getOperand(0))};
    append_range(Operands, cast<InsertValueInst>(I)->indices());
    return {emit(OpCompositeInsert, type(O.getType()), Operands)};
  }
  case Instruction::IntToPtr:
    if (StorageClass Storage = *storageOf(&O); Storage != StorageClassGeneric)
      return {emit(OpConvertUToPtr, B.pointerType(Storage, byteType()),
                   {value(O.getOperand(0))}),
              Storage};
    [[fallthrough]];
  default:
    return {Instruction::isCast(O.getOpcode()) ? writeCast(O) : writeBinary(O)};
  }
}

Id Writer::writeBinary(const Operator &O) {
  Op Opcode = findOpcode(Operators, O.getOpcode(),
                         isa<BinaryOperator>(O) && O.getType()->isIntegerTy(1));
  if (Opcode == OpNop)
    return fail(Twine("the device has no '") +
                Instruction::getOpcodeName(O.getOpcode()) + "' instruction");
  Words Operands;
  for (const Value *Operand : O.operand_values())
    Operands.push_back(value(Operand));
  Id Result = emit(Opcode, type(O.getType()), Operands);

  if (auto *Wrapping = dyn_cast<OverflowingBinaryOperator>(&O)) {
    if (Wrapping->hasNoSignedWrap())
      B.decorate(Result, DecorationNoSignedWrap);
    if (Wrapping->hasNoUnsignedWrap())
      B.decorate(Result, DecorationNoUnsignedWrap);
  } else if (isa<BinaryOperator>(O) && isa<FPMathOperator>(O)) {
    FastMathFlags Flags = cast<FPMathOperator>(O).getFastMathFlags();
    uint32_t Mode = getFastMathMode(Flags);
    if (Mode & FPFastMathModeAllowReassocINTELMask)
      B.require(CapabilityFPFastMathModeINTEL);
    if (Mode)
      B.decorate(Result, DecorationFPFastMathMode, {Mode});
    Functions[Current].ForbidsContraction |=
        Opcode == OpFMul && !Flags.allowContract();
  }
  return Result;
}

Id Writer::writeCast(const Operator &O) {
  const Value *Source = O.getOperand(0);
  Type *From = Source->getType(), *To = O.getType();
  if (From->isIntegerTy(1) && To->isIntegerTy()) {
    unsigned Bits = To->getIntegerBitWidth();
    uint64_t True = O.getOpcode() == Instruction::SExt ? maxUIntN(Bits) : 1;
    return emit(OpSelect, type(To),
                {value(Source), B.integer(Bits, True), B.integer(Bits, 0)});
  }
  if (To->isIntegerTy(1) && From->isIntegerTy()) {
    Id One = B.integer(From->getIntegerBitWidth(), 1);
    return emit(OpIEqual, type(To),
                {emit(OpBitwiseAnd, type(From), {value(Source), One}), One});
  }
  if (From->isIntOrIntVectorTy(1) || To->isIntOrIntVectorTy(1))
    return fail("the device has no vectors of bits");
  return emit(findOpcode(Operators, O.getOpcode()), type(To), {value(Source)});
}

Id Writer::writeComparison(const CmpInst &I) {
  Type *T = I.getOperand(0)->getType();
  Op Opcode = findOpcode(Predicates, I.getPredicate(), T->isIntegerTy(1));
  if (Opcode == OpNop)
    return B.constant(I.getPredicate() == CmpInst::FCMP_TRUE ? OpConstantTrue
                                                             : OpConstantFalse,
                      type(I.getType()));
  auto Number = [&](const Value *V) {
    return T->isPointerTy() ? emit(OpConvertPtrToU, B.intType(64), {value(V)})
                            : value(V);
  };
  return emit(Opcode, type(I.getType()),
              {Number(I.getOperand(0)), Number(I.getOperand(1))});
}

/// Writes one access chain for each variable index, and adds constant offsets
/// in bytes.
Writer::Written Writer::writeAddress(const GEPOperator &GEP) {
  Written Result = lookup(GEP.getPointerOperand());
  auto Step = [&](uint64_t Stride, Id Index) {
    Id Element = Stride <= 8 && isPowerOf2_64(Stride)
                     ? B.intType(Stride * 8)
                     : B.arrayType(byteType(), Stride);
    Result.Result =
        emit(GEP.isInBounds() ? OpInBoundsPtrAccessChain : OpPtrAccessChain,
             B.pointerType(Result.Storage, Element),
             {convert(Result, Result.Storage, Element), Index});
    Result.Pointee = Element;
  };
  uint64_t Offset = 0;
  auto StepOffset = [&] {
    if (Offset)
      Step(1, B.integer(64, std::exchange(Offset, 0)));
  };
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    auto *Fixed = dyn_cast<ConstantInt>(It.getOperand());
    if (StructType *Struct = It.getStructTypeOrNull()) {
      Offset +=
          DL.getStructLayout(Struct)->getElementOffset(Fixed->getZExtValue());
    } else if (uint64_t Stride = It.getSequentialElementStride(DL); Fixed) {
      Offset += Stride * Fixed->getSExtValue();
    } else if (Stride) {
      StepOffset();
      Id Index = value(It.getOperand());
      Step(Stride, It.getOperand()->getType()->isIntegerTy(64)
                       ? Index
                       : emit(OpSConvert, B.intType(64), {Index}));
    }
  }
  StepOffset();
  return Result;
}

Writer::Written Writer::writeMemory(const Instruction &I) {
  if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    std::optional<TypeSize> Size = Slot->getAllocationSize(DL);
    if (!Size)
      return {fail("the device has no 'alloca' of a variable size")};
    Id Type = storageType(Slot->getAllocatedType(), *Size, Slot->getAlign());
    Id Result = emit(OpVariable, B.pointerType(StorageClassFunction, Type),
                     {StorageClassFunction});
    B.decorate(Result, DecorationAlignment,
               {uint32_t(Slot->getAlign().value())});
    return {Result, StorageClassFunction, Type};
  }
  Id Type = type(getLoadStoreType(&I));
  Id Pointer = pointer(getLoadStorePointerOperand(&I), Type);
  uint32_t Access = uint32_t(MemoryAccessAlignedMask) |
                    (I.isVolatile() ? MemoryAccessVolatileMask : 0);
  uint32_t Alignment = std::min(getLoadStoreAlignment(&I), Align(128)).value();
  if (isa<LoadInst>(I))
    return {emit(OpLoad, Type, {Pointer, Access, Alignment})};
  return emitVoid(OpStore,
                  {Pointer, value(I.getOperand(0)), Access, Alignment});
}

Id Writer::writeAtomic(const Instruction &I) {
  Id Scope = B.integer(32, getScope(I));
  auto Semantics = [&](AtomicOrdering Order) {
    return B.integer(32, getSemantics(Order));
  };
  if (auto *Fence = dyn_cast<FenceInst>(&I))
    return emitVoid(OpMemoryBarrier, {Scope, Semantics(Fence->getOrdering())})
        .Result;

  Type *T = isa<LoadInst, StoreInst>(I) ? getLoadStoreType(&I)
                                        : I.getOperand(1)->getType();
  if (T->getScalarSizeInBits() == 64)
    B.require(CapabilityInt64Atomics);
  if (T->isFloatingPointTy())
    B.require(T->isFloatTy() ? CapabilityAtomicFloat32AddEXT
                             : CapabilityAtomicFloat64AddEXT);
  Id Type = type(T);
  Id Pointer = pointer(I.getOperand(isa<StoreInst>(I)), Type);
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return emit(OpAtomicLoad, Type,
                {Pointer, Scope, Semantics(Load->getOrdering())});
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return emitVoid(OpAtomicStore,
                    {Pointer, Scope, Semantics(Store->getOrdering()),
                     value(Store->getValueOperand())})
        .Result;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return emit(getAtomicOpcode(Update->getOperation()), Type,
                {Pointer, Scope, Semantics(Update->getOrdering()),
                 value(Update->getValOperand())});

  auto &Swap = cast<AtomicCmpXchgInst>(I);
  Id Expected = value(Swap.getCompareOperand());
  Id Old = emit(OpAtomicCompareExchange, Type,
                {Pointer, Scope, Semantics(Swap.getMergedOrdering()),
                 Semantics(Swap.getFailureOrdering()),
                 value(Swap.getNewValOperand()), Expected});
  Id Swapped = emit(OpIEqual, B.type(OpTypeBool), {Old, Expected});
  Id Pair = type(I.getType());
  // Intel's compiler constructs a struct only from constants.
  Id Half = emit(OpCompositeInsert, Pair, {Old, B.constant(OpUndef, Pair), 0});
  return emit(OpCompositeInsert, Pair, {Swapped, Half, 1});
}

} // namespace offload::link
