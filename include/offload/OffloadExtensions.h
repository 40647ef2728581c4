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
  /// The olxGetNative functions work.
  OLX_FEATURE_NATIVE_HANDLES = 9,
  OLX_FEATURE_FORCE_UINT32 = 0x7fffffff
} olx_feature_t;

/// Sets `*Supported` only if this library, the driver and the device all have
/// the feature. A feature that this release does not know is not supported.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceFeature(
    ol_device_handle_t Device, olx_feature_t Feature, bool *Supported);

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

//===-- Kernels -----------------------------------------------------------===//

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

typedef struct olx_program_options_t {
  size_t StructSize;
  /// Lets the driver's compiler trade accuracy, infinities and NaNs for speed.
  bool FastMath;
  /// Where several match a kernel, the last wins.
  size_t NumKernels;
  const olx_kernel_options_t *Kernels;
} olx_program_options_t;

/// As olCreateProgram. `Options` may be null.
OL_APIEXPORT ol_result_t OL_APICALL olxCreateProgram(
    ol_device_handle_t Device, const void *ProgData, size_t ProgDataSize,
    const olx_program_options_t *Options, ol_program_handle_t *Program);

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
} olx_kernel_info_t;

OL_APIEXPORT ol_result_t OL_APICALL olxGetKernelInfo(ol_symbol_handle_t Kernel,
                                                     olx_kernel_info_t *Info);

/// As olLaunchKernel, with one entry for each parameter. `Values[I]` points to
/// `Sizes[I]` bytes, which are copied before the call returns. For a pointer to
/// local memory, `Values[I]` is null and `Sizes[I]` is the size of that memory;
/// DynSharedMemory must be 0. This also launches native code without SPIR-V.
OL_APIEXPORT ol_result_t OL_APICALL olxLaunchKernel(
    ol_queue_handle_t Queue, ol_device_handle_t Device,
    ol_symbol_handle_t Kernel, size_t NumArguments, const void *const *Values,
    const size_t *Sizes, const ol_kernel_launch_size_args_t *LaunchSizeArgs);

/// The address by which the program's kernels can call its function `Name`.
OL_APIEXPORT ol_result_t OL_APICALL olxGetFunctionPointer(
    ol_program_handle_t Program, const char *Name, void **Pointer);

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

//===-- Native handles ----------------------------------------------------===//
// The runtime keeps owning these. A device without OLX_FEATURE_NATIVE_HANDLES
// answers OL_ERRC_UNSUPPORTED.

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

/// The queue's immediate ze_command_list_handle_t, which lasts as long as the
/// queue. Waits for the queue's host functions first. From then on, the queue's
/// commands, waits and events come after whatever was appended to the list
/// directly. Do not append to it during a call on the queue, and wait for
/// such work before freeing memory that it uses.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeQueue(ol_queue_handle_t Queue,
                                                      void **Native);

/// The entry point `Name`, such as "zeMemGetAllocProperties", of the library
/// that made the device's native handles. They are of use with no other.
OL_APIEXPORT ol_result_t OL_APICALL olxGetNativeFunction(
    ol_device_handle_t Device, const char *Name, void **Function);

#ifdef __cplusplus
} // extern "C"
#endif

#endif
