//===- Plugin.cpp - Runs the mends inside clang ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ClangInternals.h"
#include "Sources.h"
#include "SyntaxBuilder.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

namespace offload::frontend {
namespace {

using MendList = SmallVector<std::unique_ptr<Mend>>;

/// Calls the mends' hooks for each directive, variable and type that is not
/// part of a template's pattern.
class Walker final : public DynamicRecursiveASTVisitor {
public:
  explicit Walker(const MendList &Mends) : Mends(Mends) {}

  bool TraverseDecl(Decl *D) override {
    // Each instance of a template arrives as a top-level declaration.
    if (!D || D->isTemplated())
      return true;
    auto *Function = dyn_cast<FunctionDecl>(D);
    if (!Function)
      return DynamicRecursiveASTVisitor::TraverseDecl(D);
    if (Function->doesThisDeclarationHaveABody())
      Definitions.push_back(Function);
    llvm::SaveAndRestore Outer(Here, Place{Function, {}});
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    for (Expr *Initializer : Lambda->capture_inits())
      TraverseStmt(Initializer);
    llvm::SaveAndRestore Outer(Here, Place{Lambda->getCallOperator(), {}});
    return Lambda->isGenericLambda() || TraverseStmt(Lambda->getBody());
  }

  bool TraverseTypeLoc(TypeLoc, bool) override { return true; }

  bool dataTraverseStmtPre(Stmt *S) override {
    for (Stmt *&Child : S->children())
      visitIfTypeid(Child);
    auto *Directive = dyn_cast<OMPExecutableDirective>(S);
    if (!Directive)
      return true;
    if (!Seen.insert(Directive).second)
      return false;
    for (const std::unique_ptr<Mend> &One : Mends)
      One->visitDirective(*Directive, Here);
    if (Directive->hasAssociatedStmt()) {
      Here.Directives.push_back(Directive);
      for (OMPClause *Clause : Directive->clauses())
        visitCopies(Clause);
      TraverseStmt(Directive->getRawStmt());
      assert(Here.Directives.back() == Directive && "directives nest");
      Here.Directives.pop_back();
    }
    return false;
  }

  bool VisitVarDecl(VarDecl *Variable) override {
    if (Seen.insert(Variable).second)
      for (const std::unique_ptr<Mend> &One : Mends)
        One->visitVariable(*Variable, Here);
    return true;
  }

  bool VisitTagDecl(TagDecl *Type) override {
    if (Seen.insert(Type).second)
      for (const std::unique_ptr<Mend> &One : Mends)
        One->visitTag(*Type, Here);
    return true;
  }

  bool VisitOMPDeclareMapperDecl(OMPDeclareMapperDecl *Mapper) override {
    if (Seen.insert(Mapper).second)
      for (const std::unique_ptr<Mend> &One : Mends)
        One->visitMapper(*Mapper);
    return true;
  }

  /// Shows the mends the functions that were walked since the last call.
  void visitDefinitions() {
    for (FunctionDecl *Function : std::exchange(Definitions, {}))
      for (const std::unique_ptr<Mend> &One : Mends)
        One->visitDefinition(*Function);
  }

private:
  void visitIfTypeid(Stmt *&Slot) {
    for (const std::unique_ptr<Mend> &One : Mends) {
      if (!isa_and_present<CXXTypeidExpr>(Slot))
        return;
      One->visitTypeid(Slot);
    }
  }

  /// Visits the private copies that a clause declares, as variables inside the
  /// directive.
  void visitCopies(OMPClause *Clause) {
    auto VisitAll = [&](auto Copies) {
      for (const Expr *Copy : Copies)
        if (VarDecl *Variable = getVariable(Copy))
          VisitVarDecl(Variable);
    };
    llvm::TypeSwitch<OMPClause *>(Clause)
        .Case<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause>(
            [&](auto *Kind) { VisitAll(Kind->private_copies()); })
        .Case<OMPLinearClause, OMPReductionClause, OMPTaskReductionClause,
              OMPInReductionClause>(
            [&](auto *Kind) { VisitAll(Kind->privates()); });
  }

  const MendList &Mends;
  Place Here;
  SmallVector<FunctionDecl *> Definitions;
  llvm::DenseSet<const void *> Seen;
};

/// Gets each declaration just before clang's code generator does.
class Consumer final : public ASTConsumer, ASTMutationListener {
public:
  Consumer(CompilerInstance &Compiler, MendList Chosen)
      : Compiler(Compiler), Mends(std::move(Chosen)), Walk(Mends) {
    // Under -disable-llvm-passes no plugin can add a pass, but instrumentation
    // callbacks still see the module before the bitcode writer does.
    Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [this](llvm::PassBuilder &Builder) {
          Builder.getPassInstrumentationCallbacks()
              ->registerBeforeNonSkippedPassCallback(
                  [this](StringRef, const llvm::Any &Unit) {
                    if (auto *M = llvm::any_cast<const llvm::Module *>(&Unit))
                      editOnce(const_cast<llvm::Module &>(**M));
                  });
        });
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (!std::exchange(Started, true))
      for (std::unique_ptr<Mend> &One : Mends)
        One->start();
    if (!Compiler.getDiagnostics().hasUncompilableErrorOccurred())
      for (Decl *D : Group)
        Walk.TraverseDecl(D);
    Walk.visitDefinitions();
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override {
    HandleTopLevelDecl(DeclGroupRef(Variable));
  }

  void HandleTranslationUnit(ASTContext &) override {
    if (!Compiler.getDiagnostics().hasUncompilableErrorOccurred())
      for (std::unique_ptr<Mend> &One : Mends)
        One->finish();
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }

private:
  void DeclarationMarkedOpenMPDeclareTarget(const Decl *D,
                                            const Attr *Mark) override {
    for (std::unique_ptr<Mend> &One : Mends)
      One->visitDeclareTarget(*D, Mark->getLocation());
  }

  void DeclarationMarkedUsed(const Decl *D) override {
    if (auto *Variable = dyn_cast<VarDecl>(D);
        Variable && Variable->isLocalVarDecl())
      for (std::unique_ptr<Mend> &One : Mends)
        One->visitFirstUse(const_cast<VarDecl &>(*Variable));
  }

  void CompletedTagDefinition(const TagDecl *Type) override {
    for (std::unique_ptr<Mend> &One : Mends)
      One->visitCompletedTag(const_cast<TagDecl &>(*Type));
  }

  void editOnce(llvm::Module &M) {
    if (std::exchange(Edited, true))
      return;
    if (!Compiler.getLangOpts().OpenMPIsTargetDevice)
      addHostNote(M, UnitTopic, std::to_string(getUnitHash(Compiler)));
    for (std::unique_ptr<Mend> &One : Mends)
      One->editModule(M);
  }

  CompilerInstance &Compiler;
  MendList Mends;
  Walker Walk;
  bool Started = false, Edited = false;
};

struct MendRow {
  StringRef Name;
  std::unique_ptr<Mend> (*Create)(CompilerInstance &);
};

constexpr MendRow AllMends[] = {
#define MEND(Class, Name) {Name, create##Class},
#include "Mends.def"
};

class Action final : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Arguments) override {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    if (!checkClangVersion(Engine))
      return false;
    for (StringRef Argument : Arguments) {
      StringRef Name = Argument;
      // PreprocessedInput.cpp reads these.
      if (Name.starts_with("preprocessed="))
        continue;
      if (!Name.consume_front("skip=") ||
          llvm::none_of(AllMends,
                        [&](const MendRow &Row) { return Row.Name == Name; }))
        Engine.Report(Engine.getCustomDiagID(
            DiagnosticsEngine::Error,
            "the plugin 'offload' takes skip=<name of a mend>, not '%0'"))
            << Argument;
      Skipped.insert(Name);
    }
    const LangOptions &Language = Compiler.getLangOpts();
    return Language.OpenMP && (Language.OpenMPIsTargetDevice ||
                               !Language.OMPTargetTriples.empty());
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    MendList Chosen;
    for (const MendRow &Row : AllMends)
      if (!Skipped.contains(Row.Name))
        Chosen.push_back(Row.Create(Compiler));
    return std::make_unique<Consumer>(Compiler, std::move(Chosen));
  }

  llvm::StringSet<> Skipped;
};

FrontendPluginRegistry::Add<Action>
    Registration("offload", "mends clang's faults in OpenMP offloading");

} // namespace
} // namespace offload::frontend
