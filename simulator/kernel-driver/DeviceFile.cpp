//===- DeviceFile.cpp - The render node of a simulated GPU ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel-driver/DeviceFile.h"
#include "common/Settings.h"
#include "kernel-driver/Queries.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <thread>

using namespace llvm;

namespace offload::simulator {

/// An offset for mmap is a buffer's handle above so many bits.
static constexpr unsigned HandleShift = 38;

DeviceFile::DeviceFile() : Node(memfd_create("simulated-gpu", MFD_CLOEXEC)) {
  if (!Node || fstat(Node.get(), &Identity))
    stop("cannot make the device file: " + Twine(strerror(errno)));
  if (!pinHostPages(alignDown(uintptr_t(this), 4096), 4096, Access::Read))
    stop("Linux 5.14 or later is needed, for MADV_POPULATE_READ");
  // These open libraries. The engines could not, while a library's constructor
  // holds the dynamic linker's lock and waits for a kernel.
  loadDecoder();
  describeSetup();
}

int DeviceFile::open(int Flags) const {
  return fcntl(Node.get(), Flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

bool DeviceFile::owns(int Descriptor) const {
  struct stat Status;
  return Descriptor >= 0 && !fstat(Descriptor, &Status) &&
         Status.st_ino == Identity.st_ino && Status.st_dev == Identity.st_dev;
}

void *DeviceFile::map(void *Address, size_t Size, int Protection, int Flags,
                      uint64_t Offset) {
  auto Lock = Hardware.lock();
  std::shared_ptr<Buffer> Found = Buffers.find(Offset >> HandleShift);
  Offset &= maxUIntN(HandleShift);
  if (!Found || Offset + Size > Found->Bytes.size()) {
    errno = EINVAL;
    return MAP_FAILED;
  }
  return mmap(Address, Size, Protection, Flags, Found->File.get(), Offset);
}

int DeviceFile::bindOne(AddressSpace &Space, const xe::BindOperation &Asked) {
  using Op = xe::BindOperation;
  uint64_t Address = AddressSpace::trim(Asked.Address);
  if (getSettings().LogCommands)
    say("bind " + Twine(Asked.What) + " of buffer " + Twine(Asked.Handle) +
        " at " + hex(Address) + ", " + Twine(Asked.Size) + " bytes, flags " +
        hex(Asked.Flags));
  if (Asked.Flags & ~(Op::ReadOnly | Op::Immediate | Op::Dumpable |
                      Op::MirrorsHost | Op::ResetsAdvice | Op::Decompress))
    stopAtUnknown("a binding with the flags " + hex(Asked.Flags));

  AddressSpace::Mapping New = {.Size = Asked.Size,
                               .IsWritable = !(Asked.Flags & Op::ReadOnly)};
  switch (Asked.What) {
  case Op::Map:
    if (!(Asked.Flags & Op::MirrorsHost)) {
      std::shared_ptr<Buffer> Found = Buffers.find(Asked.Handle);
      if (!Found)
        return ENOENT;
      if (Asked.Offset + Asked.Size > Found->Bytes.size())
        return EINVAL;
      New.Bytes = Found->Bytes.data() + Asked.Offset;
      New.Owner = std::move(Found);
    }
    break;
  case Op::MapHost:
    if (!pinHostPages(Asked.Offset, Asked.Size, Access(New.IsWritable)))
      return EFAULT;
    New.Bytes = reinterpret_cast<std::byte *>(Asked.Offset);
    break;
  case Op::Unmap:
    Space.unmap(Address, Asked.Size);
    return 0;
  case Op::Prefetch:
    // All memory is equally near.
    return 0;
  default:
    stopAtUnknown("the bind operation " + Twine(Asked.What));
  }
  Space.map(Address, std::move(New));
  return 0;
}

static ArrayRef<xe::Sync> getFences(const xe::Sync *Syncs, unsigned Count) {
  for (const xe::Sync &One : ArrayRef(Syncs, Count))
    if (One.Type != xe::Sync::UserFence)
      stopAtUnknown("a synchronization object of type " + Twine(One.Type));
  return {Syncs, Count};
}

int DeviceFile::bind(const xe::Binding &Asked) {
  auto Found = Spaces.find(Asked.Space);
  if (Found == Spaces.end())
    return EINVAL;
  for (auto &One :
       ArrayRef(Asked.Count > 1 ? Asked.Several : &Asked.One, Asked.Count))
    if (int Code = bindOne(*Found->second, One))
      return Code;
  // These fences have the host's addresses, unlike those of a batch.
  for (const xe::Sync &Fence : getFences(Asked.Syncs, Asked.NumSyncs))
    std::atomic_ref(*reinterpret_cast<uint64_t *>(Fence.Address)) = Fence.Value;
  return 0;
}

int DeviceFile::createQueue(xe::NewQueue &Asked) {
  auto Found = Spaces.find(Asked.Space);
  if (Found == Spaces.end() || Asked.Engines->Tile >= getPart().Tiles)
    return EINVAL;
  if (Asked.Width != 1)
    stopAtUnknown("a queue for parallel submission");
  Asked.Id = Hardware.addQueue(Asked.Engines->Tile, Found->second);
  return 0;
}

int DeviceFile::execute(const xe::Execution &Asked) {
  Streamer *Queue = Hardware.findQueue(Asked.Queue);
  if (!Queue || Queue->isBanned())
    return Queue ? ECANCELED : ENOENT;
  Batch New = {AddressSpace::trim(Asked.Address)};
  for (const xe::Sync &Fence : getFences(Asked.Syncs, Asked.NumSyncs))
    New.Fences.emplace_back(Fence.Address, Fence.Value);
  Queue->submit(std::move(New));
  Hardware.notifyOfWork();
  return 0;
}

int DeviceFile::awaitFence(xe::FenceWait &Asked) {
  if (Asked.Flags & xe::FenceWait::Absolute || Asked.Comparison > 5)
    stopAtUnknown("a wait with the flags " + hex(Asked.Flags) +
                  " and the comparison " + Twine(Asked.Comparison));
  for (uint64_t Start = readHostClock();;) {
    uint64_t Seen = std::atomic_ref(*Asked.Address) & Asked.Mask,
             Wanted = Asked.Value & Asked.Mask;
    const bool Holds[] = {Seen == Wanted, Seen != Wanted, Seen > Wanted,
                          Seen >= Wanted, Seen < Wanted,  Seen <= Wanted};
    if (Holds[Asked.Comparison])
      return 0;
    if (Hardware.hasFaulted()) {
      auto Lock = Hardware.lock();
      if (Streamer *Queue = Hardware.findQueue(Asked.Queue);
          Queue && Queue->isBanned())
        return EIO;
    }
    int64_t Waited = readHostClock() - Start;
    if (Asked.Timeout >= 0 && Waited >= Asked.Timeout)
      return ETIME;
    std::this_thread::sleep_for(
        getPollInterval(std::chrono::nanoseconds(Waited)));
  }
}

int DeviceFile::controlLocked(unsigned Request, void *Argument) {
  auto As = [&]<typename T>(T) -> T & { return *static_cast<T *>(Argument); };
  switch (Request) {
  case xe::GetVersion: {
    xe::Version &Asked = As(xe::Version());
    copy(StringRef("xe").take_front(Asked.NameLength), Asked.Name);
    Asked.NameLength = 2;
    return 0;
  }
  case xe::QueryDevice:
    return answerQuery(As(xe::Query()), Buffers.getUsed());
  case xe::CreateBuffer:
    return Buffers.create(As(xe::NewBuffer()));
  case xe::CloseBuffer:
    return Buffers.close(As(uint32_t()));
  case xe::ExportBuffer:
    return Buffers.exportFile(As(xe::Prime()));
  case xe::ImportBuffer:
    return Buffers.importFile(As(xe::Prime()));
  case xe::GetMapOffset: {
    xe::MapOffset &Asked = As(xe::MapOffset());
    Asked.Offset = uint64_t(Asked.Handle) << HandleShift;
    // The one flag asks for a PCI barrier, which the driver can do without.
    return Asked.Flags ? EINVAL : Buffers.find(Asked.Handle) ? 0 : ENOENT;
  }
  case xe::CreateSpace:
    Spaces[As(xe::NewSpace()).Id = ++LastSpace] =
        std::make_shared<AddressSpace>();
    return 0;
  case xe::DestroySpace:
    return Spaces.erase(As(uint32_t())) ? 0 : ENOENT;
  case xe::Bind:
    return bind(As(xe::Binding()));
  case xe::CreateQueue:
    return createQueue(As(xe::NewQueue()));
  case xe::DestroyQueue:
    return Hardware.removeQueue(As(uint32_t())) ? 0 : ENOENT;
  case xe::GetQueueProperty: {
    xe::QueueProperty &Asked = As(xe::QueueProperty());
    if (Asked.Property)
      stopAtUnknown("the queue property " + Twine(Asked.Property));
    Streamer *Queue = Hardware.findQueue(Asked.Queue);
    Asked.Value = Queue && Queue->isBanned();
    return Queue ? 0 : ENOENT;
  }
  case xe::Execute:
    return execute(As(xe::Execution()));
  case xe::Advise:
  case xe::SetQueueProperty:
    // Placement and priorities change only the speed.
    return 0;
  default:
    stopAtUnknown("the ioctl " + hex(Request));
  }
}

int DeviceFile::control(unsigned long Request, void *Argument) {
  if (_IOC_TYPE(Request) != 'd')
    return ENOTTY;
  if (_IOC_NR(Request) == xe::AwaitFence)
    return awaitFence(*static_cast<xe::FenceWait *>(Argument));
  auto Lock = Hardware.lock();
  return controlLocked(_IOC_NR(Request), Argument);
}

} // namespace offload::simulator
