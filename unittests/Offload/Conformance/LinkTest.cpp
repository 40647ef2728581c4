//===- LinkTest.cpp - Options, links, binaries and native programs --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

#include <level_zero/ze_api.h>

namespace offload::test {
namespace {

using Longs = std::vector<int64_t>;
using Constants = std::vector<olx_constant_t>;
using KernelNames = std::vector<std::string>;

class LinkTest : public DeviceFixture {
protected:
  struct Input {
    std::string Image;
    Constants Own;
    const char *Options = nullptr;
  };

  ~LinkTest() override {
    for (ol_program_handle_t Made : Owned)
      EXPECT_OK(olDestroyProgram(Made));
  }

  olx_program_options_t makeOptions(const Constants &Shared, const char *Text) {
    Log = "no call";
    return {.StructSize = sizeof(olx_program_options_t),
            .BuildOptions = Text,
            .NumConstants = Shared.size(),
            .Constants = Shared.data(),
            .Log = [](const char *Said,
                      void *To) { *static_cast<std::string *>(To) = Said; },
            .LogData = &Log};
  }
  ol_result_t keep(ol_result_t Result) {
    if (!Result)
      Owned.push_back(Program);
    return Result;
  }
  ol_result_t create(const std::string &Image, const Constants &Shared = {},
                     const char *Text = nullptr) {
    olx_program_options_t Options = makeOptions(Shared, Text);
    return keep(olxCreateProgram(Device, Image.data(), Image.size(), &Options,
                                 &Program));
  }
  ol_result_t link(const std::vector<Input> &Parts,
                   const Constants &Shared = {}) {
    std::vector<olx_link_input_t> Inputs(Parts.size());
    for (size_t I = 0; const auto &[Image, Own, Text] : Parts)
      Inputs[I++] = {sizeof(Inputs[0]), Image.data(), Image.size(), Text,
                     Own.size(),        Own.data()};
    olx_program_options_t Options = makeOptions(Shared, nullptr);
    return keep(olxLinkProgram(Device, Inputs.size(), Inputs.data(), &Options,
                               &Program));
  }
  std::string getBinary() {
    const void *Data = "";
    size_t Size = 0;
    EXPECT_OK(olxGetProgramBinary(Program, &Data, &Size));
    return {static_cast<const char *>(Data), Size};
  }
  KernelNames listKernels() {
    KernelNames Names;
    EXPECT_OK(olxIterateKernelNames(
        Program,
        [](const char *Name, void *All) {
          static_cast<KernelNames *>(All)->emplace_back(Name);
          return static_cast<KernelNames *>(All)->size() < 2;
        },
        &Names));
    return Names;
  }
  Longs readConstants() {
    int64_t *Out = upload(Longs(5));
    EXPECT_OK(launch(getKernel("constants", Program), Out));
    return download(Out, 5);
  }
  int useLibrary() {
    int *Data = upload(Ints{2});
    EXPECT_OK(launch(getKernel("useLibrary", Program), Data));
    return read(Data);
  }

  const std::string Specialized = readImage("Constants.spv"),
                    Importer = readImage("Importer.spv"),
                    Library = readImage("Library.spv");
  ol_program_handle_t Program = nullptr;
  std::vector<ol_program_handle_t> Owned;
  std::string Log;
};
FIXTURE_SUITE(LinkTest, OLX_FEATURE_LINKING);

using HostLinkTest = LinkTest;
FIXTURE_SUITE(HostLinkTest, OLX_FEATURE_HOST_IMAGES);

constexpr int Seven = 7, Hundred = 100;

TEST_P(LinkTest, ConstantsOfEveryTypeAreSetAndStayInTheBinary) {
  const bool Flag = true;
  const int16_t Short = -5;
  const int64_t Long = 1LL << 40;
  const float Float = 2.5e3F;
  ASSERT_OK(create(Specialized));
  EXPECT_EQ(readConstants(), (Longs{0, 1, 2, 3, 4}));
  ASSERT_OK(create(Specialized, {{0, 1, &Flag},
                                 {1, 4, &Hundred},
                                 {1, 4, &Seven},
                                 {2, 2, &Short},
                                 {3, 8, &Long},
                                 {4, 4, &Float},
                                 {99, 4, &Seven}}));
  EXPECT_EQ(readConstants(), (Longs{1, 7, -5, Long, 2500}));
  std::string Binary = getBinary();
  ASSERT_OK(create(Binary));
  EXPECT_EQ(readConstants(), (Longs{1, 7, -5, Long, 2500}));
  ASSERT_OK(create(Binary, {{1, 4, &Hundred}}));
  EXPECT_EQ(readConstants(), (Longs{1, 100, -5, Long, 2500}));

  EXPECT_FAILS(create(Specialized, {{3, 4, &Seven}}), INVALID_SIZE,
               "constant 3 has 8 bytes, but 4 were given");
  EXPECT_FAILS(create(Specialized, {{1, 4, nullptr}}), INVALID_NULL_POINTER,
               "Constants[0].Value");
}

TEST_P(LinkTest, TheLogComesOnSuccessAndFromTheCache) {
  ASSERT_OK(create(Specialized));
  EXPECT_EQ(Log, "");
  ASSERT_OK(create(Specialized, {}, "-unheard-of"));
  std::string Built = Log;
  // Intel's compiler passes over an unknown option.
  if (isBundled(Device))
    EXPECT_NE(Built.find("-unheard-of"), std::string::npos) << Built;
  ASSERT_OK(create(Specialized, {}, "-unheard-of"));
  EXPECT_EQ(Log, Built);
}

TEST_P(LinkTest, TheDriversLogExplainsAFailure) {
  // Each driver has its own words for a name that is defined twice.
  EXPECT_FAILS(link({{Library}, {Library}}), COMPILE_FAILURE, "defined");
  EXPECT_NE(Log.find("defined"), std::string::npos) << Log;
  if (isBundled(Device)) {
    EXPECT_FAILS(create(Specialized, {}, "-ze-opt-level=9"), COMPILE_FAILURE);
    EXPECT_NE(Log.find("-ze-opt-level=9"), std::string::npos) << Log;
  }
}

TEST_P(LinkTest, TheLogTellsOfAFailureThatNoDriverSaw) {
  EXPECT_FAILS(create("no image"), INVALID_BINARY);
  EXPECT_NE(Log.find("is not SPIR-V"), std::string::npos) << Log;
}

TEST_P(LinkTest, EachInputHasItsOwnConstants) {
  std::string Shifter = readImage("ConstantLibrary.spv");
  ASSERT_OK(link({{Importer}, {Specialized}, {Shifter, {{1, 4, &Hundred}}}},
                 {{1, 4, &Seven}}));
  for (bool FromBinary : {false, true}) {
    if (FromBinary)
      ASSERT_OK(create(getBinary()));
    EXPECT_EQ(listKernels(), (KernelNames{"constants", "useLibrary"}));
    EXPECT_EQ(useLibrary(), 102);
    EXPECT_EQ(readConstants()[1], 7);
  }
}

TEST_P(LinkTest, ALinkedProgramHasAllVariablesAndRunsConstructors) {
  ASSERT_OK(create(Library));
  ASSERT_OK(link({{Importer, {}, "-library-compilation"},
                  {getBinary()},
                  {readImage("Lifecycle.spv")}}));
  EXPECT_EQ(read(static_cast<int *>(getGlobal("Constructed", Program))), 12);
  ASSERT_OK(olMemFill(nullptr, getGlobal("Offset", Program), 4, &Seven, 4));
  EXPECT_EQ(useLibrary(), 9);
  void *Function = nullptr;
  EXPECT_OK(olxGetFunctionPointer(Program, "doubled", &Function));
}

TEST_P(LinkTest, AnImportThatNoInputHasIsNamed) {
  EXPECT_FAILS(link({{Importer}, {Specialized}}), LINK_FAILURE, "'shifted'");
  EXPECT_NE(Log.find("shifted"), std::string::npos) << Log;
}

TEST_P(LinkTest, ABadInputIsNamed) {
  EXPECT_FAILS(link({{Importer}, {Library.substr(0, 301)}}), INVALID_BINARY,
               "Inputs[1]");
  EXPECT_FAILS(link({{readImage("HostImage.image")}}), INVALID_BINARY,
               "no SPIR-V");
  olx_link_input_t Bad{sizeof(Bad)};
  EXPECT_FAILS(olxLinkProgram(Device, 0, &Bad, nullptr, &Program),
               INVALID_SIZE);
  EXPECT_FAILS(olxLinkProgram(Device, 1, &Bad, nullptr, &Program),
               INVALID_NULL_POINTER, "Inputs[0].Data");
  Bad.StructSize = 0;
  EXPECT_FAILS(olxLinkProgram(Device, 1, &Bad, nullptr, &Program), INVALID_SIZE,
               "Inputs[0].StructSize");
}

TEST_P(LinkTest, ANativeModuleIsBorrowedOrTakenOver) {
  olx_native_device_t Native = getNativeDevice(Device);
  void *Create = nullptr, *Given = nullptr;
  ASSERT_OK(olxGetNativeFunction(Device, "zeModuleCreate", &Create));
  ze_module_desc_t Desc{
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .inputSize = Specialized.size(),
      .pInputModule = reinterpret_cast<const uint8_t *>(Specialized.data())};
  ze_module_handle_t Module = nullptr;
  ASSERT_EQ(reinterpret_cast<decltype(&zeModuleCreate)>(Create)(
                ze_context_handle_t(Native.Context),
                ze_device_handle_t(Native.Device), &Desc, &Module, nullptr),
            ZE_RESULT_SUCCESS);
  EXPECT_FAILS(olxImportProgram(Device, Module, olx_ownership_t(2), &Program),
               INVALID_ENUMERATION);
  // Strict mode reports a module that is destroyed twice, or never.
  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    ASSERT_OK(olxImportProgram(Device, Module, Ownership, &Program));
    EXPECT_EQ(readConstants(), (Longs{0, 1, 2, 3, 4}));
    ASSERT_OK(olxGetNativeProgram(Program, &Given));
    EXPECT_EQ(Given, Module);
    ASSERT_OK(olDestroyProgram(Program));
  }
  EXPECT_FAILS(olxGetNativeProgram(Program, &Given), INVALID_ARGUMENT);
}

TEST_P(LinkTest, AFunctionsAddressCanBeCalledByItsProgram) {
  ASSERT_OK(create(readImage("Caller.spv"), {}, "-library-compilation"));
  for (auto [Name, Result] : {std::pair("negated", -7), {"squared", 49}}) {
    void *Function = nullptr;
    ASSERT_OK(olxGetFunctionPointer(Program, Name, &Function));
    int *Data = upload(Ints{7});
    std::array<void *, 2> Arguments{Data, Function};
    ASSERT_OK(launch(getKernel("call", Program), Arguments));
    EXPECT_EQ(read(Data), Result);
  }
}

TEST_P(LinkTest, TheDeviceSaysThatItHasAllOfThis) {
  for (olx_feature_t Feature :
       {OLX_FEATURE_BUILD_OPTIONS, OLX_FEATURE_PROGRAM_BINARIES,
        OLX_FEATURE_SPECIALIZATION_CONSTANTS, OLX_FEATURE_FUNCTION_POINTERS})
    EXPECT_TRUE(has(Device, Feature)) << Feature;
}

TEST_P(HostLinkTest, TheHostListsKernelsAndRefusesTheRest) {
  for (olx_feature_t Feature :
       {OLX_FEATURE_LINKING, OLX_FEATURE_BUILD_OPTIONS,
        OLX_FEATURE_PROGRAM_BINARIES, OLX_FEATURE_SPECIALIZATION_CONSTANTS})
    EXPECT_FALSE(has(Device, Feature)) << Feature;
  std::string Image = readImage("HostImage.image");
  EXPECT_FAILS(create(Image, {}, "-g"), UNSUPPORTED, "build options");
  EXPECT_FAILS(create(Image, {{1, 4, &Seven}}), UNSUPPORTED, "constants");
  EXPECT_FAILS(link({{Image}}), UNSUPPORTED, "no linker");
  ASSERT_OK(create(Image));
  EXPECT_EQ(listKernels().at(0), "count");
  const void *Data = nullptr;
  void *Native = nullptr;
  size_t Size = 0;
  EXPECT_FAILS(olxGetProgramBinary(Program, &Data, &Size), UNSUPPORTED);
  EXPECT_FAILS(olxGetNativeProgram(Program, &Native), UNSUPPORTED);
  EXPECT_FAILS(olxImportProgram(Device, &Size, OLX_OWNERSHIP_BORROW, &Program),
               UNSUPPORTED);
}

} // namespace
} // namespace offload::test
