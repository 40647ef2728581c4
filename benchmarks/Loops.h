//===- Loops.h - One way to run the OpenMP benchmark's loops ----*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_BENCHMARKS_LOOPS_H
#define OFFLOAD_BENCHMARKS_LOOPS_H

namespace benchmark {

/// The elements of a small array: 1 KiB.
constexpr int SmallSize = 256, MostMaps = 32;

/// Five kernels on device arrays of N x N doubles, where N is a multiple of
/// 256, and one on small arrays of the host. Each returns when its work is
/// done, as a target region does.
struct Loops {
  const char *Name;
  void (*Copy)(double *Out, const double *A, const double *B, int N);
  /// Out = A + 3 B.
  void (*Triad)(double *Out, const double *A, const double *B, int N);
  double (*Dot)(const double *A, const double *B, int N);
  /// The mean of A's four neighbours, away from the edges.
  void (*Stencil)(double *Out, const double *A, const double *B, int N);
  /// Out = A x, where x is the first row of B.
  void (*MatrixVector)(double *Out, const double *A, const double *B, int N);
  /// Copies 1, 8 or 32 arrays in and out. In between, array K becomes K more
  /// than the sum of all.
  void (*Maps)(unsigned *const *Arrays, int Count);
};

/// Exists only in a build that found nvcc.
extern const Loops CudaLoops;
bool isCudaMemory(const void *Address);

} // namespace benchmark

#endif
