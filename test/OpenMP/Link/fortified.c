// Device code may include the C library's headers, and call the functions that
// _FORTIFY_SOURCE replaces. Host code keeps its checks.
//
// RUN: %{cc} -O2 -Werror -D_FORTIFY_SOURCE=2 %s -o %t && %{run} --check=CHECK %t
// RUN: llvm-nm %t | grep __strcpy_chk
// RUN: %{clang++} -O2 -Werror -Wp,-D_FORTIFY_SOURCE=3 -xc++ %s -o %t
// RUN: %{run} --check=CHECK %t
// RUN: %{clang} -O2 -Werror -DIN_SOURCE %s -o %t && %{run} --check=CHECK %t

#ifdef IN_SOURCE
// NOLINTNEXTLINE(bugprone-reserved-identifier): as a config.h does.
#define _FORTIFY_SOURCE 3
#endif

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <wchar.h>

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.*): they are the subject.
int main(int Count, char **Words) {
  // The compiler knows the arrays' sizes, but not how much is written.
  char Word[8] = "", Text[16] = "", Padded[8] = "";
  size_t Three = Count + 2;
  strcpy(Word, Count > 1 ? Words[1] : "abc");
#pragma omp target map(to : Word) map(Text, Padded)
  {
    char Local[16];
    strcpy(Local, Word);
    strcat(Local, Word);
    memset(Local + 6, '-', Three);
    memmove(Local + 1, Local, Three);
    memcpy(Text, Local, 3 * Three);
    strncpy(Padded, Word, Three - 1);
    printf("%zu bytes on the %s\n", strlen(Text),
           omp_is_initial_device() ? "host" : "device");
    // CHECK: 9 bytes on the device
  }
  printf("%s %s\n", Text, Padded);
  // CHECK: aabcbc--- ab{{$}}
}
// NOLINTEND(clang-analyzer-security.insecureAPI.*)
