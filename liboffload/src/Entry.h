//===- Entry.h - What every entry point does --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An entry point is a function that returns llvm::Error. The types of its
// parameters say what is checked before it runs:
//
//   Live<T> &    a handle of a live T       Live<T> *     the same, or null
//   NonNull<P>   a pointer that is not null  anything else is passed as it is
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_ENTRY_H
#define OFFLOAD_ENTRY_H

#include "Results.h"
#include "Runtime.h"
#include "Trace.h"
#include "tracing/Calls.h"

#include <tuple>

namespace offload {

template <typename T> struct Live : HandleTable<T>::Ref {
  typename T::Handle Handle = nullptr;
};

template <typename Pointer> struct NonNull {
  Pointer Value;
  operator Pointer() const { return Value; }
};

/// One call of the API. Parameters is a list of names, as in the source.
struct CallSite {
  consteval CallSite(const char *Function, const char *Parameters)
      : Function(Function), Parameters(Parameters),
        Kind(tracing::getRole(Function)) {}

  const char *Function;
  const char *Parameters;
  tracing::Role Kind;

  StringRef getParameter(unsigned Index) const;
};

Error makeNullError(ol_errc_t Code, const Twine &Name);
Error makeStaleError(ol_errc_t Code, const Twine &Name, const void *Handle,
                     StringRef Noun);

template <typename T>
[[gnu::cold, gnu::noinline]] Error
refuseHandle(typename T::Handle Handle,
             llvm::function_ref<std::string()> GetName) {
  return Handle ? makeStaleError(T::StaleCode, GetName(), Handle, T::Noun)
                : makeNullError(OL_ERRC_INVALID_NULL_HANDLE, GetName());
}

template <typename T>
Error resolve(Live<T> &Into, typename T::Handle Handle,
              llvm::function_ref<std::string()> GetName) {
  Into = {Handles<T>.find(Handle), Handle};
  return Into ? Error::success() : refuseHandle<T>(Handle, GetName);
}

/// For an object that another thread destroyed during the call.
template <typename T> Error makeStaleError(Live<T> &Object) {
  return makeStaleError(T::StaleCode, "the handle", Object.Handle, T::Noun);
}

/// Makes \p Object's handle stale, unless another thread just did.
template <typename T> Error retire(Live<T> &Object) {
  return Object.retire() ? Error::success() : makeStaleError(Object);
}

inline StringRef toBytes(const void *Data, size_t Size) {
  return {static_cast<const char *>(Data), Size};
}

/// Fills as much of a struct as its caller knows of.
template <typename T> Error writeStruct(T *Out, T Value) {
  if (Out->StructSize <= sizeof(size_t))
    return makeError(OL_ERRC_INVALID_SIZE,
                     "StructSize must be set to the size of the struct");
  Value.StructSize = Out->StructSize;
  std::memcpy(Out, &Value, std::min(Out->StructSize, sizeof(T)));
  return Error::success();
}

namespace detail {

using NameFn = llvm::function_ref<std::string()>;

template <typename T> struct Argument {
  T Value;
  Error bind(T Given, NameFn) {
    Value = Given;
    return Error::success();
  }
  T get() { return Value; }
};

template <typename Pointer> struct Argument<NonNull<Pointer>> {
  Pointer Value;
  Error bind(Pointer Given, NameFn GetName) {
    Value = Given;
    return Given ? Error::success()
                 : makeNullError(OL_ERRC_INVALID_NULL_POINTER, GetName());
  }
  NonNull<Pointer> get() { return {Value}; }
};

template <typename T> struct Argument<Live<T> &> {
  Live<T> Value;
  Error bind(typename T::Handle Given, NameFn GetName) {
    return resolve(Value, Given, GetName);
  }
  Live<T> &get() { return Value; }
};

template <typename T> struct Argument<Live<T> *> {
  Live<T> Value;
  Error bind(typename T::Handle Given, NameFn GetName) {
    return Given ? resolve(Value, Given, GetName) : Error::success();
  }
  Live<T> *get() { return Value ? &Value : nullptr; }
};

template <typename... Parameters, size_t... Index, typename... Given>
[[gnu::always_inline]] inline Error
bindAndCall(const CallSite &Site, Error (*Body)(Parameters...),
            std::index_sequence<Index...>, Given... Values) {
  std::tuple<Argument<Parameters>...> Bound;
  std::optional<Error> Refused;
  [[maybe_unused]] auto Accepts = [&](Error Err) {
    if (Err)
      Refused = std::move(Err);
    return !Refused;
  };
  if (!(Accepts(std::get<Index>(Bound).bind(
            Values, [&] { return Site.getParameter(Index).str(); })) &&
        ...))
    return std::move(*Refused);
  return Body(std::get<Index>(Bound).get()...);
}

/// Whether the call goes ahead after all. If not, \p Result is its answer.
bool admit(const CallSite &Site, bool NeedsRuntime, ol_result_t &Result);

/// The error for the exception that is being handled.
Error describeException();

} // namespace detail

template <auto Body, bool NeedsRuntime = true, typename... Given>
ol_result_t enter(const CallSite &Site, ol_code_location_t *Location,
                  Given... Values) noexcept {
  uint64_t Start = 0;
  if (tracing::SeesCalls.load(std::memory_order_relaxed)) [[unlikely]]
    Start = tracing::beginCall(Site.Kind);
  ol_result_t Result = OL_SUCCESS;
  try {
    if (Runtime::isReady() || detail::admit(Site, NeedsRuntime, Result))
      if (Error Err = detail::bindAndCall(
              Site, Body, std::index_sequence_for<Given...>(), Values...))
        Result = makeResult(Site.Function, std::move(Err));
  } catch (...) {
    Result = makeResult(Site.Function, detail::describeException());
  }
  if (Start) [[unlikely]] {
    tracing::endCall(Site.Function, Site.Kind, Start, Location, Result,
                     {uintptr_t(Values)...});
    if (isTracing())
      trace(Site.Function, Site.Parameters, Location, Result, Values...);
  }
  return Result;
}

} // namespace offload

#define OFFLOAD_UNPACK(...) __VA_ARGS__

/// Defines an olx function from its body, its C parameters and their names.
#define OFFLOAD_EXTENSION(Name, Body, Parameters, ...)                         \
  extern "C" ol_result_t Name Parameters {                                     \
    return offload::enter<Body>({#Name, #__VA_ARGS__}, nullptr, __VA_ARGS__);  \
  }

/// The same for an ol function, which has a twin that takes a code location.
#define OFFLOAD_ENTRY(Name, Body, Parameters, ...)                             \
  extern "C" ol_result_t Name##WithCodeLoc(OFFLOAD_UNPACK Parameters,          \
                                           ol_code_location_t *Location) {     \
    return offload::enter<Body>({#Name, #__VA_ARGS__}, Location, __VA_ARGS__); \
  }                                                                            \
  OFFLOAD_EXTENSION(Name, Body, Parameters, __VA_ARGS__)

#endif
