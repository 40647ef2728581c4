//===- Options.h - Build options --------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_COMPILER_OPTIONS_H
#define OFFLOAD_DRIVER_COMPILER_OPTIONS_H

#include "ProgramInfo.h"

#include "llvm/Support/Error.h"

namespace zep::compiler {

/// An option that means nothing here is named in a warning in \p Log, unless it
/// is one that is known to tune Intel's compiler or an OpenCL C front end.
llvm::Expected<BuildOptions> parseBuildOptions(llvm::StringRef Text,
                                               std::string &Log);

} // namespace zep::compiler

#endif
