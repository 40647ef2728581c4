//===- L0Batch.h - A recording as a regular command list --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0BATCH_H
#define OFFLOAD_L0BATCH_H

#include "L0Event.h"

namespace offload {

class L0Device;
class L0Queue;

/// Intel's driver patches a list when it is submitted, so one that is still
/// running cannot be submitted again. A batch has two, and uses them in turn.
class L0Batch final : public BatchTy {
public:
  /// Null if the driver cannot run a regular list from an immediate one.
  static Expected<std::unique_ptr<BatchTy>> create(L0Device &Device,
                                                   const Source &Commands);
  L0Batch(L0Device &Device, Source Commands);
  ~L0Batch() override;

  Error replay(StreamTy &Stream) override;

private:
  /// What a driver fixes at an append: the kinds of memory that kernels reach,
  /// and the mappings of host memory, of which we count those that have ended.
  using Surroundings = std::pair<ze_kernel_indirect_access_flags_t, uint64_t>;
  struct Copy {
    std::unique_ptr<L0Queue> List;
    Surroundings BuiltFor;
    std::shared_ptr<L0Event> LastRun;
  };

  Surroundings getSurroundings() const;
  Error build(Copy &Into);
  Expected<Copy &> takeIdle();

  L0Device &Device;
  const Source Commands;
  std::mutex Mutex;
  /// The one that ran last comes first.
  Copy Copies[2];
  /// Cleared if the driver turns out to lack what it promises.
  bool Supported = true;
};

} // namespace offload

#endif
