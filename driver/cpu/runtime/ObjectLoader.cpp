//===- ObjectLoader.cpp - Links an object file into the process -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The driver has a private, static copy of LLVM's JITLink for this. So loading
// code never touches an LLVM that the program itself may use, and a module from
// the cache loads without the shared LLVM.
//
//===----------------------------------------------------------------------===//

#include "ObjectLoader.h"

#include "llvm/ExecutionEngine/JITLink/ELF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>

using namespace llvm;

namespace zep::cpu {
namespace {

struct LinkedObject final : LoadedObject {
  ~LinkedObject() override {
    if (Allocation)
      consumeError(Memory.deallocate(std::move(Allocation)));
  }

  void *find(StringRef Symbol) const override { return Symbols.lookup(Symbol); }

  jitlink::InProcessMemoryManager Memory{sys::Process::getPageSizeEstimate()};
  jitlink::JITLinkMemoryManager::FinalizedAlloc Allocation;
  StringMap<void *> Symbols;
};

/// Finds mathematics, memcpy, and what LLVM calls for half and wide integers.
void *findInSystemLibraries(const std::string &Name) {
  static void *const Libraries[] = {dlopen("libm.so.6", RTLD_LAZY),
                                    dlopen("libgcc_s.so.1", RTLD_LAZY),
                                    dlopen("libmvec.so.1", RTLD_LAZY)};
  for (void *Library : Libraries)
    if (void *Address = Library ? dlsym(Library, Name.c_str()) : nullptr)
      return Address;
  return nullptr;
}

/// Answers JITLink's questions during one link, and stores the outcome. Every
/// answer is immediate, so the link is over when link_ELF returns.
class LinkContext final : public jitlink::JITLinkContext {
public:
  LinkContext(LinkedObject &Result, const ServiceTable &Services,
              std::string &Failure)
      : JITLinkContext(nullptr), Result(Result), Services(Services),
        Failure(Failure) {}

  jitlink::JITLinkMemoryManager &getMemoryManager() override {
    return Result.Memory;
  }

  void lookup(
      const LookupMap &Wanted,
      std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> Next) override {
    jitlink::AsyncLookupResult Found;
    for (const orc::SymbolStringPtr &Name : make_first_range(Wanted)) {
      size_t Index = find(ServiceNames, *Name) - ServiceNames.begin();
      void *Address = Index < Services.size()
                          ? Services[Index]
                          : findInSystemLibraries((*Name).str());
      if (!Address)
        return Next->run(createStringError("the generated code calls '" +
                                           *Name +
                                           "', which no library defines"));
      Found[Name] = {orc::ExecutorAddr::fromPtr(Address),
                     JITSymbolFlags::Exported};
    }
    Next->run(std::move(Found));
  }

  Error notifyResolved(jitlink::LinkGraph &Graph) override {
    for (const jitlink::Symbol *Defined : Graph.defined_symbols())
      if (Defined->hasName() && Defined->getScope() != jitlink::Scope::Local)
        Result.Symbols[*Defined->getName()] =
            Defined->getAddress().toPtr<void *>();
    return Error::success();
  }

  void
  notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc Done) override {
    Result.Allocation = std::move(Done);
  }

  void notifyFailed(Error Err) override { Failure = toString(std::move(Err)); }

private:
  LinkedObject &Result;
  const ServiceTable &Services;
  std::string &Failure;
};

} // namespace

Expected<std::unique_ptr<LoadedObject>>
LoadedObject::load(StringRef Object, const ServiceTable &Services) {
  // The copy has the alignment that the ELF reader needs.
  auto Buffer = MemoryBuffer::getMemBufferCopy(Object);
  // The pool must outlive the graph, which ends inside LinkContext::lookup.
  auto Names = std::make_shared<orc::SymbolStringPool>();
  auto Graph = jitlink::createLinkGraphFromELFObject(*Buffer, Names);
  if (!Graph)
    return Graph.takeError();
  auto Result = std::make_unique<LinkedObject>();
  std::string Failure;
  jitlink::link_ELF(std::move(*Graph),
                    std::make_unique<LinkContext>(*Result, Services, Failure));
  if (!Failure.empty())
    return createStringError(Twine(Failure));
  assert(Result->Allocation && "the link has finished");
  return Result;
}

} // namespace zep::cpu
