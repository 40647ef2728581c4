//===- OpenCLStd.h - The OpenCL.std instruction set -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each function reads the Reader's current OpExtInst, or returns nullopt if it
// is of another family.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_COMPILER_READER_OPENCLSTD_H
#define ZEP_COMPILER_READER_OPENCLSTD_H

#include "Reader.h"

#include <spirv/unified1/OpenCL.std.h>

namespace zep::compiler {

/// The index of the first argument of an OpExtInst. The instruction set and the
/// instruction's number come before it.
constexpr unsigned FirstArgument = 2;

std::optional<llvm::Value *> readFloatFunction(Reader &R,
                                               OpenCLLIB::Entrypoints Which);

} // namespace zep::compiler

#endif
