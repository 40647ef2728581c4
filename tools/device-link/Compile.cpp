//===- Compile.cpp - From device objects to SPIR-V modules ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compile.h"
#include "Describe.h"
#include "DeviceABI.h"
#include "Exports.h"
#include "IRUtils.h"
#include "LibraryABI.h"
#include "LinkPasses.h"
#include "Linking.h"
#include "PassRunner.h"
#include "Resolver.h"
#include "SPIRVForms.h"
#include "SPIRVWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace llvm;

namespace offload::link {
namespace {

bool hasMark(const Module &M, StringRef Wanted) {
  NamedMDNode *Lines = M.getNamedMetadata("llvm.commandline");
  return Lines && all_of(Lines->operands(), [&](const MDNode *Line) {
           return Line->getOperand(0).equalsStr(Wanted);
         });
}

/// Refuses an object that was not compiled with this release's level-zero.cfg.
Error checkMark(const Module &Object) {
  const std::string &Source = Object.getSourceFileName();
  if (hasMark(Object, "level-zero.cfg/1"))
    return createStringError("'" + Source +
                             "' was compiled with an earlier release of "
                             "level-zero.cfg; compile it again");
  if (!hasMark(Object, ObjectMark))
    return createStringError(
        "'" + Source +
        "' was compiled without level-zero.cfg, so clang may "
        "have deleted live device code; compile it again with that file as "
        "--config, or with offload-cc");
  return Error::success();
}

void printWarning(const DiagnosticInfo *Info, void *) {
  if (Info->getSeverity() != DS_Warning)
    return;
  std::string Message;
  raw_string_ostream Stream(Message);
  DiagnosticPrinterRawOStream Printer(Stream);
  Info->print(Printer);
  warn(Message);
}

std::string writeBitcode(const Module &M) {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  WriteBitcodeToFile(M, Stream);
  return Bytes;
}

/// Joins the files of a link into one module.
class ProgramBuilder {
public:
  ProgramBuilder(Module &Program, const Inputs &Files,
                 passes::PassRunner &Runner)
      : Program(Program), Files(Files), Runner(Runner) {}

  /// Returns the shared libraries from which it has imported code.
  Expected<std::vector<std::string>> run();

private:
  Expected<std::unique_ptr<Module>> read(MemoryBufferRef File,
                                         StringRef Passes);
  Error link(std::unique_ptr<Module> Object);
  Error findWrappers(MemoryBufferRef File);

  Module &Program;
  const Inputs &Files;
  passes::PassRunner &Runner;
  /// The symbols of --wrap that have a wrapper on the device.
  SmallVector<std::string> Wrapped;
};

Expected<std::unique_ptr<Module>> ProgramBuilder::read(MemoryBufferRef File,
                                                       StringRef Passes) {
  std::unique_ptr<Module> Object;
  if (Error Err = readBitcode(Program.getContext(), File).moveInto(Object))
    return Err;
  if (Object->getSourceFileName().empty())
    Object->setSourceFileName(File.getBufferIdentifier());
  if (Error Err = checkMark(*Object))
    return Err;
  if (Error Err = Runner.run(*Object, Passes))
    return Err;
  return Object;
}

Error ProgramBuilder::link(std::unique_ptr<Module> Object) {
  if (!Wrapped.empty())
    if (Error Err =
            Runner.run(*Object, "omp-wrap-symbols<" + join(Wrapped, ";") + ">"))
      return Err;
  SmallVector<StringRef> Duplicates;
  if (Files.AllowsDuplicates)
    for (const GlobalValue &Symbol : Object->global_values())
      if (GlobalValue *First = Program.getNamedValue(Symbol.getName());
          First && First->isStrongDefinitionForLinker() &&
          First->hasExternalLinkage() && Symbol.hasExternalLinkage())
        Duplicates.push_back(Symbol.getName());
  if (!Duplicates.empty())
    if (Error Err = Runner.run(*Object, "omp-yield-definitions<" +
                                            join(Duplicates, ";") + ">"))
      return Err;
  std::string Name = "'" + Object->getSourceFileName() + "'";
  return linkInto(Program, std::move(Object), Name);
}

Error ProgramBuilder::findWrappers(MemoryBufferRef File) {
  if (Files.Wrapped.empty())
    return Error::success();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Object = readSymbols(Context, File);
  if (!Object)
    return Object.takeError();
  for (const std::string &Name : Files.Wrapped)
    if (Function *Wrapper = (*Object)->getFunction("__wrap_" + Name);
        Wrapper && !Wrapper->isDeclaration() && !is_contained(Wrapped, Name))
      Wrapped.push_back(Name);
  return Error::success();
}

Expected<std::vector<std::string>> ProgramBuilder::run() {
  std::vector<std::unique_ptr<MemoryBuffer>> Objects;
  std::set<BLAKE3Result<>> Seen;
  for (const std::string &Path : Files.Objects) {
    Expected<std::unique_ptr<MemoryBuffer>> File = readInput(Path);
    if (!File)
      return File.takeError();
    // The host's linker judges whether an object may be there twice.
    if (!Seen.insert(BLAKE3::hash(arrayRefFromStringRef((*File)->getBuffer())))
             .second)
      continue;
    if (Error Err = findWrappers(**File))
      return Err;
    Objects.push_back(std::move(*File));
  }
  for (const std::unique_ptr<MemoryBuffer> &File : Objects) {
    std::unique_ptr<Module> Object;
    if (Error Err = read(*File, "omp-prepare-object").moveInto(Object))
      return Err;
    if (Error Err = link(std::move(Object)))
      return Err;
  }
  auto Read = [&](MemoryBufferRef File) {
    return read(File, "omp-prepare-object,omp-drop-kernels,globaldce");
  };
  auto Link = [&](std::unique_ptr<Module> Code) {
    return link(std::move(Code));
  };
  return resolveSymbols(Program, Files, {Read, Link});
}

/// Returns the contents of the ExportSection of the shared library \p Program,
/// and prepares \p Program to share its variables with the importers. Does
/// neither if the library has no device symbol to offer.
Expected<std::string> makeExports(Module &Program, passes::PassRunner &Runner) {
  if (none_of(Program.global_values(), isOffered))
    return "";
  auto Write = [&](const Twine &Passes) -> Expected<std::string> {
    std::unique_ptr<Module> Copy = CloneModule(Program);
    if (Error Err =
            Runner.run(*Copy, ("omp-drop-kernels,globaldce" + Passes).str()))
      return Err;
    return writeBitcode(*Copy);
  };
  std::string Bitcode;
  if (Error Err = Write("").moveInto(Bitcode))
    return Err;
  std::string Identity = toHex(
      BLAKE3::hash<ompabi::IdentityLength / 2>(arrayRefFromStringRef(Bitcode)),
      /*LowerCase=*/true);
  if (Error Err = Runner.run(Program, "omp-mark-library<" + Identity + ">"))
    return Err;
  if (Error Err =
          Write(",omp-export-library<" + Identity + ">").moveInto(Bitcode))
    return Err;
  return Identity + Bitcode;
}

/// Adds \p M as a variant, and then one more for each feature that it uses and
/// that some drivers refuse. Each lacks what the one before it lacks too.
Error addVariants(Module &M, passes::PassRunner &Runner, Compiled &Result) {
  const std::pair<bool, StringRef> Removals[] = {
      {any_of(collect<AtomicRMWInst>(M),
              [](AtomicRMWInst *Update) {
                return Update->isFloatingPointOperation();
              }),
       "spirv-lower-float-atomics"},
      {!callsOf(M, ReadClockName).empty(), "spirv-omit-clock"}};
  if (Error Err = writeSPIRV(M).moveInto(Result.Modules.emplace_back()))
    return Err;
  for (auto [IsUsed, Pass] : Removals) {
    if (!IsUsed)
      continue;
    if (Error Err = Runner.run(M, Pass))
      return Err;
    if (Error Err = writeSPIRV(M).moveInto(Result.Modules.emplace_back()))
      return Err;
  }
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<MemoryBuffer>> readInput(const std::string &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  if (!(*File)->getBuffer().starts_with("; ModuleID"))
    return std::move(*File);
  LLVMContext Context;
  SMDiagnostic Failure;
  std::unique_ptr<Module> M = parseAssembly(**File, Failure, Context);
  if (!M)
    return createFileError(Path, createStringError(Failure.getMessage()));
  return MemoryBuffer::getMemBufferCopy(writeBitcode(*M), Path);
}

void warn(const Twine &Message) {
  WithColor::warning(errs(), "spirv-link") << Message << '\n';
}

Expected<Compiled> compile(const Inputs &Files, StringRef Pipeline) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandlerCallBack(printWarning);
  passes::PassRunner Runner("link", {&LinkPasses});
  Module Program("", Context);
  Compiled Result;
  if (Error Err =
          ProgramBuilder(Program, Files, Runner).run().moveInto(Result.Imports))
    return Err;
  if (Files.IsLibrary)
    if (Error Err = makeExports(Program, Runner).moveInto(Result.Exports))
      return Err;
  if (Error Err = Runner.run(Program, Pipeline))
    return Err;

  Result.FastMath = Program.getNamedMetadata(FastMathMetadata);
  std::unique_ptr<Module> WithoutDouble = CloneModule(Program);
  if (Error Err = addVariants(Program, Runner, Result))
    return Err;
  Result.NumComplete = Result.Modules.size();

  if (Error Err = Runner.run(*WithoutDouble, "spirv-omit-doubles,globaldce"))
    return Err;
  for (const GlobalVariable &Variable : WithoutDouble->globals())
    if (StringRef Name = Variable.getName();
        Name.consume_back(ompabi::OmittedKernelSuffix) &&
        Program.getFunction(Name))
      Result.NeedDouble.push_back(describe(Name));
  if (!Result.NeedDouble.empty())
    if (Error Err = addVariants(*WithoutDouble, Runner, Result))
      return Err;
  return Result;
}

} // namespace offload::link
