//===- Fork.h - Work that fork must not cut in two --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_FORK_H
#define OFFLOAD_SUPPORT_FORK_H

namespace offload {

/// While this object lives, fork() waits in all other threads. Hold one while
/// a library is loaded or a compiler runs. Both register exit handlers under a
/// lock of the C library, and a child that inherits that lock, or a library
/// that is half loaded, hangs or crashes in exit(). Objects may nest.
///
/// Only liboffload uses this class. If two shared libraries each had a copy,
/// a fork could wait for one while it kept threads out of the other. For the
/// same reason, no other fork handler of ours may take a lock in the parent.
class ForkDelay {
public:
  ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ~ForkDelay();
};

} // namespace offload

#endif
