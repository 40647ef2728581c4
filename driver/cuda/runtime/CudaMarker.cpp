//===- CudaMarker.cpp - Points in a GPU's streams -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaMarker.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace zep::cuda {

Expected<uint64_t> TimedEvent::read(CudaDevice &Device) {
  if (uint64_t Known = Time)
    return Known;
  ContextScope Scope = Device.enter();
  Expected<uint64_t> Found = Device.Clock.timeOf(Event.get(), *Origin);
  if (Found)
    Time = *Found;
  return Found;
}

std::unique_ptr<TimedEvent> SpareEvents::take() {
  offload::ScopedLock Guard(Lock);
  return Events.empty() ? nullptr : Events.pop_back_val();
}

void SpareEvents::give(std::unique_ptr<TimedEvent> Event) {
  constexpr size_t MaxEvents = 8192;
  offload::ScopedLock Guard(Lock);
  if (Events.size() < MaxEvents)
    Events.push_back(std::move(Event));
}

Expected<std::shared_ptr<TimedEvent>> Stopwatch::start() {
  // On an idle GPU, sharing the event adds the time since that event to the
  // command, so only a very recent event is shared.
  if (EndsWithEvent && std::chrono::steady_clock::now() - Stopped < 2us)
    return Newest;
  return stop();
}

Expected<std::shared_ptr<TimedEvent>> Stopwatch::stop() {
  EndsWithEvent = false;
  std::unique_ptr<TimedEvent> Next = Spares->take();
  if (!Next) {
    Next = std::make_unique<TimedEvent>();
    if (Error E = createCudaEvent(/*Timed=*/true).moveInto(Next->Event))
      return E;
  }
  Next->Time.store(0, std::memory_order_relaxed);
  // At a distance of one second, a float of milliseconds still resolves 60 ns.
  if (Error E = Device.Clock.anchor(1s).moveInto(Next->Origin))
    return E;
  if (Error E = cuEventRecord(Next->Event.get(), Stream))
    return E;
  Newest.reset(Next.release(), [Spares = Spares](TimedEvent *Released) {
    Spares->give(std::unique_ptr<TimedEvent>(Released));
  });
  EndsWithEvent = true;
  Stopped = std::chrono::steady_clock::now();
  return Newest;
}

namespace {

class PlainMarker final : public CudaMarker {
public:
  PlainMarker(CudaDevice &Device, UniqueEvent Event)
      : Device(Device), Event(std::move(Event)) {}

  Expected<bool> isReached() override {
    return Device.isDone(cuEventQuery, Event.get());
  }
  Error wait() override {
    return Device.isDone(cuEventSynchronize, Event.get()).takeError();
  }
  Expected<std::optional<backend::Span>> span() override {
    llvm_unreachable("the marker is not timed");
  }

  Error record(CUstream Stream, Stopwatch &,
               function_ref<Error()> Submit) override {
    if (Error E = Submit())
      return E;
    return cuEventRecord(Event.get(), Stream);
  }
  Error makeStreamWait(CUstream Stream) override {
    return cuStreamWaitEvent(Stream, Event.get(), 0);
  }

private:
  CudaDevice &Device;
  UniqueEvent Event;
};

class TimedMarker final : public CudaMarker {
public:
  explicit TimedMarker(CudaDevice &Device) : Device(Device) {}

  Expected<bool> isReached() override {
    return isDone(cuEventQuery, *get().End);
  }
  Error wait() override {
    return isDone(cuEventSynchronize, *get().End).takeError();
  }
  Expected<std::optional<backend::Span>> span() override {
    auto [Start, End] = get();
    Expected<bool> Reached = isDone(cuEventQuery, *End);
    if (!Reached)
      return Reached.takeError();
    if (!*Reached)
      return std::nullopt;
    backend::Span Took;
    if (Error E = Start->read(Device).moveInto(Took.Start))
      return E;
    if (Error E = End->read(Device).moveInto(Took.End))
      return E;
    return Took;
  }

  Error record(CUstream, Stopwatch &Watch,
               function_ref<Error()> Submit) override {
    Ends New;
    if (Error E = Watch.start().moveInto(New.Start))
      return E;
    if (Error E = Submit())
      return E;
    if (Error E = Watch.stop().moveInto(New.End))
      return E;
    offload::ScopedLock Lock(Mutex);
    std::swap(Latest, New);
    return Error::success();
  }
  Error makeStreamWait(CUstream Stream) override {
    return cuStreamWaitEvent(Stream, get().End->Event.get(), 0);
  }

private:
  struct Ends {
    std::shared_ptr<TimedEvent> Start, End;
  };

  Ends get() {
    offload::ScopedLock Lock(Mutex);
    return Latest;
  }
  Expected<bool> isDone(const CudaFunction<CUevent> &Wait, TimedEvent &End) {
    if (!errorToBool(End.read(Device).takeError()))
      return true;
    return Device.isDone(Wait, End.Event.get());
  }

  CudaDevice &Device;
  offload::BlockingMutex Mutex;
  Ends Latest GUARDED_BY(Mutex);
};

} // namespace

Expected<std::unique_ptr<backend::Marker>> createMarkerOn(CudaDevice &Device,
                                                          bool Timed) {
  if (Timed)
    return std::make_unique<TimedMarker>(Device);
  ContextScope Scope = Device.enter();
  Expected<UniqueEvent> Event = createCudaEvent(/*Timed=*/false);
  if (!Event)
    return Event.takeError();
  return std::make_unique<PlainMarker>(Device, std::move(*Event));
}

} // namespace zep::cuda
