//===- Peer.cpp - The OpenMP and ol* code of Sharing.cpp ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Peer.h"
#include "KernelsIL.h"

#include <offload/OffloadExtensions.h>
#include <omp.h>

#include <cstdio>
#include <cstdlib>

static void check(ol_result_t Result) {
  if (!Result)
    return;
  fprintf(stderr, "%s\n", Result->Details);
  abort();
}

static bool takeFirst(ol_device_handle_t Device, void *Out) {
  *static_cast<ol_device_handle_t *>(Out) = Device;
  return false;
}

static ol_device_handle_t getDevice() {
  ol_device_handle_t Device = nullptr;
  check(olIterateDevices(takeFirst, &Device));
  return Device;
}

static int *allocateInOpenMP(size_t Count) {
  return static_cast<int *>(
      omp_target_alloc(Count * sizeof(int), omp_get_default_device()));
}

static void freeInOpenMP(int *Data) {
  omp_target_free(Data, omp_get_default_device());
}

static void addInOpenMP(int *Data, size_t Count, int Term) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (size_t I = 0; I < Count; ++I)
    Data[I] += omp_is_initial_device() ? 0 : Term;
}

static int *allocateInOffload(size_t Count) {
  void *Data = nullptr;
  check(olInit());
  check(olMemAlloc(getDevice(), OL_ALLOC_TYPE_DEVICE, Count * sizeof(int),
                   &Data));
  return static_cast<int *>(Data);
}

static void freeInOffload(int *Data) {
  check(olMemFree(Data));
  check(olShutDown());
}

static void multiplyInOffload(int *Data, size_t Count, int Factor) {
  ol_program_handle_t Program = nullptr;
  ol_symbol_handle_t Kernel = nullptr;
  check(olCreateProgram(getDevice(), KernelsIL, sizeof(KernelsIL), &Program));
  check(olGetSymbol(Program, "multiply", OL_SYMBOL_KIND_KERNEL, &Kernel));
  const void *Values[] = {&Data, &Factor};
  size_t Sizes[] = {sizeof(Data), sizeof(Factor)};
  ol_kernel_launch_size_args_t Shape = {1, {uint32_t(Count), 1, 1}, {1, 1, 1}};
  check(olxLaunchKernel(nullptr, getDevice(), Kernel, 2, Values, Sizes, &Shape,
                        nullptr));
  check(olDestroyProgram(Program));
}

static int *getMapped(int *Host) {
  return static_cast<int *>(omp_get_mapped_ptr(Host, omp_get_default_device()));
}

static int *beginInterop(PeerInterop *Out, int *Host, size_t Count) {
  omp_interop_t Object = omp_interop_none;
#pragma omp target enter data map(to : Host[0 : Count])
#pragma omp interop init(targetsync : Object)
  *Out = {Object, omp_get_interop_ptr(Object, omp_ipr_device, nullptr),
          omp_get_interop_ptr(Object, omp_ipr_device_context, nullptr),
          omp_get_interop_ptr(Object, omp_ipr_targetsync, nullptr)};
  return getMapped(Host);
}

static void endInterop(PeerInterop *Handles, int *Host, size_t Count,
                       int Term) {
  omp_interop_t Object = Handles->Object;
#pragma omp interop destroy(Object)
  addInOpenMP(getMapped(Host), Count, Term);
#pragma omp target exit data map(from : Host[0 : Count])
}

extern "C" const PeerFunctions Peer = {
    allocateInOpenMP, freeInOpenMP,      addInOpenMP,  allocateInOffload,
    freeInOffload,    multiplyInOffload, beginInterop, endInterop};
