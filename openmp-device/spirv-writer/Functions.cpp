//===- Functions.cpp - Functions, control flow and operands ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Writer.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace spv;

namespace offload::link {

/// The operands from which the pointer \p V takes its storage class.
static iterator_range<const Use *> getSources(const Value *V) {
  auto *O = dyn_cast<Operator>(V);
  if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(V))
    return {O->op_begin(), O->op_begin() + 1};
  if (isa<PHINode, SelectInst>(V))
    return drop_begin(O->operands(), isa<SelectInst>(V));
  return {nullptr, nullptr};
}

/// The storage class of the pointer \p V. None for an undefined pointer, and
/// for a phi or select whose class is not yet inferred.
std::optional<StorageClass> Writer::storageOf(const Value *V) {
  if (auto Found = Inferred.find(V); Found != Inferred.end())
    return Found->second;
  if (isa<PHINode, SelectInst, UndefValue>(V))
    return std::nullopt;
  if (auto *Variable = dyn_cast<GlobalVariable>(V))
    return variable(*Variable).Storage;
  if (isa<AllocaInst>(V))
    return StorageClassFunction;
  if (auto *Parameter = dyn_cast<Argument>(V);
      Parameter &&
      (isKernel(*Parameter->getParent()) ||
       Parameter->getParent()->hasFnAttribute(KernelBodyAttribute)))
    return V->getType()->getPointerAddressSpace() == LocalSpace
               ? StorageClassWorkgroup
               : StorageClassCrossWorkgroup;
  if (!getSources(V).empty())
    return storageOf(*getSources(V).begin());
  if (isa<IntToPtrInst>(V) &&
      V->getType()->getPointerAddressSpace() == GlobalSpace)
    return StorageClassCrossWorkgroup;
  return StorageClassGeneric;
}

/// Infers the storage classes of phis and selects. One whose operands have the
/// same class keeps it, which saves the device from testing a generic address
/// at each access.
void Writer::inferStorage(ArrayRef<const BasicBlock *> Blocks) {
  SmallVector<const Instruction *> Choices;
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block)
      if (isa<PHINode, SelectInst>(I) && I.getType()->isPointerTy())
        Choices.push_back(&I);
  auto Settle = [&] {
    for (bool Changed = true; std::exchange(Changed, false);)
      for (const Instruction *I : Choices)
        for (const Value *Source : getSources(I))
          if (std::optional<StorageClass> Storage = storageOf(Source)) {
            auto [Known, IsNew] = Inferred.try_emplace(I, *Storage);
            Changed |= IsNew;
            if (Known->second != *Storage)
              Changed |= std::exchange(Known->second, StorageClassGeneric) !=
                         StorageClassGeneric;
          }
  };
  Settle();
  for (const Instruction *I : Choices)
    Inferred.try_emplace(I, StorageClassGeneric);
  Settle();
}

void Writer::writeFunction(const llvm::Function &F) {
  assert(!Current && "functions are written one at a time");
  Current = &F;
  Values.clear();
  Inferred.clear();
  Incoming.clear();
  auto Blocks =
      to_vector(ReversePostOrderTraversal<const llvm::Function *>(&F));
  inferStorage(Blocks);
  LoopInfo Loops(DominatorTree(const_cast<llvm::Function &>(F)));

  // A kernel's pointer argument may lie outside any allocation: before a mapped
  // section, or on the host. Intel's driver refuses such a pointer, so the
  // parameter is declared as an integer.
  auto ComesAsNumber = [&](const Argument &Parameter) {
    return isKernel(F) && Parameter.getType()->isPointerTy() &&
           storageOf(&Parameter) == StorageClassCrossWorkgroup;
  };
  Words Signature{type(F.getReturnType())};
  for (const Argument &Parameter : F.args())
    Signature.push_back(ComesAsNumber(Parameter) ? B.intType(64)
                        : comesAsPair(Parameter)
                            ? B.type(OpTypeVector, {B.intType(32), 2})
                        : Parameter.getType()->isPointerTy()
                            ? B.pointerType(*storageOf(&Parameter), byteType())
                            : type(Parameter.getType()));
  Id Result = Functions[&F].Result;
  B.name(Result, F.getName());
  emitVoid(OpFunction,
           {Signature[0], Result,
            F.hasFnAttribute(Attribute::NoInline)
                ? FunctionControlDontInlineMask
            : F.hasFnAttribute(KernelBodyAttribute) ? FunctionControlInlineMask
                                                    : FunctionControlMaskNone,
            B.type(OpTypeFunction, Signature)});
  for (auto [Parameter, Type] : zip(F.args(), drop_begin(Signature))) {
    Written &Slot = Values[&Parameter] = {emit(OpFunctionParameter, Type, {})};
    if (Parameter.getType()->isPointerTy())
      Slot = {Slot.Result, *storageOf(&Parameter), byteType()};
    if (F.hasFnAttribute(KernelBodyAttribute) && Parameter.hasNoAliasAttr()) {
      B.decorate(Slot.Result, DecorationFuncParamAttr,
                 {FunctionParameterAttributeNoAlias});
      if (Parameter.onlyReadsMemory())
        B.decorate(Slot.Result, DecorationFuncParamAttr,
                   {FunctionParameterAttributeNoWrite});
    }
  }

  for (const BasicBlock *Block : Blocks)
    Values[Block] = {B.makeId()};
  // A phi may refer to values that are written later. These are the words to
  // fill in at the end, each with its phi and predecessor.
  SmallVector<std::tuple<size_t, const PHINode *, const BasicBlock *>> Gaps;
  for (const BasicBlock *Block : Blocks) {
    emitVoid(OpLabel, {Values[Block].Result});
    if (Block->isEntryBlock()) {
      for (const Instruction &I : instructions(F))
        if (isa<AllocaInst>(I))
          Values[&I] = writeMemory(I);
      for (const Argument &Parameter :
           make_filter_range(F.args(), ComesAsNumber)) {
        Written &Slot = Values[&Parameter];
        Slot.Result =
            emit(OpConvertUToPtr, B.pointerType(Slot.Storage, Slot.Pointee),
                 {Slot.Result});
      }
      for (const Argument &Parameter :
           make_filter_range(F.args(), comesAsPair)) {
        Id Low = emit(OpCompositeExtract, B.intType(32),
                      {Values[&Parameter].Result, 0});
        Values[&Parameter] = {emit(OpUConvert, B.intType(64), {Low})};
        for (const User *U : Parameter.users())
          if (U->getType()->isIntegerTy(32))
            Values[U] = {Low};
      }
    }
    for (const Instruction &I : *Block) {
      CurrentInstruction = &I;
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Words Operands;
        for (const BasicBlock *From :
             SmallSetVector<const BasicBlock *, 4>(from_range, Phi->blocks())) {
          Gaps.emplace_back(B.getCode().size() + 3 + Operands.size(), Phi,
                            From);
          Operands.append({0, Values.lookup(From).Result});
        }
        if (I.getType()->isPointerTy())
          Values[Phi] = {
              emit(OpPhi, B.pointerType(Inferred[Phi], byteType()), Operands),
              Inferred[Phi], byteType()};
        else
          Values[Phi] = {emit(OpPhi, type(I.getType()), Operands)};
      } else if (I.isTerminator()) {
        writeTerminator(I, Loops.isLoopHeader(Block) ? Loops.getLoopFor(Block)
                                                     : nullptr);
      } else if (!Values.contains(&I)) {
        Written Value = writeOperator(cast<Operator>(I));
        Values[&I] = Value;
      }
    }
  }
  for (auto [At, Phi, From] : Gaps)
    B.getCode()[At] = Incoming.lookup({Phi, From});
  for (Id Merge : std::exchange(MergeBlocks, {})) {
    emitVoid(OpLabel, {Merge});
    emitVoid(OpUnreachable, {});
  }
  emitVoid(OpFunctionEnd, {});
  Current = nullptr;
  CurrentInstruction = nullptr;
}

/// Passes on `#pragma unroll`, and that a `simd` loop's iterations are
/// independent. Only OpLoopMerge carries such hints. It also names a merge
/// block, which means nothing in a kernel but must be the loop's own.
void Writer::writeLoopHints(const Loop &L) {
  auto Has = [&](StringRef Name) { return getBooleanLoopAttribute(&L, Name); };
  Words Control{LoopControlMaskNone};
  if (Has("llvm.loop.vectorize.enable") && L.isAnnotatedParallel())
    Control[0] |= LoopControlDependencyInfiniteMask;
  int Count = getIntLoopAttribute(&L, "llvm.loop.unroll.count");
  if (Has("llvm.loop.unroll.disable") || Count == 1) {
    Control[0] |= LoopControlDontUnrollMask;
  } else if (Count > 1) {
    Control[0] |= LoopControlPartialCountMask;
    Control.push_back(Count);
  } else if (Has("llvm.loop.unroll.enable") || Has("llvm.loop.unroll.full")) {
    Control[0] |= LoopControlUnrollMask;
  }
  if (!Control[0])
    return;
  SmallVector<BasicBlock *> Latches;
  L.getLoopLatches(Latches);
  Words Operands{MergeBlocks.emplace_back(B.makeId()), value(Latches.front())};
  append_range(Operands, Control);
  emitVoid(OpLoopMerge, Operands);
}

/// \p Headed is the loop whose header ends with \p I, or null.
void Writer::writeTerminator(const Instruction &I, const Loop *Headed) {
  for (const BasicBlock *Next : successors(&I))
    for (const PHINode &Phi : Next->phis())
      if (Id &Slot = Incoming[{&Phi, I.getParent()}]; !Slot) {
        const Value *V = Phi.getIncomingValueForBlock(I.getParent());
        Slot = V->getType()->isPointerTy()
                   ? convert(lookup(V), Inferred[&Phi], byteType())
                   : value(V);
      }

  if (auto *Branch = dyn_cast<BranchInst>(&I)) {
    Words Operands;
    if (Branch->isConditional())
      Operands.push_back(value(Branch->getCondition()));
    for (const BasicBlock *Next : successors(&I))
      Operands.push_back(value(Next));
    if (Headed)
      writeLoopHints(*Headed);
    emitVoid(Branch->isConditional() ? OpBranchConditional : OpBranch,
             Operands);
  } else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
    Words Operands{value(Switch->getCondition()),
                   value(Switch->getDefaultDest())};
    for (const auto &Case : Switch->cases()) {
      uint64_t Label = Case.getCaseValue()->getZExtValue();
      Operands.push_back(Lo_32(Label));
      if (Case.getCaseValue()->getBitWidth() > 32)
        Operands.push_back(Hi_32(Label));
      Operands.push_back(value(Case.getCaseSuccessor()));
    }
    if (Operands.size() > Builder::MaxOperands)
      fail("a switch has too many cases for SPIR-V");
    emitVoid(OpSwitch, Operands);
  } else if (isa<ReturnInst>(I) && I.getNumOperands()) {
    emitVoid(OpReturnValue, {value(I.getOperand(0))});
  } else if (isa<ReturnInst, UnreachableInst>(I)) {
    emitVoid(isa<ReturnInst>(I) ? OpReturn : OpUnreachable, {});
  } else {
    fail(Twine("the device has no '") + I.getOpcodeName() + "' instruction");
  }
}

Writer::Written Writer::lookup(const Value *V) {
  if (auto Found = Values.find(V); Found != Values.end())
    return Found->second;
  if (auto *Variable = dyn_cast<GlobalVariable>(V)) {
    Written Result = variable(*Variable);
    Functions[Current].Variables.insert(Result.Result);
    return Result;
  }
  if (isa<ConstantExpr>(V))
    return writeOperator(*cast<Operator>(V));

  Type *T = V->getType();
  if (isa<UndefValue>(V))
    return {B.constant(OpUndef, type(T))};
  if (T->isAggregateType() || T->isVectorTy()) {
    Words Elements;
    while (Constant *Element =
               cast<Constant>(V)->getAggregateElement(Elements.size()))
      Elements.push_back(value(Element));
    return {emit(OpCompositeConstruct, type(T), Elements)};
  }
  if (isa<ConstantPointerNull>(V))
    return {B.constant(OpConstantNull, type(T))};
  auto *Int = dyn_cast<ConstantInt>(V);
  if (Int && T->isIntegerTy(1))
    return {
        B.constant(Int->isOne() ? OpConstantTrue : OpConstantFalse, type(T))};
  if (!Int && !isa<ConstantFP>(V))
    return {fail("the device cannot take the address of a label")};
  APInt Bits =
      Int ? Int->getValue() : cast<ConstantFP>(V)->getValue().bitcastToAPInt();
  return {B.number(type(T), Bits.getBitWidth(), Bits.getLimitedValue())};
}

Id Writer::convert(Written Pointer, StorageClass Storage, Id Pointee) {
  // Only an undefined pointer is ever converted to a class other than generic.
  if (Storage != Pointer.Storage && Storage != StorageClassGeneric)
    return B.constant(OpUndef, B.pointerType(Storage, Pointee));
  Id Result = Pointer.Result;
  if (Pointee != (Pointer.Pointee ? Pointer.Pointee : byteType()))
    Result = emit(OpBitcast, B.pointerType(Pointer.Storage, Pointee), {Result});
  if (Storage != Pointer.Storage)
    Result =
        emit(OpPtrCastToGeneric, B.pointerType(Storage, Pointee), {Result});
  return Result;
}

Id Writer::value(const Value *V) {
  return V->getType()->isPointerTy()
             ? convert(lookup(V), StorageClassGeneric, byteType())
             : lookup(V).Result;
}

Id Writer::pointer(const Value *V, Id Pointee) {
  Written Pointer = lookup(V);
  return convert(Pointer, Pointer.Storage, Pointee);
}

} // namespace offload::link
