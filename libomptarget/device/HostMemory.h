//===- HostMemory.h - Writes to memory that may be read-only ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `tofrom` is the default map type, even for a constant table or a file that is
// mapped for reading. When such memory is reached through a pointer, only the
// operating system can tell that it is read-only.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_HOSTMEMORY_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_HOSTMEMORY_H

#include "Report.h"

namespace omptarget {

/// Whether the process may write to \p Address. This costs a system call.
bool isWritable(const void *Address);

/// Copies the device's values into the program's memory. Read-only memory is
/// left alone. That is an error if the values differ, unless the memory holds a
/// constant of the program.
Error writeBack(char *To, const char *From, size_t Size);
/// Like writeBack, for a copy of any size. A large one skips the comparison if
/// it can.
Error copyBack(char *To, const char *From, size_t Size);

} // namespace omptarget

#endif
