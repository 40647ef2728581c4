//===- ObjectState.cpp - Strict mode's data about objects -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ObjectState.h"

#include "support/Mutex.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace zep::strict {
namespace {

using StateList = SmallVector<
    std::pair<const detail::StateFactory *, std::unique_ptr<ObjectState>>, 2>;

struct StateTable {
  static StateTable &get() {
    static auto *const Instance = new StateTable;
    return *Instance;
  }

  /// No other lock is taken while this one is held.
  offload::BlockingMutex Mutex;
  DenseMap<const Object *, StateList> States GUARDED_BY(Mutex);
};

} // namespace

ObjectState &detail::findState(const Object &Subject,
                               const StateFactory &Factory) {
  StateTable &Table = StateTable::get();
  offload::ScopedLock Lock(Table.Mutex);
  StateList &Own = Table.States[&Subject];
  for (auto &[Type, State] : Own)
    if (Type == &Factory)
      return *State;
  return *Own.emplace_back(&Factory, Factory()).second;
}

void dropStates(const Object *Subject) {
  // A state may hold the last reference to another object, so the states are
  // destroyed after the unlock.
  StateList Dropped;
  StateTable &Table = StateTable::get();
  offload::ScopedLock Lock(Table.Mutex);
  if (auto Found = Table.States.find(Subject); Found != Table.States.end()) {
    Dropped = std::move(Found->second);
    Table.States.erase(Found);
  }
}

} // namespace zep::strict
