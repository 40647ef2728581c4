// The device memory routines, between the host and two devices.
// REQUIRES: two_devices
// RUN: %{host-cc} %s -o %t.host && %t.host lock 2>&1 | FileCheck %s
// RUN: %{cc} %s -o %t
// RUN: %{run} --also=flat --check=CHECK %t
// Not every driver can lock memory.
// RUN: env ZE_PORTABLE_PROFILE=dual %t lock 2>&1 | FileCheck %s

#include "Inputs/Expect.h"

#include <string.h>

// NOLINTBEGIN(readability-identifier-naming)
void *llvm_omp_target_alloc_host(size_t, int);
void *llvm_omp_target_alloc_shared(size_t, int);
void *llvm_omp_target_alloc_device(size_t, int);
void llvm_omp_target_free_host(void *, int);
void llvm_omp_target_free_shared(void *, int);
void llvm_omp_target_free_device(void *, int);
void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_unlock_mem(void *, int);
// NOLINTEND(readability-identifier-naming)

static int Host;
int Declared = 1;
#pragma omp declare target to(Declared)

static void devicesAreSeparate(void) {
  int X = 1, Seen = 0;
#pragma omp target data map(to : X) device(1)
  EXPECT(omp_target_is_present(&X, 1) && !omp_target_is_present(&X, 0) &&
         omp_target_is_present(&X, Host));
#pragma omp target device(1)
  Declared = 2;
#pragma omp target device(0) map(from : Seen)
  Seen = Declared;
  EXPECT(Seen == 1);
#pragma omp target device(Host) map(from : Seen)
  Seen = omp_is_initial_device() ? 5 : 6;
  EXPECT(Seen == 5);

  for (int Device = 0; Device <= Host; ++Device)
    EXPECT(omp_get_device_from_uid(omp_get_uid_from_device(Device)) == Device);
  EXPECT(omp_get_device_from_uid("none") == omp_invalid_device);
}

static void copiesGoEveryWay(void) {
  char In[8] = "abcdefg", Out[8] = "";
  char *A = omp_target_alloc(8, 0), *B = omp_target_alloc(8, 1);
  EXPECT(omp_target_memset(B, '-', 8, 1) == B);
  EXPECT(!omp_target_memcpy(A, In, 8, 0, 0, 0, Host));
  EXPECT(!omp_target_memcpy(B, A, 3, 1, 2, 1, 0));
  EXPECT(!omp_target_memcpy(B, B, 2, 5, 1, 1, 1));
  EXPECT(!omp_target_memcpy(Out, B, 7, 0, 0, Host, 1));
  EXPECT(!strcmp(Out, "-cde-cd"));
  EXPECT(!omp_target_memcpy(Out, In, 0, 0, 0, Host, Host));
  EXPECT(!omp_target_alloc(0, 0) && !omp_target_alloc((size_t)1 << 60, 0));

  // CHECK: omptarget error: omp_target_memcpy: {{.*}}run past the end
  EXPECT(omp_target_memcpy(A, In, 8, 1, 0, 0, Host));
  // CHECK: omptarget error: omp_target_memcpy: there is no device 9
  EXPECT(omp_target_memcpy(A, In, 8, 0, 0, 9, Host));
  omp_target_free(A, 0);
  omp_target_free(B, 1);
}

static void rectanglesHaveAnyRank(void) {
  int In[3][4][5][6], Out[3][4][5][6] = {0};
  for (int I = 0; I < 360; ++I)
    ((int *)In)[I] = I + 1;
  size_t Volume[] = {2, 2, 3, 4}, Offsets[] = {1, 2, 1, 2};
  size_t Extents[] = {3, 4, 5, 6}, Zeros[4] = {0};
  int *A = omp_target_alloc(sizeof(int[48]), 0);
  int *B = omp_target_alloc(sizeof(In), 1);
  EXPECT(!omp_target_memcpy_rect(A, In, sizeof(int), 4, Volume, Zeros, Offsets,
                                 Volume, Extents, 0, Host));
  EXPECT(!omp_target_memcpy_rect(B, A, sizeof(int), 4, Volume, Zeros, Zeros,
                                 Extents, Volume, 1, 0));
  EXPECT(!omp_target_memcpy_rect(Out, B, sizeof(int), 4, Volume, Offsets, Zeros,
                                 Extents, Extents, Host, 1));
  for (int I = 0; I < 360; ++I) {
    int Inside = I / 120 >= 1 && I / 30 % 4 >= 2 && I / 6 % 5 % 4 && I % 6 >= 2;
    EXPECT(((int *)Out)[I] == (Inside ? I + 1 : 0));
  }
  EXPECT(omp_target_memcpy_rect(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, Host) >= 3);
  // CHECK: error: omp_target_memcpy_rect: the volume leaves its array in dim
  EXPECT(omp_target_memcpy_rect(A, In, sizeof(int), 4, Volume, Offsets, Zeros,
                                Volume, Extents, 0, Host));
  omp_target_free(A, 0);
  omp_target_free(B, 1);
}

static void asynchronousRoutinesKeepTheirOrder(void) {
  char In[4] = "ab", Out[5] = "";
  char *A = omp_target_alloc(4, 0);
  size_t Four = 4, Zero = 0;
  omp_depend_t Order;
#pragma omp depobj(Order) depend(inout : Out)
  EXPECT(omp_target_memset_async(A, '-', 4, 0, 1, &Order) == A);
  EXPECT(!omp_target_memcpy_async(A, In, 2, 1, 0, 0, Host, 1, &Order));
#pragma omp target is_device_ptr(A) nowait depend(depobj : Order) device(0)
  A[1] = 'A';
  EXPECT(!omp_target_memcpy_rect_async(Out, A, 1, 1, &Four, &Zero, &Zero, &Four,
                                       &Four, Host, 0, 1, &Order));
#pragma omp taskwait
  EXPECT(!strcmp(Out, "-Ab-"));
  omp_target_free(A, 0);
}

static void associatedMemoryIsNeverUnmapped(void) {
  int A[2] = {1, 2}, *Memory = omp_target_alloc(sizeof(int[3]), 0);
  EXPECT(!omp_target_associate_ptr(A, Memory, sizeof(A), sizeof(int), 0));
  EXPECT(!omp_target_associate_ptr(A, Memory, sizeof(A), sizeof(int), 0));
  // CHECK: error: omp_target_associate_ptr: the memory is already mapped
  EXPECT(omp_target_associate_ptr(A, Memory, sizeof(A), 0, 0));
  EXPECT(omp_get_mapped_ptr(A + 1, 0) == Memory + 2);
#pragma omp target map(always, to : A) device(0)
  A[1] += A[0];
#pragma omp target exit data map(delete : A) device(0)
#pragma omp target update from(A) device(0)
  EXPECT(A[1] == 3);
#pragma omp target data map(ompx_hold, alloc : A) device(0)
  // CHECK: error: omp_target_disassociate_ptr: 'ompx_hold' holds
  EXPECT(omp_target_disassociate_ptr(A, 0));
  EXPECT(!omp_target_disassociate_ptr(A, 0) && !omp_get_mapped_ptr(A, 0));
  // CHECK: error: omp_target_disassociate_ptr: {{.*}} was not given to omp_target_associate_ptr
  EXPECT(omp_target_disassociate_ptr(&Declared, 0));
  omp_target_free(Memory, 0);
}

static void allKindsOfMemoryReachKernels(void) {
  int *Pinned = llvm_omp_target_alloc_host(4, 0);
  int *Shared = llvm_omp_target_alloc_shared(4, 0);
  int *Own = llvm_omp_target_alloc_device(4, 0);
  int *Allocated = omp_alloc(4, llvm_omp_target_shared_mem_alloc);
  *Pinned = 1, *Shared = 2;
#pragma omp target is_device_ptr(Pinned, Shared, Own, Allocated) device(0)
  *Own = *Pinned + *Shared, *Allocated = *Shared = *Pinned = *Own;
  EXPECT(*Pinned == 3 && *Shared == 3 && *Allocated == 3);
  EXPECT(omp_target_is_accessible(Shared, 4, 0));
  EXPECT(!omp_target_is_accessible(Shared, 1 << 20, 0));
  llvm_omp_target_free_host(Pinned, 0);
  llvm_omp_target_free_shared(Shared, 0);
  llvm_omp_target_free_device(Own, 0);
  omp_free(Allocated, llvm_omp_target_shared_mem_alloc);
}

static void hostMemoryCanBeLocked(void) {
  int *Locked = calloc(1024, sizeof(int));
  EXPECT(llvm_omp_target_lock_mem(Locked, 4096, 0) == Locked);
#pragma omp target map(Locked[0 : 1024]) device(0)
  Locked[1023] = 4;
  llvm_omp_target_unlock_mem(Locked, 0);
  EXPECT(Locked[1023] == 4);
  free(Locked);
}

int main(int Argc, char **Argv) {
  Host = omp_get_initial_device();
  EXPECT(Host == omp_get_num_devices() && Host >= 2);
  expectOnDevice();
  devicesAreSeparate();
  copiesGoEveryWay();
  rectanglesHaveAnyRank();
  asynchronousRoutinesKeepTheirOrder();
  associatedMemoryIsNeverUnmapped();
  allKindsOfMemoryReachKernels();
  if (Argc > 1)
    hostMemoryCanBeLocked();
  // CHECK-NOT: {{.}}
}
