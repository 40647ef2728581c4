//===- NeutralIR.h - The IR that all code generators start from -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The *neutral IR* is LLVM IR without a target. The reader makes it from
// SPIR-V, and a code generator lowers it. Symbols.h defines its names and
// attributes.
//
// Pointers. Every pointer value, whatever its storage class, is a 64-bit `ptr`
// in address space 0, as are functions and allocas. Only variables are in other
// spaces: GlobalSpace or LocalSpace, or for a library's private constants, the
// space that the library gave them. Each use of a variable is a constant
// addrspacecast to 0, until passes fold it. Local variables have no initial
// value, and appear in no other variable's initializer.
//
// Kernels. A kernel is an external void function of the C calling convention
// that nothing calls. It has one parameter for each ArgumentInfo: `ptr` for
// Pointer, Local and Image; i64 for Sampler; and for Value a scalar, a vector
// or `ptr byval(T) align N`.
//
// Functions may be recursive, noinline or called through pointers, and any of
// them may call primitives. All are `convergent` and `nounwind`. The IR is not
// optimised, and helpers that wrap primitives are not yet inlined.
//
// Atomics are LLVM's own instructions (fadd, fmin and fmax too) and `fence`,
// with syncscope "block" (a work-group or less), "device" or the default.
//
// Sub-groups. Let S be the sub-group size: 8, 16 or 32. The work item with the
// linear local id I (x varies fastest) is lane I % S of sub-group I / S. The
// last sub-group may be partial. A mask has bit L set for lane L. All lanes of
// a mask, and no others, make the same call with the same mask.
//
// Collectives, asynchronous copies, printf, images, conversions and OpenCL.std
// are already lowered to plain IR and primitives.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_IR_NEUTRALIR_H
#define ZEP_COMPILER_IR_NEUTRALIR_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallInst;
class Function;
class Instruction;
class IRBuilderBase;
class Module;
class Value;
} // namespace llvm

namespace zep::compiler {

/// The address spaces of variables in global or constant, and in local memory.
constexpr unsigned GlobalSpace = 1, LocalSpace = 3;

/// The largest work-group that any back end may run. The collectives size their
/// scratch memory by this limit.
constexpr unsigned MaxGroupSize = 1024;

/// The operations that each back end implements in its own way. In the IR each
/// is a declared function that is only called directly. The comments give the
/// signatures, in which Dim is a constant from 0 to 2.
enum class Primitive {
  LocalId,      ///< i32 (i32 Dim)
  LocalSize,    ///< i32 (i32 Dim)
  GroupId,      ///< i32 (i32 Dim), unsigned
  GroupCount,   ///< i32 (i32 Dim), unsigned
  GlobalOffset, ///< i64 (i32 Dim)
  /// void (): waits for the work-group, and orders its accesses to all memory.
  Barrier,
  /// i32 (): the size of a full sub-group, also when called in a partial one.
  SubgroupSize,
  /// i32 (): the mask of the lanes that reach this call together. Only the
  /// non-uniform instructions use it.
  SubgroupActive,
  /// void (i32 Mask): a barrier among the lanes of Mask.
  SubgroupBarrier,
  /// i32 (i32 Mask, i32 Value, i32 Lane): the Value that lane Lane passed. Lane
  /// is below the sub-group size. If it is not in Mask, any result will do.
  SubgroupShuffle,
  /// i32 (i32 Mask, i1 Vote): the lanes of Mask that vote true.
  SubgroupBallot,
  IsLocal,      ///< i1 (ptr): whether the pointer points into local memory.
  IsPrivate,    ///< i1 (ptr): whether the pointer points into an alloca.
  PrintfBuffer, ///< ptr (): the PrintfHeader (PrintfFormat.h) of the launch.
  /// ptr (): an i64 that belongs to this cooperative launch and starts as 0.
  GridCounter,
  Nanoseconds, ///< i64 (): a steady clock, from any origin.
  ClockMHz,    ///< i32 (): the rate that the device reports for its cores.
  /// void () noreturn: fails the launch, without ending the process.
  Trap,
};

/// Returns the declaration of \p P, or null if \p M has none.
llvm::Function *findPrimitive(const llvm::Module &M, Primitive P);

/// Returns the declaration of \p P, and adds it to \p M if need be.
llvm::Function *declarePrimitive(llvm::Module &M, Primitive P);

/// Whether \p I is a direct call of \p Callee, which may be null.
bool isCallTo(const llvm::Instruction &I, const llvm::Function *Callee);

/// Returns the calls of \p P in \p M, in no particular order.
llvm::SmallVector<llvm::CallInst *> findCalls(llvm::Module &M, Primitive P);

/// Returns the calls of \p P in \p F, in the order of the instructions.
llvm::SmallVector<llvm::CallInst *> findCalls(llvm::Function &F, Primitive P);

/// Replaces \p Call by the value that \p Build inserts before it.
void replaceCall(
    llvm::CallInst *Call,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> Build);

/// Does the same for each call of \p P in \p M.
void replaceCalls(
    llvm::Module &M, Primitive P,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::CallInst &)>
        Build);

/// Returns the operand Dim of \p Call, which calls a primitive that has one.
unsigned getDimension(const llvm::CallInst &Call);

} // namespace zep::compiler

#endif
