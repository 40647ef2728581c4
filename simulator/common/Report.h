//===- Report.h - What the simulator tells the user -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All functions are thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SIMULATOR_REPORT_H
#define OFFLOAD_SIMULATOR_REPORT_H

#include "llvm/ADT/Twine.h"

namespace offload::simulator {

/// Prints one line on stderr.
void say(const llvm::Twine &Text);

/// Prints the text, and ends the process with offload-run's status for its own
/// failures.
[[noreturn]] void stop(const llvm::Twine &Text);

/// Stops at something that a real GPU might do, but this one cannot.
[[noreturn]] void stopAtUnknown(const llvm::Twine &What);

/// The part, and the versions of Intel's driver and compiler.
std::string describeSetup();

/// Records that the code of kernel \p Name lies at a GPU address.
void nameKernel(uint64_t Address, uint64_t Size, llvm::StringRef Name);

/// The name of the kernel whose code has \p Address.
std::string getKernelName(uint64_t Address);

/// The work of kernels. An instruction or barrier counts once for a hardware
/// thread, however many of its lanes take part.
struct Counts {
  uint64_t Launches, Threads, Instructions, Barriers;
};

/// Adds to the summary.
void countKernel(llvm::StringRef Name, unsigned Lanes, const Counts &Done);

void printSummary();

} // namespace offload::simulator

#endif
