//===- Passes.cpp - Runs LLVM's pipelines ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NeutralIR.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace zep::compiler {

Error runPasses(Module &M, TargetMachine *Target, StringRef Pipeline,
                function_ref<void(PassBuilder &)> Extend) {
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = true;
  PassBuilder Builder(Target, Tuning);
  if (Extend)
    Extend(Builder);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  if (Error E = Builder.parsePassPipeline(Passes, Pipeline))
    return E;
  Passes.run(M, Modules);
  return Error::success();
}

} // namespace zep::compiler
