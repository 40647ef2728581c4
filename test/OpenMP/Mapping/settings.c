// The environment's settings, and what happens when there is no device.
// RUN: %{cc} %s -o %t
// RUN: %{host-cc} %s -o %t.host

// RUN: env -i %t 2>&1 | FileCheck %s --check-prefix=FIRST
// FIRST: ran on 0 of
// RUN: env ZE_PORTABLE_PROFILE=dual OMP_DEFAULT_DEVICE=1 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND
// SECOND: ran on 1 of 2
// RUN: env OMP_DEFAULT_DEVICE=3 %t.host 2>&1 | FileCheck %s --check-prefix=LAST
// LAST: ran on 3 of 4
// RUN: env OMP_DEFAULT_DEVICE=3 not %t 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: there is no device 3; {{.*}} see OMP_DEFAULT_DEVICE

// RUN: env OMP_TARGET_OFFLOAD=Disabled %t 2>&1 | FileCheck %s \
// RUN:   --check-prefix=OFF --implicit-check-not=omptarget
// OFF: ran on the host
// RUN: env OMP_TARGET_OFFLOAD=yes not %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: OMP_TARGET_OFFLOAD='yes' is not valid; expected one of default, mandat

// RUN: %{run} --check=SIZES OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=5 %t
// SIZES: 3 teams of 5 threads

// RUN: env LIBOMPTARGET_INFO=-1 %t 2>&1 | FileCheck %s --check-prefix=INFO
// INFO: device 0 info: 'target' at {{.*}}settings.c:{{[0-9]+}}:1 has 1 items
// INFO: 'Sizes' (8 bytes at 0x{{.*}}), to, from
// INFO: Mapped 'Sizes' {{.*}} references 1, held 0
// INFO: The table has 1 mappings
// INFO: Copying 'Sizes' {{.*}} to device address
// INFO: Launching kernel __omp_offloading_{{.*}} with {{[0-9]+}} teams of
// INFO: Unmapped 'Sizes'
// INFO: Copying 'Sizes' {{.*}} from device address

// On a CPU a plain loop gets teams of one thread, and a region without teams
// one team.
// RUN: env LIBOMPTARGET_INFO=0x10 %t 2>&1 | FileCheck %s --check-prefix=LOOP \
// RUN:   --implicit-check-not=Copying
// LOOP: with 1 teams of 1 threads
// LOOP: with {{[1-9][0-9]+}} teams of 1 threads in SPMD mode

// DEFINE: %{no-driver} = LIBOFFLOAD_LEVEL_ZERO_DRIVER=system LIBOFFLOAD_LEVEL_ZERO_LOADER=absent.so
// RUN: env %{no-driver} OMP_TARGET_OFFLOAD=default %t \
// RUN:   2>&1 | FileCheck %s --check-prefix=WHY --implicit-check-not=omptarget
// WHY: omptarget warning: target regions run on the host, because no device suits
// WHY: absent.so
// WHY: ran on the host
// RUN: env %{no-driver} not %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MUST
// MUST: fatal error: OMP_TARGET_OFFLOAD is mandatory, but no device suits

// The second device of this profile has no FP64, and holds the region's data.
// RUN: %{cc} -DREAL=double %s -o %t.double
// RUN: env ZE_PORTABLE_PROFILE=dual OMP_DEFAULT_DEVICE=1 \
// RUN:   OMP_TARGET_OFFLOAD=default not %t.double 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOG --implicit-check-not=omptarget
// LOG: omptarget fatal error: {{.*}} on device 1 {{.*}} needs double

#include "Inputs/Expect.h"

#ifndef REAL
#define REAL float
#endif

static REAL Values[1 << 20];

int main(void) {
  int Sizes[2] = {0}, OnHost = 1, Device = -1;
#pragma omp target teams map(Sizes)
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    Sizes[0] = omp_get_num_teams(), Sizes[1] = omp_get_num_threads();
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();

#pragma omp target data map(from : Values)
  {
    for (int I = 0; I < omp_get_num_devices(); ++I)
      if (!OnHost && omp_target_is_present(Values, I))
        Device = I;
#pragma omp target teams distribute parallel for
    for (int I = 0; I < 1 << 20; ++I)
      Values[I] = (REAL)I / 3;
  }
  EXPECT(Values[300] == 100);

  printf("%d teams of %d threads\n", Sizes[0], Sizes[1]);
  if (OnHost)
    printf("ran on the host\n");
  else
    printf("ran on %d of %d\n", Device, omp_get_num_devices());
}
