//===- DeviceRuntime.h - What passes know of the runtime --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A *hook* is a function `__omp_rt_*` of the device runtime that passes call,
// define or look for. clang never calls a hook.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DEVICERUNTIME_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_DEVICERUNTIME_H

#include "IRUtils.h"

namespace offload::link {

/// An attribute of the runtime's functions and variables, and metadata of its
/// atomic and volatile accesses, which keep it when they are inlined.
constexpr llvm::StringLiteral RuntimeMark = "omp.runtime";

/// Functions of the runtime that only omp-direct-calls adds calls of. They stay
/// exported until then, so that nothing removes them.
constexpr llvm::StringLiteral LookupName = "__llvm_omp_indirect_call_lookup",
                              BadCallName = "__omp_bad_indirect_call";

/// Undefined hooks that omp-merge-barriers replaces. runtime/State.h says what
/// they mean.
constexpr llvm::StringLiteral YieldName = "__omp_rt_yield",
                              PauseName = "__omp_rt_pause";

/// An undefined hook that omp-allow-subgroups replaces by a constant.
constexpr llvm::StringLiteral SubgroupsName = "__omp_rt_may_use_subgroups";

/// An undefined hook that returns the group memory that the host gives a kernel
/// for its large variables. omp-pass-thread-state replaces it.
constexpr llvm::StringLiteral TeamMemoryName = "__omp_rt_team_memory";

/// Metadata of a barrier that the program has not asked for, and that may go if
/// it orders no accesses.
constexpr llvm::StringLiteral OptionalMetadata = "omp.optional";

/// Named metadata of Fortran code that may ask for the dynamic type of an
/// object that the host has made.
constexpr llvm::StringLiteral FortranTypesMetadata = "offload.fortran_types";

inline bool isHook(const llvm::Function &F) {
  return F.getName().starts_with("__omp_rt_");
}

/// Whether \p F is a hook that only the passes after the optimiser call.
inline bool isLateHook(const llvm::Function &F) {
  return F.getName().starts_with("__omp_rt_stack_") ||
         F.getName().starts_with("__omp_rt_round_");
}

/// Whether \p I is a marked access of the runtime, or a call into the runtime.
inline bool isRuntimeCode(const llvm::Instruction &I) {
  return I.hasMetadata(RuntimeMark) ||
         (calleeOf(&I) && calleeOf(&I)->hasFnAttribute(RuntimeMark));
}

/// Calls the runtime's function \p Name. Ends the process if \p B's module
/// lacks the function, as only a damaged installation or a test's module can.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &B, const llvm::Twine &Name,
                            llvm::ArrayRef<llvm::Value *> Arguments = {});

/// Calls the hook `__omp_rt_<Name>`.
inline llvm::CallInst *callHook(llvm::IRBuilderBase &B, llvm::StringRef Name,
                                llvm::ArrayRef<llvm::Value *> Arguments = {}) {
  return callRuntime(B, "__omp_rt_" + Name, Arguments);
}

} // namespace offload::link

#endif
