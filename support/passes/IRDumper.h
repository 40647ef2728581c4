//===- IRDumper.h - Writes the IR between passes to files -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_PASSES_IRDUMPER_H
#define OFFLOAD_SUPPORT_PASSES_IRDUMPER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace offload::passes {

/// Implements OFFLOAD_DUMP_IR=<folder>. The dumps of one job go to a new folder
/// `<folder>/<job>-<process>-<random>`, as `000-input.ll`, `001-<pass>.ll` and
/// so on. Each begins with the offload-opt command that goes on from it.
class IRDumper {
public:
  IRDumper(llvm::StringRef Job, const llvm::TargetMachine *Target);

  /// Whether the setting is set. A cache of compiled code should then miss.
  static bool isEnabled();

  /// Writes \p M, the result of \p Step, unless the last dump is the same.
  /// \p Remaining are the steps of the pipeline that have yet to run.
  llvm::Error dump(const llvm::Module &M, llvm::StringRef Step,
                   llvm::ArrayRef<llvm::StringRef> Remaining);

private:
  llvm::Error createFolder();

  std::string Job;
  const llvm::TargetMachine *Target;
  /// Empty until the first dump.
  std::string Folder;
  std::string LastText;
  unsigned NumDumps = 0;
};

} // namespace offload::passes

#endif
