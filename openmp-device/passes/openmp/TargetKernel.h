//===- TargetKernel.h - A kernel and what passes know of it -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_TARGETKERNEL_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_TARGETKERNEL_H

#include "Callers.h"
#include "DeviceABI.h"
#include "RuntimeHooks.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offload::link {

/// Marks a kernel whose `thread_limit` clause bounds the size of its teams.
constexpr llvm::StringLiteral ThreadLimitAttribute = "omp-thread-limit";

/// Marks a kernel whose barriers omp-merge-barriers must merge, although the
/// kernel does not yield.
constexpr llvm::StringLiteral MergeAttribute = "omp-merge-barriers";

/// The kernels whose barriers omp-merge-barriers merges.
FunctionSet findKernelsToMerge(llvm::Module &M);

/// Adds a variable of which each team has its own. Returns a generic pointer.
llvm::Constant *addGroupVariable(llvm::Module &M, llvm::Type *T,
                                 const llvm::Twine &Name,
                                 llvm::Align Alignment = {});

/// The omphooks::Trait bits of \p Kernel. Each is an attribute in the IR.
uint32_t getTraits(const llvm::Function &Kernel);

/// The kernel of a target region, which is one that calls __kmpc_target_init.
/// A view of the IR, with no state of its own.
class TargetKernel {
public:
  /// Indices in the first member of the kernel's environment, whose meaning
  /// ompabi::KernelEnvironment describes.
  enum Field { Mode = 2, MinThreads, MaxThreads, ReductionDataSize = 7, Rules };

  static std::vector<TargetKernel> findAll(llvm::Module &M);

  llvm::Function &getFunction() const { return *Kernel; }

  /// The calls of region functions in the kernel's own body.
  llvm::SmallVector<llvm::CallInst *> getRegions() const;

  int64_t get(Field Which) const;
  void set(Field Which, int32_t Value) const;

  bool has(omphooks::Trait Wanted) const { return getTraits(*Kernel) & Wanted; }
  void add(omphooks::Trait New) const;
  void add(ompabi::LaunchRule New) const { set(Rules, get(Rules) | New); }

private:
  TargetKernel(llvm::Function *Kernel, llvm::GlobalVariable *Environment)
      : Kernel(Kernel), Environment(Environment) {}

  llvm::Function *Kernel;
  llvm::GlobalVariable *Environment;
};

} // namespace offload::link

#endif
