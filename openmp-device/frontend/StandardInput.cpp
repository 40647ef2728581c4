//===- StandardInput.cpp - Source text that can be read only once ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// If the source comes from the standard input or a pipe, the host's pass uses
// it up, and the device's pass compiles an empty file. This mend hands the text
// from one to the other.
//
//===----------------------------------------------------------------------===//

#include "HostNotes.h"
#include "Sources.h"

namespace offload::frontend {
namespace {

class StandardInput final : public Mend {
public:
  explicit StandardInput(CompilerInstance &Compiler) : Mend(Compiler) {
    SourceManager &Manager = Compiler.getSourceManager();
    for (const HostNote &Note : getHostNotes(Compiler, "input"))
      Manager.setMainFileID(Manager.createFileID(
          llvm::MemoryBuffer::getMemBufferCopy(Note.Value, Note.Key)));
  }

  void editModule(llvm::Module &M) override {
    SourceManager &Manager = Compiler.getSourceManager();
    FileID Main = Manager.getMainFileID();
    OptionalFileEntryRef File = Manager.getFileEntryRefForID(Main);
    if (!OnDevice && (Compiler.getFrontendOpts().Inputs[0].getFile() == "-" ||
                      (File && File->isNamedPipe())))
      addHostNote(M, "input",
                  Manager.getBufferName(Manager.getLocForStartOfFile(Main)),
                  Manager.getBufferData(Main));
  }
};

} // namespace

std::unique_ptr<Mend> createStandardInput(CompilerInstance &Compiler) {
  return std::make_unique<StandardInput>(Compiler);
}

} // namespace offload::frontend
