//===- CompileToPTX.cpp - From the neutral IR to PTX ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CompileToPTX.h"

#include "CUDAPasses.h"
#include "Modules.h"
#include "NeutralPasses.h"
#include "PassRunner.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace zep::cuda {
namespace {

constexpr offload::passes::PassInfo CUDATable[] = {
#include "Passes.def"
};

/// The compute capabilities that PTX 7.8, the version of MinCudaVersion, can
/// name. libcuda also compiles such PTX for any later GPU.
constexpr int Capabilities[] = {90, 89, 87, 86, 80, 75, 72, MinCapability};

Expected<std::unique_ptr<TargetMachine>> createTarget(int Capability) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  Triple NVPTX("nvptx64-nvidia-cuda");
  std::string Message;
  const Target *Found = TargetRegistry::lookupTarget(NVPTX, Message);
  if (!Found)
    return createStringError(Twine(Message));
  int Known = *find_if(Capabilities, [&](int C) {
    return C <= std::max(Capability, MinCapability);
  });
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      NVPTX, "sm_" + std::to_string(Known), "+ptx78", TargetOptions(),
      std::nullopt, std::nullopt, CodeGenOptLevel::Aggressive));
}

std::string makePipeline(const compiler::BuildOptions &Options) {
  std::string Pipeline = Options.ExportFunctions ? "export-functions," : "";
  Pipeline += "cuda-lower,";
  if (Options.FlushDenormals)
    Pipeline += "cuda-flush-denormals,";
  // Even an unoptimised build inlines, or each work-item query would be a call.
  return Pipeline + "default<O" +
         std::to_string(std::max(Options.OptLevel, 1U)) + ">,cuda-finish";
}

bool hasDynamicStack(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isIndirectCall())
        return true;
      if (auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && !Slot->isStaticAlloca())
        return true;
    }
  CallGraph Graph(M);
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      return true;
  return false;
}

void extendOptimizer(PassBuilder &Builder) {
  Builder.registerVectorizerStartEPCallback(
      [&Builder](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O1)
          cantFail(Builder.parsePassPipeline(Passes, "cuda-choose-unrolling"));
      });
}

} // namespace

const offload::passes::PassLibrary CUDAPasses{"The CUDA code generator",
                                              CUDATable, extendOptimizer};

Expected<PTXImage> compileToPTX(const compiler::Program &Source, int Capability,
                                LLVMContext &Context) {
  std::unique_ptr<TargetMachine> Target;
  if (Error E = createTarget(Capability).moveInto(Target))
    return E;
  std::unique_ptr<Module> M;
  if (Error E = compiler::loadModule(Source, Context, *Target).moveInto(M))
    return E;
  offload::passes::PassRunner Runner(
      "cuda", {&compiler::NeutralPasses, &CUDAPasses}, Target.get());
  if (Error E = Runner.run(*M, makePipeline(Source.Info.Options)))
    return E;

  PTXImage Image{.HasDynamicStack = hasDynamicStack(*M)};
  for (const compiler::KernelInfo &Info : Source.Info.Kernels) {
    Function *Kernel = M->getFunction(Info.Symbol);
    assert(Kernel && isPTXEntry(*Kernel) && "each kernel became an entry");
    Image.DynamicVariableBytes.push_back(
        Kernel->getFnAttributeAsParsedInteger(DynamicBytesAttribute));
  }

  SmallString<0> Text;
  raw_svector_ostream Stream(Text);
  legacy::PassManager Passes;
  if (Target->addPassesToEmitFile(Passes, Stream, nullptr,
                                  CodeGenFileType::AssemblyFile))
    return createStringError("this LLVM cannot emit PTX");
  Passes.run(*M);
  Image.Text = Text.str();
  return Image;
}

} // namespace zep::cuda
