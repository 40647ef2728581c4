//===- Replay.h - Regular lists that run again and again --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_REPLAY_H
#define ZEP_CORE_REPLAY_H

#include "Command.h"

namespace zep {

/// Consecutive commands without events, which the back end submits as one.
/// Immutable.
class Batch : public Object {
public:
  Batch(llvm::ArrayRef<StoredCommand> Originals,
        std::unique_ptr<backend::Batch> Prepared)
      : Object(ObjectKind::None), Members(Originals.begin(), Originals.end()),
        Prepared(std::move(Prepared)) {}

  const std::vector<StoredCommand> Members;
  const std::unique_ptr<backend::Batch> Prepared;
};

/// What to submit for one closed list. Thread-safe, except for clear.
class Replay {
public:
  /// \p Recorded itself, or the same work in fewer commands.
  llvm::ArrayRef<StoredCommand> select(Device &Dev,
                                       llvm::ArrayRef<StoredCommand> Recorded);
  void clear();

private:
  std::mutex Mutex;
  uint64_t Runs = 0;
  std::vector<StoredCommand> Batched;
};

} // namespace zep

#endif
