//===- OffloadError.h - Errors with an API code -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OFFLOADERROR_H
#define OFFLOAD_OFFLOADERROR_H

#include "support/CodedError.h"

#include <OffloadAPI.h>

#include <string>

namespace offload {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

/// An error as a value that can be kept and reported again.
struct Failure : private CodedFailure<ol_errc_t> {
  using CodedFailure::Code;
  using CodedFailure::Text;
  /// ol_errc_t has no code for a lost device, so liboffload begins the details
  /// of such an error with "device lost".
  bool DeviceLost;

  Failure(ol_errc_t Code = OL_ERRC_UNKNOWN, std::string Text = {},
          bool DeviceLost = false)
      : CodedFailure{Code, std::move(Text)}, DeviceLost(DeviceLost) {}

  /// Consumes \p Err. An error without an ol_errc_t gets the code \p Default.
  static Failure take(Error Err, ol_errc_t Default = OL_ERRC_UNKNOWN);
  Error toError() const;
};

/// Puts "Context: " before the text of \p Err, which must be a failure.
Error addContext(const Twine &Context, Error Err,
                 ol_errc_t Default = OL_ERRC_UNKNOWN);

/// Prints a failure that no API call is left to return to stderr.
void warnOnError(Error Err);

std::string formatAddress(const void *Ptr);

} // namespace offload

#endif
