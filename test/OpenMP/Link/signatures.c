// A call must pass and expect what its callee has, and a loop must have a
// schedule that the runtime knows.
//
// RUN: %{clang} -DCALLEE -c %s -o %t.o
// DEFINE: %{refused} = not %{clang} %t.o %s -o %t
// RUN: %{refused} -DCALL='half(4)' -DDECLARE='int half(int)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TYPE
// TYPE: error: the target region at line {{.*}} calls 'half' as 'i32 (i32)', but it is 'float (float)'
// RUN: %{refused} -DCALL='half(4, 1)' -DDECLARE='float half(float, int)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNT
// COUNT: calls 'half' as 'float (float, i32)'
// RUN: %{refused} -DCALL='last((struct Row){0})' -DDECLARE='int last(struct Row)' \
// RUN:   2>&1 | FileCheck %s --check-prefix=STRUCT
// STRUCT: calls 'last' with a struct of another size
//
// RUN: %{cc} %t.o %s -o %t -DCALL='half(4)' -DDECLARE='float half(float)'
// RUN: %{run} %t
// RUN: %{run} --fails --check=SCHEDULE %t schedule
// SCHEDULE: a loop has the schedule 93, which the device runtime does not know

#pragma omp declare target
#ifdef CALLEE
struct Row {
  int Cells[20];
};
float half(float X) { return X / 2; }
int last(struct Row Whole) { return Whole.Cells[19]; }
#elif defined(DECLARE)
struct Row {
  int Cells[10];
};
DECLARE;
void __kmpc_for_static_init_4(void *, int, int, int *, int *, int *, int *, int,
                              int);
#endif
#pragma omp end declare target

#ifdef CALL
int main(int Count, char **Words) {
#pragma omp target map(Count)
  {
    int IsLast, Lower = 0, Upper = 9, Stride;
    if (Count > 1)
      __kmpc_for_static_init_4(0, 0, 93, &IsLast, &Lower, &Upper, &Stride, 1,
                               1);
    Count = CALL;
  }
  return Count != 2;
}
#endif
