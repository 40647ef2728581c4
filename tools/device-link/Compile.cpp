//===- Compile.cpp - From device objects to SPIR-V modules ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compile.h"
#include "Describe.h"
#include "DeviceABI.h"
#include "IRUtils.h"
#include "LinkPasses.h"
#include "Linking.h"
#include "PassRunner.h"
#include "SPIRVForms.h"
#include "SPIRVWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/MemoryBuffer.h"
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

Error addObject(Module &Program, MemoryBufferRef File,
                passes::PassRunner &Runner) {
  std::unique_ptr<Module> Object;
  if (Error Err = readBitcode(Program.getContext(), File).moveInto(Object))
    return Err;
  if (Error Err = checkMark(*Object))
    return Err;
  if (Error Err = Runner.run(*Object, "omp-prepare-object"))
    return Err;
  std::string Name = "'" + Object->getSourceFileName() + "'";
  return linkInto(Program, std::move(Object), Name);
}

/// Whether \p File is a linked image, in the ELF container that clang puts
/// around our output. The result of `-r` holds one, which it registers by
/// itself.
bool isLinkedImage(MemoryBufferRef File) {
  Expected<object::ELF64LEFile> Image =
      object::ELF64LEFile::create(File.getBuffer());
  if (!Image) {
    consumeError(Image.takeError());
    return false;
  }
  return Image->getHeader().checkMagic() &&
         Image->getHeader().e_machine == ELF::EM_INTELGT;
}

Error addObjects(Module &Program, ArrayRef<std::string> Paths,
                 passes::PassRunner &Runner) {
  std::set<BLAKE3Result<>> Seen;
  for (const std::string &Path : Paths) {
    ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
    if (!File)
      return createFileError(Path, File.getError());
    if (isLinkedImage(**File))
      continue;
    // clang passes an archive's members each time that the archive is named,
    // but the host's linker takes a member only once.
    if (!Seen.insert(BLAKE3::hash(arrayRefFromStringRef((*File)->getBuffer())))
             .second)
      continue;
    if (Error Err = addObject(Program, **File, Runner))
      return Err;
  }
  return Error::success();
}

/// Adds \p M as a variant. If it has atomic additions of floats, which some
/// drivers refuse, also adds a variant that uses compare-and-swap.
Error addVariants(Module &M, passes::PassRunner &Runner, Compiled &Result) {
  if (Error Err = writeSPIRV(M).moveInto(Result.Modules.emplace_back()))
    return Err;
  if (none_of(collect<AtomicRMWInst>(M), [](AtomicRMWInst *Update) {
        return Update->isFloatingPointOperation();
      }))
    return Error::success();
  if (Error Err = Runner.run(M, "spirv-lower-float-atomics"))
    return Err;
  return writeSPIRV(M).moveInto(Result.Modules.emplace_back());
}

} // namespace

void warn(const Twine &Message) {
  WithColor::warning(errs(), "spirv-link") << Message << '\n';
}

Expected<Compiled> compile(ArrayRef<std::string> Objects, StringRef Pipeline) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandlerCallBack(printWarning);
  passes::PassRunner Runner("link", {&LinkPasses});
  Module Program("", Context);
  if (Error Err = addObjects(Program, Objects, Runner))
    return Err;
  if (Error Err = Runner.run(Program, Pipeline))
    return Err;

  Compiled Result;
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
