//===- IpcExchange.h - Memory shared among processes ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_IPCEXCHANGE_H
#define OFFLOAD_IPCEXCHANGE_H

#include "DescriptorServer.h"
#include "MemoryManager.h"
#include "offload/OffloadExtensions.h"

#include <set>

namespace offload {

/// What another process needs to open an allocation of a driver.
struct SharedBlock {
  /// The plugin chooses the format of these bytes.
  std::array<uint8_t, 128> Description{};
  /// The file that the description refers to, if there is one.
  OwnedFile File;
  /// The allocation's address in the exporting process. Null in the importer.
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
  virtual Expected<MemoryLease> open(const SharedBlock &Theirs) = 0;

protected:
  ~MemorySharerTy() = default;
};

/// Returns the error for memory that \p Device cannot access.
Error makeNoReachError(const GenericDeviceTy &Device);

/// Makes and opens the handles of olxGetIpcHandle. A driver shares a pool's
/// whole block, so the allocations of one block share one mapping in the
/// process that opens them. One per runtime; thread-safe.
class IpcExchange {
public:
  explicit IpcExchange(MemoryManager &Memory) : Memory(Memory) {}
  /// Destroy this after all work has ended, and before the devices.
  ~IpcExchange();

  Expected<olx_ipc_handle_t> share(const void *Ptr);
  Expected<void *> open(GenericDeviceTy &Device,
                        const olx_ipc_handle_t &Handle);
  Error close(void *Ptr);

private:
  struct HandleData;
  /// One open allocation of another process.
  struct Opening {
    DescriptorServer::Name Exporter;
    DescriptorServer::Question Identity;
    MemoryLease Mapping;
    MemoryBlock Block;
    /// The results of the calls of open() that are not closed yet.
    SmallVector<void *, 1> Pointers;
  };
  using OpeningMap = std::map<const void *, Opening>;

  DescriptorServer::Answer answer(const DescriptorServer::Question &Identity);
  bool isOwn(const HandleData &Given);
  Expected<void *> openOwn(GenericDeviceTy &Device, const HandleData &Given);
  Expected<MemoryLease> map(GenericDeviceTy &Device, const HandleData &Given,
                            OwnedFile File) REQUIRES(OpeningsMutex);
  Expected<OpeningMap::iterator> findOpening(void *Ptr) REQUIRES(OpeningsMutex);

  MemoryManager &Memory;

  /// This mutex is held across calls of a driver.
  BlockingMutex OpeningsMutex;
  /// The open allocations, by their first address.
  OpeningMap Openings GUARDED_BY(OpeningsMutex);
  /// The results of open() for handles that this process has made itself.
  std::multiset<void *> OwnOpenings GUARDED_BY(OpeningsMutex);

  BlockingMutex SharedMutex;
  /// The exported blocks, by their serial numbers.
  std::map<uint64_t, std::weak_ptr<const SharedBlock>> Shared
      GUARDED_BY(SharedMutex);
  /// Null until the first export. Its thread uses the other members, so it is
  /// declared last and destroyed first.
  std::unique_ptr<DescriptorServer> Server GUARDED_BY(SharedMutex);
};

} // namespace offload

#endif
