//===- WideTypes.cpp - __int128, wide _BitInt and long double -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For SPIR-V, clang refuses every use of a type of 128 bits, even a copy or a
// constant expression. The link step splits such values into words, and refuses
// only what is left that it cannot compute. So this mend admits the host's
// types.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

namespace offload::frontend {
namespace {

struct WideTypes final : Mend {
  explicit WideTypes(CompilerInstance &Compiler) : Mend(Compiler) {
    if (const TargetInfo *Host = Compiler.getAuxTarget(); Host && isForSPIRV())
      admitWideTypes(Compiler.getTarget(), Host->getMaxBitIntWidth());
  }
};

} // namespace

std::unique_ptr<Mend> createWideTypes(CompilerInstance &Compiler) {
  return std::make_unique<WideTypes>(Compiler);
}

} // namespace offload::frontend
