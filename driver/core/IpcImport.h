//===- IpcImport.h - Device memory of other processes -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_IPCIMPORT_H
#define ZEP_CORE_IPCIMPORT_H

#include "Context.h"
#include "IpcExport.h"

namespace zep {

/// Maps the memory of \p Handle, and makes it an allocation of \p Owner.
Expected<void *> openIpcHandle(Context &Owner, Device &Dev,
                               const IpcHandle &Handle);

} // namespace zep

#endif
