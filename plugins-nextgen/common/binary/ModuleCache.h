//===- ModuleCache.h - Built modules on disk --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each entry is a file in the folder modules-v1, named by its key. It holds a
// BLAKE3 hash of the key and the code, followed by the code. An entry is
// written under another name and then renamed, so no reader sees a part of one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_MODULECACHE_H
#define OFFLOAD_MODULECACHE_H

#include "OffloadError.h"
#include "support/OwnedFile.h"

#include <memory>
#include <mutex>

namespace offload {

/// A cache that all threads and processes of one user share. It only saves
/// time, so a failure is never an error; the first one prints a warning.
/// Thread-safe.
class ModuleCache {
public:
  /// If \p Root is empty, the cache is in the user's folder for caches.
  /// \p Capacity limits the total size of the entries, in bytes.
  ModuleCache(std::string Root, uint64_t Capacity)
      : Root(std::move(Root)), Capacity(Capacity) {}

  /// The place of one module in the cache, which may be empty. Not thread-safe.
  class Entry {
  public:
    Entry(ModuleCache &Cache, std::string Key);
    ~Entry();

    /// Whether the entry has a file, which may still be damaged.
    bool exists() const;
    /// Returns the stored code, or an empty string if it is absent or damaged.
    std::string load() const;
    /// Waits while another process builds this module. Then other processes
    /// wait for this one, until the object is destroyed.
    void lock();
    void store(StringRef Code) const;

  private:
    class Heartbeat;

    ModuleCache &Cache;
    const std::string Key;
    OwnedFile LockFile;
    /// Null unless this process holds the lock.
    std::unique_ptr<Heartbeat> Working;
  };

  /// Returns the entry for the code that is built from \p Inputs, or null if
  /// the cache's folder is unusable.
  std::unique_ptr<Entry> find(ArrayRef<StringRef> Inputs);

private:
  Error open();
  uint64_t getPrunedSize() const { return Capacity - Capacity / 8; }
  bool isTimeToPrune(StringRef Hash, uint64_t Added) const;
  void prune();
  void warn(Error Err);

  std::string Root, Folder;
  const uint64_t Capacity;
  std::once_flag Opened, Warned;
  bool Usable = false;
};

} // namespace offload

#endif
