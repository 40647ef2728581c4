//===- TraceAPI.cpp - API functions that annotate a trace -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Implementation.h"
#include "Tracer.h"

#include "llvm/Support/xxhash.h"

using namespace offload;
using tracing::Tracer;

/// Counted even without tracing, so that an unmatched pop always fails.
static thread_local unsigned OpenRanges = 0;

static void annotate(tracing::Record::Facts What, StringRef Name = {},
                     StringRef Source = {}) {
  if (Tracer *To = Tracer::get())
    To->add(getHostTime(), std::move(What), Name, Source);
}

Error offload::olxGetTracingImpl(bool *On) {
  *On = tracing::isOn();
  return Error::success();
}

Error offload::olxPushRangeImpl(const char *Name, const char *Source) {
  annotate(tracing::PushRecord{}, Name, Source);
  ++OpenRanges;
  return Error::success();
}

Error offload::olxPopRangeImpl() {
  if (!OpenRanges)
    return makeError(OL_ERRC_INVALID_ARGUMENT, "this thread has no open range");
  --OpenRanges;
  annotate(tracing::PopRecord{});
  return Error::success();
}

/// Hashes \p Bytes. Above 1 KiB, only evenly spaced samples are hashed, so that
/// the cost is bounded.
static uint64_t takeFingerprint(StringRef Bytes) {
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

Error offload::olxNoteDataImpl(Live<DeviceObject> &Object,
                               olx_data_event_t Event, const char *Name,
                               const void *HostPtr, size_t Size) {
  if (unsigned(Event) > OLX_DATA_COPIED_OUT)
    return makeError(OL_ERRC_INVALID_ENUMERATION,
                     "Event " + Twine(unsigned(Event)) + " is no data event");
  Tracer *To = Tracer::get();
  bool Compares = To && To->wantsSummary() && Event >= OLX_DATA_COPIED_IN;
  annotate(tracing::DataRecord{Event, Object.Handle, HostPtr, Size,
                               Compares
                                   ? takeFingerprint(toBytes(HostPtr, Size))
                                   : 0},
           Name);
  return Error::success();
}

Error offload::olxIgnoreLeakImpl(const void *Object) {
  annotate(tracing::IgnoreRecord{Object});
  return Error::success();
}

Error offload::olxFinishTraceImpl() {
  if (Tracer *To = Tracer::get())
    To->finish(/*IsNormalEnd=*/false);
  return Error::success();
}
