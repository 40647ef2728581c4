//===- WriterThread.cpp - A thread with private descriptors ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WriterThread.h"

#include "llvm/Support/Errno.h"

#include <unistd.h>

namespace offload::tracing {

WriterThread::WriterThread() : Thread(startThread([this] { work(); })) {}

WriterThread::~WriterThread() {
  run([&] { IsStopping = true; });
  Thread.join();
}

Expected<std::shared_ptr<WriterThread>> WriterThread::create() {
  std::shared_ptr<WriterThread> New(new WriterThread);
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

void WriterThread::work() {
  pthread_setname_np(pthread_self(), "offload-write");
  ScopedLock Lock(Mutex);
  while (!IsStopping) {
    while (!Pending)
      Changed.wait(Mutex);
    std::exchange(Pending, nullptr)();
    Changed.notifyOne();
  }
}

void WriterThread::run(llvm::function_ref<void()> Task) {
  ScopedLock Lock(Mutex);
  assert(!Pending && "only one thread calls at a time");
  Pending = Task;
  Changed.notifyOne();
  while (Pending)
    Changed.wait(Mutex);
}

int WriterThread::write(int File, StringRef Bytes,
                        std::optional<uint64_t> Offset) {
  // SIGPIPE and SIGXFSZ go to the thread that writes. It blocks them, so they
  // do not end the program.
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

void WriterThread::print(StringRef Text) { write(STDERR_FILENO, Text); }

} // namespace offload::tracing
