//===- RegionAllocators.cpp - uses_allocators with traits -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// On a GPU, clang never makes such an allocator, and the region gets the host's
// handle. In some regions clang crashes, also for the host. The traits are
// constants, so this mend creates the allocator once, in a global constructor.
// The global that holds it takes the variable's place in the region.
//
//===----------------------------------------------------------------------===//

#include "SyntaxBuilder.h"

#include "clang/AST/Attr.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace offload::frontend {
namespace {

class RegionAllocators final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    for (auto *Clause : D.getClausesOfKind<OMPUsesAllocatorsClause>())
      for (unsigned I = 0; I < Clause->getNumberOfAllocators(); ++I)
        if (auto Data = Clause->getAllocatorData(I); Data.AllocatorTraits)
          add(D, *getVariable(Data.Allocator->IgnoreImpCasts()),
              *Data.AllocatorTraits->IgnoreImpCasts());
  }

  void visitVariable(VarDecl &Variable, const Place &At) override {
    auto *Request = Variable.getAttr<OMPAllocateDeclAttr>();
    // The attribute has no setter, but the name is the operand of a conversion.
    Stmt *Chosen = Request ? Request->getAllocator() : nullptr;
    for (const Allocator &One : Allocators)
      if (llvm::is_contained(At.Directives, One.Region))
        substitute(Chosen, *One.Variable, *One.Handle);
  }

  void editModule(llvm::Module &M) override {
    llvm::IRBuilder<> B(M.getContext());
    for (const Allocator &One : Allocators) {
      llvm::GlobalVariable *Handle = M.getNamedGlobal(One.Name);
      if (!Handle)
        continue;
      Handle->setInitializer(
          llvm::Constant::getNullValue(Handle->getValueType()));
      Handle->setLinkage(llvm::GlobalValue::InternalLinkage);
      // In omp_alloctrait_t, the key is padded to 64 bits.
      auto *Words = llvm::ConstantDataArray::get(M.getContext(), One.Traits);
      auto *Traits = new llvm::GlobalVariable(
          M, Words->getType(), true, llvm::GlobalValue::PrivateLinkage, Words);
      auto *Constructor =
          llvm::Function::Create(llvm::FunctionType::get(B.getVoidTy(), false),
                                 llvm::GlobalValue::InternalLinkage, "", M);
      B.SetInsertPoint(
          llvm::BasicBlock::Create(M.getContext(), "", Constructor));
      llvm::FunctionCallee Make =
          M.getOrInsertFunction("omp_init_allocator", B.getInt64Ty(),
                                B.getInt64Ty(), B.getInt32Ty(), B.getPtrTy());
      llvm::Value *DefaultSpace = B.getInt64(0);
      B.CreateStore(
          B.CreateCall(
              Make, {DefaultSpace, B.getInt32(One.Traits.size() / 2), Traits}),
          Handle);
      B.CreateRetVoid();
      llvm::appendToGlobalCtors(M, Constructor, 0);
    }
  }

private:
  struct Allocator {
    std::string Name;
    OMPExecutableDirective *Region = nullptr;
    VarDecl *Variable = nullptr, *Handle = nullptr;
    /// The key and then the value of each trait.
    std::vector<uint64_t> Traits;
  };

  void add(OMPExecutableDirective &D, VarDecl &Variable, const Expr &Traits) {
    Allocator &New = Allocators.emplace_back();
    New.Name = "__omp_allocator." + std::to_string(Allocators.size());
    VarDecl *Array = getVariable(&Traits);
    if (!Array || !readNumbers(Array->getAnyInitializer(), New.Traits))
      return refuse(Traits.getExprLoc(),
                    "the traits of 'uses_allocators' must be constants; call "
                    "omp_init_allocator in the region instead");
    VarDecl *Handle =
        SyntaxBuilder(Context, D.getBeginLoc())
            .external(New.Name, Variable.getType().getNonReferenceType());
    New.Region = &D;
    New.Variable = &Variable;
    New.Handle = Handle;
    // The kernel's own captures must stay as the host has them.
    auto *Task = cast<CapturedStmt>(D.getAssociatedStmt());
    Stmt *Body = cast<CapturedStmt>(Task->getCapturedStmt())->getCapturedStmt();
    substitute(Body, Variable, *Handle);
  }

  bool readNumbers(const Expr *E, std::vector<uint64_t> &Numbers) const {
    if (auto *List = dyn_cast_if_present<InitListExpr>(E))
      return llvm::all_of(List->inits(), [&](const Expr *Part) {
        return readNumbers(Part, Numbers);
      });
    Expr::EvalResult Number;
    if (!E || !E->EvaluateAsInt(Number, Context))
      return false;
    Numbers.push_back(Number.Val.getInt().getZExtValue());
    return true;
  }

  /// Replaces each use and capture of \p Old in \p S with \p New.
  void substitute(Stmt *&S, const VarDecl &Old, VarDecl &New) const {
    if (!S)
      return;
    if (auto *Name = dyn_cast<DeclRefExpr>(S);
        Name && getVariable(Name) == &Old)
      S = SyntaxBuilder(Context, Name->getLocation()).name(&New);
    if (auto *D = dyn_cast<OMPExecutableDirective>(S))
      for (OMPClause *Clause : D->clauses())
        for (Stmt *&Part : Clause->children())
          substitute(Part, Old, New);
    if (auto *Region = dyn_cast<CapturedStmt>(S)) {
      for (CapturedStmt::Capture &Capture : Region->captures())
        if ((Capture.capturesVariable() || Capture.capturesVariableByCopy()) &&
            Capture.getCapturedVar() == &Old)
          Capture = {Capture.getLocation(), Capture.getCaptureKind(), &New};
      Stmt *Body = Region->getCapturedStmt();
      substitute(Body, Old, New);
    }
    // The body of a lambda reads its own capture.
    auto *Lambda = dyn_cast<LambdaExpr>(S);
    for (Stmt *&Child : S->children())
      if (!Lambda || Child != Lambda->getBody())
        substitute(Child, Old, New);
  }

  std::vector<Allocator> Allocators;
};

} // namespace

std::unique_ptr<Mend> createRegionAllocators(CompilerInstance &Compiler) {
  return std::make_unique<RegionAllocators>(Compiler);
}

} // namespace offload::frontend
