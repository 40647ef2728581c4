//===- Atomics.cpp - Atomics, fences and barriers -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"
#include "Symbols.h"

using namespace llvm;
using enum spv::Op;

namespace zep::compiler {
namespace {

struct UpdateRow {
  spv::Op Opcode;
  AtomicRMWInst::BinOp IR;
  unsigned Kinds;
};
constexpr UpdateRow Updates[] = {
    {OpAtomicExchange, AtomicRMWInst::Xchg, Ints | Floats | Pointers},
    {OpAtomicIIncrement, AtomicRMWInst::Add, Ints},
    {OpAtomicIDecrement, AtomicRMWInst::Sub, Ints},
    {OpAtomicIAdd, AtomicRMWInst::Add, Ints},
    {OpAtomicISub, AtomicRMWInst::Sub, Ints},
    {OpAtomicSMin, AtomicRMWInst::Min, Ints},
    {OpAtomicUMin, AtomicRMWInst::UMin, Ints},
    {OpAtomicSMax, AtomicRMWInst::Max, Ints},
    {OpAtomicUMax, AtomicRMWInst::UMax, Ints},
    {OpAtomicAnd, AtomicRMWInst::And, Ints},
    {OpAtomicOr, AtomicRMWInst::Or, Ints},
    {OpAtomicXor, AtomicRMWInst::Xor, Ints},
    {OpAtomicFAddEXT, AtomicRMWInst::FAdd, Floats},
    {OpAtomicFMinEXT, AtomicRMWInst::FMin, Floats},
    {OpAtomicFMaxEXT, AtomicRMWInst::FMax, Floats},
};

/// An OpenCL C function that updates memory. Opcode is the part of its name
/// after atom_, atomic_ or atomic_fetch_.
struct NamedUpdateRow {
  StringLiteral Opcode;
  spv::Op Signed, Unsigned, Float;
};
constexpr NamedUpdateRow NamedUpdates[] = {
    {"inc", OpAtomicIIncrement, OpAtomicIIncrement, OpAtomicIIncrement},
    {"dec", OpAtomicIDecrement, OpAtomicIDecrement, OpAtomicIDecrement},
    {"xchg", OpAtomicExchange, OpAtomicExchange, OpAtomicExchange},
    {"min", OpAtomicSMin, OpAtomicUMin, OpAtomicFMinEXT},
    {"max", OpAtomicSMax, OpAtomicUMax, OpAtomicFMaxEXT},
};

constexpr unsigned AtomicKinds = Ints | Floats | Pointers | Scalar;

/// Whether \p Semantics has \p Bit, or is not a constant and so may have it.
bool mayHave(std::optional<uint64_t> Semantics, spv::MemorySemanticsMask Bit) {
  return !Semantics || *Semantics & uint32_t(Bit);
}

AtomicOrdering readOrdering(Reader &R, unsigned Index) {
  using enum spv::MemorySemanticsMask;
  std::optional<uint64_t> Semantics = R.constantOperand(Index);
  if (mayHave(Semantics, SequentiallyConsistent))
    return AtomicOrdering::SequentiallyConsistent;
  bool Acquires = mayHave(Semantics, Acquire | AcquireRelease);
  if (mayHave(Semantics, Release | AcquireRelease))
    return Acquires ? AtomicOrdering::AcquireRelease : AtomicOrdering::Release;
  return Acquires ? AtomicOrdering::Acquire : AtomicOrdering::Monotonic;
}

SyncScope::ID getScope(Reader &R, spv::Scope Scope) {
  if (Scope == spv::Scope::CrossDevice)
    return SyncScope::System;
  return R.M.getContext().getOrInsertSyncScopeID(
      Scope == spv::Scope::Device ? "device" : "block");
}

spv::Scope readScope(Reader &R, unsigned Index) {
  return spv::Scope(
      R.constantOperand(Index).value_or(uint32_t(spv::Scope::CrossDevice)));
}

/// Returns the scope for an atomic on operand \p Pointer. Outside local memory
/// it is at least the device, because clang gives Workgroup scope to atomics
/// that OpenCL C defines for the whole device.
SyncScope::ID widenScope(Reader &R, unsigned Pointer, spv::Scope Scope) {
  return getScope(R, R.storageOf(Pointer) == spv::StorageClass::Workgroup
                         ? spv::Scope::Workgroup
                         : std::min(Scope, spv::Scope::Device));
}

Value *emitUpdate(Reader &R, const UpdateRow &Row, unsigned Pointer,
                  unsigned Operand, AtomicOrdering Order, spv::Scope Scope) {
  Type *T = R.resultType(Row.Kinds | Scalar);
  bool Counts =
      Row.Opcode == OpAtomicIIncrement || Row.Opcode == OpAtomicIDecrement;
  return R.B.CreateAtomicRMW(
      Row.IR, R.pointerOperand(Pointer),
      Counts ? ConstantInt::get(T, 1) : R.operand(Operand, T), MaybeAlign(),
      Order, widenScope(R, Pointer, Scope));
}

Value *emitStore(Reader &R, Value *V) {
  StoreInst *Store = R.B.CreateStore(V, R.pointerOperand(0));
  AtomicOrdering Order = readOrdering(R, 2);
  if (Order == AtomicOrdering::Acquire ||
      Order == AtomicOrdering::AcquireRelease)
    Order = AtomicOrdering::SequentiallyConsistent;
  Store->setAtomic(Order, widenScope(R, 0, readScope(R, 1)));
  return Store;
}

/// Emits a fence whose scope is operand \p Index, and whose semantics are the
/// next operand.
Value *emitFence(Reader &R, unsigned Index) {
  // clang leaves the order out of some fences that name a kind of memory.
  AtomicOrdering Order = readOrdering(R, Index + 1);
  if (Order == AtomicOrdering::Monotonic)
    Order = AtomicOrdering::AcquireRelease;
  return R.B.CreateFence(Order, getScope(R, readScope(R, Index)));
}

void emitGridBarrier(Reader &R) {
  Value *Groups = R.B.getInt64(1), *Item = R.B.getInt64(0);
  for (unsigned Dim = 0; Dim < 3; ++Dim) {
    auto Ask = [&](Primitive P) {
      return R.B.CreateZExt(R.call(P, R.B.getInt32(Dim)), R.B.getInt64Ty());
    };
    Groups = R.B.CreateMul(Groups, Ask(Primitive::GroupCount));
    Item = R.B.CreateOr(Item, Ask(Primitive::LocalId));
  }
  R.call(Primitive::Barrier);
  R.call(LibraryPrefix + "grid_wait", R.B.getVoidTy(),
         {R.call(Primitive::GridCounter), Groups, Item});
  R.call(Primitive::Barrier);
}

/// Counts cycles at the rate that the device reports, as Intel's GPUs do. One
/// clock serves all scopes.
Value *readClock(Reader &R) {
  auto &B = R.B;
  Value *Time = R.call(Primitive::Nanoseconds), *Thousand = B.getInt64(1000);
  Value *Rate = B.CreateZExt(R.call(Primitive::ClockMHz), B.getInt64Ty());
  // Whole microseconds are converted apart, so that no product overflows.
  Value *Cycles = B.CreateAdd(
      B.CreateMul(B.CreateUDiv(Time, Thousand), Rate),
      B.CreateUDiv(B.CreateMul(B.CreateURem(Time, Thousand), Rate), Thousand));
  Type *Result = R.resultType();
  if (!Result->isIntOrIntVectorTy() || Result->getPrimitiveSizeInBits() != 64)
    return R.fail(
        "a reading of the clock is one integer of 64 bits, or two of 32");
  return B.CreateBitCast(Cycles, Result);
}

Value *readControlBarrier(Reader &R) {
  spv::Scope Execution = readScope(R, 0);
  bool FencesDevice = readScope(R, 1) <= spv::Scope::Device &&
                      mayHave(R.constantOperand(2),
                              spv::MemorySemanticsMask::CrossWorkgroupMemory);
  if (FencesDevice)
    emitFence(R, 1);
  if (Execution == spv::Scope::Workgroup)
    R.call(Primitive::Barrier);
  else if (Execution == spv::Scope::Subgroup)
    R.emitSubgroupBarrier();
  else if (Execution == spv::Scope::Device)
    emitGridBarrier(R);
  else if (Execution != spv::Scope::Invocation)
    R.fail("a barrier's scope must be a constant, and one device at most");
  // The second fence makes what one item has acquired visible to the other
  // items.
  return FencesDevice ? emitFence(R, 1) : nullptr;
}

} // namespace

Reader::Outcome Reader::readAtomic() {
  if (const UpdateRow *Row = findRow(Updates, opcode()))
    return emitUpdate(*this, *Row, 0, 3, readOrdering(*this, 2),
                      readScope(*this, 1));
  auto Scope = [&] { return widenScope(*this, 0, readScope(*this, 1)); };
  switch (opcode()) {
  case OpAtomicLoad: {
    LoadInst *Load = B.CreateLoad(resultType(AtomicKinds), pointerOperand(0));
    Load->setAtomic(
        AtomicCmpXchgInst::getStrongestFailureOrdering(readOrdering(*this, 2)),
        Scope());
    return Load;
  }
  case OpAtomicStore:
    return emitStore(*this, operand(3, AtomicKinds));
  case OpAtomicFlagClear:
    return emitStore(*this, B.getInt32(0));
  case OpAtomicFlagTestAndSet:
    return B.CreateIsNotNull(
        B.CreateAtomicRMW(AtomicRMWInst::Xchg, pointerOperand(0), B.getInt32(1),
                          MaybeAlign(), readOrdering(*this, 2), Scope()));
  case OpAtomicCompareExchange:
  case OpAtomicCompareExchangeWeak: {
    Type *T = resultType(AtomicKinds);
    auto Plain = [&](Value *V) { return T->isPointerTy() ? V : toBits(V); };
    Value *Pair = B.CreateAtomicCmpXchg(
        pointerOperand(0), Plain(operand(5, T)), Plain(operand(4, T)),
        MaybeAlign(), readOrdering(*this, 2),
        AtomicCmpXchgInst::getStrongestFailureOrdering(readOrdering(*this, 3)),
        Scope());
    return B.CreateBitCast(B.CreateExtractValue(Pair, 0), T);
  }
  case OpReadClockKHR:
    return readClock(*this);
  case OpMemoryBarrier:
    return emitFence(*this, 0);
  case OpControlBarrier:
    return readControlBarrier(*this);
  default:
    return std::nullopt;
  }
}

Reader::Outcome Reader::readAtomicCall(StringRef Name, StringRef Parameters) {
  constexpr uint32_t LocalFence = 1, GlobalFence = 2; // CLK_*_MEM_FENCE
  if (Name == "get_fence")
    return B.CreateSelect(call(Primitive::IsLocal, pointerOperand(1)),
                          B.getInt32(LocalFence), B.getInt32(GlobalFence));
  if (is_contained({"mem_fence", "read_mem_fence", "write_mem_fence"}, Name))
    return B.CreateFence(AtomicOrdering::AcquireRelease,
                         getScope(*this, constantOperand(1) == LocalFence
                                             ? spv::Scope::Workgroup
                                             : spv::Scope::Device));
  if (Name == "sub_group_barrier") {
    // The form with two arguments has a memory scope, which may be the widest.
    if (numOperands() > 2)
      B.CreateFence(AtomicOrdering::AcquireRelease);
    emitSubgroupBarrier();
    return nullptr;
  }

  bool IsOrdered = Name.consume_front("atomic_fetch_");
  if (!IsOrdered && !Name.consume_front("atomic_") &&
      !Name.consume_front("atom_"))
    return std::nullopt;
  bool IsExplicit = Name.consume_back("_explicit");
  const NamedUpdateRow *Row = findRow(NamedUpdates, Name);
  if (!Row)
    return std::nullopt;
  // The value's type is the last parameter before any order and scope.
  Parameters = Parameters.split("12memory_order").first;
  bool IsUnsigned = Parameters.ends_with("j") || Parameters.ends_with("m");
  spv::Op Update = resultType()->isFloatingPointTy() ? Row->Float
                   : IsUnsigned                      ? Row->Unsigned
                                                     : Row->Signed;
  constexpr uint64_t Relaxed = 0, DeviceScope = 2; // OpenCL C's enumerators.
  IsOrdered &= !IsExplicit || constantOperand(3) != Relaxed;
  bool IsSystem = numOperands() > 4 && constantOperand(4) != DeviceScope;
  return emitUpdate(*this, *findRow(Updates, Update), 1, 2,
                    IsOrdered ? AtomicOrdering::SequentiallyConsistent
                              : AtomicOrdering::Monotonic,
                    IsSystem ? spv::Scope::CrossDevice : spv::Scope::Device);
}

} // namespace zep::compiler
