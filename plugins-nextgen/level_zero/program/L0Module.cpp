//===- L0Module.cpp - Building and linking --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Module.h"
#include "L0Tuning.h"
#include "support/IntelBuildOptions.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {
namespace {

/// Builds a module with double for a device without FP64, and marks the kernels
/// that need it as invalid.
constexpr StringLiteral SpareKernelsOption =
    "-cl-poison-unsupported-fp64-kernels";
/// Intel's profiling annotations are compiled in behind this constant.
constexpr uint32_t AnnotationsConstantId = 0xFF747469;

/// Options of the front end, and what the driver's compiler calls them.
constexpr std::pair<StringLiteral, StringLiteral> Translations[] = {
    {"-ffast-math", intel::FastMathOption},
    {"-ftarget-compile-fast",
     "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'"},
    {"-foffload-fp32-prec-div", "-ze-fp32-correctly-rounded-divide-sqrt"},
    {"-foffload-fp32-prec-sqrt", "-ze-fp32-correctly-rounded-divide-sqrt"},
};

SmallVector<StringRef> getBuildOptions(const L0Options &Options,
                                       ArrayRef<StringRef> Given) {
  // A buffer above 4 GiB may be allocated after the build, and a module built
  // without the last option would silently address it wrongly.
  SmallVector<StringRef> Words;
  SmallVector<StringRef> Texts = {intel::LanguageOption,
                                  Options.CompilationOptions,
                                  intel::GlobalAddressOption};
  append_range(Texts, Given);
  Texts.push_back(intel::LargeBuffersOption);
  for (StringRef Text : Texts)
    SplitString(Text, Words);
  for (StringRef &Word : Words)
    for (const auto &[From, To] : Translations)
      if (Word == From)
        Word = To;
  return Words;
}

void appendToLog(std::string *Log, StringRef Text) {
  if (Log && !Text.empty())
    *Log += (Text + "\n").str();
}

Expected<TunedModule> tuneSource(const L0Options &Settings,
                                 const L0DeviceInfo &Device,
                                 const L0Recipe::Source &Source,
                                 const ProgramOptions &Options) {
  static constexpr uint8_t On = 1;
  std::vector<olx_constant_t> Constants;
  if (Settings.Annotations)
    Constants.push_back({AnnotationsConstantId, sizeof(On), &On});
  append_range(Constants, Options.Build.Constants);
  append_range(Constants, Source.Constants);
  std::vector<KernelOptions> Kernels = Settings.Kernels;
  append_range(Kernels, Options.Kernels);
  return tuneModule(Source.SPIRV, Kernels, Constants,
                    ArrayRef(Device.Compute.subGroupSizes)
                        .take_front(Device.Compute.numSubGroupSizes));
}

/// Fills in what the driver tells of \p Module.
Error queryModule(L0Context &Context, L0Module &Module) {
  Context.advanceEpoch();
  ze_module_handle_t Raw = Module.Handle;
  ze_module_properties_t Properties{ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
  if (Error Err = L0_CALL(Context, zeModuleGetProperties, Raw, &Properties))
    return Err;
  Module.HasImports = Properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS;

  std::vector<const char *> Names;
  if (Error Err = queryList(Names, {}, [&](uint32_t *Count, auto List) {
        return L0_CALL(Context, zeModuleGetKernelNames, Raw, Count, List);
      }))
    return Err;
  Module.Kernels.insert_range(Names);
  return Error::success();
}

} // namespace

L0Recipe::L0Recipe(const Binary &Image, const Binary::Part &Part)
    : Native(Image.Format == Binary::Native ? Part.Code : ""),
      Options((Image.CompileOptions + " " + Image.LinkOptions).str()),
      NeedsAllKernels(Image.NeedsAllKernels) {
  for (StringRef SPIRV : Part.SPIRV)
    Sources.push_back({SPIRV});
}

Expected<std::optional<SPIRVInterface>>
L0Recipe::inspect(L0Context &Context) const {
  std::optional<SPIRVInterface> All;
  for (const Source &Next : Sources) {
    Expected<SPIRVInterface> One = Context.Interfaces.parse(Next.SPIRV);
    if (!One)
      return One.takeError();
    if (All)
      All->merge(std::move(*One));
    else
      All = std::move(*One);
  }
  return All;
}

Expected<L0Module> L0Module::build(L0DeviceCore &Core, const L0Recipe &Recipe,
                                   const ProgramOptions &Options) {
  L0Context &Context = Core.getContext();
  const L0DeviceInfo &Device = Core.getProperties();
  L0Module Module;
  if (Error Err = Recipe.inspect(Context).moveInto(Module.Interface))
    return Err;
  if (!Module.Interface &&
      !(Options.Kernels.empty() && Options.Build.Constants.empty()))
    return makeError(OL_ERRC_UNSUPPORTED,
                     "constants and options for kernels need SPIR-V, and the "
                     "native image holds none");
  if (Error Err = Context.activate())
    return Err;

  if (Device.migratesWholeAllocations()) {
    Module.Confined = std::make_unique<L0ConfinedKernels>();
    for (const L0Recipe::Source &Source : Recipe.Sources)
      Module.Confined->addSource(Source.SPIRV);
  }

  const L0Options &Settings = Context.Options;
  bool IsLibrary = Recipe.IsLibrary ||
                   (Module.Interface && Module.Interface->Kernels.empty());
  auto GetFlags = [&](StringRef Own, bool AsksForFastMath) {
    SmallVector<StringRef> Words =
        getBuildOptions(Settings, {Recipe.Options, Options.Build.Options, Own});
    bool FastMath =
        Settings.FastMath.value_or(Options.FastMath || AsksForFastMath ||
                                   is_contained(Words, intel::FastMathOption));
    erase(Words, intel::FastMathOption);
    if (FastMath)
      Words.push_back(intel::FastMathOption);
    if (IsLibrary && !is_contained(Words, LibraryOption))
      Words.push_back(LibraryOption);
    if (Module.Interface && Module.Interface->UsesDouble &&
        !(Device.Module.flags & ZE_DEVICE_MODULE_FLAG_FP64) &&
        !Recipe.NeedsAllKernels)
      Words.push_back(SpareKernelsOption);
    Module.IsLibrary |= is_contained(Words, LibraryOption);
    // Intel's driver joins the options of several inputs without a space.
    return (Recipe.Sources.size() > 1 ? " " : "") + join(Words, " ");
  };

  std::vector<TunedModule> Tuned(Recipe.Sources.size());
  SmallVector<BuildInput, 1> Inputs;
  // A native image whose kernels are to change is built again.
  bool Compile = Recipe.Native.empty() && Module.Interface;
  for (auto [Source, Changed] : zip(Recipe.Sources, Tuned)) {
    if (Error Err =
            tuneSource(Settings, Device, Source, Options).moveInto(Changed))
      return Err;
    StringRef Code(reinterpret_cast<const char *>(Changed.Words.data()),
                   Changed.Words.size() * sizeof(uint32_t));
    Compile |= !Code.empty();
    Inputs.push_back({Code.empty() ? Source.SPIRV : Code,
                      GetFlags(Source.Options, Changed.AsksForFastMath)});
  }

  if (Inputs.size() > 1)
    for (const BuildInput &Input : Inputs)
      Module.SourceTrailer += makeSourceTrailer(Input.Code);

  std::string Log;
  if (Compile && !Module.IsLibrary && Module.Interface->Imports.empty() &&
      Module.Interface->Kernels.size() > 1 && Settings.SplitSize &&
      any_of(Inputs, [&](const BuildInput &Input) {
        return Input.Code.size() >= Settings.SplitSize;
      }))
    Module.Split = L0SplitModule::create(Core, Inputs, Recipe.NeedsAllKernels,
                                         Module.Handle, Log);
  if (Module.Split) {
    appendToLog(Options.Log, Log);
    Context.advanceEpoch();
    Module.Kernels.insert_range(Module.Interface->Kernels.keys());
    return Module;
  }

  Expected<ModuleHandle> Made =
      Compile
          ? compileCached(Context, Device, Inputs, Log)
          : createNative(Context, Device,
                         {Recipe.Native, Inputs.empty() ? GetFlags("", false)
                                                        : Inputs[0].Flags},
                         Log);
  appendToLog(Options.Log, Log);
  if (Error Err = std::move(Made).moveInto(Module.Handle))
    return Err;
  if (Error Err = queryModule(Context, Module))
    return Err;
  return Module;
}

Expected<L0Module> L0Module::borrow(L0Context &Context,
                                    ze_module_handle_t Raw) {
  L0Module Module{
      .Handle = {Raw, [](ze_module_handle_t) { return ZE_RESULT_SUCCESS; }}};
  if (Error Err = queryModule(Context, Module))
    return Err;
  // Without its SPIR-V a module still runs, but takes no packed arguments.
  Expected<std::string> Native = readBinary(Context, Raw);
  if (!Native) {
    consumeError(Native.takeError());
    return Module;
  }
  if (auto Bundle = expectedToOptional(BinaryBundle::parse(*Native))) {
    const Binary &Image = Bundle->Binaries[0];
    Module.Interface =
        expectedToOptional(L0Recipe(Image, Image.Parts[0]).inspect(Context))
            .value_or(std::nullopt);
  }
  return Module;
}

Expected<ze_module_handle_t> L0Module::getHandleWith(StringRef Kernel) const {
  if (Split)
    return Split->getPieceWith(Kernel);
  return ze_module_handle_t(Handle);
}

Expected<ze_module_handle_t> L0Module::getHandleWithAllKernels() const {
  if (Split)
    return Split->getFullPiece();
  return ze_module_handle_t(Handle);
}

Expected<std::string> L0Module::getBinary(L0Context &Context) const {
  ModuleHandle Whole;
  if (Split)
    if (Error Err = Split->buildWhole().moveInto(Whole))
      return Err;
  Expected<std::string> Native = readBinary(Context, Split ? Whole : Handle);
  if (Native && !SourceTrailer.empty())
    if (auto Bundle = expectedToOptional(BinaryBundle::parse(*Native));
        Bundle && Bundle->Binaries[0].Parts[0].SPIRV.empty())
      *Native += SourceTrailer;
  return Native;
}

Error L0Module::link(L0Context &Context,
                     MutableArrayRef<ze_module_handle_t> Modules,
                     std::string *Log) {
  // Such a loader mistakes the array of modules for a handle, and crashes.
  if (Context.Api.wraps(Context.Driver) && Context.Api.isLoaderBefore(14))
    return makeError(OL_ERRC_UNSUPPORTED,
                     "the Level Zero loader cannot link modules while it "
                     "serves several drivers; install 1.14 or later, or " +
                         Twine(OneDriverAdvice));
  ze_module_build_log_handle_t RawLog = nullptr;
  ze_result_t Result =
      Context.Api.zeModuleDynamicLink(Modules.size(), Modules.data(), &RawLog);
  std::string Text;
  Error Err =
      checkWithLog(Context, "zeModuleDynamicLink", Result, RawLog, Text);
  appendToLog(Log, Text);
  return Err;
}

bool L0Module::exports(StringRef Name) const {
  return Interface &&
         (Interface->ExportedVariables.contains(Name) ||
          (IsLibrary && Interface->ExportedFunctions.contains(Name)));
}

} // namespace offload
