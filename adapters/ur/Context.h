//===- Context.h - Devices that share memory objects ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_CONTEXT_H
#define OFFLOAD_ADAPTERS_UR_CONTEXT_H

#include "Adapter.h"
#include "ForeignContext.h"
#include "Globals.h"

#include "llvm/ADT/DenseMap.h"

#include <level_zero/ze_api.h>

#include <atomic>

namespace adapter {

/// A device as one context sees it.
struct ContextDevice {
  Device &Owner;
  /// liboffload's handle. In a foreign context it is an imported device, and
  /// differs from Owner.Offload.
  ol_device_handle_t Offload;
  /// The device's index in the context. Buffers, programs and kernels use it to
  /// index what they keep for each device.
  unsigned Slot;
};

/// What is known about a pointer.
struct Allocation {
  ur_usm_type_t Type = UR_USM_TYPE_UNKNOWN;
  void *Base = nullptr;
  size_t Size = 0;
  /// The device that owns the memory. For host memory, the context's first.
  const ContextDevice *On = nullptr;
  /// Whether the program allocated it from the driver, so that liboffload does
  /// not know it.
  bool IsNative = false;
};

/// A UR context. Usually it is a view of liboffload's one native context, so
/// its pointers also work in OpenMP and ol* code. One that was made from
/// another native context is called foreign. Thread-safe.
class Context : public Counted<Context> {
public:
  /// \p Native is a ze_context_handle_t, or null.
  static Expected<Ref<Context>>
  create(ArrayRef<Device *> Devices, void *Native = nullptr,
         olx_ownership_t Ownership = OLX_OWNERSHIP_BORROW);
  ~Context();

  ArrayRef<Device *> getDevices() const { return Devices; }
  /// Returns the devices of getDevices(), and then their sub-devices.
  ArrayRef<ContextDevice> getAllDevices() const { return AllDevices; }
  Expected<const ContextDevice &> find(const Device &Wanted) const;
  ol_device_handle_t getHost() const { return Parent->Host; }

  Expected<void *> getNative();
  template <typename T> Expected<T *> getNativeFunction(const char *Name) {
    void *Found = nullptr;
    if (Error Err =
            check(olxGetNativeFunction(AllDevices[0].Offload, Name, &Found)))
      return Err;
    return reinterpret_cast<T *>(Found);
  }

  /// Finds the allocation that contains \p Ptr. Its type is UNKNOWN unless the
  /// context's devices can use it.
  Allocation locate(const void *Ptr);
  /// Returns the device to pass to olMemcpy for \p Ptr. liboffload uses that
  /// argument only for memory that it did not allocate.
  ol_device_handle_t getOwner(const void *Ptr);

  void addDeleter(ur_context_extended_deleter_t Deleter, void *Data);

  /// Notes an allocation that must be freed when the pool \p From, or a foreign
  /// context, is destroyed. With neither, this does nothing and takes no lock.
  void remember(void *Ptr, Pool *From);
  void forget(void *Ptr);
  Pool *findPool(void *Ptr);
  void freeAll(Pool &From);

  Globals &getGlobals() { return Variables; }

private:
  Error import(void *Handle, olx_ownership_t Ownership);
  Allocation locateNative(const void *Ptr);

  const Ref<Adapter> Parent = &Adapter::get();
  SmallVector<Device *, 2> Devices;
  SmallVector<ContextDevice, 2> AllDevices;
  /// Null unless the context is foreign.
  std::shared_ptr<ForeignContext> Foreign;
  /// The ze_context_handle_t. It is null until the client has it, since only
  /// then can there be allocations that liboffload does not know.
  std::atomic<void *> Native = nullptr;
  /// These two are set before Native is.
  std::atomic<decltype(zeMemGetAllocProperties) *> GetProperties = nullptr;
  std::atomic<decltype(zeMemGetAddressRange) *> GetRange = nullptr;

  Globals Variables;

  std::atomic<bool> HasPools = false;
  BlockingMutex Mutex;
  llvm::DenseMap<void *, Pool *> Pooled GUARDED_BY(Mutex);
  SmallVector<std::pair<ur_context_extended_deleter_t, void *>, 0> Deleters
      GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
