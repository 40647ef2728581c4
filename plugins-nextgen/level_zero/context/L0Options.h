//===- L0Options.h - The plugin's settings ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0OPTIONS_H
#define OFFLOAD_L0OPTIONS_H

#include "DeviceImage.h"
#include "MemoryPool.h"
#include "ModuleCache.h"

namespace offload {

/// Read from the environment at olInit; docs/settings.md describes each.
struct L0Options {
  enum DriverChoice { Auto, System, Bundled };
  enum CommandModeTy { InOrder, EventChain, Synchronous };

  static Expected<L0Options> read();

  DriverChoice Driver = Auto;
  std::string Loader = "libze_loader.so.1";
  std::string SystemRoot;
  std::string CompilationOptions;
  /// By ol_alloc_type_t.
  PoolOptions Pools[OL_ALLOC_TYPE_LAST] = {{}, {}, {size_t(8) << 20}};
  /// The capacity for large blocks, unless it follows from the device's memory.
  std::optional<size_t> LargePools[OL_ALLOC_TYPE_LAST];
  CommandModeTy CommandMode = InOrder;
  size_t StagingLimit = size_t(16) << 10;
  unsigned CopyThreads = 0;
  size_t CopyThreshold = size_t(2) << 20;
  std::vector<KernelOptions> Kernels;
  /// Unless each program decides.
  std::optional<bool> FastMath;
  /// Null if it is off.
  std::shared_ptr<ModuleCache> Cache;
  std::string CacheFolder;
  size_t CacheSize = size_t(1) << 30;
  bool UseCache = true;
  bool KeepKernelState = true;
  bool ReplayLists = true;
  bool LazyStart = true;
  bool CopyOffloadHint = true;
  bool ShowBuildLog = false;
  bool ProgramDebugging = false;
  bool Annotations = false;
};

} // namespace offload

#endif
