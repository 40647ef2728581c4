//===- Ompt.h - OMPT's device and target callbacks --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// libomp starts the tool and keeps its callbacks. All of this is thread-safe,
// and does nothing unless connect() has found a tool.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPT_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPT_H

#include "CallSite.h"
#include "Stream.h"

namespace omptarget::ompt {

/// Whether there is a tool.
bool connect();

/// Sets the device number under which the tool hears of the host.
void setHostNumber(int Number);
/// Only the first call for a number counts, until the devices are finalised.
void initializeDevice(int Number, const OffloadDevice &Target);
/// The last image is gone, as at exit. The tool hears nothing more until
/// expectDevices().
void finalizeDevices();
void expectDevices();
/// Returns the image's number, or 0 if the tool does not know of it.
uint64_t loadImage(int Device, StringRef Image);
void unloadImage(int Device, uint64_t Number);

/// They enclose all that follows, and nest.
void beginCall(const CallSite &Where, int Device);
void endCall();
/// Of the innermost call, for a task that it makes.
const void *getCaller();

/// The values are OMPT's.
enum DataOperation {
  Allocate = 1,
  CopyIn,
  CopyOut,
  Delete,
  Associate,
  Disassociate
};
/// An address on the device with that number, or on the host.
struct Endpoint {
  const void *Address = nullptr;
  int Device = UnnamedDevice;
};

/// Whether the tool is told of copies. Each then runs alone and to its end.
bool wantsData();
/// Tells of \p Run, which may fill in \p To. A deletion has only \p From.
Error operate(DataOperation Kind, Endpoint From, const Endpoint &To,
              size_t Size, llvm::function_ref<Error()> Run = nullptr);
/// The same for \p Start, which puts a copy on \p Commands.
Error copy(Stream &Commands, DataOperation Kind, Endpoint From, Endpoint To,
           size_t Size, llvm::function_ref<Error()> Start);
/// Tells of \p Launch, which puts a kernel on \p Commands.
Error submit(Stream &Commands, uint32_t RequestedTeams, uint32_t Teams,
             llvm::function_ref<Error()> Launch);

} // namespace omptarget::ompt

#endif
