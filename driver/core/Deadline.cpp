//===- Deadline.cpp - Waits with a time limit -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Deadline.h"

#include <stop_token>

namespace zep {

/// Never destroyed, because threads may sleep while the process exits.
static std::stop_source &getInterruption() {
  static auto *const Instance = new std::stop_source;
  return *Instance;
}

void interruptSleeps() { getInterruption().request_stop(); }

bool Notifier::sleep(offload::BlockingMutex &Mutex, Deadline Limit) {
  if (Limit.isQuery())
    return false;
  if (!Changed)
    Changed.emplace();
  auto IsNotified = [this, Seen = Notifications] {
    return Notifications != Seen;
  };
  std::stop_token Token = getInterruption().get_token();
  ++Sleepers;
  bool Notified = Limit.isNever() ? Changed->wait(Mutex, Token, IsNotified)
                                  : Changed->wait_until(Mutex, Token,
                                                        *Limit.End, IsNotified);
  --Sleepers;
  return Notified;
}

} // namespace zep
