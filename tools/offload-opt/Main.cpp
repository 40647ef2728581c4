//===- Main.cpp - Runs the project's passes on a file of IR ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileForCPU.h"
#include "CompileToPTX.h"
#include "FortranPasses.h"
#include "LinkPasses.h"
#include "NeutralPasses.h"
#include "PassRunner.h"
#include "Programs.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using offload::passes::PassLibrary;
using offload::passes::PassRunner;

namespace {

/// Every library of passes in the project.
SmallVector<const PassLibrary *> getLibraries() {
  SmallVector<const PassLibrary *> Libraries;
  Libraries.push_back(&offload::link::LinkPasses);
  Libraries.push_back(&offload::link::FortranPasses);
  Libraries.push_back(&zep::compiler::NeutralPasses);
  Libraries.push_back(&zep::cpu::CPUPasses);
  Libraries.push_back(&zep::cuda::CUDAPasses);
  return Libraries;
}

cl::OptionCategory Category("Options");
cl::opt<std::string> Input(cl::Positional, cl::init("-"),
                           cl::desc("<file of IR or bitcode, or a .spv file>"),
                           cl::cat(Category));
cl::opt<std::string> Output("o", cl::init("-"), cl::desc("The file to write"),
                            cl::value_desc("file"), cl::cat(Category));
cl::opt<std::string> Pipeline("passes",
                              cl::desc("The passes and pipelines to run"),
                              cl::value_desc("a,b,..."), cl::cat(Category));
cl::opt<bool> WritesText("S", cl::desc("Write IR as text, not as bitcode"),
                         cl::cat(Category));
cl::opt<bool> DisableOutput("disable-output", cl::desc("Write no module"),
                            cl::cat(Category));
cl::opt<bool> VerifyEach("verify-each",
                         cl::desc("Verify the IR after each pass"),
                         cl::cat(Category));
cl::opt<bool> PrintPasses("print-passes",
                          cl::desc("List the passes: ours, then LLVM's"),
                          cl::cat(Category));
cl::opt<std::string> TripleName("mtriple",
                                cl::desc("Give the module this target"),
                                cl::value_desc("triple"), cl::cat(Category));
cl::opt<std::string> CPU("mcpu", cl::desc("The processor to optimise for"),
                         cl::value_desc("name"), cl::cat(Category));
cl::opt<std::string> Features("mattr", cl::desc("The processor's features"),
                              cl::value_desc("+a,-b,..."), cl::cat(Category));

/// Reads a SPIR-V module as the bundled driver does, with no build options.
Expected<std::unique_ptr<Module>> readSPIRVFile(LLVMContext &Context) {
  auto File = MemoryBuffer::getFile(Input);
  if (!File)
    return createFileError(Input, File.getError());
  bool UsesFP64 = false;
  return zep::compiler::readSPIRV((*File)->getBuffer(), {}, Context, UsesFP64);
}

Expected<std::unique_ptr<Module>> readModule(LLVMContext &Context) {
  if (StringRef(Input).ends_with_insensitive(".spv"))
    return readSPIRVFile(Context);
  // As in opt, a module without a data layout gets its target's.
  ParserCallbacks Callbacks(
      [](StringRef Name, StringRef Layout) -> std::optional<std::string> {
        if (!Layout.empty() || Triple(Name).getArch() == Triple::UnknownArch)
          return std::nullopt;
        return Triple(Name).computeDataLayout();
      });
  SMDiagnostic Failure;
  std::unique_ptr<Module> M = parseIRFile(Input, Failure, Context, Callbacks);
  if (M)
    return M;
  std::string Message;
  raw_string_ostream Stream(Message);
  Failure.print(nullptr, Stream, /*ShowColors=*/false, /*ShowKindLabel=*/false);
  return createStringError(StringRef(Message).rtrim());
}

/// Null for a module without a target, and for SPIR-V, which the link step
/// optimises without LLVM's back end.
Expected<std::unique_ptr<TargetMachine>> createMachine(const Triple &Name) {
  if (Name.getArch() == Triple::UnknownArch || Name.isSPIRV())
    return nullptr;
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Name, Problem);
  if (!Found)
    return createStringError(Twine(Problem));
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      Name, CPU, Features, TargetOptions(), Reloc::PIC_));
}

Error writeModule(const Module &M) {
  if (!WritesText && Output == "-" && outs().is_displayed())
    return createStringError(
        "bitcode is not written to a terminal; use -S or -o <file>");
  return writeToOutput(Output, [&](raw_ostream &OS) {
    if (WritesText)
      OS << M;
    else
      WriteBitcodeToFile(M, OS);
    return Error::success();
  });
}

Error optimize() {
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error Err = readModule(Context).moveInto(M))
    return Err;
  if (!TripleName.empty()) {
    Triple Chosen(Triple::normalize(TripleName));
    if (Chosen.getArch() == Triple::UnknownArch)
      return createStringError("-mtriple: '" + Twine(TripleName) +
                               "' is not a known target");
    M->setTargetTriple(Chosen);
    M->setDataLayout(Chosen.computeDataLayout());
  }
  std::unique_ptr<TargetMachine> Machine;
  if (Error Err = createMachine(M->getTargetTriple()).moveInto(Machine))
    return Err;

  PassRunner Runner("offload-opt", getLibraries(), Machine.get());
  StandardInstrumentations Standard(Context, /*DebugLogging=*/false,
                                    VerifyEach);
  Runner.Instrument = [&](PassInstrumentationCallbacks &Callbacks,
                          ModuleAnalysisManager &Analyses) {
    Standard.registerCallbacks(Callbacks, &Analyses);
  };
  std::string Checked = "check-ir<as it is read>," +
                        (Pipeline.empty() ? "" : Pipeline + ",") +
                        "check-ir<after the passes>";
  if (Error Err = Runner.run(*M, Checked))
    return Err;
  return DisableOutput ? Error::success() : writeModule(*M);
}

} // namespace

int main(int Count, char **Words) {
  InitLLVM Init(Count, Words);
  setBugReportMsg("offload-opt crashed.\n");
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter(
      [](raw_ostream &OS) { OS << "offload-opt " OFFLOAD_VERSION "\n"; });
  cl::ParseCommandLineOptions(
      Count, Words,
      "Runs the passes of the link step, of the bundled driver and of LLVM.\n"
      "It also takes opt's options for debugging, such as -print-after-all.\n");
  if (PrintPasses) {
    PassRunner("offload-opt", getLibraries()).printPasses(outs());
    outs() << "\nLLVM's passes follow.\n";
    PassBuilder().printPassNames(outs());
    return 0;
  }
  int Status = 0;
  handleAllErrors(optimize(), [&](const ErrorInfoBase &Failure) {
    WithColor::error(errs(), "offload-opt") << Failure.message() << '\n';
    Status = 1;
  });
  return Status;
}
