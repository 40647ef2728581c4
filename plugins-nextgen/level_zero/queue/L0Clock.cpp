//===- L0Clock.cpp - A device's timer -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Clock.h"

#include "L0Queue.h"
#include "support/Thread.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

namespace offload {

/// The global counter is read again after this many nanoseconds, in which the
/// host's and the device's clocks drift apart by some microseconds.
static constexpr uint64_t MaxAnchorAge = 100'000'000;
/// A round of calibration may wait for a busy engine, so the quickest counts.
static constexpr int CalibrationRounds = 6;
/// A counter with this many bits takes days at least to wrap.
static constexpr uint32_t EndlessBits = 48;

/// Returns the number with the low \p Bits of \p Reading that is nearest to \p
/// Guess.
static uint64_t extend(uint64_t Reading, uint32_t Bits, uint64_t Guess) {
  return Guess + llvm::SignExtend64(Reading - Guess, Bits);
}

L0Clock::L0Clock(L0QueueContext &Queues)
    : Queues(Queues), Device(Queues.Device), Context(Device.getContext()),
      Events(Device, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
      TickLength(std::llround(
          std::ldexp(Device.getProperties().NanosecondsPerTick, 32))),
      GlobalBits(std::min(Device.getProperties().Core.timestampValidBits, 64U)),
      StampBits(std::min(Device.getProperties().Core.kernelTimestampValidBits,
                         64U)) {}

L0Clock::~L0Clock() {
  if (!Watcher.joinable())
    return;
  ScopedLock Lock(Mutex);
  Stopping = true;
  Lock.unlock();
  Woken.notifyOne();
  Watcher.join();
}

bool L0Clock::isAvailable() const {
  std::call_once(Probed, [&] {
    if (!Context.hasApi(1) || !Context.Api.zeDeviceGetGlobalTimestamps ||
        !TickLength || !GlobalBits || !StampBits)
      return;
    // If Intel's driver cannot read the timer, it reports a lost device
    // although the device works. So this call does not note a loss; a later one
    // would.
    uint64_t OnHost = 0, OnDevice = 0;
    ze_result_t Result = Context.Api.zeDeviceGetGlobalTimestamps(
        Device.get(), &OnHost, &OnDevice);
    Available = Result != ZE_RESULT_ERROR_DEVICE_LOST &&
                Result != ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  });
  return Available;
}

Error L0Clock::refresh() {
  if (Error Err = Device.require(OLX_FEATURE_TIMING, "timer"))
    return Err;
  // The driver does not say which of the host's clocks it gives.
  uint64_t Ignored = 0, Reading = 0, Before = getHostTime();
  if (Error Err = L0_CALL(Context, zeDeviceGetGlobalTimestamps, Device.get(),
                          &Ignored, &Reading))
    return Err;
  uint64_t Now = std::midpoint(Before, getHostTime());
  // The host's clock tells how often the counter has wrapped.
  Ticks = Anchor.Host
              ? extend(Reading, GlobalBits, Ticks + toTicks(Now - Anchor.Host))
              : Reading & llvm::maskTrailingOnes<uint64_t>(GlobalBits);
  Anchor = {toTime(Ticks), Now};
  return Error::success();
}

Expected<ClockTy::Moment> L0Clock::read() {
  ScopedLock Lock(Mutex);
  if (Error Err = refresh())
    return Err;
  return Anchor;
}

Expected<int64_t> L0Clock::getLead() {
  ScopedLock Lock(Mutex);
  if (!Anchor.Host || getHostTime() - Anchor.Host > MaxAnchorAge)
    if (Error Err = refresh())
      return Err;
  return Anchor.Device - Anchor.Host;
}

Error L0Clock::calibrate() {
  Expected<std::unique_ptr<L0Queue>> Probe =
      L0Queue::create(Queues, /*ForCopies=*/false);
  if (!Probe)
    return Probe.takeError();
  uint64_t Narrowest = UINT64_MAX, Best = 0;
  for (int Round = 0; Round < CalibrationRounds; ++Round) {
    Expected<std::shared_ptr<L0Event>> Event = Events.acquire();
    if (!Event)
      return Event.takeError();
    if (Error Err = refresh())
      return Err;
    uint64_t Before = Ticks;
    ze_kernel_timestamp_result_t Stamp;
    if (Error Err = (*Probe)->stampNow(**Event).moveInto(Stamp))
      return Err;
    if (Error Err = refresh())
      return Err;
    if (Ticks - Before >= Narrowest)
      continue;
    Narrowest = Ticks - Before;
    // Unless the counters agree, err on the late side: then no command seems to
    // start before it was submitted.
    uint64_t Late = Ticks - Stamp.global.kernelEnd;
    bool Agree =
        (Late & llvm::maskTrailingOnes<uint64_t>(StampBits)) <= Narrowest;
    Best = Agree ? 0 : Late;
  }
  Distance = Best;
  return Error::success();
}

Error L0Clock::prepare() {
  ScopedLock Lock(Mutex);
  return Distance ? Error::success() : calibrate();
}

bool L0Clock::wraps() const { return StampBits < EndlessBits; }

Error L0Clock::watch(std::weak_ptr<TimeSourceTy> Reader) {
  if (Error Err = prepare())
    return Err;
  ScopedLock Lock(Mutex);
  if (wraps()) {
    Readers.add(std::move(Reader));
    if (!Watcher.joinable())
      Watcher = startThread([this] { collectRegularly(); });
  }
  return Error::success();
}

void L0Clock::collectRegularly() {
  ScopedLock Lock(Mutex);
  std::chrono::nanoseconds Interval(getPeriod() / 8);
  while (!Stopping) {
    Woken.waitUntil(Mutex, std::chrono::steady_clock::now() + Interval);
    if (Stopping)
      return;
    WeakList<TimeSourceTy> Watched = Readers;
    ScopedUnlock Unlock(Mutex);
    Watched.forEach([](TimeSourceTy &Reader) { Reader.collect(); });
  }
}

Expected<L0Clock::Present> L0Clock::getPresent() {
  Expected<int64_t> Lead = getLead();
  if (!Lead)
    return Lead.takeError();
  ScopedLock Lock(Mutex);
  assert(Distance && "timestamps are taken only after the calibration");
  return Present{Ticks, *Lead, *Distance};
}

Interval L0Clock::convert(ze_kernel_timestamp_data_t Stamp, Present Now,
                          uint64_t Floor, uint64_t Appended) const {
  uint64_t End = extend(Stamp.kernelEnd + Now.Distance, StampBits, Now.Ticks);
  uint64_t Length = (Stamp.kernelEnd - Stamp.kernelStart) &
                    llvm::maskTrailingOnes<uint64_t>(StampBits);
  // The timestamps do not show whole periods. Assume that the command started
  // as early as it could, with a margin for the error of the two bounds.
  if (wraps()) {
    auto Period = int64_t(getPeriod());
    auto Idle = int64_t(toTime(End - Length) + Period / 16 -
                        std::max(Floor, Appended + Now.Lead));
    if (Idle >= Period) {
      Length += uint64_t(Idle / Period) << StampBits;
      std::call_once(Warned, [&] {
        warnOnError(llvm::createStringError(
            "a command ran or waited for longer than the " +
            Twine(Period / 1'000'000) +
            " ms that the device's timer can count; its time assumes that it "
            "ran"));
      });
    }
  }
  return {toTime(End - Length), toTime(End), Now.Lead};
}

} // namespace offload
