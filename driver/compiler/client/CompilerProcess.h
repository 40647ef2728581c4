//===- CompilerProcess.h - One running compiler -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_CLIENT_COMPILERPROCESS_H
#define ZEP_COMPILER_CLIENT_COMPILERPROCESS_H

#include "llvm/Support/Error.h"

#include <sys/types.h>

namespace zep::compiler {

/// The connection to one process that runs the compiler. The process ends as
/// soon as the connection is closed, and so also when the program ends.
///
/// The process is not a child of the program, so `wait` and SIGCHLD never
/// report it. It inherits no descriptors, signal dispositions or preloaded
/// libraries, and has a process group of its own, which a terminal's signals do
/// not reach. One object is for one thread at a time.
class CompilerProcess {
public:
  CompilerProcess() = default;
  CompilerProcess(const CompilerProcess &) = delete;
  ~CompilerProcess();

  /// Runs the compiler at \p Path. Does not wait for it to be ready.
  llvm::Error start(const std::string &Path);

  /// Whether the process is waiting for a request, as far as can be seen.
  bool isIdle() const;

  int socket() const { return Socket; }

private:
  /// False if the program has closed our descriptor, as daemons close all. Its
  /// number may by now stand for one of the program's own files.
  bool ownsSocket() const;

  int Socket = -1;
  /// The device and inode of the socket.
  std::pair<dev_t, ino_t> Identity;
};

} // namespace zep::compiler

#endif
