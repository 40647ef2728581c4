//===- ObjectState.h - Strict mode's data about objects ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_OBJECTSTATE_H
#define ZEP_VALIDATION_OBJECTSTATE_H

#include "Object.h"

#include <memory>

namespace zep::strict {

/// The base of anything that strict mode keeps for one object of the core.
struct ObjectState {
  virtual ~ObjectState() = default;
};

namespace detail {
using StateFactory = std::unique_ptr<ObjectState> (*)();
/// Each type of state has a factory, whose address also identifies the type.
ObjectState &findState(const Object &Subject, const StateFactory &Factory);
} // namespace detail

/// Returns the \p State of \p Subject, which is made on first use and lives as
/// long as the object. The lookup is thread-safe. Each state protects its own
/// members.
template <typename State> State &stateOf(const Object &Subject) {
  static constinit detail::StateFactory Factory =
      []() -> std::unique_ptr<ObjectState> {
    return std::make_unique<State>();
  };
  return static_cast<State &>(detail::findState(Subject, Factory));
}

/// Destroys the states of an object that is being deleted.
void dropStates(const Object *Subject);

/// Counts what still depends on an object.
struct Dependents : ObjectState {
  /// The submitted commands that use the object, and that no wait has covered.
  std::atomic<uint32_t> Commands = 0;
  HandleCounts Children;
};

} // namespace zep::strict

#endif
