//===- L0StampReader.cpp - The stamps of one list -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0StampReader.h"

#include "StampPatience.h"

namespace offload {

/// A driver that needs more nanoseconds than this for each timestamp is slow.
/// One that only reads memory needs a fraction of it.
static constexpr uint64_t SlowRead = 1500;

Error L0StampReader::prepare() {
  if (!IsWatched)
    if (Error Err = Clock.watch(weak_from_this()))
      return Err;
  IsWatched = true;
  return Error::success();
}

void L0StampReader::addPart(std::shared_ptr<L0Event> Event, uint64_t Appended) {
  Parts.push_back({std::move(Event), Appended});
}

void L0StampReader::finish(std::shared_ptr<CommandTimes> Times) {
  if (Parts.empty())
    return;
  Parts.back().IsLast = true;
  Parts.back().Times = std::move(Times);
  ScopedLock Lock(PendingLock);
  for (Part &Each : Parts)
    Pending.push_back(std::move(Each));
  bool IsDue = Pending.size() >= (ReadsAreSlow ? 1024 : 64);
  Lock.unlock();
  Parts.clear();
  if (IsDue && ReadMutex.tryLock()) {
    ScopedLock Reading(ReadMutex, std::adopt_lock);
    readReady();
  }
}

void L0StampReader::take(Part &Done, Expected<Interval> Span) {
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

void L0StampReader::readReady() {
  uint64_t Began = getHostTime(), Unread = std::exchange(LastLook, Began);
  {
    ScopedLock Lock(PendingLock);
    std::swap(Pending, Spare);
  }
  for (Part &New : Spare)
    Taken.push(std::move(New));
  Spare.clear();

  std::optional<L0Clock::Present> Now;
  uint64_t ReadAt = 0;
  auto Read = [&](const Part &Next)
                  REQUIRES(ReadMutex) -> Expected<std::optional<Interval>> {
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
        std::max(Unread, Next.Appended) + Clock.getPeriod() / 2 < ReadAt)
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

void L0StampReader::collect() {
  ScopedLock Reading(ReadMutex);
  readReady();
}

void L0StampReader::close() {
  finish(nullptr);
  ScopedLock Reading(ReadMutex);
  readReady();
  for (StampPatience Patience;
       !Taken.empty() && !DriverIsStuck && Patience.pause();)
    readReady();
  for (; !Taken.empty(); Taken.pop())
    take(Taken.front(),
         makeError(OL_ERRC_BACKEND_FAILURE, "the command did not finish"));
}

} // namespace offload
