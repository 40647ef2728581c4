//===- Bitcode.cpp - Reads what clang wrote -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// For a taskloop, clang passes private pointers to a runtime function that it
// declares with generic ones, and LLVM refuses to read such a call. Variable
// arguments have the same encoding and may be of any type, so a copy of the
// file in which that function takes only those can be read.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offload::link {
namespace {

/// Whether a function type is that of __kmpc_taskloop or __kmpc_taskloop_5.
/// Equal letters stand for equal types.
bool isTaskloopType(ArrayRef<uint64_t> Record) {
  ArrayRef<uint64_t> Parameters = Record.drop_front(2);
  return any_of(ArrayRef<StringRef>{"pipippliilp", "pipippliilip"},
                [&](StringRef Letters) {
                  return equal(Parameters, Letters, [&](uint64_t T, char C) {
                    return T == Parameters[Letters.find(C)];
                  });
                });
}

/// Copies a bitstream, without its abbreviations and what holds offsets.
class Mender {
public:
  Mender(MemoryBufferRef From, SmallVectorImpl<char> &To) : In(From), Out(To) {}

  Error run() {
    Expected<SimpleBitstreamCursor::word_t> Magic = In.Read(32);
    if (!Magic)
      return Magic.takeError();
    Out.Emit(*Magic, 32);
    while (!In.AtEndOfStream())
      if (Error Err = copyEntry())
        return Err;
    return Error::success();
  }

private:
  Error copyEntry() {
    BitstreamEntry Entry;
    if (Error Err = In.advance().moveInto(Entry))
      return Err;
    if (Entry.Kind == BitstreamEntry::SubBlock)
      return enterBlock(Entry.ID);
    if (Entry.Kind == BitstreamEntry::Error || Blocks.empty())
      return createStringError("malformed bitcode");
    if (Entry.Kind == BitstreamEntry::Record)
      return copyRecord(Entry.ID);
    Blocks.pop_back();
    Out.ExitBlock();
    return Error::success();
  }

  Error enterBlock(unsigned Id) {
    if (Id == bitc::BLOCKINFO_BLOCK_ID) {
      Error Err = In.ReadBlockInfoBlock().moveInto(Abbreviations);
      In.setBlockInfo(Abbreviations ? &*Abbreviations : nullptr);
      return Err;
    }
    if (Id == bitc::VALUE_SYMTAB_BLOCK_ID || Id == bitc::SYMTAB_BLOCK_ID)
      return In.SkipBlock();
    Blocks.push_back(Id);
    Out.EnterSubblock(Id, 4);
    return In.EnterSubBlock(Id);
  }

  Error copyRecord(unsigned Abbreviation) {
    SmallVector<uint64_t, 64> Record;
    StringRef Blob;
    unsigned Code = 0;
    if (Error Err = In.readRecord(Abbreviation, Record, &Blob).moveInto(Code))
      return Err;
    if (Blocks.back() == bitc::TYPE_BLOCK_ID_NEW &&
        Code == bitc::TYPE_CODE_FUNCTION && Record.size() > 2 &&
        isTaskloopType(Record))
      Record = {/*IsVarArg=*/1, /*Result=*/Record[1]};

    if (Blob.data()) {
      auto Layout = std::make_shared<BitCodeAbbrev>();
      Record.insert(Record.begin(), Code);
      for (uint64_t Operand : Record)
        Layout->Add(BitCodeAbbrevOp(Operand));
      Layout->Add(BitCodeAbbrevOp(BitCodeAbbrevOp::Blob));
      Out.EmitRecordWithBlob(Out.EmitAbbrev(Layout), Record, Blob);
    } else if (Blocks.back() != bitc::MODULE_BLOCK_ID ||
               Code != bitc::MODULE_CODE_VSTOFFSET) {
      Out.EmitRecord(Code, Record);
    }
    return Error::success();
  }

  BitstreamCursor In;
  BitstreamWriter Out;
  std::optional<BitstreamBlockInfo> Abbreviations;
  SmallVector<unsigned> Blocks;
};

/// clang also writes bitcasts between address spaces. The reader makes two
/// instructions of each, and so gives all later metadata to the wrong ones.
void mendCasts(Function &F) {
  bool Shifted = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Number = dyn_cast_if_present<PtrToIntInst>(I.getPrevNode());
    if (!isa<IntToPtrInst>(I) || !Number || I.getOperand(0) != Number ||
        Number->getSrcTy() == I.getType())
      continue;
    Shifted = true;
    replace(I, new AddrSpaceCastInst(Number->getOperand(0), I.getType(), "",
                                     I.getIterator()));
    if (Number->use_empty())
      Number->eraseFromParent();
  }
  if (Shifted)
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
}

/// Reads lazily, or the reader would verify functions before they are mended.
Expected<std::unique_ptr<Module>> parseAndMend(MemoryBufferRef File,
                                               LLVMContext &Context) {
  Expected<std::unique_ptr<Module>> M = getLazyBitcodeModule(File, Context);
  if (!M)
    return M;
  for (Function &F : **M) {
    if (Error Err = F.materialize())
      return Err;
    mendCasts(F);
  }
  if (Error Err = (*M)->materializeAll())
    return Err;
  return M;
}

} // namespace

Expected<std::unique_ptr<Module>> readBitcode(MemoryBufferRef File,
                                              LLVMContext &Context) {
  if (!File.getBuffer().contains("__kmpc_taskloop"))
    return parseAndMend(File, Context);
  SmallString<0> Mended;
  if (Error Err = Mender(File, Mended).run())
    return Err;
  return parseAndMend({Mended, File.getBufferIdentifier()}, Context);
}

} // namespace offload::link
