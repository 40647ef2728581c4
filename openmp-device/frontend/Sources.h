//===- Sources.h - The files that a pass has read ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_SOURCES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_SOURCES_H

#include "HostNotes.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace offload::frontend {

/// Returns each file once, in the order of inclusion. One of the files holds
/// the predefined macros and the command line's.
inline SmallVector<const SrcMgr::FileInfo *>
getSources(const SourceManager &Manager) {
  SmallVector<const SrcMgr::FileInfo *> All;
  llvm::DenseSet<const SrcMgr::ContentCache *> Seen;
  for (unsigned I = 0; I < Manager.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = Manager.getLocalSLocEntry(I);
    if (Entry.isFile() && Entry.getFile().getName() != "<scratch space>" &&
        Seen.insert(&Entry.getFile().getContentCache()).second)
      All.push_back(&Entry.getFile());
  }
  return All;
}

inline StringRef getText(const SrcMgr::FileInfo &Source) {
  return Source.getContentCache().getBufferDataIfLoaded().value_or("");
}

/// Hashes the main file's name, as __FILE__ has it, and the text of all files.
inline uint64_t hashSources(CompilerInstance &Compiler) {
  SmallString<0> All(Compiler.getFrontendOpts().Inputs[0].getFile());
  Compiler.getLangOpts().remapPathPrefix(All);
  for (const SrcMgr::FileInfo *Source : getSources(Compiler.getSourceManager()))
    All += llvm::utohexstr(llvm::xxh3_64bits(getText(*Source)));
  return llvm::xxh3_64bits(All);
}

constexpr llvm::StringLiteral UnitTopic = "unit";

/// Returns a hash that identifies this translation unit, and is the same in
/// both passes. Call it only from editModule, when all files have been read.
inline uint64_t getUnitHash(CompilerInstance &Compiler) {
  ArrayRef<HostNote> Notes = getHostNotes(Compiler, UnitTopic);
  return Notes.empty() ? hashSources(Compiler) : std::stoull(Notes[0].Key);
}

} // namespace offload::frontend

#endif
