//===- TargetKernel.cpp - A kernel and what passes know of it -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TargetKernel.h"
#include "DeviceRuntime.h"
#include "Regions.h"
#include "SPIRVForms.h"

#include "llvm/IR/ConstantFold.h"

using namespace llvm;

namespace offload::link {
namespace {

constexpr std::pair<omphooks::Trait, StringLiteral> TraitAttributes[] = {
    {omphooks::Generic, "omp-generic"},
    {omphooks::PartialTeams, "omp-partial-teams"},
    {omphooks::Gated, "omp-gated"},
    {omphooks::SetsControls, "omp-sets-controls"},
    {omphooks::Reduces, "omp-reduces"},
    {omphooks::Cancels, "omp-cancels"},
    {omphooks::GuessedThreads, "omp-guessed-threads"},
    {omphooks::Guarded, "omp-guarded"},
    {omphooks::SerialOnCPU, "omp-serial-on-cpu"},
};

} // namespace

uint32_t getTraits(const Function &Kernel) {
  uint32_t Traits = 0;
  for (auto [Bit, Name] : TraitAttributes)
    if (Kernel.hasFnAttribute(Name))
      Traits |= Bit;
  return Traits;
}

FunctionSet findKernelsToMerge(Module &M) {
  FunctionSet Yielding = callersOf(M, {YieldName}), Kernels;
  for (Function &F : make_filter_range(M, isKernel))
    if (Yielding.contains(&F) || F.hasFnAttribute(MergeAttribute))
      Kernels.insert(&F);
  return Kernels;
}

Constant *addGroupVariable(Module &M, Type *T, const Twine &Name,
                           Align Alignment) {
  auto *Variable = new GlobalVariable(M, T, false, GlobalValue::InternalLinkage,
                                      UndefValue::get(T), Name, nullptr,
                                      GlobalValue::NotThreadLocal, LocalSpace);
  Variable->addAttribute(RuntimeMark);
  Variable->setAlignment(
      std::max(Alignment, M.getDataLayout().getABITypeAlign(T)));
  return ConstantExpr::getAddrSpaceCast(Variable,
                                        PointerType::getUnqual(M.getContext()));
}

std::vector<TargetKernel> TargetKernel::findAll(Module &M) {
  std::vector<TargetKernel> Kernels;
  for (CallInst *Start : callsOf(M, "__kmpc_target_init"))
    if (isKernel(*Start->getFunction()))
      Kernels.push_back(
          {Start->getFunction(),
           cast<GlobalVariable>(Start->getArgOperand(0)->stripPointerCasts())});
  return Kernels;
}

SmallVector<CallInst *> TargetKernel::getRegions() const {
  SmallVector<CallInst *> Regions;
  for (Instruction &I : instructions(*Kernel))
    if (isRegionCall(&I))
      Regions.push_back(cast<CallInst>(&I));
  return Regions;
}

int64_t TargetKernel::get(Field Which) const {
  Constant *Fields = Environment->getInitializer()->getAggregateElement(0U);
  return cast<ConstantInt>(Fields->getAggregateElement(Which))->getSExtValue();
}

void TargetKernel::set(Field Which, int32_t Value) const {
  assert(Which != Mode &&
         "the mode is not of 32 bits, and stays as clang set it");
  Environment->setInitializer(ConstantFoldInsertValueInstruction(
      Environment->getInitializer(),
      ConstantInt::get(Type::getInt32Ty(Kernel->getContext()), Value),
      {0, Which}));
}

void TargetKernel::add(omphooks::Trait New) const {
  const auto *Row =
      find_if(TraitAttributes, [&](auto &R) { return R.first == New; });
  assert(Row != std::end(TraitAttributes) && "the trait has no attribute");
  Kernel->addFnAttr(Row->second);
}

} // namespace offload::link
