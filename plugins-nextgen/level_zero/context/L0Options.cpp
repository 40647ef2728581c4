//===- L0Options.cpp - The plugin's settings ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Options.h"

#include "support/Settings.h"
#include "support/Thread.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace offload {
namespace {

using setting::MiB;

/// Parses "0", or a list of kind[,largest[,chunks[,capacity]]].
Error readPools(L0Options &Options) {
  StringRef Value = setting::MemoryPool.text();
  if (env::parseSwitch(Value) == false) {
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
      return setting::MemoryPool.refuse();
    ++Field;
  }
  const std::optional<PoolOptions> &All = Given[OL_ALLOC_TYPE_LAST];
  for (auto [Pool, Large, Own] :
       zip_first(Options.Pools, Options.LargePools, Given))
    if (All || Own) {
      Pool = All ? *All : *Own;
      // A user who sizes a pool means that size as its whole limit.
      Large = 0;
    }
  return Error::success();
}

Expected<unsigned> readCopyThreads() {
  StringRef Value = setting::CopyThreads.text();
  if (Value.empty()) {
    // Fewer than four threads do not beat a driver's own copy, and twelve
    // saturate PCIe 5.
    unsigned Cores = CPUSet::ofProcess().count();
    return Cores < 4 ? 0 : std::min(Cores, 12U);
  }
  unsigned Threads = 0;
  if (env::parseSwitch(Value) != false &&
      (Value.getAsInteger(10, Threads) || Threads > 64))
    return setting::CopyThreads.refuse();
  return Threads;
}

/// Parses a list of [pattern=]value. \p Parse returns false for a bad value.
Error readPerKernel(const setting::Custom &Setting, L0Options &Options,
                    function_ref<bool(StringRef, KernelOptions &)> Parse) {
  if (!Setting.isSet())
    return Error::success();
  for (StringRef Item : split(Setting.text(), ',')) {
    auto [Pattern, Value] =
        Item.contains('=') ? Item.rsplit('=') : std::pair(StringRef("*"), Item);
    KernelOptions &New = Options.Kernels.emplace_back(Pattern.trim().str());
    if (New.Pattern.empty() || !Parse(Value.trim(), New) ||
        errorToBool(GlobPattern::create(New.Pattern).takeError()))
      return Setting.refuse();
  }
  return Error::success();
}

bool parseSubGroupSize(StringRef Value, KernelOptions &Into) {
  return !Value.getAsInteger(10, Into.SubGroupSize) &&
         isPowerOf2_32(Into.SubGroupSize);
}

bool parseRegisterFile(StringRef Value, KernelOptions &Into) {
  // In the order of olx_register_file_t.
  static constexpr StringLiteral Modes[] = {"default", "small", "large",
                                            "auto"};
  const StringLiteral *Mode = find(Modes, Value.lower());
  Into.RegisterFile = olx_register_file_t(Mode - Modes);
  return Mode != std::end(Modes);
}

Expected<std::optional<bool>> readFastMath() {
  StringRef Value = setting::FastMath.text();
  std::optional<bool> On = env::parseSwitch(Value);
  if (!On && !Value.equals_insensitive("auto"))
    return setting::FastMath.refuse();
  return On;
}

Expected<bool> readProgramDebugging() {
  StringRef Value = setting::ProgramDebugging.text();
  if (unsigned Level; !Value.getAsInteger(10, Level))
    return Level != 0;
  if (std::optional<bool> On = env::parseSwitch(Value))
    return *On;
  return setting::ProgramDebugging.refuse();
}

} // namespace

Expected<L0Options> L0Options::read() {
  // In the order of the words of setting::CommandMode.
  static constexpr CommandModeTy Modes[] = {InOrder, InOrder, EventChain,
                                            Synchronous};
  setting::Reader Read;
  L0Options Options{
      .Driver = DriverChoice(Read(setting::Driver)),
      .Loader = setting::Loader.text().str(),
      .SystemRoot = setting::SystemRoot.text().str(),
      .CompilationOptions = setting::CompilationOptions.text().str(),
      .CommandMode = Modes[Read(setting::CommandMode)],
      .StagingLimit = std::min(Read(setting::StagingSize), 16 * MiB),
      .CopyThreads = Read.take(readCopyThreads()),
      .CopyThreshold = Read(setting::CopyThreshold),
      .FastMath = Read.take(readFastMath()),
      .SplitSize = Read(setting::SplitSize),
      .KeepKernelState = Read(setting::KeepKernelState),
      .ReplayLists = Read(setting::ReplayLists),
      .LazyStart = Read(setting::LazyStart),
      .CopyOffloadHint = Read(setting::CopyOffloadHint),
      .ShowBuildLog = Read(setting::ShowBuildLog),
      .ProgramDebugging = Read.take(readProgramDebugging()),
      .Annotations = setting::Annotations.read()};
  Read.check(readPerKernel(setting::SubGroupSize, Options, parseSubGroupSize));
  Read.check(readPerKernel(setting::RegisterFile, Options, parseRegisterFile));
  Read.check(readPools(Options));
  if (setting::LargePoolSize.isSet())
    fill(Options.LargePools, Read(setting::LargePoolSize));

  size_t CacheSize = Read(setting::CacheSize);
  if (Read(setting::Cache) && CacheSize)
    Options.Cache = std::make_shared<ModuleCache>(
        setting::CacheFolder.text().str(), CacheSize);

  if (Error Err = Read.takeError())
    return makeError(OL_ERRC_INVALID_VALUE, toString(std::move(Err)));
  return Options;
}

} // namespace offload
