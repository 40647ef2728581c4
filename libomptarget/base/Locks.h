//===- Locks.h - The locks and their order ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread that holds several of libomptarget's locks takes them in this order:
//
//   1. Runtime::StartMutex, held while the drivers start, or Device::LoadMutex,
//      held while an image is built and initialized.
//   2. The dynamic linker's lock. Starting a driver and loading an image may
//      take it. Registration runs under it, and so takes only the later locks.
//   3. Runtime::Mutex, for the libraries and the device numbers.
//   4. Device::Mutex, for the images of one device.
//   5. MappingTable::Mutex. It is held while a construct plans its copies and
//      allocates, but not while the copies or a kernel run.
//   6. DeviceServices::Mutex, then DeviceOutput::Mutex.
//   7. The lock in Ompt.cpp, then that of a TracedDevice. Both are recursive,
//      because a tool's callback may call back into the library.
//
// Two devices are never locked together. There is one exception to the order:
// a construct in the constructor of a library that is being opened takes 1
// while it holds 2. So other threads call awaitDlopen() before they take 1. A
// deadlock remains possible if the dlopen begins while one of them holds 1. To
// hold 2 around 1 would be worse, as the locks of drivers come before 2.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_BASE_LOCKS_H
#define OFFLOAD_LIBOMPTARGET_BASE_LOCKS_H

#include "support/Mutex.h"

#include <dlfcn.h>
#include <tuple>

namespace omptarget {

using offload::BlockingMutex;
using offload::ConditionVariable;
using offload::InlineMutex;
using offload::ScopedLock;

/// Whether any thread holds \p Lock. The answer only stays true in a process
/// with one thread, such as a child right after the fork.
template <typename LockTy> bool isHeld(LockTy &Lock) NO_THREAD_SAFETY_ANALYSIS {
  if (!Lock.tryLock())
    return true;
  Lock.unlock();
  return false;
}

/// Waits for a dlopen in another thread, whose constructors may need \p Lock.
/// If
/// \p Lock is taken, such a constructor may be doing the caller's work and then
/// wait for the caller, so this returns at once.
inline void awaitDlopen(BlockingMutex &Lock) {
  // Any lookup takes the dynamic linker's lock.
  if (!isHeld(Lock))
    std::ignore = dlsym(RTLD_DEFAULT, "dlopen");
}

} // namespace omptarget

#endif
