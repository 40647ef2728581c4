//===- Sources.h - The files that a pass has read ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_SOURCES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_SOURCES_H

#include "Mend.h"

#include "clang/Basic/SourceManager.h"

namespace offload::frontend {

/// Each file once, in the order of inclusion. The predefined macros and those
/// of the command line are a file too.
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

} // namespace offload::frontend

#endif
