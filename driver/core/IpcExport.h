//===- IpcExport.h - Device memory for other processes ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An exported allocation has a memory file (memfd), into which the back end
// puts what another process needs. A handle begins with the descriptor of that
// file, as Intel's handles do. The importer may replace it with its own
// descriptor for the same file. Otherwise the driver opens the file through
// /proc.
//
//===----------------------------------------------------------------------===//

#ifndef ZEP_CORE_IPCEXPORT_H
#define ZEP_CORE_IPCEXPORT_H

#include "AddressMap.h"

#include <sys/stat.h>

namespace zep {

/// The contents of a ze_ipc_mem_handle_t.
struct IpcHandle {
  /// The last character is the version of the format.
  static constexpr std::array<char, 8> OurMagic = {"ze_ipc1"};

  /// Whether \p File is the file that this handle stands for.
  bool names(const struct stat &File) const {
    return File.st_dev == FileSystem && File.st_ino == Inode;
  }
  bool operator==(const IpcHandle &) const = default;

  int32_t Descriptor = -1, Zero = 0;
  std::array<char, 8> Magic = OurMagic;
  int64_t Process = 0;
  uint64_t FileSystem = 0, Inode = 0, Size = 0;
  uint32_t Card = 0, UsesHostMemory = 0;
  uint64_t Unused = 0;
};

inline Error refuseIpc(const llvm::Twine &Why) {
  return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT, Why);
}

/// Returns the handle of a device allocation. The first call for \p Block
/// exports it, which may wait for running commands. Thread-safe.
Expected<IpcHandle> getIpcHandle(const Allocation &Block);

/// Undoes one getIpcHandle. Thread-safe.
Error putIpcHandle(const IpcHandle &Handle);

/// Closes the file of an allocation that is being freed, if it was exported.
/// Thread-safe.
void forgetExport(const Allocation &Old);

} // namespace zep

#endif
