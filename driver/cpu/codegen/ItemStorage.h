//===- ItemStorage.h - What items keep across barriers ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_ITEMSTORAGE_H
#define ZEP_CPU_CODEGEN_ITEMSTORAGE_H

#include "ItemCode.h"

#include "llvm/ADT/SetVector.h"

namespace zep::cpu {

/// An array in a kernel's storage, with an element for each item, so that
/// neighbours' values make a vector.
class ItemArray {
public:
  ItemArray(Kernel &K, uint64_t Bytes, llvm::Align Alignment)
      : Stride(alignTo(Bytes, Alignment)),
        Offset(alignTo(K.Plan.StorageBytes,
                       std::max(Alignment, llvm::Align(64)))) {
    // The gap holds the rest of a partial sub-group, and keeps arrays from
    // competing for the same sets of the cache.
    K.Plan.StorageBytes = llvm::SaturatingMultiplyAdd(
        Stride, largestGroup(*K.Info), Offset + BlockAlignment);
  }
  ItemArray(Kernel &K, llvm::Type *Ty)
      : ItemArray(K, K.Entry->getDataLayout().getTypeAllocSize(Ty),
                  K.Entry->getDataLayout().getABITypeAlign(Ty)) {}

  /// In an item function: the element at \p Index, or else the item's own.
  llvm::Value *at(llvm::IRBuilderBase &B, llvm::Value *Index = nullptr) const {
    llvm::Function &Item = *B.GetInsertBlock()->getParent();
    return B.CreateInBoundsGEP(
        llvm::ArrayType::get(B.getInt8Ty(), Stride),
        B.CreateInBoundsPtrAdd(Item.getArg(StorageParam), B.getInt64(Offset)),
        Index ? Index : Item.getArg(LinearIdParam));
  }

  const uint64_t Stride, Offset;
};

/// The metadata of a load from another lane. LLVM vectorises one lane by lane,
/// which gains little and takes long to compile.
constexpr llvm::StringLiteral ShuffleMark = "zep.shuffle";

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
  /// The variable that gathers the votes of a region's items, or null.
  llvm::AllocaInst *Votes = nullptr;
  /// Whether items take turns at private arrays on the stack.
  bool SharesStack = false;

  Region regionAt(llvm::BasicBlock *Entry) const;
};

/// For Schedule::Loops and Schedule::Steps.
SplitItem splitAtBarriers(Kernel &K);

} // namespace zep::cpu

#endif
