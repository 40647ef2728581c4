//===- LambdaRegions.cpp - Target regions in lambdas ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang knows a region by its file, its line and the function around all the
// lambdas that hold it. It crashes if there is no such function. For a generic
// lambda, the device's pass takes the region from the template instead of its
// instances, and crashes too. This mend moves each instance's region to a file
// of its own, `<file>#<hash>`, and hands those regions to the device's pass.
//
//===----------------------------------------------------------------------===//

#include "ClangInternals.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace offload::frontend {
namespace {

class LambdaRegions final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!At.Function || !isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    auto *Outer =
        dyn_cast_if_present<FunctionDecl>(At.Function->getNonClosureContext());
    if (!Outer)
      return refuse(D.getBeginLoc(),
                    "clang cannot compile a target region in a lambda outside "
                    "of functions; move the region into a function");
    for (DeclContext *Scope = At.Function; cast<Decl>(Scope) != Outer;
         Scope = Scope->getParent())
      if (isGenericLambdaCallOperatorSpecialization(Scope)) {
        moveToOwnFile(D, *At.Function);
        Instances.emplace_back(&D, Outer);
        return;
      }
  }

  /// Wraps each region in a function with the name of the original. clang takes
  /// the regions from each function that it is given, even an unused one.
  void finish() override {
    if (!OnDevice)
      return;
    for (auto [Region, Outer] : Instances) {
      auto *Holder = FunctionDecl::Create(
          Context, Context.getTranslationUnitDecl(), {}, {},
          &Context.Idents.get("holder"),
          Context.getFunctionType(Context.VoidTy, {}, {}), nullptr, SC_Static);
      Holder->addAttr(
          AsmLabelAttr::CreateImplicit(Context, mangle(Compiler, *Outer)));
      Holder->setBody(Region);
      generate(Compiler, *Holder);
    }
  }

private:
  /// Keeps the directive's line and column, which the runtime's messages show.
  void moveToOwnFile(OMPExecutableDirective &D, const FunctionDecl &Instance) {
    SourceManager &Manager = Context.getSourceManager();
    PresumedLoc At = Manager.getPresumedLoc(D.getBeginLoc());
    std::string Text =
        std::string(At.getLine() - 1, '\n') + std::string(At.getColumn(), ' ');
    FileID File = Manager.createFileID(llvm::MemoryBuffer::getMemBufferCopy(
        Text,
        llvm::sys::path::filename(At.getFilename()) + "#" +
            llvm::utohexstr(llvm::xxh3_64bits(mangle(Compiler, Instance)))));
    D.setLocStart(Manager.getComposedLoc(File, Text.size() - 1));
  }

  /// Each region, with the function after which clang names its kernel.
  SmallVector<std::pair<OMPExecutableDirective *, FunctionDecl *>> Instances;
};

} // namespace

std::unique_ptr<Mend> createLambdaRegions(CompilerInstance &Compiler) {
  return std::make_unique<LambdaRegions>(Compiler);
}

} // namespace offload::frontend
