//===- Integers.cpp - Integers of the widths that SPIR-V lacks ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Bit-fields, small copies and overflow checks bring in widths such as 24 and
// 128. Such a value is split into words of 64 bits, the lowest first, whose
// spare bits are zero. SPIR-V has only logic for booleans, so arithmetic on i1
// is widened in the same way. So are `long double` and `__float128`, which can
// be copied but not computed with.
//
//===----------------------------------------------------------------------===//

#include "Describe.h"
#include "LegalizePasses.h"
#include "SPIRVForms.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offload::link {
namespace {

using Words = SmallVector<Value *, 2>;

bool isSplit(const Value *V) { return hasIllegalWidth(V->getType()); }

bool needsWords(const Instruction &I) {
  if (isSplit(&I) || any_of(I.operand_values(), isSplit))
    return true;
  auto IsBool = [](const Value *V) { return V->getType()->isIntegerTy(1); };
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return IsBool(I.getOperand(0)) && !Compare->isEquality();
  if (isa<BinaryOperator, LoadInst, FPToSIInst, FPToUIInst, PtrToIntInst>(I))
    return IsBool(&I) && !I.isBitwiseLogicOp();
  if (isa<GetElementPtrInst>(I))
    return any_of(I.operand_values(), IsBool);
  return isa<StoreInst, SwitchInst, SIToFPInst, UIToFPInst, IntToPtrInst>(I) &&
         IsBool(I.getOperand(0));
}

unsigned getWidth(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

Error refuseOperation(const Instruction &I) {
  SmallVector<const Value *> Values{&I};
  append_range(Values, I.operand_values());
  std::string Start = Origin(I).introduce();
  // flang's symbols start with _Q, and a kernel's name holds its procedure's.
  StringRef Name = I.getFunction()->getName();
  bool IsFortran = Name.starts_with("_Q") || Name.contains("__Q");
  for (const Value *V : Values)
    if (isSplit(V) && V->getType()->isFloatingPointTy())
      return createStringError(Start + "the device can copy a '" +
                               (V->getType()->isFP128Ty() ? "__float128"
                                : IsFortran               ? "real(10)"
                                                          : "long double") +
                               "', but not compute with it; use '" +
                               (IsFortran ? "real(8)" : "double") + "'");
  return createStringError(
      Start + "the device has no '" + I.getOpcodeName() + "' for integers of " +
      Twine(getWidth(*find_if(Values, isSplit))) + " bits");
}

/// Legalizes one function. The `lower` members return false for an instruction
/// that they cannot split.
class Legalizer {
public:
  explicit Legalizer(Function &F)
      : F(F), B(F.getContext()), Word(B.getInt64Ty()), Zero(B.getInt64(0)) {}

  Error run();

private:
  /// The words of \p V, with zeros in the spare bits.
  Words get(Value *V);
  /// The words of \p V, extended to \p Count words if that is not 0.
  Words extend(Value *V, bool IsSigned, size_t Count = 0);
  /// Makes \p Result the replacement of \p I.
  void set(Instruction &I, Words Result);
  Words add(Words X, ArrayRef<Value *> Y, Value *Carry);
  Words multiply(const Words &X, const Words &Y);
  Words shift(const Words &X, uint64_t By, bool IsLeft, Value *Fill);
  Words select(Value *Condition, Words X, const Words &Y);
  Value *compare(ICmpInst &I);
  bool lowerBinary(BinaryOperator &I);
  bool lowerCast(CastInst &I);
  void lowerAccess(Instruction &I);
  bool lower(Instruction &I);

  Function &F;
  IRBuilder<> B;
  IntegerType *Word;
  Value *Zero;
  DenseMap<Value *, Words> Split;
  SmallVector<Instruction *> Dead;
};

Words Legalizer::get(Value *V) {
  if (auto Found = Split.find(V); Found != Split.end())
    return Found->second;
  if (isa<ConstantInt, ConstantFP>(V)) {
    APInt All = isa<ConstantInt>(V)
                    ? cast<ConstantInt>(V)->getValue()
                    : cast<ConstantFP>(V)->getValue().bitcastToAPInt();
    return Words(map_range(ArrayRef(All.getRawData(), All.getNumWords()),
                           [&](uint64_t Bits) { return B.getInt64(Bits); }));
  }
  if (isa<UndefValue>(V))
    return Words(divideCeil(getWidth(V), 64), Zero);
  // A kernel's parameter of an illegal width stays, and the SPIR-V writer
  // refuses it.
  Words Result{
      B.CreateZExtOrTrunc(B.CreateBitCast(V, B.getIntNTy(getWidth(V))), Word)};
  Result.resize(divideCeil(getWidth(V), 64), Zero);
  return Result;
}

Words Legalizer::extend(Value *V, bool IsSigned, size_t Count) {
  Words Result = get(V);
  if (IsSigned) {
    unsigned Spare = Result.size() * 64 - getWidth(V);
    Result.back() = B.CreateAShr(B.CreateShl(Result.back(), Spare), Spare);
  }
  if (Count)
    Result.resize(Count, IsSigned ? B.CreateAShr(Result.back(), 63) : Zero);
  return Result;
}

void Legalizer::set(Instruction &I, Words Result) {
  assert(Result.size() == divideCeil(getWidth(&I), 64) &&
         "wrong number of words");
  Dead.push_back(&I);
  if (!isSplit(&I))
    return I.replaceAllUsesWith(B.CreateTrunc(Result[0], I.getType()));
  if (unsigned Used = getWidth(&I) % 64)
    Result.back() = B.CreateAnd(Result.back(), maxUIntN(Used));
  Split[&I] = std::move(Result);
}

Words Legalizer::add(Words X, ArrayRef<Value *> Y, Value *Carry) {
  for (auto [Sum, Term] : zip(X, Y)) {
    Value *Partial = B.CreateAdd(Sum, Term);
    Value *Wrapped = B.CreateICmpULT(Partial, Term);
    Sum = B.CreateAdd(Partial, Carry);
    Carry =
        B.CreateZExt(B.CreateOr(Wrapped, B.CreateICmpULT(Sum, Partial)), Word);
  }
  return X;
}

Words Legalizer::multiply(const Words &X, const Words &Y) {
  size_t Count = X.size();
  Words Result(Count, Zero);
  for (size_t I = 0; I < Count; ++I)
    for (size_t J = 0; I + J < Count; ++J) {
      Words Term(Count, Zero);
      Term[I + J] = B.CreateMul(X[I], Y[J]);
      if (I + J + 1 < Count)
        Term[I + J + 1] = callOpenCL(B, "u_mul_hi", Word, {X[I], Y[J]});
      Result = add(Result, Term, Zero);
    }
  return Result;
}

Words Legalizer::shift(const Words &X, uint64_t By, bool IsLeft, Value *Fill) {
  auto At = [&](int64_t Index) {
    return Index < 0 || Index >= int64_t(X.size()) ? Fill : X[Index];
  };
  Words Result;
  for (int64_t I = 0; I < int64_t(X.size()); ++I) {
    // The bit of X that becomes the lowest of this word.
    int64_t From = I * 64 + (IsLeft ? -int64_t(By) : int64_t(By));
    Value *Low = B.CreateLShr(At(From >> 6), From & 63);
    Result.push_back(From & 63
                         ? B.CreateOr(Low, B.CreateShl(At((From >> 6) + 1),
                                                       64 - (From & 63)))
                         : Low);
  }
  return Result;
}

Words Legalizer::select(Value *Condition, Words X, const Words &Y) {
  for (auto [True, False] : zip(X, Y))
    True = B.CreateSelect(Condition, True, False);
  return X;
}

Value *Legalizer::compare(ICmpInst &I) {
  Words X = extend(I.getOperand(0), I.isSigned());
  Words Y = extend(I.getOperand(1), I.isSigned());
  // The highest word that differs decides.
  Value *Result = nullptr;
  for (auto [Index, Left, Right] : enumerate(X, Y)) {
    Value *Here = B.CreateICmp(Index + 1 == X.size() ? I.getPredicate()
                                                     : I.getUnsignedPredicate(),
                               Left, Right);
    Result = Result ? B.CreateSelect(B.CreateICmpEQ(Left, Right), Result, Here)
                    : Here;
  }
  return Result;
}

bool Legalizer::lowerBinary(BinaryOperator &I) {
  Instruction::BinaryOps Opcode = I.getOpcode();
  bool IsSigned = is_contained(
      {Instruction::SDiv, Instruction::SRem, Instruction::AShr}, Opcode);
  Words X = extend(I.getOperand(0), IsSigned);
  Words Y = extend(I.getOperand(1), IsSigned && !I.isShift());
  if (X.size() == 1 || I.isBitwiseLogicOp()) {
    for (auto [Left, Right] : zip(X, Y))
      Left = B.CreateBinOp(Opcode, Left, Right);
  } else if (Opcode == Instruction::Add) {
    X = add(X, Y, Zero);
  } else if (Opcode == Instruction::Sub) {
    for (Value *&Term : Y)
      Term = B.CreateNot(Term);
    X = add(X, Y, B.getInt64(1));
  } else if (Opcode == Instruction::Mul) {
    X = multiply(X, Y);
  } else if (I.isShift()) {
    Value *Fill = IsSigned ? B.CreateAShr(X.back(), 63) : Zero;
    for (uint64_t By = 1; By < getWidth(&I); By *= 2) {
      Value *Wanted = B.CreateIsNotNull(B.CreateAnd(Y[0], By));
      X = select(Wanted, shift(X, By, Opcode == Instruction::Shl, Fill), X);
    }
  } else {
    return false;
  }
  set(I, X);
  return true;
}

bool Legalizer::lowerCast(CastInst &I) {
  Value *Source = I.getOperand(0);
  bool IsSigned = isa<SExtInst, SIToFPInst>(I);
  bool From = I.getSrcTy()->isIntegerTy(), To = I.getDestTy()->isIntegerTy();
  if ((From && To) || (isa<BitCastInst>(I) && isSplit(Source) && isSplit(&I)))
    set(I, extend(Source, IsSigned, divideCeil(getWidth(&I), 64)));
  else if (isa<BitCastInst>(I) || (!From && !To) || getWidth(Source) > 64 ||
           getWidth(&I) > 64)
    return false;
  else if (From)
    I.setOperand(0, extend(Source, IsSigned)[0]);
  else
    set(I, {B.CreateCast(I.getOpcode(), Source, Word)});
  return true;
}

void Legalizer::lowerAccess(Instruction &I) {
  uint64_t Size = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  bool Loads = isa<LoadInst>(I);
  Words Data = Loads ? Words(divideCeil(Size, 8), Zero) : get(I.getOperand(0));
  for (uint64_t Offset = 0; Offset < Size;) {
    uint64_t Piece = bit_floor(std::min<uint64_t>(Size - Offset, 8));
    Type *T = B.getIntNTy(Piece * 8);
    Value *At = B.CreateConstInBoundsGEP1_64(
        B.getInt8Ty(), getLoadStorePointerOperand(&I), Offset);
    Align Alignment = commonAlignment(getLoadStoreAlignment(&I), Offset);
    Value *&Part = Data[Offset / 8];
    if (Loads) {
      Value *Loaded = B.CreateAlignedLoad(T, At, Alignment, I.isVolatile());
      Part = B.CreateOr(
          Part, B.CreateShl(B.CreateZExt(Loaded, Word), Offset % 8 * 8));
    } else {
      B.CreateAlignedStore(B.CreateTrunc(B.CreateLShr(Part, Offset % 8 * 8), T),
                           At, Alignment, I.isVolatile());
    }
    Offset += Piece;
  }
  if (Loads)
    set(I, Data);
  else
    Dead.push_back(&I);
}

bool Legalizer::lower(Instruction &I) {
  B.SetInsertPoint(&I);
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return I.getType()->isIntegerTy() && lowerBinary(*Binary);
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return lowerCast(*Cast);
  if (auto *Compare = dyn_cast<ICmpInst>(&I)) {
    I.replaceAllUsesWith(compare(*Compare));
    Dead.push_back(&I);
  } else if (isa<LoadInst, StoreInst>(I) && !I.isAtomic()) {
    lowerAccess(I);
  } else if (isa<SelectInst>(I)) {
    set(I, select(I.getOperand(0), get(I.getOperand(1)), get(I.getOperand(2))));
  } else if (isa<FreezeInst>(I)) {
    set(I, get(I.getOperand(0)));
  } else if (isa<GetElementPtrInst>(I)) {
    for (Use &Index : drop_begin(I.operands()))
      if (isSplit(Index) || getWidth(Index) == 1)
        Index.set(extend(Index, true)[0]);
  } else if (auto *Switch = dyn_cast<SwitchInst>(&I);
             Switch && getWidth(Switch->getCondition()) <= 64) {
    Switch->setCondition(get(Switch->getCondition())[0]);
    for (auto Case : Switch->cases())
      Case.setValue(B.getInt64(Case.getCaseValue()->getZExtValue()));
  } else {
    return false;
  }
  return true;
}

Error Legalizer::run() {
  SmallVector<Instruction *> Work;
  SmallVector<PHINode *> Phis;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (needsWords(I))
        Work.push_back(&I);
  for (Instruction *I : Work) {
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      Phis.push_back(Phi);
      Dead.push_back(Phi);
      for (unsigned Bit = 0; Bit < getWidth(Phi); Bit += 64)
        Split[Phi].push_back(PHINode::Create(Word, 0, "", Phi->getIterator()));
    } else if (!lower(*I)) {
      return refuseOperation(*I);
    }
  }
  for (PHINode *Phi : Phis)
    for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks())) {
      B.SetInsertPoint(From->getTerminator());
      Words Values = get(V);
      for (auto [New, Part] : zip(Split[Phi], Values))
        cast<PHINode>(New)->addIncoming(Part, From);
    }
  for (Instruction *I : Dead)
    I->dropAllReferences();
  for (Instruction *I : Dead)
    I->eraseFromParent();
  return Error::success();
}

} // namespace

Error legalizeIntegers(Function &F) { return Legalizer(F).run(); }

} // namespace offload::link
