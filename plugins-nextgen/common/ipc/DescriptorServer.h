//===- DescriptorServer.h - Passing file descriptors ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A driver may name shared memory by a file descriptor, which only a socket can
// carry everywhere: pidfd_getfd needs the right to trace the other process, and
// many systems and containers deny that even to the same user.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DESCRIPTORSERVER_H
#define OFFLOAD_DESCRIPTORSERVER_H

#include "OffloadError.h"
#include "support/OwnedFile.h"

#include <array>
#include <atomic>
#include <functional>
#include <thread>

namespace offload {

/// Hands file descriptors to other processes of the same user. It has a thread
/// and an abstract Unix socket. Thread-safe.
class DescriptorServer {
public:
  /// A name is random, so that no two servers ever share one.
  using Name = std::array<uint8_t, 16>;
  using Question = std::array<uint64_t, 3>;
  /// Null refuses the request. A file that is not open grants it without a
  /// descriptor.
  using Answer = std::shared_ptr<const OwnedFile>;
  using AnswerFn = std::function<Answer(const Question &)>;

  static Expected<std::unique_ptr<DescriptorServer>> start(AnswerFn Look);
  ~DescriptorServer();

  const Name &getName() const { return Own; }
  /// Returns nothing if the server refuses. Fails if the server is gone or does
  /// not answer, with a text that continues "process N ...".
  static Expected<std::optional<OwnedFile>> ask(const Name &Server,
                                                const Question &What);

private:
  DescriptorServer() = default;
  void serve(const AnswerFn &Look);

  Name Own{};
  OwnedFile Socket;
  std::atomic<bool> Stopping = false;
  std::thread Thread;
};

} // namespace offload

#endif
