// A program that was linked against Debian's library runs on both.
// RUN: clang-22 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %s -o %t
// RUN: env LD_LIBRARY_PATH=%{llvm}/lib %t | FileCheck %s
// RUN: env LD_LIBRARY_PATH=%{build}/lib %t ours 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OURS

#include <omp.h>
#include <stdint.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void __tgt_target_data_begin(int64_t, int32_t, void **, void **, int64_t *,
                             int64_t *);
void __tgt_target_data_end(int64_t, int32_t, void **, void **, int64_t *,
                           int64_t *);
int __tgt_print_device_info(int64_t);
int __tgt_activate_record_replay(int64_t, uint64_t, void *, _Bool, _Bool,
                                 uint64_t *);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

int Declared;
#pragma omp declare target to(Declared)

int main(int Argc, char **Argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  // CHECK: 4 devices
  printf("%d devices\n", omp_get_num_devices());
  for (int Device = 0; Device < 4; ++Device) {
#pragma omp target teams distribute parallel for reduction(+ : Declared)       \
    device(Device)
    for (int I = 0; I < 100; ++I)
      Declared += omp_is_initial_device() ? -1 : Device + 1;
  }
  // CHECK-NEXT: 0 100 200 300 400
  printf("%d", Declared);
  for (int Device = 0; Device < 4; ++Device) {
#pragma omp target update from(Declared) device(Device)
    printf(" %d", Declared);
  }

  // The entry points of older compilers.
  int X = 1;
  void *Address = &X;
  int64_t Size = sizeof(X), ToFrom = 3;
  __tgt_target_data_begin(2, 1, &Address, &Address, &Size, &ToFrom);
#pragma omp target map(present, alloc : X) device(2)
  X = 2;
  int Before = X;
  __tgt_target_data_end(2, 1, &Address, &Address, &Size, &ToFrom);
  // CHECK-NEXT: 1 then 2
  printf("\n%d then %d\n", Before, X);
  if (Argc == 1)
    return 0;

  // OURS: Device Name: Virtual Host Device
  __tgt_print_device_info(3);
  // OURS: device 3 info: The table has 1 mappings
  // OURS-NEXT: 'Declared' (4 bytes at {{.*}} declare target
  ompx_dump_mapping_tables();
  // OURS: __tgt_activate_record_replay: recording kernels is not supported
  uint64_t Offset = 0;
  return !__tgt_activate_record_replay(0, 0, NULL, 1, 1, &Offset);
}
