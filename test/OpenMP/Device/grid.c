// The coordinates and barriers of <ompx.h>, in bare kernels and in regions.
// RUN: %{cc} -O2 %s -o %t && %{run} --also=lock-step %t

#include "Inputs/Check.h"

#include <ompx.h>

static void bare(void) {
  int Own[6][8], Next[6][8];
#pragma omp target teams ompx_bare num_teams(3, 1, 2) thread_limit(2, 4, 1)    \
    map(from : Own, Next)
  {
    int Block = ompx_block_id_z() * ompx_grid_dim_x() + ompx_block_id_x();
    int Id = ompx_thread_id_y() * ompx_block_dim_x() + ompx_thread_id_x();
    Own[Block][Id] = 8 * Block + Id;
    ompx_sync_block_acq_rel();
    Next[Block][Id] = Own[Block][(Id + 1) % 8];
  }
  for (int I = 0; I < 48; ++I)
    EXPECT(Next[I / 8][I % 8], I / 8 * 8 + (I + 1) % 8);
}

static void divergent(void) {
  int Sent = 0, Received = 0;
#pragma omp target parallel num_threads(40) map(Sent, Received)
  if (ompx_thread_id_x() == 39) {
    Sent = 7;
    ompx_sync_block_divergent(ompx_acq_rel);
  } else {
    ompx_sync_block_divergent(ompx_acq_rel);
#pragma omp atomic
    Received += Sent;
  }
  EXPECT(Received, 39 * 7);
}

int main(void) {
  bare();
  divergent();
  return finish();
}
