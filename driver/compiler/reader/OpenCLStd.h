//===- OpenCLStd.h - The OpenCL.std instruction set -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function reads the Reader's current OpExtInst, or returns nullopt if it
// is of another family.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_COMPILER_OPENCLSTD_H
#define OFFLOAD_DRIVER_COMPILER_OPENCLSTD_H

#include "Reader.h"

#include <spirv/unified1/OpenCL.std.h>

namespace zep::compiler {

/// The set and the instruction's number come before its arguments.
constexpr unsigned FirstArgument = 2;

std::optional<llvm::Value *> readFloatFunction(Reader &R,
                                               OpenCLLIB::Entrypoints Which);

} // namespace zep::compiler

#endif
