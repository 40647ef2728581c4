//===- L0Queue.h - An immediate command list --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0QUEUE_H
#define OFFLOAD_L0QUEUE_H

#include "L0CommandList.h"
#include "L0QueueContext.h"
#include "L0StampReader.h"

namespace offload {

/// The stream under a queue of a Level Zero device: one immediate command list.
/// Where the driver cannot keep a list in order, the commands form an *event
/// chain*: each signals an event that the next one waits for. Not thread-safe.
class L0Queue final : public L0CommandList, public StreamSyncTy {
public:
  /// Creates a list on the compute engine. With \p ForCopies, it uses a copy
  /// engine if the device has one.
  static Expected<std::unique_ptr<L0Queue>> create(L0QueueContext &Queues,
                                                   bool ForCopies);
  /// Wraps the application's immediate list, which is taken to be unordered.
  static Expected<std::unique_ptr<L0Queue>>
  adopt(L0QueueContext &Queues, ze_command_list_handle_t List, bool Own);
  ~L0Queue() override;

  Error prefetch(const void *Ptr, size_t Size) override;
  Error advise(const void *Ptr, size_t Size, olx_advice_t Advice) override;

  Expected<std::shared_ptr<SignalTy>> signal() override;
  Error wait(SignalTy &Signal) override;
  Expected<bool> poll(bool Block) override;
  void detachSignals() override;
  Error time(llvm::function_ref<Error(StreamTy &)> Command,
             std::shared_ptr<CommandTimes> &Times) override;
  std::shared_ptr<TimeSourceTy> getTimeSource() override;

  /// Returns the list, to which the application may append from now on.
  Expected<void *> share();
  /// Appends the closed regular list \p Recorded, and returns the event that
  /// signals its end. Returns null if the driver cannot do that.
  Expected<std::shared_ptr<L0Event>> run(ze_command_list_handle_t Recorded);
  /// Has the idle list write a timestamp to \p Event, and waits for that.
  Expected<ze_kernel_timestamp_result_t> stampNow(L0Event &Event);

private:
  explicit L0Queue(L0QueueContext &Queues);

  Error appendWithEvents(AppendFn Append) override;
  Expected<ze_event_handle_t> getCopyGuard() override;
  /// If a command is being timed, takes a timestamp at this point.
  Error mark();
  /// Makes later commands and signals wait for the hint that was just appended.
  Error orderHint();
  /// Drops finished events from the chain, and waits if the chain is full.
  Error trimChain();
  /// Orders our commands against those that the application appends to an
  /// unordered list.
  Error separate();

  L0QueueContext &Queues;
  L0DeviceCore &Device;
  bool InOrder = false;
  /// Whether the application appends to the list too.
  bool Shared = false;
  /// Whether a command is being timed.
  bool IsTiming = false;
  L0EventRing Events, TimedEvents;
  /// Null until a command is timed.
  std::shared_ptr<L0StampReader> Stamps;
  /// The events of the commands that may be unfinished, oldest first. An
  /// in-order list has none.
  Fifo<std::shared_ptr<L0Event>> Chain;
  /// See getCopyGuard().
  std::shared_ptr<L0Event> CopyGuard;
};

} // namespace offload

#endif
