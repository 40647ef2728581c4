//===- DescriptorServer.h - Descriptors for others --------------*- C++ -*-===//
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

/// Answers processes of the same user, on a thread and a local socket that has
/// no file. Thread-safe.
class DescriptorServer {
public:
  /// Random, so that no two servers ever have the same.
  using Name = std::array<uint8_t, 16>;
  using Question = std::array<uint64_t, 3>;
  /// Null for no. Yes may come without a descriptor.
  using Answer = std::shared_ptr<const OwnedFile>;
  using AnswerFn = std::function<Answer(const Question &)>;

  static Expected<std::unique_ptr<DescriptorServer>> start(AnswerFn Look);
  ~DescriptorServer();

  const Name &getName() const { return Own; }
  /// Nothing for no. Fails, with words that follow the name of the server's
  /// process, if that is gone or silent.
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
