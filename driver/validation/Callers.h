//===- Callers.h - Who may call, and when -----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_VALIDATION_CALLERS_H
#define ZEP_VALIDATION_CALLERS_H

#include "Entry.h"

#include "llvm/ADT/DenseMap.h"

#include <mutex>
#include <thread>

namespace zep::strict {

/// Checks the calling thread, and claims the objects that \p Call may share
/// with no other thread. Each call, even one that fails, is paired with
/// leaveCall.
Error admitCall(llvm::StringRef Call, llvm::ArrayRef<Required> Arguments);
void leaveCall();

/// No call is admitted from a thread while one of these holds for it.
inline thread_local bool InHostFunction = false, AfterFinalizer = false;

/// Notices threads that launch a kernel with each other's settings. To use what
/// an earlier launch left is no mistake. Thread-safe.
class SettingOwners {
public:
  static constexpr uint32_t GroupSize = UINT32_MAX;

  /// \p Slot is an argument's index, or GroupSize.
  void noteSetting(uint32_t Slot);
  void noteLaunch(llvm::StringRef KernelName);

private:
  std::mutex Mutex;
  /// Who made each setting that no launch has used yet.
  llvm::SmallDenseMap<uint64_t, std::thread::id> Unused;
  std::vector<std::pair<std::thread::id, uint32_t>> Overwritten;
};

} // namespace zep::strict

#endif
