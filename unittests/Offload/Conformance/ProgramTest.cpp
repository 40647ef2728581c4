//===- ProgramTest.cpp - Symbols, links and lifetimes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Conformance.h"

namespace offload::test {
namespace {

DEVICE_SUITE(ProgramTest, std::nullopt);
DEVICE_SUITE(SPIRVProgramTest, OLX_FEATURE_SPIRV_IMAGES);
DEVICE_SUITE(HostProgramTest, OLX_FEATURE_HOST_IMAGES);

/// Both have a variable 'Counter' and a kernel 'count'.
std::string getCountingImage(ol_device_handle_t Device) {
  return readImage(has(Device, OLX_FEATURE_HOST_IMAGES) ? "HostImage.image"
                                                        : "Kernels.spv");
}

TEST_P(ProgramTest, EachProgramHasItsOwnGlobals) {
  ol_program_handle_t First = loadBytes(getCountingImage(Device));
  ol_program_handle_t Second = loadBytes(getCountingImage(Device));
  auto *Counter = static_cast<int *>(getGlobal("Counter", First));
  int *Out = upload(Ints(2));
  const int Start = 100;
  EXPECT_EQ(read(Counter), 7);
  ASSERT_OK(olMemFill(nullptr, Counter, 4, &Start, 4));
  ASSERT_OK(launch(getKernel("count", First), Out));
  ASSERT_OK(launch(getKernel("count", Second), Out + 1));
  EXPECT_EQ(download(Out, 2), (Ints{101, 8}));
  EXPECT_FAILS(olMemcpy(Queue, Counter, Device, Out, Device, 8), INVALID_SIZE,
               "past the end");
  EXPECT_FAILS(olMemFree(Counter), INVALID_ARGUMENT);
}

TEST_P(ProgramTest, SymbolsKnowTheirKind) {
  ol_program_handle_t Program = loadBytes(getCountingImage(Device));
  ol_symbol_handle_t Kernel = getKernel("count", Program), Global = nullptr;
  EXPECT_EQ(getKernel("count", Program), Kernel);
  EXPECT_FAILS(olGetSymbol(Program, "Counter", OL_SYMBOL_KIND_KERNEL, &Global),
               NOT_FOUND, "'Counter'");
  EXPECT_FAILS(
      olGetSymbol(Program, "count", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Global),
      NOT_FOUND);
  EXPECT_FAILS(olGetSymbol(Program, "malloc", OL_SYMBOL_KIND_KERNEL, &Global),
               NOT_FOUND);
  EXPECT_FAILS(olGetSymbol(Program, "count", OL_SYMBOL_KIND_LAST, &Global),
               INVALID_ENUMERATION);
  ASSERT_OK(
      olGetSymbol(Program, "Counter", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Global));

  ol_symbol_kind_t Kind{};
  size_t Size = 0;
  ASSERT_OK(olGetSymbolInfo(Global, OL_SYMBOL_INFO_KIND, 4, &Kind));
  ASSERT_OK(
      olGetSymbolInfo(Global, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, 8, &Size));
  EXPECT_EQ(Kind, OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  EXPECT_EQ(Size, 4U);
  EXPECT_FAILS(
      olGetSymbolInfoSize(Kernel, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, &Size),
      SYMBOL_KIND);
  EXPECT_FAILS(launch(Global, Size), SYMBOL_KIND);
  EXPECT_FAILS(olCalculateOptimalOccupancy(Device, Global, 0, &Size),
               SYMBOL_KIND);
}

TEST_P(ProgramTest, AProgramOutlivesItsHandleWhileItRuns) {
  ol_program_handle_t Program = disown(loadBytes(getCountingImage(Device)));
  ol_symbol_handle_t Kernel = getKernel("count", Program);
  int *Out = upload(Ints{0});
  Gate Held(Queue);
  ASSERT_OK(launch(Kernel, Out));
  ASSERT_OK(olDestroyProgram(Program));
  EXPECT_FAILS(launch(Kernel, Out), INVALID_ARGUMENT, "no live symbol");
  Held.open();
  EXPECT_EQ(read(Out), 8);
}

TEST_P(SPIRVProgramTest, AProgramOutlivesItsHandleWhileItsVariableIsCopied) {
  ol_program_handle_t Program = disown(load("Kernels.spv"));
  int Value = 0;
  Gate Held(Queue);
  ASSERT_OK(olMemcpy(Queue, &Value, Host, getGlobal("Counter", Program), Device,
                     sizeof(int)));
  ASSERT_OK(olDestroyProgram(Program));
  Held.open();
  ASSERT_OK(olSyncQueue(Queue));
  EXPECT_EQ(Value, 7);
}

TEST_P(ProgramTest, ATruncatedImageIsInvalidAtEveryLength) {
  std::string Image = getCountingImage(Device);
  bool Valid = false;
  ASSERT_OK(olIsValidBinary(Device, Image.data(), Image.size(), &Valid));
  EXPECT_TRUE(Valid);
  for (size_t Size = 0; Size < Image.size(); Size += Size < 600 ? 1 : 28) {
    ASSERT_OK(olIsValidBinary(Device, Image.data(), Size, &Valid));
    // The capabilities alone, with nothing promised yet, are an empty module.
    if (Valid && Size < 200)
      continue;
    ASSERT_FALSE(Valid) << Size;
    ASSERT_TRUE(fails(tryLoad(Image.substr(0, Size)), OL_ERRC_INVALID_BINARY));
  }
}

TEST_P(HostProgramTest, ArgumentsAreSlotsOfEightBytes) {
  ol_program_handle_t Program = load("HostImage.image");
  int64_t *Out = upload(std::vector<int64_t>{0});
  const int64_t Slots[] = {intptr_t(Out), 1, 1, 1, 1, 1, 1, 1, 1000};
  ASSERT_OK(launch(getKernel("weigh", Program), Slots));
  EXPECT_EQ(read(Out), 8028);
  EXPECT_FAILS(launch(getKernel("count", Program), 0), INVALID_SIZE,
               "8 bytes each");

  void *Count = nullptr;
  int Value = 0;
  ASSERT_OK(olxGetFunctionPointer(Program, "count", &Count));
  reinterpret_cast<void (*)(int *)>(Count)(&Value);
  EXPECT_EQ(Value, 8);
}

TEST_P(SPIRVProgramTest, AnImportComesFromTheNewestLibraryAndKeepsIt) {
  ol_program_handle_t Library = disown(load("Library.spv"));
  ol_program_handle_t Early = load("Importer.spv");
  load("Library2.spv");
  ol_program_handle_t Late = load("Importer.spv");
  void *Function = nullptr;
  ASSERT_OK(olxGetFunctionPointer(Library, "shifted", &Function));
  EXPECT_NE(Function, nullptr);
  EXPECT_FAILS(olxGetFunctionPointer(Library, "absent", &Function), NOT_FOUND);
  const int Offset = 50;
  ASSERT_OK(olMemcpy(nullptr, getGlobal("Offset", Library), Device, &Offset,
                     Host, 4));
  ASSERT_OK(olDestroyProgram(Library));

  int *Data = upload(Ints{2, 2});
  ASSERT_OK(launch(getKernel("useLibrary", Early), Data));
  ASSERT_OK(launch(getKernel("useLibrary", Late), Data + 1));
  EXPECT_EQ(download(Data, 2), (Ints{52, 1002}));
}

TEST_P(SPIRVProgramTest, AnAmbiguousImportIsNamed) {
  load("Library.spv");
  load("Importer2.spv");
  load("Library2.spv");
  EXPECT_FAILS(tryLoad(readImage("Importer2.spv")), LINK_FAILURE,
               "export 'shifted'");
}

TEST_P(SPIRVProgramTest, AnUnloadedLibraryLeavesTheLinkSet) {
  ASSERT_OK(olDestroyProgram(disown(load("Library.spv"))));
  EXPECT_FAILS(tryLoad(readImage("Importer.spv")), LINK_FAILURE,
               "exports 'shifted'");
}

TEST_P(SPIRVProgramTest, ConstructorsRunInOrderAndDestructorsOnce) {
  for (bool InFlight : {false, true}) {
    ol_program_handle_t Program = disown(load("Lifecycle.spv"));
    EXPECT_EQ(read(static_cast<int *>(getGlobal("Constructed", Program))), 12);
    int *Witness = upload(Ints{0});
    ASSERT_OK(launch(getKernel("watch", Program), Witness));
    if (!InFlight)
      EXPECT_EQ(read(Witness), 0);
    ASSERT_OK(olDestroyProgram(Program));
    EXPECT_EQ(read(Witness), 12);
  }
}

TEST_P(SPIRVProgramTest, ObjectsOfCppForOpenCLAreConstructed) {
  int *Out = upload(Ints{0});
  ASSERT_OK(launch(getKernel("read", load("Objects.spv")), Out));
  EXPECT_EQ(read(Out), 42);
}

} // namespace
} // namespace offload::test
