//===- TeamSizes.cpp - Gets a kernel the threads that it asks for ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A team cannot grow once it runs. clang tells the host only of a `num_threads`
// that stands directly in the target region, and tells the driver nothing,
// which may then give each thread too many registers for a large team.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "Lowering.h"
#include "Stages.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace omplower;

namespace {

/// clang's bound for a region without `thread_limit`. Every device has the
/// registers for so many threads.
constexpr int64_t ClangsLimit = 256;

/// Marks a kernel whose team size has no bound before the launch.
constexpr StringLiteral UnboundedAttribute = "omp-unbounded";

/// Up to this many instructions, a kernel hardly needs more registers than the
/// largest team leaves it.
constexpr unsigned SmallKernel = 300;

/// Where the counts of threads in a kernel come from, as far as that is plain.
struct ThreadRequests {
  int64_t Largest = 0;
  /// A bit for each parameter.
  uint64_t Parameters = 0;

  void add(Value *Count) {
    SmallSetVector<Value *, 8> Sources;
    Sources.insert(Count);
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      Value *V = Sources[Next];
      auto *Parameter = dyn_cast<Argument>(V);
      if (auto *Number = dyn_cast<ConstantInt>(V)) {
        Largest = std::max(Largest, Number->getSExtValue());
      } else if (Parameter && Parameter->getArgNo() < 64 &&
                 V->getType()->isIntegerTy()) {
        Parameters |= 1ULL << Parameter->getArgNo();
      } else if (isa<TruncInst, SExtInst, ZExtInst, PHINode, SelectInst>(V)) {
        Sources.insert_range(
            drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)));
      } else if (auto *Variable = dyn_cast_if_present<AllocaInst>(
                     getLoadStorePointerOperand(V))) {
        for (User *U : Variable->users())
          if (isa<StoreInst>(U) && U->getOperand(1) == Variable)
            Sources.insert(U->getOperand(0));
      }
    }
  }
};

} // namespace

bool omplower::announceTeamSize(Function &Kernel, Configuration &Config,
                                ArrayRef<CallInst *> Regions) {
  ThreadRequests Wanted;
  for (CallInst *Region : Regions)
    Wanted.add(Region->getArgOperand(NumThreadsParam));
  for (CallInst *Setter : callsIn(Kernel, "omp_set_num_threads"))
    Wanted.add(Setter->getArgOperand(0));
  Wanted.Largest = std::min<int64_t>(Wanted.Largest, INT32_MAX);
  if (Wanted.Largest > Config.get(Configuration::MinThreads))
    Config.set(Configuration::MinThreads, Wanted.Largest);

  // A `thread_limit` that happens to be clang's own reaches the host anyway.
  bool HasLimit = Config.get(Configuration::MaxThreads) != ClangsLimit;
  if (!HasLimit && Wanted.Parameters) {
    Constant *Mask = ConstantInt::get(Type::getInt64Ty(Kernel.getContext()),
                                      Wanted.Parameters);
    new GlobalVariable(*Kernel.getParent(), Mask->getType(), true,
                       GlobalValue::ExternalLinkage, Mask,
                       Kernel.getName() + ompabi::ThreadParametersSuffix);
    Config.set(Configuration::MaxThreads, 0);
  } else if (!HasLimit) {
    Config.set(Configuration::MaxThreads,
               std::max(ClangsLimit, Wanted.Largest));
  }

  int64_t Most = Config.get(Configuration::MaxThreads);
  if (Most < 1 && !Regions.empty())
    Kernel.addFnAttr(UnboundedAttribute);
  else if (Most > 0 && Most != ClangsLimit)
    Kernel.addFnAttr(MaxThreadsAttribute, std::to_string(std::min<int64_t>(
                                              Most, ompabi::MaxTeamSize)));
  return HasLimit;
}

void omplower::addWideKernels(Module &M) {
  for (Function *Kernel : to_vector(make_pointer_range(M))) {
    if (!Kernel->hasFnAttribute(UnboundedAttribute))
      continue;
    Function *Wide = Kernel;
    if (Kernel->getInstructionCount() > SmallKernel) {
      ValueToValueMapTy Map;
      Wide = CloneFunction(Kernel, Map);
      Wide->setName(Kernel->getName() + ompabi::WideKernelSuffix);
    }
    Wide->addFnAttr(MaxThreadsAttribute, std::to_string(ompabi::MaxTeamSize));
  }
}
