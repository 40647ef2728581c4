//===- Allocators.cpp - Local variables with an allocator -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a GPU, clang makes one global of a local variable that has an allocator,
// so all threads share it. That is right only for a variable of a whole team,
// in the team's memory. Any other becomes an ordinary local variable.
//
//===----------------------------------------------------------------------===//

#include "SyntaxBuilder.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {
namespace {

class Allocators final : public Mend {
public:
  using Mend::Mend;

  void visitVariable(VarDecl &Variable, const Place &At) override {
    if (Variable.hasAttr<OMPAllocateDeclAttr>())
      place(&Variable, isOncePerTeam(At.Directives));
  }

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!D.hasClausesOfKind<OMPAllocateClause>())
      return;
    auto Around = At.Directives;
    Around.push_back(&D);
    auto PlaceAll = [&](auto Copies) {
      for (const Expr *Copy : Copies)
        place(getVariable(Copy), isOncePerTeam(Around));
    };
    for (OMPClause *Clause : D.clauses())
      if (auto *Private = dyn_cast<OMPPrivateClause>(Clause))
        PlaceAll(Private->private_copies());
      else if (auto *First = dyn_cast<OMPFirstprivateClause>(Clause))
        PlaceAll(First->private_copies());
      else if (auto *Last = dyn_cast<OMPLastprivateClause>(Clause))
        PlaceAll(Last->private_copies());
      else if (auto *Linear = dyn_cast<OMPLinearClause>(Clause))
        PlaceAll(Linear->privates());
      else if (auto *Sum = dyn_cast<OMPReductionClause>(Clause))
        PlaceAll(Sum->privates());
      else if (auto *Group = dyn_cast<OMPTaskReductionClause>(Clause))
        PlaceAll(Group->privates());
      else if (auto *Share = dyn_cast<OMPInReductionClause>(Clause))
        PlaceAll(Share->privates());
  }

private:
  /// Whether code inside these directives runs on one thread of each team. A
  /// function may be called by all.
  static bool isOncePerTeam(ArrayRef<OMPExecutableDirective *> Around) {
    for (OMPExecutableDirective *D : llvm::reverse(Around)) {
      OpenMPDirectiveKind Kind = D->getDirectiveKind();
      if (isOpenMPParallelDirective(Kind) || isOpenMPTaskingDirective(Kind) ||
          isOpenMPGenericLoopDirective(Kind))
        return false;
      if (isOpenMPTargetExecutionDirective(Kind))
        return true;
    }
    return false;
  }

  void place(VarDecl *Variable, bool IsOncePerTeam) const {
    auto *Request =
        Variable ? Variable->getAttr<OMPAllocateDeclAttr>() : nullptr;
    if (!Request || !isForSPIRV() || !Variable->hasLocalStorage())
      return;
    if (Expr *Alignment = Request->getAlignment())
      Variable->addAttr(AlignedAttr::CreateImplicit(Context, true, Alignment));
    if (!IsOncePerTeam ||
        Request->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
      Variable->dropAttr<OMPAllocateDeclAttr>();
  }
};

} // namespace

std::unique_ptr<Mend> createAllocators(CompilerInstance &Compiler) {
  return std::make_unique<Allocators>(Compiler);
}

} // namespace offload::frontend
