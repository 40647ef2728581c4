//===- Hold.h - The native events that something waits for ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_HOLD_H
#define OFFLOAD_ADAPTERS_UR_HOLD_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <atomic>

namespace adapter {

/// A native event may be signalled only after later commands of the queue. So a
/// command may follow another only if it waits for all that the other does.
class Hold {
public:
  /// Of an event that no other hold has.
  static Hold create() {
    static std::atomic<uint64_t> Count = 0;
    Hold New;
    New.Events.push_back(++Count);
    return New;
  }

  explicit operator bool() const { return !Events.empty(); }
  bool includes(const Hold &Other) const {
    return llvm::all_of(Other.Events, [&](uint64_t Event) {
      return llvm::is_contained(Events, Event);
    });
  }

  void add(const Hold &Other) {
    constexpr size_t MaxEvents = 16;
    for (uint64_t Event : Other.Events)
      if (!llvm::is_contained(Events, Event))
        Events.push_back(Event);
    // From here on, the set goes by a name of its own.
    if (Events.size() > MaxEvents)
      *this = create();
  }

private:
  llvm::SmallVector<uint64_t, 1> Events;
};

} // namespace adapter

#endif
