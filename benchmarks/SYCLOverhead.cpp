//===- SYCLOverhead.cpp - What SYCL's small commands cost -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A plain SYCL program, so that any adapter can stand under it.
//
//===----------------------------------------------------------------------===//

#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>

namespace {

constexpr int Samples = 21, Calls = 1000;

/// Prints the median, least and greatest time of one \p Step.
void measure(const char *Name, sycl::queue &Q,
             const std::function<void()> &Step) {
  using Clock = std::chrono::steady_clock;
  std::array<double, Samples> Times;
  for (double &Time : Times) {
    Clock::time_point Start = Clock::now();
    for (int I = 0; I < Calls; ++I)
      Step();
    Q.wait();
    Time = std::chrono::duration<double, std::micro>(Clock::now() - Start)
               .count() /
           Calls;
  }
  std::ranges::sort(Times);
  std::printf("%-26s %7.2f us (%.2f to %.2f)\n", Name, Times[Samples / 2],
              Times.front(), Times.back());
}

bool measureAll() {
  sycl::queue Ordered{sycl::property::queue::in_order()};
  sycl::queue Free(Ordered.get_context(), Ordered.get_device());
  std::printf("%s: %s\n",
              Free.get_device()
                  .get_platform()
                  .get_info<sycl::info::platform::name>()
                  .c_str(),
              Free.get_device().get_info<sycl::info::device::name>().c_str());

  int *Counter = sycl::malloc_device<int>(1, Ordered), Counted = 0,
      InBuffer = 0;
  Ordered.memset(Counter, 0, sizeof(int)).wait();
  auto Count = [=] {
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed,
                       sycl::memory_scope::device>(*Counter);
  };
  measure("launch, in order", Ordered, [&] { Ordered.single_task(Count); });
  measure("launch, out of order", Free, [&] { Free.single_task(Count); });
  sycl::event Last;
  measure("launch after an event", Free,
          [&] { Last = Free.single_task(Last, Count); });
  measure("launch and wait", Ordered,
          [&] { Ordered.single_task(Count).wait(); });
  {
    sycl::buffer<int> Buffer(&InBuffer, 1);
    measure("launch with an accessor", Free, [&] {
      Free.submit([&](sycl::handler &H) {
        H.single_task([A = sycl::accessor(Buffer, H)] { ++A[0]; });
      });
    });
  }
  measure("copy 4 B out and wait", Ordered,
          [&] { Ordered.copy(Counter, &Counted, 1).wait(); });
  measure("allocate and free 1 MiB", Ordered,
          [&] { sycl::free(sycl::malloc_device(1 << 20, Ordered), Ordered); });
  sycl::free(Counter, Ordered);
  return Counted == 4 * Samples * Calls && InBuffer == Samples * Calls;
}

} // namespace

int main() try {
  if (measureAll())
    return 0;
  std::fputs("the kernels gave a wrong result\n", stderr);
  return 1;
} catch (const sycl::exception &Thrown) {
  std::fprintf(stderr, "%s\n", Thrown.what());
  return 1;
}
