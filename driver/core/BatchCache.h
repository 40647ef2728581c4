//===- BatchCache.h - Regular lists that run many times ---------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_BATCHCACHE_H
#define ZEP_CORE_BATCHCACHE_H

#include "Command.h"

namespace zep {

/// Turns the commands of a closed list into batches, once the list proves to
/// run more than once. Thread-safe.
class BatchCache {
public:
  /// Returns the commands to submit for one run: \p Recorded itself, or the
  /// same work in fewer commands. The result is valid until clear is called.
  llvm::ArrayRef<StoredCommand> select(Device &Dev,
                                       llvm::ArrayRef<StoredCommand> Recorded);
  void clear();

private:
  offload::BlockingMutex Mutex;
  uint64_t Runs GUARDED_BY(Mutex) = 0;
  std::vector<StoredCommand> Batched GUARDED_BY(Mutex);
};

} // namespace zep

#endif
