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

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

/// level-zero.cfg records this as the command line of each device object.
constexpr StringLiteral Mark = "level-zero.cfg/2";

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
  if (!hasMark(Object, Mark))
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

Error addObject(Module &Program, StringRef Path, passes::PassRunner &Runner) {
  std::unique_ptr<Module> Object;
  if (Error Err = readBitcode(Program.getContext(), Path).moveInto(Object))
    return Err;
  if (Error Err = checkMark(*Object))
    return Err;
  if (Error Err = Runner.run(*Object, "omp-prepare-object"))
    return Err;
  std::string Name = "'" + Object->getSourceFileName() + "'";
  return linkInto(Program, std::move(Object), Name);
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
  for (const std::string &Path : Objects)
    if (Error Err = addObject(Program, Path, Runner))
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
