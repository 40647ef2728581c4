//===- HostOnlyFiles.cpp - Files without device constructs ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's pass parses every file, and fails on much that the host can
// compile. A build system's probe would take that failure for the host's
// answer. So if the host's pass finds nothing for a device, this mend gives the
// device's pass an empty file.
//
//===----------------------------------------------------------------------===//

#include "EntryTable.h"
#include "HostNotes.h"
#include "Sources.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

/// Notices directives in text that the host's preprocessor skips.
struct SkippedTextWatcher final : PPCallbacks {
  SkippedTextWatcher(const SourceManager &Manager, bool &Found)
      : Manager(Manager), Found(Found) {}

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (Found || Manager.isInSystemHeader(Range.getBegin()))
      return;
    const char *Begin = Manager.getCharacterData(Range.getBegin());
    StringRef Text(Begin, Manager.getCharacterData(Range.getEnd()) - Begin);
    Found = Text.contains("omp") && Text.contains("declare") &&
            Text.contains("target");
  }

  const SourceManager &Manager;
  bool &Found;
};

class HostOnlyFiles final : public Mend {
public:
  explicit HostOnlyFiles(CompilerInstance &Compiler) : Mend(Compiler) {
    SourceManager &Manager = Compiler.getSourceManager();
    if (!OnDevice)
      Compiler.getPreprocessor().addPPCallbacks(
          std::make_unique<SkippedTextWatcher>(Manager, NeedsDevice));
    if (getHostNotes(Compiler, "host-only").empty())
      return;
    Manager.setMainFileID(Manager.createFileID(llvm::MemoryBuffer::getMemBuffer(
        "", Compiler.getFrontendOpts().Inputs[0].getFile())));
    Compiler.getPreprocessor().setPredefines("");
    // C forbids an empty file.
    Compiler.getDiagnostics().setSuppressAllDiagnostics(true);
  }

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    // A data construct may map an object whose virtual table the device needs.
    NeedsDevice |= isOpenMPTargetExecutionDirective(D.getDirectiveKind()) ||
                   isOpenMPTargetDataManagementDirective(D.getDirectiveKind());
  }

  /// The directives in clang's own wrappers of the C headers do not count.
  void visitDeclareTarget(const Decl &, SourceLocation Directive) override {
    PresumedLoc Where = Context.getSourceManager().getPresumedLoc(Directive);
    NeedsDevice |=
        Where.isInvalid() ||
        !StringRef(Where.getFilename()).contains("/llvm_libc_wrappers/");
  }

  void editModule(llvm::Module &M) override {
    // The hooks do not see declarations from a module.
    if (OnDevice || NeedsDevice || M.getNamedMetadata(EntryTable) ||
        Compiler.getPreprocessor().getExternalSource())
      return;
    // A file that tests __SPIRV__ may have directives that only the device
    // sees.
    for (const SrcMgr::FileInfo *Source :
         getSources(Compiler.getSourceManager()))
      if (!isSystem(Source->getFileCharacteristic()) &&
          getText(*Source).contains("__SPIR"))
        return;
    addHostNote(M, "host-only", "");
  }

private:
  bool NeedsDevice = false;
};

} // namespace

std::unique_ptr<Mend> createHostOnlyFiles(CompilerInstance &Compiler) {
  return std::make_unique<HostOnlyFiles>(Compiler);
}

} // namespace offload::frontend
