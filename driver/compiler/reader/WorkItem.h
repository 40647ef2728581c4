//===- WorkItem.h - A work item's place, and its collectives ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_COMPILER_WORKITEM_H
#define OFFLOAD_DRIVER_COMPILER_WORKITEM_H

#include "Reader.h"

namespace zep::compiler {

/// How a reduction combines two values.
enum class Combiner {
  Add,
  Mul,
  And,
  Or,
  Xor,
  SMin,
  UMin,
  SMax,
  UMax,
  FAdd,
  FMul,
  FMin,
  FMax,
};

/// Emits code on Primitives at a Reader's insertion point, which it may move to
/// a new block. Ids and counts are i32.
class WorkItem {
public:
  using Value = llvm::Value;

  explicit WorkItem(Reader &R) : R(R), B(R.B) {}

  Value *query(Primitive P, unsigned Dim) { return R.call(P, B.getInt32(Dim)); }
  Value *linearize(llvm::ArrayRef<Value *> LocalId);
  Value *linearId();
  Value *groupItems();
  Value *maxLanes() { return R.call(Primitive::SubgroupSize); }
  Value *lane() { return B.CreateURem(linearId(), maxLanes()); }
  Value *subgroup() { return B.CreateUDiv(linearId(), maxLanes()); }
  Value *subgroups();
  /// The lanes that this sub-group has: their number, and their mask.
  Value *lanes();
  Value *allLanes() { return firstLanes(lanes()); }
  /// The mask of \p Count lanes, from none to 32.
  Value *firstLanes(Value *Count);
  /// A mask as SPIR-V has it: four words.
  Value *widenMask(Value *Mask);

  /// \p V, a scalar or vector, as \p Lane has it.
  Value *shuffle(Value *Mask, Value *V, Value *Lane);
  Value *broadcastInGroup(Value *V, Value *LinearId);

  // Reductions and scans of a scalar.
  Value *scanSubgroup(Combiner How, spv::GroupOperation Kind, Value *V);
  Value *scanGroup(Combiner How, spv::GroupOperation Kind, Value *V);
  /// Combines \p V of the \p Wanted lanes among those of \p Mask.
  Value *combineLanes(Combiner How, Value *Mask, Value *Wanted, Value *V);

  /// for (I = Begin; I < End; I += Step) Carried = Body(I, Carried)
  Value *loop(Value *Begin, Value *End, Value *Step, Value *Carried,
              llvm::function_ref<Value *(Value *, Value *)> Body);

private:
  Value *combine(Combiner How, Value *X, Value *Y);
  Value *scratch(Value *Index);
  void storeIf(Value *Condition, Value *V, Value *Pointer);

  Reader &R;
  llvm::IRBuilderBase &B;
};

} // namespace zep::compiler

#endif
