//===- MemberPointers.cpp - Tells the runtime which pointers are used -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang maps a struct as plain bytes, so a region that evaluates `G.Cells[I]`
// gets the host's address unless a clause has attached that pointer. This mend
// gives each region a graph of the pointers that it uses, and the runtime
// attaches those whose targets are mapped. See MapHintABI.h.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"
#include "Clauses.h"
#include "PointerGraph.h"
#include "Sections.h"

#include "clang/AST/Attr.h"

namespace offload::frontend {
namespace {

class MemberPointers final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &) override {
    if (OnDevice)
      return;
    if (isa<OMPTargetDataDirective, OMPTargetEnterDataDirective>(D))
      return addStructHints(D);
    if (!isOpenMPTargetExecutionDirective(D.getDirectiveKind()) ||
        makeGraph(D).empty())
      return;
    // clang generates the region's code now, but instantiates the templates
    // that it calls at the end of the file. So the graph is defined later.
    SyntaxBuilder Build(Context, D.getBeginLoc());
    VarDecl *Head = Build.external(getSymbol(Regions.size()), Context.CharTy);
    Regions.push_back(&D);
    addClause(Context, D,
              makeHint(Context, D.getBeginLoc(), omptarget::hint::PointerGraph,
                       Build.address(Build.name(Head)), Build.number(1)));
  }

  void visitDeclareTarget(const Decl &D, SourceLocation) override {
    if (auto *Variable = dyn_cast<VarDecl>(&D);
        Variable && !OnDevice && !D.isTemplated())
      Variables.insert(Variable->getCanonicalDecl());
  }

  void finish() override {
    for (OMPExecutableDirective *Region : Regions)
      Graphs.push_back(makeGraph(*Region));
    for (const VarDecl *Variable : Variables)
      if (Variable->hasDefinition() != VarDecl::DeclarationOnly)
        addIfPaired(Registered, *Variable->getMostRecentDecl());
  }

  void editModule(llvm::Module &M) override {
    for (auto [Index, Graph] : llvm::enumerate(Graphs))
      if (llvm::GlobalVariable *Head = M.getNamedGlobal(getSymbol(Index))) {
        Head->replaceAllUsesWith(Graph.emit(M));
        Head->eraseFromParent();
      }
    Registered.emitIntoRegistry(M);
  }

private:
  static std::string getSymbol(size_t Region) {
    return "__omp_pointer_graph." + std::to_string(Region);
  }

  PointerGraph makeGraph(OMPExecutableDirective &D) const {
    using omptarget::PointerEdge;
    PointerUses Uses(Context, D);
    PointerGraph Graph(Context, &Uses);
    const CapturedStmt &Region = *D.getCapturedStmt(llvm::omp::OMPD_target);
    for (auto [Index, Capture, Field] : llvm::enumerate(
             Region.captures(), Region.getCapturedRecordDecl()->fields())) {
      if (Capture.capturesVariableArrayType())
        continue;
      const VarDecl *Variable =
          Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr;
      uint32_t Flags = 0;
      if (Variable && isListed<OMPLinearClause>(D, Variable))
        Flags = PointerEdge::Followed | PointerEdge::LastValue |
                PointerEdge::Linear;
      else if (Variable && isListed<OMPLastprivateClause>(D, Variable) &&
               isListed<OMPFirstprivateClause>(D, Variable))
        Flags = PointerEdge::Followed | PointerEdge::LastValue;
      Graph.addArgument(Index, Capture, Field->getType(), Flags);
    }
    for (const VarDecl *Variable : Uses.Globals)
      if (!Region.capturesVariable(Variable))
        addIfPaired(Graph, *Variable->getMostRecentDecl());
    return Graph;
  }

  /// Adds \p Variable if both the host and the device have it.
  void addIfPaired(PointerGraph &Graph, const VarDecl &Variable) const {
    if (Variable.isFileVarDecl() && holdsPointers(Variable.getType()) &&
        OMPDeclareTargetDeclAttr::getDeviceType(&Variable) ==
            OMPDeclareTargetDeclAttr::DT_Any)
      if (StringRef Symbol = mangle(Compiler, Variable); !Symbol.empty())
        Graph.addVariable(Variable, Symbol);
  }

  /// `map(G.Count, G.Cells[0:N])` maps only `Count` of the struct, so that no
  /// later region could reach `Cells`. A hint lets the runtime leave room.
  void addStructHints(OMPExecutableDirective &D) const {
    SmallVector<Expr *> Pointers;
    bool MapsMembers = false;
    for (const auto *Clause : D.getClausesOfKind<OMPMapClause>())
      for (const Expr *Item : Clause->varlist()) {
        ItemBase Base = findBase(const_cast<Expr *>(Item));
        MapsMembers |= Base.Struct != nullptr;
        if (Base.Pointer)
          Pointers.push_back(Base.Pointer);
      }
    SyntaxBuilder Build(Context, D.getBeginLoc());
    for (Expr *Pointer : Pointers)
      if (Expr *Struct = findBase(Pointer).Struct; Struct && MapsMembers) {
        Expr *Start = Struct->isPRValue() ? Struct : Build.address(Struct);
        addClause(Context, D,
                  makeHint(Context, D.getBeginLoc(), omptarget::hint::Struct,
                           Start,
                           Build.sizeOf(Start->getType()->getPointeeType())));
      }
  }

  SmallVector<OMPExecutableDirective *> Regions;
  /// The graph of each of the `Regions`.
  std::vector<PointerGraph> Graphs;
  llvm::SetVector<const VarDecl *> Variables;
  /// Describes the file's `declare target` variables to regions in other files.
  PointerGraph Registered{Context};
};

} // namespace

std::unique_ptr<Mend> createMemberPointers(CompilerInstance &Compiler) {
  return std::make_unique<MemberPointers>(Compiler);
}

} // namespace offload::frontend
