//===- Dependencies.cpp - The libraries that libraries need ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dependencies.h"
#include "LibraryABI.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offload::wrapper {
namespace {

/// Returns the strings of the dynamic entries that have one of \p Tags.
SmallVector<StringRef> readDynamicStrings(const object::ELF64LEFile &File,
                                          ArrayRef<int64_t> Tags) {
  auto Entries = expectedToOptional(File.dynamicEntries());
  auto Sections = expectedToOptional(File.sections());
  if (!Entries || !Sections)
    return {};
  StringRef Table;
  for (const auto &Section : *Sections)
    if (Section.sh_type == ELF::SHT_DYNAMIC)
      Table = expectedToOptional(File.getLinkAsStrtab(Section)).value_or("");
  SmallVector<StringRef> Strings;
  for (const auto &Entry : *Entries)
    if (is_contained(Tags, Entry.getTag()))
      Strings.push_back(Table.substr(Entry.getVal()).split('\0').first);
  return Strings;
}

/// Returns the folders in which to look for what the library \p Path needs.
Words listSearchFolders(const LinkCommand &Command, StringRef Path,
                        const object::ELF64LEFile &File) {
  Words Lists = Command.RunPaths;
  Lists.push_back(sys::Process::GetEnv("LD_LIBRARY_PATH").value_or(""));
  for (StringRef List :
       readDynamicStrings(File, {ELF::DT_RUNPATH, ELF::DT_RPATH}))
    Lists.emplace_back(List);
  std::string Origin = sys::path::parent_path(getRealPath(Path)).str();
  Words Folders;
  for (StringRef List : Lists)
    for (StringRef Folder : split(List, ':'))
      if (Folder.consume_front("$ORIGIN") || Folder.consume_front("${ORIGIN}"))
        Folders.push_back(Origin + Folder.str());
      else if (!Folder.empty())
        Folders.emplace_back(Folder);
  Folders.push_back(Origin);
  return Folders;
}

/// Returns the real path of the library \p Name, or an empty string.
std::string findNeeded(const LinkCommand &Command, StringRef Name,
                       const Words &Folders) {
  if (Name.contains('/'))
    return getRealPath(Name);
  for (const std::string &Folder : Folders)
    if (std::string Path = Command.findFile(Folder + "/" + Name.str(), false);
        !Path.empty())
      return getRealPath(Path);
  return getRealPath(Command.findFile("-l:" + Name.str(), false));
}

} // namespace

bool hasExports(const object::ObjectFile &Library) {
  return any_of(Library.sections(), [](object::SectionRef Section) {
    return expectedToOptional(Section.getName()) == ompabi::ExportSection;
  });
}

Words findDependencies(const LinkCommand &Command, const Words &Named) {
  // As in the dynamic linker, the first library of a name serves all its users.
  StringSet<> Names, Paths;
  for (const std::string &Path : Named)
    Paths.insert(getRealPath(Path));
  Words Queue = Named, Exporters;
  for (size_t I = 0; I < Queue.size(); ++I) {
    std::string Path = Queue[I];
    auto File = expectedToOptional(object::ObjectFile::createObjectFile(Path));
    auto *Library =
        File ? dyn_cast<object::ELF64LEObjectFile>(File->getBinary()) : nullptr;
    if (!Library)
      continue;
    if (I >= Named.size() && hasExports(*Library))
      Exporters.push_back(Path);
    Words Folders = listSearchFolders(Command, Path, Library->getELFFile());
    for (StringRef Name :
         readDynamicStrings(Library->getELFFile(), {ELF::DT_NEEDED})) {
      std::string Found =
          Names.contains(Name) ? "" : findNeeded(Command, Name, Folders);
      if (Found.empty())
        continue;
      Names.insert(Name);
      if (Paths.insert(Found).second)
        Queue.push_back(Found);
    }
  }
  return Exporters;
}

} // namespace offload::wrapper
