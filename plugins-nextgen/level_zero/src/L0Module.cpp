//===- L0Module.cpp - Building and linking --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Module.h"
#include "L0Tuning.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {
namespace {

constexpr StringLiteral LibraryOption = "-library-compilation";
constexpr StringLiteral FastMathOption = "-cl-fast-relaxed-math";
constexpr StringLiteral OneDriverAdvice = "name one in ZE_ENABLE_ALT_DRIVERS";
/// Intel's profiling annotations are compiled in behind this constant.
constexpr uint32_t AnnotationsConstantId = 0xFF747469;

/// Options of the front end, and what the driver's compiler calls them.
constexpr std::pair<StringLiteral, StringLiteral> Translations[] = {
    {"-ffast-math", FastMathOption},
    {"-ftarget-compile-fast",
     "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'"},
    {"-foffload-fp32-prec-div", "-ze-fp32-correctly-rounded-divide-sqrt"},
    {"-foffload-fp32-prec-sqrt", "-ze-fp32-correctly-rounded-divide-sqrt"},
};

SmallVector<StringRef> getBuildOptions(const L0Options &Options,
                                       const DeviceImage &Image) {
  // A buffer above 4 GiB may be allocated after the build, and a module built
  // without that option would silently address it wrongly.
  SmallVector<StringRef> Words;
  for (StringRef Text : std::initializer_list<StringRef>{
           "-cl-std=CL2.0", Options.CompilationOptions,
           "-cl-take-global-address", Image.CompileOptions, Image.LinkOptions,
           "-ze-opt-greater-than-4GB-buffer-required"})
    SplitString(Text, Words);
  for (StringRef &Word : Words)
    for (const auto &[From, To] : Translations)
      if (Word == From)
        Word = To;
  return Words;
}

/// Takes over \p RawLog, and makes it part of the error if there is one.
Error checkWithLog(L0Context &Context, const char *Call, ze_result_t Result,
                   ze_module_build_log_handle_t RawLog) {
  L0Handle<ze_module_build_log_handle_t> Log(
      RawLog, Context.Api.zeModuleBuildLogDestroy);
  std::vector<char> Buffer(1);
  size_t Size = 0;
  if (Log && Context.Api.zeModuleBuildLogGetString(Log, &Size, nullptr) ==
                 ZE_RESULT_SUCCESS) {
    Buffer.resize(Size + 1);
    Context.Api.zeModuleBuildLogGetString(Log, &Size, Buffer.data());
  }
  std::string Text = StringRef(Buffer.data()).trim().str();

  if (Context.Options.ShowBuildLog)
    fprintf(stderr, "liboffload: log of %s:\n%s\n", Call,
            Text.empty() ? "(empty)" : Text.c_str());
  if (Result == ZE_RESULT_SUCCESS || Text.empty())
    return Context.check(Call, Result);
  return Context.describe(Call, Result, "the log says:\n" + Text);
}

using ModuleHandle = L0Handle<ze_module_handle_t>;

Expected<ModuleHandle> createModule(L0Context &Context,
                                    ze_device_handle_t Device,
                                    const ze_module_desc_t &Desc) {
  ze_module_handle_t Raw = nullptr;
  ze_module_build_log_handle_t Log = nullptr;
  ze_result_t Result =
      Context.Api.zeModuleCreate(Context.get(), Device, &Desc, &Raw, &Log);
  // Loaders up to 1.33 at least leave this log unwrapped, and crash on it.
  if (Result != ZE_RESULT_SUCCESS && Log && Context.Api.wraps(Context.Driver))
    return addContext("the Level Zero loader has no build log while it serves "
                      "several drivers (" +
                          Twine(OneDriverAdvice) + ")",
                      Context.check("zeModuleCreate", Result));
  if (Error Err = checkWithLog(Context, "zeModuleCreate", Result, Log))
    return Err;
  return ModuleHandle(Raw, Context.Api.zeModuleDestroy);
}

template <typename T> StringRef bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof(Value)};
}

/// Null if \p Desc is to be built without the cache.
std::unique_ptr<ModuleCache::Entry> findInCache(L0Context &Context,
                                                const L0DeviceInfo &Device,
                                                const ze_module_desc_t &Desc) {
  // Whoever wants the log wants a build.
  const L0Options &Options = Context.Options;
  if (!Options.Cache || Options.ShowBuildLog ||
      Desc.format != ZE_MODULE_FORMAT_IL_SPIRV)
    return nullptr;
  // Not the device's UUID: cards of one model share their code.
  const ze_device_properties_t &Core = Device.Core;
  return Options.Cache->find(
      {toStringRef(ArrayRef(Desc.pInputModule, Desc.inputSize)),
       Desc.pBuildFlags, Desc.pConstants ? bytesOf(AnnotationsConstantId) : "",
       bytesOf(Options.ProgramDebugging), Context.getDriverVersion(),
       bytesOf(Context.getUUID()), getDeviceName(Core), bytesOf(Core.vendorId),
       bytesOf(Core.deviceId), bytesOf(Core.flags), bytesOf(Core.numSlices),
       bytesOf(Device.IPVersion),
       bytesOf(Device.Module.nativeKernelSupported)});
}

Expected<ModuleHandle> createCached(L0Context &Context,
                                    const L0DeviceInfo &Device,
                                    const ze_module_desc_t &Desc) {
  std::unique_ptr<ModuleCache::Entry> Entry =
      findInCache(Context, Device, Desc);
  if (!Entry)
    return createModule(Context, Device.Handle, Desc);

  std::string Code = Entry->load();
  if (Code.empty()) {
    Entry->lock();
    Code = Entry->load();
  }
  if (!Code.empty()) {
    ze_module_desc_t Native = Desc;
    Native.format = ZE_MODULE_FORMAT_NATIVE;
    Native.inputSize = Code.size();
    Native.pInputModule = StringRef(Code).bytes_begin();
    Native.pConstants = nullptr;
    // Code that the driver no longer takes is built again.
    if (auto Loaded =
            expectedToOptional(createModule(Context, Device.Handle, Native)))
      return std::move(*Loaded);
  }

  Expected<ModuleHandle> Built = createModule(Context, Device.Handle, Desc);
  size_t Size = 0;
  auto *GetCode = Context.Api.zeModuleGetNativeBinary;
  if (Built && GetCode(*Built, &Size, nullptr) == ZE_RESULT_SUCCESS && Size) {
    std::vector<uint8_t> Bytes(Size);
    if (GetCode(*Built, &Size, Bytes.data()) == ZE_RESULT_SUCCESS)
      Entry->store(toStringRef(Bytes));
  }
  return Built;
}

} // namespace

Expected<std::optional<SPIRVInterface>>
L0Module::inspect(const DeviceImage::Part &Part) {
  if (Part.SPIRV.data() == nullptr)
    return std::nullopt;
  return SPIRVInterface::parse(Part.SPIRV);
}

Expected<L0Module> L0Module::build(L0Context &Context,
                                   const L0DeviceInfo &Device,
                                   const DeviceImage &Image,
                                   const DeviceImage::Part &Part,
                                   const ProgramOptions &Options) {
  L0Module Module;
  if (Error Err = inspect(Part).moveInto(Module.Interface))
    return Err;

  if (Error Err = Context.activate())
    return Err;

  TunedModule Tuned;
  if (Module.Interface) {
    const ze_device_compute_properties_t &Compute = Device.Compute;
    if (Error Err =
            tuneModule(Part.SPIRV, Context.Options.Kernels, Options.Kernels,
                       ArrayRef(Compute.subGroupSizes)
                           .take_front(Compute.numSubGroupSizes))
                .moveInto(Tuned))
      return Err;
  } else if (!Options.Kernels.empty()) {
    return makeError(
        OL_ERRC_UNSUPPORTED,
        "options for kernels need SPIR-V, and the native image holds none");
  }
  // A native image whose kernels are to change is built again.
  bool IsSPIRV = Image.Format == DeviceImage::SPIRV || !Tuned.Words.empty();
  StringRef Code =
      Tuned.Words.empty()
          ? Part.Code
          : StringRef(reinterpret_cast<const char *>(Tuned.Words.data()),
                      Tuned.Words.size() * sizeof(uint32_t));

  SmallVector<StringRef> Words = getBuildOptions(Context.Options, Image);
  bool FastMath = Context.Options.FastMath.value_or(
      Options.FastMath || Tuned.AsksForFastMath ||
      is_contained(Words, FastMathOption));
  erase(Words, FastMathOption);
  if (FastMath)
    Words.push_back(FastMathOption);
  Module.IsLibrary = is_contained(Words, LibraryOption);
  if (!Module.IsLibrary && Module.Interface &&
      Module.Interface->Kernels.empty()) {
    Module.IsLibrary = true;
    Words.push_back(LibraryOption);
  }
  std::string Flags = join(Words, " ");

  const uint8_t On = 1;
  const void *Value = &On;
  ze_module_constants_t Annotations{1, &AnnotationsConstantId, &Value};
  ze_module_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                        .format = IsSPIRV ? ZE_MODULE_FORMAT_IL_SPIRV
                                          : ZE_MODULE_FORMAT_NATIVE,
                        .inputSize = Code.size(),
                        .pInputModule = Code.bytes_begin(),
                        .pBuildFlags = Flags.c_str()};
  // Drivers refuse a constant that the module does not have.
  if (IsSPIRV && Context.Options.Annotations &&
      is_contained(Module.Interface->SpecializationIds, AnnotationsConstantId))
    Desc.pConstants = &Annotations;
  if (Error Err = createCached(Context, Device, Desc).moveInto(Module.Handle))
    return Err;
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
  return Module;
}

Error L0Module::link(L0Context &Context,
                     MutableArrayRef<ze_module_handle_t> Modules) {
  // It takes the array for a handle, and crashes.
  if (Context.Api.wraps(Context.Driver) && Context.Api.isLoaderBefore(14))
    return makeError(OL_ERRC_UNSUPPORTED,
                     "the Level Zero loader cannot link modules while it "
                     "serves several drivers; install 1.14 or later, or " +
                         Twine(OneDriverAdvice));
  ze_module_build_log_handle_t Log = nullptr;
  ze_result_t Result =
      Context.Api.zeModuleDynamicLink(Modules.size(), Modules.data(), &Log);
  return checkWithLog(Context, "zeModuleDynamicLink", Result, Log);
}

bool L0Module::exports(StringRef Name) const {
  return Interface &&
         (Interface->ExportedVariables.contains(Name) ||
          (IsLibrary && Interface->ExportedFunctions.contains(Name)));
}

} // namespace offload
