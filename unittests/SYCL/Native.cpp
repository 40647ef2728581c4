//===- Native.cpp - Tests for native handles ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Native.h"

#include <filesystem>

namespace {

struct Handles {
  explicit Handles(const sycl::queue &Q)
      : Device(sycl::get_native<LevelZero>(Q.get_device())),
        Context(sycl::get_native<LevelZero>(Q.get_context())) {}

  int *allocate(size_t Count) const {
    ze_device_mem_alloc_desc_t Desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *Ptr = nullptr;
    ZE(zeMemAllocDevice, Context, &Desc, Count * sizeof(int), 64, Device, &Ptr);
    return static_cast<int *>(Ptr);
  }

  ze_device_handle_t Device;
  ze_context_handle_t Context;
};

/// With a barrier, as the list may not be in order.
void fillNatively(ze_command_list_handle_t List, int *Ptr, size_t Count,
                  int Value) {
  ZE(zeCommandListAppendBarrier, List, nullptr, 0, nullptr);
  ZE(zeCommandListAppendMemoryFill, List, Ptr, &Value, sizeof(int),
     Count * sizeof(int), nullptr, 0, nullptr);
}

ze_command_list_handle_t getList(const sycl::queue &Q) {
  return std::get<ze_command_list_handle_t>(sycl::get_native<LevelZero>(Q));
}

/// A native event that holds what depends on it.
class Gate {
public:
  explicit Gate(const sycl::queue &Q) : Context(Q.get_context()) {
    Handles Native(Q);
    ze_event_pool_desc_t PoolDesc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                  ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
    ZE(zeEventPoolCreate, Native.Context, &PoolDesc, 1, &Native.Device, &Pool);
    ze_event_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_DESC};
    ZE(zeEventCreate, Pool, &Desc, &Handle);
  }
  Gate(const Gate &) = delete;
  ~Gate() {
    ZE(zeEventDestroy, Handle);
    ZE(zeEventPoolDestroy, Pool);
  }

  sycl::event get() const {
    return sycl::make_event<LevelZero>({Handle, Ownership::keep}, Context);
  }
  void open() { ZE(zeEventHostSignal, Handle); }

private:
  sycl::context Context;
  ze_event_pool_handle_t Pool = nullptr;
  ze_event_handle_t Handle = nullptr;
};

ze_context_handle_t createContext(const sycl::device &Device) {
  ze_context_desc_t Desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t New = nullptr;
  ZE(zeContextCreate, sycl::get_native<LevelZero>(Device.get_platform()), &Desc,
     &New);
  return New;
}

/// Reaches the integer only through a pointer in memory.
void incrementIndirectly(sycl::queue &Q, int *Target) {
  Array<int *> Pointer(1, Q, sycl::usm::alloc::device);
  Q.copy(&Target, Pointer.get(), 1).wait();
  Q.single_task([At = Pointer.get()] { ++**At; }).wait();
}

long countThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"),
                       {});
}

} // namespace

TEST(Native, APlatformAndADeviceComeBack) {
  sycl::device Device;
  sycl::platform Platform = Device.get_platform();
  EXPECT_EQ(
      sycl::make_platform<LevelZero>(sycl::get_native<LevelZero>(Platform)),
      Platform);
  EXPECT_EQ(sycl::make_device<LevelZero>(sycl::get_native<LevelZero>(Device)),
            Device);
}

TEST(Native, AQueueSharesItsListAndMemory) {
  sycl::queue Q(InOrder);
  int *Data = Handles(Q).allocate(64);
  EXPECT_EQ(sycl::get_pointer_type(Data + 1, Q.get_context()),
            sycl::usm::alloc::device);
  fillNatively(getList(Q), Data, 64, 5);
  update(Q, Data, 64, 2, 1);
  std::vector<int> Back(64);
  Q.copy(Data, Back.data(), 64).wait();
  EXPECT_TRUE(allAre(Back, 11));
  sycl::free(Data, Q);
  EXPECT_EQ(sycl::get_pointer_type(Data, Q.get_context()),
            sycl::usm::alloc::unknown);
}

TEST(Native, AContextIsBorrowedAndAListTakenOver) {
  sycl::device Device;
  ze_context_handle_t Own = createContext(Device);
  ze_command_queue_desc_t ListDesc{
      ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr,
      findQueueGroup(Device, ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
          .value()};
  ze_command_list_handle_t List = nullptr;
  ZE(zeCommandListCreateImmediate, Own, sycl::get_native<LevelZero>(Device),
     &ListDesc, &List);

  {
    // The SYCL runtime never passes a context's ownership on.
    sycl::context Context =
        sycl::make_context<LevelZero>({Own, {Device}, Ownership::keep});
    sycl::queue Q = sycl::make_queue<LevelZero>(
        {List, Device, Ownership::transfer, InOrder}, Context);
    EXPECT_EQ(Handles(Q).Context, Own);
    EXPECT_EQ(getList(Q), List);
    Array<int> Data(32, Q, sycl::usm::alloc::device);
    fillNatively(List, Data.get(), 32, 3);
    update(Q, Data.get(), 32, 4, 0);
    EXPECT_TRUE(allAre(Data.read(), 12));
  }
  ZE(zeContextDestroy, Own);
}

TEST(Native, ABufferWrapsAnAllocation) {
  sycl::queue Q(InOrder);
  Handles Native(Q);
  int *Data = Native.allocate(64);
  Q.fill(Data, 2, 64).wait();
  {
    sycl::buffer<int> Borrowed = sycl::make_buffer<LevelZero, int>(
        {Data, Ownership::keep}, Q.get_context());
    update(Q, Borrowed, 5, 0);
  }
  sycl::buffer<int> Taken =
      sycl::make_buffer<LevelZero, int>({Data}, Q.get_context());
  EXPECT_EQ(Taken.size(), 64);
  EXPECT_TRUE(allAre(sycl::host_accessor(Taken, sycl::read_only), 10));
}

TEST(Native, ACommandUsesABuffer) {
  sycl::queue Q;
  sycl::buffer<int> Data(64);
  update(Q, Data, 0, 1);
  Q.submit([&](sycl::handler &H) {
    sycl::accessor A(Data, H, sycl::read_write);
    H.ext_codeplay_enqueue_native_command(
        [=](const sycl::interop_handle &Interop) {
          fillNatively(getList(Q),
                       static_cast<int *>(Interop.get_native_mem<LevelZero>(A)),
                       32, 6);
        });
  });
  update(Q, Data, 2, 0);
  sycl::host_accessor Got(Data, sycl::read_only);
  EXPECT_EQ(Got[31], 12);
  EXPECT_EQ(Got[32], 2);
}

TEST(Native, AnEventHoldsOnlyItsDependents) {
  sycl::queue Q;
  Gate Shut(Q);
  Array<int> Held(1, Q, sycl::usm::alloc::host);
  Array<int> Free(12, Q, sycl::usm::alloc::host);
  sycl::event After = update(Q, Held.get(), 1, 1, 7, {Shut.get()});
  // More than the queue has sub-queues.
  std::vector<sycl::event> Others(12);
  for (int I = 0; I < 12; ++I)
    Others[I] = update(Q, Free.get() + I, 1, 1, 1);
  sycl::event::wait(Others);
  EXPECT_TRUE(getList(Q));
  int Before = Held[0];
  Shut.open();
  ZE(zeEventHostSynchronize, sycl::get_native<LevelZero>(After), UINT64_MAX);
  EXPECT_EQ(Before, 0);
  EXPECT_EQ(Held[0], 7);
  EXPECT_TRUE(allAre(Free.read(), 1));
  Q.wait();
}

TEST(Native, AnEventDoesNotHoldAnotherReaderOfItsDependentsBuffer) {
  sycl::queue Q;
  Gate Shut(Q);
  Array<int> Got(2, Q, sycl::usm::alloc::host);
  int Value = 5;
  sycl::buffer<int> Data(&Value, 1);
  auto Read = [&](int *Out, const std::vector<sycl::event> &After) {
    return Q.submit([&](sycl::handler &H) {
      H.depends_on(After);
      sycl::accessor A(Data, H, sycl::read_only);
      H.single_task([=] { *Out = A[0]; });
    });
  };
  Read(&Got[0], {Shut.get()});
  Read(&Got[1], {}).wait();
  EXPECT_EQ(Got[1], 5);
  Shut.open();
  Q.wait();
  EXPECT_EQ(Got[0], 5);
}

TEST(Native, ManyDependentsOfAnEventShareFewThreads) {
  constexpr int Count = 200;
  sycl::queue Q;
  Gate Shut(Q);
  Array<int> Data(Count, Q, sycl::usm::alloc::host);
  update(Q, Data.get(), 1, 1, 0).wait();
  long Before = countThreads();
  std::vector<sycl::event> Both = {Shut.get(), Shut.get()};
  for (int I = 0; I < Count / 2; ++I)
    update(Q, Data.get() + I, 1, 1, 3, Both);
  Q.ext_oneapi_submit_barrier();
  for (int I = Count / 2; I < Count; ++I)
    update(Q, Data.get() + I, 1, 1, 3);
  EXPECT_TRUE(getList(Q));
  EXPECT_LT(countThreads(), Before + 10);
  Shut.open();
  Q.wait();
  EXPECT_TRUE(allAre(Data.read(), 3));
}

TEST(Native, AContextTakesWhatWasNotFreedWithIt) {
  sycl::device Device;
  ze_context_handle_t Own = createContext(Device);
  auto Wrap = [&] {
    return sycl::make_context<LevelZero>({Own, {Device}, Ownership::keep});
  };
  void *Left = nullptr;
  {
    sycl::context Last = Wrap();
    Left = sycl::malloc_device(64, Device, Wrap());
    EXPECT_EQ(sycl::get_pointer_type(Left, Last), sycl::usm::alloc::device);
  }
  ASSERT_TRUE(Left);
  auto *GetRange = reinterpret_cast<decltype(&zeMemGetAddressRange)>(
      findLevelZeroFunction("zeMemGetAddressRange"));
  void *Start = nullptr;
  // Intel's driver may keep what is freed, and then cannot tell. The bundled
  // one says in a device's name what it is.
  std::string Name = Device.get_info<sycl::info::device::name>();
  if (Name.find("(portable driver") != std::string::npos ||
      Name.find("(not an Intel GPU") != std::string::npos)
    EXPECT_NE(GetRange(Own, Left, &Start, nullptr), ZE_RESULT_SUCCESS);
  ZE(zeContextDestroy, Own);
}

TEST_F(Tiles, OneReachesItsPeersMemoryInANativeContext) {
  ze_context_handle_t Own = createContext(Parts[0]);
  {
    auto Both = sycl::make_context<LevelZero>({Own, Parts, Ownership::keep});
    sycl::queue Q[] = {{Both, Parts[0]}, {Both, Parts[1]}};
    Array<int> Data(1, Q[1], sycl::usm::alloc::device);
    Parts[0].ext_oneapi_enable_peer_access(Parts[1]);
    Q[0].fill(Data.get(), 41, 1).wait();
    incrementIndirectly(Q[0], Data.get());
    Parts[0].ext_oneapi_disable_peer_access(Parts[1]);
    EXPECT_EQ(Data.read()[0], 42);
  }
  ZE(zeContextDestroy, Own);
}

class Exported;

TEST(Native, AModuleAndAKernelAreTakenOver) {
  sycl::queue Q(InOrder);
  Handles Native(Q);
  Array<int> Data(1, Q);
  Q.single_task<Exported>([Out = Data.get()] { *Out += 21; });
  auto Bundle =
      sycl::get_kernel_bundle<Exported, sycl::bundle_state::executable>(
          Q.get_context(), {Q.get_device()});
  ze_module_handle_t Module = sycl::get_native<LevelZero>(Bundle).at(0);
  size_t Size = 0;
  ZE(zeModuleGetNativeBinary, Module, &Size, nullptr);
  std::vector<uint8_t> Binary(Size);
  ZE(zeModuleGetNativeBinary, Module, &Size, Binary.data());
  char Name[256];
  Size = sizeof(Name);
  ZE(zeKernelGetName,
     sycl::get_native<LevelZero>(Bundle.get_kernel<Exported>()), &Size, Name);

  ze_module_desc_t ModuleDesc{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr,
                              ZE_MODULE_FORMAT_NATIVE, Binary.size(),
                              Binary.data()};
  ZE(zeModuleCreate, Native.Context, Native.Device, &ModuleDesc, &Module,
     nullptr);
  ze_kernel_desc_t KernelDesc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, Name};
  ze_kernel_handle_t Own = nullptr;
  ZE(zeKernelCreate, Module, &KernelDesc, &Own);
  sycl::kernel Kernel = sycl::make_kernel<LevelZero>(
      {sycl::make_kernel_bundle<LevelZero, sycl::bundle_state::executable>(
           {Module}, Q.get_context()),
       Own},
      Q.get_context());
  Q.submit([&](sycl::handler &H) {
     H.set_args(Data.get());
     H.single_task(Kernel);
   }).wait();
  EXPECT_EQ(Data[0], 42);
}

TEST_F(Images, ANativeOneIsTakenOver) {
  Handles Native(Q);
  ze_image_desc_t Desc{ZE_STRUCTURE_TYPE_IMAGE_DESC,
                       nullptr,
                       ZE_IMAGE_FLAG_KERNEL_WRITE,
                       ZE_IMAGE_TYPE_1D,
                       {ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32,
                        ZE_IMAGE_FORMAT_TYPE_SINT, ZE_IMAGE_FORMAT_SWIZZLE_R,
                        ZE_IMAGE_FORMAT_SWIZZLE_G, ZE_IMAGE_FORMAT_SWIZZLE_B,
                        ZE_IMAGE_FORMAT_SWIZZLE_A},
                       4,
                       1,
                       1};
  ze_image_handle_t Own = nullptr;
  ZE(zeImageCreate, Native.Context, Native.Device, &Desc, &Own);
  sycl::image<1> Line = sycl::make_image<LevelZero, 1>(
      {Own, sycl::image_channel_order::rgba,
       sycl::image_channel_type::signed_int32, 4},
      Q.get_context(), sycl::event());
  Q.submit([&](sycl::handler &H) {
    auto Out = Line.get_access<sycl::int4, sycl::access::mode::write>(H);
    H.single_task([=] { Out.write(2, sycl::int4(9)); });
  });
  EXPECT_EQ(
      (Line.get_access<sycl::int4, sycl::access::mode::read>().read(2).y()), 9);
}
