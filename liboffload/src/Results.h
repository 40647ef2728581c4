//===- Results.h - Errors as the API returns them ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_RESULTS_H
#define OFFLOAD_RESULTS_H

#include "OffloadError.h"

namespace offload {

/// Turns \p Err into the result of the API function \p Call. Thread-safe.
///
/// Programs never free a result, so it must last as long as the process. Equal
/// errors share one result. To bound memory, once some megabytes are in use, a
/// result's text may be overwritten by a later error with the same code.
ol_result_t makeResult(StringRef Call, Error Err);
ol_result_t makeResult(const char *Call, ol_errc_t Code, const char *Text);

/// The error for the argument \p Name, a pointer that must not be null.
[[gnu::cold]] Error makeNullPointerError(const Twine &Name);
/// The error for the argument \p Name, which is null or is no live handle of
/// the kind \p Noun. The latter has the code \p StaleCode.
[[gnu::cold]] Error makeHandleError(ol_errc_t StaleCode, const Twine &Name,
                                    const void *Handle, const char *Noun);

} // namespace offload

#endif
