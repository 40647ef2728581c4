//===- OffloadExtensions.h - Additions to the ol* API -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A C API that only grows. Its symbols have the version OLX_1.0, so a program
// that must also start on LLVM's own liboffload finds them with dlsym.
//
// Every function needs olInit first and reports errors as the ol* functions do.
// A struct begins with its size, and later releases may add members at its end.
// Enumerations may gain values.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OFFLOADEXTENSIONS_H
#define OFFLOAD_OFFLOADEXTENSIONS_H

// OffloadAPI.h needs this in C, but does not include it.
#include <stdbool.h>

#include <OffloadAPI.h>

#ifdef __cplusplus
extern "C" {
#endif

//===-- The host ----------------------------------------------------------===//

/// The device that olIterateDevices lists last. Unlike that, starts no driver.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetHostDevice(ol_device_handle_t *Device);

//===-- The info tree -----------------------------------------------------===//

typedef enum olx_info_value_t {
  /// The node only groups its children.
  OLX_INFO_VALUE_NONE = 0,
  OLX_INFO_VALUE_INTEGER = 1,
  /// `Integer` is 0 or 1.
  OLX_INFO_VALUE_BOOLEAN = 2,
  OLX_INFO_VALUE_STRING = 3,
  OLX_INFO_VALUE_FORCE_UINT32 = 0x7fffffff
} olx_info_value_t;

/// One fact about a device. Its strings are never null, and last until the
/// final olShutDown.
typedef struct olx_info_node_t {
  size_t StructSize;
  const char *Key;
  /// 0 at the top. A node's children follow it, one level deeper.
  uint32_t Depth;
  olx_info_value_t Kind;
  uint64_t Integer;
  const char *String;
  const char *Units;
} olx_info_node_t;

/// Returns false to stop the walk.
typedef bool (*olx_info_node_cb_t)(const olx_info_node_t *Node, void *UserData);

/// Visits all that is known about `Device`, parents before their children.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateInfoTree(
    ol_device_handle_t Device, olx_info_node_cb_t Callback, void *UserData);

//===-- Features ----------------------------------------------------------===//

typedef enum olx_feature_t {
  /// olCreateProgram takes SPIR-V.
  OLX_FEATURE_SPIRV_IMAGES = 0,
  /// olCreateProgram takes a shared object built for the host.
  OLX_FEATURE_HOST_IMAGES = 1,
  /// Kernels may use `half`.
  OLX_FEATURE_FP16 = 2,
  /// Kernels may use `double`.
  OLX_FEATURE_FP64 = 3,
  /// Kernels may use atomics on 64-bit integers.
  OLX_FEATURE_INT64_ATOMICS = 4,
  /// olMemAlloc takes OL_ALLOC_TYPE_MANAGED.
  OLX_FEATURE_MANAGED_MEMORY = 5,
  /// olMemRegister works.
  OLX_FEATURE_HOST_REGISTRATION = 6,
  /// Kernels may use any host memory, such as malloc's, without registration.
  OLX_FEATURE_SYSTEM_MEMORY = 7,
  /// A launch may ask for DynSharedMemory.
  OLX_FEATURE_DYNAMIC_SHARED_MEMORY = 8,
  /// The olxGetNative and olxImport functions work.
  OLX_FEATURE_NATIVE_HANDLES = 9,
  /// olxIterateSubDevices finds some.
  OLX_FEATURE_SUB_DEVICES = 10,
  /// The device's properties have these.
  OLX_FEATURE_UUID = 11,
  OLX_FEATURE_PCI_ADDRESS = 12,
  OLX_FEATURE_EU_COUNTS = 13,
  OLX_FEATURE_SUB_GROUPS = 14,
  /// olxGetFreeMemory works.
  OLX_FEATURE_FREE_MEMORY = 15,
  /// olxGetDeviceTime and olxSetQueueTiming work.
  OLX_FEATURE_TIMING = 16,
  /// There is a device whose memory this one can access.
  OLX_FEATURE_PEER_ACCESS = 17,
  OLX_FEATURE_ALIGNED_ALLOCATION = 18,
  /// olxMemcpyRect and olxMemFillRect work.
  OLX_FEATURE_RECTANGLES = 19,
  /// olxMemPrefetch and olxMemAdvise reach a driver.
  OLX_FEATURE_MEMORY_HINTS = 20,
  /// olxGetIpcHandle and olxOpenIpcHandle work.
  OLX_FEATURE_IPC = 21,
  /// olxLinkProgram works.
  OLX_FEATURE_LINKING = 22,
  /// A program's options may have BuildOptions and Log.
  OLX_FEATURE_BUILD_OPTIONS = 23,
  /// olxGetProgramBinary works.
  OLX_FEATURE_PROGRAM_BINARIES = 24,
  OLX_FEATURE_SPECIALIZATION_CONSTANTS = 25,
  /// olxGetFunctionPointer works.
  OLX_FEATURE_FUNCTION_POINTERS = 26,
  /// A launch's options may have these.
  OLX_FEATURE_GLOBAL_OFFSET = 27,
  OLX_FEATURE_COOPERATIVE_LAUNCH = 28,
  /// olxSetEventCallback works.
  OLX_FEATURE_EVENT_CALLBACKS = 29,
  /// The device's queues can wait for an event of olxCreateUserEvent.
  OLX_FEATURE_USER_EVENTS = 30,
  /// olxEnqueueBarrier works.
  OLX_FEATURE_BARRIERS = 31,
  /// olxCreateImage and olxCreateSampler work.
  OLX_FEATURE_IMAGES = 32,
  /// olxLaunchKernel works.
  OLX_FEATURE_ARGUMENT_ARRAYS = 33,
  /// Its arguments may be pointers to local memory, as many as fit.
  OLX_FEATURE_LOCAL_ARGUMENTS = 34,
  /// olxGetKernelInfo and olxSuggestGroupSize work.
  OLX_FEATURE_KERNEL_INFO = 35,
  OLX_FEATURE_FORCE_UINT32 = 0x7fffffff
} olx_feature_t;

/// Sets `*Supported` only if this library, the driver and the device all have
/// the feature. A feature that this release does not know is not supported.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceFeature(
    ol_device_handle_t Device, olx_feature_t Feature, bool *Supported);

//===-- Devices -----------------------------------------------------------===//

#define OLX_MAX_SUB_GROUP_SIZES 8

/// What olGetDeviceInfo lacks. A member is zero where the device does not tell.
typedef struct olx_device_properties_t {
  /// Set by the caller. Only that many bytes are written.
  size_t StructSize;
  /// Null unless this is a sub-device.
  ol_device_handle_t Parent;
  uint8_t UUID[16];
  uint32_t PCIDomain;
  uint32_t PCIBus;
  uint32_t PCIDevice;
  uint32_t PCIFunction;
  /// The PCI ID of the model, and the version of an Intel GPU's architecture.
  uint32_t ModelID;
  uint32_t IPVersion;
  uint32_t NumSlices;
  uint32_t SubslicesPerSlice;
  uint32_t EUsPerSubslice;
  uint32_t NumEUs;
  uint32_t ThreadsPerEU;
  uint32_t SIMDWidth;
  uint32_t NumSubGroupSizes;
  uint32_t SubGroupSizes[OLX_MAX_SUB_GROUP_SIZES];
  ol_dimensions_t MaxGroups;
  /// The newest SPIR-V that it takes: the major version << 16 | the minor.
  uint32_t SPIRVVersion;
  /// In bits.
  uint32_t MemoryBusWidth;
  /// In bytes.
  uint64_t LocalMemory;
  uint64_t CacheSize;
  uint64_t MaxArgumentBytes;
  uint64_t PrintfBufferSize;
  /// Nanoseconds from one tick of the device's timer to the next.
  double TimerResolution;
  /// Whether it shares the host's physical memory.
  bool IsIntegrated;
  bool HasECC;
  /// Whether the host may use managed memory while a kernel does.
  bool HasConcurrentManagedAccess;
  /// Whether kernels may use atomics on host and on managed memory that the
  /// host uses at the same time.
  bool HasHostAtomics;
  bool HasManagedAtomics;
} olx_device_properties_t;

OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceProperties(
    ol_device_handle_t Device, olx_device_properties_t *Properties);

/// Visits the tiles of a card. olIterateDevices does not list them, but they
/// are devices like any other, and last until the final olShutDown.
OL_APIEXPORT ol_result_t OL_APICALL olxIterateSubDevices(
    ol_device_handle_t Device, ol_device_iterate_cb_t Callback, void *UserData);

/// What the driver has left to allocate. Memory that pools keep is not in it.
OL_APIEXPORT ol_result_t OL_APICALL olxGetFreeMemory(ol_device_handle_t Device,
                                                     uint64_t *Bytes);

/// One moment in nanoseconds, on the device's clock and on CLOCK_MONOTONIC.
/// The former has 64 bits, however few the hardware's counter has.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceTime(ol_device_handle_t Device,
                                                     uint64_t *DeviceTime,
                                                     uint64_t *HostTime);

typedef enum olx_peer_access_t {
  OLX_PEER_ACCESS_NONE = 0,
  OLX_PEER_ACCESS_READ_WRITE = 1,
  /// Atomics too.
  OLX_PEER_ACCESS_ATOMIC = 2,
  OLX_PEER_ACCESS_FORCE_UINT32 = 0x7fffffff
} olx_peer_access_t;

/// What `Device`'s kernels could do with `Peer`'s device memory.
OL_APIEXPORT ol_result_t OL_APICALL olxGetPeerAccess(ol_device_handle_t Device,
                                                     ol_device_handle_t Peer,
                                                     olx_peer_access_t *Access);

/// Lets them, for present and future allocations. Copies do not need this.
OL_APIEXPORT ol_result_t OL_APICALL
olxEnablePeerAccess(ol_device_handle_t Device, ol_device_handle_t Peer);

//===-- Missing devices ---------------------------------------------------===//

typedef enum olx_reason_kind_t {
  /// A loader or driver library is not there.
  OLX_REASON_NO_LIBRARY = 0,
  /// A library lacks a function that is required.
  OLX_REASON_MISSING_FUNCTION = 1,
  /// No driver started.
  OLX_REASON_NO_DRIVER = 2,
  /// A driver started, but offers no GPU.
  OLX_REASON_NO_DEVICE = 3,
  /// A driver or device was found, but setting it up failed.
  OLX_REASON_SETUP_FAILED = 4,
  /// A setting keeps a driver from being tried.
  OLX_REASON_DISABLED = 5,
  /// The bundled driver stands in for a missing GPU.
  OLX_REASON_FALLBACK = 6,
  /// A library is there, but the dynamic linker refuses it.
  OLX_REASON_LOAD_FAILED = 7,
  /// A GPU is on the bus, but has no file in /dev/dri.
  OLX_REASON_NO_RENDER_NODE = 8,
  /// This user may not open that file.
  OLX_REASON_NO_ACCESS = 9,
  /// ZE_AFFINITY_MASK leaves no device.
  OLX_REASON_MASKED = 10,
  OLX_REASON_FORCE_UINT32 = 0x7fffffff
} olx_reason_kind_t;

typedef struct olx_reason_t {
  size_t StructSize;
  ol_platform_backend_t Backend;
  olx_reason_kind_t Kind;
  /// The cause and, where there is one, the remedy. For people, not parsers.
  /// It and its two parts are never null, and last until the final olShutDown.
  const char *Text;
  const char *Cause;
  const char *Remedy;
  /// False for what the user asked for, or what hides no GPU.
  bool IsFault;
} olx_reason_t;

/// Returns false to stop the walk.
typedef bool (*olx_reason_cb_t)(const olx_reason_t *Reason, void *UserData);

/// Visits everything that kept a device off the list of olIterateDevices. The
/// first call looks at the machine's driver libraries, PCI bus and render
/// nodes.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateMissingDeviceReasons(olx_reason_cb_t Callback, void *UserData);

//===-- Memory ------------------------------------------------------------===//

/// As olMemAlloc, at a multiple of `Alignment`: a power of two, or 0 for the
/// default. Free the result with olMemFree.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemAllocAligned(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                   size_t Alignment, void **AllocationOut);

/// Gives the memory that `Device`'s pools keep for reuse back to its driver.
/// Waits for the queued work that holds freed memory back.
OL_APIEXPORT ol_result_t OL_APICALL
olxTrimMemoryPools(ol_device_handle_t Device);

/// One end of a rectangular copy.
typedef struct olx_rect_t {
  size_t StructSize;
  /// The first byte of the rectangle, and the device that it belongs to.
  void *Ptr;
  ol_device_handle_t Device;
  /// The bytes from one row to the next, and from one slice to the next. A
  /// pitch is not read if there is only one row, or one slice.
  size_t RowPitch;
  size_t SlicePitch;
} olx_rect_t;

/// As olMemcpy, for `Slices` slices of `Rows` rows of `RowBytes` bytes.
OL_APIEXPORT ol_result_t OL_APICALL olxMemcpyRect(ol_queue_handle_t Queue,
                                                  const olx_rect_t *Dst,
                                                  const olx_rect_t *Src,
                                                  size_t RowBytes, size_t Rows,
                                                  size_t Slices);

/// As olMemFill, for such a box. `PatternSize` must divide `RowBytes`.
OL_APIEXPORT ol_result_t OL_APICALL olxMemFillRect(
    ol_queue_handle_t Queue, const olx_rect_t *Dst, size_t PatternSize,
    const void *PatternPtr, size_t RowBytes, size_t Rows, size_t Slices);

/// Starts to move managed memory to the queue's device. Like advice, this
/// changes no result, and does nothing to memory of another kind.
OL_APIEXPORT ol_result_t OL_APICALL olxMemPrefetch(ol_queue_handle_t Queue,
                                                   const void *Ptr,
                                                   size_t Size);

typedef enum olx_advice_t {
  OLX_ADVICE_SET_READ_MOSTLY = 0,
  OLX_ADVICE_CLEAR_READ_MOSTLY = 1,
  /// The location is the queue's device.
  OLX_ADVICE_SET_PREFERRED_LOCATION = 2,
  OLX_ADVICE_CLEAR_PREFERRED_LOCATION = 3,
  OLX_ADVICE_SET_NON_ATOMIC_MOSTLY = 4,
  OLX_ADVICE_CLEAR_NON_ATOMIC_MOSTLY = 5,
  OLX_ADVICE_BIAS_CACHED = 6,
  OLX_ADVICE_BIAS_UNCACHED = 7,
  OLX_ADVICE_FORCE_UINT32 = 0x7fffffff
} olx_advice_t;

OL_APIEXPORT ol_result_t OL_APICALL olxMemAdvise(ol_queue_handle_t Queue,
                                                 const void *Ptr, size_t Size,
                                                 olx_advice_t Advice);

//===-- Memory of other processes -----------------------------------------===//

/// Plain bytes, to be sent in any way to a process of the same user and node.
typedef struct olx_ipc_handle_t {
  uint8_t Bytes[256];
} olx_ipc_handle_t;

/// Names device memory from `Ptr` to the end of its allocation. Keep that until
/// all others have closed it.
OL_APIEXPORT ol_result_t OL_APICALL olxGetIpcHandle(const void *Ptr,
                                                    olx_ipc_handle_t *Handle);

/// Makes it device memory of `Device` in this process, which may be the one
/// that made the handle. OL_ERRC_NOT_FOUND means that the memory is gone.
OL_APIEXPORT ol_result_t OL_APICALL olxOpenIpcHandle(
    ol_device_handle_t Device, const olx_ipc_handle_t *Handle, void **Ptr);

/// Undoes one olxOpenIpcHandle. If the memory is another process's, first waits
/// for the queued work that may use it.
OL_APIEXPORT ol_result_t OL_APICALL olxCloseIpcHandle(void *Ptr);

//===-- Images and samplers -----------------------------------------------===//

typedef struct olx_image_impl_t *olx_image_handle_t;
typedef struct olx_sampler_impl_t *olx_sampler_handle_t;

typedef enum olx_channel_order_t {
  OLX_CHANNEL_ORDER_R = 0,
  OLX_CHANNEL_ORDER_A = 1,
  OLX_CHANNEL_ORDER_RG = 2,
  OLX_CHANNEL_ORDER_RA = 3,
  OLX_CHANNEL_ORDER_RGBA = 4,
  OLX_CHANNEL_ORDER_BGRA = 5,
  OLX_CHANNEL_ORDER_ARGB = 6,
  OLX_CHANNEL_ORDER_ABGR = 7,
  OLX_CHANNEL_ORDER_INTENSITY = 8,
  OLX_CHANNEL_ORDER_LUMINANCE = 9,
  OLX_CHANNEL_ORDER_FORCE_UINT32 = 0x7fffffff
} olx_channel_order_t;

typedef enum olx_channel_type_t {
  OLX_CHANNEL_TYPE_UNORM8 = 0,
  OLX_CHANNEL_TYPE_UNORM16 = 1,
  OLX_CHANNEL_TYPE_SNORM8 = 2,
  OLX_CHANNEL_TYPE_SNORM16 = 3,
  OLX_CHANNEL_TYPE_UINT8 = 4,
  OLX_CHANNEL_TYPE_UINT16 = 5,
  OLX_CHANNEL_TYPE_UINT32 = 6,
  OLX_CHANNEL_TYPE_SINT8 = 7,
  OLX_CHANNEL_TYPE_SINT16 = 8,
  OLX_CHANNEL_TYPE_SINT32 = 9,
  OLX_CHANNEL_TYPE_FLOAT16 = 10,
  OLX_CHANNEL_TYPE_FLOAT32 = 11,
  OLX_CHANNEL_TYPE_FORCE_UINT32 = 0x7fffffff
} olx_channel_type_t;

typedef struct olx_image_desc_t {
  size_t StructSize;
  /// 1, 2 or 3. The sizes of the other dimensions are not read.
  uint32_t Dimensions;
  ol_dimensions_t Size;
  olx_channel_order_t Order;
  olx_channel_type_t Type;
} olx_image_desc_t;

typedef struct olx_image_limits_t {
  /// Set by the caller. Only that many bytes are written.
  size_t StructSize;
  /// Pixels along each edge, of an image with that many dimensions.
  uint32_t MaxSize1D;
  uint32_t MaxSize2D;
  uint32_t MaxSize3D;
  /// Parameters of one kernel.
  uint32_t MaxSamplers;
  uint32_t MaxReadImages;
  uint32_t MaxWriteImages;
} olx_image_limits_t;

OL_APIEXPORT ol_result_t OL_APICALL
olxGetImageLimits(ol_device_handle_t Device, olx_image_limits_t *Limits);

/// Kernels may read and write it. Its pixels start undefined.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateImage(ol_device_handle_t Device,
                                                   const olx_image_desc_t *Desc,
                                                   olx_image_handle_t *Image);

/// Queued work that uses it goes on.
OL_APIEXPORT ol_result_t OL_APICALL olxDestroyImage(olx_image_handle_t Image);

/// A box of pixels. In a dimension that the image lacks it is 1 at 0.
typedef struct olx_image_region_t {
  ol_dimensions_t Origin;
  ol_dimensions_t Size;
} olx_image_region_t;

/// Between an image and memory of any kind, on a queue of the image's device.
OL_APIEXPORT ol_result_t OL_APICALL
olxWriteImage(ol_queue_handle_t Queue, olx_image_handle_t Image,
              const olx_image_region_t *Region, const olx_rect_t *Src);
OL_APIEXPORT ol_result_t OL_APICALL
olxReadImage(ol_queue_handle_t Queue, olx_image_handle_t Image,
             const olx_image_region_t *Region, const olx_rect_t *Dst);

/// Both images have the same format.
OL_APIEXPORT ol_result_t OL_APICALL
olxCopyImage(ol_queue_handle_t Queue, olx_image_handle_t Dst,
             const ol_dimensions_t *DstOrigin, olx_image_handle_t Src,
             const olx_image_region_t *SrcRegion);

/// `Pixel` is in the image's format, and is copied before the call returns.
OL_APIEXPORT ol_result_t OL_APICALL
olxFillImage(ol_queue_handle_t Queue, olx_image_handle_t Image,
             const olx_image_region_t *Region, const void *Pixel);

/// What a coordinate outside the image reads.
typedef enum olx_addressing_t {
  OLX_ADDRESSING_NONE = 0,
  OLX_ADDRESSING_EDGE = 1,
  OLX_ADDRESSING_BORDER = 2,
  OLX_ADDRESSING_REPEAT = 3,
  OLX_ADDRESSING_MIRROR = 4,
  OLX_ADDRESSING_FORCE_UINT32 = 0x7fffffff
} olx_addressing_t;

typedef enum olx_filter_t {
  OLX_FILTER_NEAREST = 0,
  OLX_FILTER_LINEAR = 1,
  OLX_FILTER_FORCE_UINT32 = 0x7fffffff
} olx_filter_t;

typedef struct olx_sampler_desc_t {
  size_t StructSize;
  olx_addressing_t Addressing;
  olx_filter_t Filter;
  /// Whether coordinates run from 0 to 1. REPEAT and MIRROR need that.
  bool IsNormalized;
} olx_sampler_desc_t;

OL_APIEXPORT ol_result_t OL_APICALL
olxCreateSampler(ol_device_handle_t Device, const olx_sampler_desc_t *Desc,
                 olx_sampler_handle_t *Sampler);

/// Queued work that uses it goes on.
OL_APIEXPORT ol_result_t OL_APICALL
olxDestroySampler(olx_sampler_handle_t Sampler);

//===-- Programs ----------------------------------------------------------===//

/// How many registers each hardware thread gets. Only some Intel GPUs have a
/// choice; other devices ignore it.
typedef enum olx_register_file_t {
  /// As the build's options say.
  OLX_REGISTER_FILE_DEFAULT = 0,
  OLX_REGISTER_FILE_SMALL = 1,
  /// Twice the registers, so fewer spills, for half the threads.
  OLX_REGISTER_FILE_LARGE = 2,
  /// The driver's compiler chooses.
  OLX_REGISTER_FILE_AUTO = 3,
  OLX_REGISTER_FILE_FORCE_UINT32 = 0x7fffffff
} olx_register_file_t;

typedef struct olx_kernel_options_t {
  size_t StructSize;
  /// A kernel's name, or a glob such as "gemm*". It must match a kernel.
  const char *Pattern;
  /// 0 leaves it to the compiler. A kernel that requires a size keeps that.
  uint32_t SubGroupSize;
  olx_register_file_t RegisterFile;
} olx_kernel_options_t;

/// The value of a specialization constant. An ID that no input has is ignored.
typedef struct olx_constant_t {
  uint32_t ID;
  /// That of the constant's type; 1 for a boolean.
  uint32_t Size;
  const void *Value;
} olx_constant_t;

/// `Text` lasts until the callback returns.
typedef void (*olx_log_cb_t)(const char *Text, void *UserData);

typedef struct olx_program_options_t {
  size_t StructSize;
  /// Lets the driver's compiler trade accuracy, infinities and NaNs for speed.
  bool FastMath;
  /// Where several match a kernel, the last wins.
  size_t NumKernels;
  const olx_kernel_options_t *Kernels;
  /// For the driver's compiler, or null.
  const char *BuildOptions;
  size_t NumConstants;
  const olx_constant_t *Constants;
  /// Null, or gets the build log before the call returns, even if that fails.
  olx_log_cb_t Log;
  void *LogData;
} olx_program_options_t;

/// As olCreateProgram. `Options` may be null.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateProgram(
    ol_device_handle_t Device, const void *ProgData, size_t ProgDataSize,
    const olx_program_options_t *Options, ol_program_handle_t *Program);

typedef struct olx_link_input_t {
  size_t StructSize;
  /// SPIR-V, which may import what another input exports.
  const void *Data;
  size_t Size;
  /// For this input alone, and after those of the program's options.
  const char *BuildOptions;
  size_t NumConstants;
  const olx_constant_t *Constants;
} olx_link_input_t;

/// Compiles the inputs and links them into one program. Level Zero has no
/// object code, so to compile alone is to check with olIsValidBinary.
OL_APIEXPORT ol_result_t OL_APICALL olxLinkProgram(
    ol_device_handle_t Device, size_t NumInputs, const olx_link_input_t *Inputs,
    const olx_program_options_t *Options, ol_program_handle_t *Program);

/// Native code, which olCreateProgram takes on a device of the same kind. It
/// lasts as long as the program's handle.
OL_APIEXPORT ol_result_t OL_APICALL olxGetProgramBinary(
    ol_program_handle_t Program, const void **Data, size_t *Size);

/// Returns false to stop the walk. `Name` lasts until it returns.
typedef bool (*olx_name_cb_t)(const char *Name, void *UserData);

OL_APIEXPORT ol_result_t OL_APICALL olxIterateKernelNames(
    ol_program_handle_t Program, olx_name_cb_t Callback, void *UserData);

/// The address by which the program's kernels can call its function `Name`.
OL_APIEXPORT ol_result_t OL_APICALL olxGetFunctionPointer(
    ol_program_handle_t Program, const char *Name, void **Pointer);

//===-- Kernels -----------------------------------------------------------===//

typedef struct olx_kernel_info_t {
  /// Set by the caller. Only that many bytes are written.
  size_t StructSize;
  /// UINT32_MAX for a host kernel, whose image does not tell.
  uint32_t NumParameters;
  /// The most work items in a group. It can be below the device's limit.
  uint32_t MaxGroupSize;
  uint32_t SubGroupSize;
  /// All zero unless the kernel was compiled for one size.
  ol_dimensions_t RequiredGroupSize;
  /// In bytes: for a group, for a work item, and spilled from registers.
  uint64_t StaticLocalMemory;
  uint64_t PrivateMemory;
  uint64_t SpillMemory;
  /// In a group.
  uint32_t MaxSubGroups;
  /// Zero unless the kernel was compiled for one.
  uint32_t RequiredSubGroups;
  uint32_t RequiredSubGroupSize;
} olx_kernel_info_t;

OL_APIEXPORT ol_result_t OL_APICALL olxGetKernelInfo(ol_symbol_handle_t Kernel,
                                                     olx_kernel_info_t *Info);

/// A good group size that divides `Items` in each dimension.
OL_APIEXPORT ol_result_t OL_APICALL
olxSuggestGroupSize(ol_symbol_handle_t Kernel, const ol_dimensions_t *Items,
                    ol_dimensions_t *GroupSize);

/// The most groups of a cooperative launch, each with `LocalMemory` bytes
/// beyond the kernel's own.
OL_APIEXPORT ol_result_t OL_APICALL olxGetMaxCooperativeGroups(
    ol_symbol_handle_t Kernel, const ol_dimensions_t *GroupSize,
    size_t LocalMemory, uint32_t *Groups);

typedef enum olx_argument_kind_t {
  /// Bytes, or local memory.
  OLX_ARGUMENT_PLAIN = 0,
  /// The value is an olx_image_handle_t or an olx_sampler_handle_t.
  OLX_ARGUMENT_IMAGE = 1,
  OLX_ARGUMENT_SAMPLER = 2,
  OLX_ARGUMENT_FORCE_UINT32 = 0x7fffffff
} olx_argument_kind_t;

typedef struct olx_launch_options_t {
  size_t StructSize;
  /// One for each argument, or null if all are plain.
  const olx_argument_kind_t *Kinds;
  /// Added to each work item's global ID.
  ol_dimensions_t GlobalOffset;
  /// Whether all groups run at once, so that they may wait for each other.
  bool IsCooperative;
} olx_launch_options_t;

/// As olLaunchKernel, with one entry for each parameter. `Values[I]` points to
/// `Sizes[I]` bytes, which are copied before the call returns. For a pointer to
/// local memory, `Values[I]` is null and `Sizes[I]` is the size of that memory;
/// DynSharedMemory must be 0. This also launches native code without SPIR-V.
/// `Options` may be null.
OL_APIEXPORT ol_result_t OL_APICALL olxLaunchKernel(
    ol_queue_handle_t Queue, ol_device_handle_t Device,
    ol_symbol_handle_t Kernel, size_t NumArguments, const void *const *Values,
    const size_t *Sizes, const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    const olx_launch_options_t *Options);

//===-- Events ------------------------------------------------------------===//

/// While on, the device notes when each of the queue's commands starts and
/// ends. Queues start with it off, and then pay nothing.
OL_APIEXPORT ol_result_t OL_APICALL olxSetQueueTiming(ol_queue_handle_t Queue,
                                                      bool On);

typedef struct olx_event_times_t {
  /// Set by the caller. Only that many bytes are written.
  size_t StructSize;
  /// On the device's clock of olxGetDeviceTime. Submit <= Start <= End.
  uint64_t Submit;
  uint64_t Start;
  uint64_t End;
} olx_event_times_t;

/// The times of the commands between the queue's previous event, or the call
/// that turned timing on, and this one; waits for other events do not count.
/// With no such command, Start and End are when the queue got there. Waits for
/// the event. Fails unless it was made while timing was on.
OL_APIEXPORT ol_result_t OL_APICALL olxGetEventTimes(ol_event_handle_t Event,
                                                     olx_event_times_t *Times);

/// Holds the queue's later commands back until all `Events` are complete.
/// `*Done`, if `Done` is not null, completes with them and the earlier
/// commands.
OL_APIEXPORT ol_result_t OL_APICALL
olxEnqueueBarrier(ol_queue_handle_t Queue, const ol_event_handle_t *Events,
                  size_t NumEvents, ol_event_handle_t *Done);

/// `Status` is OL_SUCCESS, or why the event's commands failed.
typedef void (*olx_event_cb_t)(ol_result_t Status, void *UserData);

/// Calls back once, on a thread of the runtime, when the event is complete,
/// even if it is destroyed before. Unlike a host function, this holds no queue
/// up. It may do what a host function may.
OL_APIEXPORT ol_result_t OL_APICALL olxSetEventCallback(ol_event_handle_t Event,
                                                        olx_event_cb_t Callback,
                                                        void *UserData);

/// An event of no queue, which any queue can wait for. Destroying it before it
/// is complete, or the final olShutDown, fails what waits for it.
OL_APIEXPORT ol_result_t OL_APICALL
olxCreateUserEvent(ol_event_handle_t *Event);
OL_APIEXPORT ol_result_t OL_APICALL
olxCompleteUserEvent(ol_event_handle_t Event);

//===-- Record and replay -------------------------------------------------===//

typedef struct olx_recording_impl_t *olx_recording_handle_t;

/// From now on the queue keeps launches, copies, fills and replays instead of
/// running them. Arguments and patterns are copied at the call; memory is read
/// at each replay. Waits, events, host functions and copies that the device
/// cannot make itself fail with OL_ERRC_INVALID_QUEUE, and the recording goes
/// on.
OL_APIEXPORT ol_result_t OL_APICALL olxBeginRecording(ol_queue_handle_t Queue);

/// Returns the queue to its usual work, even if this fails. The recording keeps
/// its kernels' programs loaded.
OL_APIEXPORT ol_result_t OL_APICALL
olxEndRecording(ol_queue_handle_t Queue, olx_recording_handle_t *Recording);

/// Enqueues the recorded commands on any queue of their device. Fails if memory
/// of olMemAlloc that they name has been freed; all other memory that they use
/// must still be there. May wait while two earlier replays are unfinished.
OL_APIEXPORT ol_result_t OL_APICALL olxReplay(ol_queue_handle_t Queue,
                                              olx_recording_handle_t Recording);

/// Replays that are still queued go on.
OL_APIEXPORT ol_result_t OL_APICALL
olxDestroyRecording(olx_recording_handle_t Recording);

//===-- Tracing -----------------------------------------------------------===//
// These add the program's own terms to what `offload-run --trace` and
// `--summary` show. Otherwise they only check their arguments. Strings are
// copied.

/// Whether either is on. That does not change after the first olInit.
OL_APIEXPORT ol_result_t OL_APICALL olxGetTracing(bool *On);

/// A range spans the calling thread's calls in between. Ranges nest. `Source`,
/// such as "app.c:12", may be null; it also labels the range's commands,
/// variables and leaks.
OL_APIEXPORT ol_result_t OL_APICALL olxPushRange(const char *Name,
                                                 const char *Source);
OL_APIEXPORT ol_result_t OL_APICALL olxPopRange(void);

typedef enum olx_data_event_t {
  /// The variable has got or lost a counterpart on the device. One that is
  /// never lost is a leak.
  OLX_DATA_MAPPED = 0,
  OLX_DATA_UNMAPPED = 1,
  /// A copy to or from the device is complete. The bytes may be read, to find
  /// copies that change nothing.
  OLX_DATA_COPIED_IN = 2,
  OLX_DATA_COPIED_OUT = 3,
  OLX_DATA_FORCE_UINT32 = 0x7fffffff
} olx_data_event_t;

/// Says what has happened to the variable `Name`, `Size` bytes at `HostPtr`.
OL_APIEXPORT ol_result_t OL_APICALL olxNoteData(ol_device_handle_t Device,
                                                olx_data_event_t Event,
                                                const char *Name,
                                                const void *HostPtr,
                                                size_t Size);

/// Keeps an allocation or a handle that this thread has made, and that is meant
/// to last, off the list of leaks.
OL_APIEXPORT ol_result_t OL_APICALL olxIgnoreLeak(const void *Object);

/// Completes the trace and prints the summary, without leaks, for a process
/// that is about to call _exit or exec. Nothing is recorded afterwards.
OL_APIEXPORT ol_result_t OL_APICALL olxFinishTrace(void);

//===-- Native handles ----------------------------------------------------===//
// The runtime keeps owning what an olxGetNative function gives. A device
// without OLX_FEATURE_NATIVE_HANDLES answers OL_ERRC_UNSUPPORTED.

/// Who destroys an imported handle. If the import fails, the caller does.
typedef enum olx_ownership_t {
  /// The caller, after destroying the object and waiting for work that uses it.
  OLX_OWNERSHIP_BORROW = 0,
  /// The runtime, when it is done with the object.
  OLX_OWNERSHIP_TRANSFER = 1,
  OLX_OWNERSHIP_FORCE_UINT32 = 0x7fffffff
} olx_ownership_t;

typedef struct olx_native_device_t {
  /// Set by the caller. Only that many bytes are written.
  size_t StructSize;
  /// ze_driver_handle_t, ze_device_handle_t and ze_context_handle_t. They last
  /// until the final olShutDown.
  void *Driver;
  void *Device;
  void *Context;
} olx_native_device_t;

OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeDevice(ol_device_handle_t Device, olx_native_device_t *Native);

/// The device with these handles. With the runtime's own context, which can
/// only be borrowed, that is the listed device. With another it is a new one,
/// whose memory the listed devices do not share. `Ownership` is of the context.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportDevice(const olx_native_device_t *Native, olx_ownership_t Ownership,
                ol_device_handle_t *Device);

/// Undoes one olxImportDevice. Before the last of a new device, destroy all
/// that was made on it; afterwards the runtime no longer uses the context for
/// it.
OL_APIEXPORT ol_result_t OL_APICALL olxReleaseDevice(ol_device_handle_t Device);

/// The queue's immediate ze_command_list_handle_t, which lasts as long as the
/// queue. Waits for the queue's host functions first. From then on, the queue's
/// commands, waits and events come after whatever was appended to the list
/// directly. Do not append to it during a call on the queue, and wait for
/// such work before freeing memory that it uses.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeQueue(ol_queue_handle_t Queue,
                                                      void **Native);

/// A queue on an immediate list of the device's context, shared in that way.
/// If the list is borrowed, olDestroyQueue waits for it.
OL_APIEXPORT ol_result_t OL_APICALL olxImportQueue(ol_device_handle_t Device,
                                                   void *Native,
                                                   olx_ownership_t Ownership,
                                                   ol_queue_handle_t *Queue);

/// Pointers of olMemAlloc are native as they are. This makes the allocation of
/// the device's context that `Ptr` starts one of them; olMemFree ends that.
OL_APIEXPORT ol_result_t OL_APICALL olxImportMemory(ol_device_handle_t Device,
                                                    void *Ptr,
                                                    olx_ownership_t Ownership);

/// A ze_image_handle_t, which lasts as long as the image.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeImage(olx_image_handle_t Image,
                                                      void **Native);
OL_APIEXPORT ol_result_t OL_APICALL olxImportImage(ol_device_handle_t Device,
                                                   const olx_image_desc_t *Desc,
                                                   void *Native,
                                                   olx_ownership_t Ownership,
                                                   olx_image_handle_t *Image);

/// A ze_module_handle_t, built and linked, which lasts as long as the program.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeProgram(ol_program_handle_t Program, void **Native);
OL_APIEXPORT ol_result_t OL_APICALL
olxImportProgram(ol_device_handle_t Device, void *Native,
                 olx_ownership_t Ownership, ol_program_handle_t *Program);

/// A ze_kernel_handle_t, which lasts as long as the program. The runtime's
/// launches use others, so the caller may set its arguments.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeKernel(ol_symbol_handle_t Kernel, void **Native);

/// The symbol of `Program` that `Native`, a kernel of its module, stands for.
/// Arguments that were set on `Native` do not carry over.
OL_APIEXPORT ol_result_t OL_APICALL olxImportKernel(ol_program_handle_t Program,
                                                    void *Native,
                                                    olx_ownership_t Ownership,
                                                    ol_symbol_handle_t *Kernel);

/// A host-visible ze_event_handle_t that is signalled when the event is
/// complete, and lasts as long as that. Do not reset it. Waits for the host
/// functions before the event. A user event has none.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeEvent(ol_event_handle_t Event,
                                                      void **Native);

/// An event of no queue that is complete once `Native`, a host-visible event of
/// the device's context, is signalled.
OL_APIEXPORT ol_result_t OL_APICALL olxImportEvent(ol_device_handle_t Device,
                                                   void *Native,
                                                   olx_ownership_t Ownership,
                                                   ol_event_handle_t *Event);

/// The entry point `Name`, such as "zeMemGetAllocProperties", of the library
/// that made the device's native handles. They are of use with no other.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeFunction(
    ol_device_handle_t Device, const char *Name, void **Function);

#ifdef __cplusplus
} // extern "C"
#endif

#endif
