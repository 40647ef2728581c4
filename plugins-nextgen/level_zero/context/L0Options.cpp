//===- L0Options.cpp - The plugin's settings ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Options.h"

#include "support/Environment.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace offload {
namespace {

constexpr size_t KiB = 1 << 10, MiB = 1 << 20;

/// Takes "0", or a list of kind[,largest[,chunks[,capacity]]].
Error readPools(const char *Name, L0Options &Options) {
  StringRef Value = env::read(Name);
  if (expectedToOptional(env::readBool(Name, true)) == false) {
    for (PoolOptions &Pool : Options.Pools)
      Pool.MaxChunkSize = 0;
    fill(Options.LargePools, 0);
    return Error::success();
  }

  // In the order of ol_alloc_type_t.
  static constexpr StringLiteral Kinds[] = {"host", "device", "shared", "all"};
  std::optional<PoolOptions> Given[std::size(Kinds)];
  PoolOptions *Current = nullptr;
  unsigned Field = 0;
  SmallVector<StringRef> Words;
  Value.split(Words, ',', -1, /*KeepEmpty=*/!Value.empty());
  for (StringRef Word : Words) {
    const StringLiteral *Kind = find(Kinds, Word.trim().lower());
    if (Kind != std::end(Kinds)) {
      Current = &Given[Kind - Kinds].emplace();
      Field = 0;
      continue;
    }
    size_t Chunks = 0;
    std::optional<uint64_t> Size = env::parseSize(Word, MiB);
    if (Current && Field == 0 && Size && *Size <= (uint64_t(1) << 40))
      Current->MaxChunkSize = *Size;
    else if (Current && Field == 1 && !Word.trim().getAsInteger(10, Chunks) &&
             Chunks >= 1 && Chunks <= 65536)
      Current->ChunksPerBlock = Chunks;
    else if (Current && Field == 2 && Size)
      Current->Capacity = *Size;
    else
      return env::refuse(
          Name, "0, or kind[,largest MiB[,chunks per block[,pool MiB]]] "
                "repeated, where kind is all, device, host or shared");
    ++Field;
  }
  const std::optional<PoolOptions> &All = Given[OL_ALLOC_TYPE_LAST];
  for (auto [Pool, Large, Own] :
       zip_first(Options.Pools, Options.LargePools, Given))
    if (All || Own) {
      Pool = All ? *All : *Own;
      // Whoever sizes a pool means that as its limit.
      Large = 0;
    }
  return Error::success();
}

Error readLargePools(const char *Name, L0Options &Options) {
  Expected<uint64_t> Size = env::readSize(Name, 0, MiB);
  if (Size && !env::read(Name).empty())
    fill(Options.LargePools, *Size);
  return Size.takeError();
}

template <size_t L0Options::*Size>
Error readMiB(const char *Name, L0Options &Options) {
  return env::readSize(Name, Options.*Size, MiB).moveInto(Options.*Size);
}

Error readCopyThreads(const char *Name, L0Options &Options) {
  StringRef Value = env::read(Name);
  if (Value.empty()) {
    // Fewer than four do not beat a driver's own copy. Twelve fill PCIe 5.
    unsigned Cores = hardware_concurrency().compute_thread_count();
    Options.CopyThreads = Cores < 4 ? 0 : std::min(Cores, 12U);
  } else if (expectedToOptional(env::readBool(Name)) != false &&
             (Value.getAsInteger(10, Options.CopyThreads) ||
              Options.CopyThreads > 64)) {
    return env::refuse(Name, "off, or a number up to 64");
  }
  return Error::success();
}

/// Takes a list of [pattern=]value.
Error readForKernels(const char *Name, L0Options &Options, StringRef Values,
                     function_ref<bool(StringRef, KernelOptions &)> Parse) {
  if (env::read(Name).empty())
    return Error::success();
  for (StringRef Item : split(env::read(Name), ',')) {
    auto [Pattern, Value] =
        Item.contains('=') ? Item.rsplit('=') : std::pair(StringRef("*"), Item);
    KernelOptions &New = Options.Kernels.emplace_back(Pattern.trim().str());
    if (New.Pattern.empty() || !Parse(Value.trim(), New) ||
        errorToBool(GlobPattern::create(New.Pattern).takeError()))
      return env::refuse(Name, Values + ", or a list of pattern=value");
  }
  return Error::success();
}

Error readSubGroupSizes(const char *Name, L0Options &Options) {
  return readForKernels(Name, Options, "a power of two",
                        [](StringRef Value, KernelOptions &Into) {
                          return !Value.getAsInteger(10, Into.SubGroupSize) &&
                                 isPowerOf2_32(Into.SubGroupSize);
                        });
}

Error readRegisterFiles(const char *Name, L0Options &Options) {
  // In the order of olx_register_file_t.
  static constexpr StringLiteral Modes[] = {"default", "small", "large",
                                            "auto"};
  return readForKernels(Name, Options, "default, small, large or auto",
                        [](StringRef Value, KernelOptions &Into) {
                          const StringLiteral *Mode =
                              find(Modes, Value.lower());
                          Into.RegisterFile = olx_register_file_t(Mode - Modes);
                          return Mode != std::end(Modes);
                        });
}

Error readFastMath(const char *Name, L0Options &Options) {
  if (env::read(Name).empty() || env::read(Name).equals_insensitive("auto"))
    return Error::success();
  return env::readBool(Name).moveInto(Options.FastMath);
}

template <bool L0Options::*Flag>
Error readFlag(const char *Name, L0Options &Options) {
  return env::readBool(Name, Options.*Flag).moveInto(Options.*Flag);
}

template <std::string L0Options::*Text>
Error readText(const char *Name, L0Options &Options) {
  if (StringRef Value = env::read(Name); !Value.empty())
    Options.*Text = Value.str();
  return Error::success();
}

Error readDriver(const char *Name, L0Options &Options) {
  Expected<unsigned> Choice =
      env::readChoice(Name, {"auto", "system", "bundled"});
  if (Choice)
    Options.Driver = L0Options::DriverChoice(*Choice);
  return Choice.takeError();
}

Error readCommandMode(const char *Name, L0Options &Options) {
  static constexpr L0Options::CommandModeTy Modes[] = {
      L0Options::InOrder, L0Options::InOrder, L0Options::EventChain,
      L0Options::Synchronous};
  Expected<unsigned> Choice =
      env::readChoice(Name, {"inorder", "async_ordered", "async", "sync"});
  if (Choice)
    Options.CommandMode = Modes[*Choice];
  return Choice.takeError();
}

Error readStagingLimit(const char *Name, L0Options &Options) {
  Expected<uint64_t> Size = env::readSize(Name, Options.StagingLimit, KiB);
  if (Size)
    Options.StagingLimit = std::min<uint64_t>(*Size, 16 * MiB);
  return Size.takeError();
}

/// Intel's tools set it to anything; upstream asks only whether it is there.
Error readAnnotations(const char *Name, L0Options &Options) {
  Options.Annotations = std::getenv(Name) != nullptr;
  return Error::success();
}

/// The loader's setting, which also takes numbers above 1.
Error readDebugging(const char *Name, L0Options &Options) {
  unsigned Level = 0;
  if (env::read(Name).getAsInteger(10, Level))
    return readFlag<&L0Options::ProgramDebugging>(Name, Options);
  Options.ProgramDebugging = Level != 0;
  return Error::success();
}

constexpr struct {
  const char *Name;
  Error (*Read)(const char *Name, L0Options &Options);
} Settings[] = {
    {"LIBOFFLOAD_LEVEL_ZERO_DRIVER", readDriver},
    {"LIBOFFLOAD_LEVEL_ZERO_LOADER", readText<&L0Options::Loader>},
    {"LIBOFFLOAD_LEVEL_ZERO_SYSTEM_ROOT", readText<&L0Options::SystemRoot>},
    {"LIBOFFLOAD_LEVEL_ZERO_SHOW_BUILD_LOG",
     readFlag<&L0Options::ShowBuildLog>},
    {"LIBOFFLOAD_LEVEL_ZERO_USE_COPY_OFFLOAD_HINT",
     readFlag<&L0Options::CopyOffloadHint>},
    {"LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE", readCommandMode},
    {"LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS",
     readText<&L0Options::CompilationOptions>},
    {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", readPools},
    // After the last, which it overrides.
    {"LIBOFFLOAD_LEVEL_ZERO_LARGE_POOL_SIZE", readLargePools},
    {"LIBOFFLOAD_LEVEL_ZERO_COPY_THREADS", readCopyThreads},
    {"LIBOFFLOAD_LEVEL_ZERO_COPY_THRESHOLD",
     readMiB<&L0Options::CopyThreshold>},
    {"LIBOFFLOAD_LEVEL_ZERO_CACHE", readFlag<&L0Options::UseCache>},
    {"LIBOFFLOAD_LEVEL_ZERO_CACHE_DIR", readText<&L0Options::CacheFolder>},
    {"LIBOFFLOAD_LEVEL_ZERO_CACHE_SIZE", readMiB<&L0Options::CacheSize>},
    {"LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", readSubGroupSizes},
    {"LIBOFFLOAD_LEVEL_ZERO_REGISTER_FILE", readRegisterFiles},
    {"LIBOFFLOAD_LEVEL_ZERO_FAST_MATH", readFastMath},
    {"LIBOFFLOAD_LEVEL_ZERO_KEEP_KERNEL_STATE",
     readFlag<&L0Options::KeepKernelState>},
    {"LIBOFFLOAD_LEVEL_ZERO_REPLAY_LISTS", readFlag<&L0Options::ReplayLists>},
    {"LIBOFFLOAD_LEVEL_ZERO_LAZY_START", readFlag<&L0Options::LazyStart>},
    {"LIBOMPTARGET_LEVEL_ZERO_STAGING_BUFFER_SIZE", readStagingLimit},
    {"INTEL_ENABLE_OFFLOAD_ANNOTATIONS", readAnnotations},
    {"ZET_ENABLE_PROGRAM_DEBUGGING", readDebugging},
};

} // namespace

Expected<L0Options> L0Options::read() {
  L0Options Options;
  for (const auto &Setting : Settings)
    if (Error Err = Setting.Read(Setting.Name, Options))
      return Failure::take(std::move(Err), OL_ERRC_INVALID_VALUE).toError();
  if (Options.UseCache && Options.CacheSize)
    Options.Cache =
        std::make_shared<ModuleCache>(Options.CacheFolder, Options.CacheSize);
  return Options;
}

} // namespace offload
