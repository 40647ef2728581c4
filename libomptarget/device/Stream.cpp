//===- Stream.cpp - The commands of one construct -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Stream.h"

#include "HostMemory.h"
#include "Settings.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>
#include <cstring>

using namespace llvm;

namespace omptarget {

/// The staging buffer has room for a region's pack in each direction.
static constexpr size_t StagingSize = 2 * Settings::MaxPackSize;

template <typename Fn> Error Stream::submit(Fn Command) {
  if (Target.isHost())
    return check(Command(nullptr));
  if (Error Err = ensureQueue())
    return Err;
  Busy = true;
  return check(Command(OwnQueue->Handle.get()));
}

[[gnu::always_inline]] Error Stream::synchronize() {
  assert(Busy && OwnQueue && "there is no command to wait for");
  Busy = false;
  Error Err = check(olSyncQueue(OwnQueue->Handle.get()));
  // A queue that has failed fails for ever, so it must not be reused.
  if (Err)
    OwnQueue = nullptr;
  for (auto [To, From, Size] : PendingWrites)
    if (!Err)
      Err = writeBack(To, From, Size);
  PendingWrites.clear();
  Staged = 0;
  return Err;
}

Expected<std::pair<uint64_t, uint64_t>>
Stream::time(function_ref<Error()> Submit) {
  if (Target.isHost() || !Target.supports(OLX_FEATURE_TIMING)) {
    auto Now = []() -> uint64_t {
      return std::chrono::steady_clock::now().time_since_epoch() /
             std::chrono::nanoseconds(1);
    };
    uint64_t Start = Now();
    if (Error Err = Submit())
      return Err;
    if (Error Err = wait())
      return Err;
    return std::pair(Start, Now());
  }

  if (Error Err = ensureQueue())
    return Err;
  ol_queue_handle_t On = OwnQueue->Handle.get();
  if (Error Err = check(olxSetQueueTiming(On, true)))
    return Err;
  scope_exit TurnOff([&] { olxSetQueueTiming(On, false); });
  if (Error Err = Submit())
    return Err;
  offload::OwnedEvent Done;
  if (Error Err = check(offload::create(Done, olCreateEvent, On)))
    return Err;
  olx_event_times_t Times{sizeof(Times)};
  if (Error Err = check(olxGetEventTimes(Done.get(), &Times)))
    return Err;
  uint64_t Device = 0, Host = 0;
  if (Error Err = check(olxGetDeviceTime(Target.Handle, &Device, &Host)))
    return Err;
  return std::pair(Times.Start - Device + Host, Times.End - Device + Host);
}

Error Stream::copyIn(char *To, const void *From, size_t Size) {
  if (Target.isHost()) {
    std::memmove(To, From, Size);
    return Error::success();
  }
  return submit([&](ol_queue_handle_t On) {
    return olMemcpy(On, To, Target.Handle, From, Target.Host, Size);
  });
}

Error Stream::copyToWritable(char *To, const char *From, size_t Size) {
  return submit([&](ol_queue_handle_t On) {
    return olMemcpy(On, To, Target.Host, From, Target.Handle, Size);
  });
}

Error Stream::copyOut(char *To, const char *From, size_t Size) {
  if (Target.isHost())
    return copyBack(To, From, Size);
  if (isWritable(To))
    return copyToWritable(To, From, Size);
  for (size_t Done = 0; Done < Size; Done += Settings::MaxPackSize)
    if (Error Err =
            scatter({{To + Done, const_cast<char *>(From) + Done,
                      std::min<size_t>(Size - Done, Settings::MaxPackSize)}}))
      return Err;
  return Error::success();
}

Expected<char *> Stream::stage(size_t Size) {
  assert(!Target.isHost() && "the host copies without staging");
  assert(Size <= Settings::MaxPackSize && "only small copies are staged");
  if (Staged + Size > StagingSize)
    if (Error Err = wait())
      return Err;
  if (Error Err = ensureQueue())
    return Err;
  if (!OwnQueue->Staging)
    if (Error Err = Target.allocate(StagingSize, 0, OL_ALLOC_TYPE_HOST)
                        .moveInto(OwnQueue->Staging))
      return Err;
  return OwnQueue->Staging.get() +
         std::exchange(Staged, alignTo(Staged + Size, 64));
}

/// Returns the bytes on the device from the first segment to the end of all.
static size_t getSpan(ArrayRef<CopySegment> Segments) {
  assert(std::ranges::is_sorted(Segments, {}, &CopySegment::Device) &&
         "segments are sorted by device address");
  char *End = Segments.front().Device;
  for (const CopySegment &Next : Segments)
    End = std::max(End, Next.Device + Next.Size);
  return End - Segments.front().Device;
}

Error Stream::gather(ArrayRef<CopySegment> Segments) {
  char *First = Segments.front().Device;
  size_t Span = getSpan(Segments);
  Expected<char *> Pinned = stage(Span);
  if (!Pinned)
    return Pinned.takeError();
  for (auto [Host, Device, Size] : Segments)
    std::memcpy(*Pinned + (Device - First), Host, Size);
  return copyIn(First, *Pinned, Span);
}

Expected<const char *> Stream::fetch(const char *From, size_t Size) {
  Expected<char *> Pinned = stage(Size);
  if (Pinned)
    if (Error Err = copyToWritable(*Pinned, From, Size))
      return Err;
  return Pinned;
}

Error Stream::scatter(ArrayRef<CopySegment> Segments) {
  char *First = Segments.front().Device;
  Expected<const char *> Pinned = fetch(First, getSpan(Segments));
  if (!Pinned)
    return Pinned.takeError();
  for (auto [Host, Device, Size] : Segments)
    PendingWrites.push_back({Host, *Pinned + (Device - First), Size});
  return Error::success();
}

Error Stream::copyStrided(DeviceAddress To, DeviceAddress From, size_t RowBytes,
                          ArrayRef<CopyDimension> Dimensions) {
  // Inner dimensions without gaps make one longer row.
  while (!Dimensions.empty() && (Dimensions.back().Count == 1 ||
                                 (Dimensions.back().ToPitch == RowBytes &&
                                  Dimensions.back().FromPitch == RowBytes)))
    RowBytes *= Dimensions.consume_back().Count;

  // olxMemcpyRect takes two dimensions, and slices that do not interleave.
  auto Spans = [](const CopyDimension &Outer, const CopyDimension &Inner) {
    return Outer.ToPitch >= Inner.Count * Inner.ToPitch &&
           Outer.FromPitch >= Inner.Count * Inner.FromPitch;
  };
  if (Dimensions.size() > 2 ||
      (Dimensions.size() == 2 && !Spans(Dimensions[0], Dimensions[1]))) {
    for (size_t I = 0; I < Dimensions[0].Count; ++I)
      if (Error Err = copyStrided(
              {To.Address + I * Dimensions[0].ToPitch, To.Device},
              {From.Address + I * Dimensions[0].FromPitch, From.Device},
              RowBytes, Dimensions.drop_front()))
        return Err;
    return Error::success();
  }

  CopyDimension Rows =
      Dimensions.empty() ? CopyDimension{1, 0, 0} : Dimensions.back();
  CopyDimension Slices =
      Dimensions.size() < 2 ? CopyDimension{1, 0, 0} : Dimensions.front();
  olx_rect_t ToRect{sizeof(ToRect), To.Address, To.Device, Rows.ToPitch,
                    Slices.ToPitch};
  olx_rect_t FromRect{sizeof(FromRect), From.Address, From.Device,
                      Rows.FromPitch, Slices.FromPitch};
  return submit([&](ol_queue_handle_t On) {
    return olxMemcpyRect(On, &ToRect, &FromRect, RowBytes, Rows.Count,
                         Slices.Count);
  });
}

Error Stream::fill(void *To, char Byte, size_t Size) {
  return submit(
      [&](ol_queue_handle_t On) { return olMemFill(On, To, 1, &Byte, Size); });
}

[[gnu::always_inline]] Error
Stream::launch(ol_symbol_handle_t Kernel, ArrayRef<char *> Arguments,
               const ol_kernel_launch_size_args_t &Shape) {
  return submit([&](ol_queue_handle_t On) {
    return olLaunchKernel(On, Target.Handle, Kernel, Arguments.data(),
                          Arguments.size() * sizeof(char *), &Shape);
  });
}

Expected<char *> Stream::getScratch(size_t Size, size_t ZeroedSize) {
  if (Error Err = ensureQueue())
    return Err;
  if (OwnQueue->ScratchSize < Size) {
    Size = PowerOf2Ceil(Size);
    if (Error Err = Target.allocate(Size).moveInto(OwnQueue->Scratch))
      return Err;
    if (Error Err = fill(OwnQueue->Scratch.get(), 0, ZeroedSize))
      return Err;
    OwnQueue->ScratchSize = Size;
  }
  return OwnQueue->Scratch.get();
}

} // namespace omptarget
