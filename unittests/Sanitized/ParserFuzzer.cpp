//===- ParserFuzzer.cpp - libFuzzer on each of our parsers ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// usage: ParserFuzzer --<parser> <corpus folder or input> [<libFuzzer flag>...]
// A parser that can make its own first inputs writes them into the folder.
//
//===----------------------------------------------------------------------===//

#include "Binary.h"
#include "DriverSettings.h"
#include "L0Options.h"
#include "NativeBinary.h"
#include "Printf.h"
#include "SPIRVInterface.h"
#include "SPIRVMutator.h"
#include "Settings.h"
#include "Wrappers.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <fstream>

using namespace llvm;
using namespace offload;
using namespace offload::test;

namespace {

using Inputs = std::vector<std::string>;

template <typename T> bool isAccepted(Expected<T> &Result) {
  if (Result)
    return true;
  std::string Why = toString(Result.takeError());
  assert(!Why.empty() && "a refusal gives its cause");
  return false;
}

//===-- Images ------------------------------------------------------------===//

/// The least module that a wrapper takes for SPIR-V.
std::string makeHeader() {
  return bytesOf(std::array<uint32_t, 5>{0x07230203, 0x10400, 0, 1, 0});
}

const zep::backend::Device &getHardware() {
  static const auto &Devices =
      *new auto(cantFail(zep::backend::openCPUDevices({})));
  return *Devices.front();
}

Inputs makeImages() {
  const std::string Code = makeHeader();
  const zep::NativeBinary Binary{{{{Code.begin(), Code.end()}, "-g"}},
                                 std::make_unique<zep::compiler::Program>()};
  const std::string Native = toStringRef(Binary.write(getHardware())).str();
  const std::string Notes =
      makeElf(wrap({{"0", {Native, Native}}, {"1", {Code}, "-g", "-w"}}));
  return {
      Native,
      Notes,
      makeElf<Elf32_Ehdr, Elf32_Shdr>(wrap({{"1", {Code}}})),
      makeElf(wrap({{"1", {makeOffloadBinary(Code)}}})),
      makeOffloadBinary(Notes, {{"compile-opts", "-g"}, {"link-opts", ""}}) +
          makeOffloadBinary(Code),
      makeArchive(Native, Native.size())};
}

void parseImage(StringRef Input) {
  Expected<BinaryBundle> Bundle = BinaryBundle::parse(Input);
  if (isAccepted(Bundle)) {
    assert(!Bundle->Binaries.empty());
    // Copying lets the sanitizer check what the images refer to.
    for (const Binary &Image : Bundle->Binaries) {
      std::string All = Image.CompileOptions.str() + Image.LinkOptions.str();
      assert(!Image.Parts.empty());
      for (const Binary::Part &Part : Image.Parts)
        All += Part.Code.str() + llvm::join(Part.SPIRV, "");
    }
  }
  auto Native =
      zep::NativeBinary::read(arrayRefFromStringRef(Input), getHardware());
  if (isAccepted(Native))
    assert(!Native->Inputs.empty());
}

//===-- SPIR-V ------------------------------------------------------------===//

void parseLayouts(StringRef Input) {
  Expected<SPIRVInterface> Module = SPIRVInterface::parse(Input);
  if (!isAccepted(Module))
    return;
  for (const auto &[Name, Layout] : Module->Kernels) {
    if (!Layout.Obstacle.empty())
      continue;
    uint64_t End = 0;
    for (const ArgumentSlot &Slot : Layout.Parameters) {
      assert(Slot.IsLocal || (Slot.Offset >= End && Slot.Size > 0));
      End = Slot.IsLocal ? End : uint64_t(Slot.Offset) + Slot.Size;
    }
    assert(End == Layout.Size && Layout.Size <= Layout.PaddedSize);
  }
}

/// Returns the function of FuzzedReader.cpp.
auto *loadReader() {
  using Function = void(StringRef, StringRef, std::optional<std::string> &);
  static auto *Translate = reinterpret_cast<Function *>(
      dlsym(dlopen(READER_PATH, RTLD_NOW), "translateForFuzzer"));
  return Translate;
}

void translate(StringRef Module, StringRef Options) {
  const uint64_t Value = 3;
  zep::ModuleInput Input{arrayRefFromStringRef(Module)};
  consumeError(Input.specialize(spirv::SpecConstant{1, &Value}));
  std::optional<std::string> Cause;
  loadReader()(toStringRef(Input.SPIRV), Options, Cause);
  assert(Cause != "" && "a refusal gives its cause");
}

void parseModule(StringRef Input) {
  translate(Input, "-ze-take-global-address -library-compilation");
}

//===-- Settings ----------------------------------------------------------===//

/// While the settings are read, getenv answers from here. The names are those
/// that the code asks for, so that no new setting can be left out.
struct {
  bool Active = false;
  std::vector<std::string> Names;
  size_t Chosen = SIZE_MAX;
  std::string Value;
} Fake;

void readAllSettings() {
  auto Check = [](auto Result) {
    if (Result)
      return;
    std::string Why = toString(Result.takeError());
    assert(Why.find(Fake.Names.at(Fake.Chosen)) != std::string::npos &&
           "a refusal names its setting");
  };
  Fake.Active = true;
  Check(L0Options::read());
  Check(omptarget::Settings::read());
  Check(zep::readSettings());
  Fake.Active = false;
}

Inputs makeSettings() {
  Inputs Made;
  for (size_t I = 0; I < Fake.Names.size(); ++I)
    for (const char *Value :
         {"1", " Auto", "64 MiB", "0x30", "0.1,1", "device,16,4,1G,host,0",
          "zeInit:2:lost", "-ze-opt-level=O2 -igc_opts 'a b' -DX"})
      Made.push_back(char(I) + std::string(Value));
  return Made;
}

/// The first byte chooses the setting, and the rest is its value.
void parseSetting(StringRef Input) {
  if (Input.empty())
    return;
  Fake.Chosen = Input.bytes_begin()[0] % Fake.Names.size();
  Fake.Value = Input.drop_front();
  readAllSettings();
  if (Fake.Names[Fake.Chosen].ends_with("_OPTIONS"))
    translate(makeHeader(), Fake.Value);
}

//===-- Output of kernels -------------------------------------------------===//

Inputs makeRecords() {
  const std::string Strings =
      pad(std::string("%-*.3lld %v2hlf %%%s") + '\0' + "text", 8);
  const uint64_t Words[] = {1, 9, 1, 7, 2, 0, 0, 1, 0};
  const uint32_t Head[] = {uint32_t(8 + sizeof(Words) + Strings.size()),
                           std::size(Words)};
  return {bytesOf(Head) + bytesOf(Words) + Strings};
}

void parseRecords(StringRef Input) {
  zep::compiler::formatPrintfRecords(arrayRefFromStringRef(Input));
}

const struct Parser {
  const char *Flag;
  void (*Parse)(StringRef Input);
  void (*Prepare)() = nullptr;
  Inputs (*MakeInputs)() = nullptr;
} Parsers[] = {
    {"--images", parseImage, nullptr, makeImages},
    {"--layouts", parseLayouts},
    {"--reader", parseModule, [] { loadReader(); }},
    {"--settings", parseSetting, [] { loadReader(), readAllSettings(); },
     makeSettings},
    {"--printf", parseRecords, nullptr, makeRecords},
};

const Parser *Chosen = nullptr;

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

char *__real_getenv(const char *Name);
char *__wrap_getenv(const char *Name) {
  if (!Fake.Active)
    return __real_getenv(Name);
  size_t Index = find(Fake.Names, Name) - Fake.Names.begin();
  if (Index == Fake.Names.size())
    Fake.Names.emplace_back(Name);
  return Index == Fake.Chosen ? Fake.Value.data() : nullptr;
}

/// LLVM's allocators are partly in headers and partly in its plain libraries.
const char *__asan_default_options() { return "allow_user_poisoning=0"; }

size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t Room);
size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t Room,
                               unsigned Seed) {
  std::vector<uint32_t> Words;
  if (Seed % 8)
    Words = mutateSPIRV({Data, Size}, Seed);
  if (Words.empty() || Words.size() * 4 > Room)
    return LLVMFuzzerMutate(Data, Size, Room);
  std::memcpy(Data, Words.data(), Words.size() * 4);
  return Words.size() * 4;
}

int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  Chosen = find_if(Parsers, [&](const Parser &Row) {
    return *Argc > 2 && StringRef(Row.Flag) == (*Argv)[1];
  });
  if (Chosen == std::end(Parsers)) {
    for (const Parser &Row : Parsers)
      fprintf(stderr, "usage: ParserFuzzer %s <corpus>\n", Row.Flag);
    exit(2);
  }
  if (Chosen->Prepare)
    Chosen->Prepare();
  if (Chosen->MakeInputs)
    for (const auto &[Index, Input] : enumerate(Chosen->MakeInputs()))
      std::ofstream((*Argv)[2] + ("/first-" + utostr(Index))) << Input;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Chosen->Parse(toStringRef(ArrayRef(Data, Size)));
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
