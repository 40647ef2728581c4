//===- OffloadExtensions.h - Additions to the ol* API -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The olx functions add to LLVM's ol* API what OpenMP, SYCL and programs that
// share work with Level Zero need. They are a C API that only grows. Their
// symbols have the version OLX_1.0, so a program that must also start on LLVM's
// own liboffload finds them with dlsym. These rules hold for all:
//
// - A function needs olInit first, and reports errors as the ol* functions do.
// - A pointer or a handle must not be null, unless its description says
//   otherwise. `UserData` may be anything, and is passed to the callback.
// - Most structs begin with `StructSize`, which whoever provides the struct
//   sets to its sizeof. Later releases may add members at the end, and the
//   library writes no more than `StructSize` bytes.
// - Later releases may add values to an enumeration.
//
// liboffload/API/generate.py generates this file from the table beside it.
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

//===-- Devices -----------------------------------------------------------===//

/// Gets the host device, which olIterateDevices lists last. Unlike
/// olIterateDevices, this starts no driver.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetHostDevice(ol_device_handle_t *Device);

typedef enum olx_info_value_t {
  /// The node has no value, and only groups its children.
  OLX_INFO_VALUE_NONE = 0,
  OLX_INFO_VALUE_INTEGER = 1,
  /// The node's `Integer` is 0 or 1.
  OLX_INFO_VALUE_BOOLEAN = 2,
  OLX_INFO_VALUE_STRING = 3,
  OLX_INFO_VALUE_FORCE_UINT32 = 0x7fffffff
} olx_info_value_t;

/// One fact about a device. Its strings are never null, and last until the
/// final olShutDown.
typedef struct olx_info_node_t {
  size_t StructSize;
  const char *Key;
  /// 0 at the top of the tree. A node's children follow it, one level deeper.
  uint32_t Depth;
  olx_info_value_t Kind;
  uint64_t Integer;
  const char *String;
  const char *Units;
} olx_info_node_t;

/// Returns false to stop the iteration.
typedef bool (*olx_info_node_cb_t)(const olx_info_node_t *Node, void *UserData);

/// Calls `Callback` for each node of the info tree, which holds all that is
/// known about `Device`. A parent comes before its children. The tree has the
/// full value of a limit that olGetDeviceInfo cuts to 32 bits.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateInfoTree(ol_device_handle_t Device,
                   olx_info_node_cb_t Callback,
                   void *UserData);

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
  /// The functions that get and import native handles work.
  OLX_FEATURE_NATIVE_HANDLES = 9,
  /// olxIterateSubDevices finds at least one sub-device.
  OLX_FEATURE_SUB_DEVICES = 10,
  /// olxGetDeviceProperties gives the UUID.
  OLX_FEATURE_UUID = 11,
  /// olxGetDeviceProperties gives the PCI address.
  OLX_FEATURE_PCI_ADDRESS = 12,
  /// olxGetDeviceProperties gives the numbers of execution units (EUs).
  OLX_FEATURE_EU_COUNTS = 13,
  /// olxGetDeviceProperties gives the sub-group sizes.
  OLX_FEATURE_SUB_GROUPS = 14,
  /// olxGetFreeMemory works.
  OLX_FEATURE_FREE_MEMORY = 15,
  /// olxGetDeviceTime and olxSetQueueTiming work.
  OLX_FEATURE_TIMING = 16,
  /// The device can access the memory of at least one other device.
  OLX_FEATURE_PEER_ACCESS = 17,
  /// olxMemAllocAligned works.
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
  /// A program's options may have Constants.
  OLX_FEATURE_SPECIALIZATION_CONSTANTS = 25,
  /// olxGetFunctionPointer works.
  OLX_FEATURE_FUNCTION_POINTERS = 26,
  /// A launch's options may have a GlobalOffset.
  OLX_FEATURE_GLOBAL_OFFSET = 27,
  /// A launch's options may set IsCooperative.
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
  /// olxLaunchKernel takes any number of pointers to local memory.
  OLX_FEATURE_LOCAL_ARGUMENTS = 34,
  /// olxGetKernelInfo and olxSuggestGroupSize work.
  OLX_FEATURE_KERNEL_INFO = 35,
  OLX_FEATURE_FORCE_UINT32 = 0x7fffffff
} olx_feature_t;

/// Tells whether this library, the driver and the device all have `Feature`. A
/// feature that this release does not know counts as unsupported.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetDeviceFeature(ol_device_handle_t Device,
                    olx_feature_t Feature,
                    bool *Supported);

#define OLX_MAX_SUB_GROUP_SIZES 8

/// A member is zero if the device does not report it.
typedef struct olx_device_properties_t {
  size_t StructSize;
  /// The card that a sub-device is part of, and otherwise null.
  ol_device_handle_t Parent;
  uint8_t UUID[16];
  uint32_t PCIDomain;
  uint32_t PCIBus;
  uint32_t PCIDevice;
  uint32_t PCIFunction;
  /// The PCI ID of the model.
  uint32_t ModelID;
  /// The version of an Intel GPU's architecture.
  uint32_t IPVersion;
  uint32_t NumSlices;
  uint32_t SubslicesPerSlice;
  uint32_t EUsPerSubslice;
  uint32_t NumEUs;
  uint32_t ThreadsPerEU;
  uint32_t SIMDWidth;
  uint32_t NumSubGroupSizes;
  uint32_t SubGroupSizes[OLX_MAX_SUB_GROUP_SIZES];
  /// The most work-groups in one launch, for each dimension.
  ol_dimensions_t MaxGroups;
  /// The newest SPIR-V that the device takes, as major << 16 | minor.
  uint32_t SPIRVVersion;
  /// In bits.
  uint32_t MemoryBusWidth;
  /// These four sizes are in bytes.
  uint64_t LocalMemory;
  uint64_t CacheSize;
  uint64_t MaxArgumentBytes;
  uint64_t PrintfBufferSize;
  /// Nanoseconds from one tick of the device's timer to the next.
  double TimerResolution;
  /// Whether the device shares the host's physical memory.
  bool IsIntegrated;
  bool HasECC;
  /// Whether the host may use managed memory while a kernel does.
  bool HasConcurrentManagedAccess;
  /// Whether kernels may use atomics on host memory that the host uses at the
  /// same time.
  bool HasHostAtomics;
  /// The same for managed memory.
  bool HasManagedAtomics;
} olx_device_properties_t;

/// Gets the facts about `Device` for which olGetDeviceInfo has no key.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetDeviceProperties(ol_device_handle_t Device,
                       olx_device_properties_t *Properties);

/// Gets how much device memory the driver can still allocate. Freed memory that
/// the runtime's pools keep for reuse does not count as free. Needs
/// OLX_FEATURE_FREE_MEMORY, which a Level Zero device has if its driver has the
/// extension that reports usable memory.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetFreeMemory(ol_device_handle_t Device, uint64_t *Bytes);

//===-- Tiles and peers ---------------------------------------------------===//
// A card may consist of several tiles, which are its sub-devices under
// ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE. Each tile has queues, memory pools and
// programs of its own, and may use its card's memory. A kernel that uses the
// memory of any other device, even a card's kernel that uses a tile's memory,
// needs peer access. Devices of different drivers or contexts are never peers,
// and nor is the host device.

/// Calls `Callback` for each tile of `Device`. olIterateDevices does not list
/// tiles, but they are devices like any other, and last until the final
/// olShutDown.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateSubDevices(ol_device_handle_t Device,
                     ol_device_iterate_cb_t Callback,
                     void *UserData);

typedef enum olx_peer_access_t {
  OLX_PEER_ACCESS_NONE = 0,
  OLX_PEER_ACCESS_READ_WRITE = 1,
  /// Reads, writes and atomic operations.
  OLX_PEER_ACCESS_ATOMIC = 2,
  OLX_PEER_ACCESS_FORCE_UINT32 = 0x7fffffff
} olx_peer_access_t;

/// Tells what the kernels of `Device` can do with the device memory of `Peer`,
/// once olxEnablePeerAccess has been called.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetPeerAccess(ol_device_handle_t Device,
                 ol_device_handle_t Peer,
                 olx_peer_access_t *Access);

/// Lets the kernels of `Device` use all present and future device memory of
/// `Peer`, by making that memory resident on `Device`. The global variables of
/// the peer's programs are not included. Copies do not need this call.
OL_APIEXPORT ol_result_t OL_APICALL
olxEnablePeerAccess(ol_device_handle_t Device, ol_device_handle_t Peer);

//===-- Missing devices ---------------------------------------------------===//

typedef enum olx_reason_kind_t {
  /// A loader or driver library is not installed.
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
  /// A library is installed, but the dynamic linker refuses it.
  OLX_REASON_LOAD_FAILED = 7,
  /// A GPU is on the PCI bus, but has no render node in /dev/dri.
  OLX_REASON_NO_RENDER_NODE = 8,
  /// This user may not open a GPU's render node.
  OLX_REASON_NO_ACCESS = 9,
  /// ZE_AFFINITY_MASK leaves no device.
  OLX_REASON_MASKED = 10,
  OLX_REASON_FORCE_UINT32 = 0x7fffffff
} olx_reason_kind_t;

/// Its strings are for people, and their wording may change. They are never
/// null, and last until the final olShutDown.
typedef struct olx_reason_t {
  size_t StructSize;
  ol_platform_backend_t Backend;
  olx_reason_kind_t Kind;
  /// `Cause`, followed by `Remedy` if there is one.
  const char *Text;
  const char *Cause;
  const char *Remedy;
  /// False if the user asked for this, or if it hides no GPU.
  bool IsFault;
} olx_reason_t;

/// Returns false to stop the iteration.
typedef bool (*olx_reason_cb_t)(const olx_reason_t *Reason, void *UserData);

/// Calls `Callback` for each reason that kept a device off the list of
/// olIterateDevices. The first call examines the machine's driver libraries,
/// PCI bus and render nodes.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateMissingDeviceReasons(olx_reason_cb_t Callback, void *UserData);

//===-- Memory ------------------------------------------------------------===//

/// Allocates like olMemAlloc, at an address that is a multiple of `Alignment`.
/// The alignment is any power of two, or 0 for the default. Free the memory
/// with olMemFree.
///
/// `Size` must not be 0.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemAllocAligned(ol_device_handle_t Device,
                   ol_alloc_type_t Type,
                   size_t Size,
                   size_t Alignment,
                   void **AllocationOut);

/// Returns to the driver the freed memory that the pools of `Device` keep for
/// reuse. First waits for the queued work that may still use freed memory.
OL_APIEXPORT ol_result_t OL_APICALL
olxTrimMemoryPools(ol_device_handle_t Device);

/// The source or destination of a rectangular copy or fill.
typedef struct olx_rect_t {
  size_t StructSize;
  /// The first byte of the rectangle.
  void *Ptr;
  /// The device that the memory belongs to.
  ol_device_handle_t Device;
  /// The bytes from one row to the next. Ignored if there is only one row.
  size_t RowPitch;
  /// The bytes from one slice to the next. Ignored if there is only one slice.
  size_t SlicePitch;
} olx_rect_t;

/// Copies like olMemcpy. The data is a box of `Slices` slices, each of `Rows`
/// rows of `RowBytes` bytes.
///
/// If `Queue` is null, the call returns when the work is done.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemcpyRect(ol_queue_handle_t Queue,
              const olx_rect_t *Dst,
              const olx_rect_t *Src,
              size_t RowBytes,
              size_t Rows,
              size_t Slices);

/// Fills like olMemFill. The memory is a box of `Slices` slices, each of `Rows`
/// rows of `RowBytes` bytes. `PatternSize` must divide `RowBytes`.
///
/// If `Queue` is null, the call returns when the work is done.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemFillRect(ol_queue_handle_t Queue,
               const olx_rect_t *Dst,
               size_t PatternSize,
               const void *PatternPtr,
               size_t RowBytes,
               size_t Rows,
               size_t Slices);

/// Starts to move managed memory to the device of `Queue`. This is a hint: it
/// changes no result, does nothing to other kinds of memory, and is left out of
/// a recording.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemPrefetch(ol_queue_handle_t Queue, const void *Ptr, size_t Size);

typedef enum olx_advice_t {
  OLX_ADVICE_SET_READ_MOSTLY = 0,
  OLX_ADVICE_CLEAR_READ_MOSTLY = 1,
  /// The preferred location is the queue's device.
  OLX_ADVICE_SET_PREFERRED_LOCATION = 2,
  OLX_ADVICE_CLEAR_PREFERRED_LOCATION = 3,
  OLX_ADVICE_SET_NON_ATOMIC_MOSTLY = 4,
  OLX_ADVICE_CLEAR_NON_ATOMIC_MOSTLY = 5,
  OLX_ADVICE_BIAS_CACHED = 6,
  OLX_ADVICE_BIAS_UNCACHED = 7,
  OLX_ADVICE_FORCE_UINT32 = 0x7fffffff
} olx_advice_t;

/// Tells the driver how managed memory will be used. Like olxMemPrefetch, this
/// is only a hint.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemAdvise(ol_queue_handle_t Queue,
             const void *Ptr,
             size_t Size,
             olx_advice_t Advice);

//===-- Memory of other processes -----------------------------------------===//

/// Names device memory. The bytes may be sent in any way to another process of
/// the same user on the same machine.
typedef struct olx_ipc_handle_t {
  uint8_t Bytes[256];
} olx_ipc_handle_t;

/// Makes a handle for the device memory from `Ptr` to the end of its
/// allocation. Do not free the allocation until all other processes have closed
/// the handle.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetIpcHandle(const void *Ptr, olx_ipc_handle_t *Handle);

/// Makes the memory that `Handle` names usable as device memory of `Device`.
/// The process that made the handle may open it too. Fails with
/// OL_ERRC_NOT_FOUND if the memory no longer exists.
OL_APIEXPORT ol_result_t OL_APICALL
olxOpenIpcHandle(ol_device_handle_t Device,
                 const olx_ipc_handle_t *Handle,
                 void **Ptr);

/// Undoes one olxOpenIpcHandle. If the memory belongs to another process, first
/// waits for the queued work that may use it.
OL_APIEXPORT ol_result_t OL_APICALL
olxCloseIpcHandle(void *Ptr);

//===-- Images and samplers -----------------------------------------------===//
// An image in this section is an array of pixels, not a program's binary. It
// has 1 to 3 dimensions, and 1, 2 or 4 channels of 8, 16 or 32 bits. There are
// no image arrays, mipmaps, packed formats or sRGB formats. A sampler says how
// a kernel reads an image.
//
// Images and samplers belong to one device, and serve only its queues and
// kernels. A kernel gets them through olxLaunchKernel. Reads, writes, copies
// and fills of images can be recorded.
//
// A device without OLX_FEATURE_IMAGES refuses to create either with
// OL_ERRC_UNSUPPORTED. The host device lacks the feature, and so does the
// bundled driver on an NVIDIA GPU.

typedef struct olx_image_impl_t *olx_image_handle_t;
typedef struct olx_sampler_impl_t *olx_sampler_handle_t;

typedef struct olx_image_limits_t {
  size_t StructSize;
  /// The most pixels along one edge of an image with 1, 2 and 3 dimensions.
  uint32_t MaxSize1D;
  uint32_t MaxSize2D;
  uint32_t MaxSize3D;
  /// The most parameters of each kind that one kernel may have.
  uint32_t MaxSamplers;
  uint32_t MaxReadImages;
  uint32_t MaxWriteImages;
} olx_image_limits_t;

/// Gets the limits of `Device` for images. They are all 0 if it has no images.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetImageLimits(ol_device_handle_t Device, olx_image_limits_t *Limits);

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
  /// 1, 2 or 3. The sizes of further dimensions are ignored.
  uint32_t Dimensions;
  ol_dimensions_t Size;
  olx_channel_order_t Order;
  olx_channel_type_t Type;
} olx_image_desc_t;

/// Creates an image that kernels may read and write. Its pixels are undefined
/// at first.
OL_APIEXPORT ol_result_t OL_APICALL
olxCreateImage(ol_device_handle_t Device,
               const olx_image_desc_t *Desc,
               olx_image_handle_t *Image);

/// Destroys an image. Queued work and recordings that use it remain valid.
OL_APIEXPORT ol_result_t OL_APICALL
olxDestroyImage(olx_image_handle_t Image);

/// A box of pixels. In a dimension that the image lacks, the origin is 0 and
/// the size is 1.
typedef struct olx_image_region_t {
  ol_dimensions_t Origin;
  ol_dimensions_t Size;
} olx_image_region_t;

/// Enqueues a copy from memory into `Region` of `Image`. The memory may be of
/// any kind and device, and have any pitches.
///
/// What the driver cannot copy directly goes through pinned host memory, 4 MiB
/// at a time. That applies to another device's memory, and to rows with gaps on
/// a driver without ZE_extension_image_copy.
OL_APIEXPORT ol_result_t OL_APICALL
olxWriteImage(ol_queue_handle_t Queue,
              olx_image_handle_t Image,
              const olx_image_region_t *Region,
              const olx_rect_t *Src);

/// Enqueues a copy from `Region` of `Image` into memory. It is the reverse of
/// olxWriteImage, and takes the same kinds of memory.
OL_APIEXPORT ol_result_t OL_APICALL
olxReadImage(ol_queue_handle_t Queue,
             olx_image_handle_t Image,
             const olx_image_region_t *Region,
             const olx_rect_t *Dst);

/// Enqueues a copy between two images, which must have the same format.
OL_APIEXPORT ol_result_t OL_APICALL
olxCopyImage(ol_queue_handle_t Queue,
             olx_image_handle_t Dst,
             const ol_dimensions_t *DstOrigin,
             olx_image_handle_t Src,
             const olx_image_region_t *SrcRegion);

/// Enqueues a command that sets each pixel of `Region` to `Pixel`, which is in
/// the image's format and is copied before the call returns. Level Zero has no
/// fill for images, so the command is a copy of pixels from the host.
OL_APIEXPORT ol_result_t OL_APICALL
olxFillImage(ol_queue_handle_t Queue,
             olx_image_handle_t Image,
             const olx_image_region_t *Region,
             const void *Pixel);

/// What a kernel reads at a coordinate outside the image.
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
  /// Whether coordinates run from 0 to 1, as REPEAT and MIRROR require.
  bool IsNormalized;
} olx_sampler_desc_t;

/// Creates a sampler for the kernels of `Device`.
OL_APIEXPORT ol_result_t OL_APICALL
olxCreateSampler(ol_device_handle_t Device,
                 const olx_sampler_desc_t *Desc,
                 olx_sampler_handle_t *Sampler);

/// Destroys a sampler. Queued work that uses it remains valid.
OL_APIEXPORT ol_result_t OL_APICALL
olxDestroySampler(olx_sampler_handle_t Sampler);

//===-- Programs ----------------------------------------------------------===//

/// How many registers each hardware thread gets. Only some Intel GPUs have a
/// choice; other devices ignore it.
typedef enum olx_register_file_t {
  /// The build options decide.
  OLX_REGISTER_FILE_DEFAULT = 0,
  OLX_REGISTER_FILE_SMALL = 1,
  /// Twice the registers, and so fewer spills, but half as many threads.
  OLX_REGISTER_FILE_LARGE = 2,
  /// The driver's compiler chooses.
  OLX_REGISTER_FILE_AUTO = 3,
  OLX_REGISTER_FILE_FORCE_UINT32 = 0x7fffffff
} olx_register_file_t;

/// How to compile some of a program's kernels.
typedef struct olx_kernel_options_t {
  size_t StructSize;
  /// A kernel's name, or a glob such as "gemm*". It must match a kernel.
  const char *Pattern;
  /// 0 lets the compiler choose. A kernel that requires a size keeps its own.
  uint32_t SubGroupSize;
  olx_register_file_t RegisterFile;
} olx_kernel_options_t;

/// The value of a specialization constant. An ID that no module has is ignored.
typedef struct olx_constant_t {
  uint32_t ID;
  /// The size of the constant's type, which is 1 for a boolean.
  uint32_t Size;
  const void *Value;
} olx_constant_t;

/// Receives a build log. `Text` lasts until the callback returns.
typedef void (*olx_log_cb_t)(const char *Text, void *UserData);

typedef struct olx_program_options_t {
  size_t StructSize;
  /// Lets the driver's compiler trade accuracy, infinities and NaNs for speed.
  bool FastMath;
  /// If several entries match a kernel, the last one applies.
  size_t NumKernels;
  const olx_kernel_options_t *Kernels;
  /// Options for the driver's compiler, or null.
  const char *BuildOptions;
  size_t NumConstants;
  const olx_constant_t *Constants;
  /// Unless null, is called before the build returns, even if the build fails.
  olx_log_cb_t Log;
  void *LogData;
} olx_program_options_t;

/// Creates a program like olCreateProgram, with options for its build. Native
/// code is built again, from the SPIR-V inside it, if constants or options for
/// kernels would change it.
///
/// If `Options` is null, the defaults apply.
OL_APIEXPORT ol_result_t OL_APICALL
olxCreateProgram(ol_device_handle_t Device,
                 const void *ProgData,
                 size_t ProgDataSize,
                 const olx_program_options_t *Options,
                 ol_program_handle_t *Program);

typedef struct olx_link_input_t {
  size_t StructSize;
  /// A SPIR-V module, which may import what another input exports.
  const void *Data;
  size_t Size;
  /// Build options and constants for this input alone. They follow those of the
  /// program's options.
  const char *BuildOptions;
  size_t NumConstants;
  const olx_constant_t *Constants;
} olx_link_input_t;

/// Compiles the inputs and links them into one program. Level Zero has no
/// object code, so there is no call that only compiles; olIsValidBinary checks
/// the form of a single input.
///
/// On a driver without ZE_experimental_module_program the inputs stay separate
/// modules, which are linked dynamically. Such a program has no binary and no
/// native handle.
///
/// If `Options` is null, the defaults apply.
OL_APIEXPORT ol_result_t OL_APICALL
olxLinkProgram(ol_device_handle_t Device,
               size_t NumInputs,
               const olx_link_input_t *Inputs,
               const olx_program_options_t *Options,
               ol_program_handle_t *Program);

/// Gets the program's native code, which olCreateProgram accepts on a device of
/// the same kind. The bytes last until the program is destroyed.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetProgramBinary(ol_program_handle_t Program,
                    const void **Data,
                    size_t *Size);

/// Returns false to stop the iteration. `Name` lasts until it returns.
typedef bool (*olx_name_cb_t)(const char *Name, void *UserData);

/// Calls `Callback` with the name of each kernel of `Program`, in sorted order.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateKernelNames(ol_program_handle_t Program,
                      olx_name_cb_t Callback,
                      void *UserData);

/// Gets the address through which kernels can call the program's function
/// `Name`. Only a library exports functions. A library is a module without
/// kernels, or one that was built with `-library-compilation`.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetFunctionPointer(ol_program_handle_t Program,
                      const char *Name,
                      void **Pointer);

//===-- Kernels -----------------------------------------------------------===//

typedef struct olx_kernel_info_t {
  size_t StructSize;
  /// UINT32_MAX on the host device, whose binaries do not record the number.
  uint32_t NumParameters;
  /// The most work-items in a group. It can be below the device's limit.
  uint32_t MaxGroupSize;
  uint32_t SubGroupSize;
  /// All zero unless the kernel was compiled for one group size.
  ol_dimensions_t RequiredGroupSize;
  /// The bytes of local memory that the kernel declares for each group.
  uint64_t StaticLocalMemory;
  /// The bytes of private memory for each work-item.
  uint64_t PrivateMemory;
  /// The bytes that are spilled from registers.
  uint64_t SpillMemory;
  /// The most sub-groups in a group.
  uint32_t MaxSubGroups;
  /// Zero unless the kernel was compiled for one number or size of sub-groups.
  uint32_t RequiredSubGroups;
  uint32_t RequiredSubGroupSize;
} olx_kernel_info_t;

/// Gets the limits and the use of memory of a compiled kernel.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetKernelInfo(ol_symbol_handle_t Kernel, olx_kernel_info_t *Info);

/// Suggests a group size for launching `Kernel` over `Items` work-items. The
/// size divides `Items` in each dimension.
OL_APIEXPORT ol_result_t OL_APICALL
olxSuggestGroupSize(ol_symbol_handle_t Kernel,
                    const ol_dimensions_t *Items,
                    ol_dimensions_t *GroupSize);

/// Gets the most groups that a cooperative launch of `Kernel` may have, if each
/// needs `LocalMemory` bytes beyond those that the kernel declares. Fails with
/// OL_ERRC_UNSUPPORTED without OLX_FEATURE_COOPERATIVE_LAUNCH, which the host
/// device lacks.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetMaxCooperativeGroups(ol_symbol_handle_t Kernel,
                           const ol_dimensions_t *GroupSize,
                           size_t LocalMemory,
                           uint32_t *Groups);

typedef enum olx_argument_kind_t {
  /// The argument is plain bytes, or local memory.
  OLX_ARGUMENT_PLAIN = 0,
  /// The argument is an olx_image_handle_t.
  OLX_ARGUMENT_IMAGE = 1,
  /// The argument is an olx_sampler_handle_t.
  OLX_ARGUMENT_SAMPLER = 2,
  OLX_ARGUMENT_FORCE_UINT32 = 0x7fffffff
} olx_argument_kind_t;

typedef struct olx_launch_options_t {
  size_t StructSize;
  /// The kind of each argument, or null if all are plain.
  const olx_argument_kind_t *Kinds;
  /// Is added to each work-item's global ID.
  ol_dimensions_t GlobalOffset;
  /// Whether all groups run at once, so that they may wait for each other.
  bool IsCooperative;
} olx_launch_options_t;

/// Launches a kernel like olLaunchKernel, but takes the arguments one by one.
/// So it can also launch native code that contains no SPIR-V.
///
/// - `Values[I]` points to the `Sizes[I]` bytes of argument I, which are copied
///   before the call returns.
/// - For a pointer to local memory, `Values[I]` is null and `Sizes[I]` is the
///   size of that memory. `DynSharedMemory` must be 0.
/// - An image or a sampler needs its entry in `Options->Kinds`. It is checked
///   against its parameter's kind and dimensions, if the program has SPIR-V.
///
/// The groups of a cooperative launch may wait for each other through atomics,
/// or at a barrier of SPIR-V's scope `Device`. A cooperative launch with more
/// groups than olxGetMaxCooperativeGroups allows fails with
/// OL_ERRC_INVALID_SIZE, and one on a device without the feature fails with
/// OL_ERRC_UNSUPPORTED.
///
/// If `Queue` is null, the call returns when the work is done. `Values` may be
/// null if `NumArguments` is 0. `Sizes` may be null if `NumArguments` is 0. If
/// `Options` is null, the defaults apply.
OL_APIEXPORT ol_result_t OL_APICALL
olxLaunchKernel(ol_queue_handle_t Queue,
                ol_device_handle_t Device,
                ol_symbol_handle_t Kernel,
                size_t NumArguments,
                const void *const *Values,
                const size_t *Sizes,
                const ol_kernel_launch_size_args_t *LaunchSizeArgs,
                const olx_launch_options_t *Options);

//===-- Events ------------------------------------------------------------===//

/// Holds back the later commands of `Queue` until all `Events` are complete.
/// `Done` receives an event that completes when those events and the queue's
/// earlier commands have.
///
/// `Events` may be null if `NumEvents` is 0. If `Done` is null, no event is
/// created.
OL_APIEXPORT ol_result_t OL_APICALL
olxEnqueueBarrier(ol_queue_handle_t Queue,
                  const ol_event_handle_t *Events,
                  size_t NumEvents,
                  ol_event_handle_t *Done);

/// `Status` is OL_SUCCESS, or the reason why the event's commands failed.
typedef void (*olx_event_cb_t)(ol_result_t Status, void *UserData);

/// Has a thread of the runtime call `Callback` once, when `Event` is complete,
/// even if the event is destroyed before then. The callback may do whatever a
/// host function may, but holds up no queue. The final olShutDown waits for all
/// callbacks.
OL_APIEXPORT ol_result_t OL_APICALL
olxSetEventCallback(ol_event_handle_t Event,
                    olx_event_cb_t Callback,
                    void *UserData);

/// Creates an event that belongs to no queue, and that the program completes
/// with olxCompleteUserEvent. Any queue can wait for it. That wait takes place
/// on the host, so other queues go on.
///
/// If the event is destroyed before it is complete, by olDestroyEvent or by the
/// final olShutDown, the queues that wait for it fail and skip their later
/// commands.
OL_APIEXPORT ol_result_t OL_APICALL
olxCreateUserEvent(ol_event_handle_t *Event);

/// Completes an event of olxCreateUserEvent. A second call for the same event
/// fails with OL_ERRC_INVALID_EVENT.
OL_APIEXPORT ol_result_t OL_APICALL
olxCompleteUserEvent(ol_event_handle_t Event);

//===-- Timing ------------------------------------------------------------===//
// Times are nanoseconds on the device's clock, and have 64 bits. The hardware's
// counter may have only 32 bits and wrap around every 4 minutes, so a thread of
// the runtime reads each timestamp before it is that old. Two limits remain:
//
// - The counter cannot tell a command that ran for whole periods from one that
//   another process's work delayed for that long. The runtime assumes the
//   former, and warns.
// - If the process is stopped for half a period, the times that had not yet
//   been read give an error.

/// Gets the present time on the device's clock, and the same moment on the
/// host's CLOCK_MONOTONIC.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetDeviceTime(ol_device_handle_t Device,
                 uint64_t *DeviceTime,
                 uint64_t *HostTime);

/// Turns timing on or off for `Queue`. While it is on, the device notes when
/// each command starts and ends. A new queue has timing off, which costs
/// nothing.
OL_APIEXPORT ol_result_t OL_APICALL
olxSetQueueTiming(ol_queue_handle_t Queue, bool On);

/// Times on the device's clock, with Submit <= Start <= End.
typedef struct olx_event_times_t {
  size_t StructSize;
  uint64_t Submit;
  uint64_t Start;
  uint64_t End;
} olx_event_times_t;

/// Waits for `Event`, and gets the times of the commands that it spans. These
/// are the commands since the queue's previous event, or since timing was
/// turned on; waits for other events do not count. If there is no such command,
/// `Start` and `End` are when the queue reached the event. Fails unless timing
/// was on when the event was created.
///
/// The host measures `Submit`, host functions and the copies that its own
/// threads make, and converts those times to the device's clock.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetEventTimes(ol_event_handle_t Event, olx_event_times_t *Times);

//===-- Record and replay -------------------------------------------------===//
// A recording is a sequence of commands that one call enqueues again. It works
// on every device. It is faster than separate calls if the driver can run a
// regular command list from an immediate one, as from Level Zero 1.9 on.
// Otherwise the runtime replays the commands one by one.

typedef struct olx_recording_impl_t *olx_recording_handle_t;

/// Makes `Queue` record launches, copies, fills and replays instead of running
/// them. Arguments and fill patterns are copied when a command is recorded.
/// Memory is read at each replay.
///
/// Waits, events, host functions and copies that the device cannot make by
/// itself cannot be recorded. They fail with OL_ERRC_INVALID_QUEUE, and the
/// recording continues.
OL_APIEXPORT ol_result_t OL_APICALL
olxBeginRecording(ol_queue_handle_t Queue);

/// Ends the recording. The queue runs commands again afterwards, even if this
/// call fails. A recording keeps the programs of its kernels loaded.
OL_APIEXPORT ol_result_t OL_APICALL
olxEndRecording(ol_queue_handle_t Queue, olx_recording_handle_t *Recording);

/// Enqueues the recorded commands on `Queue`, which may be any queue of their
/// device. Fails if they name memory of olMemAlloc that has been freed. The
/// caller must ensure that all other memory they use still exists. The call may
/// wait while two earlier replays are unfinished.
OL_APIEXPORT ol_result_t OL_APICALL
olxReplay(ol_queue_handle_t Queue, olx_recording_handle_t Recording);

/// Destroys a recording. Replays that are already queued still run.
OL_APIEXPORT ol_result_t OL_APICALL
olxDestroyRecording(olx_recording_handle_t Recording);

//===-- Tracing -----------------------------------------------------------===//
// These functions add the program's own names to the trace file and the
// summary, which `offload-run --trace` and `offload-run --summary` produce. If
// neither is on, they only check their arguments. All strings are copied.

/// Tells whether the trace file or the summary is on. The answer does not
/// change after the first olInit.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetTracing(bool *On);

/// Opens a range, which spans the calling thread's calls until the matching
/// olxPopRange. Ranges nest. `Source`, such as "app.c:12", also labels the
/// commands, variables and leaks of the range.
///
/// If `Source` is null, the range has no source location.
OL_APIEXPORT ol_result_t OL_APICALL
olxPushRange(const char *Name, const char *Source);

/// Closes the calling thread's innermost range. Fails if it has none.
OL_APIEXPORT ol_result_t OL_APICALL
olxPopRange(void);

typedef enum olx_data_event_t {
  /// The variable now has a counterpart on the device. Unless it is unmapped
  /// later, it counts as a leak.
  OLX_DATA_MAPPED = 0,
  OLX_DATA_UNMAPPED = 1,
  /// A copy to the device (in) or from it (out) is complete. The runtime may
  /// read the host's bytes, to find copies that change nothing.
  OLX_DATA_COPIED_IN = 2,
  OLX_DATA_COPIED_OUT = 3,
  OLX_DATA_FORCE_UINT32 = 0x7fffffff
} olx_data_event_t;

/// Reports that the variable `Name`, which has `Size` bytes at `HostPtr`, was
/// mapped, unmapped or copied.
OL_APIEXPORT ol_result_t OL_APICALL
olxNoteData(ol_device_handle_t Device,
            olx_data_event_t Event,
            const char *Name,
            const void *HostPtr,
            size_t Size);

/// Keeps an allocation or a handle that is meant to last off the summary's list
/// of leaks. The calling thread must be the one that created it.
OL_APIEXPORT ol_result_t OL_APICALL
olxIgnoreLeak(const void *Object);

/// Completes the trace file and prints the summary, without leaks. Call this
/// before `_exit` or `exec`. Nothing is recorded afterwards.
OL_APIEXPORT ol_result_t OL_APICALL
olxFinishTrace(void);

//===-- Native handles ----------------------------------------------------===//
// A native handle is the Level Zero object behind one of the runtime's. The
// functions that get one leave it in the runtime's ownership. The functions
// that import one take an `Ownership`. On a device without
// OLX_FEATURE_NATIVE_HANDLES they all fail with OL_ERRC_UNSUPPORTED.

/// Who destroys an imported handle. If the import fails, the caller does.
typedef enum olx_ownership_t {
  /// The caller does, after destroying the runtime's object and waiting for the
  /// work that uses it.
  OLX_OWNERSHIP_BORROW = 0,
  /// The runtime does when it has finished with the object, and at the latest
  /// in the final olShutDown.
  OLX_OWNERSHIP_TRANSFER = 1,
  OLX_OWNERSHIP_FORCE_UINT32 = 0x7fffffff
} olx_ownership_t;

typedef struct olx_native_device_t {
  size_t StructSize;
  /// A ze_driver_handle_t.
  void *Driver;
  /// A ze_device_handle_t.
  void *Device;
  /// A ze_context_handle_t.
  void *Context;
} olx_native_device_t;

/// Gets the entry point `Name`, such as "zeMemGetAllocProperties", of the
/// library that made the device's native handles. The handles work with no
/// other library.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeFunction(ol_device_handle_t Device,
                     const char *Name,
                     void **Function);

/// Gets the native driver, device and context of `Device`. They last until the
/// final olShutDown.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeDevice(ol_device_handle_t Device, olx_native_device_t *Native);

/// Gets the device that has these native handles. Pass them as the library of
/// olxGetNativeFunction gives them, not as zelLoaderTranslateHandle unwraps
/// them. A null `Native->Driver` is found from the device, and a null
/// `Native->Context` means the runtime's own. Equal handles give the same
/// device.
///
/// With the runtime's own context, which can only be borrowed, the result is
/// the device that olIterateDevices lists. With another context it is a new
/// device of the same platform. Devices that are imported with one context
/// share it, and a copy between contexts goes through the host.
///
/// `Ownership` applies to the context, as Level Zero has no call that destroys
/// a driver or a device. If any import transferred the context, the runtime
/// destroys it with its last device. Otherwise the caller may do so after the
/// last olxReleaseDevice.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportDevice(const olx_native_device_t *Native,
                olx_ownership_t Ownership,
                ol_device_handle_t *Device);

/// Undoes one olxImportDevice. The last release of a new device waits for
/// queued work and ends the device's use of its context. No other thread may
/// use the device meanwhile. If something that was created on the device still
/// exists, the call fails and names it, and the device goes on working.
OL_APIEXPORT ol_result_t OL_APICALL
olxReleaseDevice(ol_device_handle_t Device);

/// Gets the queue's immediate ze_command_list_handle_t, which lasts as long as
/// the queue. First waits for the queue's host functions.
///
/// From then on, the queue's commands, waits and events come after whatever the
/// program has appended to the list directly. Do not append to the list during
/// a call on the queue, and wait for such work before freeing memory that it
/// uses.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeQueue(ol_queue_handle_t Queue, void **Native);

/// Creates a queue on `Native`, an immediate command list of the device's
/// context. The program and the queue share the list as olxGetNativeQueue
/// describes. If the list is borrowed, olDestroyQueue waits for its work.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportQueue(ol_device_handle_t Device,
               void *Native,
               olx_ownership_t Ownership,
               ol_queue_handle_t *Queue);

/// Makes the runtime treat a native allocation of the device's context, which
/// starts at `Ptr`, like one of olMemAlloc, until olMemFree. The runtime frees
/// transferred memory once the work that was queued before olMemFree is done.
/// The owner of borrowed memory must wait for that work before freeing it.
///
/// The other direction needs no call. A pointer of olMemAlloc is a native
/// pointer, though it may lie inside a larger block of a pool.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportMemory(ol_device_handle_t Device,
                void *Ptr,
                olx_ownership_t Ownership);

/// Gets the ze_image_handle_t of `Image`, which lasts as long as the image.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeImage(olx_image_handle_t Image, void **Native);

/// Creates an image from the ze_image_handle_t `Native`, which `Desc` must
/// describe.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportImage(ol_device_handle_t Device,
               const olx_image_desc_t *Desc,
               void *Native,
               olx_ownership_t Ownership,
               olx_image_handle_t *Image);

/// Gets the ze_module_handle_t of `Program`. The module is built and linked,
/// and lasts as long as the program. If the program's kernels are built on
/// first use (see LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE), this call builds them all.
/// They use the program's variables, but only olGetSymbol can find those.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeProgram(ol_program_handle_t Program, void **Native);

/// Creates a program from the ze_module_handle_t `Native`, which must be built
/// and linked.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportProgram(ol_device_handle_t Device,
                 void *Native,
                 olx_ownership_t Ownership,
                 ol_program_handle_t *Program);

/// Gets a ze_kernel_handle_t for `Kernel`, which lasts as long as the program.
/// The runtime launches through other handles, so the caller may set the
/// arguments of this one.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeKernel(ol_symbol_handle_t Kernel, void **Native);

/// Gets the symbol of `Program` that corresponds to `Native`, a
/// ze_kernel_handle_t of the program's module. Arguments that were set on
/// `Native` do not carry over.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportKernel(ol_program_handle_t Program,
                void *Native,
                olx_ownership_t Ownership,
                ol_symbol_handle_t *Kernel);

/// Gets a host-visible ze_event_handle_t that is signalled when `Event` is
/// complete, and lasts as long as `Event`. Do not reset it. The call first
/// waits for the host functions that precede the event. A user event has no
/// native handle.
OL_APIEXPORT ol_result_t OL_APICALL
olxGetNativeEvent(ol_event_handle_t Event, void **Native);

/// Creates an event that belongs to no queue, and that is complete once
/// `Native` is signalled. `Native` is a host-visible ze_event_handle_t of the
/// device's context. A queue waits for such an event on the host, so other
/// queues go on. The final olShutDown waits for it as for any work.
OL_APIEXPORT ol_result_t OL_APICALL
olxImportEvent(ol_device_handle_t Device,
               void *Native,
               olx_ownership_t Ownership,
               ol_event_handle_t *Event);

#ifdef __cplusplus
} // extern "C"
#endif

#endif
