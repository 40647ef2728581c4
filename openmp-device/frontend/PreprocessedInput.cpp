//===- PreprocessedInput.cpp - The output of -E as a source file ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang compiles a preprocessed file only for the host. So offload-cc passes it
// off as a source file, and names it to this plugin. This mend then keeps clang
// from defining macros and including headers for it a second time.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {

std::unique_ptr<Mend> createPreprocessedInput(CompilerInstance &Compiler) {
  FrontendOptions &Options = Compiler.getFrontendOpts();
  if (llvm::is_contained(Options.PluginArgs["offload"],
                         ("preprocessed=" + Options.Inputs[0].getFile()).str()))
    Compiler.getPreprocessor().setPredefines("");
  return std::make_unique<Mend>(Compiler);
}

} // namespace offload::frontend
