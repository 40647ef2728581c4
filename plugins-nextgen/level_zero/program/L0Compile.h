//===- L0Compile.h - Calls of the driver's compiler -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0COMPILE_H
#define OFFLOAD_L0COMPILE_H

#include "L0DeviceInfo.h"

namespace offload {

constexpr llvm::StringLiteral LibraryOption = "-library-compilation";
constexpr llvm::StringLiteral OneDriverAdvice =
    "name one in ZE_ENABLE_ALT_DRIVERS";

using ModuleHandle = L0Handle<ze_module_handle_t>;

/// The bytes and the options that the driver gets for one input.
struct BuildInput {
  StringRef Code;
  std::string Flags;
};

/// Checks the result of a build or a link. It destroys \p RawLog, after copying
/// the log to \p Text and into any error.
Error checkWithLog(L0Context &Context, const char *Call, ze_result_t Result,
                   ze_module_build_log_handle_t RawLog, std::string &Text);

Expected<ModuleHandle> createNative(L0Context &Context,
                                    const L0DeviceInfo &Device,
                                    const BuildInput &Input, std::string &Log);

/// Compiles the SPIR-V of \p Inputs, unless the cache has the result.
Expected<ModuleHandle> compileCached(L0Context &Context,
                                     const L0DeviceInfo &Device,
                                     ArrayRef<BuildInput> Inputs,
                                     std::string &Log);

/// Returns the cache's entry for \p Inputs, or null if the cache is not used.
std::unique_ptr<ModuleCache::Entry> findInCache(L0Context &Context,
                                                const L0DeviceInfo &Device,
                                                ArrayRef<BuildInput> Inputs);

/// Whether the process is exiting, and the driver's compiler has been
/// destroyed. The driver then still runs kernels and loads native code.
bool hasOutlivedCompiler(const L0Context &Context);

Expected<std::string> readBinary(L0Context &Context, ze_module_handle_t Raw);

} // namespace offload

#endif
