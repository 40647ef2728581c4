//===- L0QueueContext.h - What a device's lists share -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0QUEUECONTEXT_H
#define OFFLOAD_L0QUEUECONTEXT_H

#include "L0Clock.h"

namespace offload {

/// The events and the clock that all command lists of one device share.
/// Thread-safe.
struct L0QueueContext {
  explicit L0QueueContext(L0DeviceCore &Device) : Device(Device) {}

  /// Once an in-order list has signalled an event, Intel's driver lets nothing
  /// else signal it, even after a reset. So such lists have their own pool.
  L0EventPool &getEvents(bool ForInOrderList) {
    return ForInOrderList ? InOrderEvents : OtherEvents;
  }
  /// Returns the pool for the signals of a queue. Counter-based events save a
  /// reset for each use.
  L0EventPool &getSignals(bool ForInOrderList) {
    return ForInOrderList && Device.getContext().hasExtension(
                                 ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME)
               ? CounterBasedEvents
               : getEvents(ForInOrderList);
  }

  L0DeviceCore &Device;
  L0EventPool InOrderEvents{Device}, OtherEvents{Device};
  L0EventPool CounterBasedEvents{Device, /*Flags=*/0, /*CounterBased=*/true};
  L0Clock Clock{*this};
};

} // namespace offload

#endif
