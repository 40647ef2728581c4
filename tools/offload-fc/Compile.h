//===- Compile.h - Compiles a file for host and device ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_OFFLOAD_FC_COMPILE_H
#define OFFLOAD_TOOLS_OFFLOAD_FC_COMPILE_H

#include "Flang.h"
#include "Request.h"

namespace offload::fc {

/// Does what \p Job would, and adds the file's device code to the result.
llvm::Error compile(Session &Run, const Request &Asked, const SourceJob &Job);

} // namespace offload::fc

#endif
