//===- PassRunner.h - Runs pipelines of named passes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_PASSES_PASSRUNNER_H
#define OFFLOAD_SUPPORT_PASSES_PASSRUNNER_H

#include "IRDumper.h"
#include "PassLibrary.h"

namespace llvm {
class PassInstrumentationCallbacks;
class TargetMachine;
} // namespace llvm

namespace offload::passes {

/// Runs the pipelines of one job, such as a link or the build of a module.
/// It changes no process-wide state, so runners on different threads are
/// independent. One runner is for one thread.
class PassRunner {
public:
  /// \p Job names the folder of the IR dumps. The runner knows LLVM's passes
  /// and those of \p Libraries. The libraries and \p Target must outlive it.
  PassRunner(llvm::StringRef Job, llvm::ArrayRef<const PassLibrary *> Libraries,
             llvm::TargetMachine *Target = nullptr);

  /// Runs \p Pipeline, which is written as for `opt -passes`. Its top level may
  /// mix passes of all kinds, and names of pipelines. Each element of the top
  /// level is a *step*, after which the IR is dumped if it has changed.
  ///
  /// Stops after the first step that returns or diagnoses an error, and returns
  /// that step's errors. Warnings go to the context's own handler.
  llvm::Error run(llvm::Module &M, llvm::StringRef Pipeline);

  /// Prints the name and help of each pass and pipeline of the libraries.
  void printPasses(llvm::raw_ostream &OS) const;

  /// Lets offload-opt add LLVM's `-print-after` and its kin to each run.
  std::function<void(llvm::PassInstrumentationCallbacks &,
                     llvm::ModuleAnalysisManager &)>
      Instrument;

private:
  /// The row for \p Element, which may end in `<parameters>`, or null.
  const PassInfo *find(llvm::StringRef Element,
                       llvm::StringRef &Parameters) const;
  /// Splits \p Pipeline into steps, and expands the names of pipelines.
  void appendSteps(llvm::StringRef Pipeline,
                   llvm::SmallVectorImpl<llvm::StringRef> &Steps) const;
  void registerPasses(llvm::PassBuilder &Builder) const;

  llvm::SmallVector<const PassLibrary *> Libraries;
  llvm::TargetMachine *Target;
  IRDumper Dumper;
};

} // namespace offload::passes

#endif
