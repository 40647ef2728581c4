//===- LibraryABI.h - Device code of shared libraries -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A shared library *exports* its device functions and variables as bitcode. A
// link that uses them *imports* a copy into its own image. The library's
// *identity*, a hash of that bitcode, lets libomptarget give all copies the
// same variables, and notice a library that has changed since.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_LIBRARYABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_LIBRARYABI_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace ompabi {

/// An identity is written as this many hexadecimal digits.
constexpr size_t IdentityLength = 16;

/// The section of a shared library with its identity, followed by the bitcode.
constexpr llvm::StringLiteral ExportSection = ".offload.exports";

/// The flag of the offload entry whose name is the library's identity.
constexpr uint32_t IdentityEntryFlag = 1U << 30;

/// A variable of an image. For each library that the image has imported from,
/// it holds the identity, the file's name and a null.
constexpr char ImportsName[] = "__omp_imported_libraries";

/// The name of a library's variable continues with this and the identity.
constexpr llvm::StringLiteral IdentityMark = ".lib";

/// Splits \p Symbol into its name within its library and that library's
/// identity, which is empty if the symbol has none.
inline std::pair<llvm::StringRef, llvm::StringRef>
splitIdentity(llvm::StringRef Symbol) {
  auto Parts = Symbol.rsplit(IdentityMark);
  return Parts.second.size() == IdentityLength &&
                 Parts.second.find_first_not_of("0123456789abcdef") ==
                     llvm::StringRef::npos
             ? Parts
             : std::pair(Symbol, llvm::StringRef());
}

} // namespace ompabi

#endif
