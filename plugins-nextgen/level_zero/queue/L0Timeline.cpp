//===- L0Timeline.cpp - The stamps of one list ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Timeline.h"

#include "StampPatience.h"

namespace offload {

/// Nanoseconds. A stamp in memory is read in a fraction of this.
static constexpr uint64_t SlowRead = 1500;

Error L0Timeline::prepare() {
  if (!IsWatched)
    if (Error Err = Clock.watch(weak_from_this()))
      return Err;
  IsWatched = true;
  return Error::success();
}

void L0Timeline::addPart(std::shared_ptr<L0Event> Event, uint64_t Appended) {
  Parts.push_back({std::move(Event), Appended});
}

void L0Timeline::finish(std::shared_ptr<CommandTimes> Times) {
  if (Parts.empty())
    return;
  Parts.back().IsLast = true;
  Parts.back().Times = std::move(Times);
  std::unique_lock Lock(PendingLock);
  for (Part &Each : Parts)
    Pending.push_back(std::move(Each));
  bool IsDue = Pending.size() >= (ReadsAreSlow ? 1024 : 64);
  Lock.unlock();
  Parts.clear();
  if (IsDue)
    if (std::unique_lock Reading(ReadMutex, std::try_to_lock); Reading)
      readReady();
}

void L0Timeline::take(Part &Done, Expected<Interval> Span) {
  if (Span) {
    LastEnd = Span->End;
    Start = Span->Start = Start.value_or(Span->Start);
  } else {
    Failed = Failure::take(Span.takeError());
  }
  if (!Done.IsLast)
    return;
  if (Done.Times)
    Done.Times->set(Failed ? Expected<Interval>(Failed->toError()) : *Span);
  Start.reset();
  Failed.reset();
}

void L0Timeline::readReady() {
  uint64_t Began = getHostTime(), Unread = std::exchange(LastLook, Began);
  {
    std::lock_guard Lock(PendingLock);
    std::swap(Pending, Spare);
  }
  for (Part &New : Spare)
    Taken.push(std::move(New));
  Spare.clear();

  std::optional<L0Clock::Present> Now;
  uint64_t ReadAt = 0;
  auto Read = [&](const Part &Next) -> Expected<std::optional<Interval>> {
    std::optional<ze_kernel_timestamp_result_t> Raw;
    if (Error Err = Next.Event->readStamp().moveInto(Raw))
      return Err;
    if (!Raw)
      return std::nullopt;
    if (!Now) {
      if (Error Err = Clock.getPresent().moveInto(Now))
        return Err;
      ReadAt = getHostTime();
    }
    if (Clock.wraps() &&
        std::max(Unread, Next.Appended) + Clock.getTurn() / 2 < ReadAt)
      return makeError(
          OL_ERRC_BACKEND_FAILURE,
          "the command's times are lost, as the process was stopped "
          "for longer than the device's timer can count");
    return Clock.convert(Raw->global, *Now, LastEnd, Next.Appended);
  };
  uint64_t Count = 0;
  for (; !Taken.empty(); Taken.pop(), ++Count) {
    Expected<std::optional<Interval>> Span = Read(Taken.front());
    if (Span && !*Span)
      break;
    take(Taken.front(), Span ? Expected<Interval>(**Span) : Span.takeError());
  }
  if (Count >= 32)
    ReadsAreSlow = getHostTime() - Began > Count * SlowRead;
}

void L0Timeline::collect() {
  std::lock_guard Reading(ReadMutex);
  readReady();
}

void L0Timeline::close() {
  finish(nullptr);
  std::lock_guard Reading(ReadMutex);
  readReady();
  for (StampPatience Patience;
       !Taken.empty() && !DriverIsStuck && Patience.pause();)
    readReady();
  for (; !Taken.empty(); Taken.pop())
    take(Taken.front(),
         makeError(OL_ERRC_BACKEND_FAILURE, "the command did not finish"));
}

} // namespace offload
