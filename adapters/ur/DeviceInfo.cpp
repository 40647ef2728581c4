//===- DeviceInfo.cpp - What a device says about itself -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Device.h"
#include "Entry.h"
#include "Memory.h"

#include "llvm/Support/Format.h"

#include <cmath>

namespace adapter {
namespace {

/// Answers that liboffload has in the same form.
constexpr struct {
  ur_device_info_t Key;
  ol_device_info_t Source;
} ForwardedKeys[] = {
#define SAME(Name) {UR_DEVICE_INFO_##Name, OL_DEVICE_INFO_##Name}
#define WIDTH(Type)                                                            \
  SAME(NATIVE_VECTOR_WIDTH_##Type), {                                          \
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_##Type,                              \
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_##Type                              \
  }
    SAME(NAME),
    SAME(VENDOR),
    SAME(VENDOR_ID),
    SAME(DRIVER_VERSION),
    SAME(NUM_COMPUTE_UNITS),
    SAME(MAX_CLOCK_FREQUENCY),
    SAME(MEMORY_CLOCK_RATE),
    SAME(ADDRESS_BITS),
    SAME(MAX_MEM_ALLOC_SIZE),
    SAME(GLOBAL_MEM_SIZE),
    SAME(SINGLE_FP_CONFIG),
    SAME(DOUBLE_FP_CONFIG),
    SAME(HALF_FP_CONFIG),
    WIDTH(CHAR),
    WIDTH(SHORT),
    WIDTH(INT),
    WIDTH(LONG),
    WIDTH(FLOAT),
    WIDTH(DOUBLE),
    WIDTH(HALF),
#undef WIDTH
#undef SAME
    {UR_DEVICE_INFO_VERSION, OL_DEVICE_INFO_DRIVER_VERSION},
    {UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION, OL_DEVICE_INFO_DRIVER_VERSION},
    {UR_DEVICE_INFO_MAX_COMPUTE_UNITS, OL_DEVICE_INFO_NUM_COMPUTE_UNITS},
    {UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE,
     OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE}};

constexpr std::pair<ur_device_info_t, olx_feature_t> FeatureKeys[] = {
    {UR_DEVICE_INFO_IMAGE_SUPPORT, OLX_FEATURE_IMAGES},
    {UR_DEVICE_INFO_ATOMIC_64, OLX_FEATURE_INT64_ATOMICS},
    {UR_DEVICE_INFO_COMPILER_AVAILABLE, OLX_FEATURE_SPIRV_IMAGES},
    {UR_DEVICE_INFO_LINKER_AVAILABLE, OLX_FEATURE_LINKING},
    {UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS,
     OLX_FEATURE_SPECIALIZATION_CONSTANTS},
    {UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP, OLX_FEATURE_TIMING},
    {UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP,
     OLX_FEATURE_NATIVE_HANDLES}};

/// Optional queries. If the device reports zero, the query is unsupported.
constexpr std::pair<ur_device_info_t, uint32_t olx_device_properties_t::*>
    OptionalKeys[] = {
        {UR_DEVICE_INFO_DEVICE_ID, &olx_device_properties_t::ModelID},
        {UR_DEVICE_INFO_IP_VERSION, &olx_device_properties_t::IPVersion},
        {UR_DEVICE_INFO_MEMORY_BUS_WIDTH,
         &olx_device_properties_t::MemoryBusWidth},
        {UR_DEVICE_INFO_GPU_EU_COUNT, &olx_device_properties_t::NumEUs},
        {UR_DEVICE_INFO_GPU_EU_SIMD_WIDTH, &olx_device_properties_t::SIMDWidth},
        {UR_DEVICE_INFO_GPU_EU_SLICES, &olx_device_properties_t::NumSlices},
        {UR_DEVICE_INFO_GPU_SUBSLICES_PER_SLICE,
         &olx_device_properties_t::SubslicesPerSlice},
        {UR_DEVICE_INFO_GPU_EU_COUNT_PER_SUBSLICE,
         &olx_device_properties_t::EUsPerSubslice},
        {UR_DEVICE_INFO_GPU_HW_THREADS_PER_EU,
         &olx_device_properties_t::ThreadsPerEU}};

constexpr ur_device_info_t TrueKeys[] = {
    UR_DEVICE_INFO_AVAILABLE,
    UR_DEVICE_INFO_ENDIAN_LITTLE,
    UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC,
    UR_DEVICE_INFO_BUILD_ON_SUBDEVICE,
    UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT,
    UR_DEVICE_INFO_USM_POOL_SUPPORT,
    UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP,
    UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP,
    UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP};

constexpr ur_device_info_t FalseKeys[] = {
    UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
    UR_DEVICE_INFO_IMAGE_SRGB,
    UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS,
    UR_DEVICE_INFO_ASYNC_BARRIER,
    UR_DEVICE_INFO_MEM_CHANNEL_SUPPORT,
    UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT,
    UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT,
    UR_DEVICE_INFO_USE_NATIVE_ASSERT,
    UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE,
    UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP,
    UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP,
    UR_DEVICE_INFO_COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP,
    UR_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT_EXP,
    UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP,
    UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP,
    UR_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP,
    UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP,
    UR_DEVICE_INFO_EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP,
    UR_DEVICE_INFO_EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP,
    UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP,
    UR_DEVICE_INFO_LOW_POWER_EVENTS_SUPPORT_EXP,
    UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP};

Error forwardQuery(Device &Self, ol_device_info_t Key, Reply Answer) {
  size_t Size = 0;
  if (Error Err = check(olGetDeviceInfoSize(Self.Offload, Key, &Size)))
    return Err;
  std::string Bytes(Size, 0);
  if (Error Err = check(olGetDeviceInfo(Self.Offload, Key, Size, Bytes.data())))
    return Err;
  return Answer.bytes(Bytes.data(), Size);
}

std::string getExtensions(Device &Self) {
  static constexpr std::pair<olx_feature_t, const char *> Rows[] = {
      {OLX_FEATURE_SUB_GROUPS, "cl_khr_subgroups cl_intel_subgroups "
                               "cl_intel_required_subgroup_size"},
      {OLX_FEATURE_FP16, "cl_khr_fp16"},
      {OLX_FEATURE_FP64, "cl_khr_fp64"},
      {OLX_FEATURE_INT64_ATOMICS,
       "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"},
      {OLX_FEATURE_IMAGES, "cl_khr_3d_image_writes"}};
  std::string Text = "cl_khr_il_program";
  for (auto [Feature, Names] : Rows)
    if (Self.supports(Feature))
      (Text += ' ') += Names;
  return Text;
}

ur_device_usm_access_capability_flags_t getAccess(bool Any, bool Concurrent,
                                                  bool SharedAtomics) {
  ur_device_usm_access_capability_flags_t Flags =
      UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS |
      UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
  if (Concurrent)
    Flags |= UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;
  if (SharedAtomics)
    Flags |= UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
  return Any ? Flags : 0;
}

/// A device without images has limits of zero.
Error queryImageLimit(Device &Self, ur_device_info_t Key, Reply Answer) {
  olx_image_limits_t Limits{sizeof(Limits)};
  if (Self.supports(OLX_FEATURE_IMAGES))
    if (Error Err = check(olxGetImageLimits(Self.Offload, &Limits)))
      return Err;
  switch (Key) {
  case UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS:
    return Answer(Limits.MaxReadImages);
  case UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS:
    return Answer(Limits.MaxWriteImages);
  case UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS:
    return Answer(std::min(Limits.MaxReadImages, Limits.MaxWriteImages));
  case UR_DEVICE_INFO_MAX_SAMPLERS:
    return Answer(Limits.MaxSamplers);
  case UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE:
    return Answer(size_t(Limits.MaxSize1D));
  case UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH:
  case UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT:
    return Answer(size_t(Limits.MaxSize2D));
  case UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH:
  case UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT:
  case UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH:
    return Answer(size_t(Limits.MaxSize3D));
  case UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE:
    return Answer(size_t(0));
  default:
    return makeUnknownKeyError(Key);
  }
}

Error queryTopology(Device &Self, ur_device_info_t Key, Reply Answer) {
  bool HasTiles = !Self.Children.empty();
  switch (Key) {
  case UR_DEVICE_INFO_PLATFORM:
    return Answer(&Self.getPlatform());
  case UR_DEVICE_INFO_PARENT_DEVICE:
    return Answer(Self.Parent);
  case UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES:
    return Answer(uint32_t(Self.Children.size()));
  case UR_DEVICE_INFO_SUPPORTED_PARTITIONS:
    return HasTiles ? Answer(UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
                    : Answer.bytes(nullptr, 0);
  case UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN:
    return Answer(uint32_t(
        HasTiles ? UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA |
                       UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE
                 : 0));
  case UR_DEVICE_INFO_PARTITION_TYPE:
    return Self.Parent
               ? Answer(ur_device_partition_property_t{
                     UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                     {.affinity_domain = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NUMA}})
               : Answer.bytes(nullptr, 0);
  // There are no component devices: a card is either listed with its
  // sub-devices, or only its tiles are known.
  case UR_DEVICE_INFO_COMPONENT_DEVICES:
    return Answer.bytes(nullptr, 0);
  case UR_DEVICE_INFO_COMPOSITE_DEVICE:
    return Answer(nullptr);
  default:
    return queryImageLimit(Self, Key, Answer);
  }
}

Error queryMemoryFacts(Device &Self, ur_device_info_t Key, Reply Answer) {
  const olx_device_properties_t &Facts = Self.Properties;
  switch (Key) {
  case UR_DEVICE_INFO_GLOBAL_MEM_FREE: {
    uint64_t Bytes = 0;
    if (!Self.supports(OLX_FEATURE_FREE_MEMORY))
      return makeUnknownKeyError(Key);
    if (Error Err = check(olxGetFreeMemory(Self.Offload, &Bytes)))
      return Err;
    return Answer(Bytes);
  }
  case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:
    return Answer(uint32_t(SubBufferAlignment * CHAR_BIT));
  case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
    return Answer(Facts.CacheSize ? UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE
                                  : UR_DEVICE_MEM_CACHE_TYPE_NONE);
  // Level Zero does not report this. Intel's GPUs and CPUs have 64 bytes.
  case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
    return Answer(uint32_t(64));
  case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
    return Answer(Facts.CacheSize);
  // Constant buffers are pointers like any other.
  case UR_DEVICE_INFO_MAX_CONSTANT_ARGS:
    return Answer(uint32_t(Facts.MaxArgumentBytes / sizeof(void *)));
  case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
    return Answer(Self.Type == UR_DEVICE_TYPE_GPU
                      ? UR_DEVICE_LOCAL_MEM_TYPE_LOCAL
                      : UR_DEVICE_LOCAL_MEM_TYPE_GLOBAL);
  case UR_DEVICE_INFO_LOCAL_MEM_SIZE:
    return Answer(Facts.LocalMemory);
  case UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
    return Answer(Facts.HasECC);
  case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
    return Answer(Facts.IsIntegrated);
  case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
    return Answer(getAccess(true, false, false));
  case UR_DEVICE_INFO_USM_HOST_SUPPORT:
    return Answer(getAccess(true, Facts.HasHostAtomics, Facts.HasHostAtomics));
  case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
    return Answer(getAccess(Self.supports(OLX_FEATURE_MANAGED_MEMORY),
                            Facts.HasConcurrentManagedAccess,
                            Facts.HasManagedAtomics));
  case UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT:
    return Answer(getAccess(false, false, false));
  case UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
    return Answer(
        getAccess(Self.supports(OLX_FEATURE_SYSTEM_MEMORY), false, false));
  case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
  case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
    return Answer(uint32_t(UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED |
                           UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |
                           UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE |
                           UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL |
                           UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST));
  case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
  case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
    return Answer(uint32_t(UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM |
                           UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |
                           UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP |
                           UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE |
                           (Facts.HasHostAtomics || Facts.HasManagedAtomics
                                ? UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM
                                : 0)));
  default:
    return queryTopology(Self, Key, Answer);
  }
}

Error queryExecution(Device &Self, ur_device_info_t Key, Reply Answer) {
  const olx_device_properties_t &Facts = Self.Properties;
  ArrayRef SubGroupSizes(Facts.SubGroupSizes, Facts.NumSubGroupSizes);
  switch (Key) {
  case UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS:
    return Answer(uint32_t(3));
  case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
    return Answer(widen(Self.MaxGroupSize));
  case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D:
    return Answer(widen(Facts.MaxGroups));
  case UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
  case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS: {
    uint32_t Items = 0;
    if (Error Err = query(Items, olGetDeviceInfo, Self.Offload,
                          OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE))
      return Err;
    if (Key == UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE)
      return Answer(size_t(Items));
    return Answer(
        SubGroupSizes.empty() ? 0 : Items / *llvm::min_element(SubGroupSizes));
  }
  case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
    return Answer.list(SubGroupSizes);
  case UR_DEVICE_INFO_MAX_PARAMETER_SIZE:
    return Answer(size_t(Facts.MaxArgumentBytes));
  case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:
    return Answer(size_t(Facts.PrintfBufferSize));
  case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:
    return Answer(size_t(std::ceil(Facts.TimerResolution)));
  case UR_DEVICE_INFO_QUEUE_PROPERTIES:
  case UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES:
    return Answer(uint32_t(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                           (Self.supports(OLX_FEATURE_TIMING)
                                ? UR_QUEUE_FLAG_PROFILING_ENABLE
                                : 0)));
  case UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES:
    return Answer(uint32_t(1));
  case UR_DEVICE_INFO_EXECUTION_CAPABILITIES:
    return Answer(UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL);
  case UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES:
    return Answer(uint32_t(UR_KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY |
                           (Self.supports(OLX_FEATURE_COOPERATIVE_LAUNCH)
                                ? UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE
                                : 0)));
  case UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES:
  case UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP:
  case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
    return Answer(uint32_t(0));
  case UR_DEVICE_INFO_ESIMD_SUPPORT:
    return Answer(Self.isIntelGPU());
  case UR_DEVICE_INFO_BUILT_IN_KERNELS:
    return Answer.text("");
  case UR_DEVICE_INFO_IL_VERSION:
    return Answer.text("SPIR-V_" + Twine(Facts.SPIRVVersion >> 16) + "." +
                       Twine(Facts.SPIRVVersion & 0xffff));
  default:
    return queryMemoryFacts(Self, Key, Answer);
  }
}

Error queryDevice(Device &Self, ur_device_info_t Key, Reply Answer) {
  const olx_device_properties_t &Facts = Self.Properties;
  for (auto [Known, Source] : ForwardedKeys)
    if (Key == Known)
      return forwardQuery(Self, Source, Answer);
  for (auto [Known, Feature] : FeatureKeys)
    if (Key == Known)
      return Answer(Self.supports(Feature));
  for (auto [Known, Field] : OptionalKeys)
    if (Key == Known && Facts.*Field)
      return Answer(Facts.*Field);
  if (llvm::is_contained(TrueKeys, Key))
    return Answer(true);
  if (llvm::is_contained(FalseKeys, Key))
    return Answer(false);

  switch (Key) {
  case UR_DEVICE_INFO_TYPE:
    return Answer(Self.Type);
  case UR_DEVICE_INFO_REFERENCE_COUNT:
    return Answer(uint32_t(1));
  case UR_DEVICE_INFO_PROFILE:
    return Answer.text("FULL_PROFILE");
  case UR_DEVICE_INFO_EXTENSIONS:
    return Answer.text(getExtensions(Self));
  case UR_DEVICE_INFO_UUID:
    return Self.supports(OLX_FEATURE_UUID) ? Answer(Facts.UUID)
                                           : makeUnknownKeyError(Key);
  case UR_DEVICE_INFO_PCI_ADDRESS: {
    if (!Self.supports(OLX_FEATURE_PCI_ADDRESS))
      return makeUnknownKeyError(Key);
    std::string Text;
    llvm::raw_string_ostream(Text)
        << llvm::format("%04x:%02x:%02x.%x", Facts.PCIDomain, Facts.PCIBus,
                        Facts.PCIDevice, Facts.PCIFunction);
    return Answer.text(Text);
  }
  default:
    return queryExecution(Self, Key, Answer);
  }
}

} // namespace

UR_ENTRY(urDeviceGetInfo, queryDevice)

} // namespace adapter
