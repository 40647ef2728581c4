//===- Ipc.cpp - Device memory of other processes -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A shared allocation has a file in memory, which the back end fills. A handle
// begins with that file's descriptor, as Intel's do, and the importer may put
// its own number for the file there. If it has not, the file is opened through
// /proc, unless the profile is of a time when drivers did no such thing.
//
//===----------------------------------------------------------------------===//

#include "Ipc.h"

#include "Context.h"
#include "Entry.h"
#include "GuardedMemory.h"
#include "support/OwnedFile.h"

#include "llvm/Support/Errno.h"

#include <bit>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

using namespace llvm;
using namespace zep;
using offload::OwnedFile;

namespace {

constexpr uint32_t FirstAPIThatFetches = 14;

struct IpcHandle {
  /// Its last letter is the format's version.
  static constexpr std::array<char, 8> OurMagic = {"ze_ipc1"};

  bool names(const struct stat &File) const {
    return File.st_dev == FileSystem && File.st_ino == Inode;
  }
  bool operator==(const IpcHandle &) const = default;

  int32_t Descriptor = -1, Zero = 0;
  std::array<char, 8> Magic = OurMagic;
  int64_t Process = 0;
  uint64_t FileSystem = 0, Inode = 0, Size = 0;
  uint32_t Card = 0, UsesHostMemory = 0;
  uint64_t Unused = 0;
};

struct Export {
  OwnedFile File;
  IpcHandle Handle;
  /// Gets without a put. The file stays until the free, as it may be the
  /// memory.
  size_t Users = 0;
};

struct ExportTable {
  static ExportTable &get() {
    static auto *const Instance = new ExportTable;
    return *Instance;
  }

  /// Held while the back end shares, which may wait for kernels.
  std::mutex SharingMutex;
  std::mutex Mutex;
  std::map<const void *, Export> ByStart;
};

Error refuseIpc(const Twine &Why) {
  return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT, Why);
}

Expected<Export> makeExport(const Allocation &Block) {
  OwnedFile File(memfd_create("ze_portable", MFD_CLOEXEC));
  struct stat Status{};
  if (!File || fstat(File.get(), &Status))
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     "cannot make a file in memory: " + sys::StrError());
  Device &Home = *Block.Home;
  auto Share = [&] {
    return Home.Hardware.share(Block.Start, Block.PaddedSize, File.get());
  };
  if (Error Err = isStrict() ? strict::withAccess(Block, Share) : Share())
    return Err;
  IpcHandle Handle{.Descriptor = File.get(),
                   .Process = getpid(),
                   .FileSystem = Status.st_dev,
                   .Inode = Status.st_ino,
                   .Size = Block.Size,
                   .Card = Home.Place.Card,
                   .UsesHostMemory = Home.Facts.UsesHostMemory};
  return Export{std::move(File), Handle};
}

Expected<IpcHandle> getIpcHandle(const Context &Owner, const void *Start) {
  Expected<Allocation> Block = findAllocation(Owner, Start);
  if (!Block)
    return Block.takeError();
  if (Block->Start != Start || Block->From != Allocation::Allocated ||
      Block->Kind != backend::MemoryKind::Device)
    return refuseIpc(describe(Start) + " is not a result of zeMemAllocDevice");
  ExportTable &Exports = ExportTable::get();
  std::lock_guard Sharing(Exports.SharingMutex);
  std::unique_lock Lock(Exports.Mutex);
  if (!Exports.ByStart.contains(Start)) {
    Lock.unlock();
    Expected<Export> New = makeExport(*Block);
    if (!New)
      return New.takeError();
    Lock.lock();
    Exports.ByStart.emplace(Start, std::move(*New));
  }
  Export &Known = Exports.ByStart[Start];
  ++Known.Users;
  return Known.Handle;
}

/// Opens the handle's file where its exporter has it.
Expected<OwnedFile> fetchFile(const IpcHandle &Handle) {
  if (!offersAPI(FirstAPIThatFetches))
    return violation("M13", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the handle's descriptor " + Twine(Handle.Descriptor) +
                         " has not been carried over to this process");
  std::string Path =
      ("/proc/" + Twine(Handle.Process) + "/fd/" + Twine(Handle.Descriptor))
          .str();
  struct stat Status{};
  // The number may be another file's by now, which must not even be opened.
  if (stat(Path.c_str(), &Status) ? errno == ENOENT : !Handle.names(Status))
    return refuseIpc("process " + Twine(Handle.Process) +
                     " has ended, or has freed the memory");
  OwnedFile File(open(Path.c_str(), O_RDWR | O_CLOEXEC));
  if (!File) {
    std::string Why = sys::StrError();
    return refuseIpc("cannot open " + Path + ": " + Why);
  }
  return File;
}

Expected<void *> openIpcHandle(Context &Owner, Device &Dev,
                               const IpcHandle &Handle) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  if (Handle.Magic != IpcHandle::OurMagic)
    return refuseIpc("the handle is damaged, or is another driver's");
  if (bool(Handle.UsesHostMemory) != Dev.Facts.UsesHostMemory)
    return refuseIpc("the handle is of another back end");
  if (Dev.Imitated && Dev.Place.Card != Handle.Card)
    return violation("M9", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "device " + Twine(Dev.Index) +
                         " has no access to the memory of card " +
                         Twine(Handle.Card));
  OwnedFile Fetched;
  if (struct stat Status{};
      fstat(Handle.Descriptor, &Status) || !Handle.names(Status))
    if (Error Err = fetchFile(Handle).moveInto(Fetched))
      return Err;
  Expected<MutableArrayRef<uint8_t>> Memory =
      Dev.Hardware.openShared(Fetched ? Fetched.get() : Handle.Descriptor);
  if (!Memory)
    return Memory.takeError();

  Allocation New{.Start = Memory->data(),
                 .Size = Handle.Size,
                 .Kind = backend::MemoryKind::Device,
                 .From = Allocation::OtherProcess,
                 .Owner = &Owner,
                 .Home = &Dev,
                 .Bound = true,
                 .PaddedSize = Memory->size()};
  Error Err =
      !New.Size || New.Size > New.PaddedSize
          ? refuseIpc("the handle is damaged")
      : !allocations().insert(New)
          ? refuseIpc("the memory is open already, and has only one address")
          : Error::success();
  if (Err)
    return joinErrors(Dev.Hardware.closeShared(*Memory), std::move(Err));
  if (isStrict() && Dev.Facts.UsesHostMemory)
    if (Error Failed = strict::guard(Dev, *Memory, /*Variables=*/false))
      return joinErrors(freeAllocation(New), std::move(Failed));
  countAllocations(Owner, 1);
  return New.Start;
}

} // namespace

void zep::forgetExport(const Allocation &Old) {
  ExportTable &Exports = ExportTable::get();
  std::lock_guard Lock(Exports.Mutex);
  Exports.ByStart.erase(Old.Start);
}

Error zep::closeOpened(const Allocation &Old) {
  MutableArrayRef<uint8_t> Memory(Old.Start, Old.PaddedSize);
  if (isStrict())
    strict::unguard(Memory);
  return Old.Home->Hardware.closeShared(Memory);
}

ze_result_t zeMemGetIpcHandle(ze_context_handle_t Owner, const void *Start,
                              ze_ipc_mem_handle_t *Out) {
  return enter(__func__, {Owner, Start, Out}, [&] {
    Expected<IpcHandle> Handle = getIpcHandle(unwrap(Owner), Start);
    if (Handle)
      *Out = std::bit_cast<ze_ipc_mem_handle_t>(*Handle);
    return Handle.takeError();
  });
}

ze_result_t zeMemPutIpcHandle(ze_context_handle_t Owner,
                              ze_ipc_mem_handle_t Handle) {
  return enter(__func__, {Owner}, [&]() -> Error {
    if (Error Err = requireAPI(6))
      return Err;
    ExportTable &Exports = ExportTable::get();
    std::lock_guard Lock(Exports.Mutex);
    for (Export &Known : make_second_range(Exports.ByStart))
      if (Known.Users && Known.Handle == std::bit_cast<IpcHandle>(Handle)) {
        --Known.Users;
        return Error::success();
      }
    return violation("M13", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the handle is not this process's, or has been put back");
  });
}

ze_result_t zeMemOpenIpcHandle(ze_context_handle_t Owner,
                               ze_device_handle_t Dev,
                               ze_ipc_mem_handle_t Handle,
                               ze_ipc_memory_flags_t Flags, void **Out) {
  return enter(__func__, {Owner, Dev, Out}, [&] {
    if (Error Err = checkFlags(Flags, ZE_IPC_MEMORY_FLAG_BIAS_CACHED |
                                          ZE_IPC_MEMORY_FLAG_BIAS_UNCACHED))
      return Err;
    return openIpcHandle(unwrap(Owner), unwrap(Dev),
                         std::bit_cast<IpcHandle>(Handle))
        .moveInto(*Out);
  });
}

ze_result_t zeMemCloseIpcHandle(ze_context_handle_t Owner, const void *Start) {
  return enter(__func__, {Owner, Start}, [&]() -> Error {
    Expected<Allocation> Old = findAllocation(unwrap(Owner), Start);
    if (!Old)
      return Old.takeError();
    if (Old->Start != Start || Old->From != Allocation::OtherProcess)
      return refuseIpc(describe(Start) +
                       " is not a result of zeMemOpenIpcHandle");
    return retireAllocation(unwrap(Owner), *Old, /*Blocking=*/false);
  });
}
