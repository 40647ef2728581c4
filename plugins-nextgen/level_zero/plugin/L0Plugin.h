//===- L0Plugin.h - The Level Zero platform ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_L0PLUGIN_H
#define OFFLOAD_L0PLUGIN_H

#include "GenericPlugin.h"
#include "MemoryManager.h"
#include "RuntimeServices.h"

namespace offload {

/// This opens no driver yet, and fails only for a bad setting.
Expected<std::unique_ptr<GenericPluginTy>>
createLevelZeroPlugin(RuntimeServices &Services, MemoryManager &Memory);

} // namespace offload

#endif
