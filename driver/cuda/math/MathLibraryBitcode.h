//===- MathLibraryBitcode.h - The compiled mathematics ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CUDA_MATH_MATHLIBRARYBITCODE_H
#define ZEP_CUDA_MATH_MATHLIBRARYBITCODE_H

#include "llvm/ADT/StringRef.h"

namespace zep::cuda {

/// Returns the bitcode that the build has made of Library.cpp.
llvm::StringRef getMathLibraryBitcode();

} // namespace zep::cuda

#endif
