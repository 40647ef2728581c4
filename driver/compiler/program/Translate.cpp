//===- Translate.cpp - Makes a program from SPIR-V ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Options.h"
#include "Programs.h"
#include "Reader.h"
#include "Symbols.h"

#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace zep::compiler {

Expected<std::unique_ptr<Module>> readSPIRV(StringRef SPIRV,
                                            const BuildOptions &Options,
                                            LLVMContext &Context,
                                            bool &UsesFP64) {
  Expected<SPIRVBinary> Binary =
      SPIRVBinary::parse(arrayRefFromStringRef(SPIRV));
  if (!Binary)
    return Binary.takeError();
  auto M = std::make_unique<Module>("program", Context);
  M->setDataLayout(NeutralDataLayout);
  Reader Source(*M, Options);
  if (Error E = Source.read(*Binary))
    return E;
  UsesFP64 = Source.usesFP64();
  // The reader leaves it to LLVM to check, for example, that definitions
  // dominate their uses.
  std::string Faults;
  if (raw_string_ostream Stream(Faults); verifyModule(*M, &Stream))
    return createStringError("invalid SPIR-V: " +
                             StringRef(Faults).split('\n').first);
  return M;
}

Expected<Program> translate(StringRef SPIRV, StringRef OptionText,
                            LLVMContext &Context, std::string &Log) {
  Expected<BuildOptions> Options = parseBuildOptions(OptionText, Log);
  if (!Options)
    return Options.takeError();
  bool UsesFP64 = false;
  auto M = readSPIRV(SPIRV, *Options, Context, UsesFP64);
  if (!M)
    return M.takeError();
  return makeProgram(**M, "translate", "complete-module", *Options, UsesFP64);
}

} // namespace zep::compiler
