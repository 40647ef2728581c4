//===- Calls.h - What entry points tell the tracer --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_CALLS_H
#define OFFLOAD_TRACING_CALLS_H

#include "FunctionRole.h"
#include "OffloadError.h"

#include <atomic>

namespace offload {
class CommandObserverTy;
} // namespace offload

namespace offload::tracing {

/// What tracing needs to know about the runtime, which it cannot include.
struct RuntimeQueries {
  using HandleVisitor =
      llvm::function_ref<void(StringRef Noun, const void *Handle)>;

  /// Whether an olInit has not yet been undone by olShutDown.
  bool (*IsInitialized)();
  /// False in a forked child, and late in an exit.
  bool (*DriversWork)();
  /// Visits each live handle that the program should destroy. The noun names
  /// its kind in the summary, and must be a literal.
  void (*ForEachHandle)(HandleVisitor);
};

/// Reads the settings, and starts the trace file and the summary if they are
/// wanted and have not started yet. Must be called before any queue is made.
/// \p Runtime must last as long as the process.
Error start(const RuntimeQueries &Runtime);
/// Whether the trace file or the summary is on. Once true, it stays true.
bool isOn();
/// Returns what records the commands of queues, or null if tracing is off.
CommandObserverTy *getCommandObserver();
/// Whether OFFLOAD_TRACE asks for a line for each call.
bool printsCalls();

/// Whether entry points must call beginCall and endCall. This is the only cost
/// of tracing when it is off. It is true until start() has read the settings.
inline std::atomic<bool> SeesCalls = true;

/// The arguments of a successful call that its role in the table names.
struct CallFacts {
  /// The memory or handle that was allocated, imported, freed or destroyed.
  const void *Subject = nullptr;
  /// The size and type of an allocation.
  size_t Size = 0;
  ol_alloc_type_t Type = OL_ALLOC_TYPE_DEVICE;
};

/// Returns the call's start time, which is never 0.
uint64_t beginCall(FunctionRole Role) noexcept;
/// Records the call. \p Function must be a literal.
void endCall(const char *Function, FunctionRole Role, uint64_t Start,
             const ol_code_location_t *Location, ol_result_t Result,
             const CallFacts &Facts) noexcept;

} // namespace offload::tracing

#endif
