//===- WorkItem.h - Work-item ids and collectives ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_READER_WORKITEM_H
#define ZEP_COMPILER_READER_WORKITEM_H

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

/// Emits queries and collectives in terms of primitives, at a Reader's
/// insertion point. It may move that point to a new block. Ids and counts are
/// i32.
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
  /// lanes() is the number of lanes in this sub-group, which may be partial,
  /// and allLanes() is their mask.
  Value *lanes();
  Value *allLanes() { return firstLanes(lanes()); }
  /// Returns the mask of the first \p Count lanes. \p Count is from 0 to 32.
  Value *firstLanes(Value *Count);
  /// Converts a mask to the four words that SPIR-V uses.
  Value *widenMask(Value *Mask);

  /// Returns the value that lane \p Lane has for \p V, which is a scalar or
  /// vector.
  Value *shuffle(Value *Mask, Value *V, Value *Lane);
  Value *broadcastInGroup(Value *V, Value *LinearId);

  // Reductions and scans of a scalar.
  Value *scanSubgroup(Combiner How, spv::GroupOperation Kind, Value *V);
  Value *scanGroup(Combiner How, spv::GroupOperation Kind, Value *V);
  /// Combines the values of \p V in the lanes of \p Wanted. All lanes of \p
  /// Mask take part in the exchange.
  Value *combineLanes(Combiner How, Value *Mask, Value *Wanted, Value *V);

  /// Emits `for (I = Begin; I < End; I += Step) Carried = Body(I, Carried)`,
  /// and returns the last value of Carried.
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
