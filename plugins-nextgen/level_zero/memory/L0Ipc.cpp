//===- L0Ipc.cpp - Level Zero's IPC handles -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The specification calls a handle plain bytes, but Intel's drivers begin it
// with a file descriptor. Older ones need the importer's own number there.
// Later ones add the exporter's process ID and fetch that number from it, so a
// changed one would name the wrong file; without the ID they take it as it is.
// The latest do so only if they see that the number has been changed.
//
// No property tells these apart. So if a handle begins with one of our open
// descriptors, the importer gets it with a new number and without our ID. Any
// other handle is left alone.
//
//===----------------------------------------------------------------------===//

#include "L0Ipc.h"

#include "IpcExchange.h"
#include "L0DeviceCore.h"
#include "support/Thread.h"

#include "llvm/Support/Errno.h"

#include <bit>
#include <fcntl.h>

namespace offload {
namespace {

struct IpcDescription {
  /// The driver's handle.
  std::array<int32_t, ZE_MAX_IPC_HANDLE_SIZE / sizeof(int32_t)> Words;
  ze_device_uuid_t Device;
  int32_t Process;
  uint8_t Unused[44];

  ze_ipc_mem_handle_t getHandle() const {
    return std::bit_cast<ze_ipc_mem_handle_t>(Words);
  }
};

constexpr size_t DescriptorWord = 0, ProcessWord = 4;

/// Drivers have theirs closed on exec, which tells one from a zero that happens
/// to be the standard input.
bool isDriverDescriptor(int Number) {
  int Flags = fcntl(Number, F_GETFD);
  return Flags >= 0 && Flags & FD_CLOEXEC;
}

Expected<OwnedFile> duplicate(int Descriptor) {
  OwnedFile Copy(fcntl(Descriptor, F_DUPFD_CLOEXEC, 0));
  if (!Copy)
    return makeError(OL_ERRC_OUT_OF_RESOURCES,
                     "cannot duplicate a file descriptor: " +
                         llvm::sys::StrError());
  return Copy;
}

/// A driver need not check this. It is up to it if a mask hides \p Exporter.
Error checkReach(L0DeviceCore &Device, const ze_device_uuid_t &Exporter) {
  if (llvm::equal(Device.getProperties().Core.uuid.id, Exporter.id))
    return Error::success();
  L0Context &Context = Device.getContext();
  Expected<std::vector<ze_device_handle_t>> All = Context.findAllDevices();
  if (!All)
    return All.takeError();
  for (ze_device_handle_t Other : *All) {
    ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (Error Err = L0_CALL(Context, zeDeviceGetProperties, Other, &Core))
      return Err;
    if (!llvm::equal(Core.uuid.id, Exporter.id))
      continue;
    Expected<bool> Reaches = Device.canReach(Other);
    if (!Reaches || *Reaches)
      return Reaches.takeError();
    return makeNoReachError(Device);
  }
  return Error::success();
}

} // namespace

Expected<std::shared_ptr<const SharedBlock>>
exportBlock(L0DeviceCore &Device, void *Start, size_t Size) {
  L0Context &Context = Device.getContext();
  // Intel's driver may start a thread that serves its descriptors.
  ThreadStartScope ForDriverThreads;
  ze_ipc_mem_handle_t Handle{};
  if (Error Err =
          L0_CALL(Context, zeMemGetIpcHandle, Context.get(), Start, &Handle))
    return Err;
  IpcDescription Own{std::bit_cast<decltype(Own.Words)>(Handle),
                     Device.getProperties().Core.uuid, getpid()};
  auto Block = std::make_shared<SharedBlock>(
      std::bit_cast<decltype(SharedBlock::Description)>(Own), OwnedFile(),
      static_cast<char *>(Start), Size);
  if (int Number = Own.Words[DescriptorWord]; isDriverDescriptor(Number))
    if (Error Err = duplicate(Number).moveInto(Block->File)) {
      putBlock(Context, *Block);
      return Err;
    }
  return Block;
}

// Without the call, the free does the same.
void putBlock(L0Context &Context, const SharedBlock &Block) {
  if (Context.hasApi(6) && Context.Api.zeMemPutIpcHandle)
    L0_PROBE(Context, zeMemPutIpcHandle, Context.get(),
             std::bit_cast<IpcDescription>(Block.Description).getHandle());
}

Expected<void *> openBlock(L0DeviceCore &Device, const SharedBlock &Block) {
  L0Context &Context = Device.getContext();
  auto Theirs = std::bit_cast<IpcDescription>(Block.Description);
  if (Error Err = checkReach(Device, Theirs.Device))
    return Err;
  if (Error Err = Context.activate())
    return Err;

  OwnedFile Renumbered;
  if (int Number = Block.File.get(); Block.File) {
    if (Number == Theirs.Words[DescriptorWord]) {
      if (Error Err = duplicate(Number).moveInto(Renumbered))
        return Err;
      Number = Renumbered.get();
    }
    Theirs.Words[DescriptorWord] = Number;
    if (Theirs.Words[ProcessWord] == Theirs.Process)
      Theirs.Words[ProcessWord] = 0;
  }
  void *Start = nullptr;
  if (Error Err = L0_CALL(Context, zeMemOpenIpcHandle, Context.get(),
                          Device.get(), Theirs.getHandle(), 0, &Start))
    return Err;
  return Start;
}

// As with a free, every running kernel counts as a user.
void closeBlock(L0Context &Context, void *Start) {
  Context.WaitForKernels();
  Context.advanceEpoch();
  L0_PROBE(Context, zeMemCloseIpcHandle, Context.get(), Start);
}

} // namespace offload
