//===- Ipc.h - Device memory of other processes -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_IPC_H
#define ZEP_CORE_IPC_H

#include "Memory.h"

namespace zep {

/// Ends the handles of an allocation that is being freed, if it has any.
void forgetExport(const Allocation &Old);
/// Gives memory of zeMemOpenIpcHandle back to the back end.
Error closeOpened(const Allocation &Old);

} // namespace zep

#endif
