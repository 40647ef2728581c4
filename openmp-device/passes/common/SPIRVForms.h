//===- SPIRVForms.h - How IR stands for parts of SPIR-V ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes and the SPIR-V writer agree on these forms. After
// omp-flatten-pointers, a pointer in address space 0 is generic. An instruction
// that LLVM lacks is a call of an undefined function:
//
//   __spirv_<Name>          the instruction Op<Name>
//   __spirv_BuiltIn<Name>   a read of a built-in variable
//   __spirv_ocl_<name>      a function of OpenCL.std
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_SPIRVFORMS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_COMMON_SPIRVFORMS_H

#include "llvm/IR/IRBuilder.h"

#include <spirv/unified1/spirv.hpp>

namespace offload::link {

/// The address spaces of global memory and of a work group's memory.
constexpr unsigned GlobalSpace = 1, LocalSpace = 3;

constexpr llvm::StringLiteral BarrierName = "__spirv_ControlBarrier";
constexpr llvm::StringLiteral ReadClockName = "__spirv_ReadClockKHR";

/// The instruction for a boolean specialization constant. The argument of its
/// call is the constant's ID.
constexpr llvm::StringLiteral SpecConstantName = "SpecConstantFalse";

/// An attribute of a kernel: the most threads that one of its teams may have.
constexpr llvm::StringLiteral MaxThreadsAttribute = "omp-max-threads";

/// An attribute of a function that holds a kernel's body. Its pointer
/// parameters have the storage classes of the kernel's.
constexpr llvm::StringLiteral KernelBodyAttribute = "omp-kernel-body";

/// Named metadata of a module all of whose own arithmetic is fast-math.
constexpr llvm::StringLiteral FastMathMetadata = "offload.fast_math";

/// Whether \p T is a number of a width that SPIR-V lacks.
inline bool hasIllegalWidth(const llvm::Type *T) {
  return (T->isIntegerTy() || T->isFloatingPointTy()) &&
         !llvm::is_contained({1U, 8U, 16U, 32U, 64U}, T->getScalarSizeInBits());
}

/// Whether \p T is, or holds, a number of such a width or a vector of a kind
/// that SPIR-V lacks.
bool hasIllegalShape(const llvm::Type *T);

/// Whether \p Parameter is a kernel's, has 64 bits and is used only as its low
/// half. That is how clang passes an `int` or a `float`. The writer declares a
/// vector of two halves, because Intel's compiler spends an instruction on a
/// truncation but none on a part of a vector.
bool comesAsPair(const llvm::Argument &Parameter);

/// What follows `__spirv_` in the name of \p F; empty for other functions.
llvm::StringRef getInstructionName(const llvm::Function &F);

/// Gives \p F, which stands for an instruction, the attributes that tell the
/// optimiser of the instruction's effects.
void describeEffects(llvm::Function &F);

/// Calls `__spirv_<Name>`, and declares that function if need be.
llvm::Value *callInstruction(llvm::IRBuilderBase &B, const llvm::Twine &Name,
                             llvm::Type *Result,
                             llvm::ArrayRef<llvm::Value *> Arguments);

/// Reads the specialization constant that is true if the device is a CPU.
llvm::Value *isOnCPU(llvm::IRBuilderBase &B);

/// Calls the function \p Name of the instruction set OpenCL.std.
llvm::Value *callOpenCL(llvm::IRBuilderBase &B, llvm::StringRef Name,
                        llvm::Type *Result,
                        llvm::ArrayRef<llvm::Value *> Arguments);

/// The instruction for an atomic update, or OpNop if SPIR-V has none.
spv::Op getAtomicOpcode(llvm::AtomicRMWInst::BinOp Operation);

} // namespace offload::link

#endif
