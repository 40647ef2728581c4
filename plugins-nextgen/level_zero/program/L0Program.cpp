//===- L0Program.cpp - A loaded image -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Program.h"

#include "DeviceMemory.h"
#include "L0Kernel.h"
#include "L0Tuning.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {

L0Program::L0Program(L0Linker &Linker)
    : GenericProgramTy(Linker.Device), Linker(Linker), Device(Linker.Device),
      Context(Device.getContext()) {}

L0Program::~L0Program() {
  withdraw();
  reportUnload(destruct());
  dropSymbols();
  Context.advanceEpoch();
}

static Error checkFormat(L0DeviceCore &Device, const Binary &Image) {
  if (Image.Format == Binary::SPIRV || Image.Format == Binary::Native)
    return Error::success();
  return Image.refuse(Device.getName(), "SPIR-V or native Level Zero code");
}

Error L0Program::check(L0DeviceCore &Device, const Binary &Image) {
  if (Error Err = checkFormat(Device, Image))
    return Err;
  for (const Binary::Part &Part : Image.Parts)
    if (Error Err =
            L0Recipe(Image, Part).inspect(Device.getContext()).takeError())
      return Err;
  return Error::success();
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::load(L0Linker &Linker, const Binary &Image,
                const ProgramOptions &Options) {
  if (Error Err = checkFormat(Linker.Device, Image))
    return Err;
  SmallVector<L0Recipe, 1> Recipes;
  for (const Binary::Part &Part : Image.Parts)
    Recipes.emplace_back(Image, Part);
  return build(Linker, Recipes, Options);
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::build(L0Linker &Linker, ArrayRef<L0Recipe> Recipes,
                 const ProgramOptions &Options) {
  auto Program = std::make_shared<L0Program>(Linker);
  for (const L0Recipe &Recipe : Recipes) {
    Expected<L0Module> Module = L0Module::build(Linker.Device, Recipe, Options);
    if (!Module)
      return Module.takeError();
    Program->Modules.push_back(std::move(*Module));
  }
  for (const KernelOptions &Required : Options.Kernels)
    if (Error Err = checkMatch(Required, Program->listKernels()))
      return Err;
  if (Error Err = Program->link(Options.Log))
    return Err;
  return Program;
}

/// Adds the SPIR-V of \p Input to \p Recipe. The result owns those bytes.
static Expected<BinaryBundle>
addSources(L0Context &Context, const LinkInput &Input, L0Recipe &Recipe) {
  Expected<BinaryBundle> Bundle = BinaryBundle::parse(Input.Bytes);
  if (!Bundle)
    return Bundle;
  auto Image = find_if(Bundle->Binaries, [](const Binary &Next) {
    return none_of(Next.Parts, [](auto &Part) { return Part.SPIRV.empty(); });
  });
  if (Image == Bundle->Binaries.end())
    return makeError(OL_ERRC_INVALID_BINARY,
                     "it holds no SPIR-V, and nothing else can be linked");
  for (const Binary::Part &Part : Image->Parts) {
    L0Recipe Alone(*Image, Part);
    if (Error Err = Alone.inspect(Context).takeError())
      return Err;
    for (StringRef SPIRV : Part.SPIRV)
      Recipe.Sources.push_back({SPIRV,
                                Alone.Options + " " + Input.Build.Options.str(),
                                Input.Build.Constants});
  }
  return Bundle;
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Linker::link(ArrayRef<LinkInput> Inputs, const ProgramOptions &Options) {
  if (Error Err = Device.checkAlive())
    return Err;
  L0Recipe Whole;
  std::vector<BinaryBundle> Bundles(Inputs.size());
  for (auto [Index, Input, Bundle] : enumerate(Inputs, Bundles))
    if (Error Err =
            addSources(Device.getContext(), Input, Whole).moveInto(Bundle))
      return addContext("Inputs[" + Twine(Index) + "]", std::move(Err));

  SmallVector<L0Recipe, 1> Recipes;
  if (Whole.Sources.size() == 1 ||
      Device.getContext().hasExtension(ZE_MODULE_PROGRAM_EXP_NAME)) {
    Recipes.push_back(std::move(Whole));
  } else {
    for (L0Recipe::Source &Source : Whole.Sources) {
      Recipes.emplace_back().Sources.push_back(std::move(Source));
      Recipes.back().IsLibrary = true;
    }
  }
  Expected<std::shared_ptr<GenericProgramTy>> Program =
      L0Program::build(*this, Recipes, Options);
  if (Program)
    if (Error Err = (*Program)->construct())
      return addContext("running the program's constructors", std::move(Err));
  return Program;
}

//===-- Native code -------------------------------------------------------===//

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::adopt(L0Linker &Linker, ze_module_handle_t Raw, bool Own) {
  if (Error Err = Linker.Device.checkAlive())
    return Err;
  auto Program = std::make_shared<L0Program>(Linker);
  if (Error Err = L0Module::borrow(Program->Context, Raw)
                      .moveInto(Program->Modules.emplace_back()))
    return Err;
  if (Own)
    Program->Modules[0].Handle = {Raw, Program->Context.Api.zeModuleDestroy};
  return Program;
}

Error L0Program::checkSingleModule() const {
  if (Modules.size() == 1)
    return Error::success();
  return makeError(OL_ERRC_UNSUPPORTED,
                   "the program is " + Twine(Modules.size()) +
                       " modules of the driver, and none stands for all of it");
}

Expected<void *> L0Program::getNativeModule() const {
  if (Error Err = checkSingleModule())
    return Err;
  return Modules[0].getHandleWithAllKernels();
}

Expected<StringRef> L0Linker::getNativeCode(GenericProgramTy &Program) {
  return static_cast<L0Program &>(Program).getNativeCode();
}

Expected<StringRef> L0Program::getNativeCode() {
  if (Error Err = checkSingleModule())
    return Err;
  ScopedLock Lock(NativeCodeMutex);
  if (NativeCode.empty())
    if (Error Err = Modules[0].getBinary(Context).moveInto(NativeCode))
      return Err;
  return NativeCode;
}

//===-- Linking -----------------------------------------------------------===//

bool L0Program::exports(StringRef Name) const {
  return any_of(Modules,
                [&](const L0Module &Module) { return Module.exports(Name); });
}

/// Takes each import from the newest program that exports it. Returns the
/// imports that no program exports.
Expected<SmallVector<StringRef>>
L0Program::chooseProviders(ArrayRef<L0Program *> Candidates) {
  auto Use = [&](L0Program *Program) {
    if (none_of(Providers, [&](auto &Used) { return Used.get() == Program; }))
      Providers.push_back(
          std::static_pointer_cast<L0Program>(Program->shared_from_this()));
  };
  SmallVector<StringRef> Needed, Missing;
  bool KnowsAll = true;
  for (const L0Module &Module : Modules) {
    KnowsAll &= Module.Interface.has_value();
    if (Module.Interface)
      copy_if(Module.Interface->Imports.keys(), std::back_inserter(Needed),
              [&](StringRef Name) { return !exports(Name); });
  }
  for (StringRef Name : Needed) {
    auto Newest = find_if(reverse(Candidates), [&](L0Program *Program) {
      return Program->exports(Name);
    });
    if (Newest == Candidates.rend())
      Missing.push_back(Name);
    else
      Use(*Newest);
  }
  // Level Zero forbids two definitions, and does not say which one would win.
  for (StringRef Name : Needed)
    if (count_if(Providers, [&](auto &Used) { return Used->exports(Name); }) >
        1)
      return makeError(OL_ERRC_LINK_FAILURE,
                       "two of the programs that this one needs export '" +
                           Name + "'");

  // Native code without SPIR-V does not list its imports and exports, so link
  // with every library that might be needed.
  for (L0Program *Program : Candidates)
    if (any_of(Program->Modules, [&](const L0Module &Other) {
          return Other.IsLibrary &&
                 (!KnowsAll || (!Other.Interface && !Missing.empty()));
        }))
      Use(Program);
  return Missing;
}

Error L0Program::link(std::string *Log) {
  if (none_of(Modules, [](const L0Module &M) { return M.HasImports; }))
    return Error::success();

  ScopedLock Lock(Linker.Mutex);
  SmallVector<StringRef> Missing;
  if (Error Err = chooseProviders(Linker.Programs).moveInto(Missing))
    return Err;
  SmallVector<ze_module_handle_t> Handles;
  for (const L0Module &Module : Modules)
    Handles.push_back(Module.Handle);
  for (const std::shared_ptr<L0Program> &Provider : Providers)
    for (const L0Module &Module : Provider->Modules)
      Handles.push_back(Module.Handle);

  Error Err = L0Module::link(Context, Handles, Log);
  if (!Err || Missing.empty())
    return Err;
  sort(Missing);
  return addContext("no program on this device exports '" +
                        join(Missing, "', '") +
                        "'; create libraries before the programs that use them",
                    std::move(Err));
}

void L0Program::withdraw() {
  ScopedLock Lock(Linker.Mutex);
  std::erase(Linker.Programs, this);
}

//===-- Symbols -----------------------------------------------------------===//

std::vector<StringRef> L0Program::listKernels() const {
  std::vector<StringRef> Names;
  // A driver may list kernels that it added for its own use.
  for (const L0Module &Module : Modules)
    copy_if(
        Module.Kernels.keys(), std::back_inserter(Names), [&](StringRef Name) {
          return !Module.Interface || Module.Interface->Kernels.contains(Name);
        });
  return Names;
}

Expected<std::unique_ptr<GenericKernelTy>>
L0Program::loadKernel(StringRef Name) {
  for (const L0Module &Module : Modules) {
    if (!Module.Kernels.contains(Name))
      continue;
    const KernelLayout *Layout = nullptr;
    if (Module.Interface)
      if (auto It = Module.Interface->Kernels.find(Name);
          It != Module.Interface->Kernels.end())
        Layout = &It->second;
    return std::make_unique<L0Kernel>(*this, Module, Name, Layout);
  }
  return nullptr;
}

Expected<std::optional<GlobalTy>> L0Program::findGlobal(StringRef Name) {
  for (const L0Module &Module : Modules) {
    if (Module.Interface &&
        !Module.Interface->ExportedVariables.contains(Name) &&
        !Module.Interface->HostNames.contains(Name))
      continue;
    GlobalTy Global{};
    ze_result_t Result = Context.Api.zeModuleGetGlobalPointer(
        Module.Handle, Name.str().c_str(), &Global.Size, &Global.Address);
    // For a missing name, the specification returns the first code and Intel's
    // driver the second.
    if (Result == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME ||
        Result == ZE_RESULT_ERROR_INVALID_ARGUMENT)
      continue;
    if (Error Err = Context.check("zeModuleGetGlobalPointer", Result))
      return Err;
    return Global;
  }
  return std::nullopt;
}

Expected<void *> L0Program::findFunction(StringRef Name) {
  for (const L0Module &Module : Modules) {
    void *Function = nullptr;
    ze_result_t Result = Context.Api.zeModuleGetFunctionPointer(
        Module.Handle, Name.str().c_str(), &Function);
    if (Result == ZE_RESULT_ERROR_INVALID_FUNCTION_NAME ||
        Result == ZE_RESULT_ERROR_INVALID_ARGUMENT)
      continue;
    if (Error Err = Context.check("zeModuleGetFunctionPointer", Result))
      return Err;
    return Function;
  }
  return nullptr;
}

//===-- Constructors and destructors --------------------------------------===//

/// LLVM's constructor and destructor kernels call the function pointers between
/// <Prefix>start and <Prefix>end, and leave it to the runtime to collect them
/// from the variables <Prefix>object_<name>_<priority>. Returns the table's
/// storage.
Expected<L0Program::CallTable>
L0Program::publishCallTable(const L0Module &Module, StringRef Prefix) {
  std::vector<std::pair<unsigned, StringRef>> Entries;
  for (StringRef Name : Module.Interface->ExportedVariables.keys())
    if (unsigned Priority = 0;
        Name.starts_with((Prefix + "object_").str()) &&
        !Name.rsplit('_').second.getAsInteger(10, Priority))
      Entries.emplace_back(Priority, Name);
  if (Entries.empty())
    return nullptr;
  sort(Entries);

  constexpr size_t Slot = sizeof(void *);
  MemoryManager &Memory = Device.getMemory().getManager();
  Expected<void *> Table =
      Memory.allocate(Device, OL_ALLOC_TYPE_DEVICE, Entries.size() * Slot);
  if (!Table)
    return Table.takeError();
  CallTable Storage(static_cast<char *>(*Table),
                    [&Memory](void *Ptr) { warnOnError(Memory.free(Ptr)); });

  char *Begin = Storage.get();
  char *Bounds[] = {Begin, Begin + Entries.size() * Slot};
  if (Error Err =
          Device.getQueues().runNow([&](GenericQueueTy &Queue) -> Error {
            for (auto [Index, Entry] : enumerate(Entries)) {
              Expected<GlobalTy> Source = getGlobal(Entry.second);
              if (!Source)
                return Source.takeError();
              if (Error Failed = Queue.copy(Begin + Index * Slot,
                                            Source->Address, Slot, {}))
                return Failed;
            }
            for (int Index : {0, 1}) {
              Expected<GlobalTy> Target =
                  getGlobal((Prefix + (Index ? "end" : "start")).str());
              if (!Target)
                return Target.takeError();
              if (Error Failed = Queue.copy(Target->Address, &Bounds[Index],
                                            Slot, {.Pageable = true}))
                return Failed;
            }
            return Error::success();
          }))
    return Err;
  return Storage;
}

Error L0Program::runSpecialKernels(bool AtLoad) {
  for (const L0Module &Module : Modules) {
    if (!Module.Interface)
      continue;
    ArrayRef<std::string> Names =
        AtLoad ? Module.Interface->Constructors : Module.Interface->Destructors;
    if (Names.empty())
      continue;
    Expected<CallTable> Table =
        publishCallTable(Module, AtLoad ? "__init_array_" : "__fini_array_");
    if (!Table)
      return Table.takeError();
    for (const std::string &Name : Names) {
      Expected<GenericKernelTy &> Kernel = getKernel(Name);
      if (!Kernel)
        return Kernel.takeError();
      if (Error Err = Kernel->activate())
        return Err;
      Launch Once;
      if (Error Err =
              Kernel->prepare({1, {1, 1, 1}, {1, 1, 1}, 0}, StringRef(), Once))
        return Err;
      if (Error Err = Device.getQueues().runNow([&](GenericQueueTy &Queue) {
            return Queue.launch(*Kernel, Once);
          }))
        return Err;
    }
  }
  return Error::success();
}

Error L0Program::construct() {
  // The destructors may run at exit, when a compiler may no longer work.
  for (const L0Module &Module : Modules)
    if (Module.Split)
      for (const std::string &Name : Module.Interface->Destructors)
        if (Error Err = Module.getHandleWith(Name).takeError())
          return Err;
  if (Error Err = runSpecialKernels(/*AtLoad=*/true))
    return Err;
  Constructed = true;
  ScopedLock Lock(Linker.Mutex);
  Linker.Programs.push_back(this);
  return Error::success();
}

Error L0Program::destruct() {
  if (!std::exchange(Constructed, false))
    return Error::success();
  if (Error Err = runSpecialKernels(/*AtLoad=*/false))
    return addContext("running the program's destructors", std::move(Err));
  return Error::success();
}

} // namespace offload
