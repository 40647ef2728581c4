//===- ClangInternals.h - What clang keeps private --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only ClangInternals.cpp depends on more than clang's public interface.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_CLANGINTERNALS_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_CLANGINTERNALS_H

#include "Mend.h"

namespace offload::frontend {

/// Whether the running clang lays out its classes as our headers say. If not,
/// reports an error, and nothing else of the plugin may run.
bool checkClangVersion(DiagnosticsEngine &Engine);

/// \p Map must outlive \p Target.
void setAddressSpaces(TargetInfo &Target, const LangASMap &Map,
                      StringRef DataLayout);

void setClauses(ASTContext &Context, OMPExecutableDirective &Directive,
                ArrayRef<OMPClause *> Clauses);

/// Makes clang name the values that it generates from now on, as its builds
/// with assertions do. Not for a mend's constructor, which runs too early.
void keepValueNames(CompilerInstance &Compiler);

} // namespace offload::frontend

#endif
