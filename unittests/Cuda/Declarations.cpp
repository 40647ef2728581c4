//===- Declarations.cpp - Our declarations against NVIDIA's ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It only has to compile, and is built where CMake finds CUDA 13 or later.
//
//===----------------------------------------------------------------------===//

#include "LibCuda.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>

// The second versions of these came after MinCudaVersion, with other arguments.
#undef cuMemAdvise
#undef cuMemPrefetchAsync
std::remove_pointer_t<PFN_cuMemAdvise_v8000> cuMemAdvise;
std::remove_pointer_t<PFN_cuMemPrefetchAsync_v8000> cuMemPrefetchAsync;

namespace zep::cuda {
namespace {

#define SAME(Ours, Theirs) static_assert(size_t(Ours) == size_t(Theirs))

SAME(IpcLazyPeerAccess, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
SAME(Status::Success, CUDA_SUCCESS);
SAME(Status::InvalidValue, CUDA_ERROR_INVALID_VALUE);
SAME(Status::OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
SAME(Status::NotInitialized, CUDA_ERROR_NOT_INITIALIZED);
SAME(Status::Deinitialized, CUDA_ERROR_DEINITIALIZED);
SAME(Status::DeviceUnavailable, CUDA_ERROR_DEVICE_UNAVAILABLE);
SAME(Status::NoDevice, CUDA_ERROR_NO_DEVICE);
SAME(Status::InvalidDevice, CUDA_ERROR_INVALID_DEVICE);
SAME(Status::ECCUncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE);
SAME(Status::InvalidPTX, CUDA_ERROR_INVALID_PTX);
SAME(Status::NVLinkUncorrectable, CUDA_ERROR_NVLINK_UNCORRECTABLE);
SAME(Status::JITCompilerNotFound, CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
SAME(Status::UnsupportedPTXVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
SAME(Status::JITDisabled, CUDA_ERROR_JIT_COMPILATION_DISABLED);
SAME(Status::Contained, CUDA_ERROR_CONTAINED);
SAME(Status::NotFound, CUDA_ERROR_NOT_FOUND);
SAME(Status::NotReady, CUDA_ERROR_NOT_READY);
SAME(Status::IllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS);
SAME(Status::LaunchOutOfResources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
SAME(Status::LaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT);
SAME(Status::PeerAccessAlreadyEnabled, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
SAME(Status::ContextIsDestroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED);
SAME(Status::Assert, CUDA_ERROR_ASSERT);
SAME(Status::TooManyPeers, CUDA_ERROR_TOO_MANY_PEERS);
SAME(Status::HostMemoryAlreadyRegistered,
     CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
SAME(Status::HostMemoryNotRegistered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
SAME(Status::HardwareStackError, CUDA_ERROR_HARDWARE_STACK_ERROR);
SAME(Status::IllegalInstruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
SAME(Status::MisalignedAddress, CUDA_ERROR_MISALIGNED_ADDRESS);
SAME(Status::InvalidAddressSpace, CUDA_ERROR_INVALID_ADDRESS_SPACE);
SAME(Status::InvalidPC, CUDA_ERROR_INVALID_PC);
SAME(Status::LaunchFailed, CUDA_ERROR_LAUNCH_FAILED);
SAME(Status::NotSupported, CUDA_ERROR_NOT_SUPPORTED);
SAME(Status::MPSClientTerminated, CUDA_ERROR_MPS_CLIENT_TERMINATED);
SAME(Status::ExternalDevice, CUDA_ERROR_EXTERNAL_DEVICE);

SAME(DeviceAttribute::MaxThreadsPerBlock,
     CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(DeviceAttribute::MaxBlockX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
SAME(DeviceAttribute::MaxBlockY, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
SAME(DeviceAttribute::MaxBlockZ, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
SAME(DeviceAttribute::MaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
SAME(DeviceAttribute::MaxGridY, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
SAME(DeviceAttribute::MaxGridZ, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
SAME(DeviceAttribute::ClockKHz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
SAME(DeviceAttribute::Multiprocessors,
     CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(DeviceAttribute::ECC, CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
SAME(DeviceAttribute::PCIBus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
SAME(DeviceAttribute::PCIDevice, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
SAME(DeviceAttribute::MemoryClockKHz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
SAME(DeviceAttribute::MemoryBusWidth,
     CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
SAME(DeviceAttribute::L2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
SAME(DeviceAttribute::MaxThreadsPerMultiprocessor,
     CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
SAME(DeviceAttribute::PCIDomain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID);
SAME(DeviceAttribute::CapabilityMajor,
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(DeviceAttribute::CapabilityMinor,
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(DeviceAttribute::PageableMemoryAccess,
     CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
SAME(DeviceAttribute::RegisteredMemoryKeepsAddress,
     CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
SAME(DeviceAttribute::MaxSharedMemoryOptIn,
     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(DeviceAttribute::PCIIds, CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID);

SAME(FunctionAttribute::MaxThreadsPerBlock,
     CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(FunctionAttribute::StaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(FunctionAttribute::LocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
SAME(FunctionAttribute::MaxDynamicSharedBytes,
     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);

SAME(PointerAttribute::RangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME(PointerAttribute::RangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE);

SAME(JITOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME(JITOption::ErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);

SAME(Limit::StackSize, CU_LIMIT_STACK_SIZE);

SAME(Advice::SetReadMostly, CU_MEM_ADVISE_SET_READ_MOSTLY);
SAME(Advice::UnsetReadMostly, CU_MEM_ADVISE_UNSET_READ_MOSTLY);
SAME(Advice::SetPreferredLocation, CU_MEM_ADVISE_SET_PREFERRED_LOCATION);
SAME(Advice::UnsetPreferredLocation, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION);
SAME(HostAsDevice, CU_DEVICE_CPU);

SAME(StreamNonBlocking, CU_STREAM_NON_BLOCKING);
SAME(EventDisableTiming, CU_EVENT_DISABLE_TIMING);
SAME(AttachGlobal, CU_MEM_ATTACH_GLOBAL);
SAME(HostPortableAndMapped,
     CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
SAME(HostPortableAndMapped,
     CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
SAME(HostReadOnly, CU_MEMHOSTREGISTER_READ_ONLY);
SAME(BoxCopy::Side().MemoryType, CU_MEMORYTYPE_UNIFIED);

#define SAME_PLACE(Ours, Member, Theirs, Twin)                                 \
  SAME(offsetof(Ours, Member), offsetof(Theirs, Twin))
SAME(sizeof(BoxCopy), sizeof(CUDA_MEMCPY3D));
SAME_PLACE(BoxCopy, From.MemoryType, CUDA_MEMCPY3D, srcMemoryType);
SAME_PLACE(BoxCopy, From.Address, CUDA_MEMCPY3D, srcDevice);
SAME_PLACE(BoxCopy, From.RowPitch, CUDA_MEMCPY3D, srcPitch);
SAME_PLACE(BoxCopy, From.RowsPerSlice, CUDA_MEMCPY3D, srcHeight);
SAME_PLACE(BoxCopy, To, CUDA_MEMCPY3D, dstXInBytes);
SAME_PLACE(BoxCopy, To.Address, CUDA_MEMCPY3D, dstDevice);
SAME_PLACE(BoxCopy, Width, CUDA_MEMCPY3D, WidthInBytes);
SAME_PLACE(BoxCopy, Height, CUDA_MEMCPY3D, Height);
SAME_PLACE(BoxCopy, Depth, CUDA_MEMCPY3D, Depth);
SAME(sizeof(KernelCall), sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
SAME_PLACE(KernelCall, Groups, CUDA_KERNEL_NODE_PARAMS_v1, gridDimX);
SAME_PLACE(KernelCall, GroupSize, CUDA_KERNEL_NODE_PARAMS_v1, blockDimX);
SAME_PLACE(KernelCall, SharedBytes, CUDA_KERNEL_NODE_PARAMS_v1, sharedMemBytes);
SAME_PLACE(KernelCall, Parameters, CUDA_KERNEL_NODE_PARAMS_v1, kernelParams);
SAME(sizeof(Memset), sizeof(CUDA_MEMSET_NODE_PARAMS));
SAME_PLACE(Memset, Pitch, CUDA_MEMSET_NODE_PARAMS, pitch);
SAME_PLACE(Memset, Value, CUDA_MEMSET_NODE_PARAMS, value);
SAME_PLACE(Memset, ElementSize, CUDA_MEMSET_NODE_PARAMS, elementSize);
SAME_PLACE(Memset, Count, CUDA_MEMSET_NODE_PARAMS, width);
SAME_PLACE(Memset, Rows, CUDA_MEMSET_NODE_PARAMS, height);

/// Pointers and integers are passed alike, so only their sizes can differ.
template <typename... Ours, typename... Theirs>
constexpr bool isPassedAlike(void (*)(Ours...), CUresult (*)(Theirs...)) {
  return ((sizeof(Ours) == sizeof(Theirs)) && ...);
}

/// The header turns a name into its latest symbol. For two functions we need
/// only the first version, as the second came after MinCudaVersion.
constexpr bool isRightSymbol(std::string_view Ours, std::string_view Latest) {
  return Ours == Latest || Ours == "cuGraphAddKernelNode" ||
         Ours == "cuEventElapsedTime";
}

#define SPELL(Symbol) #Symbol
#define CUDA_FUNCTION(Name, Suffix, ...)                                       \
  static_assert(isRightSymbol(#Name Suffix, SPELL(Name)));                     \
  static_assert(isPassedAlike(static_cast<void (*)(__VA_ARGS__)>(nullptr),     \
                              static_cast<decltype(&::Name)>(nullptr)));
#include "LibCuda.def"

} // namespace
} // namespace zep::cuda
