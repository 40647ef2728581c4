//===- Locals.cpp - Decides where local variables live --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No thread can read another's stack, so a local variable that threads share
// must move to group memory or to the heap. clang uses __kmpc_alloc_shared for
// most variables whose address is taken, though few of them are shared, and
// misses some that are. So all variables start on the stack, and their uses
// decide which ones move.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload::link {
namespace {

/// How much group memory the variables of one kernel may take. More would leave
/// room for few teams at a time.
constexpr uint64_t GroupMemoryBudget = 8 << 10;

uint64_t sizeOf(const AllocaInst &Variable) {
  return *Variable.getAllocationSize(Variable.getDataLayout());
}

void replaceVariable(AllocaInst *Variable, Value *Address) {
  for (User *U : make_early_inc_range(Variable->users()))
    if (isa<LifetimeIntrinsic>(U))
      cast<Instruction>(U)->eraseFromParent();
  Variable->replaceAllUsesWith(Address);
  Variable->eraseFromParent();
}

/// Whether \p Matches holds for a use of \p Pointer, or of a pointer derived
/// from it, in this function or in a callee.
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

/// If \p U is the value operand of a store, the object stored to; else null.
Value *storedTo(Use &U) {
  auto *Store = dyn_cast<StoreInst>(U.getUser());
  return Store && U.getOperandNo() != StoreInst::getPointerOperandIndex()
             ? getUnderlyingObject(Store->getPointerOperand())
             : nullptr;
}

/// Whether the address of \p Variable is stored where another thread may load
/// it. A callee that stores it through its own parameter is assumed to be the
/// constructor of a local object.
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

/// Whether \p Variable is on the list of a reduction across teams. Such a
/// reduction is correct with a copy of the variable in each thread.
bool isReduced(AllocaInst *Variable) {
  return anyUse(Variable, [](Use &U) {
    auto *List = dyn_cast_if_present<AllocaInst>(storedTo(U));
    return List && any_of(List->users(), [](User *Of) {
             return calleeOf(Of) && calleeOf(Of)->getName().starts_with(
                                        "__kmpc_nvptx_teams_reduce");
           });
  });
}

/// Whether one of \p Regions may write to a variable on the kernel's stack.
bool regionsWriteLocals(ArrayRef<CallInst *> Regions) {
  for (CallInst *Region : Regions) {
    for (auto [Parameter, Argument] :
         zip(calleeOf(Region)->args(), Region->args())) {
      auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Argument));
      if (Variable && !isReduced(Variable) &&
          anyUse(&Parameter, [](Use &U) { return !onlyReads(U); }))
        return true;
    }
  }
  return false;
}

/// Moves the variables of a generic kernel whose address escapes to group
/// memory, the smallest first. Those over the budget are marked for the heap.
void shareTeamLocals(Function &Kernel) {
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

} // namespace

/// Turns the calls of __kmpc_alloc_shared for a fixed size into allocas, and
/// marks those as shared whose address the program may pass to another thread.
void stackSharedLocals(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      promoteLocals(F);

  // Another thread can use a variable only while its owner waits for something.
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
    AllocaInst *Variable = allocateBytes(B, Size->getZExtValue());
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

/// Makes a kernel generic unless all of its threads can run its body. In an
/// SPMD kernel each thread has its own copy of the kernel's variables, so
/// clang's choice of SPMD is wrong if a region writes to one of them.
void chooseExecutionModes(Module &M) {
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    SmallVector<CallInst *> Regions = Kernel.getRegions();
    if (Kernel.get(TargetKernel::Mode) != omp::OMP_TGT_EXEC_MODE_SPMD ||
        Regions.empty() || regionsWriteLocals(Regions))
      Kernel.add(omphooks::Generic);
  }
}

/// Moves the shared variables of each kernel off the stack. This must precede
/// omp-lower-regions, after which all threads would allocate them.
void placeKernelLocals(Module &M) {
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    if (Kernel.has(omphooks::Generic) && !Kernel.getRegions().empty())
      shareTeamLocals(Kernel.getFunction());
    heapSharedLocals(Kernel.getFunction());
  }
}

/// Moves the allocas of \p F that are marked as shared to the heap.
void heapSharedLocals(Function &F) {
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
  // Inlining a call splits its block, so an alloca after one of the new calls
  // would leave the entry block.
  for (AllocaInst *Variable : variablesOf(F))
    Variable->moveBefore(F.getEntryBlock().begin());
}

} // namespace offload::link
