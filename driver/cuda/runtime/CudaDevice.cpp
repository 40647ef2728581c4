//===- CudaDevice.cpp - An NVIDIA GPU -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CudaDevice.h"
#include "CudaGraph.h"
#include "CudaMarker.h"
#include "CudaModule.h"
#include "CudaStream.h"
#include "cuda/PTXImage.h"
#include "support/Thread.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Alignment.h"

#include <unistd.h>

using namespace llvm;
using namespace zep::backend;

namespace zep::cuda {
namespace {

constexpr uint32_t NVIDIA = 0x10de, SchedulersPerMultiprocessor = 4;
/// PTX 7.8 allows 4096 bytes of parameters.
constexpr uint32_t MaxArgumentsSize = 4096 - 2 * sizeof(LaunchState);

/// The contents of the file that shares an allocation with other processes.
struct SharedRecord {
  IpcMemory Handle;
  /// The place of the allocation in the memory that the handle names.
  uint64_t Offset, Size;
};

Expected<void *> allocateRaw(MemoryKind Kind, size_t Size) {
  void *Start = nullptr;
  if (Kind == MemoryKind::Host) {
    if (Error E = checkPinning(
            cuMemHostAlloc.Raw(&Start, Size, HostPortableAndMapped),
            cuMemHostAlloc.Name, Size))
      return E;
  } else if (Error E = Kind == MemoryKind::Device
                           ? cuMemAlloc(&Start, Size)
                           : cuMemAllocManaged(&Start, Size, AttachGlobal)) {
    return E;
  }
  return Start;
}

Error releaseRaw(MemoryKind Kind, void *Start) {
  const auto &Free = Kind == MemoryKind::Host ? cuMemFreeHost : cuMemFree;
  return Free.check(ignoreExit(Free.Raw(Start)));
}

} // namespace

Expected<std::unique_ptr<CudaDevice>>
CudaDevice::create(int Ordinal, std::shared_ptr<Started> Peers) {
  std::unique_ptr<CudaDevice> Result(new CudaDevice);
  Result->Peers = std::move(Peers);
  if (Error E = cuDeviceGet(&Result->Handle, Ordinal))
    return E;
  if (Error E = Result->readFacts())
    return E;
  if (Result->Capability < MinCapability)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                     Result->Facts.Name + " is too old: it needs compute " +
                         "capability " + Twine(MinCapability / 10) + ".0");
  return Result;
}

Error CudaDevice::readFacts() {
  char Name[256] = {};
  if (Error E = cuDeviceGetName(Name, sizeof(Name) - 1, Handle))
    return E;
  if (Error E = cuDeviceGetUuid(Facts.UUID.data(), Handle))
    return E;
  if (Error E = cuDeviceTotalMem(&Facts.MemorySize, Handle))
    return E;

  using enum DeviceAttribute;
  Status Failure = Status::Success;
  auto Get = [&](DeviceAttribute Key) -> uint32_t {
    int Value = 0;
    Status Result = cuDeviceGetAttribute.Raw(&Value, Key, Handle);
    if (Result != Status::Success && Key != PCIIds)
      Failure = Result;
    return Value;
  };
  Capability = Get(CapabilityMajor) * 10 + Get(CapabilityMinor);
  Facts.Type = ZE_DEVICE_TYPE_GPU;
  Facts.Name = Name;
  Facts.VendorId = NVIDIA;
  Facts.DeviceId = Get(PCIIds) >> 16;
  Facts.PCIAddress = {Get(PCIDomain), Get(PCIBus), Get(PCIDevice), 0};
  Facts.ECC = Get(ECC);
  Facts.ClockMHz = Get(ClockKHz) / 1000;
  Facts.Cores = Get(Multiprocessors);
  Facts.UnitsPerCore = SchedulersPerMultiprocessor;
  Facts.ThreadsPerUnit =
      Get(MaxThreadsPerMultiprocessor) / WarpSize / Facts.UnitsPerCore;
  Facts.SIMDWidth = WarpSize;
  Facts.MaxGroupSize = Get(MaxThreadsPerBlock);
  Facts.MaxGroupDims = {Get(MaxBlockX), Get(MaxBlockY), Get(MaxBlockZ)};
  Facts.MaxGroupCount = {Get(MaxGridX), Get(MaxGridY), Get(MaxGridZ)};
  Facts.LocalMemorySize = Get(MaxSharedMemoryOptIn);
  Facts.SubgroupSizes = {WarpSize};
  Facts.MaxArgumentsSize = MaxArgumentsSize;
  Facts.PrintfBufferSize = PrintfPool::Capacity;
  Facts.MemoryClockMHz = Get(MemoryClockKHz) / 1000;
  Facts.MemoryBusWidth = Get(MemoryBusWidth);
  Facts.ReachesPageableMemory = Get(PageableMemoryAccess);
  Facts.MemoryName = "GPU memory";
  Facts.CacheSize = Get(L2CacheSize);
  return cuDeviceGetAttribute.check(Failure);
}

Error CudaDevice::start() {
  if (Context)
    return Error::success();
  offload::ScopedLock Lock(Peers->Mutex);
  if (Context)
    return Error::success();
  offload::ThreadStartScope ForCudaThreads;
  CUcontext Primary = nullptr;
  if (Error E = cuDevicePrimaryCtxRetain(&Primary, Handle))
    return E;

  // Peer access is enabled only among GPUs that have a context. A GPU without
  // one has no memory to access.
  auto Enable = [](CUcontext From, CUcontext To) {
    ContextScope Scope(From);
    Status Result = cuCtxEnablePeerAccess.Raw(To, 0);
    return Result == Status::PeerAccessAlreadyEnabled
               ? Error::success()
               : cuCtxEnablePeerAccess.check(Result);
  };
  for (CudaDevice *Peer : Peers->Devices) {
    if (canAccess(*Peer))
      if (Error E = Enable(Primary, Peer->Context))
        return E;
    if (Peer->canAccess(*this))
      if (Error E = Enable(Peer->Context, Primary))
        return E;
  }
  Peers->Devices.push_back(this);
  Context = Primary;
  return Error::success();
}

bool CudaDevice::canAccess(Device &Peer) {
  int Can = 0;
  cuDeviceCanAccessPeer.Raw(&Can, Handle,
                            static_cast<CudaDevice &>(Peer).Handle);
  return Can;
}

Expected<void *> CudaDevice::allocate(MemoryKind Kind, size_t Size,
                                      size_t Alignment) {
  // CUDA would grant this request, and then page so much that the GPU nearly
  // stops.
  if (Kind == MemoryKind::Shared && Size > Facts.MemorySize)
    return makeError(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                     Twine(Size) + " bytes are more than the GPU has");
  if (Error E = start())
    return E;
  ContextScope Scope = enter();

  // CUDA promises an alignment of only 256 bytes, but usually gives a large
  // allocation much more. So padding is the second attempt.
  Expected<void *> Plain = allocateRaw(Kind, Size);
  if (!Plain || isAddrAligned(Align(Alignment), *Plain))
    return Plain;
  if (Error E = releaseRaw(Kind, *Plain))
    return E;
  Expected<void *> Padded = allocateRaw(Kind, Size + Alignment);
  if (!Padded)
    return Padded;
  auto *Start = reinterpret_cast<void *>(alignAddr(*Padded, Align(Alignment)));
  offload::ScopedLock Lock(MemoryMutex);
  Realigned[Start] = *Padded;
  return Start;
}

Error CudaDevice::release(MemoryKind Kind, void *Start, size_t, size_t) {
  {
    offload::ScopedLock Lock(MemoryMutex);
    if (auto It = Realigned.find(Start); It != Realigned.end()) {
      Start = It->second;
      Realigned.erase(It);
    }
  }
  ContextScope Scope = enter();
  return releaseRaw(Kind, Start);
}

Expected<uint64_t> CudaDevice::freeMemory() {
  if (Error E = start())
    return E;
  ContextScope Scope = enter();
  size_t Free = 0, Total = 0;
  if (Error E = cuMemGetInfo(&Free, &Total))
    return E;
  return Free;
}

Error CudaDevice::share(void *Start, size_t Size, int File) {
  offload::ScopedLock Lock(MemoryMutex);
  void *Whole = Realigned.lookup_or(Start, Start);
  Lock.unlock();
  SharedRecord Record{{}, uintptr_t(Start) - uintptr_t(Whole), Size};
  ContextScope Scope = enter();
  if (Error E = cuIpcGetMemHandle(&Record.Handle, Whole))
    return E;
  if (pwrite(File, &Record, sizeof(Record), 0) != sizeof(Record))
    return makeError(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY,
                     "cannot write to a file in memory");
  return Error::success();
}

Expected<MutableArrayRef<uint8_t>> CudaDevice::openShared(int File) {
  SharedRecord Record{};
  if (pread(File, &Record, sizeof(Record), 0) != sizeof(Record))
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the handle is damaged");
  if (Error E = start())
    return E;
  ContextScope Scope = enter();
  void *Whole = nullptr;
  if (Error E = cuIpcOpenMemHandle(&Whole, Record.Handle, IpcLazyPeerAccess))
    return E;
  uint8_t *Start = static_cast<uint8_t *>(Whole) + Record.Offset;
  offload::ScopedLock Lock(MemoryMutex);
  Opened.emplace(Start, Whole);
  return MutableArrayRef(Start, Record.Size);
}

Error CudaDevice::closeShared(MutableArrayRef<uint8_t> Memory) {
  offload::ScopedLock Lock(MemoryMutex);
  void *Whole = Opened.extract(Memory.data()).mapped();
  Lock.unlock();
  ContextScope Scope = enter();
  return cuIpcCloseMemHandle.check(ignoreExit(cuIpcCloseMemHandle.Raw(Whole)));
}

Error CudaDevice::registerHostMemory(void *Start, size_t Size) {
  int KeepsAddress = 0;
  if (Error E = cuDeviceGetAttribute(
          &KeepsAddress, DeviceAttribute::RegisteredMemoryKeepsAddress, Handle))
    return E;
  if (!KeepsAddress)
    return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                     Facts.Name + " cannot map memory at its host address");
  if (Error E = start())
    return E;
  ContextScope Scope = enter();
  Status Result = cuMemHostRegister.Raw(Start, Size, HostPortableAndMapped);
  // Pages that the host cannot write can be pinned only for reading.
  if (Result != Status::Success && Result != Status::OutOfMemory &&
      cuMemHostRegister.Raw(
          Start, Size, HostPortableAndMapped | HostReadOnly) == Status::Success)
    return Error::success();
  return checkPinning(Result, cuMemHostRegister.Name, Size);
}

Error CudaDevice::unregisterHostMemory(void *Start) {
  ContextScope Scope = enter();
  return cuMemHostUnregister.check(ignoreExit(cuMemHostUnregister.Raw(Start)));
}

Error CudaDevice::reserveStack(size_t Bytes) {
  offload::ScopedLock Lock(StackMutex);
  size_t Current = 0;
  if (Error E = cuCtxGetLimit(&Current, Limit::StackSize))
    return E;
  return Current < Bytes ? cuCtxSetLimit(Limit::StackSize, Bytes)
                         : Error::success();
}

std::string CudaDevice::codeTarget() const {
  return "sm_" + std::to_string(Capability);
}

Expected<std::string> CudaDevice::generate(const compiler::Program &Source,
                                           std::string &Log) {
  return CudaModule::generate(*this, Source, Log);
}

Expected<std::unique_ptr<backend::Module>>
CudaDevice::load(const compiler::ProgramInfo &Info, StringRef Code,
                 std::string &) {
  if (Error E = start())
    return E;
  return CudaModule::create(*this, Info, Code);
}

std::unique_ptr<backend::Batch> CudaDevice::createBatch() {
  return Context ? createGraphOn(*this) : nullptr;
}

Expected<std::unique_ptr<Stream>> CudaDevice::createStream() {
  if (Error E = start())
    return E;
  return createStreamOn(*this);
}

Expected<std::unique_ptr<Marker>> CudaDevice::createMarker(bool Timed) {
  if (Error E = start())
    return E;
  return createMarkerOn(*this, Timed);
}

Expected<uint64_t> CudaDevice::now() {
  if (Error E = start())
    return E;
  ContextScope Scope = enter();
  auto Fresh = Clock.anchor(std::chrono::seconds(0));
  if (!Fresh)
    return Fresh.takeError();
  return (*Fresh)->Nanoseconds;
}

} // namespace zep::cuda

namespace zep::backend {

Expected<DeviceList> openCUDADevices() {
  using namespace cuda;
  if (Error E = openLibCuda())
    return E;
  int Count = 0;
  if (Error E = cuDeviceGetCount(&Count))
    return E;

  DeviceList Devices;
  std::vector<std::string> Reasons;
  auto Peers = std::make_shared<CudaDevice::Started>();
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal) {
    if (auto Next = CudaDevice::create(Ordinal, Peers))
      Devices.push_back(std::move(*Next));
    else
      Reasons.push_back(toString(Next.takeError()));
  }
  if (Devices.empty())
    return makeError(ZE_RESULT_ERROR_UNINITIALIZED,
                     Count ? join(Reasons, "; ")
                           : "the NVIDIA driver lists no GPU");
  return Devices;
}

} // namespace zep::backend
