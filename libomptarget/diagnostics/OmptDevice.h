//===- OmptDevice.h - OMPT's trace records of one device --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPTDEVICE_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPTDEVICE_H

#include "OffloadDevice.h"

#include <omp-tools.h>

namespace omptarget::ompt {

/// What a tool's ompt_device_t points to. It writes trace records into buffers
/// that the tool supplies. Times are nanoseconds of CLOCK_MONOTONIC.
/// Thread-safe.
class TracedDevice {
public:
  TracedDevice(int Number, const OffloadDevice &Target)
      : Number(Number), Target(Target) {}

  /// Returns an entry point of OMPT's device tracing interface, or null.
  static ompt_interface_fn_t lookUp(const char *Name);
  static ompt_device_time_t now();

  /// Whether the tool traces \p Event, which is a plain event, or its EMI form.
  bool wants(ompt_callbacks_t Event);
  /// Writes \p Record, whose type is a plain event, if the tool traces it.
  void add(ompt_record_ompt_t Record);
  /// Ends the trace, and returns the last buffer to the tool.
  bool stop();

  const int Number;

private:
  ompt_set_result_t select(bool Enable, unsigned Event);
  bool start(ompt_callback_buffer_request_t, ompt_callback_buffer_complete_t);
  bool pause(bool Begin);
  bool flush();

  const OffloadDevice &Target;
  /// Guards the members below. Recursive, because the tool's callbacks may call
  /// the entry points.
  std::recursive_mutex Mutex;
  /// Has a bit for each event that the tool has enabled.
  uint64_t Selected = 0;
  bool IsPaused = false;
  /// The tool's callback for a new buffer. Null unless a trace has started.
  ompt_callback_buffer_request_t Request = nullptr;
  ompt_callback_buffer_complete_t Complete = nullptr;
  /// The buffer that is being filled, or null.
  ompt_buffer_t *Records = nullptr;
  size_t Size = 0, Used = 0;
};

} // namespace omptarget::ompt

#endif
