//===- Regions.cpp - Calls parallel regions directly ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Regions.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "RuntimeHooks.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace offload::link {
namespace {

/// The values that the block of \p Call has stored into the array of pointers
/// \p List before the call, by index.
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

/// Finds or creates the region function for \p Outlined.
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
  Value *Saved = allocateBytes(B, omphooks::RegionSize);
  callHook(B, "enter_alone", Saved);
  callOutlined(B, *Region,
               to_vector_of<Value *>(make_pointer_range(
                   drop_begin(Region->args(), FirstCaptured))));
  callHook(B, "leave_alone", Saved);
  return Region;
}

/// Replaces a call of __kmpc_parallel_60, which takes the captured values as an
/// array, by a call of the region function, which takes them as arguments.
void expandParallel(CallInst *Call) {
  enum { If = 2, NumThreads, Outlined = 5, List = 7, Strict = 9 };
  Function *Region = regionFor(
      *cast<Function>(Call->getArgOperand(Outlined)->stripPointerCasts()));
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

  // If the stores to the array stayed, omp-stack-locals would take them to
  // publish the addresses of the captured variables.
  auto *Array = dyn_cast<AllocaInst>(Captured->stripPointerCasts());
  if (!Array || Entries.size() != Arguments.size() - FirstCaptured)
    return;
  for (Instruction &I : make_early_inc_range(*B.GetInsertBlock()))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      if (getUnderlyingObject(Store->getPointerOperand()) == Array)
        Store->eraseFromParent();
}

} // namespace

Function *outlinedOf(Function &Region) {
  Function *Outlined = Region.getParent()->getFunction(
      Region.getFnAttribute(RegionAttribute).getValueAsString());
  assert(Outlined && "a region function names its outlined function");
  return Outlined;
}

void callOutlined(IRBuilderBase &B, Function &Region,
                  ArrayRef<Value *> Captured) {
  Function *Outlined = outlinedOf(Region);
  // The first two parameters point to thread numbers, which the runtime
  // ignores.
  AllocaInst *Zero = allocateBytes(B, 4);
  B.CreateStore(B.getInt32(0), Zero);
  SmallVector<Value *> Arguments(2, Zero);
  append_range(Arguments, Captured);
  B.CreateCall(Outlined, Arguments)->setCallingConv(Outlined->getCallingConv());
}

void expandParallelRegions(Module &M) {
  for (CallInst *Call : callsOf(M, "__kmpc_parallel_60"))
    expandParallel(Call);
}

/// Marks the list of a `copyprivate` clause and its variables as shared,
/// because the other threads copy from them. Inlining the runtime's function
/// makes its call of clang's copy function direct.
void expandCopyprivate(Module &M) {
  for (CallInst *Call : callsOf(M, "__kmpc_copyprivate")) {
    Value *List = Call->getArgOperand(3);
    SmallVector<Value *> Shared{List};
    append_range(Shared, make_second_range(listedBefore(Call, List)));
    for (Value *Pointer : Shared)
      if (auto *Variable = dyn_cast<Instruction>(getUnderlyingObject(Pointer)))
        markShared(*Variable);
    inlineCall(*Call);
  }
}

} // namespace offload::link
