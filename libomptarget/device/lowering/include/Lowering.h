//===- Lowering.h - The device runtime's share of the link step -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Some of the runtime's work can only be done with the whole program in view.
// The link step goes through these stages:
//
//   1. Links the program, which no pass has touched, with all of the runtime.
//      Gives every call its callee's convention and type, and makes all
//      pointers generic but allocas and variables. Adds any kernels of its own.
//      Internalizes all but kernels and the variables that the host looks up,
//      among them those named `__omp_rtl_*`. Removes no unused function yet.
//   2. lowerOpenMP.
//   3. Optimises. At -O0 too it must run always-inline, sroa and globaldce.
//   4. finishOpenMP.
//   5. Runs nothing that could copy or move a barrier, and emits SPIR-V.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_LOWERING_H

namespace llvm {
class Module;
} // namespace llvm

namespace omplower {

/// Calls parallel regions and tasks directly, gives generic kernels their
/// workers, moves the locals of __kmpc_alloc_shared to the stack or to group
/// memory, and passes each thread's state to the functions that use it. Those
/// get one more parameter, and so may all whose address is taken, together with
/// all calls through pointers. Removes unused internal functions.
void lowerOpenMP(llvm::Module &M);

/// Leaves one barrier instruction in each kernel whose threads may wait in
/// different places, and drops the runtime's unused variables.
void finishOpenMP(llvm::Module &M);

} // namespace omplower

#endif
