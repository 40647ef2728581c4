//===- BlockCopy.cpp - The copies of omp_target_memcpy routines -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BlockCopy.h"

#include "Ompt.h"
#include "Runtime.h"

#include <cstring>

using namespace llvm;

namespace omptarget {

Error BlockCopy::bind(int ToNumber, int FromNumber) {
  if (Error Err = Runtime::get().find(ToNumber).moveInto(ToDevice))
    return Err;
  return Runtime::get().find(FromNumber).moveInto(FromDevice);
}

static void copyOnHost(char *To, char *From, size_t Bytes,
                       ArrayRef<CopyDimension> Dimensions) {
  if (Dimensions.empty())
    return void(std::memmove(To, From, Bytes));
  for (size_t I = 0; I < Dimensions[0].Count; ++I)
    copyOnHost(To + I * Dimensions[0].ToPitch,
               From + I * Dimensions[0].FromPitch, Bytes,
               Dimensions.drop_front());
}

Error BlockCopy::run() const {
  if (RowBytes == 0)
    return Error::success();
  if (!ToDevice && !FromDevice) {
    copyOnHost(To, From, RowBytes, Dimensions);
    return Error::success();
  }
  auto Number = [](Device *On) { return On ? On->Number : int(UnnamedDevice); };
  return ompt::operate(FromDevice ? ompt::CopyOut : ompt::CopyIn,
                       {From, Number(FromDevice)}, {To, Number(ToDevice)},
                       countBytes(RowBytes, Dimensions),
                       [&] { return runOnDevice(); });
}

Error BlockCopy::runOnDevice() const {
  OffloadDevice &Target = (ToDevice ? ToDevice : FromDevice)->Target;
  DeviceAddress Sink{To, ToDevice ? ToDevice->Target.Handle : Target.Host};
  DeviceAddress Source{From,
                       FromDevice ? FromDevice->Target.Handle : Target.Host};
  if (Dimensions.empty())
    return check(
        olMemcpy(nullptr, To, Sink.Device, From, Source.Device, RowBytes));
  Stream Commands(Target);
  if (Error Err = Commands.copyStrided(Sink, Source, RowBytes, Dimensions))
    return Err;
  return Commands.wait();
}

Expected<BlockCopy> planCopy(void *To, const void *From, size_t Size,
                             size_t ToOffset, size_t FromOffset, int ToNumber,
                             int FromNumber) {
  if (Size && (!To || !From))
    return makeError(Twine("the ") + (To ? "source" : "destination") +
                     " is null");
  BlockCopy Copy{toBytes(To, ToOffset), toBytes(From, FromOffset), Size};
  if (Error Err = Copy.bind(ToNumber, FromNumber))
    return Err;
  return Copy;
}

Expected<BlockCopy>
planRectangle(void *To, const void *From, size_t ElementSize, int Rank,
              const size_t *Volume, const size_t *ToOffsets,
              const size_t *FromOffsets, const size_t *ToExtents,
              const size_t *FromExtents, int ToNumber, int FromNumber) {
  if (ElementSize == 0 || Rank < 1 || !Volume || !ToOffsets || !FromOffsets ||
      !ToExtents || !FromExtents)
    return makeError("an argument is null, or a size is not positive");
  Expected<BlockCopy> Copy =
      planCopy(To, From, ElementSize, 0, 0, ToNumber, FromNumber);
  if (!Copy)
    return Copy;

  Copy->Dimensions.resize(Rank);
  size_t ToPitch = ElementSize, FromPitch = ElementSize;
  for (int I = Rank - 1; I >= 0; --I) {
    auto Fits = [&](size_t Offset, size_t Extent) {
      return Volume[I] <= Extent && Offset <= Extent - Volume[I];
    };
    if (!Fits(ToOffsets[I], ToExtents[I]) ||
        !Fits(FromOffsets[I], FromExtents[I]))
      return makeError("the volume leaves its array in dimension " + Twine(I));
    if (Volume[I] == 0)
      Copy->RowBytes = 0;
    Copy->Dimensions[I] = {Volume[I], ToPitch, FromPitch};
    Copy->To += ToOffsets[I] * ToPitch;
    Copy->From += FromOffsets[I] * FromPitch;
    ToPitch *= ToExtents[I];
    FromPitch *= FromExtents[I];
  }
  return Copy;
}

} // namespace omptarget
