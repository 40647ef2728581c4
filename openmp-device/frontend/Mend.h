//===- Mend.h - What a mend of one of clang's faults can do -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang compiles a file twice, for the host and then for the device, and the
// plugin runs in both passes. To add a mend, write a file with a subclass of
// Mend, and list it in Mends.def. Its test in test/OpenMP/FrontEnd also builds
// with `%{without}<name>`, and expects the fault: when that line fails, clang
// no longer needs the mend.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_MEND_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_MEND_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/Module.h"

namespace offload::frontend {

using namespace clang;

/// Where a directive or a variable stands.
struct Place {
  /// Whether one of the directives is a target region.
  bool isInRegion() const {
    return llvm::any_of(Directives, [](const OMPExecutableDirective *D) {
      return isOpenMPTargetExecutionDirective(D->getDirectiveKind());
    });
  }

  /// Null outside of functions.
  FunctionDecl *Function = nullptr;
  /// The directives around it in that function, the outermost first.
  SmallVector<OMPExecutableDirective *, 4> Directives;
};

/// One for each pass over a file. The constructor runs before anything is
/// parsed, and may still change the target and the options.
class Mend {
public:
  explicit Mend(CompilerInstance &Compiler)
      : Compiler(Compiler), Context(Compiler.getASTContext()),
        OnDevice(Compiler.getLangOpts().OpenMPIsTargetDevice) {}
  virtual ~Mend() = default;

  /// Runs once clang's code generator exists, and has generated nothing.
  virtual void start() {}

  // These see each directive, variable and type once, before clang generates
  // its code. They see the instances of templates, and not the templates.
  virtual void visitDirective(OMPExecutableDirective &, const Place &) {}
  virtual void visitVariable(VarDecl &, const Place &) {}
  virtual void visitTag(TagDecl &, const Place &) {}
  /// Sees a class or an enumeration as soon as the parser has completed it.
  virtual void visitCompletedTag(TagDecl &) {}
  /// Sees what a `declare target` marks, possibly before that is complete.
  virtual void visitDeclareTarget(const Decl &, SourceLocation /*Directive*/) {}
  /// Runs when all is parsed, unless there was an error.
  virtual void finish() {}

  /// Gets the module as clang generated it. The AST may be gone by now.
  virtual void editModule(llvm::Module &) {}

protected:
  /// Fails the compilation. \p Why also says what to write instead.
  void refuse(SourceLocation Where, const Twine &Why) const {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    Engine.Report(Where, Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << Why.str();
  }
  /// False in the host's pass, and in the device's for the host plugin.
  bool isForSPIRV() const { return Compiler.getTarget().getTriple().isSPIRV(); }

  CompilerInstance &Compiler;
  ASTContext &Context;
  const bool OnDevice;
};

#define MEND(Class, Name)                                                      \
  std::unique_ptr<Mend> create##Class(CompilerInstance &Compiler);
#include "Mends.def"

} // namespace offload::frontend

#endif
