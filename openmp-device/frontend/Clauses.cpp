//===- Clauses.cpp - Reads and makes clauses ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Clauses.h"

#include "ClangInternals.h"

namespace offload::frontend {
namespace {

/// A clause without a location counts as implicit.
OMPClause *makeMapClause(ASTContext &Context, SourceLocation Where, Expr *Item,
                         ValueDecl *Key, ValueDecl *Named,
                         OpenMPMapClauseKind Type,
                         SmallVector<OpenMPMapModifierKind> Modifiers,
                         Expr *Mapper) {
  OMPClauseMappableExprCommon::MappableExprComponentList Parts;
  Parts.emplace_back(Item, Named, /*IsNonContiguous=*/false);
  Modifiers.resize(NumberOfOMPMapClauseModifiers, OMPC_MAP_MODIFIER_unknown);
  return OMPMapClause::Create(
      Context, {Where, Where, Where}, Item, Key, Parts, Mapper, nullptr,
      Modifiers, SmallVector<SourceLocation>(Modifiers.size()), {}, {}, Type,
      /*TypeIsImplicit=*/true, Where);
}

} // namespace

bool isMapBase(const OMPExecutableDirective &D, const VarDecl *Variable) {
  return llvm::any_of(
      D.getClausesOfKind<OMPMapClause>(), [&](const OMPMapClause *Clause) {
        return llvm::is_contained(Clause->all_decls(), Variable);
      });
}

void addClause(ASTContext &Context, OMPExecutableDirective &D,
               OMPClause *Clause) {
  SmallVector<OMPClause *> All(D.clauses());
  All.push_back(Clause);
  setClauses(Context, D, All);
}

OMPClause *makeMap(ASTContext &Context, Expr *Item, ValueDecl *Key,
                   ValueDecl *Named) {
  return makeMapClause(Context, Item->getExprLoc(), Item, Key, Named,
                       OMPC_MAP_tofrom, {}, nullptr);
}

OMPClause *makeHint(ASTContext &Context, SourceLocation Where,
                    llvm::omp::OpenMPOffloadMappingFlags Kind, Expr *Start,
                    Expr *Bytes, Expr *Item, Expr *Mapper) {
  SyntaxBuilder Build(Context, Where);
  // clang would take an implicit cast for a part of the item.
  QualType Pointer = Context.getPointerType(Context.CharTy);
  Start = CStyleCastExpr::Create(
      Context, Pointer, VK_PRValue, CK_BitCast, Build.load(Start), nullptr, {},
      Context.getTrivialTypeSourceInfo(Pointer), Where, Where);
  // The runtime's messages print the section. Without a lower bound and a
  // colon, it then looks like `Item[]`.
  if (Item)
    Start = PseudoObjectExpr::Create(Context, Item, Start, 0);
  Expr *Section = new (Context) ArraySectionExpr(
      Start, nullptr, Build.load(Bytes), nullptr, Context.ArraySectionTy,
      VK_LValue, OK_Ordinary, {}, {}, Where);
  SmallVector<OpenMPMapModifierKind> Modifiers = {OMPC_MAP_MODIFIER_ompx_hold};
  if (Kind == omptarget::hint::PointerGraph)
    Modifiers.push_back(OMPC_MAP_MODIFIER_always);
  else if (Kind == omptarget::hint::IteratedItems)
    Modifiers.push_back(OMPC_MAP_MODIFIER_close);
  else if (Kind == omptarget::hint::Object)
    Modifiers.append({OMPC_MAP_MODIFIER_always, OMPC_MAP_MODIFIER_close});
  else
    assert(Kind == omptarget::hint::Struct && "not a kind of hint");
  VarDecl *Key = Build.placeholder("hint");
  return makeMapClause(Context, {}, Section, Key, Key, OMPC_MAP_alloc,
                       Modifiers, Mapper);
}

} // namespace offload::frontend
