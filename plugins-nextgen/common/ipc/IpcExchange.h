//===- IpcExchange.h - Memory shared among processes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IPCEXCHANGE_H
#define OFFLOAD_IPCEXCHANGE_H

#include "AllocationMap.h"
#include "DescriptorServer.h"
#include "offload/OffloadExtensions.h"

#include <set>

namespace offload {

class MemoryManager;

/// An allocation of a driver's, as another process needs it.
struct SharedBlock {
  /// In a form of the plugin's own.
  std::array<uint8_t, 128> Description{};
  /// What the description refers to, if anything.
  OwnedFile File;
  /// Null in the other process.
  const char *Start = nullptr;
  size_t Size = 0;
};

/// The optional part of a device that shares memory with other processes.
/// Thread-safe.
class MemorySharerTy {
public:
  /// Describes the driver's allocation around \p Ptr. The description is kept
  /// for as long as the allocation.
  virtual Expected<std::shared_ptr<const SharedBlock>>
  share(const void *Ptr) = 0;
  /// Maps another process's allocation for as long as the result lives.
  virtual Expected<std::shared_ptr<void>> open(const SharedBlock &Theirs) = 0;

protected:
  ~MemorySharerTy() = default;
};

/// For memory that \p Device is asked to open, but cannot access.
Error makeNoReachError(const GenericDeviceTy &Device);

/// Makes and opens the handles of olxGetIpcHandle. A driver shares a pool's
/// whole block, so the allocations of one block share one mapping in the
/// process that opens them. One per runtime; thread-safe.
class IpcExchange {
public:
  explicit IpcExchange(MemoryManager &Memory) : Memory(Memory) {}
  /// After all work has ended, and before the devices do.
  ~IpcExchange();

  Expected<olx_ipc_handle_t> share(const void *Ptr);
  Expected<void *> open(GenericDeviceTy &Device,
                        const olx_ipc_handle_t &Handle);
  Error close(void *Ptr);

private:
  struct Ticket;
  /// One allocation of another process.
  struct Opening {
    DescriptorServer::Name Exporter;
    DescriptorServer::Question Identity;
    std::shared_ptr<void> Mapping;
    MemoryBlock Block;
    /// What each open() returned that has not been closed.
    SmallVector<void *, 1> Given;
  };
  using OpeningMap = std::map<const void *, Opening>;

  DescriptorServer::Answer answer(const DescriptorServer::Question &Identity);
  bool isOwn(const Ticket &Given);
  Expected<void *> openOwn(GenericDeviceTy &Device, const Ticket &Given);
  Expected<std::shared_ptr<void>> map(GenericDeviceTy &Device,
                                      const Ticket &Given, OwnedFile File);
  Expected<OpeningMap::iterator> findOpening(void *Ptr);

  MemoryManager &Memory;

  /// Held across calls of a driver.
  std::mutex OpeningsMutex;
  /// By their start.
  OpeningMap Openings;
  /// What open() returned for this process's own handles.
  std::multiset<void *> OwnOpenings;

  std::mutex SharedMutex;
  /// By the block's serial number.
  std::map<uint64_t, std::weak_ptr<const SharedBlock>> Shared;
  /// Null until something is shared. Last, as its thread uses the rest.
  std::unique_ptr<DescriptorServer> Server;
};

} // namespace offload

#endif
