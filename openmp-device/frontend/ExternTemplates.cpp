//===- ExternTemplates.cpp - Templates that libstdc++ keeps to itself -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libstdc++ declares its strings and allocators of characters as `extern
// template`, and has their code in its shared library, where the device cannot
// reach it. This mend turns those declarations off, so that the device's pass
// instantiates what it uses. Streams stay as they are, because the device has
// none and they take long to instantiate.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

/// Sets libstdc++'s switch to 0 while one of the two headers is read.
class ExternTemplateSwitch final : public PPCallbacks {
public:
  explicit ExternTemplateSwitch(Preprocessor &Macros)
      : Macros(Macros),
        Switch(Macros.getIdentifierInfo("_GLIBCXX_EXTERN_TEMPLATE")) {}

  void LexedFileChanged(FileID Next, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID Previous,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::ExitFile) {
      if (Saved && Previous == Header)
        Macros.appendDefMacroDirective(Switch, std::exchange(Saved, nullptr));
      return;
    }
    OptionalFileEntryRef File =
        Macros.getSourceManager().getFileEntryRefForID(Next);
    if (Saved || !File || !Macros.getMacroInfo(Switch) ||
        (!File->getName().ends_with("/bits/allocator.h") &&
         !File->getName().ends_with("/bits/basic_string.tcc")))
      return;
    Header = Next;
    Saved = Macros.getMacroInfo(Switch);
    Token Zero;
    Zero.startToken();
    Zero.setKind(tok::numeric_constant);
    Macros.CreateString("0", Zero);
    MacroInfo *Off = Macros.AllocateMacroInfo(Zero.getLocation());
    Off->setTokens(Zero, Macros.getPreprocessorAllocator());
    Off->setDefinitionEndLoc(Zero.getLocation());
    Macros.appendDefMacroDirective(Switch, Off);
  }

private:
  Preprocessor &Macros;
  IdentifierInfo *Switch;
  /// While the switch is off: the header, and the switch's own definition.
  FileID Header;
  MacroInfo *Saved = nullptr;
};

struct ExternTemplates final : Mend {
  explicit ExternTemplates(CompilerInstance &Compiler) : Mend(Compiler) {
    Preprocessor &Macros = Compiler.getPreprocessor();
    if (isForSPIRV())
      Macros.addPPCallbacks(std::make_unique<ExternTemplateSwitch>(Macros));
  }
};

} // namespace

std::unique_ptr<Mend> createExternTemplates(CompilerInstance &Compiler) {
  return std::make_unique<ExternTemplates>(Compiler);
}

} // namespace offload::frontend
