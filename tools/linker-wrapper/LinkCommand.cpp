//===- LinkCommand.cpp - What clang asks of its linker wrapper ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LinkCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offload::wrapper {
namespace {

/// The prefixes of the options of clang's wrapper that may come after
/// --linker-path. All that come before it are the wrapper's too.
constexpr StringLiteral WrapperOptions[] = {
    "--device-compiler=", "--device-linker=", "--should-extract=",
    "--offload-opt=",     "--wrapper-",       "--compression-level=",
    "--override-image="};

/// The linker's options, without their dashes, whose value may be the next word
/// and is no input, though a file may have that name.
constexpr StringLiteral TakesValue[] = {"o",
                                        "output",
                                        "l",
                                        "library",
                                        "L",
                                        "library-path",
                                        "z",
                                        "wrap",
                                        "sysroot",
                                        "h",
                                        "soname",
                                        "R",
                                        "f",
                                        "auxiliary",
                                        "F",
                                        "filter",
                                        "audit",
                                        "just-symbols",
                                        "plugin",
                                        "Map",
                                        "dynamic-linker",
                                        "out-implib",
                                        "exclude-libs",
                                        "version-script",
                                        "u",
                                        "undefined",
                                        "dynamic-list",
                                        "e",
                                        "entry",
                                        "dependency-file",
                                        "rpath",
                                        "rpath-link",
                                        "retain-symbols-file",
                                        "m",
                                        "mllvm"};

/// GNU ld searches these after the folders that clang names.
constexpr StringLiteral DefaultFolders[] = {
    "=/usr/local/lib/x86_64-linux-gnu", "=/usr/local/lib64", "=/usr/local/lib"};

bool isOneOf(StringRef Name, std::initializer_list<StringRef> Names) {
  return is_contained(Names, Name);
}

/// Whether \p Linker drops a section that only __start_ and __stop_ symbols
/// refer to, as lld does by default.
bool isLLD(StringRef Linker) {
  return sys::path::filename(getRealPath(Linker)).contains("lld");
}

} // namespace

LinkCommand::LinkCommand(ArrayRef<const char *> Arguments) : Host(1) {
  bool IsStatic = false, CollectsGarbage = false, DropsEntries = false,
       IsRelocatable = false;
  SmallVector<bool> Saved;
  while (!Arguments.empty()) {
    StringRef Word = Arguments.consume_front();
    IsVerbose |= Word == "--wrapper-verbose";
    if (Word.consume_front("--linker-path=")) {
      Host[0] = Word;
      continue;
    }
    if (Host[0].empty() || Word == "--compress" ||
        any_of(WrapperOptions,
               [&](StringRef Prefix) { return Word.starts_with(Prefix); })) {
      ForWrapper.emplace_back(Word);
      continue;
    }
    size_t Index = Host.size();
    Host.emplace_back(Word);
    if (!Word.starts_with("-")) {
      Inputs.push_back({Index, IsStatic});
      continue;
    }

    auto [Name, Value] = Word.ltrim('-').split('=');
    if (is_contained(TakesValue, Word.ltrim('-')) && !Arguments.empty())
      Host.emplace_back(Value = Arguments.consume_front());
    else if (Word.starts_with("-l") || Word.starts_with("-L") ||
             (Word.starts_with("-z") && Word.size() > 2))
      std::tie(Name, Value) = std::pair(Word.substr(1, 1), Word.substr(2));

    if (isOneOf(Name, {"l", "library"})) {
      Host.resize(Index);
      Host.push_back(("-l" + Value).str());
      Inputs.push_back({Index, IsStatic});
    } else if (isOneOf(Name, {"L", "library-path"})) {
      LibraryFolders.emplace_back(Value);
    } else if (isOneOf(Name, {"o", "output"})) {
      Output = Value;
      if (ObjectsIndex == 1)
        ObjectsIndex = Host.size();
    } else if (isOneOf(Name, {"rpath", "rpath-link", "R"})) {
      RunPaths.emplace_back(Value);
    } else if (Name == "sysroot") {
      SystemRoot = Value;
    } else if (isOneOf(Name, {"Bstatic", "static", "dn", "non_shared"})) {
      IsStatic = true;
    } else if (isOneOf(Name, {"Bdynamic", "dy", "call_shared"})) {
      IsStatic = false;
    } else if (Name == "push-state") {
      Saved.push_back(IsStatic);
    } else if (Name == "pop-state" && !Saved.empty()) {
      IsStatic = Saved.pop_back_val();
    } else if (Name == "wrap" && Value != "__tgt_register_lib") {
      ForDevice.push_back(("--wrap=" + Value).str());
    } else if (Name == "allow-multiple-definition" ||
               (Name == "z" && Value == "muldefs")) {
      ForDevice.emplace_back("--allow-multiple-definition");
    }
    IsShared |= isOneOf(Name, {"shared", "Bshareable"});
    IsRelocatable |= isOneOf(Name, {"r", "i", "Ur", "relocatable"});
    NeedsNoImage |= IsRelocatable || isOneOf(Name, {"version", "help"});
    CollectsGarbage |= Name == "gc-sections";
    DropsEntries |= Name == "z" && Value == "start-stop-gc";
  }
  LibraryFolders.insert(LibraryFolders.end(), std::begin(DefaultFolders),
                        std::end(DefaultFolders));
  // The libatomic of level-zero.cfg is for the last link. Here its archive's
  // members would be copied, and clash with another object's copies.
  constexpr StringLiteral Atomic[] = {"--push-state", "--as-needed", "-latomic",
                                      "--pop-state"};
  if (auto Found =
          std::ranges::search(Host, Atomic, std::equal_to<StringRef>());
      IsRelocatable) {
    Host.erase(Found.begin(), Found.end());
    Inputs.clear();
  }
  // Nothing but such symbols refers to the tables of kernels and variables.
  if (CollectsGarbage && (DropsEntries || isLLD(Host[0])))
    Host.insert(Host.end(), {"-z", "nostart-stop-gc"});
}

std::string LinkCommand::findFile(StringRef Name, bool IsStatic) const {
  if (!Name.consume_front("-l"))
    return sys::fs::is_regular_file(Name) ? Name.str() : "";
  Words Names;
  if (Name.consume_front(":"))
    Names = {Name.str()};
  else if (IsStatic)
    Names = {("lib" + Name + ".a").str()};
  else
    Names = {("lib" + Name + ".so").str(), ("lib" + Name + ".a").str()};
  for (StringRef Folder : LibraryFolders) {
    StringRef Root = Folder.consume_front("=") ? StringRef(SystemRoot) : "";
    for (const std::string &File : Names)
      if (std::string Path = (Root + Folder + "/" + File).str();
          sys::fs::is_regular_file(Path))
        return Path;
  }
  return "";
}

Words withRuntime(Words Host) {
  if (!is_contained(Host, "-lomptarget"))
    Host.insert(
        Host.end(),
        {"-lomptarget",
         (sys::path::parent_path(OFFLOAD_CLANG) + "/../lib/libomp.so").str()});
  return Host;
}

} // namespace offload::wrapper
