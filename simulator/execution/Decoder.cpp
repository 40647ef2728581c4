//===- Decoder.cpp - Decoding through Intel's libiga64 --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "common/Bits.h"
#include "common/Report.h"
#include "common/Settings.h"
#include "execution/Instruction.h"

#include <dlfcn.h>
#include <map>

namespace offload::simulator {

namespace {
/// The two calls of libiga64 that we need; its header is not packaged.
class Disassembler {
public:
  Disassembler() {
    void *Library = dlopen("libiga64.so.2", RTLD_NOW);
    if (!Library)
      stop(llvm::Twine("cannot decode kernels: ") + dlerror());
    auto *Create = reinterpret_cast<int (*)(const void *, void **)>(
        dlsym(Library, "iga_context_create"));
    Disassemble = reinterpret_cast<decltype(Disassemble)>(
        dlsym(Library, "iga_context_disassemble_instruction"));
    struct {
      size_t Size;
      uint32_t InstructionSet;
    } Options = {sizeof(Options), getPart().Arch.InstructionSet};
    if (!Create || !Disassemble || Create(&Options, &Context))
      stopAtUnknown("kernels, as libiga64 refuses their instruction set");
  }

  std::string print(uint64_t Low, uint64_t High) {
    enum { NumericLabels = 1, HexFloats = 4 };
    uint32_t Options[6] = {sizeof(Options), NumericLabels | HexFloats};
    uint64_t Encoding[] = {Low, High};
    char *Text = nullptr;
    if (Disassemble(Context, Options, Encoding, nullptr, nullptr, &Text) ||
        !Text)
      return "undecodable " + hex(Low) + " " + hex(High);
    return Text;
  }

private:
  void *Context = nullptr;
  int (*Disassemble)(void *Context, const void *Options, const void *Encoding,
                     void *NameLabel, void *LabelContext, char **Text);
};
} // namespace

static Disassembler &getDisassembler() {
  static Disassembler Intel;
  return Intel;
}

void loadDecoder() { getDisassembler(); }

const Instruction &decode(uint64_t Low, uint64_t High) {
  // Never destroyed, as the engines run while the process exits.
  static auto &Known =
      *new std::map<std::pair<uint64_t, uint64_t>, Instruction>;
  auto [Entry, IsNew] = Known.try_emplace({Low, High});
  if (IsNew)
    Entry->second = parseInstruction(getDisassembler().print(Low, High),
                                     isCompact(Low) ? 8 : 16);
  return Entry->second;
}

} // namespace offload::simulator
