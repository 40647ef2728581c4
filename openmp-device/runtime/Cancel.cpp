//===- Cancel.cpp - The `cancel` directive --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread that sees a cancellation skips the rest of its construct, barriers
// included. So the barriers of a cancelled region let every thread through. All
// threads meet at the end of a loop, to learn whether its reduction takes
// place.
//
//===----------------------------------------------------------------------===//

#include "Cancel.h"

#include "Errors.h"

using namespace omprt;

uint32_t __omp_rtl_cancellation;

namespace {

/// clang's numbers for what a `cancel` directive cancels.
enum CancelKind : int32_t {
  CancelParallel = 1,
  CancelLoop,
  CancelSections,
  CancelTaskgroup,
};

struct Cancelled {
  uint32_t Region;
  /// The number of the cancelled loop, as Cancellation::Loop counts, or 0.
  uint32_t Loop;
};
GROUP_LOCAL Cancelled OfTeam;
INLINE Cancelled &cancelled() { return *(Cancelled *)&OfTeam; }

INLINE bool isLoopCancelled() {
  return inTeam() &&
         InGroup::load<Acquire>(cancelled().Loop) == region().Cancel.Loop;
}

} // namespace

[[gnu::always_inline]] void cancel::reset() {
  if (kernelHas(Trait::Cancels))
    cancelled() = {};
}

[[gnu::always_inline]] bool cancel::ofRegion() {
  return isOn() && inTeam() && InGroup::load<Acquire>(cancelled().Region);
}

[[gnu::always_inline]] bool cancel::ofTasks() {
  return isOn() && (region().Cancel.CancelledTaskgroup || ofRegion());
}

[[gnu::always_inline]] void cancel::beginLoop() {
  if (!isOn())
    return;
  Cancellation &Own = region().Cancel;
  ++Own.Loop;
  Own.InLoop = true;
  Own.LoopWasCancelled = false;
}

[[gnu::always_inline]] void cancel::endLoop() {
  Cancellation &Own = region().Cancel;
  if (!isOn() || !Own.InLoop)
    return;
  Own.InLoop = false;
  teamBarrier();
  Own.LoopWasCancelled = isLoopCancelled();
}

ENTRY int omp_get_cancellation() { return __omp_rtl_cancellation; }

/// Returns whether this thread leaves the construct.
ENTRY int32_t __kmpc_cancel(void *, int32_t, int32_t Kind) {
  if (!cancel::isOn())
    return 0;
  Cancellation &Own = region().Cancel;
  if (Kind == CancelTaskgroup) {
    if (!Own.CancelledTaskgroup)
      Own.CancelledTaskgroup = Own.Taskgroups;
  } else if (Kind == CancelParallel) {
    if (inTeam())
      InGroup::store<Release>(cancelled().Region, 1);
  } else {
    if (inTeam())
      InGroup::store<Release>(cancelled().Loop, Own.Loop);
    cancel::endLoop();
  }
  return 1;
}

ENTRY int32_t __kmpc_cancellationpoint(void *, int32_t, int32_t Kind) {
  if (Kind == CancelTaskgroup)
    return cancel::ofTasks();
  // The caller may be waiting for the thread that cancels.
  if (cancel::isOn() && ++region().Cancel.Checks % 64 == 0)
    yield();
  if (Kind == CancelParallel)
    return cancel::ofRegion();
  if (!cancel::isOn() || !isLoopCancelled())
    return 0;
  cancel::endLoop();
  return 1;
}

/// The barrier that omp-cancel-at-barriers calls. Returns whether the thread
/// must leave the region.
ENTRY int32_t __omp_rt_cancellable_barrier(int32_t SkipsDestructors) {
  region().Cancel.LoopWasCancelled = false;
  if (teamBarrier())
    return 0;
  if (SkipsDestructors)
    fail("a cancelled parallel region cannot be left at a barrier, as its "
         "variables have destructors; declare those in a function that it "
         "calls");
  return 1;
}

ENTRY void __kmpc_taskgroup(void *, int32_t) {
  if (cancel::isOn())
    ++region().Cancel.Taskgroups;
}

ENTRY void __kmpc_end_taskgroup(void *, int32_t) {
  Cancellation &Own = region().Cancel;
  if (cancel::isOn() && Own.Taskgroups-- == Own.CancelledTaskgroup)
    Own.CancelledTaskgroup = 0;
}
