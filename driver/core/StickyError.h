//===- StickyError.h - An error that is reported many times -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_STICKYERROR_H
#define ZEP_CORE_STICKYERROR_H

#include "Error.h"

#include <optional>

namespace zep {

/// Keeps the first error of work whose caller has already returned, so that
/// every wait for that work can report it.
class StickyError {
public:
  /// Consumes \p Err, and stores it unless an earlier error is stored.
  void keep(Error Err) {
    if (!Err)
      return;
    auto Taken = Failure::take(std::move(Err), ZE_RESULT_ERROR_UNKNOWN);
    if (!First)
      First = std::move(Taken);
  }
  void clear() { First.reset(); }

  explicit operator bool() const { return First.has_value(); }
  /// Returns a copy of the stored error, or success.
  Error error() const { return First ? First->toError() : Error::success(); }

private:
  using Failure = offload::CodedFailure<ze_result_t>;
  std::optional<Failure> First;
};

} // namespace zep

#endif
