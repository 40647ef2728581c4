//===- DeviceCode.cpp - The code that a device can run --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceCode.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace offload::frontend {
namespace {

void addDeviceFunction(DeviceCode &Code, const Decl *D) {
  auto *Function = dyn_cast_if_present<FunctionDecl>(D);
  Stmt *Body = Function ? Function->getBody(Function) : nullptr;
  if (!Body || !Code.Functions.insert(Function).second)
    return;
  Code.Bodies.push_back(Body);
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function)) {
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      Code.Bodies.push_back(Initializer->getInit());
    addDeviceFunction(Code, Constructor->getParent()->getDestructor());
    // The constructor names these through the virtual table.
    for (const CXXMethodDecl *Method : Constructor->getParent()->methods())
      if (Method->isVirtual())
        addDeviceFunction(Code, Method);
  }
}

struct DeviceRootFinder final : DynamicRecursiveASTVisitor {
  explicit DeviceRootFinder(DeviceCode &Code) : Code(Code) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (auto *Function = dyn_cast_if_present<FunctionDecl>(D)) {
      if (Function->isTemplated())
        return true;
      if (OMPDeclareTargetDeclAttr::getDeviceType(Function).value_or(
              OMPDeclareTargetDeclAttr::DT_Host) !=
          OMPDeclareTargetDeclAttr::DT_Host)
        addDeviceFunction(Code, Function);
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitStmt(Stmt *S) override {
    if (auto *D = dyn_cast<OMPExecutableDirective>(S);
        D && isOpenMPTargetExecutionDirective(D->getDirectiveKind()))
      Code.Bodies.push_back(D->getRawStmt());
    return true;
  }

  DeviceCode &Code;
};

struct DeviceCalleeFinder final : DynamicRecursiveASTVisitor {
  explicit DeviceCalleeFinder(DeviceCode &Code) : Code(Code) {
    ShouldVisitImplicitCode = true;
  }

  bool VisitStmt(Stmt *S) override {
    if (auto *Name = dyn_cast<DeclRefExpr>(S))
      addDeviceFunction(Code, Name->getDecl());
    else if (auto *Member = dyn_cast<MemberExpr>(S))
      addDeviceFunction(Code, Member->getMemberDecl());
    else if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
      addDeviceFunction(Code, Construction->getConstructor());
    return true;
  }

  DeviceCode &Code;
};

bool hasSharedMemoryClause(const DeclContext &Scope) {
  return llvm::any_of(Scope.decls(), [](const Decl *D) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      return hasSharedMemoryClause(*cast<DeclContext>(D));
    auto *Requires = dyn_cast<OMPRequiresDecl>(D);
    return Requires &&
           llvm::any_of(Requires->clauselists(),
                        llvm::IsaPred<OMPUnifiedSharedMemoryClause>);
  });
}

} // namespace

bool requiresSharedMemory(const ASTContext &Context) {
  return Context.getLangOpts().OpenMPForceUSM ||
         hasSharedMemoryClause(*Context.getTranslationUnitDecl());
}

DeviceCode::DeviceCode(ASTContext &Context) {
  DeviceRootFinder(*this).TraverseAST(Context);
  // Visiting a body may append further bodies.
  for (size_t Next = 0; Next < Bodies.size();)
    DeviceCalleeFinder(*this).TraverseStmt(Bodies[Next++]);
}

} // namespace offload::frontend
