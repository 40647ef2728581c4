//===- HostFunction.h - Functions of the client in a list -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_HOSTFUNCTION_H
#define ZEP_CORE_HOSTFUNCTION_H

#include "Error.h"

/// Intel's extension for drivers before API 1.17. Only for immediate lists.
ze_result_t zexCommandListAppendHostFunction(ze_command_list_handle_t Handle,
                                             void (*Function)(void *),
                                             void *Data, const void *Next,
                                             ze_event_handle_t Signal,
                                             uint32_t Count,
                                             ze_event_handle_t *Waits);

#endif
