//===- LinkCommand.h - What clang asks of its linker wrapper ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_LINKER_WRAPPER_LINKCOMMAND_H
#define OFFLOAD_TOOLS_LINKER_WRAPPER_LINKCOMMAND_H

#include "Workspace.h"

namespace offload::wrapper {

/// The command line of a linker wrapper, with its two parts told apart.
struct LinkCommand {
  explicit LinkCommand(llvm::ArrayRef<const char *> Arguments);

  /// Returns the file that the linker takes for \p Name, which is a path or a
  /// -l option, or an empty string.
  std::string findFile(llvm::StringRef Name, bool IsStatic) const;

  /// A word of `Host` that may name a file to link.
  struct Input {
    size_t Index;
    /// Whether -l means only archives here.
    bool IsStatic;
  };

  /// The command of the host's linker. Each -l is joined with its value.
  Words Host;
  /// The options for clang's own wrapper.
  Words ForWrapper;
  /// The options of `Host` that the device's link follows too.
  Words ForDevice;
  std::vector<Input> Inputs;
  Words LibraryFolders;
  /// The values of -rpath and -rpath-link.
  Words RunPaths;
  std::string Output = "a.out", SystemRoot;
  /// Where in `Host` more objects can go, ahead of the libraries that they
  /// need.
  size_t ObjectsIndex = 1;
  bool IsShared = false, IsVerbose = false;
  /// Whether the result is a relocatable object, or only a message.
  bool NeedsNoImage = false;
};

/// Returns the linker's command \p Host with OpenMP's libraries. Libtool leaves
/// them out, as it links libraries of C++ with -nostdlib.
Words withRuntime(Words Host);

} // namespace offload::wrapper

#endif
