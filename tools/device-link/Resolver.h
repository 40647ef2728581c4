//===- Resolver.h - Finds the definitions of device symbols -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_TOOLS_DEVICE_LINK_RESOLVER_H
#define OFFLOAD_TOOLS_DEVICE_LINK_RESOLVER_H

#include "Compile.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <string>
#include <vector>

namespace offload::link {

/// The two steps by which the link takes in an object.
struct ObjectLinker {
  /// Parses and checks the bitcode, and drops its kernels.
  llvm::function_ref<llvm::Expected<std::unique_ptr<llvm::Module>>(
      llvm::MemoryBufferRef)>
      Read;
  llvm::function_ref<llvm::Error(std::unique_ptr<llvm::Module>)> Link;
};

/// Adds to \p Program what its undefined symbols need from Files.Candidates.
/// Each of those files is a shared library, or the bitcode of an archive's
/// member that the host's link leaves out. Returns the libraries that were
/// needed.
llvm::Expected<std::vector<std::string>>
resolveSymbols(llvm::Module &Program, const Inputs &Files, ObjectLinker Linker);

} // namespace offload::link

#endif
