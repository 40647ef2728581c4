//===- HostPlugin.cpp - The host as a device ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostPlugin.h"

#include "DeviceMemory.h"
#include "HostProgram.h"
#include "Transfer.h"
#include "support/SystemMemory.h"

#include "llvm/Config/llvm-config.h"

#include <cstring>
#include <unistd.h>

namespace offload {
namespace {

/// Does the work of each command during the call.
class HostStream final : public StreamTy {
public:
  Error launch(GenericKernelTy &Kernel, const Launch &What) override {
    auto &Own = static_cast<HostKernel &>(Kernel);
    if (What.Values)
      Own.call(What.pack());
    else
      Own.call(What.Packed);
    return Error::success();
  }
  Error copy(void *To, const void *From, size_t Size) override {
    std::memcpy(To, From, Size);
    return Error::success();
  }
  Error fill(void *To, StringRef Pattern, size_t Size) override {
    repeatPattern(static_cast<char *>(To), Pattern, Size);
    return Error::success();
  }
};

Expected<MemoryLease> allocateBlock(size_t Size) {
  void *Ptr = nullptr;
  if (Size > getTotalSystemMemory() ||
      posix_memalign(&Ptr, MemoryPool::BlockAlignment, Size) != 0)
    return makeError(OL_ERRC_OUT_OF_RESOURCES, "out of host memory");
  return MemoryLease(Ptr, std::free);
}

class HostMemory final : public DeviceMemoryTy {
public:
  // The pools keep no large blocks, because the C library does that.
  HostMemory(GenericDeviceTy &Device, MemoryManager &Manager)
      : DeviceMemoryTy(Device, Manager),
        Pools{
            {Device, Manager, OL_ALLOC_TYPE_HOST, Options, allocateBlock},
            {Device, Manager, OL_ALLOC_TYPE_DEVICE, Options, allocateBlock},
            {Device, Manager, OL_ALLOC_TYPE_MANAGED, Options, allocateBlock}} {}

  Expected<MemoryPool &> getPool(ol_alloc_type_t Kind) override {
    return Pools[Kind];
  }
  MemoryPool &getStagingPool() override { return Pools[OL_ALLOC_TYPE_HOST]; }
  size_t getFillPatternLimit() const override { return SIZE_MAX; }
  /// Host kernels can reach all host memory without pinning.
  Expected<MemoryLease> pin(void *, size_t) override { return nullptr; }

private:
  static constexpr PoolOptions Options{.FreeWaitsForKernels = false};
  ManagedPool Pools[OL_ALLOC_TYPE_LAST];
};

class HostDevice final : public GenericDeviceTy {
public:
  HostDevice(RuntimeServices &Services, MemoryManager &Manager);

  ol_device_type_t getType() const override { return OL_DEVICE_TYPE_HOST; }
  bool hasFeature(olx_feature_t Feature) const override {
    return llvm::is_contained(
        {OLX_FEATURE_HOST_IMAGES, OLX_FEATURE_FUNCTION_POINTERS,
         OLX_FEATURE_FP64, OLX_FEATURE_INT64_ATOMICS,
         OLX_FEATURE_MANAGED_MEMORY, OLX_FEATURE_HOST_REGISTRATION,
         OLX_FEATURE_SYSTEM_MEMORY, OLX_FEATURE_FREE_MEMORY,
         OLX_FEATURE_ALIGNED_ALLOCATION, OLX_FEATURE_TIMING,
         OLX_FEATURE_RECTANGLES, OLX_FEATURE_EVENT_CALLBACKS,
         OLX_FEATURE_USER_EVENTS, OLX_FEATURE_BARRIERS,
         OLX_FEATURE_ARGUMENT_ARRAYS, OLX_FEATURE_KERNEL_INFO},
        Feature);
  }

  bool canAccess(GenericDeviceTy &Other, bool) override {
    return Other.isHost();
  }
  Expected<olx_peer_access_t> getPeerAccess(GenericDeviceTy &Peer) override {
    return Peer.isHost() ? OLX_PEER_ACCESS_ATOMIC : OLX_PEER_ACCESS_NONE;
  }
  /// The host's only peer is the host itself.
  Error enablePeerAccess(GenericDeviceTy &) override {
    return Error::success();
  }
  Expected<uint64_t> getFreeMemory() override { return readAvailableMemory(); }

private:
  Expected<std::unique_ptr<StreamTy>> createStream(bool) override {
    return std::make_unique<HostStream>();
  }
  Error checkBinary(const Binary &Image) override {
    return HostProgram::check(*this, Image);
  }
  Expected<std::shared_ptr<GenericProgramTy>>
  loadBinary(const Binary &Image, const ProgramOptions &Options) override {
    if (!Options.Kernels.empty())
      return makeError(
          OL_ERRC_UNSUPPORTED,
          "host images are built already, and take no options for kernels");
    return HostProgram::load(*this, Image);
  }

  ClockTy Clock;
  HostMemory Memory;
  DeviceQueues Queues;
};

// The names and limits are those of LLVM's host device, as programs use them to
// recognise the device. A launch is one call on one thread; clock rates are not
// known.
HostDevice::HostDevice(RuntimeServices &Services, MemoryManager &Manager)
    : GenericDeviceTy(Manager.getMap()), Memory(*this, Manager),
      Queues(*this, Services) {
  // Every device can reach host memory.
  addMemoryUsers(AllDevices);
  Parts = {&Queues, &Memory, &Clock};
  constexpr uint32_t Max = UINT32_MAX;
  constexpr uint32_t IEEE = (OL_DEVICE_FP_CAPABILITY_FLAG_FMA << 1) - 1;
  Limits = {1, {1, 1, 1}, {Max, Max, Max}, 0};

  Facts.MaxGroups = Limits.GroupsPerDimension;
  Facts.CacheSize = std::max(
      {0L, sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE)});
  Facts.MaxArgumentBytes = HostKernel::MaxSlots * sizeof(uint64_t);
  Facts.TimerResolution = 1;
  Facts.IsIntegrated = Facts.HasConcurrentManagedAccess = true;
  Facts.HasHostAtomics = Facts.HasManagedAtomics = true;

  using std::string;
  Info.add("Device Name", string("Virtual Host Device"), OL_DEVICE_INFO_NAME);
  Info.add("Product Name", string("Virtual Host Device"),
           OL_DEVICE_INFO_PRODUCT_NAME);
  Info.add("Device Type", string("HOST"));
  Info.add("Device UID", string("HOST"), OL_DEVICE_INFO_UID);
  Info.add("Vendor", string("Liboffload"), OL_DEVICE_INFO_VENDOR);
  Info.add("Vendor ID", 0, OL_DEVICE_INFO_VENDOR_ID);
  Info.add("Driver Version", string(LLVM_VERSION_STRING),
           OL_DEVICE_INFO_DRIVER_VERSION);
  Info.add("Number of compute units", 1, OL_DEVICE_INFO_NUM_COMPUTE_UNITS);
  addLimitsToInfo();
  Info.add("Global memory size (bytes)", getTotalSystemMemory(),
           OL_DEVICE_INFO_GLOBAL_MEM_SIZE);
  Info.add("Max Memory Allocation Size (bytes)", getTotalSystemMemory(),
           OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  Info.add("Max clock frequency (MHz)", 0, OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY);
  Info.add("Max memory clock frequency (MHz)", 0,
           OL_DEVICE_INFO_MEMORY_CLOCK_RATE);
  Info.add("Memory Address Size", 64, OL_DEVICE_INFO_ADDRESS_BITS, "bits");
  Info.add("Double FP Capabilities", IEEE, OL_DEVICE_INFO_DOUBLE_FP_CONFIG);
  Info.add("Half FP Capabilities", 0, OL_DEVICE_INFO_HALF_FP_CONFIG);
  Info.add("Single FP Capabilities", IEEE, OL_DEVICE_INFO_SINGLE_FP_CONFIG);
  Info.addVectorWidths({1, 1, 1, 1, 1, 1, 0});
}

class HostPlugin final : public GenericPluginTy {
public:
  HostPlugin(RuntimeServices &Services, MemoryManager &Memory)
      : GenericPluginTy(
            {OL_PLATFORM_BACKEND_HOST, "Host", "Unknown platform vendor"}),
        Services(Services), Memory(Memory) {}

  void discover() override {
    Devices.push_back(std::make_unique<HostDevice>(Services, Memory));
  }

private:
  RuntimeServices &Services;
  MemoryManager &Memory;
};

} // namespace

Expected<std::unique_ptr<GenericPluginTy>>
createHostPlugin(RuntimeServices &Services, MemoryManager &Memory) {
  return std::make_unique<HostPlugin>(Services, Memory);
}

} // namespace offload
