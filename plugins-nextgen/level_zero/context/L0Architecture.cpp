//===- L0Architecture.cpp - Names of devices ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Architecture.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace offload {
namespace {

struct Family {
  /// The words that follow "Intel GPU " in the product name.
  StringLiteral Product;
  StringLiteral TrueName;
  /// The high bytes of the family's PCI device ids, as far as LLVM's plugin
  /// knows them.
  StringLiteral PciIds;
  /// The family's range of IP versions, as major * 100 + minor.
  unsigned FirstIP, LastIP;
};

constexpr Family Families[] = {
    {"Xe", "Gen9", "\x19\x59\x3E\x9B", 900, 999},
    {"Xe", "Gen11", "\x8A", 1100, 1199},
    {"Xe", "Xe-LP", "\x9A\x4C\x46\xA7\x49", 1200, 1210},
    {"Xe HPG", "Xe-HPG", "\x4F\x56", 1255, 1257},
    {"Xe HPC", "Xe-HPC", "\x0B", 1260, 1261},
    {"Xe LPG", "Xe-LPG", "\x7D", 1270, 1274},
    // LLVM's plugin calls Xe2-HPG "Xe HP", without the 2.
    {"Xe HP", "Xe2-HPG", "\xE2", 2001, 2002},
    {"Xe2 LP", "Xe2-LPG", "\x64", 2004, 2004},
    {"Xe3 LPG", "Xe3-LPG", "", 3000, 3099},
    {"Xe3P", "Xe3P", "", 3500, 3599},
};

constexpr std::pair<uint32_t, StringLiteral> Vendors[] = {
    {IntelVendorId, "Intel"}, {0x10de, "NVIDIA"}, {0x1002, "AMD"},
    {0x1022, "AMD"},          {0x13b5, "Arm"},
};

unsigned getMajor(uint32_t IPVersion) { return IPVersion >> 22; }
unsigned getMinor(uint32_t IPVersion) { return IPVersion >> 14 & 0xff; }

template <typename Fn> const Family *findFamily(Fn Matches) {
  const Family *Found = find_if(Families, Matches);
  return Found == std::end(Families) ? nullptr : Found;
}

} // namespace

L0Architecture L0Architecture::identify(const ze_device_properties_t &Device,
                                        uint32_t IPVersion) {
#ifdef __x86_64__
  if (Device.type == ZE_DEVICE_TYPE_CPU)
    return {"Intel X86 64", "x86-64"};
#endif
  if (Device.type != ZE_DEVICE_TYPE_GPU || Device.vendorId != IntelVendorId)
    return {getDeviceName(Device), "Unknown"};

  // Early Tiger Lake parts have one id outside their family's range.
  char HighByte = char(Device.deviceId == 0xFF20 ? 0x9A : Device.deviceId >> 8);
  unsigned IP = getMajor(IPVersion) * 100 + std::min(getMinor(IPVersion), 99U);
  const Family *ById =
      findFamily([&](const Family &F) { return F.PciIds.contains(HighByte); });
  const Family *ByIP = findFamily(
      [&](const Family &F) { return F.FirstIP <= IP && IP <= F.LastIP; });
  if (!ById && !ByIP)
    return {"Intel GPU Unknown", "Unknown"};
  StringRef TrueName = (ByIP ? ByIP : ById)->TrueName;
  return {("Intel GPU " + (ById ? ById : ByIP)->Product).str(), TrueName.str(),
          TrueName == "Xe-HPG"};
}

std::string getDeviceName(const ze_device_properties_t &Device) {
  return {Device.name, strnlen(Device.name, sizeof(Device.name))};
}

std::string getVendorName(uint32_t VendorId) {
  for (const auto &[Id, Name] : Vendors)
    if (Id == VendorId)
      return Name.str();
  return "Unknown vendor 0x" + utohexstr(VendorId, /*LowerCase=*/true);
}

std::string formatIPVersion(uint32_t IPVersion) {
  return (Twine(getMajor(IPVersion)) + "." + Twine(getMinor(IPVersion)) + "." +
          Twine(IPVersion & 0x3f))
      .str();
}

} // namespace offload
