//===- DeviceServices.cpp - A device's heap and error report --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceServices.h"

#include "Settings.h"
#include "Stream.h"
#include "support/Thread.h"

#include <cstdlib>
#include <cstring>

using namespace llvm;
using namespace ompabi;

namespace omptarget {

Expected<HeapEnvironment> DeviceServices::getHeap(OffloadDevice &Target,
                                                  bool ForHost) {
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

bool DeviceServices::mayUseHeap(const OffloadDevice &Target) const {
  uint64_t Used = 0;
  return Heap && (olMemcpy(nullptr, &Used, Target.Host, Heap.get(),
                           Target.Handle, sizeof(Used)) ||
                  Used);
}

Expected<DeviceReport *> DeviceServices::getReport(OffloadDevice &Target) {
  if (!ReportStorage) {
    if (Error Err = Target.allocate(sizeof(DeviceReport), 0, OL_ALLOC_TYPE_HOST)
                        .moveInto(ReportStorage))
      return Err;
    Report = new (ReportStorage.get()) DeviceReport{};
    watchReport();
  }
  return Report.load();
}

// On Intel's GPUs a thread that fails can only return, and the others may then
// wait for it for ever, as at a barrier.
void DeviceServices::watchReport() {
  // The driver, which was started earlier, frees the report after this.
  static std::atomic<bool> Exiting = false;
  std::atexit([] { Exiting = true; });
  offload::startThread([this] {
    using namespace std::chrono_literals;
    do
      std::this_thread::sleep_for(1s);
    while (!Exiting && !std::atomic_ref(Report.load()->Failed));
    // The thread that waits for the kernel can name the construct too.
    std::this_thread::sleep_for(2s);
    if (!Exiting && !SawFailure)
      fatal("a kernel failed and does not end: " +
            toString(explain(Error::success())));
  }).detach();
}

Error DeviceServices::explain(Error Result) {
  Output.flush();
  DeviceReport *Left = Report;
  if (!Left)
    return Result;
  if (std::atomic_ref(Left->HeapExhausted) && !WarnedOfHeap.test_and_set())
    warn("an allocation on the device returned null: its heap of " +
         Twine(Settings::get().HeapSize) +
         " bytes is used up; raise LIBOMPTARGET_HEAP_SIZE");
  if (uint32_t Wanted = std::atomic_ref(Left->ThreadsWanted);
      Wanted && !Settings::get().TeamsThreadLimit &&
      !WarnedOfThreads.test_and_set())
    warn("a parallel region asked for " + Twine(Wanted) +
         " threads, but its team had started with fewer; give the target "
         "region a thread_limit of that many");
  if (!std::atomic_ref(Left->Failed))
    return Result;
  SawFailure = true;
  consumeError(std::move(Result));
  return makeError(
      StringRef(Left->Message, strnlen(Left->Message, sizeof(Left->Message))));
}

} // namespace omptarget
