//===- Exports.h - What the passes for shared libraries share ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_EXPORTS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_PROGRAM_EXPORTS_H

#include "llvm/IR/Module.h"

namespace offload::link {

/// Named metadata. Each row is one string: the identity of a library that the
/// module has imported from, followed by the name of its file.
constexpr llvm::StringLiteral ImportsMetadata = "offload.imports";

/// An attribute of a library's function: one of its own regions may call it.
constexpr llvm::StringLiteral CalledByRegionMark = "omp-called-by-region";

/// An attribute of a function: the text from which its address is computed in
/// place of its name, which may differ between images.
constexpr llvm::StringLiteral AddressNameMark = "omp-address-name";

/// Whether \p Symbol can serve an undefined symbol of another file. Each file
/// has its own copy of an inline function.
bool isOffered(const llvm::GlobalValue &Symbol);

/// Whether the dynamic linker may bind \p Variable to another library's copy.
bool isInterposable(const llvm::GlobalVariable &Variable);

/// The flag that says whether C++ has initialised \p Variable, if it has one.
llvm::GlobalVariable *findGuard(llvm::GlobalVariable &Variable);

/// Adds a constructor and a destructor that take the place of all others, and
/// run them only in the first image to set the returned flag. Returns null if
/// there are none.
llvm::GlobalVariable *constructOnce(llvm::Module &M);

} // namespace offload::link

#endif
