//===- Kernel.h - A kernel's state between the passes -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CPU has no registers that say which work item is running. So every function
// gets four leading parameters: the Group, and the three local ids.
//
// A kernel's *entry* is the function that the run time calls. Its name is the
// kernel's symbol and EntrySuffix. It starts as an *item function*, which runs
// one item, and unless the kernel needs fibers it ends as a GroupFunction. What
// the passes decide about a kernel stands in the attributes of its entry.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_CODEGEN_KERNEL_H
#define ZEP_CPU_CODEGEN_KERNEL_H

#include "NeutralIR.h"
#include "Symbols.h"
#include "cpu/KernelABI.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace zep::cpu {

using compiler::findCalls, compiler::findPrimitive, compiler::isCallTo,
    compiler::Primitive, compiler::replaceCall;

/// The positions of the parameters that the passes add.
enum : unsigned {
  // Every function has these.
  GroupParam = 0,
  LocalIdParam = 1, ///< The first of three.
  // Only an item function has these. The last two get values only when it is
  // copied into a GroupFunction.
  ArgumentsParam = 4,
  StorageParam,  ///< The memory that holds the item arrays.
  LinearIdParam, ///< The linear local id, as an i64.
};

/// Attributes of an entry. Each holds the member of KernelPlan that it is named
/// for, as a number. An absent one stands for 0.
constexpr llvm::StringLiteral LocalBytesAttribute = "zep-cpu-local-bytes",
                              StorageBytesAttribute = "zep-cpu-storage-bytes",
                              FrameBytesAttribute = "zep-cpu-frame-bytes",
                              UnboundedAttribute = "zep-cpu-unbounded";

/// Marks an entry whose source code has a barrier or a sub-group exchange, as
/// opposed to the barriers that passes add for speed.
constexpr llvm::StringLiteral SynchronizesAttribute = "zep-cpu-synchronizes";

/// Whether \p F is the entry of a kernel.
bool isEntry(const llvm::Function &F);

/// Whether the item function \p Item ignores its local ids. All items of a
/// group would do the same, so the kernel is meant for groups of one. That is
/// only a guide to what is fast: the code must be right for any group.
inline bool isForOneItem(const llvm::Function &Item) {
  return llvm::all_of(llvm::seq(3U), [&](unsigned Dim) {
    return Item.getArg(LocalIdParam + Dim)->use_empty();
  });
}

llvm::SmallVector<llvm::Function *> findEntries(llvm::Module &M);

/// Returns the attribute "zep-cpu-schedule". A function without one gets
/// Fibers, the schedule that needs no transformation. So a pass for another
/// schedule leaves all functions but entries alone.
Schedule getSchedule(const llvm::Function &F);
void setSchedule(llvm::Function &Entry, Schedule Kind);

inline uint64_t getNumber(const llvm::Function &Entry,
                          llvm::StringRef Attribute) {
  return Entry.getFnAttributeAsParsedInteger(Attribute);
}
inline void setNumber(llvm::Function &Entry, llvm::StringRef Attribute,
                      uint64_t Value) {
  Entry.addFnAttr(Attribute, llvm::utostr(Value));
}

unsigned getSubgroupSize(const llvm::Function &Entry);

/// Returns the number of items in the largest group that may run \p Entry.
inline uint64_t largestGroup(const llvm::Function &Entry) {
  return largestGroup(compiler::getRequiredGroupSize(Entry));
}

/// Loads the field at \p Offset of the current function's Group.
llvm::LoadInst *loadGroupField(llvm::IRBuilderBase &B, llvm::Type *Ty,
                               uint64_t Offset);
llvm::Value *loadGroupSize(llvm::IRBuilderBase &B, unsigned Dim);

/// Whether \p I, in an item function, loads from the Group or from the argument
/// block. Both are constant while a group runs.
bool isGroupConstant(const llvm::Instruction &I);

/// Returns the declaration of \p S, or null if \p M has none.
llvm::Function *findService(const llvm::Module &M, Service S);
llvm::CallInst *callService(llvm::IRBuilderBase &B, Service S,
                            llvm::ArrayRef<llvm::Value *> Operands = {});
void callFail(llvm::IRBuilderBase &B, Fault Cause);

} // namespace zep::cpu

#endif
