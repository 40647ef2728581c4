//===- Object.h - The objects behind UR handles -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_OBJECT_H
#define OFFLOAD_ADAPTERS_UR_OBJECT_H

#include "Errors.h"
#include "support/Mutex.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <offload/OffloadOwners.h>

namespace adapter {

using offload::BlockingMutex;
using offload::create;
using offload::InlineMutex;
using offload::OwnedEvent;
using offload::OwnedImage;
using offload::OwnedMemory;
using offload::OwnedProgram;
using offload::OwnedQueue;
using offload::OwnedSampler;
using offload::ScopedLock;

class Adapter;
class Context;
class Device;
class Event;
class Kernel;
class Memory;
class Platform;
class Pool;
class Program;
class Queue;
class Sampler;

/// All entry points, in the order of the loader's tables.
extern void *DispatchTable[];

/// The UR loader expects the first word of every handle to point to the
/// dispatch table. So this is the first base class of each object that has a
/// handle, and no such class may have virtual functions.
struct Handle {
  void *const *const Table = DispatchTable;
};

/// A reference-counted object. The client holds references through UR's retain
/// and release functions, and other objects hold them as a Ref.
template <typename T>
class Counted : public Handle, public llvm::ThreadSafeRefCountedBase<T> {
  friend T;
  Counted() = default;
};

template <typename T> using Ref = llvm::IntrusiveRefCntPtr<T>;

/// Hands a reference to the client.
template <typename T> Error publish(Ref<T> Object, T *&Out) {
  static_assert(!std::is_polymorphic_v<T>);
  Out = Object.get();
  Object.resetWithoutRelease();
  return Error::success();
}

template <typename T> Error retain(T &Object) {
  Object.Retain();
  return Error::success();
}

template <typename T> Error release(T &Object) {
  Object.Release();
  return Error::success();
}

/// Calls one of the olGet*Info functions.
template <typename T>
Error query(T &Answer, auto Function, auto Object, auto Key) {
  return check(Function(Object, Key, sizeof(T), &Answer));
}

/// Calls an olxGetNative function.
Error getNative(ur_native_handle_t &Out, auto Function, auto Object) {
  void *Native = nullptr;
  if (Error Err = check(Function(Object, &Native)))
    return Err;
  Out = ur_native_handle_t(Native);
  return Error::success();
}

/// Reads the ownership from any of the ur_*_native_properties_t, or null.
olx_ownership_t getOwnership(const auto *Properties) {
  return Properties && Properties->isNativeHandleOwned ? OLX_OWNERSHIP_TRANSFER
                                                       : OLX_OWNERSHIP_BORROW;
}

/// Returns the struct of \p Type in a chain of pNext pointers, or null.
template <typename T>
const T *findInChain(const void *Chain, ur_structure_type_t Type) {
  auto *Link = static_cast<const ur_base_desc_t *>(Chain);
  while (Link && Link->stype != Type)
    Link = static_cast<const ur_base_desc_t *>(Link->pNext);
  return reinterpret_cast<const T *>(Link);
}

} // namespace adapter

#endif
