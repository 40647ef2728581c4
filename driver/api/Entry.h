//===- Entry.h - What every entry point shares ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_API_ENTRY_H
#define ZEP_API_ENTRY_H

#include "Arguments.h"
#include "Hooks.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace zep {

/// Names the calling entry point. It converts from __func__, and finds the
/// function's row at compile time, so an entry point that Functions.def does
/// not list fails to compile.
class ApiCall {
public:
  consteval ApiCall(const char *Name) : Row(ApiFunctions) {
    while (std::string_view(Row->Name) != Name)
      ++Row;
  }

  const ApiFunction *Row;
};

/// Returns the result code for \p Err, whose text becomes this thread's last
/// error.
ze_result_t fail(const char *Call, Error Err);
const char *lastError();

inline ze_result_t toResult(const char *Call, Error Outcome) {
  return Outcome ? fail(Call, std::move(Outcome)) : ZE_RESULT_SUCCESS;
}

inline ze_result_t toResult(const char *Call, Expected<bool> Ready) {
  if (!Ready)
    return fail(Call, Ready.takeError());
  return *Ready ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

/// While this is set, beginCall and endCall run around each call. The first
/// call clears it, unless the settings ask for strict mode or for an injected
/// failure.
inline std::atomic<bool> InterceptCalls = true;
/// Returns an error code if the body of the call is not to run.
ze_result_t beginCall(const ApiFunction &Function,
                      llvm::ArrayRef<Required> Arguments);
/// Returns the code that the client gets in place of \p Result.
ze_result_t endCall(const ApiFunction &Function, ze_result_t Result);

/// Checks the \p Arguments of an entry point, and runs its body \p Work. That
/// returns an Error or, for a wait, an Expected<bool> that says whether the
/// wait is over.
template <typename Body>
ze_result_t enter(ApiCall Call, std::initializer_list<Required> Arguments,
                  Body Work) noexcept {
  for (const Required &Argument : Arguments)
    if (!Argument.isValid())
      return fail(Call.Row->Name, Argument.makeRefusal());
  bool Intercepted = InterceptCalls.load(std::memory_order_relaxed);
  ze_result_t Result = ZE_RESULT_SUCCESS;
  try {
    if (Intercepted) [[unlikely]]
      Result = beginCall(*Call.Row, Arguments);
    if (!Result)
      Result = toResult(Call.Row->Name, Work());
  } catch (const std::bad_alloc &) {
    Result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  }
  return Intercepted ? endCall(*Call.Row, Result) : Result;
}

/// Answers a call that lists items. With a zero count or a null array, the
/// client only asks how many there are.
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

/// Answers a call that returns text. With a zero size or a null buffer, the
/// client only asks for the size.
Error returnText(llvm::StringRef Text, size_t *Size, char *To);

/// Stores \p Value in \p Out, but keeps the stype and pNext that the client
/// set.
template <typename T> Error answer(T &Out, T Value) {
  Value.stype = Out.stype;
  Value.pNext = Out.pNext;
  Out = Value;
  return Error::success();
}

} // namespace zep

#endif
