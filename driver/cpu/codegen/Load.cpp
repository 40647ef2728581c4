//===- Load.cpp - Links an object file into the process -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "cpu/KernelABI.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

using namespace llvm;
using namespace llvm::orc;

namespace zep::cpu {
namespace {

/// A session of its own, so that modules share no state and no names, and all
/// of a module's memory goes with it.
class JITObject final : public LoadedObject {
public:
  explicit JITObject(std::unique_ptr<ExecutorProcessControl> Process)
      : Session(std::move(Process)), Linker(Session) {}
  ~JITObject() override { consumeError(Session.endSession()); }

  Error link(StringRef Object, const ServiceTable &Services) {
    Session.setErrorReporter(
        [this](Error E) { Problems += toString(std::move(E)) + "\n"; });
    JITDylib &Library = Session.createBareJITDylib("module");
    SymbolMap Provided;
    for (auto [Name, Address] : zip_equal(ServiceNames, Services))
      Provided[Session.intern(Name)] = {ExecutorAddr::fromPtr(Address),
                                        JITSymbolFlags::Exported};
    if (Error E = Library.define(absoluteSymbols(std::move(Provided))))
      return E;
    // Mathematics and memcpy, and what LLVM calls for half and wide integers.
    for (const char *Name : {"libm.so.6", "libgcc_s.so.1"}) {
      auto Search = DynamicLibrarySearchGenerator::Load(Name, '\0');
      if (!Search)
        return Search.takeError();
      Library.addGenerator(std::move(*Search));
    }

    auto Buffer = MemoryBuffer::getMemBufferCopy(Object);
    auto Interface = getObjectFileInterface(Session, *Buffer);
    if (!Interface)
      return Interface.takeError();
    auto Wanted = SymbolLookupSet::fromMapKeys(Interface->SymbolFlags);
    if (Error E = Linker.add(Library, std::move(Buffer), std::move(*Interface)))
      return E;
    auto Found = Session.lookup(
        makeJITDylibSearchOrder(&Library, JITDylibLookupFlags::MatchAllSymbols),
        std::move(Wanted));
    if (!Found)
      return createStringError(Problems + toString(Found.takeError()));
    for (auto &[Name, Definition] : *Found)
      Symbols[*Name] = Definition.getAddress().toPtr<void *>();
    return Error::success();
  }

  void *find(const std::string &Symbol) override {
    return Symbols.lookup(Symbol);
  }

private:
  std::string Problems;
  ExecutionSession Session;
  ObjectLinkingLayer Linker;
  StringMap<void *> Symbols;
};

Expected<std::unique_ptr<JITObject>> load(StringRef Object,
                                          const ServiceTable &Services) {
  auto Process = SelfExecutorProcessControl::Create();
  if (!Process)
    return Process.takeError();
  auto Loaded = std::make_unique<JITObject>(std::move(*Process));
  if (Error E = Loaded->link(Object, Services))
    return E;
  return Loaded;
}

} // namespace
} // namespace zep::cpu

zep::cpu::LoadedObject *zepLoadForCPU(std::string_view Object,
                                      const zep::cpu::ServiceTable &Services,
                                      std::string &Log) {
  auto Loaded = zep::cpu::load(Object, Services);
  if (Loaded)
    return Loaded->release();
  Log += "error: " + toString(Loaded.takeError()) + "\n";
  return nullptr;
}
