//===- Output.cpp - printf and its kin ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenCL's printf takes only literals as its format and for `%s`, and Intel's
// driver dereferences any other pointer on the host. So our printf copies the
// format and its arguments to a record, which libomptarget formats; see
// ompabi::OutputRing.
//
//===----------------------------------------------------------------------===//

#include "Conversion.h"
#include "Device.h"
#include "DeviceABI.h"

using namespace omprt;
using namespace ompabi;

extern "C" {
[[gnu::visibility("protected")]] OutputEnvironment __omp_rtl_output;
}

namespace {

INLINE volatile OutputRing &ring() {
  return *reinterpret_cast<OutputRing *>(__omp_rtl_output.Ring);
}

INLINE volatile uint64_t &wordAt(uint64_t Place) {
  return reinterpret_cast<volatile uint64_t *>(
      &ring() + 1)[Place & (__omp_rtl_output.NumWords - 1)];
}

/// Writes bytes to the ring's words from `First` up to `End`. Bytes past `End`
/// are only counted.
class RecordWriter {
public:
  INLINE RecordWriter(uint64_t First, uint64_t End) : Place(First), End(End) {}

  INLINE void putByte(uint8_t Byte) {
    Word |= uint64_t(Byte) << Bits;
    Bits += 8;
    if (Bits == 64)
      endWord();
  }
  INLINE uint64_t putNumber(uint64_t Number) {
    for (uint32_t Shift = 0; Shift < 64; Shift += 8)
      putByte(Number >> Shift);
    return Number;
  }
  /// Writes at most `Limit` characters, or all if it is negative, and a null.
  INLINE void putText(const char *Text, int32_t Limit) {
    for (uint32_t I = 0; I < uint32_t(Limit) && Text[I]; ++I)
      putByte(Text[I]);
    putByte(0);
  }
  /// Returns the next place.
  INLINE uint64_t endWord() {
    if (Place < End)
      wordAt(Place) = Word;
    Word = Bits = 0;
    return ++Place;
  }

private:
  uint64_t Place, End, Word = 0;
  uint32_t Bits = 0;
};

INLINE void putRecord(RecordWriter &Out, const char *Format,
                      const uint64_t *Arguments) {
  Out.putText(Format, -1);
  for (const char *At = Format; *At;) {
    if (*At++ != '%')
      continue;
    Conversion Next(At);
    if (!Next.takesValue())
      continue;
    if (Next.Width == Conversion::InArgument)
      Out.putNumber(*Arguments++);
    if (Next.Precision == Conversion::InArgument)
      Next.Precision = Out.putNumber(*Arguments++);
    uint64_t Value = *Arguments++;
    if (Next.takesText())
      Out.putText(Value ? reinterpret_cast<const char *>(Value) : "(null)",
                  Next.Precision);
    else
      Out.putNumber(Value);
  }
}

} // namespace

/// The link step calls this for printf. Returns 0, or -1 if there is no room.
extern "C" [[gnu::noinline]] int __omp_printf(const char *Format,
                                              const uint64_t *Arguments) {
  auto &Counters =
      *reinterpret_cast<OutputCounters *>(__omp_rtl_output.Counters);
  // The first iteration only measures the record, and the second writes it.
  for (uint64_t Place = 0, Words = 0;;) {
    RecordWriter Out(Place + 2, Place + Words);
    putRecord(Out, Format, Arguments);
    uint64_t End = Out.endWord();
    if (Words) {
      wordAt(Place + 1) = Words;
      WithHost::fence<Release>();
      wordAt(Place) = getRecordStamp(Place);
      WithHost::fence<Release>();
      return 0;
    }
    Words = End;
    if (OnDevice::add(Counters.Claimed, Words) + Words >
        ring().Printed + __omp_rtl_output.NumWords) {
      OnDevice::add(Counters.Claimed, -Words);
      ring().Overflowed = 1;
      return -1;
    }
    Place = OnDevice::add(Counters.Next, Words);
  }
}

extern "C" int puts(const char *Text) { return printf("%s\n", Text); }

extern "C" int putchar(int C) {
  return printf("%c", C) < 0 ? -1 : (unsigned char)C;
}
