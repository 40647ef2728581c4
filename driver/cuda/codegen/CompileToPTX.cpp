//===- CompileToPTX.cpp - From a program to PTX ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "CUDAPasses.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

namespace zep::cuda {
namespace {

/// What PTX 7.8, that of MinCudaVersion, can name. libcuda compiles PTX for any
/// later GPU too, and nothing that we emit is newer.
constexpr int Capabilities[] = {90, 89, 87, 86, 80, 75, 72, MinCapability};

Expected<std::unique_ptr<TargetMachine>> createTarget(int Capability) {
  static std::once_flag Once;
  std::call_once(Once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  Triple NVPTX("nvptx64-nvidia-cuda");
  std::string Message;
  const Target *Found = TargetRegistry::lookupTarget(NVPTX, Message);
  if (!Found)
    return createStringError(Message);
  int Known = *find_if(Capabilities, [&](int C) {
    return C <= std::max(Capability, MinCapability);
  });
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      NVPTX, "sm_" + std::to_string(Known), "+ptx78", TargetOptions(),
      std::nullopt, std::nullopt, CodeGenOptLevel::Aggressive));
}

/// libcuda finds variables by name, but not functions other than kernels.
void publishAddress(Module &M, const compiler::FunctionInfo &Info) {
  Function *F = M.getFunction(Info.Symbol);
  new GlobalVariable(M, F->getType(), true, GlobalValue::ExternalLinkage, F,
                     FunctionAddressPrefix + Info.Symbol, nullptr,
                     GlobalValue::NotThreadLocal, compiler::GlobalSpace);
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

/// CUDA would load such code, and refuse to launch it without saying why.
Error checkFrames(Module &M) {
  constexpr uint64_t MaxPrivateBytes = 512 << 10;
  for (Function &F : M) {
    uint64_t Bytes = 0;
    for (Instruction &I : instructions(F))
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
        Bytes += *Slot->getAllocationSize(M.getDataLayout());
    if (Bytes >= MaxPrivateBytes)
      return createStringError(F.getName() + " needs " + Twine(Bytes) +
                               " bytes of private memory; a work item on an "
                               "NVIDIA GPU has less than " +
                               Twine(MaxPrivateBytes));
  }
  return Error::success();
}

Expected<std::string> emit(Module &M, TargetMachine &Target) {
  std::string Faults;
  raw_string_ostream FaultStream(Faults);
  if (verifyModule(M, &FaultStream))
    return createStringError("the CUDA back end made invalid IR: " + Faults);

  SmallString<0> Text;
  raw_svector_ostream Stream(Text);
  legacy::PassManager Passes;
  if (Target.addPassesToEmitFile(Passes, Stream, nullptr,
                                 CodeGenFileType::AssemblyFile))
    return createStringError("this LLVM cannot emit PTX");
  Passes.run(M);
  return std::string(Text);
}

Error compile(const compiler::Program &Program, int Capability,
              LLVMContext &Context, PTXImage &Image) {
  const compiler::ProgramInfo &Info = Program.Info;
  std::unique_ptr<TargetMachine> Target;
  if (Error E = createTarget(Capability).moveInto(Target))
    return E;
  std::unique_ptr<Module> M;
  if (Error E = compiler::loadModule(Program, Context, *Target).moveInto(M))
    return E;

  for (const compiler::KernelInfo &Kernel : Info.Kernels)
    lowerKernel(*M, Kernel);
  guardIndirectCalls(*M);
  lowerPrimitives(*M);
  if (Info.Options.ExportFunctions)
    for (const compiler::FunctionInfo &Function : Info.Functions)
      publishAddress(*M, Function);
  if (Info.Options.FlushDenormals)
    for (Function &F : *M)
      if (!F.isDeclaration())
        F.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");

  // Even unoptimised builds inline, or each work-item query would be a call.
  unsigned Level = std::max(Info.Options.OptLevel, 1U);
  if (Error E = compiler::runPasses(*M, Target.get(),
                                    "default<O" + std::to_string(Level) + ">"))
    return E;

  std::vector<Entry> Entries = findEntries(*M, Info.Kernels);
  lowerLaunchState(*M, Entries);
  Image.DynamicVariableBytes = placeLocalVariables(*M, Entries);
  Image.HasDynamicStack = hasDynamicStack(*M);
  padInitializers(*M);
  lowerAtomics(*M);
  if (Error E = checkFrames(*M))
    return E;
  return emit(*M, *Target).moveInto(Image.Text);
}

} // namespace
} // namespace zep::cuda

bool zepCompileToPTX(const zep::compiler::Program &Program, int Capability,
                     zep::cuda::PTXImage &Image, std::string &Log) {
  return zep::compiler::runGuarded(Log, [&](LLVMContext &Context) {
    return zep::cuda::compile(Program, Capability, Context, Image);
  });
}
