//===- ModuleCache.cpp - Built modules on disk ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleCache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace offload {

static constexpr StringLiteral FormatFolder = "/modules-v1";
static constexpr unsigned PrivateFile = 0600;
/// A builder that has been stopped must not hold the others up for ever.
static constexpr std::chrono::minutes BuilderPatience(2);

static std::string hashAll(ArrayRef<StringRef> Inputs) {
  BLAKE3 Hash;
  for (StringRef Input : Inputs) {
    Hash.update(std::to_string(Input.size()) + ":");
    Hash.update(Input);
  }
  return toStringRef(Hash.final()).str();
}

void ModuleCache::warn(Error Err) {
  if (Err)
    std::call_once(Warned, [&] {
      warnOnError(addContext("modules are not cached", std::move(Err)));
    });
  consumeError(std::move(Err));
}

Error ModuleCache::open() {
  if (SmallString<128> Caches; Root.empty()) {
    if (!sys::path::cache_directory(Caches))
      return createStringError("this user has no home folder");
    Root = (Caches + "/level-zero-offload").str();
  }
  // The program may change its working folder later.
  SmallString<128> Path(Root + FormatFolder.str());
  fs::file_status Status;
  std::error_code Code = fs::make_absolute(Path);
  Folder = Path.str();
  if (!Code)
    Code = fs::create_directories(Folder, true, fs::owner_all);
  if (!Code)
    Code = fs::status(Folder, Status);
  if (Code)
    return createFileError(Folder, Code);
  // Whoever can write here chooses the code that runs.
  if (Status.getUser() != geteuid() ||
      Status.permissions() & (fs::group_all | fs::others_all))
    return createStringError("'" + Folder + "' is not private to this user");
  Usable = true;
  return Error::success();
}

std::unique_ptr<ModuleCache::Entry>
ModuleCache::find(ArrayRef<StringRef> Inputs) {
  std::call_once(Opened, [&] { warn(open()); });
  if (!Usable)
    return nullptr;
  return std::unique_ptr<Entry>(
      new Entry(*this, toHex(hashAll(Inputs), /*LowerCase=*/true)));
}

/// Removes the entries that were used longest ago, and so in time also what a
/// killed writer left.
void ModuleCache::prune() {
  std::vector<std::tuple<sys::TimePoint<>, uint64_t, std::string>> Files;
  uint64_t Total = 0;
  std::error_code Code;
  for (fs::directory_iterator It(Folder, Code), End; !Code && It != End;
       It.increment(Code))
    if (ErrorOr<fs::basic_file_status> Status = It->status();
        Status && Status->getSize()) {
      Files.emplace_back(Status->getLastModificationTime(), Status->getSize(),
                         It->path());
      Total += Status->getSize();
    }
  sort(Files);
  for (const auto &[Used, Size, Path] : Files)
    if (Total > Capacity && !fs::remove(Path))
      Total -= Size;
}

ModuleCache::Entry::~Entry() {
  if (LockFile >= 0)
    close(LockFile);
}

// Keys share 256 empty files, so none needs removing. The kernel lets go of the
// lock when its holder dies.
void ModuleCache::Entry::lock() {
  if (!fs::openFileForWrite(Cache.Folder + "/lock-" + Key.substr(0, 2),
                            LockFile, fs::CD_OpenAlways, fs::OF_None,
                            PrivateFile))
    std::ignore = fs::tryLockFile(LockFile, BuilderPatience);
}

std::string ModuleCache::Entry::load() const {
  int File = -1;
  if (fs::openFileForRead(Cache.Folder + "/" + Key, File))
    return {};
  auto Buffer = MemoryBuffer::getOpenFile(File, Key, -1, true,
                                          /*IsVolatile=*/true);
  std::ignore = fs::setLastAccessAndModificationTime(
      File, std::chrono::system_clock::now());
  close(File);
  StringRef Bytes = Buffer ? (*Buffer)->getBuffer() : "";
  StringRef Code = Bytes.substr(LLVM_BLAKE3_OUT_LEN);
  return Bytes.starts_with(hashAll({Key, Code})) ? Code.str() : "";
}

void ModuleCache::Entry::store(StringRef Code) const {
  if (LLVM_BLAKE3_OUT_LEN + Code.size() > Cache.Capacity)
    return;
  // Not TempFile, which installs signal handlers in the user's program.
  int File = -1;
  SmallString<128> Partial;
  fs::createUniquePath("partial-%%%%%%%%%%%%", Partial, false);
  std::string From = (Cache.Folder + "/" + Partial).str();
  std::error_code Failed = fs::openFileForWrite(From, File, fs::CD_CreateNew,
                                                fs::OF_None, PrivateFile);
  if (!Failed) {
    raw_fd_ostream OS(File, /*shouldClose=*/true);
    OS << hashAll({Key, Code}) << Code;
    OS.close();
    Failed = OS.error();
    OS.clear_error();
  }
  if (!Failed)
    Failed = fs::rename(From, Cache.Folder + "/" + Key);
  if (Failed)
    std::ignore = fs::remove(From);
  // Another process may have pruned the file, or the user the folder.
  if (Failed != std::errc::no_such_file_or_directory && Failed)
    Cache.warn(createFileError(Cache.Folder, Failed));
  Cache.prune();
}

} // namespace offload
