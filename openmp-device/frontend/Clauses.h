//===- Clauses.h - Reads and makes clauses ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_CLAUSES_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_CLAUSES_H

#include "MapHintABI.h"
#include "SyntaxBuilder.h"

namespace offload::frontend {

/// Whether a clause of \p D, of one of these classes, lists \p Variable.
template <class... Kinds>
bool isListed(const OMPExecutableDirective &D, const VarDecl *Variable) {
  auto Lists = [&](const auto *Clause) {
    return names(Clause->varlist(), Variable);
  };
  return (llvm::any_of(D.getClausesOfKind<Kinds>(), Lists) || ...);
}

/// Whether \p Variable is the base of an item in a map clause of \p D.
bool isMapBase(const OMPExecutableDirective &D, const VarDecl *Variable);

void addClause(ASTContext &Context, OMPExecutableDirective &D,
               OMPClause *Clause);

/// Makes `map(tofrom : Item)`. clang groups the item with the capture and the
/// other items of \p Key, and takes \p Item for a name of \p Named.
OMPClause *makeMap(ASTContext &Context, Expr *Item, ValueDecl *Key,
                   ValueDecl *Named);

/// Makes a clause that passes `Start[0:Bytes]` to the runtime as a hint of
/// MapHintABI.h. If the hint stands for the program's \p Item, the runtime gets
/// the name of that item, and its \p Mapper.
OMPClause *makeHint(ASTContext &Context, SourceLocation Where,
                    llvm::omp::OpenMPOffloadMappingFlags Kind, Expr *Start,
                    Expr *Bytes, Expr *Item = nullptr, Expr *Mapper = nullptr);

} // namespace offload::frontend

#endif
