//===- LambdaRegions.cpp - Target regions in lambdas ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang names the kernel of a region in a lambda after the function around the
// lambda, and crashes if there is none. For a generic lambda, the device's pass
// takes the region from the template instead of its instances, and crashes too.
//
//===----------------------------------------------------------------------===//

#include "Mend.h"

#include "clang/AST/ASTLambda.h"

namespace offload::frontend {
namespace {

class LambdaRegions final : public Mend {
public:
  using Mend::Mend;

  void visitDirective(OMPExecutableDirective &D, const Place &At) override {
    if (!At.Function || !isOpenMPTargetExecutionDirective(D.getDirectiveKind()))
      return;
    const Decl *Outer = At.Function->getNonClosureContext();
    if (!Outer)
      return refuse(D.getBeginLoc(),
                    "clang cannot compile a target region in a lambda outside "
                    "of functions; move the region into a function");
    for (DeclContext *Scope = At.Function; cast<Decl>(Scope) != Outer;
         Scope = Scope->getParent())
      if (isGenericLambdaCallOperatorSpecialization(Scope))
        return refuse(D.getBeginLoc(),
                      "clang cannot compile a target region in a generic "
                      "lambda; move the region into a function template");
  }
};

} // namespace

std::unique_ptr<Mend> createLambdaRegions(CompilerInstance &Compiler) {
  return std::make_unique<LambdaRegions>(Compiler);
}

} // namespace offload::frontend
