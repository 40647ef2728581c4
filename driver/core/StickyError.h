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
    Failure Taken;
    llvm::handleAllErrors(
        std::move(Err), [&](const ResultError &E) { Taken = {E.Code, E.Text}; },
        [&](const llvm::ErrorInfoBase &E) { Taken.Text = E.message(); });
    if (!First)
      First = std::move(Taken);
  }
  void clear() { First.reset(); }

  explicit operator bool() const { return First.has_value(); }
  /// Returns a copy of the stored error, or success.
  Error error() const {
    return First ? makeError(First->Code, First->Text) : Error::success();
  }

private:
  struct Failure {
    ze_result_t Code = ZE_RESULT_ERROR_UNKNOWN;
    std::string Text;
  };
  std::optional<Failure> First;
};

} // namespace zep

#endif
