//===- CudaLoops.cu - The loops as nvcc builds them -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Loops.h"

#include <cstdio>
#include <cstdlib>

namespace benchmark {
namespace {

constexpr int Threads = 256, Warp = 32;

void check(cudaError_t Result) {
  if (Result == cudaSuccess)
    return;
  std::fprintf(stderr, "error: CUDA: %s\n", cudaGetErrorString(Result));
  std::exit(EXIT_FAILURE);
}

void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

__device__ int getIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ double sumWarp(double Value) {
  for (int Distance = Warp / 2; Distance > 0; Distance /= 2)
    Value += __shfl_down_sync(~0U, Value, Distance);
  return Value;
}

/// Right in thread 0.
__device__ double sumBlock(double Value) {
  __shared__ double Sums[Threads / Warp];
  Value = sumWarp(Value);
  if (threadIdx.x % Warp == 0)
    Sums[threadIdx.x / Warp] = Value;
  __syncthreads();
  return threadIdx.x < Warp
             ? sumWarp(threadIdx.x < Threads / Warp ? Sums[threadIdx.x] : 0)
             : 0;
}

__global__ void copyKernel(double *Out, const double *A) {
  Out[getIndex()] = A[getIndex()];
}

__global__ void triadKernel(double *Out, const double *A, const double *B) {
  Out[getIndex()] = A[getIndex()] + 3 * B[getIndex()];
}

__global__ void dotKernel(double *Total, const double *A, const double *B,
                          int Count) {
  double Sum = 0;
  for (int I = getIndex(); I < Count; I += gridDim.x * Threads)
    Sum += A[I] * B[I];
  Sum = sumBlock(Sum);
  if (threadIdx.x == 0)
    atomicAdd(Total, Sum);
}

__global__ void stencilKernel(double *Out, const double *A, int N) {
  int Column = getIndex() + 1, I = (blockIdx.y + 1) * N + Column;
  if (Column < N - 1)
    Out[I] = 0.25 * (A[I - N] + A[I - 1] + A[I + 1] + A[I + N]);
}

__global__ void matrixVectorKernel(double *Out, const double *A,
                                   const double *X, int N) {
  double Sum = 0;
  for (int J = threadIdx.x; J < N; J += Threads)
    Sum += A[blockIdx.x * N + J] * X[J];
  Sum = sumBlock(Sum);
  if (threadIdx.x == 0)
    Out[blockIdx.x] = Sum;
}

/// As many parameters as the target region has.
template <int Count> struct Pointers {
  unsigned *To[Count];
};

template <int Count> __global__ void mapsKernel(Pointers<Count> Arrays) {
  unsigned Sum = 0;
#pragma unroll
  for (int K = 0; K < Count; ++K)
    Sum += Arrays.To[K][threadIdx.x];
#pragma unroll
  for (int K = 0; K < Count; ++K)
    Arrays.To[K][threadIdx.x] = Sum + K;
}

void copy(double *Out, const double *A, const double *, int N) {
  copyKernel<<<N * N / Threads, Threads>>>(Out, A);
  finish();
}

void triad(double *Out, const double *A, const double *B, int N) {
  triadKernel<<<N * N / Threads, Threads>>>(Out, A, B);
  finish();
}

__device__ double DotTotal;

double dot(const double *A, const double *B, int N) {
  static void *Total = nullptr;
  static int Multiprocessors = 0;
  if (!Total) {
    check(cudaGetSymbolAddress(&Total, DotTotal));
    check(cudaDeviceGetAttribute(&Multiprocessors,
                                 cudaDevAttrMultiProcessorCount, 0));
  }
  double Sum = 0;
  check(cudaMemsetAsync(Total, 0, sizeof(Sum)));
  dotKernel<<<8 * Multiprocessors, Threads>>>(static_cast<double *>(Total), A,
                                              B, N * N);
  check(cudaGetLastError());
  check(cudaMemcpy(&Sum, Total, sizeof(Sum), cudaMemcpyDeviceToHost));
  return Sum;
}

void stencil(double *Out, const double *A, const double *, int N) {
  stencilKernel<<<dim3(N / Threads, N - 2), Threads>>>(Out, A, N);
  finish();
}

void matrixVector(double *Out, const double *A, const double *B, int N) {
  matrixVectorKernel<<<N, Threads>>>(Out, A, B, N);
  finish();
}

/// A copy for each map, into memory that is already there.
template <int Count> void maps(unsigned *const *Arrays) {
  constexpr size_t Bytes = SmallSize * sizeof(unsigned);
  static cudaStream_t Stream = nullptr;
  static Pointers<Count> Device;
  if (!Stream) {
    check(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
    for (unsigned *&Array : Device.To)
      check(cudaMalloc(&Array, Bytes));
  }
  for (int K = 0; K < Count; ++K)
    check(cudaMemcpyAsync(Device.To[K], Arrays[K], Bytes,
                          cudaMemcpyHostToDevice, Stream));
  mapsKernel<<<1, SmallSize, 0, Stream>>>(Device);
  check(cudaGetLastError());
  for (int K = 0; K < Count; ++K)
    check(cudaMemcpyAsync(Arrays[K], Device.To[K], Bytes,
                          cudaMemcpyDeviceToHost, Stream));
  check(cudaStreamSynchronize(Stream));
}

void maps(unsigned *const *Arrays, int Count) {
  (Count == 1 ? maps<1> : Count == 8 ? maps<8> : maps<MostMaps>)(Arrays);
}

} // namespace

const Loops CudaLoops = {"CUDA", copy, triad, dot, stencil, matrixVector, maps};

bool isCudaMemory(const void *Address) {
  cudaPointerAttributes Found{};
  return cudaPointerGetAttributes(&Found, Address) == cudaSuccess &&
         Found.type == cudaMemoryTypeDevice;
}

} // namespace benchmark
