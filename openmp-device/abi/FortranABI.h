//===- FortranABI.h - What Fortran's runtimes agree on ----------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The device's Fortran runtime, libomptarget and the passes compile this
// header. The layout of a descriptor and the codes of types are flang's.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OPENMP_DEVICE_ABI_FORTRANABI_H
#define OFFLOAD_OPENMP_DEVICE_ABI_FORTRANABI_H

#include <stdint.h>

namespace ompabi::fortran {

//===-- Descriptors -------------------------------------------------------===//

enum TypeCode : int8_t {
  UnlimitedPolymorphic = -1,
  Integer1 = 7,
  Integer2,
  Integer4,
  Integer8,
  Integer16,
  Logical2 = 13,
  Logical4,
  Logical8,
  Real2 = 25,
  Real3,
  Real4,
  Real8,
  Real10,
  Complex2 = 32,
  Complex3,
  Complex4,
  Complex8,
  Complex10,
  Logical1 = 39,
  Character1,
  Derived = 42,
  Character2,
  Character4,
  Unsigned1,
};

/// The start of a descriptor. A Dimension follows for each rank, and then the
/// addendum, if there is one.
struct DescriptorHead {
  enum Attributes : uint8_t { Other, Pointer, Allocatable };
  static constexpr int32_t CurrentVersion = 20240719;

  char *Base;
  uint64_t ElementSize;
  int32_t Version;
  uint8_t Rank;
  TypeCode Type;
  Attributes Attribute;
  /// Bit 0 says that the descriptor has an addendum.
  uint8_t Extra;
};

struct Dimension {
  int64_t Lower, Extent;
  /// In bytes.
  int64_t Stride;
};

/// The device's variable `<prefix><symbol>` points to the description of a
/// derived type, and the offload entry of that name to the host's. A descriptor
/// that the host has made names the host's, so the device looks its own up.
constexpr char TypePointerPrefix[] = "__omp_fortran_type.";

/// A mend of HLFIR puts a call of this function into the code that combines
/// two copies of a reduction's array, if the array's size is not a constant.
constexpr char VariableReductionMark[] = "__omp_fortran_variable_reduction";

//===-- Statements that the host runs -------------------------------------===//

// The device writes PRINT, WRITE, FLUSH and STOP to the OutputRing, and
// libomptarget repeats them on the host's Fortran runtime. So they have the
// host's formats and units, and keep their place in the host's output.

/// A record in the ring that holds a statement has this word in the place of
/// printf's stream.
constexpr uint64_t StatementMark = 0x4e415254524f4600;

/// A statement is a list of steps. Each is followed by Size bytes of data, and
/// then by padding up to a multiple of 8 bytes.
struct Step {
  /// A statement starts with one of the kinds up to ErrorStopWithText.
  enum Kinds : uint8_t {
    /// Number is the unit. The data of FormattedOutput is the format.
    ListOutput,
    FormattedOutput,
    Flush,
    /// Number is the code, or the data is the text.
    Stop,
    ErrorStop,
    StopWithText,
    ErrorStopWithText,
    /// The data is the name of the source file, and Number is the line.
    Source,
    /// The data is Number values of the type Type.
    Values,
    /// The data is the value of that specifier.
    Advance,
    Decimal,
    Delim,
    Round,
    Sign,
  };

  Kinds Kind;
  TypeCode Type;
  /// Of a STOP statement: whether it has QUIET=.TRUE.
  bool Quiet;
  int32_t Number;
  uint64_t Size;
};

/// The functions of the host's Fortran runtime that libomptarget calls, without
/// their prefix `_FortranA`. The offload entry HostFunctionsName leads to an
/// array of their addresses.
#define OMPABI_FORTRAN_HOST_FUNCTIONS(X)                                       \
  X(ioBeginExternalListOutput, void *(int, const char *, int))                 \
  X(ioBeginExternalFormattedOutput,                                            \
    void *(const char *, uint64_t, void *, int, const char *, int))            \
  X(ioOutputDescriptor, bool(void *, const void *))                            \
  X(ioSetAdvance, bool(void *, const char *, uint64_t))                        \
  X(ioSetDecimal, bool(void *, const char *, uint64_t))                        \
  X(ioSetDelim, bool(void *, const char *, uint64_t))                          \
  X(ioSetRound, bool(void *, const char *, uint64_t))                          \
  X(ioSetSign, bool(void *, const char *, uint64_t))                           \
  X(ioEndIoStatement, int(void *))                                             \
  X(ioBeginFlush, void *(int, const char *, int))                              \
  X(StopStatement, void(int, bool, bool))                                      \
  X(StopStatementText, void(const char *, uint64_t, bool, bool))
constexpr char HostFunctionsName[] = "__omp_fortran_host_functions";

} // namespace ompabi::fortran

#endif
