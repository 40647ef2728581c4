//===- TraceAPI.cpp - Entry points that annotate a trace ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Entry.h"
#include "tracing/Recorder.h"

#include "llvm/Support/xxhash.h"

using namespace offload;
using tracing::Recorder;

namespace {

thread_local unsigned OpenRanges = 0;

void annotate(tracing::Record::Facts What, StringRef Name = {},
              StringRef Source = {}) {
  if (Recorder *To = Recorder::get())
    To->add(getHostTime(), std::move(What), Name, Source);
}

Error getTracing(NonNull<bool *> On) {
  *On = tracing::isOn();
  return Error::success();
}

Error pushRange(NonNull<const char *> Name, const char *Source) {
  annotate(tracing::PushRecord{}, Name.Value, Source);
  ++OpenRanges;
  return Error::success();
}

Error popRange() {
  if (!OpenRanges)
    return makeError(OL_ERRC_INVALID_ARGUMENT, "this thread has no open range");
  --OpenRanges;
  annotate(tracing::PopRecord{});
  return Error::success();
}

/// Of all bytes up to 1 KiB. Beyond, of samples, so that its cost is bounded.
uint64_t takeFingerprint(StringRef Bytes) {
  constexpr size_t Count = 32, Each = 32;
  char Samples[Count * Each];
  size_t Size = Bytes.size();
  if (Size > sizeof(Samples)) {
    for (size_t I = 0; I < Count; ++I)
      std::memcpy(Samples + I * Each,
                  Bytes.data() + (Size - Each) * I / (Count - 1), Each);
    Bytes = {Samples, sizeof(Samples)};
  }
  return llvm::xxh3_64bits(Bytes) + Size;
}

Error noteData(Live<DeviceObject> &Object, olx_data_event_t Event,
               NonNull<const char *> Name, NonNull<const void *> HostPtr,
               size_t Size) {
  if (unsigned(Event) > OLX_DATA_COPIED_OUT)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Event " + Twine(unsigned(Event)) + " is no data event");
  Recorder *To = Recorder::get();
  bool Compares = To && To->wantsSummary() && Event >= OLX_DATA_COPIED_IN;
  annotate(tracing::DataRecord{Event, Object.Handle, HostPtr, Size,
                               Compares
                                   ? takeFingerprint(toBytes(HostPtr, Size))
                                   : 0},
           Name.Value);
  return Error::success();
}

Error ignoreLeak(NonNull<const void *> Object) {
  annotate(tracing::IgnoreRecord{Object});
  return Error::success();
}

Error finishTrace() {
  if (Recorder *To = Recorder::get())
    To->finish(/*IsNormalEnd=*/false);
  return Error::success();
}

} // namespace

OFFLOAD_EXTENSION(olxGetTracing, getTracing, (bool *On), On)
OFFLOAD_EXTENSION(olxPushRange, pushRange,
                  (const char *Name, const char *Source), Name, Source)
OFFLOAD_EXTENSION(olxNoteData, noteData,
                  (ol_device_handle_t Device, olx_data_event_t Event,
                   const char *Name, const void *HostPtr, size_t Size),
                  Device, Event, Name, HostPtr, Size)
OFFLOAD_EXTENSION(olxIgnoreLeak, ignoreLeak, (const void *Object), Object)

extern "C" ol_result_t olxPopRange() {
  return enter<popRange>({"olxPopRange", ""}, nullptr);
}

extern "C" ol_result_t olxFinishTrace() {
  return enter<finishTrace>({"olxFinishTrace", ""}, nullptr);
}
