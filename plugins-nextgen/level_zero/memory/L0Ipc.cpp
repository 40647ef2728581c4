//===- L0Ipc.cpp - Level Zero's IPC handles -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The specification calls a handle plain bytes, but Intel's drivers begin it
// with a file descriptor. Old drivers expect the importer's own descriptor
// there. Later ones add the exporter's process ID and fetch the descriptor from
// that process; without the ID, they use the descriptor as it is. The latest
// ones use it as it is only if its number differs from the exporter's.
//
// No property tells these drivers apart. So if a handle begins with an open
// descriptor of the exporter, the importer's driver gets the handle with a new
// descriptor number and without the process ID. Any other handle is left alone.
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

/// Drivers open their descriptors with FD_CLOEXEC. That distinguishes one from
/// a word that happens to be 0, the standard input.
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

/// Fails if \p Device has no peer access to \p Exporter, which a driver need
/// not check. If ZE_AFFINITY_MASK hides the exporter, only the driver can tell.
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

// On a driver without zeMemPutIpcHandle, freeing the memory releases the
// handle.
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

// As for a free, the driver counts every running kernel as a user of the
// memory.
void closeBlock(L0Context &Context, void *Start) {
  Context.WaitForKernels();
  Context.advanceEpoch();
  L0_PROBE(Context, zeMemCloseIpcHandle, Context.get(), Start);
}

} // namespace offload
