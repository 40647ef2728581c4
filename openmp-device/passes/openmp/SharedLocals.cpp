//===- SharedLocals.cpp - Decides where local variables live --------------===//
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
#include "DeviceABI.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "Regions.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"
#include "Uses.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offload::link {
namespace {

/// How much group memory a kernel's variables may declare. Every device has
/// this much, and room for the runtime's variables besides.
constexpr uint64_t DeclaredBudget = 32 << 10;
/// The same for a kernel in which the program takes group memory itself.
constexpr uint64_t ModestBudget = 8 << 10;
/// No device has more group memory than this.
constexpr uint64_t LargestGroupMemory = 256 << 10;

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
    // The runtime keeps addresses only for the thread that has passed them.
    if (cast<Instruction>(U.getUser())
            ->getFunction()
            ->hasFnAttribute(RuntimeMark))
      return false;
    Value *Object = storedTo(U);
    if (auto *Parameter = dyn_cast_if_present<Argument>(Object))
      return Parameter->getParent() == Variable->getFunction();
    if (auto *Other = dyn_cast_if_present<AllocaInst>(Object))
      return Other->hasMetadata(SharedMetadata);
    return Object != nullptr;
  });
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

/// The functions in which the program takes group memory itself, and their
/// callers.
FunctionSet findUsersOfGroupMemory(Module &M) {
  FunctionSet Found = callersOf(M, {"llvm_omp_target_dynamic_shared_alloc"});
  SmallSetVector<User *, 16> Users;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getAddressSpace() == LocalSpace &&
        !Variable.hasAttribute(RuntimeMark))
      Users.insert(&Variable);
  for (size_t Next = 0; Next < Users.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Users[Next]))
      Found.insert(I->getFunction());
    else
      Users.insert_range(Users[Next]->users());
  return withCallers(std::move(Found));
}

/// Moves the variables that the team of a generic kernel shares to group
/// memory, the smallest first. Returns those over \p Budget, which it marks as
/// shared.
SmallVector<AllocaInst *> shareTeamLocals(TargetKernel Target,
                                          uint64_t Budget) {
  Function &Kernel = Target.getFunction();
  SmallVector<AllocaInst *> Variables = variablesOf(Kernel), Left;
  erase_if(Variables, [&](AllocaInst *Variable) {
    return Target.has(omphooks::Guarded)
               ? !Variable->hasMetadata(SharedMetadata)
               : !PointerMayBeCaptured(Variable, /*ReturnCaptures=*/true);
  });
  sort(Variables,
       [](AllocaInst *A, AllocaInst *B) { return sizeOf(*A) < sizeOf(*B); });

  uint64_t Used = 0;
  for (AllocaInst *Variable : Variables) {
    Used = alignTo(Used, Variable->getAlign()) + sizeOf(*Variable);
    if (Used > Budget) {
      markShared(*Variable);
      Left.push_back(Variable);
      continue;
    }
    Type *Bytes = ArrayType::get(Type::getInt8Ty(Kernel.getContext()),
                                 std::max<uint64_t>(sizeOf(*Variable), 1));
    replaceVariable(Variable, addGroupVariable(*Kernel.getParent(), Bytes,
                                               "team." + Variable->getName(),
                                               Variable->getAlign()));
  }
  return Left;
}

/// Moves the \p Large variables of \p Kernel, which are sorted by size, to
/// group memory that the host provides. A module that declared more than the
/// device has would not build. A copy of the kernel keeps the variables for the
/// heap, and runs on such a device.
void useHostsGroupMemory(Function &Kernel, ArrayRef<AllocaInst *> Large) {
  SmallVector<uint64_t> Offsets;
  uint64_t Used = 0;
  Align Strictest;
  for (AllocaInst *Variable : Large) {
    uint64_t Offset = alignTo(Used, Variable->getAlign());
    if (Offset + sizeOf(*Variable) > LargestGroupMemory)
      break;
    Offsets.push_back(Offset);
    Used = Offset + sizeOf(*Variable);
    Strictest = std::max(Strictest, Variable->getAlign());
  }
  if (Offsets.empty())
    return;

  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&Kernel, Map);
  Copy->setName(Kernel.getName() + ompabi::HeapKernelSuffix);
  heapSharedLocals(*Copy);

  // A driver need not align the memory, so the kernel asks for more and does.
  Module &M = *Kernel.getParent();
  IRBuilder<> B(M.getContext());
  B.SetInsertPointPastAllocas(&Kernel);
  Constant *Size = B.getInt64(Used + Strictest.value() - 1);
  new GlobalVariable(M, Size->getType(), true, GlobalValue::ExternalLinkage,
                     Size, Kernel.getName() + ompabi::TeamMemorySuffix);
  Value *Base =
      B.CreateCall(M.getOrInsertFunction(TeamMemoryName, B.getPtrTy()));
  Base = B.CreatePtrAdd(
      Base, B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Base, B.getInt64Ty())),
                        Strictest.value() - 1));
  SmallVector<Value *> Addresses;
  for (uint64_t Offset : Offsets)
    Addresses.push_back(B.CreatePtrAdd(Base, B.getInt64(Offset)));
  for (auto [Address, Variable] : zip_first(Addresses, Large))
    replaceVariable(Variable, Address);
}

/// Turns \p Call, the __kmpc_alloc_shared of a variable-length array, into an
/// alloca that is freed where the array was.
void stackVariableArray(CallInst &Call) {
  IRBuilder<> B(&Call);
  Value *Mark = B.CreateStackSave();
  AllocaInst *Array = B.CreateAlloca(B.getInt8Ty(), Call.getArgOperand(0));
  Array->setAlignment(std::max(Align(16), Call.getRetAlign().valueOrOne()));
  if (Call.hasMetadata(SharedMetadata))
    markShared(*Array);
  for (User *U : make_early_inc_range(Call.users()))
    if (isCallTo(U, "__kmpc_free_shared")) {
      B.SetInsertPoint(cast<Instruction>(U));
      replace(*cast<Instruction>(U), B.CreateStackRestore(Mark));
    }
  replace(Call, Array);
}

} // namespace

/// Turns the calls of __kmpc_alloc_shared into allocas, and marks those as
/// shared whose address the program may pass to another thread.
void stackSharedLocals(Module &M) {
  for (CallInst *Call : callsOf(M, "__kmpc_alloc_shared"))
    if (!isa<ConstantInt>(Call->getArgOperand(0)))
      stackVariableArray(*Call);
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
  for (CallInst *Call : callsOf(M, "__kmpc_alloc_shared")) {
    auto *Size = cast<ConstantInt>(Call->getArgOperand(0));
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
  }
  for (AllocaInst *Variable : collect<AllocaInst>(M))
    if (Function *F = Variable->getFunction();
        Waiting.contains(F) && !F->hasFnAttribute(RuntimeMark) &&
        isPublished(Variable))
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
  FunctionSet TakingMemory = findUsersOfGroupMemory(M);
  for (TargetKernel Kernel : TargetKernel::findAll(M)) {
    if (Kernel.has(omphooks::Generic) && !Kernel.getRegions().empty()) {
      if (TakingMemory.contains(&Kernel.getFunction()))
        shareTeamLocals(Kernel, ModestBudget);
      else
        useHostsGroupMemory(Kernel.getFunction(),
                            shareTeamLocals(Kernel, DeclaredBudget));
    }
    heapSharedLocals(Kernel.getFunction());
  }
}

/// Moves the allocas of \p F that are marked as shared to the heap.
void heapSharedLocals(Function &F) {
  // All threads run the body of a guarded kernel, and must get the same memory.
  bool ForTeam = getTraits(F) & omphooks::Guarded;
  for (AllocaInst *Variable : variablesOf(F)) {
    if (!Variable->hasMetadata(SharedMetadata))
      continue;
    IRBuilder<> B(Variable);
    Value *Size = B.getInt64(sizeOf(*Variable));
    Value *Memory = callHook(B, ForTeam ? "push_for_team" : "push_local",
                             {Size, B.getInt64(Variable->getAlign().value())});
    replaceVariable(Variable, Memory);
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator())) {
        B.SetInsertPoint(Block.getTerminator());
        callHook(B, ForTeam ? "pop_for_team" : "pop_local", {Memory, Size});
      }
  }
  gatherVariables(F);
}

} // namespace offload::link
