//===- CudaClock.cpp - A GPU's time, from its events ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaClock.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace zep::cuda {

Expected<uint64_t> CudaClock::Anchor::timeOf(CUevent Other) const {
  float Milliseconds = 0;
  if (Error E = cuEventElapsedTime(&Milliseconds, Event.get(), Other))
    return E;
  return Nanoseconds + std::llround(Milliseconds * 1e6);
}

Expected<std::shared_ptr<const CudaClock::Anchor>>
CudaClock::anchor(std::chrono::seconds Age) {
  offload::ScopedLock Lock(Mutex);
  auto Now = std::chrono::steady_clock::now();
  if (Latest && Now - LatestMade < Age)
    return Latest;

  if (!Stream)
    if (Error E = createCudaStream().moveInto(Stream))
      return E;
  auto Next = std::make_shared<Anchor>();
  if (Error E = createCudaEvent(/*Timed=*/true).moveInto(Next->Event))
    return E;
  if (Error E = cuEventRecord(Next->Event.get(), Stream.get()))
    return E;
  if (Error E = cuEventSynchronize(Next->Event.get()))
    return E;
  // The first anchor takes the host's time, so that no time is ever near zero.
  Next->Nanoseconds = std::chrono::nanoseconds(Now.time_since_epoch()).count();
  if (Latest)
    if (Error E = Latest->timeOf(Next->Event.get()).moveInto(Next->Nanoseconds))
      return E;
  LatestMade = Now;
  return Latest = std::move(Next);
}

// A float rounds a distance of an hour to a quarter of a millisecond. A new
// anchor takes that error once, and all times that are measured from it then
// agree with each other.
Expected<uint64_t> CudaClock::timeOf(CUevent Event, const Anchor &Origin) {
  constexpr uint64_t Near = 2'000'000'000;
  Expected<uint64_t> Rough = Origin.timeOf(Event);
  if (!Rough || *Rough < Origin.Nanoseconds + Near)
    return Rough;
  Expected<std::shared_ptr<const Anchor>> Fresh =
      anchor(std::chrono::seconds(1));
  if (!Fresh)
    return Fresh.takeError();
  return llvm::AbsoluteDifference((*Fresh)->Nanoseconds, *Rough) <
                 *Rough - Origin.Nanoseconds
             ? (*Fresh)->timeOf(Event)
             : std::move(Rough);
}

} // namespace zep::cuda
