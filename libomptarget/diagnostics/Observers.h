//===- Observers.h - Telling tools and the trace what happens ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// There may be two observers: an OMPT tool, and liboffload's trace. Without
// them, each of these costs a test of a flag.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OBSERVERS_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OBSERVERS_H

#include "CallSite.h"

#include "offload/OffloadExtensions.h"

namespace omptarget {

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

/// The program's call of a construct or a routine, while this thread is in it.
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

/// For the trace, if there is one. \p Name is as in Clauses, or null.
void noteVariable(ol_device_handle_t Device, olx_data_event_t Event,
                  const char *Name, const void *Host, size_t Size);

} // namespace omptarget

#endif
