//===- L0Compile.cpp - Calls of the driver's compiler ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Compile.h"
#include "Counts.h"
#include "support/Files.h"
#include "support/Fork.h"

#include <cstdlib>

using namespace llvm;

namespace offload {

Error checkWithLog(L0Context &Context, const char *Call, ze_result_t Result,
                   ze_module_build_log_handle_t RawLog, std::string &Text) {
  L0Handle<ze_module_build_log_handle_t> Log(
      RawLog, Context.Api.zeModuleBuildLogDestroy);
  std::vector<char> Buffer(1);
  size_t Size = 0;
  if (Log && Context.Api.zeModuleBuildLogGetString(Log, &Size, nullptr) ==
                 ZE_RESULT_SUCCESS) {
    Buffer.resize(Size + 1);
    Context.Api.zeModuleBuildLogGetString(Log, &Size, Buffer.data());
  }
  Text = StringRef(Buffer.data()).trim().str();

  if (Context.Options.ShowBuildLog)
    fprintf(stderr, "liboffload: log of %s:\n%s\n", Call,
            Text.empty() ? "(empty)" : Text.c_str());
  if (Result == ZE_RESULT_SUCCESS || Text.empty())
    return Context.check(Call, Result);
  return Context.describe(Call, Result, "the log says:\n" + Text);
}

/// Intel's compiler is a library with static objects. Exit destroys them before
/// it runs the program's older handlers, and a build then crashes.
static bool losesCompilerAtExit(const L0Context &Context) {
  return Context.findFunction<void()>("zeIntelGetDriverVersionString");
}

static std::atomic<bool> IsCompilerDestroyed = false;

bool hasOutlivedCompiler(const L0Context &Context) {
  return IsCompilerDestroyed && losesCompilerAtExit(Context);
}

/// Call this after creating a module, even of native code, since the driver has
/// loaded its compiler by then. Exit handlers run newest first, so this one
/// runs before the compiler's own.
static void watchCompiler(const L0Context &Context) {
  static std::atomic_flag IsWatching;
  if (losesCompilerAtExit(Context) && !IsWatching.test_and_set())
    std::atexit([] { IsCompilerDestroyed = true; });
}

static Expected<ModuleHandle> createModule(L0Context &Context,
                                           ze_device_handle_t Device,
                                           const ze_module_desc_t &Desc,
                                           std::string &Text) {
  ForkDelay Delay;
  // A driver may keep a cache of its own.
  FileSizeSignalGuard Guard;
  ze_module_handle_t Raw = nullptr;
  ze_module_build_log_handle_t Log = nullptr;
  ze_result_t Result =
      Context.Api.zeModuleCreate(Context.get(), Device, &Desc, &Raw, &Log);
  watchCompiler(Context);
  // Debian's package of Intel's driver does not depend on its compiler.
  if (Result == ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE) {
    if (Log && !Context.Api.wraps(Context.Driver))
      Context.Api.zeModuleBuildLogDestroy(Log);
    return Context.describe("zeModuleCreate", Result,
                            "the driver cannot load its compiler; for Intel's, "
                            "install the packages libigc2 and libigdfcl2");
  }
  // Loaders up to 1.33 at least leave this log unwrapped, and crash on it.
  if (Result != ZE_RESULT_SUCCESS && Log && Context.Api.wraps(Context.Driver))
    return addContext("the Level Zero loader has no build log while it serves "
                      "several drivers (" +
                          Twine(OneDriverAdvice) + ")",
                      Context.check("zeModuleCreate", Result));
  if (Error Err = checkWithLog(Context, "zeModuleCreate", Result, Log, Text))
    return Err;
  return ModuleHandle(Raw, Context.Api.zeModuleDestroy);
}

template <typename T> static StringRef bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof(Value)};
}

Expected<ModuleHandle> createNative(L0Context &Context,
                                    const L0DeviceInfo &Device,
                                    const BuildInput &Input, std::string &Log) {
  return createModule(Context, Device.Handle,
                      {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                       .format = ZE_MODULE_FORMAT_NATIVE,
                       .inputSize = Input.Code.size(),
                       .pInputModule = Input.Code.bytes_begin(),
                       .pBuildFlags = Input.Flags.c_str()},
                      Log);
}

static Expected<ModuleHandle> compile(L0Context &Context,
                                      const L0DeviceInfo &Device,
                                      ArrayRef<BuildInput> Inputs,
                                      std::string &Log) {
  assert(!Inputs.empty() && "there is nothing to compile");
  SmallVector<size_t> Sizes;
  SmallVector<const uint8_t *> Modules;
  SmallVector<const char *> Flags;
  for (const BuildInput &Input : Inputs) {
    Sizes.push_back(Input.Code.size());
    Modules.push_back(Input.Code.bytes_begin());
    Flags.push_back(Input.Flags.c_str());
  }
  ze_module_program_exp_desc_t Program{
      .stype = ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
      .count = uint32_t(Inputs.size()),
      .inputSizes = Sizes.data(),
      .pInputModules = Modules.data(),
      .pBuildFlags = Flags.data()};
  // The loader's validation wants the first input here even if there are more.
  return createModule(Context, Device.Handle,
                      {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                       .pNext = Inputs.size() > 1 ? &Program : nullptr,
                       .format = ZE_MODULE_FORMAT_IL_SPIRV,
                       .inputSize = Sizes[0],
                       .pInputModule = Modules[0],
                       .pBuildFlags = Flags[0]},
                      Log);
}

Expected<std::string> readBinary(L0Context &Context, ze_module_handle_t Raw) {
  size_t Size = 0;
  if (Error Err =
          L0_CALL(Context, zeModuleGetNativeBinary, Raw, &Size, nullptr))
    return Err;
  if (!Size)
    return makeError(OL_ERRC_UNSUPPORTED,
                     "the driver has no binary of this program");
  std::string Bytes(Size, '\0');
  if (Error Err = L0_CALL(Context, zeModuleGetNativeBinary, Raw, &Size,
                          reinterpret_cast<uint8_t *>(Bytes.data())))
    return Err;
  return Bytes;
}

std::unique_ptr<ModuleCache::Entry> findInCache(L0Context &Context,
                                                const L0DeviceInfo &Device,
                                                ArrayRef<BuildInput> Inputs) {
  // A user who asks for the build log expects the compiler to run.
  const L0Options &Options = Context.Options;
  if (!Options.Cache || Options.ShowBuildLog)
    return nullptr;
  // The key omits the device's UUID, so that cards of one model share entries.
  const ze_device_properties_t &Core = Device.Core;
  std::string Version = Context.getDriverVersion(), Name(getDeviceName(Core));
  SmallVector<StringRef, 16> Key = {
      bytesOf(Options.ProgramDebugging),
      Version,
      bytesOf(Context.getUUID()),
      Name,
      bytesOf(Core.vendorId),
      bytesOf(Core.deviceId),
      bytesOf(Core.flags),
      bytesOf(Core.numSlices),
      bytesOf(Device.IPVersion),
      bytesOf(Device.Module.nativeKernelSupported)};
  for (const BuildInput &Input : Inputs)
    Key.append({Input.Code, Input.Flags});
  return Options.Cache->find(Key);
}

// An entry of the cache is the build log, a zero byte and the native binary.
Expected<ModuleHandle> compileCached(L0Context &Context,
                                     const L0DeviceInfo &Device,
                                     ArrayRef<BuildInput> Inputs,
                                     std::string &Log) {
  std::unique_ptr<ModuleCache::Entry> Entry =
      findInCache(Context, Device, Inputs);
  if (!Entry)
    return compile(Context, Device, Inputs, Log);

  std::string Stored = Entry->load();
  if (Stored.empty()) {
    Entry->lock();
    Stored = Entry->load();
  }
  // Code that the driver no longer takes is built again.
  if (size_t End = Stored.find('\0'); End != std::string::npos)
    // substr() copies the code, which gives it the alignment that drivers
    // expect.
    if (auto Loaded = expectedToOptional(createNative(
            Context, Device, {Stored.substr(End + 1), Inputs[0].Flags}, Log))) {
      Log = Stored.substr(0, End);
      ++OwnCounts.CachedModules;
      return std::move(*Loaded);
    }

  Expected<ModuleHandle> Built = compile(Context, Device, Inputs, Log);
  if (Built)
    if (auto Code = expectedToOptional(readBinary(Context, *Built)))
      Entry->store(Log + '\0' + *Code);
  return Built;
}

} // namespace offload
