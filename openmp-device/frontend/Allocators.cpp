//===- Allocators.cpp - Local variables with an allocator -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a GPU, clang makes one global of a local variable that has an allocator,
// so all threads share it. That is right only for a variable of a whole team,
// in the team's memory. This mend makes any other an ordinary local variable.
//
//===----------------------------------------------------------------------===//

#include "DeviceCode.h"
#include "SyntaxBuilder.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

/// Collects each `Traits` of a `Traits[I].key = omp_atk_alignment`.
struct AssignedAlignmentFinder final : DynamicRecursiveASTVisitor {
  bool VisitBinaryOperator(BinaryOperator *E) override {
    const EnumConstantDecl *Key = E->getRHS()->getEnumConstantDecl();
    auto *Member = dyn_cast<MemberExpr>(E->getLHS()->IgnoreParens());
    if (E->getOpcode() != BO_Assign || !Member || !Key ||
        Key->getName() != "omp_atk_alignment")
      return true;
    Expr *Traits = Member->getBase()->IgnoreParenImpCasts();
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(Traits))
      Traits = Element->getBase()->IgnoreParenImpCasts();
    Found.push_back(getVariable(Traits));
    return true;
  }

  /// An element is null for traits that are not in a variable.
  SmallVector<const VarDecl *> Found;
};

class Allocators final : public Mend {
public:
  using Mend::Mend;

  void visitVariable(VarDecl &Variable, const Place &At) override {
    if (!isForSPIRV())
      return;
    if (isTraits(Variable.getType()))
      noteAlignment(Variable, Variable.getInit());
    auto *Request = Variable.getAttr<OMPAllocateDeclAttr>();
    if (!Request || !Variable.hasLocalStorage())
      return;
    SmallVector<Expr *> Alignments = {Request->getAlignment()};
    if (Request->getAllocatorType() ==
        OMPAllocateDeclAttr::OMPUserDefinedMemAlloc) {
      Alignments.append(TraitAlignments);
      Requests.push_back({Variable.getLocation(), At,
                          findTraits(Request->getAllocator(), At)});
    }
    for (Expr *Alignment : Alignments)
      if (Alignment)
        Variable.addAttr(AlignedAttr::CreateImplicit(Context, true, Alignment));
    if (!isOncePerTeam(At.Directives) ||
        Request->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
      Variable.dropAttr<OMPAllocateDeclAttr>();
  }

  void finish() override {
    if (Requests.empty())
      return;
    AssignedAlignmentFinder Assigned;
    Assigned.TraverseAST(Context);
    Unsupported.insert_range(Assigned.Found);
    if (Unsupported.empty())
      return;
    DeviceCode Code(Context);
    for (const UserRequest &One : Requests)
      if (Code.contains(One.At) &&
          (!One.Traits || Unsupported.contains(One.Traits)))
        refuse(One.Where,
               "on a device, the alignment trait of this variable's allocator "
               "must be a constant of at most " +
                   Twine(MaxAlignment) +
                   ", in the initializer of the traits; or get the memory from "
                   "omp_alloc");
  }

private:
  /// A variable with a user-defined allocator.
  struct UserRequest {
    SourceLocation Where;
    Place At;
    /// The allocator's traits, or null if they may be any in the file.
    const VarDecl *Traits;
  };

  /// The array from which `uses_allocators` or the initializer of the handle
  /// makes \p Allocator, or null.
  const VarDecl *findTraits(const Expr *Allocator, const Place &At) const {
    auto GetName = [](const Expr *E) {
      return getVariable(E ? E->IgnoreParenCasts() : E);
    };
    const VarDecl *Handle = GetName(Allocator);
    if (!Handle)
      return nullptr;
    for (OMPExecutableDirective *D : At.Directives)
      for (auto *Clause : D->getClausesOfKind<OMPUsesAllocatorsClause>())
        for (unsigned I = 0; I < Clause->getNumberOfAllocators(); ++I)
          if (GetName(Clause->getAllocatorData(I).Allocator) == Handle)
            return GetName(Clause->getAllocatorData(I).AllocatorTraits);
    auto *Call = dyn_cast_if_present<CallExpr>(Handle->getAnyInitializer());
    const VarDecl *Array =
        Call && Call->getNumArgs() == 3 ? GetName(Call->getArg(2)) : nullptr;
    return Array && isTraits(Array->getType()) ? Array : nullptr;
  }

  /// Whether code inside these directives runs on one thread of each team.
  /// Outside of a target region it may not, as all threads may call a function.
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

  /// Looks for `{omp_atk_alignment, <value>}`.
  void noteAlignment(const VarDecl &Traits, Expr *Initializer) {
    constexpr int64_t AlignmentKey = 2;
    auto *List = dyn_cast_if_present<InitListExpr>(Initializer);
    if (!List)
      return;
    for (Expr *Part : List->inits())
      noteAlignment(Traits, Part);
    Expr::EvalResult Key, Value;
    if (List->getNumInits() != 2 ||
        !List->getInit(0)->EvaluateAsInt(Key, Context) ||
        Key.Val.getInt() != AlignmentKey)
      return;
    bool IsConstant = List->getInit(1)->EvaluateAsInt(Value, Context);
    // A value such as omp_atv_default asks for no alignment.
    if (IsConstant && !Value.Val.getInt().isPowerOf2())
      return;
    if (IsConstant && Value.Val.getInt().ule(MaxAlignment))
      TraitAlignments.push_back(List->getInit(1));
    else
      Unsupported.insert(Traits.getCanonicalDecl());
  }

  /// The limit is one page. An alignment that is meant for the host's huge
  /// pages would overflow a device's stack.
  static constexpr uint64_t MaxAlignment = 4096;
  /// All alignments in the file's traits. clang ignores a user-defined
  /// allocator, and which traits it has shows only at run time. So a variable
  /// with such an allocator gets the largest of these.
  SmallVector<Expr *> TraitAlignments;
  /// The traits whose alignment a variable on the stack cannot have.
  llvm::DenseSet<const VarDecl *> Unsupported;
  std::vector<UserRequest> Requests;
};

} // namespace

std::unique_ptr<Mend> createAllocators(CompilerInstance &Compiler) {
  return std::make_unique<Allocators>(Compiler);
}

} // namespace offload::frontend
