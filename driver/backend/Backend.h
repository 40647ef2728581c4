//===- Backend.h - What a back end implements -------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A back end offers devices, memory, loaded code, in-order streams and markers
// on them. It knows nothing of Level Zero's lists and events.
//
// Ordering. A stream is only ever told to wait for a marker that has already
// been recorded. A command that waits for an event which nothing has signalled
// yet is held back by the core, with all that follows it, and is submitted by
// whichever thread signals that event. So all submitted work can finish without
// help from the host, and a back end may block on it at any time.
//
// Threads. Any thread may make any call, including one that has never called
// before. Calls may come from atexit handlers and static destructors, and the
// process may exit with work in flight: so devices are never destroyed, and a
// back end keeps no static object that has a destructor.
//
// Lifetime. The core checks arguments against the limits given here, and never
// passes an empty copy, fill or grid. It does not destroy a stream that has
// work left. A marker may be destroyed at any time, and may outlive its stream.
//
// Faults. When a kernel traps or faults, the wait or query that covers it fails
// with ZE_RESULT_ERROR_DEVICE_LOST, and none hangs.
//
// printf. A kernel's text has been written to stdout, and flushed, by the time
// a wait or a successful query that covers the kernel returns. That includes a
// wait for another stream that waited for the kernel's.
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

/// The longest pattern of a fill.
constexpr size_t MaxFillPattern = 128;

/// The alignment of a launch's dynamic local memory and of each part of it.
constexpr uint32_t LocalAlignment = 128;

struct DeviceFacts {
  ze_device_type_t Type = ZE_DEVICE_TYPE_CPU;
  /// The hardware's own name. The core adds a note to it.
  std::string Name;
  uint32_t VendorId = 0, DeviceId = 0;
  /// The same in every run on this machine, and different for each device.
  std::array<uint8_t, 16> UUID{};
  std::optional<ze_pci_address_ext_t> PCIAddress;
  bool ECC = false;
  uint32_t ClockMHz = 0;

  /// Cores or multiprocessors; the SIMD units of each; the hardware threads
  /// (warps) that each of those holds; and the 32-bit lanes of one.
  uint32_t Cores = 1, UnitsPerCore = 1, ThreadsPerUnit = 1, SIMDWidth = 1;
  /// The width of one work item's vector registers, or 0 if it has none.
  uint32_t VectorBytes = 0;

  uint32_t MaxGroupSize = 0;
  Dim3 MaxGroupDims{}, MaxGroupCount{};
  uint32_t LocalMemorySize = 0; ///< Static and dynamic together.
  std::vector<uint32_t> SubgroupSizes;
  uint32_t MaxArgumentsSize = 0;
  uint32_t PrintfBufferSize = 0;

  /// Device memory is the process's own, which mprotect() applies to.
  bool UsesHostMemory = false;
  /// Kernels may take images, which the core keeps in device memory. Only with
  /// UsesHostMemory.
  bool HasImages = false;
  /// Kernels can use memory from malloc, though the device has its own.
  bool ReachesPageableMemory = false;
  std::string MemoryName;
  uint64_t MemorySize = 0;
  uint32_t MemoryClockMHz = 0, MemoryBusWidth = 0;
  uint64_t CacheSize = 0; ///< The last level.
};

enum class MemoryKind { Host, Device, Shared };

/// Where each argument of a kernel lies in a launch's block: in order, each at
/// its own alignment. The block ends with the last argument.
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

struct KernelFacts {
  uint32_t MaxGroupSize = 0;
  uint32_t SubgroupSize = 0;
  /// A multiple of this many items fills the hardware's lanes.
  uint32_t VectorWidth = 0;
  /// The group size that runs best when the grid is large.
  uint32_t PreferredGroupSize = 0;
  uint32_t LocalMemorySize = 0; ///< Static, with what the back end adds.
  uint32_t PrivateMemorySize = 0, SpillMemorySize = 0;
};

/// Code that is ready to launch. It holds no launch state, so any number of
/// threads may launch it at once. Its Module owns it.
class Kernel {
public:
  virtual ~Kernel() = default;
  virtual const KernelFacts &facts() const = 0;

  /// How many groups of \p GroupSize items a cooperative launch may have.
  virtual Expected<uint32_t>
  maxCooperativeGroups(uint32_t GroupSize, uint32_t DynamicLocalSize) const = 0;
};

struct Launch {
  Kernel *Code = nullptr;
  Dim3 GroupCount{}, GroupSize{}, GlobalOffset{};
  /// Laid out as ArgumentLayout says, at an address of any alignment. The slot
  /// of a Local argument holds, as a uint64_t, its offset from the start of the
  /// dynamic local memory.
  llvm::ArrayRef<uint8_t> Arguments;
  uint32_t DynamicLocalSize = 0;
  /// All groups run at once, so that they can wait for each other.
  bool IsCooperative = false;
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

  /// The kernel that ProgramInfo::Kernels[Index] describes.
  virtual Expected<Kernel &> kernel(size_t Index) = 0;

  /// The device address of a GlobalInfo::Symbol.
  virtual Expected<void *> globalAddress(llvm::StringRef Symbol) = 0;

  /// What a kernel of this module can call to reach a FunctionInfo::Symbol.
  virtual Expected<void *> functionAddress(llvm::StringRef Symbol) = 0;

  /// With UsesHostMemory: whole, writable pages that hold every GlobalInfo's
  /// variable, and nothing that is touched except by kernels and copies. Strict
  /// mode makes them inaccessible between commands.
  virtual llvm::MutableArrayRef<uint8_t> variablePages() { return {}; }
};

struct Span {
  uint64_t Start = 0, End = 0;
};

using TimePoint = std::chrono::steady_clock::time_point;

/// Repeats \p Query until it holds or \p End has come. It does not sleep, as
/// the waits of a GPU's own driver do not: that would make it late.
inline Expected<bool> spinUntil(TimePoint End,
                                llvm::function_ref<Expected<bool>()> Query) {
  for (;; std::this_thread::yield()) {
    Expected<bool> Done = Query();
    if (!Done || *Done || TimePoint::clock::now() >= End)
      return Done;
  }
}

/// A point in a stream's work. Each Stream::record moves it; a wait means the
/// point where it stood when the wait was called. It is recorded before any
/// other use. Thread-safe, also against Stream::record.
class Marker {
public:
  virtual ~Marker() = default;
  virtual Expected<bool> isReached() = 0;
  virtual Error wait() = 0;
  /// As wait(), but gives up at \p End. Returns whether it is reached.
  virtual Expected<bool> waitUntil(TimePoint End) {
    return spinUntil(End, [&] { return isReached(); });
  }
  /// When the commands that it was recorded with began and ended, on the clock
  /// of Device::now. Nothing until it is reached. Only for a timed marker.
  virtual Expected<std::optional<Span>> span() = 0;
};

/// Runs commands one after another, each seeing the memory that the last left,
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

  /// Between any two of: memory of any device of this back end, variables of
  /// modules, and ordinary host memory. The ranges do not overlap.
  virtual Error copy(void *To, const void *From, size_t Size) = 0;

  /// As copy, for a box. Each row pitch is at least the size of a row. The
  /// slice pitches matter only if the box has several slices.
  virtual Error copyRect(const RectCopy &Rect) = 0;

  /// The pattern's size is a power of two up to MaxFillPattern, and divides
  /// \p Size. \p To is in an allocation, registered memory or a variable, and
  /// may have any alignment.
  virtual Error fill(void *To, llvm::ArrayRef<uint8_t> Pattern,
                     size_t Size) = 0;

  /// For a range in a shared allocation. \p Subject is the device that it is
  /// about. A back end whose memory never moves has nothing to do.
  virtual Error hint(Hint, const void * /*Start*/, size_t /*Size*/,
                     Device & /*Subject*/) {
    return Error::success();
  }

  /// Calls \p Submit, which may give this stream any commands, and then moves
  /// \p Point, which this stream's device made, to the end of the work.
  virtual Error record(Marker &Point, llvm::function_ref<Error()> Submit) = 0;

  /// Later commands start after \p Point, which may be another device's.
  virtual Error waitFor(Marker &Point) = 0;

  /// Whether all that was submitted before this call is done.
  virtual Expected<bool> isIdle() = 0;

  /// Waits for all that was submitted before this call.
  virtual Error synchronize() = 0;
  /// The same, but gives up at \p End. Returns whether all is done.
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

  /// As Stream's functions, for memory that the back end allocated. They return
  /// false, and add nothing, if the command is better submitted by itself.
  virtual bool launch(const Launch &Work) = 0;
  virtual bool copy(void *To, const void *From, size_t Size) = 0;
  virtual bool fill(void *To, llvm::ArrayRef<uint8_t> Pattern, size_t Size) = 0;

  /// Returns whether the batch can be used.
  virtual bool close() = 0;

  /// As submitting each command to \p Target, a stream of the same device.
  virtual Error submit(Stream &Target) = 0;
};

/// Thread-safe. Whatever is costly (threads, a CUDA context) starts on first
/// need, so that listing devices is quick.
class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceFacts &facts() const = 0;

  /// Whether this device's kernels can use the device memory of \p Peer, which
  /// is another device. If so, the back end makes that work unasked.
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

  /// What is left of DeviceFacts::MemorySize, for all processes together.
  virtual Expected<uint64_t> freeMemory() = 0;

  /// Puts into the empty \p File what other processes need to reach a device
  /// allocation, which commands may be using. Called once for each at most.
  virtual Error share(void *Start, size_t Size, int File) = 0;
  /// That memory, in another process with the same back end.
  virtual Expected<llvm::MutableArrayRef<uint8_t>> openShared(int File) = 0;
  virtual Error closeShared(llvm::MutableArrayRef<uint8_t> Memory) = 0;

  /// Lets every device use whole pages of the client's memory as host memory,
  /// at the same address.
  virtual Error registerHostMemory(void *Start, size_t Size) = 0;
  virtual Error unregisterHostMemory(void *Start) = 0;

  /// All that generate depends on, besides its argument and the driver's build.
  virtual std::string codeTarget() const = 0;

  /// Code for \p Source, which has no imports, in a form of the back end's own.
  /// Here and for load, the text of an error and any warnings appended to
  /// \p Log become the build log.
  virtual Expected<std::string> generate(const compiler::Program &Source,
                                         std::string &Log) = 0;

  /// \p Code is from generate, perhaps in another process with the same
  /// codeTarget. \p Info outlives the result. The core applies its Relocations.
  virtual Expected<std::unique_ptr<Module>>
  load(const compiler::ProgramInfo &Info, llvm::StringRef Code,
       std::string &Log) = 0;

  virtual Expected<std::unique_ptr<Stream>> createStream() = 0;

  /// Null if a batch would be no faster than its commands one by one.
  virtual std::unique_ptr<Batch> createBatch() { return nullptr; }

  /// Only a \p Timed marker is asked for its span.
  virtual Expected<std::unique_ptr<Marker>> createMarker(bool Timed) = 0;

  /// Whether the calling thread is running a kernel, for a signal handler.
  virtual bool isInKernel() const { return false; }

  /// The device's clock, in nanoseconds from any origin.
  virtual Expected<uint64_t> now() = 0;
};

/// What strict mode has the CPU check as kernels run. A kernel that breaks a
/// rule is reported, and faults.
struct KernelChecks {
  bool Barriers = false, LockStep = false;
  void (*Report)(const char *Rule, const llvm::Twine &Text) = nullptr;
};

/// Each is called at most once, and returns at least one device or says why
/// there is none.
using DeviceList = std::vector<std::unique_ptr<Device>>;
Expected<DeviceList> openCPUDevices(const KernelChecks &Checks);
Expected<DeviceList> openCUDADevices();

} // namespace zep::backend

#endif
