//===- CommandList.h - Command lists and queues -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_COMMANDLIST_H
#define ZEP_CORE_COMMANDLIST_H

#include "Engine.h"
#include "IntelQuirks.h"
#include "Replay.h"

namespace zep {

class HostFunctions;

/// What lists and queues share: a group of one device, in one context. Queues
/// and immediate lists also have an engine.
class Submitter : public Object {
public:
  Submitter(ObjectKind Kind, Context &Owner, Device &Dev,
            const QueueGroup &Group)
      : Object(Kind, &Owner), Owner(Owner), Dev(Dev), Group(Group) {}

  /// Checks a queue's descriptor, and returns the group that it names.
  static Expected<const QueueGroup &>
  checkQueue(const Context &Owner, const Device &Dev,
             const ze_command_queue_desc_t &Desc);
  Error start(const ze_command_queue_desc_t &Desc);

  Error submit(const Command &Next) {
    return Owner.HasCounterEvents ? submitWithCounters(Next)
                                  : Runner->submit(Next);
  }

  /// As Engine::getClearStream, if nothing else is to be done for a command.
  backend::Stream *getClearStream() {
    return Runner && !Synchronous && !Owner.HasCounterEvents
               ? Runner->getClearStream()
               : nullptr;
  }

  /// Waits for the engine if the mode is the synchronous one.
  Error settle() {
    return Synchronous ? Runner->wait(Deadline()).takeError()
                       : Error::success();
  }

  Context &Owner;
  Device &Dev;
  const QueueGroup &Group;
  std::shared_ptr<Engine> Runner;

private:
  Error submitWithCounters(Command Next);
  void close() override;

  bool Synchronous = false;
};

/// One thread at a time may append.
class CommandList : public Submitter {
public:
  CommandList(Context &Owner, Device &Dev, const QueueGroup &Group,
              bool InOrder)
      : Submitter(ObjectKind::CommandList, Owner, Dev, Group),
        InOrder(InOrder) {}

  bool isImmediate() const { return Runner != nullptr; }

  /// The events of an append call, which are not yet checked.
  struct Events {
    ze_event_handle_t Signal = nullptr;
    uint32_t WaitCount = 0;
    const ze_event_handle_t *Waits = nullptr;
  };
  Error append(const Command::Operation &Op, Events Edges,
               llvm::ArrayRef<uint8_t> Bytes = {},
               llvm::ArrayRef<Ref<Object>> Resources = {});

  const bool InOrder;
  bool Closed = false;
  std::vector<StoredCommand> Recorded;
  Replay Runs;
  std::shared_ptr<HostFunctions> Functions;
  strict::ListHabits Habits;
};

/// One thread at a time may execute lists.
class CommandQueue : public Submitter {
public:
  CommandQueue(Context &Owner, Device &Dev, const QueueGroup &Group)
      : Submitter(ObjectKind::CommandQueue, Owner, Dev, Group) {}
};

/// Thread-safe.
class Fence : public Object {
public:
  explicit Fence(CommandQueue &Queue)
      : Object(ObjectKind::Fence, &Queue), Queue(Queue),
        Signal(new Event(Queue.Owner)) {}

  CommandQueue &Queue;
  const Ref<Event> Signal;
};

} // namespace zep

#endif
