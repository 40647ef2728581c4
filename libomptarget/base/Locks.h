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
// while it holds 2. It deadlocks if another thread is then starting the drivers
// or loading an image that needs the dynamic linker.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_BASE_LOCKS_H
#define OFFLOAD_LIBOMPTARGET_BASE_LOCKS_H

#include "support/Mutex.h"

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

} // namespace omptarget

#endif
