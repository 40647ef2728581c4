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
/// _Atomic types of up to \p Bits get a power of two as size and alignment.
void setAtomicPadding(TargetInfo &Target, unsigned Bits);

void setClauses(ASTContext &Context, OMPExecutableDirective &Directive,
                ArrayRef<OMPClause *> Clauses);
/// Has the code around the directive declare \p Variable, after the clause's
/// own.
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
/// Where the statement of a directive is kept, below all its captured regions.
/// Directives that clang generates in line, such as `ordered`, take it from
/// here.
Stmt *&getBodySlot(OMPExecutableDirective &Directive);

/// Makes clang name the values that it generates from now on, as its builds
/// with assertions do. Not for a mend's constructor, which runs too early.
void keepValueNames(CompilerInstance &Compiler);
/// Makes clang's code generator settle the symbol's name now, and returns it.
/// Empty under -fsyntax-only.
StringRef mangle(CompilerInstance &Compiler, const FunctionDecl &Function);
StringRef mangle(CompilerInstance &Compiler, const VarDecl &Variable);
/// Makes clang's code generator declare \p Variable now, and returns its
/// address. Null under -fsyntax-only.
llvm::Constant *declareGlobal(CompilerInstance &Compiler,
                              const VarDecl &Variable);
/// Hands \p Function to clang's code generator, and not to the mends.
void generate(CompilerInstance &Compiler, FunctionDecl &Function);

} // namespace offload::frontend

#endif
