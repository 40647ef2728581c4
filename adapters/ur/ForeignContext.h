//===- ForeignContext.h - A native context of the client's ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_FOREIGNCONTEXT_H
#define OFFLOAD_ADAPTERS_UR_FOREIGNCONTEXT_H

#include "Object.h"

#include "llvm/ADT/DenseSet.h"

namespace adapter {

/// The devices and allocations that liboffload has in a ze_context_handle_t of
/// the client's. All UR contexts that are made from one handle share this
/// object. The client may destroy the handle after the last of them, so the
/// destructor releases everything. Thread-safe.
class ForeignContext {
public:
  static std::shared_ptr<ForeignContext> get(void *Handle);
  ~ForeignContext();

  /// Imports a device. Where the hardware allows, it gets peer access to and
  /// from all devices that were imported before.
  Expected<ol_device_handle_t> import(const olx_native_device_t &Handles,
                                      olx_ownership_t Ownership);

  /// These track allocations, so that the destructor can free what the client
  /// has not.
  void remember(void *Ptr);
  void forget(void *Ptr);

private:
  BlockingMutex Mutex;
  SmallVector<ol_device_handle_t, 2> Imports GUARDED_BY(Mutex);
  llvm::DenseSet<void *> Allocations GUARDED_BY(Mutex);
};

} // namespace adapter

#endif
