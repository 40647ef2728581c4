//===- Nests.cpp - Steps through a collapsed nest without dividing --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// clang runs a nest with `collapse` as one loop with a counter of 64 bits, and
// divides that counter in each iteration. A GPU is slow at both. But the
// counter is a number in a mixed radix: each loop of the nest gives one
// *digit*, whose *radix* is the trip count of that loop. So a thread can keep
// the digits instead, each in the width of its own loop, and add the digits of
// its stride with carries. A thread's first iteration and its stride fit in 32
// bits, however large the nest is.
//
// A CPU keeps clang's counter, from which the driver restores the nest.
//
//===----------------------------------------------------------------------===//

#include "Divisions.h"
#include "IRUtils.h"
#include "Loops.h"
#include "OpenMPPasses.h"
#include "RuntimeHooks.h"
#include "SPIRVForms.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// Whether \p A and \p B are the same arithmetic on the same values. clang
/// computes a trip count anew wherever it needs one.
bool isSameExpression(Value *A, Value *B, unsigned Depth = 8) {
  auto *First = dyn_cast<Instruction>(A), *Second = dyn_cast<Instruction>(B);
  if (A == B || !Depth || !First || !Second)
    return A == B;
  return isa<BinaryOperator, CastInst>(First) &&
         First->isSameOperationAs(Second) &&
         all_of(zip(First->operand_values(), Second->operand_values()),
                [&](auto Pair) {
                  auto [Left, Right] = Pair;
                  return isSameExpression(Left, Right, Depth - 1);
                });
}

/// The trip count of one loop.
struct Radix {
  Value *Count;
  bool IsSigned;
};

/// A product of trip counts, of which clang has multiplied the constant ones.
struct CountProduct {
  explicit CountProduct(Value *V) { multiply(V, /*IsSigned=*/true); }

  /// Drops the factors that \p Inner lacks. Returns them if they are one trip
  /// count, and if \p Inner has no others than this product.
  std::optional<Radix> reduceTo(const CountProduct &Inner,
                                LLVMContext &Context) {
    SmallVector<Radix> Dropped = std::exchange(Factors, {});
    uint64_t Before = std::exchange(Fixed, Inner.Fixed);
    for (const Radix &Factor : Inner.Factors) {
      auto *Found = find_if(Dropped, [&](const Radix &Own) {
        return isSameExpression(Own.Count, Factor.Count);
      });
      if (Found == Dropped.end())
        return std::nullopt;
      Factors.push_back(*Found);
      Dropped.erase(Found);
    }
    if (Dropped.size() == 1 && Before == Fixed)
      return Dropped.front();
    if (!Dropped.empty() || !Before || !Fixed || Before % Fixed)
      return std::nullopt;
    uint64_t Count = Before / Fixed;
    Type *T = Type::getIntNTy(Context, isUInt<32>(Count) ? 32 : 64);
    return Radix{ConstantInt::get(T, Count), /*IsSigned=*/false};
  }

private:
  void multiply(Value *V, bool IsSigned) {
    Value *Left, *Right;
    if (auto *Known = dyn_cast<ConstantInt>(V)) {
      Fixed *= Known->getZExtValue();
    } else if (match(V, m_ZExtOrSExt(m_Value(Left)))) {
      multiply(Left, isa<SExtInst>(V));
    } else if (match(V, m_Mul(m_Value(Left), m_Value(Right)))) {
      multiply(Left, IsSigned);
      multiply(Right, IsSigned);
    } else {
      Factors.push_back({V, IsSigned});
    }
  }

  SmallVector<Radix> Factors;
  uint64_t Fixed = 1;
};

/// clang's code for a nest. It computes each digit but the last as
/// `Digit = Rest / Weight; Rest -= Digit * Weight`, where `Rest` starts as the
/// counter and ends as the last digit.
struct Nest {
  /// The number of iterations.
  Value *Total;
  /// For each loop, the outermost first.
  SmallVector<Radix> Radixes;
  /// For each loop, the instructions that compute its digit. clang repeats
  /// them for the digits that follow.
  SmallVector<SmallVector<Instruction *>> Digits;
};

/// The values that the argument \p Bound of \p Start is set to before the call,
/// in order. clang first sets the bounds of the whole nest. In a combined loop
/// it then sets those of the team's chunk.
SmallVector<Value *> findBounds(CallInst &Start, unsigned Bound,
                                const DominatorTree &Dominators) {
  SmallVector<StoreInst *> Stores;
  for (User *U : Start.getArgOperand(Bound)->users())
    if (auto *Store = dyn_cast<StoreInst>(U);
        Store && Dominators.dominates(Store, &Start))
      Stores.push_back(Store);
  sort(Stores,
       [&](StoreInst *A, StoreInst *B) { return Dominators.dominates(A, B); });
  return map_to_vector(
      Stores, [](StoreInst *Store) { return Store->getValueOperand(); });
}

/// The size of the nest, if \p Start deals out all its iterations one by one.
/// Otherwise null.
Value *findTotal(CallInst &Start, const DominatorTree &Dominators) {
  SmallVector<Value *> Lower = findBounds(Start, LowerArg, Dominators);
  SmallVector<Value *> Upper = findBounds(Start, UpperArg, Dominators);
  // On a GPU, the schedule Interleaved has the whole nest for a team's chunk.
  bool IsWhole = match(Start.getArgOperand(ScheduleArg),
                       m_SpecificInt(omphooks::Interleaved)) ||
                 (hasChunksOfOne(Start) && Lower.size() == 1);
  Value *Total = nullptr;
  return IsWhole && !Lower.empty() && match(Lower.front(), m_Zero()) &&
                 !Upper.empty() &&
                 match(Upper.front(), m_Sub(m_Value(Total), m_One()))
             ? Total
             : nullptr;
}

/// The counter that the body of \p Strided reads. Unless the loop is combined
/// with `distribute`, it belongs to an inner loop that runs once.
PHINode *findCounter(StridedLoop Strided, Value *Lower) {
  if (auto *Own = dyn_cast<PHINode>(Strided.Step->getOperand(0)))
    return Own;
  if (Strided.Turns->getSubLoops().size() == 1)
    for (PHINode &Phi : Strided.Turns->getSubLoops()[0]->getHeader()->phis())
      if (any_of(Phi.incoming_values(),
                 [&](Value *V) { return match(V, m_Load(m_Specific(Lower))); }))
        return &Phi;
  return nullptr;
}

std::optional<Nest> matchNest(Value *Total, PHINode &Counter) {
  Nest Found{Total, {}, {}};
  CountProduct Size(Total);
  SmallVector<Instruction *> Rests{&Counter};
  for (;;) {
    // The program cannot name the counter, so all these divisions are clang's.
    SmallVector<Instruction *> Divisions, Remainders;
    for (Instruction *Rest : Rests)
      for (User *U : Rest->users())
        if (match(U, m_IDiv(m_Specific(Rest), m_Value())))
          Divisions.push_back(cast<Instruction>(U));
    if (Divisions.empty())
      break;
    Value *Weight = Divisions.front()->getOperand(1);
    auto IsWeight = [&](Value *V) { return isSameExpression(V, Weight, 16); };
    for (Instruction *Rest : Rests)
      for (User *U : Rest->users())
        if (Value *Digit, *Factor;
            match(U, m_Sub(m_Specific(Rest),
                           m_Mul(m_Value(Digit), m_Value(Factor)))) &&
            is_contained(Divisions, Digit) && IsWeight(Factor))
          Remainders.push_back(cast<Instruction>(U));
    std::optional<Radix> Count =
        Size.reduceTo(CountProduct(Weight), Total->getContext());
    if (!Count || Remainders.empty() || !all_of(Divisions, [&](Instruction *I) {
          return IsWeight(I->getOperand(1));
        }))
      return std::nullopt;
    Found.Radixes.push_back(*Count);
    Found.Digits.push_back(std::move(Divisions));
    Rests = std::move(Remainders);
  }
  std::optional<Radix> Last = Size.reduceTo(
      CountProduct(ConstantInt::get(Total->getType(), 1)), Total->getContext());
  if (Found.Digits.empty() || !Last)
    return std::nullopt;
  Found.Radixes.push_back(*Last);
  Found.Digits.push_back(std::move(Rests));
  return Found;
}

using Values = SmallVector<Value *>;

/// Runs the code of \p Emit only if \p Condition holds. Returns its results, or
/// else those of \p Otherwise.
Values emitIf(IRBuilderBase &B, Value *Condition, ArrayRef<Value *> Otherwise,
              function_ref<Values()> Emit) {
  Instruction *Rest = &*B.GetInsertPoint();
  BasicBlock *Head = Rest->getParent();
  Instruction *End = SplitBlockAndInsertIfThen(Condition, Rest, false);
  B.SetInsertPoint(End);
  Values Results = Emit();
  B.SetInsertPoint(Rest);
  for (auto [Result, Other] : zip_equal(Results, Otherwise)) {
    PHINode *Phi = B.CreatePHI(Result->getType(), 2);
    Phi->addIncoming(Result, End->getParent());
    Phi->addIncoming(Other, Head);
    Result = Phi;
  }
  return Results;
}

/// Builds the arithmetic on the digits of one nest.
class DigitCounter {
public:
  DigitCounter(IRBuilderBase &B, const Nest &Code) : B(B) {
    for (const Radix &Each : Code.Radixes) {
      Counts.push_back(Each.Count);
      Unknown.push_back(PoisonValue::get(Each.Count->getType()));
    }
  }

  /// The digits of \p Number, which has 32 bits. The first may exceed its
  /// radix.
  Values split(Value *Number, bool IsRare) const {
    Values Digits(Counts.size());
    for (size_t Loop = Counts.size() - 1; Loop > 0; --Loop) {
      Type *T = Counts[Loop]->getType();
      // A wider radix exceeds the number, just as the largest divisor does.
      Value *Divisor = Counts[Loop];
      if (T != Number->getType())
        Divisor = B.CreateTrunc(
            B.CreateBinaryIntrinsic(Intrinsic::umin, Divisor,
                                    ConstantInt::get(T, UINT32_MAX)),
            Number->getType());
      DivisionResult Result = divideQuickly(B, Number, Divisor, IsRare);
      Digits[Loop] = B.CreateZExt(Result.Remainder, T);
      Number = Result.Quotient;
    }
    Digits[0] = B.CreateZExt(Number, Counts[0]->getType());
    return Digits;
  }

  /// Adds the digits of \p Stride, a number below the nest's size. Returns the
  /// digits of the sum, and then whether the sum is still below that size.
  Values add(ArrayRef<Value *> Digits, ArrayRef<Value *> Stride) const {
    Values Sum(Counts.size());
    Value *Carry = B.getFalse();
    for (size_t Loop = Counts.size(); Loop-- > 0;) {
      // The comparison comes before the addition, which could overflow.
      Value *Digit = B.CreateAdd(Digits[Loop],
                                 B.CreateZExt(Carry, Digits[Loop]->getType()));
      Value *Room = B.CreateSub(Counts[Loop], Stride[Loop]);
      Carry = B.CreateICmpUGE(Digit, Room);
      Sum[Loop] = B.CreateAdd(Digit, Stride[Loop]);
      if (Loop > 0)
        Sum[Loop] = B.CreateSelect(Carry, B.CreateSub(Digit, Room), Sum[Loop]);
    }
    Sum.push_back(B.CreateNot(Carry));
    return Sum;
  }

  /// The radixes, and a poison value for each digit.
  Values Counts, Unknown;

private:
  IRBuilderBase &B;
};

/// Has the body of the loop use \p Digits, unless \p OnCPU.
void useDigits(const Nest &Code, ArrayRef<Value *> Digits, Value *OnCPU) {
  for (auto [Computations, Digit] : zip_equal(Code.Digits, Digits))
    for (Instruction *Old : Computations) {
      IRBuilder<> B(Old);
      Value *Wide = B.CreateZExt(Digit, Old->getType());
      replace(*Old, emitIf(B, OnCPU, Wide, [&]() -> Values {
        return {B.Insert(Old->clone())};
      })[0]);
    }
}

/// \p More is the phi on which omp-flatten-chunk-loops has \p Turns depend.
void stepByDigits(CallInst &Start, Loop &Turns, PHINode &More,
                  const Nest &Code) {
  // Blocks are about to be split, so their terminators stand for them.
  Instruction *Enter = Turns.getLoopPredecessor()->getTerminator();
  Instruction *Repeat = Turns.getLoopLatch()->getTerminator();
  BasicBlock *Header = Turns.getHeader();
  IRBuilder<> B(Start.getNextNode());
  auto Load = [&](unsigned Arg) {
    return B.CreateTrunc(B.CreateLoad(B.getInt64Ty(), Start.getArgOperand(Arg)),
                         B.getInt32Ty());
  };
  Value *Position = Load(LowerArg), *Stride = Load(StrideArg);

  B.SetInsertPoint(Enter);
  DigitCounter Counter(B, Code);
  Value *OnCPU = isOnCPU(B), *Runs = B.CreateNot(OnCPU);
  // clang does not test the trip counts of a non-rectangular nest.
  for (const Radix &Each : Code.Radixes)
    Runs = B.CreateAnd(
        Runs, B.CreateICmp(Each.IsSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_NE,
                           Each.Count,
                           Constant::getNullValue(Each.Count->getType())));
  // Most launches have a thread for each iteration, and so need no stride.
  Value *Strides = B.CreateAnd(
      Runs, B.CreateICmpUGT(Code.Total, B.CreateZExt(Stride, B.getInt64Ty())));
  Values Stopped = Counter.Unknown;
  Stopped.push_back(B.getFalse());
  Values First = emitIf(B, Runs, Stopped, [&] {
    Values Digits = Counter.split(Position, /*IsRare=*/false);
    Digits.push_back(B.CreateICmpULT(Digits[0], Counter.Counts[0]));
    return Digits;
  });
  Values Step = emitIf(B, Strides, Counter.Unknown,
                       [&] { return Counter.split(Stride, /*IsRare=*/true); });

  Values Digits;
  for (Value *Count : Counter.Counts)
    Digits.push_back(
        PHINode::Create(Count->getType(), 2, "digit", Header->begin()));
  B.SetInsertPoint(Repeat);
  Values Next =
      emitIf(B, Strides, Stopped, [&] { return Counter.add(Digits, Step); });
  for (auto [End, State] : {std::pair(Enter, First), std::pair(Repeat, Next)}) {
    BasicBlock *From = End->getParent();
    for (auto [Digit, Incoming] : zip_first(Digits, State))
      cast<PHINode>(Digit)->addIncoming(Incoming, From);
    B.SetInsertPoint(End);
    More.setIncomingValueForBlock(
        From, B.CreateSelect(OnCPU, More.getIncomingValueForBlock(From),
                             State.back()));
  }
  useDigits(Code, Digits, OnCPU);
}

void stepNest(CallInst &Start) {
  DominatorTree Dominators(*Start.getFunction());
  LoopInfo Loops(Dominators);
  std::optional<StridedLoop> Strided =
      findStridedLoop(Start, Dominators, Loops);
  Value *Total = findTotal(Start, Dominators);
  if (!Strided || !Strided->Turns->getLoopPredecessor() || !Total)
    return;
  auto *More =
      dyn_cast<PHINode>(findTest(*Strided->Turns, Dominators)->getCondition());
  PHINode *Counter = findCounter(*Strided, Start.getArgOperand(LowerArg));
  if (!More || More->getParent() != Strided->Turns->getHeader() || !Counter)
    return;
  // Each radix is a factor of the total, and so is known before the loop.
  std::optional<Nest> Code = matchNest(Total, *Counter);
  if (Code && all_of(Code->Radixes, [](const Radix &Each) {
        return Each.Count->getType()->getIntegerBitWidth() >= 32;
      }))
    stepByDigits(Start, *Strided->Turns, *More, *Code);
}

} // namespace

void stepNests(Module &M) {
  for (StringRef Type : {"8", "8u"})
    for (CallInst *Start : callsOf(M, "__kmpc_for_static_init_" + Type.str()))
      stepNest(*Start);
}

} // namespace offload::link
