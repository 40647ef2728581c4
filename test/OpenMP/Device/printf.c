// printf takes formats and texts from any memory, and prints each call whole.
// RUN: %{cc} -O0 %s -o %t.O0 && %{run} --check=CHECK %t.O0
// RUN: %{cc} -O2 %s -o %t && %{run} --also=a770 --also=lock-step --check=CHECK %t

// Many calls wrap around a small buffer, and none is lost without a word.
// RUN: %{run} --check=WRAP LIBOMPTARGET_PRINTF_SIZE=1K %t wrap
// RUN: %{run} --check=FULL LIBOMPTARGET_PRINTF_SIZE=1K %t full
// RUN: %{run} --fails --check=COUNT %t count
// RUN: %{run} --fails --check=WIDE %t long

// Each stream gets its own text, and only these two can be written.
// RUN: %{run} --check=BOTH %t streams
// RUN: %{run} --check=ERRORS sh -c '%t streams >/dev/null'
// RUN: %{run} --fails --check=INPUT %t input

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void texts(int One) {
  char Name[] = "mapped", Format[] = "%d from a %s format\n";
#pragma omp target map(to : Name, Format)
  {
    char Local[4] = {'a', 'b', 'c', 'd'}, *Heap = strcpy(malloc(8), "heap");
    printf("%s, %s, %s and %.4s.\n", Name, "literal", Heap, Local);
    // CHECK: mapped, literal, heap and abcd.
    printf("[%8s] [%-8.3s] [%*s] [%.*s] [%s]\n", Name, Name, -7 * One, Heap,
           2 * One, Local, Name + 6);
    // CHECK-NEXT: [{{  }}mapped] [map{{     }}] [heap{{   }}] [ab] []
    printf(Format, One, Name);
    // CHECK-NEXT: 1 from a mapped format
    putchar(Local[One]);
    puts(Heap);
    // CHECK-NEXT: bheap
    printf("%+05d %hhd %hu %#lx %zu %c 100%%\n", One, 255 * One, -One,
           1UL << 40, sizeof Local, Name[0]);
    // CHECK-NEXT: +0001 -1 65535 0x10000000000 4 m 100%
    printf("%.*f %g %.17g %p\n", 3 * One, 1.5F * One, 1e-40F, 0.1, NULL);
    // CHECK-NEXT: 1.500 9.99995e-41 0.10000000000000001 (nil)
    free(Heap);
  }
  puts("on the host");
  // CHECK-NEXT: on the host
}

static void crowd(int Threads) {
#pragma omp target teams distribute parallel for num_teams(2)
  for (int I = 0; I < Threads; ++I) {
    char Own[40] = {0};
    memset(Own, 'a' + I % 2, 30 + I % 9);
    printf("<%s|%d|%s>\n", Own, I, Own + 29);
  }
  // CHECK-COUNT-100: {{^<(a+\|[0-9]*[02468]\|a+|b+\|[0-9]*[13579]\|b+)>$}}
  // FULL: {{^<[ab]+\|[0-9]+\|[ab]+>$}}
  // FULL: buffer of 1024 bytes was full; raise LIBOMPTARGET_PRINTF_SIZE
}

static void streams(int Two) {
#pragma omp target
  {
    fputs("first\n", stdout);
    fprintf(stderr, "error %.1f\n", 0.5F * Two);
    fflush(stderr);
    fwrite("written", Two, 2, stdout);
    fputc('\n', stdout);
    printf(" has %d\n", printf("%5d", Two));
  }
  // BOTH: first
  // BOTH-NEXT: error 1.0
  // BOTH-NEXT: {{^writ$}}
  // BOTH-NEXT: 2 has 5
  // ERRORS-NOT: first
  // ERRORS: error 1.0
  // ERRORS-NOT: writ
}

int main(int Count, char **Words) {
  if (Count == 1)
    texts(Count);
  if (Count == 1 || !strcmp(Words[1], "full")) {
    crowd(100);
  } else if (!strcmp(Words[1], "wrap")) {
    for (int Turn = 0; Turn < 20; ++Turn)
      crowd(5);
    // WRAP-COUNT-100: {{^<[ab]+\|[0-4]\|[ab]+>$}}
    // WRAP-NOT: lost
  } else if (!strcmp(Words[1], "streams")) {
    streams(Count);
  } else if (!strcmp(Words[1], "input")) {
    FILE *Input = stdin;
#pragma omp target firstprivate(Input)
    fputs("text", Input);
    // INPUT: the device can print only to stdout and stderr
  } else if (!strcmp(Words[1], "long")) {
#pragma omp target
    printf("%ls\n", L"wide");
    // WIDE: wide strings{{.*}} '%ls'
  } else {
#pragma omp target map(Count)
    {
      printf("before\n");
      printf("%n", &Count);
    }
    // COUNT: before
    // COUNT: printf on the device has no %n
  }
}
