//===- Locals.cpp - Decides where local variables live --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No thread can read another's stack. clang allocates with __kmpc_alloc_shared
// most variables whose address is taken, of which few are shared, and misses
// some that are. So all start on the stack, and we look at how they are used.
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace omplower;

namespace {

/// How much group memory the variables of one kernel may take. More would leave
/// room for few teams at a time.
constexpr uint64_t GroupMemoryBudget = 8 << 10;

SmallVector<AllocaInst *> variablesOf(Function &F) {
  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      if (Variable->isStaticAlloca())
        Variables.push_back(Variable);
  return Variables;
}

uint64_t sizeOf(const AllocaInst &Variable) {
  return *Variable.getAllocationSize(Variable.getDataLayout());
}

void markShared(AllocaInst &Variable) {
  Variable.setMetadata(SharedMetadata, MDNode::get(Variable.getContext(), {}));
}

void replaceVariable(AllocaInst *Variable, Value *Address) {
  for (User *U : make_early_inc_range(Variable->users()))
    if (isa<LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
  Variable->replaceAllUsesWith(Address);
  Variable->eraseFromParent();
}

/// Whether \p Matches holds for a use of \p Pointer or of one computed from it,
/// here or in a callee.
bool anyUse(Value *Pointer, function_ref<bool(Use &)> Matches) {
  SmallSetVector<Value *, 16> Pointers;
  Pointers.insert(Pointer);
  for (size_t I = 0; I < Pointers.size(); ++I)
    for (Use &U : Pointers[I]->uses()) {
      Function *Callee = calleeOf(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(
              U.getUser()))
        Pointers.insert(U.getUser());
      else if (Callee && !Callee->isDeclaration() &&
               U.getOperandNo() < Callee->arg_size())
        Pointers.insert(Callee->getArg(U.getOperandNo()));
      else if (Matches(U))
        return true;
    }
  return false;
}

/// The object to which \p U's value is stored, if it is.
Value *storedTo(Use &U) {
  auto *Store = dyn_cast<StoreInst>(U.getUser());
  return Store && U.getOperandNo() != StoreInst::getPointerOperandIndex()
             ? getUnderlyingObject(Store->getPointerOperand())
             : nullptr;
}

/// Whether the address of \p Variable is put where other threads may look. A
/// callee that stores it through a parameter is taken for a constructor.
bool isPublished(AllocaInst *Variable) {
  return anyUse(Variable, [&](Use &U) {
    Value *Object = storedTo(U);
    if (auto *Parameter = dyn_cast_if_present<Argument>(Object))
      return Parameter->getParent() == Variable->getFunction();
    if (auto *Other = dyn_cast_if_present<AllocaInst>(Object))
      return Other->hasMetadata(SharedMetadata);
    return Object != nullptr;
  });
}

bool onlyReads(const Use &U) {
  if (auto *Copy = dyn_cast<MemTransferInst>(U.getUser()))
    return &U == &Copy->getRawSourceUse();
  return isa<LoadInst, ICmpInst, LifetimeIntrinsic>(U.getUser());
}

/// Whether \p Variable is on the list of a reduction across teams, which is
/// right with a copy for each thread.
bool isReduced(AllocaInst *Variable) {
  return anyUse(Variable, [](Use &U) {
    auto *List = dyn_cast_if_present<AllocaInst>(storedTo(U));
    return List && any_of(List->users(), [](User *Of) {
             return calleeOf(Of) && calleeOf(Of)->getName().starts_with(
                                        "__kmpc_nvptx_teams_reduce");
           });
  });
}

} // namespace

void omplower::promoteLocals(Function &F) {
  SmallVector<AllocaInst *> Variables = variablesOf(F);
  erase_if(Variables, [](AllocaInst *V) { return !isAllocaPromotable(V); });
  if (Variables.empty())
    return;
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
}

void omplower::stackSharedLocals(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      promoteLocals(F);

  // Another thread can only use a variable if its owner waits meanwhile.
  FunctionSet Waiting =
      callersOf(M, {"__kmpc_barrier", "__omp_rt_cancellable_barrier",
                    "__kmpc_flush", "__kmpc_critical", YieldName});
  for (Function &F : M)
    if (any_of(instructions(F), [](Instruction &I) {
          return isAcquire(I) && !isRuntimeCode(I);
        }))
      Waiting.insert(&F);
  Waiting = withCallers(std::move(Waiting));
  SmallVector<AllocaInst *> Candidates;
  for (CallInst *Call : callsOf(M, "__kmpc_alloc_shared")) {
    auto *Size = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    if (!Size)
      continue;
    IRBuilder<> B(Call);
    AllocaInst *Variable = reserve(B, Size->getZExtValue());
    // clang does not tell the type's alignment, which divides its size.
    Variable->setAlignment(commonAlignment(Align(64), Size->getZExtValue()));
    Variable->setAlignment(
        std::max(Variable->getAlign(), Call->getRetAlign().valueOrOne()));
    if (Call->hasMetadata(SharedMetadata))
      markShared(*Variable);
    for (User *U : make_early_inc_range(Call->users()))
      if (isCallTo(U, "__kmpc_free_shared"))
        cast<Instruction>(U)->eraseFromParent();
    Call->replaceAllUsesWith(Variable);
    Call->eraseFromParent();
    if (Waiting.contains(Variable->getFunction()))
      Candidates.push_back(Variable);
  }
  for (AllocaInst *Variable : Candidates)
    if (isPublished(Variable))
      markShared(*Variable);
}

bool omplower::regionsWriteLocals(Function &Kernel) {
  for (Instruction &I : instructions(Kernel)) {
    if (!isRegionCall(&I))
      continue;
    for (auto [Parameter, Argument] :
         zip(calleeOf(&I)->args(), cast<CallInst>(I).args())) {
      auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Argument));
      if (Variable && !isReduced(Variable) &&
          anyUse(&Parameter, [](Use &U) { return !onlyReads(U); }))
        return true;
    }
  }
  return false;
}

void omplower::shareTeamLocals(Function &Kernel) {
  SmallVector<AllocaInst *> Variables = variablesOf(Kernel);
  erase_if(Variables, [](AllocaInst *Variable) {
    return !PointerMayBeCaptured(Variable, /*ReturnCaptures=*/true);
  });
  sort(Variables,
       [](AllocaInst *A, AllocaInst *B) { return sizeOf(*A) < sizeOf(*B); });

  uint64_t Used = 0;
  for (AllocaInst *Variable : Variables) {
    Used += sizeOf(*Variable);
    if (Used > GroupMemoryBudget) {
      markShared(*Variable);
      continue;
    }
    Type *Bytes = ArrayType::get(Type::getInt8Ty(Kernel.getContext()),
                                 std::max<uint64_t>(sizeOf(*Variable), 1));
    auto *Global = new GlobalVariable(
        *Kernel.getParent(), Bytes, false, GlobalValue::InternalLinkage,
        UndefValue::get(Bytes), "team." + Variable->getName(), nullptr,
        GlobalValue::NotThreadLocal, LocalSpace);
    Global->setAlignment(Variable->getAlign());
    replaceVariable(
        Variable, ConstantExpr::getAddrSpaceCast(Global, Variable->getType()));
  }
}

void omplower::heapSharedLocals(Function &F) {
  for (AllocaInst *Variable : variablesOf(F)) {
    if (!Variable->hasMetadata(SharedMetadata))
      continue;
    IRBuilder<> B(Variable);
    Value *Size = B.getInt64(sizeOf(*Variable));
    Value *Memory = callHook(B, "push_local",
                             {Size, B.getInt64(Variable->getAlign().value())});
    replaceVariable(Variable, Memory);
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator())) {
        B.SetInsertPoint(Block.getTerminator());
        callHook(B, "pop_local", {Memory, Size});
      }
  }
  // An alloca behind a call would leave the entry block when that is inlined.
  for (AllocaInst *Variable : variablesOf(F))
    Variable->moveBefore(F.getEntryBlock().begin());
}
