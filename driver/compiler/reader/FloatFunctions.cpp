//===- FloatFunctions.cpp - OpenCL.std on floating point ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpenCLStd.h"
#include "Symbols.h"

#include <cmath>
#include <numbers>

using namespace llvm;
using namespace OpenCLLIB;

namespace zep::compiler {
namespace {

struct IntrinsicRow {
  Entrypoints Opcode;
  Intrinsic::ID Id;
  unsigned Operands;
};
constexpr IntrinsicRow Intrinsics[] = {
    {Ceil, Intrinsic::ceil, 1},
    {Copysign, Intrinsic::copysign, 2},
    {Fabs, Intrinsic::fabs, 1},
    {Floor, Intrinsic::floor, 1},
    {Fma, Intrinsic::fma, 3},
    {Fmax, Intrinsic::maxnum, 2},
    {Fmin, Intrinsic::minnum, 2},
    {FMax_common, Intrinsic::maxnum, 2},
    {FMin_common, Intrinsic::minnum, 2},
    {Mad, Intrinsic::fmuladd, 3},
    {Rint, Intrinsic::roundeven, 1},
    {Round, Intrinsic::round, 1},
    {Sqrt, Intrinsic::sqrt, 1},
    {Half_sqrt, Intrinsic::sqrt, 1},
    {Native_sqrt, Intrinsic::sqrt, 1},
    {Trunc, Intrinsic::trunc, 1},
};

/// A function comes from the back end, or else from our device library.
constexpr StringLiteral Libm = MathPrefix, Ours = LibraryPrefix;

struct CallRow {
  Entrypoints Opcode;
  StringLiteral Prefix, Name;
  /// A letter for each operand: f has the result's type, i is an int, and o
  /// points to where an int is stored.
  StringLiteral Operands = "f";
};
constexpr CallRow Calls[] = {
    {Acos, Libm, "acos"},
    {Acosh, Libm, "acosh"},
    {Acospi, Ours, "acospi"},
    {Asin, Libm, "asin"},
    {Asinh, Libm, "asinh"},
    {Asinpi, Ours, "asinpi"},
    {Atan, Libm, "atan"},
    {Atan2, Libm, "atan2", "ff"},
    {Atanh, Libm, "atanh"},
    {Atanpi, Ours, "atanpi"},
    {Atan2pi, Ours, "atan2pi", "ff"},
    {Cbrt, Ours, "cbrt"},
    {Cos, Libm, "cos"},
    {Cosh, Libm, "cosh"},
    {Cospi, Ours, "cospi"},
    {Erf, Libm, "erf"},
    {Erfc, Libm, "erfc"},
    {Exp, Libm, "exp"},
    {Exp2, Libm, "exp2"},
    {Exp10, Libm, "exp10"},
    {Expm1, Libm, "expm1"},
    {Fmod, Ours, "fmod", "ff"},
    {Frexp, Ours, "frexp", "fo"},
    {Hypot, Libm, "hypot", "ff"},
    {Ldexp, Ours, "ldexp", "fi"},
    {Lgamma, Ours, "lgamma"},
    {Lgamma_r, Ours, "lgamma_r", "fo"},
    {Log, Libm, "log"},
    {OpenCLLIB::Log2, Libm, "log2"},
    {Log10, Libm, "log10"},
    {Log1p, Libm, "log1p"},
    {Logb, Ours, "logb"},
    {Pow, Libm, "pow", "ff"},
    {Pown, Ours, "pown", "fi"},
    {Powr, Ours, "powr", "ff"},
    {Remainder, Ours, "remainder", "ff"},
    {Remquo, Ours, "remquo", "ffo"},
    {Rootn, Ours, "rootn", "fi"},
    {Sin, Libm, "sin"},
    {Sinh, Libm, "sinh"},
    {Sinpi, Ours, "sinpi"},
    {Tan, Libm, "tan"},
    {Tanh, Libm, "tanh"},
    {Tanpi, Ours, "tanpi"},
    {Tgamma, Ours, "tgamma"},
    {Half_cos, Libm, "cos"},
    {Half_exp, Libm, "exp"},
    {Half_exp2, Libm, "exp2"},
    {Half_exp10, Libm, "exp10"},
    {Half_log, Libm, "log"},
    {Half_log2, Libm, "log2"},
    {Half_log10, Libm, "log10"},
    {Half_powr, Ours, "powr", "ff"},
    {Half_sin, Libm, "sin"},
    {Half_tan, Libm, "tan"},
    {Native_cos, Ours, "native_cos"},
    {Native_exp, Ours, "native_exp"},
    {Native_exp2, Ours, "native_exp2"},
    {Native_exp10, Ours, "native_exp10"},
    {Native_log, Ours, "native_log"},
    {Native_log2, Ours, "native_log2"},
    {Native_log10, Ours, "native_log10"},
    {Native_powr, Ours, "native_powr", "ff"},
    {Native_sin, Ours, "native_sin"},
    {Native_tan, Ours, "native_tan"},
};

constexpr Entrypoints Approximate[] = {Half_divide,  Half_recip,  Half_rsqrt,
                                       Half_sqrt,    Native_sqrt, Native_divide,
                                       Native_recip, Native_rsqrt};

/// Reads one floating-point instruction of OpenCL.std. T is the type of its
/// arguments, which is that of its result unless takeTypeFromArgument was
/// called.
class FloatReader {
public:
  explicit FloatReader(Reader &R) : R(R), B(R.B) {}

  std::optional<Value *> read(Entrypoints Which);

private:
  Type *type() {
    if (!T)
      T = R.resultType(Floats);
    return T;
  }
  Value *argument(unsigned Index) {
    Value *V = R.operand(FirstArgument + Index, Floats);
    if (V->getType() == type()->getScalarType())
      return splat(V, T);
    return R.operand(FirstArgument + Index, T);
  }
  /// Returns the first argument, and makes its type T. It is for instructions
  /// whose result has another type.
  Value *takeTypeFromArgument() {
    T = R.operand(FirstArgument, Floats)->getType();
    return argument(0);
  }
  Value *splat(Value *V, Type *Shape) {
    return Shape->isVectorTy() && !V->getType()->isVectorTy()
               ? B.CreateVectorSplat(countLanes(Shape), V)
               : V;
  }
  Value *number(double X) { return ConstantFP::get(type(), X); }
  Value *apply(Intrinsic::ID Id, Value *X) {
    return B.CreateUnaryIntrinsic(Id, X);
  }
  Value *abs(Value *X) { return apply(Intrinsic::fabs, X); }
  Value *clamp(Value *X, Value *Low, Value *High) {
    return B.CreateMinNum(B.CreateMaxNum(X, Low), High);
  }
  /// Widens `half` to `float`, for formulas that would lose too much if each
  /// step were rounded to `half`.
  Value *promote(Value *X) {
    return type()->getScalarType()->isHalfTy()
               ? B.CreateFPExt(X, X->getType()->getWithNewType(B.getFloatTy()))
               : X;
  }
  Value *demote(Value *X) {
    return B.CreateFPTrunc(X, X->getType()->getWithNewType(T->getScalarType()));
  }
  void store(Value *V, unsigned Index) {
    B.CreateAlignedStore(V, R.pointerOperand(FirstArgument + Index),
                         Align(V->getType()->getScalarSizeInBits() / 8));
  }

  Value *readCall(const CallRow &Row);
  Value *readNextAfter();
  Value *readSplit(bool IsFract);
  Value *readCross();
  Value *norm(Value *X) {
    return apply(Intrinsic::sqrt, R.sumLanes(B.CreateFMul(X, X)));
  }
  Value *chooseScale(Value *X);
  Value *length(Value *X, bool Fast);
  Value *normalize(Value *X, bool Fast);

  Reader &R;
  IRBuilderBase &B;
  Type *T = nullptr;
};

Value *FloatReader::readCall(const CallRow &Row) {
  Type *IntType = type()->getWithNewType(B.getInt32Ty());
  SmallVector<Value *> Arguments;
  for (auto [Index, Code] : enumerate(Row.Operands)) {
    if (Code == 'f') {
      Arguments.push_back(argument(Index));
    } else if (Code == 'i') {
      // clang passes a scalar exponent for a whole vector.
      Value *N = R.operand(FirstArgument + Index, Ints);
      if (N->getType()->isVectorTy())
        N = R.operand(FirstArgument + Index, Ints, T);
      Arguments.push_back(B.CreateSExtOrTrunc(splat(N, T), IntType));
    } else {
      Value *Next = R.pointerOperand(FirstArgument + Index);
      Arguments.push_back(R.mapLanes(
          T->getWithNewType(B.getPtrTy()), {}, [&](ArrayRef<Value *>) {
            return std::exchange(Next,
                                 B.CreateConstGEP1_32(B.getInt32Ty(), Next, 1));
          }));
    }
  }
  return R.callMath(Row.Prefix + Row.Name, T, Arguments);
}

Value *FloatReader::readNextAfter() {
  Value *X = argument(0), *Y = argument(1), *Bits = R.toBits(X);
  Value *One = ConstantInt::get(Bits->getType(), 1);
  Value *Outward = B.CreateXor(B.CreateFCmpOLT(X, Y), B.CreateIsNeg(Bits));
  Value *Next = B.CreateBitCast(
      B.CreateSelect(Outward, B.CreateAdd(Bits, One), B.CreateSub(Bits, One)),
      T);
  Next = B.CreateSelect(B.CreateFCmpOEQ(X, number(0)),
                        B.CreateCopySign(B.CreateBitCast(One, T), Y), Next);
  Next = B.CreateSelect(B.CreateFCmpOEQ(X, Y), Y, Next);
  return B.CreateSelect(B.CreateFCmpUNO(X, Y), B.CreateFAdd(X, Y), Next);
}

/// Reads fract or modf, which store the whole part and return the fraction.
Value *FloatReader::readSplit(bool IsFract) {
  Value *X = argument(0);
  Value *Whole = apply(IsFract ? Intrinsic::floor : Intrinsic::trunc, X);
  store(Whole, 1);
  Value *Rest = B.CreateFSub(X, Whole);
  Value *Zero = B.CreateCopySign(number(0), X);
  if (!IsFract)
    return B.CreateSelect(B.CreateFCmpOEQ(X, Whole), Zero,
                          B.CreateCopySign(Rest, X));
  Value *BelowOne =
      number(1 - std::ldexp(1.0, -T->getScalarType()->getFPMantissaWidth()));
  Rest = B.CreateSelect(B.CreateFCmpOGT(Rest, BelowOne), BelowOne, Rest);
  return B.CreateSelect(B.createIsFPClass(X, fcInf | fcZero), Zero, Rest);
}

Value *FloatReader::readCross() {
  unsigned Lanes = countLanes(type());
  if (Lanes != 3 && Lanes != 4)
    return R.fail("cross takes vectors of 3 or 4");
  // A fourth lane comes from the zero vector.
  auto Rotate = [&](unsigned Index, int By) {
    const int Mask[] = {By, (By + 1) % 3, (By + 2) % 3, 4};
    return promote(B.CreateShuffleVector(argument(Index), number(0),
                                         ArrayRef(Mask, Lanes)));
  };
  Value *Forward = B.CreateFMul(Rotate(0, 1), Rotate(1, 2));
  return demote(
      B.CreateFSub(Forward, B.CreateFMul(Rotate(0, 2), Rotate(1, 1))));
}

/// Returns a power of two to scale \p X by, so that its squares neither
/// overflow nor underflow.
Value *FloatReader::chooseScale(Value *X) {
  Type *Element = X->getType()->getScalarType();
  Value *Largest = abs(X);
  if (X->getType()->isVectorTy())
    Largest = B.CreateFPMaxReduce(Largest);
  bool IsDouble = Element->isDoubleTy();
  auto Power = [&](int ForFloat, int ForDouble) {
    return ConstantFP::get(Element,
                           std::ldexp(1.0, IsDouble ? ForDouble : ForFloat));
  };
  Value *Scale = B.CreateSelect(B.CreateFCmpOLT(Largest, Power(-40, -400)),
                                Power(90, 600), Power(0, 0));
  return B.CreateSelect(B.CreateFCmpOGT(Largest, Power(40, 400)),
                        Power(-70, -600), Scale);
}

Value *FloatReader::length(Value *X, bool Fast) {
  if (Fast)
    return demote(norm(X));
  B.getFastMathFlags().setAllowReassoc(false);
  Value *Scale = chooseScale(X);
  return demote(B.CreateFDiv(norm(B.CreateFMul(X, splat(Scale, T))), Scale));
}

Value *FloatReader::normalize(Value *X, bool Fast) {
  Value *One = ConstantFP::get(X->getType(), 1.0), *Scale = One;
  if (!Fast) {
    B.getFastMathFlags().setAllowReassoc(false);
    // If any lane is infinite, the infinite lanes count as 1 and the others as
    // 0.
    Value *Infinite = B.createIsFPClass(X, fcInf);
    Value *Unit =
        B.CreateSelect(Infinite, B.CreateCopySign(One, X),
                       B.CreateFMul(X, ConstantFP::getZero(X->getType())));
    X = B.CreateSelect(T->isVectorTy() ? B.CreateOrReduce(Infinite) : Infinite,
                       Unit, X);
    Scale = splat(chooseScale(X), T);
  }
  Value *Norm = norm(B.CreateFMul(X, Scale));
  // Scale up before the division and down after it, so that small lanes do not
  // underflow.
  Value *Ratio =
      B.CreateFDiv(B.CreateFMul(X, B.CreateMaxNum(Scale, One)), splat(Norm, T));
  return demote(B.CreateSelect(
      B.CreateFCmpOEQ(Norm, ConstantFP::getZero(Norm->getType())), X,
      B.CreateFMul(Ratio, B.CreateMinNum(Scale, One))));
}

std::optional<Value *> FloatReader::read(Entrypoints Which) {
  if (is_contained(Approximate, Which))
    B.getFastMathFlags().setApproxFunc();
  if (const CallRow *Row = findRow(Calls, Which))
    return readCall(*Row);
  if (const IntrinsicRow *Row = findRow(Intrinsics, Which)) {
    SmallVector<Value *> Arguments;
    for (unsigned I = 0; I < Row->Operands; ++I)
      Arguments.push_back(argument(I));
    return B.CreateIntrinsic(Row->Id, T, Arguments);
  }

  switch (Which) {
  case Half_divide:
  case Native_divide:
    return B.CreateFDiv(argument(0), argument(1));
  case Half_recip:
  case Native_recip:
    return B.CreateFDiv(number(1), argument(0));
  case Rsqrt:
  case Half_rsqrt:
  case Native_rsqrt: {
    Value *Root = apply(Intrinsic::sqrt, promote(argument(0)));
    return demote(B.CreateFDiv(promote(number(1)), Root));
  }
  case Fdim: {
    Value *X = argument(0), *Y = argument(1);
    return B.CreateSelect(B.CreateFCmpOLE(X, Y), number(0), B.CreateFSub(X, Y));
  }
  case Maxmag:
  case Minmag: {
    Value *X = argument(0), *Y = argument(1);
    auto Wins = Which == Maxmag ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT;
    Value *V = Which == Maxmag ? B.CreateMaxNum(X, Y) : B.CreateMinNum(X, Y);
    Value *SizeX = abs(X), *SizeY = abs(Y);
    V = B.CreateSelect(B.CreateFCmp(Wins, SizeY, SizeX), Y, V);
    return B.CreateSelect(B.CreateFCmp(Wins, SizeX, SizeY), X, V);
  }
  case Fract:
  case Modf:
    return readSplit(Which == Fract);
  case Sincos: {
    Value *X = argument(0);
    store(R.callMath(Libm + "cos", T, X), 1);
    return R.callMath(Libm + "sin", T, X);
  }
  case Ilogb: {
    Value *X = takeTypeFromArgument();
    return R.callMath(Ours + "ilogb", T->getWithNewType(B.getInt32Ty()), X);
  }
  case Nan: {
    Value *Quiet = R.toBits(ConstantFP::getQNaN(type()));
    Value *Code = R.operand(FirstArgument, Ints, T);
    return B.CreateBitCast(
        B.CreateOr(B.CreateZExtOrTrunc(Code, Quiet->getType()), Quiet), T);
  }
  case Nextafter:
    return readNextAfter();
  case FClamp:
    return clamp(argument(0), argument(1), argument(2));
  case Degrees:
  case Radians: {
    Value *X = promote(argument(0));
    double Factor =
        Which == Degrees ? 180 / std::numbers::pi : std::numbers::pi / 180;
    return demote(B.CreateFMul(X, ConstantFP::get(X->getType(), Factor)));
  }
  case Mix: {
    Value *X = promote(argument(0));
    Value *Span = B.CreateFSub(promote(argument(1)), X);
    return demote(B.CreateIntrinsic(Intrinsic::fmuladd, X->getType(),
                                    {Span, promote(argument(2)), X}));
  }
  case Step:
    return B.CreateSelect(B.CreateFCmpOLT(argument(1), argument(0)), number(0),
                          number(1));
  case Smoothstep: {
    auto Number = [&](double X) { return promote(number(X)); };
    Value *Low = promote(argument(0));
    Value *Offset = B.CreateFSub(promote(argument(2)), Low);
    Value *X =
        clamp(B.CreateFDiv(Offset, B.CreateFSub(promote(argument(1)), Low)),
              Number(0), Number(1));
    Value *Rest = B.CreateFSub(Number(3), B.CreateFMul(Number(2), X));
    return demote(B.CreateFMul(B.CreateFMul(X, X), Rest));
  }
  case Sign: {
    Value *X = argument(0);
    Value *Size = B.CreateUIToFP(B.CreateFCmpONE(X, number(0)), T);
    Value *Signed = B.CreateCopySign(Size, X);
    return B.CreateSelect(B.CreateFCmpUNO(X, X), number(0), Signed);
  }
  case Cross:
    return readCross();
  case Length:
  case Fast_length:
    return length(promote(takeTypeFromArgument()), Which == Fast_length);
  case Distance:
  case Fast_distance: {
    Value *X = promote(takeTypeFromArgument());
    return length(B.CreateFSub(X, promote(argument(1))),
                  Which == Fast_distance);
  }
  case Normalize:
  case Fast_normalize:
    return normalize(promote(argument(0)), Which == Fast_normalize);
  default:
    return std::nullopt;
  }
}

} // namespace

std::optional<Value *> readFloatFunction(Reader &R, Entrypoints Which) {
  return FloatReader(R).read(Which);
}

} // namespace zep::compiler
