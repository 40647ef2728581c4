//===- ModuleTest.cpp - Modules and kernels -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Helpers.h"

#include "llvm/Support/xxhash.h"

#include <elf.h>

using namespace testing;
using namespace zep::test;

namespace {

const Build Library{.Options = "-library-compilation -ze-take-global-address"};
const Build Native{.Options = "", .Format = ZE_MODULE_FORMAT_NATIVE};

std::vector<uint8_t> nativeBinary(ze_module_handle_t Code) {
  size_t Size = 0;
  EXPECT_ZE(zeModuleGetNativeBinary(Code, &Size, nullptr));
  std::vector<uint8_t> File(Size);
  EXPECT_ZE(zeModuleGetNativeBinary(Code, &Size, File.data()));
  return File;
}

std::span<uint8_t> sectionOf(std::vector<uint8_t> &File, int Index) {
  auto *Header = reinterpret_cast<Elf64_Ehdr *>(File.data());
  auto &Section = reinterpret_cast<Elf64_Shdr *>(&File[Header->e_shoff])[Index];
  return {&File[Section.sh_offset], Section.sh_size};
}

uint64_t hashOf(std::span<const uint8_t> Bytes) {
  return llvm::xxh3_64bits({Bytes.data(), Bytes.size()});
}

int readInt(const void *Address) {
  int Value = 0;
  session().copy(&Value, Address, sizeof(Value));
  return Value;
}

std::vector<int64_t> constantsOf(const Module &Code) {
  Buffer<int64_t> Out(3);
  Kernel(Code, "constants").launch({}, Out);
  return Out.read();
}

int takeTicket(const Module &Code) {
  Buffer<int> Out(1);
  Kernel(Code, "take_ticket").launch({}, Out);
  return Out.read()[0];
}

ze_result_t tryKernel(const Module &Code, const char *Name) {
  ze_kernel_desc_t Desc{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, Name};
  ze_kernel_handle_t Handle = nullptr;
  ze_result_t Result = zeKernelCreate(Code.get(), &Desc, &Handle);
  return Result ? Result : zeKernelDestroy(Handle);
}

} // namespace

TEST(ModuleTest, NamesItsKernels) {
  uint32_t Count = 0;
  ASSERT_ZE(zeModuleGetKernelNames(basicModule().get(), &Count, nullptr));
  std::vector<const char *> Names(Count);
  ASSERT_ZE(zeModuleGetKernelNames(basicModule().get(), &Count, Names.data()));
  EXPECT_THAT(Names, AllOf(SizeIs(7), Contains(StrEq("two_locals"))));
  EXPECT_EQ(tryKernel(basicModule(), "absent"),
            ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
}

TEST(ModuleTest, BrokenImageGivesALog) {
  std::vector<uint8_t> Image = readFile("driver/basic.spv");
  Image[0] ^= 1;
  Module Code(Image, {.MayFail = true});
  EXPECT_EQ(Code.Result, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  EXPECT_EQ(Code.get(), nullptr);
  EXPECT_THAT(Code.Log, HasSubstr("SPIR-V"));
}

TEST(ModuleTest, EachModuleHasItsOwnVariables) {
  Module Code("driver/basic.spv");
  size_t Size = 0;
  void *Counter = nullptr;
  ASSERT_ZE(zeModuleGetGlobalPointer(Code.get(), "counter", &Size, &Counter));
  EXPECT_EQ(Size, 4U);
  EXPECT_EQ(readInt(Counter), 5);
  int Start = 70;
  session().copy(Counter, &Start, sizeof(Start));
  Kernel(Code, "count").launch({});
  EXPECT_EQ(readInt(Counter), 71);
  EXPECT_EQ(readInt(basicModule().global("counter")), 5);
  EXPECT_EQ(zeModuleGetGlobalPointer(Code.get(), "absent", &Size, &Counter),
            ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
}

TEST(ModuleTest, NativeBinaryKeepsOptionsAndConstants) {
  EXPECT_THAT(constantsOf(basicModule()), ElementsAre(10, 20, 0));
  Module First("driver/basic.spv",
               {.Constants = {{1, uint64_t(-3)}, {2, 1ULL << 40}, {3, 1}}});
  EXPECT_THAT(constantsOf(First), ElementsAre(-3, 1LL << 40, 1));
  Module Second(nativeBinary(First.get()), Native);
  EXPECT_THAT(constantsOf(Second), ElementsAre(-3, 1LL << 40, 1));
  EXPECT_EQ(readInt(Second.global("counter")), 5);
}

TEST(ModuleTest, NativeBinaryHoldsTheSPIRVAsIntelsDoes) {
  std::vector<uint8_t> File = nativeBinary(basicModule().get());
  auto *Header = reinterpret_cast<Elf64_Ehdr *>(File.data());
  auto *Sections = reinterpret_cast<Elf64_Shdr *>(&File[Header->e_shoff]);
  auto *Names =
      reinterpret_cast<char *>(&File[Sections[Header->e_shstrndx].sh_offset]);
  EXPECT_STREQ(Names + Sections[1].sh_name, ".spv");
  EXPECT_EQ(Sections[1].sh_type, 0xff000009);
  uint8_t *SPIRV = &File[Sections[1].sh_offset];
  EXPECT_EQ(std::vector(SPIRV, SPIRV + Sections[1].sh_size),
            readFile("driver/basic.spv"));

  // Without our own section it is like another compiler's.
  Names[Sections[2].sh_name] = '_';
  Module Foreign(File, {.Format = ZE_MODULE_FORMAT_NATIVE, .MayFail = true});
  EXPECT_EQ(Foreign.Result, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
  EXPECT_THAT(Foreign.Log, HasSubstr("another driver or compiler made it"));
}

TEST(ModuleTest, NativeBinaryCarriesCodeThatIsUsedOnlyWhereItSuits) {
  // Only a translation of the SPIR-V warns of this option.
  Module First("driver/basic.spv", {.Options = "-unheard-of"});
  std::vector<uint8_t> File = nativeBinary(First.get());
  Module Loaded(File, Native);
  EXPECT_THAT(Loaded.Log, Not(HasSubstr("-unheard-of")));
  EXPECT_THAT(constantsOf(Loaded), ElementsAre(10, 20, 0));

  std::span<uint8_t> Check = sectionOf(File, 4);
  auto ExpectGeneratedAgain = [&] {
    uint64_t Hash = 0;
    for (int Section : {1, 2, 3}) {
      uint64_t Both[] = {Hash, hashOf(sectionOf(File, Section))};
      Hash = hashOf({reinterpret_cast<uint8_t *>(Both), sizeof(Both)});
    }
    std::memcpy(&Check[8], &Hash, sizeof(Hash));
    Module Again(File, Native);
    EXPECT_THAT(Again.Log, HasSubstr("-unheard-of"));
    EXPECT_THAT(constantsOf(Again), ElementsAre(10, 20, 0));
  };
  ++Check[0]; // A later version of the format.
  ExpectGeneratedAgain();
  --Check[0];
  ++sectionOf(File, 3)[0]; // Another device, or another build of the driver.
  ExpectGeneratedAgain();
}

TEST(ModuleTest, DamagedNativeBinaryIsRefused) {
  std::vector<uint8_t> File = nativeBinary(basicModule().get());
  for (int Section : {1, 2, 3, 4}) {
    std::span<uint8_t> Bytes = sectionOf(File, Section);
    for (size_t At : {Bytes.size() / 2, Bytes.size() - 1}) {
      Bytes[At] ^= 1;
      Module Code(File, {.Format = ZE_MODULE_FORMAT_NATIVE, .MayFail = true});
      EXPECT_EQ(Code.Result, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
      EXPECT_THAT(Code.Log, HasSubstr("it is damaged"));
      Bytes[At] ^= 1;
    }
  }
}

TEST(ModuleTest, TruncatedNativeBinaryIsRefused) {
  std::vector<uint8_t> File = nativeBinary(basicModule().get());
  for (size_t Size : {size_t(3), size_t(40), File.size() / 2, File.size() - 1})
    EXPECT_EQ(Module(std::span(File).first(Size),
                     {.Format = ZE_MODULE_FORMAT_NATIVE, .MayFail = true})
                  .Result,
              ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
}

TEST(ModuleTest, ImportersShareTheExportersVariables) {
  Module Exporter("driver/exporter.spv", Library);
  Module First("driver/importer.spv"), Second("driver/importer.spv");
  ze_module_properties_t Properties{ZE_STRUCTURE_TYPE_MODULE_PROPERTIES};
  ASSERT_ZE(zeModuleGetProperties(First.get(), &Properties));
  EXPECT_EQ(Properties.flags, ZE_MODULE_PROPERTY_FLAG_IMPORTS);
  EXPECT_EQ(tryKernel(First, "take_ticket"),
            ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
  std::string Log;
  EXPECT_EQ(link(First, Second, &Log), ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
  EXPECT_THAT(Log, HasSubstr("next_ticket"));

  ASSERT_ZE(link(First, Exporter));
  EXPECT_EQ(takeTicket(First), 42);
  ASSERT_ZE(link(Exporter, Second));
  EXPECT_EQ(takeTicket(Second), 44);
  EXPECT_EQ(readInt(Exporter.global("ticket")), 44);
}

TEST(ModuleTest, ProgramExtensionLinksItsInputs) {
  std::vector<uint8_t> Importer = readFile("driver/importer.spv"),
                       Exporter = readFile("driver/exporter.spv");
  size_t Sizes[] = {Importer.size(), Exporter.size()};
  const uint8_t *Images[] = {Importer.data(), Exporter.data()};
  ze_module_program_exp_desc_t Program{
      ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, nullptr, 2, Sizes, Images};
  // The driver ignores the image here, but a validation layer demands one.
  ze_module_desc_t Desc{ZE_STRUCTURE_TYPE_MODULE_DESC, &Program,
                        ZE_MODULE_FORMAT_IL_SPIRV, Sizes[0], Images[0]};
  ze_module_handle_t Handle = nullptr;
  ASSERT_ZE(zeModuleCreate(session().Context, session().Device, &Desc, &Handle,
                           nullptr));
  EXPECT_EQ(takeTicket(Module(nativeBinary(Handle), Native)), 42);
  EXPECT_ZE(zeModuleDestroy(Handle));
}

TEST(ModuleTest, ExportedFunctionHasAnAddress) {
  Module Exporter("driver/exporter.spv", Library);
  void *Address = nullptr;
  ASSERT_ZE(
      zeModuleGetFunctionPointer(Exporter.get(), "next_ticket", &Address));
  EXPECT_NE(Address, nullptr);
  EXPECT_EQ(zeModuleGetFunctionPointer(Exporter.get(), "absent", &Address),
            ZE_RESULT_ERROR_INVALID_FUNCTION_NAME);
}

TEST(KernelTest, TakesArgumentsOfMixedSizes) {
  Buffer<int64_t> Out(1);
  Kernel Mixed(basicModule(), "mixed");
  Mixed.launch({}, int8_t(-1), Out, int16_t(300), int64_t(1) << 40);
  EXPECT_EQ(Out.read()[0], (int64_t(1) << 40) + 299);
  // Null stands for zeros.
  EXPECT_ZE(zeKernelSetArgumentValue(Mixed.get(), 3, 8, nullptr));
  EXPECT_ZE(Mixed.run({}));
  EXPECT_EQ(Out.read()[0], 299);
  int64_t Wide = 0;
  EXPECT_EQ(zeKernelSetArgumentValue(Mixed.get(), 0, 8, &Wide),
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  EXPECT_EQ(zeKernelSetArgumentValue(Mixed.get(), 4, 8, &Wide),
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
}

TEST(KernelTest, LocalArgumentsDoNotOverlap) {
  Buffer<int> Out(4);
  Kernel(basicModule(), "two_locals")
      .launch({.Size = {4}}, Out, Local{1}, Local{16});
  EXPECT_THAT(Out.read(), ElementsAre(103, 102, 101, 100));
}

TEST(KernelTest, GlobalOffsetShiftsIds) {
  Buffer<int> Data(5);
  Kernel Add(basicModule(), "add");
  ASSERT_ZE(zeKernelSetGlobalOffsetExp(Add.get(), 2, 0, 0));
  Add.launch({.Groups = {2}}, Data, 1);
  EXPECT_THAT(Data.read(), ElementsAre(0, 0, 1, 1, 0));
}

TEST(KernelTest, EmptyGridRunsNothing) {
  Buffer<int> Data(1);
  Kernel(basicModule(), "add").launch({.Groups = {1, 0}}, Data, 1);
  EXPECT_EQ(Data.read()[0], 0);
}

TEST(KernelTest, DescribesItself) {
  Kernel Fixed(basicModule(), "fixed_size");
  ze_kernel_properties_t Properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  ASSERT_ZE(zeKernelGetProperties(Fixed.get(), &Properties));
  EXPECT_EQ(Properties.numKernelArgs, 1U);
  EXPECT_EQ(Properties.requiredGroupSizeX, 4U);
  EXPECT_EQ(Properties.requiredGroupSizeY, 2U);
  char Text[64] = {}, *Start = Text;
  size_t Room = 6;
  ASSERT_ZE(zeKernelGetName(Fixed.get(), &Room, Text));
  EXPECT_STREQ(Text, "fixed");
  uint32_t Size = sizeof(Text);
  ASSERT_ZE(zeKernelGetSourceAttributes(Fixed.get(), &Size, &Start));
  EXPECT_STREQ(Text, "reqd_work_group_size(4,2,1)");
  Dims Group;
  ASSERT_ZE(zeKernelSuggestGroupSize(Fixed.get(), 64, 64, 1, &Group.X, &Group.Y,
                                     &Group.Z));
  Buffer<int> Out(1);
  Fixed.launch({.Size = Group}, Out);
  EXPECT_EQ(Out.read()[0], 42);
}

TEST(KernelTest, SuggestedGroupsDivideTheGrid) {
  Kernel Add(basicModule(), "add");
  for (Dims Global : {Dims{1 << 20},
                      {1000},
                      {3 * 10007},
                      {6, 4096, 5},
                      {1, 1, 4096},
                      {UINT32_MAX}}) {
    Dims Group;
    ASSERT_ZE(zeKernelSuggestGroupSize(Add.get(), Global.X, Global.Y, Global.Z,
                                       &Group.X, &Group.Y, &Group.Z));
    EXPECT_EQ(Global.X % Group.X + Global.Y % Group.Y + Global.Z % Group.Z, 0U);
    EXPECT_GT(Group.X * Group.Y * Group.Z, 1U);
    EXPECT_ZE(zeKernelSetGroupSize(Add.get(), Group.X, Group.Y, Group.Z));
  }
}

TEST(KernelTest, TextIsOutWhenTheWaitReturns) {
  Module Code("driver/greet.spv");
  Kernel Greet(Code, "greet");
  internal::CaptureStdout();
  Greet.launch({}, 7);
  std::ignore = write(STDOUT_FILENO, "host\n", 5);
  EXPECT_EQ(internal::GetCapturedStdout(), "kernel 7\nhost\n");
}

TEST(ListTest, LaunchesInOneCall) {
  Buffer<int> Out(4);
  Kernel Code(basicModule(), "two_locals");
  size_t Small = 1, Large = 16;
  void *Arguments[] = {&Out.Start, &Small, &Large};
  auto Launch = [&](void **Values) {
    return zeCommandListAppendLaunchKernelWithArguments(
        session().List, Code.get(), {1, 1, 1}, {4, 1, 1}, Values, nullptr,
        nullptr, 0, nullptr);
  };
  EXPECT_EQ(Launch(nullptr), ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  ASSERT_ZE(Launch(Arguments));
  ASSERT_ZE(session().finish());
  EXPECT_THAT(Out.read(), ElementsAre(103, 102, 101, 100));
}
