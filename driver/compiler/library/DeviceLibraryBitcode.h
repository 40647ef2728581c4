//===- DeviceLibraryBitcode.h - The compiled device library -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_LIBRARY_DEVICELIBRARYBITCODE_H
#define ZEP_COMPILER_LIBRARY_DEVICELIBRARYBITCODE_H

#include "llvm/ADT/StringRef.h"

namespace zep::compiler {

/// Returns the bitcode that the build has made of Library.cpp.
llvm::StringRef getDeviceLibraryBitcode();

} // namespace zep::compiler

#endif
