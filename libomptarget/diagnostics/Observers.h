//===- Observers.h - Notifying OMPT tools and the trace ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A program can have two observers: an OMPT tool and liboffload's trace.
// Without them, each notification costs only the test of a flag.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OBSERVERS_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OBSERVERS_H

#include "CallSite.h"

#include "offload/OffloadExtensions.h"

namespace omptarget {

/// Says which observers this process has.
struct Observers {
  /// The first call starts libomp, and so the tool. It must come after olInit,
  /// which starts the trace.
  static const Observers &get() {
    static const Observers Found = find();
    return Found;
  }
  static Observers find();

  bool Tool, Trace;
};

/// Tells the observers that this thread is inside a construct or a routine,
/// until the end of the scope.
class ObservedCall {
public:
  ObservedCall(const CallSite &Where, int DeviceNum) {
    if (Observed.Tool || Observed.Trace) [[unlikely]]
      begin(Where, DeviceNum);
  }
  ObservedCall(const char *Routine, const void *Caller)
      : ObservedCall({.Directive = Routine, .Caller = Caller}, UnnamedDevice) {}
  ObservedCall(const ObservedCall &) = delete;
  ~ObservedCall() {
    if (Observed.Tool || Observed.Trace) [[unlikely]]
      end();
  }

private:
  void begin(const CallSite &Where, int DeviceNum) const;
  void end() const;

  const Observers &Observed = Observers::get();
};

/// Tells the trace what happened to a variable. \p Name is one of
/// Clauses::Names, or null.
void noteVariable(ol_device_handle_t Device, olx_data_event_t Event,
                  const char *Name, const void *Host, size_t Size);

} // namespace omptarget

#endif
