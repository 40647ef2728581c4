//===- OffloadError.cpp - Errors with an API code -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OffloadError.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace offload {
namespace {

struct DeviceLostError : ErrorInfo<DeviceLostError, CodedError<ol_errc_t>> {
  using ErrorInfo::ErrorInfo;
  static inline char ID;
};

} // namespace

Failure Failure::take(Error Err, ol_errc_t Default) {
  bool DeviceLost = Err.isA<DeviceLostError>();
  auto [Code, Text] = CodedFailure::take(std::move(Err), Default);
  return {Code, std::move(Text), DeviceLost};
}

Error Failure::toError() const {
  return DeviceLost ? make_error<DeviceLostError>(Code, Text)
                    : CodedFailure::toError();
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
