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

/// Room for a region's way in and its way out.
static constexpr size_t StagingSize = 2 * Settings::MaxPackSize;

Stream::~Stream() {
  // Still busy only after an error, which the caller has.
  consumeError(wait());
  if (OwnQueue)
    Target.returnQueue(std::move(OwnQueue));
}

Error Stream::borrowQueue() {
  return OwnQueue ? Error::success() : Target.takeQueue().moveInto(OwnQueue);
}

template <typename Fn> Error Stream::submit(Fn Command) {
  if (Target.isHost())
    return check(Command(nullptr));
  if (Error Err = borrowQueue())
    return Err;
  Busy = true;
  return check(Command(OwnQueue->Handle.get()));
}

Error Stream::wait() {
  if (!std::exchange(Busy, false))
    return Error::success();
  Error Err = check(olSyncQueue(OwnQueue->Handle.get()));
  // A queue that has failed stays so.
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
Stream::time(function_ref<Error()> Command) {
  if (Target.isHost() || !Target.supports(OLX_FEATURE_TIMING)) {
    auto Now = []() -> uint64_t {
      return std::chrono::steady_clock::now().time_since_epoch() /
             std::chrono::nanoseconds(1);
    };
    uint64_t Start = Now();
    if (Error Err = Command())
      return Err;
    if (Error Err = wait())
      return Err;
    return std::pair(Start, Now());
  }

  if (Error Err = borrowQueue())
    return Err;
  ol_queue_handle_t On = OwnQueue->Handle.get();
  if (Error Err = check(olxSetQueueTiming(On, true)))
    return Err;
  scope_exit TurnOff([&] { olxSetQueueTiming(On, false); });
  if (Error Err = Command())
    return Err;
  ol_event_handle_t Done = nullptr;
  if (Error Err = check(olCreateEvent(On, &Done)))
    return Err;
  Owned<ol_event_handle_t, olDestroyEvent> Event(Done);
  olx_event_times_t Times{sizeof(Times)};
  if (Error Err = check(olxGetEventTimes(Done, &Times)))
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
  if (Target.isHost()) {
    std::memmove(To, From, Size);
    return Error::success();
  }
  return submit([&](ol_queue_handle_t On) {
    return olMemcpy(On, To, Target.Host, From, Target.Handle, Size);
  });
}

Error Stream::copyOut(char *To, const char *From, size_t Size) {
  // Here a system call would cost more than comparing does.
  if (Target.isHost() && Size <= Settings::MaxPackSize)
    return writeBack(To, From, Size);
  if (isWritable(To))
    return copyToWritable(To, From, Size);
  if (Target.isHost())
    return writeBack(To, From, Size);
  for (size_t Done = 0; Done < Size; Done += Settings::MaxPackSize)
    if (Error Err =
            scatter({{To + Done, const_cast<char *>(From) + Done,
                      std::min<size_t>(Size - Done, Settings::MaxPackSize)}}))
      return Err;
  return Error::success();
}

Expected<char *> Stream::stage(size_t Size) {
  if (Staged + Size > StagingSize)
    if (Error Err = wait())
      return Err;
  if (Error Err = borrowQueue())
    return Err;
  if (!OwnQueue->Staging)
    if (Error Err = Target.allocate(StagingSize, 0, OL_ALLOC_TYPE_HOST)
                        .moveInto(OwnQueue->Staging))
      return Err;
  return OwnQueue->Staging.get() +
         std::exchange(Staged, alignTo(Staged + Size, 64));
}

static size_t getSpan(ArrayRef<CopySegment> Segments) {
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
                          ArrayRef<CopyDimension> Levels) {
  while (!Levels.empty() &&
         (Levels.back().Count == 1 || (Levels.back().ToPitch == RowBytes &&
                                       Levels.back().FromPitch == RowBytes)))
    RowBytes *= Levels.consume_back().Count;

  // Slices that interleave are no rectangle.
  auto Spans = [](const CopyDimension &Outer, const CopyDimension &Inner) {
    return Outer.ToPitch >= Inner.Count * Inner.ToPitch &&
           Outer.FromPitch >= Inner.Count * Inner.FromPitch;
  };
  if (Levels.size() > 2 ||
      (Levels.size() == 2 && !Spans(Levels[0], Levels[1]))) {
    for (size_t I = 0; I < Levels[0].Count; ++I)
      if (Error Err =
              copyStrided({To.Address + I * Levels[0].ToPitch, To.Device},
                          {From.Address + I * Levels[0].FromPitch, From.Device},
                          RowBytes, Levels.drop_front()))
        return Err;
    return Error::success();
  }

  CopyDimension Rows = Levels.empty() ? CopyDimension{1, 0, 0} : Levels.back();
  CopyDimension Slices =
      Levels.size() < 2 ? CopyDimension{1, 0, 0} : Levels.front();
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

Error Stream::launch(ol_symbol_handle_t Kernel, ArrayRef<char *> Arguments,
                     const ol_kernel_launch_size_args_t &Shape) {
  return submit([&](ol_queue_handle_t On) {
    return olLaunchKernel(On, Target.Handle, Kernel, Arguments.data(),
                          Arguments.size() * sizeof(char *), &Shape);
  });
}

Expected<char *> Stream::getScratch(size_t Size, size_t ZeroedSize) {
  if (Error Err = borrowQueue())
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
