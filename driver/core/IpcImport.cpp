//===- IpcImport.cpp - Device memory of other processes -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IpcImport.h"

#include "Arguments.h"
#include "Hooks.h"
#include "support/OwnedFile.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>

using namespace llvm;
using namespace zep;
using offload::OwnedFile;

/// Drivers before API 1.14 leave it to the client to carry a handle's file
/// descriptor over to the importing process.
constexpr uint32_t FirstAPIThatFetches = 14;

/// Opens the handle's file through the exporting process's entry in /proc.
static Expected<OwnedFile> fetchFile(const IpcHandle &Handle) {
  if (!offersAPI(FirstAPIThatFetches))
    return violation("M13", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the handle's descriptor " + Twine(Handle.Descriptor) +
                         " has not been carried over to this process");
  std::string Path =
      ("/proc/" + Twine(Handle.Process) + "/fd/" + Twine(Handle.Descriptor))
          .str();
  struct stat Status{};
  // The exporter may have reused the descriptor for another file. Opening that
  // file could have side effects, so its identity is checked first.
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

Expected<void *> zep::openIpcHandle(Context &Owner, Device &Dev,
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
                 .Origin = Allocation::OtherProcess,
                 .Owner = &Owner,
                 .Dev = &Dev,
                 .DeviceIsChosen = true,
                 .PaddedSize = Memory->size()};
  Error Err =
      !New.Size || New.Size > New.PaddedSize
          ? refuseIpc("the handle is damaged")
      : !allocations().insert(New)
          ? refuseIpc("the memory is open already, and has only one address")
          : Error::success();
  if (Err)
    return joinErrors(Dev.Hardware.closeShared(*Memory), std::move(Err));
  if (hooks() && Dev.Facts.UsesHostMemory)
    if (Error Failed =
            hooks()->pagesAdded(Dev, *Memory, /*AreVariables=*/false))
      return joinErrors(Owner.release(New), std::move(Failed));
  ++LiveHandles.Allocations;
  return New.Start;
}
