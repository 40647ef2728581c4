//===- ModuleCache.h - Built modules on disk --------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An entry is a file named by its key, in a folder named by the format's
// version. It holds a BLAKE3 hash of the key and the code, and then the code.
// It appears by a rename, so no reader sees a part of one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_MODULECACHE_H
#define OFFLOAD_MODULECACHE_H

#include "OffloadError.h"

#include "llvm/Support/FileSystem.h"

#include <mutex>

namespace offload {

/// Shared by the user's threads and processes. It only saves time, so trouble
/// with it is a warning, given once, and never an error.
class ModuleCache {
public:
  /// An empty \p Root is the user's folder for caches.
  ModuleCache(std::string Root, uint64_t Capacity)
      : Root(std::move(Root)), Capacity(Capacity) {}

  class Entry {
  public:
    Entry(const Entry &) = delete;
    ~Entry();

    /// Empty if there is no whole entry.
    std::string load() const;
    /// Waits for another process that builds the same, and makes the others
    /// wait until this is destroyed.
    void lock();
    void store(StringRef Code) const;

  private:
    friend class ModuleCache;
    Entry(ModuleCache &Cache, std::string Key)
        : Cache(Cache), Key(std::move(Key)) {}

    ModuleCache &Cache;
    const std::string Key;
    int LockFile = -1;
  };

  /// \p Inputs are all that the code depends on. Null if the folder is
  /// unusable.
  std::unique_ptr<Entry> find(ArrayRef<StringRef> Inputs);

private:
  Error open();
  void prune();
  void warn(Error Err);

  std::string Root, Folder;
  const uint64_t Capacity;
  std::once_flag Opened, Warned;
  bool Usable = false;
};

} // namespace offload

#endif
