//===- L0Options.h - The plugin's settings ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0OPTIONS_H
#define OFFLOAD_L0OPTIONS_H

#include "MemoryPool.h"

namespace offload {

/// Read from the environment at olInit; docs/settings.md describes each.
struct L0Options {
  enum DriverChoice { Auto, System, Bundled };
  enum CommandModeTy { InOrder, EventChain, Synchronous };

  static Expected<L0Options> read();

  DriverChoice Driver = Auto;
  std::string Loader = "libze_loader.so.1";
  std::string CompilationOptions;
  /// By ol_alloc_type_t.
  PoolOptions Pools[OL_ALLOC_TYPE_LAST] = {{}, {}, {size_t(8) << 20}};
  CommandModeTy CommandMode = InOrder;
  size_t StagingLimit = size_t(16) << 10;
  bool CopyOffloadHint = true;
  bool ShowBuildLog = false;
  bool ProgramDebugging = false;
  bool Annotations = false;
};

} // namespace offload

#endif
