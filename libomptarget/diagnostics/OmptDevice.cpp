//===- OmptDevice.cpp - OMPT's trace records of one device ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A buffer cursor, as the tool sees it, is the address of a record.
//
//===----------------------------------------------------------------------===//

#include "OmptDevice.h"

#include "llvm/ADT/StringSwitch.h"

#include <chrono>
#include <cstring>

namespace omptarget::ompt {

/// The events that can be traced, each in its plain and its EMI form.
static constexpr std::pair<ompt_callbacks_t, ompt_callbacks_t> TracedEvents[] =
    {{ompt_callback_target, ompt_callback_target_emi},
     {ompt_callback_target_data_op, ompt_callback_target_data_op_emi},
     {ompt_callback_target_submit, ompt_callback_target_submit_emi}};

static uint64_t toBit(unsigned Event) { return uint64_t(1) << Event; }

static ompt_callbacks_t getEmiEvent(ompt_callbacks_t Event) {
  return std::ranges::find(TracedEvents, Event,
                           [](auto Pair) { return Pair.first; })
      ->second;
}

ompt_device_time_t TracedDevice::now() {
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
}

/// Event 0 stands for all.
ompt_set_result_t TracedDevice::select(bool Enable, unsigned Event) {
  uint64_t Bits = 0;
  for (auto [Plain, Emi] : TracedEvents)
    if (Event == Plain || Event == Emi)
      Bits = toBit(Event);
    else if (Event == 0)
      Bits |= toBit(Plain) | (Enable ? 0 : toBit(Emi));
  std::lock_guard Lock(Mutex);
  Selected = Enable ? Selected | Bits : Selected & ~Bits;
  return Bits ? ompt_set_always : ompt_set_never;
}

bool TracedDevice::start(ompt_callback_buffer_request_t NewRequest,
                         ompt_callback_buffer_complete_t NewComplete) {
  std::lock_guard Lock(Mutex);
  if (!NewRequest || !NewComplete)
    return false;
  flush();
  Request = NewRequest;
  Complete = NewComplete;
  IsPaused = false;
  return true;
}

bool TracedDevice::pause(bool Begin) {
  std::lock_guard Lock(Mutex);
  IsPaused = Begin;
  return Request;
}

bool TracedDevice::flush() {
  std::lock_guard Lock(Mutex);
  if (ompt_buffer_t *Full = std::exchange(Records, nullptr))
    Complete(Number, Full, std::exchange(Used, 0), uintptr_t(Full),
             /*buffer_owned=*/true);
  return true;
}

bool TracedDevice::stop() {
  std::lock_guard Lock(Mutex);
  Request = nullptr;
  return flush();
}

bool TracedDevice::wants(ompt_callbacks_t Event) {
  std::lock_guard Lock(Mutex);
  return Request && !IsPaused &&
         Selected & (toBit(Event) | toBit(getEmiEvent(Event)));
}

void TracedDevice::add(ompt_record_ompt_t Record) {
  std::lock_guard Lock(Mutex);
  if (!wants(Record.type))
    return;
  if (Selected & toBit(getEmiEvent(Record.type)))
    Record.type = getEmiEvent(Record.type);
  if (!Records)
    Request(Number, &Records, &Size);
  // A tool ends the trace by supplying an empty buffer.
  if (!Records || Size < sizeof(Record))
    return void(stop());
  std::memcpy(static_cast<char *>(Records) + Used, &Record, sizeof(Record));
  Used += sizeof(Record);
  if (Size - Used < sizeof(Record))
    flush();
}

ompt_interface_fn_t TracedDevice::lookUp(const char *Name) {
  using Cursor = ompt_buffer_cursor_t;
  // The tool casts each function back to the type that OMPT specifies.
  auto Erase = [](auto Function) {
    return reinterpret_cast<ompt_interface_fn_t>(+Function);
  };
  static constexpr auto Own = [](ompt_device_t *Device) {
    return static_cast<TracedDevice *>(Device);
  };
  return llvm::StringSwitch<ompt_interface_fn_t>(Name)
      .Case("ompt_get_device_num_procs", Erase([](ompt_device_t *Device) {
              return int(Own(Device)->Target.Cores);
            }))
      .Case("ompt_get_device_time",
            Erase([](ompt_device_t *) { return now(); }))
      .Case("ompt_translate_time",
            Erase([](ompt_device_t *, ompt_device_time_t Time) {
              return omp_get_wtime() + 1e-9 * int64_t(Time - now());
            }))
      .Case("ompt_set_trace_ompt",
            Erase([](ompt_device_t *Device, unsigned Enable, unsigned Event) {
              return Own(Device)->select(Enable, Event);
            }))
      .Case("ompt_start_trace",
            Erase([](ompt_device_t *Device, ompt_callback_buffer_request_t Ask,
                     ompt_callback_buffer_complete_t Return) -> int {
              return Own(Device)->start(Ask, Return);
            }))
      .Case("ompt_pause_trace",
            Erase([](ompt_device_t *Device, int Begin) -> int {
              return Own(Device)->pause(Begin);
            }))
      .Case("ompt_flush_trace", Erase([](ompt_device_t *Device) -> int {
              return Own(Device)->flush();
            }))
      .Case("ompt_stop_trace", Erase([](ompt_device_t *Device) -> int {
              return Own(Device)->stop();
            }))
      .Case("ompt_advance_buffer_cursor",
            Erase([](ompt_device_t *, ompt_buffer_t *Begin, size_t Bytes,
                     Cursor Current, Cursor *Next) -> int {
              *Next = Current + sizeof(ompt_record_ompt_t);
              return *Next < uintptr_t(Begin) + Bytes;
            }))
      .Case("ompt_get_record_type",
            Erase([](ompt_buffer_t *, Cursor) { return ompt_record_ompt; }))
      .Case("ompt_get_record_ompt", Erase([](ompt_buffer_t *, Cursor Current) {
              return reinterpret_cast<ompt_record_ompt_t *>(Current);
            }))
      .Default(nullptr);
}

} // namespace omptarget::ompt
