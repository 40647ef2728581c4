//===- Subscripts.cpp - Lets neighbouring elements share an index ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang computes the index of `u(i, j + 1)` as `(i - 1) + (j + 1 - 1) * n`, in
// 64 bits. A stencil thus multiplies once for each row that it reads, and such
// a product takes a dozen instructions on a GPU. Without the constants all its
// indices are the same, and what the constants add is the same for all threads.
//
//===----------------------------------------------------------------------===//

#include "FortranIRPasses.h"
#include "IRUtils.h"

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace offload::link {
namespace {

/// Three numbers of 64 bits whose sum is an index.
struct IndexParts {
  /// The index with 0 for each constant in its subscripts.
  Value *Core;
  /// The multiples of strides that those constants add, and the rest of them.
  Value *Strides, *Fixed;
};

class IndexSplitter {
public:
  explicit IndexSplitter(Function &F)
      : B(F.getContext(), InstSimplifyFolder(F.getDataLayout())),
        Zero(B.getInt64(0)) {}

  void rewrite(GetElementPtrInst &Element);

private:
  IndexParts split(Value *Index, unsigned Depth);
  IndexParts splitNew(Instruction &Index, unsigned Depth);

  IRBuilder<InstSimplifyFolder> B;
  Value *Zero;
  DenseMap<Value *, IndexParts> Known;
};

/// The parts are computed where \p Index is. \p Depth bounds the recursion.
IndexParts IndexSplitter::split(Value *Index, unsigned Depth) {
  if (isa<ConstantInt>(Index))
    return {Zero, Zero, Index};
  auto *I = dyn_cast<Instruction>(Index);
  if (!I || !Depth)
    return {Index, Zero, Zero};
  if (auto Found = Known.find(I); Found != Known.end())
    return Found->second;
  IndexParts Parts = splitNew(*I, Depth - 1);
  return Known[I] = Parts;
}

IndexParts IndexSplitter::splitNew(Instruction &Index, unsigned Depth) {
  Value *Left = nullptr, *Right = nullptr;
  if (match(&Index, m_CombineOr(m_Add(m_Value(Left), m_Value(Right)),
                                m_NSWSub(m_Value(Left), m_Value(Right))))) {
    IndexParts First = split(Left, Depth), Second = split(Right, Depth);
    auto Kind = cast<BinaryOperator>(Index).getOpcode();
    B.SetInsertPoint(&Index);
    return {B.CreateBinOp(Kind, First.Core, Second.Core),
            B.CreateBinOp(Kind, First.Strides, Second.Strides),
            B.CreateBinOp(Kind, First.Fixed, Second.Fixed)};
  }
  // flang writes the stride second.
  if (match(&Index, m_Mul(m_Value(Left), m_Value(Right)))) {
    IndexParts First = split(Left, Depth), Second = split(Right, Depth);
    B.SetInsertPoint(&Index);
    if (Second.Core == Zero && Second.Strides == Zero)
      return {B.CreateMul(First.Core, Second.Fixed),
              B.CreateMul(First.Strides, Second.Fixed),
              B.CreateMul(First.Fixed, Second.Fixed)};
    return {B.CreateMul(First.Core, Right),
            B.CreateMul(B.CreateAdd(First.Strides, First.Fixed), Right), Zero};
  }
  if (!match(&Index, m_SExt(m_Value(Left))))
    return {&Index, Zero, Zero};

  // A narrow sum that cannot overflow is the same in 64 bits.
  uint64_t Offset = 0;
  for (const APInt *Number = nullptr;; Left = Right) {
    if (match(Left, m_NSWAdd(m_Value(Right), m_APInt(Number))))
      Offset += Number->getSExtValue();
    else if (match(Left, m_NSWSub(m_Value(Right), m_APInt(Number))))
      Offset -= Number->getSExtValue();
    else
      break;
  }
  IndexParts Parts = {nullptr, Zero, Zero};
  if (match(Left, m_NSWTrunc(m_Value(Right))) &&
      Right->getType() == Index.getType())
    Parts = split(Right, Depth);
  B.SetInsertPoint(&Index);
  return {Parts.Core ? Parts.Core : B.CreateSExt(Left, Index.getType()),
          Parts.Strides, B.CreateAdd(Parts.Fixed, B.getInt64(Offset))};
}

void IndexSplitter::rewrite(GetElementPtrInst &Element) {
  // This is enough for the 15 dimensions that an array may have.
  constexpr unsigned MaxDepth = 32;
  IndexParts Parts = split(Element.getOperand(1), MaxDepth);
  B.SetInsertPoint(&Element);
  std::array Steps = {Parts.Strides, Parts.Core, Parts.Fixed};
  // A vector's lower bound is the same for all threads too. Those of a matrix
  // would need a product of their own.
  if (Value *Subscript = nullptr, *Bound = nullptr;
      Parts.Strides == Zero &&
      match(Parts.Core, m_Sub(m_Value(Subscript), m_Value(Bound))) &&
      isa<LoadInst>(Bound))
    Steps = {B.CreateNeg(Bound), Parts.Fixed, Subscript};
  else if (Parts.Strides == Zero && Parts.Fixed == Zero)
    return;
  Value *Address = Element.getPointerOperand();
  for (Value *Part : Steps)
    Address = B.CreateGEP(Element.getSourceElementType(), Address, Part);
  replace(Element, Address);
}

} // namespace

/// The parts may lead outside the array, so an address that is `inbounds` stays
/// as it is. flang marks no element so.
void splitSubscripts(Function &F) {
  SmallVector<GetElementPtrInst *> Elements;
  for (Instruction &I : instructions(F))
    if (auto *Element = dyn_cast<GetElementPtrInst>(&I);
        Element && Element->getNumIndices() == 1 &&
        Element->getOperand(1)->getType()->isIntegerTy(64) &&
        !Element->hasAllConstantIndices() && !Element->isInBounds())
      Elements.push_back(Element);
  IndexSplitter Splitter(F);
  for (GetElementPtrInst *Element : Elements)
    Splitter.rewrite(*Element);
}

} // namespace offload::link
