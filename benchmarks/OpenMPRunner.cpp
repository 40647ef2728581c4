//===- OpenMPRunner.cpp - The kernels as OpenMP loops on the host ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Runner.h"

#include <omp.h>

#include <cstring>
#include <vector>

namespace benchmark {
namespace {

class OpenMPRunner final : public Runner {
public:
  const char *name() const override { return "OpenMP"; }

  void *upload(const void *Data, size_t Bytes) override {
    // Each thread is the first to touch the pages that it will work on.
    size_t Count = (Bytes + sizeof(Line) - 1) / sizeof(Line);
    Line *Lines =
        Buffers.emplace_back(std::make_unique_for_overwrite<Line[]>(Count))
            .get();
#pragma omp parallel for schedule(static)
    for (size_t I = 0; I < Count; ++I)
      Lines[I] = {};
    return std::memcpy(Lines, Data, Bytes);
  }

  void download(void *To, const void *From, size_t Bytes) override {
    std::memcpy(To, From, Bytes);
  }

  void triad(double *A, const double *B, const double *C, double Scalar,
             size_t Count) override {
#pragma omp parallel for simd schedule(static)
    for (size_t I = 0; I < Count; ++I)
      A[I] = B[I] + Scalar * C[I];
  }

  void matrixProduct(const float *A, const float *B, float *C, int N) override {
#pragma omp parallel for collapse(2) schedule(static)
    for (int Row = 0; Row < N; Row += Tile)
      for (int Column = 0; Column < N; Column += Tile)
        multiplyTile(A + Row * N, B + Column, C + Row * N + Column, N);
  }

  void finish() override {}

  // Idle OpenMP threads would spin for 200 ms.
  void rest() override { omp_pause_resource_all(omp_pause_soft); }

private:
  struct alignas(64) Line {
    char Bytes[64];
  };

  /// What one work group does, with loops in place of its work items.
  static void multiplyTile(const float *A, const float *B, float *C, int N) {
    float TileA[Tile][Tile], TileB[Tile][Tile], Sum[Tile][Tile] = {};
    for (int Start = 0; Start < N; Start += Tile) {
      for (int Y = 0; Y < Tile; ++Y) {
        std::memcpy(TileA[Y], A + Y * N + Start, sizeof(TileA[Y]));
        std::memcpy(TileB[Y], B + (Start + Y) * N, sizeof(TileB[Y]));
      }
      for (int Y = 0; Y < Tile; ++Y)
        for (int K = 0; K < Tile; ++K)
          for (int X = 0; X < Tile; ++X)
            Sum[Y][X] += TileA[Y][K] * TileB[K][X];
    }
    for (int Y = 0; Y < Tile; ++Y)
      std::memcpy(C + Y * N, Sum[Y], sizeof(Sum[Y]));
  }

  std::vector<std::unique_ptr<Line[]>> Buffers;
};

} // namespace

std::unique_ptr<Runner> createOpenMPRunner() {
  return std::make_unique<OpenMPRunner>();
}

} // namespace benchmark
