//===- DeviceCode.h - The code that a device can run ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_DEVICECODE_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_DEVICECODE_H

#include "Mend.h"

namespace offload::frontend {

/// The target regions of a file, its `declare target` functions, and all the
/// functions that this code names. The constructor walks the whole AST, so a
/// mend creates one in finish(), and only if it must.
struct DeviceCode {
  explicit DeviceCode(ASTContext &Context);

  bool contains(const Place &At) const {
    return At.isInRegion() || Functions.contains(At.Function);
  }

  /// The bodies of the regions and functions, and constructors' initializers.
  SmallVector<Stmt *> Bodies;
  llvm::DenseSet<const FunctionDecl *> Functions;
};

/// Whether the file has `requires unified_shared_memory`, or a flag implies it.
bool requiresSharedMemory(const ASTContext &Context);

} // namespace offload::frontend

#endif
