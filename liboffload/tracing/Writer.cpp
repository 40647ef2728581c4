//===- Writer.cpp - Descriptors out of the program's reach ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Writer.h"

#include "llvm/Support/Errno.h"

#include <unistd.h>

namespace offload::tracing {

Writer::Writer() : Thread(startThread([this] { work(); })) {}

Writer::~Writer() {
  run([&] { IsStopping = true; });
  Thread.join();
}

Expected<std::shared_ptr<Writer>> Writer::create() {
  std::shared_ptr<Writer> New(new Writer);
  int Failure = 0;
  New->run([&] {
    // The thread must not keep the program's other files and pipes open.
    if (close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_UNSHARE) ||
        close_range(STDIN_FILENO, STDOUT_FILENO, 0))
      Failure = errno;
  });
  if (Failure)
    return makeError(
        OL_ERRC_UNSUPPORTED,
        "tracing needs the system call close_range of Linux 5.9: " +
            llvm::sys::StrError(Failure));
  return New;
}

void Writer::work() {
  pthread_setname_np(pthread_self(), "offload-write");
  for (std::unique_lock Lock(Mutex); !IsStopping;) {
    Changed.wait(Lock, [&] { return bool(Pending); });
    std::exchange(Pending, nullptr)();
    Changed.notify_one();
  }
}

void Writer::run(llvm::function_ref<void()> Task) {
  std::unique_lock Lock(Mutex);
  Pending = Task;
  Changed.notify_one();
  Changed.wait(Lock, [&] { return !Pending; });
}

int Writer::write(int File, StringRef Bytes, std::optional<uint64_t> Offset) {
  // SIGPIPE and SIGXFSZ go to the thread that writes, which blocks them.
  int Failure = 0;
  run([&] {
    for (size_t At = 0; At < Bytes.size() && !Failure;) {
      StringRef Rest = Bytes.drop_front(At);
      ssize_t Done = Offset
                         ? pwrite(File, Rest.data(), Rest.size(), *Offset + At)
                         : ::write(File, Rest.data(), Rest.size());
      if (Done >= 0)
        At += Done;
      else if (errno != EINTR)
        Failure = errno;
    }
  });
  return Failure;
}

void Writer::print(StringRef Text) { write(STDERR_FILENO, Text); }

} // namespace offload::tracing
