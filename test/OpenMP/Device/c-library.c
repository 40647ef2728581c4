// <string.h>, <ctype.h>, <stdlib.h> and snprintf give the host's results, also
// on a device without double.
// RUN: %{clang} -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %{run} --also=a770 %t
// RUN: %{run} --fails --check=NUMBERED %t '%%1$d'
// NUMBERED: without long double, wide characters or numbered arguments, but a format is '%1$d'

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.*,bugprone-reserved-identifier)
#define _GNU_SOURCE
#include "Inputs/Transcript.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <strings.h>

#define SIGN(Value) SAME(((Value) > 0) - ((Value) < 0))

static void strings(struct Transcript *Log, int Zero) {
  char Text[32] = "  One, two;;\xe4three two", Buffer[32], *Rest;
  const char *Word = &"twoTWO"[Zero];
  for (int I = Zero; I < 7; I += 3) {
    size_t Size = I;
    const char *Part = Text + 7 + 4L * I;
    SAME(strlen(Part) + 100 * strnlen(Part, Size));
    SIGN(strcmp(Part, Word));
    SIGN(strcoll(Word, Part));
    SIGN(strncmp(Part, Word, Size));
    SIGN(strcasecmp(Word + I, "Two"));
    SIGN(strncasecmp(Word + 3, Part, Size));
    SIGN(memcmp(Text + 12, Word, Size));
    SAME_TEXT(strchr(Text, Word[I]));
    SAME_TEXT(strrchr(Text, Word[I]));
    SAME_TEXT(strchrnul(Text, Word[I]));
    SAME_TEXT(memchr(Text, 'n', Size));
    SAME_TEXT(memrchr(Text, ' ', Size));
    SAME_TEXT(memmem(Text, sizeof Text, Word, Size));
    SAME_TEXT(strstr(Text, Word + I));
    SAME_TEXT(strstr(Text, Text + 19 + I));
    SAME_TEXT(strcasestr(Text, Word + I));
    SAME_TEXT(strpbrk(Text, Word + I));
    SAME(strspn(Part, Word) + 100 * strcspn(Text, Word + I));
    memset(Buffer, '.', sizeof Buffer - 1);
    Buffer[sizeof Buffer - 1] = 0;
    SAME_TEXT(memccpy(Buffer, Word, 'T', Size));
    SAME(stpncpy(Buffer, Word + 2, Size) - Buffer);
    SAME_TEXT(Buffer + 5);
    SAME_TEXT(strncat(strcpy(stpcpy(Buffer, Part), "+"), Word, Size));
    SAME_TEXT(strcat(Buffer, Word));
    SAME(strxfrm(Buffer, Word, 7));
    char *Copy = strndup(Word, Size), *Again = strdup(Copy);
    SAME_TEXT(Again);
    free(Copy);
    free(Again);
  }
  Rest = strcpy(Buffer, Text);
  while (Rest)
    SAME_TEXT(strsep(&Rest, ",;"));
  for (char *Token = strtok_r(strcpy(Buffer, Text), " ,;", &Rest); Token;
       Token = strtok_r(NULL, " ,;", &Rest))
    SAME_TEXT(Token);
  for (char *Token = strtok(Text, "o"); Token; Token = strtok(NULL, ";"))
    SAME_TEXT(Token);
  for (int Number = Zero; Number <= EHWPOISON; Number += 7)
    SAME_TEXT(strerror(Number));
  SAME(strncmp(strerror(Zero - 1), "Unknown error", 13));
  // Without volatile, the optimiser drops the allocations.
  char *volatile Block = strdup(Word);
  // NOLINTNEXTLINE(clang-analyzer-*,bugprone-*): glibc frees the block.
  Block = realloc(Block, Zero);
  SAME(!Block);
  free(Block);
}

static void characters(struct Transcript *Log) {
  // A call through a pointer reaches the function, and any other the macro.
  int (*Functions[])(int) = {isalnum, isalpha,  isblank, iscntrl, isdigit,
                             isgraph, islower,  isprint, ispunct, isspace,
                             isupper, isxdigit, tolower, toupper};
  for (int C = -128; C < 256; ++C) {
    SAME(!isalnum(C) + 2 * !isalpha(C) + 4 * !isblank(C) + 8 * !iscntrl(C) +
         16 * !isdigit(C) + 32 * !isgraph(C));
    SAME(!islower(C) + 2 * !isprint(C) + 4 * !ispunct(C) + 8 * !isspace(C) +
         16 * !isupper(C) + 32 * !isxdigit(C));
    SAME(tolower(C) * 1000 + toupper(C));
    for (int I = 0; I < 14; ++I)
      SAME(I < 12 ? Functions[I](C) != 0 : Functions[I](C));
  }
}

static int compareTens(const void *Left, const void *Right) {
  return *(const char *)Left / 10 - *(const char *)Right / 10;
}

static void numbers(struct Transcript *Log, int Zero) {
  const char *Texts[] = {" -12x",
                         "0x1fp-2",
                         "0x",
                         "+017.5e1",
                         "9223372036854775808",
                         "-.e1",
                         "1e39",
                         "7.0064923216240854e-46",
                         "16777217",
                         "16777217.00000000000000000001",
                         "-Infinit",
                         "nan(0x12)"};
  for (int I = 0; I < 12; ++I) {
    char *End;
    errno = 0;
    SAME(strtol(Texts[I], &End, Zero));
    SAME_TEXT(End);
    SAME(errno);
    errno = 0;
    SAME(strtoull(Texts[I], NULL, 16));
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    SAME(atoi(Texts[I]));
    errno = 0;
    union {
      float Value;
      int Bits;
    } Real = {strtof(Texts[I], &End)};
    SAME(Real.Bits);
    SAME_TEXT(End);
    SAME(errno);
  }
  SAME(div(Zero - 7, 2).quot * 10L + ldiv(Zero - 7, 4).rem + labs(Zero - 3));

  // Equal elements keep their order, as with glibc.
  unsigned Seed = Zero;
  _Alignas(4) char Items[148];
  for (size_t Size = 1; Size < 5; Size += 3) {
    for (size_t I = 0; I < sizeof Items; ++I)
      Items[I] = (char)(rand_r(&Seed) % 100);
    qsort(Items, sizeof Items / Size, Size, compareTens);
    for (size_t I = 0; I < sizeof Items; ++I)
      SAME(Items[I]);
    for (char Key = 50; Key < 120; Key += 60)
      SAME(!bsearch(&Key, Items, sizeof Items / Size, Size, compareTens));
  }
}

static __attribute__((noinline)) void
format(struct Transcript *Log, size_t Size, const char *Format, ...) {
  char Text[400] = "untouched";
  va_list List;
  va_start(List, Format);
  SAME(vsnprintf(Text, Size, Format, List));
  SAME_TEXT(Text);
  va_end(List);
}

static void formats(struct Transcript *Log, int Zero) {
  const float Reals[] = {0,      -2.5F,   0.1F,     9.9999F, 1e-5F,
                         1e-42F, 3.4e38F, INFINITY, -NAN};
  for (int I = Zero; I < 9; ++I) {
    float X = Reals[I];
    format(Log, 400, "%f %.0f %+.3e %G %#.3g %012.2f|%-9g|%a %.1A", X, X, X, X,
           X, X, X, X, X);
  }
  format(Log, 400, "%.30f %.17g %g %.0f", 0.1, 5e-324, 1e23, 1e300);
  for (long I = Zero - 300; I < 400; I += 300)
    format(Log, 400, "%ld|%+6d|%-6u|%06i|%.0d|%#x|%#lo|%hhd|%8.4hX|%*d|%p", I,
           (int)I, (int)I, (int)I, (int)I, (int)I, I, (int)I, (int)I, -5,
           (int)I, (void *)I);
  for (size_t Size = Zero; Size < 30; Size += 7)
    format(Log, Size, "%c%%%7.3s|%-4s|%.*s", 'a', "level", "0", 2, "zero");
  char Text[32];
  SAME(snprintf(Text, Zero + 6, "cell %d", Zero));
  SAME(sprintf(Text + 5, "%.2f", Reals[Zero + 2]));
  SAME_TEXT(Text);
}

/// Each thread has its own errno, and serial code passes its value on.
static void errorNumbers(void) {
  int Wrong = 0;
#pragma omp target map(Wrong)
  {
    errno = 0;
    strtol("1", NULL, Wrong + 1);
    int Serial = errno;
#pragma omp parallel for num_threads(8) reduction(+ : Wrong)                   \
    firstprivate(Serial)
    for (int I = 0; I < 16; ++I) {
      errno = 0;
      strtol(I % 2 ? "99999999999999999999" : "1", NULL, 10);
      Wrong += errno != (I % 2 ? ERANGE : 0) || Serial != EINVAL;
    }
  }
  EXPECT(Wrong, 0);
}

int main(int Count, char **Words) {
  if (Count > 1) {
    char Format[8];
    strcpy(Format, Words[1]);
#pragma omp target
    snprintf(NULL, 0, Format, 1);
  }
  int Zero = Count - 1;
  ON_BOTH_SIDES((strings(Log, Zero), characters(Log), numbers(Log, Zero),
                 formats(Log, Zero)));
  errorNumbers();
  return finish();
}
// NOLINTEND(clang-analyzer-security.insecureAPI.*,bugprone-reserved-identifier)
