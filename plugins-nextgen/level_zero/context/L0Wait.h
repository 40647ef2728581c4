//===- L0Wait.h - Waits that end when a device is lost ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Intel's driver watches only one engine during a wait, and none during a
// query. A command that depends on a dead engine's is therefore "not ready" for
// ever: a copy behind a kernel that has faulted, or anything behind its event.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_L0WAIT_H
#define OFFLOAD_L0WAIT_H

#include "L0Context.h"

namespace offload {

/// Waits for one device's command lists and events, and notices if the device
/// is lost meanwhile. Thread-safe.
class L0Waiter {
public:
  L0Waiter(L0Context &Context, ze_device_handle_t Device)
      : Context(Context), Device(Device) {}

  /// Whether the list is idle. With \p Block, waits until it is.
  Expected<bool> poll(ze_command_list_handle_t List, bool Block);
  /// Whether the event is signalled. With \p Block, waits until it is.
  Expected<bool> poll(ze_event_handle_t Event, bool Block);

private:
  template <typename Handle>
  Expected<bool> poll(const char *Call, ze_result_t (*Wait)(Handle, uint64_t),
                      Handle Subject, bool Block);
  Error checkProgress(bool HasWaited);

  L0Context &Context;
  const ze_device_handle_t Device;
  /// The host time from which a non-blocking poll checks the device again. It
  /// is 0 before the first poll.
  std::atomic<uint64_t> NextCheck = 0;
};

/// Turns the result of a timed wait into whether the wait is over.
Expected<bool> checkWait(const L0Context &Context, const char *Call,
                         ze_result_t Result);

} // namespace offload

#endif
