//===- SplitTest.cpp - Modules that are built piece by piece --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"

#include <filesystem>
#include <mutex>

namespace offload::test {
namespace {

constexpr int NumSteps = 16;

class SplitTest : public SpyTest {
protected:
  void SetUp() override {
    SpyTest::SetUp();
    std::string Pattern = testing::TempDir() + "offload-XXXXXX";
    Folder = mkdtemp(Pattern.data());
    set("LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE", "1K");
    set("LIBOFFLOAD_LEVEL_ZERO_CACHE", "on");
    set("LIBOFFLOAD_LEVEL_ZERO_CACHE_DIR", Folder);
    SPY(zeModuleCreate) = [this](auto Context, auto Handle,
                                 const ze_module_desc_t *Desc, auto... Rest) {
      if (Desc->format == ZE_MODULE_FORMAT_IL_SPIRV) {
        std::scoped_lock Lock(Mutex);
        if (Built
                .emplace_back(Desc->pInputModule,
                              Desc->pInputModule + Desc->inputSize)
                .find(Refused) != std::string::npos)
          return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
      }
      return REAL(zeModuleCreate)(Context, Handle, Desc, Rest...);
    };
  }
  void TearDown() override {
    SpyTest::TearDown();
    std::filesystem::remove_all(Folder);
  }

  void restart() {
    Built.clear();
    start();
    Program = load("Pieces.spv");
  }
  /// Returns what a kernel leaves in two ints, of which the first was \p Input.
  Ints run(const std::string &Name, int Input = 0) {
    int *Out = upload(Ints{Input, 0});
    EXPECT_OK(launch(getKernel(Name.c_str(), Program), Out));
    return download(Out, 2);
  }
  Ints step(int Number) { return run("step" + std::to_string(Number)); }
  int countBuildsWith(const std::string &Text) {
    return std::ranges::count_if(Built, [&](const std::string &Code) {
      return Code.find(Text) != std::string::npos;
    });
  }

  std::string Folder;
  /// The driver refuses SPIR-V that has this text.
  std::string Refused = "no module has this";
  std::mutex Mutex;
  std::vector<std::string> Built;
  ol_program_handle_t Program = nullptr;
};

TEST_F(SplitTest, OnlyAKernelThatRunsIsBuilt) {
  restart();
  getKernel("step7", Program);
  EXPECT_EQ(countBuildsWith("step"), 0);
  EXPECT_EQ(run("square", 3)[0], 9);
  EXPECT_EQ(countBuildsWith("square"), 1);
  EXPECT_EQ(countBuildsWith("step"), 0);
  // A constant that is only read is copied, so that the compiler sees it.
  EXPECT_EQ(countBuildsWith("__offload_address_"), 0);
}

TEST_F(SplitTest, KernelsAndHostShareEachVariable) {
  restart();
  EXPECT_EQ(step(15), (Ints{115, 21}));
  auto *Exported = static_cast<int *>(getGlobal("Exported", Program));
  EXPECT_EQ(read(Exported), 115);
  int Value = 1000;
  ASSERT_OK(olMemcpy(nullptr, Exported, Device, &Value, Host, sizeof(Value)));
  EXPECT_EQ(step(2), (Ints{1002, 22}));
  EXPECT_EQ(countBuildsWith("step"), 2);
}

TEST_F(SplitTest, AConstantHasOneAddress) {
  // The first kernel of a run is built alone, and the plan keeps it so.
  restart();
  run("tell");
  restart();
  run("seek", 3);
  EXPECT_EQ(run("tell")[0], 3);
  EXPECT_EQ(countBuildsWith("tell"), 0);
}

TEST_F(SplitTest, AllKernelsTakeFewBuildsAndThenNoneInAnyOrder) {
  restart();
  for (int Number = 0; Number < NumSteps; ++Number)
    EXPECT_EQ(step(Number)[1], 21 + Number);
  EXPECT_LE(countBuildsWith("step"), 6);
  EXPECT_EQ(countBuildsWith("step9"), 1);
  restart();
  for (int Done = 0; Done < NumSteps; ++Done)
    EXPECT_EQ(step(NumSteps - 1 - Done)[1], 21 + Done);
  EXPECT_EQ(Built.size(), 0U);
}

TEST_F(SplitTest, ScatteredUsesBuildNoOtherKernels) {
  restart();
  for (int Number = 0; Number < NumSteps; Number += 3)
    step(Number);
  for (const char *Unused : {"step2", "step4", "step8", "step13"})
    EXPECT_EQ(countBuildsWith(Unused), 0) << Unused;
}

TEST_F(SplitTest, AKernelThatCannotBeBuiltFailsAlone) {
  Refused = "step2";
  restart();
  EXPECT_EQ(step(0)[0], 100);
  EXPECT_EQ(step(1)[0], 101);
  EXPECT_FAILS(launch(getKernel("step2", Program), upload(Ints{0, 0})),
               COMPILE_FAILURE, "building the kernel 'step2'");
  EXPECT_EQ(step(3)[0], 104);
}

TEST_F(SplitTest, TheBinaryIsWhole) {
  restart();
  step(1);
  const void *Data = nullptr;
  size_t Size = 0;
  ASSERT_OK(olxGetProgramBinary(Program, &Data, &Size));
  Built.clear();
  Program = loadBytes({static_cast<const char *>(Data), Size});
  EXPECT_EQ(step(9), (Ints{109, 21}));
  EXPECT_EQ(read(static_cast<int *>(getGlobal("Exported", Program))), 109);
  EXPECT_EQ(Built.size(), 0U);
}

TEST_F(SplitTest, TheNativeModuleHasAllKernels) {
  restart();
  step(1);
  void *Native = nullptr;
  ASSERT_OK(olxGetNativeProgram(Program, &Native));
  uint32_t Count = 0;
  REAL(zeModuleGetKernelNames)(ze_module_handle_t(Native), &Count, nullptr);
  EXPECT_EQ(Count, NumSteps + 3U);
  EXPECT_EQ(step(9), (Ints{110, 22}));
}

TEST_F(SplitTest, OnlyALibraryWithoutStateGoesIntoEachPiece) {
  set("LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE", "1B");
  for (auto [Name, Shift, Builds] :
       {std::tuple("PiecesLibrary.spv", 7, 2), {"Library.spv", 40, 1}}) {
    Built.clear();
    start();
    std::string Kernels = readImage("PiecesImporter.spv"),
                Library = readImage(Name);
    const olx_link_input_t Inputs[] = {
        {sizeof(olx_link_input_t), Kernels.data(), Kernels.size()},
        {sizeof(olx_link_input_t), Library.data(), Library.size()}};
    ASSERT_OK(olxLinkProgram(Device, 2, Inputs, nullptr, &Program));
    EXPECT_EQ(run("addOne")[0], 1 + Shift);
    EXPECT_EQ(run("addTwo")[0], 3 + 2 * Shift);
    EXPECT_EQ(countBuildsWith("add"), Builds);
    EXPECT_OK(olDestroyProgram(Program));
  }
}

TEST_F(SplitTest, AWholeModuleInTheCacheIsUsed) {
  set("LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE", "0");
  restart();
  EXPECT_EQ(countBuildsWith("step"), 1);
  set("LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE", "1K");
  restart();
  EXPECT_EQ(step(4), (Ints{104, 21}));
  EXPECT_EQ(Built.size(), 0U);
}

} // namespace
} // namespace offload::test
