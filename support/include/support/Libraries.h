//===- Libraries.h - Shared libraries of the system -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_LIBRARIES_H
#define OFFLOAD_SUPPORT_LIBRARIES_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>
#include <link.h>
#include <optional>

namespace offload {

/// Loads \p Library, and returns the version in the name of the file that it
/// links to, such as "1.15.39122". Returns nothing if it cannot be loaded.
inline std::optional<std::string> findLibraryVersion(const char *Library) {
  void *Handle = dlopen(Library, RTLD_LAZY);
  link_map *Loaded;
  llvm::SmallString<128> File;
  if (!Handle || dlinfo(Handle, RTLD_DI_LINKMAP, &Loaded) ||
      llvm::sys::fs::real_path(Loaded->l_name, File))
    return std::nullopt;
  return File.str().rsplit(".so.").second.split('+').first.str();
}

} // namespace offload

#endif
