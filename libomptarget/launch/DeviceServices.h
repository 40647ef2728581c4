//===- DeviceServices.h - A device's heap and error report ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICESERVICES_H
#define OFFLOAD_LIBOMPTARGET_LAUNCH_DEVICESERVICES_H

#include "CallSite.h"
#include "DeviceOutput.h"

#include "llvm/ADT/simple_ilist.h"

namespace omptarget {

/// The heap, the printf buffer and the error report, which all images of one
/// device share. The first image that needs one of them allocates it.
class DeviceServices {
public:
  /// \p DeviceName is for messages.
  DeviceServices(OffloadDevice &Target, std::string DeviceName)
      : Target(Target), DeviceName(std::move(DeviceName)) {}

  // Calls of the next four functions must not overlap.

  /// \p ForHost asks for a heap that the host can use too.
  Expected<ompabi::HeapEnvironment> getHeap(bool ForHost);
  Expected<ompabi::OutputEnvironment> getOutput() {
    return Output.open(Target);
  }
  Expected<ompabi::DeviceReport *> getReport();
  /// Whether a kernel may have left a block on the heap.
  bool mayUseHeap() const;

  /// Calls \p LaunchAndWait, which runs a kernel of the construct \p Where, and
  /// then prints the kernel's output. If a kernel has reported a failure, that
  /// replaces the result. Thread-safe.
  template <typename Fn>
  [[gnu::always_inline]] Error run(const CallSite &Where, Fn LaunchAndWait)
      EXCLUDES(Mutex) {
    if (Report.load(std::memory_order_acquire))
      return runWatched(Where, LaunchAndWait);
    Error Result = LaunchAndWait();
    Output.flush();
    return Result;
  }

private:
  struct RunningKernel : llvm::ilist_node<RunningKernel> {
    explicit RunningKernel(const CallSite &Where) : Where(Where) {}
    const CallSite &Where;
  };

  Error runWatched(const CallSite &Where,
                   llvm::function_ref<Error()> LaunchAndWait) EXCLUDES(Mutex);
  /// Prints the warnings that kernels have left, and returns the failure in the
  /// report, if there is one.
  Error readReport() REQUIRES(Mutex);
  /// The body of the thread that looks for failed kernels that do not end.
  void watchReport() EXCLUDES(Mutex);

  OffloadDevice &Target;
  const std::string DeviceName;
  DeviceOutput Output;
  Buffer Heap, ReportStorage;
  std::atomic<ompabi::DeviceReport *> Report = nullptr;

  InlineMutex Mutex;
  llvm::simple_ilist<RunningKernel> Running GUARDED_BY(Mutex);
  /// Whether a thread that waited for a kernel has got the report's failure.
  bool FailureIsKnown GUARDED_BY(Mutex) = false;
  bool WarnedOfHeap GUARDED_BY(Mutex) = false;
  bool WarnedOfThreads GUARDED_BY(Mutex) = false;
};

} // namespace omptarget

#endif
