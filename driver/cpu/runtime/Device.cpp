//===- Device.cpp - The host's CPUs as one device -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Executor.h"
#include "Launcher.h"
#include "Module.h"
#include "Sharing.h"
#include "Stream.h"
#include "ThreadPool.h"
#include "support/Settings.h"
#include "support/SystemMemory.h"

#include "llvm/Support/MD5.h"

#include <fstream>

using namespace llvm;
using namespace zep::backend;

namespace zep::cpu {
namespace {

/// Returns a field of the first processor in /proc/cpuinfo. The other
/// processors are not read, because Linux is slow to produce each entry.
std::string readProcessorField(StringRef Key) {
  std::ifstream File("/proc/cpuinfo");
  for (std::string Line; std::getline(File, Line) && !Line.empty();)
    if (auto [Name, Value] = StringRef(Line).split(':'); Name.trim() == Key)
      return Value.trim().str();
  return "";
}

uint32_t readClockMHz() {
  uint32_t KHz = 0;
  if (std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >>
      KHz)
    return KHz / 1000;
  // A virtual machine has no cpufreq.
  return std::strtoul(readProcessorField("cpu MHz").c_str(), nullptr, 10);
}

uint32_t vectorBytes() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f"))
    return 64;
  if (__builtin_cpu_supports("avx"))
    return 32;
#endif
  return 16;
}

DeviceFacts describeHost(unsigned Cores) {
  DeviceFacts Facts;
  Facts.Name = readProcessorField("model name");
  if (Facts.Name.empty())
    Facts.Name = "CPU";
  std::string Vendor = readProcessorField("vendor_id");
  Facts.VendorId = Vendor == "GenuineIntel"   ? 0x8086
                   : Vendor == "AuthenticAMD" ? 0x1022
                                              : 0;
  Facts.UUID = MD5::hash({reinterpret_cast<const uint8_t *>(Facts.Name.data()),
                          Facts.Name.size()});
  Facts.ClockMHz = readClockMHz();
  Facts.Cores = Cores;
  Facts.VectorBytes = vectorBytes();
  Facts.SIMDWidth = Facts.VectorBytes / 4;

  Facts.MaxGroupSize = MaxGroupSize;
  Facts.MaxGroupDims.fill(MaxGroupSize);
  Facts.MaxGroupCount.fill(UINT32_MAX);
  Facts.LocalMemorySize = 256 << 10;
  Facts.SubgroupSizes.assign(SubgroupSizes.begin(), SubgroupSizes.end());
  Facts.MaxArgumentsSize = MaxArgumentsSize;
  Facts.PrintfBufferSize = PrintfBufferSize;

  Facts.UsesHostMemory = true;
  Facts.HasImages = true;
  Facts.MemoryName = "System memory";
  Facts.MemorySize = sysconf(_SC_PHYS_PAGES) * PageSize;
  Facts.CacheSize = std::max(
      {0L, sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE)});
  return Facts;
}

/// Device memory gets pages of its own, because it may later be shared with
/// another process.
size_t alignFor(MemoryKind Kind, size_t Alignment) {
  return Kind == MemoryKind::Device ? std::max(Alignment, PageSize) : Alignment;
}

class Device final : public backend::Device {
public:
  explicit Device(uint64_t ExtraStack) : ExtraStack(ExtraStack) {}

  const DeviceFacts &facts() const override { return Facts; }
  bool canAccess(backend::Device &Peer) override {
    return Peer.facts().UsesHostMemory;
  }

  Expected<void *> allocate(MemoryKind Kind, size_t Size,
                            size_t Alignment) override {
    // Linux may grant more than it has, and kill the process that uses it.
    if (Size <= Facts.MemorySize)
      if (void *Start = allocateMemory(Size, alignFor(Kind, Alignment)))
        return Start;
    return makeError(Kind == MemoryKind::Host
                         ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                         : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                     "cannot allocate " + Twine(Size) + " bytes of the " +
                         Twine(Facts.MemorySize) + " that the system has");
  }
  Error release(MemoryKind Kind, void *Start, size_t Size,
                size_t Alignment) override {
    releaseMemory(Start, Size, alignFor(Kind, Alignment));
    return Error::success();
  }

  Expected<uint64_t> freeMemory() override {
    return offload::readAvailableMemory();
  }

  Error share(void *Start, size_t Size, int File) override {
    return moveToFile(Start, Size, File);
  }
  Expected<MutableArrayRef<uint8_t>> openShared(int File) override {
    return mapFile(File);
  }
  Error closeShared(MutableArrayRef<uint8_t> Memory) override {
    unmapFile(Memory);
    return Error::success();
  }

  // Kernels reach all of the process's memory as it is.
  Error registerHostMemory(void *, size_t) override { return Error::success(); }
  Error unregisterHostMemory(void *) override { return Error::success(); }

  std::string codeTarget() const override { return describeTarget(); }
  Expected<std::string> generate(const compiler::Program &Source,
                                 std::string &Log) override {
    return generateObject(Source, Log);
  }
  Expected<std::unique_ptr<backend::Module>>
  load(const compiler::ProgramInfo &Info, StringRef Code,
       std::string &Log) override {
    return loadModule(Info, Code, Pool.cores(), Log);
  }
  Expected<std::unique_ptr<backend::Stream>> createStream() override {
    return cpu::createStream(Pool, ExtraStack);
  }
  Expected<std::unique_ptr<backend::Marker>> createMarker(bool Timed) override {
    return cpu::createMarker(Timed);
  }
  bool isInKernel() const override { return isRunningGroups(); }
  Expected<uint64_t> now() override { return readClock(); }

private:
  ThreadPool Pool;
  const DeviceFacts Facts = describeHost(Pool.cores());
  const uint64_t ExtraStack;
};

} // namespace
} // namespace zep::cpu

Expected<DeviceList> zep::backend::openCPUDevices(const KernelChecks &Checks) {
  Expected<uint64_t> Stack = offload::setting::CpuStackSize.read();
  if (!Stack)
    return Stack.takeError();
  cpu::ActiveChecks = Checks;
  DeviceList Devices;
  Devices.push_back(std::make_unique<cpu::Device>(*Stack));
  return Devices;
}
