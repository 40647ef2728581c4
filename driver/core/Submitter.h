//===- Submitter.h - What lists and queues share ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_SUBMITTER_H
#define ZEP_CORE_SUBMITTER_H

#include "Command.h"

namespace zep {

/// The base of command lists and command queues. Each belongs to one queue
/// group of one device, in one context. Queues and immediate lists also have an
/// engine, to which they submit commands.
class Submitter : public Object {
public:
  Submitter(ObjectKind Kind, Context &Owner, Device &Dev,
            const QueueGroup &Group)
      : Object(Kind, &Owner), Owner(Owner), Dev(Dev), Group(Group) {}

  /// Checks the descriptor of a queue or of an immediate list, and returns the
  /// queue group that it names.
  static Expected<const QueueGroup &>
  checkQueue(const Context &Owner, const Device &Dev,
             const ze_command_queue_desc_t &Desc);
  /// Makes the engine. \p Desc has passed checkQueue.
  Error start(const ze_command_queue_desc_t &Desc);

  bool hasEngine() const { return OwnEngine != nullptr; }
  Engine &engine() const {
    assert(hasEngine() && "only a live queue or immediate list has an engine");
    return *OwnEngine;
  }

  Error submit(const Command &Next) {
    return Owner.HasCounterEvents ? submitWithCounters(Next)
                                  : engine().submit(Next);
  }

  /// Returns the stream if a command that waits for no event may bypass submit
  /// and waitIfSynchronous, and null otherwise.
  backend::Stream *getDirectStream() {
    return OwnEngine && !Synchronous && !Owner.HasCounterEvents
               ? OwnEngine->getDirectStream()
               : nullptr;
  }

  /// In ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, waits for all submitted commands.
  Error waitIfSynchronous() {
    return Synchronous ? engine().wait(Deadline()).takeError()
                       : Error::success();
  }

  Context &Owner;
  Device &Dev;
  const QueueGroup &Group;

private:
  /// Submits \p Next with an ordinary event in place of each counter-based one.
  Error submitWithCounters(Command Next);
  void close() override;

  std::shared_ptr<Engine> OwnEngine;
  bool Synchronous = false;
};

} // namespace zep

#endif
