//===- L0SplitModule.cpp - A module that is built piece by piece ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0SplitModule.h"

#include "DeviceQueues.h"
#include "support/Thread.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <future>
#include <numeric>

using namespace llvm;

namespace offload {
namespace {

/// A block of kernels is built once one in this many of them has been used. So
/// a program builds at most this many times the kernels that it uses. The fixed
/// cost of a piece is about that of a small kernel, so no more is worth
/// risking.
constexpr size_t KernelsPerUse = 2;

/// A batch is shared among threads only if each gets this many kernels, since
/// each piece has a fixed cost.
constexpr size_t MinKernelsPerThread = 8;

StringRef toBytes(ArrayRef<uint32_t> Words) {
  return {reinterpret_cast<const char *>(Words.data()),
          Words.size() * sizeof(uint32_t)};
}

/// Whether the device reports the optional features that \p Code declares, of
/// those for which OpenMP's images have variants.
bool reportsFeaturesOf(const L0DeviceInfo &Info, const spirv::Module &Code) {
  constexpr uint32_t Add = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD;
  const std::pair<spv::Capability, bool> Features[] = {
      {spv::Capability::Float64,
       Info.Module.flags & ZE_DEVICE_MODULE_FLAG_FP64},
      {spv::Capability::AtomicFloat32AddEXT, Info.FloatAtomics.fp32Flags & Add},
      {spv::Capability::AtomicFloat64AddEXT,
       Info.FloatAtomics.fp64Flags & Add}};
  for (spirv::Instruction Inst : Code) {
    if (Inst.opcode() != spv::Op::OpCapability)
      break;
    if (is_contained(Features, std::pair(spv::Capability(Inst.back()), false)))
      return false;
  }
  return true;
}

/// Whether each piece may have a copy of \p Input, because it has no kernels
/// and no variables but built-in ones, and imports nothing else.
bool isStatelessLibrary(const BuildInput &Input) {
  DenseSet<uint64_t> BuiltIns;
  SmallVector<uint32_t> Others;
  spirv::Module Code = cantFail(spirv::Module::read(Input.Code));
  for (spirv::Instruction Inst : Code) {
    if (Inst.opcode() == spv::Op::OpEntryPoint)
      return false;
    if (Inst.isDecoration(spv::Decoration::BuiltIn))
      BuiltIns.insert(Inst[1]);
    if (Inst.isDecoration(spv::Decoration::LinkageAttributes) &&
        Inst.back() == uint32_t(spv::LinkageType::Import))
      Others.push_back(Inst[1]);
    if (Inst.opcode() == spv::Op::OpVariable &&
        Inst[3] != uint32_t(spv::StorageClass::Function))
      Others.push_back(Inst[2]);
  }
  return all_of(Others, [&](uint32_t Id) { return BuiltIns.contains(Id); });
}

Expected<void *> findVariableIn(L0Context &Context, ze_module_handle_t Module,
                                const std::string &Name) {
  void *Address = nullptr;
  size_t Size = 0;
  if (Error Err = L0_CALL(Context, zeModuleGetGlobalPointer, Module,
                          Name.c_str(), &Size, &Address))
    return Err;
  return Address;
}

/// Whether other threads can take the dynamic linker's lock, which a compiler
/// may need. They cannot while the caller is in a constructor that dlopen runs.
/// The C library does not tell who holds the lock, so a thread tries it.
bool isDynamicLinkerFree() {
  constexpr std::chrono::milliseconds Patience(50);
  auto Tried = std::make_shared<std::promise<void>>();
  std::future<void> Done = Tried->get_future();
  std::thread Probe = startThread([Tried] {
    std::ignore = dlsym(RTLD_DEFAULT, "dlopen");
    Tried->set_value();
  });
  bool IsFree = Done.wait_for(Patience) == std::future_status::ready;
  if (IsFree)
    Probe.join();
  else
    Probe.detach();
  return IsFree;
}

} // namespace

L0SplitModule::L0SplitModule(L0DeviceCore &Device, spirv::Splitter Split,
                             ArrayRef<BuildInput> Inputs, size_t MainIndex)
    : Device(Device), Context(Device.getContext()), Parts(std::move(Split)),
      MainIndex(MainIndex), PlanOf(Parts.kernels().size()),
      PieceOf(Parts.kernels().size()), IsUsed(Parts.kernels().size()) {
  for (auto [Index, Name] : enumerate(Parts.kernels()))
    Indices.try_emplace(Name, Index);
  for (auto [Index, Input] : enumerate(Inputs))
    Sources.emplace_back(Index == MainIndex ? "" : Input.Code, Input.Flags);
}

std::unique_ptr<L0SplitModule>
L0SplitModule::create(L0DeviceCore &Device, ArrayRef<BuildInput> Inputs,
                      bool NeedsAllKernels, ModuleHandle &Variables,
                      std::string &Log) {
  L0Context &Context = Device.getContext();
  const L0DeviceInfo &Info = Device.getProperties();
  const BuildInput *Main = find_if_not(Inputs, isStatelessLibrary);
  assert(Main != Inputs.end() && "some input has kernels");
  if (!std::all_of(Main + 1, Inputs.end(), isStatelessLibrary))
    return nullptr;
  if (auto Whole = findInCache(Context, Info, Inputs); Whole && Whole->exists())
    return nullptr;
  spirv::Module Code = cantFail(spirv::Module::read(Main->Code));
  // If the driver may refuse a kernel, it must do so now, while the caller can
  // still turn to another variant.
  if (NeedsAllKernels && !reportsFeaturesOf(Info, Code))
    return nullptr;
  std::optional<spirv::Splitter> Parts =
      spirv::Splitter::analyze(std::move(Code));
  if (!Parts)
    return nullptr;
  auto New = std::make_unique<L0SplitModule>(Device, std::move(*Parts), Inputs,
                                             Main - Inputs.begin());

  // After a failure here, the build of the whole module has the last word.
  std::optional<ModuleHandle> Built = expectedToOptional(
      compileCached(Context, Info,
                    BuildInput{toBytes(New->Parts.makeVariableModule().Words),
                               (Main->Flags + " " + LibraryOption).str()},
                    Log));
  if (!Built)
    return nullptr;
  for (const auto &[Id, Name] : New->Parts.sharedVariables())
    if (errorToBool(
            findVariableIn(Context, *Built, Name).moveInto(New->Addresses[Id])))
      return nullptr;
  if (!New->Addresses.empty())
    Context.allowIndirectAccess(ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE);
  New->Plan = findInCache(Context, Info, {*Main, {"the plan of pieces"}});
  {
    ScopedLock Lock(New->Mutex);
    New->loadPlan();
  }
  Variables = std::move(*Built);
  return New;
}

//===-- The plan ----------------------------------------------------------===//
//
// Which kernels share a piece depends on the order in which they are used. The
// plan lets a later run form the same pieces in any order, and so find them in
// the cache. It is text, with a line of kernel indices for each piece.

void L0SplitModule::addToPlan(KernelList List) {
  const KernelList &Added = *Planned.insert(std::move(List)).first;
  for (uint32_t Kernel : Added)
    if (!PlanOf[Kernel] || Added.size() < PlanOf[Kernel]->size())
      PlanOf[Kernel] = &Added;
}

void L0SplitModule::loadPlan() {
  std::string Text = Plan ? Plan->load() : "";
  for (StringRef Line : split(Text, '\n')) {
    KernelList List;
    for (StringRef Word : split(Line, ' '))
      if (uint32_t Index = 0; to_integer(Word, Index) && Index < PlanOf.size())
        List.push_back(Index);
    if (!List.empty())
      addToPlan(std::move(List));
  }
}

/// Adds \p Lists to the plan in the cache, unless it has them.
void L0SplitModule::storePlan(ArrayRef<KernelList> Lists) {
  if (!Plan || all_of(Lists, [&](const KernelList &List) REQUIRES(Mutex) {
        return Planned.contains(List);
      }))
    return;
  // Another process may have added pieces meanwhile.
  loadPlan();
  for (const KernelList &List : Lists)
    addToPlan(List);
  std::string Text;
  raw_string_ostream Stream(Text);
  for (const KernelList &List : Planned) {
    interleave(List, Stream, " ");
    Stream << '\n';
  }
  Plan->store(Text);
}

//===-- Building ----------------------------------------------------------===//

Expected<ModuleHandle>
L0SplitModule::compileWithLibraries(StringRef Code) const {
  SmallVector<BuildInput, 1> Inputs;
  for (const auto &[Bytes, Flags] : Sources)
    Inputs.push_back({Bytes, Flags});
  Inputs[MainIndex].Code = Code;
  if (hasOutlivedCompiler(Context))
    if (auto Entry = findInCache(Context, Device.getProperties(), Inputs);
        !Entry || Entry->load().empty())
      return makeError(OL_ERRC_COMPILE_FAILURE,
                       "the process is exiting, and the driver's compiler has "
                       "shut down; use the kernel once before that, or set "
                       "LIBOFFLOAD_LEVEL_ZERO_SPLIT_SIZE=0");
  std::string Log;
  return compileCached(Context, Device.getProperties(), Inputs, Log);
}

Error L0SplitModule::fillSlots(ze_module_handle_t Piece,
                               ArrayRef<uint32_t> Slots) {
  if (Slots.empty())
    return Error::success();
  return Device.getQueues().runNow([&](GenericQueueTy &Queue) -> Error {
    for (uint32_t Id : Slots) {
      Expected<void *> Slot =
          findVariableIn(Context, Piece, spirv::Splitter::getSlotName(Id));
      if (!Slot)
        return Slot.takeError();
      if (Error Err = Queue.copy(*Slot, &Addresses.at(Id), sizeof(void *),
                                 {.Pageable = true}))
        return Err;
    }
    return Error::success();
  });
}

/// Builds a piece for each list, all at once if that is safe. If some fail, the
/// others are still kept.
Error L0SplitModule::buildPieces(ArrayRef<KernelList> Lists) {
  struct Job {
    spirv::Splitter::Part Source;
    std::optional<Expected<ModuleHandle>> Built;
  };
  std::vector<Job> Jobs(Lists.size());
  auto Run = [&](size_t Index) {
    Job &Own = Jobs[Index];
    Own.Source = Parts.makePiece(Lists[Index]);
    Own.Built.emplace(compileWithLibraries(toBytes(Own.Source.Words)));
  };
  {
    std::vector<std::thread> Threads;
    Threads.reserve(Jobs.size());
    scope_exit Join(
        [&] { for_each(Threads, std::mem_fn(&std::thread::join)); });
    bool UsesThreads = Jobs.size() > 1 && isDynamicLinkerFree();
    for (size_t Index = 1; Index < Jobs.size(); ++Index)
      if (UsesThreads)
        Threads.push_back(startThread([&, Index] { Run(Index); }));
      else
        Run(Index);
    Run(0);
  }
  Context.advanceEpoch();

  Error Failures = Error::success();
  std::vector<KernelList> Done;
  for (auto [List, Own] : zip_equal(Lists, Jobs)) {
    Expected<ModuleHandle> &Built = *Own.Built;
    if (Error Err =
            Built ? fillSlots(*Built, Own.Source.Slots) : Built.takeError()) {
      Failures = joinErrors(std::move(Failures), std::move(Err));
      continue;
    }
    Pieces.push_back(std::move(*Built));
    for (uint32_t Kernel : List)
      if (!PieceOf[Kernel])
        PieceOf[Kernel] = Pieces.back();
    Done.push_back(List);
  }
  storePlan(Done);
  return Failures;
}

/// Returns the kernels that are not yet built in the largest aligned block
/// around \p Kernel that is used densely enough. A program that runs all its
/// kernels thus builds batches that grow geometrically.
L0SplitModule::KernelList L0SplitModule::chooseBatch(uint32_t Kernel) const {
  size_t Begin = Kernel, End = Kernel + 1;
  for (size_t Size = 2; Size / 2 < IsUsed.size(); Size *= 2) {
    size_t First = alignDown(Kernel, Size);
    size_t Last = std::min(First + Size, IsUsed.size());
    size_t Used =
        std::count(IsUsed.begin() + First, IsUsed.begin() + Last, true);
    if (Used * KernelsPerUse >= Last - First)
      std::tie(Begin, End) = {First, Last};
  }
  KernelList Batch;
  for (size_t Index = Begin; Index < End; ++Index)
    if (!PieceOf[Index])
      Batch.push_back(Index);
  return Batch;
}

Error L0SplitModule::buildWith(uint32_t Kernel) {
  if (Error Err = Device.checkAlive())
    return Err;
  std::vector<KernelList> Lists;
  if (PlanOf[Kernel]) {
    Lists.push_back(*PlanOf[Kernel]);
  } else if (KernelList Batch = chooseBatch(Kernel); !BuildsAlone) {
    Lists.resize(std::clamp<size_t>(Batch.size() / MinKernelsPerThread, 1,
                                    CPUSet::ofProcess().count()));
    for (auto [Index, Member] : enumerate(Batch))
      Lists[Index * Lists.size() / Batch.size()].push_back(Member);
  }
  // Another kernel's fault must not keep this one from running.
  KernelList Alone = {Kernel};
  if (!Lists.empty() && Lists[0] != Alone)
    BuildsAlone |= errorToBool(buildPieces(Lists));
  return PieceOf[Kernel] ? Error::success() : buildPieces(Alone);
}

Expected<ze_module_handle_t> L0SplitModule::getPieceWith(StringRef Kernel) {
  uint32_t Index = Indices.at(Kernel);
  ScopedLock Lock(Mutex);
  if (!PieceOf[Index])
    if (Error Err = buildWith(Index))
      return addContext("building the kernel '" + Kernel + "'", std::move(Err));
  IsUsed[Index] = true;
  return PieceOf[Index];
}

Expected<ze_module_handle_t> L0SplitModule::getFullPiece() {
  ScopedLock Lock(Mutex);
  if (!FullPiece) {
    KernelList All(PieceOf.size());
    std::iota(All.begin(), All.end(), 0);
    if (Error Err = buildPieces(All))
      return Err;
    FullPiece = Pieces.back();
  }
  return FullPiece;
}

Expected<ModuleHandle> L0SplitModule::buildWhole() const {
  if (Error Err = Device.checkAlive())
    return Err;
  return compileWithLibraries(Parts.whole().bytes());
}

} // namespace offload
