//===- Info.h - Answers to the olGet*Info queries ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each query is a pair of API functions, of which one gives the answer and the
// other its size. Both call one function that returns an InfoValue.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_INFO_H
#define OFFLOAD_INFO_H

#include "Implementation.h"

namespace offload {

/// The bytes that answer a query.
struct InfoValue {
  template <typename T> static InfoValue of(const T &Value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
    return {{reinterpret_cast<const char *>(&Value), sizeof(T)}};
  }
  template <typename T> static Expected<InfoValue> from(Expected<T> Answer) {
    if (!Answer)
      return Answer.takeError();
    return of(*Answer);
  }
  static InfoValue ofText(StringRef Text) { return {Text.str() + '\0'}; }

  std::string Bytes;
};

template <typename Key> Error makeUnknownKeyError(Key Name) {
  return makeError(OL_ERRC_INVALID_ENUMERATION,
                   "PropName " + Twine(unsigned(Name)) + " is not a known key");
}

/// Copies \p Answer to the \p Size bytes at \p Value, if it fits.
inline Error writeInfo(Expected<InfoValue> Answer, size_t Size, void *Value) {
  if (!Answer)
    return Answer.takeError();
  if (Size < Answer->Bytes.size())
    return makeError(OL_ERRC_INVALID_SIZE,
                     "the value takes " + Twine(Answer->Bytes.size()) +
                         " bytes, but PropSize is " + Twine(Size));
  llvm::copy(Answer->Bytes, static_cast<char *>(Value));
  return Error::success();
}

inline Error writeInfoSize(Expected<InfoValue> Answer, size_t *Size) {
  if (Answer)
    *Size = Answer->Bytes.size();
  return Answer.takeError();
}

} // namespace offload

#endif
