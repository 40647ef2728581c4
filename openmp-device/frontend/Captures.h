//===- Captures.h - Changes what a directive captures -----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The body of a directive lies in one CapturedStmt for each construct that the
// directive combines. The captures of the `target` construct are the kernel's
// arguments, so both passes must change them alike.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_CAPTURES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_CAPTURES_H

#include "Mend.h"

namespace offload::frontend {

/// Whether the outermost construct of \p D captures \p Variable.
bool captures(const OMPExecutableDirective &D, const VarDecl *Variable);

/// Makes each capture of \p Variable in \p D one by reference. Returns the name
/// of the variable in the code around \p D, or null if there is no capture.
Expr *captureByReference(ASTContext &Context, OMPExecutableDirective &D,
                         VarDecl *Variable);

/// Makes each construct of \p D that does not capture \p Variable capture it
/// by reference. \p IsCapturedOutside says whether the code around \p D reaches
/// the variable through a capture too.
void addCapture(ASTContext &Context, OMPExecutableDirective &D,
                VarDecl *Variable, bool IsCapturedOutside);

/// Puts \p New in the place of \p D, which stands at \p At.
void replaceDirective(OMPExecutableDirective &D, const Place &At, Stmt *New);

} // namespace offload::frontend

#endif
