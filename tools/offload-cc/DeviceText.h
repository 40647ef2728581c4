//===- DeviceText.h - Adds the device's text to that of -E ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_CC_DEVICETEXT_H
#define OFFLOAD_TOOLS_OFFLOAD_CC_DEVICETEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace offload::cc {

/// Starts a line marker in the output of -E. The rest names a file whose text
/// may differ for the device, because it mentions a macro such as __SPIRV__.
constexpr llvm::StringLiteral DeviceDiffersMarker =
    "\n# 1 \"<tests the device: ";

/// Runs \p Command, which writes the host's preprocessed text to \p Output, and
/// returns its status. Then appends line markers that name the files which the
/// device's pass reads, and a hash of the device's text. ccache needs them, as
/// it assumes that an object depends only on the output of -E.
llvm::Expected<int> preprocess(llvm::ArrayRef<std::string> Command,
                               llvm::StringRef Output);

} // namespace offload::cc

#endif
