//===- EntryPoints.cpp - The exported functions ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// API/generate.py writes one entry point for each function of the table. Each
// is a call of enter(), which does what all functions have in common.
//
//===----------------------------------------------------------------------===//

#include "CallLine.h"
#include "Calls.h"
#include "Implementation.h"

using namespace offload;

/// Runs \p Step, and returns its error as the result of \p Function. No
/// exception may cross the C API. The standard library throws when memory or
/// threads run out, and a program's callback may throw anything.
[[gnu::always_inline]] static inline ol_result_t runStep(const char *Function,
                                                         auto Step) noexcept {
  try {
    if (Error Err = Step())
      return makeResult(Function, std::move(Err));
    return OL_SUCCESS;
  } catch (const std::exception &Thrown) {
    return makeResult(Function, OL_ERRC_OUT_OF_RESOURCES, Thrown.what());
  } catch (...) {
    return makeResult(Function, OL_ERRC_UNKNOWN,
                      "a callback threw an exception");
  }
}

/// The body of every entry point. \p Call checks the arguments and calls the
/// implementation. For tracing, \p GetFacts reports what a successful call did,
/// and \p Print adds the arguments to a CallLine.
template <FunctionRole Role>
[[gnu::always_inline]] static inline ol_result_t
enter(const char *Function, const ol_code_location_t *Location, auto Call,
      auto GetFacts, auto Print) noexcept {
  // Tracing starts first, so that olInit is in the trace.
  if constexpr (Role == FunctionRole::Initialize)
    if (ol_result_t Failed = runStep(Function, Runtime::startTracing))
      return Failed;

  uint64_t Start = 0;
  if (tracing::SeesCalls.load(std::memory_order_relaxed)) [[unlikely]]
    Start = tracing::beginCall(Role);

  ol_result_t Result = runStep(Function, [&]() -> Error {
    if (!Runtime::isReady()) [[unlikely]]
      if (Expected<bool> Runs = Runtime::admit(Role); !Runs || !*Runs)
        return Runs.takeError();
    return Call();
  });

  if (Start) [[unlikely]] {
    tracing::CallFacts Facts;
    if (!Result)
      GetFacts(Facts);
    tracing::endCall(Function, Role, Start, Location, Result, Facts);
    if (tracing::printsCalls())
      tracing::printCall(Function, Location, Result, Print);
  }
  return Result;
}

template <typename T>
[[gnu::always_inline]] static Error
resolveOptional(Live<T> &Into, typename T::Handle Handle, const char *Name) {
  return Handle ? resolve(Into, Handle, Name) : Error::success();
}

#include "EntryPoints.inc"
