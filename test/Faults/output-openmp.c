// What a region prints comes before what the host prints next, exactly once,
// and debug information changes none of it. The device here has no FP64.

// DEFINE: %{device} = ZE_PORTABLE_PROFILE=integrated
// DEFINE: %{run} = env OMP_TARGET_OFFLOAD=mandatory %{device} %t 2>&1
// DEFINE: %{check} = FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: %{clang} -O0 -g %s -o %t && %{run} | %{check}
// RUN: %{clang} -O2 -g %s -o %t && %{run} | %{check}
// RUN: env ZE_PORTABLE_STRICT=0 %{run} | %{check}

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  float Sum = 0;
  // CHECK: host before
  printf("host before\n");
#pragma omp target parallel for reduction(+ : Sum)
  for (int I = 0; I < 8; ++I) {
    Sum += 0.5F * (float)I;
    // CHECK-NEXT: device 3
    if (I == 3)
      printf("device %d\n", I);
  }
  // CHECK-NEXT: host 14
  printf("host %d\n", (int)Sum);

  // With nothing to copy back, only the end of the region orders the two.
#pragma omp target
  // CHECK-NEXT: device alone
  printf("device alone\n");
  // CHECK-NEXT: host again
  printf("host again\n");

  // A child leaves the devices alone as it exits, and says nothing. After a
  // target task it would hang in libomp, which waits for its helper threads.
  fflush(stdout);
  if (fork() == 0) {
    alarm(60);
    return 0;
  }
  int Status = 0;
  wait(&Status);
  // CHECK-NEXT: child 0
  printf("child %d\n", Status);

#pragma omp target nowait
  // CHECK-NEXT: device task
  printf("device task\n");
#pragma omp taskwait
  // CHECK-NEXT: host last
  printf("host last\n");
}
