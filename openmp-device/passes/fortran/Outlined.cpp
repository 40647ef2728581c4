//===- Outlined.cpp - Gives flang's regions clang's form ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang outlines each construct, and passes it a struct of the values that it
// captures. The link step follows a variable only through arguments, and looks
// for loops and reductions in the places where clang puts them.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Runs LLVM's `sroa` on \p F alone. The link step matches the helpers of
/// reductions as they were written.
void splitVariables(Function &F) {
  FunctionAnalysisManager Analyses;
  Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  Analyses.registerPass([] { return DominatorTreeAnalysis(); });
  Analyses.registerPass([] { return AssumptionAnalysis(); });
  Analyses.registerPass([] { return TargetIRAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
}

/// A call of __kmpc_parallel_60.
class Fork {
public:
  explicit Fork(CallInst *Call) : Call(Call) {}

  Function &getRegion() const {
    return *cast<Function>(Call->getArgOperand(RegionArg));
  }
  /// The region's parameters for the captured values.
  auto getParameters() const { return drop_begin(getRegion().args(), 2); }
  SmallVector<Value *> getCaptures() const;
  /// Gives the region a parameter for each of the pointers \p Captures.
  /// \p Adapt must end the uses of the old parameters.
  void setCaptures(ArrayRef<Value *> Captures,
                   function_ref<void(Function &Old)> Adapt);

  CallInst *Call;

private:
  enum { RegionArg = 5, ListArg = 7, CountArg };

  SmallVector<StoreInst *> getListStores() const;
};

SmallVector<Fork> findForks(Module &M) {
  return to_vector(map_range(callsOf(M, "__kmpc_parallel_60"),
                             [](CallInst *Call) { return Fork(Call); }));
}

SmallVector<StoreInst *> Fork::getListStores() const {
  SmallVector<StoreInst *> Stores;
  for (Instruction &I : *Call->getParent())
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) ==
                     Call->getArgOperand(ListArg))
      Stores.push_back(Store);
  return Stores;
}

SmallVector<Value *> Fork::getCaptures() const {
  SmallVector<Value *> Captures;
  for (StoreInst *Store : getListStores())
    Captures.push_back(Store->getValueOperand());
  assert(Captures.size() + 2 == getRegion().arg_size() &&
         "the list is filled in order, just before the call");
  return Captures;
}

void Fork::setCaptures(ArrayRef<Value *> Captures,
                       function_ref<void(Function &Old)> Adapt) {
  Function &Old = getRegion();
  IRBuilder<> B(Call);
  Function *New = Function::Create(
      FunctionType::get(B.getVoidTy(),
                        SmallVector<Type *>(2 + Captures.size(), B.getPtrTy()),
                        false),
      Old.getLinkage(), "", Old.getParent());
  New->takeName(&Old);
  New->addFnAttrs(
      AttrBuilder(B.getContext(), Old.getAttributes().getFnAttrs()));
  New->splice(New->end(), &Old);
  for (unsigned I : {0, 1})
    Old.getArg(I)->replaceAllUsesWith(New->getArg(I));

  for (StoreInst *Store : getListStores()) {
    Value *Address = Store->getPointerOperand();
    Store->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(Address);
  }
  B.SetInsertPoint(&Call->getFunction()->getEntryBlock().front());
  Value *List = B.CreateAlloca(ArrayType::get(B.getPtrTy(), Captures.size()));
  B.SetInsertPoint(Call);
  for (auto [I, Capture] : enumerate(Captures))
    B.CreateStore(Capture, B.CreateConstGEP1_64(B.getPtrTy(), List, I));
  Call->setArgOperand(RegionArg, New);
  Call->setArgOperand(ListArg, List);
  Call->setArgOperand(CountArg, B.getInt64(Captures.size()));
  Adapt(Old);
  Old.eraseFromParent();
}

bool callsEntry(const Instruction &I, StringRef Prefix) {
  return calleeOf(&I) && calleeOf(&I)->getName().starts_with(Prefix);
}

/// The end of a parallel region, from its reduction across teams on.
class ReductionTail {
public:
  explicit ReductionTail(CallInst &Reduce)
      : Start(Reduce.getParent()), Blocks(from_range, depth_first(Start)),
        Dominators(*Reduce.getFunction()) {}

  /// Whether the tail is nothing but a reduction of variables that start with a
  /// constant. If so, finds those.
  bool analyze();
  void moveBehind(Fork Parallel);

private:
  bool contains(const User *U) const {
    return Blocks.contains(cast<Instruction>(U)->getParent());
  }
  bool addVariable(AllocaInst &Variable);

  BasicBlock *Start;
  SmallSetVector<BasicBlock *, 8> Blocks;
  DominatorTree Dominators;
  /// The variables that the tail uses. Those that the rest of the region uses
  /// too have the store that initialises them.
  MapVector<AllocaInst *, StoreInst *> Variables;
};

bool ReductionTail::addVariable(AllocaInst &Variable) {
  auto [Entry, IsNew] = Variables.try_emplace(&Variable, nullptr);
  if (!IsNew || all_of(Variable.users(), [&](User *U) { return contains(U); }))
    return Variable.isStaticAlloca();
  for (User *U : Variable.users())
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && isa<Constant>(Store->getValueOperand()) &&
        all_of(Variable.users(), [&](User *Other) {
          return Other == Store ||
                 isInstructionTriviallyDead(cast<Instruction>(Other)) ||
                 Dominators.dominates(Store, cast<Instruction>(Other));
        }))
      Entry->second = Store;
  return Entry->second && Variable.isStaticAlloca();
}

bool ReductionTail::analyze() {
  for (BasicBlock *Block : Blocks) {
    if (!Dominators.dominates(Start, Block) || isa<PHINode>(Start->front()))
      return false;
    for (Instruction &I : *Block) {
      if (isa<CallInst>(I) && !isa<IntrinsicInst>(I) &&
          !callsEntry(I, "__kmpc_"))
        return false;
      for (Value *Operand : I.operand_values())
        if (auto *From = dyn_cast<Instruction>(Operand);
            From && !contains(From) &&
            !(isa<AllocaInst>(From) && addVariable(*cast<AllocaInst>(From))))
          return false;
    }
  }
  return true;
}

void ReductionTail::moveBehind(Fork Parallel) {
  Function &Region = Parallel.getRegion();
  Function &Caller = *Parallel.Call->getFunction();
  SmallVector<Value *> Captures = Parallel.getCaptures();
  for (auto [Parameter, Capture] : zip(Parallel.getParameters(), Captures))
    Parameter.replaceUsesWithIf(Capture,
                                [&](Use &U) { return contains(U.getUser()); });

  BasicBlock *Return = BasicBlock::Create(Region.getContext(), "", &Region);
  IRBuilder<>(Return).CreateRetVoid();
  Start->replaceAllUsesWith(Return);
  BasicBlock *Before = Parallel.Call->getParent();
  BasicBlock *After = Before->splitBasicBlock(Parallel.Call->getNextNode());
  Before->getTerminator()->setSuccessor(0, Start);
  for (BasicBlock *Block : Blocks) {
    Caller.splice(After->getIterator(), &Region, Block->getIterator());
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (isa<ReturnInst>(I))
        IRBuilder<>(&I).CreateBr(After);
      if (isa<ReturnInst>(I) || isCallTo(&I, "__kmpc_barrier"))
        I.eraseFromParent();
    }
  }

  size_t NumOld = Captures.size();
  for (auto [Variable, Initializer] : Variables) {
    Variable->moveBefore(Caller.getEntryBlock().begin());
    if (!Initializer)
      continue;
    Initializer->moveBefore(Parallel.Call->getIterator());
    Captures.push_back(Variable);
  }
  Parallel.setCaptures(Captures, [&](Function &Old) {
    for (auto [I, Parameter] : enumerate(Parallel.getParameters()))
      (I < NumOld ? Old.getArg(2 + I) : Captures[I])
          ->replaceUsesWithIf(&Parameter, [&](Use &U) {
            return cast<Instruction>(U.getUser())->getFunction() != &Caller;
          });
  });
}

/// Whether the threads meet again after \p Barrier before any of them can tell.
/// They do at the end of the region, and in a reduction, after which flang has
/// another barrier.
bool isNeedless(CallInst &Barrier) {
  SmallPtrSet<BasicBlock *, 8> Seen;
  for (Instruction *I = Barrier.getNextNode();;) {
    if (isa<ReturnInst>(I) || callsEntry(*I, "__kmpc_nvptx_parallel_reduce"))
      return true;
    if (I->isTerminator()) {
      BasicBlock *Next = I->getParent()->getSingleSuccessor();
      if (!Next || !Seen.insert(Next).second)
        return false;
      I = &Next->front();
      continue;
    }
    // A reduction first lists the addresses of its variables.
    auto *Store = dyn_cast<StoreInst>(I);
    bool FillsList =
        Store && isa<AllocaInst>(Store->getValueOperand()) &&
        isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
    if (I->mayReadOrWriteMemory() && !FillsList &&
        !isCallTo(I, "__kmpc_global_thread_num"))
      return false;
    I = I->getNextNode();
  }
}

/// Whether a thread that runs \p F may order its accesses with another's. Loops
/// with a static schedule do not, and reductions only when the region ends.
bool maySynchronize(Function &F, SmallPtrSetImpl<Function *> &Seen) {
  StringRef Name = F.getName();
  if (F.isDeclaration())
    return !F.isIntrinsic() && !F.doesNotAccessMemory() &&
           !Name.starts_with("omp_get_") &&
           !Regex("^__kmpc_((for|distribute)_static_|nvptx_|reduction_|"
                  "get_hardware_|global_thread_num)")
                .match(Name);
  return Seen.insert(&F).second && any_of(instructions(F), [&](Instruction &I) {
           if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
             return !I.use_empty() ||
                    Update->getOrdering() != AtomicOrdering::Monotonic;
           return I.isAtomic() || I.isVolatile() ||
                  (isa<CallInst>(I) &&
                   (!calleeOf(&I) || maySynchronize(*calleeOf(&I), Seen)));
         });
}

/// Whether \p U is the address of a plain load or store.
bool isPlainAccess(const Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  return !I->isAtomic() && !I->isVolatile() &&
         (isa<LoadInst>(I) ||
          (isa<StoreInst>(I) &&
           U.getOperandNo() == StoreInst::getPointerOperandIndex()));
}

/// Whether nothing can read what \p Parallel has left in \p Variable.
bool diesInRegion(AllocaInst &Variable, Fork Parallel) {
  Instruction *After = Parallel.Call->getNextNode();
  // The one other use is the store to the region's list.
  return count_if(Variable.uses(), std::not_fn(isPlainAccess)) == 1 &&
         none_of(Variable.users(), [&](User *U) {
           return isPotentiallyReachable(After, cast<Instruction>(U));
         });
}

} // namespace

/// Gives each thread its own copy of a shared scalar that the region assigns,
/// if only a data race could pass a value to another thread. Programs often
/// leave their temporaries out of `private`, and work with other compilers, as
/// they do in C. Sharing the variable would make them slow and wrong.
void privatizeTemporaries(Module &M) {
  constexpr uint64_t LargestScalar = 16;
  for (Fork Parallel : findForks(M)) {
    Function &Region = Parallel.getRegion();
    if (SmallPtrSet<Function *, 8> Seen; maySynchronize(Region, Seen))
      continue;
    SmallVector<Value *> Captures = Parallel.getCaptures();
    for (auto [Parameter, Capture] : zip(Parallel.getParameters(), Captures)) {
      auto *Shared = dyn_cast<AllocaInst>(Capture);
      if (!Shared || !Shared->isStaticAlloca() ||
          none_of(Parameter.users(), IsaPred<StoreInst>) ||
          !all_of(Parameter.uses(), isPlainAccess) ||
          !diesInRegion(*Shared, Parallel))
        continue;
      uint64_t Size = *Shared->getAllocationSize(M.getDataLayout());
      if (Size > LargestScalar)
        continue;
      IRBuilder<> B(&Region.getEntryBlock().front());
      Instruction *Own = B.Insert(Shared->clone());
      Parameter.replaceAllUsesWith(Own);
      B.CreateMemCpy(Own, Shared->getAlign(), &Parameter, Shared->getAlign(),
                     Size);
    }
    splitVariables(Region);
  }
}

/// Also moves each variable of a fixed size to its function's entry block, as
/// flang puts some at the start of their construct.
void inlineConstructs(Module &M) {
  for (AllocaInst *Variable : collect<AllocaInst>(M))
    if (isa<ConstantInt>(Variable->getArraySize()) &&
        !Variable->isStaticAlloca())
      Variable->moveBefore(Variable->getFunction()->getEntryBlock().begin());

  SmallSetVector<Function *, 8> Callers;
  for (Function &F : make_early_inc_range(M)) {
    if (!F.hasLocalLinkage() || !F.getName().contains("..omp_par") ||
        !F.hasOneUse() || calleeOf(F.user_back()) != &F)
      continue;
    auto *Call = cast<CallInst>(F.user_back());
    Callers.insert(Call->getFunction());
    InlineFunctionInfo Info;
    if (InlineFunction(*Call, Info, false, nullptr, /*InsertLifetime=*/false)
            .isSuccess()) {
      Callers.remove(&F);
      F.eraseFromParent();
    }
  }
  for (Function *Caller : Callers)
    splitVariables(*Caller);
}

void unpackCaptures(Module &M) {
  for (Fork Parallel : findForks(M)) {
    SmallVector<Value *> Packed = Parallel.getCaptures();
    auto *Struct =
        Packed.size() == 1 ? dyn_cast<AllocaInst>(Packed[0]) : nullptr;
    auto *Layout =
        Struct ? dyn_cast<StructType>(Struct->getAllocatedType()) : nullptr;
    if (!Layout || !all_of(Layout->elements(), IsaPred<PointerType>))
      continue;

    // Each side keeps a struct of its own, which splitVariables removes.
    IRBuilder<> B(Parallel.Call);
    SmallVector<Value *> Captures;
    for (auto [I, Member] : enumerate(Layout->elements()))
      Captures.push_back(
          B.CreateLoad(Member, B.CreateStructGEP(Layout, Struct, I)));
    Parallel.setCaptures(Captures, [&](Function &Old) {
      B.SetInsertPoint(&Parallel.getRegion().getEntryBlock().front());
      Value *Copy = B.CreateAlloca(Layout);
      for (auto [I, Parameter] : enumerate(Parallel.getParameters()))
        B.CreateStore(&Parameter, B.CreateStructGEP(Layout, Copy, I));
      Old.getArg(2)->replaceAllUsesWith(Copy);
    });
    splitVariables(*Parallel.Call->getFunction());
    splitVariables(Parallel.getRegion());
  }
}

/// In a combined construct, flang has the parallel region hold the team's copy
/// of a reduction's variable, and reduce it across teams. clang does both
/// around the region. Other reductions stay where they are, and are only
/// slower.
void hoistTeamsReductions(Module &M) {
  for (Fork Parallel : findForks(M)) {
    SmallVector<CallInst *> Reductions =
        callsIn(Parallel.getRegion(), "__kmpc_nvptx_teams_reduce");
    if (Reductions.size() != 1)
      continue;
    if (ReductionTail Tail(*Reductions[0]); Tail.analyze())
      Tail.moveBehind(Parallel);
  }
}

/// The link step never removes a barrier that it takes for the program's own.
void dropLastBarriers(Module &M) {
  for (Fork Parallel : findForks(M)) {
    SmallVector<CallInst *> Barriers =
        callsIn(Parallel.getRegion(), "__kmpc_barrier");
    for (CallInst *Barrier : reverse(Barriers))
      if (Barrier->use_empty() && isNeedless(*Barrier))
        Barrier->eraseFromParent();
  }
}

} // namespace offload::link
