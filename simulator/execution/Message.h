//===- Message.h - What a thread sends to a shared function -----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_SIMULATOR_MESSAGE_H
#define OFFLOAD_SIMULATOR_MESSAGE_H

#include "execution/Thread.h"

namespace offload::simulator {

/// RENDER_SURFACE_STATE, which describes a buffer or an image.
struct Surface {
  enum Kind { Line, Plane, Volume, Buffer = 4, Scratch = 6, Absent };

  unsigned getKind() const { return getBits(State[0], 29, 3); }
  uint64_t getAddress() const { return getQuad(State, 8); }
  uint32_t getPitch() const { return getBits(State[3], 0, 18) + 1; }
  /// In elements, which are bytes unless a buffer has a format.
  uint64_t getBufferSize() const {
    if (getKind() == Absent)
      return 0;
    return (getBits(State[2], 0, 7) | getBits(State[2], 16, 14) << 7 |
            uint64_t(getBits(State[3], 21, 11)) << 21) +
           1;
  }

  std::array<uint32_t, 16> State;
};

/// The fields of a descriptor for the load/store cache (LSC), which serves
/// global, local and typed memory.
namespace lsc {
enum Operation {
  Load = 0,
  LoadQuad = 2,
  Store = 4,
  StoreQuad = 6,
  FirstAtomic = 8,
  LastAtomic = 26,
  Fence = 31
};
enum AddressKind { Flat, Bindless, SurfaceState, BindingTable };
} // namespace lsc

/// A `send`, with the descriptors that it had when it ran.
struct Message {
  Thread &T;
  const Instruction &I;
  uint32_t Mask, Descriptor, Extension;

  uint32_t get(unsigned Low, unsigned Count = 1) const {
    return getBits(Descriptor, Low, Count);
  }
  /// Of the first payload, in registers.
  unsigned getLength() const { return get(25, 4); }

  /// The bytes from one component of a payload to the next.
  unsigned getComponentStride(unsigned ElementSize) const;

  /// The surface that an LSC message names.
  Surface findSurface() const;
  /// The surface that any other message names.
  Surface findLegacySurface() const;

private:
  Surface findBoundSurface(unsigned Index) const;
};

/// Loads, stores and atomics on global, scratch and local memory.
void accessMemory(const Message &M);
/// The blocks by which kernels for Xe-HPG load arguments and spill registers.
void accessLegacyBlock(const Message &M);

/// Reads and writes of images, in the LSC's form and in that of Xe-HPG.
void accessImage(const Message &M);
void accessLegacyImage(const Message &M);
void sampleImage(const Message &M);

} // namespace offload::simulator

#endif
