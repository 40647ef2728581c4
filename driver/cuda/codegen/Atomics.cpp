//===- Atomics.cpp - Order, scope and private memory ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM 22 turns every atomicrmw into PTX's `atom` with relaxed order and device
// scope, whatever order and scope the instruction asks for. Besides, `atom`
// faults on private memory.
//
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace zep::cuda {
namespace {

/// The operations that `atom` has for 32 and 64 bits. The width completes the
/// name.
constexpr struct {
  AtomicRMWInst::BinOp Operation;
  StringLiteral Name;
} NativeOperations[] = {
    {AtomicRMWInst::Xchg, "exch.b"}, {AtomicRMWInst::Add, "add.u"},
    {AtomicRMWInst::Sub, "add.u"},   {AtomicRMWInst::And, "and.b"},
    {AtomicRMWInst::Or, "or.b"},     {AtomicRMWInst::Xor, "xor.b"},
    {AtomicRMWInst::Max, "max.s"},   {AtomicRMWInst::Min, "min.s"},
    {AtomicRMWInst::UMax, "max.u"},  {AtomicRMWInst::UMin, "min.u"},
    {AtomicRMWInst::FAdd, "add.f"},
};

bool mayBePrivate(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects);
  return any_of(Objects, [](const Value *Object) {
    if (const auto *Parameter = dyn_cast<Argument>(Object))
      return Parameter->hasByValAttr() || !isPTXEntry(*Parameter->getParent());
    return !isa<GlobalVariable>(Object);
  });
}

/// If the pointer of \p Atomic may be private, tests for that at run time and
/// then uses plain accesses. No other work item sees private memory.
void bypassForPrivate(Instruction &Atomic) {
  Value *Pointer = Atomic.getOperand(0);
  if (Pointer->getType()->getPointerAddressSpace() || !mayBePrivate(Pointer))
    return;
  IRBuilder<> B(&Atomic);
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      B.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {Pointer}),
      Atomic.getIterator(), &Then, &Else);
  B.SetInsertPoint(&Atomic);
  PHINode *Result = B.CreatePHI(Atomic.getType(), 2);
  Atomic.replaceAllUsesWith(Result);
  Instruction *Plain = Atomic.clone();
  Plain->insertBefore(Then->getIterator());
  Atomic.moveBefore(Else->getIterator());
  Result->addIncoming(Plain, Then->getParent());
  Result->addIncoming(&Atomic, Else->getParent());
  if (auto *Update = dyn_cast<AtomicRMWInst>(Plain))
    lowerAtomicRMWInst(Update);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(Plain));
}

/// Makes \p Update relaxed, between the fences that its order needs.
void moveOrderToFences(AtomicRMWInst &Update) {
  AtomicOrdering Order = Update.getOrdering();
  IRBuilder<> B(&Update);
  if (isReleaseOrStronger(Order))
    B.CreateFence(Order == AtomicOrdering::SequentiallyConsistent
                      ? Order
                      : AtomicOrdering::Release,
                  Update.getSyncScopeID());
  B.SetInsertPoint(Update.getNextNode());
  if (isAcquireOrStronger(Order))
    B.CreateFence(AtomicOrdering::Acquire, Update.getSyncScopeID());
  Update.setOrdering(AtomicOrdering::Monotonic);
}

/// Emits one `atom.sys` and returns the old value as \p Bits. Returns null if
/// PTX has no such instruction.
Value *buildSystemAtom(IRBuilder<> &B, AtomicRMWInst &Update,
                       IntegerType *Bits) {
  const auto *Row = find_if(NativeOperations, [&](const auto &Row) {
    return Row.Operation == Update.getOperation();
  });
  unsigned Width = Bits->getBitWidth();
  if (Row == std::end(NativeOperations) || (Width != 32 && Width != 64) ||
      Update.getType()->isVectorTy())
    return nullptr;
  Value *Operand = B.CreateBitOrPointerCast(Update.getValOperand(), Bits);
  if (Update.getOperation() == AtomicRMWInst::Sub)
    Operand = B.CreateNeg(Operand);
  InlineAsm *Atom = InlineAsm::get(
      FunctionType::get(Bits, {B.getPtrTy(), Bits}, false),
      ("atom.relaxed.sys." + Row->Name + Twine(Width) + " $0, [$1], $2;").str(),
      Width == 32 ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}",
      /*hasSideEffects=*/true);
  return B.CreateCall(
      Atom, {B.CreateAddrSpaceCast(Update.getPointerOperand(), B.getPtrTy()),
             Operand});
}

/// Emits a loop around cmpxchg, whose scope LLVM does keep, and returns the old
/// value as \p Bits.
Value *buildSystemLoop(IRBuilder<> &B, AtomicRMWInst &Update,
                       IntegerType *Bits) {
  BasicBlock *Before = Update.getParent();
  BasicBlock *Loop = Before->splitBasicBlock(&Update);
  BasicBlock *After = Loop->splitBasicBlock(&Update);
  Loop->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Loop);
  PHINode *Guess = B.CreatePHI(Bits, 2);
  Value *New =
      buildAtomicRMWValue(Update.getOperation(), B,
                          B.CreateBitOrPointerCast(Guess, Update.getType()),
                          Update.getValOperand());
  Value *Pair = B.CreateAtomicCmpXchg(
      Update.getPointerOperand(), Guess, B.CreateBitOrPointerCast(New, Bits),
      Update.getAlign(), AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  Value *Old = B.CreateExtractValue(Pair, 0);
  B.CreateCondBr(B.CreateExtractValue(Pair, 1), After, Loop);
  Guess->addIncoming(ConstantInt::get(Bits, 0), Before);
  Guess->addIncoming(Old, Loop);
  B.SetInsertPoint(&Update);
  return Old;
}

void widenToSystem(AtomicRMWInst &Update) {
  assert(Update.getOrdering() == AtomicOrdering::Monotonic &&
         "fences already give the order");
  IRBuilder<> B(&Update);
  IntegerType *Bits =
      B.getIntNTy(Update.getDataLayout().getTypeSizeInBits(Update.getType()));
  Value *Old = buildSystemAtom(B, Update, Bits);
  if (!Old)
    Old = buildSystemLoop(B, Update, Bits);
  Update.replaceAllUsesWith(B.CreateBitOrPointerCast(Old, Update.getType()));
  Update.eraseFromParent();
}

bool isLocal(const Value *Pointer) {
  return getUnderlyingObject(Pointer)->getType()->getPointerAddressSpace() ==
         compiler::LocalSpace;
}

} // namespace

void lowerAtomics(Function &F) {
  SmallVector<Instruction *> Atomics;
  for (Instruction &I : instructions(F))
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
      Atomics.push_back(&I);

  for (Instruction *Atomic : Atomics) {
    bypassForPrivate(*Atomic);
    auto *Update = dyn_cast<AtomicRMWInst>(Atomic);
    if (!Update)
      continue;
    moveOrderToFences(*Update);
    if (Update->getSyncScopeID() == SyncScope::System &&
        !isLocal(Update->getPointerOperand()))
      widenToSystem(*Update);
  }
}

} // namespace zep::cuda
