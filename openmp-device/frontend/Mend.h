//===- Mend.h - What a mend of one of clang's faults can do -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A mend is the work-around for one fault of clang. clang compiles a file in
// two passes, for the host and then for the device, and each pass runs all
// mends. See docs/internals/front-end.md, which also says how to add one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_FRONTEND_MEND_H
#define OFFLOAD_OPENMP_DEVICE_FRONTEND_MEND_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/IR/Module.h"

namespace offload::frontend {

using namespace clang;

/// The code around a directive, a variable or a type.
struct Place {
  /// Whether one of the `Directives` is a target region.
  bool isInRegion() const {
    return llvm::any_of(Directives, [](const OMPExecutableDirective *D) {
      return isOpenMPTargetExecutionDirective(D->getDirectiveKind());
    });
  }

  /// The innermost function or lambda. Null outside of functions.
  FunctionDecl *Function = nullptr;
  /// The enclosing directives within `Function`, the outermost first.
  SmallVector<OMPExecutableDirective *, 4> Directives;
};

/// Each pass over a file creates one object of each subclass. The constructor
/// runs before anything is parsed, so it may change the target and the options.
class Mend {
public:
  explicit Mend(CompilerInstance &Compiler)
      : Compiler(Compiler), Context(Compiler.getASTContext()),
        OnDevice(Compiler.getLangOpts().OpenMPIsTargetDevice) {}
  virtual ~Mend() = default;

  /// Runs when clang's code generator exists, but has not generated anything.
  virtual void start() {}

  // The next three hooks see each directive, variable and type once, before
  // clang generates its code. They see a template's instances, not its pattern.
  virtual void visitDirective(OMPExecutableDirective &, const Place &) {}
  virtual void visitVariable(VarDecl &, const Place &) {}
  virtual void visitTag(TagDecl &, const Place &) {}
  /// Sees each `declare mapper` directive, likewise.
  virtual void visitMapper(OMPDeclareMapperDecl &) {}
  /// Sees each function with a body, once the hooks above have seen all of the
  /// top-level declaration that holds it.
  virtual void visitDefinition(FunctionDecl &) {}
  /// Sees each `typeid`, and may put another expression in its slot.
  virtual void visitTypeid(Stmt *& /*Slot*/) {}
  /// Sees a class or an enumeration as soon as the parser has completed it.
  virtual void visitCompletedTag(TagDecl &) {}
  /// Sees a local variable when the parser, or the instantiation of a template,
  /// has met its first use and captured it for that.
  virtual void visitFirstUse(VarDecl &) {}
  /// Sees each declaration that `declare target` marks, which may still be
  /// incomplete.
  virtual void visitDeclareTarget(const Decl &, SourceLocation /*Directive*/) {}
  /// Runs at the end of the file, when all templates are instantiated, unless
  /// there was an error.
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
  /// Whether this is the device's pass, and its target is SPIR-V rather than
  /// the host plugin.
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
