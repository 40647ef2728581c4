//===- Translation.h - A build's flags in clang's terms ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_CC_TRANSLATION_H
#define OFFLOAD_TOOLS_OFFLOAD_CC_TRANSLATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace offload::cc {

struct Command {
  /// The arguments for clang, without the name of the program.
  std::vector<std::string> Arguments;
  /// If the command preprocesses a file for offloading: where the text goes,
  /// with "-" for the standard output.
  std::optional<std::string> Preprocessed;
};

/// Translates the command line of offload-cc. \p Prefix is the folder that
/// holds lib/ and share/.
llvm::Expected<Command> translate(llvm::ArrayRef<const char *> Arguments,
                                  llvm::StringRef Prefix);

/// The flag at the start of a command line.
struct FlagKind {
  /// 2 if the next argument is the flag's value, or else 1.
  unsigned NumWords;
  /// Whether it turns OpenMP on or off, or chooses its targets.
  bool IsOpenMP;
};
FlagKind classifyFlag(llvm::ArrayRef<const char *> Arguments);

/// Whether the flags \p OpenMP turn offloading on. Refuses any target other
/// than SPIR-V.
llvm::Expected<bool> asksForSPIRVAlone(llvm::ArrayRef<const char *> OpenMP);

} // namespace offload::cc

#endif
