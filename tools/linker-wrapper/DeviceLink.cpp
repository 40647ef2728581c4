//===- DeviceLink.cpp - From device code to host objects ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang's own wrapper runs the device's linker for each target, and wraps the
// images in an object that registers them. It gets only the device code that we
// have chosen, and never sees the host's command.
//
//===----------------------------------------------------------------------===//

#include "DeviceLink.h"
#include "LibraryABI.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace offload::wrapper {
namespace {

constexpr StringLiteral OwnTriple = "spirv64-intel";

/// An object with a library's exports, from the file {1}, and with the offload
/// entry that names them {3}. The entry also keeps them from --gc-sections.
constexpr char ExportsSource[] = R"(
  .section {0},"a"
  .balign 8
.Lexports:
  .incbin "{1}"
  .section .rodata
.Lidentity:
  .asciz "{3}"
  .section llvm_offload_entries,"aw"
  .balign 8
  .quad 0
  .short 1, {4}
  .long {2}
  .quad .Lexports, .Lidentity, 0, 0, 0
  .section .note.GNU-stack,""
)";

class DeviceLinker {
public:
  DeviceLinker(const LinkCommand &Command, const DeviceInputs &Inputs,
               Workspace &Temporaries)
      : Command(Command), Inputs(Inputs), Temporaries(Temporaries) {}
  Expected<std::optional<Words>> run(StringRef Self);

private:
  Error addFile(const DeviceObject &From, StringRef Bytes, Words &To);
  Error addCode();
  Error addOption(StringRef Name, StringRef Contents, std::string &Path);
  Error describeHost();
  Expected<Words> readList(StringRef Path);
  Expected<bool> addExports(StringRef Path, Words &Objects);

  const LinkCommand &Command;
  const DeviceInputs &Inputs;
  Workspace &Temporaries;
  /// The arguments for clang's wrapper.
  Words Arguments;
  /// The files in which the link step may look for undefined symbols.
  Words Candidates;
};

Error DeviceLinker::addFile(const DeviceObject &From, StringRef Bytes,
                            Words &To) {
  // Messages about unreadable code have only this name to show.
  std::string Name = sys::path::filename(From.Name).str();
  std::ranges::replace_if(Name, std::not_fn(isAlnum), '_');
  return Temporaries.write(Name, "bin", Bytes).moveInto(To.emplace_back());
}

/// Other targets than ours get what clang's wrapper would give them: all
/// members of archives, and the host's libraries.
Error DeviceLinker::addCode() {
  StringSet<> Others;
  for (const DeviceObject &Object : Inputs.Taken)
    for (const object::OffloadFile &Part : Object.Code) {
      const object::OffloadBinary &Code = *Part.getBinary();
      if (Code.getTriple() != OwnTriple)
        Others.insert(Code.getTriple());
      if (Error Err = addFile(Object, Code.getData().take_front(Code.getSize()),
                              Arguments))
        return Err;
    }
  for (const DeviceLibrary &Library : Inputs.Libraries)
    Candidates.push_back(Library.Path);
  for (const DeviceObject &Object : Inputs.LeftOut)
    for (const object::OffloadFile &Part : Object.Code) {
      const object::OffloadBinary &Code = *Part.getBinary();
      if (Code.getTriple() == OwnTriple) {
        if (Error Err = addFile(Object, Code.getImage(), Candidates))
          return Err;
      } else if (Others.contains(Code.getTriple())) {
        if (Error Err = addFile(
                Object, Code.getData().take_front(Code.getSize()), Arguments))
          return Err;
      }
    }
  if (Others.empty())
    return Error::success();
  append_range(Arguments, Inputs.HostLibraries);
  for (auto [Index, Word] : enumerate(drop_end(Command.Host)))
    if (Word == "-rpath")
      Arguments.insert(Arguments.end(), {Word, Command.Host[Index + 1]});
  return Error::success();
}

/// Gives the link step the option \p Name, with a new file as its value.
Error DeviceLinker::addOption(StringRef Name, StringRef Contents,
                              std::string &Path) {
  if (Error Err = Temporaries.write(Name, "tmp", Contents).moveInto(Path))
    return Err;
  Arguments.push_back(
      ("--device-linker=" + OwnTriple + "=--" + Name + "=" + Path).str());
  return Error::success();
}

/// Tells the link step how the host binds the symbols of shared libraries.
Error DeviceLinker::describeHost() {
  std::string All, Hidden, Unused;
  for (const DeviceObject &Object : Inputs.Taken) {
    All += Object.Symbols.All;
    Hidden += Object.Symbols.Hidden;
  }
  if (Error Err = joinErrors(addOption("host-symbols", All, Unused),
                             addOption("hidden-symbols", Hidden, Unused)))
    return Err;
  return addOption("dependencies", join(Inputs.Dependencies, {"\0", 1}),
                   Unused);
}

Expected<Words> DeviceLinker::readList(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> List = readFile(Path);
  if (!List)
    return List.takeError();
  Words Paths;
  for (StringRef Next : split((*List)->getBuffer(), '\0'))
    if (!Next.empty())
      Paths.emplace_back(Next);
  return Paths;
}

/// Adds an object with the exports in \p Path, if there are any. Returns false
/// if the assembler has failed.
Expected<bool> DeviceLinker::addExports(StringRef Path, Words &Objects) {
  Expected<std::unique_ptr<MemoryBuffer>> Exports = readFile(Path);
  if (!Exports)
    return Exports.takeError();
  StringRef Identity =
      (*Exports)->getBuffer().take_front(ompabi::IdentityLength);
  if (Identity.empty())
    return true;
  std::string Quoted, Source;
  raw_string_ostream(Quoted).write_escaped(Path);
  std::string Text =
      formatv(ExportsSource, ompabi::ExportSection, Quoted,
              ompabi::IdentityEntryFlag, Identity, int(object::OFK_OpenMP));
  if (Error Err = joinErrors(
          Temporaries.write("exports", "s", Text).moveInto(Source),
          Temporaries.write("exports", "o").moveInto(Objects.emplace_back())))
    return Err;
  return wrapper::run({OFFLOAD_CLANG, "--no-default-config", "-c", Source, "-o",
                       Objects.back()});
}

Expected<std::optional<Words>> DeviceLinker::run(StringRef Self) {
  std::string Bundle, Unused, Imports, Exports;
  if (Error Err = Temporaries.write("images", "tmp").moveInto(Bundle))
    return Err;
  Arguments = {
      (sys::path::parent_path(OFFLOAD_CLANG) + "/clang-linker-wrapper").str(),
      ("--linker-path=" + Self).str(), (ListObjectsOption + Bundle).str()};
  append_range(Arguments, Command.ForWrapper);
  for (const std::string &Option : Command.ForDevice)
    Arguments.push_back(("--device-linker=" + OwnTriple + "=" + Option).str());
  if (Error Err = addCode())
    return Err;
  if (!Candidates.empty()) {
    if (Error Err =
            addOption("candidates", join(Candidates, {"\0", 1}), Unused))
      return Err;
  }
  if (!Inputs.Libraries.empty() || !Inputs.Dependencies.empty()) {
    if (Error Err =
            joinErrors(describeHost(), addOption("list-imports", "", Imports)))
      return Err;
  }
  if (Command.IsShared)
    if (Error Err = addOption("write-exports", "", Exports))
      return Err;
  Arguments.insert(Arguments.end(), {"-o", Command.Output});

  bool Works = false;
  Words Objects, Needed;
  if (Error Err = wrapper::run(Arguments).moveInto(Works))
    return Err;
  if (!Works)
    return std::nullopt;
  if (Error Err = readList(Bundle).moveInto(Objects))
    return Err;
  Temporaries.adopt(Objects);
  if (!Exports.empty())
    if (Error Err = addExports(Exports, Objects).moveInto(Works))
      return Err;
  if (!Works)
    return std::nullopt;
  if (!Imports.empty())
    if (Error Err = readList(Imports).moveInto(Needed))
      return Err;

  // A library must be loaded even if only device code uses it.
  Words Host;
  for (auto [Index, Word] : enumerate(Command.Host)) {
    if (Index == Command.ObjectsIndex)
      append_range(Host, Objects);
    if (any_of(Inputs.Libraries, [&](const DeviceLibrary &Library) {
          return Library.Index == Index && is_contained(Needed, Library.Path);
        }))
      Host.insert(Host.end(),
                  {"--push-state", "--no-as-needed", Word, "--pop-state"});
    else
      Host.push_back(Word);
  }
  return withRuntime(std::move(Host));
}

} // namespace

Expected<std::optional<Words>> linkDeviceCode(const LinkCommand &Command,
                                              const DeviceInputs &Inputs,
                                              Workspace &Temporaries,
                                              StringRef Self) {
  if (Inputs.Taken.empty())
    return Command.Host;
  return DeviceLinker(Command, Inputs, Temporaries).run(Self);
}

// clang's wrapper puts its objects behind the value of -o, which came last.
Error listObjects(StringRef List, ArrayRef<const char *> Arguments) {
  Arguments = Arguments.drop_until([](StringRef Word) { return Word == "-o"; });
  if (Arguments.size() < 2)
    return createStringError("'" + ListObjectsOption + "' needs -o");
  std::string Paths;
  for (auto [Index, Object] : enumerate(Arguments.drop_front(2))) {
    std::string Copy = (List + "." + Twine(Index) + ".o").str();
    if (std::error_code Code = sys::fs::copy_file(Object, Copy))
      return createFileError(Copy, Code);
    Paths += Copy + '\0';
  }
  return writeToOutput(List, [&](raw_ostream &Stream) {
    Stream << Paths;
    return Error::success();
  });
}

} // namespace offload::wrapper
