//===- ForeignContext.h - A native context of the client's ------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_ADAPTERS_UR_FOREIGNCONTEXT_H
#define OFFLOAD_ADAPTERS_UR_FOREIGNCONTEXT_H

#include "Object.h"

#include "llvm/ADT/DenseSet.h"

#include <mutex>

namespace adapter {

/// What liboffload has in a ze_context_handle_t that is not its own. All
/// contexts that are made from that handle share it. The client may destroy the
/// handle after the last, so nothing stays behind. Thread-safe.
class ForeignContext {
public:
  static std::shared_ptr<ForeignContext> get(void *Handle);
  ~ForeignContext();

  /// The device reaches the memory of all that were imported before, and they
  /// reach its own, where the hardware can.
  Expected<ol_device_handle_t> import(const olx_native_device_t &Handles,
                                      olx_ownership_t Ownership);

  /// For allocations, which are freed at the end if the client has not.
  void remember(void *Ptr);
  void forget(void *Ptr);

private:
  std::mutex Mutex;
  SmallVector<ol_device_handle_t, 2> Imports;
  llvm::DenseSet<void *> Allocations;
};

} // namespace adapter

#endif
