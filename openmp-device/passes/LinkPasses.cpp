//===- LinkPasses.cpp - The named passes of the link step -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LinkPasses.h"
#include "LegalizePasses.h"
#include "OpenMPPasses.h"
#include "ProgramPasses.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Inliner.h"

using namespace llvm;

namespace offload::link {
namespace {

/// LLVM's inliner, with a threshold that its `inline` pass cannot be given.
PreservedAnalyses inlineAndSimplify(Module &M,
                                    ModuleAnalysisManager &Analyses) {
  // Calls are slow on a GPU, and hide which kind of memory a pointer points to.
  constexpr int Threshold = 2000;
  ModuleInlinerWrapperPass Inliner(getInlineParams(Threshold));
  cantFail(PassBuilder().parsePassPipeline(
      Inliner.getPM(),
      "function-attrs,function(sroa,early-cse<memssa>,"
      "instcombine<no-verify-fixpoint>,simplifycfg,memcpyopt,sroa,"
      "tailcallelim),function-attrs"));
  return Inliner.run(M, Analyses);
}

constexpr passes::PassInfo Table[] = {
#include "Passes.def"
};

} // namespace

constexpr passes::PassLibrary LinkPasses{"The link step of OpenMP", Table};

} // namespace offload::link
