//===- L0Options.h - The plugin's settings ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0OPTIONS_H
#define OFFLOAD_L0OPTIONS_H

#include "Binary.h"
#include "MemoryPool.h"
#include "ModuleCache.h"

namespace offload {

/// The plugin's settings, read at olInit. support/Settings.def describes each.
struct L0Options {
  /// In the order of the words of setting::Driver.
  enum DriverChoice { Auto, System, Bundled };
  enum CommandModeTy { InOrder, EventChain, Synchronous };

  static Expected<L0Options> read();

  DriverChoice Driver;
  std::string Loader;
  std::string SystemRoot;
  std::string CompilationOptions;
  /// Indexed by ol_alloc_type_t.
  PoolOptions Pools[OL_ALLOC_TYPE_LAST] = {{}, {}, {size_t(8) << 20}};
  /// How much each pool keeps of large blocks. Without a value, the size of the
  /// device's memory decides.
  std::optional<size_t> LargePools[OL_ALLOC_TYPE_LAST];
  CommandModeTy CommandMode;
  size_t StagingLimit;
  unsigned CopyThreads;
  size_t CopyThreshold;
  std::vector<KernelOptions> Kernels;
  /// Without a value, each program decides.
  std::optional<bool> FastMath;
  /// Null if the cache is turned off.
  std::shared_ptr<ModuleCache> Cache;
  /// The size from which a module is built piece by piece, or 0 for never.
  size_t SplitSize;
  bool KeepKernelState;
  bool ReplayLists;
  bool LazyStart;
  bool CopyOffloadHint;
  bool ShowBuildLog;
  bool ProgramDebugging;
  bool Annotations;
};

} // namespace offload

#endif
