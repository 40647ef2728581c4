// Any call of the driver may fail. The program then gives right results, or
// ends with an error that names the call.
// RUN: %{clang} -O1 %s -o %t
// DEFINE: %{each} = %{python} %S/Inputs/fail_each_call.py
// RUN: env OMP_TARGET_OFFLOAD=mandatory ZE_PORTABLE_PROFILE=dual \
// RUN:   %{each} 12 device-memory %t
// RUN: env OMP_TARGET_OFFLOAD=mandatory ZE_PORTABLE_PROFILE=old \
// RUN:   %{each} 8 lost %t
// A program that falls back to the host must not lose what the device had.
// RUN: %{each} 8 host-memory %t

// RUN: %if sanitized %{ %{asan} OMP_TARGET_OFFLOAD=mandatory %t %}

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Count = 1 << 19 };
static int Large[Count];

int Offset = 1;
#pragma omp declare target to(Offset)

static void expect(int Right, const char *What) {
  if (Right)
    return;
  printf("wrong result: %s\n", What);
  exit(2);
}

static void regions(void) {
  struct {
    int *Items;
    int Step;
  } List = {Large, 2};
  int Sum = 0, Small[4] = {1, 2, 3, 4};
  Offset = 5;
#pragma omp target update to(Offset)
#pragma omp target data map(List, List.Items[0 : Count])
  {
#pragma omp target teams distribute parallel for reduction(+ : Sum)            \
    firstprivate(Small)
    for (int I = 0; I < 64; ++I)
      Sum += List.Items[I] = List.Step * I + Offset + Small[I % 4];
#pragma omp target update from(List.Items[63 : 1])
    expect(Sum == 4512 && Large[63] == 135, "a reduction");
  }
  expect(Large[1] == 9, "a mapped array");

#pragma omp target enter data map(to : Sum) nowait depend(out : Sum)
#pragma omp target map(Sum) nowait depend(inout : Sum)
  Sum /= 2;
#pragma omp target exit data map(from : Sum) nowait depend(inout : Sum)
#pragma omp taskwait
  expect(Sum == 2256, "target tasks");
}

// These tell their caller of a failure.
static void routines(void) {
  const int Host = omp_get_initial_device(), Last = Host ? Host - 1 : 0;
  int In[4] = {1, 2, 3, 4}, Out[4] = {0};
  void *Here = omp_target_alloc(16, 0), *There = omp_target_alloc(16, Last);
  if (Here && There && !omp_target_memcpy(Here, In, 16, 0, 0, 0, Host) &&
      !omp_target_memcpy(There, Here, 16, 0, 0, Last, 0) &&
      !omp_target_memcpy(Out, There, 16, 0, 0, Host, Last))
    expect(Out[0] == 1 && Out[3] == 4, "copies");
  else
    puts("error: a routine failed");
  omp_target_free(Here, 0);
  omp_target_free(There, Last);
}

int main(void) {
  regions();
  routines();
  puts("all results are right");
}
