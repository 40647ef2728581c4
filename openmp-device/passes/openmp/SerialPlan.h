//===- SerialPlan.h - Which threads run a kernel's serial code --*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel's *serial code* is the code outside its parallel regions. All
// threads of a team can follow that code together if they compute the same
// values, and if only the main thread causes its side effects.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_SERIALPLAN_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_SERIALPLAN_H

#include "Callers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"

namespace offload::link {

/// Whether \p I is a call of the runtime that gives all threads of a team the
/// same results, and that changes nothing but the thread's own state and the
/// variables that it is passed.
bool isRepeatableRuntimeCall(const llvm::Instruction &I);

/// The functions that all threads should not call in place of one: those that
/// access memory other than their own, ask which thread they are, or loop.
FunctionSet findUnrepeatable(llvm::Module &M);

/// The decisions for one kernel. Describes the IR as it was when constructed.
class SerialPlan {
public:
  SerialPlan(llvm::Function &Kernel, const FunctionSet &Unrepeatable);

  /// Whether the main thread alone runs \p I.
  bool isGuarded(const llvm::Instruction &I) const {
    return Guarded.contains(&I);
  }
  /// Whether all threads need the value of \p I.
  bool isNeeded(const llvm::Instruction &I) const {
    return Needed.contains(&I);
  }
  /// Whether \p I may access memory that other threads can access too.
  bool accessesSharedMemory(llvm::Instruction &I) const;
  /// The variables of which the team must have a single copy.
  llvm::SmallVector<llvm::AllocaInst *> getTeamVariables() const;

private:
  enum class Home {
    /// Each thread has a copy, and all copies hold the same value.
    EachThread,
    /// Only the main thread's copy is used.
    MainThread,
    /// The team has one copy. So has all memory that is no local variable.
    Team,
  };
  struct Variable {
    Home Where = Home::EachThread;
    bool IsCaptured = false; ///< A parallel region uses the variable.
    llvm::SmallVector<llvm::Instruction *> Writers;

    void keepOneCopy() { Where = IsCaptured ? Home::Team : Home::MainThread; }
  };

  static Variable describe(llvm::AllocaInst &Slot);
  bool mayPointTo(llvm::Value *Pointer, Home Where) const;
  bool isCopied(llvm::Value *Pointer) const;
  bool mustGuard(llvm::Instruction &I) const;
  bool guardEffects();
  bool guardDecidingLoads();
  void findNeeded();

  llvm::Function &Kernel;
  const FunctionSet &Unrepeatable;
  llvm::MapVector<const llvm::Value *, Variable> Variables;
  llvm::SmallPtrSet<const llvm::Instruction *, 32> Guarded, Needed;
};

} // namespace offload::link

#endif
