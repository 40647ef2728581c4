//===- HostMemory.cpp - Writes to memory that may be read-only ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostMemory.h"

#include "Settings.h"

#include "llvm/ADT/ScopeExit.h"

#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace omptarget {

// This futex operation has Linux add 0 to the word, atomically. It fails with
// EFAULT if the word is not writable.
bool isWritable(const void *Address) {
  llvm::scope_exit Restore([Before = errno] { errno = Before; });
  uint32_t NoWaiters = 0;
  return syscall(SYS_futex, &NoWaiters, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
                 uintptr_t(Address) & ~uintptr_t(3),
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0 ||
         errno != EFAULT;
}

/// Like isWritable, but with a cache of the pages that were writable.
static bool wasWritable(const void *Address) {
  constexpr uintptr_t SmallestPage = 4096;
  static std::atomic<uintptr_t> Pages[1024];
  uintptr_t Page = uintptr_t(Address) / SmallestPage;
  std::atomic<uintptr_t> &Known = Pages[Page % std::size(Pages)];
  if (Known.load(std::memory_order_relaxed) == Page)
    return true;
  if (!isWritable(Address))
    return false;
  Known.store(Page, std::memory_order_relaxed);
  return true;
}

// A page may have become read-only since it was cached. A correct program has
// not changed the device's copy of such a page, so the comparison skips it.
Error writeBack(char *To, const char *From, size_t Size) {
  if (std::memcmp(To, From, Size) == 0)
    return Error::success();
  if (wasWritable(To)) {
    std::memmove(To, From, Size);
    return Error::success();
  }
  // As in OpenMP 6.0, `from` does not apply to a constant of the program.
  if (Dl_info Object; dladdr(To, &Object))
    return Error::success();
  return makeError("the device has new values for the read-only memory at " +
                   formatAddress(To) + "; make it writable, or map it 'to'");
}

Error copyBack(char *To, const char *From, size_t Size) {
  // For a small copy, the comparison is cheaper than a system call.
  if (Size <= Settings::MaxPackSize || !isWritable(To))
    return writeBack(To, From, Size);
  std::memmove(To, From, Size);
  return Error::success();
}

} // namespace omptarget
