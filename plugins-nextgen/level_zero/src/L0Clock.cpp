//===- L0Clock.cpp - A device's timer -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Clock.h"

#include "L0Device.h"
#include "L0Queue.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <numeric>

namespace offload {

/// Two crystals drift apart by some microseconds in this many nanoseconds.
static constexpr uint64_t MaxAnchorAge = 100'000'000;
/// The first may wait for a busy engine; the best of the rest counts.
static constexpr int CalibrationRounds = 6;
/// How many stamps a list lets pile up before it reads them itself.
static constexpr size_t CollectInterval = 1024;

/// The number with the low \p Bits of \p Reading that is nearest to \p Guess.
static uint64_t extend(uint64_t Reading, uint32_t Bits, uint64_t Guess) {
  return Guess + llvm::SignExtend64(Reading - Guess, Bits);
}

L0Clock::L0Clock(L0Device &Device)
    : Device(Device), Context(Device.getContext()),
      Events(Context, Device.get(), ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
      TickLength(Device.getProperties().NanosecondsPerTick),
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
        TickLength <= 0 || !GlobalBits || !StampBits)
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
              ? extend(Reading, GlobalBits,
                       Ticks + uint64_t((Now - Anchor.Host) / TickLength))
              : Reading & llvm::maskTrailingOnes<uint64_t>(GlobalBits);
  Anchor = {uint64_t(Ticks * TickLength), Now};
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

Expected<std::shared_ptr<L0Timeline>> L0Clock::createTimeline() {
  if (Error Err = prepare())
    return Err;
  auto Timeline = std::make_shared<L0Timeline>(*this);
  std::lock_guard Lock(Mutex);
  // With more bits, a turn takes weeks.
  if (StampBits < 48) {
    llvm::erase_if(Timelines, [](const auto &Old) { return Old.expired(); });
    Timelines.push_back(Timeline);
    if (!Watcher.joinable())
      Watcher = std::thread([this] { watch(); });
  }
  return Timeline;
}

void L0Clock::watch() {
  std::unique_lock Lock(Mutex);
  std::chrono::nanoseconds Interval(
      uint64_t(std::ldexp(TickLength, int(StampBits)) / 8));
  while (!Woken.wait_for(Lock, Interval, [&] { return Stopping; })) {
    std::vector<std::weak_ptr<L0Timeline>> Watched = Timelines;
    Lock.unlock();
    for (const std::weak_ptr<L0Timeline> &Known : Watched)
      if (std::shared_ptr<L0Timeline> Timeline = Known.lock())
        Timeline->collect();
    Lock.lock();
  }
}

Expected<Interval> L0Clock::convert(ze_kernel_timestamp_data_t Stamp,
                                    uint64_t Floor, uint64_t Appended) {
  Expected<int64_t> Lead = getLead();
  if (!Lead)
    return Lead.takeError();
  // What this reads was fixed before any timeline existed.
  uint64_t Shift = Distance.value_or(0);
  auto ToTicks = [&](uint64_t Time) { return uint64_t(Time / TickLength); };
  uint64_t End = extend(Stamp.kernelEnd + Shift, StampBits,
                        ToTicks(getHostTime() + *Lead));
  uint64_t Length = (Stamp.kernelEnd - Stamp.kernelStart) &
                    llvm::maskTrailingOnes<uint64_t>(StampBits);
  // A command that took whole turns started as soon as it could. The margin is
  // for the error of these bounds.
  if (StampBits < 64) {
    uint64_t Turn = uint64_t(1) << StampBits;
    auto Idle = int64_t(End - Length + Turn / 16 -
                        ToTicks(std::max(Floor, Appended + *Lead)));
    Length += llvm::alignDown(std::max<int64_t>(Idle, 0), Turn);
  }
  return Interval{uint64_t((End - Length) * TickLength),
                  uint64_t(End * TickLength), *Lead};
}

class L0Timeline::Stamp final : public StampTy {
public:
  explicit Stamp(std::weak_ptr<L0Timeline> Owner) : Owner(std::move(Owner)) {}

  Expected<std::optional<Interval>> read() override {
    if (!IsSet)
      if (std::shared_ptr<L0Timeline> Timeline = Owner.lock())
        Timeline->collect();
    if (!IsSet)
      return std::nullopt;
    if (Failed)
      return Failed->toError();
    return Times;
  }

  void set(Expected<Interval> Result) {
    if (Result)
      Times = *Result;
    else
      Failed = std::make_unique<Failure>(Failure::take(Result.takeError()));
    IsSet = true;
  }

private:
  std::weak_ptr<L0Timeline> Owner;
  Interval Times{};
  std::unique_ptr<Failure> Failed;
  std::atomic<bool> IsSet = false;
};

std::shared_ptr<StampTy> L0Timeline::add(std::shared_ptr<L0Event> Event,
                                         uint64_t Appended) {
  auto Result = std::make_shared<Stamp>(weak_from_this());
  std::unique_lock Lock(PendingLock);
  Pending.push({Result, std::move(Event), Appended});
  bool IsDue = Pending.size() % CollectInterval == 0;
  Lock.unlock();
  if (IsDue)
    collect();
  return Result;
}

Expected<std::optional<Interval>> L0Timeline::query(const Unread &Next) {
  Expected<std::optional<ze_kernel_timestamp_result_t>> Raw =
      Next.Event->readStamp();
  if (!Raw)
    return Raw.takeError();
  if (!*Raw)
    return std::nullopt;
  return Clock.convert((*Raw)->global, LastEnd, Next.Appended);
}

void L0Timeline::collect() {
  std::lock_guard Reading(ReadMutex);
  std::unique_lock Lock(PendingLock);
  while (!Pending.empty()) {
    Unread Next = Pending.front();
    Lock.unlock();
    Expected<std::optional<Interval>> Times = query(Next);
    if (Times && !*Times)
      return;
    if (Times)
      LastEnd = (*Times)->End;
    Next.Result->set(Times ? Expected<Interval>(**Times) : Times.takeError());
    Lock.lock();
    Pending.pop();
  }
}

void L0Timeline::close() {
  collect();
  std::lock_guard Reading(ReadMutex);
  std::lock_guard Lock(PendingLock);
  while (!Pending.empty())
    Pending.pop().Result->set(
        makeError(OL_ERRC_BACKEND_FAILURE, "the command did not finish"));
}

} // namespace offload
