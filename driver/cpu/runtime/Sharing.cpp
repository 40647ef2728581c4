//===- Sharing.cpp - Memory that other processes map ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sharing.h"

#include "Memory.h"

#include "llvm/Support/Errno.h"

#include <atomic>
#include <cstring>
#include <sys/mman.h>
#include <sys/stat.h>

using namespace llvm;

namespace zep::cpu {
namespace {

/// A reader-writer lock: the number of running commands, and the bit Moving. A
/// thread that moves memory goes ahead of later commands, which
/// std::shared_mutex does not promise.
std::atomic<uint32_t> MemoryUsers = 0;
constexpr uint32_t Moving = 1U << 31;

void waitForUsers(function_ref<bool(uint32_t)> Done) {
  for (uint32_t Seen = MemoryUsers; !Done(Seen); Seen = MemoryUsers)
    MemoryUsers.wait(Seen);
}

void waitForMover() {
  waitForUsers([](uint32_t Seen) { return !(Seen & Moving); });
}

void dropUser() {
  if (--MemoryUsers == Moving)
    MemoryUsers.notify_all();
}

Error makeMappingError(const char *Call) {
  std::string Why = sys::StrError();
  return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                   Twine(Call) + " failed: " + Why);
}

/// Copies the memory at \p Start into \p Pages, and moves those pages to
/// \p Start.
Error replacePages(uint8_t *Start, MutableArrayRef<uint8_t> Pages) {
  // Pages of zeros are skipped, so that untouched pages still take no memory.
  for (size_t At = 0; At < Pages.size(); At += PageSize)
    if (Start[At] || std::memcmp(Start + At, Start + At + 1, PageSize - 1) != 0)
      std::memcpy(&Pages[At], Start + At, PageSize);
  if (mremap(Pages.data(), Pages.size(), Pages.size(),
             MREMAP_MAYMOVE | MREMAP_FIXED, Start) == MAP_FAILED)
    return makeMappingError("mremap");
  return Error::success();
}

} // namespace

MemoryUse::MemoryUse() {
  while (++MemoryUsers & Moving) {
    dropUser();
    waitForMover();
  }
}

MemoryUse::~MemoryUse() { dropUser(); }

Error moveToFile(void *Start, size_t Size, int File) {
  if (ftruncate(File, off_t(alignTo(Size, PageSize))))
    return makeMappingError("ftruncate");
  Expected<MutableArrayRef<uint8_t>> Pages = mapFile(File);
  if (!Pages)
    return Pages.takeError();

  while (MemoryUsers.fetch_or(Moving) & Moving)
    waitForMover();
  waitForUsers([](uint32_t Seen) { return Seen == Moving; });
  Error Err = replacePages(static_cast<uint8_t *>(Start), *Pages);
  MemoryUsers &= ~Moving;
  MemoryUsers.notify_all();
  if (Err)
    unmapFile(*Pages);
  return Err;
}

Expected<MutableArrayRef<uint8_t>> mapFile(int File) {
  struct stat Status{};
  if (fstat(File, &Status))
    return makeMappingError("fstat");
  void *Start = mmap(nullptr, Status.st_size, PROT_READ | PROT_WRITE,
                     MAP_SHARED, File, 0);
  if (Start == MAP_FAILED)
    return makeMappingError("mmap");
  return MutableArrayRef(static_cast<uint8_t *>(Start), Status.st_size);
}

void unmapFile(MutableArrayRef<uint8_t> Pages) {
  munmap(Pages.data(), Pages.size());
}

} // namespace zep::cpu
