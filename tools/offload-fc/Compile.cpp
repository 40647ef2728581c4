//===- Compile.cpp - Compiles a file for host and device ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang runs twice for each side: from the source to HLFIR, which we mend, and
// from there to LLVM IR. Our passes then work on both modules, the device's is
// embedded in the host's, and flang compiles that. A file without device
// constructs leaves this route after the first step.
//
//===----------------------------------------------------------------------===//

#include "Compile.h"
#include "FortranPasses.h"
#include "LinkPasses.h"
#include "Linking.h"
#include "Mends.h"
#include "ModuleFiles.h"
#include "PassRunner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offload::fc {
namespace {

using Side = SourceJob::Side;

std::string toBitcode(const Module &M) {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  WriteBitcodeToFile(M, Stream);
  return Bytes;
}

/// Puts \p Device into the section of \p Host in which clang's linker wrapper
/// looks for device code.
void embed(const Module &Device, Module &Host) {
  object::OffloadBinary::OffloadingImage Image;
  Image.TheImageKind = object::IMG_Bitcode;
  Image.TheOffloadKind = object::OFK_OpenMP;
  Image.StringData["triple"] = Device.getTargetTriple().str();
  Image.StringData["arch"] = "generic";
  Image.Image = MemoryBuffer::getMemBufferCopy(toBitcode(Device));
  SmallString<0> Binary = object::OffloadBinary::write(Image);
  embedBufferInModule(Host, MemoryBufferRef(Binary, ""), ".llvm.offloading",
                      Align(object::OffloadBinary::getAlignment()));
}

/// The compilation of one source file.
class Compilation {
public:
  Compilation(Session &Run, const Request &Asked, const SourceJob &Job)
      : Run(Run), Asked(Asked), Job(Job) {}

  Error run();

private:
  Expected<Outcome> runFlang(const Words &Command);
  Error report(Outcome Result);
  Error runStep(const Words &Command);
  Expected<Outcome> runFrontEnd(const Words &Command, StringRef Output);
  Error runHostFrontEnd(StringRef Output);
  bool isForHostOnly() const {
    return Job.onlyChecksSyntax() || !needsDevice(Facts.HostText);
  }
  Error runDeviceFrontEnd(StringRef Output);
  Error lower(Side For);
  Expected<std::unique_ptr<Module>> runPasses(Side For, uint64_t Hash);

  std::string getBitcodePath(Side For) const {
    return Run.getPath(For == Side::Host ? "host.bc" : "device.bc");
  }

  Session &Run;
  const Request &Asked;
  const SourceJob &Job;
  /// A copy of the standard input, if that is the source.
  std::optional<std::string> Input;
  hlfir::SourceFacts Facts;
  /// The device's HLFIR, as flang has written it.
  std::string DeviceText;
  /// The lines that earlier steps have printed.
  StringSet<> Printed;
  LLVMContext Context;
};

Expected<Outcome> Compilation::runFlang(const Words &Command) {
  Expected<Outcome> Result = Run.capture(Command, Input);
  if (Result && Asked.HasDefaultVersion)
    dropVersionWarning(Result->Messages);
  return Result;
}

/// Prints the messages of a step, but for those of an earlier one.
Error Compilation::report(Outcome Result) {
  std::string Messages = std::exchange(Result.Messages, "");
  for (StringRef Line : split(Messages, '\n'))
    if (!Line.empty() && !Printed.contains(Line))
      Result.Messages += (Line + "\n").str();
  Printed.insert_range(split(Messages, '\n'));
  if (StringRef(Result.Messages).contains("stride cannot be specified"))
    Result.Messages += ("note: " + hlfir::StrideAdvice + "\n").str();
  // After some errors, flang goes on and writes wrong code.
  if (!Result.Status &&
      Regex("^(\033\\[[0-9;]*m)*error: ", Regex::Newline).match(Messages))
    Result.Status = 1;
  return Result.report();
}

Error Compilation::runStep(const Words &Command) {
  Expected<Outcome> Result = runFlang(Command);
  return Result ? report(*Result) : Result.takeError();
}

/// If flang rejects its own HLFIR for a constant in a region, this gets the
/// HLFIR from an earlier stage, mends it, and does the remaining stages itself.
Expected<Outcome> Compilation::runFrontEnd(const Words &Command,
                                           StringRef Output) {
  Expected<Outcome> Result = runFlang(Command);
  if (!Result || !usesValueFromOutside(*Result) ||
      is_contained(Asked.SkippedMends, "constants"))
    return Result;
  Expected<Outcome> Dump = runFlang(getEarlyDump(Command));
  if (!Dump)
    return Dump;
  std::string Path = Run.getPath("isolated.mlir"), Mended;
  if (Error Err = hlfir::isolateRegions(findEarlyDump(*Dump)).moveInto(Mended))
    return Err;
  if (Error Err = writeFile(Path, Mended))
    return Err;
  return Run.capture(getOpenMPPasses(Command, Path, Output));
}

/// Gets the host's HLFIR and writes the module files. For a source that needs
/// no more than that, this also runs the driver's own command.
Error Compilation::runHostFrontEnd(StringRef Output) {
  SmallString<128> Modules;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory(Run.getPath("modules"), Modules))
    return createFileError(Run.getFolder(), Code);
  Expected<Outcome> Result =
      runFrontEnd(Job.getHostFrontEnd(Modules, Output), Output);
  // A valid source may have what flang cannot compile.
  if (Result && Result->Status && Job.onlyChecksSyntax())
    return runStep(Job.getCommand());
  if (Error Err = Result ? report(*Result) : Result.takeError())
    return Err;
  if (Error Err = readFile(Output).moveInto(Facts.HostText))
    return Err;
  if (isForHostOnly())
    if (Error Err = runStep(Job.getCommand()))
      return Err;
  Expected<hlfir::DeviceVariables> Own =
      hlfir::findDeviceVariables(Facts.HostText);
  if (!Own)
    return Own.takeError();
  Facts.Imported = readModuleFiles(Job, Modules);
  return installModuleFiles(Job, Modules, *Own, Facts.Imported);
}

Error Compilation::runDeviceFrontEnd(StringRef Output) {
  Outcome Result;
  for (const Words &Command : Job.getDeviceFrontEnds(getBitcodePath(Side::Host),
                                                     Run.getFolder(), Output)) {
    if (Error Err = runFrontEnd(Command, Output).moveInto(Result))
      return Err;
    if (!Result.Status)
      break;
  }
  return report(Result);
}

Error Compilation::lower(Side For) {
  std::string Path = Run.getPath("mended.mlir"), Mended;
  if (Error Err = hlfir::mend(For == Side::Host ? Facts.HostText : DeviceText,
                              Asked.SkippedMends, Facts)
                      .moveInto(Mended))
    return Err;
  if (Error Err = writeFile(Path, Mended))
    return Err;
  return runStep(Job.getLowering(For, Path, getBitcodePath(For)));
}

/// Reads the bitcode of a side, and runs our passes on it. \p Hash tells this
/// file's kernels from all others.
Expected<std::unique_ptr<Module>> Compilation::runPasses(Side For,
                                                         uint64_t Hash) {
  std::string Path = getBitcodePath(For), Bytes;
  if (Error Err = readFile(Path).moveInto(Bytes))
    return Err;
  Expected<std::unique_ptr<Module>> M =
      link::readBitcode(Context, MemoryBufferRef(Bytes, Path));
  if (!M)
    return M;
  (*M)->setSourceFileName(Job.getSource());
  StringRef Pipeline = For == Side::Host ? "fortran-host" : "fortran-device";
  passes::PassRunner Runner(Pipeline,
                            {&link::FortranPasses, &link::LinkPasses});
  if (Error Err = Runner.run(
          **M,
          ("fortran-name-kernels<" + utohexstr(Hash) + ">," + Pipeline).str()))
    return Err;
  return M;
}

Error Compilation::run() {
  if (Job.getSource() == "-") {
    Expected<std::string> Text = readFile("-");
    if (!Text)
      return Text.takeError();
    if (Error Err = writeFile(Input.emplace(Run.getPath("input")), *Text))
      return Err;
  }

  std::string Path = Run.getPath("source.mlir");
  if (Error Err = runHostFrontEnd(Path))
    return Err;
  if (isForHostOnly())
    return Error::success();
  if (Error Err = lower(Side::Host))
    return Err;

  if (Error Err = runDeviceFrontEnd(Path))
    return Err;
  if (Error Err = readFile(Path).moveInto(DeviceText))
    return Err;
  setDeviceTarget(DeviceText);
  if (Error Err = lower(Side::Device))
    return Err;

  uint64_t Hash = xxh3_64bits(Facts.HostText);
  std::unique_ptr<Module> Host, Device;
  if (Error Err = runPasses(Side::Host, Hash).moveInto(Host))
    return Err;
  if (Error Err = runPasses(Side::Device, Hash).moveInto(Device))
    return Err;
  if (!Job.hasDebugInformation())
    StripDebugInfo(*Host);
  link::markObject(*Device);
  embed(*Device, *Host);
  if (Error Err = writeFile(getBitcodePath(Side::Host), toBitcode(*Host)))
    return Err;
  return runStep(Job.getBackEnd(getBitcodePath(Side::Host)));
}

} // namespace

Error compile(Session &Run, const Request &Asked, const SourceJob &Job) {
  return Compilation(Run, Asked, Job).run();
}

} // namespace offload::fc
