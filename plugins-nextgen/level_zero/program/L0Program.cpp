//===- L0Program.cpp - A loaded image -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Program.h"

#include "L0Device.h"
#include "L0Kernel.h"
#include "L0Tuning.h"
#include "MemoryManager.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {

L0Program::L0Program(L0Device &Device)
    : GenericProgramTy(Device), Device(Device), Context(Device.getContext()) {}

L0Program::~L0Program() {
  withdraw();
  warnOnError(destruct());
  dropSymbols();
  Context.advanceEpoch();
}

static Error checkFormat(L0Device &Device, const DeviceImage &Image) {
  if (Image.Format == DeviceImage::SPIRV || Image.Format == DeviceImage::Native)
    return Error::success();
  return Image.refuse(Device.getName(), "SPIR-V or native Level Zero code");
}

Error L0Program::check(L0Device &Device, const DeviceImage &Image) {
  if (Error Err = checkFormat(Device, Image))
    return Err;
  for (const DeviceImage::Part &Part : Image.Parts)
    if (Error Err = L0Recipe(Image, Part).inspect().takeError())
      return Err;
  return Error::success();
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::load(L0Device &Device, const DeviceImage &Image,
                const ProgramOptions &Options) {
  if (Error Err = checkFormat(Device, Image))
    return Err;
  SmallVector<L0Recipe, 1> Recipes;
  for (const DeviceImage::Part &Part : Image.Parts)
    Recipes.emplace_back(Image, Part);
  return build(Device, Recipes, Options);
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::build(L0Device &Device, ArrayRef<L0Recipe> Recipes,
                 const ProgramOptions &Options) {
  auto Program = std::make_shared<L0Program>(Device);
  for (const L0Recipe &Recipe : Recipes) {
    Expected<L0Module> Module = L0Module::build(
        Program->Context, Device.getProperties(), Recipe, Options);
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

/// Adds the SPIR-V of \p Input to \p Recipe. It lasts as long as the result.
static Expected<ImageBundle> addSources(const LinkInput &Input,
                                        L0Recipe &Recipe) {
  Expected<ImageBundle> Bundle = ImageBundle::parse(Input.Bytes);
  if (!Bundle)
    return Bundle;
  auto Image = find_if(Bundle->Images, [](const DeviceImage &Next) {
    return none_of(Next.Parts, [](auto &Part) { return Part.SPIRV.empty(); });
  });
  if (Image == Bundle->Images.end())
    return makeError(OL_ERRC_INVALID_BINARY,
                     "it holds no SPIR-V, and nothing else can be linked");
  for (const DeviceImage::Part &Part : Image->Parts) {
    L0Recipe Alone(*Image, Part);
    if (Error Err = Alone.inspect().takeError())
      return Err;
    for (StringRef SPIRV : Part.SPIRV)
      Recipe.Sources.push_back({SPIRV,
                                Alone.Options + " " + Input.Build.Options.str(),
                                Input.Build.Constants});
  }
  return Bundle;
}

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::linkInputs(L0Device &Device, ArrayRef<LinkInput> Inputs,
                      const ProgramOptions &Options) {
  if (Error Err = Device.checkAlive())
    return Err;
  L0Recipe Whole;
  std::vector<ImageBundle> Bundles(Inputs.size());
  for (auto [Index, Input, Bundle] : enumerate(Inputs, Bundles))
    if (Error Err = addSources(Input, Whole).moveInto(Bundle))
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
      build(Device, Recipes, Options);
  if (Program)
    if (Error Err = (*Program)->construct())
      return addContext("running the program's constructors", std::move(Err));
  return Program;
}

//===-- Native code -------------------------------------------------------===//

Expected<std::shared_ptr<GenericProgramTy>>
L0Program::adopt(L0Device &Device, ze_module_handle_t Raw,
                 olx_ownership_t Ownership) {
  if (Error Err = Device.checkAlive())
    return Err;
  auto Program = std::make_shared<L0Program>(Device);
  if (Error Err = L0Module::borrow(Program->Context, Raw)
                      .moveInto(Program->Modules.emplace_back()))
    return Err;
  if (Ownership == OLX_OWNERSHIP_TRANSFER)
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
  return ze_module_handle_t(Modules[0].Handle);
}

Expected<StringRef> L0Program::getBinary() {
  if (Error Err = checkSingleModule())
    return Err;
  std::lock_guard Lock(BinaryMutex);
  if (Binary.empty())
    if (Error Err = Modules[0].getBinary(Context).moveInto(Binary))
      return Err;
  return Binary;
}

//===-- Linking -----------------------------------------------------------===//

bool L0Program::exports(StringRef Name) const {
  return any_of(Modules,
                [&](const L0Module &Module) { return Module.exports(Name); });
}

/// Each import comes from the newest program that has it. Returns those that
/// none has.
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
  // Level Zero forbids this, and leaves open which of the two would win.
  for (StringRef Name : Needed)
    if (count_if(Providers, [&](auto &Used) { return Used->exports(Name); }) >
        1)
      return makeError(OL_ERRC_LINK_FAILURE,
                       "two of the programs that this one needs export '" +
                           Name + "'");

  // Native code without SPIR-V does not say what it needs, or what it has.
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

  L0LinkSet &Set = Device.getLinkSet();
  std::lock_guard Lock(Set.Mutex);
  SmallVector<StringRef> Missing;
  if (Error Err = chooseProviders(Set.Programs).moveInto(Missing))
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
  L0LinkSet &Set = Device.getLinkSet();
  std::lock_guard Lock(Set.Mutex);
  std::erase(Set.Programs, this);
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
    return std::make_unique<L0Kernel>(*this, Module.Handle, Name, Layout);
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
    // The specification has the first for a missing name; Intel has the second.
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

/// LLVM's kernels call the function pointers between <Prefix>start and
/// <Prefix>end, and leave it to the runtime to collect them from the variables
/// <Prefix>object_<name>_<priority>. Returns the table's storage.
Expected<std::shared_ptr<void>>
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
  MemoryManager &Memory = Device.getMemory();
  Expected<void *> Table =
      Memory.allocate(Device, OL_ALLOC_TYPE_DEVICE, Entries.size() * Slot);
  if (!Table)
    return Table.takeError();
  std::shared_ptr<void> Storage(
      *Table, [&Memory](void *Ptr) { warnOnError(Memory.free(Ptr)); });

  char *Begin = static_cast<char *>(*Table);
  char *Bounds[] = {Begin, Begin + Entries.size() * Slot};
  if (Error Err = Device.runNow([&](GenericQueueTy &Queue) -> Error {
        for (auto [Index, Entry] : enumerate(Entries)) {
          Expected<GlobalTy> Source = getGlobal(Entry.second);
          if (!Source)
            return Source.takeError();
          if (Error Failed =
                  Queue.copy(Begin + Index * Slot, Source->Address, Slot, {}))
            return Failed;
        }
        for (int Index : {0, 1}) {
          Expected<GlobalTy> Target =
              getGlobal((Prefix + (Index ? "end" : "start")).str());
          if (!Target)
            return Target.takeError();
          if (Error Failed = Queue.copy(Target->Address, &Bounds[Index], Slot,
                                        {.Pageable = true}))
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
    Expected<std::shared_ptr<void>> Table =
        publishCallTable(Module, AtLoad ? "__init_array_" : "__fini_array_");
    if (!Table)
      return Table.takeError();
    for (const std::string &Name : Names) {
      Expected<GenericKernelTy &> Kernel = getKernel(Name);
      if (!Kernel)
        return Kernel.takeError();
      if (Error Err = Kernel->activate())
        return Err;
      Expected<Launch> Once =
          Kernel->prepare({1, {1, 1, 1}, {1, 1, 1}, 0}, StringRef());
      if (!Once)
        return Once.takeError();
      if (Error Err = Device.runNow([&](GenericQueueTy &Queue) {
            return Queue.launch(*Kernel, *Once);
          }))
        return Err;
    }
  }
  return Error::success();
}

Error L0Program::construct() {
  if (Error Err = runSpecialKernels(/*AtLoad=*/true))
    return Err;
  Constructed = true;
  L0LinkSet &Set = Device.getLinkSet();
  std::lock_guard Lock(Set.Mutex);
  Set.Programs.push_back(this);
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
