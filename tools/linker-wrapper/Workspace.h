//===- Workspace.h - Temporary files and child processes --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_LINKER_WRAPPER_WORKSPACE_H
#define OFFLOAD_TOOLS_LINKER_WRAPPER_WORKSPACE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <optional>
#include <string>
#include <vector>

namespace offload::wrapper {

using Words = std::vector<std::string>;

/// Owns the temporary files of one link, which a signal removes too.
class Workspace {
public:
  Workspace() = default;
  Workspace(const Workspace &) = delete;
  ~Workspace();

  /// Returns the path of a new file with \p Bytes, whose name starts like that
  /// of the file \p Like.
  llvm::Expected<std::string> write(llvm::StringRef Like,
                                    llvm::StringRef Extension,
                                    llvm::StringRef Bytes = "");
  /// Takes over files that another process has made.
  void adopt(llvm::ArrayRef<std::string> Paths);

private:
  Words Files;
};

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(const llvm::Twine &Path);

/// Returns an empty string if there is no such file.
std::string getRealPath(const llvm::Twine &Path);

/// Returns whether \p Command has succeeded. It reports its own errors.
llvm::Expected<bool>
run(llvm::ArrayRef<std::string> Command,
    llvm::ArrayRef<std::optional<llvm::StringRef>> Redirects = {});

} // namespace offload::wrapper

#endif
