// What generated programs share. The serial version of a program records its
// values, and the OpenMP version compares its own with them.

#include <omp.h>

#define FILL(Type, Array, Count, Factor, Limit)                                \
  for (int Element = 0; Element < (Count); ++Element)                          \
  ((Type *)(Array))[Element] = (Element + 1) * (Factor) % (Limit)

#define CHECK(Type, Address, Count)                                            \
  check(#Address, __LINE__, Address, sizeof(Type), Count)

static char Record[1 << 20];
static unsigned long Position;
static int Recording, Mismatches, Failed;

__attribute__((noinline)) static long hide(volatile long Value) {
  return Value;
}

__attribute__((noinline)) static void
check(const char *Name, int Line, const void *Values, int Size, int Count) {
  char *Expected = Record + Position;
  Position += (long)Size * Count;
  if (Position > sizeof(Record))
    __builtin_trap();
  if (Recording)
    __builtin_memcpy(Expected, Values, (long)Size * Count);
  for (long I = 0; I < Count; ++I) {
    unsigned long Got = 0, Wanted = 0;
    const char *Actual = (const char *)Values + I * Size;
    if (__builtin_memcmp(Actual, Expected + I * Size, Size) == 0)
      continue;
    __builtin_memcpy(&Got, Actual, Size < 8 ? Size : 8);
    __builtin_memcpy(&Wanted, Expected + I * Size, Size < 8 ? Size : 8);
    __builtin_printf("line %d: element %ld of %s is %#lx, not %#lx\n", Line, I,
                     Name, Got, Wanted);
    ++Mismatches;
    return;
  }
}

__attribute__((noinline)) static void compare(int Seed, void (*Serial)(void),
                                              void (*OpenMP)(void)) {
  Recording = 1, Position = 0, Mismatches = 0;
  Serial();
  Recording = 0, Position = 0;
  OpenMP();
  Failed |= Mismatches != 0;
  __builtin_printf("%d %s\n", Seed, Mismatches ? "differs" : "agrees");
}
