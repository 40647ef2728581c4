//===- HostMemory.h - Writes to memory that may be read-only ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `tofrom` is the default map type, also for a constant table or a file that is
// mapped for reading. Behind a pointer, only the kernel can tell what it is.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIBOMPTARGET_DEVICE_HOSTMEMORY_H
#define OFFLOAD_LIBOMPTARGET_DEVICE_HOSTMEMORY_H

#include "Report.h"

namespace omptarget {

/// Takes a system call.
bool isWritable(const void *Address);

/// Copies the device's values into the program's memory. Read-only memory is
/// left alone; that is an error if it is no constant and the values differ.
Error writeBack(char *To, const char *From, size_t Size);

} // namespace omptarget

#endif
