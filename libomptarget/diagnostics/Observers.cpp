//===- Observers.cpp - Notifying OMPT tools and the trace -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Observers.h"

#include "Ompt.h"

#include "llvm/ADT/SmallString.h"

namespace omptarget {

Observers Observers::find() {
  bool Trace = false;
  olxGetTracing(&Trace);
  return {ompt::connect(), Trace};
}

void ObservedCall::begin(const CallSite &Where, int DeviceNum) const {
  static constexpr const char *Names[] = {
      nullptr, "omp target", "omp target enter data", "omp target exit data",
      "omp target update"};
  if (Observed.Trace)
    olxPushRange(Where.Kind == CallSite::Routine ? Where.Directive
                                                 : Names[Where.Kind],
                 Where.getLocation().c_str());
  if (Observed.Tool)
    ompt::beginCall(Where, DeviceNum);
}

void ObservedCall::end() const {
  if (Observed.Tool)
    ompt::endCall();
  if (Observed.Trace)
    olxPopRange();
}

void noteVariable(ol_device_handle_t Device, olx_data_event_t Event,
                  const char *Name, const void *Host, size_t Size) {
  llvm::SmallString<128> Variable = getVariableName(Name);
  olxNoteData(Device, Event, Variable.empty() ? "(unnamed)" : Variable.c_str(),
              Host, Size);
}

} // namespace omptarget
