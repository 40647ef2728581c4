//===- Reachability.h - What a function may come to use ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_IR_REACHABILITY_H
#define ZEP_COMPILER_IR_REACHABILITY_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace zep::compiler {

/// Finds the functions and variables that a function names, directly or through
/// other functions. A call through a pointer may reach every function whose
/// address is taken. Changes to the module make the answers stale.
class Reachability {
public:
  /// With \p FollowInitializers, a variable also leads to the functions and
  /// variables in its initial value.
  explicit Reachability(llvm::Module &M, bool FollowInitializers = false);

  using ConstantSet = llvm::SmallSetVector<llvm::Constant *, 16>;

  /// Returns \p Root and every constant that it reaches, except plain data.
  ConstantSet from(llvm::Function &Root);

private:
  llvm::ArrayRef<llvm::Constant *> usedBy(llvm::Function &F);

  bool FollowInitializers;
  llvm::SmallVector<llvm::Function *> AddressTaken;
  llvm::DenseMap<llvm::Function *, llvm::SetVector<llvm::Constant *>> Uses;
};

} // namespace zep::compiler

#endif
