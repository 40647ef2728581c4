//===- Operands.h - Reading and writing all lanes of an operand -*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_OPERANDS_H
#define OFFLOAD_SIMULATOR_OPERANDS_H

#include "execution/Thread.h"

#include "llvm/ADT/APFloat.h"

#include <cfenv>
#include <cmath>

namespace offload::simulator {

/// A 16-bit float with \p Semantics.
template <llvm::APFloat::Semantics Semantics> struct ShortFloat {
  uint16_t Bits;

  ShortFloat() = default;
  /// Rounds as the host is set to.
  [[gnu::noinline]] explicit ShortFloat(double Value) {
    int Mode = std::fegetround();
    using enum llvm::RoundingMode;
    llvm::APFloat Narrow(Value);
    bool IsInexact;
    Narrow.convert(llvm::APFloat::EnumToSemantics(Semantics),
                   Mode == FE_UPWARD       ? TowardPositive
                   : Mode == FE_DOWNWARD   ? TowardNegative
                   : Mode == FE_TOWARDZERO ? TowardZero
                                           : NearestTiesToEven,
                   &IsInexact);
    Bits = Narrow.bitcastToAPInt().getZExtValue();
  }
  [[gnu::noinline]] operator float() const {
    return llvm::APFloat(llvm::APFloat::EnumToSemantics(Semantics),
                         llvm::APInt(16, Bits))
        .convertToFloat();
  }
};
using Half = ShortFloat<llvm::APFloat::S_IEEEhalf>;
using BFloat = ShortFloat<llvm::APFloat::S_BFloat>;

/// Calls \p Use with a value of the C++ type that holds an element of \p Type.
template <typename Fn>
[[gnu::always_inline]] inline void withElementType(DataType Type,
                                                   const Fn &Use) {
  using enum DataType;
  switch (Type) {
  case UB:
    return Use(uint8_t());
  case B:
    return Use(int8_t());
  case UW:
  case UV:
    return Use(uint16_t());
  case W:
  case V:
    return Use(int16_t());
  case UD:
    return Use(uint32_t());
  case D:
    return Use(int32_t());
  case UQ:
    return Use(uint64_t());
  case Q:
    return Use(int64_t());
  case HF:
    return Use(Half());
  case BF:
    return Use(BFloat());
  case F:
    return Use(float());
  case DF:
    return Use(double());
  }
}

/// The offset in the register file of a lane's element.
inline unsigned locateLane(const Thread &T, const Operand &Op, unsigned Lane) {
  unsigned Row = Lane >> llvm::countr_zero(Op.Width);
  unsigned Offset =
      Op.Offset + Row * Op.RowStride + (Lane & (Op.Width - 1)) * Op.Stride;
  if (Op.Form == Operand::Direct)
    return Offset;
  unsigned Index =
      Op.AddressRegister + (Op.Form == Operand::IndirectRows ? Row : 0);
  // Disabled lanes may have any address.
  return (Offset + T.get<uint16_t>(reg::Address + 2 * Index)) %
         reg::Accumulator;
}

/// Converts as the hardware does. Floats clamp to an integer's range, and NaN
/// becomes zero; integers clamp only if they \p Saturate.
template <typename To, bool Saturate, typename From> To convert(From Value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (!std::is_integral_v<To> ||
                (!Saturate && !std::is_floating_point_v<From>))
    return To(Value);
  else if constexpr (std::is_floating_point_v<From>)
    return std::isnan(Value)              ? 0
           : Value <= From(Limits::min()) ? Limits::min()
           : Value >= From(Limits::max()) ? Limits::max()
                                          : To(Value);
  else
    return To(std::clamp<__int128_t>(Value, Limits::min(), Limits::max()));
}

/// Reads the first \p Count lanes of \p Op, with its modifiers.
template <typename Value>
[[gnu::flatten]] void readOperand(const Thread &T, const Operand &Op,
                                  unsigned Count, Value *__restrict Out) {
  withElementType(Op.Type, [&]<typename Element>(Element) {
    // No instruction that computes in integers has a float as a source.
    if constexpr (std::is_integral_v<Element> ||
                  std::is_floating_point_v<Value>) {
      auto Read = [&](auto Locate) {
        for (size_t Lane = 0; Lane < Count; ++Lane)
          Out[Lane] = Value(T.get<Element>(Locate(Lane)));
      };
      if (Op.Type == DataType::V || Op.Type == DataType::UV)
        for (unsigned Lane = 0; Lane < Count; ++Lane) {
          uint32_t Nibble = getBits(Op.Value, Lane * Op.Stride % 8 * 4, 4);
          Out[Lane] = Op.Type == DataType::V ? llvm::SignExtend32<4>(Nibble)
                                             : int32_t(Nibble);
        }
      else if (Op.Form <= Operand::Immediate)
        std::fill_n(Out, Count, Value(loadAs<Element>(&Op.Value)));
      else if (Op.Form != Operand::Direct || Op.Width != MaxLanes)
        Read([&](size_t Lane) { return locateLane(T, Op, Lane); });
      else if (Op.Stride == 0)
        std::fill_n(Out, Count, Value(T.get<Element>(Op.Offset)));
      else if (Op.Stride == sizeof(Element))
        Read([&](size_t Lane) { return Op.Offset + Lane * sizeof(Element); });
      else
        Read([&](size_t Lane) { return Op.Offset + Lane * Op.Stride; });
    }
  });

  if (!Op.Absolute && !Op.Negate && !Op.Invert)
    return;
  for (Value &X : llvm::MutableArrayRef(Out, Count)) {
    if constexpr (std::is_floating_point_v<Value>)
      X = Op.Absolute ? std::fabs(X) : X;
    else
      X = Op.Invert ? ~X : Op.Absolute && X < 0 ? -X : X;
    X = Op.Negate ? -X : X;
  }
}

/// Writes the lanes of \p Mask.
template <bool Saturate = false, typename Value>
[[gnu::flatten]] void writeOperand(Thread &T, const Operand &Op, uint32_t Mask,
                                   const Value *__restrict In) {
  if (Op.Form == Operand::Null)
    return;
  withElementType(Op.Type, [&]<typename Element>(Element) {
    std::byte *Start = T.at(locateLane(T, Op, 0));
    size_t Stride = Op.Stride;
    auto Write = [&](size_t Lane, size_t Step) {
      storeAs(Start + Lane * Step, convert<Element, Saturate>(In[Lane]));
    };
    if (Stride == sizeof(Element) && llvm::isMask_32(Mask))
      for (size_t Lane = 0, End = llvm::bit_width(Mask); Lane < End; ++Lane)
        Write(Lane, sizeof(Element));
    else
      forEachLane(Mask, [&](unsigned Lane) { Write(Lane, Stride); });
  });
}

} // namespace offload::simulator

#endif
