//===- Pipeline.cpp - The order of the link step --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lowering.h"
#include "Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Calls are dear on a GPU, and hide where a pointer points.
constexpr int InlineThreshold = 2000;

// The driver optimises again, for its device. These passes use what SPIR-V
// cannot carry, such as type-based aliasing. None copies a part of a function,
// which could lead the threads of a team to different copies of a barrier.
constexpr StringLiteral BeforeInlining =
    "globaldce,function(lower-expect,simplifycfg,sroa,early-cse),ipsccp,"
    "globalopt,deadargelim";
constexpr StringLiteral WhileInlining =
    "function-attrs,function(sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,memcpyopt,sroa,"
    "tailcallelim),"
    "function-attrs";
constexpr StringLiteral AfterInlining =
    "globaldce,ipsccp,globalopt,deadargelim,function("
    "lower-constant-intrinsics,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm<allowspeculation>),gvn,sroa,dse,adce,"
    "instcombine<no-verify-fixpoint>,simplifycfg,"
    "scalarizer<load-store>,dce),globaldce";
/// Removes what lowering left unused. Leaves the control flow alone.
constexpr StringLiteral Sweep = "function(instsimplify,dce),globaldce";

void runPasses(Module &M, StringRef Pipeline, bool Inlines = false) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  // LLVM must not turn one library call into another that the device lacks.
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  Library.disableAllFunctions();
  Functions.registerPass([&] { return TargetLibraryAnalysis(Library); });
  PassBuilder Builder;
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes, auto) {
        if (Name == "legalize-control-flow")
          Passes.addPass(LegalizeControlFlowPass());
        return Name == "legalize-control-flow";
      });
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Passes;
  if (Inlines) {
    ModuleInlinerWrapperPass Inliner(getInlineParams(InlineThreshold));
    cantFail(Builder.parsePassPipeline(Inliner.getPM(), Pipeline));
    Passes.addPass(std::move(Inliner));
  } else {
    cantFail(Builder.parsePassPipeline(Passes, Pipeline));
  }
  Passes.run(M, Modules);
}

/// Asks each operation, for a pragma can overrule -ffast-math.
bool isFastMath(Module &M) {
  SmallVector<Instruction *> Operations = collect<Instruction>(M);
  erase_if(Operations, [](Instruction *I) {
    return !isa<FPMathOperator>(I) ||
           !isa<BinaryOperator, FCmpInst, CallInst>(I);
  });
  return !Operations.empty() &&
         all_of(Operations, [](Instruction *I) { return I->isFast(); });
}

Error verify(const Module &M, StringRef When) {
  std::string Faults;
  raw_string_ostream Stream(Faults);
  if (!verifyModule(M, &Stream))
    return Error::success();
  return createStringError("the device code is not valid LLVM IR " + When +
                           ": " + Faults);
}

/// A driver without atomic additions of floats refuses the first module, and
/// the plugin goes on to the second.
Error addModules(Module &M, Compiled &Result) {
  do {
    if (Error Err = writeSPIRV(M, Result.FastMath)
                        .moveInto(Result.Modules.emplace_back()))
      return Err;
  } while (lowerFloatAtomics(M));
  return Error::success();
}

} // namespace

Expected<Compiled> compile(ArrayRef<std::string> Objects, StringRef Runtime) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  std::unique_ptr<Module> Program;
  if (Error Err = linkObjects(Context, Objects).moveInto(Program))
    return Err;
  Compiled Result{.FastMath = isFastMath(*Program)};
  shareVariables(*Program);
  if (Error Err = linkRuntime(*Program, Runtime))
    return Err;
  markVirtualCalls(*Program);
  translateTablePointers(*Program);
  Program = flattenPointers(*Program);
  Module &M = *Program;
  lowerPrintf(M);
  reportTraps(M);
  defineLibrary(M);
  addConstructorKernels(M);
  internalize(M);

  if (Error Err = checkSignatures(M))
    return Err;
  omplower::expandDirectives(M);
  makeCallsDirect(M, hasIndirectFunctions(M));
  StringMap<std::string> Referrers = findReferrers(M);
  omplower::lowerKernels(M);
  if (Error Err = verify(M, "before it is optimised"))
    return Err;

  runPasses(M, BeforeInlining);
  runPasses(M, WhileInlining, /*Inlines=*/true);
  runPasses(M, AfterInlining);
  if (Error Err = checkDefined(M, Referrers))
    return Err;
  omplower::hoistDivisions(M);
  copyByValueArguments(M);
  omplower::yieldInSpinLoops(M);
  omplower::removeRecursion(M);
  omplower::mergeBarriers(M);
  omplower::addWideKernels(M);

  lowerMemory(M);
  lowerIntrinsics(M);
  runPasses(M, "function(legalize-control-flow,instsimplify,dce)");
  if (Error Err = legalizeIntegers(M))
    return Err;
  runPasses(M, Sweep);
  if (Error Err = verify(M, "after it is lowered"))
    return Err;

  std::unique_ptr<Module> WithoutDouble = CloneModule(M);
  if (Error Err = addModules(M, Result))
    return Err;
  Result.NumComplete = Result.Modules.size();
  Result.NeedDouble = omitKernelsWithDouble(*WithoutDouble);
  if (Result.NeedDouble.empty())
    return Result;
  runPasses(*WithoutDouble, "globaldce");
  if (Error Err = addModules(*WithoutDouble, Result))
    return Err;
  return Result;
}

} // namespace offload::link
