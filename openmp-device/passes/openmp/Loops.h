//===- Loops.h - How clang starts a worksharing loop ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_LOOPS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_LOOPS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace offload::link {

/// Arguments of __kmpc_for_static_init and __kmpc_distribute_static_init.
enum { ScheduleArg = 2, LowerArg = 4, UpperArg, StrideArg, ChunkArg = 8 };

/// The argument of __kmpc_dispatch_next that receives a chunk's lower bound.
constexpr unsigned DispatchLowerArg = 3;

/// Whether \p Start begins a loop with `schedule(static, 1)`, which is clang's
/// choice for a combined construct on a GPU.
bool hasChunksOfOne(const llvm::CallInst &Start);

/// A loop of clang's that adds the stride from a call of the runtime.
struct StridedLoop {
  llvm::Loop *Turns;
  /// Adds the stride to the loop's counter.
  llvm::Instruction *Step;
};

/// The branch with which clang's loop \p L tests its condition, or null.
llvm::BranchInst *findTest(const llvm::Loop &L,
                           const llvm::DominatorTree &Dominators);

/// The loop that follows \p Start. A body that never ends leaves none, and
/// `simd` with an `if` clause has a call and a loop for either case.
std::optional<StridedLoop>
findStridedLoop(llvm::CallInst &Start, const llvm::DominatorTree &Dominators,
                const llvm::LoopInfo &Loops);

} // namespace offload::link

#endif
