//===- CompilerClient.cpp - Opens the compiler library --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompilerClient.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/MemoryBuffer.h"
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

static SmallString<256> getCompilerPath() {
  SmallString<256> Path(sys::path::parent_path(DriverPath.data()));
  sys::path::append(Path, "libze_portable_compiler.so");
  return Path;
}

static std::string readBuildId(const Twine &Path) {
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return "";
  auto File =
      expectedToOptional(object::ELF64LEFile::create((*Bytes)->getBuffer()));
  auto Segments =
      File ? expectedToOptional(File->program_headers()) : std::nullopt;
  if (!Segments)
    return "";
  std::string Id;
  for (const auto &Segment : *Segments) {
    if (Segment.p_type != ELF::PT_NOTE)
      continue;
    Error Err = Error::success();
    for (const auto &Note : File->notes(Segment, Err))
      if (Note.getType() == ELF::NT_GNU_BUILD_ID)
        Id = toHex(Note.getDesc(Segment.p_align));
    consumeError(std::move(Err));
  }
  return Id;
}

StringRef getBuildIds() {
  static const std::string *const Ids = [] {
    std::string Driver = readBuildId(DriverPath.data());
    std::string Compiler = readBuildId(getCompilerPath());
    return new std::string(
        Driver.empty() || Compiler.empty() ? "" : Driver + Compiler);
  }();
  return *Ids;
}

Expected<void *> findEntryPoint(const char *Name) {
  SmallString<256> Path = getCompilerPath();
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
