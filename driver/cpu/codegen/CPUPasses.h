//===- CPUPasses.h - The passes of the CPU code generator -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes.def gives their order. They hand state to each other only in the IR,
// as Kernel.h describes. Most act only on the kernels' entries.
//
// A *region* is the code that an item runs from one barrier to the next. An
// *item loop* runs a region for each item of a group. An *item array* has an
// element for each item, in memory that the run time provides. A value or a
// branch is *uniform* if it is the same for all items of a group.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CPU_CODEGEN_CPUPASSES_H
#define ZEP_CPU_CODEGEN_CPUPASSES_H

#include "PassLibrary.h"

namespace zep::cpu {

// Binding the neutral IR to a CPU (Arithmetic.cpp).

/// cpu-bind-libm: replaces the functions of MathFunctions.def by libm's.
void bindLibm(llvm::Module &M);

/// cpu-offer-vector-math: tells the vectoriser of the functions of glibc's
/// libmvec that may replace calls of libm, in the widths that the processor
/// has. It runs just before the vectoriser.
llvm::PreservedAnalyses
offerVectorMath(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// cpu-safe-division: makes an integer division by zero, or one that overflows,
/// give some value as OpenCL demands. The CPU's instruction would trap.
void makeDivisionsSafe(llvm::Function &F);

// Code for one work item (ItemCode.cpp).

/// cpu-allow-inlining: drops `noinline` from functions with one use. At -O0,
/// clang puts each kernel's body into such a function.
void allowInlining(llvm::Module &M);

/// cpu-add-item-parameters: gives each function, and each call, the leading
/// parameters that Kernel.h describes.
void addItemParameters(llvm::Module &M);

/// cpu-create-item-functions: wraps each kernel in an entry that unpacks the
/// argument block. Refuses a kernel that requires an unknown sub-group size.
llvm::Error createItemFunctions(llvm::Module &M);

/// cpu-place-local-variables: gives each variable in local memory an offset
/// from Group::Local. The offset is the same in all kernels that reach the
/// variable, so that a function that they share needs no table.
void placeLocalVariables(llvm::Module &M);

/// cpu-lower-queries: replaces each primitive that does not synchronize.
void lowerQueries(llvm::Module &M);

/// cpu-fold-sizes: replaces an entry's loads of its sub-group size, and of a
/// required group size, by constants.
void foldSizes(llvm::Function &F);

// Choosing a schedule (Synchronization.cpp).

/// cpu-drop-restrict: drops `noalias` from functions that synchronize, since
/// other items use the same memory while such a function runs.
void dropRestrict(llvm::Module &M);

/// cpu-inline-synchronization: inlines each call that may synchronize into the
/// entries, except where recursion or a function pointer prevents that.
void inlineSynchronization(llvm::Module &M);

/// cpu-yield-in-spin-loops: makes a loop that waits for another item's write
/// call Service::Yield in each iteration.
void yieldInSpinLoops(llvm::Function &F);

/// cpu-rejoin-after-traps: gives each branch to a trap an edge, which is never
/// taken, to where the other items go. Otherwise all code after an assertion
/// would count as divergent.
void rejoinAfterTraps(llvm::Function &F);

/// cpu-choose-schedule: records the fastest Schedule that is correct for each
/// kernel, and whether the kernel has barriers of its own.
void chooseSchedules(llvm::Module &M);

// Grid-stride loops (StridedLoops.cpp).

/// cpu-share-strided-loops: turns each grid-stride loop of a plain form into a
/// loop of the whole group, in which items that are done skip the body.
void shareStridedLoops(llvm::Function &F);

/// cpu-interleave-strided-loops: for a kernel without barriers that has a
/// grid-stride loop of another form, adds a barrier to each iteration and
/// changes the schedule to Steps.
void interleaveStridedLoops(llvm::Function &F);

// Flattened loop nests (Rows.cpp).

/// cpu-split-rows: in a kernel for groups of one item, turns a loop that
/// divides its counter into a nest whose inner loop does not divide.
void splitRows(llvm::Function &F);

// Strides from descriptors (UnitStrides.cpp).

/// cpu-version-strides: in a kernel for groups of one item, gives a loop whose
/// strides in bytes are loaded a copy for the case that they are the sizes of
/// the elements.
void versionStrides(llvm::Function &F);

// Regions that vectorise well (Regions.cpp).

/// cpu-mark-short-loops: asks LLVM to unroll short inner loops fully, so that
/// the item loops become the innermost ones.
void markShortLoops(llvm::Function &F);

/// cpu-lockstep-loops: adds a barrier to uniform inner loops in which
/// neighbouring items touch neighbouring memory. The item loop then runs inside
/// the kernel's loop, and can be vectorised.
void runLoopsInLockstep(llvm::Function &F);

/// cpu-cut-regions: adds barriers after uniform branches that choose between
/// barriers, and wherever two regions meet, so that no code is in two regions.
void cutRegions(llvm::Function &F);

// State that lives across barriers (ItemStorage.cpp).

/// cpu-lower-subgroups: in a kernel that needs no fibers, lets the lanes of a
/// sub-group exchange values through an item array and a barrier.
void lowerSubgroups(llvm::Function &F);

/// cpu-expand-private-variables: in a kernel with barriers that needs no
/// fibers, replaces each private variable by an item array.
void expandPrivateVariables(llvm::Function &F);

/// cpu-split-at-barriers: puts each barrier into a block of its own, and
/// carries each value that is live across a barrier: in one variable if it is
/// uniform, by computing it again if that is cheap, and otherwise in an item
/// array.
void splitAtBarriers(llvm::Function &F);

// Running a whole group (GroupFunction.cpp and Fibers.cpp).

/// cpu-create-group-functions: replaces the entry of each kernel that needs no
/// fibers by a GroupFunction, which runs the regions in item loops.
void createGroupFunctions(llvm::Module &M);

/// cpu-lower-fibers: turns the synchronization that is left into calls of the
/// run time's fiber scheduler.
void lowerForFibers(llvm::Module &M);

/// cpu-drop-item-attributes: drops what LLVM has inferred about the effects of
/// one item's code. It is not true of a group's code, or of code that yields.
void dropItemAttributes(llvm::Function &F);

// During and after optimisation.

/// cpu-keep-access-order: keeps the vectoriser from reordering the accesses of
/// one item (AccessOrder.cpp). It runs inside `default<O2>`.
llvm::PreservedAnalyses
keepAccessOrder(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// cpu-check-faults: turns what would end the process into a Fault, and records
/// how much stack each kernel needs (FaultChecks.cpp).
void checkFaults(llvm::Module &M);

/// cpu-emit-plans: defines the KernelPlan of each kernel (Kernel.cpp).
void emitPlans(llvm::Module &M);

/// cpu-writable-variables: puts every variable that the driver can look up on
/// writable pages, also a constant one (Kernel.cpp).
void makeVariablesWritable(llvm::Module &M);

} // namespace zep::cpu

#endif
