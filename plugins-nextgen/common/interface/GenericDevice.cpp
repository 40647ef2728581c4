//===- GenericDevice.cpp - What every device does -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericDevice.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offload {

DeviceUse::DeviceUse(GenericDeviceTy &Device, Kind What)
    : Count(Device.Uses[What]) {
  ++Count;
}

DeviceMask makeDeviceMask() {
  static std::atomic<unsigned> NumMade = 0;
  return DeviceMask(1) << NumMade++ % 64;
}

GenericDeviceTy::GenericDeviceTy(AllocationMap &Allocations, DeviceMask Mask)
    : Allocations(Allocations), Mask(Mask) {}

GenericDeviceTy::~GenericDeviceTy() = default;

StringRef GenericDeviceTy::getName() const {
  const InfoTreeNode *Name = Info.find(OL_DEVICE_INFO_NAME);
  assert(Name && "every device has a name");
  return std::get<std::string>(Name->Value);
}

bool GenericDeviceTy::supports(olx_feature_t Feature) const {
  switch (Feature) {
  case OLX_FEATURE_NATIVE_HANDLES:
    return Parts.Native;
  case OLX_FEATURE_LINKING:
  case OLX_FEATURE_PROGRAM_BINARIES:
    return Parts.Linker;
  case OLX_FEATURE_IMAGES:
    return Parts.Textures;
  case OLX_FEATURE_IPC:
    return Parts.Sharer;
  default:
    return hasFeature(Feature);
  }
}

Error GenericDeviceTy::require(olx_feature_t Feature, StringRef What) const {
  if (supports(Feature))
    return Error::success();
  return makeError(OL_ERRC_UNSUPPORTED, "'" + getName() + "' has no " + What);
}

Expected<NativeAccessTy &> GenericDeviceTy::getNativeAccess() const {
  if (Error Err = require(OLX_FEATURE_NATIVE_HANDLES, "native handles"))
    return Err;
  return *Parts.Native;
}

Expected<LinkerTy &> GenericDeviceTy::getLinker() const {
  if (Error Err = require(OLX_FEATURE_LINKING, "linker"))
    return Err;
  return *Parts.Linker;
}

Expected<TextureMakerTy &> GenericDeviceTy::getTextureMaker() const {
  if (Error Err = require(OLX_FEATURE_IMAGES, "images or samplers"))
    return Err;
  return *Parts.Textures;
}

Expected<MemorySharerTy &> GenericDeviceTy::getMemorySharer() const {
  if (Error Err =
          require(OLX_FEATURE_IPC, "way to share memory with other processes"))
    return Err;
  return *Parts.Sharer;
}

void GenericDeviceTy::addLimitsToInfo() {
  ol_dimensions_t Size = Limits.GroupSizePerDimension;
  ol_dimensions_t Groups = Limits.GroupsPerDimension;
  uint64_t Total = SaturatingMultiply(uint64_t(Groups.x) * Groups.y,
                                      uint64_t(Groups.z) * Limits.GroupSize);
  Info.add("Max Group size", Limits.GroupSize,
           OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
  Info.addDimensions("Workgroup Max Size per Dimension", Size.x, Size.y, Size.z,
                     OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION);
  Info.add("Maximum Grid Dimensions", Total, OL_DEVICE_INFO_MAX_WORK_SIZE);
  Info.addDimensions("Grid Size per Dimension", uint64_t(Size.x) * Groups.x,
                     uint64_t(Size.y) * Groups.y, uint64_t(Size.z) * Groups.z,
                     OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION);
  Info.add("Local memory size (bytes)", Limits.LocalMemory,
           OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE);
}

Expected<const GenericDeviceTy::DeviceList &> GenericDeviceTy::getSubDevices() {
  ScopedLock Lock(SubDevicesMutex);
  if (!SubDevices) {
    if (Error Err = createSubDevices().moveInto(SubDevices))
      return Err;
    for (const std::unique_ptr<GenericDeviceTy> &SubDevice : *SubDevices)
      SubDevice->Parent = this;
  }
  return *SubDevices;
}

void GenericDeviceTy::forEachInTree(
    function_ref<void(GenericDeviceTy &)> Visit) {
  Visit(*this);
  ScopedLock Lock(SubDevicesMutex);
  if (SubDevices)
    for (const std::unique_ptr<GenericDeviceTy> &SubDevice : *SubDevices)
      SubDevice->forEachInTree(Visit);
}

Expected<std::shared_ptr<GenericProgramTy>>
GenericDeviceTy::loadProgram(StringRef Bytes, const ProgramOptions &Options) {
  if (Error Err = checkAlive())
    return Err;
  Expected<BinaryBundle> Bundle = BinaryBundle::parse(Bytes);
  if (!Bundle)
    return Bundle.takeError();

  std::optional<Failure> Refusal;
  for (const Binary &Code : Bundle->Binaries) {
    Expected<std::shared_ptr<GenericProgramTy>> Program =
        loadBinary(Code, Options);
    if (Program) {
      if (Error Err = (*Program)->construct())
        return addContext("running the program's constructors", std::move(Err));
      return Program;
    }
    Failure Next = Failure::take(Program.takeError());
    if (Refusal)
      Next.Text = Refusal->Text + "\nand its next image: " + Next.Text;
    Refusal = std::move(Next);
  }
  assert(Refusal && "a bundle holds at least one binary");
  return Refusal->toError();
}

bool GenericDeviceTy::isValidBinary(StringRef Bytes) {
  std::optional<BinaryBundle> Bundle =
      expectedToOptional(BinaryBundle::parse(Bytes));
  return Bundle && any_of(Bundle->Binaries, [&](const Binary &Code) {
           return !errorToBool(checkBinary(Code));
         });
}

} // namespace offload
