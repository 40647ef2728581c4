//===- WorkItem.cpp - Work-item ids and collectives -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WorkItem.h"
#include "Symbols.h"

using namespace llvm;
using spv::GroupOperation::Reduce, spv::GroupOperation::InclusiveScan,
    spv::GroupOperation::ExclusiveScan;

namespace zep::compiler {
namespace {

constexpr unsigned MinLanes = 8, MaxLanes = 32;

/// The instruction, or else the intrinsic, for each enumerator of Combiner.
constexpr std::pair<unsigned, Intrinsic::ID> Combiners[] = {
    {Instruction::Add, 0},  {Instruction::Mul, 0},  {Instruction::And, 0},
    {Instruction::Or, 0},   {Instruction::Xor, 0},  {0, Intrinsic::smin},
    {0, Intrinsic::umin},   {0, Intrinsic::smax},   {0, Intrinsic::umax},
    {Instruction::FAdd, 0}, {Instruction::FMul, 0}, {0, Intrinsic::minnum},
    {0, Intrinsic::maxnum}};
static_assert(std::size(Combiners) == size_t(Combiner::FMax) + 1);

Constant *getIdentity(Combiner How, Type *T) {
  if (How == Combiner::FMin || How == Combiner::FMax)
    return ConstantFP::getInfinity(T, How == Combiner::FMax);
  auto [Opcode, Id] = Combiners[size_t(How)];
  return Opcode ? ConstantExpr::getBinOpIdentity(Opcode, T, false, true)
                : ConstantExpr::getIntrinsicIdentity(Id, T);
}

} // namespace

Value *WorkItem::linearize(ArrayRef<Value *> LocalId) {
  assert(!LocalId.empty() && LocalId.size() <= 3 && "an id has 1 to 3 parts");
  Value *Linear = LocalId.back();
  for (unsigned Dim = LocalId.size() - 1; Dim-- > 0;)
    Linear = B.CreateNUWAdd(
        B.CreateNUWMul(Linear, query(Primitive::LocalSize, Dim)), LocalId[Dim]);
  return Linear;
}

Value *WorkItem::linearId() {
  return linearize({query(Primitive::LocalId, 0), query(Primitive::LocalId, 1),
                    query(Primitive::LocalId, 2)});
}

Value *WorkItem::groupItems() {
  Value *Items = query(Primitive::LocalSize, 0);
  for (unsigned Dim : {1, 2})
    Items = B.CreateNUWMul(Items, query(Primitive::LocalSize, Dim));
  return Items;
}

Value *WorkItem::subgroups() {
  Value *Last = B.CreateSub(groupItems(), B.getInt32(1));
  return B.CreateAdd(B.CreateUDiv(Last, maxLanes()), B.getInt32(1));
}

Value *WorkItem::lanes() {
  Value *First = B.CreateSub(linearId(), lane());
  return B.CreateBinaryIntrinsic(Intrinsic::umin, maxLanes(),
                                 B.CreateSub(groupItems(), First));
}

Value *WorkItem::firstLanes(Value *Count) {
  Value *Rest =
      B.CreateShl(B.getInt64(-1), B.CreateZExt(Count, B.getInt64Ty()));
  return B.CreateNot(B.CreateTrunc(Rest, B.getInt32Ty()));
}

Value *WorkItem::widenMask(Value *Mask) {
  return B.CreateInsertElement(
      Constant::getNullValue(FixedVectorType::get(B.getInt32Ty(), 4)), Mask,
      uint64_t(0));
}

Value *WorkItem::shuffle(Value *Mask, Value *V, Value *Lane) {
  Lane = B.CreateAnd(Lane, B.CreateSub(maxLanes(), B.getInt32(1)));
  return R.mapLanes(V->getType(), V, [&](ArrayRef<Value *> Scalars) {
    Type *T = Scalars[0]->getType();
    unsigned Width = R.M.getDataLayout().getTypeSizeInBits(T);
    Value *Bits = B.CreateBitOrPointerCast(Scalars[0], B.getIntNTy(Width));
    Value *Result = B.getIntN(Width, 0);
    for (unsigned Shift = 0; Shift < Width; Shift += 32) {
      Value *Word =
          B.CreateZExtOrTrunc(B.CreateLShr(Bits, Shift), B.getInt32Ty());
      Word = R.call(Primitive::SubgroupShuffle, {Mask, Word, Lane});
      Word = B.CreateZExtOrTrunc(Word, Bits->getType());
      Result = B.CreateOr(B.CreateShl(Word, Shift), Result);
    }
    return B.CreateBitOrPointerCast(Result, T);
  });
}

Value *WorkItem::combine(Combiner How, Value *X, Value *Y) {
  auto [Opcode, Id] = Combiners[size_t(How)];
  return Opcode ? B.CreateBinOp(Instruction::BinaryOps(Opcode), X, Y)
                : B.CreateBinaryIntrinsic(Id, X, Y);
}

Value *WorkItem::loop(Value *Begin, Value *End, Value *Step, Value *Carried,
                      function_ref<Value *(Value *, Value *)> Body) {
  BasicBlock *Before = B.GetInsertBlock();
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Before->getParent());
  };
  BasicBlock *Header = NewBlock(), *Inside = NewBlock(), *After = NewBlock();
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *Index = B.CreatePHI(Begin->getType(), 2);
  PHINode *Running = B.CreatePHI(Carried->getType(), 2);
  Index->addIncoming(Begin, Before);
  Running->addIncoming(Carried, Before);
  B.CreateCondBr(B.CreateICmpULT(Index, End), Inside, After);
  B.SetInsertPoint(Inside);
  Value *Next = Body(Index, Running);
  Running->addIncoming(Next, B.GetInsertBlock());
  Index->addIncoming(B.CreateAdd(Index, Step), B.GetInsertBlock());
  B.CreateBr(Header);
  B.SetInsertPoint(After);
  return Running;
}

void WorkItem::storeIf(Value *Condition, Value *V, Value *Pointer) {
  Function *F = B.GetInsertBlock()->getParent();
  BasicBlock *Then = BasicBlock::Create(B.getContext(), "", F);
  BasicBlock *After = BasicBlock::Create(B.getContext(), "", F);
  B.CreateCondBr(Condition, Then, After);
  B.SetInsertPoint(Then);
  B.CreateStore(V, Pointer);
  B.CreateBr(After);
  B.SetInsertPoint(After);
}

/// Returns the address of a scratch slot in local memory. There are eight bytes
/// for each sub-group. Every use ends with a barrier, so that the next use may
/// start at once.
Value *WorkItem::scratch(Value *Index) {
  std::string Name = makeSymbol(InternalPrefix, "collectives");
  GlobalVariable *Scratch = R.M.getNamedGlobal(Name);
  if (!Scratch) {
    Type *T = ArrayType::get(B.getInt64Ty(), MaxGroupSize / MinLanes);
    Scratch = new GlobalVariable(R.M, T, false, GlobalValue::InternalLinkage,
                                 UndefValue::get(T), Name, nullptr,
                                 GlobalValue::NotThreadLocal, LocalSpace);
    Scratch->setAlignment(Align(8));
  }
  return B.CreateInBoundsGEP(
      B.getInt64Ty(), B.CreateAddrSpaceCast(Scratch, B.getPtrTy()), Index);
}

Value *WorkItem::broadcastInGroup(Value *V, Value *LinearId) {
  return R.mapLanes(V->getType(), V, [&](ArrayRef<Value *> Scalars) {
    Value *Slot = scratch(B.getInt32(0));
    storeIf(B.CreateICmpEQ(linearId(), LinearId), Scalars[0], Slot);
    R.call(Primitive::Barrier);
    Value *Result = B.CreateLoad(Scalars[0]->getType(), Slot);
    R.call(Primitive::Barrier);
    return Result;
  });
}

Value *WorkItem::scanSubgroup(Combiner How, spv::GroupOperation Kind,
                              Value *V) {
  Value *Mask = allLanes(), *Lane = lane();
  for (unsigned Distance = 1; Distance < MaxLanes; Distance *= 2) {
    Value *Earlier = shuffle(Mask, V, B.CreateSub(Lane, B.getInt32(Distance)));
    V = B.CreateSelect(B.CreateICmpUGE(Lane, B.getInt32(Distance)),
                       combine(How, Earlier, V), V);
  }
  if (Kind == InclusiveScan)
    return V;
  if (Kind == Reduce)
    return shuffle(Mask, V, B.CreateSub(lanes(), B.getInt32(1)));
  Value *Earlier = shuffle(Mask, V, B.CreateSub(Lane, B.getInt32(1)));
  return B.CreateSelect(B.CreateIsNull(Lane), getIdentity(How, V->getType()),
                        Earlier);
}

Value *WorkItem::scanGroup(Combiner How, spv::GroupOperation Kind, Value *V) {
  Type *T = V->getType();
  Value *Own = scanSubgroup(How, Kind == Reduce ? InclusiveScan : Kind, V);
  storeIf(B.CreateICmpEQ(B.CreateAdd(lane(), B.getInt32(1)), lanes()),
          Kind == ExclusiveScan ? combine(How, Own, V) : Own,
          scratch(subgroup()));
  R.call(Primitive::Barrier);
  Value *Sum =
      loop(B.getInt32(0), Kind == Reduce ? subgroups() : subgroup(),
           B.getInt32(1), getIdentity(How, T), [&](Value *I, Value *Sum) {
             return combine(How, Sum, B.CreateLoad(T, scratch(I)));
           });
  R.call(Primitive::Barrier);
  return Kind == Reduce ? Sum : combine(How, Sum, Own);
}

Value *WorkItem::combineLanes(Combiner How, Value *Mask, Value *Wanted,
                              Value *V) {
  Wanted = B.CreateAnd(Wanted, Mask);
  return loop(B.getInt32(0), maxLanes(), B.getInt32(1),
              getIdentity(How, V->getType()), [&](Value *Lane, Value *Sum) {
                Value *Next = combine(How, Sum, shuffle(Mask, V, Lane));
                return B.CreateSelect(
                    B.CreateTrunc(B.CreateLShr(Wanted, Lane), B.getInt1Ty()),
                    Next, Sum);
              });
}

void Reader::emitSubgroupBarrier() {
  call(Primitive::SubgroupBarrier, WorkItem(*this).allLanes());
}

Value *Reader::computeBuiltIn(spv::BuiltIn Which) {
  WorkItem Item(*this);
  auto Query = [&](Primitive P, unsigned Dim) {
    return B.CreateZExt(Item.query(P, Dim), B.getInt64Ty());
  };
  auto Size = [&](unsigned Dim) {
    Value *Groups = Query(Primitive::GroupCount, Dim);
    return B.CreateMul(Groups, Query(Primitive::LocalSize, Dim), "", true,
                       true);
  };
  auto IdWithoutOffset = [&](unsigned Dim) {
    Value *Group = Query(Primitive::GroupId, Dim);
    Value *First =
        B.CreateMul(Group, Query(Primitive::LocalSize, Dim), "", true, true);
    return B.CreateAdd(First, Query(Primitive::LocalId, Dim), "", true, true);
  };
  auto Triple = [&](auto Make) {
    Value *V = PoisonValue::get(FixedVectorType::get(B.getInt64Ty(), 3));
    for (unsigned Dim = 0; Dim < 3; ++Dim)
      V = B.CreateInsertElement(V, Make(Dim), Dim);
    return V;
  };
  auto TripleOf = [&](Primitive P) {
    return Triple([&](unsigned Dim) { return Query(P, Dim); });
  };
  auto Before = [&](unsigned Extra) {
    return Item.firstLanes(B.CreateAdd(Item.lane(), B.getInt32(Extra)));
  };

  using enum spv::BuiltIn;
  switch (Which) {
  case LocalInvocationId:
    return TripleOf(Primitive::LocalId);
  case WorkgroupSize:
  case EnqueuedWorkgroupSize:
    return TripleOf(Primitive::LocalSize);
  case WorkgroupId:
    return TripleOf(Primitive::GroupId);
  case NumWorkgroups:
    return TripleOf(Primitive::GroupCount);
  case GlobalOffset:
    return TripleOf(Primitive::GlobalOffset);
  case GlobalSize:
    return Triple(Size);
  case GlobalInvocationId:
    return Triple([&](unsigned Dim) {
      Value *Id = IdWithoutOffset(Dim);
      return B.CreateAdd(Id, Query(Primitive::GlobalOffset, Dim));
    });
  case GlobalLinearId: {
    Value *Linear = IdWithoutOffset(2);
    for (unsigned Dim : {1, 0}) {
      Linear = B.CreateMul(Linear, Size(Dim));
      Linear = B.CreateAdd(Linear, IdWithoutOffset(Dim));
    }
    return Linear;
  }
  case LocalInvocationIndex:
    return Item.linearId();
  case WorkDim: {
    // A launch does not state its number of dimensions, so take the last
    // dimension that has more than one item.
    Value *Dims = B.getInt32(1);
    for (unsigned Dim : {1, 2})
      Dims = B.CreateSelect(B.CreateICmpUGT(Size(Dim), B.getInt64(1)),
                            B.getInt32(Dim + 1), Dims);
    return Dims;
  }
  case SubgroupSize:
    return Item.lanes();
  case SubgroupMaxSize:
    return Item.maxLanes();
  case NumSubgroups:
  case NumEnqueuedSubgroups:
    return Item.subgroups();
  case SubgroupId:
    return Item.subgroup();
  case SubgroupLocalInvocationId:
    return Item.lane();
  case SubgroupEqMask:
    return Item.widenMask(B.CreateShl(B.getInt32(1), Item.lane()));
  case SubgroupLtMask:
  case SubgroupLeMask:
    return Item.widenMask(Before(Which == SubgroupLeMask));
  case SubgroupGeMask:
  case SubgroupGtMask:
    return Item.widenMask(
        B.CreateXor(Item.allLanes(), Before(Which == SubgroupGtMask)));
  default:
    return nullptr;
  }
}

} // namespace zep::compiler
