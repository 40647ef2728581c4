//===- Prototypes.cpp - C functions without prototypes --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's pass refuses `void f();` anywhere in a file, because SPIR-V's
// calling convention has no variable arguments. The link step gives every call
// the parameters of its callee, so this mend turns the error off.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Basic/DiagnosticSema.h"

namespace offload::frontend {
namespace {

struct Prototypes final : Mend {
  explicit Prototypes(CompilerInstance &Compiler) : Mend(Compiler) {
    if (isForSPIRV())
      Compiler.getDiagnostics().setSeverity(diag::err_cconv_knr,
                                            diag::Severity::Ignored, {});
  }
};

} // namespace

std::unique_ptr<Mend> createPrototypes(CompilerInstance &Compiler) {
  return std::make_unique<Prototypes>(Compiler);
}

} // namespace offload::frontend
