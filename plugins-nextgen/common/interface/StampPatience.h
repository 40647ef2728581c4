//===- StampPatience.h - Waiting for a late time stamp ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_STAMPPATIENCE_H
#define OFFLOAD_STAMPPATIENCE_H

#include <chrono>
#include <thread>

namespace offload {

/// Intel's GPUs may write a command's last time stamp after they have signalled
/// its end. Nothing signals that write, so it has to be polled for, and this
/// class paces the polls.
class StampPatience {
public:
  /// Sleeps longer each time. Returns false once about a second has passed in
  /// all.
  bool pause() {
    if (Next > std::chrono::milliseconds(600))
      return false;
    std::this_thread::sleep_for(Next);
    Next *= 2;
    return true;
  }

private:
  std::chrono::microseconds Next{64};
};

} // namespace offload

#endif
