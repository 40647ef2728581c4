//===- DeviceText.h - Makes -E tell of the device's text too ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_CC_DEVICETEXT_H
#define OFFLOAD_TOOLS_OFFLOAD_CC_DEVICETEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace offload::cc {

/// Runs a command that writes the host's preprocessed text to \p Output, and
/// returns its status. Appends line markers with the files that the device's
/// pass reads and a hash of its text: ccache takes the output of -E for all
/// that an object depends on.
llvm::Expected<int> preprocess(llvm::StringRef Clang,
                               llvm::ArrayRef<std::string> Arguments,
                               llvm::StringRef Output);

} // namespace offload::cc

#endif
