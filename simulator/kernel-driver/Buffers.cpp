//===- Buffers.cpp - The driver's buffer objects --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel-driver/Buffers.h"
#include "common/Report.h"
#include "common/Settings.h"
#include "kernel-driver/Queries.h"

#include "llvm/ADT/bit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace offload::simulator {

Buffer::~Buffer() {
  munmap(Bytes.data(), Bytes.size());
  if (Charged)
    *Charged -= Bytes.size();
}

BufferTable::BufferTable()
    : Used(1 + (getPart().MemoryGiB ? getPart().Tiles : 0)) {
  // A real buffer needs no descriptor, so make room for ours.
  rlimit Files;
  getrlimit(RLIMIT_NOFILE, &Files);
  Files.rlim_cur = Files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &Files);
}

int BufferTable::add(OwnedFile File, uint64_t *Charged, uint32_t &Handle) {
  struct stat Status;
  if (fstat(File.get(), &Status))
    return errno;
  void *Start = mmap(nullptr, Status.st_size, PROT_READ | PROT_WRITE,
                     MAP_SHARED, File.get(), 0);
  if (Start == MAP_FAILED)
    return errno;
  if (Charged)
    *Charged += Status.st_size;
  ByHandle[Handle = ++LastHandle].reset(
      new Buffer{std::move(File),
                 Status.st_ino,
                 {static_cast<std::byte *>(Start), size_t(Status.st_size)},
                 Charged});
  return 0;
}

int BufferTable::create(xe::NewBuffer &Asked) {
  if (!Asked.Size || !Asked.Regions || Asked.Regions >> Used.size())
    return EINVAL;
  // The device's memory comes before the host's.
  for (unsigned Region = Used.size(); Region--;) {
    if (!(Asked.Regions >> Region & 1) ||
        Asked.Size > getRegionSize(Region) - Used[Region])
      continue;
    OwnedFile File(memfd_create("simulated-buffer", MFD_CLOEXEC));
    if (!File && errno == EMFILE)
      stop("each buffer needs a file descriptor, and none is left; raise "
           "`ulimit -Hn`");
    if (!File || ftruncate(File.get(), Asked.Size))
      return ENOMEM;
    return add(std::move(File), &Used[Region], Asked.Handle);
  }
  return ENOMEM;
}

int BufferTable::close(uint32_t Handle) {
  return ByHandle.erase(Handle) ? 0 : EINVAL;
}

std::shared_ptr<Buffer> BufferTable::find(uint32_t Handle) const {
  auto Found = ByHandle.find(Handle);
  return Found == ByHandle.end() ? nullptr : Found->second;
}

int BufferTable::exportFile(xe::Prime &Asked) const {
  std::shared_ptr<Buffer> Found = find(Asked.Handle);
  if (!Found)
    return ENOENT;
  Asked.File = fcntl(Found->File.get(),
                     Asked.Flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
  return Asked.File < 0 ? errno : 0;
}

int BufferTable::importFile(xe::Prime &Asked) {
  struct stat Status;
  // Only memory files have seals.
  if (fstat(Asked.File, &Status) || fcntl(Asked.File, F_GET_SEALS) < 0)
    return errno;
  for (auto &[Handle, Known] : ByHandle)
    if (Known->Inode == Status.st_ino) {
      Asked.Handle = Handle;
      return 0;
    }
  return add(OwnedFile(fcntl(Asked.File, F_DUPFD_CLOEXEC, 0)), nullptr,
             Asked.Handle);
}

} // namespace offload::simulator
