//===- Runner.h - One way to run the benchmark's kernels --------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_BENCHMARKS_RUNNER_H
#define OFFLOAD_BENCHMARKS_RUNNER_H

#include <cstddef>
#include <memory>

namespace example {
class Session;
} // namespace example

namespace benchmark {

constexpr int TriadGroupSize = 256;
/// As in examples/MatrixProduct.cl.
constexpr int Tile = 16;

/// The same two kernels, on liboffload or built natively. Work may be
/// asynchronous until finish(). A failure ends the program. For one thread.
class Runner {
public:
  virtual ~Runner() = default;
  virtual const char *name() const = 0;

  /// A copy of host data where the kernels can use it, owned by the runner.
  virtual void *upload(const void *Data, size_t Bytes) = 0;
  virtual void download(void *To, const void *From, size_t Bytes) = 0;

  /// A = B + Scalar C. \p Count is a multiple of TriadGroupSize.
  virtual void triad(double *A, const double *B, const double *C, double Scalar,
                     size_t Count) = 0;
  /// C = A B. \p N is a multiple of Tile.
  virtual void matrixProduct(const float *A, const float *B, float *C,
                             int N) = 0;
  virtual void finish() = 0;

  /// Stops using the processor, so that the other side has all of it.
  virtual void rest() {}
};

std::unique_ptr<Runner> createOffloadRunner(example::Session &S);
std::unique_ptr<Runner> createOpenMPRunner();
/// Null if \p Loader, an OpenCL library, finds no PoCL that reads SPIR-V.
std::unique_ptr<Runner> createPoCLRunner(const char *Loader);
/// Exists only in a build that found nvcc.
std::unique_ptr<Runner> createCudaRunner();

} // namespace benchmark

#endif
