//===- CompilerClient.h - Opens the compiler library ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For the driver library: link ZePortableCompilerClient. Thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_LOADER_H
#define OFFLOAD_DRIVER_COMPILER_LOADER_H

#include "ProgramInfo.h"

#include "llvm/Support/Error.h"

namespace zep::compiler {

/// A function that the compiler library exports. The first call opens the
/// library, from the driver's own folder, for good.
llvm::Expected<void *> findEntryPoint(const char *Name);

llvm::Expected<Compiler &> getCompiler();

/// The build ids of the driver and of the compiler library, which this does not
/// load. Empty if either has none.
llvm::StringRef getBuildIds();

} // namespace zep::compiler

#endif
