//===- Entry.h - From a C entry point to its function -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// UR_ENTRY(urName, function) makes `function` the implementation of urName. It
// returns an Error, and has the parameters of urName with these changes:
//  - A handle is a pointer to the adapter's object.
//  - A pointer that must not be null is a reference. The entry point checks it.
//  - An ArrayRef, a Reply, a Listing or a CommandEvents replaces several
//    consecutive parameters.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_ADAPTERS_UR_ENTRY_H
#define OFFLOAD_ADAPTERS_UR_ENTRY_H

#include "Object.h"

#include <array>
#include <cstring>
#include <tuple>

namespace adapter {

/// Where the answer of an info query goes.
struct Reply {
  Error bytes(const void *Data, size_t Size) const;
  template <typename T> Error list(ArrayRef<T> Values) const {
    return bytes(Values.data(), Values.size() * sizeof(T));
  }
  Error text(const Twine &Text) const;
  /// Answers with \p Value, whose type must be exactly that of the query.
  template <typename T> Error operator()(const T &Value) const {
    return bytes(&Value, sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  }

  size_t Room;
  void *Out;
  size_t *SizeOut;
};

/// Where a list of handles goes.
template <typename T> struct Listing {
  Error operator()(ArrayRef<T *> All) const {
    if (Out)
      std::copy_n(All.begin(), std::min<size_t>(Room, All.size()), Out);
    if (Count)
      *Count = All.size();
    return Error::success();
  }

  uint32_t Room;
  T **Out;
  uint32_t *Count;
};

/// The events that a command waits for. Done, unless null, receives the
/// command's own event.
struct CommandEvents {
  ArrayRef<Event *> getWaits() const { return {Waits, NumWaits}; }

  uint32_t NumWaits = 0;
  Event *const *Waits = nullptr;
  Event **Done = nullptr;
};

// NOLINTBEGIN(bugprone-reserved-identifier): ur_api_funcs.def fixes the name.
enum class Function : unsigned {
#define _UR_API(Name) Name,
#include <ur_api_funcs.def>
#undef _UR_API
  Count
};
// NOLINTEND(bugprone-reserved-identifier)

StringRef getName(Function Which);

/// Call this before the drivers start. They do not work in a child that is
/// forked later, so all its calls then fail, but for those that only release.
void refuseForkedChildren();

namespace entry {

/// Replaces each of UR's opaque handle structs in the type \p T by our class.
template <typename T> struct Ours : std::type_identity<T> {};
template <typename T>
struct Ours<T *> : std::type_identity<typename Ours<T>::type *> {};
template <typename T>
struct Ours<const T> : std::type_identity<const typename Ours<T>::type> {};
#define UR_HANDLE(Name, Class)                                                 \
  template <> struct Ours<ur_##Name##_handle_t_> : std::type_identity<Class> {};
UR_HANDLE(adapter, Adapter)
UR_HANDLE(context, Context)
UR_HANDLE(device, Device)
UR_HANDLE(event, Event)
UR_HANDLE(kernel, Kernel)
UR_HANDLE(mem, Memory)
UR_HANDLE(platform, Platform)
UR_HANDLE(program, Program)
UR_HANDLE(queue, Queue)
UR_HANDLE(sampler, Sampler)
UR_HANDLE(usm_pool, Pool)
#undef UR_HANDLE

/// How many of the C arguments a parameter takes.
template <typename P> constexpr size_t Width = 1;
template <typename T> constexpr size_t Width<ArrayRef<T>> = 2;
template <typename T> constexpr size_t Width<Listing<T>> = 3;
template <> inline constexpr size_t Width<Reply> = 3;
template <> inline constexpr size_t Width<CommandEvents> = 3;

template <size_t At> auto take(const auto &Arguments) {
  auto Given = std::get<At>(Arguments);
  if constexpr (std::is_pointer_v<decltype(Given)>)
    return reinterpret_cast<typename Ours<decltype(Given)>::type>(Given);
  else
    return Given;
}

/// Returns whether the parameter P, which starts at C argument At, is a
/// forbidden null or a list that contains one. If so, \p Code is the result to
/// return.
template <typename P, size_t At>
bool isNull(const auto &Arguments, ur_result_t &Code) {
  using Given = std::remove_cvref_t<decltype(std::get<At>(Arguments))>;
  Code = UR_RESULT_ERROR_INVALID_NULL_POINTER;
  if constexpr (std::is_reference_v<P>) {
    using Pointee = std::remove_pointer_t<Given>;
    if constexpr (!std::is_pointer_v<Pointee> &&
                  !std::is_same_v<typename Ours<Pointee>::type, Pointee>)
      Code = UR_RESULT_ERROR_INVALID_NULL_HANDLE;
    return !take<At>(Arguments);
  } else if constexpr (Width<P> == 2 || std::is_same_v<P, CommandEvents>) {
    auto Count = take<At>(Arguments);
    auto *List = take<At + 1>(Arguments);
    if (Count && !List)
      return true;
    if constexpr (std::is_pointer_v<std::remove_cvref_t<decltype(*List)>>) {
      Code = std::is_same_v<P, CommandEvents>
                 ? UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST
                 : UR_RESULT_ERROR_INVALID_NULL_HANDLE;
      return llvm::is_contained(ArrayRef(List, Count), nullptr);
    }
    return false;
  } else {
    return false;
  }
}

template <typename P, size_t At> P convert(const auto &Arguments) {
  if constexpr (Width<P> == 3)
    return {take<At>(Arguments), take<At + 1>(Arguments),
            take<At + 2>(Arguments)};
  else if constexpr (Width<P> == 2)
    return {take<At + 1>(Arguments), take<At>(Arguments)};
  else if constexpr (std::is_reference_v<P>)
    return *take<At>(Arguments);
  else
    return take<At>(Arguments);
}

/// See refuseForkedChildren().
inline bool IsForkedChild = false;
ur_result_t answerInForkedChild(Function Which) noexcept;
/// These turn an error, or the exception that is being handled, into a result.
ur_result_t reportError(Function Which, Error Err);
ur_result_t reportException(Function Which) noexcept;

template <Function Which, auto Body, typename Theirs,
          typename Own = decltype(Body)>
struct Entry;

template <Function Which, auto Body, typename... Args, typename... Params>
struct Entry<Which, Body, ur_result_t(Args...), Error (*)(Params...)> {
  static_assert((Width<Params> + ...) == sizeof...(Args));
  static constexpr auto Starts = [] {
    size_t Next = 0;
    return std::array{std::exchange(Next, Next + Width<Params>)...};
  }();

  template <size_t... I>
  [[gnu::always_inline]] static Error run(const auto &Arguments,
                                          std::index_sequence<I...>) {
    ur_result_t Code;
    size_t At = 0;
    bool IsList = false;
    bool HasNull = ((At = Starts[I], IsList = Width<Params> > 1,
                     isNull<Params, Starts[I]>(Arguments, Code)) ||
                    ...);
    if (HasNull)
      return makeError(
          Code, "argument " + Twine(At + 1 + IsList) +
                    (IsList ? " is null, or has a null in it" : " is null"));
    return Body(convert<Params, Starts[I]>(Arguments)...);
  }

  static ur_result_t call(Args... Arguments) noexcept {
    if (IsForkedChild && Which != Function::urAdapterGetLastError) [[unlikely]]
      return answerInForkedChild(Which);
    try {
      Error Err =
          run(std::tie(Arguments...), std::index_sequence_for<Params...>());
      return Err ? reportError(Which, std::move(Err)) : UR_RESULT_SUCCESS;
    } catch (...) {
      return reportException(Which);
    }
  }
};

/// Registers an entry point. Bindings are static objects, so they are
/// constructed before the loader asks for the tables.
struct Binding {
  Binding(Function Which, void *Call);
};

} // namespace entry

#define UR_ENTRY(Name, Body)                                                   \
  static const entry::Binding Bind##Name(                                      \
      Function::Name,                                                          \
      (void *)&entry::Entry<Function::Name, &(Body), decltype(Name)>::call);

} // namespace adapter

#endif
