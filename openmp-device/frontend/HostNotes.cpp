//===- HostNotes.cpp - What the host's pass tells the device's ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostNotes.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

namespace offload::frontend {
namespace {

constexpr llvm::StringLiteral NotesName = "offload.notes";
using NotesByTopic = llvm::StringMap<std::vector<HostNote>>;

/// Returns no notes if the file cannot be read, which clang reports itself.
NotesByTopic readNotes(StringRef Path) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Failure;
  std::unique_ptr<llvm::Module> Host =
      Path.empty() ? nullptr : getLazyIRFileModule(Path, Failure, Context);
  llvm::NamedMDNode *Rows = Host ? Host->getNamedMetadata(NotesName) : nullptr;
  NotesByTopic All;
  if (!Rows)
    return All;
  for (llvm::MDNode *Row : Rows->operands()) {
    assert(Row->getNumOperands() == 3 && "a topic, a key and a value");
    auto Text = [&](unsigned Column) {
      return cast<llvm::MDString>(Row->getOperand(Column))->getString().str();
    };
    All[Text(0)].push_back({Text(1), Text(2)});
  }
  return All;
}

} // namespace

void addHostNote(llvm::Module &Host, StringRef Topic, StringRef Key,
                 StringRef Value) {
  SmallVector<llvm::Metadata *> Row;
  for (StringRef Text : {Topic, Key, Value})
    Row.push_back(llvm::MDString::get(Host.getContext(), Text));
  Host.getOrInsertNamedMetadata(NotesName)->addOperand(
      llvm::MDNode::get(Host.getContext(), Row));
}

ArrayRef<HostNote> getHostNotes(CompilerInstance &Compiler, StringRef Topic) {
  static llvm::StringMap<NotesByTopic> Files;
  const std::string &Path = Compiler.getLangOpts().OMPHostIRFile;
  auto [File, IsNew] = Files.try_emplace(Path);
  if (IsNew)
    File->second = readNotes(Path);
  return File->second[Topic];
}

} // namespace offload::frontend
