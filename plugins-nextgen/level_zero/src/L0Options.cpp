//===- L0Options.cpp - The plugin's settings ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Options.h"

#include "support/Environment.h"

#include "llvm/ADT/StringExtras.h"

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
  for (auto [Pool, Own] : zip_first(Options.Pools, Given))
    Pool = All.value_or(Own.value_or(Pool));
  return Error::success();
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
    {"LIBOFFLOAD_LEVEL_ZERO_SHOW_BUILD_LOG",
     readFlag<&L0Options::ShowBuildLog>},
    {"LIBOFFLOAD_LEVEL_ZERO_USE_COPY_OFFLOAD_HINT",
     readFlag<&L0Options::CopyOffloadHint>},
    {"LIBOMPTARGET_LEVEL_ZERO_COMMAND_MODE", readCommandMode},
    {"LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS",
     readText<&L0Options::CompilationOptions>},
    {"LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", readPools},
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
  return Options;
}

} // namespace offload
