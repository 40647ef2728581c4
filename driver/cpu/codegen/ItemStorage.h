//===- ItemStorage.h - What items keep across barriers ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CPU_CODEGEN_ITEMSTORAGE_H
#define ZEP_CPU_CODEGEN_ITEMSTORAGE_H

#include "Kernel.h"

#include "llvm/ADT/SetVector.h"

namespace zep::cpu {

/// An array with an element for each item of the largest group, in the memory
/// that StorageParam points to. The elements of neighbouring items are
/// adjacent, so that an item loop can load them as a vector.
class ItemArray {
public:
  /// Reserves room for the array in the storage of the item function \p Item.
  ItemArray(llvm::Function &Item, uint64_t Bytes, llvm::Align Alignment)
      : Stride(alignTo(Bytes, Alignment)),
        Offset(alignTo(getNumber(Item, StorageBytesAttribute),
                       std::max(Alignment, llvm::Align(64)))) {
    // The gap after an array holds the missing lanes of a partial sub-group. It
    // also keeps the arrays from competing for the same sets of the cache.
    setNumber(Item, StorageBytesAttribute,
              llvm::SaturatingMultiplyAdd(Stride, largestGroup(Item),
                                          Offset + BlockAlignment));
  }
  ItemArray(llvm::Function &Item, llvm::Type *Ty)
      : ItemArray(Item, Item.getDataLayout().getTypeAllocSize(Ty),
                  Item.getDataLayout().getABITypeAlign(Ty)) {}

  /// Returns the address of the element at \p Index, or by default of the
  /// current item's element. \p B must be in the item function.
  llvm::Value *at(llvm::IRBuilderBase &B, llvm::Value *Index = nullptr) const {
    llvm::Function &Item = *B.GetInsertBlock()->getParent();
    return B.CreateInBoundsGEP(
        llvm::ArrayType::get(B.getInt8Ty(), Stride),
        B.CreateInBoundsPtrAdd(Item.getArg(StorageParam), B.getInt64(Offset)),
        Index ? Index : Item.getArg(LinearIdParam));
  }

  const uint64_t Stride, Offset;
};

// Kinds of metadata, with which passes leave notes for
// cpu-create-group-functions.

/// Marks a load of another lane's value. LLVM would vectorise such a load lane
/// by lane, which gains little and takes long to compile.
constexpr llvm::StringLiteral ShuffleMark = "zep.shuffle";
/// Marks an alloca that carries a uniform value for the whole group.
constexpr llvm::StringLiteral UniformMark = "zep.uniform";
/// Marks the alloca that gathers the votes of a region's items.
constexpr llvm::StringLiteral VotesMark = "zep.votes";

/// The blocks of a region. The first is the one where the region starts.
using Region = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// The blocks at which the regions of an item function start: the entry block,
/// and then the successor of each barrier's block.
using RegionStarts = llvm::SmallSetVector<llvm::BasicBlock *, 8>;

/// Returns the blocks that \p Start reaches without entering another region.
Region findRegion(llvm::BasicBlock *Start, const RegionStarts &Starts);

} // namespace zep::cpu

#endif
