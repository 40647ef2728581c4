//===- Translation.cpp - A build's flags in clang's terms -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Translation.h"
#include "DeviceText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/VersionTuple.h"

#include <map>

using namespace llvm;

namespace offload::cc {
namespace {

constexpr StringLiteral Triple = "spirv64-intel";

constexpr StringLiteral OpenMPFlags[] = {"-fopenmp",        "-fiopenmp",
                                         "-qopenmp",        "-fopenmp=libiomp5",
                                         "-fopenmp=libomp", "-fopenmp=libgomp"};
constexpr StringLiteral NoOpenMPFlags[] = {"-fno-openmp", "-fno-iopenmp",
                                           "-qno-openmp"};
/// The other flags about offloading that Request reads, up to any `=`.
constexpr StringLiteral OffloadingFlags[] = {"-fopenmp-targets",
                                             "--offload-targets",
                                             "--offload-arch",
                                             "-Xopenmp-target-backend",
                                             "-Xs",
                                             "-qnextgen"};
constexpr StringLiteral PreprocessOnly[] = {"-E", "-M", "-MM"};
constexpr StringLiteral CompileOnly[] = {"-c", "-S", "-fsyntax-only", "-r"};

/// Flags whose value is the next argument, and could be mistaken for a flag or
/// an input. Each flag that begins with -X has such a value too.
constexpr StringLiteral TakesValue[] = {
    "-o",       "-L",      "-l",         "-mllvm",   "-MF",         "-MT",
    "-include", "-MQ",     "-x",         "-D",       "-U",          "-I",
    "-isystem", "-iquote", "-idirafter", "-imacros", "-isysroot",   "--sysroot",
    "-target",  "-u",      "-z",         "-B",       "-include-pch"};

/// The prefixes of flags that instrument or harden code in ways that a device
/// cannot run.
constexpr StringLiteral HostOnly[] = {
    "--coverage",        "-coverage",
    "-fcf-protection",   "-fcoverage-mapping",
    "-fcs-profile",      "-finstrument-function",
    "-fno-sanitize",     "-fpatchable-function-entry",
    "-fprofile-",        "-fsanitize",
    "-fsplit-stack",     "-fstack-clash-protection",
    "-fstack-protector", "-ftest-coverage",
    "-fxray-",           "-fzero-call-used-regs",
    "-gsplit-dwarf",     "-pg"};

bool isSPIRV(StringRef Target) {
  return Target.starts_with("spir64") || Target.starts_with("spirv64");
}

Error refuse(StringRef Name) {
  return createStringError("cannot build for '" + Name +
                           "': this compiler writes SPIR-V, which "
                           "runs on Intel and NVIDIA GPUs; use -fopenmp alone");
}

/// Whether \p Path is an object or an archive with device code in it.
bool holdsDeviceCode(const Twine &Path) {
  // Reading a pipe would use it up, or wait for ever.
  if (!sys::fs::is_regular_file(Path))
    return false;
  ErrorOr<std::unique_ptr<MemoryBuffer>> File =
      MemoryBuffer::getFile(Path, false, /*RequiresNullTerminator=*/false);
  // The linker reports a file that is missing or damaged.
  SmallVector<object::OffloadFile> Found;
  if (File &&
      identify_magic((*File)->getBuffer()) != file_magic::elf_shared_object)
    consumeError(object::extractOffloadBinaries(**File, Found));
  return !Found.empty();
}

/// Refuses the output of -E if it lacks the text that the device would see.
Error checkPreprocessed(StringRef Path) {
  // clang reports a file that is missing, and must be the one to read a pipe.
  if (!sys::fs::is_regular_file(Path))
    return Error::success();
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  StringRef Rest =
      File ? (*File)->getBuffer().split(DeviceDiffersMarker).second : "";
  if (Rest.empty())
    return Error::success();
  return createStringError(
      "'" + Path + "' has only the host's text, but '" +
      Rest.split(">\"\n").first +
      "' tests a macro of the device; compile the source file instead");
}

/// Whether \p Path is the file with which a Meson before 1.3 reads _OPENMP.
/// That Meson finds no OpenMP at all if the value stands for a version
/// after 5.0.
bool isProbeOfOldMeson(StringRef Path) {
  auto Read = [](const Twine &Name) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Name);
    return File ? (*File)->getBuffer().str() : "";
  };
  auto [Build, Probe] = Path.rsplit("/meson-private/");
  if (Probe.empty() || !StringRef(Read(Path)).contains("#ifndef _OPENMP"))
    return false;
  std::string Log = Read(Build + "/meson-logs/meson-log.txt");
  VersionTuple Version;
  return !Version.tryParse(
             StringRef(Log).split("\nVersion: ").second.split('\n').first) &&
         Version < VersionTuple(1, 3);
}

bool isHeader(StringRef Path) {
  return is_contained({".h", ".hh", ".hpp", ".hxx"},
                      sys::path::extension(Path));
}

/// What a command line asks for.
class Request {
public:
  Error read(ArrayRef<const char *> Arguments);
  Command write(StringRef Prefix) const;
  bool offloads() const;
  ArrayRef<std::string> getOtherTargets() const { return OtherTargets; }

private:
  Error readTargets(StringRef List);
  Error readArchitectures(StringRef List);
  Error readPair(StringRef Flag, StringRef Value);
  Error readFlag(StringRef Flag);
  void readLinkerWord(StringRef Word);
  Error compilePreprocessedAsSource();
  bool linksDeviceCode() const;
  bool has(StringRef Flag) const {
    return is_contained(make_first_range(Passed), Flag);
  }

  /// Each argument that clang gets, and whether it is for the host only.
  std::vector<std::pair<std::string, bool>> Passed;
  SmallVector<std::string> Architectures, OtherTargets;
  SmallVector<StringRef> Inputs, Libraries, LibraryFolders;
  /// The -x that is in force for each file in Passed, by the file's index.
  std::map<size_t, StringRef> Languages;
  StringRef Output = "-", Language = "none";
  std::optional<bool> OpenMP;
  bool NamesSPIRV = false, Preprocesses = false, Links = true;
  bool Precompiles = false;
};

Error Request::readTargets(StringRef List) {
  for (StringRef Entry : split(List, ',')) {
    // Intel's compiler takes the device's flags here: spir64="-O1 -g".
    auto [Target, Flags] = Entry.split('=');
    if (Target.starts_with("nvptx") || Target.starts_with("amdgcn"))
      return refuse(Target);
    if (isSPIRV(Target))
      NamesSPIRV = true;
    else
      OtherTargets.emplace_back(Target);
    SmallVector<StringRef> Words;
    SplitString(Flags, Words, " \"");
    for (StringRef Word : Words)
      Passed.insert(Passed.end(),
                    {{"-Xarch_device", false}, {Word.str(), false}});
  }
  return Error::success();
}

Error Request::readArchitectures(StringRef List) {
  NamesSPIRV = true;
  for (StringRef Name : split(List, ',')) {
    if (Name.starts_with("sm_") || Name.starts_with("gfx"))
      return refuse(Name);
    Name.consume_front("intel_gpu_");
    std::string Spelled = Name.lower();
    replace(Spelled, '_', '-');
    // These two need no native code, as the driver compiles the SPIR-V.
    if (Name != "native" && Name != "generic" &&
        !is_contained(Architectures, Spelled))
      Architectures.push_back(Spelled);
  }
  return Error::success();
}

void Request::readLinkerWord(StringRef Word) {
  if (Word.consume_front("-L"))
    LibraryFolders.push_back(Word);
  else if (Word.consume_front("-l"))
    Libraries.push_back(Word);
  else
    Inputs.push_back(Word);
}

Error Request::readPair(StringRef Flag, StringRef Value) {
  auto [Name, Target] = Flag.split('=');
  if (Name == "-Xs" || Name == "-Xopenmp-target-backend") {
    StringRef Device = Value.trim();
    if (!Device.consume_front("-device ") || Device.trim().contains(' '))
      return createStringError("'" + Flag +
                               "' takes only \"-device <GPU>\", "
                               "not \"" +
                               Value + "\"");
    return readArchitectures(Device.trim());
  }
  if (Flag == "-L")
    LibraryFolders.push_back(Value);
  else if (Flag == "-l")
    Libraries.push_back(Value);
  else if (Flag == "-o")
    Output = Value;
  else if (Flag == "-x")
    Language = Value;
  else if (Flag == "-Xlinker")
    readLinkerWord(Value);
  Precompiles |= Language.ends_with("-header");
  Passed.emplace_back(
      isSPIRV(Target) ? (Name + "=" + Triple).str() : Flag.str(), false);
  Passed.emplace_back(Value, false);
  return Error::success();
}

Error Request::readFlag(StringRef Flag) {
  if (is_contained(OpenMPFlags, Flag) || is_contained(NoOpenMPFlags, Flag)) {
    OpenMP = is_contained(OpenMPFlags, Flag);
    return Error::success();
  }
  // This flag once chose Intel's LLVM-based compiler, and builds still pass it.
  if (Flag == "-qnextgen")
    return Error::success();
  StringRef Rest = Flag;
  if (Rest.consume_front("-fopenmp-targets=") ||
      Rest.consume_front("--offload-targets="))
    return readTargets(Rest);
  if (Rest.consume_front("--offload-arch="))
    return readArchitectures(Rest);

  Preprocesses |= is_contained(PreprocessOnly, Flag);
  Links &= !Preprocesses && !is_contained(CompileOnly, Flag);
  if (Rest.starts_with("-L") || Rest.starts_with("-l")) {
    readLinkerWord(Rest);
  } else if (Rest.consume_front("-Wl,")) {
    for (StringRef Word : split(Rest, ','))
      readLinkerWord(Word);
  } else if (Rest.consume_front("-x")) {
    Language = Rest;
  } else if (!Rest.starts_with("-obj") && Rest.consume_front("-o")) {
    Output = Rest;
  } else if (!Rest.starts_with("-") || Rest == "-") {
    Inputs.push_back(Rest);
    Languages[Passed.size()] = Language;
  }
  Precompiles |= Language.ends_with("-header");
  Passed.emplace_back(Flag, any_of(HostOnly, [&](StringRef Start) {
                        return Flag.starts_with(Start);
                      }));
  return Error::success();
}

Error Request::read(ArrayRef<const char *> Arguments) {
  while (!Arguments.empty()) {
    bool IsPair = classifyFlag(Arguments).NumWords == 2;
    StringRef Flag = Arguments.consume_front();
    if (Error Err =
            IsPair ? readPair(Flag, Arguments.consume_front()) : readFlag(Flag))
      return Err;
  }
  Precompiles |= !Inputs.empty() && all_of(Inputs, isHeader);
  // The configuration's linker flags would turn such a command into a link.
  if (Links && Precompiles)
    Passed.emplace_back("-c", false);
  Links &= !Precompiles && !(Inputs.empty() && Libraries.empty());
  if (!offloads())
    return Error::success();
  if (Error Err = compilePreprocessedAsSource())
    return Err;
  if (has("-E") && any_of(Inputs, isProbeOfOldMeson))
    Passed.emplace_back("-fopenmp-version=50", false);
  return Error::success();
}

/// clang compiles preprocessed text only for the host, so such a file is named
/// as a source. See PreprocessedInput.cpp of the front-end plugin.
Error Request::compilePreprocessedAsSource() {
  for (auto [Index, Given] : reverse(Languages)) {
    std::string Path = Passed[Index].first;
    StringRef Type = Given == "none" ? sys::path::extension(Path) : Given;
    bool IsC = Type == "cpp-output" || Type == ".i";
    if (!IsC && Type != "c++-cpp-output" && Type != ".ii")
      continue;
    if (Error Err = checkPreprocessed(Path))
      return Err;
    // clang warns of a -x that no file follows.
    if (Index != Languages.rbegin()->first)
      Passed.insert(Passed.begin() + Index + 1, {("-x" + Given).str(), false});
    Passed.insert(Passed.begin() + Index,
                  {{"-Wno-gnu-line-marker", false},
                   {"-fplugin-arg-offload-preprocessed=" + Path, false},
                   {IsC ? "-xc" : "-xc++", false}});
  }
  return Error::success();
}

/// Looks at the inputs, as CMake links OpenMP programs without -fopenmp.
bool Request::linksDeviceCode() const {
  if (any_of(Inputs, holdsDeviceCode))
    return true;
  std::string Listed = sys::Process::GetEnv("LIBRARY_PATH").value_or("");
  SmallVector<StringRef> Folders = LibraryFolders;
  SplitString(Listed, Folders, ":");
  for (StringRef Name : Libraries)
    for (StringRef Folder : Folders)
      if (Name.starts_with(":")
              ? holdsDeviceCode(Folder + "/" + Name.substr(1))
              : holdsDeviceCode(Folder + "/lib" + Name + ".a"))
        return true;
  return false;
}

bool Request::offloads() const {
  return OpenMP ? *OpenMP
                : NamesSPIRV || !OtherTargets.empty() ||
                      (Links && linksDeviceCode());
}

Command Request::write(StringRef Prefix) const {
  bool Offloads = offloads();
  bool UsesSPIRV = Offloads && (NamesSPIRV || OtherTargets.empty());
  std::vector<std::string> Result;
  if (UsesSPIRV) {
    Result.push_back(("--config=" + Prefix + "/share/level-zero.cfg").str());
    if (Links)
      for (const std::string &Name : Architectures)
        Result.insert(Result.end(),
                      {"-Xoffload-linker", "--offload-arch=" + Name});
  } else if (Offloads) {
    Result.emplace_back("-fopenmp");
    Result.push_back(
        ("-fplugin=" + Prefix + "/libexec/level-zero/frontend.so").str());
    if (Links)
      Result.insert(Result.end(), {("-L" + Prefix + "/lib").str(),
                                   ("-Wl,-rpath," + Prefix + "/lib").str()});
  }
  if (Offloads && !OtherTargets.empty())
    Result.push_back("-fopenmp-targets=" + join(OtherTargets, ","));
  // With both passes, -E would print the text twice, and -fsyntax-only would
  // run the device's pass without the notes that it needs from the host's.
  if (Offloads && (Preprocesses || has("-fsyntax-only")))
    Result.emplace_back("--offload-host-only");

  for (const auto &[Argument, IsForHost] : Passed) {
    if (IsForHost && UsesSPIRV)
      Result.emplace_back("-Xarch_host");
    Result.push_back(Argument);
  }
  // Under -P and -dM the text has no line markers, and is not for a cache.
  bool HasText = has("-E") && !has("-P") && !has("-dM") && !has("-M") &&
                 !has("-MM") && !has("-###");
  if (UsesSPIRV && HasText)
    return {Result, Output.str()};
  return {Result, std::nullopt};
}

} // namespace

FlagKind classifyFlag(ArrayRef<const char *> Arguments) {
  StringRef Flag = Arguments.front();
  bool IsPair = Arguments.size() > 1 &&
                (is_contained(TakesValue, Flag) ||
                 (Flag.starts_with("-X") && !Flag.starts_with("-Xclang=")));
  return {IsPair ? 2U : 1U,
          is_contained(OpenMPFlags, Flag) ||
              is_contained(NoOpenMPFlags, Flag) ||
              is_contained(OffloadingFlags, Flag.split('=').first)};
}

Expected<bool> asksForSPIRVAlone(ArrayRef<const char *> OpenMP) {
  Request Asked;
  if (Error Err = Asked.read(OpenMP))
    return Err;
  if (!Asked.getOtherTargets().empty())
    return refuse(Asked.getOtherTargets().front());
  return Asked.offloads();
}

Expected<Command> translate(ArrayRef<const char *> Arguments,
                            StringRef Prefix) {
  Request Asked;
  if (Error Err = Asked.read(Arguments))
    return Err;
  return Asked.write(Prefix);
}

} // namespace offload::cc
