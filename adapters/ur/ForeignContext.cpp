//===- ForeignContext.cpp - A native context of the client's --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ForeignContext.h"

#include <map>

namespace adapter {

std::shared_ptr<ForeignContext> ForeignContext::get(void *Handle) {
  static BlockingMutex Mutex;
  // Never destroyed, as a context may be made while the process exits.
  static auto &Known = *new std::map<void *, std::weak_ptr<ForeignContext>>;
  ScopedLock Lock(Mutex);
  std::erase_if(Known, [](const auto &Old) { return Old.second.expired(); });
  std::shared_ptr<ForeignContext> Found = Known[Handle].lock();
  if (!Found)
    Known[Handle] = Found = std::make_shared<ForeignContext>();
  return Found;
}

ForeignContext::~ForeignContext() {
  // If the program freed an allocation with olMemFree, its address may belong
  // to another device by now.
  for (void *Ptr : Allocations)
    if (ol_device_handle_t Owner = nullptr;
        !olGetMemInfo(Ptr, OL_MEM_INFO_DEVICE, sizeof(void *), &Owner) &&
        llvm::is_contained(Imports, Owner))
      OwnedMemory Left(Ptr);
  for (ol_device_handle_t Import : Imports)
    if (Error Err = check(olxReleaseDevice(Import)))
      report("urContextRelease", std::move(Err));
}

Expected<ol_device_handle_t>
ForeignContext::import(const olx_native_device_t &Handles,
                       olx_ownership_t Ownership) {
  ScopedLock Lock(Mutex);
  Imports.reserve(Imports.size() + 1);
  ol_device_handle_t New = nullptr;
  if (Error Err = check(olxImportDevice(&Handles, Ownership, &New)))
    return Err;
  if (llvm::is_contained(Imports, New)) {
    if (Error Err = check(olxReleaseDevice(New)))
      return Err;
    return New;
  }
  Imports.push_back(New);
  // UR's calls for peer access name the listed devices and never reach these
  // imported ones, so enable it here.
  for (ol_device_handle_t Old : ArrayRef(Imports).drop_back())
    for (auto [User, Peer] : {std::pair(Old, New), std::pair(New, Old)})
      if (olx_peer_access_t Access; !olxGetPeerAccess(User, Peer, &Access) &&
                                    Access != OLX_PEER_ACCESS_NONE)
        if (Error Err = check(olxEnablePeerAccess(User, Peer)))
          report("urContextCreateWithNativeHandle", std::move(Err));
  return New;
}

void ForeignContext::remember(void *Ptr) {
  ScopedLock Lock(Mutex);
  Allocations.insert(Ptr);
}

void ForeignContext::forget(void *Ptr) {
  ScopedLock Lock(Mutex);
  Allocations.erase(Ptr);
}

} // namespace adapter
