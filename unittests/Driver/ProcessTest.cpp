//===- ProcessTest.cpp - Settings, loaders, profiles and exit -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver reads its settings once, so these tests start other processes.
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"

#include <dlfcn.h>
#include <fstream>
#include <thread>

using namespace testing;
using namespace zep::test;

extern "C" {
ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, void *Table);
ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, void *Table);
ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, void *Table);
}

namespace {

constexpr const char *Strict = "ZE_PORTABLE_STRICT";
constexpr const char *Profile = "ZE_PORTABLE_PROFILE";
constexpr const char *Backend = "ZE_PORTABLE_BACKEND";

/// Runs this program's other tests again.
void rerun(const Settings &Chosen, const std::string &Filter = "-Process*") {
  inNewProcess(Chosen, [&] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl("/proc/self/exe", "DriverTests", "--gtest_brief=1",
          ("--gtest_filter=" + Filter).c_str(), nullptr);
    ADD_FAILURE() << "cannot start the tests again";
  });
}

std::string libraryOf(void *Function) {
  Dl_info Info{};
  dladdr(Function, &Info);
  return Info.dli_fname;
}

using Table = std::array<void *, 64>;

Table tableFor(ze_result_t (*Getter)(ze_api_version_t, void *), int Minor) {
  Table Slots{};
  EXPECT_ZE(Getter(ze_api_version_t(ZE_MAKE_VERSION(1, Minor)), Slots.data()));
  return Slots;
}

std::vector<std::string> extensions() {
  std::vector<ze_driver_extension_properties_t> Items(32);
  uint32_t Count = Items.size();
  EXPECT_ZE(
      zeDriverGetExtensionProperties(session().Driver, &Count, Items.data()));
  std::vector<std::string> Names;
  for (const auto &Item : std::span(Items).first(Count))
    Names.emplace_back(Item.name);
  return Names;
}

} // namespace

TEST(ProcessTest, ARepeatedLaunchSignalsAndIsTimed) {
  inNewProcess({{"ZE_PORTABLE_STRICT", "0"}}, [] {
    constexpr uint32_t Count = 200;
    Buffer<int> Data(1);
    SingleItem Add("add");
    Events Done(Count, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
    List Work, Reader;
    int Step = 2, Seen = 0;
    void *Arguments[] = {&Data.Start, &Step};
    ASSERT_ZE(Reader.copy(&Seen, Data.get(), 4, {.Wait = Done[Count - 1]}));
    for (uint32_t I = 0; I < Count; ++I)
      ASSERT_ZE(zeCommandListAppendLaunchKernelWithArguments(
          Work, Add.get(), {1, 1, 1}, {1, 1, 1}, Arguments, nullptr, Done[I], 0,
          nullptr));
    ASSERT_ZE(Reader.wait());
    EXPECT_EQ(Seen, 2 * Count);
    uint64_t Last = 0;
    for (uint32_t I = 0; I < Count; ++I) {
      ze_kernel_timestamp_result_t Times{};
      ASSERT_ZE(zeEventQueryKernelTimestamp(Done[I], &Times));
      EXPECT_GE(Times.global.kernelStart, Last);
      EXPECT_GT(Times.global.kernelEnd, Times.global.kernelStart);
      Last = Times.global.kernelEnd;
    }
  });
}

TEST(DoorTest, CallsGoWhereTheyShould) {
  EXPECT_THAT(libraryOf(reinterpret_cast<void *>(zeCommandListAppendBarrier)),
              HasSubstr(getenv("ZE_ENABLE_ALT_DRIVERS") ? "libze_loader"
                                                        : "libze_portable"));
  EXPECT_THAT(extensions(),
              IsSupersetOf({ZE_MODULE_PROGRAM_EXP_NAME,
                            ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME}));
}

TEST(ProcessTest, PassesInEitherMode) {
  rerun({{Strict, "0"}});
  rerun({{Strict, "1"}});
}

// A preloaded loader takes over every ze* name that it has. The variable names
// a newer one than the system's.
TEST(ProcessTest, PassesThroughALoader) {
  const char *Loader = getenv("OFFLOAD_TEST_LOADER");
  if (!Loader) {
    Loader = "libze_loader.so.1";
    if (!dlopen(Loader, RTLD_LAZY))
      GTEST_SKIP() << "this machine has no loader: " << dlerror();
  }
  rerun(
      {{"LD_PRELOAD", Loader},
       {"ZE_ENABLE_ALT_DRIVERS", libraryOf(reinterpret_cast<void *>(zeInit))}});
}

TEST(ProcessTest, TablesStopAtTheVersionAskedFor) {
  auto Filled = [](const Table &Slots, size_t Count) {
    EXPECT_THAT(std::span(Slots).first(Count), Each(NotNull()));
    EXPECT_THAT(std::span(Slots).subspan(Count), Each(IsNull()));
  };
  Filled(tableFor(zeGetGlobalProcAddrTable, 9), 1);
  Filled(tableFor(zeGetGlobalProcAddrTable, 10), 2);
  Filled(tableFor(zeGetDeviceProcAddrTable, 0), 14);
  Filled(tableFor(zeGetDeviceProcAddrTable, 4), 18);
  Filled(tableFor(zeGetDeviceProcAddrTable, 7), 19);
  Filled(tableFor(zeGetCommandListProcAddrTable, 4), 28);
  Filled(tableFor(zeGetCommandListProcAddrTable, 8), 29);
  EXPECT_EQ(tableFor(zeGetCommandListProcAddrTable, 9)[33],
            reinterpret_cast<void *>(zeCommandListIsImmediate));
  EXPECT_EQ(tableFor(zeGetCommandListProcAddrTable, 13)[37], nullptr);
  EXPECT_EQ(tableFor(zeGetDeviceProcAddrTable, 17)[21],
            reinterpret_cast<void *>(zeDeviceGetVectorWidthPropertiesExt));
  EXPECT_EQ(
      tableFor(zeGetCommandListProcAddrTable, 17)[37],
      reinterpret_cast<void *>(zeCommandListAppendLaunchKernelWithArguments));
  Table Slots{};
  EXPECT_EQ(zeGetGlobalProcAddrTable(ze_api_version_t(ZE_MAKE_VERSION(2, 0)),
                                     Slots.data()),
            ZE_RESULT_ERROR_UNSUPPORTED_VERSION);
}

TEST(ProcessTest, MistypedSettingIsNamedOnce) {
  for (const std::string Name : {Backend, Strict, Profile})
    inNewProcess(
        {{Name, "maybe"}},
        [&] {
          EXPECT_EQ(zeInit(0), ZE_RESULT_ERROR_UNINITIALIZED);
          EXPECT_EQ(zeInit(0), ZE_RESULT_ERROR_UNINITIALIZED);
          EXPECT_THAT(lastError(), HasSubstr(Name + "='maybe'"));
          uint32_t Count = 0;
          EXPECT_EQ(zeDriverGet(&Count, nullptr),
                    ZE_RESULT_ERROR_UNINITIALIZED);
        },
        MatchesRegex("ze_portable: " + Name + "='maybe' is not valid[^\n]*\n"));
}

TEST(ProcessTest, WithoutAGPUCudaFailsAndAutoFallsBack) {
  inNewProcess(
      {{Backend, "cuda"}, {"CUDA_VISIBLE_DEVICES", "-1"}, {Profile, "old"}},
      [] {
        EXPECT_EQ(zeInit(0), ZE_RESULT_ERROR_UNINITIALIZED);
        EXPECT_THAT(lastError(), HasSubstr("ZE_PORTABLE_BACKEND=cuda, but "));
      },
      IsEmpty());
  inNewProcess({{Backend, " Auto "}, {"CUDA_VISIBLE_DEVICES", "-1"}}, [] {
    EXPECT_EQ(zeInit(ZE_INIT_FLAG_VPU_ONLY), ZE_RESULT_ERROR_UNINITIALIZED);
    EXPECT_ZE(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    EXPECT_EQ(session().Properties.type, ZE_DEVICE_TYPE_CPU);
  });
}

TEST(ProcessTest, UUIDIsTheSameInEveryRun) {
  auto Spell = [] { return PrintToString(session().Properties.uuid.id); };
  inNewProcess({}, [&] { std::cerr << Spell(); }, Eq(Spell()));
}

TEST(ProcessTest, OldProfileHasAnOldShape) {
  inNewProcess({{Profile, "old"}}, [] {
    Session &Home = session();
    EXPECT_THAT(Home.Properties.name, HasSubstr("imitating profile 'old'"));
    ze_api_version_t API{};
    ASSERT_ZE(zeDriverGetApiVersion(Home.Driver, &API));
    EXPECT_EQ(API, ZE_API_VERSION_1_3);
    EXPECT_THAT(extensions(),
                AllOf(Contains(ZE_MODULE_PROGRAM_EXP_NAME),
                      Not(Contains(ZE_DEVICE_VECTOR_SIZES_EXT_NAME)),
                      Not(Contains(ZE_EXTERNAL_MEMORY_MAPPING_EXT_NAME))));
    EXPECT_EQ(tableFor(zeGetCommandListProcAddrTable, 17),
              tableFor(zeGetCommandListProcAddrTable, 3));

    EXPECT_EQ(Home.ComputeOrdinal, 1U);
    Buffer<uint8_t> Data(2);
    List Copier({.InOrder = false,
                 .Ordinal = 0,
                 .Mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS});
    EXPECT_EQ(Copier.fill(Data.get(), uint16_t(1)),
              ZE_RESULT_ERROR_INVALID_SIZE);
    EXPECT_ZE(Copier.fill(Data.get(), uint8_t(1), 2));
    EXPECT_THAT(Data.read(), Each(1));
  });
}

TEST(ProcessTest, OldProfileRunsKernels) {
  rerun({{Profile, "old"}}, "KernelTest.*:QueueTest.RegularListRunsAgain*");
}

TEST(ProcessTest, DualProfileHasTwoSmallDevices) {
  inNewProcess({{Profile, "dual"}, {Strict, "0"}}, [] {
    Session &First = session();
    Session Second(1);
    EXPECT_THAT(Second.Properties.name, HasSubstr("imitating profile 'dual'"));
    EXPECT_FALSE(Second.Properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED);
    EXPECT_THAT(Second.Properties.uuid.id,
                Not(ElementsAreArray(First.Properties.uuid.id)));
    ze_bool_t Access = true;
    ASSERT_ZE(zeDeviceCanAccessPeer(First.Device, Second.Device, &Access));
    EXPECT_FALSE(Access);

    EXPECT_EQ(First.Properties.maxMemAllocSize, 64U << 20);
    void *All = nullptr, *More = nullptr;
    ASSERT_ZE(allocateOnDevice(512 << 20, All, /*Relaxed=*/true));
    EXPECT_EQ(allocateOnDevice(1, More), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    EXPECT_THAT(Buffer<int>(4, Memory::Device, Second).read(), Each(0));
    ASSERT_ZE(zeMemFree(First.Context, All));
    EXPECT_ZE(allocateOnDevice(1, More));
  });
}

TEST(ProcessTest, ExitsWithWorkInFlight) {
  inNewProcess({{Strict, "0"}}, [] {
    static auto *Data = new Buffer<int>(1);
    static auto *Churn =
        new SingleItem("churn", *Data, session().isGPU() ? 20'000 : 1'000'000);
    static auto *Gate = new Events(1);
    static auto *Work = new List;
    for (int I = 0; I < 100; ++I)
      ASSERT_ZE(Work->launch(*Churn));
    ASSERT_ZE(Work->launch(*Churn, {.Wait = (*Gate)[0]}));
  });
}

// The handler is registered first, so it runs after the destructors of all that
// the driver has loaded since.
TEST(ProcessTest, WorksFromAnExitHandler) {
  for (const char *Mode : {"0", "1"})
    inNewProcess(
        {{Strict, Mode}},
        [] {
          static std::unique_ptr<Module> *Early;
          std::atexit([] {
            if (session().isGPU()) {
              // libcuda has shut down by now, so only releases can succeed.
              delete Early;
              ze_host_mem_alloc_desc_t OnHost{
                  ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
              void *Late = nullptr;
              zeMemAllocHost(session().Context, &OnHost, 4, 0, &Late);
              std::cerr << lastError();
              return;
            }
            Buffer<int> Data(1);
            Kernel(**Early, "add").launch({}, Data, 42);
            delete Early;
            zeEventHostSignal(nullptr);
            std::cerr << lastError() << '\n';
            Module Late("driver/basic.spv");
            Kernel(Late, "add").launch({}, Data, 1);
            std::cerr << Data.read()[0];
          });
          Early = new auto(std::make_unique<Module>("driver/basic.spv"));
          zeEventHostReset(nullptr);
        },
        MatchesRegex("zeEventHostSignal.*\n43|"
                     "zeMemAllocHost.*CUDA.*the process is exiting.*"));
}

TEST(ProcessTest, MayStartInAnExitHandler) {
  inNewProcess(
      {},
      [] {
        std::atexit([] {
          Buffer<int> Data(1);
          Kernel(basicModule(), "add").launch({}, Data, 42);
          std::cerr << Data.read()[0];
        });
      },
      Eq("42"));
}

TEST(ProcessTest, ABuildLoadsNoSharedLLVM) {
  inNewProcess({}, [] {
    basicModule();
    std::ostringstream Maps;
    Maps << std::ifstream("/proc/self/maps").rdbuf();
    EXPECT_THAT(Maps.str(), AllOf(HasSubstr("libze_portable"),
                                  Not(HasSubstr("libLLVM.so"))));
  });
}

TEST(ProcessTest, ExitsWhileAnotherThreadBuilds) {
  inNewProcess({}, [] {
    basicModule();
    std::thread([Image = readFile("driver/basic.spv")] {
      ze_module_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                            .inputSize = Image.size(),
                            .pInputModule = Image.data()};
      ze_module_handle_t Code = nullptr;
      while (!zeModuleCreate(session().Context, session().Device, &Desc, &Code,
                             nullptr))
        zeModuleDestroy(Code);
    }).detach();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  });
}
