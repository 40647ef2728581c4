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

#include <OffloadAPI.h>

#ifndef __cplusplus
#include <stdbool.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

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
  OLX_FEATURE_FORCE_UINT32 = 0x7fffffff
} olx_feature_t;

/// Sets `*Supported` only if this library, the driver and the device all have
/// the feature. A feature that this release does not know is not supported.
OL_APIEXPORT ol_result_t OL_APICALL olxGetDeviceFeature(
    ol_device_handle_t Device, olx_feature_t Feature, bool *Supported);

//===-- Missing devices ---------------------------------------------------===//

typedef enum olx_reason_kind_t {
  /// A loader or driver library could not be opened.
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
  OLX_REASON_FORCE_UINT32 = 0x7fffffff
} olx_reason_kind_t;

typedef struct olx_reason_t {
  size_t StructSize;
  ol_platform_backend_t Backend;
  olx_reason_kind_t Kind;
  /// The cause and, where there is one, the remedy. For people, not parsers.
  /// Lasts until the final olShutDown.
  const char *Text;
} olx_reason_t;

/// Returns false to stop the walk.
typedef bool (*olx_reason_cb_t)(const olx_reason_t *Reason, void *UserData);

/// Visits, in the order met, everything that kept a device off the list of
/// olIterateDevices.
OL_APIEXPORT ol_result_t OL_APICALL
olxIterateMissingDeviceReasons(olx_reason_cb_t Callback, void *UserData);

//===-- Memory ------------------------------------------------------------===//

/// As olMemAlloc, at a multiple of `Alignment`: a power of two, or 0 for the
/// default. Free the result with olMemFree.
OL_APIEXPORT ol_result_t OL_APICALL
olxMemAllocAligned(ol_device_handle_t Device, ol_alloc_type_t Type, size_t Size,
                   size_t Alignment, void **AllocationOut);

#ifdef __cplusplus
} // extern "C"
#endif

#endif
