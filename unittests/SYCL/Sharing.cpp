//===- Sharing.cpp - Tests with OpenMP and ol* code in the process --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Native.h"
#include "Peer.h"

static const PeerFunctions &getPeer() {
  // Not linked, so that in the other tests only the adapter holds liboffload.
  void *Library = dlopen("libSYCLPeer.so", RTLD_NOW);
  if (!Library)
    throw std::logic_error(dlerror());
  return *static_cast<const PeerFunctions *>(dlsym(Library, "Peer"));
}

TEST(Sharing, ThreeModelsUseOneAllocation) {
  constexpr size_t N = 256;
  const PeerFunctions &Peer = getPeer();
  sycl::queue Q(InOrder);
  int *FromSYCL = sycl::malloc_device<int>(N, Q);
  int *FromOpenMP = Peer.AllocateInOpenMP(N);
  int *FromOffload = Peer.AllocateInOffload(N);
  for (int *Data : {FromSYCL, FromOpenMP, FromOffload}) {
    ASSERT_EQ(sycl::get_pointer_type(Data, Q.get_context()),
              sycl::usm::alloc::device);
    Q.fill(Data, 1, N);
    update(Q, Data, N, 2, 0).wait();
    Peer.AddInOpenMP(Data, N, 3);
    Peer.MultiplyInOffload(Data, N, 7);
    update(Q, Data, N, 1, 100);
    std::vector<int> Back(N);
    Q.copy(Data, Back.data(), N).wait();
    ASSERT_TRUE(allAre(Back, 135));
  }
  sycl::free(FromSYCL, Q);
  Peer.FreeInOpenMP(FromOpenMP);
  Peer.FreeInOffload(FromOffload);
}

// As an application does to call a mathematics library on its mapped arrays.
TEST(Sharing, AQueueIsMadeFromAnInterop) {
  const PeerFunctions &Peer = getPeer();
  std::vector<int> Values(256, 2);
  PeerInterop Interop;
  int *Mapped = Peer.BeginInterop(&Interop, Values.data(), Values.size());
  {
    sycl::device Device = sycl::make_device<LevelZero>(
        static_cast<ze_device_handle_t>(Interop.Device));
    sycl::context Context = sycl::make_context<LevelZero>(
        {static_cast<ze_context_handle_t>(Interop.Context),
         {Device},
         Ownership::keep});
    sycl::queue Q = sycl::make_queue<LevelZero>(
        {static_cast<ze_command_list_handle_t>(Interop.List), Device,
         Ownership::keep, InOrder},
        Context);
    ASSERT_EQ(sycl::get_pointer_type(Mapped, Context),
              sycl::usm::alloc::device);
    update(Q, Mapped, Values.size(), 10, 0).wait();
    // OpenMP alone waits for this one.
    update(Q, Mapped, Values.size(), 2, 0);
  }
  Peer.EndInterop(&Interop, Values.data(), Values.size(), 2);
  EXPECT_TRUE(allAre(Values, 42));
}
