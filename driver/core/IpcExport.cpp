//===- IpcExport.cpp - Device memory for other processes ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IpcExport.h"

#include "Arguments.h"
#include "Hooks.h"
#include "support/OwnedFile.h"

#include "llvm/Support/Errno.h"

#include <sys/mman.h>

using namespace llvm;
using namespace zep;
using offload::OwnedFile;

namespace {

struct Export {
  /// Stays open until the allocation is freed, since the file may be the memory
  /// itself.
  OwnedFile File;
  IpcHandle Handle;
  /// The calls of getIpcHandle that putIpcHandle has not undone.
  size_t Users = 0;
};

struct ExportTable {
  static ExportTable &get() {
    static auto *const Instance = new ExportTable;
    return *Instance;
  }

  /// Keeps two threads from exporting the same allocation. Exporting may wait
  /// for kernels, so Mutex is not held meanwhile.
  offload::BlockingMutex SharingMutex ACQUIRED_BEFORE(Mutex);
  offload::BlockingMutex Mutex;
  std::map<const void *, Export> ByStart GUARDED_BY(Mutex);
  std::map<int, Export *> ByDescriptor GUARDED_BY(Mutex);
};

Expected<Export> makeExport(const Allocation &Block) {
  OwnedFile File(memfd_create("ze_portable", MFD_CLOEXEC));
  struct stat Status{};
  if (!File || fstat(File.get(), &Status))
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     "cannot make a file in memory: " + sys::StrError());
  Device &Dev = *Block.Dev;
  auto Share = [&] {
    return Dev.Hardware.share(Block.Start, Block.PaddedSize, File.get());
  };
  if (Error Err = hooks() ? hooks()->withAccess(Block, Share) : Share())
    return Err;
  IpcHandle Handle{.Descriptor = File.get(),
                   .Process = getpid(),
                   .FileSystem = Status.st_dev,
                   .Inode = Status.st_ino,
                   .Size = Block.Size,
                   .Card = Dev.Place.Card,
                   .UsesHostMemory = Dev.Facts.UsesHostMemory};
  return Export{std::move(File), Handle};
}

} // namespace

Expected<IpcHandle> zep::getIpcHandle(const Allocation &Block) {
  ExportTable &Exports = ExportTable::get();
  offload::ScopedLock Sharing(Exports.SharingMutex);
  offload::ScopedLock Lock(Exports.Mutex);
  if (!Exports.ByStart.contains(Block.Start)) {
    Lock.unlock();
    Expected<Export> New = makeExport(Block);
    if (!New)
      return New.takeError();
    Lock.lock();
    Export &Added = Exports.ByStart[Block.Start] = std::move(*New);
    Exports.ByDescriptor[Added.Handle.Descriptor] = &Added;
  }
  Export &Known = Exports.ByStart[Block.Start];
  ++Known.Users;
  return Known.Handle;
}

Error zep::putIpcHandle(const IpcHandle &Handle) {
  ExportTable &Exports = ExportTable::get();
  offload::ScopedLock Lock(Exports.Mutex);
  auto Found = Exports.ByDescriptor.find(Handle.Descriptor);
  if (Found == Exports.ByDescriptor.end() || !Found->second->Users ||
      Found->second->Handle != Handle)
    return violation("M13", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the handle is not this process's, or has been put back");
  --Found->second->Users;
  return Error::success();
}

void zep::forgetExport(const Allocation &Old) {
  ExportTable &Exports = ExportTable::get();
  offload::ScopedLock Lock(Exports.Mutex);
  if (auto Entry = Exports.ByStart.extract(Old.Start))
    Exports.ByDescriptor.erase(Entry.mapped().Handle.Descriptor);
}
