//===- LimitTest.cpp - Images made to cost time or memory -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each is a few megabytes at most, and would take gigabytes or hours unchecked.
// test/Faults/limits.test runs them under caps on both.
//
//===----------------------------------------------------------------------===//

#include "Spy.h"
#include "Wrappers.h"

#include <sys/mman.h>

namespace offload::test {
namespace {

using testing::HasSubstr;

std::string repeat(const std::string &Part, size_t Times) {
  std::string Whole;
  while (Times-- > 0)
    Whole += Part;
  return Whole;
}

std::string encode(uint32_t Opcode, const std::vector<uint32_t> &Operands) {
  std::string Bytes = bytesOf<uint32_t>((Operands.size() + 1) << 16 | Opcode);
  for (uint32_t Word : Operands)
    Bytes += bytesOf(Word);
  return Bytes;
}

class LimitTest : public SpyTest {
protected:
  enum Opcode : uint32_t {
    EntryPoint = 15,
    TypeVoid = 19,
    TypeBool = 20,
    TypeVector = 23,
    TypeStruct = 30,
    TypeFunction = 33,
    Function = 54,
    FunctionParameter = 55,
    FunctionEnd = 56,
    Label = 248,
    Return = 253,
  };
  /// Code uses no id from here on.
  static constexpr uint32_t Free = 1000;

  void SetUp() override {
    SpyTest::SetUp();
    start();
    Code.replace(12, 4, bytesOf<uint32_t>(1 << 21));
  }

  bool isValid(const std::string &Image) {
    bool Valid = false;
    EXPECT_OK(olIsValidBinary(Device, Image.data(), Image.size(), &Valid));
    return Valid;
  }

  /// \p File with its first section listed \p Times more.
  static std::string relist(std::string File, size_t Times) {
    auto &Header = *reinterpret_cast<Elf64_Ehdr *>(File.data());
    Header.e_shnum += Times;
    return File + repeat(File.substr(Header.e_shoff + 64, 64), Times);
  }

  /// What the driver itself says to \p Image.
  std::string askDriver(std::string_view Image, ze_module_format_t Format) {
    olx_native_device_t Native = getNativeDevice(Device);
    ze_module_desc_t Desc{ZE_STRUCTURE_TYPE_MODULE_DESC, nullptr, Format,
                          Image.size(),
                          reinterpret_cast<const uint8_t *>(Image.data())};
    ze_module_handle_t Module = nullptr;
    const char *Why = "";
    EXPECT_NE(REAL(zeModuleCreate)(ze_context_handle_t(Native.Context),
                                   ze_device_handle_t(Native.Device), &Desc,
                                   &Module, nullptr),
              ZE_RESULT_SUCCESS);
    REAL(zeDriverGetLastErrorDescription)(ze_driver_handle_t(Native.Driver),
                                          &Why);
    return Why;
  }

  std::string Code = readImage("StoreIds.spv");
};

TEST_F(LimitTest, AnOversizedImageIsRefusedUnread) {
  const size_t Size = (size_t(2) << 30) + 1;
  void *Page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ol_program_handle_t Program = nullptr;
  for (ol_device_handle_t On : {Device, Host})
    for (size_t Claimed : {Size, SIZE_MAX})
      EXPECT_FAILS(olCreateProgram(On, Page, Claimed, &Program), INVALID_BINARY,
                   "the limit is 2 GiB");
  EXPECT_THAT(
      askDriver({static_cast<char *>(Page), Size}, ZE_MODULE_FORMAT_IL_SPIRV),
      HasSubstr("the limit is 2 GiB"));
  munmap(Page, 1);
}

TEST_F(LimitTest, WrappersNestFourDeepAndHold1024Images) {
  std::string Image = Code;
  for (int Depth = 0; Depth < 4; ++Depth)
    Image = makeOffloadBinary(Image);
  EXPECT_OK(tryLoad(Image));
  EXPECT_FAILS(tryLoad(makeOffloadBinary(Image)), INVALID_BINARY, "4 times");
  EXPECT_OK(tryLoad(repeat(makeOffloadBinary(Code), 1024)));
  EXPECT_FAILS(tryLoad(repeat(makeOffloadBinary(Code), 1025)), INVALID_BINARY,
               "more than 1024 images");
  EXPECT_FAILS(tryLoad(makeElf(wrap(std::vector(1025, Wrapped{"1", {Code}})))),
               INVALID_BINARY, "more than 1024 images");
}

TEST_F(LimitTest, HeadersCannotPointAtTheSameBytesWithoutEnd) {
  const std::string Notes = repeat(bytesOf(Elf64_Nhdr{}), 100000);
  EXPECT_FAILS(tryLoad(relist(makeElf({{".note", Notes, SHT_NOTE}}), 60000)),
               INVALID_BINARY, "sections overlap");
  EXPECT_FAILS(
      tryLoad(relist(makeElf({{std::string(4 << 20, 'a'), ""}}), 60000)),
      INVALID_BINARY, "names are longer");
  EXPECT_THAT(
      askDriver(relist(makeElf({{".ze_portable.options", Notes}}), 60000),
                ZE_MODULE_FORMAT_NATIVE),
      HasSubstr("sections overlap"));

  // A million keys and values, each of which is the same 8 MiB.
  std::string Binary =
      makeOffloadBinary(Code, {{std::string(8 << 20, 'a'), ""}});
  const uint64_t Pairs[] = {Binary.size(), 1 << 20};
  Binary += repeat(repeat(Binary.substr(72, 8), 2), Pairs[1]);
  Binary.replace(8, 8, bytesOf<uint64_t>(Binary.size()));
  Binary.replace(40, 16, bytesOf(Pairs));
  EXPECT_OK(tryLoad(Binary));
}

TEST_F(LimitTest, AnArchivesMemberEndsWithTheFile) {
  EXPECT_FAILS(tryLoad(makeArchive(makeElf({}), 1 << 30)), INVALID_BINARY,
               "zeModuleCreate");
}

TEST_F(LimitTest, TypesNest255Deep) {
  auto Nest = [&](uint32_t Depth) {
    std::string Module = Code + encode(TypeStruct, {Free});
    for (uint32_t Id = Free + 1; Id < Free + Depth; ++Id)
      Module += encode(TypeStruct, {Id, Id - 1, Id - 1});
    return Module;
  };
  EXPECT_TRUE(isValid(Nest(255)));
  EXPECT_FAILS(tryLoad(Nest(256)), INVALID_BINARY, "the limit is 255");
  EXPECT_FAILS(tryLoad(Nest(50000)), INVALID_BINARY, "a type 50000 deep");

  std::string Vectors = Code + encode(TypeBool, {Free});
  for (uint32_t Id = Free + 1; Id < Free + 100000; ++Id)
    Vectors += encode(TypeVector, {Id, Id - 1, 1});
  EXPECT_FAILS(tryLoad(Vectors), COMPILE_FAILURE, "OpTypeVector");
}

TEST_F(LimitTest, KernelsCannotMultiplyOneListOfParameters) {
  constexpr uint32_t Bool = Free, Void = Free + 1, Type = Free + 2,
                     Body = Free + 3;
  std::vector<uint32_t> Signature = {Type, Void};
  Signature.resize(20002, Bool);
  std::string Module =
      Code + encode(TypeBool, {Bool}) + encode(TypeVoid, {Void}) +
      encode(TypeFunction, Signature) + encode(Function, {Void, Body, 0, Type});
  for (uint32_t I = 0; I < 20000; ++I)
    Module += encode(FunctionParameter, {Bool, Body + 2 + I});
  Module +=
      encode(Label, {Body + 1}) + encode(Return, {}) + encode(FunctionEnd, {});
  for (uint32_t Name = 0; Name < 50000; ++Name)
    Module +=
        encode(EntryPoint, {6, Body,
                            0x80808080 | Name % 128 | Name / 128 % 128 << 8 |
                                Name / 16384 << 16,
                            0});
  EXPECT_FAILS(tryLoad(Module), INVALID_BINARY, "more parameters than");
  EXPECT_THAT(askDriver(Module, ZE_MODULE_FORMAT_IL_SPIRV),
              HasSubstr("too often"));
}

} // namespace
} // namespace offload::test
