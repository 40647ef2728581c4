//===- Images.cpp - Images and samplers -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// In the neutral IR an image is a pointer and a sampler is an integer, as
// ImageLayout.h describes. A sampled image is a pair of the two. Reads and
// writes become calls of the device library.
//
//===----------------------------------------------------------------------===//

#include "ImageLayout.h"
#include "Reader.h"
#include "Symbols.h"

using namespace llvm;

namespace zep::compiler {
namespace {

/// The operands of OpTypeImage.
enum ImageTypeOperand {
  DimOperand = 1,
  ArrayedOperand = 3,
  MultisampledOperand = 4,
  AccessOperand = 7,
};

ImageInfo describeImage(ArrayRef<uint32_t> Type) {
  auto Dim = spv::Dim(Type[DimOperand]);
  return {.Dimensions = uint8_t(Dim == spv::Dim::Dim3D   ? 3
                                : Dim == spv::Dim::Dim2D ? 2
                                                         : 1),
          .IsArray = Type[ArrayedOperand] != 0,
          .IsBuffer = Dim == spv::Dim::Buffer,
          .IsWritten = Type.size() > AccessOperand &&
                       spv::AccessQualifier(Type[AccessOperand]) !=
                           spv::AccessQualifier::ReadOnly};
}

StructType *getSampledImageType(IRBuilderBase &B) {
  return StructType::get(B.getPtrTy(), B.getInt64Ty());
}

/// Returns four lanes: the first \p Count lanes of \p X, and then zeros.
Value *padLanes(IRBuilderBase &B, Value *X, unsigned Count) {
  Value *Result = Constant::getNullValue(
      FixedVectorType::get(X->getType()->getScalarType(), 4));
  for (unsigned Lane = 0; Lane < Count; ++Lane)
    Result = B.CreateInsertElement(
        Result,
        X->getType()->isVectorTy() ? B.CreateExtractElement(X, Lane) : X, Lane);
  return Result;
}

/// Returns the first lanes of \p X, as many as \p Shape has.
Value *takeLanes(IRBuilderBase &B, Value *X, Type *Shape) {
  if (!Shape->isVectorTy())
    return B.CreateExtractElement(X, uint64_t(0));
  return B.CreateShuffleVector(X, to_vector(seq<int>(countLanes(Shape))));
}

/// Returns the coordinate in operand \p Index as four lanes of int or float.
Value *readCoordinate(Reader &R, unsigned Index, unsigned Kinds,
                      ImageInfo Image) {
  Value *At = R.operand(Index, Kinds);
  unsigned Needed = Image.Dimensions + Image.IsArray;
  if (countLanes(At->getType()) < Needed) {
    R.fail("the coordinate needs " + Twine(Needed) + " components");
    Needed = 0;
  }
  At = padLanes(R.B, At, Needed);
  Type *T = At->getType();
  return T->isIntOrIntVectorTy()
             ? R.B.CreateSExtOrTrunc(At, T->getWithNewType(R.B.getInt32Ty()))
             : R.B.CreateFPCast(At, T->getWithNewType(R.B.getFloatTy()));
}

bool checkColour(Reader &R, Type *T) {
  Type *Element = T->getScalarType();
  if (countLanes(T) > 4 || !(Element->isIntegerTy(32) || Element->isFloatTy() ||
                             Element->isHalfTy()))
    R.fail("a colour has up to four of int, float or half");
  return !R.failed();
}

/// Calls the library's \p Name, and gives its four words the result's type.
Value *callForColour(Reader &R, const Twine &Name,
                     ArrayRef<Value *> Arguments) {
  Type *T = R.resultType();
  if (!checkColour(R, T))
    return nullptr;
  Value *Colour =
      takeLanes(R.B,
                R.call(LibraryPrefix + Name,
                       FixedVectorType::get(R.B.getInt32Ty(), 4), Arguments),
                T);
  if (T->isIntOrIntVectorTy())
    return Colour;
  return R.B.CreateFPTrunc(
      R.B.CreateBitCast(Colour, T->getWithNewType(R.B.getFloatTy())), T);
}

Value *emitImageRead(Reader &R, ImageInfo Info, unsigned Image) {
  return callForColour(
      R, "image_read",
      {R.pointerOperand(Image), readCoordinate(R, Image + 1, Ints, Info)});
}

Value *emitSample(Reader &R, ImageInfo Info, Value *Image, Value *Sampler,
                  unsigned Coordinate) {
  Value *At = readCoordinate(R, Coordinate, Ints | Floats, Info);
  // Integers count pixels, whatever the sampler says.
  if (At->getType()->isIntOrIntVectorTy()) {
    At = R.B.CreateSIToFP(At, At->getType()->getWithNewType(R.B.getFloatTy()));
    Sampler = R.B.CreateAnd(Sampler, ~(SamplerIsNormalized | SamplerIsLinear));
  }
  return callForColour(R, "image_sample_" + Twine(unsigned(Info.Dimensions)),
                       {Image, Sampler, At});
}

Value *emitImageWrite(Reader &R, ImageInfo Info) {
  Value *Colour = R.operand(2);
  if (!checkColour(R, Colour->getType()))
    return nullptr;
  Colour = padLanes(R.B, Colour, countLanes(Colour->getType()));
  if (Type *T = Colour->getType(); T->isFPOrFPVectorTy())
    Colour =
        R.toBits(R.B.CreateFPExt(Colour, T->getWithNewType(R.B.getFloatTy())));
  return R.call(
      LibraryPrefix + "image_write", R.B.getVoidTy(),
      {R.pointerOperand(0), readCoordinate(R, 1, Ints, Info), Colour});
}

/// Loads the result from the words at \p Offset of the image's header. The
/// result may have up to \p Most lanes.
Value *loadHeader(Reader &R, unsigned Image, size_t Offset, unsigned Most) {
  Type *T = R.resultType(Ints);
  if (countLanes(T) > Most)
    return R.fail("the result has too many components");
  Value *Field =
      R.B.CreateInBoundsPtrAdd(R.pointerOperand(Image), R.B.getInt64(Offset));
  return R.B.CreateZExtOrTrunc(
      R.B.CreateAlignedLoad(T->getWithNewBitWidth(32), Field, Align(4)), T);
}

/// Refuses the optional image operands, except those that can be ignored:
/// images have no mipmaps, and an image's format says whether its integers are
/// signed.
void checkImageOperands(Reader &R, unsigned Index) {
  using enum spv::ImageOperandsMask;
  if (Index < R.numOperands() &&
      R.word(Index) & ~uint32_t(Lod | SignExtend | ZeroExtend | Nontemporal))
    R.fail("image operands 0x" + utohexstr(R.word(Index)) +
           " are not supported");
}

} // namespace

Type *Reader::readImageType() {
  if (opcode() == Op::OpTypeSampler)
    return B.getInt64Ty();
  if (opcode() == Op::OpTypeSampledImage)
    return getSampledImageType(B);
  using enum spv::Dim;
  auto Dim = spv::Dim(word(DimOperand));
  if (!is_contained({Dim1D, Dim2D, Dim3D, Buffer}, Dim) ||
      word(MultisampledOperand) ||
      (word(ArrayedOperand) && Dim != Dim1D && Dim != Dim2D))
    fail("only plain images of 1 to 3 dimensions, arrays of 1 or 2, and "
         "buffers are supported");
  return B.getPtrTy();
}

Constant *Reader::readSamplerConstant() {
  if (word(0) > uint32_t(Addressing::Mirror))
    return fail("addressing mode " + Twine(word(0)) + " is not supported");
  return B.getInt64(packSampler(Addressing(word(0)), word(1), word(2)));
}

void Reader::markImageParameter(AttrBuilder &Attributes, uint32_t TypeId) {
  const SPIRVInstruction *Declared = Definitions.lookup(TypeId);
  if (Declared && Declared->Opcode == Op::OpTypeSampler)
    Attributes.addAttribute(SamplerAttribute);
  else if (Declared && Declared->Opcode == Op::OpTypeImage)
    Attributes.addAttribute(
        ImageAttribute,
        utostr(std::bit_cast<uint32_t>(describeImage(Declared->Operands))));
}

ImageInfo Reader::imageOperand(unsigned Index) {
  const SPIRVInstruction *Found = Definitions.lookup(word(Index));
  Found = Found ? Definitions.lookup(Found->Type) : nullptr;
  if (Found && Found->Opcode == Op::OpTypeSampledImage)
    Found = Definitions.lookup(Found->Operands.front());
  // Only a type in Types has had its operands checked.
  if (Found && Found->Opcode == Op::OpTypeImage &&
      Types.contains(Found->Result))
    return describeImage(Found->Operands);
  fail("%" + Twine(word(Index)) + " is not an image");
  return {.Dimensions = 1};
}

Reader::Outcome Reader::readImage() {
  auto Part = [&](unsigned Index) {
    return B.CreateExtractValue(operand(0, getSampledImageType(B)), Index);
  };
  switch (opcode()) {
  case Op::OpSampledImage:
    return B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(getSampledImageType(B)),
                            pointerOperand(0), 0),
        operand(1, B.getInt64Ty()), 1);
  case Op::OpImage:
    return Part(0);
  case Op::OpImageSampleExplicitLod:
    checkImageOperands(*this, 2);
    return emitSample(*this, imageOperand(0), Part(0), Part(1), 1);
  case Op::OpImageRead:
  case Op::OpImageFetch:
    checkImageOperands(*this, 2);
    return emitImageRead(*this, imageOperand(0), 0);
  case Op::OpImageWrite:
    checkImageOperands(*this, 3);
    return emitImageWrite(*this, imageOperand(0));
  case Op::OpImageQuerySize:
  case Op::OpImageQuerySizeLod: {
    ImageInfo Info = imageOperand(0);
    return loadHeader(*this, 0, offsetof(ImageHeader, Size),
                      Info.Dimensions + Info.IsArray);
  }
  case Op::OpImageQueryFormat:
    imageOperand(0);
    return loadHeader(*this, 0, offsetof(ImageHeader, Type), 1);
  case Op::OpImageQueryOrder:
    imageOperand(0);
    return loadHeader(*this, 0, offsetof(ImageHeader, Order), 1);
  default:
    return std::nullopt;
  }
}

Reader::Outcome Reader::readImageCall(StringRef Name) {
  if (Name == "read_imageh")
    return numOperands() > 3
               ? emitSample(*this, imageOperand(1), pointerOperand(1),
                            operand(2, B.getInt64Ty()), 3)
               : emitImageRead(*this, imageOperand(1), 1);
  if (Name != "get_image_channel_order")
    return std::nullopt;
  constexpr uint32_t FirstOrder = 0x10b0; // CLK_R
  imageOperand(1);
  Value *Order = loadHeader(*this, 1, offsetof(ImageHeader, Order), 1);
  return failed() ? nullptr
                  : B.CreateAdd(Order,
                                ConstantInt::get(Order->getType(), FirstOrder));
}

} // namespace zep::compiler
