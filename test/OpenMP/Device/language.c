// Everyday C gives the host's results, whether clang optimises or not.
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: %{clang} -O0 -g %s -o %t && %{run} %t

#include "Inputs/SameAsHost.h"

#include <stdarg.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

static int Global[2];
#pragma omp declare target(Global)

static NOINLINE int *pick(int Which, int *A, int *B) {
  return Which == 0 ? A : Which == 1 ? B : 0;
}

static unsigned long pointers(int N) {
  unsigned long Sum = 0;
  int Local[8] = {N, 1, 2, 3}, Other = 9;
  struct {
    int *Pointer;
    uintptr_t Number;
  } volatile Kept = {pick(N % 3, Local + 2, Global), (uintptr_t)&Local[1]};
  for (int *P = Local; P < Local + 8; ++P)
    MIX(P == Kept.Pointer);
  MIX(!Kept.Pointer);
  MIX(Kept.Pointer == Global);
  MIX(Kept.Pointer != &Other);
  MIX(*(int *)(Kept.Number + N % 3 * sizeof(int)));
  MIX((int *)Kept.Number - Local);
  // The lowest bit of an address serves as a tag.
  Kept.Number = (uintptr_t)&Other | N % 2;
  MIX(*(int *)(Kept.Number & -2) + Kept.Number % 4);
  return Sum;
}

static unsigned long fields(int N) {
  unsigned long Sum = 0;
  union {
    struct __attribute__((packed)) {
      signed Small : 3;
      unsigned long Large : 41;
      _Bool Flag : 1;
      unsigned : 0;
      short Whole;
    };
    unsigned char Bytes[10];
  } Both = {.Bytes = {0}};
  Both.Small = N;
  Both.Large = -N * 1000003L;
  Both.Flag = N & 2;
  Both.Whole = Both.Small * 100;
  for (int I = 0; I < 10; ++I)
    MIX(Both.Bytes[(I + N) % 10]);
  return Sum;
}

static unsigned long computedGoto(int N) {
  static void *const Labels[] = {&&Add, &&Double, &&End};
  static const int Offsets[] = {&&Add - &&Add, &&Double - &&Add};
  unsigned long Sum = N;
  int Steps = 0;
Add:
  Sum += 3;
  goto *Labels[++Steps > N ? 2 : Sum % 2];
Double:
  Sum = Sum * 2 + Steps % 2;
  goto *(&&Add + Offsets[Sum % 5 == 0 && ++Steps < N]);
End:
  return Sum;
}

/// The loops have several entries.
static unsigned long irreducible(int N) {
  unsigned long Sum = 0;
  int Rounds = (N + 3) / 4;
  switch (N % 4) {
  default:
    do {
      MIX(1);
    case 3:
      MIX(2);
    case 1 ... 2:
      MIX(({
        int Twice = 2 * Rounds;
        Twice ?: N;
      }));
    } while (--Rounds > 0);
  }
  return Sum;
}

typedef struct {
  char Tag;
  long Values[3];
} Record;

static NOINLINE unsigned long sumList(const char *Kinds, va_list List) {
  unsigned long Sum = 0;
  for (; *Kinds; ++Kinds)
    MIX(*Kinds == 'i'   ? va_arg(List, int)
        : *Kinds == 's' ? va_arg(List, const char *)[1]
                        : va_arg(List, Record).Values[2]);
  return Sum;
}

static unsigned long sumTwice(const char *Kinds, ...) {
  va_list List, Copy;
  va_start(List, Kinds);
  va_copy(Copy, List);
  unsigned long Sum = sumList(Kinds, List) + sumList(Kinds, Copy);
  va_end(Copy);
  va_end(List);
  return Sum;
}

static unsigned long ignoreAll(const char *Kinds, ...) { return *Kinds; }

static unsigned long variadic(int N) {
  unsigned long (*const Functions[])(const char *, ...) = {sumTwice, ignoreAll};
  return Functions[N % 4 == 0]("irsi", (char)-N, (Record){1, {2, 3, N}}, "text",
                               N);
}

typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(32)));
typedef short Five __attribute__((ext_vector_type(5)));
typedef _Bool Mask __attribute__((ext_vector_type(4)));

static NOINLINE Five rotate(Five V, Ints By) { return V.s12340 + (short)By[1]; }

static unsigned long vectors(int N) {
  unsigned long Sum = 0;
  Floats F = (Floats){1, 2, 3, 4} * (float)N;
  Ints Above = F > 10, Rounded = __builtin_convertvector(F / 4, Ints);
  Bytes Wide =
      (Bytes)__builtin_shufflevector(Above, Rounded, 0, 4, 1, 5, 2, 6, 3, 7);
  Wide[N] += 7;
  MIX(__builtin_reduce_add(Wide + Wide));
  MIX(__builtin_reduce_max(__builtin_elementwise_abs(Rounded - 3)));
  MIX((unsigned __int128)Rounded >> 48);
  MIX(rotate((Five){1, 2, N, 4, 5}, Rounded)[N % 5]);
  MIX(__builtin_reduce_or(__builtin_convertvector(Above, Mask)));
  return Sum;
}

static void leave(unsigned long **Sum) { **Sum += 5; }

static unsigned long extensions(int N) {
  unsigned long Sum = N;
  {
    __attribute__((cleanup(leave))) unsigned long *Guard = &Sum;
    __asm__ volatile("" : "+r"(N));
    __asm__ volatile("" : : "r"(Guard) : "memory");
    MIX(_Generic(N, int: N, default: 0));
  }
  return Sum;
}

int main(int One, char **Words) {
  SAME_AS_HOST(pointers, One);
  SAME_AS_HOST(fields, One);
  SAME_AS_HOST(computedGoto, One);
  SAME_AS_HOST(irreducible, One);
  SAME_AS_HOST(variadic, One);
  SAME_AS_HOST(vectors, One);
  SAME_AS_HOST(extensions, One);
  return finish();
}
