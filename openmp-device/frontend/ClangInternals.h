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

/// Whether the running clang lays out its classes as the headers that the
/// plugin was built with. If not, this reports an error, and no mend may run.
bool checkClangVersion(DiagnosticsEngine &Engine);

/// Replaces the address spaces of \p Target, which \p Map must outlive.
void setAddressSpaces(TargetInfo &Target, const LangASMap &Map,
                      StringRef DataLayout);
/// Makes _Atomic types of up to \p Bits have a power of two as size and
/// alignment.
void setAtomicPadding(TargetInfo &Target, unsigned Bits);
void admitVariableArrays(TargetInfo &Target);
/// Admits __int128, long double, __float128, and _BitInt of up to \p Bits.
void admitWideTypes(TargetInfo &Target, unsigned Bits);

/// Replaces all clauses of \p Directive. Their number may change.
void setClauses(ASTContext &Context, OMPExecutableDirective &Directive,
                ArrayRef<OMPClause *> Clauses);
/// Makes clang declare \p Variable just before the directive of \p Clause,
/// after the variables that the clause has itself.
void addPreInit(ASTContext &Context, OMPClauseWithPreInit &Clause,
                VarDecl &Variable);
/// Keeps clang from declaring the iterator of a `to` or `from` clause.
void removeIterator(OMPClause &Clause);
/// Changes the variable under which clang files the items of \p Old.
void replaceKey(const OMPMapClause &Clause, ValueDecl *Old, ValueDecl *New);
/// Sets the statements that each thread runs before the loop.
void setPreInits(OMPLoopDirective &Directive, Stmt *Statements);
/// Sets the expression that gives the counter of one loop its last value.
void setFinal(OMPLoopDirective &Directive, unsigned Depth, Expr *Final);
/// The pointer to the body of a directive, inside all its CapturedStmts. clang
/// reads this pointer for directives that it does not outline, such as
/// `ordered`.
Stmt *&getBodySlot(OMPExecutableDirective &Directive);
/// Every context selector that clang has parsed, also of the variants that it
/// has dropped.
ArrayRef<std::unique_ptr<OMPTraitInfo>> getAllSelectors(ASTContext &Context);

/// Makes clang name the values that it generates from now on, as its builds
/// with assertions do. A mend's constructor runs too early to call this.
void keepValueNames(CompilerInstance &Compiler);
/// Makes clang's code generator settle the symbol's name now, and returns it.
/// The name is empty under -fsyntax-only.
StringRef mangle(CompilerInstance &Compiler, const FunctionDecl &Function);
StringRef mangle(CompilerInstance &Compiler, const VarDecl &Variable);
/// Makes clang's code generator declare \p Variable now, and returns its
/// address. Null under -fsyntax-only.
llvm::Constant *declareGlobal(CompilerInstance &Compiler,
                              const VarDecl &Variable);
/// Hands \p Function to clang's code generator. The mends do not see it.
void generate(CompilerInstance &Compiler, FunctionDecl &Function);

} // namespace offload::frontend

#endif
