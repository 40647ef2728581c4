//===- Report.cpp - What the runtime says about its devices ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace offload {
namespace {

enum Form { Text, Number, Dimensions, Backend, DeviceType, FPFlags };

struct Query {
  const char *Label;
  const char *JSONKey;
  unsigned Key;
  Form How;
  const char *Unit = "";
};

constexpr Query PlatformQueries[] = {
    {"Platform Name", "platform_name", OL_PLATFORM_INFO_NAME, Text},
    {"Platform Vendor Name", "platform_vendor_name",
     OL_PLATFORM_INFO_VENDOR_NAME, Text},
    {"Platform Version", "platform_version", OL_PLATFORM_INFO_VERSION, Text},
    {"Platform Backend", "platform_backend", OL_PLATFORM_INFO_BACKEND, Backend},
};

constexpr Query DeviceQueries[] = {
    {"Name", "name", OL_DEVICE_INFO_NAME, Text},
    {"Product Name", "product_name", OL_DEVICE_INFO_PRODUCT_NAME, Text},
    {"UID", "uid", OL_DEVICE_INFO_UID, Text},
    {"Type", "type", OL_DEVICE_INFO_TYPE, DeviceType},
    {nullptr, "vendor", OL_DEVICE_INFO_VENDOR, Text},
    {"Driver Version", "driver_version", OL_DEVICE_INFO_DRIVER_VERSION, Text},
    {"Max Work Group Size", "max_work_group_size",
     OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, Number},
    {"Max Work Group Size Per Dimension", "max_work_group_size_per_dimension",
     OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, Dimensions},
    {"Max Work Size", "max_work_size", OL_DEVICE_INFO_MAX_WORK_SIZE, Number},
    {"Max Work Size Per Dimension", "max_work_size_per_dimension",
     OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION, Dimensions},
    {"Vendor ID", "vendor_id", OL_DEVICE_INFO_VENDOR_ID, Number},
    {"Num Compute Units", "num_compute_units", OL_DEVICE_INFO_NUM_COMPUTE_UNITS,
     Number},
    {"Max Clock Frequency", "max_clock_frequency",
     OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, Number, " MHz"},
    {"Memory Clock Rate", "memory_clock_rate", OL_DEVICE_INFO_MEMORY_CLOCK_RATE,
     Number, " MHz"},
    {"Address Bits", "address_bits", OL_DEVICE_INFO_ADDRESS_BITS, Number},
    {"Max Mem Allocation Size", "max_mem_alloc_size",
     OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, Number, " B"},
    {"Global Mem Size", "global_mem_size", OL_DEVICE_INFO_GLOBAL_MEM_SIZE,
     Number, " B"},
    {"Work Group Shared Mem Size", "work_group_local_mem_size",
     OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, Number, " B"},
    {"Single Precision Floating Point Capability", "single_fp_config",
     OL_DEVICE_INFO_SINGLE_FP_CONFIG, FPFlags},
    {"Double Precision Floating Point Capability", "double_fp_config",
     OL_DEVICE_INFO_DOUBLE_FP_CONFIG, FPFlags},
    {"Half Precision Floating Point Capability", "half_fp_config",
     OL_DEVICE_INFO_HALF_FP_CONFIG, FPFlags},
    {"Native Vector Width For Char", "native_vector_width_char",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR, Number},
    {"Native Vector Width For Short", "native_vector_width_short",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT, Number},
    {"Native Vector Width For Int", "native_vector_width_int",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT, Number},
    {"Native Vector Width For Long", "native_vector_width_long",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG, Number},
    {"Native Vector Width For Float", "native_vector_width_float",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT, Number},
    {"Native Vector Width For Double", "native_vector_width_double",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE, Number},
    {"Native Vector Width For Half", "native_vector_width_half",
     OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF, Number},
};

// In the order of their enumerations, or of their bits.
constexpr const char *BackendNames[] = {"UNKNOWN", "CUDA", "AMDGPU",
                                        "LEVEL_ZERO", "HOST"};
constexpr const char *TypeNames[] = {"DEFAULT", "ALL", "GPU", "CPU", "HOST"};
constexpr const char *FPFlagNames[] = {"CORRECTLY_ROUNDED_DIVIDE_SQRT",
                                       "ROUND_TO_NEAREST",
                                       "ROUND_TO_ZERO",
                                       "ROUND_TO_INF",
                                       "INF_NAN",
                                       "DENORM",
                                       "FMA",
                                       "SOFT_FLOAT"};
constexpr const char *ReasonNames[] = {
    "no_library",     "missing_function", "no_driver", "no_device",
    "setup_failed",   "disabled",         "fallback",  "load_failed",
    "no_render_node", "no_access",        "masked"};
constexpr const char *FeatureNames[] = {"spirv_images",
                                        "host_images",
                                        "fp16",
                                        "fp64",
                                        "int64_atomics",
                                        "managed_memory",
                                        "host_registration",
                                        "system_memory",
                                        "dynamic_shared_memory",
                                        "native_handles",
                                        "sub_devices",
                                        "uuid",
                                        "pci_address",
                                        "eu_counts",
                                        "sub_groups",
                                        "free_memory",
                                        "timing",
                                        "peer_access",
                                        "aligned_allocation",
                                        "rectangles",
                                        "memory_hints",
                                        "ipc",
                                        "linking",
                                        "build_options",
                                        "program_binaries",
                                        "specialization_constants",
                                        "function_pointers",
                                        "global_offset",
                                        "cooperative_launch",
                                        "event_callbacks",
                                        "user_events",
                                        "barriers",
                                        "images",
                                        "argument_arrays",
                                        "local_arguments",
                                        "kernel_info"};
static_assert(std::size(FeatureNames) == OLX_FEATURE_KERNEL_INFO + 1);

Fact interpret(const Query &Asked, const std::string &Bytes) {
  auto Make = [&](const Twine &Shown, json::Value Value) {
    return Fact{Asked.Label, Asked.JSONKey, (Shown + Asked.Unit).str(),
                std::move(Value)};
  };
  uint64_t Integer = 0;
  std::memcpy(&Integer, Bytes.data(), std::min(Bytes.size(), sizeof(Integer)));
  switch (Asked.How) {
  case Text:
    return Make(Bytes.c_str(), toJSONText(Bytes.c_str()));
  case Number:
    return Make(Twine(Integer), Integer);
  case Backend:
    return Make(BackendNames[Integer], BackendNames[Integer]);
  case DeviceType:
    return Make(TypeNames[Integer], TypeNames[Integer]);
  case Dimensions: {
    ol_dimensions_t Size;
    std::memcpy(&Size, Bytes.data(), sizeof(Size));
    return Make("{x: " + Twine(Size.x) + ", y: " + Twine(Size.y) +
                    ", z: " + Twine(Size.z) + "}",
                json::Array{Size.x, Size.y, Size.z});
  }
  case FPFlags: {
    std::string Shown;
    json::Array Names;
    for (auto [Bit, Name] : enumerate(FPFlagNames))
      if (Integer >> Bit & 1) {
        Shown += std::string(" ") + Name;
        Names.push_back(Name);
      }
    return Make(Twine(Integer) + " {" + Shown + " }", std::move(Names));
  }
  }
  llvm_unreachable("every form has a case");
}

template <typename Handle, typename Key>
Error ask(Handle Subject, ArrayRef<Query> Queries,
          ol_result_t (*GetSize)(Handle, Key, size_t *),
          ol_result_t (*Get)(Handle, Key, size_t, void *),
          std::vector<Fact> &Facts) {
  for (const Query &Asked : Queries) {
    size_t Size = 0;
    if (Error Err = toError(GetSize(Subject, Key(Asked.Key), &Size)))
      return Err;
    std::string Bytes(Size, '\0');
    if (Error Err = toError(Get(Subject, Key(Asked.Key), Size, Bytes.data())))
      return Err;
    Facts.push_back(interpret(Asked, Bytes));
  }
  return Error::success();
}

template <typename T> bool collect(const T *Item, void *List) {
  static_cast<std::vector<T> *>(List)->push_back(*Item);
  return true;
}

bool collectDevice(ol_device_handle_t Device, void *List) {
  return collect(&Device, List);
}

Error describe(ol_device_handle_t Device, DeviceReport &Out) {
  ol_platform_handle_t Platform = nullptr;
  if (Error Err =
          toError(olGetDeviceInfo(Device, OL_DEVICE_INFO_PLATFORM,
                                  sizeof(ol_platform_handle_t), &Platform)))
    return Err;
  if (Error Err = ask(Platform, PlatformQueries, olGetPlatformInfoSize,
                      olGetPlatformInfo, Out.Facts))
    return Err;
  if (Error Err = ask(Device, DeviceQueries, olGetDeviceInfoSize,
                      olGetDeviceInfo, Out.Facts))
    return Err;
  Out.Handle = Device;
  for (const Fact &Known : Out.Facts)
    if (StringRef(Known.JSONKey) == "product_name")
      Out.Title = Known.Text;
    else if (StringRef(Known.JSONKey) == "name")
      Out.Name = Known.Text;
  return Error::success();
}

/// Adds the queries of a full report, some of which make a driver start the
/// device.
Error describeFully(ol_device_handle_t Device, DeviceReport &Out) {
  if (Error Err = describe(Device, Out))
    return Err;
  for (auto [Index, Name] : enumerate(FeatureNames))
    if (Error Err = toError(olxGetDeviceFeature(
            Device, olx_feature_t(Index),
            &Out.Features.emplace_back(Name, false).second)))
      return Err;
  // A device that is busy or broken is still worth the rest of its report.
  if (uint64_t Free = 0; !olxGetFreeMemory(Device, &Free))
    Out.FreeMemory = Free;
  std::vector<ol_device_handle_t> Tiles;
  if (Error Err = toError(olxIterateSubDevices(Device, collectDevice, &Tiles)))
    return Err;
  for (ol_device_handle_t Tile : Tiles)
    if (Error Err = describeFully(Tile, Out.SubDevices.emplace_back()))
      return Err;
  return toError(
      olxIterateInfoTree(Device, collect<olx_info_node_t>, &Out.Tree));
}

} // namespace

Error toError(ol_result_t Result) {
  return Result ? createStringError(Twine(Result->Details)) : Error::success();
}

json::Value toJSONText(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

void printReasons(json::OStream &JSON, ArrayRef<olx_reason_t> Reasons) {
  JSON.attributeArray("missing_device_reasons", [&] {
    for (const olx_reason_t &Reason : Reasons)
      JSON.object([&] {
        JSON.attribute("backend", BackendNames[Reason.Backend]);
        JSON.attribute("kind", ReasonNames[Reason.Kind]);
        JSON.attribute("text", toJSONText(Reason.Text));
        JSON.attribute("cause", toJSONText(Reason.Cause));
        JSON.attribute("remedy", toJSONText(Reason.Remedy));
        JSON.attribute("fault", Reason.IsFault);
      });
  });
}

Expected<Report> Report::gather(bool Fully) {
  Report Result;
  std::vector<ol_device_handle_t> Handles;
  if (Error Err = toError(olIterateDevices(collectDevice, &Handles)))
    return Err;
  for (ol_device_handle_t Device : Handles)
    if (Error Err = (Fully ? describeFully
                           : describe)(Device, Result.Devices.emplace_back()))
      return Err;
  if (Error Err = toError(olxIterateMissingDeviceReasons(collect<olx_reason_t>,
                                                         &Result.Reasons)))
    return Err;
  return Result;
}

} // namespace offload
