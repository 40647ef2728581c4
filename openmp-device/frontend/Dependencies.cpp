//===- Dependencies.cpp - -MD lists the headers of both passes ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Both passes write the same dependency file, and the device's comes last. A
// change to a header that only the host includes would rebuild nothing. This
// mend adds the host's headers to the device's list.
//
//===----------------------------------------------------------------------===//

#include "HostNotes.h"
#include "Sources.h"

#include "clang/Lex/Preprocessor.h"

namespace offload::frontend {
namespace {

class Dependencies final : public Mend {
public:
  using Mend::Mend;

  void finish() override {
    // The writer of the dependency file lists whatever __has_include finds.
    PPCallbacks *Listeners = Compiler.getPreprocessor().getPPCallbacks();
    for (const HostNote &Note : getHostNotes(Compiler, "files"))
      if (Listeners)
        Listeners->HasInclude(
            {}, Note.Key, false,
            Compiler.getFileManager().getOptionalFileRef(Note.Key),
            Note.Value == "system" ? SrcMgr::C_System : SrcMgr::C_User);
  }

  void editModule(llvm::Module &M) override {
    if (OnDevice || Compiler.getDependencyOutputOpts().OutputFile.empty())
      return;
    for (const SrcMgr::FileInfo *Source :
         getSources(Compiler.getSourceManager()))
      if (Source->getContentCache().OrigEntry)
        addHostNote(M, "files", Source->getName(),
                    isSystem(Source->getFileCharacteristic()) ? "system" : "");
  }
};

} // namespace

std::unique_ptr<Mend> createDependencies(CompilerInstance &Compiler) {
  return std::make_unique<Dependencies>(Compiler);
}

} // namespace offload::frontend
