//===- PrecompiledHeaders.cpp - Both passes read the header's text --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang gives the host's precompiled header to the device's pass too, which
// refuses it. The other mends would not see its declarations either. So this
// mend keeps clang from loading it. The predefined text already has an #include
// of the header itself, which loading would have removed.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FileSystem.h"

namespace offload::frontend {

std::unique_ptr<Mend> createPrecompiledHeaders(CompilerInstance &Compiler) {
  PreprocessorOptions &Options = Compiler.getPreprocessorOpts();
  if (std::exchange(Options.ImplicitPCHInclude, "").empty())
    return std::make_unique<Mend>(Compiler);
  // CMake names the header with -include too, but it must be read only once.
  Preprocessor &Reader = Compiler.getPreprocessor();
  std::pair<StringRef, StringRef> Around =
      StringRef(Reader.getPredefines()).split("\n#include \"");
  std::pair<StringRef, StringRef> First = Around.second.split("\"\n");
  if (llvm::any_of(Options.Includes, [&](StringRef Path) {
        return llvm::sys::fs::equivalent(Path, First.first);
      }))
    Reader.setPredefines((Around.first + "\n" + First.second).str());
  return std::make_unique<Mend>(Compiler);
}

} // namespace offload::frontend
