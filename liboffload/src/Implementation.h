//===- Implementation.h - For implementing API functions --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The API function F is implemented by `Error offload::FImpl(...)`, which this
// header declares from F's entry in the table (API/Table.td). It has F's
// parameters, except that a handle has become a Live<T>. When it runs, the
// library is initialised and the checks that the table asks for have passed.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_IMPLEMENTATION_H
#define OFFLOAD_IMPLEMENTATION_H

#include "Results.h"
#include "Runtime.h"

namespace offload {

/// The object behind a handle. It stays alive for as long as this exists, even
/// if another thread destroys the handle.
template <typename T> struct Live : HandleTable<T>::Ref {
  typename T::Handle Handle = nullptr;
};

/// Looks up \p Handle. \p Name, a literal or a Twine, is what an error calls
/// it.
template <typename T>
[[gnu::always_inline]] Error resolve(Live<T> &Into, typename T::Handle Handle,
                                     auto Name) {
  Into = {Handles<T>.find(Handle), Handle};
  return Into ? Error::success()
              : makeHandleError(T::StaleCode, Name, Handle, T::Noun);
}

/// Makes a T from \p Values, and stores its new handle in \p Out.
template <typename T, typename... Args>
Error publish(typename T::Handle *Out, Args &&...Values) {
  typename T::Handle New = Handles<T>.emplace(std::forward<Args>(Values)...);
  if (!New)
    return makeError(OL_ERRC_OUT_OF_RESOURCES,
                     "there are already " + Twine(HandleTable<T>::Capacity) +
                         " live " + T::Noun + "s, which is the limit");
  *Out = New;
  return Error::success();
}

/// The error for a handle that another thread destroyed during the call.
template <typename T> Error makeStaleError(Live<T> &Object) {
  return makeHandleError(T::StaleCode, "the handle", Object.Handle, T::Noun);
}

/// Makes \p Object's handle stale. Fails if another thread just did so.
template <typename T> Error retire(Live<T> &Object) {
  return Object.retire() ? Error::success() : makeStaleError(Object);
}

inline StringRef toBytes(const void *Data, size_t Size) {
  return {static_cast<const char *>(Data), Size};
}

/// Copies \p Value to \p Out, but no more than Out->StructSize bytes, as the
/// caller may have been compiled with an older and shorter struct.
template <typename T> Error writeStruct(T *Out, T Value) {
  if (Out->StructSize <= sizeof(size_t))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "StructSize must be set to the size of the struct");
  Value.StructSize = Out->StructSize;
  std::memcpy(Out, &Value, std::min(Out->StructSize, sizeof(T)));
  return Error::success();
}

// These are hidden, so that a missing definition fails the link.
#pragma GCC visibility push(hidden)
#include "Implementations.inc"
#pragma GCC visibility pop

} // namespace offload

#endif
