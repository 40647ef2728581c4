//===- StrictProcessTest.cpp - Rules that need other settings -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rules.h"

#include <dlfcn.h>
#include <filesystem>
#include <sys/wait.h>
#include <thread>

using namespace testing;
using namespace zep::test;

namespace {

constexpr const char *Fail = "ZE_PORTABLE_FAIL";
constexpr const char *Hierarchy = "ZE_FLAT_DEVICE_HIERARCHY";
constexpr const char *Mask = "ZE_AFFINITY_MASK";
constexpr ze_result_t Lost = ZE_RESULT_ERROR_DEVICE_LOST;

template <typename Parent, typename Item>
std::vector<Item> listOf(ze_result_t (*Get)(Parent, uint32_t *, Item *),
                         Parent Of) {
  uint32_t Count = 0;
  EXPECT_ZE(Get(Of, &Count, nullptr));
  std::vector<Item> Items(Count);
  EXPECT_ZE(Get(Of, &Count, Items.data()));
  return Items;
}

ze_device_properties_t propertiesOf(ze_device_handle_t Device) {
  ze_device_properties_t Properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  EXPECT_ZE(zeDeviceGetProperties(Device, &Properties));
  return Properties;
}

/// Says which of the cards A and B, and which tile, \p Device is. The end of
/// its UUID tells, so that must not depend on the hierarchy or the mask.
std::string placeOf(ze_device_handle_t Device) {
  const char *Origin = getenv("FIRST_TILE_UUID_END");
  ze_device_uuid_t UUID = propertiesOf(Device).uuid;
  int Difference = (UUID.id[14] << 8 | UUID.id[15]) ^ std::stoi(Origin) ^ 1;
  std::string Place(1, 'A' + (Difference >> 8));
  return Difference & 0xff ? Place + std::to_string((Difference & 0xff) - 1)
                           : Place;
}

/// As "A(A0 A1)" for a card with sub-devices, and "A0<A" for a tile that is
/// listed and has a root.
std::string spellDevices() {
  std::string Text;
  for (ze_device_handle_t Device : listOf(zeDeviceGet, session().Driver)) {
    Text += (Text.empty() ? "" : " ") + placeOf(Device);
    ze_device_handle_t Root = nullptr;
    EXPECT_ZE(zeDeviceGetRootDevice(Device, &Root));
    if (Root)
      Text += "<" + placeOf(Root);
    const char *Before = "(";
    for (ze_device_handle_t Tile : listOf(zeDeviceGetSubDevices, Device)) {
      Text += std::exchange(Before, " ") + placeOf(Tile);
      EXPECT_TRUE(propertiesOf(Tile).flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE);
    }
    if (*Before == ' ')
      Text += ")";
  }
  return Text;
}

/// Keeps what a new process writes to stderr.
std::string outputOf(const Settings &Chosen,
                     const std::function<void()> &Body) {
  std::string Text;
  inNewProcess(Chosen, Body, Truly([&](const std::string &Written) {
                 Text = Written;
                 return true;
               }));
  return Text;
}

void learnFirstUUID() {
  std::string Origin = outputOf({{Profile, "max1550"}}, [] {
    const uint8_t *UUID = session().Properties.uuid.id;
    std::cerr << (UUID[14] << 8 | UUID[15]);
  });
  // A child inherits it, as it skips the process above.
  setenv("FIRST_TILE_UUID_END", Origin.c_str(), /*replace=*/0);
}

void expectDevices(const char *Layout, const char *Shown, const char *Wanted) {
  inNewProcess(
      {{Profile, "max1550"}, {Hierarchy, Layout}, {Mask, Shown}},
      [] { std::cerr << spellDevices(); }, Eq(Wanted));
}

/// Prints which of two unordered writers came last, for several pairs.
void printWinners(bool SameList) {
  Buffer<char> Winners(32, Memory::Host);
  List First({.InOrder = false}), Second;
  for (size_t I = 0; I < Winners.Count; ++I) {
    ASSERT_ZE(First.fill(Winners.get() + I, 'a'));
    ASSERT_ZE((SameList ? First : Second).fill(Winners.get() + I, 'b'));
    ASSERT_ZE(First.wait());
    ASSERT_ZE(Second.wait());
  }
  std::cerr << '[' << std::string_view(Winners.get(), Winners.Count) << ']';
}

} // namespace

TEST(ProfileTest, PartsSayWhatTheyImitate) {
  for (const auto &[Name, Wanted] :
       Settings{{"integrated", "9a49 12.0.0 96 EUs, 1 group, integrated"},
                {"a770", "56a0 12.55.8 512 EUs, 2 group"},
                {"b580", "e20b 20.1.0 160 EUs, 2 group, FP64"},
                {"max1550", "bd5 12.60.7 512 EUs, 3 group, FP64"}})
    inNewProcess(
        {{Profile, Name}},
        [&] {
          ze_device_ip_version_ext_t IP{
              ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT};
          ze_device_properties_t Core{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &IP};
          ze_device_module_properties_t Code{
              ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
          ASSERT_ZE(zeDeviceGetProperties(session().Device, &Core));
          ASSERT_ZE(zeDeviceGetModuleProperties(session().Device, &Code));
          EXPECT_THAT(Core.name, HasSubstr("imitating profile '" + Name + "'"));
          EXPECT_EQ(Core.vendorId, 0x8086U);
          std::cerr << std::hex << Core.deviceId << std::dec << ' '
                    << (IP.ipVersion >> 22) << '.'
                    << (IP.ipVersion >> 14 & 0xff) << '.'
                    << (IP.ipVersion & 0x3f) << ' '
                    << Core.numSlices * Core.numSubslicesPerSlice *
                           Core.numEUsPerSubslice
                    << " EUs, "
                    << listOf(zeDeviceGetCommandQueueGroupProperties,
                              session().Device)
                           .size()
                    << " group"
                    << (Code.flags & ZE_DEVICE_MODULE_FLAG_FP64 ? ", FP64" : "")
                    << (Core.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED
                            ? ", integrated"
                            : "");
        },
        Eq(Wanted));
}

TEST(RuleTest, M1ADeviceThatPagesNeedsNoResidency) {
  inNewProcess(
      {{Profile, "b580"}},
      [] {
        EXPECT_TRUE(session().Properties.flags &
                    ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING);
        Buffer<int> Data(1);
        Kernel ByValue(rulesModule(), "by_value");
        ASSERT_ZE(zeKernelSetIndirectAccess(ByValue.get(), 0));
        ByValue.launch({}, Data.get());
        EXPECT_THAT(Data.read(), Each(1));
      },
      IsEmpty());
}

TEST(RuleTest, E5TimestampsWrapAndHoldJunk) {
  inNewProcess({{Profile, "a770"}}, [] {
    Buffer<int> Data(1);
    Events Timed(1, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
    SingleItem Churn("churn", Data, 100'000);
    uint64_t Host = 0, Before = 0, After = 0;
    ASSERT_ZE(zeDeviceGetGlobalTimestamps(session().Device, &Host, &Before));
    List Work;
    ASSERT_ZE(Work.launch(Churn, {.Signal = Timed[0]}));
    ASSERT_ZE(Work.wait());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    ASSERT_ZE(zeDeviceGetGlobalTimestamps(session().Device, &Host, &After));
    ze_kernel_timestamp_result_t Times{};
    ASSERT_ZE(zeEventQueryKernelTimestamp(Timed[0], &Times));
    EXPECT_EQ(session().Properties.kernelTimestampValidBits, 32U);
    EXPECT_EQ(session().Properties.timestampValidBits, 36U);
    EXPECT_LT(Times.global.kernelEnd, Times.global.kernelStart);
    EXPECT_LT(After, Before);
    EXPECT_NE(Times.global.kernelEnd >> 32, 0U);
    EXPECT_NE(After >> 36, 0U);
  });
}

TEST(RuleTest, K10LanesCannotSpinForEachOther) {
  for (const char *LockStep : {"0", "1"})
    inNewProcess(
        {{"ZE_PORTABLE_LOCK_STEP", LockStep}, {"ZE_PORTABLE_BACKEND", "cpu"}},
        [&] {
          Buffer<int> Data(2);
          Kernel Lock(rulesModule(), "spin_lock");
          Lock.launch({{10}, {128}}, Data, /*Stride=*/32);
          EXPECT_THAT(Data.read(), ElementsAre(0, 40));
          Lock.setArgument(1, 1);
          if (*LockStep == '0')
            EXPECT_QUIET(Lock.run({{10}, {32}}));
          else
            EXPECT_BREAKS("K10", Launch, Lock.run({{10}, {32}}));
        });
}

TEST(RuleTest, K11CooperativeGroupsMustFitAndNeedTheFlag) {
  for (std::string Shape : {"dual", "old"})
    inNewProcess({{Profile, Shape}}, [&] {
      constexpr char Call[] = "zeCommandListAppendLaunchCooperativeKernel";
      SingleItem Count("count");
      auto Append = [&](ze_group_count_t Groups) {
        return zeCommandListAppendLaunchCooperativeKernel(
            session().List, Count.get(), &Groups, nullptr, 0, nullptr);
      };
      ze_command_queue_group_properties_t Groups[2] = {};
      uint32_t Most = std::size(Groups);
      ASSERT_ZE(zeDeviceGetCommandQueueGroupProperties(session().Device, &Most,
                                                       Groups));
      EXPECT_EQ(bool(Groups[session().ComputeOrdinal].flags &
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS),
                Shape != "old");
      if (Shape == "old") {
        EXPECT_BREAKS("K11", Call, Append({1, 1, 1}));
        return;
      }
      ASSERT_ZE(zeKernelSuggestMaxCooperativeGroupCount(Count.get(), &Most));
      EXPECT_QUIET(Append({Most, 1, 1}));
      EXPECT_BREAKS("K11", Call, Append({Most + 1, 1, 1}));
      EXPECT_BREAKS("K11", Call, Append({1 << 17, 1 << 15, 1}));
      EXPECT_ZE(session().finish());
    });
}

// A handler that a destructor registers runs after all libraries' destructors.
static bool CallsAfterTheEnd = false;
[[gnu::destructor]] static void callAfterTheEnd() {
  if (CallsAfterTheEnd)
    on_exit(
        [](int, void *) {
          std::cerr << std::hex << zeContextGetStatus(session().Context);
        },
        nullptr);
}

TEST(RuleTest, D2TheDriverIsGoneAfterItsFinalizer) {
  inNewProcess(
      {}, [] { CallsAfterTheEnd = session().Context; },
      MatchesRegex(
          "ze_portable: strict: rule D2: zeContextGetStatus.*\n78000001"));
}

// The second driver is a copy of the first. A loader wraps the handles of two.
TEST(RuleTest, D3ALoaderMayOfferSeveralDrivers) {
  const char *Loader = getenv("OFFLOAD_TEST_LOADER");
  std::string Twin = TempDir() + "libze_twin." + std::to_string(getpid());
  // A child has these from its start, so the loader takes over the ze* names.
  if (!getenv("ZE_ENABLE_ALT_DRIVERS")) {
    Dl_info Own{};
    ASSERT_TRUE(dladdr(reinterpret_cast<void *>(zeInit), &Own));
    std::filesystem::copy_file(Own.dli_fname, Twin);
    setenv("ZE_ENABLE_ALT_DRIVERS", (Twin + "," + Own.dli_fname).c_str(), 1);
    setenv("LD_PRELOAD", Loader ? Loader : "libze_loader.so.1", 1);
  }
  inNewProcess({}, [] {
    ASSERT_ZE(zeInit(0));
    std::vector<ze_driver_handle_t> Drivers(3);
    uint32_t Count = Drivers.size();
    ASSERT_ZE(zeDriverGet(&Count, Drivers.data()));
    ASSERT_EQ(Count, 2U);
    EXPECT_THAT(
        listOf(zeDeviceGet, Drivers[0]),
        AllOf(SizeIs(2), Not(Contains(listOf(zeDeviceGet, Drivers[1]).at(0)))));
    EXPECT_THAT(Buffer<int>(std::vector{7}).read(), Each(7));
  });
  unsetenv("ZE_ENABLE_ALT_DRIVERS");
  unsetenv("LD_PRELOAD");
  std::filesystem::remove(Twin);
}

TEST(RuleTest, D8AForkedChildHasNoDriver) {
  inNewProcess(
      {},
      [] {
        ze_context_handle_t Context = session().Context;
        if (!fork())
          _exit(zeInit(0) == ZE_RESULT_ERROR_UNINITIALIZED &&
                        zeContextGetStatus(Context)
                    ? 0
                    : 1);
        int Status = -1;
        wait(&Status);
        EXPECT_EQ(Status, 0);
        EXPECT_ZE(zeContextGetStatus(Context));
      },
      MatchesRegex("ze_portable: strict: rule D8: zeContextGetStatus[^\n]*\n"));
}

TEST(RuleTest, M13AnOldDriverDoesNotFetchAHandlesDescriptor) {
  // The new processes run the test from its start too.
  constexpr const char *Sent = "IPC_HANDLE";
  std::optional<Buffer<int>> Data;
  ze_ipc_mem_handle_t Handle{};
  if (!getenv(Sent)) {
    Data.emplace(std::vector{7});
    ASSERT_ZE(zeMemGetIpcHandle(session().Context, Data->Start, &Handle));
    std::string Text;
    for (uint8_t Byte : Handle.data)
      Text += std::to_string(Byte) + ' ';
    setenv(Sent, Text.c_str(), 1);
  }
  void *Theirs = nullptr;
  auto Open = [&] {
    char *Next = getenv(Sent);
    for (char &Byte : Handle.data)
      Byte = char(strtol(Next, &Next, 10));
    return zeMemOpenIpcHandle(session().Context, session().Device, Handle, 0,
                              &Theirs);
  };
  inNewProcess({{Profile, "old"}},
               [&] { EXPECT_BREAKS("M13", "zeMemOpenIpcHandle", Open()); });
  inNewProcess({}, [&] {
    ASSERT_ZE(Open());
    const int Value = 8;
    session().copy(Theirs, &Value, 4);
    EXPECT_EQ(zeMemFree(session().Context, Theirs),
              ZE_RESULT_ERROR_INVALID_ARGUMENT);
    EXPECT_ZE(zeMemCloseIpcHandle(session().Context, Theirs));
  });
  EXPECT_THAT(Data->read(), Each(8));

  auto Put = [&] { return zeMemPutIpcHandle(session().Context, Handle); };
  EXPECT_QUIET(Put());
  EXPECT_BREAKS("M13", "zeMemPutIpcHandle", Put());
  Data.reset();
  EXPECT_EQ(Open(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(lastError(), HasSubstr("has freed the memory"));
  unsetenv(Sent);
}

TEST(RuleTest, D4AnOldDriverLacksWhatCameLater) {
  inNewProcess({{Profile, "old"}}, [] {
    constexpr ze_result_t Missing = ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    Session &Home = session();
    const char *Text = nullptr;
    ze_device_handle_t Root = nullptr;
    EXPECT_EQ(zeDriverGetLastErrorDescription(Home.Driver, &Text), Missing);
    EXPECT_EQ(zeDeviceGetRootDevice(Home.Device, &Root), Missing);
    EXPECT_EQ(zeCommandListHostSynchronize(Home.List, 0), Missing);
    EXPECT_EQ(zeCommandListAppendLaunchKernelWithArguments(
                  Home.List, SingleItem("count").get(), {1, 1, 1}, {1, 1, 1},
                  nullptr, nullptr, nullptr, 0, nullptr),
              Missing);
    ze_command_queue_desc_t InOrder{.stype =
                                        ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER};
    ze_command_list_handle_t Handle = nullptr;
    EXPECT_EQ(zeCommandListCreateImmediate(Home.Context, Home.Device, &InOrder,
                                           &Handle),
              ZE_RESULT_ERROR_INVALID_ENUMERATION);
    ze_event_pool_counter_based_exp_desc_t Counting{
        ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC};
    ze_event_pool_desc_t Desc{ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, &Counting, 0,
                              1};
    ze_event_pool_handle_t Pool = nullptr;
    EXPECT_EQ(zeEventPoolCreate(Home.Context, &Desc, 0, nullptr, &Pool),
              Missing);
    std::function<void()> Nothing;
    EXPECT_EQ(List({.InOrder = false}).call(Nothing),
              ZE_RESULT_ERROR_INVALID_ARGUMENT);
  });
}

TEST(RuleTest, D5HierarchyArrangesCardsAndTiles) {
  learnFirstUUID();
  expectDevices("", "", "A0 A1 B0 B1");
  expectDevices("COMPOSITE", "", "A(A0 A1) B(B0 B1)");
  expectDevices("combined", "", "A0<A A1<A B0<B B1<B");
}

TEST(RuleTest, D5ATileUsesWhatItsCardHas) {
  inNewProcess({{Profile, "max1550"}, {Hierarchy, "COMPOSITE"}}, [] {
    Buffer<int> Data(1);
    SingleItem Add("add", Data, 3);
    ze_command_queue_desc_t Desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                 .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    auto LaunchOnTileOf = [&](ze_device_handle_t Card) {
      ze_command_list_handle_t Work = nullptr;
      EXPECT_ZE(zeCommandListCreateImmediate(
          session().Context, listOf(zeDeviceGetSubDevices, Card)[1], &Desc,
          &Work));
      ze_group_count_t One{1, 1, 1};
      return zeCommandListAppendLaunchKernel(Work, Add.get(), &One, nullptr, 0,
                                             nullptr);
    };
    EXPECT_QUIET(LaunchOnTileOf(session().Device));
    EXPECT_BREAKS("M9", Launch, LaunchOnTileOf(Session(1).Device));
    EXPECT_THAT(Data.read(), Each(3));
  });
}

TEST(RuleTest, D6MaskAppliesAfterTheHierarchy) {
  learnFirstUUID();
  expectDevices("FLAT", " 3, 1 ,9", "A1 B1");
  expectDevices("COMBINED", "2", "B0<B");
  expectDevices("COMPOSITE", "1", "B(B0 B1)");
  expectDevices("COMPOSITE", "1.1,0.1,1.0", "A1 B(B0 B1)");
}

TEST(RuleTest, D6AMaskThatLeavesNothingIsNamed) {
  for (const char *Shown : {"4", "0.0", "0,,1"})
    inNewProcess({{Profile, "max1550"}, {Mask, Shown}}, [&] {
      EXPECT_EQ(zeInit(0), ZE_RESULT_ERROR_UNINITIALIZED);
      EXPECT_THAT(lastError(), HasSubstr(Mask + std::string("='") + Shown));
    });
}

TEST(RuleTest, D7ALostDeviceStaysLostAndEndsAllWaits) {
  for (const char *Mode : {"0", "1"})
    inNewProcess(
        {{"ZE_PORTABLE_STRICT", Mode},
         {"ZE_PORTABLE_LEAKS", "1"},
         {Fail, " zeContextGetStatus : 2 : Lost"}},
        [] {
          Session Own;
          Buffer<int> Data(1, Memory::Device, Own);
          Events Never(1, 0, Own);
          List Work({.Ordinal = 0}, Own);
          ASSERT_ZE(Work.fill(Data.get(), 1, 4, {.Wait = Never[0]}));
          std::jthread OnList([&] { EXPECT_EQ(Work.wait(), Lost); });
          std::jthread OnEvent([&] {
            EXPECT_EQ(zeEventHostSynchronize(Never[0], Forever), Lost);
          });
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
          EXPECT_ZE(zeContextGetStatus(Own.Context));
          EXPECT_EQ(zeContextGetStatus(Own.Context), Lost);
          OnList.join();
          EXPECT_EQ(Work.barrier(), Lost);
          EXPECT_EQ(zeDeviceGetStatus(Own.Device), Lost);
        },
        Eq("ze_portable: failing call 2: zeContextGetStatus: lost\n"));
}

TEST(RuleTest, M12MemoryRunsOutOnRequest) {
  inNewProcess(
      {{Fail, "zeContextMakeMemoryResident:1:device-memory"}},
      [] {
        Buffer<int> Data(1);
        for (ze_result_t Wanted :
             {ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, ZE_RESULT_SUCCESS})
          EXPECT_EQ(zeContextMakeMemoryResident(
                        session().Context, session().Device, Data.get(), 4),
                    Wanted);
      },
      Eq("ze_portable: failing call 1: zeContextMakeMemoryResident: "
         "device-memory\n"));
}

TEST(InjectionTest, TellsWhetherTheCallWasReached) {
  auto TwoCalls = [] {
    std::cerr << std::hex << zeInit(0) << ' ' << zeInit(0) << '\n';
  };
  inNewProcess(
      {{Fail, "2"}}, TwoCalls,
      Eq("0 ze_portable: failing call 2: zeInit: host-memory\n70000002\n"));
  inNewProcess({{Fail, "3"}}, TwoCalls,
               Eq("0 0\nze_portable: no call failed: there were 2 calls\n"));
  for (const char *Bad : {"0", "zeInit", "zeNothing:1", "1:found", "1:lost:2"})
    inNewProcess({{Fail, Bad}}, TwoCalls, HasSubstr("is not valid"));
}

TEST(RuleTest, D1LeaksAreListedAtExit) {
  inNewProcess(
      {{"ZE_PORTABLE_LEAKS", "1"}, {Fail, "zeMemFree:1"}},
      [] {
        void *Start = nullptr;
        for (int I = 0; I < 3; ++I)
          ASSERT_ZE(allocateOnDevice(4, Start));
        EXPECT_EQ(zeMemFree(session().Context, Start),
                  ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
      },
      EndsWith("\nze_portable: leaked: 1 context, 1 command list, 1 event "
               "pool, 1 event, 2 allocations\n"));
}

TEST(RuleTest, L2ListsRunInEitherOrder) {
  inNewProcess(
      {{Schedule, "lazy"}}, [] { printWinners(false); },
      ContainsRegex("\\[b+\\]"));
  inNewProcess(
      {{Schedule, "reversed"}}, [] { printWinners(false); },
      ContainsRegex("\\[a+\\]"));
}

TEST(RuleTest, L2ARandomOrderComesBackWithItsSeed) {
  auto Run = [](const std::string &Seed) {
    return outputOf({{Schedule, "random"}, {"ZE_PORTABLE_SEED", Seed}}, [] {
      printWinners(true);
      List().fill(&session(), 1);
    });
  };
  std::string Drawn = Run("");
  // A child has no text here, and takes the seed from its environment.
  std::string Seed = Drawn.substr(0, Drawn.find('\n'));
  setenv("DRAWN_SEED", Seed.substr(Seed.find('=') + 1).c_str(), /*replace=*/0);
  std::string Again = Run(getenv("DRAWN_SEED"));
  auto Winners = [](const std::string &Text) {
    return Text.substr(Text.find('[') + 1, 32);
  };
  std::string One = Run("1"), Two = Run("2");
  EXPECT_EQ(Winners(Drawn), Winners(Again));
  EXPECT_NE(Winners(One), Winners(Two));
  EXPECT_THAT(Winners(One), AllOf(HasSubstr("a"), HasSubstr("b")));
  EXPECT_THAT(One, ContainsRegex("rule M3.*ZE_PORTABLE_SEED=1"));
}

TEST(RuleTest, L2AWaitingListHoldsUpItsQueue) {
  inNewProcess({{Schedule, "serial"}}, [] {
    static auto *Signal = new Events(1);
    static auto *Early = new List, *Late = new List;
    List Elsewhere({.Ordinal = 1});
    ASSERT_ZE(Early->barrier({.Wait = (*Signal)[0]}));
    ASSERT_ZE(Late->barrier({.Signal = (*Signal)[0]}));
    ASSERT_ZE(Elsewhere.barrier());
    EXPECT_QUIET(Elsewhere.wait());
    EXPECT_BREAKS("L2", "zeCommandListHostSynchronize", Late->wait());
  });
}
