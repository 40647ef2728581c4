//===- Groups.cpp - Group and sub-group instructions ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WorkItem.h"

using namespace llvm;
using enum spv::Op;
using spv::GroupOperation::Reduce, spv::GroupOperation::InclusiveScan,
    spv::GroupOperation::ExclusiveScan;

namespace zep::compiler {
namespace {

/// The kinds of type that lanes can exchange.
constexpr unsigned Movable = Bools | Ints | Floats | Pointers;

struct ReductionRow {
  spv::Op Opcode, NonUniform;
  Combiner How;
  unsigned Kinds;
};
constexpr ReductionRow Reductions[] = {
    {OpGroupIAdd, OpGroupNonUniformIAdd, Combiner::Add, Ints},
    {OpGroupFAdd, OpGroupNonUniformFAdd, Combiner::FAdd, Floats},
    {OpGroupIMulKHR, OpGroupNonUniformIMul, Combiner::Mul, Ints},
    {OpGroupFMulKHR, OpGroupNonUniformFMul, Combiner::FMul, Floats},
    {OpGroupSMin, OpGroupNonUniformSMin, Combiner::SMin, Ints},
    {OpGroupUMin, OpGroupNonUniformUMin, Combiner::UMin, Ints},
    {OpGroupFMin, OpGroupNonUniformFMin, Combiner::FMin, Floats},
    {OpGroupSMax, OpGroupNonUniformSMax, Combiner::SMax, Ints},
    {OpGroupUMax, OpGroupNonUniformUMax, Combiner::UMax, Ints},
    {OpGroupFMax, OpGroupNonUniformFMax, Combiner::FMax, Floats},
    {OpGroupBitwiseAndKHR, OpGroupNonUniformBitwiseAnd, Combiner::And, Ints},
    {OpGroupBitwiseOrKHR, OpGroupNonUniformBitwiseOr, Combiner::Or, Ints},
    {OpGroupBitwiseXorKHR, OpGroupNonUniformBitwiseXor, Combiner::Xor, Ints},
    {OpGroupLogicalAndKHR, OpGroupNonUniformLogicalAnd, Combiner::And, Bools},
    {OpGroupLogicalOrKHR, OpGroupNonUniformLogicalOr, Combiner::Or, Bools},
    {OpGroupLogicalXorKHR, OpGroupNonUniformLogicalXor, Combiner::Xor, Bools},
};

/// Reads the group and sub-group instructions. Each public function returns
/// nullopt for an opcode of another family.
class GroupReader {
public:
  explicit GroupReader(Reader &R) : R(R), B(R.B), Item(R) {}

  std::optional<Value *> readUniform();
  std::optional<Value *> readNonUniform();
  std::optional<Value *> readIntel();

private:
  /// Whether the scope in operand 0 is the work-group rather than a sub-group.
  bool spansGroup() {
    auto Scope = spv::Scope(R.constantOperand(0).value_or(0));
    if (Scope != spv::Scope::Workgroup && Scope != spv::Scope::Subgroup)
      R.fail("the scope must be a work-group or a sub-group");
    return Scope == spv::Scope::Workgroup;
  }
  Value *active() {
    if (spansGroup())
      R.fail("the scope must be a sub-group");
    return R.call(Primitive::SubgroupActive);
  }
  Value *count(unsigned Index) {
    return R.unsignedOperand(Index, B.getInt32Ty());
  }
  Value *ballotOperand(unsigned Index) {
    Value *Words = R.operand(Index, FixedVectorType::get(B.getInt32Ty(), 4));
    return B.CreateAnd(B.CreateExtractElement(Words, uint64_t(0)),
                       Item.allLanes());
  }
  Value *ballot(Value *Mask, Value *Vote) {
    return R.call(Primitive::SubgroupBallot, {Mask, Vote});
  }
  Value *vote(Value *Mask, Value *Vote, bool All) {
    return All ? B.CreateICmpEQ(ballot(Mask, Vote), Mask)
               : B.CreateIsNotNull(ballot(Mask, Vote));
  }
  Value *lowestLane(Value *Mask) {
    return B.CreateBinaryIntrinsic(Intrinsic::cttz, Mask, B.getFalse());
  }
  Value *testBit(Value *Mask, Value *Bit) {
    return B.CreateAnd(
        B.CreateICmpULT(Bit, B.getInt32(32)),
        B.CreateTrunc(B.CreateLShr(Mask, B.CreateAnd(Bit, 31)), B.getInt1Ty()));
  }
  Value *shuffleFrom(Value *Lane) {
    return Item.shuffle(active(), R.operand(1, Movable), Lane);
  }
  Value *clusterOperand(unsigned Index);
  Value *wantedLanes();
  Value *readReduction(const ReductionRow &Row);
  Value *readBroadcast();
  Value *readAsyncCopy();

  Reader &R;
  IRBuilderBase &B;
  WorkItem Item;
};

Value *GroupReader::clusterOperand(unsigned Index) {
  return B.CreateBinaryIntrinsic(Intrinsic::umin, count(Index),
                                 Item.maxLanes());
}

/// Returns the lanes whose values go into this lane's result, by the group
/// operation in operand 1.
Value *GroupReader::wantedLanes() {
  switch (spv::GroupOperation(R.word(1))) {
  case Reduce:
    return B.getInt32(-1);
  case InclusiveScan:
    return Item.firstLanes(B.CreateAdd(Item.lane(), B.getInt32(1)));
  case ExclusiveScan:
    return Item.firstLanes(Item.lane());
  case spv::GroupOperation::ClusteredReduce: {
    Value *Size = clusterOperand(3);
    Value *First = B.CreateAnd(Item.lane(), B.CreateNeg(Size));
    return B.CreateShl(Item.firstLanes(Size), First);
  }
  default:
    R.fail("partitioned operations are not supported");
    return B.getInt32(0);
  }
}

Value *GroupReader::readReduction(const ReductionRow &Row) {
  Type *T = R.resultType(Row.Kinds);
  if (R.opcode() == Row.NonUniform) {
    Value *Mask = active();
    return Item.combineLanes(Row.How, Mask, wantedLanes(), R.operand(2, T));
  }
  auto Kind = spv::GroupOperation(R.word(1));
  if (Kind > ExclusiveScan)
    return R.fail("the operation must be a reduction or a scan");
  return R.mapLanes(T, R.operand(2, T), [&](ArrayRef<Value *> Scalars) {
    return spansGroup() ? Item.scanGroup(Row.How, Kind, Scalars[0])
                        : Item.scanSubgroup(Row.How, Kind, Scalars[0]);
  });
}

Value *GroupReader::readBroadcast() {
  Value *V = R.operand(1, Movable);
  if (!spansGroup())
    return Item.shuffle(Item.allLanes(), V, count(2));
  Value *Id = R.operand(2, Ints);
  Id = B.CreateZExtOrTrunc(Id, Id->getType()->getWithNewBitWidth(32));
  if (!Id->getType()->isVectorTy())
    return Item.broadcastInGroup(V, Id);
  if (countLanes(Id->getType()) > 3)
    return R.fail("a local id has at most three dimensions");
  SmallVector<Value *> Ids;
  for (unsigned Dim = 0; Dim < countLanes(Id->getType()); ++Dim)
    Ids.push_back(B.CreateExtractElement(Id, Dim));
  return Item.broadcastInGroup(V, Item.linearize(Ids));
}

/// Each item copies its share at once, so waiting for the event is only a
/// barrier.
Value *GroupReader::readAsyncCopy() {
  Type *Long = B.getInt64Ty();
  bool ToLocal = R.storageOf(1) == spv::StorageClass::Workgroup;
  const DataLayout &Layout = R.M.getDataLayout();
  Type *T = R.pointeeOf(1);
  // clang may pass an array where it means the first element.
  while (T->isArrayTy())
    T = T->getArrayElementType();
  Value *To = R.pointerOperand(1), *From = R.pointerOperand(2);
  Value *Count = R.unsignedOperand(3, Long),
        *Stride = R.unsignedOperand(4, Long);
  Value *First = spansGroup() ? Item.linearId() : Item.lane();
  Value *Step = spansGroup() ? Item.groupItems() : Item.lanes();
  First = B.CreateZExt(First, Long);
  return Item.loop(First, Count, B.CreateZExt(Step, Long), R.pointerOperand(5),
                   [&](Value *I, Value *Event) {
                     Value *Strided = B.CreateMul(I, Stride);
                     Value *Target = B.CreateGEP(T, To, ToLocal ? I : Strided);
                     Align Alignment = Layout.getABITypeAlign(T);
                     B.CreateMemCpy(Target, Alignment,
                                    B.CreateGEP(T, From, ToLocal ? Strided : I),
                                    Alignment, Layout.getTypeAllocSize(T));
                     return Event;
                   });
}

std::optional<Value *> GroupReader::readUniform() {
  for (const ReductionRow &Row : Reductions)
    if (R.opcode() == Row.Opcode || R.opcode() == Row.NonUniform)
      return readReduction(Row);
  switch (R.opcode()) {
  case OpGroupAll:
  case OpGroupAny: {
    bool All = R.opcode() == OpGroupAll;
    Value *Vote = R.operand(1, B.getInt1Ty());
    if (spansGroup())
      return Item.scanGroup(All ? Combiner::And : Combiner::Or, Reduce, Vote);
    return vote(Item.allLanes(), Vote, All);
  }
  case OpGroupBroadcast:
    return readBroadcast();
  case OpGroupAsyncCopy:
    return readAsyncCopy();
  case OpGroupWaitEvents:
    if (spansGroup())
      return R.call(Primitive::Barrier);
    R.emitSubgroupBarrier();
    return nullptr;
  default:
    return std::nullopt;
  }
}

std::optional<Value *> GroupReader::readNonUniform() {
  switch (R.opcode()) {
  case OpGroupNonUniformElect:
    return B.CreateICmpEQ(lowestLane(active()), Item.lane());
  case OpGroupNonUniformAll:
  case OpGroupNonUniformAny:
    return vote(active(), R.operand(1, B.getInt1Ty()),
                R.opcode() == OpGroupNonUniformAll);
  case OpGroupNonUniformAllEqual: {
    Value *Mask = active(), *V = R.operand(1, Movable);
    Value *Same = B.CreateCmp(
        V->getType()->isFPOrFPVectorTy() ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ,
        V, Item.shuffle(Mask, V, lowestLane(Mask)));
    return vote(Mask,
                V->getType()->isVectorTy() ? B.CreateAndReduce(Same) : Same,
                true);
  }
  case OpGroupNonUniformBroadcastFirst: {
    Value *Mask = active();
    return Item.shuffle(Mask, R.operand(1, Movable), lowestLane(Mask));
  }
  case OpGroupNonUniformBroadcast:
  case OpGroupNonUniformShuffle:
    return shuffleFrom(count(2));
  case OpGroupNonUniformShuffleXor:
    return shuffleFrom(B.CreateXor(Item.lane(), count(2)));
  case OpGroupNonUniformShuffleUp:
    return shuffleFrom(B.CreateSub(Item.lane(), count(2)));
  case OpGroupNonUniformShuffleDown:
    return shuffleFrom(B.CreateAdd(Item.lane(), count(2)));
  case OpGroupNonUniformRotateKHR: {
    Value *Size = R.numOperands() > 3 ? clusterOperand(3) : Item.maxLanes();
    Value *Lane = Item.lane();
    Value *Change = B.CreateXor(Lane, B.CreateAdd(Lane, count(2)));
    return shuffleFrom(B.CreateXor(
        Lane, B.CreateAnd(Change, B.CreateSub(Size, B.getInt32(1)))));
  }
  case OpGroupNonUniformBallot:
    return Item.widenMask(ballot(active(), R.operand(1, B.getInt1Ty())));
  case OpGroupNonUniformInverseBallot:
    return testBit(ballotOperand(1), Item.lane());
  case OpGroupNonUniformBallotBitExtract:
    return testBit(ballotOperand(1), count(2));
  case OpGroupNonUniformBallotBitCount:
    return B.CreateUnaryIntrinsic(Intrinsic::ctpop,
                                  B.CreateAnd(ballotOperand(2), wantedLanes()));
  case OpGroupNonUniformBallotFindLSB:
    return lowestLane(ballotOperand(1));
  case OpGroupNonUniformBallotFindMSB:
    return B.CreateSub(B.getInt32(31),
                       B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                               ballotOperand(1), B.getFalse()));
  default:
    return std::nullopt;
  }
}

/// Reads the instructions of SPV_INTEL_subgroups, except those on images.
std::optional<Value *> GroupReader::readIntel() {
  switch (R.opcode()) {
  case OpSubgroupShuffleINTEL:
  case OpSubgroupShuffleXorINTEL: {
    Value *Lane = R.opcode() == OpSubgroupShuffleINTEL
                      ? count(1)
                      : B.CreateXor(Item.lane(), count(1));
    return Item.shuffle(R.call(Primitive::SubgroupActive),
                        R.operand(0, Movable), Lane);
  }
  case OpSubgroupShuffleDownINTEL:
  case OpSubgroupShuffleUpINTEL: {
    // Both index two sub-groups' worth of values, laid end to end.
    Type *T = R.resultType(Movable);
    Value *Mask = R.call(Primitive::SubgroupActive), *Size = Item.maxLanes();
    Value *Index =
        B.CreateAdd(Item.lane(), R.opcode() == OpSubgroupShuffleDownINTEL
                                     ? count(2)
                                     : B.CreateSub(Size, count(2)));
    Value *Low = Item.shuffle(Mask, R.operand(0, T), Index);
    Value *High = Item.shuffle(Mask, R.operand(1, T), Index);
    return B.CreateSelect(B.CreateICmpULT(Index, Size), Low, High);
  }
  case OpSubgroupBlockReadINTEL:
  case OpSubgroupBlockWriteINTEL: {
    bool Reads = R.opcode() == OpSubgroupBlockReadINTEL;
    Value *Data =
        Reads ? PoisonValue::get(R.resultType(Ints)) : R.operand(1, Ints);
    Type *Element = Data->getType()->getScalarType();
    Value *Next = B.CreateGEP(Element, R.pointerOperand(0), Item.lane());
    return R.mapLanes(Data->getType(), Data, [&](ArrayRef<Value *> Scalars) {
      Value *At =
          std::exchange(Next, B.CreateGEP(Element, Next, Item.maxLanes()));
      if (!Reads)
        B.CreateStore(Scalars[0], At);
      return Reads ? B.CreateLoad(Element, At) : Scalars[0];
    });
  }
  default:
    return std::nullopt;
  }
}

} // namespace

Reader::Outcome Reader::readGroup() {
  // The identities of min and max are infinite, even if the program promises
  // finite values.
  IRBuilderBase::FastMathFlagGuard Restore(B);
  B.clearFastMathFlags();
  GroupReader Group(*this);
  for (auto Read : {&GroupReader::readUniform, &GroupReader::readNonUniform,
                    &GroupReader::readIntel})
    if (Outcome V = (Group.*Read)())
      return V;
  return std::nullopt;
}

} // namespace zep::compiler
