//===- Module.cpp - Modules -----------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

#include "Arguments.h"
#include "CompilerClient.h"
#include "Hooks.h"
#include "ModuleRequest.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace zep;

namespace {

/// Gives \p Err the result code \p Code, unless it has a code already.
Error withCode(Error Err, ze_result_t Code) {
  if (!Err || Err.isA<ResultError>())
    return Err;
  if (Err.isA<compiler::CompilerUnavailable>())
    Code = ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
  return makeError(Code, toString(std::move(Err)));
}

} // namespace

Expected<Ref<Module>> Module::create(Context &Owner, Device &Dev,
                                     const ze_module_desc_t &Desc,
                                     std::string &Log) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  Ref<Module> New(new Module(Owner, Dev));
  if (Error Err = New->build(Desc, Log))
    return Err;
  return New;
}

Error Module::build(const ze_module_desc_t &Desc, std::string &Log) {
  if (Error Err = translate(Desc, Log))
    return Err;
  if (info().UsesFP64 && !Dev.FP64 && !info().Options.SpareKernels)
    return makeError(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
                     "the module uses double, and the device has no FP64");
  if (!info().Imports.empty())
    return Error::success();
  if (Error Err = load(Log))
    return Err;
  return registerVariables();
}

Error Module::translate(const ze_module_desc_t &Desc, std::string &Log) {
  ModuleRequest All;
  if (Error Err = ModuleRequest::read(Desc, Dev.Hardware).moveInto(All))
    return Err;
  if (All.Prebuilt.Source) {
    Own = std::move(All.Prebuilt);
    return Error::success();
  }
  compiler::CompilerClient &Compiler = compiler::getCompiler();
  std::vector<compiler::Program> Parts;
  for (auto &[Input, Constants] : All.Parts) {
    if (Error Err = Input.specialize(Constants))
      return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    if (Error Err = Compiler.translate(Input.SPIRV, Input.Options, Log)
                        .moveInto(Parts.emplace_back()))
      return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    Own.Inputs.push_back(std::move(Input));
  }
  if (Parts.size() > 1)
    if (Error Err = Compiler.merge(Parts, Log).moveInto(Parts.front()))
      return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  Own.Source = std::make_unique<compiler::Program>(std::move(Parts.front()));
  return Error::success();
}

Error Module::load(std::string &Log) {
  // Linked code is valid only with this set of exporters, so it is kept out of
  // the native binary.
  std::string Linked;
  std::string &Generated = Resolved ? Linked : Own.Code;
  const compiler::Program &Whole = Resolved ? *Resolved : *Own.Source;
  if (Generated.empty())
    if (Error Err = Dev.Hardware.generate(Whole, Log).moveInto(Generated))
      return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  if (Error Err = Dev.Hardware.load(info(), Generated, Log).moveInto(Code))
    return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  for (auto [Index, Entry] : enumerate(info().Kernels))
    KernelIndices[Entry.Name] = Index;
  for (const compiler::GlobalInfo &Global : info().Globals) {
    if (!Global.HostName.empty())
      GlobalsByHostName.try_emplace(Global.HostName, &Global);
    if (Global.Exported)
      ExportedGlobals.try_emplace(Global.Name, &Global);
  }
  for (const compiler::FunctionInfo &Function : info().Functions)
    Functions.try_emplace(Function.Name, &Function);
  return Error::success();
}

Error Module::relocate(ArrayRef<Module *> Modules) {
  for (const compiler::Relocation &Entry : info().Relocations) {
    assert(Entry.Exporter < Modules.size() &&
           "the linker names one of its inputs");
    Module *Exporter = Modules[Entry.Exporter];
    void *Place = nullptr, *Target = nullptr;
    if (Error Err = Code->globalAddress(Entry.Symbol).moveInto(Place))
      return Err;
    if (Error Err =
            Exporter->Code->globalAddress(Entry.TargetSymbol).moveInto(Target))
      return Err;
    uint64_t Value = uintptr_t(Target) + Entry.Addend;
    if (Error Err = Dev.runNow([&](backend::Stream &Stream) {
          return Stream.copy(static_cast<uint8_t *>(Place) + Entry.Offset,
                             &Value, sizeof(Value));
        }))
      return Err;
    // This module's kernels will use the exporter's variable, with no launch
    // that the exporter could note.
    Exporter->noteLaunch();
    if (Exporter != this && !is_contained(Exporters, Exporter))
      Exporters.emplace_back(Exporter);
  }
  return Error::success();
}

Error Module::registerVariables() {
  for (const compiler::GlobalInfo &Global : info().Globals) {
    Expected<void *> Start = Code->globalAddress(Global.Symbol);
    if (!Start)
      return Start.takeError();
    if (Global.Size &&
        allocations().insert({.Start = static_cast<uint8_t *>(*Start),
                              .Size = Global.Size,
                              .Kind = backend::MemoryKind::Device,
                              .Origin = Allocation::Variable,
                              .Owner = &Owner,
                              .Dev = &Dev,
                              .DeviceIsChosen = true}))
      Variables.push_back(*Start);
  }
  if (Hooks *Active = hooks())
    return Active->pagesAdded(Dev, Code->variablePages(),
                              /*AreVariables=*/true);
  return Error::success();
}

void Module::unload() {
  for (const void *Start : std::exchange(Variables, {}))
    allocations().erase(Start);
  if (Code && hooks())
    hooks()->pagesRemoved(Code->variablePages());
  Code.reset();
  Resolved.reset();
  KernelIndices.clear();
  GlobalsByHostName.clear();
  ExportedGlobals.clear();
  Functions.clear();
  Exporters.clear();
}

Error Module::link(ArrayRef<Module *> Modules, std::string &Log) {
  std::vector<const compiler::Program *> Programs;
  std::vector<Module *> Importers;
  for (Module *Member : Modules) {
    if (&Member->Owner != &Modules[0]->Owner ||
        &Member->Dev != &Modules[0]->Dev)
      return violation("M10", ZE_RESULT_ERROR_INVALID_ARGUMENT,
                       "the modules are of different contexts or devices");
    Programs.push_back(Member->Own.Source.get());
    if (!Member->isLinked())
      Importers.push_back(Member);
  }
  auto LinkAll = [&]() -> Error {
    for (Module *Importer : Importers) {
      if (Hooks *Active = hooks())
        if (Error Err = Active->checkLink(*Importer, Modules))
          return Err;
      Expected<compiler::Program> Whole = compiler::getCompiler().resolve(
          Programs, find(Modules, Importer) - Modules.begin(), Log);
      if (!Whole)
        return Whole.takeError();
      Importer->Resolved =
          std::make_unique<compiler::Program>(std::move(*Whole));
      if (Error Err = Importer->load(Log))
        return Err;
    }
    for (Module *Importer : Importers) {
      if (Error Err = Importer->relocate(Modules))
        return Err;
      if (Error Err = Importer->registerVariables())
        return Err;
    }
    return Error::success();
  };
  Error Err = LinkAll();
  // The specification allows no partial link.
  if (Err)
    for (Module *Importer : Importers)
      Importer->unload();
  return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
}

Module::~Module() {
  // A launch that has reached a stream holds no reference to its kernel, so the
  // streams must finish first. An engine of the hooks keeps its kernels until
  // they have ended, and may be the one that drops this module.
  if (Launched && !hooks())
    for (const std::shared_ptr<Engine> &User : Owner.engines())
      if (&User->Dev == &Dev)
        consumeError(User->waitForRunning());
  unload();
}

void Module::close() {
  // Modules that import from each other would otherwise never be deleted.
  erase_if(Exporters,
           [](const Ref<Module> &Exporter) { return !Exporter->hasHandle(); });
}

Error Module::checkLinked() const {
  if (isLinked())
    return Error::success();
  return violation("K6", ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED,
                   "the module is not linked; it imports " +
                       join(info().Imports, ", "));
}

Expected<size_t> Module::findKernel(StringRef Name) const {
  if (Error Err = checkLinked())
    return Err;
  auto Found = KernelIndices.find(Name);
  if (Found == KernelIndices.end())
    return makeError(ZE_RESULT_ERROR_INVALID_KERNEL_NAME,
                     "the module has no kernel '" + Name + "'");
  return Found->second;
}

Error Module::findGlobal(StringRef Name, size_t *Size, void **Address) const {
  if (Error Err = checkLinked())
    return Err;
  const compiler::GlobalInfo *Global = GlobalsByHostName.lookup(Name);
  if (!Global) {
    Global = ExportedGlobals.lookup(Name);
    if (!Global)
      return makeError(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
                       "the module exports no variable '" + Name + "'");
    if (Hooks *Active = hooks())
      if (Error Err = Active->checkVariableLookup(*this, Name))
        return Err;
  }
  if (Size)
    *Size = Global->Size;
  return Address ? Code->globalAddress(Global->Symbol).moveInto(*Address)
                 : Error::success();
}

Expected<void *> Module::findFunction(StringRef Name) const {
  if (Error Err = checkLinked())
    return Err;
  const compiler::FunctionInfo *Function = Functions.lookup(Name);
  if (!Function)
    return makeError(ZE_RESULT_ERROR_INVALID_FUNCTION_NAME,
                     "the module exports no function '" + Name + "'");
  if (!info().Options.ExportFunctions)
    return violation("K6", ZE_RESULT_ERROR_INVALID_FUNCTION_NAME,
                     "'" + Name +
                         "' is exported only with -library-compilation");
  return Code->functionAddress(Function->Symbol);
}
