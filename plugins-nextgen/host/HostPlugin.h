//===- HostPlugin.h - The host as a device ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_HOSTPLUGIN_H
#define OFFLOAD_HOSTPLUGIN_H

#include "GenericPlugin.h"
#include "MemoryManager.h"
#include "RuntimeServices.h"

namespace offload {

Expected<std::unique_ptr<GenericPluginTy>>
createHostPlugin(RuntimeServices &Services, MemoryManager &Memory);

} // namespace offload

#endif
