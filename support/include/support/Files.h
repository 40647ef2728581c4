//===- Files.h - Files in the user's process --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_FILES_H
#define OFFLOAD_SUPPORT_FILES_H

#include <csignal>
#include <string>

namespace offload {

/// Returns $XDG_CACHE_HOME, or else .cache in the user's home folder, or else
/// an empty string. As the XDG specification asks, a variable that is empty or
/// holds a relative path counts as unset.
std::string findUserCacheFolder();

/// While this object lives, a write of the calling thread beyond RLIMIT_FSIZE
/// only fails with EFBIG. Otherwise SIGXFSZ would end the program.
class FileSizeSignalGuard {
public:
  FileSizeSignalGuard();
  FileSizeSignalGuard(const FileSizeSignalGuard &) = delete;
  ~FileSizeSignalGuard();

private:
  sigset_t Signal, OldMask, WerePending;
};

} // namespace offload

#endif
