//===- Loader.cpp - Opens the compiler library ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "compiler/Loader.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <climits>
#include <cstdlib>
#include <dlfcn.h>

using namespace llvm;

namespace zep::compiler {

/// Found when the driver is loaded: its path may be relative to a working
/// directory that the program later leaves.
static const std::array<char, PATH_MAX> DriverPath = [] {
  std::array<char, PATH_MAX> Path{};
  Dl_info Info;
  if (!dladdr(&DriverPath, &Info) || !realpath(Info.dli_fname, Path.data()))
    Path[0] = 0;
  return Path;
}();

Expected<void *> findEntryPoint(const char *Name) {
  SmallString<256> Path(sys::path::parent_path(DriverPath.data()));
  sys::path::append(Path, "libze_portable_compiler.so");
  void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return createStringError(Twine("cannot load the compiler: ") + dlerror());
  if (void *Entry = dlsym(Library, Name))
    return Entry;
  return createStringError(Path + " has no function " + Name);
}

Expected<Compiler &> getCompiler() {
  Expected<void *> Entry = findEntryPoint("zepGetCompiler");
  if (!Entry)
    return Entry.takeError();
  return *reinterpret_cast<decltype(&zepGetCompiler)>(*Entry)();
}

} // namespace zep::compiler
