//===- DeviceCode.h - The code that a device can run ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_DEVICECODE_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_DEVICECODE_H

#include "Mend.h"

namespace offload::frontend {

/// The target regions of a file, its `declare target` functions, and all the
/// functions that those name. Finding them walks the whole AST, so a mend asks
/// in finish(), and only when it is about to refuse something.
struct DeviceCode {
  explicit DeviceCode(ASTContext &Context);

  bool contains(const Place &At) const {
    return At.isInRegion() || Functions.contains(At.Function);
  }

  /// Of the regions and the functions, with the initializers of constructors.
  SmallVector<Stmt *> Bodies;
  llvm::DenseSet<const FunctionDecl *> Functions;
};

} // namespace offload::frontend

#endif
