//===- SharingTest.cpp - What a driver sees of IPC and imports ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Programs/Partner.h"
#include "Spy.h"

#include <bit>
#include <filesystem>

namespace offload::test {
namespace {

class SharingTest : public SpyTest {
protected:
  /// The partner has no spy.
  Partner startPartner() {
    set("LIBOFFLOAD_LEVEL_ZERO_DRIVER", "bundled");
    return {getImagePath(""), Device};
  }
  static ptrdiff_t countFiles() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"),
                         {});
  }
};

// The bundled driver's handles have both where Intel's have.
TEST_F(SharingTest, AHandleArrivesWithOurDescriptorAndWithoutTheirProcess) {
  int Opens = 0, Closes = 0;
  SPY(zeMemOpenIpcHandle) = [&](auto Context, auto On, auto Handle,
                                auto... Rest) {
    auto Words = std::bit_cast<std::array<int, 16>>(Handle);
    EXPECT_THAT(std::filesystem::read_symlink("/proc/self/fd/" +
                                              std::to_string(Words[0])),
                testing::Eq("/memfd:ze_portable (deleted)"));
    EXPECT_EQ(Words[4], 0);
    return ++Opens, REAL(zeMemOpenIpcHandle)(Context, On, Handle, Rest...);
  };
  COUNT(zeMemCloseIpcHandle, Closes);
  start();
  Partner Other = startPartner();
  ptrdiff_t Files = countFiles();
  void *Opened[2] = {};
  for (void *&Ptr : Opened) {
    olx_ipc_handle_t Handle = Other.share(64, 1);
    ASSERT_OK(olxOpenIpcHandle(Device, &Handle, &Ptr));
  }
  EXPECT_EQ(countFiles(), Files);
  // Both are in one block, and the last olShutDown closes what is left.
  EXPECT_OK(olxCloseIpcHandle(Opened[0]));
  EXPECT_EQ(std::pair(Opens, Closes), std::pair(1, 0));
  stop();
  EXPECT_EQ(Closes, 1);
}

TEST_F(SharingTest, ABlockIsExportedOnceAndLeavesNoFileBehind) {
  int Gets = 0, Puts = 0;
  COUNT(zeMemGetIpcHandle, Gets);
  COUNT(zeMemPutIpcHandle, Puts);
  start();
  ptrdiff_t Files = countFiles();
  olx_ipc_handle_t Handle;
  for (int Round = 0; Round < 3; ++Round)
    ASSERT_OK(olxGetIpcHandle(allocateBytes(64), &Handle));
  stop();
  EXPECT_EQ(std::pair(Gets, Puts), std::pair(1, 1));
  EXPECT_EQ(countFiles(), Files);

  start();
  void *Ptr = nullptr;
  EXPECT_FAILS(olxOpenIpcHandle(Device, &Handle, &Ptr), NOT_FOUND,
               "called olShutDown");
}

TEST_F(SharingTest, AMappingOfPartOfTheMemoryIsRefused) {
  int Closes = 0;
  COUNT(zeMemCloseIpcHandle, Closes);
  SPY(zeMemGetAddressRange) = [](auto Context, auto Ptr, auto Base, auto Size) {
    ze_result_t Result = REAL(zeMemGetAddressRange)(Context, Ptr, Base, Size);
    *Size /= 2;
    return Result;
  };
  start();
  Partner Other = startPartner();
  olx_ipc_handle_t Handle = Other.share(2 << 20, 1);
  void *Ptr = nullptr;
  EXPECT_FAILS(olxOpenIpcHandle(Device, &Handle, &Ptr), UNSUPPORTED,
               "the driver mapped 1048576 of 2097152 bytes");
  EXPECT_EQ(Closes, 1);
}

TEST_F(SharingTest, ADriverWithoutIpcSaysSo) {
  SPY(zeDriverGetIpcProperties) = [](auto...) {
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  };
  start();
  olx_ipc_handle_t Handle;
  EXPECT_FALSE(has(Device, OLX_FEATURE_IPC));
  EXPECT_FAILS(olxGetIpcHandle(allocateBytes(64), &Handle), UNSUPPORTED,
               "has no way to share memory with other processes");
}

TEST_F(SharingTest, AContextIsDestroyedOnlyAfterATransferThatSucceeded) {
  int Destroyed = 0;
  bool Fail = true;
  COUNT(zeContextDestroy, Destroyed);
  SPY(zeContextGetStatus) = [&](auto Context) {
    return Fail ? ZE_RESULT_ERROR_DEVICE_LOST
                : REAL(zeContextGetStatus)(Context);
  };
  start();
  olx_native_device_t Native = withNewContext(Device);
  ol_device_handle_t Imported = nullptr;
  EXPECT_FAILS(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &Imported),
               BACKEND_FAILURE, "Native->Context");
  Fail = false;
  for (auto Ownership : {OLX_OWNERSHIP_BORROW, OLX_OWNERSHIP_TRANSFER}) {
    ASSERT_OK(olxImportDevice(&Native, Ownership, &Imported));
    EXPECT_EQ(Destroyed, 0);
    EXPECT_OK(olxReleaseDevice(Imported));
  }
  EXPECT_EQ(Destroyed, 1);

  // The last olShutDown releases too: this context and the runtime's own.
  Native = withNewContext(Device);
  ASSERT_OK(olxImportDevice(&Native, OLX_OWNERSHIP_TRANSFER, &Imported));
  void *Left = nullptr;
  ASSERT_OK(olMemAlloc(Imported, OL_ALLOC_TYPE_DEVICE, 4, &Left));
  stop();
  EXPECT_EQ(Destroyed, 3);
}

} // namespace
} // namespace offload::test
