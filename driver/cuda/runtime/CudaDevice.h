//===- CudaDevice.h - An NVIDIA GPU -----------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_DRIVER_CUDA_CUDADEVICE_H
#define OFFLOAD_DRIVER_CUDA_CUDADEVICE_H

#include "Backend.h"
#include "CudaClock.h"
#include "FillKernel.h"
#include "PrintfPool.h"

#include "llvm/ADT/DenseMap.h"

#include <map>

namespace zep::cuda {

/// Works in the GPU's primary context, so CUDA code in the same process can use
/// its memory. Thread-safe, and never destroyed.
class CudaDevice final : public backend::Device {
public:
  /// The devices whose contexts exist. All devices share one such list.
  struct Started {
    offload::BlockingMutex Mutex;
    std::vector<CudaDevice *> Devices GUARDED_BY(Mutex);
  };

  static Expected<std::unique_ptr<CudaDevice>>
  create(int Ordinal, std::shared_ptr<Started> Peers);

  const backend::DeviceFacts &facts() const override { return Facts; }
  bool canAccess(Device &Peer) override;
  Expected<void *> allocate(backend::MemoryKind Kind, size_t Size,
                            size_t Alignment) override;
  Error release(backend::MemoryKind Kind, void *Start, size_t Size,
                size_t Alignment) override;
  Expected<uint64_t> freeMemory() override;
  Error share(void *Start, size_t Size, int File) override;
  Expected<llvm::MutableArrayRef<uint8_t>> openShared(int File) override;
  Error closeShared(llvm::MutableArrayRef<uint8_t> Memory) override;
  Error registerHostMemory(void *Start, size_t Size) override;
  Error unregisterHostMemory(void *Start) override;
  std::string codeTarget() const override;
  Expected<std::string> generate(const compiler::Program &Source,
                                 std::string &Log) override;
  Expected<std::unique_ptr<backend::Module>>
  load(const compiler::ProgramInfo &Info, llvm::StringRef Code,
       std::string &Log) override;
  std::unique_ptr<backend::Batch> createBatch() override;
  Expected<std::unique_ptr<backend::Stream>> createStream() override;
  Expected<std::unique_ptr<backend::Marker>> createMarker(bool Timed) override;
  Expected<uint64_t> now() override;

  // These two serve objects that this device has made, so the context exists.
  CUcontext context() const { return Context; }
  ContextScope enter() const { return ContextScope(Context); }

  /// Gives every thread at least \p Bytes of stack. The context must be
  /// current.
  Error reserveStack(size_t Bytes);

  /// Calls \p Wait, a wait for or a query of this device's work, and returns
  /// whether the work is done.
  template <typename Handle>
  Expected<bool> isDone(const CudaFunction<Handle> &Wait, Handle Work) {
    ContextScope Scope = enter();
    Status Result = ignoreExit(Wait.Raw(Work));
    if (Result == Status::Success || Result == Status::NotReady)
      return Result == Status::Success;
    // What a kernel printed before it trapped may explain the trap.
    Printf.flushAll();
    return Wait.check(Result);
  }

  CUdevice handle() const { return Handle; }
  int capability() const { return Capability; }

  CudaClock Clock;
  FillKernel Filler;
  PrintfPool Printf;

private:
  CudaDevice() = default;
  Error readFacts();
  /// Makes the context, unless it exists.
  Error start();

  CUdevice Handle = 0;
  int Capability = 0;
  backend::DeviceFacts Facts;
  std::shared_ptr<Started> Peers;
  std::atomic<CUcontext> Context = nullptr;

  /// Makes reading and raising the stack limit one step.
  offload::BlockingMutex StackMutex;
  offload::BlockingMutex MemoryMutex;
  /// For each allocation that was moved up to align it, the address that CUDA
  /// gave.
  llvm::DenseMap<void *, void *> Realigned GUARDED_BY(MemoryMutex);
  /// For each opening of another process's memory, the address that CUDA gave.
  std::multimap<void *, void *> Opened GUARDED_BY(MemoryMutex);
};

} // namespace zep::cuda

#endif
