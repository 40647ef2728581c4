//===- OpenMPLoops.cpp - OpenMP target loops beside nvcc's kernels --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sides take turns on the same arrays. On a device that is no NVIDIA GPU,
// OpenMP runs alone.
//
//===----------------------------------------------------------------------===//

#include "Loops.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <omp.h>
#include <random>
#include <string_view>
#include <vector>

using namespace benchmark;

namespace {

void copy(double *Out, const double *A, const double *, int N) {
#pragma omp target teams distribute parallel for is_device_ptr(Out, A)
  for (int I = 0; I < N * N; ++I)
    Out[I] = A[I];
}

void triad(double *Out, const double *A, const double *B, int N) {
#pragma omp target teams distribute parallel for is_device_ptr(Out, A, B)
  for (int I = 0; I < N * N; ++I)
    Out[I] = A[I] + 3 * B[I];
}

double dot(const double *A, const double *B, int N) {
  double Sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(A, B)           \
    reduction(+ : Sum)
  for (int I = 0; I < N * N; ++I)
    Sum += A[I] * B[I];
  return Sum;
}

void stencil(double *Out, const double *A, const double *, int N) {
#pragma omp target teams distribute parallel for collapse(2)                   \
    is_device_ptr(Out, A)
  for (int Row = 1; Row < N - 1; ++Row)
    for (int Column = 1; Column < N - 1; ++Column) {
      int I = Row * N + Column;
      Out[I] = 0.25 * (A[I - N] + A[I - 1] + A[I + 1] + A[I + N]);
    }
}

void matrixVector(double *Out, const double *A, const double *B, int N) {
#pragma omp target teams distribute is_device_ptr(Out, A, B)
  for (int Row = 0; Row < N; ++Row) {
    double Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < N; ++J)
      Sum += A[Row * N + J] * B[J];
    Out[Row] = Sum;
  }
}

constexpr Loops OpenMPLoops = {"OpenMP", copy,    triad,
                               dot,      stencil, matrixVector};

void require(bool Holds, const char *Failure, const char *Who = "") {
  if (Holds)
    return;
  std::fprintf(stderr, "error: %s%s\n", Failure, Who);
  std::exit(EXIT_FAILURE);
}

/// Small random whole numbers, so that every result is exact.
struct Array {
  explicit Array(size_t Count)
      : Host(Count), Bytes(Count * sizeof(double)),
        Device(static_cast<double *>(omp_target_alloc(Bytes, Number))) {
    std::minstd_rand Random(std::random_device{}());
    std::ranges::generate(Host, [&] { return Random() % 1000; });
    require(Device && !omp_target_memcpy(Device, Host.data(), Bytes, 0, 0,
                                         Number, omp_get_initial_device()),
            "no room on the device");
  }
  Array(const Array &) = delete;
  ~Array() { omp_target_free(Device, Number); }

  /// All ones are NaN.
  void poison() { omp_target_memset(Device, 0xff, Bytes, Number); }
  void download() {
    require(!omp_target_memcpy(Host.data(), Device, Bytes, 0, 0,
                               omp_get_initial_device(), Number),
            "cannot read a result");
  }

  int Number = omp_get_default_device();
  std::vector<double> Host;
  size_t Bytes;
  double *Device;
};

void printRow(const char *Name, std::vector<double> Values, int Digits,
              const char *Unit) {
  std::ranges::sort(Values);
  std::printf("  %-7s %9.*f %-4s (%.*f to %.*f)\n", Name, Digits,
              Values[Values.size() / 2], Unit, Digits, Values.front(), Digits,
              Values.back());
}

class Comparison {
public:
  Comparison(int N, int Launches, int Rounds, bool WithCuda)
      : N(N), Launches(Launches), Rounds(Rounds), A(N * N), B(N * N),
        Out(N * N) {
#ifdef BENCHMARK_HAS_CUDA
    if (WithCuda)
      Sides.push_back(&CudaLoops);
#else
    (void)WithCuda;
#endif
  }

  void run();

private:
  void measure(const char *Title, int Arrays,
               const std::function<void(const Loops &)> &Launch,
               const std::function<bool()> &IsCorrect);
  /// For a loop that writes `Out`. \p Holds checks one element.
  template <typename Fn>
  void measure(const char *Title, int Arrays,
               decltype(Loops::Copy) Loops::*Loop, int Count, Fn Holds) {
    measure(
        Title, Arrays,
        [&](const Loops &Side) {
          (Side.*Loop)(Out.Device, A.Device, B.Device, N);
        },
        [&] {
          Out.download();
          for (int I = 0; I < Count; ++I)
            if (!Holds(I, Out.Host[I]))
              return false;
          return true;
        });
  }

  int N, Launches, Rounds;
  Array A, B, Out;
  std::vector<const Loops *> Sides = {&OpenMPLoops};
};

void Comparison::measure(const char *Title, int Arrays,
                         const std::function<void(const Loops &)> &Launch,
                         const std::function<bool()> &IsCorrect) {
  std::printf("%s\n", Title);
  for (const Loops *Side : Sides) {
    Out.poison();
    Launch(*Side);
    require(IsCorrect(), "a wrong result from ", Side->Name);
  }
  std::vector<double> Rates[2], Ratios;
  for (int Round = 0; Round < Rounds; ++Round) {
    for (size_t Turn = 0; Turn < Sides.size(); ++Turn) {
      size_t Side = (Round + Turn) % Sides.size();
      Launch(*Sides[Side]);
      double Start = omp_get_wtime();
      for (int I = 0; I < Launches; ++I)
        Launch(*Sides[Side]);
      Rates[Side].push_back(1e-9 * Arrays * A.Bytes * Launches /
                            (omp_get_wtime() - Start));
    }
    if (Sides.size() == 2)
      Ratios.push_back(Rates[0].back() / Rates[1].back());
  }
  for (size_t Side = 0; Side < Sides.size(); ++Side)
    printRow(Sides[Side]->Name, Rates[Side], 1, "GB/s");
  if (!Ratios.empty())
    printRow("ratio", Ratios, 3, "x");
}

void Comparison::run() {
  std::printf("Arrays of %d x %d doubles\n"
              "Median (least to greatest) of %d rounds\n",
              N, N, Rounds);
  const double *X = A.Host.data(), *Y = B.Host.data();
  auto Product = [](const double *P, const double *Q, int Count) {
    return std::inner_product(P, P + Count, Q, 0.0);
  };
  measure("Copy", 2, &Loops::Copy, N * N,
          [&](int I, double Value) { return Value == X[I]; });
  measure("Triad", 3, &Loops::Triad, N * N,
          [&](int I, double Value) { return Value == X[I] + 3 * Y[I]; });
  double Sum = 0;
  measure(
      "Dot product", 2,
      [&](const Loops &Side) { Sum = Side.Dot(A.Device, B.Device, N); },
      [&] { return Sum == Product(X, Y, N * N); });
  measure("Jacobi stencil", 2, &Loops::Stencil, N * N,
          [&](int I, double Value) {
            if (I / N % (N - 1) == 0 || I % N % (N - 1) == 0)
              return std::isnan(Value);
            return Value == 0.25 * (X[I - N] + X[I - 1] + X[I + 1] + X[I + N]);
          });
  measure(
      "Matrix-vector product", 1, &Loops::MatrixVector, N,
      [&](int I, double Value) { return Value == Product(X + I * N, Y, N); });
  std::printf("All results are correct\n");
}

bool isOnCuda() {
  bool Is = false;
#ifdef BENCHMARK_HAS_CUDA
  Is = isCudaMemory(Array(1).Device);
#endif
  return Is;
}

} // namespace

int main(int Argc, char **Argv) {
  std::string_view Option = Argc == 2 ? Argv[1] : "";
  if (Argc > 1 && Option != "--quick") {
    bool Asked = Option == "--help" || Option == "-h";
    std::fprintf(
        Asked ? stdout : stderr,
        "usage: benchmark-openmp [--quick]\n"
        "Times five OpenMP loops on the default device; on an NVIDIA "
        "GPU, beside nvcc's.\n"
        "  --quick  check the results at sizes too small to measure\n");
    return Asked ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  bool OnHost = true;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  require(!OnHost, "target regions do not run on a device");
  bool OnCuda = isOnCuda();
  if (Argc > 1)
    Comparison(256, 1, 1, OnCuda).run();
  else
    Comparison(OnCuda ? 8192 : 4096, OnCuda ? 50 : 2, 15, OnCuda).run();
}
