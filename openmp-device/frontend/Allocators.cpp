//===- Allocators.cpp - Local variables with an allocator -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a GPU, clang makes one global of a local variable that has an allocator,
// so all threads share it. That is right only for a variable of a whole team,
// in the team's memory. Any other becomes an ordinary local variable.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {
namespace {

class Allocators final : public Mend {
public:
  using Mend::Mend;

  void visitVariable(VarDecl &Variable, const Place &At) override {
    if (!isForSPIRV())
      return;
    if (isTraits(Variable.getType()))
      noteAlignment(Variable.getInit());
    auto *Request = Variable.getAttr<OMPAllocateDeclAttr>();
    if (!Request || !Variable.hasLocalStorage())
      return;
    SmallVector<Expr *> Alignments = {Request->getAlignment()};
    if (Request->getAllocatorType() ==
        OMPAllocateDeclAttr::OMPUserDefinedMemAlloc)
      Alignments.append(TraitAlignments);
    for (Expr *Alignment : Alignments)
      if (Alignment)
        Variable.addAttr(AlignedAttr::CreateImplicit(Context, true, Alignment));
    if (!isOncePerTeam(At.Directives) ||
        Request->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
      Variable.dropAttr<OMPAllocateDeclAttr>();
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

  bool isTraits(QualType Type) const {
    const RecordDecl *Record =
        Context.getBaseElementType(Type)->getAsRecordDecl();
    const NamedDecl *Name =
        Record ? Record->getTypedefNameForAnonDecl() : nullptr;
    return Name && Name->getName() == "omp_alloctrait_t";
  }

  /// Looks for `{omp_atk_alignment, <constant>}`.
  void noteAlignment(Expr *Initializer) {
    constexpr int64_t AlignmentKey = 2;
    auto *List = dyn_cast_if_present<InitListExpr>(Initializer);
    if (!List)
      return;
    for (Expr *Part : List->inits())
      noteAlignment(Part);
    Expr::EvalResult Key, Value;
    if (List->getNumInits() == 2 &&
        List->getInit(0)->EvaluateAsInt(Key, Context) &&
        Key.Val.getInt() == AlignmentKey &&
        List->getInit(1)->EvaluateAsInt(Value, Context) &&
        Value.Val.getInt().isPowerOf2() && Value.Val.getInt().ule(MaxAlignment))
      TraitAlignments.push_back(List->getInit(1));
  }

  /// A page. Traits for the host's huge pages would overflow a device's stack.
  static constexpr uint64_t MaxAlignment = 4096;
  /// clang ignores an allocator of the user's. Which traits it has shows only
  /// at run time, so its variables get every alignment that the file has asked
  /// for.
  SmallVector<Expr *> TraitAlignments;
};

} // namespace

std::unique_ptr<Mend> createAllocators(CompilerInstance &Compiler) {
  return std::make_unique<Allocators>(Compiler);
}

} // namespace offload::frontend
