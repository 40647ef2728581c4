//===- Error.h - Errors that carry a Level Zero result ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_BACKEND_ERROR_H
#define ZEP_BACKEND_ERROR_H

#include "support/LevelZero.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <string>

namespace zep {

using llvm::Error;
using llvm::Expected;

/// A failure, with the result that the API call is to return. Any other kind of
/// llvm::Error reaches the client as ZE_RESULT_ERROR_UNKNOWN.
class ResultError : public llvm::ErrorInfo<ResultError> {
public:
  static inline char ID;

  ResultError(ze_result_t Code, std::string Text)
      : Code(Code), Text(std::move(Text)) {}

  void log(llvm::raw_ostream &OS) const override { OS << Text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  ze_result_t Code;
  std::string Text;
};

/// \p Text names the cause; the entry point adds its own name.
inline Error makeError(ze_result_t Code, const llvm::Twine &Text) {
  return llvm::make_error<ResultError>(Code, Text.str());
}

} // namespace zep

#endif
