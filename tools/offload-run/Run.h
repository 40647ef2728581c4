//===- Run.h - The steps of offload-run -------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each step changes this process's environment. The program then takes the
// process over, so its signals and its exit status are its own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUN_H
#define OFFLOAD_RUN_H

#include "support/Settings.h"

#include "llvm/Support/Error.h"

#include <cstdlib>

namespace offload::run {

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

/// A process's place in a parallel job.
struct Rank {
  /// Returns nothing if no known launcher started this process.
  static Expected<std::optional<Rank>> find();
  static std::string listVariables();

  unsigned OnNode, InJob;
  bool HasPeers;
};

/// Makes \p Program and its children load the libraries in \p Folder.
Error useLibraries(StringRef Folder, StringRef Program, bool Preload);

/// Adds to LD_PRELOAD. \p Program is for the message.
Error preload(const Twine &Library, StringRef Program);

/// Puts Intel's driver, over the simulated GPU \p Part, in the place of all
/// others. True if this process must start anew to run under it too.
Expected<bool> useSimulator(StringRef Folder, StringRef Program,
                            StringRef Part);

/// Empties the file, or with \p Own that rank's, as the runtime writes only to
/// an empty one. Refuses a file that holds anything but a trace.
Error useTraceFile(StringRef Given, const Rank *Own);

/// Shows the program only the devices that \p Wanted lists, or all if it is
/// empty; with \p Bound, only that rank's one of them. Fails if there is none.
Error useDevices(StringRef Wanted, const Rank *Bound);

} // namespace offload::run

#endif
