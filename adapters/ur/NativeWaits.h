//===- NativeWaits.h - The native events that block a command ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_NATIVEWAITS_H
#define OFFLOAD_ADAPTERS_UR_NATIVEWAITS_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <atomic>

namespace adapter {

/// The set of imported native events that a command waits for, directly or
/// through other commands. If the set is not empty, the command is "blocked".
///
/// The program signals a native event whenever it likes, perhaps only after a
/// later command of the same queue has finished. So an out-of-order queue must
/// not put a command behind a blocked one, unless it waits for the same events.
class NativeWaits {
public:
  /// Returns the set of one new event.
  static NativeWaits forNewEvent() {
    static std::atomic<uint64_t> Count = 0;
    NativeWaits New;
    New.EventIDs.push_back(++Count);
    return New;
  }

  explicit operator bool() const { return !EventIDs.empty(); }
  bool operator<(const NativeWaits &Other) const {
    return EventIDs < Other.EventIDs;
  }

  void add(const NativeWaits &Other) {
    constexpr size_t MaxEvents = 16;
    for (uint64_t ID : Other.EventIDs)
      if (auto *At = llvm::lower_bound(EventIDs, ID);
          At == EventIDs.end() || *At != ID)
        EventIDs.insert(At, ID);
    // To bound its size, a large set is replaced by one new ID. That is safe,
    // since only the commands that depend on this one will have that ID.
    if (EventIDs.size() > MaxEvents)
      *this = forNewEvent();
  }

private:
  /// Sorted.
  llvm::SmallVector<uint64_t, 1> EventIDs;
};

} // namespace adapter

#endif
