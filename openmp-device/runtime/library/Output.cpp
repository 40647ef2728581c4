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
#include "DeviceABI.h"
#include "Library.h"

using namespace omprt;
using namespace ompabi;

extern "C" {
[[gnu::visibility("protected")]] OutputEnvironment __omp_rtl_output;
}

/// C's FILE. A pointer to one is only a number; see ompabi::OutputStream.
struct File;

namespace {

INLINE File *standardOutput() {
  return reinterpret_cast<File *>(StandardOutput);
}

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
  /// No word may be begun.
  INLINE void putWord(uint64_t Whole) {
    Word = Whole;
    endWord();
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

INLINE void putRecord(RecordWriter &Out, uint64_t Stream, const char *Format,
                      const uint64_t *Arguments) {
  Out.putNumber(Stream);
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
    if (Next.takesLongDouble())
      Out.putNumber(*Arguments++);
  }
}

/// Adds the record that `Write` writes. Returns 0, or -1 if there is no room.
template <typename Function> INLINE int addRecord(Function Write) {
  auto &Counters =
      *reinterpret_cast<OutputCounters *>(__omp_rtl_output.Counters);
  // The first iteration only measures the record, and the second writes it.
  for (uint64_t Place = 0, Words = 0;;) {
    RecordWriter Out(Place + 2, Place + Words);
    Write(Out);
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

} // namespace

extern "C" {

//===-- Printing without counting -----------------------------------------===//
//
// These functions return 0, or -1 if there is no room. The pass
// omp-simplify-printf calls them where the program ignores the result.

[[gnu::noinline]] int __omp_vfprintf(File *Stream, const char *Format,
                                     va_list List) {
  return addRecord([&](RecordWriter &Out) {
    putRecord(Out, reinterpret_cast<uint64_t>(Stream), Format, getWords(List));
  });
}

/// Fortran's runtime makes its own records.
[[gnu::noinline]] int __omp_put_record(const uint64_t *Words, uint64_t Count) {
  return addRecord([&](RecordWriter &Out) {
    for (uint64_t I = 0; I < Count; ++I)
      Out.putWord(Words[I]);
  });
}

int __omp_vprintf(const char *Format, va_list List) {
  return __omp_vfprintf(standardOutput(), Format, List);
}
int __omp_fprintf(File *Stream, const char *Format, ...) {
  RETURN_WITH_LIST(Format, __omp_vfprintf(Stream, Format, List));
}
int __omp_printf(const char *Format, ...) {
  RETURN_WITH_LIST(Format, __omp_vprintf(Format, List));
}

//===-- stdio.h -----------------------------------------------------------===//

// NOLINTBEGIN(readability-identifier-naming): C names them.
extern const uint64_t stdout = StandardOutput, stderr = StandardError;
// NOLINTEND(readability-identifier-naming)

/// To count the characters, this formats the text on the device too.
int vfprintf(File *Stream, const char *Format, va_list List) {
  return __omp_vfprintf(Stream, Format, List) < 0
             ? -1
             : vsnprintf(nullptr, 0, Format, List);
}
int vprintf(const char *Format, va_list List) {
  return vfprintf(standardOutput(), Format, List);
}
int fprintf(File *Stream, const char *Format, ...) {
  RETURN_WITH_LIST(Format, vfprintf(Stream, Format, List));
}
int printf(const char *Format, ...) {
  RETURN_WITH_LIST(Format, vfprintf(standardOutput(), Format, List));
}

int puts(const char *Text) {
  return __omp_printf("%s\n", Text) < 0 ? -1 : int(strlen(Text) + 1);
}
int fputs(const char *Text, File *Stream) {
  return __omp_fprintf(Stream, "%s", Text) < 0 ? -1 : 1;
}

int fputc(int C, File *Stream) {
  return __omp_fprintf(Stream, "%c", C) < 0 ? -1 : uint8_t(C);
}
int putc(int C, File *Stream) { return fputc(C, Stream); }
int putchar(int C) { return fputc(C, standardOutput()); }

size_t fwrite(const void *Data, size_t Size, size_t Count, File *Stream) {
  const auto *Bytes = static_cast<const char *>(Data);
  // Each record holds a text, and the byte after it, which may be a null.
  for (size_t Done = 0, All = Size * Count; Done < All; ++Done) {
    size_t Length = boundedLength(Bytes + Done, min(All - Done - 1, INT32_MAX));
    if (__omp_fprintf(Stream, "%.*s%c", int(Length), Bytes + Done,
                      Bytes[Done + Length]) < 0)
      return Done / Size;
    Done += Length;
  }
  return Size ? Count : 0;
}

/// The device buffers nothing, and the host flushes what it has printed.
int fflush(File *) { return 0; }

} // extern "C"
