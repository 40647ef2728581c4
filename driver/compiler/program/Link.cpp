//===- Link.cpp - Links programs to each other ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Modules.h"
#include "Programs.h"
#include "Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// Links \p Part into \p Into. Conflicts are reported by the user's names.
Error linkChecked(Module &Into, std::unique_ptr<Module> Part) {
  for (GlobalValue &Global : Part->global_values()) {
    GlobalValue *Other = Into.getNamedValue(Global.getName());
    if (!Other || Global.hasLocalLinkage() || Other->hasLocalLinkage())
      continue;
    if (Global.isStrongDefinitionForLinker() &&
        Other->isStrongDefinitionForLinker())
      return createStringError("'" + getSourceName(Global) +
                               "' is defined twice");
    if (Global.getType() != Other->getType() ||
        (isa<Function>(Global) &&
         Global.getValueType() != Other->getValueType()))
      return createStringError("'" + getSourceName(Global) +
                               "' has different types in two modules");
  }
  if (Linker::linkModules(Into, std::move(Part)))
    return createStringError("cannot link the modules");
  return Error::success();
}

/// Links exporters into an importer. The importer gets copies of their
/// functions, and declarations of their variables for relocate-imports.
class Resolver {
public:
  explicit Resolver(Module &Importer) : M(Importer) {
    for (GlobalValue &Global : M.global_values())
      if (!Global.isDeclaration() && !Global.hasLocalLinkage())
        OwnSymbols.insert(Global.getName());
  }

  Error add(std::unique_ptr<Module> Exporter, const ProgramInfo &Exports,
            uint32_t Index);

  /// Makes the copies internal, and marks where each variable comes from.
  void finish();

  /// Two modules that import a function see different addresses for it. Only a
  /// comparison of such pointers goes wrong, so this is a warning.
  void warnOfCopiedAddresses() const;

private:
  Module &M;
  /// The external symbols that the importer defined before linking.
  StringSet<> OwnSymbols;
  /// For each declaration of an exporter's variable, the exporter's index and
  /// the variable's symbol there.
  StringMap<std::pair<uint32_t, std::string>> Imported;
};

Error Resolver::add(std::unique_ptr<Module> Exporter,
                    const ProgramInfo &Exports, uint32_t Index) {
  // Where several modules define a name, each of them uses its own definition,
  // and importers get the first.
  auto IsTaken = [&](StringRef Symbol) {
    GlobalValue *Other = M.getNamedValue(Symbol);
    return Imported.contains(Symbol) || (Other && !Other->isDeclaration());
  };
  for (const GlobalInfo &Global : Exports.Globals) {
    GlobalVariable *Variable = Exporter->getNamedGlobal(Global.Symbol);
    assert(Variable && "a program has the variables that it lists");
    if (!Global.Exported || IsTaken(Global.Symbol))
      Variable->setName("zep_x" + Twine(Index) + "_" + Global.Symbol);
    Variable->setInitializer(nullptr);
    Variable->setLinkage(GlobalValue::ExternalLinkage);
    Imported[Variable->getName()] = {Index, Global.Symbol};
  }
  for (GlobalValue &Global : Exporter->global_values())
    if (Global.getName().starts_with(KernelPrefix) ||
        (!Global.isDeclaration() && IsTaken(Global.getName())))
      Global.setLinkage(GlobalValue::InternalLinkage);
  return linkChecked(M, std::move(Exporter));
}

void Resolver::finish() {
  for (GlobalValue &Global : M.global_values())
    if (!Global.isDeclaration() && !OwnSymbols.contains(Global.getName()))
      Global.setLinkage(GlobalValue::InternalLinkage);
  for (GlobalVariable &Variable : M.globals())
    if (auto Found = Imported.find(Variable.getName());
        Found != Imported.end() && Variable.isDeclaration()) {
      Variable.addAttribute(ExporterAttribute, utostr(Found->second.first));
      Variable.addAttribute(ExporterSymbolAttribute, Found->second.second);
    }
}

void Resolver::warnOfCopiedAddresses() const {
  for (const Function &F : M)
    if (std::string Name = getSourceName(F);
        !Name.empty() && !F.isDeclaration() &&
        !OwnSymbols.contains(F.getName()) && F.hasAddressTaken())
      errs() << "ze_portable: each module that imports '" << Name
             << "' has its own copy, so pointers to it from two modules are "
                "not equal\n";
}

} // namespace

Expected<Program> merge(ArrayRef<Program> Parts, LLVMContext &Context) {
  assert(!Parts.empty() && "a program has at least one module");
  Module M("program", Context);
  M.setDataLayout(NeutralDataLayout);
  BuildOptions Options = Parts.front().Info.Options;
  bool UsesFP64 = false;
  for (auto [Index, P] : enumerate(Parts)) {
    for (auto Flag :
         {&BuildOptions::ExportGlobals, &BuildOptions::ExportFunctions,
          &BuildOptions::LargeBuffers, &BuildOptions::SpareKernels})
      Options.*Flag |= P.Info.Options.*Flag;
    Options.FlushDenormals &= P.Info.Options.FlushDenormals;
    UsesFP64 |= P.Info.UsesFP64;
    auto Part = parseProgram(P, Context);
    if (!Part)
      return Part.takeError();
    // Static variables have external symbols, which must not clash.
    for (GlobalVariable &Variable : (*Part)->globals())
      if (Variable.getName().starts_with(StaticPrefix))
        Variable.setName(Variable.getName() + "_" + Twine(Index));
    if (Error E = linkChecked(M, std::move(*Part)))
      return E;
  }
  return makeProgram(M, "merge", "check-ir<after linking>,finish-program",
                     Options, UsesFP64);
}

Expected<Program> resolve(ArrayRef<Program> Programs, size_t Importer,
                          LLVMContext &Context) {
  assert(Importer < Programs.size() && "the importer is one of the programs");
  auto M = parseProgram(Programs[Importer], Context);
  if (!M)
    return M.takeError();
  Resolver Imports(**M);
  for (auto [Index, P] : enumerate(Programs)) {
    if (Index == Importer)
      continue;
    auto Exporter = parseProgram(P, Context);
    if (!Exporter)
      return Exporter.takeError();
    if (Error E = Imports.add(std::move(*Exporter), P.Info, Index))
      return E;
  }
  Imports.finish();

  const ProgramInfo &Info = Programs[Importer].Info;
  Expected<Program> Result = makeProgram(**M, "resolve", "resolve-imports",
                                         Info.Options, Info.UsesFP64);
  if (!Result)
    return Result;
  if (!Result->Info.Imports.empty())
    return createStringError("no module defines '" +
                             join(Result->Info.Imports, "', '") + "'");
  Imports.warnOfCopiedAddresses();
  return Result;
}

} // namespace zep::compiler
