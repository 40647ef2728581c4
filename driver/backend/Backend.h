//===- Backend.h - What a back end implements -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A back end offers devices, memory, loaded code, in-order streams, and markers
// in those streams. It knows nothing of Level Zero's lists and events.
//
// Ordering. A stream is only ever told to wait for a marker that has already
// been recorded. The core holds back a command that waits for an event which
// nothing has signalled yet. So all submitted work can finish without help from
// the host, and a back end may block on that work at any time.
//
// Threads. Any thread may make any call, including a thread that has never
// called before. Calls may come from atexit handlers and static destructors,
// and the process may exit with work in flight. So devices are never destroyed,
// and a back end keeps no static object that has a destructor.
//
// Lifetime. The core checks arguments against the limits given here, and never
// passes an empty copy, fill or grid. It does not destroy a stream that has
// work left. A marker may be destroyed at any time, and may outlive its stream.
//
// Faults. When a kernel traps or faults, a wait or query that covers the kernel
// fails with ZE_RESULT_ERROR_DEVICE_LOST. No wait hangs.
//
// printf. A kernel's text has been written to stdout, and flushed, by the time
// a wait or a successful query that covers the kernel returns. That includes a
// wait for another stream that waited for the kernel's stream.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_BACKEND_BACKEND_H
#define ZEP_BACKEND_BACKEND_H

#include "Error.h"
#include "ProgramInfo.h"
#include "support/RectCopy.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace zep::backend {

using offload::RectCopy;
using Dim3 = std::array<uint32_t, 3>;

/// The size of the longest pattern that a fill may have.
constexpr size_t MaxFillPattern = 128;

/// The alignment of a launch's dynamic local memory and of each part of it.
constexpr uint32_t LocalAlignment = 128;

/// The properties and limits of a device.
struct DeviceFacts {
  ze_device_type_t Type = ZE_DEVICE_TYPE_CPU;
  /// The hardware's own name. The core adds a note to it.
  std::string Name;
  uint32_t VendorId = 0, DeviceId = 0;
  /// Must be the same in every run on this machine, and different for each
  /// device.
  std::array<uint8_t, 16> UUID{};
  std::optional<ze_pci_address_ext_t> PCIAddress;
  bool ECC = false;
  uint32_t ClockMHz = 0;

  uint32_t Cores = 1;          ///< CPU cores, or multiprocessors.
  uint32_t UnitsPerCore = 1;   ///< SIMD units.
  uint32_t ThreadsPerUnit = 1; ///< Hardware threads, or warps.
  uint32_t SIMDWidth = 1;      ///< The 32-bit lanes of a hardware thread.
  /// The width of one work item's vector registers, or 0 if it has none.
  uint32_t VectorBytes = 0;

  uint32_t MaxGroupSize = 0;
  Dim3 MaxGroupDims{}, MaxGroupCount{};
  uint32_t LocalMemorySize = 0; ///< Static and dynamic together.
  std::vector<uint32_t> SubgroupSizes;
  uint32_t MaxArgumentsSize = 0;
  uint32_t PrintfBufferSize = 0;

  /// Whether device memory is ordinary memory of the process, which mprotect()
  /// can close.
  bool UsesHostMemory = false;
  /// Whether kernels may take images, which the core keeps in device memory.
  /// This requires UsesHostMemory.
  bool HasImages = false;
  /// Whether kernels can use memory from malloc, although the device has memory
  /// of its own.
  bool ReachesPageableMemory = false;
  std::string MemoryName;
  uint64_t MemorySize = 0;
  uint32_t MemoryClockMHz = 0, MemoryBusWidth = 0;
  uint64_t CacheSize = 0; ///< Of the last-level cache.
};

enum class MemoryKind { Host, Device, Shared };

/// Says where each argument of a kernel lies in a launch's argument block. The
/// arguments are in order, each at its own alignment. The block ends with the
/// last argument.
struct ArgumentLayout {
  explicit ArgumentLayout(const compiler::KernelInfo &Info) {
    for (const compiler::ArgumentInfo &Argument : Info.Arguments) {
      Offsets.push_back(llvm::alignTo(Size, Argument.Alignment));
      Size = Offsets.back() + Argument.Size;
    }
  }

  std::vector<size_t> Offsets;
  size_t Size = 0;
};

/// The properties and limits of a kernel on its device.
struct KernelFacts {
  uint32_t MaxGroupSize = 0;
  uint32_t SubgroupSize = 0;
  /// A multiple of this many items fills the hardware's lanes.
  uint32_t VectorWidth = 0;
  /// The group size that runs best when the grid is large.
  uint32_t PreferredGroupSize = 0;
  uint32_t LocalMemorySize = 0; ///< The kernel's variables, and the back end's.
  uint32_t PrivateMemorySize = 0, SpillMemorySize = 0;
};

/// Code that is ready to launch. It holds no launch state, so any number of
/// threads may launch it at once. Its Module owns it.
class Kernel {
public:
  virtual ~Kernel() = default;
  virtual const KernelFacts &facts() const = 0;

  /// Returns how many groups of \p GroupSize items a cooperative launch may
  /// have.
  virtual Expected<uint32_t>
  maxCooperativeGroups(uint32_t GroupSize, uint32_t DynamicLocalSize) const = 0;
};

/// One run of a kernel.
struct Launch {
  Kernel *Code = nullptr;
  Dim3 GroupCount{}, GroupSize{}, GlobalOffset{};
  /// The block is laid out as ArgumentLayout says, and may have any alignment.
  /// The slot of a Local argument holds, as a uint64_t, its offset from the
  /// start of the dynamic local memory.
  llvm::ArrayRef<uint8_t> Arguments;
  uint32_t DynamicLocalSize = 0;
  /// Whether all groups must run at once, so that they can wait for each other.
  bool IsCooperative = false;
  /// The rate of the clock that kernels read.
  uint32_t ClockMHz = 0;
};

/// What the client expects of a range of shared memory.
enum class Hint {
  Prefetch,
  SetReadMostly,
  ClearReadMostly,
  PreferDevice,
  PreferHost,
  ClearPreference,
};

class Device;

/// A program on one device, with one instance of its variables, which hold
/// their initial values once Device::load returns. Thread-safe. The core does
/// not destroy it while its kernels run.
class Module {
public:
  virtual ~Module() = default;

  /// Returns the kernel that ProgramInfo::Kernels[Index] describes.
  virtual Expected<Kernel &> kernel(size_t Index) = 0;

  /// Returns the device address of a GlobalInfo::Symbol.
  virtual Expected<void *> globalAddress(llvm::StringRef Symbol) = 0;

  /// Returns the pointer through which a kernel of this module can call a
  /// FunctionInfo::Symbol.
  virtual Expected<void *> functionAddress(llvm::StringRef Symbol) = 0;

  /// With UsesHostMemory, returns whole, writable pages that hold every
  /// GlobalInfo's variable. Only kernels and copies may touch those pages,
  /// because a validator may make them inaccessible between commands.
  virtual llvm::MutableArrayRef<uint8_t> variablePages() { return {}; }
};

/// When some commands began and ended, on the clock of Device::now.
struct Span {
  uint64_t Start = 0, End = 0;
};

using TimePoint = std::chrono::steady_clock::time_point;

/// Repeats \p Query until it returns true or \p End has come. Like the waits of
/// a GPU's own driver, it does not sleep, since it would then return late.
inline Expected<bool> spinUntil(TimePoint End,
                                llvm::function_ref<Expected<bool>()> Query) {
  for (;; std::this_thread::yield()) {
    Expected<bool> Done = Query();
    if (!Done || *Done || TimePoint::clock::now() >= End)
      return Done;
  }
}

/// A point in a stream's work. Each Stream::record moves the marker, and a wait
/// is for the point that the marker had when the wait was called. A marker is
/// recorded before any other use. Thread-safe, also against Stream::record.
class Marker {
public:
  virtual ~Marker() = default;
  virtual Expected<bool> isReached() = 0;
  virtual Error wait() = 0;
  /// As wait(), but gives up at \p End. Returns whether the marker is reached.
  virtual Expected<bool> waitUntil(TimePoint End) {
    return spinUntil(End, [&] { return isReached(); });
  }
  /// Returns the times of the commands that a timed marker was recorded with,
  /// or nothing until the marker is reached.
  virtual Expected<std::optional<Span>> span() = 0;
};

/// Runs commands one after another, each seeing what the previous one wrote,
/// while the caller goes on. Streams run independently of each other.
///
/// One thread at a time submits, though not always the same one; isIdle and
/// synchronize may be called by any threads meanwhile. A call copies what it
/// needs of its arguments. Submitting is the hot path: it should take no global
/// lock, and in the steady state allocate only for timed markers.
class Stream {
public:
  virtual ~Stream() = default;

  virtual Error launch(const Launch &Work) = 0;

  /// Either range may be memory of any device of this back end, a variable of a
  /// module, or ordinary host memory. The ranges do not overlap.
  virtual Error copy(void *To, const void *From, size_t Size) = 0;

  /// As copy, for a box. Each row pitch is at least the size of a row. The
  /// slice pitches matter only if the box has several slices.
  virtual Error copyRect(const RectCopy &Rect) = 0;

  /// The pattern's size is a power of two up to MaxFillPattern, and divides
  /// \p Size. \p To is in an allocation, registered memory or a variable, and
  /// may have any alignment.
  virtual Error fill(void *To, llvm::ArrayRef<uint8_t> Pattern,
                     size_t Size) = 0;

  /// Passes on a hint about the device \p Subject, for a range in a shared
  /// allocation. A back end whose memory never moves has nothing to do.
  virtual Error hint(Hint, const void * /*Start*/, size_t /*Size*/,
                     Device & /*Subject*/) {
    return Error::success();
  }

  /// Calls \p Submit, which may give this stream any commands, and then moves
  /// \p Point, which this stream's device made, to the end of the work.
  virtual Error record(Marker &Point, llvm::function_ref<Error()> Submit) = 0;

  /// Makes later commands start after \p Point, which may be another device's.
  virtual Error waitFor(Marker &Point) = 0;

  /// Whether all that was submitted before this call is done.
  virtual Expected<bool> isIdle() = 0;

  /// Waits for all that was submitted before this call.
  virtual Error synchronize() = 0;
  /// As synchronize, but gives up at \p End. Returns whether the work is done.
  virtual Expected<bool> synchronizeUntil(TimePoint End) {
    return spinUntil(End, [&] { return isIdle(); });
  }
};

/// Commands that are prepared once, to be submitted together any number of
/// times. One thread adds to it and closes it; it is thread-safe from then on,
/// and may be destroyed while it runs.
class Batch {
public:
  virtual ~Batch() = default;

  /// These add a command as Stream's functions do, but only for memory that the
  /// back end allocated. They return false, and add nothing, if the command is
  /// better submitted by itself.
  virtual bool launch(const Launch &Work) = 0;
  virtual bool copy(void *To, const void *From, size_t Size) = 0;
  virtual bool fill(void *To, llvm::ArrayRef<uint8_t> Pattern, size_t Size) = 0;

  /// Ends the adding of commands. Returns whether the batch can be used.
  virtual bool close() = 0;

  /// Has the effect of submitting each command to \p Target, a stream of the
  /// same device.
  virtual Error submit(Stream &Target) = 0;
};

/// A GPU, or all CPUs of the host. Thread-safe. Whatever is costly (threads, a
/// CUDA context) starts on first need, so that listing devices is quick.
class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceFacts &facts() const = 0;

  /// Whether this device's kernels can use the device memory of \p Peer, which
  /// is another device. If so, the back end enables the access by itself.
  virtual bool canAccess(Device &Peer) = 0;

  /// \p Alignment is a power of two from 128 bytes to 2 MiB. Host memory serves
  /// every device of the back end. A lack of memory is
  /// ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY or
  /// ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY.
  virtual Expected<void *> allocate(MemoryKind Kind, size_t Size,
                                    size_t Alignment) = 0;

  /// Takes the arguments and the result of an allocate call.
  virtual Error release(MemoryKind Kind, void *Start, size_t Size,
                        size_t Alignment) = 0;

  /// Returns what is left of DeviceFacts::MemorySize, for all processes
  /// together.
  virtual Expected<uint64_t> freeMemory() = 0;

  /// Puts into the empty \p File what other processes need to reach a device
  /// allocation, which commands may be using. Called at most once for each
  /// allocation.
  virtual Error share(void *Start, size_t Size, int File) = 0;
  /// Maps the memory that another process with the same back end has put into
  /// \p File.
  virtual Expected<llvm::MutableArrayRef<uint8_t>> openShared(int File) = 0;
  virtual Error closeShared(llvm::MutableArrayRef<uint8_t> Memory) = 0;

  /// Lets every device use whole pages of the client's memory as host memory,
  /// at the same address.
  virtual Error registerHostMemory(void *Start, size_t Size) = 0;
  virtual Error unregisterHostMemory(void *Start) = 0;

  /// Returns a text that names all that generate depends on, besides its
  /// argument and the driver's build.
  virtual std::string codeTarget() const = 0;

  /// Generates code for \p Source, which has no imports, in a form of the back
  /// end's own. Here and for load, the text of an error and any warnings
  /// appended to
  /// \p Log become the build log.
  virtual Expected<std::string> generate(const compiler::Program &Source,
                                         std::string &Log) = 0;

  /// \p Code is from generate, perhaps in another process with the same
  /// codeTarget. \p Info outlives the result. The core applies its Relocations.
  virtual Expected<std::unique_ptr<Module>>
  load(const compiler::ProgramInfo &Info, llvm::StringRef Code,
       std::string &Log) = 0;

  virtual Expected<std::unique_ptr<Stream>> createStream() = 0;

  /// Returns null if a batch would be no faster than its commands one by one.
  virtual std::unique_ptr<Batch> createBatch() { return nullptr; }

  /// Only a \p Timed marker is asked for its span.
  virtual Expected<std::unique_ptr<Marker>> createMarker(bool Timed) = 0;

  /// Whether the calling thread is running a kernel. A signal handler may call
  /// this.
  virtual bool isInKernel() const { return false; }

  /// Reads the device's clock, in nanoseconds from any origin.
  virtual Expected<uint64_t> now() = 0;
};

/// What the CPU back end is to check while kernels run. A kernel that breaks a
/// rule is reported, and faults.
struct KernelChecks {
  /// Whether all items of a group must wait at the same barrier.
  bool Barriers = false;
  /// Whether lanes that leave a spin loop wait for the rest of their sub-group.
  bool LockStep = false;
  void (*Report)(const char *Rule, const llvm::Twine &Text) = nullptr;
};

using DeviceList = std::vector<std::unique_ptr<Device>>;

// Each of these is called at most once. It returns at least one device, or says
// why there is none.
Expected<DeviceList> openCPUDevices(const KernelChecks &Checks);
Expected<DeviceList> openCUDADevices();

} // namespace zep::backend

#endif
