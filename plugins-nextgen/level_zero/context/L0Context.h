//===- L0Context.h - One driver and its context -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0CONTEXT_H
#define OFFLOAD_L0CONTEXT_H

#include "DeviceLoss.h"
#include "L0Api.h"
#include "L0HostPins.h"
#include "L0Options.h"

#include "llvm/ADT/StringSet.h"

#include <atomic>

/// Calls a Level Zero function of \p Context's driver, giving an llvm::Error.
#define L0_CALL(Context, Function, ...)                                        \
  (Context).check(#Function, (Context).Api.Function(__VA_ARGS__))

/// The same for a call whose failure may be no error, giving its result.
#define L0_PROBE(Context, Function, ...)                                       \
  (Context).tolerate(#Function, (Context).Api.Function(__VA_ARGS__))

namespace offload {

/// A driver, what it can do, and a context: the one that all its listed devices
/// share, or an application's. Shared by those devices. Thread-safe.
class L0Context {
public:
  static Expected<std::shared_ptr<L0Context>>
  create(const L0Api &Api, ze_driver_handle_t Driver, const L0Options &Options);
  /// The same driver with an application's context, which is borrowed.
  Expected<std::shared_ptr<L0Context>> wrap(ze_context_handle_t Foreign) const;
  /// From now on the context is destroyed with this object.
  void takeOwnership();

  Error check(const char *Call, ze_result_t Result) const {
    return Result == ZE_RESULT_SUCCESS ? Error::success()
                                       : describe(Call, Result);
  }

  /// The error for a failed call. Without \p Detail, the driver is asked for
  /// it.
  Error describe(const char *Call, ze_result_t Result,
                 StringRef Detail = {}) const;

  /// Keeps what the driver says about a failure out of later errors.
  ze_result_t tolerate(const char *Call, ze_result_t Result) const {
    if (Result != ZE_RESULT_SUCCESS)
      takeDescription(Call, Result);
    return Result;
  }

  /// Makes the driver's context, on first use. Call this before get().
  Error activate() { return Active ? Error::success() : activateOnce(); }
  ze_context_handle_t get() const { return Handle; }
  bool is(ze_context_handle_t Other) const { return Active && Handle == Other; }
  bool hasApi(unsigned Minor) const { return ApiVersion >= (1U << 16 | Minor); }
  bool hasExtension(StringRef Name) const { return Extensions.contains(Name); }
  /// A vendor's function, or null.
  template <typename Fn> Fn *findFunction(const char *Name) const {
    return reinterpret_cast<Fn *>(findAddress(Name));
  }
  std::string getApiVersion() const;
  std::string getDriverVersion() const;
  const ze_driver_uuid_t &getUUID() const { return Properties.uuid; }
  bool hasIpc() const { return Ipc.flags & ZE_IPC_PROPERTY_FLAG_MEMORY; }
  /// What the driver lists.
  ArrayRef<ze_device_handle_t> getDevices() const { return Devices; }
  /// Those with their tiles and cards. One may come several times.
  Expected<std::vector<ze_device_handle_t>> findAllDevices() const;
  Expected<std::vector<ze_device_handle_t>>
  findSubDevices(ze_device_handle_t Device) const;

  /// Frees memory that no queued command of ours refers to.
  void free(void *Ptr);
  /// How to wait for running kernels, for drivers whose free cannot.
  std::function<void()> WaitForKernels;

  /// The kinds of memory that kernels may find pointers to.
  ze_kernel_indirect_access_flags_t getIndirectAccess() const {
    return IndirectAccess;
  }
  void allowIndirectAccess(ze_kernel_indirect_access_flags_t Kind) {
    IndirectAccess |= Kind;
    advanceEpoch();
  }
  /// From now on, the application may have memory of any kind in the context.
  void expose();
  /// It changes when the kinds do, or what an address means to the driver.
  uint64_t getEpoch() const { return Epoch; }
  void advanceEpoch() { ++Epoch; }

  const L0Api Api;
  const ze_driver_handle_t Driver;
  const L0Options Options;
  /// Cleared if the driver turns out to lack what its version promises.
  std::atomic<bool> HasOneCallLaunch = false;
  /// Whether an argument that has not changed need not be set again. Cleared
  /// when others get the context: they allocate and free without our knowing.
  std::atomic<bool> KeepsKernelState = Options.KeepKernelState;
  L0HostPins Pins{*this};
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
  ze_context_handle_t Handle = nullptr;
  /// Null if Handle is borrowed.
  L0Handle<ze_context_handle_t> Owned;
  std::mutex ActivationMutex;
  std::atomic<bool> Active = false;
  mutable std::atomic<uint64_t> Epoch = 1;
  /// Program-scope variables are device memory, whatever else is allocated.
  std::atomic<ze_kernel_indirect_access_flags_t> IndirectAccess =
      ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
};

} // namespace offload

#endif
