//===- Regions.h - How the IR stands for a parallel region ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang moves the body of a parallel region to an *outlined function*.
// omp-expand-parallel wraps that in a *region function*, which runs the body on
// the calling thread alone, as is right for a nested region. omp-lower-regions
// later replaces the calls in a kernel's own body by code for a whole team.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_REGIONS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_REGIONS_H

#include "IRUtils.h"

namespace offload::link {

/// Marks a region function. Its value is the name of the outlined function.
constexpr llvm::StringLiteral RegionAttribute = "omp-region";

/// The parameters of a region function. The captured values come last.
enum RegionParameter { IfParam, NumThreadsParam, StrictParam, FirstCaptured };

/// Metadata of a local variable that other threads may access.
constexpr llvm::StringLiteral SharedMetadata = "omp.shared";

inline void markShared(llvm::Instruction &Variable) {
  Variable.setMetadata(SharedMetadata,
                       llvm::MDNode::get(Variable.getContext(), {}));
}

inline bool isRegionCall(const llvm::Value *V) {
  return calleeOf(V) && calleeOf(V)->hasFnAttribute(RegionAttribute);
}

/// The outlined function of the region function \p Region.
llvm::Function *outlinedOf(llvm::Function &Region);

/// Calls the outlined function of \p Region with its \p Captured values.
void callOutlined(llvm::IRBuilderBase &B, llvm::Function &Region,
                  llvm::ArrayRef<llvm::Value *> Captured);

} // namespace offload::link

#endif
