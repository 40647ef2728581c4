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
struct Member {
  Device &Owner;
  /// Not the device's own if the context came from a foreign native one.
  ol_device_handle_t Offload;
  /// Where the context's objects keep what they have on this device.
  unsigned Slot;
};

/// What is known about a pointer.
struct Allocation {
  ur_usm_type_t Type = UR_USM_TYPE_UNKNOWN;
  void *Base = nullptr;
  size_t Size = 0;
  /// The first device for host memory.
  const Member *On = nullptr;
  /// Whether only the driver knows it, and liboffload does not.
  bool IsNative = false;
};

/// A view of liboffload's one context, so that its pointers are good in OpenMP
/// and ol* code too; or else a native context. Thread-safe.
class Context : public Counted<Context> {
public:
  /// \p Native is a ze_context_handle_t, or null.
  static Expected<Ref<Context>>
  create(ArrayRef<Device *> Devices, void *Native = nullptr,
         olx_ownership_t Ownership = OLX_OWNERSHIP_BORROW);
  ~Context();

  ArrayRef<Device *> getDevices() const { return Devices; }
  /// Those devices, then their sub-devices.
  ArrayRef<Member> getMembers() const { return Members; }
  Expected<const Member &> find(const Device &Wanted) const;
  ol_device_handle_t getHost() const { return Parent->Host; }

  Expected<void *> getNative();
  template <typename T> Expected<T *> getNativeFunction(const char *Name) {
    void *Found = nullptr;
    if (Error Err =
            check(olxGetNativeFunction(Members[0].Offload, Name, &Found)))
      return Err;
    return reinterpret_cast<T *>(Found);
  }

  /// Of type UNKNOWN unless the context's devices can use the memory.
  Allocation locate(const void *Ptr);
  /// The device to name for \p Ptr in a copy. liboffload reads it only for
  /// memory that it does not know.
  ol_device_handle_t getOwner(const void *Ptr);

  void addDeleter(ur_context_extended_deleter_t Deleter, void *Data);

  /// Notes an allocation that ends with \p From, or with a foreign native
  /// context. Others need no note, and take no lock.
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
  SmallVector<Member, 2> Members;
  /// Null in a view of liboffload's.
  std::shared_ptr<ForeignContext> Foreign;
  /// Null until the client has it, and so may allocate with it.
  std::atomic<void *> Native = nullptr;
  /// Set before Native.
  std::atomic<decltype(zeMemGetAllocProperties) *> GetProperties = nullptr;
  std::atomic<decltype(zeMemGetAddressRange) *> GetRange = nullptr;

  Globals Variables;

  std::atomic<bool> HasPools = false;
  /// Guards the rest.
  std::mutex Mutex;
  llvm::DenseMap<void *, Pool *> Pooled;
  SmallVector<std::pair<ur_context_extended_deleter_t, void *>, 0> Deleters;
};

} // namespace adapter

#endif
