//===- RestrictPointers.cpp - Keeps `restrict` on a kernel's parameters ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang drops `restrict` from the pointers that most regions capture. For a
// plain `target` it keeps it, which is wrong: after `Q = P + 1` a region may
// use both pointers, but its kernel gets them as unrelated parameters. So this
// mend marks a parameter only if no other one can be based on it, and leaves
// the rest to omp-apply-restrict. Code for the host has no such pass, and gets
// no mark.
//
//===----------------------------------------------------------------------===//

#include "Clauses.h"
#include "DeviceABI.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

/// What the body of one function does with its variables.
class LocalFacts final : public DynamicRecursiveASTVisitor {
public:
  explicit LocalFacts(FunctionDecl &Function) {
    Blocks.push_back(Function.getBody());
    for (ParmVarDecl *Parameter : Function.parameters())
      Locals[Parameter] = {Blocks.back(), 0};
    TraverseStmt(Function.getBody());
  }

  bool isLocal(const VarDecl *Variable) const {
    return Locals.contains(Variable);
  }

  /// Whether the pointer or reference \p Other cannot be based on the local
  /// \p Restricted, in the sense of the C standard.
  bool isIndependent(const VarDecl *Other, const VarDecl *Restricted) const {
    if (!isLocal(Other))
      return false;
    Declared Its = Locals.lookup(Other), Own = Locals.lookup(Restricted);
    // Within one block, C forbids to assign one restrict pointer from another.
    if (Other->getType().isRestrictQualified() && Its.Block == Own.Block)
      return true;
    return Its.Number <= Own.Number &&
           (Other->getType()->isReferenceType() || !Changed.contains(Other));
  }

private:
  struct Declared {
    const Stmt *Block;
    /// Counts the function's variables, and is 0 for its parameters.
    size_t Number;
  };

  static bool isBlock(const Stmt *S) {
    return isa<CompoundStmt, ForStmt, CXXForRangeStmt, IfStmt, SwitchStmt,
               WhileStmt>(S);
  }
  bool dataTraverseStmtPre(Stmt *S) override {
    if (isBlock(S))
      Blocks.push_back(S);
    if (auto *Cast = dyn_cast<ImplicitCastExpr>(S);
        Cast && Cast->getCastKind() == CK_LValueToRValue)
      Harmless.insert(Cast->getSubExpr()->IgnoreParens());
    // A clause changes a pointer only if the construct's body does.
    if (auto *D = dyn_cast<OMPExecutableDirective>(S))
      for (OMPClause *Clause : D->clauses())
        Harmless.insert_range(Clause->children());
    return true;
  }
  bool dataTraverseStmtPost(Stmt *S) override {
    if (isBlock(S))
      Blocks.pop_back();
    return true;
  }
  bool TraverseCapturedStmt(CapturedStmt *Region) override {
    return TraverseStmt(Region->getCapturedStmt());
  }
  bool VisitVarDecl(VarDecl *Variable) override {
    if (Variable->hasLocalStorage())
      Locals.insert({Variable, {Blocks.back(), Locals.size() + 1}});
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (!Harmless.contains(Name))
      Changed.insert(Name->getDecl());
    return true;
  }

  SmallVector<const Stmt *> Blocks;
  llvm::DenseMap<const VarDecl *, Declared> Locals;
  llvm::DenseSet<const Stmt *> Harmless;
  /// The variables that may be assigned to.
  llvm::DenseSet<const ValueDecl *> Changed;
};

class RestrictPointers final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    const CapturedStmt &Region = *D.getCapturedStmt(llvm::omp::OMPD_target);
    for (auto [Capture, Field] : llvm::zip(
             Region.captures(), Region.getCapturedRecordDecl()->fields())) {
      QualType Type = Field->getType();
      if (!Capture.capturesVariableByCopy() || !Type->isPointerType())
        continue;
      // clang gives the parameter `noalias` if the field is restrict.
      Qualifiers Kept = Type.getQualifiers();
      Kept.removeRestrict();
      if (isForSPIRV() && At.Function &&
          staysRestrict(Capture.getCapturedVar(), D, At))
        Kept.addRestrict();
      Field->setType(Context.getQualifiedType(Type.getUnqualifiedType(), Kept));
    }
  }

  void editModule(llvm::Module &M) override {
    for (llvm::Function &Kernel : M)
      if (Kernel.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
        // The first parameter is the launch environment.
        for (llvm::Argument &Parameter : llvm::drop_begin(
                 Kernel.args(), std::min<size_t>(Kernel.arg_size(), 1)))
          if (Parameter.hasNoAliasAttr()) {
            Parameter.removeAttr(llvm::Attribute::NoAlias);
            Parameter.addAttr(llvm::Attribute::get(M.getContext(),
                                                   ompabi::RestrictAttribute));
          }
  }

private:
  bool staysRestrict(const VarDecl *Pointer, const OMPExecutableDirective &D,
                     const Place &At) {
    // The promise ends with the pointer's block, which a task may outlive.
    if (!Pointer->getType().isRestrictQualified() ||
        D.hasClausesOfKind<OMPNowaitClause>() ||
        llvm::any_of(At.Directives, [](const OMPExecutableDirective *Outer) {
          return isOpenMPTaskingDirective(Outer->getDirectiveKind());
        }))
      return false;
    std::unique_ptr<LocalFacts> &Facts = Functions[At.Function];
    if (!Facts)
      Facts = std::make_unique<LocalFacts>(*At.Function);
    if (!Facts->isLocal(Pointer))
      return false;

    // A device address and a host address may lead to the same storage on the
    // device, although the program's objects differ.
    auto IsOnDevice = [&](const VarDecl *Variable) {
      return isListed<OMPIsDevicePtrClause, OMPHasDeviceAddrClause>(D,
                                                                    Variable) ||
             (Variable->getType()->isPointerType() &&
              isListed<OMPFirstprivateClause>(D, Variable) &&
              !isImplicitlyFirstprivate(D, Variable));
    };
    return llvm::all_of(D.getCapturedStmt(llvm::omp::OMPD_target)->captures(),
                        [&](const CapturedStmt::Capture &Other) {
                          if (Other.capturesThis())
                            return !IsOnDevice(Pointer);
                          if (Other.capturesVariableArrayType())
                            return true;
                          const VarDecl *Variable = Other.getCapturedVar();
                          QualType Type = Variable->getType();
                          if (Other.capturesVariableByCopy() &&
                              !Type.getNonReferenceType()->isPointerType())
                            return true;
                          if (IsOnDevice(Variable) != IsOnDevice(Pointer))
                            return false;
                          // A reference to a pointer may see any change to that
                          // pointer.
                          if (Type->isReferenceType() &&
                              Type.getNonReferenceType()->isPointerType())
                            return false;
                          return !Type->isPointerOrReferenceType() ||
                                 Facts->isIndependent(Variable, Pointer);
                        });
  }

  static bool isImplicitlyFirstprivate(const OMPExecutableDirective &D,
                                       const VarDecl *Variable) {
    return llvm::any_of(D.getClausesOfKind<OMPFirstprivateClause>(),
                        [&](const OMPFirstprivateClause *Clause) {
                          return Clause->isImplicit() &&
                                 names(Clause->varlist(), Variable);
                        });
  }

  llvm::DenseMap<const FunctionDecl *, std::unique_ptr<LocalFacts>> Functions;
};

} // namespace

std::unique_ptr<Mend> createRestrictPointers(CompilerInstance &Compiler) {
  return std::make_unique<RestrictPointers>(Compiler);
}

} // namespace offload::frontend
