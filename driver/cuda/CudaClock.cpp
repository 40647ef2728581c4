//===- CudaClock.cpp - A GPU's time, from its events ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CudaClock.h"

#include <cmath>

namespace zep::cuda {

Expected<uint64_t> CudaClock::Anchor::timeOf(CUevent Later) const {
  float Milliseconds = 0;
  if (Error E = cuEventElapsedTime(&Milliseconds, Event.get(), Later))
    return E;
  return Nanoseconds + std::llround(Milliseconds * 1e6);
}

Expected<std::shared_ptr<const CudaClock::Anchor>>
CudaClock::anchor(std::chrono::seconds Age) {
  std::lock_guard Lock(Mutex);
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
  // Starting from the host's clock, no time is ever near zero.
  Next->Nanoseconds = std::chrono::nanoseconds(Now.time_since_epoch()).count();
  if (Latest)
    if (Error E = Latest->timeOf(Next->Event.get()).moveInto(Next->Nanoseconds))
      return E;
  LatestMade = Now;
  return Latest = std::move(Next);
}

} // namespace zep::cuda
