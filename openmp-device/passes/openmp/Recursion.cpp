//===- Recursion.cpp - Turns recursion into jumps -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A GPU's call stack is a few kilobytes, and Intel's overflows without an
// error. So mutually recursive functions become one function that keeps their
// frames on a stack of its own. That stack is a list of chunks: the first is a
// local variable, and the others come from the heap, up to
// LIBOMPTARGET_STACK_SIZE.
//
//===----------------------------------------------------------------------===//

#include "Callers.h"
#include "DeviceRuntime.h"
#include "OpenMPPasses.h"
#include "RuntimeHooks.h"
#include "SPIRVForms.h"
#include "TargetKernel.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/Transforms/Utils/Local.h"

#include <list>

using namespace llvm;

namespace offload::link {
namespace {

/// The size of a chunk, unless one frame needs more.
constexpr uint64_t MinChunkSize = 8 << 10;

/// Offsets in a frame. It begins with the chunk and offset of its caller's
/// frame, and the number of the call site to return to. The local variables
/// follow, and then the values that are live across a call.
enum FrameHeader : uint64_t {
  CallerChunkAt = 0,
  CallerOffsetAt = 8,
  CallNumberAt = 12,
  FrameHeaderSize = 16
};

/// Merges the functions of one cycle of calls. It keeps all state in allocas,
/// which promoteLocals turns into SSA values at the end.
class CycleMerger {
public:
  explicit CycleMerger(ArrayRef<Function *> Cycle);
  /// Gives each caller outside the cycle a first chunk, for all of its calls.
  /// Must run after all cycles are merged, or the chunk might become part of
  /// another cycle's frame.
  void provideFirstChunks();

private:
  /// A function of the cycle.
  struct Member {
    /// What a caller outside the cycle passes: the arguments, then the result.
    StructType *Record = nullptr;
    SmallVector<AllocaInst *> Arguments;
    AllocaInst *Result = nullptr;
    BasicBlock *Enter = nullptr, *Body = nullptr;
    /// Jumps to the code after the call site that the frame's header names.
    SwitchInst *Return = nullptr;
    uint64_t FrameSize = FrameHeaderSize;
  };

  /// A value that is live across a call, and its offset in the frame.
  struct LiveValue {
    AllocaInst *Variable;
    uint64_t At;
    /// The value is the address of a local variable at that offset. It is
    /// recomputed after the call, and need not be saved.
    bool IsAddress;
  };

  /// A call within the cycle.
  struct CallSite {
    CallInst *Call;
    Member *Caller;
    /// The offset in the frame at which the live values end.
    uint64_t End = 0;
    SmallVector<LiveValue> LiveValues;
  };

  AllocaInst *addVariable(Type *T) {
    return IRBuilder<>(Start, Start->begin()).CreateAlloca(T);
  }
  BasicBlock *addBlock() {
    return BasicBlock::Create(B.getContext(), "", Merged);
  }
  Value *get(AllocaInst *Variable) {
    return B.CreateLoad(Variable->getAllocatedType(), Variable);
  }
  Value *inFrame(uint64_t At) {
    Value *Frame =
        B.CreatePtrAdd(get(Chunk), B.CreateZExt(get(Offset), B.getInt64Ty()));
    return B.CreatePtrAdd(Frame, B.getInt64(At));
  }
  /// Adds \p Size bytes to a frame of \p End bytes. Returns their offset.
  uint64_t growFrame(uint64_t &End, uint64_t Size, Align Wanted) {
    Alignment = std::max(Alignment, Wanted);
    End = alignTo(End, Wanted) + Size;
    return End - Size;
  }

  void declare(Function &F);
  void takeBody(Function &F);
  SmallVector<CallSite *> findCallsOutlived(Instruction &Definition);
  void writeJump(BasicBlock *Resume, CallSite &From, unsigned Number);
  void writeEnter(Member &Callee, uint64_t First);
  void writeOutsideCall(Function &F, SwitchInst *Choice);

  IRBuilder<> B;
  const DataLayout &Layout;
  /// Takes the number of a member, its Record, and the first chunk.
  Function *Merged;
  BasicBlock *Start;
  /// The chunk and offset of the running function's frame, and two values that
  /// a caller leaves for the callee's header.
  AllocaInst *Chunk, *Offset, *CallerOffset, *CallNumber;
  Align Alignment{16};
  uint64_t ChunkSize = MinChunkSize;
  MapVector<Function *, Member> Members;
  /// Keyed by the block that follows the call.
  MapVector<BasicBlock *, CallSite> CallSites;
};

/// Creates the variables for the arguments and result of \p F, and the block
/// that pops its frame.
void CycleMerger::declare(Function &F) {
  Member &Own = Members[&F];
  SmallVector<Type *> Fields(F.getFunctionType()->params());
  for (Type *T : Fields)
    Own.Arguments.push_back(addVariable(T));
  if (!F.getReturnType()->isVoidTy()) {
    Own.Result = addVariable(F.getReturnType());
    Fields.push_back(F.getReturnType());
  }
  Own.Record = StructType::get(B.getContext(), Fields);
  Own.Enter = addBlock();

  B.SetInsertPoint(addBlock());
  Value *Header = inFrame(0);
  auto Read = [&](Type *T, FrameHeader At) {
    return B.CreateLoad(T, B.CreatePtrAdd(Header, B.getInt64(At)));
  };
  B.CreateStore(Read(B.getPtrTy(), CallerChunkAt), Chunk);
  B.CreateStore(Read(B.getInt32Ty(), CallerOffsetAt), Offset);
  Own.Return = B.CreateSwitch(Read(B.getInt32Ty(), CallNumberAt), addBlock());
}

SmallVector<CycleMerger::CallSite *>
CycleMerger::findCallsOutlived(Instruction &Definition) {
  SmallSetVector<BasicBlock *, 16> LiveIn;
  auto Add = [&](BasicBlock *Block) {
    if (Block != Definition.getParent())
      LiveIn.insert(Block);
  };
  for (Use &U : Definition.uses()) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    Add(Phi ? Phi->getIncomingBlock(U)
            : cast<Instruction>(U.getUser())->getParent());
  }
  SmallVector<CallSite *> Outlived;
  for (size_t I = 0; I < LiveIn.size(); ++I) {
    if (auto *Found = CallSites.find(LiveIn[I]); Found != CallSites.end())
      Outlived.push_back(&Found->second);
    for_each(predecessors(LiveIn[I]), Add);
  }
  return Outlived;
}

/// Moves the body of \p F to the merged function, and lays out its frame.
void CycleMerger::takeBody(Function &F) {
  Member &Own = Members[&F];
  removeUnreachableBlocks(F);
  Own.Body = &F.getEntryBlock();
  Instruction *Prologue = &Own.Body->front();
  B.SetInsertPoint(Prologue);
  for (auto [Parameter, Variable] : zip(F.args(), Own.Arguments))
    Parameter.replaceAllUsesWith(get(Variable));

  DenseMap<Instruction *, uint64_t> Addresses;
  SmallVector<Instruction *> Unneeded;
  size_t FirstSite = CallSites.size();
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    auto *Local = dyn_cast<AllocaInst>(I);
    if (Local && isa<ConstantInt>(Local->getArraySize())) {
      uint64_t At = growFrame(Own.FrameSize, *Local->getAllocationSize(Layout),
                              Local->getAlign());
      B.SetInsertPoint(Prologue);
      auto *Address = cast<Instruction>(inFrame(At));
      Addresses[Address] = At;
      Local->replaceAllUsesWith(Address);
      Unneeded.push_back(Local);
    } else if (I->isLifetimeStartOrEnd()) {
      Unneeded.push_back(I);
    } else if (isa<ReturnInst>(I)) {
      B.SetInsertPoint(I);
      if (Own.Result)
        B.CreateStore(I->getOperand(0), Own.Result);
      B.CreateBr(Own.Return->getParent());
      Unneeded.push_back(I);
    } else if (Members.contains(calleeOf(I))) {
      BasicBlock *Resume = I->getParent()->splitBasicBlock(I->getNextNode());
      B.SetInsertPoint(Resume->begin());
      if (AllocaInst *Result = Members[calleeOf(I)].Result)
        I->replaceAllUsesWith(get(Result));
      CallSites[Resume] = {cast<CallInst>(I), &Own};
    }
  }
  for (Instruction *I : Unneeded)
    I->eraseFromParent();
  for (auto &[Resume, Each] : drop_begin(CallSites, FirstSite))
    Each.End = Own.FrameSize;

  auto Values = to_vector(make_pointer_range(instructions(F)));
  Merged->splice(Merged->end(), &F);
  for (Instruction *I : Values) {
    SmallVector<CallSite *> Outlived = findCallsOutlived(*I);
    if (Outlived.empty())
      continue;
    Type *T = I->getType();
    AllocaInst *Variable = DemoteRegToStack(*I, false, Start->begin());
    bool IsAddress = Addresses.contains(I);
    for (CallSite *Each : Outlived) {
      uint64_t At = IsAddress ? Addresses[I]
                              : growFrame(Each->End, Layout.getTypeAllocSize(T),
                                          Layout.getABITypeAlign(T));
      Each->LiveValues.push_back({Variable, At, IsAddress});
      Own.FrameSize = std::max(Own.FrameSize, Each->End);
    }
  }
}

/// Replaces the call \p From by a jump to the callee. The live values are saved
/// before the jump, and restored in \p Resume.
void CycleMerger::writeJump(BasicBlock *Resume, CallSite &From,
                            unsigned Number) {
  Member &Callee = Members[From.Call->getCalledFunction()];
  B.SetInsertPoint(Resume->begin());
  Value *Frame = inFrame(0);
  for (auto [Variable, At, IsAddress] : From.LiveValues) {
    Value *Place = B.CreatePtrAdd(Frame, B.getInt64(At));
    B.CreateStore(IsAddress ? Place
                            : B.CreateLoad(Variable->getAllocatedType(), Place),
                  Variable);
  }
  Callee.Return->addCase(B.getInt32(Number), Resume);

  B.SetInsertPoint(From.Call);
  Frame = inFrame(0);
  for (auto [Variable, At, IsAddress] : From.LiveValues)
    if (!IsAddress)
      B.CreateStore(get(Variable), B.CreatePtrAdd(Frame, B.getInt64(At)));
  for (auto [Argument, Variable] : zip(From.Call->args(), Callee.Arguments))
    B.CreateStore(Argument, Variable);
  B.CreateStore(B.getInt32(Number), CallNumber);
  B.CreateStore(get(Offset), CallerOffset);
  B.CreateStore(B.CreateAdd(get(Offset), B.getInt32(From.Caller->FrameSize)),
                Offset);
  B.GetInsertBlock()->getTerminator()->setSuccessor(0, Callee.Enter);
  From.Call->eraseFromParent();
}

/// Pushes the callee's frame at Offset, or if it does not fit there, at the
/// offset \p First of the next chunk.
void CycleMerger::writeEnter(Member &Callee, uint64_t First) {
  assert(First + Callee.FrameSize <= ChunkSize && "every frame fits a chunk");
  BasicBlock *Grow = addBlock(), *Fits = addBlock();
  B.SetInsertPoint(Callee.Enter);
  Value *CallerChunk = get(Chunk);
  B.CreateCondBr(
      B.CreateICmpUGT(get(Offset), B.getInt32(ChunkSize - Callee.FrameSize)),
      Grow, Fits);

  B.SetInsertPoint(Grow);
  B.CreateStore(callHook(B, "stack_grow",
                         {CallerChunk, B.getInt64(ChunkSize),
                          B.getInt64(Alignment.value())}),
                Chunk);
  B.CreateStore(B.getInt32(First), Offset);
  B.CreateBr(Fits);

  B.SetInsertPoint(Fits);
  Value *Header = inFrame(0);
  auto Write = [&](Value *V, FrameHeader At) {
    B.CreateStore(V, B.CreatePtrAdd(Header, B.getInt64(At)));
  };
  Write(CallerChunk, CallerChunkAt);
  Write(get(CallerOffset), CallerOffsetAt);
  Write(get(CallNumber), CallNumberAt);
  B.CreateBr(Callee.Body);
}

/// Turns \p F into a wrapper that calls the merged function, for callers
/// outside the cycle. Adds the merged function's entry and exit for that
/// wrapper.
void CycleMerger::writeOutsideCall(Function &F, SwitchInst *Choice) {
  Member &Own = Members[&F];
  B.SetInsertPoint(Own.Return->getDefaultDest());
  if (F.use_empty()) {
    B.CreateUnreachable();
    F.eraseFromParent();
    return;
  }
  Value *Record = Merged->getArg(1);
  auto Field = [&](size_t Index) {
    return B.CreateStructGEP(Own.Record, Record, Index);
  };
  if (Own.Result)
    B.CreateStore(get(Own.Result), Field(F.arg_size()));
  callHook(B, "stack_end", Merged->getArg(2));
  B.CreateRetVoid();

  B.SetInsertPoint(addBlock());
  ConstantInt *Number = B.getInt32(Choice->getNumCases());
  Choice->addCase(Number, B.GetInsertBlock());
  for (auto [Index, Variable] : enumerate(Own.Arguments))
    B.CreateStore(B.CreateLoad(Variable->getAllocatedType(), Field(Index)),
                  Variable);
  B.CreateBr(Own.Enter);

  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", &F));
  Record = B.CreateAlloca(Own.Record);
  for (Argument &Parameter : F.args())
    B.CreateStore(&Parameter, Field(Parameter.getArgNo()));
  B.CreateCall(Merged, {Number, Record, PoisonValue::get(B.getPtrTy())});
  B.CreateRet(Own.Result ? B.CreateLoad(F.getReturnType(), Field(F.arg_size()))
                         : nullptr);
}

CycleMerger::CycleMerger(ArrayRef<Function *> Cycle)
    : B(Cycle[0]->getContext()), Layout(Cycle[0]->getDataLayout()),
      Merged(Function::Create(
          FunctionType::get(B.getVoidTy(),
                            {B.getInt32Ty(), B.getPtrTy(), B.getPtrTy()},
                            false),
          GlobalValue::InternalLinkage, Cycle[0]->getName() + ".recursion",
          Cycle[0]->getParent())),
      Start(addBlock()), Chunk(addVariable(B.getPtrTy())),
      Offset(addVariable(B.getInt32Ty())),
      CallerOffset(addVariable(B.getInt32Ty())),
      CallNumber(addVariable(B.getInt32Ty())) {
  Merged->setConvergent();
  for (Function *F : Cycle)
    declare(*F);
  for (Function *F : Cycle)
    takeBody(*F);

  uint64_t First = alignTo(omphooks::ChunkHeaderSize, Alignment);
  for (Member &Each : make_second_range(Members)) {
    Each.FrameSize = alignTo(Each.FrameSize, Alignment);
    ChunkSize = std::max(ChunkSize, First + Each.FrameSize);
  }
  // Number 0 is the call from outside.
  for (auto [Index, Each] : enumerate(CallSites))
    writeJump(Each.first, Each.second, Index + 1);
  for (Member &Each : make_second_range(Members))
    writeEnter(Each, First);

  Value *FirstChunk = Merged->getArg(2);
  B.SetInsertPoint(Start);
  callHook(B, "stack_begin", {FirstChunk, B.getInt64(ChunkSize)});
  B.CreateStore(FirstChunk, Chunk);
  B.CreateStore(B.getInt32(First), Offset);
  B.CreateStore(B.getInt32(First), CallerOffset);
  B.CreateStore(B.getInt32(0), CallNumber);
  SwitchInst *Choice = B.CreateSwitch(Merged->getArg(0), addBlock());
  IRBuilder<>(Choice->getDefaultDest()).CreateUnreachable();
  for (Function *F : Cycle)
    writeOutsideCall(*F, Choice);

  removeUnreachableBlocks(*Merged);
  promoteLocals(*Merged);
  inlineInto(*Merged, [](Function *F) { return isLateHook(*F); });
}

void CycleMerger::provideFirstChunks() {
  for (User *Entry : to_vector(Merged->users())) {
    Function *Wrapper = cast<CallInst>(Entry)->getFunction();
    for (User *Call : to_vector(Wrapper->users()))
      inlineCall(*cast<CallInst>(Call));
    assert(Wrapper->use_empty() && "every call is direct, and can be inlined");
    Wrapper->eraseFromParent();
  }
  DenseMap<Function *, AllocaInst *> Chunks;
  for (User *U : Merged->users()) {
    auto *Call = cast<CallInst>(U);
    AllocaInst *&First = Chunks[Call->getFunction()];
    if (!First)
      First = new AllocaInst(ArrayType::get(B.getInt64Ty(), ChunkSize / 8), 0,
                             nullptr, Alignment, "",
                             Call->getFunction()->begin()->begin());
    Call->setArgOperand(2, First);
  }
}

} // namespace

void removeRecursion(Module &M) {
  FunctionSet Waiting = callersOf(M, {BarrierName});
  FunctionSet WaitingInCycles;
  std::vector<SmallVector<Function *>> Cycles = findCallCycles(M);
  for (ArrayRef<Function *> Cycle : Cycles)
    if (Waiting.contains(Cycle[0]))
      WaitingInCycles.insert(Cycle[0]);
  // Threads that took different paths through the merged function reach its
  // barriers in different iterations of a loop.
  for (Function *F : withCallers(std::move(WaitingInCycles)))
    if (isKernel(*F))
      F->addFnAttr(MergeAttribute);
  std::list<CycleMerger> Mergers(Cycles.begin(), Cycles.end());
  for (CycleMerger &Each : Mergers)
    Each.provideFirstChunks();
}

} // namespace offload::link
