//===- NeutralPasses.h - Passes that suit every back end --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_IR_NEUTRALPASSES_H
#define ZEP_COMPILER_IR_NEUTRALPASSES_H

#include "PassLibrary.h"
#include "ProgramInfo.h"

namespace zep::compiler {

/// The passes of Passes.def.
extern const offload::passes::PassLibrary NeutralPasses;

/// mark-fp64: gives FP64Attribute to each function that computes with `double`.
/// Moving a double, or widening a float for printf, does not count. It must run
/// before link-device-library, whose functions use `double` internally.
void markFP64(llvm::Module &M);

/// mark-address-slots: makes each variable that spirv::AddressSlotPrefix marks
/// a constant of unknown value, so that loops need not read it again.
void markAddressSlots(llvm::Module &M);

/// link-device-library: links the functions of library/ that \p M calls.
llvm::Error linkDeviceLibrary(llvm::Module &M);

/// remove-unused-declarations: a module imports only the names that it uses.
void removeUnusedDeclarations(llvm::Module &M);

/// weaken-restrict: LLVM's `noalias` promises that nobody else writes to the
/// memory, not even across a barrier. OpenCL's `restrict` does not. So in a
/// function that may synchronize, only read-only parameters keep it.
void weakenRestrict(llvm::Module &M);

/// relocate-imports: replaces each use of a variable that has ExporterAttribute
/// by a load of its address, which the driver fills in after loading. Lists the
/// places to fill in the named metadata `zep.relocations`.
llvm::Error relocateImports(llvm::Module &M);

/// Returns the relocations that relocate-imports has listed in \p M.
std::vector<Relocation> readRelocations(const llvm::Module &M);

/// export-functions: gives ExportedAttribute to the functions that the module
/// exports, as the build option -library-compilation asks.
void exportFunctions(llvm::Module &M);

/// internalize-program: makes everything internal that the driver will not look
/// up, which is all but kernels, mutable or exported variables, and functions
/// with ExportedAttribute.
void internalizeProgram(llvm::Module &M);

} // namespace zep::compiler

#endif
