//===- CudaModule.cpp - A program loaded on a GPU -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CudaModule.h"
#include "Archive.h"
#include "CompilerClient.h"
#include "support/Settings.h"

using namespace llvm;

namespace zep::cuda {
namespace {

static_assert(LocalAlignment == backend::LocalAlignment);

/// Small enough to fill a multiprocessor whatever the kernel's registers.
constexpr uint32_t PreferredGroupSize = 256;

/// CUDA sizes the stack by itself only when it can see how deep calls go.
Error reserveDynamicStack(CudaDevice &Device, uint64_t KernelFrame) {
  Expected<uint64_t> Size = offload::setting::CudaStackSize.read();
  if (!Size)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     toString(Size.takeError()));
  if (Error E = Device.reserveStack(SaturatingAdd(KernelFrame, *Size)))
    return makeError(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                     "cannot give each work item " + Twine(*Size) +
                         " bytes of stack; lower " +
                         offload::setting::CudaStackSize.Name + " (" +
                         toString(std::move(E)) + ")");
  return Error::success();
}

} // namespace

Expected<uint32_t>
CudaKernel::maxCooperativeGroups(uint32_t GroupSize,
                                 uint32_t DynamicLocalSize) const {
  ContextScope Scope = Device.enter();
  int OnEach = 0;
  if (Error E = cuOccupancyMaxActiveBlocksPerMultiprocessor(
          &OnEach, Function, GroupSize,
          DynamicVariableBytes + DynamicLocalSize))
    return E;
  return OnEach * Device.facts().Cores;
}

Expected<std::string> CudaModule::generate(const CudaDevice &Device,
                                           const compiler::Program &Source,
                                           std::string &Log) {
  return compiler::getCompiler().compileToPTX(Source, Device.capability(), Log);
}

Expected<std::unique_ptr<CudaModule>>
CudaModule::create(CudaDevice &Device, const compiler::ProgramInfo &Info,
                   StringRef Code) {
  std::unique_ptr<CudaModule> Result(new CudaModule(Device, Info));
  if (!ArchiveReader(Code)(Result->Image))
    return makeError(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
                     "the generated code is cut short");
  ContextScope Scope = Device.enter();
  std::string Text = std::move(Result->Image.Text);
  if (Error E = loadPTX(Text.c_str()).moveInto(Result->Handle))
    return E;
  return Result;
}

CudaModule::~CudaModule() {
  ContextScope Scope = Device.enter();
  Handle.reset();
}

Error CudaModule::prepare(CudaKernel &Kernel, uint64_t DynamicVariableBytes) {
  if (uint32_t Lanes = Kernel.Info.RequiredSubgroupSize;
      Lanes && Lanes != WarpSize)
    return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_ATTRIBUTE_VALUE,
                     "kernel '" + Kernel.Info.Name +
                         "' requires sub-groups of " + Twine(Lanes) +
                         " items; this device has " + Twine(WarpSize));
  if (Error E = cuModuleGetFunction(&Kernel.Function, Handle.get(),
                                    Kernel.Info.Symbol.c_str()))
    return E;
  using enum FunctionAttribute;
  int MaxThreads = 0, Static = 0, Frame = 0;
  for (auto [Key, Value] :
       {std::pair(MaxThreadsPerBlock, &MaxThreads),
        std::pair(StaticSharedBytes, &Static), std::pair(LocalBytes, &Frame)})
    if (Error E = cuFuncGetAttribute(Value, Key, Kernel.Function))
      return E;

  // Without asking, a launch gets no more than 48 KiB.
  if (Error E = cuFuncSetAttribute(Kernel.Function, MaxDynamicSharedBytes,
                                   Device.facts().LocalMemorySize - Static))
    return E;
  if (Image.HasDynamicStack)
    if (Error E = reserveDynamicStack(Device, Frame))
      return E;

  Kernel.DynamicVariableBytes = DynamicVariableBytes;
  Kernel.Facts = {
      .MaxGroupSize = uint32_t(MaxThreads),
      .SubgroupSize = WarpSize,
      .VectorWidth = WarpSize,
      .PreferredGroupSize = std::min<uint32_t>(PreferredGroupSize, MaxThreads),
      .LocalMemorySize = uint32_t(
          std::min<uint64_t>(Static + DynamicVariableBytes, UINT32_MAX)),
      .PrivateMemorySize = uint32_t(Frame)};
  return Error::success();
}

Expected<backend::Kernel &> CudaModule::kernel(size_t Index) {
  std::lock_guard Lock(Mutex);
  if (!Kernels[Index]) {
    ContextScope Scope = Device.enter();
    auto Kernel = std::make_unique<CudaKernel>(Device, Info.Kernels[Index]);
    if (Error E = prepare(*Kernel, Image.DynamicVariableBytes[Index]))
      return E;
    Kernels[Index] = std::move(Kernel);
  }
  return *Kernels[Index];
}

Expected<void *> CudaModule::globalAddress(StringRef Symbol) {
  ContextScope Scope = Device.enter();
  void *Address = nullptr;
  if (Error E = cuModuleGetGlobal(&Address, nullptr, Handle.get(),
                                  Symbol.str().c_str()))
    return E;
  return Address;
}

Expected<void *> CudaModule::functionAddress(StringRef Symbol) {
  Expected<void *> Slot = globalAddress((FunctionAddressPrefix + Symbol).str());
  if (!Slot)
    return Slot;
  ContextScope Scope = Device.enter();
  Expected<UniqueStream> Stream = createCudaStream();
  if (!Stream)
    return Stream.takeError();
  void *Address = nullptr;
  if (Error E = cuMemcpyAsync(&Address, *Slot, sizeof(Address), Stream->get()))
    return E;
  if (Error E = cuStreamSynchronize(Stream->get()))
    return E;
  return Address;
}

} // namespace zep::cuda
