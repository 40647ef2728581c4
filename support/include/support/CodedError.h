//===- CodedError.h - Errors that carry an API's result code ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each library passes failures up as llvm::Error, and its entry points turn
// them into the result codes of a C API. CodeT is that API's enumeration, such
// as ol_errc_t, ze_result_t or ur_result_t.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_CODEDERROR_H
#define OFFLOAD_SUPPORT_CODEDERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <string>
#include <type_traits>

namespace offload {

/// The payload of an llvm::Error that has a result code.
template <typename CodeT>
class CodedError : public llvm::ErrorInfo<CodedError<CodeT>> {
  static_assert(std::is_enum_v<CodeT>, "a result code is an enumerator");

public:
  static inline char ID;

  CodedError(CodeT Code, std::string Text)
      : Code(Code), Text(std::move(Text)) {}

  void log(llvm::raw_ostream &OS) const override { OS << Text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  CodeT Code;
  std::string Text;
};

/// \p Text names the cause. The entry point adds the name of the API function.
template <typename CodeT>
[[gnu::cold, gnu::noinline]] llvm::Error makeError(CodeT Code,
                                                   const llvm::Twine &Text) {
  return llvm::make_error<CodedError<CodeT>>(Code, Text.str());
}

/// An error without a code, for a library that only prints its failures.
inline llvm::Error makeError(const llvm::Twine &Text) {
  return llvm::createStringError(Text);
}

/// The code and text of an error as a plain value. Unlike an llvm::Error, it
/// can be copied, inspected and reported more than once.
template <typename CodeT> struct CodedFailure {
  CodeT Code;
  std::string Text;

  /// Consumes \p Err. An error that has no CodeT gets the code \p Default.
  static CodedFailure take(llvm::Error Err, CodeT Default) {
    assert(Err && "success is not a failure");
    CodedFailure Result{Default, {}};
    llvm::handleAllErrors(
        std::move(Err),
        [&](CodedError<CodeT> &E) { Result = {E.Code, std::move(E.Text)}; },
        [&](const llvm::ErrorInfoBase &E) { Result = {Default, E.message()}; });
    return Result;
  }

  llvm::Error toError() const { return makeError(Code, Text); }
};

} // namespace offload

#endif
