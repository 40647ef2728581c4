//===- Module.cpp - Modules -----------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

#include "Checks.h"
#include "CompilerClient.h"
#include "CompilerUse.h"
#include "Engine.h"
#include "Entry.h"
#include "GuardedMemory.h"
#include "Memory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BuryPointer.h"

using namespace llvm;
using namespace zep;

namespace {

/// An input, with the client's specialization constants.
struct Request {
  ModuleInput Input;
  std::vector<compiler::SpecConstant> Constants;
};

/// What a descriptor asks for.
struct Order {
  const backend::Device &Hardware;
  std::vector<Request> Requests;
  /// The native binary, if the module is just one.
  NativeBinary Ready;
};

Error addRequest(Order &All, ze_module_format_t Format, const uint8_t *Bytes,
                 size_t Size, const char *Options,
                 const ze_module_constants_t *Constants) {
  if (Error Err = Required(Bytes).check())
    return Err;
  if (!Size)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
  if (Size > uint64_t(2) << 30)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                     "the module has " + Twine(Size) +
                         " bytes; the limit is 2 GiB");
  if (Format == ZE_MODULE_FORMAT_NATIVE) {
    auto Binary = NativeBinary::read({Bytes, Size}, All.Hardware);
    if (!Binary)
      return Binary.takeError();
    bool IsFirst = All.Requests.empty();
    for (const ModuleInput &Input : Binary->Inputs)
      All.Requests.push_back({Input});
    All.Ready = IsFirst ? std::move(*Binary) : NativeBinary();
    return Error::success();
  }
  Request New{{{Bytes, Bytes + Size}, Options ? Options : ""}};
  for (uint32_t I = 0; Constants && I < Constants->numConstants; ++I) {
    if (!Constants->pConstantIds || !Constants->pConstantValues ||
        !Constants->pConstantValues[I])
      return makeError(ZE_RESULT_ERROR_INVALID_NULL_POINTER,
                       "a specialization constant has no id or no value");
    New.Constants.push_back(
        {Constants->pConstantIds[I], Constants->pConstantValues[I]});
  }
  All.Requests.push_back(std::move(New));
  return Error::success();
}

Error readOrder(const ze_module_desc_t &Desc, Order &All) {
  if (Desc.format > ZE_MODULE_FORMAT_NATIVE)
    return makeError(ZE_RESULT_ERROR_INVALID_ENUMERATION, "unknown format");
  auto *Program = findExtension<ze_module_program_exp_desc_t>(
      Desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  if (!Program)
    return addRequest(All, Desc.format, Desc.pInputModule, Desc.inputSize,
                      Desc.pBuildFlags, Desc.pConstants);
  if (!Program->count || !Program->inputSizes || !Program->pInputModules)
    return makeError(ZE_RESULT_ERROR_INVALID_ARGUMENT,
                     "the program has no modules");
  for (uint32_t I = 0; I < Program->count; ++I)
    if (Error Err = addRequest(
            All, Desc.format, Program->pInputModules[I], Program->inputSizes[I],
            Program->pBuildFlags ? Program->pBuildFlags[I] : Desc.pBuildFlags,
            Program->pConstants ? Program->pConstants[I] : nullptr))
      return Err;
  return Error::success();
}

/// The error of a compiler call, which has put its cause in \p Log.
Error loggedFailure(ze_result_t Code, StringRef Log) {
  return makeError(Code, Log.rtrim());
}

/// Gives \p Err the code \p Code, unless it has one.
Error withCode(Error Err, ze_result_t Code) {
  if (!Err || Err.isA<ResultError>())
    return Err;
  return makeError(Code, toString(std::move(Err)));
}

/// Hands the client the log, if it asked, with the cause of any failure in it.
Error publishLog(std::string Log, Error Outcome,
                 ze_module_build_log_handle_t *Out) {
  if (!Out)
    return Outcome;
  if (Outcome)
    if (std::string Cause = toStringWithoutConsuming(Outcome);
        !StringRef(Log).contains(Cause))
      Log += Cause + '\n';
  cantFail((new BuildLog(std::move(Log)))->publish(Out));
  return Outcome;
}

} // namespace

Expected<Ref<Module>> Module::create(Context &Owner, Device &Dev,
                                     const ze_module_desc_t &Desc,
                                     std::string &Log) {
  if (Error Err = Owner.checkMember(Dev))
    return Err;
  Ref<Module> New(new Module(Owner, Dev));
  if (Error Err = CompilerUse::build([&] { return New->build(Desc, Log); }))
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
  return expose();
}

Error Module::translate(const ze_module_desc_t &Desc, std::string &Log) {
  Order All{Dev.Hardware};
  if (Error Err = readOrder(Desc, All))
    return Err;
  if (All.Ready.Source) {
    Own = std::move(All.Ready);
    return Error::success();
  }
  Expected<compiler::Compiler &> Compiler = compiler::getCompiler();
  if (!Compiler)
    return withCode(Compiler.takeError(),
                    ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE);
  std::vector<std::unique_ptr<compiler::Program>> Parts;
  std::vector<const compiler::Program *> Pointers;
  for (auto &[Input, Constants] : All.Requests) {
    Parts.push_back(
        Compiler->translate(Input.SPIRV, Input.Options, Constants, Log));
    if (!Parts.back())
      return loggedFailure(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, Log);
    Pointers.push_back(Parts.back().get());
    Input.specialize(Constants);
    Own.Inputs.push_back(std::move(Input));
  }
  Own.Source =
      Parts.size() == 1 ? std::move(Parts[0]) : Compiler->merge(Pointers, Log);
  if (!Own.Source)
    return loggedFailure(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, Log);
  return Error::success();
}

Error Module::load(std::string &Log) {
  // Linked code suits only these exporters, so a native binary never has it.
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
  return Error::success();
}

Error Module::relocate(ArrayRef<Module *> Modules) {
  for (const compiler::Relocation &Entry : info().Relocations) {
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
    // This module's kernels will use it unseen.
    Exporter->noteLaunch();
    if (Exporter != this && !is_contained(Exporters, Exporter))
      Exporters.emplace_back(Exporter);
  }
  return Error::success();
}

Error Module::expose() {
  for (const compiler::GlobalInfo &Global : info().Globals) {
    Expected<void *> Start = Code->globalAddress(Global.Symbol);
    if (!Start)
      return Start.takeError();
    if (Global.Size &&
        allocations().insert({.Start = static_cast<uint8_t *>(*Start),
                              .Size = Global.Size,
                              .Kind = backend::MemoryKind::Device,
                              .From = Allocation::Variable,
                              .Owner = &Owner,
                              .Home = &Dev,
                              .Bound = true}))
      Variables.push_back(*Start);
  }
  if (isStrict())
    return strict::guard(Dev, Code->variablePages());
  return Error::success();
}

void Module::unload() {
  for (const void *Start : std::exchange(Variables, {}))
    allocations().erase(Start);
  if (Code && isStrict())
    strict::unguard(Code->variablePages());
  if (CompilerUse Use; Use.isAllowed())
    Code.reset();
  else
    BuryPointer(std::move(Code));
  Resolved.reset();
  KernelIndices.clear();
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
    Expected<compiler::Compiler &> Compiler = compiler::getCompiler();
    if (!Compiler)
      return Compiler.takeError();
    for (Module *Importer : Importers) {
      if (isStrict())
        if (Error Err = strict::checkLink(*Importer, Modules))
          return Err;
      Importer->Resolved =
          Compiler->resolve(*Importer->Own.Source, Programs, Log);
      if (!Importer->Resolved)
        return loggedFailure(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, Log);
      if (Error Err = Importer->load(Log))
        return Err;
    }
    for (Module *Importer : Importers) {
      if (Error Err = Importer->relocate(Modules))
        return Err;
      if (Error Err = Importer->expose())
        return Err;
    }
    return Error::success();
  };
  Error Err = CompilerUse::build(LinkAll);
  // The specification allows no partial link.
  if (Err)
    for (Module *Importer : Importers)
      Importer->unload();
  return withCode(std::move(Err), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
}

Module::~Module() {
  // Strict mode has made sure of this. Otherwise nothing tracks launches.
  if (Launched && !isStrict())
    for (const std::shared_ptr<Engine> &User : Owner.engines())
      if (&User->Dev == &Dev)
        consumeError(User->waitForRunning());
  unload();
}

void Module::close() {
  // Modules that import from each other would keep each other for ever.
  erase_if(Exporters, [](const Ref<Module> &Exporter) {
    return !Exporter->is(ObjectKind::Module);
  });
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
  const std::vector<compiler::GlobalInfo> &Globals = info().Globals;
  auto Global = find_if(Globals, [&](const compiler::GlobalInfo &Next) {
    return !Name.empty() && Next.HostName == Name;
  });
  if (Global == Globals.end()) {
    Global = find_if(Globals, [&](const compiler::GlobalInfo &Next) {
      return Next.Exported && Next.Name == Name;
    });
    if (Global == Globals.end())
      return makeError(ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
                       "the module exports no variable '" + Name + "'");
    if (isStrict() && !info().Options.ExportGlobals)
      return violation("K6", ZE_RESULT_ERROR_INVALID_GLOBAL_NAME,
                       "'" + Name +
                           "' is exported only with -ze-take-global-address");
  }
  if (Size)
    *Size = Global->Size;
  return Address ? Code->globalAddress(Global->Symbol).moveInto(*Address)
                 : Error::success();
}

Expected<void *> Module::findFunction(StringRef Name) const {
  if (Error Err = checkLinked())
    return Err;
  auto Function = find_if(info().Functions,
                          [&](const auto &Next) { return Next.Name == Name; });
  if (Function == info().Functions.end())
    return makeError(ZE_RESULT_ERROR_INVALID_FUNCTION_NAME,
                     "the module exports no function '" + Name + "'");
  if (!info().Options.ExportFunctions)
    return violation("K6", ZE_RESULT_ERROR_INVALID_FUNCTION_NAME,
                     "'" + Name +
                         "' is exported only with -library-compilation");
  return Code->functionAddress(Function->Symbol);
}

ze_result_t zeModuleCreate(ze_context_handle_t Owner, ze_device_handle_t Dev,
                           const ze_module_desc_t *Desc,
                           ze_module_handle_t *Out,
                           ze_module_build_log_handle_t *OutLog) {
  return enter(__func__, {Owner, Dev, Desc, Out}, [&] {
    *Out = nullptr;
    std::string Log;
    Expected<Ref<Module>> New =
        Module::create(unwrap(Owner), unwrap(Dev), *Desc, Log);
    return publishLog(std::move(Log),
                      New ? (*New)->publish(Out) : New.takeError(), OutLog);
  });
}

ze_result_t zeModuleDestroy(ze_module_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeModuleDynamicLink(uint32_t Count, ze_module_handle_t *Handles,
                                ze_module_build_log_handle_t *OutLog) {
  return enter(__func__, {Handles}, [&] {
    if (Error Err = checkHandles(Count, Handles))
      return Err;
    SetVector<Module *> Modules;
    for (ze_module_handle_t Handle : ArrayRef(Handles, Count))
      Modules.insert(&unwrap(Handle));
    std::string Log;
    Error Outcome = Module::link(Modules.getArrayRef(), Log);
    return publishLog(std::move(Log), std::move(Outcome), OutLog);
  });
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t Handle) {
  return enter(__func__, {Handle}, [&] { return unwrap(Handle).destroy(); });
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t Handle,
                                      size_t *Size, char *Text) {
  return enter(__func__, {Handle, Size},
               [&] { return returnText(unwrap(Handle).Text, Size, Text); });
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t Handle, size_t *Size,
                                    uint8_t *Out) {
  return enter(__func__, {Handle, Size}, [&]() -> Error {
    std::vector<uint8_t> File = unwrap(Handle).nativeBinary();
    size_t Room = std::exchange(*Size, File.size());
    if (!Out)
      return Error::success();
    if (Room < File.size())
      return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                       "the binary has " + Twine(File.size()) +
                           " bytes, and the buffer " + Twine(Room));
    llvm::copy(File, Out);
    return Error::success();
  });
}

ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t Handle,
                                     const char *Name, size_t *Size,
                                     void **Address) {
  return enter(__func__, {Handle, Name},
               [&] { return unwrap(Handle).findGlobal(Name, Size, Address); });
}

ze_result_t zeModuleGetFunctionPointer(ze_module_handle_t Handle,
                                       const char *Name, void **Out) {
  return enter(__func__, {Handle, Name, Out}, [&] {
    return unwrap(Handle).findFunction(Name).moveInto(*Out);
  });
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t Handle, uint32_t *Count,
                                   const char **Names) {
  return enter(__func__, {Handle, Count}, [&] {
    const auto &Kernels = unwrap(Handle).ownInfo().Kernels;
    return listItems(Count, Names, Kernels.size(), [&](auto &Out, size_t I) {
      Out = Kernels[I].Name.c_str();
    });
  });
}

ze_result_t zeModuleGetProperties(ze_module_handle_t Handle,
                                  ze_module_properties_t *Out) {
  return enter(__func__, {Handle, Out}, [&] {
    bool Imports = !unwrap(Handle).ownInfo().Imports.empty();
    return answer(*Out,
                  {.flags = Imports ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0U});
  });
}
