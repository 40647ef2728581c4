//===- Calls.h - What entry points tell the tracer --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TRACING_CALLS_H
#define OFFLOAD_TRACING_CALLS_H

#include "OffloadError.h"

#include <atomic>

namespace offload::tracing {

/// The one test that a call makes for a timeline, a summary and OFFLOAD_TRACE.
/// True until olInit has found that none is wanted.
inline std::atomic<bool> SeesCalls = true;

/// Reads the settings, and starts if they ask for it and this is the first
/// time. For olInit, before it makes any queue.
Error start();
/// Whether a timeline or a summary is wanted. Once true, it stays so.
bool isOn();

/// What the tracer does for an entry point, beyond a plain record.
enum class Role : uint8_t {
  Plain,
  Allocate,
  Import,
  Free,
  Destroy,
  Build,
  ShutDown,
  /// It leaves a record of its own.
  Annotate
};

consteval Role getRole(std::string_view Name) {
  if (Name == "olMemAlloc" || Name == "olxMemAllocAligned")
    return Role::Allocate;
  if (Name == "olxImportMemory")
    return Role::Import;
  if (Name == "olMemFree")
    return Role::Free;
  if (Name.starts_with("olDestroy") || Name.starts_with("olxDestroy"))
    return Role::Destroy;
  if (Name == "olCreateProgram" || Name == "olxCreateProgram" ||
      Name == "olxLinkProgram")
    return Role::Build;
  if (Name == "olShutDown")
    return Role::ShutDown;
  if (Name == "olxPushRange" || Name == "olxPopRange" ||
      Name == "olxNoteData" || Name == "olxIgnoreLeak" ||
      Name == "olxGetTracing" || Name == "olxFinishTrace")
    return Role::Annotate;
  return Role::Plain;
}

/// Returns the time, which is not 0.
uint64_t beginCall(Role Kind) noexcept;
void endCall(const char *Function, Role Kind, uint64_t Start,
             const ol_code_location_t *Location, ol_result_t Result,
             std::initializer_list<uintptr_t> Arguments) noexcept;

} // namespace offload::tracing

#endif
