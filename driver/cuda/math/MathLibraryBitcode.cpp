//===- MathLibraryBitcode.cpp - The compiled mathematics ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MathLibraryBitcode.h"

#include "MathLibrary.h"

llvm::StringRef zep::cuda::getMathLibraryBitcode() {
  return {reinterpret_cast<const char *>(MathLibrary), sizeof(MathLibrary)};
}
