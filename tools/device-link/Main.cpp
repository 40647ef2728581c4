//===- Main.cpp - The program that clang runs as spirv-link ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compile.h"
#include "support/IntelBuildOptions.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace {

cl::OptionCategory Category("Options, which clang passes on after "
                            "-Xoffload-linker");
cl::list<std::string> Objects(cl::Positional, cl::OneOrMore,
                              cl::desc("<device objects>"), cl::cat(Category));
cl::opt<std::string> Output("o", cl::Required, cl::desc("The image to write"),
                            cl::value_desc("file"), cl::cat(Category));
cl::list<std::string>
    Architectures("offload-arch", cl::CommaSeparated,
                  cl::desc("Add native code for these Intel GPUs, as ocloc "
                           "names them"),
                  cl::value_desc("pvc,dg2,..."), cl::cat(Category));
cl::opt<std::string>
    SavePrefix("save-spirv",
               cl::desc("Also write each module to <prefix>.<number>.spv"),
               cl::value_desc("prefix"), cl::cat(Category));
cl::opt<std::string>
    Pipeline("passes", cl::init("omp-link"),
             cl::desc("For debugging: run these passes in place of omp-link"),
             cl::value_desc("a,b,..."), cl::cat(Category));

// tools/linker-wrapper passes these. Each list is a file of names, each with a
// final null.
cl::opt<std::string> CandidateList(
    "candidates", cl::Hidden,
    cl::desc("The list of files that may define undefined symbols"));
cl::opt<std::string> HostSymbolList(
    "host-symbols", cl::Hidden,
    cl::desc("The list of symbols that the objects' host code has or uses"));
cl::opt<std::string> HiddenSymbolList(
    "hidden-symbols", cl::Hidden,
    cl::desc("The list of hidden definitions in the objects' host code"));
cl::opt<std::string> DependencyList(
    "dependencies", cl::Hidden,
    cl::desc("The list of libraries that only other libraries name"));
cl::opt<std::string> ImportList(
    "list-imports", cl::Hidden,
    cl::desc("Write the list of libraries that code was imported from"));
cl::opt<std::string>
    ExportFile("write-exports", cl::Hidden,
               cl::desc("Link a shared library, and write its exports"));
cl::list<std::string> Wrapped("wrap", cl::Hidden,
                              cl::desc("As for the host's linker"));
cl::opt<bool> AllowsDuplicates("allow-multiple-definition", cl::Hidden,
                               cl::desc("As for the host's linker"));

Error writeFile(const Twine &Path, StringRef Bytes) {
  return writeToOutput(Path.str(), [&](raw_ostream &Stream) {
    Stream << Bytes;
    return Error::success();
  });
}

Expected<std::string> readFile(const Twine &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return (*File)->getBuffer().str();
}

/// Returns an empty list if \p Path is empty.
Expected<std::vector<std::string>> readList(StringRef Path) {
  std::string Text;
  if (!Path.empty())
    if (Error Err = readFile(Path).moveInto(Text))
      return Err;
  std::vector<std::string> Names;
  for (StringRef Name : split(Text, '\0'))
    if (!Name.empty())
      Names.emplace_back(Name);
  return Names;
}

/// Builds native code for \p Architecture, from the first variant of the
/// program that Intel's offline compiler accepts.
Expected<std::string> buildNative(const offload::link::Compiled &Program,
                                  StringRef Architecture) {
  ErrorOr<std::string> Ocloc = sys::findProgramByName("ocloc");
  if (!Ocloc)
    return createStringError(
        "--offload-arch needs Intel's ocloc on the PATH; "
        "Debian has it in intel-ocloc, and Debian 12 in intel-opencl-icd");
  SmallString<128> Folder;
  if (std::error_code Code = sys::fs::createUniqueDirectory("ocloc", Folder))
    return createFileError("a temporary folder", Code);
  // A folder that stays behind does the link no harm.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  scope_exit Remove([&] { (void)sys::fs::remove_directories(Folder); });

  std::string Source = (Folder + "/module.spv").str();
  std::string Log = (Folder + "/log").str();
  namespace intel = offload::intel;
  std::string Options =
      join_items(" ", intel::LanguageOption, intel::GlobalAddressOption,
                 intel::OclocLargeBuffersOption);
  if (Program.FastMath)
    Options += (" " + intel::FastMathOption).str();
  for (auto [Number, Module] : enumerate(Program.Modules)) {
    if (Error Err = writeFile(Source, Module))
      return Err;
    // Newer oclocs append ".bin" to a name, unless it ends in ".out".
    if (sys::ExecuteAndWait(*Ocloc,
                            {*Ocloc, "compile", "-q", "-spirv_input", "-file",
                             Source, "-device", Architecture, "-options",
                             Options, "-out_dir", Folder, "-output",
                             "native.out", "-output_no_suffix"},
                            std::nullopt, {"", Log, Log}))
      continue;
    if (Number >= Program.NumComplete)
      for (const std::string &Region : Program.NeedDouble)
        offload::link::warn("the native code for '" + Architecture +
                            "' leaves out " + Region + ", which needs double");
    return readFile(Folder + "/native.out");
  }
  Expected<std::string> Text = readFile(Log);
  if (!Text)
    return Text.takeError();
  return createStringError("ocloc cannot build the device code for '" +
                           Architecture + "':\n" + StringRef(*Text).trim());
}

/// Wraps several images in offload binaries, one after the other. The plugin
/// loads the first image that the device accepts.
std::string bundle(ArrayRef<std::string> Images) {
  if (Images.size() == 1)
    return Images[0];
  std::string All;
  for (const std::string &Bytes : Images) {
    object::OffloadBinary::OffloadingImage Image;
    Image.TheImageKind = object::IMG_Object;
    Image.TheOffloadKind = object::OFK_OpenMP;
    Image.StringData["triple"] = "spirv64-intel";
    Image.Image = MemoryBuffer::getMemBuffer(Bytes, "", false);
    All += object::OffloadBinary::write(Image);
  }
  return All;
}

/// Compiles the files that the options name, and writes the files that
/// tools/linker-wrapper has asked for.
Expected<offload::link::Compiled> compileInputs() {
  offload::link::Inputs Files{.Objects = Objects,
                              .Wrapped = Wrapped,
                              .AllowsDuplicates = AllowsDuplicates,
                              .IsLibrary = !ExportFile.empty()};
  if (Error Err =
          joinErrors(readList(CandidateList).moveInto(Files.Candidates),
                     readList(HostSymbolList).moveInto(Files.HostSymbols)))
    return Err;
  if (Error Err =
          joinErrors(readList(HiddenSymbolList).moveInto(Files.HiddenSymbols),
                     readList(DependencyList).moveInto(Files.Dependencies)))
    return Err;
  offload::link::Compiled Device;
  if (Error Err = offload::link::compile(Files, Pipeline).moveInto(Device))
    return Err;
  std::string List;
  for (const std::string &Path : Device.Imports)
    List += Path + '\0';
  if (!ImportList.empty())
    if (Error Err = writeFile(ImportList, List))
      return Err;
  if (!ExportFile.empty())
    if (Error Err = writeFile(ExportFile, Device.Exports))
      return Err;
  return Device;
}

Error link(const char *Program) {
  std::string Self = sys::fs::getMainExecutable(Program, &Category);
  if (StringRef(Self).contains(':'))
    return createStringError(
        "the program could not find its libraries, because a run path ends at "
        "the ':' in '" +
        Self + "'; move the installation to a path without one");
  Expected<offload::link::Compiled> Device = compileInputs();
  if (!Device)
    return Device.takeError();
  if (!SavePrefix.empty())
    for (auto [Number, Module] : enumerate(Device->Modules))
      if (Error Err =
              writeFile(SavePrefix + "." + Twine(Number) + ".spv", Module))
        return Err;

  // clang's own --offload-arch reaches us only in the name of the output file.
  // test/OpenMP/Link/work-arounds.c fails once there is a better way.
  SmallVector<StringRef> Parts;
  if (Regex(R"(\.spirv64\.(.+)-[0-9a-f]{6}\.img$|\.spirv64\.([^-].*)\.img$)")
          .match(sys::path::filename(Output), &Parts))
    Architectures.push_back((Parts[1] + Parts[2]).str());

  std::vector<std::string> Images;
  for (const std::string &Architecture : Architectures)
    if (Error Err =
            buildNative(*Device, Architecture).moveInto(Images.emplace_back()))
      return Err;
  append_range(Images, Device->Modules);
  return writeFile(Output, bundle(Images));
}

} // namespace

int main(int Count, char **Words) {
  InitLLVM Init(Count, Words);
  setBugReportMsg("The link step of level-zero.cfg crashed.\n");
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "spirv-link " OFFLOAD_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      Count, Words, "Links OpenMP device code, and writes it as SPIR-V\n");
  int Status = 0;
  handleAllErrors(link(Words[0]), [&](const ErrorInfoBase &Failure) {
    WithColor::error(errs(), "spirv-link") << Failure.message() << '\n';
    Status = 1;
  });
  return Status;
}
