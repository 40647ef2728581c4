//===- TeamSizes.cpp - Gets a kernel the threads that it asks for ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A team cannot grow once it runs. clang tells the host only of a `num_threads`
// that stands directly in the target region, and tells the driver nothing,
// which may then give each thread too many registers for a large team.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceABI.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"
#include "Uses.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

/// clang's bound on the threads of a region without `thread_limit`. Every
/// device has enough registers for a team of this size.
constexpr int64_t ClangsLimit = 256;

/// Marks a kernel whose team size has no bound before the launch.
constexpr StringLiteral UnboundedAttribute = "omp-unbounded";

/// A kernel of at most this many instructions hardly needs more registers than
/// the largest team leaves it, and so needs no second variant.
constexpr unsigned SmallKernel = 300;

/// Traces thread counts back to constants and to parameters of the kernel.
/// Other sources are ignored.
struct ThreadRequests {
  int64_t Largest = 0;
  /// A bit for each parameter of the kernel that is a thread count.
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

/// The value of a local variable that is written only once, or else null.
Value *getOnlyValue(AllocaInst &Variable) {
  StoreInst *Only = nullptr;
  bool MayChange = anyUse(&Variable, [&](Use &U) {
    auto *Store = dyn_cast<StoreInst>(U.getUser());
    if (Only || !Store || U != &Variable ||
        U.getOperandNo() != StoreInst::getPointerOperandIndex())
      return !onlyReads(U);
    Only = Store;
    return false;
  });
  return Only && !MayChange ? Only->getValueOperand() : nullptr;
}

/// The constant or the parameter of the kernel that surely has the same low 32
/// bits as \p Count, or else null.
Value *findOrigin(Value *Count) {
  SmallPtrSet<Value *, 8> Seen;
  while (Count && Seen.insert(Count).second &&
         Count->getType()->isIntegerTy() &&
         Count->getType()->getIntegerBitWidth() >= 32) {
    if (auto *Parameter = dyn_cast<Argument>(Count))
      return Parameter->getArgNo() < 64 ? Parameter : nullptr;
    if (auto *Number = dyn_cast<ConstantInt>(Count))
      return ConstantInt::get(Count->getContext(),
                              Number->getValue().trunc(32));
    if (isa<TruncInst, SExtInst, ZExtInst>(Count))
      Count = cast<User>(Count)->getOperand(0);
    else if (auto *Variable = dyn_cast_if_present<AllocaInst>(
                 getLoadStorePointerOperand(Count)))
      Count = getOnlyValue(*Variable);
    else
      break;
  }
  return nullptr;
}

/// The origin of the `num_threads` that all of \p Regions have, or else null.
Value *findCommonCount(ArrayRef<CallInst *> Regions) {
  auto Origins = map_to_vector(Regions, [](CallInst *Region) {
    return findOrigin(Region->getArgOperand(NumThreadsParam));
  });
  return !Origins.empty() && all_equal(Origins) ? Origins.front() : nullptr;
}

/// Tells the host, in the kernel's environment, and the driver, in an
/// attribute, how many threads the kernel's regions ask for. Unless the kernel
/// \p CountsThreads, it gets no threads that would always be idle. Its regions
/// then have the whole team, and can use the hardware's barrier.
void sizeTeam(TargetKernel Target, bool CountsThreads) {
  Function &Kernel = Target.getFunction();
  SmallVector<CallInst *> Regions = Target.getRegions();
  ThreadRequests Wanted;
  for (CallInst *Region : Regions)
    Wanted.add(Region->getArgOperand(NumThreadsParam));
  for (CallInst *Setter : callsIn(Kernel, "omp_set_num_threads"))
    Wanted.add(Setter->getArgOperand(0));
  Wanted.Largest = std::min<int64_t>(Wanted.Largest, INT32_MAX);
  if (Wanted.Largest > Target.get(TargetKernel::MinThreads))
    Target.set(TargetKernel::MinThreads, Wanted.Largest);

  // A `thread_limit` that equals clang's default is missed here. That does no
  // harm, as the host also gets the clause's value with each launch.
  bool HasLimit = Target.get(TargetKernel::MaxThreads) != ClangsLimit;
  if (HasLimit)
    Kernel.addFnAttr(ThreadLimitAttribute);
  else if (Wanted.Parameters)
    Target.set(TargetKernel::MaxThreads, 0);
  else
    Target.set(TargetKernel::MaxThreads, std::max(ClangsLimit, Wanted.Largest));

  uint64_t Parameters = HasLimit ? 0 : Wanted.Parameters;
  Value *Common = CountsThreads ? nullptr : findCommonCount(Regions);
  if (auto *Parameter = dyn_cast_if_present<Argument>(Common)) {
    Parameters = 1ULL << Parameter->getArgNo();
    Target.add(ompabi::NoIdleThreads);
  } else if (Common) {
    int64_t Count = cast<ConstantInt>(Common)->getSExtValue();
    int64_t Limit = Target.get(TargetKernel::MaxThreads);
    if (Count > 0 && (Limit < 1 || Count < Limit))
      Target.set(TargetKernel::MaxThreads, Count);
  }
  if (Parameters) {
    Constant *Mask =
        ConstantInt::get(Type::getInt64Ty(Kernel.getContext()), Parameters);
    new GlobalVariable(*Kernel.getParent(), Mask->getType(), true,
                       GlobalValue::ExternalLinkage, Mask,
                       Kernel.getName() + ompabi::ThreadParametersSuffix);
  }

  int64_t Most = Target.get(TargetKernel::MaxThreads);
  if (Most < 1 && !Regions.empty())
    Kernel.addFnAttr(UnboundedAttribute);
  else if (Most > 0 && Most != ClangsLimit)
    Kernel.addFnAttr(MaxThreadsAttribute, std::to_string(std::min<int64_t>(
                                              Most, ompabi::MaxTeamSize)));
}

} // namespace

void sizeTeams(Module &M) {
  FunctionSet CountingThreads =
      callersOf(M, {"omp_get_max_threads", "omp_get_thread_limit"});
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    bool CountsThreads = CountingThreads.contains(&Kernel.getFunction());
    sizeTeam(Kernel, CountsThreads);
    // Further threads would be idle, and the program cannot tell they are
    // missing.
    if (Kernel.getRegions().empty() && !CountsThreads)
      Kernel.set(TargetKernel::MaxThreads, 1);
  }
}

/// Makes each kernel whose team size is known only at the launch fit for the
/// largest teams. A large kernel gets a copy for that, and keeps its registers.
void addWideKernels(Module &M) {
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

} // namespace offload::link
