//===- Libraries.cpp - Making a program load this runtime -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace offload::run {

static void addToList(const char *Name, const Twine &Item, bool AtFront) {
  StringRef Old = std::getenv(Name);
  if (Old.empty())
    return setVariable(Name, Item);
  AtFront ? setVariable(Name, Item + ":" + Old)
          : setVariable(Name, Old + ":" + Item);
}

/// The libraries that \p Program looks for in its DT_RPATH, which comes before
/// LD_LIBRARY_PATH. None if it is a script, or cannot be read.
static std::vector<std::string> findPinnedLibraries(StringRef Program) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  auto Bytes = MemoryBuffer::getFile(Path ? *Path : "", /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes || !(*Bytes)->getBuffer().starts_with("\177ELF\2\1"))
    return {};
  auto File =
      expectedToOptional(object::ELF64LEFile::create((*Bytes)->getBuffer()));
  auto Entries =
      File ? expectedToOptional(File->dynamicEntries()) : std::nullopt;
  if (!Entries)
    return {};
  auto Tagged = [&](int64_t Tag) {
    return make_filter_range(*Entries,
                             [Tag](auto &Entry) { return Entry.d_tag == Tag; });
  };
  if (Tagged(ELF::DT_RPATH).empty() || Tagged(ELF::DT_STRTAB).empty())
    return {};
  uint64_t Names = Tagged(ELF::DT_STRTAB).begin()->getPtr();
  std::vector<std::string> Needed;
  for (auto &Entry : Tagged(ELF::DT_NEEDED))
    if (auto Name =
            expectedToOptional(File->toMappedAddr(Names + Entry.getVal())))
      Needed.push_back(toStringRef(ArrayRef(*Name, File->end()))
                           .take_until([](char C) { return C == 0; })
                           .str());
  return Needed;
}

Error useLibraries(StringRef Folder, StringRef Program) {
  if (Folder.find_first_of(":;") != StringRef::npos)
    return createStringError("the dynamic linker cannot search '" + Folder +
                             "'; move it to a path without ':' and ';'");
  addToList("LD_LIBRARY_PATH", Folder, /*AtFront=*/true);

  // Only then: a preload reaches every child, and AddressSanitizer refuses it.
  for (const std::string &Name : findPinnedLibraries(Program))
    if (Name == "libLLVMOffload.so.22.1" || Name == "libomptarget.so.22.1") {
      std::string Path = (Folder + "/" + Name).str();
      if (Folder.contains(' '))
        return createStringError(
            "'" + Program + "' has a DT_RPATH, so '" + Path +
            "' must be preloaded; move it to a path without spaces");
      addToList("LD_PRELOAD", Path, /*AtFront=*/false);
    }

  std::string Adapter = (Folder + "/libur_adapter_offload.so.0").str();
  if (sys::fs::exists(Adapter)) {
    // The quotes keep a comma in the path from ending it.
    setVariable("UR_ADAPTERS_FORCE_LOAD", "\"" + Adapter + "\"");
    // SYCL's own default list hides all but Intel's GPUs.
    setenv("SYCL_DEVICE_ALLOWLIST", "", /*replace=*/0);
  }
  return Error::success();
}

} // namespace offload::run
