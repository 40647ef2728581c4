//===- Dependencies.h - The libraries that libraries need -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_LINKER_WRAPPER_DEPENDENCIES_H
#define OFFLOAD_TOOLS_LINKER_WRAPPER_DEPENDENCIES_H

#include "LinkCommand.h"

#include "llvm/Object/ObjectFile.h"

namespace offload::wrapper {

/// Whether the shared library \p Library exports device code.
bool hasExports(const llvm::object::ObjectFile &Library);

/// Follows the DT_NEEDED entries of the shared libraries \p Named. Returns the
/// further libraries that export device code, in the dynamic linker's order. A
/// library that is missing or damaged is left for the host's linker to report.
Words findDependencies(const LinkCommand &Command, const Words &Named);

} // namespace offload::wrapper

#endif
