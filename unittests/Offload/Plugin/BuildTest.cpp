//===- BuildTest.cpp - The module cache, and Intel's controls -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <filesystem>
#include <fstream>

namespace offload::test {
namespace {

namespace fs = std::filesystem;

class BuildTest : public SpyTest {
protected:
  void SetUp() override {
    SpyTest::SetUp();
    std::string Pattern = testing::TempDir() + "offload-XXXXXX";
    Folder = mkdtemp(Pattern.data());
    SPY(zeModuleCreate) = [this](auto Context, auto Handle,
                                 const ze_module_desc_t *Desc, auto... Rest) {
      if (Desc->format == ZE_MODULE_FORMAT_IL_SPIRV) {
        ++Builds;
        BuildFlags = Desc->pBuildFlags;
        Built.assign(Desc->pInputModule, Desc->pInputModule + Desc->inputSize);
      } else if (RefuseNative) {
        return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
      }
      return REAL(zeModuleCreate)(Context, Handle, Desc, Rest...);
    };
  }
  void TearDown() override {
    SpyTest::TearDown();
    fs::remove_all(Folder);
  }

  void useCache() {
    set("LIBOFFLOAD_LEVEL_ZERO_CACHE", "");
    set("LIBOFFLOAD_LEVEL_ZERO_CACHE_DIR", Folder / "cache");
  }
  /// Starts anew, runs a kernel, and returns how many builds that took.
  int buildsToRun() {
    Builds = 0;
    start();
    int *Ids = upload(Ints{9, 9});
    EXPECT_OK(
        launch(getKernel("store_ids", load("StoreIds.spv")), Ids, items(2)));
    EXPECT_EQ(download(Ids, 2), (Ints{0, 1}));
    return Builds;
  }
  std::vector<fs::path> listEntries() {
    std::vector<fs::path> Entries;
    for (const auto &File : fs::directory_iterator(Folder / "cache/modules-v1"))
      if (File.file_size())
        Entries.push_back(File);
    return Entries;
  }
  ol_result_t create(const std::string &Image,
                     std::vector<olx_kernel_options_t> Kernels,
                     bool FastMath = false) {
    olx_program_options_t Options{sizeof(Options), FastMath, Kernels.size(),
                                  Kernels.data()};
    return olxCreateProgram(Device, Image.data(), Image.size(), &Options,
                            &Program);
  }
  uint32_t getSubGroupSize(const char *Name) {
    olx_kernel_info_t Info{sizeof(Info)};
    EXPECT_OK(olxGetKernelInfo(getKernel(Name, Program), &Info));
    return Info.SubGroupSize;
  }

  fs::path Folder;
  int Builds = 0;
  bool RefuseNative = false;
  std::string Built;
  ol_program_handle_t Program = nullptr;
};

constexpr size_t OptionsSize = sizeof(olx_kernel_options_t);

TEST_F(BuildTest, ASecondStartBuildsNothingUnlessTheCacheIsOff) {
  useCache();
  EXPECT_EQ((Ints{buildsToRun(), buildsToRun()}), (Ints{1, 0}));
  for (const fs::path &Path :
       {listEntries().at(0), listEntries().at(0).parent_path()})
    EXPECT_EQ(fs::status(Path).permissions() & ~fs::perms::owner_all,
              fs::perms::none);
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE", "Off");
  EXPECT_EQ(buildsToRun(), 1);
}

TEST_F(BuildTest, OptionsDeviceDriverAndConstantsAreInTheKey) {
  useCache();
  EXPECT_EQ(buildsToRun(), 1);
  set("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS", "-g");
  EXPECT_EQ(buildsToRun(), 1);
  set("LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", "16");
  EXPECT_EQ(buildsToRun(), 1);
  imitateGPU(0x56A0);
  EXPECT_EQ(buildsToRun(), 1);
  SPY(zeDriverGetProperties) = [](auto Driver, auto *Out) {
    ze_result_t Result = REAL(zeDriverGetProperties)(Driver, Out);
    ++Out->driverVersion;
    return Result;
  };
  EXPECT_EQ((Ints{buildsToRun(), buildsToRun()}), (Ints{1, 0}));

  for (int Annotated : {0, 1}) {
    if (Annotated)
      set("INTEL_ENABLE_OFFLOAD_ANNOTATIONS", "1");
    start();
    int *Out = upload(Ints{9});
    ASSERT_OK(launch(getKernel("annotated"), Out));
    EXPECT_EQ(read(Out), Annotated);
  }
}

TEST_F(BuildTest, ADamagedOrRefusedEntryIsBuiltAgain) {
  useCache();
  buildsToRun();
  fs::path Entry = listEntries().at(0);
  size_t Size = fs::file_size(Entry);
  for (size_t Kept : {size_t(0), size_t(10), size_t(32), Size - 1}) {
    fs::resize_file(Entry, Kept);
    EXPECT_EQ((Ints{buildsToRun(), buildsToRun()}), (Ints{1, 0})) << Kept;
  }
  std::fstream(Entry).seekp(Size / 2) << "damage";
  EXPECT_EQ(buildsToRun(), 1);
  RefuseNative = true;
  EXPECT_EQ(buildsToRun(), 1);
}

TEST_F(BuildTest, AnotherProcessWaitsForADriverThatCompilesElsewhere) {
  useCache();
  std::string Command = "env -u LIBOFFLOAD_LEVEL_ZERO_LOADER "
                        "LIBOFFLOAD_LEVEL_ZERO_DRIVER=bundled '" +
                        getImagePath("../programs/loadimage") + "' '" +
                        getImagePath("StoreIds.spv") + "' store_ids >/dev/null";
  std::future<int> Other;
  SPY(zeModuleCreate) = [&](auto... Args) {
    if (!Other.valid()) {
      Other = std::async(std::launch::async, std::system, Command.c_str());
      // A waiter gives up on a builder that is idle for one second.
      EXPECT_EQ(Other.wait_for(std::chrono::seconds(2)),
                std::future_status::timeout);
    }
    return REAL(zeModuleCreate)(Args...);
  };
  buildsToRun();
  EXPECT_EQ(Other.get(), 0);
  EXPECT_EQ(listEntries().size(), 1U);
}

TEST_F(BuildTest, TheCapDropsWhatWasUsedLongestAgo) {
  useCache();
  buildsToRun();
  fs::path First = listEntries().at(0);
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE_SIZE",
      std::to_string(fs::file_size(First) * 5 / 2) + "B");
  auto BuildsWith = [&](const char *Options) {
    set("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS", Options);
    for (const fs::path &Entry : listEntries())
      fs::last_write_time(Entry,
                          fs::last_write_time(Entry) - std::chrono::hours(1));
    return buildsToRun();
  };
  EXPECT_EQ((Ints{BuildsWith("-DA"), BuildsWith(""), BuildsWith("-DB"),
                  BuildsWith(""), BuildsWith("-DA")}),
            (Ints{1, 0, 1, 0, 1}));
  EXPECT_EQ(listEntries().size(), 2U);
}

TEST_F(BuildTest, AStoreThatIsTinyBesideTheCapDoesNotReadTheFolder) {
  useCache();
  buildsToRun();
  // This sparse file is over the cap, so any pruning would remove it.
  fs::path Huge = listEntries().at(0);
  constexpr uint64_t Cap = uint64_t(1) << 41;
  fs::rename(Huge, Huge.string() + "0");
  Huge += "0";
  fs::resize_file(Huge, Cap);
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE_SIZE", std::to_string(Cap) + "B");
  EXPECT_EQ(buildsToRun(), 1);
  EXPECT_EQ(listEntries().size(), 2U);
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE_SIZE", "64K");
  set("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS", "-DA");
  EXPECT_EQ(buildsToRun(), 1);
  EXPECT_FALSE(fs::exists(Huge));
}

TEST_F(BuildTest, AFolderThatIsNotPrivateOrNotAFolderIsNamedAndNotUsed) {
  useCache();
  buildsToRun();
  fs::permissions(listEntries().at(0).parent_path(), fs::perms::all);
  testing::internal::CaptureStderr();
  EXPECT_EQ(buildsToRun(), 1);
  set("LIBOFFLOAD_LEVEL_ZERO_CACHE_DIR", listEntries().at(0));
  EXPECT_EQ(buildsToRun(), 1);
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::ContainsRegex("not private to this user.*Not a directory"));
}

TEST_F(BuildTest, EachKernelGetsItsOwnSubGroupSize) {
  set("LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", " 16, store* = 32 ");
  start();
  std::string Image = readImage("Kernels.spv");
  ASSERT_OK(create(Image, {{OptionsSize, "add", 8, OLX_REGISTER_FILE_LARGE}}));
  EXPECT_EQ((std::vector{getSubGroupSize("add"), getSubGroupSize("storeAt"),
                         getSubGroupSize("count")}),
            (std::vector{8U, 32U, 16U}));
  AddArguments Arguments{upload(Ints{1}), 2};
  ASSERT_OK(launch(getKernel("add", Program), Arguments));
  EXPECT_EQ(read(Arguments.Data), 3);

  EXPECT_FAILS(create(Image, {{OptionsSize, "add", 4}}), UNSUPPORTED,
               "'add' cannot have sub-groups of 4; the device has 8, 16, 32");
  EXPECT_FAILS(create(Image, {{OptionsSize, "ad", 8}}), NOT_FOUND,
               "matches 'ad'");
  EXPECT_FAILS(create(Image, {{OptionsSize, "[", 8}}), INVALID_VALUE,
               "the pattern '['");
  EXPECT_FAILS(create(Image, {{0, "add", 8}}), INVALID_SIZE,
               "Kernels[0].StructSize");
}

// NOLINTBEGIN(bugprone-command-processor): the commands are constants.
TEST_F(BuildTest, IntelsCompilerFollowsTheControls) {
  if (std::system("command -v ocloc >/dev/null"))
    GTEST_SKIP() << "Intel's compiler ocloc is not installed";
  set("LIBOFFLOAD_LEVEL_ZERO_REGISTER_FILE", "Large");
  set("LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", "16");
  auto Compile = [&] {
    buildsToRun();
    std::ofstream(Folder / "k.spv") << Built;
    setenv("FOLDER", Folder.c_str(), /*replace=*/1);
    // The file's name depends on ocloc's version, but not its extension.
    EXPECT_EQ(std::system("cd \"$FOLDER\" && spirv-val k.spv && ocloc compile "
                          "-q -spirv_input -file k.spv -device pvc --format "
                          "zebin -out_dir out && mv out/*.bin k"),
              0);
    return std::string(
        std::istreambuf_iterator<char>(std::ifstream(Folder / "k").rdbuf()),
        {});
  };
  EXPECT_THAT(Compile(),
              testing::AllOf(testing::HasSubstr("grf_count:       256"),
                             testing::HasSubstr("simd_size:       16")));
  set("LIBOFFLOAD_LEVEL_ZERO_REGISTER_FILE", "store_ids=small");
  set("LIBOFFLOAD_LEVEL_ZERO_SUB_GROUP_SIZE", "32");
  EXPECT_THAT(Compile(),
              testing::AllOf(testing::HasSubstr("grf_count:       128"),
                             testing::HasSubstr("simd_size:       32")));
}

// NOLINTEND(bugprone-command-processor)

TEST_F(BuildTest, FastMathReachesTheDriverUnlessTheSettingForbidsIt) {
  std::string Plain = readImage("StoreIds.spv"), Marked = Plain;
  // OpModuleProcessed, before the first OpDecorate.
  size_t At = 20;
  while (Marked[At] != 71 || Marked[At + 1] != 0)
    At += size_t(4) * Marked[At + 2];
  Marked.insert(At, std::string("\x4a\1\7\0-cl-fast-relaxed-math\0\0\0", 28));
  auto IsFast = [&](const std::string &Image, bool Asked) {
    EXPECT_OK(create(Image, {}, Asked));
    return int(BuildFlags.ends_with(" -cl-fast-relaxed-math"));
  };
  for (const auto &[Setting, Wanted] : {std::pair("Auto", Ints{0, 1, 1}),
                                        {"on", {1, 1, 1}},
                                        {"off", {0, 0, 0}}}) {
    set("LIBOFFLOAD_LEVEL_ZERO_FAST_MATH", Setting);
    start();
    EXPECT_EQ((Ints{IsFast(Plain, false), IsFast(Plain, true),
                    IsFast(Marked, false)}),
              Wanted);
  }
}

TEST_F(BuildTest, InputsAreLinkedDynamicallyWithoutTheProgramExtension) {
  const std::string Images[] = {readImage("Importer.spv"),
                                readImage("Library.spv")};
  std::vector<olx_link_input_t> Inputs;
  for (const std::string &Image : Images)
    Inputs.push_back({sizeof(olx_link_input_t), Image.data(), Image.size()});
  auto BuildsToLink = [&] {
    Builds = 0;
    start();
    EXPECT_OK(olxLinkProgram(Device, 2, Inputs.data(), nullptr, &Program));
    int *Data = upload(Ints{2});
    EXPECT_OK(launch(getKernel("useLibrary", Program), Data));
    EXPECT_EQ(read(Data), 42);
    return Builds;
  };
  useCache();
  EXPECT_EQ((Ints{BuildsToLink(), BuildsToLink()}), (Ints{1, 0}));
  imitateDriver(3);
  EXPECT_EQ(BuildsToLink(), 2);
  void *Module = nullptr;
  EXPECT_FAILS(olxGetNativeProgram(Program, &Module), UNSUPPORTED, "2 modules");
}

TEST_F(BuildTest, SpillsShowInKernelInfo) {
  SPY(zeKernelGetProperties) = [](auto Kernel, auto *Out) {
    ze_result_t Result = REAL(zeKernelGetProperties)(Kernel, Out);
    Out->spillMemSize = 448;
    return Result;
  };
  start();
  olx_kernel_info_t Info{sizeof(Info)};
  ASSERT_OK(olxGetKernelInfo(getKernel("add"), &Info));
  EXPECT_EQ(Info.SpillMemory, 448U);
}

} // namespace
} // namespace offload::test
