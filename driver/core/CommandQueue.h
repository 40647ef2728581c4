//===- CommandQueue.h - Command queues and fences ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_COMMANDQUEUE_H
#define ZEP_CORE_COMMANDQUEUE_H

#include "Submitter.h"

namespace zep {

/// Runs regular lists. One thread at a time may execute lists on it.
class CommandQueue : public Submitter {
public:
  CommandQueue(Context &Owner, Device &Dev, const QueueGroup &Group)
      : Submitter(ObjectKind::CommandQueue, Owner, Dev, Group) {}
};

/// An event that a queue signals after a set of lists. Thread-safe.
class Fence : public Object {
public:
  explicit Fence(CommandQueue &Queue)
      : Object(ObjectKind::Fence, &Queue), Queue(Queue),
        Signal(new Event(Queue.Owner)) {}

  CommandQueue &Queue;
  const Ref<Event> Signal;
};

/// Submits the regular \p Lists to a queue or to an immediate list, one after
/// another. \p First comes before them all, and \p Last after them all.
Error executeLists(Submitter &Queue,
                   llvm::ArrayRef<ze_command_list_handle_t> Lists,
                   const Command &First, const Command &Last);

} // namespace zep

#endif
