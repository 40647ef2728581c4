//===- LevelZero.h - The Level Zero API, with later additions ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Debian 12's headers stop at API 1.4. This adds the later declarations that we
// use, each only where the system's headers are older than its version.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_SUPPORT_LEVELZERO_H
#define OFFLOAD_SUPPORT_LEVELZERO_H

#include <level_zero/ze_api.h>

// NOLINTBEGIN(readability-identifier-naming): the specification's names.
extern "C" {

#if ZE_HEADER_MINOR < 5
#define ZE_DEVICE_IP_VERSION_EXT_NAME "ZE_extension_device_ip_version"
constexpr auto ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT =
    ze_structure_type_t(0x1000f);
struct ze_device_ip_version_ext_t {
  ze_structure_type_t stype;
  const void *pNext;
  uint32_t ipVersion;
};

#define ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME                           \
  "ZE_extension_kernel_max_group_size_properties"
constexpr auto ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES =
    ze_structure_type_t(0x10013);
struct ze_kernel_max_group_size_properties_ext_t {
  ze_structure_type_t stype;
  void *pNext;
  uint32_t maxGroupSize;
};
#endif

#if ZE_HEADER_MINOR < 6
ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t List,
                                         uint64_t Timeout);
ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t Driver,
                                            const char **Text);
ze_result_t zeMemPutIpcHandle(ze_context_handle_t Context,
                              ze_ipc_mem_handle_t Handle);
#endif

#if ZE_HEADER_MINOR < 7
constexpr ze_command_list_flags_t ZE_COMMAND_LIST_FLAG_IN_ORDER = 1 << 3;
constexpr ze_command_queue_flags_t ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 1 << 1;
ze_result_t zeDeviceGetRootDevice(ze_device_handle_t Device,
                                  ze_device_handle_t *Root);
#endif

#if ZE_HEADER_MINOR < 8
#define ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME                                   \
  "ZE_experimental_event_pool_counter_based"
constexpr auto ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC =
    ze_structure_type_t(0x20014);
struct ze_event_pool_counter_based_exp_desc_t {
  ze_structure_type_t stype;
  const void *pNext;
  uint32_t flags;
};
#endif

#if ZE_HEADER_MINOR < 9
#define ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME                              \
  "ZE_experimental_immediate_command_list_append"
ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t List,
                                     ze_bool_t *IsImmediate);
ze_result_t zeCommandListImmediateAppendCommandListsExp(
    ze_command_list_handle_t Immediate, uint32_t NumLists,
    ze_command_list_handle_t *Lists, ze_event_handle_t Signal,
    uint32_t NumWaits, ze_event_handle_t *Waits);
#endif

#if ZE_HEADER_MINOR < 10
constexpr auto ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC =
    ze_structure_type_t(0x20021);
constexpr uint32_t ZE_INIT_DRIVER_TYPE_FLAG_GPU = 1 << 0;
struct ze_init_driver_type_desc_t {
  ze_structure_type_t stype;
  const void *pNext;
  uint32_t flags;
};
ze_result_t zeInitDrivers(uint32_t *Count, ze_driver_handle_t *Drivers,
                          ze_init_driver_type_desc_t *Desc);
#endif

#if ZE_HEADER_MINOR < 13
#define ZE_DEVICE_VECTOR_SIZES_EXT_NAME "ZE_extension_device_vector_sizes"
constexpr auto ZE_STRUCTURE_TYPE_DEVICE_VECTOR_WIDTH_PROPERTIES_EXT =
    ze_structure_type_t(0x20029);
struct ze_device_vector_width_properties_ext_t {
  ze_structure_type_t stype;
  void *pNext;
  uint32_t vector_width_size;
  uint32_t preferred_vector_width_char, preferred_vector_width_short,
      preferred_vector_width_int, preferred_vector_width_long,
      preferred_vector_width_float, preferred_vector_width_double,
      preferred_vector_width_half;
  uint32_t native_vector_width_char, native_vector_width_short,
      native_vector_width_int, native_vector_width_long,
      native_vector_width_float, native_vector_width_double,
      native_vector_width_half;
};
ze_result_t zeDeviceGetVectorWidthPropertiesExt(
    ze_device_handle_t Device, uint32_t *Count,
    ze_device_vector_width_properties_ext_t *Properties);
#endif

#if ZE_HEADER_MINOR < 14
constexpr ze_command_queue_flags_t ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT =
    1 << 2;
struct ze_group_size_t {
  uint32_t groupSizeX, groupSizeY, groupSizeZ;
};
ze_result_t zeCommandListAppendLaunchKernelWithArguments(
    ze_command_list_handle_t List, ze_kernel_handle_t Kernel,
    ze_group_count_t Counts, ze_group_size_t Sizes, void **Arguments,
    const void *Next, ze_event_handle_t Signal, uint32_t NumWaits,
    ze_event_handle_t *Waits);

#define ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME                                    \
  "ZE_extension_external_memmap_sysmem"
constexpr auto ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC =
    ze_structure_type_t(0x20037);
struct ze_external_memmap_sysmem_ext_desc_t {
  ze_structure_type_t stype;
  const void *pNext;
  void *pSystemMemory;
  uint64_t size;
};
#endif

#if ZE_HEADER_MINOR < 15
#define ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME                           \
  "ZE_extension_device_usablemem_size_properties"
constexpr auto ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES =
    ze_structure_type_t(0x20041);
struct ze_device_usablemem_size_ext_properties_t {
  ze_structure_type_t stype;
  void *pNext;
  uint64_t currUsableMemSize;
};
#endif

} // extern "C"
// NOLINTEND(readability-identifier-naming)

#endif
