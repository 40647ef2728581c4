//===- LibraryPath.h - Where one of our libraries is ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SUPPORT_LIBRARYPATH_H
#define OFFLOAD_SUPPORT_LIBRARYPATH_H

#include <array>
#include <climits>
#include <cstdlib>
#include <dlfcn.h>

namespace offload {

/// The real path of the library that this is compiled into, or an empty string.
/// It is resolved at load time, since it may be relative to a working folder
/// that the program later leaves. It stays valid at exit.
[[gnu::visibility(
    "hidden")]] inline const std::array<char, PATH_MAX> LibraryPath = [] {
  std::array<char, PATH_MAX> Path{};
  Dl_info Info;
  if (!dladdr(&LibraryPath, &Info) || !realpath(Info.dli_fname, Path.data()))
    Path[0] = 0;
  return Path;
}();

} // namespace offload

#endif
