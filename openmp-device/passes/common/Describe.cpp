//===- Describe.cpp - Names symbols in the user's terms -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::link {

std::string describe(StringRef Symbol) {
  SmallVector<StringRef> Parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(Symbol, &Parts))
    return ("the target region at line " + Parts[2] + " of '" +
            demangle(Parts[1]) + "'")
        .str();
  return "'" + demangle(Symbol) + "'";
}

} // namespace offload::link
