//===- EigenSettings.cpp - Eigen without the host's instructions ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's pass sees the macros of the host's CPU, so Eigen uses x86
// intrinsics and assembly there. Eigen's switch against vectorisation also
// changes the alignment of its types, which must match the host's. So this mend
// sets that switch at the moment when Eigen has chosen its alignments.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

class EigenWatcher final : public PPCallbacks {
public:
  explicit EigenWatcher(Preprocessor &Macros) : Macros(Macros) {}

  void MacroDefined(const Token &Name, const MacroDirective *) override {
    StringRef Defined = Name.getIdentifierInfo()->getName();
    if (Defined == "EIGEN_DEFAULT_ALIGN_BYTES")
      define("EIGEN_DONT_VECTORIZE", Name.getLocation());
    if (Defined != "EIGEN_MACROS_H")
      return;
    // Eigen's parallel products would need double to plan their work.
    for (StringRef Switch : {"EIGEN_DONT_PARALLELIZE", "EIGEN_NO_CPUID"})
      define(Switch, Name.getLocation());
    for (StringRef Assembly :
         {"EIGEN_ASM_COMMENT", "EIGEN_OPTIMIZATION_BARRIER"})
      define(Assembly, Name.getLocation(), /*TakesArgument=*/true);
  }

private:
  /// Defines the macro \p Name as empty, unless the program has defined it.
  void define(StringRef Name, SourceLocation Where,
              bool TakesArgument = false) {
    if (Macros.isMacroDefined(Name))
      return;
    MacroInfo *Empty = Macros.AllocateMacroInfo(Where);
    Empty->setDefinitionEndLoc(Where);
    if (TakesArgument) {
      Empty->setIsFunctionLike();
      Empty->setParameterList(Macros.getIdentifierInfo("X"),
                              Macros.getPreprocessorAllocator());
    }
    Macros.appendDefMacroDirective(Macros.getIdentifierInfo(Name), Empty);
  }

  Preprocessor &Macros;
};

struct EigenSettings final : Mend {
  explicit EigenSettings(CompilerInstance &Compiler) : Mend(Compiler) {
    Preprocessor &Macros = Compiler.getPreprocessor();
    if (isForSPIRV())
      Macros.addPPCallbacks(std::make_unique<EigenWatcher>(Macros));
  }
};

} // namespace

std::unique_ptr<Mend> createEigenSettings(CompilerInstance &Compiler) {
  return std::make_unique<EigenSettings>(Compiler);
}

} // namespace offload::frontend
