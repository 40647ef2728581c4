//===- CUDAPasses.h - The passes of the CUDA code generator -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes.def gives their order. They hand state to each other only in the IR.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CUDA_CODEGEN_CUDAPASSES_H
#define ZEP_CUDA_CODEGEN_CUDAPASSES_H

#include "NeutralIR.h"
#include "PassLibrary.h"
#include "cuda/PTXImage.h"

namespace zep::cuda {

/// Holds a kernel's element of PTXImage::DynamicVariableBytes.
constexpr llvm::StringLiteral DynamicBytesAttribute = "zep-cuda-dynamic-bytes";

inline bool isPTXEntry(const llvm::Function &F) {
  return F.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// Returns the variable that stands for the start of dynamic shared memory.
llvm::GlobalVariable *getDynamicShared(llvm::Module &M);

// Mathematics (Mathematics.cpp).

/// cuda-approximate-math: redirects each call of a `float` function that has
/// the flag `afn` to a form that is built on approximate instructions.
/// OpenCL's bounds for -cl-fast-relaxed-math allow these forms.
void approximateMath(llvm::Module &M);

/// cuda-link-math: links the functions of driver/cuda/math that \p M calls.
llvm::Error linkMath(llvm::Module &M);

/// cuda-flush-denormals: lets `float` arithmetic flush denormals to zero, as
/// the build option -cl-denorms-are-zero allows.
void flushDenormals(llvm::Module &M);

/// cuda-pool-constants: loads the `double` constants of sums and products from
/// constant memory. ptxas keeps such a value in a register across a loop, but
/// builds an immediate one anew for each use, with two more instructions.
void poolConstants(llvm::Module &M);

// Before optimisation.

/// cuda-lower-kernels: makes each kernel a PTX entry with the parameters that
/// PTXImage.h describes.
void lowerKernels(llvm::Module &M);

/// cuda-check-null-calls: traps before a call of a null pointer. On a GPU, 0
/// may be the address of some code.
void checkNullCalls(llvm::Function &F);

/// cuda-limit-vectorizers: turns the vectorisers off in a function where many
/// values merge from many blocks, as they do behind OpenMP's merged barriers.
/// LLVM's SLP vectoriser takes minutes on such phis.
void limitVectorizers(llvm::Function &F);

/// cuda-lower-primitives: replaces all primitives but those that read the
/// LaunchState.
void lowerPrimitives(llvm::Module &M);

/// cuda-publish-functions: stores the address of each exported function in a
/// variable. libcuda finds variables and kernels by name, but not functions.
void publishFunctions(llvm::Module &M);

// During optimisation, before the vectorisers.

/// cuda-choose-unrolling: asks for the unrolling of inner loops that only load
/// and compute, unless the program has given a hint of its own. LLVM alone
/// unrolls only the smallest loops, and then forbids ptxas to go further. Keeps
/// the loop vectoriser out of all loops.
void chooseUnrolling(llvm::Function &F,
                     llvm::FunctionAnalysisManager &Analyses);

// After optimisation, when inlining has shown what is left to do.

/// cuda-hoist-loads: moves loads above the exact divisions and square roots
/// before them. ptxas gives those a branch, and moves no load across it.
void hoistLoads(llvm::Function &F);

/// cuda-lower-launch-state: replaces the primitives that read the LaunchState.
void lowerLaunchState(llvm::Module &M);

/// cuda-place-local-variables: moves local variables to dynamic shared memory
/// where a kernel has more of them than PTX allows in static shared memory.
void placeLocalVariables(llvm::Module &M);

/// cuda-pad-initializers: widens each 3-vector in an initial value to 4. LLVM
/// 22 prints such a vector without its padding, which shifts all that follows
/// it.
void padInitializers(llvm::Module &M);

/// cuda-lower-atomics: supplies what LLVM's NVPTX back end leaves out of atomic
/// read-modify-write instructions (Atomics.cpp).
void lowerAtomics(llvm::Function &F);

/// cuda-check-frames: refuses a function with more private memory than a GPU
/// has. CUDA would load it, and then refuse the launch without saying why.
llvm::Error checkFrames(llvm::Function &F);

} // namespace zep::cuda

#endif
