//===- JobRunner.cpp - Threads for jobs that may block --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "JobRunner.h"

#include "support/Thread.h"

#include <system_error>
#include <utility>

namespace offload {

void JobRunner::ensureFreeThread() {
  if (NumFree)
    return;
  HasStartedThread = true;
  ThreadList New(1);
  try {
    New.front() = startThread([this, Own = New.begin()] { work(Own); });
  } catch (const std::system_error &) {
    // A busy thread will take the job later.
    if (!Threads.empty())
      return;
    throw;
  }
  Threads.splice(Threads.end(), New);
  ++NumFree;
}

void JobRunner::post(Job Work) {
  ScopedLock Lock(Mutex);
  ensureFreeThread();
  Jobs.push_back(std::move(Work));
}

void JobRunner::runBlocking(llvm::function_ref<void()> Call) {
  ScopedLock Lock(Mutex);
  assert(NumFree && "only a job may call this");
  --NumFree;
  if (!Jobs.empty())
    ensureFreeThread();
  Lock.unlock();
  Call();
  ++NumFree;
}

void JobRunner::work(ThreadList::iterator Own) {
  ScopedLock Lock(Mutex);
  while (!Jobs.empty()) {
    Job Work = std::move(Jobs.front());
    Jobs.pop_front();
    ScopedUnlock Unlock(Mutex);
    std::exchange(Work, nullptr)();
  }
  --NumFree;
  std::thread Earlier = std::exchange(Retired, std::move(*Own));
  Threads.erase(Own);
  ThreadEnded.notifyAll();
  Lock.unlock();
  if (Earlier.joinable())
    Earlier.join();
}

bool JobRunner::finish() {
  ScopedLock Lock(Mutex);
  while (!Threads.empty())
    ThreadEnded.wait(Mutex);
  assert(Jobs.empty() && !NumFree && "a thread ends only if no job is left");
  std::thread Last = std::move(Retired);
  Lock.unlock();
  if (!Last.joinable())
    return false;
  Last.join();
  return true;
}

} // namespace offload
