//===- EagerEngine.h - The engine of normal operation -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_EAGERENGINE_H
#define ZEP_CORE_EAGERENGINE_H

#include "Engine.h"

namespace zep {

/// Makes an engine that hands each command to \p Stream as soon as it can.
std::shared_ptr<Engine>
makeEagerEngine(Device &Dev, std::unique_ptr<backend::Stream> Stream);

} // namespace zep

#endif
