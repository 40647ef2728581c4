//===- SyntaxBuilder.h - Makes nodes of clang's AST -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_SYNTAXBUILDER_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_SYNTAXBUILDER_H

#include "Mend.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {

/// The variable that \p E names, or null. A member in a data-sharing clause is
/// a variable too, since clang declares a reference to it.
inline VarDecl *getVariable(const Expr *E) {
  auto *Name = dyn_cast_if_present<DeclRefExpr>(E ? E->IgnoreParens() : E);
  auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable ? const_cast<VarDecl *>(Variable)->getCanonicalDecl()
                  : nullptr;
}

/// Whether one of \p Items is the name of \p Variable.
template <class Range> bool names(Range Items, const VarDecl *Variable) {
  return llvm::any_of(
      Items, [&](const Expr *Item) { return getVariable(Item) == Variable; });
}

/// Whether \p Variable is the iteration variable of a loop of \p D.
inline bool isCounter(OMPExecutableDirective &D, const VarDecl *Variable) {
  auto *Loop = dyn_cast<OMPLoopDirective>(&D);
  return Loop && names(Loop->counters(), Variable);
}

/// Builds expressions and statements without Sema. Nothing adds conversions, so
/// the operands must have the right types.
class SyntaxBuilder {
public:
  SyntaxBuilder(ASTContext &Context, SourceLocation Where)
      : Context(Context), Where(Where) {}

  /// A literal of type `long`.
  Expr *number(int64_t Value) const {
    return IntegerLiteral::Create(Context, llvm::APInt(64, Value, true),
                                  Context.LongTy, Where);
  }
  Expr *convert(Expr *E, QualType To, CastKind How = CK_IntegralCast) const {
    return ImplicitCastExpr::Create(Context, To, How, load(E), nullptr,
                                    VK_PRValue, {});
  }
  /// The value of \p E, which may be an lvalue or a prvalue.
  Expr *load(Expr *E) const {
    if (E->isPRValue())
      return E;
    return ImplicitCastExpr::Create(Context, E->getType().getUnqualifiedType(),
                                    CK_LValueToRValue, E, nullptr, VK_PRValue,
                                    {});
  }
  /// Arithmetic on two integers, as `long`s.
  Expr *compute(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
    assert(Left->getType()->isIntegralOrEnumerationType() &&
           Right->getType()->isIntegralOrEnumerationType() &&
           "the operands are integers");
    return binary(convert(Left, Context.LongTy), Operator,
                  convert(Right, Context.LongTy), Context.LongTy);
  }
  /// A comparison or a logical operator.
  Expr *test(Expr *Left, BinaryOperatorKind Operator, Expr *Right) const {
    return binary(load(Left), Operator, load(Right),
                  Context.getLogicalOperationType());
  }
  /// An assignment, which converts \p Value if it is an integer.
  Expr *assign(Expr *Target, Expr *Value) const {
    assert(Target->isLValue() && "the target can be assigned");
    QualType Type = Target->getType().getUnqualifiedType();
    return binary(Target, BO_Assign,
                  Type->isIntegerType() ? convert(Value, Type) : load(Value),
                  Type);
  }
  /// The comma operator.
  Expr *comma(Expr *First, Expr *Result) const {
    return binary(First, BO_Comma, Result, Result->getType(),
                  Result->getValueKind());
  }
  Expr *unary(UnaryOperatorKind Operator, Expr *Operand, QualType Type) const {
    return UnaryOperator::Create(Context, Operand, Operator, Type,
                                 Operator == UO_Deref ? VK_LValue : VK_PRValue,
                                 OK_Ordinary, Where, false, {});
  }
  Expr *address(Expr *Object) const {
    assert(Object->isGLValue() && "the object has an address");
    return unary(UO_AddrOf, Object, Context.getPointerType(Object->getType()));
  }
  Expr *sizeOf(QualType Type) const {
    return new (Context) UnaryExprOrTypeTraitExpr(
        UETT_SizeOf, Context.getTrivialTypeSourceInfo(Type),
        Context.getSizeType(), Where, Where);
  }

  /// A local variable of \p Owner, which a statement or a clause must declare.
  VarDecl *variable(DeclContext *Owner, StringRef Name, QualType Type,
                    Expr *Initializer = nullptr) const {
    auto *New =
        VarDecl::Create(Context, Owner, Where, Where, &Context.Idents.get(Name),
                        Type, Context.getTrivialTypeSourceInfo(Type), SC_Auto);
    New->setImplicit();
    New->setIsUsed();
    if (Initializer)
      New->setInit(Initializer);
    return New;
  }
  /// Declares the global variable with the linker's name \p Symbol.
  VarDecl *external(StringRef Symbol, QualType Type) const {
    VarDecl *New = variable(Context.getTranslationUnitDecl(), Symbol, Type);
    New->setStorageClass(SC_Extern);
    New->addAttr(AsmLabelAttr::CreateImplicit(Context, Symbol));
    return New;
  }
  /// A variable that no code uses. clang groups list items by their variables,
  /// so an item with a placeholder stays apart from all others.
  VarDecl *placeholder(StringRef Name) const {
    return variable(Context.getTranslationUnitDecl(), Name, Context.CharTy);
  }
  Expr *name(VarDecl *Variable) const {
    return new (Context) DeclRefExpr(Context, Variable, false,
                                     Variable->getType().getNonReferenceType(),
                                     VK_LValue, Where);
  }

  /// Declares the function with the linker's name \p Symbol. It does not throw.
  FunctionDecl *function(StringRef Symbol, QualType Result,
                         QualType Parameter) const {
    auto *New = FunctionDecl::Create(
        Context, Context.getTranslationUnitDecl(), Where, Where,
        &Context.Idents.get(Symbol),
        Context.getFunctionType(Result, {Parameter}, {}), nullptr, SC_Extern);
    New->setParams(ParmVarDecl::Create(Context, New, Where, Where, nullptr,
                                       Parameter, nullptr, SC_None, nullptr));
    New->addAttr(AsmLabelAttr::CreateImplicit(Context, Symbol));
    New->addAttr(NoThrowAttr::CreateImplicit(Context));
    return New;
  }
  Expr *call(StringRef Symbol, QualType Result, Expr *Argument) const {
    FunctionDecl *Callee = function(Symbol, Result, Argument->getType());
    Expr *Name = new (Context) DeclRefExpr(
        Context, Callee, false, Callee->getType(), VK_PRValue, Where);
    return CallExpr::Create(Context,
                            convert(Name,
                                    Context.getPointerType(Callee->getType()),
                                    CK_FunctionToPointerDecay),
                            load(Argument), Result, VK_PRValue, Where, {});
  }

  Stmt *declare(Decl *D) const {
    return new (Context) DeclStmt(DeclGroupRef(D), Where, Where);
  }
  CompoundStmt *block(ArrayRef<Stmt *> Statements) const {
    return CompoundStmt::Create(Context, Statements, {}, Where, Where);
  }
  Stmt *branch(Expr *Condition, Stmt *Then, Stmt *Else = nullptr) const {
    return IfStmt::Create(Context, Where, IfStatementKind::Ordinary, nullptr,
                          nullptr, Condition, Where, Where, Then, Where, Else);
  }
  Stmt *loop(Expr *Condition, Stmt *Body) const {
    return WhileStmt::Create(Context, nullptr, Condition, Body, Where, Where,
                             Where);
  }
  /// A statement expression of type `void`.
  Expr *run(ArrayRef<Stmt *> Statements) const {
    SmallVector<Stmt *> All(Statements);
    All.push_back(new (Context) NullStmt(Where));
    return new (Context) StmtExpr(block(All), Context.VoidTy, Where, Where, 0);
  }

private:
  Expr *binary(Expr *Left, BinaryOperatorKind Operator, Expr *Right,
               QualType Type, ExprValueKind Kind = VK_PRValue) const {
    return BinaryOperator::Create(Context, Left, Right, Operator, Type, Kind,
                                  OK_Ordinary, Where, {});
  }

  ASTContext &Context;
  SourceLocation Where;
};

} // namespace offload::frontend

#endif
