//===- Error.h - Errors that carry a Level Zero result ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_BACKEND_ERROR_H
#define ZEP_BACKEND_ERROR_H

#include "support/CodedError.h"
#include "support/LevelZero.h"

namespace zep {

using llvm::Error;
using llvm::Expected;
using offload::makeError;

/// A failure, with the result that the API call is to return. Any other kind of
/// llvm::Error reaches the client as ZE_RESULT_ERROR_UNKNOWN.
using ResultError = offload::CodedError<ze_result_t>;

} // namespace zep

#endif
