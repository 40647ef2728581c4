//===- OffloadError.h - Errors with an API code -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OFFLOADERROR_H
#define OFFLOAD_OFFLOADERROR_H

#include "llvm/Support/Error.h"

#include <OffloadAPI.h>

#include <string>

namespace offload {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

/// What went wrong, in a form that can be kept and reported again.
struct Failure {
  ol_errc_t Code = OL_ERRC_UNKNOWN;
  std::string Text;
  /// The API has no code for this, so the error's text begins with it.
  bool DeviceLost = false;

  /// An error that is not ours gets the code \p Default.
  static Failure take(Error Err, ol_errc_t Default = OL_ERRC_UNKNOWN);
  Error toError() const;
};

Error makeError(ol_errc_t Code, const Twine &Text);

/// For a hook of a feature that the device lacks. Callers ask for the feature
/// first, and then can say more.
inline Error makeLackError() {
  return makeError(OL_ERRC_UNSUPPORTED, "the device lacks this feature");
}

/// Puts "Context: " before the text of \p Err, which must be a failure.
Error addContext(const Twine &Context, Error Err,
                 ol_errc_t Default = OL_ERRC_UNKNOWN);

/// For failures that no call is left to return: prints them to stderr.
void warnOnError(Error Err);

std::string formatAddress(const void *Ptr);

} // namespace offload

#endif
