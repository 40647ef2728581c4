//===- Reflection.cpp - Describes a module, and stores it -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralIR.h"
#include "NeutralPasses.h"
#include "PassRunner.h"
#include "Programs.h"
#include "Reachability.h"
#include "Symbols.h"

#include "llvm/Bitcode/BitcodeWriter.h"

using namespace llvm;

namespace zep::compiler {

static KernelInfo describeKernel(Function &F, std::string Name,
                                 Reachability &Graph) {
  KernelInfo Kernel{std::move(Name), F.getName().str()};
  for (const Argument &Parameter : F.args())
    Kernel.Arguments.push_back(describeArgument(Parameter, F.getDataLayout()));
  Kernel.RequiredGroupSize = getRequiredGroupSize(F);
  Kernel.RequiredSubgroupSize =
      F.getFnAttributeAsParsedInteger(SubgroupSizeAttribute);
  Function *PrintfBuffer =
      findPrimitive(*F.getParent(), Primitive::PrintfBuffer);
  Function *GridCounter = findPrimitive(*F.getParent(), Primitive::GridCounter);
  auto NoteTraits = [&](const Function &Code) {
    Kernel.UsesFP64 |= Code.hasFnAttribute(FP64Attribute);
    Kernel.PrintsStringFromMemory |= Code.hasFnAttribute(PrintsMemoryAttribute);
  };
  for (Constant *Used : Graph.from(F)) {
    Kernel.SynchronizesGroups |= Used == GridCounter;
    Kernel.UsesPrintf |= Used == PrintfBuffer;
    if (auto *Callee = dyn_cast<Function>(Used))
      NoteTraits(*Callee);
    if (auto *Local = dyn_cast<GlobalVariable>(Used);
        Local && Local->getAddressSpace() == LocalSpace)
      Kernel.LocalMemorySize =
          alignTo(Kernel.LocalMemorySize, Local->getAlign().valueOrOne()) +
          F.getDataLayout().getTypeAllocSize(Local->getValueType());
  }
  return Kernel;
}

/// Fills in the parts of \p Info that follow from the IR.
static void describeModule(Module &M, ProgramInfo &Info) {
  Reachability Graph(M);
  for (Function &F : M) {
    if (auto Name = parseSymbol(KernelPrefix, F.getName()))
      Info.Kernels.push_back(describeKernel(F, *Name, Graph));
    auto Name = parseSymbol(FunctionPrefix, F.getName());
    if (Name && F.isDeclaration())
      Info.Imports.push_back(*Name);
    else if (Name && !F.hasLocalLinkage())
      Info.Functions.push_back({*Name, F.getName().str()});
  }
  for (GlobalVariable &Variable : M.globals()) {
    std::string Symbol = Variable.getName().str();
    auto Name = parseSymbol(VariablePrefix, Symbol);
    if (Variable.isDeclaration())
      Info.Imports.push_back(Name.value_or(Symbol));
    else if (isVisibleToDriver(Variable))
      Info.Globals.push_back(
          {Name.value_or(Symbol), Symbol,
           M.getDataLayout().getTypeAllocSize(Variable.getValueType()),
           Name.has_value(),
           Variable.getAttribute(HostNameAttribute).getValueAsString().str()});
  }
  Info.Relocations = readRelocations(M);
}

Expected<Program> makeProgram(Module &M, StringRef Job, StringRef Pipeline,
                              const BuildOptions &Options, bool UsesFP64) {
  if (Error E =
          offload::passes::PassRunner(Job, &NeutralPasses).run(M, Pipeline))
    return E;
  Program Result{{.Options = Options, .UsesFP64 = UsesFP64}};
  describeModule(M, Result.Info);
  raw_string_ostream Stream(Result.Bitcode);
  WriteBitcodeToFile(M, Stream);
  return Result;
}

} // namespace zep::compiler
