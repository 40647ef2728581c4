//===- L0Context.h - One driver and its context -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0CONTEXT_H
#define OFFLOAD_L0CONTEXT_H

#include "DeviceLoss.h"
#include "DeviceMask.h"
#include "L0Api.h"
#include "L0HostPins.h"
#include "L0Options.h"
#include "SPIRVInterface.h"
#include "support/Mutex.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

#include <atomic>

/// Calls a Level Zero function of \p Context's driver, and returns an Error.
#define L0_CALL(Context, Function, ...)                                        \
  (Context).check(#Function, (Context).Api.Function(__VA_ARGS__))

/// Like L0_CALL for a call that is allowed to fail. It returns the ze_result_t.
#define L0_PROBE(Context, Function, ...)                                       \
  (Context).tolerate(#Function, (Context).Api.Function(__VA_ARGS__))

namespace offload {

/// A driver, its capabilities, and one of its contexts. The context is either
/// the one that the plugin creates for all listed devices of the driver, or an
/// application's. The devices share this object. Thread-safe.
class L0Context {
public:
  static Expected<std::shared_ptr<L0Context>>
  create(const L0Api &Api, ze_driver_handle_t Driver, const L0Options &Options);
  /// Returns an object for the same driver that borrows an application's
  /// context.
  Expected<std::shared_ptr<L0Context>> wrap(ze_context_handle_t Foreign) const;
  /// From now on the context is destroyed with this object.
  void takeOwnership();

  Error check(const char *Call, ze_result_t Result) const {
    return Result == ZE_RESULT_SUCCESS ? Error::success()
                                       : describe(Call, Result);
  }

  /// Returns the error for a failed call, and notes if the device is lost. If
  /// \p Detail is empty, the error has the driver's own description.
  Error describe(const char *Call, ze_result_t Result,
                 StringRef Detail = {}) const;

  /// Returns \p Result. If that is a failure, the driver's description of it is
  /// consumed, so that it does not appear in a later error.
  ze_result_t tolerate(const char *Call, ze_result_t Result) const {
    if (Result != ZE_RESULT_SUCCESS)
      takeDescription(Call, Result);
    return Result;
  }

  /// Makes the driver's context, on first use. Call this before get().
  Error activate() { return Active ? Error::success() : activateOnce(); }
  ze_context_handle_t get() const {
    assert(Active && "the context has not been activated");
    return Handle;
  }
  bool is(ze_context_handle_t Other) const { return Active && Handle == Other; }
  bool hasApi(unsigned Minor) const { return ApiVersion >= (1U << 16 | Minor); }
  bool hasExtension(StringRef Name) const { return Extensions.contains(Name); }
  /// Returns a vendor's extension function, or null.
  template <typename Fn> Fn *findFunction(const char *Name) const {
    return reinterpret_cast<Fn *>(findAddress(Name));
  }
  std::string getApiVersion() const;
  std::string getDriverVersion() const;
  const ze_driver_uuid_t &getUUID() const { return Properties.uuid; }
  bool hasIpc() const { return Ipc.flags & ZE_IPC_PROPERTY_FLAG_MEMORY; }
  /// Returns the devices that the driver lists.
  ArrayRef<ze_device_handle_t> getDevices() const { return Devices; }
  /// Returns the listed devices with their tiles and cards, possibly repeated.
  Expected<std::vector<ze_device_handle_t>> findAllDevices() const;
  Expected<std::vector<ze_device_handle_t>>
  findSubDevices(ze_device_handle_t Device) const;
  /// Returns the bit of \p Device in this context. It belongs to the handle,
  /// because a tile may also be listed or imported apart from its card.
  DeviceMask getMask(ze_device_handle_t Device);

  /// Frees memory that no queued command of ours refers to.
  void free(void *Ptr);
  /// Waits for the running kernels. It serves drivers that have no blocking
  /// free.
  std::function<void()> WaitForKernels;

  /// The kinds of memory that kernels may find pointers to.
  ze_kernel_indirect_access_flags_t getIndirectAccess() const {
    return IndirectAccess;
  }
  void allowIndirectAccess(ze_kernel_indirect_access_flags_t Kind) {
    IndirectAccess |= Kind;
    advanceEpoch();
  }
  /// Notes that the application has the context, and so may allocate memory of
  /// any kind in it without our knowledge.
  void expose();
  bool isExposed() const { return Exposed; }
  /// Notes a block of managed memory, for isNearManagedMemory().
  void addManagedMemory(const void *Start, size_t Size);
  /// Whether \p Address may lie in a block of managed memory, or could reach
  /// one with an array's offset. Most other values fail this quick test.
  bool isNearManagedMemory(const void *Address) const {
    return uintptr_t(Address) >= ManagedBegin &&
           uintptr_t(Address) <= ManagedEnd;
  }
  /// The epoch changes whenever the state that kernel handles cache may be
  /// stale: when the indirect-access flags change, or an address gets a new
  /// meaning.
  uint64_t getEpoch() const { return Epoch; }
  void advanceEpoch() { ++Epoch; }

  const L0Api Api;
  const ze_driver_handle_t Driver;
  const L0Options Options;
  /// Whether one call can launch a kernel with its arguments. This is cleared
  /// if the driver turns out to lack that call, although its version promises
  /// it.
  std::atomic<bool> HasOneCallLaunch = false;
  /// Whether a launch may skip setting an unchanged argument. This is cleared
  /// once the application has the context, because the epoch misses its
  /// allocations.
  std::atomic<bool> KeepsKernelState = Options.KeepKernelState;
  L0HostPins Pins{*this};
  SPIRVInterfaceCache Interfaces;
  /// Level Zero loses a context as a whole.
  mutable DeviceLoss Loss;

private:
  L0Context(const L0Api &Api, ze_driver_handle_t Driver, L0Options Options)
      : Api(Api), Driver(Driver), Options(std::move(Options)) {}

  Error activateOnce();
  void *findAddress(const char *Name) const;
  StringRef takeDescription(const char *Call, ze_result_t Result) const;

  uint32_t ApiVersion = 0;
  ze_driver_properties_t Properties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  llvm::StringSet<> Extensions;
  ze_driver_ipc_properties_t Ipc{ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES};
  std::vector<ze_device_handle_t> Devices;
  BlockingMutex MasksMutex;
  llvm::SmallDenseMap<ze_device_handle_t, DeviceMask> Masks
      GUARDED_BY(MasksMutex);
  ze_context_handle_t Handle = nullptr;
  /// Null if Handle is borrowed.
  L0Handle<ze_context_handle_t> Owned;
  BlockingMutex ActivationMutex;
  std::atomic<bool> Active = false;
  std::atomic<bool> Exposed = false;
  /// The range around all managed memory that the context has ever had.
  std::atomic<uintptr_t> ManagedBegin = UINTPTR_MAX, ManagedEnd = 0;
  std::atomic<uint64_t> Epoch = 1;
  /// Program-scope variables are device memory, whatever else is allocated.
  std::atomic<ze_kernel_indirect_access_flags_t> IndirectAccess =
      ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
};

} // namespace offload

#endif
