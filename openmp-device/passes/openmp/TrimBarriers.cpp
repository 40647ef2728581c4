//===- TrimBarriers.cpp - Removes and weakens barriers --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A barrier matters only for *conflicts*: pairs of accesses to the same memory,
// one before it and one after it, by different threads, of which at least one
// writes. A barrier that the lowering has added goes if other barriers separate
// all its conflicts. Any barrier stops fencing global memory if other barriers
// fence all its conflicts there.
//
// The program's own barriers always stay, because programs that call them in
// divergent code count on their number.
//
//===----------------------------------------------------------------------===//

#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offload::link {
namespace {

/// A set of kinds of memory. Bit 0 stands for all global memory, and each other
/// bit for variables in group memory.
using Places = uint64_t;
constexpr Places GlobalMemory = 1, AllMemory = ~Places(0);

struct Accesses {
  Places Read = 0, Written = 0;
  /// The accesses that only thread 0 makes.
  Places MainRead = 0, MainWritten = 0;
  /// Some read of global memory may still be under way at the next barrier.
  bool HasOpenRead = false;

  void add(const Accesses &More) {
    Read |= More.Read;
    Written |= More.Written;
    MainRead |= More.MainRead;
    MainWritten |= More.MainWritten;
    HasOpenRead |= More.HasOpenRead;
  }
  Places anyWritten() const { return Written | MainWritten; }
  Places anyAccessed() const { return Read | MainRead | anyWritten(); }

  bool conflictWith(const Accesses &Later) const {
    return (Written & Later.anyAccessed()) || (Read & Later.anyWritten()) ||
           (MainWritten & (Later.Read | Later.Written)) ||
           (MainRead & Later.Written);
  }
  /// A barrier implies a flush, which also orders one thread's accesses as
  /// other teams see them. So here it does not matter which thread makes an
  /// access.
  bool needGlobalFenceBefore(const Accesses &Later) const {
    return (anyWritten() & Later.anyAccessed() & GlobalMemory) ||
           (HasOpenRead && (Later.anyWritten() & GlobalMemory));
  }
};

enum { ExecutionScopeArg, SemanticsArg = 2 };
constexpr uint32_t GlobalFence = spv::MemorySemanticsCrossWorkgroupMemoryMask;

/// The memory semantics of \p I if it is a barrier of the work group; else 0.
uint32_t getBarrierSemantics(const Instruction &I) {
  using namespace PatternMatch;
  uint64_t Semantics = 0;
  if (isCallTo(&I, BarrierName) && match(I.getOperand(ExecutionScopeArg),
                                         m_SpecificInt(spv::ScopeWorkgroup)))
    std::ignore = match(I.getOperand(SemanticsArg), m_ConstantInt(Semantics));
  return Semantics & spv::MemorySemanticsWorkgroupMemoryMask ? Semantics : 0;
}

/// Whether only work items with the x coordinate 0 find \p Condition to be
/// \p Outcome.
bool selectsFirstItem(Value *Condition, bool Outcome) {
  using namespace PatternMatch;
  Value *Left, *Right, *Id;
  if (Outcome ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
              : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right))))
    return selectsFirstItem(Left, Outcome) || selectsFirstItem(Right, Outcome);
  if (!match(Condition,
             m_SpecificICmp(Outcome ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE,
                            m_Value(Id), m_Zero())))
    return false;
  if (Id->getType()->isIntegerTy(32))
    std::ignore = match(Id, m_Trunc(m_Value(Id)));
  else
    std::ignore = match(Id, m_And(m_Value(Id), m_SpecificInt(UINT32_MAX)));
  return isCallTo(Id, "__spirv_BuiltInLocalInvocationId") &&
         match(cast<CallInst>(Id)->getArgOperand(0), m_Zero());
}

class BarrierTrimmer {
public:
  explicit BarrierTrimmer(Function &Kernel);

  void removeNeedless();
  void skipInLastIterations();
  void dropGlobalFences();
  void dropGroupFences();

private:
  Places placesOf(const Value *Pointer);
  Accesses describe(Instruction &I);
  bool endsInGroupMemory(LoadInst &Load);
  Accesses gather(Instruction &From, bool Backward, uint32_t Fence) const;

  Function &Kernel;
  /// In reverse post-order.
  SmallVector<Instruction *> Barriers;
  DenseMap<const Instruction *, Accesses> Effects;
  DenseMap<const Value *, unsigned> GroupVariables;
};

BarrierTrimmer::BarrierTrimmer(Function &Kernel) : Kernel(Kernel) {
  // Only a bare kernel, which has no environment, has groups along y or z.
  bool IsLinear = Kernel.getParent()->getNamedGlobal(
      (Kernel.getName() + ompabi::KernelEnvironmentSuffix).str());
  DominatorTree Dominators(Kernel);
  SmallPtrSet<const BasicBlock *, 16> MainOnly;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Kernel)) {
    BasicBlock *From = Block->getSinglePredecessor();
    auto *Branch = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    DomTreeNode *Above = Dominators[Block]->getIDom();
    if ((Above && MainOnly.contains(Above->getBlock())) ||
        (IsLinear && Branch && Branch->isConditional() &&
         selectsFirstItem(Branch->getCondition(),
                          Branch->getSuccessor(0) == Block)))
      MainOnly.insert(Block);

    for (Instruction &I : *Block) {
      if (getBarrierSemantics(I)) {
        Barriers.push_back(&I);
      } else if (I.mayReadOrWriteMemory()) {
        Accesses &Own = Effects[&I] = describe(I);
        Own.HasOpenRead =
            (Own.Read & GlobalMemory) &&
            !(isa<LoadInst>(I) && endsInGroupMemory(cast<LoadInst>(I)));
        if (MainOnly.contains(Block)) {
          std::swap(Own.Read, Own.MainRead);
          std::swap(Own.Written, Own.MainWritten);
        }
      }
    }
  }
}

Places BarrierTrimmer::placesOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  Places Result = 0;
  for (const Value *Object : Objects) {
    // No thread can access another's stack.
    if (isa<AllocaInst, UndefValue>(Object))
      continue;
    if (!isa<Argument, GlobalVariable>(Object))
      return AllMemory;
    if (Object->getType()->getPointerAddressSpace() != LocalSpace) {
      Result |= GlobalMemory;
      continue;
    }
    unsigned Number =
        GroupVariables.try_emplace(Object, GroupVariables.size()).first->second;
    Result |= Places(2) << Number % 63;
  }
  return Result;
}

Accesses BarrierTrimmer::describe(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I) && !I.isAtomic()) {
    Places Where = placesOf(getLoadStorePointerOperand(&I));
    // A volatile read may be how a thread learns of another team's writes.
    return {Where, isa<StoreInst>(I) || I.isVolatile() ? Where : 0};
  }
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
      Update && Update->getOrdering() == AtomicOrdering::Monotonic)
    return {0, placesOf(Update->getPointerOperand())};
  auto *Call = dyn_cast<CallInst>(&I);
  Function *Callee = calleeOf(&I);
  if (!Callee)
    return {AllMemory, AllMemory};

  // The runtime's report of a failure needs no order.
  if (Call->onlyAccessesInaccessibleMemory() ||
      (isRuntimeCode(I) && Callee->doesNotReturn()) ||
      getInstructionName(*Callee).starts_with("Group") ||
      (Callee->getName() == BarrierName &&
       PatternMatch::match(I.getOperand(SemanticsArg), PatternMatch::m_Zero())))
    return {};
  if (!Call->onlyAccessesArgMemory())
    return {AllMemory, Call->onlyReadsMemory() ? 0 : AllMemory};
  Accesses Result;
  for (auto [Number, Argument] : enumerate(Call->args()))
    if (Argument->getType()->isPointerTy())
      (Call->onlyReadsMemory(Number) ? Result.Read : Result.Written) |=
          placesOf(Argument);
  return Result;
}

/// Whether the value of \p Load is stored to group memory before any barrier.
/// A fence of group memory then waits for the load too.
bool BarrierTrimmer::endsInGroupMemory(LoadInst &Load) {
  constexpr unsigned MaxDistance = 64;
  Value *Carried = &Load;
  Instruction *I = &Load;
  for (unsigned Distance = 0; Distance < MaxDistance; ++Distance) {
    if (!I->isTerminator()) {
      I = I->getNextNode();
    } else if (BasicBlock *Next = I->getParent()->getSingleSuccessor()) {
      for (PHINode &Phi : Next->phis())
        if (Phi.getIncomingValueForBlock(I->getParent()) == Carried)
          Carried = &Phi;
      I = &Next->front();
    } else {
      return false;
    }
    if (isa<CallInst>(I) && I->mayWriteToMemory())
      return false;
    if (auto *Store = dyn_cast<StoreInst>(I);
        Store && Store->getValueOperand() == Carried) {
      Places Where = placesOf(Store->getPointerOperand());
      return Where && !(Where & GlobalMemory);
    }
  }
  return false;
}

/// The accesses on all paths that begin after \p From, or end before it, up to
/// the nearest other barriers that have the semantics \p Fence.
Accesses BarrierTrimmer::gather(Instruction &From, bool Backward,
                                uint32_t Fence) const {
  Accesses Result;
  SmallPtrSet<BasicBlock *, 16> Seen;
  SmallVector<Instruction *> Work{&From};
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    BasicBlock *Block = I->getParent();
    for (; I && (I == &From || !(getBarrierSemantics(*I) & Fence));
         I = Backward ? I->getPrevNode() : I->getNextNode())
      Result.add(Effects.lookup(I));
    if (I)
      continue;
    for (BasicBlock *Next : Backward ? to_vector<4>(predecessors(Block))
                                     : to_vector<4>(successors(Block)))
      if (Seen.insert(Next).second)
        Work.push_back(Backward ? &Next->back() : &Next->front());
  }
  return Result;
}

constexpr uint32_t AnyFence = ~0U;

void BarrierTrimmer::removeNeedless() {
  erase_if(Barriers, [&](Instruction *Barrier) {
    if (!Barrier->hasMetadata(OptionalMetadata) ||
        gather(*Barrier, /*Backward=*/true, AnyFence)
            .conflictWith(gather(*Barrier, /*Backward=*/false, AnyFence)))
      return false;
    Barrier->eraseFromParent();
    return true;
  });
}

/// Moves a barrier that ends a loop's body onto the back edge, if it only
/// separates one iteration from the next. All threads take that edge or none
/// does, because those that take it come back to the barrier and the others
/// never do.
void BarrierTrimmer::skipInLastIterations() {
  DominatorTree Dominators(Kernel);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops) {
    BasicBlock *Latch = L->getLoopLatch(), *Exit = L->getExitBlock();
    if (!Latch || !Exit || L->getExitingBlock() != Latch ||
        !isa<BranchInst>(Latch->getTerminator()))
      continue;
    auto Last = find_if(reverse(*Latch), [](Instruction &I) {
      return I.mayReadOrWriteMemory();
    });
    if (Last == Latch->rend() || !Last->hasMetadata(OptionalMetadata) ||
        gather(Exit->front(), /*Backward=*/false, /*Fence=*/0).anyAccessed())
      continue;
    Last->moveBefore(
        SplitEdge(Latch, L->getHeader())->getTerminator()->getIterator());
  }
}

void BarrierTrimmer::dropGlobalFences() {
  for (Instruction *Barrier : Barriers) {
    if (gather(*Barrier, /*Backward=*/true, GlobalFence)
            .needGlobalFenceBefore(
                gather(*Barrier, /*Backward=*/false, GlobalFence)))
      continue;
    Barrier->setOperand(
        SemanticsArg,
        ConstantInt::get(Barrier->getOperand(SemanticsArg)->getType(),
                         getBarrierSemantics(*Barrier) & ~GlobalFence));
  }
}

/// In a kernel without group memory, a barrier need only fence global memory.
/// This comes last, as getBarrierSemantics no longer knows such a barrier.
void BarrierTrimmer::dropGroupFences() {
  if (any_of(make_second_range(Effects), [](const Accesses &Each) {
        return Each.anyAccessed() & ~GlobalMemory;
      }))
    return;
  for (Instruction *Barrier : Barriers)
    if (uint32_t Semantics = getBarrierSemantics(*Barrier);
        Semantics & GlobalFence)
      Barrier->setOperand(
          SemanticsArg,
          ConstantInt::get(Barrier->getOperand(SemanticsArg)->getType(),
                           Semantics &
                               ~spv::MemorySemanticsWorkgroupMemoryMask));
}

} // namespace

void trimBarriers(Module &M) {
  FunctionSet Merged = findKernelsToMerge(M);
  for (Function *Kernel : callersOf(M, {BarrierName})) {
    if (!isKernel(*Kernel))
      continue;
    BarrierTrimmer Trimmer(*Kernel);
    Trimmer.removeNeedless();
    // One barrier will stand for all, and must be as strong as any.
    if (Merged.contains(Kernel))
      continue;
    Trimmer.skipInLastIterations();
    Trimmer.dropGlobalFences();
    Trimmer.dropGroupFences();
  }
}

} // namespace offload::link
