//===- CompileForCPU.cpp - From the neutral IR to an object file ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CPUPasses.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <bit>
#include <mutex>

using namespace llvm;
using namespace zep::compiler;

namespace zep::cpu {
namespace {

// What runs before kernels are split is kept short, as the full pipeline
// follows. It must leave private variables in registers and calls direct.
constexpr StringLiteral Inline =
    "always-inline,function(sroa,early-cse,simplifycfg),ipsccp,globaldce,"
    "cgscc(devirt<2>(inline,function-attrs,function(sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg)))";
constexpr StringLiteral Canonicalize =
    "globaldce,function(sroa,instsimplify,simplifycfg,"
    "loop-mssa(loop-rotate,licm))";
constexpr StringLiteral Unroll =
    "function(loop(loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg,mergereturn,loop-simplify)";

Expected<std::unique_ptr<TargetMachine>> createHostMachine(unsigned OptLevel) {
  static std::once_flag Once;
  std::call_once(Once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });
  Triple Host(sys::getProcessTriple());
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Host, Problem);
  if (!Found)
    return createStringError(Problem);
  // Asking the CPU is slow in a virtual machine.
  static const StringRef Name = sys::getHostCPUName();
  static const std::string Features = [] {
    SubtargetFeatures List;
    for (const auto &[Feature, Present] : sys::getHostCPUFeatures())
      List.AddFeature(Feature, Present);
    return List.getString();
  }();
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      Host, Name, Features, TargetOptions(), Reloc::PIC_, CodeModel::Small,
      OptLevel ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

/// LLVM's passes without loop strength reduction. That takes a third of their
/// time on item loops, whose addresses already suit the addressing modes.
struct CodeGenPasses final : legacy::PassManager {
  void add(Pass *P) override {
    if (P->getPassName() == "Loop Strength Reduction")
      delete P;
    else
      PassManager::add(P);
  }
};

void definePlan(Module &M, const Kernel &K) {
  auto Fields =
      std::bit_cast<std::array<uint64_t, sizeof(KernelPlan) / 8>>(K.Plan);
  Constant *Words = ConstantDataArray::get(M.getContext(), Fields);
  auto *Plan = cast<GlobalVariable>(
      M.getOrInsertGlobal(K.Info->Symbol + PlanSuffix, Words->getType()));
  Plan->setInitializer(Words);
  Plan->setConstant(true);
}

Error transform(Module &M, TargetMachine &Machine, const ProgramInfo &Info) {
  for (const KernelInfo &K : Info.Kernels)
    if (K.RequiredSubgroupSize &&
        !is_contained(SubgroupSizes, K.RequiredSubgroupSize))
      return createStringError("kernel '" + K.Name +
                               "' requires sub-groups of " +
                               Twine(K.RequiredSubgroupSize) +
                               " items; this device has 8, 16 and 32");

  prepareSynchronization(M);
  std::vector<Kernel> Kernels = createItemFunctions(M, Info);
  if (Error E = runPasses(M, &Machine, Inline))
    return E;
  inlineSynchronization(M, Kernels);
  for_each(Kernels, specialize);
  if (Error E = runPasses(M, &Machine, Canonicalize))
    return E;
  for_each(Kernels, markShortLoops);
  if (Error E = runPasses(M, &Machine, Unroll))
    return E;

  yieldInSpinLoops(M);
  chooseSchedules(M, Kernels);
  for (Kernel &K : Kernels)
    if (K.Plan.Kind != Schedule::Fibers)
      createGroupFunction(K);
  lowerForFibers(M);
  // What was inferred of one item's code is not true of a group's, or of code
  // that now yields.
  for (Function &F : M)
    if (!F.isDeclaration())
      for (Attribute::AttrKind Kind :
           {Attribute::Memory, Attribute::NoSync, Attribute::Convergent})
        F.removeFnAttr(Kind);
  std::string Problems;
  if (raw_string_ostream Stream(Problems); verifyModule(M, &Stream))
    return createStringError("the CPU back end made invalid code: " + Problems);

  if (Error E = runPasses(M, &Machine,
                          Info.Options.OptLevel ? "default<O2>"
                                                : "globaldce,function(mem2reg)",
                          keepItemOrder))
    return E;
  addGuards(M, Kernels);
  for (const Kernel &K : Kernels)
    definePlan(M, K);
  // The driver expects all that it can name to be on writable pages.
  for (const GlobalInfo &Global : Info.Globals)
    M.getNamedGlobal(Global.Symbol)->setConstant(false);
  return Error::success();
}

Error generate(const Program &P, LLVMContext &Context, std::string &Object) {
  auto Machine = createHostMachine(P.Info.Options.OptLevel);
  if (!Machine)
    return Machine.takeError();
  auto M = loadModule(P, Context, **Machine);
  if (!M)
    return M.takeError();
  if (Error E = transform(**M, **Machine, P.Info))
    return E;

  SmallVector<char, 0> Bytes;
  raw_svector_ostream Stream(Bytes);
  CodeGenPasses Passes;
  if ((*Machine)->addPassesToEmitFile(Passes, Stream, nullptr,
                                      CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot emit objects for this CPU");
  Passes.run(**M);
  Object.assign(Bytes.begin(), Bytes.end());
  return Error::success();
}

} // namespace
} // namespace zep::cpu

bool zepCompileForCPU(const Program &Program, std::string &Object,
                      std::string &Log) {
  return runGuarded(Log, [&](LLVMContext &Context) {
    return zep::cpu::generate(Program, Context, Object);
  });
}
