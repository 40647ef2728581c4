//===- ItemStorage.h - What items keep across barriers ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_ITEMSTORAGE_H
#define ZEP_CPU_CODEGEN_ITEMSTORAGE_H

#include "ItemCode.h"

#include "llvm/ADT/SetVector.h"

namespace zep::cpu {

/// The linear local id, as an i64, in an item function.
inline llvm::Value *createLinearId(llvm::IRBuilderBase &B) {
  llvm::Function &Item = *B.GetInsertBlock()->getParent();
  auto Widen = [&](llvm::Value *V) { return B.CreateZExt(V, B.getInt64Ty()); };
  llvm::Value *Id = Widen(Item.getArg(LocalIdParam + 2));
  for (unsigned Dim : {1, 0}) {
    Id = B.CreateMul(Id, Widen(loadGroupSize(B, Dim)), "", true, true);
    Id =
        B.CreateAdd(Id, Widen(Item.getArg(LocalIdParam + Dim)), "", true, true);
  }
  return Id;
}

/// An array in a kernel's storage, with an element for each item, so that
/// neighbours' values make a vector.
class ItemArray {
public:
  ItemArray(Kernel &K, uint64_t Bytes, llvm::Align Alignment)
      : Stride(alignTo(Bytes, Alignment)),
        Offset(llvm::alignTo(
            K.Plan.StorageBytes,
            llvm::divideCeil(Alignment.value(), BlockAlignment))) {
    K.Plan.StorageBytes = Offset + Stride;
  }
  ItemArray(Kernel &K, llvm::Type *Ty)
      : ItemArray(K, K.Entry->getDataLayout().getTypeAllocSize(Ty),
                  K.Entry->getDataLayout().getABITypeAlign(Ty)) {}

  llvm::Value *at(llvm::IRBuilderBase &B, llvm::Value *Index) const {
    llvm::Value *Items =
        loadGroupField(B, B.getInt64Ty(), offsetof(Group, PaddedItems));
    llvm::Value *Begin = B.CreateInBoundsPtrAdd(
        B.GetInsertBlock()->getParent()->getArg(StorageParam),
        B.CreateNUWMul(Items, B.getInt64(Offset)));
    return B.CreateInBoundsGEP(llvm::ArrayType::get(B.getInt8Ty(), Stride),
                               Begin, Index);
  }

private:
  uint64_t Stride, Offset;
};

/// The blocks of an item function that run from an entry to the next barriers.
using Region = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// An item function whose barriers have become edges, across which no SSA value
/// and no private variable lives.
struct SplitItem {
  /// Where an item starts, and then where it goes on after each barrier. The
  /// one predecessor of each of the latter does nothing but lead there.
  llvm::SmallSetVector<llvm::BasicBlock *, 8> Entries;
  /// Variables that carry a value across barriers for the whole group.
  llvm::SmallVector<llvm::AllocaInst *> Uniform;
  /// Whether items take turns at private arrays on the stack.
  bool SharesStack = false;

  Region regionAt(llvm::BasicBlock *Entry) const;
};

/// For Schedule::Loops and Schedule::Steps.
SplitItem splitAtBarriers(Kernel &K);

} // namespace zep::cpu

#endif
