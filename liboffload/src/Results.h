//===- Results.h - Errors as the API returns them ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RESULTS_H
#define OFFLOAD_RESULTS_H

#include "OffloadError.h"

namespace offload {

/// Callers never free a result, so it lasts as long as the process. Storage is
/// bounded: after some megabytes of distinct errors, a result's text may give
/// way to that of a much later error with the same code. Thread-safe.
ol_result_t makeResult(StringRef Call, Error Err);

} // namespace offload

#endif
