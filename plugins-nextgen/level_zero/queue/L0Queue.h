//===- L0Queue.h - An immediate command list --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0QUEUE_H
#define OFFLOAD_L0QUEUE_H

#include "L0Timeline.h"

namespace offload {

class L0Device;

/// The stream under a Level Zero device's queue: one immediate list. Where the
/// driver cannot keep a list in order, each command signals an event that the
/// next one waits for.
class L0Queue final : public StreamTy {
public:
  /// On the compute engine or, \p ForCopies, on a copy engine if there is one.
  static Expected<std::unique_ptr<L0Queue>> create(L0Device &Device,
                                                   bool ForCopies);
  /// On the user's immediate list, which is taken to be unordered.
  static Expected<std::unique_ptr<L0Queue>>
  adopt(L0Device &Device, ze_command_list_handle_t List, bool Own);
  /// A regular list with these commands, closed, which is of use only to run().
  static Expected<std::unique_ptr<L0Queue>>
  record(L0Device &Device, const BatchTy::Source &Commands);
  ~L0Queue() override;

  Error launch(GenericKernelTy &Kernel, const Launch &What) override;
  Error copy(void *To, const void *From, size_t Size) override;
  Error copyWhileIdle(void *To, const void *From, size_t Size) override;
  Error copyRect(const RectCopy &Rect) override;
  Error fill(void *To, StringRef Pattern, size_t Size) override;
  Error prefetch(const void *Ptr, size_t Size) override;
  Error advise(const void *Ptr, size_t Size, olx_advice_t Advice) override;
  Error time(llvm::function_ref<Error(StreamTy &)> Command,
             std::shared_ptr<CommandTimes> &Times) override;
  std::shared_ptr<TimeSourceTy> getTimeSource() override;
  Expected<std::shared_ptr<SignalTy>> signal() override;
  Error wait(SignalTy &Signal) override;
  Expected<bool> poll(bool Block) override;
  Expected<void *> share() override;
  void detachSignals() override;
  /// Appends a list from record(), and returns the event of its end. Null if
  /// the driver cannot do that.
  Expected<std::shared_ptr<L0Event>> run(const L0Queue &Recorded);

  /// Has the idle list stamp \p Event, and waits for that.
  Expected<ze_kernel_timestamp_result_t> stampNow(L0Event &Event);

  ze_command_list_handle_t get() const { return List; }
  /// Appends one command, in order. \p Append takes the event to signal and the
  /// event to wait for, or nulls.
  template <typename AppendFn> Error append(AppendFn Append) {
    return InOrder && !IsTiming ? Append(nullptr, nullptr)
                                : appendWithEvent(Append);
  }

private:
  explicit L0Queue(L0Device &Device);

  Error appendWithEvent(
      llvm::function_ref<Error(ze_event_handle_t, ze_event_handle_t *)> Append);
  Error copy(void *To, const void *From, size_t Size, bool IsIdle);
  /// Sets \p Event to one that a copy should wait for, if it needs one.
  Error getCopyGuard(ze_event_handle_t &Event);
  /// Stamps this point, if a command is being timed.
  Error mark();
  /// Makes later commands and signals cover a hint.
  Error settleHint();

  Error trimChain();
  /// Keeps what others append to an unordered list apart from our commands.
  Error separate();

  L0Device &Device;
  L0Context &Context;
  bool InOrder = false;
  bool Shared = false;
  bool Regular = false;
  /// See L0Kernel::append.
  unsigned Lane = 0;
  L0EventRing Events, TimedEvents;
  std::shared_ptr<L0Timeline> Timeline;
  /// Whether a command is being timed.
  bool IsTiming = false;
  /// The events of the commands that may be unfinished, oldest first.
  Fifo<std::shared_ptr<L0Event>> Chain;
  /// See getCopyGuard.
  std::shared_ptr<L0Event> CopyGuard;
  L0Handle<ze_command_list_handle_t> List;
};

} // namespace offload

#endif
