//===- Files.cpp - Files in the user's process ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "support/Files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offload {

std::string findUserCacheFolder() {
  if (StringRef Folder = getenv("XDG_CACHE_HOME"); Folder.starts_with("/"))
    return Folder.str();
  SmallString<128> Home;
  if (!sys::path::home_directory(Home) || !Home.starts_with("/"))
    return "";
  return (Home + "/.cache").str();
}

FileSizeSignalGuard::FileSizeSignalGuard() {
  sigemptyset(&Signal);
  sigaddset(&Signal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &Signal, &OldMask);
  sigpending(&WerePending);
}

FileSizeSignalGuard::~FileSizeSignalGuard() {
  // Discard the signal that our writes raised, but not one of the program's.
  if (timespec NoWait{}; !sigismember(&WerePending, SIGXFSZ))
    sigtimedwait(&Signal, nullptr, &NoWait);
  pthread_sigmask(SIG_SETMASK, &OldMask, nullptr);
}

} // namespace offload
