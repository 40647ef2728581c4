//===- Directives.h - Reads a directive in its source -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_HLFIR_DIRECTIVES_H
#define OFFLOAD_OPENMP_DEVICE_HLFIR_DIRECTIVES_H

#include "HLFIR.h"

#include "llvm/Support/MemoryBuffer.h"

namespace offload::hlfir {

/// Finds the text of directives, for what leaves no trace in HLFIR.
class DirectiveReader {
public:
  /// The directive of \p Construct in lower case, without sentinels, blanks and
  /// comments. Macros are not expanded. Empty if the file cannot be read, as
  /// after a `#line` that names one that does not exist.
  std::string read(const Operation &Construct);

private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> Text;
    llvm::SmallVector<StringRef, 0> Lines;
  };
  llvm::StringMap<File> Files;
};

} // namespace offload::hlfir

#endif
