#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Files that only their owner can read, and that survive a power cut.

namespace costack::engine {

/// Makes the folders that are missing, with mode 0700.
void make_private_folders(const std::filesystem::path& folder);
/// Writes and syncs a file that does not exist, with mode 0600.
void write_private_file(const std::filesystem::path& file, std::string_view bytes);
/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);
/// For keys and the like: fails on a file of more than 64 KiB.
[[nodiscard]] std::string read_small_file(const std::filesystem::path& file);

/// Excludes every other holder, in this process or another, until it is destroyed or its process dies.
class FileLock {
 public:
  /// Fails at once with `std::errc::device_or_resource_busy`, saying who holds the lock and for what.
  FileLock(std::filesystem::path file, std::string_view purpose);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
};

}  // namespace costack::engine
