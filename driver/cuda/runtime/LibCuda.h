//===- LibCuda.h - NVIDIA's driver API, opened at run time ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// The declarations are our own, so that the build needs no CUDA toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_LIBCUDA_H
#define OFFLOAD_DRIVER_CUDA_LIBCUDA_H

#include "Error.h"

#include <array>
#include <cstdint>
#include <memory>

namespace zep::cuda {

using CUdevice = int;
using CUcontext = struct OpaqueContext *;
using CUmodule = struct OpaqueModule *;
using CUfunction = struct OpaqueFunction *;
using CUstream = struct OpaqueStream *;
using CUevent = struct OpaqueEvent *;
using CUgraph = struct OpaqueGraph *;
using CUgraphNode = struct OpaqueGraphNode *;
using CUgraphExec = struct OpaqueGraphExec *;

enum class Status {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  /// The process is exiting, and libcuda has already let go of everything.
  Deinitialized = 4,
  DeviceUnavailable = 46,
  NoDevice = 100,
  InvalidDevice = 101,
  ECCUncorrectable = 214,
  InvalidPTX = 218,
  NVLinkUncorrectable = 220,
  JITCompilerNotFound = 221,
  UnsupportedPTXVersion = 222,
  JITDisabled = 223,
  Contained = 226,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  PeerAccessAlreadyEnabled = 704,
  ContextIsDestroyed = 709,
  Assert = 710,
  TooManyPeers = 711,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  HardwareStackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidAddressSpace = 717,
  InvalidPC = 718,
  LaunchFailed = 719,
  NotSupported = 801,
  MPSClientTerminated = 810,
  ExternalDevice = 911,
};

enum class DeviceAttribute {
  MaxThreadsPerBlock = 1,
  MaxBlockX = 2,
  MaxBlockY = 3,
  MaxBlockZ = 4,
  MaxGridX = 5,
  MaxGridY = 6,
  MaxGridZ = 7,
  ClockKHz = 13,
  Multiprocessors = 16,
  ECC = 32,
  PCIBus = 33,
  PCIDevice = 34,
  MemoryClockKHz = 36,
  MemoryBusWidth = 37,
  L2CacheSize = 38,
  MaxThreadsPerMultiprocessor = 39,
  PCIDomain = 50,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  PageableMemoryAccess = 88,
  RegisteredMemoryKeepsAddress = 91,
  MaxSharedMemoryOptIn = 97,
  PCIIds = 139, ///< From CUDA 12.8: the device's id above the vendor's.
};

enum class FunctionAttribute {
  MaxThreadsPerBlock = 0,
  StaticSharedBytes = 1,
  LocalBytes = 3,
  MaxDynamicSharedBytes = 8,
};

enum class PointerAttribute { RangeStart = 11, RangeSize = 12 };
enum class JITOption { ErrorLog = 5, ErrorLogSize = 6 };
enum class Limit { StackSize = 0 };

enum class Advice {
  SetReadMostly = 1,
  UnsetReadMostly = 2,
  SetPreferredLocation = 3,
  UnsetPreferredLocation = 4,
};
constexpr CUdevice HostAsDevice = -1;

constexpr unsigned StreamNonBlocking = 1, EventDisableTiming = 2;
constexpr unsigned AttachGlobal = 1, HostPortableAndMapped = 1 | 2;
constexpr unsigned HostReadOnly = 8;
constexpr unsigned IpcLazyPeerAccess = 1;

/// Has the layout of CUipcMemHandle.
struct IpcMemory {
  char Bytes[64];
};

/// Has the layout of CUDA_MEMCPY3D.
struct BoxCopy {
  struct Side {
    size_t X = 0, Y = 0, Z = 0, Level = 0;
    int MemoryType = 4; ///< Unified: libcuda tells by the address.
    void *Host = nullptr, *Address = nullptr, *Array = nullptr;
    void *Reserved = nullptr;
    size_t RowPitch = 0, RowsPerSlice = 0;
  } From, To;
  size_t Width = 0, Height = 0, Depth = 0;
};

/// Has the layout of CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelCall {
  CUfunction Function = nullptr;
  std::array<unsigned, 3> Groups{}, GroupSize{};
  unsigned SharedBytes = 0;
  const void **Parameters = nullptr;
  void **Extra = nullptr;
};

/// Has the layout of CUDA_MEMSET_NODE_PARAMS.
struct Memset {
  void *To = nullptr;
  size_t Pitch = 0;
  unsigned Value = 0, ElementSize = 0;
  size_t Count = 0, Rows = 1;
};

/// Returns the error for a failure of \p Call, with libcuda's text.
Error makeCudaError(Status Result, const char *Call);

/// As makeCudaError, for a call that pins \p Size bytes of host memory.
Error checkPinning(Status Result, const char *Call, size_t Size);

/// A function of libcuda, usable from any thread after openLibCuda().
template <typename... Parameters> struct CudaFunction {
  const char *Name;
  Status (*Raw)(Parameters...) = nullptr;

  Error check(Status Result) const {
    return Result == Status::Success ? Error::success()
                                     : makeCudaError(Result, Name);
  }
  Error operator()(Parameters... Arguments) const {
    return check(Raw(Arguments...));
  }
};

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names.
#define CUDA_FUNCTION(Name, Suffix, ...)                                       \
  inline constinit CudaFunction<__VA_ARGS__> Name{#Name};
#include "LibCuda.def"
// NOLINTEND(readability-identifier-naming)

/// Opens and initialises libcuda, which is never closed.
Error openLibCuda();

/// Treats a call after the shutdown of libcuda as a success. A wait or a
/// release has nothing left to do by then.
inline Status ignoreExit(Status Result) {
  return Result == Status::Deinitialized ? Status::Success : Result;
}

/// A deleter that calls a function of libcuda.
template <auto &Destroy> struct Destroyer {
  // This fails only when the device is lost or the process exits.
  void operator()(auto *Handle) const { Destroy.Raw(Handle); }
};
using UniqueMemory = std::unique_ptr<void, Destroyer<cuMemFree>>;
using UniqueStream = std::unique_ptr<OpaqueStream, Destroyer<cuStreamDestroy>>;
using UniqueEvent = std::unique_ptr<OpaqueEvent, Destroyer<cuEventDestroy>>;
using UniqueModule = std::unique_ptr<OpaqueModule, Destroyer<cuModuleUnload>>;
using UniqueGraph = std::unique_ptr<OpaqueGraph, Destroyer<cuGraphDestroy>>;
using UniqueGraphExec =
    std::unique_ptr<OpaqueGraphExec, Destroyer<cuGraphExecDestroy>>;

/// Makes a context current on this thread. A context that the client had made
/// current comes back afterwards.
class ContextScope {
public:
  explicit ContextScope(CUcontext Context) {
    // If either call fails, so does the one that needs the context.
    cuCtxGetCurrent.Raw(&Previous);
    if (Previous == Context)
      Previous = nullptr;
    else
      cuCtxSetCurrent.Raw(Context);
  }
  ContextScope(const ContextScope &) = delete;
  ~ContextScope() {
    if (Previous)
      cuCtxSetCurrent.Raw(Previous);
  }

private:
  CUcontext Previous = nullptr;
};

// These three use the current context.
Expected<UniqueStream> createCudaStream();
Expected<UniqueEvent> createCudaEvent(bool Timed);
Expected<UniqueModule> loadPTX(const char *Text);

} // namespace zep::cuda

#endif
