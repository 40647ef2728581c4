//===- CommandList.h - Command lists ----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_COMMANDLIST_H
#define ZEP_CORE_COMMANDLIST_H

#include "BatchCache.h"
#include "HostFunction.h"
#include "Submitter.h"

namespace zep {

/// An immediate list submits each command as it is appended. A regular list
/// stores its commands for a queue to run. One thread at a time may append.
class CommandList : public Submitter {
public:
  CommandList(Context &Owner, Device &Dev, const QueueGroup &Group,
              bool InOrder, bool HasCopyOffloadHint = false)
      : Submitter(ObjectKind::CommandList, Owner, Dev, Group), InOrder(InOrder),
        HasCopyOffloadHint(HasCopyOffloadHint) {}

  bool isImmediate() const { return hasEngine(); }

  /// The event handles of an append call, which have not been checked yet.
  struct Events {
    ze_event_handle_t Signal = nullptr;
    uint32_t WaitCount = 0;
    const ze_event_handle_t *Waits = nullptr;
  };
  /// Appends a command. \p Bytes and \p Resources are described in Command.
  Error append(const Command::Operation &Op, Events Edges,
               llvm::ArrayRef<uint8_t> Bytes = {},
               llvm::ArrayRef<Ref<Object>> Resources = {});
  /// Appends a call of \p Function to an immediate list.
  Error appendHostFunction(void (*Function)(void *), void *Data, Events Edges);
  /// Empties and reopens a regular list.
  Error reset();

  const bool InOrder;
  /// Whether the list was made with ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT.
  const bool HasCopyOffloadHint;

  // Only a regular list uses these.
  bool Closed = false;
  std::vector<StoredCommand> Recorded;
  BatchCache Batches;

private:
  /// Made for the first host function.
  std::shared_ptr<HostFunctionThread> HostFunctions;
};

} // namespace zep

#endif
