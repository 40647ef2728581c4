//===- CommandLine.h - Commands of any length -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_CC_COMMANDLINE_H
#define OFFLOAD_TOOLS_OFFLOAD_CC_COMMANDLINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offload::cc {

/// Returns \p Command, or if the system would find that too long, its program
/// and a response file with its arguments. The file lives in memory, for as
/// long as this process or a program that it runs.
llvm::Expected<std::vector<std::string>>
fitCommand(llvm::ArrayRef<std::string> Command);

} // namespace offload::cc

#endif
