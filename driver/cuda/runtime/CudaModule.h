//===- CudaModule.h - A program loaded on a GPU -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_DRIVER_CUDA_CUDAMODULE_H
#define OFFLOAD_DRIVER_CUDA_CUDAMODULE_H

#include "CudaDevice.h"
#include "cuda/PTXImage.h"

namespace zep::cuda {

/// What a launch needs to know. Immutable once its module has handed it out.
struct CudaKernel final : backend::Kernel {
  CudaKernel(const CudaDevice &Device, const compiler::KernelInfo &Info)
      : Device(Device), Info(Info), Layout(Info) {}
  const backend::KernelFacts &facts() const override { return Facts; }
  Expected<uint32_t>
  maxCooperativeGroups(uint32_t GroupSize,
                       uint32_t DynamicLocalSize) const override;

  const CudaDevice &Device;
  const compiler::KernelInfo &Info;
  backend::ArgumentLayout Layout;
  CUfunction Function = nullptr;
  /// Local arguments follow these in dynamic shared memory.
  uint32_t DynamicVariableBytes = 0;
  backend::KernelFacts Facts;
};

/// Thread-safe. It owns its kernels, which are prepared on first use.
class CudaModule final : public backend::Module {
public:
  /// As backend::Device's generate and load.
  static Expected<std::string> generate(const CudaDevice &Device,
                                        const compiler::Program &Source,
                                        std::string &Log);
  static Expected<std::unique_ptr<CudaModule>>
  create(CudaDevice &Device, const compiler::ProgramInfo &Info,
         llvm::StringRef Code);
  ~CudaModule() override;

  Expected<backend::Kernel &> kernel(size_t Index) override;
  Expected<void *> globalAddress(llvm::StringRef Symbol) override;
  Expected<void *> functionAddress(llvm::StringRef Symbol) override;

private:
  CudaModule(CudaDevice &Device, const compiler::ProgramInfo &Info)
      : Device(Device), Info(Info), Kernels(Info.Kernels.size()) {}
  Error prepare(CudaKernel &Kernel, uint64_t DynamicVariableBytes);

  CudaDevice &Device;
  const compiler::ProgramInfo &Info;
  PTXImage Image;
  UniqueModule Handle;
  std::mutex Mutex;
  std::vector<std::unique_ptr<CudaKernel>> Kernels;
};

} // namespace zep::cuda

#endif
