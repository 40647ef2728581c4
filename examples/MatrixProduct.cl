// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define TILE 16

// C = A B for row-major N x N matrices, N a multiple of TILE. A group computes
// one tile of C, and stages the tiles of A and B in local memory, so that each
// element that it reads from global memory serves TILE work items.
__attribute__((reqd_work_group_size(TILE, TILE, 1))) kernel void
matrix_product(global const float *A, global const float *B, global float *C,
               int N) {
  local float TileA[TILE][TILE], TileB[TILE][TILE];
  int X = get_local_id(0), Y = get_local_id(1);
  int Column = get_global_id(0), Row = get_global_id(1);

  float Sum = 0;
  for (int Start = 0; Start < N; Start += TILE) {
    TileA[Y][X] = A[Row * N + Start + X];
    TileB[Y][X] = B[(Start + Y) * N + Column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int K = 0; K < TILE; ++K)
      Sum += TileA[Y][K] * TileB[K][X];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[Row * N + Column] = Sum;
}
