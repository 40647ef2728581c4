//===- Memory.cpp - Variables, loads, stores and copies -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reader.h"

using namespace llvm;

namespace zep::compiler {
namespace {

struct Access {
  MaybeAlign Alignment;
  bool Volatile = false;
};

} // namespace

Reader::Outcome Reader::readMemory() {
  // Reads the memory operands at Index, if there are any, and steps over them.
  auto ReadAccess = [&](unsigned &Index) {
    using enum spv::MemoryAccessMask;
    uint32_t Mask = Index < numOperands() ? word(Index) : 0;
    Access Result{.Volatile = (Mask & uint32_t(Volatile)) != 0};
    if (Mask & uint32_t(Aligned))
      Result.Alignment = checkAlignment(word(Index + 1));
    Index += 1 + popcount(Mask & ~(uint32_t(Volatile) | uint32_t(Nontemporal) |
                                   uint32_t(NonPrivatePointer)));
    return Result;
  };
  // Large constants, such as zeroed arrays, are too big to be stored as values.
  auto Store = [&](Value *V, Value *To, Access How) -> Value * {
    uint64_t Size = M.getDataLayout().getTypeAllocSize(V->getType());
    auto *C = dyn_cast<Constant>(V);
    if (!C || Size <= 1024)
      return B.CreateAlignedStore(V, To, How.Alignment, How.Volatile);
    if (C->isNullValue() || isa<UndefValue>(C))
      return B.CreateMemSet(To, B.getInt8(0), Size, How.Alignment,
                            How.Volatile);
    auto *Source = new GlobalVariable(
        M, C->getType(), true, GlobalValue::InternalLinkage, C, "", nullptr,
        GlobalValue::NotThreadLocal, GlobalSpace);
    return B.CreateMemCpy(To, How.Alignment,
                          B.CreateAddrSpaceCast(Source, B.getPtrTy()), Align(),
                          Size, How.Volatile);
  };

  switch (opcode()) {
  case Op::OpVariable: {
    if (spv::StorageClass(word(0)) != spv::StorageClass::Function)
      return fail("a variable in a function must have Function storage");
    Type *T = sized(typeInfo(typeInfo(Current->Type).Pointee).IR);
    AllocaInst *Slot = allocate(T);
    Slot->setAlignment(
        std::max(Slot->getAlign(), alignmentOf(Current->Result).valueOrOne()));
    if (numOperands() > 1)
      Store(operand(1, T), Slot, {Slot->getAlign()});
    return Slot;
  }
  case Op::OpLoad: {
    unsigned Index = 1;
    Access How = ReadAccess(Index);
    return B.CreateAlignedLoad(resultType(), pointerOperand(0), How.Alignment,
                               How.Volatile);
  }
  case Op::OpStore: {
    unsigned Index = 2;
    return Store(operand(1), pointerOperand(0), ReadAccess(Index));
  }
  case Op::OpCopyMemory:
  case Op::OpCopyMemorySized: {
    bool IsSized = opcode() == Op::OpCopyMemorySized;
    Value *Size =
        IsSized ? unsignedOperand(2, B.getInt64Ty())
                : B.getInt64(M.getDataLayout().getTypeAllocSize(pointeeOf(0)));
    unsigned Index = IsSized ? 3 : 2;
    Access To = ReadAccess(Index);
    // clang gives one alignment, the target's, even if the source has less.
    Access From = ReadAccess(Index);
    return B.CreateMemCpy(pointerOperand(0), To.Alignment, pointerOperand(1),
                          From.Alignment, Size, To.Volatile || From.Volatile);
  }
  case Op::OpLifetimeStart:
  case Op::OpLifetimeStop: {
    auto *Slot = dyn_cast<AllocaInst>(pointerOperand(0));
    // LLVM's markers cover a whole variable.
    if (!Slot || (word(1) && word(1) < M.getDataLayout().getTypeAllocSize(
                                           Slot->getAllocatedType())))
      return nullptr;
    return opcode() == Op::OpLifetimeStart ? B.CreateLifetimeStart(Slot)
                                           : B.CreateLifetimeEnd(Slot);
  }
  case Op::OpGenericCastToPtrExplicit:
  case Op::OpGenericPtrMemSemantics: {
    Value *Pointer = pointerOperand(0);
    if (opcode() == Op::OpGenericCastToPtrExplicit)
      return castToStorage(Pointer, spv::StorageClass(word(1)));
    using enum spv::MemorySemanticsMask;
    return B.CreateSelect(call(Primitive::IsLocal, Pointer),
                          B.getInt32(uint32_t(WorkgroupMemory)),
                          B.getInt32(uint32_t(CrossWorkgroupMemory)));
  }
  default:
    return std::nullopt;
  }
}

Value *Reader::castToStorage(Value *Pointer, spv::StorageClass Storage) {
  Value *Matches = nullptr;
  if (Storage == spv::StorageClass::Workgroup)
    Matches = call(Primitive::IsLocal, Pointer);
  else if (Storage == spv::StorageClass::Function)
    Matches = call(Primitive::IsPrivate, Pointer);
  else
    Matches = B.CreateNot(B.CreateOr(call(Primitive::IsLocal, Pointer),
                                     call(Primitive::IsPrivate, Pointer)));
  return B.CreateSelect(Matches, Pointer, Constant::getNullValue(B.getPtrTy()));
}

} // namespace zep::compiler
