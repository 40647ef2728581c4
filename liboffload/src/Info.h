//===- Info.h - The ol*Info and ol*InfoSize pairs ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_INFO_H
#define OFFLOAD_INFO_H

#include "Entry.h"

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

/// Both entry points, from the function that answers.
template <auto Query> struct InfoCalls;
template <typename Subject, typename Key,
          Expected<InfoValue> (*Query)(Subject, Key)>
struct InfoCalls<Query> {
  static Error get(Subject Of, Key Name, size_t Size, void *Value) {
    if (Size == 0)
      return makeError(OL_ERRC_INVALID_SIZE, "PropSize is 0");
    if (!Value)
      return makeNullError(OL_ERRC_INVALID_NULL_POINTER, "PropValue");
    Expected<InfoValue> Answer = Query(Of, Name);
    if (!Answer)
      return Answer.takeError();
    if (Size < Answer->Bytes.size())
      return makeError(OL_ERRC_INVALID_SIZE,
                       "the value takes " + Twine(Answer->Bytes.size()) +
                           " bytes, but PropSize is " + Twine(Size));
    llvm::copy(Answer->Bytes, static_cast<char *>(Value));
    return Error::success();
  }

  static Error getSize(Subject Of, Key Name, NonNull<size_t *> Size) {
    Expected<InfoValue> Answer = Query(Of, Name);
    if (Answer)
      *Size = Answer->Bytes.size();
    return Answer.takeError();
  }
};

} // namespace offload

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define OFFLOAD_INFO_ENTRIES(Name, Query, Type, Subject, Key)                  \
  OFFLOAD_ENTRY(                                                               \
      Name, InfoCalls<Query>::get,                                             \
      (Type Subject, Key PropName, size_t PropSize, void *PropValue), Subject, \
      PropName, PropSize, PropValue)                                           \
  OFFLOAD_ENTRY(Name##Size, InfoCalls<Query>::getSize,                         \
                (Type Subject, Key PropName, size_t *PropSizeRet), Subject,    \
                PropName, PropSizeRet)
// NOLINTEND(bugprone-macro-parentheses)

#endif
