//===- Transcript.h - Compares the device's values with the host's -*- C -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A test runs one function on both sides, and that function notes its values in
// the transcript `Log`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_OPENMP_DEVICE_TRANSCRIPT_H
#define OFFLOAD_TEST_OPENMP_DEVICE_TRANSCRIPT_H

#include "Check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum NoteKind { IntegerNote, FloatNote, DoubleNote };

struct Transcript {
  int Count;
  struct {
    int Line;
    enum NoteKind Kind;
    long Bits;
  } Notes[30000];
};

static inline __attribute__((noinline)) void
note(struct Transcript *Log, int Line, enum NoteKind Kind, long Bits) {
  Log->Notes[Log->Count].Line = Line;
  Log->Notes[Log->Count].Kind = Kind;
  Log->Notes[Log->Count++].Bits = Bits;
}

static inline __attribute__((noinline)) void
noteText(struct Transcript *Log, int Line, const char *Text) {
  for (; Text && *Text; ++Text)
    note(Log, Line, IntegerNote, *Text);
  note(Log, Line, IntegerNote, Text ? 0 : -1);
}

/// An integer or a text, which must be the same on both sides.
#define SAME(Value) note(Log, __LINE__, IntegerNote, (long)(Value))
#define SAME_TEXT(Text) noteText(Log, __LINE__, Text)
/// A float or a double, which may differ by rounding.
#define CLOSE(Value)                                                           \
  ({                                                                           \
    __auto_type Noted = (Value);                                               \
    long Bits = 0;                                                             \
    memcpy(&Bits, &Noted, sizeof Noted);                                       \
    note(Log, __LINE__, sizeof Noted == 4 ? FloatNote : DoubleNote, Bits);     \
  })

static inline double notedValue(enum NoteKind Kind, long Bits) {
  float Narrow;
  double Wide;
  memcpy(&Narrow, &Bits, sizeof Narrow);
  memcpy(&Wide, &Bits, sizeof Wide);
  return Kind == IntegerNote ? (double)Bits : Kind == FloatNote ? Narrow : Wide;
}

static inline void compareNotes(const struct Transcript *Device,
                                const struct Transcript *Host) {
  EXPECT(Device->Count, Host->Count);
  EXPECT(Host->Count > 0, 1);
  for (int I = 0; I < Host->Count && Failures < 20; ++I, ++Checks) {
    enum NoteKind Kind = Host->Notes[I].Kind;
    double Got = notedValue(Kind, Device->Notes[I].Bits);
    double Wanted = notedValue(Kind, Host->Notes[I].Bits);
    double Allowed =
        (Kind == FloatNote ? 0x1p-16 : 0x1p-45) * fmax(fabs(Wanted), 0.05);
    if (Device->Notes[I].Bits == Host->Notes[I].Bits ||
        (Kind != IntegerNote &&
         (isfinite(Wanted) ? fabs(Got - Wanted) <= Allowed
                           : isnan(Got) && isnan(Wanted))))
      continue;
    printf("line %d, note %d: the device has %.17g, and the host %.17g\n",
           Host->Notes[I].Line, I, Got, Wanted);
    ++Failures;
  }
}

/// Runs `Call` on the host and in a target region, and compares the notes.
// NOLINTBEGIN(bugprone-macro-parentheses): Call is a statement.
#define ON_BOTH_SIDES(Call)                                                    \
  do {                                                                         \
    struct Transcript *Both = (struct Transcript *)calloc(2, sizeof *Both);    \
    struct Transcript *Log = Both;                                             \
    Call;                                                                      \
    ++Log;                                                                     \
    _Pragma("omp target map(Log[0 : 1])") Call;                                \
    compareNotes(Log, Both);                                                   \
    free(Both);                                                                \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#endif
