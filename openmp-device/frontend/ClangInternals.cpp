//===- ClangInternals.cpp - What clang keeps private ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ClangInternals.h"

#include "clang/Basic/Version.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/MultiplexConsumer.h"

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
EXPOSE(directiveData, OMPExecutableDirective::Data);
EXPOSE(childrenSize, OMPChildren::size);
EXPOSE(createChildren, OMPChildren::CreateEmpty);
EXPOSE(consumers, MultiplexConsumer::Consumers);

#undef EXPOSE

} // namespace

bool checkClangVersion(DiagnosticsEngine &Engine) {
  // Layouts are stable within a release series, such as 22.1.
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

void setClauses(ASTContext &Context, OMPExecutableDirective &Directive,
                ArrayRef<OMPClause *> Clauses) {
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

void keepValueNames(CompilerInstance &Compiler) {
  // With a plugin, clang's consumer is a list. It has no code generator under
  // -fsyntax-only.
  auto &All = static_cast<MultiplexConsumer &>(Compiler.getASTConsumer());
  for (std::unique_ptr<ASTConsumer> &One : All.*consumers()) {
    ASTConsumer &Consumer = *One;
    if (typeid(Consumer).name() != StringRef("N5clang15BackendConsumerE"))
      continue;
    // After an error the module is gone.
    if (llvm::Module *M = static_cast<BackendConsumer &>(Consumer)
                              .getCodeGenerator()
                              ->GetModule())
      M->getContext().setDiscardValueNames(false);
  }
}

} // namespace offload::frontend
