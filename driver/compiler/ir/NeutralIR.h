//===- NeutralIR.h - The neutral IR, for code generators --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For code inside the compiler library. A code generator, under runGuarded,
// calls loadModule, replaces the Primitives, and then optimises and emits.
//
// Pointers. Every pointer value, of whatever storage class, functions too, is a
// 64-bit `ptr` in address space 0, and allocas are there too. Only variables
// have another space: GlobalSpace (also for constant memory) or LocalSpace;
// the private constants of libraries stay where their library has them.
// Each use of one is a constant addrspacecast to 0, until passes fold it. Local
// variables have no initial value, and are in no other variable's initialiser.
//
// Kernels. Each KernelInfo::Symbol is an external void function of the C
// convention that nothing calls. It has one parameter per ArgumentInfo: `ptr`
// for Pointer, Local and Image; i64 for Sampler; for Value, a scalar or vector,
// or `ptr byval(T) align N`. Each GlobalInfo::Symbol is external too, as each
// FunctionInfo::Symbol is with ExportFunctions. All else is internal.
//
// Functions may be recursive, noinline or called through pointers, and any of
// them may use Primitives. All are `convergent` and `nounwind`. The IR is not
// optimised, and helpers that wrap Primitives are not yet inlined.
//
// Atomics are LLVM's own instructions (fadd, fmin and fmax too) and `fence`,
// with syncscope "block" (a work-group or less), "device" or the default.
//
// Sub-groups. With S = SubgroupSize, which is 8, 16 or 32, the item with linear
// local id I (x varies fastest) is lane I % S of sub-group I / S. The last may
// be partial. A Mask has bit L set for lane L. All lanes of a Mask, and no
// others, make the same call with the same Mask.
//
// Collectives, asynchronous copies, printf, images, conversions and OpenCL.std
// are already lowered to plain IR and Primitives.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_CODEGEN_H
#define OFFLOAD_DRIVER_COMPILER_CODEGEN_H

#include "ProgramInfo.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace zep::compiler {

/// Of a kernel: the most items in a group that it expects, and should take.
constexpr llvm::StringLiteral MaxGroupSizeAttribute = "zep-max-group-size";

constexpr unsigned GlobalSpace = 1, LocalSpace = 3;

/// No back end may run larger work-groups: collectives size their scratch by
/// it.
constexpr unsigned MaxGroupSize = 1024;

/// All that a back end supplies. Each is a declared function that is only ever
/// called directly. Dim is a constant from 0 to 2.
enum class Primitive {
  LocalId,      ///< i32 (i32 Dim)
  LocalSize,    ///< i32 (i32 Dim)
  GroupId,      ///< i32 (i32 Dim), unsigned
  GroupCount,   ///< i32 (i32 Dim), unsigned
  GlobalOffset, ///< i64 (i32 Dim)
  /// void (): waits for the work-group, and orders its accesses to all memory.
  Barrier,
  SubgroupSize, ///< i32 (): S, also in a partial sub-group.
  /// i32 (): the Mask of the lanes that reach this call together. Only the
  /// non-uniform instructions use it.
  SubgroupActive,
  SubgroupBarrier, ///< void (i32 Mask): as Barrier, among lanes.
  /// i32 (i32 Mask, i32 Value, i32 Lane): that lane's Value. Lane is below S;
  /// if it is not in Mask, any result will do.
  SubgroupShuffle,
  SubgroupBallot, ///< i32 (i32 Mask, i1 Vote): the lanes of Mask that vote
                  ///< true.
  IsLocal,        ///< i1 (ptr): whether it points into local memory.
  IsPrivate,      ///< i1 (ptr): whether it points into an alloca.
  PrintfBuffer,   ///< ptr (): a PrintfHeader (Printf.h).
  /// ptr (): an i64 that is 0 when a cooperative launch starts, and its own.
  GridCounter,
  /// void () noreturn: the kernel cannot go on. The launch should fail, and the
  /// process live.
  Trap,
};

/// The declaration of \p P, or null if \p M has none.
llvm::Function *findPrimitive(const llvm::Module &M, Primitive P);

/// The declaration of \p P, which is added if need be.
llvm::Function *declarePrimitive(llvm::Module &M, Primitive P);

/// The program's IR with \p Target's triple and data layout, and mathematics
/// bound. For NVPTX, libclc is linked in and only Primitives stay undefined.
/// For a CPU, functions of libm stay undefined too, and integer division is
/// made not to trap. Fails if the program has imports.
llvm::Expected<std::unique_ptr<llvm::Module>>
loadModule(const Program &P, llvm::LLVMContext &Context,
           const llvm::TargetMachine &Target);

/// Runs a pipeline in the syntax of `opt -passes=`, such as "default<O3>", with
/// the vectorisers on. \p Target may be null. \p Extend may add passes to it.
llvm::Error
runPasses(llvm::Module &M, llvm::TargetMachine *Target,
          llvm::StringRef Pipeline,
          llvm::function_ref<void(llvm::PassBuilder &)> Extend = nullptr);

/// Runs \p Work with a fresh context, and returns whether it succeeded. Its
/// error, the context's error diagnostics and LLVM's fatal errors on this
/// thread all count as failure, and are appended to \p Log. After a fatal error
/// Work is abandoned without unwinding, so it should hold no lock.
bool runGuarded(std::string &Log,
                llvm::function_ref<llvm::Error(llvm::LLVMContext &)> Work);

} // namespace zep::compiler

#endif
