//===- SerialPlan.cpp - Which threads run a kernel's serial code ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SerialPlan.h"
#include "DeviceABI.h"
#include "Regions.h"
#include "SPIRVForms.h"
#include "Uses.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The largest variable of which each thread gets a copy. A larger one would
/// hardly stay in registers.
constexpr uint64_t MaxCopiedBytes = 128;

SmallVector<const Value *> objectsOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

/// Whether no kernel changes \p Object.
bool isReadOnly(const Value *Object) {
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  return Global && (Global->isConstant() ||
                    Global->getName() == ompabi::DeviceEnvironmentName);
}

/// Whether \p I is a load, store, copy or fill that is not atomic or volatile.
bool isPlainAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst, MemIntrinsic>(I) && !I.isAtomic() &&
         !I.isVolatile();
}

/// The address that the plain access \p I reads, or null.
Value *sourceOf(Instruction &I) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return Copy->getRawSource();
  return isa<LoadInst>(I) ? I.getOperand(0) : nullptr;
}

/// The address that the plain access \p I writes, or null.
Value *destinationOf(Instruction &I) {
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    return Fill->getRawDest();
  return isa<StoreInst>(I) ? I.getOperand(1) : nullptr;
}

/// Whether the use \p U of a variable's address works only if the team has one
/// copy of the variable: it passes the address on, or is atomic or volatile.
bool needsOneAddress(Use &U) {
  auto &User = *cast<Instruction>(U.getUser());
  if (isa<StoreInst>(User) && U.getOperandNo() == 0)
    return true;
  return !isPlainAccess(User) && !isa<ICmpInst, LifetimeIntrinsic>(User);
}

bool mayWrite(Use &U) { return !onlyReads(U); }

/// Whether \p I only informs the optimiser.
bool isAnnotation(const Instruction &I) {
  return isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(I);
}

/// Whether the undefined function \p F gives all threads of a team the same
/// result for the same arguments, and has no effect.
bool isUniform(const Function &F) {
  StringRef Name = getInstructionName(F);
  if (Name.consume_front("BuiltIn"))
    return is_contained({"WorkgroupId", "WorkgroupSize", "NumWorkgroups"},
                        Name);
  return F.doesNotAccessMemory() && F.willReturn();
}

/// Whether \p I accesses nothing but its function's own variables and values
/// that all threads agree on. Calls are judged by their callees.
bool staysWithinThread(Instruction &I) {
  auto IsOwn = [](const Value *Object) {
    const auto *Slot = dyn_cast<AllocaInst>(Object);
    return Slot && !Slot->hasMetadata(SharedMetadata);
  };
  auto IsKnown = [&](const Value *Object) {
    return IsOwn(Object) || isReadOnly(Object) ||
           isCallTo(Object, "__omp_rt_thread");
  };
  if (isPlainAccess(I))
    return (!sourceOf(I) || all_of(objectsOf(sourceOf(I)), IsKnown)) &&
           (!destinationOf(I) || all_of(objectsOf(destinationOf(I)), IsOwn));
  if (Function *Callee = calleeOf(&I))
    return !Callee->isDeclaration() || isAnnotation(I) || isUniform(*Callee);
  return !I.mayReadOrWriteMemory();
}

} // namespace

bool isRepeatableRuntimeCall(const Instruction &I) {
  StringRef Name = calleeOf(&I) ? calleeOf(&I)->getName() : "";
  return Name.starts_with("__kmpc_distribute_static_") ||
         Name == "__kmpc_target_init";
}

FunctionSet findUnrepeatable(Module &M) {
  FunctionSet Found;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    if (!BackEdges.empty() || !all_of(instructions(F), staysWithinThread))
      Found.insert(&F);
  }
  for (ArrayRef<Function *> Cycle : findCallCycles(M))
    Found.insert_range(Cycle);
  return withCallers(std::move(Found));
}

SerialPlan::SerialPlan(Function &Kernel, const FunctionSet &Unrepeatable)
    : Kernel(Kernel), Unrepeatable(Unrepeatable) {
  for (AllocaInst *Slot : variablesOf(Kernel))
    Variables[Slot] = describe(*Slot);
  while (guardEffects() || guardDecidingLoads())
    ;
  findNeeded();

  // What only the main thread needs may depend on values that the others lack.
  for (Instruction &I : instructions(Kernel))
    if (!isNeeded(I) && !isa<PHINode, AllocaInst>(I) &&
        (I.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&I)))
      Guarded.insert(&I);
}

SerialPlan::Variable SerialPlan::describe(AllocaInst &Slot) {
  Variable Result;
  bool IsShared = anyLocalUse(&Slot, [&](Use &U) {
    auto *User = cast<Instruction>(U.getUser());
    Argument *Receiver = getReceiver(U);
    bool Writes = Receiver ? anyUse(Receiver, mayWrite) : mayWrite(U);
    Result.IsCaptured |= isRegionCall(User);
    if (Writes)
      Result.Writers.push_back(User);
    return (Writes && isRegionCall(User)) ||
           (Receiver ? anyUse(Receiver, needsOneAddress) : needsOneAddress(U));
  });
  if (IsShared || Slot.hasMetadata(SharedMetadata))
    Result.Where = Home::Team;
  else if (*Slot.getAllocationSize(Slot.getDataLayout()) > MaxCopiedBytes)
    Result.keepOneCopy();
  return Result;
}

bool SerialPlan::mayPointTo(Value *Pointer, Home Where) const {
  return Pointer && any_of(objectsOf(Pointer), [&](const Value *Object) {
           const auto *Found = Variables.find(Object);
           if (Found == Variables.end())
             return Where == Home::Team && !isReadOnly(Object);
           return Found->second.Where == Where;
         });
}

/// Whether each thread has its own copy of what \p Pointer points to.
bool SerialPlan::isCopied(Value *Pointer) const {
  return !mayPointTo(Pointer, Home::MainThread) &&
         !mayPointTo(Pointer, Home::Team);
}

bool SerialPlan::mustGuard(Instruction &I) const {
  if (isPlainAccess(I))
    return !isCopied(destinationOf(I)) ||
           mayPointTo(sourceOf(I), Home::MainThread);
  if (isRegionCall(&I) || isAnnotation(I))
    return false;
  if (isRepeatableRuntimeCall(I))
    return any_of(I.operand_values(), [&](Value *Argument) {
      return isa<Instruction>(Argument) && Argument->getType()->isPointerTy() &&
             !isCopied(Argument);
    });
  // Broadcasting the members is simpler than broadcasting the whole.
  if (isa<ExtractValueInst>(I))
    return Guarded.contains(dyn_cast<Instruction>(I.getOperand(0)));
  return !staysWithinThread(I) || Unrepeatable.contains(calleeOf(&I));
}

/// Guards the side effects, and leaves one copy of each variable that a guarded
/// instruction writes. Returns whether anything has changed.
bool SerialPlan::guardEffects() {
  bool Changed = false;
  for (Instruction &I : instructions(Kernel))
    if (!isGuarded(I) && mustGuard(I))
      Changed |= Guarded.insert(&I).second;
  for (Variable &Each : make_second_range(Variables))
    if (Each.Where == Home::EachThread &&
        any_of(Each.Writers, [&](Instruction *I) { return isGuarded(*I); })) {
      Each.keepOneCopy();
      Changed = true;
    }
  return Changed;
}

/// Guards the reads of global memory that decide a branch or a region's size.
/// Another team may write there meanwhile, and threads that read different
/// values would part and wait forever. Returns whether it has found any.
bool SerialPlan::guardDecidingLoads() {
  SmallSetVector<Value *, 32> Deciding;
  for (Instruction &I : instructions(Kernel))
    if (I.isTerminator())
      Deciding.insert(&I);
    else if (isRegionCall(&I))
      Deciding.insert_range(make_range(
          I.value_op_begin(), std::next(I.value_op_begin(), FirstCaptured)));

  bool Changed = false;
  for (size_t Next = 0; Next < Deciding.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Deciding[Next]);
    if (!I || isGuarded(*I))
      continue;
    if (auto *Found = Variables.find(I); Found != Variables.end()) {
      if (Found->second.Where == Home::EachThread)
        Deciding.insert_range(Found->second.Writers);
    } else if (sourceOf(*I) &&
               any_of(objectsOf(sourceOf(*I)), [](const Value *Object) {
                 return !isa<AllocaInst>(Object) && !isReadOnly(Object);
               })) {
      Changed |= Guarded.insert(I).second;
    } else {
      Deciding.insert_range(I->operand_values());
    }
  }
  return Changed;
}

/// Finds the instructions that all threads must run, and all that they use.
void SerialPlan::findNeeded() {
  SmallVector<Instruction *> Work;
  for (Instruction &I : instructions(Kernel))
    if (!isGuarded(I) &&
        (I.isTerminator() || destinationOf(I) || isRegionCall(&I) ||
         isRepeatableRuntimeCall(I) || isAnnotation(I)))
      Work.push_back(&I);
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    if (!Needed.insert(I).second || isGuarded(*I))
      continue;
    for (Value *Operand : I->operand_values())
      if (auto *Source = dyn_cast<Instruction>(Operand))
        Work.push_back(Source);
  }
}

bool SerialPlan::accessesSharedMemory(Instruction &I) const {
  if (isPlainAccess(I))
    return mayPointTo(sourceOf(I), Home::Team) ||
           mayPointTo(destinationOf(I), Home::Team);
  return !staysWithinThread(I) || Unrepeatable.contains(calleeOf(&I));
}

SmallVector<AllocaInst *> SerialPlan::getTeamVariables() const {
  SmallVector<AllocaInst *> Slots = variablesOf(Kernel);
  erase_if(Slots,
           [&](AllocaInst *Slot) { return !mayPointTo(Slot, Home::Team); });
  return Slots;
}

} // namespace offload::link
