//===- Translation.h - A build's flags in clang's terms ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_CC_TRANSLATION_H
#define OFFLOAD_TOOLS_OFFLOAD_CC_TRANSLATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offload::cc {

/// The arguments for clang. \p Prefix is the folder that holds lib/ and share/.
llvm::Expected<std::vector<std::string>>
translate(llvm::ArrayRef<const char *> Arguments, llvm::StringRef Prefix);

} // namespace offload::cc

#endif
