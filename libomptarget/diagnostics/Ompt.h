//===- Ompt.h - OMPT's device and target callbacks --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OMPT is OpenMP's interface for tools such as profilers. libomp starts the
// tool and keeps its callbacks. All functions here are thread-safe, and tell
// nobody unless connect() has found a tool.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPT_H
#define OFFLOAD_LIBOMPTARGET_DIAGNOSTICS_OMPT_H

#include "CallSite.h"
#include "Stream.h"

namespace omptarget::ompt {

/// Connects to libomp, and returns whether it has a tool.
bool connect();

/// Sets the device number under which the tool hears of the host.
void setHostNumber(int Number);
/// Announces a device to the tool. Further calls for that number do nothing
/// until finalizeDevices().
void initializeDevice(int Number, const OffloadDevice &Target);
/// Finalizes all devices when the last library is unregistered, as at exit. The
/// tool then gets no callbacks until expectDevices().
void finalizeDevices();
void expectDevices();
/// Announces an image. Returns its identifier, or 0 if there is no tool.
uint64_t loadImage(int Device, StringRef Image);
void unloadImage(int Device, uint64_t Id);

/// These two bracket a construct or routine, and may nest. The functions below
/// report operations of the innermost such call.
void beginCall(const CallSite &Where, int Device);
void endCall();
/// Returns the return address of the innermost call, or null.
const void *getCaller();

/// The values are those of OMPT's ompt_target_data_op_t.
enum DataOperation {
  Allocate = 1,
  CopyIn,
  CopyOut,
  Delete,
  Associate,
  Disassociate
};
/// The source or destination of a data operation. UnnamedDevice is the host.
struct Endpoint {
  const void *Address = nullptr;
  int Device = UnnamedDevice;
};

/// Whether the tool observes copies. If so, copies are not merged, and each one
/// completes before the next begins.
bool wantsData();
/// Calls \p Run between the begin and end callbacks of a data operation. For an
/// allocation, \p Run sets the address of \p To. A deletion has only \p From.
Error operate(DataOperation Kind, Endpoint From, const Endpoint &To,
              size_t Size, llvm::function_ref<Error()> Run = nullptr);
/// Like operate(), for a copy that \p Start submits to \p Commands.
Error copy(Stream &Commands, DataOperation Kind, Endpoint From, Endpoint To,
           size_t Size, llvm::function_ref<Error()> Start);
/// Reports the kernel that \p Launch submits to \p Commands.
Error submit(Stream &Commands, uint32_t RequestedTeams, uint32_t Teams,
             llvm::function_ref<Error()> Launch);

} // namespace omptarget::ompt

#endif
