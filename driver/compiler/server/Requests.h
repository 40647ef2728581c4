//===- Requests.h - Answers the driver's requests ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_COMPILER_SERVER_REQUESTS_H
#define ZEP_COMPILER_SERVER_REQUESTS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace zep::compiler {

/// Carries out the request \p Message in the fresh \p Context, and returns the
/// reply. Protocol.h describes both.
std::string answer(llvm::StringRef Message, llvm::LLVMContext &Context);

} // namespace zep::compiler

#endif
