//===- L0Clock.cpp - A device's timer -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Clock.h"

#include "L0Device.h"
#include "L0Queue.h"
#include "support/Thread.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

namespace offload {

/// Two crystals drift apart by some microseconds in this many nanoseconds.
static constexpr uint64_t MaxAnchorAge = 100'000'000;
/// The first may wait for a busy engine; the best of the rest counts.
static constexpr int CalibrationRounds = 6;
/// With this many bits, a turn takes days at least.
static constexpr uint32_t EndlessBits = 48;

/// The number with the low \p Bits of \p Reading that is nearest to \p Guess.
static uint64_t extend(uint64_t Reading, uint32_t Bits, uint64_t Guess) {
  return Guess + llvm::SignExtend64(Reading - Guess, Bits);
}

L0Clock::L0Clock(L0Device &Device)
    : Device(Device), Context(Device.getContext()),
      Events(Context, Device.get(), ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
      TickLength(std::llround(
          std::ldexp(Device.getProperties().NanosecondsPerTick, 32))),
      GlobalBits(std::min(Device.getProperties().Core.timestampValidBits, 64U)),
      StampBits(std::min(Device.getProperties().Core.kernelTimestampValidBits,
                         64U)) {}

L0Clock::~L0Clock() {
  if (!Watcher.joinable())
    return;
  std::unique_lock Lock(Mutex);
  Stopping = true;
  Lock.unlock();
  Woken.notify_one();
  Watcher.join();
}

bool L0Clock::isAvailable() const {
  std::call_once(Probed, [&] {
    if (!Context.hasApi(1) || !Context.Api.zeDeviceGetGlobalTimestamps ||
        !TickLength || !GlobalBits || !StampBits)
      return;
    // Intel's driver calls a device lost whose timer it cannot read, though it
    // works otherwise. If it is lost, the next call will tell.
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
  // The host's clock tells how many turns have passed.
  Ticks = Anchor.Host
              ? extend(Reading, GlobalBits, Ticks + toTicks(Now - Anchor.Host))
              : Reading & llvm::maskTrailingOnes<uint64_t>(GlobalBits);
  Anchor = {toTime(Ticks), Now};
  return Error::success();
}

Expected<ClockTy::Moment> L0Clock::read() {
  std::lock_guard Lock(Mutex);
  if (Error Err = refresh())
    return Err;
  return Anchor;
}

Expected<int64_t> L0Clock::getLead() {
  std::lock_guard Lock(Mutex);
  if (!Anchor.Host || getHostTime() - Anchor.Host > MaxAnchorAge)
    if (Error Err = refresh())
      return Err;
  return Anchor.Device - Anchor.Host;
}

Error L0Clock::calibrate() {
  Expected<std::unique_ptr<L0Queue>> Probe = L0Queue::create(Device, false);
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
  std::lock_guard Lock(Mutex);
  return Distance ? Error::success() : calibrate();
}

bool L0Clock::wraps() const { return StampBits < EndlessBits; }

Error L0Clock::watch(std::weak_ptr<TimeSourceTy> Stamps) {
  if (Error Err = prepare())
    return Err;
  std::lock_guard Lock(Mutex);
  if (wraps()) {
    llvm::erase_if(Timelines, [](const auto &Old) { return Old.expired(); });
    Timelines.push_back(std::move(Stamps));
    if (!Watcher.joinable())
      Watcher = startThread([this] { collectRegularly(); });
  }
  return Error::success();
}

void L0Clock::collectRegularly() {
  std::unique_lock Lock(Mutex);
  std::chrono::nanoseconds Interval(getTurn() / 8);
  while (!Woken.wait_for(Lock, Interval, [&] { return Stopping; })) {
    std::vector<std::weak_ptr<TimeSourceTy>> Watched = Timelines;
    Lock.unlock();
    for (const std::weak_ptr<TimeSourceTy> &Known : Watched)
      if (std::shared_ptr<TimeSourceTy> Timeline = Known.lock())
        Timeline->collect();
    Lock.lock();
  }
}

Expected<L0Clock::Present> L0Clock::getPresent() {
  Expected<int64_t> Lead = getLead();
  if (!Lead)
    return Lead.takeError();
  std::lock_guard Lock(Mutex);
  return Present{Ticks, *Lead};
}

Interval L0Clock::convert(ze_kernel_timestamp_data_t Stamp, Present Now,
                          uint64_t Floor, uint64_t Appended) const {
  // The distance was fixed before any timeline existed.
  uint64_t End =
      extend(Stamp.kernelEnd + Distance.value_or(0), StampBits, Now.Ticks);
  uint64_t Length = (Stamp.kernelEnd - Stamp.kernelStart) &
                    llvm::maskTrailingOnes<uint64_t>(StampBits);
  // A command that took whole turns started as soon as it could. The margin is
  // for the error of these bounds.
  if (wraps()) {
    auto Turn = int64_t(getTurn());
    auto Idle = int64_t(toTime(End - Length) + Turn / 16 -
                        std::max(Floor, Appended + Now.Lead));
    if (Idle >= Turn) {
      Length += uint64_t(Idle / Turn) << StampBits;
      std::call_once(Warned, [&] {
        warnOnError(llvm::createStringError(
            "a command ran or waited for longer than the " +
            Twine(Turn / 1'000'000) +
            " ms that the device's timer can count; its time assumes that it "
            "ran"));
      });
    }
  }
  return {toTime(End - Length), toTime(End), Now.Lead};
}

} // namespace offload
