//===- Loops.cpp - Gives flang's loops the form of clang's ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang outlines the body of a loop, and has the runtime call it for each
// iteration from 0 to a count. clang writes the loop itself, and asks the
// runtime only for its bounds. The link step chooses schedules and team sizes
// by that form. A *taker* below is one of the threads or teams that share a
// loop.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"
#include "LoopClausesABI.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace PatternMatch;
using namespace offload::loopabi;

namespace offload::link {
namespace {

using omp::OMPScheduleType;

/// Metadata of the phi that counts a loop's iterations.
constexpr StringLiteral CounterMetadata = "offload.counter";

/// The first and the last iteration of a part of a loop.
struct Iterations {
  Value *First, *Last;
};

/// The variables in which the runtime takes and returns bounds.
struct LoopBounds {
  Value *IsLast, *Lower, *Upper, *Stride;
};

/// If the loop's variable starts at 0 or above and grows, no iteration's number
/// or value exceeds the signed type. Then tells LLVM so, which helps it with
/// addresses, and returns true.
bool markNoOverflow(Argument &Number) {
  Value *Product = Number.hasOneUse() ? Number.user_back() : nullptr;
  if (!Product || !Product->hasOneUse() ||
      !match(Product->user_back(),
             m_Add(m_Mul(m_Specific(&Number), m_StrictlyPositive()),
                   m_NonNegative())))
    return false;
  cast<Instruction>(Product)->setHasNoSignedWrap();
  cast<Instruction>(Product->user_back())->setHasNoSignedWrap();
  return true;
}

/// Replaces one call of __kmpc_*_static_loop_*.
class LoopWriter {
public:
  explicit LoopWriter(CallInst &Call)
      : Call(Call), Body(*cast<Function>(Call.getArgOperand(BodyArg))),
        B(&Call), Counter(Call.getArgOperand(CountArg)->getType()),
        IsSigned(markNoOverflow(*Body.getArg(0)) || Counter->isIntegerTy(64)) {}

  void write(bool AmongTeams, bool AmongThreads);

private:
  enum { IdentArg, BodyArg, CapturesArg, CountArg };
  using ChunkWriter = function_ref<void(Iterations)>;

  Value *number(uint64_t N) const { return ConstantInt::get(Counter, N); }
  Value *load(Value *Variable) { return B.CreateLoad(Counter, Variable); }
  uint64_t getConstant(Clause Which) const {
    return cast<ConstantInt>(Clauses[Which])->getZExtValue();
  }

  Value *computeOutside(Value *V);
  void readClauses();
  Value *callEntry(const Twine &Name, ArrayRef<Value *> Arguments,
                   Type *Result = nullptr);
  std::string withType(StringRef Name) const;
  LoopBounds addBounds();
  LoopBounds start(StringRef Entry, OMPScheduleType Kind, Iterations All,
                   Value *Chunk);

  void writeIf(Value *Condition, function_ref<void()> Then);
  BranchInst *writeWhile(function_ref<Value *()> Test,
                         function_ref<void()> Turn);
  void writeIterations(Iterations Own, Value *StrideVariable = nullptr);
  void writeChunks(StringRef Entry, OMPScheduleType Kind, Iterations All,
                   Value *Chunk, ChunkWriter Write);
  void writeDispatch(OMPScheduleType Kind, Iterations All, Value *Chunk);
  void shareAmongThreads(Iterations All);
  void shareAmongTeams(Iterations All, bool HasThreads);

  CallInst &Call;
  Function &Body;
  IRBuilder<> B;
  Type *Counter;
  bool IsSigned;
  bool IsOrdered = false;
  Iterations Whole = {};
  std::array<Value *, NumClauses> Clauses = {};
};

/// The value before the loop that \p V has in the body. It is a constant, or
/// made from a captured value.
Value *LoopWriter::computeOutside(Value *V) {
  if (isa<Argument>(V))
    return Call.getArgOperand(CapturesArg);
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return V;
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand = computeOutside(Operand);
  return B.Insert(Copy);
}

/// The loops that flang makes of `workshare` state nothing, and get the
/// defaults.
void LoopWriter::readClauses() {
  Clauses.fill(B.getInt64(0));
  Clauses[ThreadSchedule] =
      B.getInt64(uint64_t(OMPScheduleType::UnorderedStaticChunked));
  Clauses[ThreadChunk] = B.getInt64(1);
  for (CallInst *Note : callsIn(Body, ClausesName)) {
    for (auto [Known, Argument] : zip_equal(Clauses, Note->args()))
      Known = computeOutside(Argument);
    Note->eraseFromParent();
  }
}

/// Calls a function of the runtime whose first arguments are a place in the
/// source and a thread's number, both of which the runtime ignores.
Value *LoopWriter::callEntry(const Twine &Name, ArrayRef<Value *> Arguments,
                             Type *Result) {
  SmallVector<Value *> All = {Call.getArgOperand(IdentArg), B.getInt32(0)};
  append_range(All, Arguments);
  auto *Signature = FunctionType::get(
      Result ? Result : B.getVoidTy(),
      to_vector(map_range(All, [](Value *V) { return V->getType(); })), false);
  return B.CreateCall(Call.getModule()->getOrInsertFunction(
                          ("__kmpc_" + Name).str(), Signature),
                      All);
}

std::string LoopWriter::withType(StringRef Name) const {
  return (Name + (Counter->isIntegerTy(64) ? "_8" : "_4") +
          (IsSigned ? "" : "u"))
      .str();
}

LoopBounds LoopWriter::addBounds() {
  IRBuilder<> Entry(&Call.getFunction()->getEntryBlock().front());
  return {Entry.CreateAlloca(B.getInt32Ty()), Entry.CreateAlloca(Counter),
          Entry.CreateAlloca(Counter), Entry.CreateAlloca(Counter)};
}

LoopBounds LoopWriter::start(StringRef Entry, OMPScheduleType Kind,
                             Iterations All, Value *Chunk) {
  LoopBounds Own = addBounds();
  // As in clang's code, omp-step-nests finds the whole loop in the first
  // bounds.
  if (All.Last != Whole.Last) {
    B.CreateStore(Whole.First, Own.Lower);
    B.CreateStore(Whole.Last, Own.Upper);
  }
  B.CreateStore(All.First, Own.Lower);
  B.CreateStore(All.Last, Own.Upper);
  callEntry(withType((Entry + "_static_init").str()),
            {B.getInt32(uint32_t(Kind)), Own.IsLast, Own.Lower, Own.Upper,
             Own.Stride, number(1), B.CreateSExtOrTrunc(Chunk, Counter)});
  return Own;
}

void LoopWriter::writeIf(Value *Condition, function_ref<void()> Then) {
  Instruction *After = &*B.GetInsertPoint();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(Condition, After, false));
  Then();
  B.SetInsertPoint(After);
}

/// Writes `while (Test()) Turn();`, and returns the branch back to the test.
BranchInst *LoopWriter::writeWhile(function_ref<Value *()> Test,
                                   function_ref<void()> Turn) {
  BasicBlock *Header = B.GetInsertBlock()->splitBasicBlock(B.GetInsertPoint());
  BasicBlock *Exit = Header->splitBasicBlock(Header->begin());
  BasicBlock *Inside =
      BasicBlock::Create(B.getContext(), "", Exit->getParent(), Exit);
  BranchInst *Back = BranchInst::Create(Header, Inside);
  Header->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Header);
  B.CreateCondBr(Test(), Inside, Exit);
  B.SetInsertPoint(Back);
  Turn();
  B.SetInsertPoint(&Exit->front());
  return Back;
}

/// Runs the body for \p Own, in steps of the value in \p StrideVariable, or of
/// 1. omp-flatten-chunk-loops makes the test of the first kind safe from
/// overflow.
void LoopWriter::writeIterations(Iterations Own, Value *StrideVariable) {
  BasicBlock *Before = B.GetInsertBlock();
  PHINode *Number = nullptr;
  BranchInst *Back = writeWhile(
      [&] {
        Number = B.CreatePHI(Counter, 2, "iteration");
        Number->addIncoming(Own.First, Before);
        Number->setMetadata(CounterMetadata, MDNode::get(B.getContext(), {}));
        return B.CreateICmpULE(Number, Own.Last);
      },
      [&] {
        // A body that captures nothing has no parameter for that.
        B.CreateCall(
            &Body, ArrayRef<Value *>({Number, Call.getArgOperand(CapturesArg)})
                       .take_front(Body.arg_size()));
        if (IsOrdered)
          callEntry(withType("dispatch_fini"), {});
        Value *Next = StrideVariable ? B.CreateAdd(Number, load(StrideVariable),
                                                   "", false, IsSigned)
                                     : B.CreateNUWAdd(Number, number(1));
        Number->addIncoming(Next, B.GetInsertBlock());
      });
  if (!getConstant(HasSimd))
    return;
  LLVMContext &Context = B.getContext();
  MDNode *Hint = MDNode::get(
      Context, {MDString::get(Context, "llvm.loop.vectorize.enable"),
                ConstantAsMetadata::get(B.getTrue())});
  MDNode *Properties = MDNode::getDistinct(Context, {nullptr, Hint});
  Properties->replaceOperandWith(0, Properties);
  Back->setMetadata(LLVMContext::MD_loop, Properties);
}

/// Calls \p Write for the chunks of \p All that a static schedule gives this
/// taker. With a \p Chunk of null that is one block at most.
void LoopWriter::writeChunks(StringRef Entry, OMPScheduleType Kind,
                             Iterations All, Value *Chunk, ChunkWriter Write) {
  LoopBounds Own = start(Entry, Kind, All, Chunk ? Chunk : number(0));
  Value *First = load(Own.Lower);
  Value *Span = B.CreateSub(load(Own.Upper), First);
  Value *HasChunk = B.CreateICmpULE(First, All.Last);
  auto WriteFrom = [&](Value *Begin) {
    Value *Left = B.CreateSub(All.Last, Begin);
    Write({Begin, B.CreateAdd(Begin, B.CreateBinaryIntrinsic(Intrinsic::umin,
                                                             Span, Left))});
    return Left;
  };
  if (!Chunk) {
    writeIf(HasChunk, [&] { WriteFrom(First); });
  } else {
    BasicBlock *Before = B.GetInsertBlock();
    PHINode *Begin = nullptr, *More = nullptr;
    writeWhile(
        [&] {
          Begin = B.CreatePHI(Counter, 2, "chunk");
          Begin->addIncoming(First, Before);
          More = B.CreatePHI(B.getInt1Ty(), 2, "more");
          More->addIncoming(HasChunk, Before);
          return More;
        },
        [&] {
          Value *Left = WriteFrom(Begin), *Stride = load(Own.Stride);
          Begin->addIncoming(B.CreateAdd(Begin, Stride), B.GetInsertBlock());
          More->addIncoming(B.CreateICmpULE(Stride, Left), B.GetInsertBlock());
        });
  }
  callEntry(Entry + "_static_fini", {});
}

void LoopWriter::writeDispatch(OMPScheduleType Kind, Iterations All,
                               Value *Chunk) {
  IsOrdered =
      (Kind & OMPScheduleType::ModifierOrdered) != OMPScheduleType::None;
  callEntry(withType("dispatch_init"),
            {B.getInt32(uint32_t(Kind)), All.First, All.Last, number(1),
             B.CreateSExtOrTrunc(Chunk, Counter)});
  LoopBounds Own = addBounds();
  writeWhile(
      [&] {
        return B.CreateIsNotNull(callEntry(
            withType("dispatch_next"),
            {Own.IsLast, Own.Lower, Own.Upper, Own.Stride}, B.getInt32Ty()));
      },
      [&] { writeIterations({load(Own.Lower), load(Own.Upper)}); });
  callEntry("dispatch_deinit", {});
}

void LoopWriter::shareAmongThreads(Iterations All) {
  auto Kind = OMPScheduleType(getConstant(ThreadSchedule));
  Value *Chunk = Clauses[ThreadChunk];
  bool IsChunked = Kind == OMPScheduleType::UnorderedStaticChunked;
  if (IsChunked && match(Chunk, m_One())) {
    LoopBounds Own = start("for", Kind, All, Chunk);
    writeIterations({load(Own.Lower), All.Last}, Own.Stride);
    callEntry("for_static_fini", {});
  } else if (IsChunked || Kind == OMPScheduleType::UnorderedStatic) {
    writeChunks("for", Kind, All, IsChunked ? Chunk : nullptr,
                [&](Iterations Own) { writeIterations(Own); });
  } else {
    writeDispatch(Kind, All, Chunk);
  }
}

void LoopWriter::shareAmongTeams(Iterations All, bool HasThreads) {
  constexpr auto Chunked = OMPScheduleType::OrderedDistributeChunked;
  auto Kind = OMPScheduleType(getConstant(TeamSchedule));
  Value *Chunk = Kind == Chunked ? Clauses[TeamChunk] : nullptr;
  // By this size of chunks, clang leaves the schedule to omp-distribute-loops.
  if (Kind == OMPScheduleType::None && HasThreads)
    Chunk = B.CreateCall(Call.getModule()->getOrInsertFunction(
        "__kmpc_get_hardware_num_threads_in_block", B.getInt32Ty()));
  writeChunks("distribute",
              Chunk ? Chunked : OMPScheduleType::OrderedDistribute, All, Chunk,
              [&](Iterations Own) {
                HasThreads ? shareAmongThreads(Own) : writeIterations(Own);
              });
}

void LoopWriter::write(bool AmongTeams, bool AmongThreads) {
  readClauses();
  Value *Count = Call.getArgOperand(CountArg);
  writeIf(B.CreateIsNotNull(Count), [&] {
    Whole = {number(0), B.CreateSub(Count, number(1))};
    AmongTeams ? shareAmongTeams(Whole, AmongThreads)
               : shareAmongThreads(Whole);
  });
  if (!AmongTeams && !getConstant(HasNoWait))
    callEntry("barrier", {});

  // The program has not asked for the number of threads that flang passes, and
  // a kernel that asks keeps its threads on a CPU.
  Value *Threads = AmongThreads ? Call.getArgOperand(CountArg + 1) : nullptr;
  Call.eraseFromParent();
  while (auto *Unused = dyn_cast_if_present<Instruction>(Threads)) {
    if (!Unused->use_empty())
      break;
    Threads = isa<CastInst>(Unused) ? Unused->getOperand(0) : nullptr;
    Unused->eraseFromParent();
  }
}

/// If the trip count \p Count is of a loop with bounds of 32 bits, has it show
/// that it fits in as many.
void narrowCount(Value *Count) {
  auto *Choice = dyn_cast<SelectInst>(Count);
  Value *Upper = nullptr, *Lower = nullptr;
  if (!Choice ||
      !match(Choice, m_Select(m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(Upper),
                                             m_Value(Lower)),
                              m_Zero(), m_Value())) ||
      ComputeMaxSignificantBits(Upper, Choice->getDataLayout()) > 32 ||
      ComputeMaxSignificantBits(Lower, Choice->getDataLayout()) > 32)
    return;
  IRBuilder<> B(Choice->getNextNode());
  Value *Narrow = B.CreateTrunc(Choice, B.getInt32Ty());
  Value *Wide = B.CreateZExt(Narrow, Choice->getType());
  Choice->replaceUsesWithIf(Wide,
                            [&](Use &U) { return U.getUser() != Narrow; });
}

Instruction *findDivision(Value *Dividend, Instruction::BinaryOps Kind) {
  for (User *U : Dividend->users())
    if (Operator::getOpcode(U) == Kind && U->getOperand(0) == Dividend)
      return cast<Instruction>(U);
  return nullptr;
}

/// flang takes the innermost loop's iteration from \p Counter first, as the
/// remainder of a division. clang starts with the outermost, as the quotient of
/// a division by the size of the loops inside it.
void reverseDivisions(PHINode &Counter) {
  SmallVector<std::pair<Instruction *, Instruction *>> Divisions;
  for (Value *Rest = &Counter;;) {
    Instruction *Remainder = findDivision(Rest, Instruction::URem);
    Instruction *Quotient = findDivision(Rest, Instruction::UDiv);
    // With unsigned types, the program may have such divisions of its own.
    if (!Remainder || Remainder->getNextNode() != Quotient ||
        Remainder->getOperand(1) != Quotient->getOperand(1))
      break;
    Divisions.emplace_back(Remainder, Quotient);
    Rest = Quotient;
  }
  if (Divisions.empty())
    return;
  IRBuilder<> B(Divisions.back().second->getNextNode());
  // Each is the size of one more loop and of those inside it.
  SmallVector<Value *> Sizes;
  for (Instruction *Remainder : make_first_range(Divisions))
    Sizes.push_back(
        Sizes.empty() ? Remainder->getOperand(1)
                      : B.CreateNUWMul(Remainder->getOperand(1), Sizes.back()));

  Value *Rest = &Counter;
  Instruction *Digit = Divisions.back().second;
  for (auto [Pair, Size] : reverse(zip_equal(Divisions, Sizes))) {
    Value *Quotient = B.CreateUDiv(Rest, Size);
    Rest = B.CreateNUWSub(Rest, B.CreateNUWMul(Quotient, Size));
    std::exchange(Digit, Pair.first)->replaceAllUsesWith(Quotient);
  }
  Digit->replaceAllUsesWith(Rest);
  for (auto [Remainder, Quotient] : reverse(Divisions)) {
    Remainder->eraseFromParent();
    Quotient->eraseFromParent();
  }
}

} // namespace

/// Needs the bodies of the loops inlined.
void reorderNests(Module &M) {
  for (BinaryOperator *Product : collect<BinaryOperator>(M))
    if (Product->getType()->isIntegerTy(64) &&
        match(Product, m_NUWMul(m_Value(), m_Value())))
      for (unsigned Factor : {0, 1})
        narrowCount(Product->getOperand(Factor));
  for (PHINode *Counter : collect<PHINode>(M))
    if (Counter->hasMetadata(CounterMetadata))
      reverseDivisions(*Counter);
}

void lowerCallbackLoops(Module &M) {
  for (StringRef Takers : {"for", "distribute", "distribute_for"})
    for (StringRef Type : {"4u", "8u"})
      for (CallInst *Call :
           callsOf(M, ("__kmpc_" + Takers + "_static_loop_" + Type).str()))
        LoopWriter(*Call).write(Takers.starts_with("distribute"),
                                Takers.ends_with("for"));
}

} // namespace offload::link
