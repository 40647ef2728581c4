//===- CountedKernels.cpp - OpenMP kernels, and their twins ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launches each kernel once, and then its twin of CountedKernels.cl, and fails
// if their results differ. offload-bench runs this program on the simulator,
// which counts the instructions of both.
//
//===----------------------------------------------------------------------===//

#include "Example.h"

#include <level_zero/ze_api.h>
#include <offload/OffloadExtensions.h>
#include <omp.h>

using example::check;

// offload-bench finds a kernel by the name of its function.
extern "C" {

void triad(float *A, float *B, float *C, float Scalar, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    A[I] = B[I] + Scalar * C[I];
}

void reduction(float *A, float *B, float *Result, int Count) {
  float Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += A[I] * B[I];
  *Result = Sum;
#pragma omp target update to(Result[ : 1])
}

void rows(float *Y, float *M, float *X, int Rows, int Columns) {
#pragma omp target teams distribute
  for (int I = 0; I < Rows; ++I) {
    float Scale = X[I];
#pragma omp parallel for
    for (int J = 0; J < Columns; ++J)
      Y[long(I) * Columns + J] = Scale * M[long(I) * Columns + J];
  }
}

void matvec(float *Y, float *M, float *X, int Rows, int Columns) {
#pragma omp target teams distribute
  for (int I = 0; I < Rows; ++I) {
    float Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < Columns; ++J)
      Sum += M[long(I) * Columns + J] * X[J];
    Y[I] = Sum;
  }
}

void stencil(float *Out, float *In, int N) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int I = 1; I < N - 1; ++I)
    for (int J = 1; J < N - 1; ++J)
      Out[I * N + J] = 0.25f * (In[(I - 1) * N + J] + In[(I + 1) * N + J] +
                                In[I * N + J - 1] + In[I * N + J + 1]);
}

void histogram(int *Bins, int *Values, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
#pragma omp atomic
    ++Bins[Values[I] & 255];
  }
}

/// A kernel in the style of CUDA: an array for each team, and an unrolled loop.
void tile(float *Out, float *In, int Count) {
#pragma omp target teams num_teams(Count / 128) thread_limit(128)
  {
    float Tile[128];
#pragma omp parallel num_threads(128)
    {
      int I = omp_get_thread_num(), First = omp_get_team_num() * 128;
      Tile[I] = In[First + I];
#pragma omp barrier
      float Sum = 0;
#pragma unroll
      for (int J = 0; J < 16; ++J)
        Sum += Tile[(I + J) & 127];
      Out[First + I] = Sum;
    }
  }
}

} // extern "C"

namespace {

constexpr int Count = 4096, Rows = 16, Side = 64, Threads = 128;

/// All values are small multiples of a quarter, so every sum is exact.
struct Arrays {
  float X[Count], Y[Count];
  int Values[Count];
  float Triad[Count], Sum, Scaled[Count], Product[Rows], Smoothed[Count];
  int Bins[256];
  float Tiled[Count];

  bool operator==(const Arrays &) const = default;
};

void runOpenMP(Arrays &D) {
#pragma omp target data map(D)
  {
    triad(D.Triad, D.X, D.Y, 2, Count);
    reduction(D.X, D.Y, &D.Sum, Count);
    rows(D.Scaled, D.X, D.Y, Rows, Count / Rows);
    matvec(D.Product, D.X, D.Y, Rows, Count / Rows);
    stencil(D.Smoothed, D.X, Side);
    histogram(D.Bins, D.Values, Count);
    tile(D.Tiled, D.X, Count);
  }
}

/// Has Intel's driver compile the twins from their source, as it does for an
/// OpenCL program. The SPIR-V of clang would run up to 37 % more instructions:
/// clang's optimiser widens their `int` indices, and its back end drops `nsw`.
ol_program_handle_t buildTwins(ol_device_handle_t Device) {
  // Intel's driver takes this format, which Level Zero's headers do not name.
  constexpr auto OpenCLSource = ze_module_format_t(3);
  std::vector<char> Source = example::readKernelFile("CountedKernels.cl");
  Source.push_back('\0');
  ze_module_desc_t Description{
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .format = OpenCLSource,
      .inputSize = Source.size(),
      .pInputModule = reinterpret_cast<const uint8_t *>(Source.data()),
      .pBuildFlags = "-cl-std=CL3.0"};
  olx_native_device_t Native{.StructSize = sizeof(Native)};
  check(olxGetNativeDevice(Device, &Native));
  void *Create = nullptr;
  check(olxGetNativeFunction(Device, "zeModuleCreate", &Create));
  ze_module_handle_t Module = nullptr;
  if (reinterpret_cast<decltype(&zeModuleCreate)>(Create)(
          static_cast<ze_context_handle_t>(Native.Context),
          static_cast<ze_device_handle_t>(Native.Device), &Description, &Module,
          nullptr) != ZE_RESULT_SUCCESS)
    example::fail("the driver cannot compile OpenCL C; only Intel's does");
  ol_program_handle_t Program = nullptr;
  check(olxImportProgram(Device, Module, OLX_OWNERSHIP_TRANSFER, &Program));
  return Program;
}

void runTwins(Arrays &OnHost) {
  example::Session S;
  ol_program_handle_t Program = buildTwins(S.Device);
  void *Memory = nullptr;
  check(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, sizeof(Arrays), &Memory));
  check(olMemcpy(S.Queue, Memory, S.Device, &OnHost, S.Host, sizeof(Arrays)));

  // Each kernel has its pointers first, so its arguments need no padding.
  auto Launch = [&](const char *Name, ol_dimensions_t Groups,
                    ol_dimensions_t Size, auto... Arguments) {
    std::string Bytes;
    (Bytes.append(reinterpret_cast<const char *>(&Arguments),
                  sizeof(Arguments)),
     ...);
    ol_symbol_handle_t Kernel = nullptr;
    check(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
    ol_kernel_launch_size_args_t Shape{2, Groups, Size, 0};
    check(olLaunchKernel(S.Queue, S.Device, Kernel, Bytes.data(), Bytes.size(),
                         &Shape));
  };
  auto *D = static_cast<Arrays *>(Memory);
  ol_dimensions_t Team{Threads, 1, 1}, All{Count / Threads, 1, 1};
  Launch("triad", All, Team, D->Triad, D->X, D->Y, 2.F, Count);
  Launch("reduction", All, Team, D->X, D->Y, &D->Sum, Count);
  Launch("rows", {Rows, 1, 1}, Team, D->Scaled, D->X, D->Y, Rows, Count / Rows);
  Launch("matvec", {Rows, 1, 1}, Team, D->Product, D->X, D->Y, Rows,
         Count / Rows);
  Launch("stencil", {1, (Side - 2) / 2, 1}, {Side, 2, 1}, D->Smoothed, D->X,
         Side);
  Launch("histogram", All, Team, D->Bins, D->Values, Count);
  Launch("tile", All, Team, D->Tiled, D->X);

  check(olMemcpy(S.Queue, &OnHost, S.Host, Memory, S.Device, sizeof(Arrays)));
  check(olSyncQueue(S.Queue));
  check(olMemFree(Memory));
  check(olDestroyProgram(Program));
}

} // namespace

int main() {
  static Arrays Ours;
  for (int I = 0; I < Count; ++I) {
    Ours.X[I] = float(I % 7);
    Ours.Y[I] = float(I % 3);
    Ours.Values[I] = I;
  }
  static Arrays Twins = Ours;
  runOpenMP(Ours);
  runTwins(Twins);
  if (Ours != Twins)
    example::fail("the OpenMP kernels and their twins disagree");
}
