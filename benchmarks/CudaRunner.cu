//===- CudaRunner.cu - The kernels as nvcc builds them --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Runner.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace benchmark {
namespace {

__global__ void triadKernel(double *__restrict__ A,
                            const double *__restrict__ B,
                            const double *__restrict__ C, double Scalar) {
  size_t I = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  A[I] = B[I] + Scalar * C[I];
}

__global__ void __launch_bounds__(Tile *Tile)
    productKernel(const float *A, const float *B, float *C, int N) {
  __shared__ float TileA[Tile][Tile], TileB[Tile][Tile];
  int X = threadIdx.x, Y = threadIdx.y;
  int Column = blockIdx.x * Tile + X, Row = blockIdx.y * Tile + Y;

  float Sum = 0;
  for (int Start = 0; Start < N; Start += Tile) {
    TileA[Y][X] = A[Row * N + Start + X];
    TileB[Y][X] = B[(Start + Y) * N + Column];
    __syncthreads();
    for (int K = 0; K < Tile; ++K)
      Sum += TileA[Y][K] * TileB[K][X];
    __syncthreads();
  }
  C[Row * N + Column] = Sum;
}

void check(cudaError_t Result) {
  if (Result == cudaSuccess)
    return;
  std::fprintf(stderr, "error: CUDA: %s\n", cudaGetErrorString(Result));
  std::exit(EXIT_FAILURE);
}

class CudaRunner final : public Runner {
public:
  ~CudaRunner() override {
    for (void *Buffer : Buffers)
      check(cudaFree(Buffer));
  }

  const char *name() const override { return "nvcc"; }

  void *upload(const void *Data, size_t Bytes) override {
    void *&Buffer = Buffers.emplace_back();
    check(cudaMalloc(&Buffer, Bytes));
    check(cudaMemcpy(Buffer, Data, Bytes, cudaMemcpyHostToDevice));
    return Buffer;
  }

  void download(void *To, const void *From, size_t Bytes) override {
    check(cudaMemcpy(To, From, Bytes, cudaMemcpyDeviceToHost));
  }

  void triad(double *A, const double *B, const double *C, double Scalar,
             size_t Count) override {
    triadKernel<<<Count / TriadGroupSize, TriadGroupSize>>>(A, B, C, Scalar);
    check(cudaGetLastError());
  }

  void matrixProduct(const float *A, const float *B, float *C, int N) override {
    productKernel<<<dim3(N / Tile, N / Tile), dim3(Tile, Tile)>>>(A, B, C, N);
    check(cudaGetLastError());
  }

  void finish() override { check(cudaDeviceSynchronize()); }

private:
  std::vector<void *> Buffers;
};

} // namespace

std::unique_ptr<Runner> createCudaRunner() {
  return std::make_unique<CudaRunner>();
}

} // namespace benchmark
