//===- ModuleFiles.cpp - Keeps declare target in module files -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module file is Fortran, after a line with its checksum and a line with the
// checksum of each module that it uses. A variable gets two more lines:
//
//   !$omp declare target(level)
//   !offload-fc: to _QMsettingsElevel
//
// The directive keeps flang from taking the variable for one of a
// `firstprivate` clause, but leaves no trace in HLFIR. The comment is for the
// mends.
//
//===----------------------------------------------------------------------===//

#include "ModuleFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::fc {
namespace {

using hlfir::DeviceVariables;

constexpr StringLiteral ModuleHeader = "\xef\xbb\xbf!mod$ v1 sum:",
                        VariableMark = "\n!offload-fc: ";

/// A folder that cannot be read is empty, as it is to flang.
std::vector<std::string> listFolder(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (sys::fs::directory_iterator At(Folder, Code), End; !Code && At != End;
       At.increment(Code))
    Paths.push_back(At->path());
  return Paths;
}

/// flang's checksum is the 64-bit FNV-1a hash.
std::string getChecksum(StringRef Text) {
  uint64_t Hash = 0xcbf29ce484222325;
  for (uint8_t Byte : Text.bytes())
    Hash = (Hash ^ Byte) * 0x100000001b3;
  return utohexstr(Hash, /*LowerCase=*/true, /*Width=*/16);
}

/// The lines that record those of \p Variables that \p Line declares. The
/// symbols of the module's variables start with \p Scope.
std::string getRecord(StringRef Line, StringRef Scope,
                      const DeviceVariables &Variables) {
  static const Regex Declaration("(^common/|::/?)([^(=/]+)"),
      Binding("bind\\(c(, ?name=\"([^\"]*)\")?\\)");
  SmallVector<StringRef> Declared, Bound;
  if (!Declaration.match(Line, &Declared))
    return "";
  StringRef Name = Declared[2];
  bool IsBlock = Declared[1].ends_with("/");
  std::string Symbol = (IsBlock ? Name + "_" : Scope + Name).str();
  if (Binding.match(Line, &Bound))
    Symbol = Bound[1].empty() ? Name : Bound[2];
  else if (IsBlock && !Variables.contains(Symbol))
    Symbol = Name;
  auto Found = Variables.find(Symbol);
  if (Found == Variables.end())
    return "";
  return ((IsBlock ? Twine() : "\n!$omp declare target(" + Name + ")") +
          VariableMark + Found->second + " " + Symbol)
      .str();
}

/// The start of the symbols of the variables of the unit that \p Line begins.
std::string getScope(StringRef Line, const DeviceVariables &Variables) {
  if (Line.consume_front("module "))
    return ("_QM" + Line + "E").str();
  // The symbol also names the submodules in between, which the line does not.
  StringRef Module = Line.split('(').second.split(')').first.split(':').first;
  std::string End = ("S" + Line.rsplit(' ').second + "E").str();
  for (StringRef Symbol : Variables.keys())
    if (Symbol.starts_with(("_QM" + Module + "S").str()) &&
        Symbol.contains(End))
      return Symbol.take_front(Symbol.find(End) + End.size()).str();
  return "_Q";
}

/// Adds the records to the end of each module's specification part.
std::string addRecords(StringRef Text, const DeviceVariables &Own,
                       const DeviceVariables &Imported) {
  static const Regex Opening("^(type[,:]|(abstract )?interface( |$))"),
      Unit("^(module |submodule\\(.*\\) )[^ ]+$");
  std::string Result, Scope, Records;
  const DeviceVariables *Variables = nullptr;
  // The number of open types and interface blocks.
  unsigned Depth = 0;
  for (StringRef Line : split(Text.rtrim('\n'), '\n')) {
    if (Scope.empty()) {
      if (Unit.match(Line)) {
        Variables = Variables ? &Imported : &Own;
        Scope = getScope(Line, *Variables);
      }
    } else if (Opening.match(Line)) {
      ++Depth;
    } else if (Depth) {
      Depth -= Line == "end type" || Line == "end interface";
    } else if (Line == "contains" || Line == "end") {
      Result += std::exchange(Records, "");
      Scope.clear();
    } else {
      Records += getRecord(Line, Scope, *Variables);
    }
    Result += ("\n" + Line).str();
  }
  return Result.substr(1) + '\n';
}

struct ModuleFile {
  std::string Path, Checksum, Text;
};

/// A new checksum changes the files that name it, and so their checksums.
void updateChecksums(MutableArrayRef<ModuleFile> Files) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (ModuleFile &File : Files) {
      std::string Old = std::exchange(File.Checksum, getChecksum(File.Text));
      if (Old == File.Checksum)
        continue;
      Changed = true;
      std::string Need = "!need$ " + Old;
      for (ModuleFile &User : Files)
        if (size_t At = User.Text.find(Need); At != std::string::npos)
          User.Text.replace(At, Need.size(), "!need$ " + File.Checksum);
    }
}

} // namespace

DeviceVariables readModuleFiles(const SourceJob &Job, StringRef Written) {
  StringSet<> Seen;
  for (const std::string &Path : listFolder(Written))
    Seen.insert(sys::path::filename(Path));
  std::string Suffix = Job.getModuleSuffix();
  DeviceVariables Variables;
  for (const std::string &Folder : Job.getModulePath())
    for (const std::string &Path : listFolder(Folder)) {
      if (!Path.ends_with(Suffix) ||
          !Seen.insert(sys::path::filename(Path)).second)
        continue;
      // flang reports a file that it needs and cannot read.
      auto File = MemoryBuffer::getFile(Path);
      if (!File)
        continue;
      for (StringRef Record :
           drop_begin(split((*File)->getBuffer(), VariableMark))) {
        auto [Clause, Symbol] = Record.split('\n').first.split(' ');
        Variables[Symbol] = Clause;
      }
    }
  return Variables;
}

Error installModuleFiles(const SourceJob &Job, StringRef Written,
                         const DeviceVariables &Own,
                         const DeviceVariables &Imported) {
  std::vector<ModuleFile> Files;
  for (const std::string &Path : listFolder(Written)) {
    Expected<std::string> Text = readFile(Path);
    if (!Text)
      return Text.takeError();
    auto [Header, Body] = StringRef(*Text).split('\n');
    if (!Header.consume_front(ModuleHeader))
      return createStringError("cannot read flang's module file " + Path);
    Files.push_back(
        {(Job.getModuleFolder() + "/" + sys::path::filename(Path)).str(),
         Header.str(),
         Own.empty() && Imported.empty() ? Body.str()
                                         : addRecords(Body, Own, Imported)});
  }
  updateChecksums(Files);
  for (const ModuleFile &File : Files) {
    std::string Text = (ModuleHeader + File.Checksum + "\n" + File.Text).str();
    // An unchanged file keeps its time, so that its users are not rebuilt.
    if (expectedToOptional(readFile(File.Path)) == Text)
      continue;
    if (Error Err = writeToOutput(File.Path, [&](raw_ostream &Out) {
          Out << Text;
          return Error::success();
        }))
      return Err;
  }
  return Error::success();
}

} // namespace offload::fc
