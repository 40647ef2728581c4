//===- PoCLRunner.cpp - The same SPIR-V on PoCL ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Example.h"
#include "Runner.h"

#include <cstring>
#include <dlfcn.h>

using namespace example;

namespace benchmark {
namespace {

using Handle = void *;
constexpr uint32_t PlatformVersion = 0x901;
constexpr uint64_t CPUDevices = 1 << 1, ReadAndWrite = 1 << 0;

/// Calls OpenCL by name, so that the build needs neither it nor its headers.
class OpenCL {
public:
  explicit OpenCL(void *Library) : Library(Library) {}

  template <typename Result, typename... Ts>
  Result call(const char *Name, Ts... Arguments) const {
    void *Function = dlsym(Library, Name);
    if (!Function)
      fail(std::string("the OpenCL loader has no ") + Name);
    return reinterpret_cast<Result (*)(Ts...)>(Function)(Arguments...);
  }

  /// For a function that returns a status.
  void run(const char *Name, auto... Arguments) const {
    verify(Name, call<int>(Name, Arguments...));
  }

  /// For one that returns an object, and takes the place of its status last.
  Handle make(const char *Name, auto... Arguments) const {
    int Status = 0;
    auto *Made = call<Handle>(Name, Arguments..., &Status);
    verify(Name, Status);
    return Made;
  }

private:
  static void verify(const std::string &Name, int Status) {
    if (Status)
      fail("PoCL: " + Name + " returned " + std::to_string(Status));
  }

  void *Library;
};

/// Its objects last until the process ends.
class PoCLRunner final : public Runner {
public:
  PoCLRunner(OpenCL CL, Handle Device, std::string Name)
      : CL(CL), Name(std::move(Name)),
        Context(
            CL.make("clCreateContext", nullptr, 1U, &Device, nullptr, nullptr)),
        Queue(CL.make("clCreateCommandQueueWithProperties", Context, Device,
                      nullptr)),
        Triad(build("Triad.spv", "triad")),
        Product(build("MatrixProduct.spv", "matrix_product")) {}

  const char *name() const override { return Name.c_str(); }

  // On the CPU, shared virtual memory is the process's own.
  void *upload(const void *Data, size_t Bytes) override {
    auto *Buffer =
        CL.call<void *>("clSVMAlloc", Context, ReadAndWrite, Bytes, 0U);
    if (!Buffer)
      fail("PoCL cannot allocate " + std::to_string(Bytes) + " bytes");
    return std::memcpy(Buffer, Data, Bytes);
  }
  void download(void *To, const void *From, size_t Bytes) override {
    finish();
    std::memcpy(To, From, Bytes);
  }

  void triad(double *A, const double *B, const double *C, double Scalar,
             size_t Count) override {
    launch(Triad, {A, B, C}, Scalar, {Count}, {TriadGroupSize});
  }
  void matrixProduct(const float *A, const float *B, float *C, int N) override {
    launch(Product, {A, B, C}, N, {size_t(N), size_t(N)}, {Tile, Tile});
  }
  void finish() override { CL.run("clFinish", Queue); }

private:
  Handle build(const char *File, const char *Kernel) {
    std::vector<char> Image = readKernelFile(File);
    Handle Program =
        CL.make("clCreateProgramWithIL", Context, Image.data(), Image.size());
    CL.run("clBuildProgram", Program, 0U, nullptr, "", nullptr, nullptr);
    return CL.make("clCreateKernel", Program, Kernel);
  }

  void launch(Handle Kernel, std::initializer_list<const void *> Pointers,
              auto Last, std::initializer_list<size_t> Items,
              std::initializer_list<size_t> Group) {
    uint32_t Index = 0;
    for (const void *Pointer : Pointers)
      CL.run("clSetKernelArgSVMPointer", Kernel, Index++, Pointer);
    CL.run("clSetKernelArg", Kernel, Index, sizeof(Last), &Last);
    CL.run("clEnqueueNDRangeKernel", Queue, Kernel, uint32_t(Items.size()),
           nullptr, Items.begin(), Group.begin(), 0U, nullptr, nullptr);
  }

  const OpenCL CL;
  const std::string Name;
  Handle Context, Queue, Triad, Product;
};

} // namespace

std::unique_ptr<Runner> createPoCLRunner(const char *Loader) {
  void *Library = dlopen(Loader, RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return nullptr;
  OpenCL CL(Library);
  Handle Platforms[16];
  uint32_t Count = 0;
  if (CL.call<int>("clGetPlatformIDs", uint32_t(std::size(Platforms)),
                   Platforms, &Count))
    return nullptr;
  for (uint32_t I = 0; I < Count && I < std::size(Platforms); ++I) {
    // Such as "OpenCL 3.0 PoCL 7.1  Linux, ...".
    char Text[1024] = "";
    CL.run("clGetPlatformInfo", Platforms[I], PlatformVersion, sizeof(Text),
           Text, nullptr);
    const char *Name = std::strstr(Text, "PoCL ");
    Handle Device = nullptr;
    constexpr uint32_t ILVersion = 0x105b;
    size_t ILBytes = 0;
    if (Name &&
        !CL.call<int>("clGetDeviceIDs", Platforms[I], CPUDevices, 1U, &Device,
                      nullptr) &&
        !CL.call<int>("clGetDeviceInfo", Device, ILVersion, size_t(0), nullptr,
                      &ILBytes) &&
        ILBytes > 1)
      return std::make_unique<PoCLRunner>(
          CL, Device, std::string(Name, 5 + std::strcspn(Name + 5, " ")));
  }
  return nullptr;
}

} // namespace benchmark
