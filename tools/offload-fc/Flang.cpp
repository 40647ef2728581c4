//===- Flang.cpp - flang's commands ---------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Flang.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace clang::options;

namespace offload::fc {
namespace {

constexpr StringLiteral FlangName = "flang-22";

/// flang cannot compile for SPIR-V. Of its GPUs, this one has a single size of
/// pointer, and calls mathematical functions by their names in C.
constexpr StringLiteral DeviceTriple = "nvptx64-nvidia-cuda",
                        DeviceCPU = "sm_80";

/// The options that say what to write, or that act on optimised code.
constexpr unsigned OutputOptions[] = {
    OPT_Action_Group,      OPT_o,
    OPT_flto_EQ,           OPT_ffat_lto_objects,
    OPT_fpass_plugin_EQ,   OPT_opt_record_file,
    OPT_opt_record_format, OPT_opt_record_passes,
    OPT_R_Group,           OPT_save_temps_EQ,
    OPT_module_dir};

/// The options that only the host's code can follow.
constexpr unsigned HostOptions[] = {OPT_triple,
                                    OPT_target_cpu,
                                    OPT_tune_cpu,
                                    OPT_target_feature,
                                    OPT_mabi_EQ,
                                    OPT_mcmodel_EQ,
                                    OPT_mlarge_data_threshold_EQ,
                                    OPT_mllvm,
                                    OPT_fveclib,
                                    OPT_O_Group,
                                    OPT_W_Group,
                                    OPT_debug_info_kind_EQ,
                                    OPT_split_dwarf_file,
                                    OPT_split_dwarf_output,
                                    OPT_finstrument_functions,
                                    OPT_fprofile_generate,
                                    OPT_fprofile_use_EQ};

void addWords(Words &Command, ArrayRef<StringRef> More) {
  for (StringRef Word : More)
    Command.emplace_back(Word);
}

/// Has \p Command write HLFIR in the form that MLIR is sure to read back, and
/// with the lines from which kernels get their names.
void addHLFIRFlags(Words &Command, StringRef Output) {
  addWords(Command, {"-emit-hlfir", "-mmlir", "--mlir-print-op-generic",
                     "-mmlir", "--mlir-print-debuginfo", "-mmlir",
                     "--mlir-print-local-scope", "-o", Output});
}

/// Takes a command from the start of \p Text, which -### has printed. Each word
/// is in quotes, and may hold a line break.
Words consumeCommand(StringRef &Text) {
  Words Command;
  while (Text.consume_front(" \"")) {
    std::string &Word = Command.emplace_back();
    while (!Text.empty() && !Text.consume_front("\"")) {
      Text.consume_front("\\");
      Word += Text.take_front();
      Text = Text.substr(1);
    }
  }
  Text = Text.split('\n').second;
  return Command;
}

/// Replaces the value of the module's attribute \p Name, whose value matches
/// \p Old. The module's attributes end the text.
void setModuleAttribute(std::string &HLFIR, StringRef Name, StringRef Old,
                        const Twine &New) {
  size_t At = HLFIR.rfind((Name + " = ").str());
  if (At != std::string::npos)
    HLFIR.replace(At, std::string::npos,
                  Regex((" = " + Old).str())
                      .sub((" = " + New).str(), StringRef(HLFIR).substr(At)));
}

} // namespace

void dropVersionWarning(std::string &Messages) {
  Messages = Regex("^.*OpenMP support for version 52 in flang is still "
                   "incomplete.*\n(\033\\[0m)?",
                   Regex::Newline)
                 .sub("", Messages);
}

Expected<std::string> findFlang() {
  if (ErrorOr<std::string> Path = sys::findProgramByName(FlangName))
    return *Path;
  return createStringError("Fortran needs " + FlangName +
                           " on the PATH; on Debian, run 'sudo apt install " +
                           FlangName + "'");
}

opt::InputArgList parseFlags(ArrayRef<std::string> Arguments,
                             unsigned Visibility) {
  // flang itself reports a flag that lacks its value.
  unsigned MissingIndex = 0, MissingCount = 0;
  return clang::getDriverOptTable().ParseArgs(
      to_vector(
          map_range(Arguments, [](const std::string &S) { return S.c_str(); })),
      MissingIndex, MissingCount, opt::Visibility(Visibility));
}

Words spell(const opt::Arg &Flag, const opt::InputArgList &All) {
  opt::ArgStringList Rendered;
  (Flag.getAlias() ? *Flag.getAlias() : Flag).render(All, Rendered);
  return {Rendered.begin(), Rendered.end()};
}

Expected<std::vector<Words>> askDriver(Session &Run, Words Command,
                                       bool Verbose) {
  Command.insert(Command.begin() + 1, "-###");
  // The driver looks at its own standard error, which is a file here.
  if (errs().has_colors())
    Command.insert(Command.begin() + 1, "-fcolor-diagnostics");
  Expected<Outcome> Answer = Run.capture(Command);
  if (!Answer)
    return Answer.takeError();

  Regex Banner("^(.*flang version |Target: |Thread model: |InstalledDir: |"
               "Build config: |Configuration file: )");
  std::vector<Words> Jobs;
  Outcome Shown{Answer->Status, ""};
  for (StringRef Text = Answer->Messages; !Text.empty();) {
    if (Text.starts_with(" \"")) {
      Jobs.push_back(consumeCommand(Text));
      continue;
    }
    StringRef Line;
    std::tie(Line, Text) = Text.split('\n');
    if (Verbose || !Banner.match(Line))
      Shown.Messages += (Line + "\n").str();
  }
  if (Error Err = Shown.report())
    return Err;
  return Jobs;
}

Words findRuntimeLibraries(const Words &Command) {
  Words Libraries;
  for (StringRef Word : Command)
    if (Word.starts_with("-lflang_rt.") ||
        sys::path::filename(Word).starts_with("libflang_rt."))
      Libraries.emplace_back(Word);
  if (!Libraries.empty())
    addWords(Libraries, {"-latomic", "-lm"});
  return Libraries;
}

bool usesValueFromOutside(const Outcome &FrontEnd) {
  return FrontEnd.Status && StringRef(FrontEnd.Messages)
                                .contains("value defined outside the region");
}

// Of the passes that can come first, only this one works on the whole module.
Words getEarlyDump(Words FrontEnd) {
  FrontEnd.insert(std::prev(FrontEnd.end()),
                  {"-fdo-concurrent-to-openmp=host", "-mmlir",
                   "--mlir-print-ir-before-all"});
  return FrontEnd;
}

StringRef findEarlyDump(const Outcome &Dump) {
  StringRef Text = Dump.Messages;
  Text = Text.substr(Text.find("\"builtin.module\""));
  return Text.take_front(Text.find('\n', Text.find("\n})") + 1));
}

Words getOpenMPPasses(const Words &FrontEnd, StringRef Input,
                      StringRef Output) {
  Words Result = {(sys::path::parent_path(FrontEnd[0]) + "/fir-opt").str()};
  opt::InputArgList Flags = parseFlags(ArrayRef(FrontEnd).slice(2), FC1Option);
  if (StringRef To =
          Flags.getLastArgValue(OPT_fdo_concurrent_to_openmp_EQ, "none");
      To != "none")
    Result.push_back(("--omp-do-concurrent-conversion=map-to=" + To).str());
  addWords(Result,
           {"--omp-maps-for-privatized-symbols", "--omp-automap-to-target-data",
            "--omp-map-info-finalization", "--omp-mark-declare-target",
            "--omp-generic-loop-conversion", "--omp-function-filtering",
            "--mlir-print-op-generic", "--mlir-print-debuginfo",
            "--mlir-print-local-scope", "-o", Output, Input});
  return Result;
}

bool needsDevice(StringRef HLFIR) {
  return HLFIR.contains("\"omp.target") ||
         HLFIR.contains("omp.declare_target") ||
         HLFIR.contains("unified_shared_memory");
}

void setDeviceTarget(std::string &HLFIR) {
  setModuleAttribute(HLFIR, "llvm.target_triple", "\"[^\"]*\"",
                     "\"" + DeviceTriple + "\"");
  setModuleAttribute(HLFIR, "omp.is_gpu", "[a-z]+", "true");
}

std::optional<SourceJob> SourceJob::match(const Words &Command) {
  if (Command.size() < 2 || Command[1] != "-fc1")
    return std::nullopt;
  opt::InputArgList Flags = parseFlags(ArrayRef(Command).slice(2), FC1Option);
  const opt::Arg *Action = Flags.getLastArg(OPT_Action_Group);
  if (!Action || !Flags.getLastArgValue(OPT_x).starts_with("f95") ||
      !is_contained<unsigned>({OPT_emit_obj, OPT_S, OPT_emit_llvm,
                               OPT_emit_llvm_bc, OPT_fsyntax_only},
                              Action->getOption().getID()))
    return std::nullopt;
  return SourceJob(Command);
}

opt::InputArgList SourceJob::parse() const {
  return parseFlags(ArrayRef(Command).slice(2).drop_back(), FC1Option);
}

bool SourceJob::hasDebugInformation() const {
  return parse().hasArg(OPT_debug_info_kind_EQ);
}

bool SourceJob::onlyChecksSyntax() const {
  return parse()
      .getLastArg(OPT_Action_Group)
      ->getOption()
      .matches(OPT_fsyntax_only);
}

std::string SourceJob::getModuleFolder() const {
  return parse().getLastArgValue(OPT_module_dir, ".").str();
}

Words SourceJob::getModulePath() const {
  Words Folders = {"."};
  append_range(Folders, parse().getAllArgValues(OPT_I));
  Folders.push_back(getModuleFolder());
  append_range(Folders, parse().getAllArgValues(OPT_fintrinsic_modules_path));
  return Folders;
}

std::string SourceJob::getModuleSuffix() const {
  return parse().getLastArgValue(OPT_module_suffix, ".mod").str();
}

Words SourceJob::without(ArrayRef<unsigned> Dropped) const {
  Words Kept = {Command[0], Command[1]};
  opt::InputArgList Flags = parse();
  for (const opt::Arg *Flag : Flags)
    if (none_of(Dropped,
                [&](unsigned ID) { return Flag->getOption().matches(ID); }))
      append_range(Kept, spell(*Flag, Flags));
  return Kept;
}

Words SourceJob::getFlags(Side For) const {
  auto Dropped = to_vector(OutputOptions);
  if (For == Side::Device)
    append_range(Dropped, HostOptions);
  Words Flags = without(Dropped);
  // Below -O1, flang leaves `sum`, `matmul` and the like to its runtime.
  if (For == Side::Device)
    addWords(Flags, {"-fopenmp-is-target-device", "-nogpulib", "-O2", "-w"});
  else
    addWords(Flags, {"--offload-targets=spirv64-intel"});
  // Our messages name a construct's file and line.
  if (For == Side::Device || !hasDebugInformation())
    addWords(Flags, {"-debug-info-kind=line-tables-only"});
  // Without this, flang refuses `private` and `firstprivate` on `target`.
  addWords(Flags, {"-mmlir", "--enable-delayed-privatization-staging"});
  return Flags;
}

Words SourceJob::getFrontEnd(Side For, StringRef ModuleFolder, StringRef Output,
                             ArrayRef<StringRef> More) const {
  Words Result = getFlags(For);
  if (parse().hasArg(OPT_module_dir))
    addWords(Result, {"-I", getModuleFolder()});
  addWords(Result, {"-module-dir", ModuleFolder});
  addWords(Result, More);
  addHLFIRFlags(Result, Output);
  addWords(Result, {getSource()});
  return Result;
}

Words SourceJob::getHostFrontEnd(StringRef ModuleFolder,
                                 StringRef Output) const {
  return getFrontEnd(Side::Host, ModuleFolder, Output);
}

std::vector<Words> SourceJob::getDeviceFrontEnds(StringRef HostIR,
                                                 StringRef ModuleFolder,
                                                 StringRef Output) const {
  opt::InputArgList Own = parse();
  Words AsHost = getFrontEnd(Side::Device, ModuleFolder, Output,
                             {"-fopenmp-host-ir-file-path", HostIR});

  // Both sides must see the same text. The GPU lacks `real(10)`, which the
  // file's host code may use, but only for a GPU does flang keep private arrays
  // off the heap.
  Words AsGPU = AsHost;
  AsGPU.insert(AsGPU.begin() + 2,
               {"-triple", DeviceTriple.str(), "-target-cpu", DeviceCPU.str()});
  if (Own.getLastArgValue(OPT_triple).starts_with("x86_64"))
    AsGPU.insert(AsGPU.begin() + 2, {"-D__x86_64__", "-D__x86_64"});
  return {AsGPU, AsHost};
}

Words SourceJob::getLowering(Side For, StringRef Input,
                             StringRef Output) const {
  Words Result = getFlags(For);
  // flang has no calling convention for `complex` on this GPU. Without its
  // rewriting, it passes each value as the struct that it is.
  if (For == Side::Device)
    addWords(Result, {"-triple", DeviceTriple, "-target-cpu", DeviceCPU,
                      "-mmlir", "-disable-target-rewrite"});
  addWords(Result,
           {"-emit-llvm-bc", "-mllvm", "-opt-bisect-limit=0", "-mllvm",
            "-opt-bisect-verbose=false", "-o", Output, "-x", "fir", Input});
  return Result;
}

Words SourceJob::getBackEnd(StringRef Input) const {
  Words Result = without({OPT_x});
  addWords(Result, {"-x", "ir", Input});
  return Result;
}

} // namespace offload::fc
