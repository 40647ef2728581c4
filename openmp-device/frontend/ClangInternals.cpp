//===- ClangInternals.cpp - What clang keeps private ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ClangInternals.h"

#include "clang/AST/GlobalDecl.h"
#include "clang/Basic/Version.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/MultiplexConsumer.h"

#include <bit>

static_assert(CLANG_VERSION_MAJOR == 22,
              "review this file and each mend for another release of clang");

namespace clang {
/// libclang-cpp exports this class, but its header is not installed.
class BackendConsumer : public ASTConsumer {
public:
  CodeGenerator *getCodeGenerator();
};
} // namespace clang

namespace offload::frontend {
namespace {

// Defines Name(), which returns a pointer to a private member. C++ checks no
// access in the arguments of an explicit instantiation.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPOSE(Name, Member)                                                   \
  auto Name();                                                                 \
  template <auto Pointer> struct Expose##Name {                                \
    friend auto Name() { return Pointer; }                                     \
  };                                                                           \
  template struct Expose##Name<&Member>
// NOLINTEND(bugprone-macro-parentheses)

EXPOSE(addressSpaceMap, TargetInfo::AddrSpaceMap);
EXPOSE(dataLayout, TargetInfo::DataLayoutString);
EXPOSE(atomicPadding, TargetInfo::MaxAtomicPromoteWidth);
EXPOSE(variableArrays, TargetInfo::VLASupported);
EXPOSE(wideFloats, TargetInfo::HasFloat128);
EXPOSE(widestInteger, TargetInfo::MaxBitIntWidth);
EXPOSE(directiveData, OMPExecutableDirective::Data);
EXPOSE(childrenSize, OMPChildren::size);
EXPOSE(createChildren, OMPChildren::CreateEmpty);
EXPOSE(preInitsSetter, OMPLoopDirective::setPreInits);
EXPOSE(clausePreInit, OMPClauseWithPreInit::PreInit);
EXPOSE(allSelectors, ASTContext::OMPTraitInfoVector);
EXPOSE(consumers, MultiplexConsumer::Consumers);

#undef EXPOSE

/// clang hands out the arrays that trail a node as constant.
template <class Range, class Value>
void replaceIn(const Range &All, Value Old, Value New) {
  for (const Value &One : All)
    if (One == Old)
      const_cast<Value &>(One) = New;
}

/// The index of a virtual function in its table. In the Itanium ABI, a pointer
/// to the function starts with its offset in the table, plus 1.
template <class Member> size_t getTableIndex(Member Function) {
  return std::bit_cast<std::array<size_t, 2>>(Function)[0] / sizeof(void *);
}

/// Returns null under -fsyntax-only.
CodeGenerator *getCodeGenerator(CompilerInstance &Compiler) {
  // With a plugin loaded, clang's consumer is a list of consumers.
  auto &All = static_cast<MultiplexConsumer &>(Compiler.getASTConsumer());
  for (std::unique_ptr<ASTConsumer> &One : All.*consumers()) {
    ASTConsumer &Consumer = *One;
    if (typeid(Consumer).name() == StringRef("N5clang15BackendConsumerE"))
      return static_cast<BackendConsumer &>(Consumer).getCodeGenerator();
  }
  return nullptr;
}

} // namespace

bool checkClangVersion(DiagnosticsEngine &Engine) {
  // The layouts of clang's classes are stable within a release series, such
  // as 22.1.
  std::string Series =
      (Twine(CLANG_VERSION_MAJOR) + "." + Twine(CLANG_VERSION_MINOR)).str();
  if (StringRef(getClangFullCPPVersion()).contains("Clang " + Series + "."))
    return true;
  Engine.Report(Engine.getCustomDiagID(
      DiagnosticsEngine::Error,
      "the plugin of level-zero.cfg was built for clang %0, but this is %1"))
      << Series << getClangFullVersion();
  return false;
}

void setAddressSpaces(TargetInfo &Target, const LangASMap &Map,
                      StringRef DataLayout) {
  Target.*addressSpaceMap() = &Map;
  Target.*dataLayout() = DataLayout;
}

void setAtomicPadding(TargetInfo &Target, unsigned Bits) {
  Target.*atomicPadding() = Bits;
}

void admitVariableArrays(TargetInfo &Target) {
  Target.*variableArrays() = true;
}

void admitWideTypes(TargetInfo &Target, unsigned Bits) {
  Target.*wideFloats() = true;
  Target.*widestInteger() = Bits;

  // For __int128 there is only a virtual function, in a class that clang does
  // not export. So the target gets an edited copy of its virtual table, which
  // has two entries before its functions.
  struct Extended : TargetInfo {
    virtual void afterTheLast() = 0;
  };
  using Entry = bool (*)(const TargetInfo *);
  constexpr size_t Header = 2;
  auto *&Table = *reinterpret_cast<Entry **>(&Target);
  static std::vector<Entry> Copy(
      Table - Header, Table + getTableIndex(&Extended::afterTheLast));
  Table = Copy.data() + Header;
  Table[getTableIndex(&TargetInfo::hasInt128Type)] = [](const TargetInfo *) {
    return true;
  };
}

void setClauses(ASTContext &Context, OMPExecutableDirective &Directive,
                ArrayRef<OMPClause *> Clauses) {
  assert(!llvm::is_contained(Clauses, nullptr) && "each clause exists");
  OMPChildren *&Data = Directive.*directiveData();
  bool HasBody = Data->hasAssociatedStmt();
  unsigned Helpers = Data->getNumChildren();
  OMPChildren *New = createChildren()(
      Context.Allocate(childrenSize()(Clauses.size(), HasBody, Helpers)),
      Clauses.size(), HasBody, Helpers);
  New->setClauses(Clauses);
  llvm::copy(Data->getChildren(), New->getChildren().begin());
  if (HasBody)
    New->setAssociatedStmt(Data->getAssociatedStmt());
  Data = New;
}

void addPreInit(ASTContext &Context, OMPClauseWithPreInit &Clause,
                VarDecl &Variable) {
  SmallVector<Decl *> All;
  if (auto *Old = cast_if_present<DeclStmt>(Clause.getPreInitStmt()))
    llvm::append_range(All, Old->decls());
  All.push_back(&Variable);
  Clause.*clausePreInit() = new (Context)
      DeclStmt(DeclGroupRef::Create(Context, All.data(), All.size()), {}, {});
}

void removeIterator(OMPClause &Clause) {
  auto *To = dyn_cast<OMPToClause>(&Clause);
  replaceIn(To ? To->getMotionModifiers()
               : cast<OMPFromClause>(Clause).getMotionModifiers(),
            OMPC_MOTION_MODIFIER_iterator, OMPC_MOTION_MODIFIER_unknown);
}

void replaceKey(const OMPMapClause &Clause, ValueDecl *Old, ValueDecl *New) {
  replaceIn(Clause.all_decls(), Old, New);
}

void setPreInits(OMPLoopDirective &Directive, Stmt *Statements) {
  (Directive.*preInitsSetter())(Statements);
}

void setFinal(OMPLoopDirective &Directive, unsigned Depth, Expr *Final) {
  assert(Depth < Directive.getLoopsNumber() && "the loop is in the nest");
  const_cast<Expr *&>(Directive.finals()[Depth]) = Final;
}

Stmt *&getBodySlot(OMPExecutableDirective &Directive) {
  assert(Directive.hasAssociatedStmt() && "the directive has a body");
  Stmt **Slot = &*Directive.children().begin();
  // A CapturedStmt stores its body right after the values of its captures.
  while (auto *Region = dyn_cast<CapturedStmt>(*Slot))
    Slot = reinterpret_cast<Stmt **>(Region->capture_init_end());
  return *Slot;
}

ArrayRef<std::unique_ptr<OMPTraitInfo>> getAllSelectors(ASTContext &Context) {
  return Context.*allSelectors();
}

void keepValueNames(CompilerInstance &Compiler) {
  if (CodeGenerator *Generator = getCodeGenerator(Compiler))
    Generator->GetModule()->getContext().setDiscardValueNames(false);
}

StringRef mangle(CompilerInstance &Compiler, const FunctionDecl &Function) {
  CodeGenerator *Generator = getCodeGenerator(Compiler);
  if (!Generator)
    return "";
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    return Generator->GetMangledName({Constructor, Ctor_Complete});
  if (auto *Destructor = dyn_cast<CXXDestructorDecl>(&Function))
    return Generator->GetMangledName({Destructor, Dtor_Complete});
  return Generator->GetMangledName(&Function);
}

StringRef mangle(CompilerInstance &Compiler, const VarDecl &Variable) {
  CodeGenerator *Generator = getCodeGenerator(Compiler);
  return Generator ? Generator->GetMangledName(&Variable) : "";
}

llvm::Constant *declareGlobal(CompilerInstance &Compiler,
                              const VarDecl &Variable) {
  CodeGenerator *Generator = getCodeGenerator(Compiler);
  return Generator
             ? Generator->GetAddrOfGlobal(&Variable, /*isForDefinition=*/false)
             : nullptr;
}

void generate(CompilerInstance &Compiler, FunctionDecl &Function) {
  if (CodeGenerator *Generator = getCodeGenerator(Compiler))
    Generator->HandleTopLevelDecl(DeclGroupRef(&Function));
}

} // namespace offload::frontend
