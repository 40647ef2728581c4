//===- DeviceInputs.cpp - The device code of a link's files ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which members of an archive a link takes depends on the linker, on the order
// of its inputs and on many options. So we ask the linker, with --trace.
//
//===----------------------------------------------------------------------===//

#include "DeviceInputs.h"
#include "Dependencies.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offload::wrapper {
namespace {

std::string getMemberKey(const Twine &Archive, StringRef Member) {
  return getRealPath(Archive) + '\0' + Member.str();
}

/// \p File is an ELF object or bitcode.
Expected<HostSymbols> listSymbols(MemoryBufferRef File) {
  HostSymbols Lists;
  auto Add = [&](StringRef Name, bool IsHidden) {
    Lists.All += Name.str() + '\0';
    if (IsHidden)
      Lists.Hidden += Name.str() + '\0';
  };
  if (identify_magic(File.getBuffer()) == file_magic::bitcode) {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = getLazyBitcodeModule(File, Context);
    if (!M)
      return M.takeError();
    for (const GlobalValue &Symbol : (*M)->global_values())
      if (!Symbol.hasLocalLinkage())
        Add(Symbol.getName(),
            Symbol.hasHiddenVisibility() && !Symbol.isDeclaration());
    return Lists;
  }
  auto Object = object::ObjectFile::createELFObjectFile(File);
  if (!Object)
    return Object.takeError();
  for (object::ELFSymbolRef Symbol : (*Object)->symbols()) {
    StringRef Name;
    uint32_t Flags = 0;
    if (Error Err = joinErrors(Symbol.getName().moveInto(Name),
                               Symbol.getFlags().moveInto(Flags)))
      return Err;
    if (Symbol.getBinding() != ELF::STB_LOCAL)
      Add(Name, (Flags & object::SymbolRef::SF_Hidden) &&
                    !(Flags & object::SymbolRef::SF_Undefined));
  }
  return Lists;
}

/// Whether \p Text may be a linker script that names files. It may also be data
/// for --format=binary, with far too many words to look each up.
bool mayLinkFiles(StringRef Text) {
  constexpr StringLiteral Commands[] = {"INPUT", "GROUP", "STARTUP", "INCLUDE",
                                        "SECTIONS"};
  return !Text.contains('\0') &&
         any_of(Commands, [&](StringRef Word) { return Text.contains(Word); });
}

/// Removes -Map, whose file may be named after the output of the trial.
void dropMapOption(Words &Command) {
  for (auto At = Command.begin(); At != Command.end();) {
    StringRef Name = StringRef(*At).split('=').first;
    if (Name == "-Map" || Name == "--Map")
      At = Command.erase(
          At, std::ranges::next(At, Name == *At ? 2 : 1, Command.end()));
    else
      ++At;
  }
}

class InputScanner {
public:
  InputScanner(const LinkCommand &Command, Workspace &Temporaries)
      : Command(Command), Temporaries(Temporaries),
        Trial(withRuntime(Command.Host)) {}
  Expected<std::optional<DeviceInputs>> run();

private:
  Error scan(const std::string &Path, LinkCommand::Input Word, bool InScript);
  Expected<bool> addObject(MemoryBufferRef File, const Twine &Name);
  Error addLibrary(MemoryBufferRef File, size_t Index);
  Expected<std::string> scanArchive(MemoryBufferRef File, bool MayCopy);
  Error scanScript(MemoryBufferRef File, LinkCommand::Input Word);
  void noteTraceLine(StringRef Line);
  Expected<bool> runTrial();

  const LinkCommand &Command;
  Workspace &Temporaries;
  Words Trial;
  DeviceInputs Result;
  std::vector<DeviceObject> Objects;
  /// Indexes Objects by the real path of a file, or by getMemberKey.
  StringMap<SmallVector<size_t, 1>> ByKey;
  /// The real path of each scanned file, with the copy that stands in for it in
  /// the trial, if any does.
  StringMap<std::string> Scanned;
  StringSet<> ThinArchives;
  Words SharedLibraries;
  /// The objects that the command itself names.
  SmallVector<size_t> Named;
  SetVector<size_t> Taken;
  bool NeedsTrial = false;
};

/// Returns whether \p File holds device code.
Expected<bool> InputScanner::addObject(MemoryBufferRef File,
                                       const Twine &Name) {
  if (!is_contained({file_magic::elf_relocatable, file_magic::bitcode},
                    identify_magic(File.getBuffer())))
    return false;
  // An archive aligns its members to only two bytes.
  std::unique_ptr<MemoryBuffer> Aligned;
  if (!isAddrAligned(Align(8), File.getBufferStart()))
    File = *(Aligned = MemoryBuffer::getMemBufferCopy(File.getBuffer()));
  SmallVector<object::OffloadFile> Code;
  if (Error Err = object::extractOffloadBinaries(File, Code))
    return createFileError(Name, std::move(Err));
  if (Code.empty())
    return false;
  HostSymbols Symbols;
  if (Error Err = listSymbols(File).moveInto(Symbols))
    return createFileError(Name, std::move(Err));
  Objects.push_back(
      {Name.str(),
       {std::move_iterator(Code.begin()), std::move_iterator(Code.end())},
       std::move(Symbols),
       identify_magic(File.getBuffer()) == file_magic::bitcode});
  return true;
}

Error InputScanner::addLibrary(MemoryBufferRef File, size_t Index) {
  std::string Path = File.getBufferIdentifier().str();
  auto Library = object::ObjectFile::createELFObjectFile(File);
  if (!Library)
    return createFileError(Path, Library.takeError());
  if (hasExports(**Library))
    Result.Libraries.push_back({Path, Index});
  Result.HostLibraries.push_back(Path);
  SharedLibraries.push_back(Path);
  return Error::success();
}

/// Members may have equal names, which a trace would not tell apart. If so, and
/// if \p MayCopy, returns a copy of the archive in which their names differ.
Expected<std::string> InputScanner::scanArchive(MemoryBufferRef File,
                                                bool MayCopy) {
  StringRef Path = File.getBufferIdentifier();
  auto Archive = object::Archive::create(File);
  if (!Archive)
    return createFileError(Path, Archive.takeError());
  Error Failure = Error::success();
  std::vector<object::Archive::Child> Children;
  for (const object::Archive::Child &Child : (*Archive)->children(Failure))
    Children.push_back(Child);
  if (Failure)
    return createFileError(Path, std::move(Failure));

  struct Member {
    StringRef Name;
    /// Where the header's field for the name is.
    size_t Offset;
    size_t Object;
  };
  SmallVector<Member> Members;
  StringMap<unsigned> Counts;
  for (const object::Archive::Child &Child : Children) {
    StringRef Name;
    MemoryBufferRef Bytes;
    bool HasCode = false;
    if (Error Err = joinErrors(Child.getName().moveInto(Name),
                               Child.getMemoryBufferRef().moveInto(Bytes)))
      return createFileError(Path, std::move(Err));
    if (Error Err = addObject(Bytes, Path + "(" + Name + ")").moveInto(HasCode))
      return Err;
    ++Counts[Name];
    if (!HasCode)
      continue;
    Members.push_back({Name, Child.getChildOffset(), Objects.size() - 1});
    if ((*Archive)->isThin())
      ByKey[getRealPath(cantFail(Child.getFullName()))].push_back(
          Objects.size() - 1);
  }
  if (Members.empty())
    Result.HostLibraries.emplace_back(Path);
  if ((*Archive)->isThin())
    ThinArchives.insert(getRealPath(Path));
  NeedsTrial |= !Members.empty();

  auto UniqueName = [](Member &Next) { return "d#" + utostr(Next.Object); };
  std::string Copy;
  if (MayCopy && !(*Archive)->isThin() &&
      any_of(Members, [&](Member &Next) { return Counts[Next.Name] > 1; })) {
    constexpr size_t NameField = 16;
    std::string Bytes = File.getBuffer().str();
    for (Member &Next : Members) {
      std::string Name = UniqueName(Next) + "/";
      Name.resize(NameField, ' ');
      Bytes.replace(Next.Offset, NameField, Name);
    }
    if (Error Err = Temporaries.write(Path, "a", Bytes).moveInto(Copy))
      return Err;
  }
  for (Member &Next : Members)
    ByKey[Copy.empty() ? getMemberKey(Path, Next.Name)
                       : getMemberKey(Copy, UniqueName(Next))]
        .push_back(Next.Object);
  return Copy;
}

/// Scans each file that a word of a linker script may name. The trial shows
/// which of them the script does link.
Error InputScanner::scanScript(MemoryBufferRef File, LinkCommand::Input Word) {
  SmallVector<StringRef> Names;
  SplitString(File.getBuffer(), Names, " \t\r\n(),;\"");
  StringRef Folder = sys::path::parent_path(File.getBufferIdentifier());
  size_t Before = Objects.size();
  for (StringRef Name : Names) {
    if (!Name.starts_with("-l") && !Name.contains('.'))
      continue;
    for (const std::string &Place :
         {(Folder + "/" + Name).str(), Name.str(), ("-l:" + Name).str()})
      if (std::string Path = Command.findFile(Place, Word.IsStatic);
          !Path.empty()) {
        if (Error Err = scan(Path, Word, /*InScript=*/true))
          return Err;
        break;
      }
  }
  NeedsTrial |= Objects.size() > Before;
  return Error::success();
}

Error InputScanner::scan(const std::string &Path, LinkCommand::Input Word,
                         bool InScript) {
  std::string Real = getRealPath(Path);
  if (auto [Known, IsNew] = Scanned.try_emplace(Real); !IsNew) {
    if (!Known->second.empty() && !InScript)
      Trial[Word.Index] = Known->second;
    return Error::success();
  }
  std::unique_ptr<MemoryBuffer> File;
  if (Error Err = readFile(Path).moveInto(File))
    return Err;
  switch (identify_magic(File->getBuffer())) {
  case file_magic::elf_shared_object:
    return addLibrary(*File, Word.Index);
  case file_magic::archive: {
    std::string Copy;
    if (Error Err = scanArchive(*File, !InScript).moveInto(Copy))
      return Err;
    if (!Copy.empty())
      Trial[Word.Index] = Scanned[Real] = Copy;
    return Error::success();
  }
  case file_magic::unknown:
    return mayLinkFiles(File->getBuffer()) ? scanScript(*File, Word)
                                           : Error::success();
  default:
    Expected<bool> HasCode = addObject(*File, Path);
    if (HasCode && *HasCode) {
      ByKey[Real] = {Objects.size() - 1};
      if (!InScript)
        Named.push_back(Objects.size() - 1);
    }
    return HasCode.takeError();
  }
}

/// A line names a file, or a member as "(archive)member" for GNU ld and as
/// "archive(member)" for the other linkers. Both parts may hold parentheses.
void InputScanner::noteTraceLine(StringRef Line) {
  Line.consume_front("trace: "); // From mold.
  auto Take = [&](const std::string &Key) {
    auto Found = ByKey.find(Key);
    if (Found != ByKey.end())
      Taken.insert_range(Found->second);
    return Found != ByKey.end();
  };
  if (Take(getRealPath(Line)))
    return;
  for (auto [At, Letter] : enumerate(Line)) {
    StringRef Archive, Member;
    if (Letter == ')' && Line.starts_with("("))
      std::tie(Archive, Member) =
          std::pair(Line.slice(1, At), Line.substr(At + 1));
    else if (Letter == '(' && Line.ends_with(")"))
      std::tie(Archive, Member) =
          std::pair(Line.take_front(At), Line.slice(At + 1, Line.size() - 1));
    else
      continue;
    if (Take(getMemberKey(Archive, Member)))
      return;
    // gold gives the path of a thin archive's member.
    if (ThinArchives.contains(getRealPath(Archive)) &&
        Take(getRealPath(Member)))
      return;
  }
}

/// Returns whether the host's link works.
Expected<bool> InputScanner::runTrial() {
  auto Refuse = [&](const Twine &Cause) {
    return createStringError("cannot tell which members of archives the link "
                             "takes, because '" +
                             Trial[0] + "' " + Cause +
                             "; use -fuse-ld=bfd or -fuse-ld=lld");
  };
  std::string Output, Log;
  if (Error Err =
          joinErrors(Temporaries.write(Command.Output, "out").moveInto(Output),
                     Temporaries.write("trace", "txt").moveInto(Log)))
    return Err;
  // gold's trace leaves out bitcode, and GNU ld takes the same members.
  if (StringRef Linker = Command.Host[0];
      StringRef(getRealPath(Linker)).ends_with("gold") &&
      any_of(Objects, std::mem_fn(&DeviceObject::IsBitcode))) {
    Trial[0] = (sys::path::parent_path(Linker) + "/ld.bfd").str();
    erase_if(Trial, [](StringRef Word) {
      return Word.starts_with("--icf=") || Word.starts_with("--thread") ||
             Word == "--gdb-index";
    });
    Trial.emplace_back("--unresolved-symbols=ignore-all");
  }
  dropMapOption(Trial);
  // GNU ld names members only if it gets the option twice.
  Trial.insert(Trial.end(), {"-t", "-t", "--strip-debug", "-o", Output});
  if (any_of(Trial,
             [](StringRef Word) { return Word.starts_with("-plugin-opt="); }))
    Trial.emplace_back("-plugin-opt=O0");
  Expected<bool> Works = wrapper::run(Trial, {std::nullopt, Log, ""});
  if (!Works)
    return Works;
  // The user's own command gives the messages, with the right names of files.
  if (!*Works) {
    Works = wrapper::run(withRuntime(Command.Host));
    if (!Works || !*Works)
      return Works;
    // NOLINTNEXTLINE(bugprone-unused-return-value): the link fails either way.
    (void)sys::fs::remove(Command.Output);
    return Refuse("fails with -t");
  }
  std::unique_ptr<MemoryBuffer> Trace;
  if (Error Err = readFile(Log).moveInto(Trace))
    return Err;
  if (Trace->getBufferSize() == 0)
    return Refuse("prints nothing with -t");
  for (StringRef Line : split(Trace->getBuffer(), '\n'))
    noteTraceLine(Line);
  if (!is_contained(Trial, "--start-lib"))
    for (size_t Index : Named)
      if (!Taken.contains(Index))
        return Refuse("does not list '" + Objects[Index].Name + "' with -t");
  return true;
}

Expected<std::optional<DeviceInputs>> InputScanner::run() {
  // The host's linker reports a file that is missing.
  for (LinkCommand::Input Word : Command.Inputs)
    if (std::string Path =
            Command.findFile(Command.Host[Word.Index], Word.IsStatic);
        !Path.empty())
      if (Error Err = scan(Path, Word, /*InScript=*/false))
        return Err;
  // Objects between --start-lib and --end-lib act as an archive.
  if (NeedsTrial ||
      (!Objects.empty() && is_contained(Command.Host, "--start-lib"))) {
    Expected<bool> Works = runTrial();
    if (!Works)
      return Works.takeError();
    if (!*Works)
      return std::nullopt;
  } else {
    Taken.insert_range(seq(Objects.size()));
  }
  for (size_t Index : Taken)
    Result.Taken.push_back(std::move(Objects[Index]));
  for (auto [Index, Object] : enumerate(Objects))
    if (!Taken.contains(Index))
      Result.LeftOut.push_back(std::move(Object));
  if (!Taken.empty())
    Result.Dependencies = findDependencies(Command, SharedLibraries);
  return std::move(Result);
}

} // namespace

Expected<std::optional<DeviceInputs>>
findDeviceInputs(const LinkCommand &Command, Workspace &Temporaries) {
  return InputScanner(Command, Temporaries).run();
}

} // namespace offload::wrapper
