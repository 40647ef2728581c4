//===- Errors.h - Failures, their codes and their texts ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_ERRORS_H
#define OFFLOAD_ADAPTERS_UR_ERRORS_H

#include "support/CodedError.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <offload/OffloadExtensions.h>
#include <ur_api.h>

namespace adapter {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;
using offload::makeError;

Error makeUnknownKeyError(unsigned Key);

/// Converts an error of liboffload, choosing the closest UR code.
Error translate(const ol_error_struct_t &Failure);
inline Error check(ol_result_t Result) {
  return Result ? translate(*Result) : Error::success();
}
/// Converts an error of liboffload to one with \p Code. A lost device and a
/// lack of memory keep their own codes.
Error check(ol_result_t Result, ur_result_t Code);

/// Makes \p Text this thread's last error, and logs it.
ur_result_t report(StringRef Function, ur_result_t Code, StringRef Text);
ur_result_t report(StringRef Function, Error Err);

/// Sends a warning to the client's logger. The SYCL runtime prints it on
/// stderr.
void warn(const Twine &Text);

} // namespace adapter

#endif
