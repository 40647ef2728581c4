//===- Options.h - Build options --------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_PROGRAM_OPTIONS_H
#define ZEP_COMPILER_PROGRAM_OPTIONS_H

#include "ProgramInfo.h"

#include "llvm/Support/Error.h"

namespace zep::compiler {

/// Parses the build options of zeModuleCreate. An unknown option gets a warning
/// in \p Log. Options that are known to tune Intel's compiler or an OpenCL C
/// front end are ignored silently.
llvm::Expected<BuildOptions> parseBuildOptions(llvm::StringRef Text,
                                               std::string &Log);

} // namespace zep::compiler

#endif
