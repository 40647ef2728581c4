//===- Entry.h - What every entry point shares ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_API_ENTRY_H
#define ZEP_API_ENTRY_H

#include "Object.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <initializer_list>

namespace zep {

/// A call that breaks a rule of real drivers. Strict mode reports it on stderr.
class RuleError : public llvm::ErrorInfo<RuleError, ResultError> {
public:
  static inline char ID;

  RuleError(const char *Rule, ze_result_t Code, std::string Text)
      : ErrorInfo(Code, std::move(Text)), Rule(Rule) {}

  const char *Rule; ///< Its id in docs/driver.md.
};

inline Error violation(const char *Rule, ze_result_t Code,
                       const llvm::Twine &Text) {
  return llvm::make_error<RuleError>(Rule, Code, Text.str());
}

/// Writes a line of strict mode to stderr.
void report(const char *Rule, const char *Call, const llvm::Twine &Text);

/// The entry point that this thread is in. Only strict mode sets it.
inline thread_local const char *CurrentCall = "";

/// Reports what the specification tolerates, or what is found too late to
/// refuse.
inline void warn(const char *Rule, const llvm::Twine &Text,
                 const char *Call = CurrentCall) {
  report(Rule, Call, "warning: " + Text);
}

/// An address, for a message.
std::string describe(const void *Address);

/// An argument that must be a live handle of its kind, or a non-null pointer.
struct Required {
  template <typename T>
  Required(T *Value) : Value(Value), Kind(HandleTraits<T *>::Kind) {}

  bool holds() const {
    return Value && (Kind == ObjectKind::None ||
                     static_cast<const Object *>(Value)->is(Kind));
  }
  Error check() const { return holds() ? Error::success() : refusal(); }
  Error refusal() const;

  const void *Value;
  ObjectKind Kind;
};

/// Checks an array of handles, which may be null if it is empty.
template <typename Handle>
Error checkHandles(uint32_t Count, const Handle *Handles) {
  if (Count && !Handles)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                     "the count is " + llvm::Twine(Count) +
                         ", but the array of " +
                         kindName(HandleTraits<Handle>::Kind) + "s is null");
  for (uint32_t I = 0; I < Count; ++I)
    if (Error Err = Required(Handles[I]).check())
      return Err;
  return Error::success();
}

/// Refuses flags beyond \p Known.
Error checkFlags(uint32_t Flags, uint32_t Known);

/// The result for \p Err, whose text becomes this thread's last error.
ze_result_t fail(const char *Call, Error Err);
const char *lastError();

inline ze_result_t finish(const char *Call, Error Outcome) {
  return Outcome ? fail(Call, std::move(Outcome)) : ZE_RESULT_SUCCESS;
}

inline ze_result_t finish(const char *Call, Expected<bool> Ready) {
  if (!Ready)
    return fail(Call, Ready.takeError());
  return *Ready ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

/// Cleared by the first call, unless the settings ask for strict mode or for a
/// failure. Until then each call is between beginCall, which may refuse it, and
/// endCall, which has the last word on its result.
inline std::atomic<bool> Supervised = true;
ze_result_t beginCall(const char *Call, llvm::ArrayRef<Required> Arguments);
ze_result_t endCall(const char *Call, ze_result_t Result);

/// The frame of an entry point. \p Work returns an Error or, for a wait,
/// whether it is over.
template <typename Body>
ze_result_t enter(const char *Call, std::initializer_list<Required> Arguments,
                  Body Work) noexcept {
  for (const Required &Argument : Arguments)
    if (!Argument.holds())
      return fail(Call, Argument.refusal());
  bool Watched = Supervised.load(std::memory_order_relaxed);
  ze_result_t Result = ZE_RESULT_SUCCESS;
  try {
    if (Watched) [[unlikely]]
      Result = beginCall(Call, Arguments);
    if (!Result)
      Result = finish(Call, Work());
  } catch (const std::bad_alloc &) {
    Result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  }
  return Watched ? endCall(Call, Result) : Result;
}

/// The API's way to list things: a zero count or a null array asks how many.
template <typename T, typename Filler>
Error listItems(uint32_t *Count, T *Items, size_t Available, Filler Fill) {
  bool Asking = !*Count || !Items;
  *Count = *Count ? std::min<size_t>(*Count, Available) : Available;
  for (uint32_t I = 0; !Asking && I < *Count; ++I)
    Fill(Items[I], I);
  return Error::success();
}

/// Copies as much of \p Text as fits in \p Room bytes, with a terminator.
void copyText(llvm::StringRef Text, char *To, size_t Room);

/// The API's way to return text: a zero size or a null buffer asks how much.
Error returnText(llvm::StringRef Text, size_t *Size, char *To);

/// The structure of \p Type in a pNext chain, or null.
template <typename T>
T *findExtension(const void *Chain, ze_structure_type_t Type) {
  auto *Link = static_cast<ze_base_properties_t *>(const_cast<void *>(Chain));
  while (Link && Link->stype != Type)
    Link = static_cast<ze_base_properties_t *>(Link->pNext);
  return reinterpret_cast<T *>(Link);
}

/// Stores \p Value, but for the stype and pNext that the client set.
template <typename T> Error answer(T &Out, T Value) {
  Value.stype = Out.stype;
  Value.pNext = Out.pNext;
  Out = Value;
  return Error::success();
}

} // namespace zep

#endif
