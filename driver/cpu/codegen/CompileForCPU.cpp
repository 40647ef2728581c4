//===- CompileForCPU.cpp - From the neutral IR to an object file ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileForCPU.h"

#include "CPUPasses.h"
#include "Modules.h"
#include "NeutralPasses.h"
#include "PassRunner.h"

#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Scalar.h"

using namespace llvm;

namespace zep::cpu {
namespace {

constexpr offload::passes::PassInfo CPUTable[] = {
#include "Passes.def"
};

void extendOptimizer(PassBuilder &Builder) {
  Builder.registerVectorizerStartEPCallback(
      [&Builder](FunctionPassManager &Passes, OptimizationLevel) {
        cantFail(Builder.parsePassPipeline(
            Passes, "cpu-keep-access-order,cpu-offer-vector-math"));
      });
}

/// Returns a machine that is kept for this thread's later builds. Setting one
/// up takes a tenth of the time of a small build.
Expected<TargetMachine &> getHostMachine(StringRef Processor,
                                         StringRef Features, bool Optimize) {
  thread_local StringMap<std::unique_ptr<TargetMachine>> Machines;
  std::unique_ptr<TargetMachine> &Machine =
      Machines[(Processor + " " + Features + (Optimize ? " O2" : " O0")).str()];
  if (Machine)
    return *Machine;

  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  Triple Host(sys::getProcessTriple());
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Host, Problem);
  if (!Found)
    return createStringError(Twine(Problem));
  Machine.reset(Found->createTargetMachine(
      Host, Processor, Features, TargetOptions(), Reloc::PIC_, CodeModel::Small,
      Optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  return *Machine;
}

/// Whether \p M has a block so long that LLVM's instruction schedulers, which
/// take quadratic time, would dominate the build.
bool hasHugeBlock(const Module &M) {
  constexpr size_t MaxScheduled = 1000;
  return any_of(M, [](const Function &F) {
    return any_of(
        F, [](const BasicBlock &Block) { return Block.size() > MaxScheduled; });
  });
}

/// LLVM's back end without loop strength reduction. That pass takes a third of
/// the back end's time on item loops, whose addresses already suit the
/// addressing modes.
class BackEndPasses final : public legacy::PassManager {
public:
  explicit BackEndPasses(bool Schedules) {
    Unwanted.push_back(
        std::unique_ptr<Pass>(createLoopStrengthReducePass())->getPassID());
    if (!Schedules)
      Unwanted.append(
          {&MachineSchedulerID, &PostRASchedulerID, &PostMachineSchedulerID});
  }

  void add(Pass *P) override {
    if (is_contained(Unwanted, P->getPassID()))
      delete P;
    else
      PassManager::add(P);
  }

private:
  SmallVector<AnalysisID, 4> Unwanted;
};

} // namespace

const offload::passes::PassLibrary CPUPasses{"The CPU code generator", CPUTable,
                                             extendOptimizer};

Expected<std::string> compileForCPU(const compiler::Program &Source,
                                    StringRef Processor, StringRef Features,
                                    LLVMContext &Context) {
  const compiler::BuildOptions &Options = Source.Info.Options;
  auto Machine = getHostMachine(Processor, Features, Options.OptLevel > 0);
  if (!Machine)
    return Machine.takeError();
  auto M = compiler::loadModule(Source, Context, *Machine);
  if (!M)
    return M.takeError();

  std::string Pipeline = Options.ExportFunctions ? "export-functions," : "";
  Pipeline += Options.OptLevel ? "cpu-codegen" : "cpu-codegen-unoptimized";
  offload::passes::PassRunner Runner(
      "cpu", {&compiler::NeutralPasses, &CPUPasses}, &*Machine);
  if (Error E = Runner.run(**M, Pipeline))
    return E;

  SmallString<0> Object;
  raw_svector_ostream Stream(Object);
  BackEndPasses Passes(/*Schedules=*/!hasHugeBlock(**M));
  if (Machine->addPassesToEmitFile(Passes, Stream, nullptr,
                                   CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot emit objects for this CPU");
  Passes.run(**M);
  return std::string(Object);
}

} // namespace zep::cpu
