//===- ImageFormTest.cpp - Every form that an image has -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Spy.h"
#include "Wrappers.h"

#include <algorithm>

namespace offload::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class ImageFormTest : public SpyTest {
protected:
  void SetUp() override {
    SpyTest::SetUp();
    watchBuilds();
    start();
  }

  void expectRuns(const std::string &Image) {
    bool Valid = false;
    EXPECT_OK(olIsValidBinary(Device, Image.data(), Image.size(), &Valid));
    EXPECT_TRUE(Valid);
    int *Out = upload(Ints(3));
    ASSERT_OK(launch(getKernel("store_ids", loadBytes(Image)), Out, items(3)));
    EXPECT_EQ(download(Out, 3), (Ints{0, 1, 2}));
  }

  std::string compile(const std::string &SPIRV, const char *Flags = "") {
    olx_native_device_t Native = getNativeDevice(Device);
    ze_module_desc_t Desc{ZE_STRUCTURE_TYPE_MODULE_DESC,
                          nullptr,
                          ZE_MODULE_FORMAT_IL_SPIRV,
                          SPIRV.size(),
                          reinterpret_cast<const uint8_t *>(SPIRV.data()),
                          Flags};
    ze_module_handle_t Module = nullptr;
    size_t Size = 0;
    EXPECT_EQ(REAL(zeModuleCreate)(ze_context_handle_t(Native.Context),
                                   ze_device_handle_t(Native.Device), &Desc,
                                   &Module, nullptr),
              ZE_RESULT_SUCCESS);
    REAL(zeModuleGetNativeBinary)(Module, &Size, nullptr);
    std::string Binary(Size, '\0');
    REAL(zeModuleGetNativeBinary)(Module, &Size,
                                  reinterpret_cast<uint8_t *>(Binary.data()));
    REAL(zeModuleDestroy)(Module);
    return Binary;
  }

  const std::string Code = readImage("StoreIds.spv");
};

TEST_F(ImageFormTest, BareSPIRVAtAnyAddress) {
  expectRuns(Code);
  std::string Shifted = " " + Code;
  ol_program_handle_t Program = nullptr;
  EXPECT_OK(olCreateProgram(Device, Shifted.data() + 1, Code.size(), &Program));
}

TEST_F(ImageFormTest, ElfWrapper64WithItsOptions) {
  expectRuns(makeElf(wrap({{"1", {Code}, "-cl-mad-enable", "-g"}})));
  EXPECT_THAT(BuildFlags,
              HasSubstr("-cl-take-global-address -cl-mad-enable -g"));
}

TEST_F(ImageFormTest, ElfWrapper32) {
  expectRuns(makeElf<Elf32_Ehdr, Elf32_Shdr>(wrap({{"1", {Code}}})));
}

TEST_F(ImageFormTest, ElfWrapperFallsBackFromAnImageThatDoesNotBuild) {
  expectRuns(makeElf(wrap({{"0", {makeElf({})}}, {"1", {Code}}})));
}

TEST_F(ImageFormTest, ElfWrapperWithANativeImageInParts) {
  ol_program_handle_t Program = loadBytes(makeElf(
      wrap({{"0",
             {compile(readImage("Importer.spv")),
              compile(readImage("Library.spv"), "-library-compilation")}}})));
  int *Data = upload(Ints{2});
  ASSERT_OK(launch(getKernel("useLibrary", Program), Data));
  EXPECT_EQ(read(Data), 42);
}

TEST_F(ImageFormTest, ASectionOfNotesNeedNotHoldAny) {
  std::vector<Section> Sections = wrap({{"1", {Code}}});
  // As Intel's compiler writes it.
  Sections.insert(Sections.begin(), {".note.intelgt.metrics", "abc", SHT_NOTE});
  expectRuns(makeElf(Sections));
}

TEST_F(ImageFormTest, ADriverWithoutItsCompilerNamesThePackages) {
  SPY(zeModuleCreate) = [](auto...) {
    return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
  };
  start();
  EXPECT_FAILS(tryLoad(Code), BACKEND_FAILURE, "libigc2 and libigdfcl2");
}

TEST_F(ImageFormTest, ALinkedBinaryGetsTheSPIRVThatItsDriverLeavesOut) {
  // The driver gives out a bare ELF file, and knows it again.
  std::string Bare = makeElf({}), Real;
  SPY(zeModuleGetNativeBinary) = [&](auto Module, size_t *Size, uint8_t *To) {
    REAL(zeModuleGetNativeBinary)(Module, Size, nullptr);
    Real.resize(*Size);
    REAL(zeModuleGetNativeBinary)(Module, Size,
                                  reinterpret_cast<uint8_t *>(Real.data()));
    *Size = Bare.size();
    if (To)
      std::ranges::copy(Bare, To);
    return ZE_RESULT_SUCCESS;
  };
  SPY(zeModuleCreate) = [&](auto Context, auto On, auto *Desc, auto... Rest) {
    ze_module_desc_t Known = *Desc;
    if (Known.format != ZE_MODULE_FORMAT_NATIVE)
      return REAL(zeModuleCreate)(Context, On, Desc, Rest...);
    Known.inputSize = Real.size();
    Known.pInputModule = reinterpret_cast<uint8_t *>(Real.data());
    return REAL(zeModuleCreate)(Context, On, &Known, Rest...);
  };
  start();

  std::string Importer = readImage("Importer.spv");
  std::string Library = readImage("Library.spv");
  olx_link_input_t Inputs[] = {
      {sizeof(olx_link_input_t), Importer.data(), Importer.size()},
      {sizeof(olx_link_input_t), Library.data(), Library.size()}};
  ol_program_handle_t Linked = nullptr;
  ASSERT_OK(olxLinkProgram(Device, 2, Inputs, nullptr, &Linked));
  const void *Bytes = nullptr;
  size_t Size = 0;
  ASSERT_OK(olxGetProgramBinary(Linked, &Bytes, &Size));
  std::string Binary(static_cast<const char *>(Bytes), Size);
  EXPECT_TRUE(Binary.starts_with(Bare));
  int *Data = upload(Ints{2});
  ASSERT_OK(launch(getKernel("useLibrary", loadBytes(Binary)), Data));
  EXPECT_EQ(read(Data), 42);
  EXPECT_OK(olDestroyProgram(Linked));
}

TEST_F(ImageFormTest, ABadElfWrapperIsExplained) {
  EXPECT_FAILS(tryLoad(makeElf(wrap({{"1", {Code}}}, "2.0"))), INVALID_BINARY,
               "version '2.0'");
  EXPECT_FAILS(tryLoad(makeElf(wrap({{"7", {Code}}}))), INVALID_BINARY,
               "format '7'");
  EXPECT_FAILS(tryLoad(makeElf(wrap({{"1", {Code, Code}}}))), INVALID_BINARY,
               "2 sections");
  EXPECT_FAILS(tryLoad(makeElf(wrap({{"1", {}}}))), INVALID_BINARY, "holds 0");
  EXPECT_FAILS(tryLoad(makeElf(wrap({{"1", {""}}}))), INVALID_BINARY,
               "0 bytes");
}

TEST_F(ImageFormTest, OffloadBinaryWithItsOptions) {
  expectRuns(makeOffloadBinary(Code, {{"triple", "spirv64-intel"},
                                      {"compile-opts", "-cl-mad-enable"},
                                      {"link-opts", "-g"}}));
  EXPECT_THAT(BuildFlags, HasSubstr("-cl-mad-enable -g"));
}

TEST_F(ImageFormTest, OffloadBinaryNestedNativeOrBesideOthers) {
  expectRuns(makeOffloadBinary(makeOffloadBinary(Code)));
  expectRuns(makeOffloadBinary(makeElf(wrap({{"1", {Code}}}))));
  expectRuns(makeOffloadBinary(compile(Code)));
  expectRuns(makeOffloadBinary(makeElf({}, EM_CUDA)) + makeOffloadBinary("?") +
             makeOffloadBinary(Code));
}

TEST_F(ImageFormTest, DamageToAWrapperIsNeverFollowed) {
  for (const std::string &Image :
       {makeOffloadBinary(Code, {{"link-opts", "-g"}}),
        makeElf(wrap({{"1", {Code}}}))}) {
    int Refused = 0;
    for (size_t At = 0; At < Image.size(); ++At) {
      std::string Damaged = Image;
      Damaged[At] = '\xFF';
      bool Valid = true;
      ASSERT_OK(
          olIsValidBinary(Device, Damaged.data(), Damaged.size(), &Valid));
      Refused += !Valid;
    }
    EXPECT_GT(Refused, 100);
  }
}

TEST_F(ImageFormTest, NativeImageTakesItsLayoutFromItsSPIRV) {
  expectRuns(compile(Code));
}

TEST_F(ImageFormTest, NativeImageWithoutSPIRVRefusesOnlyPackedLaunches) {
  SPY(zeModuleCreate) = [&](auto Context, auto Handle,
                            const ze_module_desc_t *Given, auto... Rest) {
    ze_module_desc_t Desc = *Given;
    EXPECT_EQ(Desc.format, ZE_MODULE_FORMAT_NATIVE);
    Desc.format = ZE_MODULE_FORMAT_IL_SPIRV;
    Desc.pInputModule = reinterpret_cast<const uint8_t *>(Code.data());
    Desc.inputSize = Code.size();
    return REAL(zeModuleCreate)(Context, Handle, &Desc, Rest...);
  };
  start();
  ol_symbol_handle_t Kernel = getKernel("store_ids", loadBytes(makeElf({})));
  int *Out = upload(Ints(2));
  EXPECT_FAILS(launch(Kernel, Out), UNSUPPORTED,
               "'store_ids' cannot take packed arguments");
  const void *Value = &Out;
  const size_t Size = 8;
  ol_kernel_launch_size_args_t Shape = items(2);
  ASSERT_OK(olxLaunchKernel(Queue, Device, Kernel, 1, &Value, &Size, &Shape,
                            nullptr));
  EXPECT_EQ(download(Out, 2), (Ints{0, 1}));
}

TEST_F(ImageFormTest, OtherVendorsImagesAreRefusedByName) {
  EXPECT_FAILS(tryLoad(makeElf({}, EM_CUDA)), INVALID_BINARY, "is CUDA code");
  EXPECT_FAILS(tryLoad(".version 8.0\n.target sm_90\n"), INVALID_BINARY,
               "is CUDA code");
  EXPECT_FAILS(tryLoad(makeElf({}, EM_AMDGPU)), INVALID_BINARY,
               "is AMDGPU code");
  EXPECT_FAILS(tryLoad("BC\xC0\xDE...."), INVALID_BINARY, "LLVM bitcode");
  Device = Host;
  EXPECT_FAILS(tryLoad(makeElf({}, EM_S390)), INVALID_BINARY, "is for s390");
}

TEST_F(ImageFormTest, AnExtensionNewerThanOurParserIsLeftToTheDriver) {
  const std::string Unknown = bytesOf<uint32_t>(1 << 16 | 0xFFF0);
  const std::string Extension = bytesOf<uint32_t>(3 << 16 | 10) + "SPV_new\0"s;
  EXPECT_FAILS(tryLoad(Code + Unknown), INVALID_BINARY, "malformed");
  EXPECT_FAILS(
      tryLoad(Code.substr(0, 20) + Extension + Code.substr(20) + Unknown),
      COMPILE_FAILURE, "the log says");
}

} // namespace
} // namespace offload::test
