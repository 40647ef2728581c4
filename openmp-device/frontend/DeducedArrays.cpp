//===- DeducedArrays.cpp - Variable lengths in deduced types --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A construct or a lambda that captures `int (*A)[N]` must capture the length
// too. clang does not see that length if the type was deduced, as in
// `auto A = (int (*)[N])P`, and crashes. At the first use of such a variable,
// this mend gives it the same type in a form that shows the length.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/Sema/ScopeInfo.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaOpenMP.h"

namespace offload::frontend {
namespace {

bool hidesLength(const VarDecl &Variable) {
  QualType Type = Variable.getType();
  return !Type.isNull() && !Type->isVariablyModifiedType() &&
         Type.getCanonicalType()->isVariablyModifiedType();
}

/// The function in which the code of \p Scope stands. Null for a block.
const DeclContext *getFunction(const sema::CapturingScopeInfo &Scope) {
  if (auto *Region = dyn_cast<sema::CapturedRegionScopeInfo>(&Scope))
    return Region->TheCapturedDecl;
  auto *Lambda = dyn_cast<sema::LambdaScopeInfo>(&Scope);
  return Lambda ? Lambda->CallOperator : nullptr;
}

class DeducedArrays final : public Mend {
public:
  using Mend::Mend;

  void visitFirstUse(VarDecl &Variable) override {
    if (!hidesLength(Variable))
      return;
    Sema &Actions = Compiler.getSema();
    // clang cannot give a length to a lambda's own variable, as in `[B = A]`.
    if (Variable.isInitCapture()) {
      if (Actions.OpenMP().isInOpenMPTargetExecutionDirective())
        refuse(Variable.getLocation(),
               "a capture with an initializer cannot have a type of variable "
               "length; declare the variable before the lambda");
      return;
    }
    // Without the typedef, clang would evaluate the length at the declaration,
    // before the initializer to which it belongs.
    QualType Type = Variable.getType().getCanonicalType();
    Variable.setType(
        Context.getTypedefType(ElaboratedTypeKeyword::None, std::nullopt,
                               Context.buildImplicitTypedef(Type, "__auto")));

    // clang has already captured the variable for this use.
    const DeclContext *Owner = Variable.getDeclContext();
    for (sema::FunctionScopeInfo *One : Actions.getFunctionScopes())
      if (auto *Scope = dyn_cast<sema::CapturingScopeInfo>(One))
        if (const DeclContext *Function = getFunction(*Scope);
            Function != Owner && Owner->Encloses(Function))
          captureLengths(*Scope, Type);
  }

  /// Refuses what visitFirstUse has not mended, such as a lambda's parameter of
  /// the type `decltype(A)`.
  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    auto *Region = dyn_cast_if_present<CapturedStmt>(
        D.hasAssociatedStmt() ? D.getAssociatedStmt() : nullptr);
    if (!Region)
      return;
    for (const CapturedStmt::Capture &Capture : Region->captures())
      if ((Capture.capturesVariable() || Capture.capturesVariableByCopy()) &&
          hidesLength(*Capture.getCapturedVar()))
        refuse(Capture.getCapturedVar()->getLocation(),
               "a construct cannot use this variable, whose deduced type has "
               "a variable length; write out the type, as in 'int (*A)[N]'");
  }

private:
  void captureLengths(sema::CapturingScopeInfo &Scope, QualType Type) const {
    while (!Type.isNull()) {
      const ArrayType *Array = Context.getAsArrayType(Type);
      if (auto *Variable = dyn_cast_if_present<VariableArrayType>(Array);
          Variable && Variable->getSizeExpr() &&
          !Scope.isVLATypeCaptured(Variable))
        Scope.addVLATypeCapture(Variable->getSizeExpr()->getExprLoc(), Variable,
                                Context.getSizeType());
      Type = Array ? Array->getElementType() : Type->getPointeeType();
    }
  }
};

} // namespace

std::unique_ptr<Mend> createDeducedArrays(CompilerInstance &Compiler) {
  return std::make_unique<DeducedArrays>(Compiler);
}

} // namespace offload::frontend
