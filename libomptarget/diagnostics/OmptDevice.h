//===- OmptDevice.h - OMPT's trace records of one device --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPTDEVICE_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPTDEVICE_H

#include "OffloadDevice.h"

#include <omp-tools.h>

namespace omptarget::ompt {

/// What a tool's ompt_device_t points to. Its times are nanoseconds of
/// CLOCK_MONOTONIC. Thread-safe.
class TracedDevice {
public:
  TracedDevice(int Number, const OffloadDevice &Target)
      : Number(Number), Target(Target) {}

  /// The entry points of the device tracing interface.
  static ompt_interface_fn_t lookUp(const char *Name);
  static ompt_device_time_t now();

  /// \p Event is one without "_emi".
  bool wants(ompt_callbacks_t Event);
  /// Puts \p Record, of such an event, in the tool's buffer if it wants it.
  void add(ompt_record_ompt_t Record);
  /// Hands the last buffer back.
  bool stop();

  const int Number;

private:
  ompt_set_result_t select(bool Enable, unsigned Event);
  bool start(ompt_callback_buffer_request_t, ompt_callback_buffer_complete_t);
  bool pause(bool Begin);
  bool flush();

  const OffloadDevice &Target;
  /// The tool's callbacks may call the entry points.
  std::recursive_mutex Mutex;
  /// A bit for each event.
  uint64_t Selected = 0;
  bool IsPaused = false;
  /// Null unless a trace has been started.
  ompt_callback_buffer_request_t Request = nullptr;
  ompt_callback_buffer_complete_t Complete = nullptr;
  ompt_buffer_t *Records = nullptr;
  size_t Size = 0, Used = 0;
};

} // namespace omptarget::ompt

#endif
