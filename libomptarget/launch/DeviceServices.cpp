//===- DeviceServices.cpp - A device's heap and error report --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceServices.h"

#include "Settings.h"
#include "Stream.h"
#include "support/Thread.h"

#include <cstring>

using namespace llvm;
using namespace ompabi;

namespace omptarget {

Expected<HeapEnvironment> DeviceServices::getHeap(bool ForHost) {
  const Settings &Wanted = Settings::get();
  if (!Heap) {
    Expected<Buffer> New =
        Target.allocate(heapStorageSize(Wanted.HeapSize), 0,
                        ForHost ? OL_ALLOC_TYPE_MANAGED : OL_ALLOC_TYPE_DEVICE);
    if (!New)
      return makeError("no room for the heap of LIBOMPTARGET_HEAP_SIZE: " +
                       toString(New.takeError()));
    Stream Commands(Target);
    if (Error Err = Commands.fill(New->get(), 0, HeapHeaderSize))
      return Err;
    if (Error Err = Commands.wait())
      return Err;
    Heap = std::move(*New);
  }
  return HeapEnvironment{uintptr_t(Heap.get()), Wanted.HeapSize,
                         Wanted.StackSize};
}

bool DeviceServices::mayUseHeap() const {
  uint64_t Used = 0;
  return Heap && (olMemcpy(nullptr, &Used, Target.Host, Heap.get(),
                           Target.Handle, sizeof(Used)) ||
                  Used);
}

Expected<DeviceReport *> DeviceServices::getReport() {
  if (!ReportStorage) {
    if (Error Err = Target.allocate(sizeof(DeviceReport), 0, OL_ALLOC_TYPE_HOST)
                        .moveInto(ReportStorage))
      return Err;
    Report = new (ReportStorage.get()) DeviceReport{};
    offload::startThread([this] { watchReport(); }).detach();
  }
  return Report.load();
}

/// Set before the drivers' finalizers, which free the reports.
static std::atomic<bool> ReportsAreGone = false;
[[gnu::destructor]] static void stopWatchingReports() { ReportsAreGone = true; }

// On Intel's GPUs a thread that fails can only return, and the other threads
// may then wait for it for ever, as at a barrier. A device cannot interrupt the
// host, so this thread polls. The interval only says how soon a failure is
// seen.
void DeviceServices::watchReport() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    ScopedLock Lock(Mutex);
    if (ReportsAreGone || FailureIsKnown)
      return;
    if (Running.empty() || !std::atomic_ref(Report.load()->Failed))
      continue;
    // The lock stays held, so that no waiting thread reports the failure again.
    Output.flush();
    if (Running.size() == 1)
      Running.front().Where.fail(DeviceName, readReport());
    fatal("one of " + Twine(Running.size()) + " regions on " + DeviceName +
          " failed: " + toString(readReport()));
  }
}

Error DeviceServices::runWatched(const CallSite &Where,
                                 function_ref<Error()> LaunchAndWait) {
  RunningKernel Own(Where);
  ScopedLock Lock(Mutex);
  Running.push_back(Own);
  Lock.unlock();
  Error Result = LaunchAndWait();
  Output.flush();
  Lock.lock();
  Running.remove(Own);
  Error Reported = readReport();
  if (!Reported)
    return Result;
  // The kernel's own message says more than the driver's error for the trap.
  FailureIsKnown = true;
  consumeError(std::move(Result));
  return Reported;
}

Error DeviceServices::readReport() {
  DeviceReport &Shared = *Report;
  if (std::atomic_ref(Shared.HeapExhausted) &&
      !std::exchange(WarnedOfHeap, true))
    warn("an allocation on the device returned null: its heap of " +
         Twine(Settings::get().HeapSize) +
         " bytes is used up; raise LIBOMPTARGET_HEAP_SIZE");
  if (uint32_t Wanted = std::atomic_ref(Shared.ThreadsWanted);
      Wanted && !Settings::get().TeamsThreadLimit &&
      !std::exchange(WarnedOfThreads, true))
    warn("a parallel region asked for " + Twine(Wanted) +
         " threads, but its team had started with fewer; give the target "
         "region a thread_limit of that many");
  if (!std::atomic_ref(Shared.Failed))
    return Error::success();
  return makeError(StringRef(Shared.Message,
                             strnlen(Shared.Message, sizeof(Shared.Message))));
}

} // namespace omptarget
