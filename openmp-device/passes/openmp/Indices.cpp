//===- Indices.cpp - Reaches neighbouring elements from one index ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A stencil reads `A[(I - 1) * N + J]` and `A[(I + 1) * N + J]`. On an Intel
// GPU each such index takes nine instructions to multiply and to widen,
// although the two differ by `2 * N` in all threads and all iterations. So this
// pass moves the difference to the pointer, `(A + 2 * N)[(I - 1) * N + J]`,
// where it is added once.
//
//===----------------------------------------------------------------------===//

#include "IRUtils.h"
#include "OpenMPPasses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

#include <map>

using namespace llvm;

namespace offload::link {
namespace {

/// An index is compared with this many earlier ones.
constexpr size_t MaxEarlierIndices = 16;
/// These two bound the work for one index.
constexpr unsigned MaxIndexDepth = 6, MaxIndexTerms = 32;

/// A sum of products, modulo 2^64. A product lists the numbers of its factors
/// in order, and maps to its coefficient, which is never 0.
using Polynomial = std::map<SmallVector<unsigned, 2>, uint64_t>;

void addTerm(Polynomial &Sum, const Polynomial::key_type &Product,
             uint64_t Coefficient) {
  uint64_t &Total = Sum[Product];
  Total += Coefficient;
  if (!Total)
    Sum.erase(Product);
}

/// Returns `Left + Scale * Right`.
Polynomial addScaled(Polynomial Left, const Polynomial &Right, int64_t Scale) {
  for (const auto &[Product, Coefficient] : Right)
    addTerm(Left, Product, Coefficient * Scale);
  return Left;
}

Polynomial multiplyOut(const Polynomial &Left, const Polynomial &Right) {
  Polynomial Result;
  for (const auto &[First, A] : Left)
    for (const auto &[Second, B] : Right) {
      Polynomial::key_type Product = First;
      Product.append(Second);
      sort(Product);
      addTerm(Result, Product, A * B);
    }
  return Result;
}

/// Turns indices into polynomials, and back. Each factor stands for a value
/// that is sign-extended to 64 bits.
class IndexAlgebra {
public:
  Polynomial expand(Value *V, unsigned Depth = MaxIndexDepth) {
    Polynomial Result;
    if (auto *Known = dyn_cast<ConstantInt>(V)) {
      addTerm(Result, {}, Known->getSExtValue());
      return Result;
    }
    if (auto *Extension = dyn_cast<SExtInst>(V))
      return expand(Extension->getOperand(0), Depth);
    // Narrow arithmetic agrees with wide arithmetic only if it cannot overflow.
    auto *I = dyn_cast<BinaryOperator>(V);
    if (Depth && I &&
        is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                     I->getOpcode()) &&
        (I->getType()->isIntegerTy(64) || I->hasNoSignedWrap())) {
      Polynomial Left = expand(I->getOperand(0), Depth - 1);
      Polynomial Right = expand(I->getOperand(1), Depth - 1);
      Result = I->getOpcode() == Instruction::Mul
                   ? multiplyOut(Left, Right)
                   : addScaled(Left, Right,
                               I->getOpcode() == Instruction::Add ? 1 : -1);
      if (Result.size() <= MaxIndexTerms)
        return Result;
    }
    return {{{Factors.try_emplace(V, Factors.size()).first->second}, 1}};
  }

  /// Whether \p Sum depends only on the function's parameters, which for a
  /// parallel region are the same in all threads, and is quick to compute.
  bool isFixed(const Polynomial &Sum) const {
    auto IsParameter = [&](unsigned Factor) {
      Value *V = getFactor(Factor);
      return isa<Argument>(isa<CastInst>(V) ? cast<CastInst>(V)->getOperand(0)
                                            : V);
    };
    return Sum.size() <= 4 && all_of(make_first_range(Sum), [&](auto &Product) {
             return Product.size() <= 2 && all_of(Product, IsParameter);
           });
  }

  /// Computes \p Sum, which is fixed.
  Value *emit(IRBuilderBase &B, const Polynomial &Sum) const {
    Value *Result = B.getInt64(0);
    for (const auto &[Product, Coefficient] : Sum) {
      Value *Term = B.getInt64(Coefficient);
      for (unsigned Factor : Product) {
        Value *V = getFactor(Factor);
        if (auto *Cast = dyn_cast<CastInst>(V))
          V = B.CreateCast(Cast->getOpcode(), Cast->getOperand(0),
                           Cast->getType());
        Term = B.CreateMul(Term, B.CreateSExt(V, B.getInt64Ty()));
      }
      Result = B.CreateAdd(Result, Term);
    }
    return Result;
  }

private:
  Value *getFactor(unsigned Number) const {
    return Factors.begin()[Number].first;
  }

  MapVector<Value *, unsigned> Factors;
};

/// The index if \p Address is that of an array's element, or else null. Arrays
/// on the stack stay as they are, as they may yet become registers.
Value *getElementIndex(GetElementPtrInst &Address) {
  if (!Address.hasIndices() || isa<AllocaInst>(getUnderlyingObject(&Address)))
    return nullptr;
  Value *Index = *std::prev(Address.idx_end());
  return isa<Instruction>(Index) && Index->getType()->isIntegerTy(64) &&
                 all_of(drop_end(Address.indices()),
                        [](Value *V) {
                          return isa<Constant>(V) &&
                                 cast<Constant>(V)->isNullValue();
                        })
             ? Index
             : nullptr;
}

/// Replaces \p Address by that of the element `Index + Difference`.
void rebase(GetElementPtrInst &Address, Value *Index, Polynomial Difference,
            const IndexAlgebra &Algebra) {
  IRBuilder<> B(&Address);
  Type *Element = Address.getResultElementType();
  // The constant comes last, where it can become a part of the instruction.
  uint64_t Offset = Difference[{}];
  Difference.erase(Polynomial::key_type());
  Value *Result = Address.getPointerOperand();
  for (Value *Step : std::initializer_list<Value *>{Algebra.emit(B, Difference),
                                                    Index, B.getInt64(Offset)})
    Result = B.CreateGEP(Element, Result, Step);
  replace(Address, Result);
}

} // namespace

void shareIndices(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  IndexAlgebra Algebra;
  SmallVector<std::pair<GetElementPtrInst *, Polynomial>> Earlier;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    for (Instruction &I : make_early_inc_range(*Block)) {
      auto *Address = dyn_cast<GetElementPtrInst>(&I);
      Value *Index = Address && Loops.getLoopFor(Block)
                         ? getElementIndex(*Address)
                         : nullptr;
      if (!Index)
        continue;
      Polynomial Own = Algebra.expand(Index);
      if (Algebra.isFixed(Own))
        continue;
      auto Candidates = ArrayRef(Earlier).take_back(MaxEarlierIndices);
      const auto *Near = find_if(Candidates, [&](const auto &Other) {
        return Loops.getLoopFor(Other.first->getParent()) ==
                   Loops.getLoopFor(Block) &&
               Dominators.dominates(Other.first, Address) &&
               Algebra.isFixed(addScaled(Own, Other.second, -1));
      });
      if (Near == Candidates.end()) {
        // An index that nothing reads through may have overflowed.
        if (programUndefinedIfPoison(Address))
          Earlier.emplace_back(Address, std::move(Own));
      } else if (Value *Shared = *std::prev(Near->first->idx_end());
                 Shared != Index) {
        rebase(*Address, Shared, addScaled(Own, Near->second, -1), Algebra);
      }
    }
  }
}

} // namespace offload::link
