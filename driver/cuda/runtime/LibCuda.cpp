//===- LibCuda.cpp - NVIDIA's driver API, opened at run time --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LibCuda.h"
#include "cuda/PTXImage.h"
#include "support/Thread.h"

#include "llvm/ADT/STLExtras.h"

#include <dlfcn.h>

using namespace llvm;

namespace zep::cuda {
namespace {

constexpr char Fault[] =
    "; a kernel failed, and CUDA keeps the GPU from this process from now on";

/// The result code, and any advice, for each of CUDA's errors.
constexpr struct {
  Status Cause;
  ze_result_t Code;
  const char *Remark = "";
} Failures[] = {
    {Status::InvalidValue, ZE_RESULT_ERROR_INVALID_ARGUMENT},
    {Status::OutOfMemory, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY},
    {Status::NotInitialized, ZE_RESULT_ERROR_UNINITIALIZED,
     "; CUDA does not work in the child of a fork that came after its start"},
    {Status::Deinitialized, ZE_RESULT_ERROR_UNINITIALIZED,
     "; the process is exiting"},
    {Status::DeviceUnavailable, ZE_RESULT_ERROR_NOT_AVAILABLE,
     "; another process may have the GPU to itself"},
    {Status::TooManyPeers, ZE_RESULT_ERROR_NOT_AVAILABLE,
     "; use fewer GPUs in one process"},
    {Status::NoDevice, ZE_RESULT_ERROR_UNINITIALIZED},
    {Status::InvalidPTX, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE},
    {Status::UnsupportedPTXVersion, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE},
    {Status::JITCompilerNotFound, ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
     "; install the NVIDIA driver's libnvidia-ptxjitcompiler"},
    {Status::JITDisabled, ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
     "; unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT"},
    {Status::NotFound, ZE_RESULT_ERROR_INVALID_ARGUMENT},
    {Status::LaunchOutOfResources,
     ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION},
    {Status::HostMemoryAlreadyRegistered, ZE_RESULT_ERROR_INVALID_ARGUMENT},
    {Status::HostMemoryNotRegistered, ZE_RESULT_ERROR_INVALID_ARGUMENT},
    {Status::NotSupported, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE},
    {Status::ECCUncorrectable, ZE_RESULT_ERROR_DEVICE_LOST},
    {Status::NVLinkUncorrectable, ZE_RESULT_ERROR_DEVICE_LOST},
    {Status::Contained, ZE_RESULT_ERROR_DEVICE_LOST},
    {Status::MPSClientTerminated, ZE_RESULT_ERROR_DEVICE_LOST},
    {Status::ExternalDevice, ZE_RESULT_ERROR_DEVICE_LOST},
    {Status::ContextIsDestroyed, ZE_RESULT_ERROR_DEVICE_LOST,
     "; other code in this process has reset the GPU's primary context"},
    {Status::IllegalAddress, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::LaunchTimeout, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::Assert, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::HardwareStackError, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::IllegalInstruction, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::MisalignedAddress, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::InvalidAddressSpace, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::InvalidPC, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
    {Status::LaunchFailed, ZE_RESULT_ERROR_DEVICE_LOST, Fault},
};

std::string formatVersion(int Version) {
  return (Twine(Version / 1000) + "." + Twine(Version % 1000 / 10)).str();
}

} // namespace

Error makeCudaError(Status Result, const char *Call) {
  const char *Name = nullptr, *Description = nullptr;
  cuGetErrorName.Raw(Result, &Name);
  cuGetErrorString.Raw(Result, &Description);
  std::string Text = Name && Description
                         ? (Twine(Description) + " (" + Name + ")").str()
                         : "CUDA error " + std::to_string(int(Result));
  for (const auto &Row : Failures)
    if (Row.Cause == Result)
      return makeError(Row.Code, Twine(Call) + ": " + Text + Row.Remark);
  return makeError(ZE_RESULT_ERROR_UNKNOWN, Twine(Call) + ": " + Text);
}

Error checkPinning(Status Result, const char *Call, size_t Size) {
  if (Result == Status::OutOfMemory)
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     "cannot pin " + Twine(Size) + " bytes of host memory");
  return Result == Status::Success ? Error::success()
                                   : makeCudaError(Result, Call);
}

Error openLibCuda() {
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                     Twine("no NVIDIA driver: ") + dlerror());

  const char *Missing = nullptr;
  auto Bind = [&](auto &Function, const char *Symbol) {
    Function.Raw =
        reinterpret_cast<decltype(Function.Raw)>(dlsym(Library, Symbol));
    if (!Function.Raw)
      Missing = Symbol;
  };
#define CUDA_FUNCTION(Name, Suffix, ...) Bind(Name, #Name Suffix);
#include "LibCuda.def"
  // CUDA 12.8 added a second version. The first one takes microseconds, and
  // delays launches meanwhile.
  if (dlsym(Library, "cuEventElapsedTime_v2"))
    Bind(cuEventElapsedTime, "cuEventElapsedTime_v2");

  std::string Needed = "; the NVIDIA driver must offer CUDA " +
                       formatVersion(MinCudaVersion) + " or later";
  if (Missing)
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                     Twine("libcuda.so.1 has no ") + Missing + Needed);
  int Version = 0;
  if (Error E = cuDriverGetVersion(&Version))
    return E;
  if (Version < MinCudaVersion)
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                     "libcuda.so.1 is for CUDA " + formatVersion(Version) +
                         Needed);
  offload::ThreadStartScope ForCudaThreads;
  return cuInit(0);
}

Expected<UniqueStream> createCudaStream() {
  CUstream Stream = nullptr;
  if (Error E = cuStreamCreate(&Stream, StreamNonBlocking))
    return E;
  return UniqueStream(Stream);
}

Expected<UniqueEvent> createCudaEvent(bool Timed) {
  CUevent Event = nullptr;
  if (Error E = cuEventCreate(&Event, Timed ? 0 : EventDisableTiming))
    return E;
  return UniqueEvent(Event);
}

Expected<UniqueModule> loadPTX(const char *Text) {
  char Log[4096] = {};
  JITOption Options[] = {JITOption::ErrorLog, JITOption::ErrorLogSize};
  void *Values[] = {Log, reinterpret_cast<void *>(sizeof(Log) - 1)};
  CUmodule Module = nullptr;
  Error E =
      cuModuleLoadDataEx(&Module, Text, std::size(Options), Options, Values);
  if (!E)
    return UniqueModule(Module);
  if (!*Log)
    return E;
  return makeError(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
                   toString(std::move(E)) + "\n" + Log);
}

} // namespace zep::cuda
