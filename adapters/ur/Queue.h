//===- Queue.h - In-order and out-of-order queues ---------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_QUEUE_H
#define OFFLOAD_ADAPTERS_UR_QUEUE_H

#include "Entry.h"
#include "Storage.h"
#include "SubQueue.h"

namespace adapter {

/// A command that is being submitted.
class Submission {
public:
  explicit Submission(const SubQueue &Target)
      : Offload(Target.Offload.get()), IsBlocked(Target.isBlocked()) {}

  /// Declares that the command writes a range of \p Target. This takes effect
  /// only if the command is accepted.
  void noteWrite(Storage &Target, size_t Offset, size_t Count) {
    if (Target.tracksWrites())
      Writes.emplace_back(&Target, Offset, Count);
  }

  /// The queue to enqueue the command on.
  const ol_queue_handle_t Offload;
  /// Whether that queue waits for a native event.
  const bool IsBlocked;

private:
  friend class Queue;
  SmallVector<std::tuple<Storage *, size_t, size_t>, 4> Writes;
};

/// A UR queue. It puts each command on a sub-queue, and turns the command's
/// wait list and the queue's barriers into waits between sub-queues. A chain of
/// dependent commands stays on one sub-queue. Thread-safe.
class Queue : public Counted<Queue> {
public:
  /// \p Native is an immediate ze_command_list_handle_t, or null.
  static Expected<Ref<Queue>>
  create(Context &Owner, const Device &On, ur_queue_flags_t Flags,
         void *Native = nullptr,
         olx_ownership_t Ownership = OLX_OWNERSHIP_BORROW);

  using Enqueuer = llvm::function_ref<Error(Submission &)>;
  /// Chooses a sub-queue, makes it wait for \p Events, and calls \p Enqueue to
  /// add the command itself. \p Enqueue runs under the queue's mutex. With
  /// \p Blocking, returns only when the command is complete.
  Error submit(ur_command_t Kind, const CommandEvents &Events,
               Enqueuer Enqueue = nullptr, bool Blocking = false)
      EXCLUDES(Mutex);

  /// Waits for all commands. With \p SkipBlocked, leaves out the sub-queues
  /// that wait for a native event.
  Error finish(bool SkipBlocked = false);
  Expected<bool> isEmpty();
  /// Gets the first sub-queue's command list, which native commands use too.
  Error getNative(ur_native_handle_t &Out);

  /// Makes sure that \p Pending has an event of liboffload.
  Error record(Event &Pending) EXCLUDES(Mutex);
  /// Drops the queue's pointer to \p Dying, which was never recorded.
  void forget(Event &Dying) EXCLUDES(Mutex);

  const Ref<Context> Owner;
  const ContextDevice &Dev;
  const ur_queue_flags_t Flags;

private:
  Queue(Context &Owner, const ContextDevice &Dev, ur_queue_flags_t Flags,
        bool IsInOrder)
      : Owner(&Owner), Dev(Dev), Flags(Flags), IsInOrder(IsInOrder),
        SubQueues(Dev.Offload, isTimed()) {}

  bool isTimed() const { return Flags & UR_QUEUE_FLAG_PROFILING_ENABLE; }
  /// Returns the native events that a command will wait for. \p AfterAll means
  /// that it waits for all earlier commands.
  Expected<NativeWaits> findBlockers(ArrayRef<Event *> Waits, bool AfterAll)
      REQUIRES(Mutex);
  Expected<SubQueue &> chooseSubQueue(ur_command_t Kind,
                                      ArrayRef<Event *> Waits,
                                      const NativeWaits &Blockers)
      REQUIRES(Mutex);
  Error enqueueWaits(SubQueue &Target, ArrayRef<Event *> Waits, bool AfterAll)
      REQUIRES(Mutex);
  /// Gives the event of the last command of \p Sub an event of liboffload.
  Error recordLastEvent(SubQueue &Sub) REQUIRES(Mutex);

  const bool IsInOrder;
  /// Set by create(), and constant afterwards.
  SubQueue *First = nullptr;

  InlineMutex Mutex;
  SubQueueSet SubQueues GUARDED_BY(Mutex);
  /// The latest barrier, which each sub-queue waits for before its next
  /// command, and the native events that it waits for.
  OwnedEvent Barrier GUARDED_BY(Mutex);
  NativeWaits BarrierBlockers GUARDED_BY(Mutex);
  uint64_t NumBarriers GUARDED_BY(Mutex) = 0;
};

} // namespace adapter

#endif
