//===- FunctionRole.h - What an API function means to us --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_API_FUNCTIONROLE_H
#define OFFLOAD_API_FUNCTIONROLE_H

#include <cstdint>

namespace offload {

/// The role that the table of API functions (Table.td) gives to a function.
enum class FunctionRole : uint8_t {
  Plain,
  /// olInit, which also starts tracing.
  Initialize,
  /// olShutDown, around which the summary collects leaks.
  ShutDown,
  /// Allocates memory, which is a leak until it is freed.
  Allocate,
  /// Takes in the program's memory, which is freed later but is never a leak.
  Import,
  /// Frees allocated or imported memory.
  Free,
  /// Destroys a handle.
  Destroy,
  /// Releases something that the summary does not track.
  Release,
  /// Builds a program. The summary counts builds and hits of the module cache.
  Build,
  /// Adds a record of its own to the trace, so only a failed call is recorded.
  Annotate
};

/// Whether the function may be called while the library is not initialised.
constexpr bool worksUninitialized(FunctionRole Role) {
  return Role == FunctionRole::Initialize || Role == FunctionRole::ShutDown;
}

/// Whether the function only gives something back. Where the drivers no longer
/// work, in a forked child or late in an exit, it does nothing and succeeds.
constexpr bool onlyReleases(FunctionRole Role) {
  return Role == FunctionRole::ShutDown || Role == FunctionRole::Free ||
         Role == FunctionRole::Destroy || Role == FunctionRole::Release;
}

} // namespace offload

#endif
