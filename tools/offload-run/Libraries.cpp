//===- Libraries.cpp - Making a program load this runtime -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace offload::run {

static void addToList(const char *Name, const Twine &Item, bool AtFront) {
  StringRef Old = std::getenv(Name);
  if (Old.empty())
    return env::set(Name, Item);
  AtFront ? env::set(Name, Item + ":" + Old) : env::set(Name, Old + ":" + Item);
}

Error preload(const Twine &Library, StringRef Program) {
  if (StringRef(Library.str()).contains(' '))
    return createStringError("'" + Library + "' must be preloaded for '" +
                             Program + "'; move it to a path without spaces");
  addToList("LD_PRELOAD", Library, /*AtFront=*/false);
  return Error::success();
}

namespace {
struct Dependencies {
  std::vector<std::string> Needed;
  /// A DT_RPATH is searched before LD_LIBRARY_PATH, and a DT_RUNPATH after it.
  bool HasRPath = false, HasRunPath = false;
};
} // namespace

/// Finds no dependencies if \p Program is a script, or cannot be read.
static Dependencies readDependencies(StringRef Program) {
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
  if (Tagged(ELF::DT_STRTAB).empty())
    return {};
  uint64_t Names = Tagged(ELF::DT_STRTAB).begin()->getPtr();
  Dependencies Found{.HasRPath = !Tagged(ELF::DT_RPATH).empty(),
                     .HasRunPath = !Tagged(ELF::DT_RUNPATH).empty()};
  for (auto &Entry : Tagged(ELF::DT_NEEDED))
    if (auto Name =
            expectedToOptional(File->toMappedAddr(Names + Entry.getVal())))
      Found.Needed.push_back(toStringRef(ArrayRef(*Name, File->end()))
                                 .take_until([](char C) { return C == 0; })
                                 .str());
  return Found;
}

static Error useAdapter(StringRef Folder, StringRef Program,
                        const Dependencies &Its) {
  auto SYCL = find_if(Its.Needed, [](StringRef Name) {
    return Name.starts_with("libsycl.so");
  });
  std::string Adapter = (Folder + "/libur_adapter_offload.so.0").str();
  if (!sys::fs::exists(Adapter))
    return SYCL == Its.Needed.end()
               ? Error::success()
               : createStringError(
                     "'" + Program +
                     "' is a SYCL program, but this runtime was built without "
                     "its adapter; see docs/guide/sycl.md");
  // The quotes keep a comma in the path from ending it.
  env::set("UR_ADAPTERS_FORCE_LOAD", "\"" + Adapter + "\"");
  // SYCL's own default list hides all but Intel's GPUs.
  setenv("SYCL_DEVICE_ALLOWLIST", "", /*replace=*/0);

  // icpx gives a program no path to libsycl, and conda sets none. That folder
  // has other libraries too, so no other program gets it.
  std::string Runtime = (Folder + "/sycl-runtime").str();
  if (SYCL != Its.Needed.end() && !Its.HasRunPath &&
      sys::fs::exists(Runtime + "/" + *SYCL))
    addToList("LD_LIBRARY_PATH", Runtime, /*AtFront=*/false);
  return Error::success();
}

Error useLibraries(StringRef Folder, StringRef Program, bool Preload) {
  if (Folder.find_first_of(":;") != StringRef::npos)
    return createStringError("the dynamic linker cannot search '" + Folder +
                             "'; move it to a path without ':' and ';'");
  addToList("LD_LIBRARY_PATH", Folder, /*AtFront=*/true);

  // Preload only where it is needed: a preloaded library reaches every child,
  // and AddressSanitizer refuses it.
  Dependencies Its = readDependencies(Program);
  for (StringRef Name : {"libomptarget.so.22.1", "libLLVMOffload.so.22.1"})
    if (Preload || (Its.HasRPath && is_contained(Its.Needed, Name)))
      if (Error Err = preload(Folder + "/" + Name, Program))
        return Err;
  return useAdapter(Folder, Program, Its);
}

} // namespace offload::run
