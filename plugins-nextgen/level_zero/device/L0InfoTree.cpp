//===- L0InfoTree.cpp - A device's info tree ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Device.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace offload {

static std::string formatUUID(const ze_device_uuid_t &UUID) {
  std::string Text = toHex(UUID.id, /*LowerCase=*/true);
  for (size_t At : {20, 16, 12, 8})
    Text.insert(At, "-");
  return Text;
}

static uint32_t toOffloadFlags(ze_device_fp_flags_t Flags) {
  static constexpr std::pair<ze_device_fp_flags_t, uint32_t> Rows[] = {
      {ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
       OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT},
      {ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST,
       OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST},
      {ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO,
       OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO},
      {ZE_DEVICE_FP_FLAG_ROUND_TO_INF,
       OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF},
      {ZE_DEVICE_FP_FLAG_INF_NAN, OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN},
      {ZE_DEVICE_FP_FLAG_DENORM, OL_DEVICE_FP_CAPABILITY_FLAG_DENORM},
      {ZE_DEVICE_FP_FLAG_FMA, OL_DEVICE_FP_CAPABILITY_FLAG_FMA},
      {ZE_DEVICE_FP_FLAG_SOFT_FLOAT, OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT}};
  uint32_t Result = 0;
  for (auto [Theirs, Ours] : Rows)
    if (Flags & Theirs)
      Result |= Ours;
  return Result;
}

void L0Device::describeArithmetic() {
  auto AddType = [&](const std::string &Type, bool Supported,
                     ze_device_fp_flags_t Flags, ol_device_info_t Key) {
    Info.add(Type + " FP Support", Supported);
    Info.add(Type + " FP Capabilities", Supported ? toOffloadFlags(Flags) : 0,
             Key);
  };
  const ze_device_module_properties_t &Module = Properties.Module;
  bool Double = supports(OLX_FEATURE_FP64), Half = supports(OLX_FEATURE_FP16);
  AddType("Double", Double, Module.fp64flags, OL_DEVICE_INFO_DOUBLE_FP_CONFIG);
  AddType("Half", Half, Module.fp16flags, OL_DEVICE_INFO_HALF_FP_CONFIG);
  AddType("Single", true, Module.fp32flags, OL_DEVICE_INFO_SINGLE_FP_CONFIG);
  Info.add("Cooperative launch support",
           supports(OLX_FEATURE_COOPERATIVE_LAUNCH));

  // If the driver reports no vector width, a work item is taken to be scalar.
  const ze_device_vector_width_properties_ext_t &V = Properties.Vectors;
  auto Width = [](uint32_t Told) { return std::max(Told, 1U); };
  Info.addVectorWidths(
      {Width(V.native_vector_width_char), Width(V.native_vector_width_short),
       Width(V.native_vector_width_int), Width(V.native_vector_width_long),
       Width(V.native_vector_width_float),
       Double ? Width(V.native_vector_width_double) : 0,
       Half ? Width(V.native_vector_width_half) : 0});
}

void L0Device::describeFacts() {
  if (Properties.PCIAddress)
    Info.add("PCI Address",
             formatv("{0:x-4}:{1:x-2}:{2:x-2}.{3:x-}", Facts.PCIDomain,
                     Facts.PCIBus, Facts.PCIDevice, Facts.PCIFunction)
                 .str());
  if (Properties.Core.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE)
    Info.add("Sub-device ID", Properties.Core.subdeviceId);
  Info.add("Number of sub-devices", Properties.SubDevices.size());
  Info.add("Number of enabled EUs", Facts.NumEUs);
  Info.add(
      "Sub-group sizes",
      formatv("{0}", make_range(Facts.SubGroupSizes,
                                Facts.SubGroupSizes + Facts.NumSubGroupSizes))
          .str());
  Info.add("SPIR-V Version", formatv("{0}.{1}", Facts.SPIRVVersion >> 16,
                                     Facts.SPIRVVersion & 0xffff)
                                 .str());
  Info.add("Memory bus width", Facts.MemoryBusWidth, {}, "bits");
  Info.add("Max kernel arguments size", Facts.MaxArgumentBytes, {}, "bytes");
  Info.add("Printf buffer size", Facts.PrintfBufferSize, {}, "bytes");
  if (Facts.TimerResolution > 0)
    Info.add("Timer frequency", std::llround(1e9 / Facts.TimerResolution), {},
             "Hz");
  Info.add("ECC", Facts.HasECC);
  Info.add("Concurrent managed access", Facts.HasConcurrentManagedAccess);
  Info.add("Atomics on host memory",
           bool(Properties.Access.hostAllocCapabilities &
                ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC));
  Info.add("Concurrent atomics on host memory", Facts.HasHostAtomics);
  Info.add("Concurrent atomics on managed memory", Facts.HasManagedAtomics);
}

// The nodes of LLVM's plugin come first, in its order. Our own follow.
void L0Device::describe() {
  const ze_device_properties_t &Core = Properties.Core;
  Info.add("Device Number", Number);
  Info.add("Device Name", getDeviceName(Core), OL_DEVICE_INFO_NAME);
  Info.add("Product Name", Properties.Architecture.ProductName,
           OL_DEVICE_INFO_PRODUCT_NAME);
  Info.add("Device Type",
           std::string(getType() == OL_DEVICE_TYPE_CPU ? "CPU" : "GPU"));
  Info.add("Vendor", getVendorName(Core.vendorId), OL_DEVICE_INFO_VENDOR);
  Info.add("Vendor ID", Core.vendorId, OL_DEVICE_INFO_VENDOR_ID);
  Info.add("Driver Version", Context->getDriverVersion(),
           OL_DEVICE_INFO_DRIVER_VERSION);
  Info.add("Device PCI ID",
           "0x" + utohexstr(Core.deviceId, /*LowerCase=*/true, /*Width=*/4));
  Info.add("Device UUID", formatUUID(Core.uuid), OL_DEVICE_INFO_UID);
  Info.add("Number of total EUs",
           uint64_t(Core.numSlices) * Core.numSubslicesPerSlice *
               Core.numEUsPerSubslice,
           OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
  Info.add("Number of threads per EU", Core.numThreadsPerEU);
  Info.add("EU SIMD width", Core.physicalEUSimdWidth);
  Info.add("Number of EUs per subslice", Core.numEUsPerSubslice);
  Info.add("Number of subslices per slice", Core.numSubslicesPerSlice);
  Info.add("Number of slices", Core.numSlices);
  addLimitsToInfo();
  Info.add("Global memory size (bytes)", Properties.MemorySize,
           OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
  Info.add("Cache size (bytes)", Properties.CacheSize);
  Info.add("Max Memory Allocation Size (bytes)", Core.maxMemAllocSize,
           OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  Info.add("Max clock frequency (MHz)", Core.coreClockRate,
           OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY);
  Info.add("Max memory clock frequency (MHz)", Properties.MemoryClockRate,
           OL_DEVICE_INFO_MEMORY_CLOCK_RATE);
  Info.add("Memory Address Size", 64, OL_DEVICE_INFO_ADDRESS_BITS, "bits");
  describeArithmetic();

  Info.add("Architecture", Properties.Architecture.TrueName);
  if (Properties.IPVersion)
    Info.Children.back().add("IP Version",
                             formatIPVersion(Properties.IPVersion));
  const ze_device_compute_properties_t &C = Properties.Compute;
  Info.addDimensions("Groups per Dimension", C.maxGroupCountX, C.maxGroupCountY,
                     C.maxGroupCountZ, std::nullopt);
  Info.add("Discrete", Properties.isDiscrete());
  Info.add("Level Zero API Version", Context->getApiVersion());
  describeFacts();
}

} // namespace offload
