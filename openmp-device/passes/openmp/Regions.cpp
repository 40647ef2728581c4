//===- Directives.cpp - Makes the runtime's callbacks direct --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Lowering.h"
#include "RuntimeHooks.h"
#include "Stages.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace omplower;

CallInst *omplower::callHook(IRBuilderBase &B, StringRef Name,
                             ArrayRef<Value *> Arguments) {
  Module &M = *B.GetInsertBlock()->getModule();
  Function *Hook = M.getFunction(("__omp_rt_" + Name).str());
  if (!Hook)
    reportFatalUsageError("the device runtime lacks __omp_rt_" + Name +
                          "; it does not belong to this link step");
  CallInst *Call = B.CreateCall(Hook, Arguments);
  Call->setCallingConv(Hook->getCallingConv());
  return Call;
}

AllocaInst *omplower::reserve(IRBuilderBase &B, uint64_t Size) {
  return new AllocaInst(ArrayType::get(B.getInt8Ty(), Size), 0, nullptr,
                        Align(16), "",
                        B.GetInsertBlock()->getParent()->begin()->begin());
}

void omplower::callOutlined(IRBuilderBase &B, Function &Region,
                            ArrayRef<Value *> Captured) {
  Function *Outlined = outlinedOf(Region);
  // The first two parameters point to thread numbers that nothing looks at.
  AllocaInst *Zero = reserve(B, 4);
  B.CreateStore(B.getInt32(0), Zero);
  SmallVector<Value *> Arguments(2, Zero);
  append_range(Arguments, Captured);
  B.CreateCall(Outlined, Arguments)->setCallingConv(Outlined->getCallingConv());
}

void omplower::removeUnusedFunctions(Module &M,
                                     function_ref<bool(Function &)> Keep) {
  SmallSetVector<Constant *, 32> Needed;
  for (GlobalValue &Global : M.global_values())
    if (auto *F = dyn_cast<Function>(&Global);
        !Global.hasLocalLinkage() || (F && Keep(*F)))
      Needed.insert(&Global);
  auto AddOperands = [&](User &Of) {
    for (Value *Operand : Of.operands())
      if (auto *C = dyn_cast_if_present<Constant>(Operand);
          C && !isa<ConstantData>(C))
        Needed.insert(C);
  };
  for (size_t I = 0; I < Needed.size(); ++I) {
    AddOperands(*Needed[I]);
    if (auto *F = dyn_cast<Function>(Needed[I]))
      for (Instruction &Each : instructions(*F))
        AddOperands(Each);
  }

  SmallVector<GlobalValue *> Unused;
  for (GlobalValue &Global : M.global_values())
    if (!Needed.contains(&Global))
      Unused.push_back(&Global);
  for (GlobalValue *Global : Unused) {
    if (auto *F = dyn_cast<Function>(Global))
      F->dropAllReferences();
    else
      Global->dropAllReferences();
  }
  for (GlobalValue *Global : Unused) {
    Global->removeDeadConstantUsers();
    Global->eraseFromParent();
  }
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty() && !Keep(F))
      F.eraseFromParent();
}

namespace {

void inlineCall(CallInst *Call) {
  InlineFunctionInfo Info;
  InlineFunction(*Call, Info);
}

Function *functionArgument(CallInst *Call, unsigned Index) {
  return cast<Function>(Call->getArgOperand(Index)->stripPointerCasts());
}

/// The stores ahead of \p Call in its block that fill the array \p List.
SmallDenseMap<int64_t, Value *> listedBefore(CallInst *Call, Value *List) {
  const DataLayout &Layout = Call->getDataLayout();
  SmallDenseMap<int64_t, Value *> Entries;
  List = List->stripPointerCasts();
  for (Instruction *I = Call; I; I = I->getPrevNode()) {
    auto *Store = dyn_cast<StoreInst>(I);
    APInt Offset(64, 0);
    if (Store && Store->getPointerOperand()->stripAndAccumulateConstantOffsets(
                     Layout, Offset, true) == List)
      Entries.try_emplace(Offset.getSExtValue() / 8, Store->getValueOperand());
  }
  return Entries;
}

Function *regionFor(Function &Outlined) {
  Module &M = *Outlined.getParent();
  std::string Name = (Outlined.getName() + ".region").str();
  if (Function *Known = M.getFunction(Name))
    return Known;

  IRBuilder<> B(M.getContext());
  SmallVector<Type *> Parameters(FirstCaptured, B.getInt32Ty());
  append_range(Parameters, Outlined.getFunctionType()->params().drop_front(2));
  Function *Region =
      Function::Create(FunctionType::get(B.getVoidTy(), Parameters, false),
                       GlobalValue::InternalLinkage, Name, M);
  Region->addFnAttr(RegionAttribute, Outlined.getName());
  Region->addFnAttr(Attribute::AlwaysInline);
  Region->addFnAttr(Attribute::NoUnwind);
  Region->setConvergent();

  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Region));
  B.SetInsertPoint(B.CreateRetVoid());
  Value *Saved = reserve(B, omphooks::RegionSize);
  callHook(B, "enter_alone", Saved);
  callOutlined(B, *Region,
               to_vector_of<Value *>(make_pointer_range(
                   drop_begin(Region->args(), FirstCaptured))));
  callHook(B, "leave_alone", Saved);
  return Region;
}

void expandParallel(CallInst *Call) {
  enum { If = 2, NumThreads, Outlined = 5, List = 7, Strict = 9 };
  Function *Region = regionFor(*functionArgument(Call, Outlined));
  IRBuilder<> B(Call);
  SmallVector<Value *> Arguments{Call->getArgOperand(If),
                                 Call->getArgOperand(NumThreads),
                                 Call->getArgOperand(Strict)};
  Value *Captured = Call->getArgOperand(List);
  auto Entries = listedBefore(Call, Captured);
  for (auto [I, Parameter] : enumerate(
           Region->getFunctionType()->params().drop_front(FirstCaptured))) {
    Value *Entry = Entries.lookup(I);
    if (!Entry)
      Entry = B.CreateLoad(B.getPtrTy(),
                           B.CreateConstGEP1_64(B.getPtrTy(), Captured, I));
    if (auto *Cast = dyn_cast<IntToPtrInst>(Entry);
        Cast && Cast->getSrcTy() == Parameter)
      Entry = Cast->getOperand(0);
    Arguments.push_back(B.CreateBitOrPointerCast(Entry, Parameter));
  }
  B.CreateCall(Region, Arguments);
  Call->eraseFromParent();

  // Left in place, the list would seem to publish the addresses in it.
  auto *Array = dyn_cast<AllocaInst>(Captured->stripPointerCasts());
  if (!Array || Entries.size() != Arguments.size() - FirstCaptured)
    return;
  for (Instruction &I : make_early_inc_range(*B.GetInsertBlock()))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      if (getUnderlyingObject(Store->getPointerOperand()) == Array)
        Store->eraseFromParent();
}

/// A task's entry passes its body a function that finds the private variables.
void inlineTaskBody(Function &Entry) {
  for (Instruction &I : instructions(Entry))
    if (calleeOf(&I) && any_of(cast<CallInst>(I).args(), [](Value *Argument) {
          return isa<Function>(Argument->stripPointerCasts());
        })) {
      inlineCall(cast<CallInst>(&I));
      return promoteLocals(Entry);
    }
}

/// A task runs before its creator goes on, so it can live on the stack.
/// Returns its entry.
Function *expandTask(CallInst *Allocation) {
  enum { Flags = 2, TaskSize, SharedSize, EntryPoint };
  auto SizeAt = [&](unsigned Index) {
    return alignTo(
        cast<ConstantInt>(Allocation->getArgOperand(Index))->getZExtValue(), 8);
  };
  IRBuilder<> B(Allocation);
  auto Reserve = [&](uint64_t Size) {
    AllocaInst *Memory = reserve(B, omphooks::TaskHeaderSize + Size);
    Memory->setAlignment(Align(omphooks::TaskHeaderSize));
    return Memory;
  };
  Value *Size = B.getInt64(SizeAt(TaskSize));
  Function *Entry = functionArgument(Allocation, EntryPoint);
  CallInst *Task = callHook(B, "new_task",
                            {Reserve(SizeAt(TaskSize) + SizeAt(SharedSize)),
                             Allocation->getArgOperand(Flags), Size});
  Allocation->replaceAllUsesWith(Task);
  Allocation->eraseFromParent();

  for (User *U : to_vector(Task->users())) {
    auto *Call = dyn_cast<CallInst>(U);
    if (!Call)
      continue;
    B.SetInsertPoint(Call);
    CallInst *Hook;
    bool HasStrict = isCallTo(Call, "__kmpc_taskloop_5");
    if (isCallTo(Call, "__kmpc_omp_task") ||
        isCallTo(Call, "__kmpc_omp_task_with_deps")) {
      Hook = callHook(B, "run_task", {Task, Entry});
    } else if (isCallTo(Call, "__kmpc_omp_task_complete_if0")) {
      Hook = callHook(B, "finish_task", {Task, Entry});
    } else if (HasStrict || isCallTo(Call, "__kmpc_taskloop")) {
      enum { Lower = 4, Upper, Clause = 8, ClauseValue, Strict };
      Hook = callHook(
          B, "run_taskloop",
          {Task, Entry, Reserve(cast<ConstantInt>(Size)->getZExtValue()), Size,
           Call->getArgOperand(Lower), Call->getArgOperand(Upper),
           Call->getArgOperand(Clause), Call->getArgOperand(ClauseValue),
           HasStrict ? Call->getArgOperand(Strict) : B.getInt32(0),
           Call->getArgOperand(Call->arg_size() - 1)});
    } else {
      continue;
    }
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
    Call->eraseFromParent();
    inlineCall(Hook);
  }
  return Entry;
}

/// Other threads copy from the list, and from the variables in it.
void shareCopyprivate(CallInst *Call) {
  Value *List = Call->getArgOperand(3);
  SmallVector<Value *> Shared{List};
  append_range(Shared, make_second_range(listedBefore(Call, List)));
  for (Value *Pointer : Shared)
    if (auto *Variable = dyn_cast<Instruction>(getUnderlyingObject(Pointer)))
      Variable->setMetadata(SharedMetadata,
                            MDNode::get(Call->getContext(), {}));
}

/// clang's shuffle function moves a value in pieces of 8, 4, 2 and 1 bytes. It
/// stores 4 bytes for the last two, and takes each piece to be aligned.
void mendShuffles(Module &M) {
  for (StringRef Name : {"__kmpc_shuffle_int32", "__kmpc_shuffle_int64"})
    for (CallInst *Shuffle : callsOf(M, Name)) {
      Value *Piece = Shuffle->getArgOperand(0);
      if (auto *Widened = dyn_cast<SExtInst>(Piece))
        Piece = Widened->getOperand(0);
      auto *Load = dyn_cast<LoadInst>(Piece);
      auto *Store = Shuffle->hasOneUse()
                        ? dyn_cast<StoreInst>(Shuffle->user_back())
                        : nullptr;
      if (!Load || !Store)
        continue;
      Store->setOperand(
          0, IRBuilder<>(Store).CreateTrunc(Shuffle, Load->getType()));
      // The pieces go to a variable of the value's type.
      SmallVector<const Value *> Copies;
      getUnderlyingObjects(Store->getPointerOperand(), Copies, nullptr, 0);
      const auto *Copy = dyn_cast<AllocaInst>(Copies.front());
      Align Known =
          Copy ? M.getDataLayout().getABITypeAlign(Copy->getAllocatedType())
               : Align();
      Load->setAlignment(std::min(Load->getAlign(), Known));
      Store->setAlignment(Load->getAlign());
    }
}

/// clang's helpers for reductions copy a struct as if it had its preferred
/// alignment, which is 8 even for three bytes. CUDA traps on that.
void mendReductionCopies(Function &Helper) {
  const DataLayout &Layout = Helper.getDataLayout();
  // A value's type shows only in the helper's variables and records.
  SmallDenseMap<uint64_t, Align> BySize;
  for (Instruction &I : instructions(Helper)) {
    Type *Held = nullptr;
    if (auto *Variable = dyn_cast<AllocaInst>(&I))
      Held = Variable->getAllocatedType();
    else if (auto *Member = dyn_cast<GetElementPtrInst>(&I))
      Held = Member->getResultElementType();
    if (!Held)
      continue;
    Align Own = Layout.getABITypeAlign(Held);
    Align &Least =
        BySize.try_emplace(Layout.getTypeAllocSize(Held), Own).first->second;
    Least = std::min(Least, Own);
  }
  for (Instruction &I : instructions(Helper))
    if (auto *Copy = dyn_cast<MemCpyInst>(&I)) {
      auto *Size = dyn_cast<ConstantInt>(Copy->getLength());
      Align Known = Size ? BySize.lookup(Size->getZExtValue()) : Align();
      Copy->setDestAlignment(
          std::min(Copy->getDestAlign().valueOrOne(), Known));
      Copy->setSourceAlignment(
          std::min(Copy->getSourceAlign().valueOrOne(), Known));
    }
}

/// Whether \p I is `cancel parallel`, or such a cancellation point.
bool isRegionCancellation(Instruction &I) {
  using namespace PatternMatch;
  return (isCallTo(&I, "__kmpc_cancel") ||
          isCallTo(&I, "__kmpc_cancellationpoint")) &&
         match(I.getOperand(2), m_SpecificInt(omphooks::CancelParallel));
}

/// Makes the barriers of a region with `cancel parallel` cancellation points,
/// as clang does only for the host.
void leaveAtBarriers(Function &Outlined) {
  auto IsDestructor = [](Instruction &I) {
    return calleeOf(&I) && (calleeOf(&I)->getName().ends_with("D1Ev") ||
                            calleeOf(&I)->getName().ends_with("D2Ev"));
  };
  bool HasDestructors = any_of(instructions(Outlined), IsDestructor);
  // The barrier of a thread that has seen the cancellation leads out already.
  auto FollowsCancel = [](BasicBlock *Block) {
    BasicBlock *Before = Block->getSinglePredecessor();
    return Before && Before->getTerminator()->getSuccessor(0) == Block &&
           any_of(*Before, isRegionCancellation);
  };
  for (CallInst *Barrier : callsOf(*Outlined.getParent(), "__kmpc_barrier")) {
    if (Barrier->getFunction() != &Outlined ||
        FollowsCancel(Barrier->getParent()))
      continue;
    IRBuilder<> B(Barrier);
    Value *Cancelled = B.CreateIsNotNull(
        callHook(B, "cancellable_barrier", B.getInt32(HasDestructors)));
    Instruction *Leave = SplitBlockAndInsertIfThen(Cancelled, Barrier, true);
    ReplaceInstWithInst(Leave, ReturnInst::Create(B.getContext()));
    Barrier->eraseFromParent();
  }
}

} // namespace

void omplower::markRuntime(Module &Runtime) {
  MDNode *Mark = MDNode::get(Runtime.getContext(), {});
  for (GlobalVariable &Variable : Runtime.globals())
    Variable.addAttribute(RuntimeMark);
  for (Function &F : Runtime) {
    if (!F.isDeclaration())
      F.addFnAttr(RuntimeMark);
    for (Instruction &I : instructions(F))
      if (I.isAtomic() || I.isVolatile())
        I.setMetadata(RuntimeMark, Mark);
  }
}

void omplower::expandDirectives(Module &M) {
  auto IsHook = [](Function &F) {
    return F.getName().starts_with("__omp_rt_");
  };
  removeUnusedFunctions(M, IsHook);

  mendShuffles(M);
  for (Function &F : M)
    if (F.getName().starts_with("_omp_reduction_"))
      mendReductionCopies(F);
  FunctionSet Cancellable;
  for (CallInst *Call : callsOf(M, "__kmpc_cancel"))
    if (isRegionCancellation(*Call))
      Cancellable.insert(Call->getFunction());
  for (Function *Outlined : Cancellable)
    leaveAtBarriers(*Outlined);
  for (CallInst *Call : callsOf(M, "__kmpc_parallel_60"))
    expandParallel(Call);
  FunctionSet Entries;
  for (CallInst *Call : callsOf(M, "__kmpc_omp_task_alloc"))
    Entries.insert(expandTask(Call));
  for (Function *Entry : Entries)
    inlineTaskBody(*Entry);
  for (CallInst *Call : callsOf(M, "__kmpc_copyprivate")) {
    shareCopyprivate(Call);
    inlineCall(Call);
  }

  for (StringRef Name : {"__kmpc_nvptx_parallel_reduce_nowait_v2",
                         "__kmpc_nvptx_teams_reduce_nowait_v2"})
    for (CallInst *Call : callsOf(M, Name)) {
      // A copy of the runtime's function for each reduction. The copy's name
      // starts with the original's.
      ValueToValueMapTy Known;
      SmallVector<Value *> Rest;
      for (auto [Parameter, Argument] :
           zip(Call->getCalledFunction()->args(), Call->args())) {
        if (isa<Function>(Argument->stripPointerCasts()))
          Known[&Parameter] = Argument->stripPointerCasts();
        else
          Rest.push_back(Argument);
      }
      CallInst *Direct = IRBuilder<>(Call).CreateCall(
          CloneFunction(Call->getCalledFunction(), Known), Rest);
      Direct->setCallingConv(Call->getCallingConv());
      Call->replaceAllUsesWith(Direct);
      Call->eraseFromParent();
    }

  // These have done their work, and call through pointers.
  removeUnusedFunctions(M, [&](Function &F) {
    return IsHook(F) && !F.getName().contains("_task");
  });
}
