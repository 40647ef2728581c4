//===- L0Batch.h - A recording as a regular command list --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0BATCH_H
#define OFFLOAD_L0BATCH_H

#include "L0CommandList.h"
#include "L0Event.h"

namespace offload {

/// Replays a recording by appending a regular command list to the queue's
/// immediate one. Intel's driver patches a regular list when it is submitted,
/// so a list cannot be submitted again while it runs. A batch therefore has two
/// copies, and uses them in turn.
class L0Batch final : public BatchTy {
public:
  /// Returns null if the driver cannot run a regular list from an immediate
  /// one.
  static Expected<std::unique_ptr<BatchTy>> create(L0DeviceCore &Device,
                                                   const Source &Commands);
  L0Batch(L0DeviceCore &Device, Source Commands)
      : Device(Device), Commands(std::move(Commands)) {}

  Error replay(StreamTy &Stream) override;

private:
  /// The state of the context that a driver builds into a list: the kinds of
  /// memory that kernels reach, and how many mappings of host memory have
  /// ended.
  using ContextState = std::pair<ze_kernel_indirect_access_flags_t, uint64_t>;
  struct Copy {
    std::unique_ptr<L0CommandList> List;
    ContextState BuiltFor;
    /// Signals the end of the last run, or is null.
    std::shared_ptr<L0Event> LastRun;
  };

  ContextState getContextState() const;
  Error build(Copy &Into);
  Expected<Copy &> takeIdle() REQUIRES(Mutex);

  L0DeviceCore &Device;
  const Source Commands;
  BlockingMutex Mutex;
  /// The copy that ran last comes first.
  Copy Copies[2] GUARDED_BY(Mutex);
  /// This is cleared if the driver turns out to lack the call that it promises.
  bool Supported GUARDED_BY(Mutex) = true;
};

} // namespace offload

#endif
