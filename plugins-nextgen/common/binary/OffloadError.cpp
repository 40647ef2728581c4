//===- OffloadError.cpp - Errors with an API code -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OffloadError.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace offload {
namespace {

struct OffloadError : ErrorInfo<OffloadError> {
  explicit OffloadError(Failure What) : What(std::move(What)) {}
  void log(raw_ostream &OS) const override { OS << What.Text; }
  std::error_code convertToErrorCode() const override {
    return inconvertibleErrorCode();
  }

  static inline char ID = 0;
  Failure What;
};

} // namespace

Failure Failure::take(Error Err, ol_errc_t Default) {
  Failure Result;
  handleAllErrors(
      std::move(Err), [&](OffloadError &E) { Result = std::move(E.What); },
      [&](const ErrorInfoBase &E) { Result = {Default, E.message()}; });
  return Result;
}

Error Failure::toError() const { return make_error<OffloadError>(*this); }

Error makeError(ol_errc_t Code, const Twine &Text) {
  return Failure{Code, Text.str()}.toError();
}

Error addContext(const Twine &Context, Error Err, ol_errc_t Default) {
  Failure What = Failure::take(std::move(Err), Default);
  What.Text = (Context + ": " + What.Text).str();
  return What.toError();
}

void warnOnError(Error Err) {
  if (Err)
    fprintf(stderr, "liboffload: %s\n", toString(std::move(Err)).c_str());
}

std::string formatAddress(const void *Ptr) {
  return "0x" + utohexstr(reinterpret_cast<uintptr_t>(Ptr), /*LowerCase=*/true);
}

} // namespace offload
