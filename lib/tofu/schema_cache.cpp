#include "tofu/schema_cache.hpp"

#include <fstream>
#include <random>

#include <fmt/core.h>
#include <sys/stat.h>

#include "tofu/folders.hpp"

namespace costack::tofu {

namespace fs = std::filesystem;

SchemaCache::SchemaCache(const std::optional<fs::path>& folder, const fs::path& binary) {
  const fs::path place = folder ? *folder : user_folder("XDG_CACHE_HOME", ".cache", "costack/schemas");
  struct stat status{};
  if (place.empty() || ::stat(binary.c_str(), &status) != 0) {
    return;
  }
  // Hashing a binary of hundreds of megabytes would cost more than the call that this saves.
  identity_ = fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                          status.st_ctim.tv_nsec);
  file_ = place / fmt::format("{}-{:016x}", binary.filename().string(), fs::hash_value(binary));
}

std::string SchemaCache::seal(Protocol protocol, std::string_view reply) const {
  return fmt::format("{} {} {:016x}", identity_, static_cast<int>(protocol), std::hash<std::string_view>()(reply));
}

std::optional<std::string> SchemaCache::load(Protocol protocol) const {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file_, error);
  std::ifstream in(file_, std::ios::binary);
  std::string first_line;
  if (error || !std::getline(in, first_line) || size <= first_line.size()) {
    return std::nullopt;
  }
  std::string reply(size - first_line.size() - 1, '\0');
  in.read(reply.data(), static_cast<std::streamsize>(reply.size()));
  return first_line == seal(protocol, reply) ? std::optional(std::move(reply)) : std::nullopt;
}

void SchemaCache::store(Protocol protocol, std::string_view reply) const {
  if (file_.empty()) {
    return;
  }
  std::error_code error;
  fs::create_directories(file_.parent_path(), error);
  const fs::path draft = fmt::format("{}.{:x}", file_.string(), std::random_device()());
  std::ofstream(draft, std::ios::binary) << seal(protocol, reply) << '\n' << reply;
  fs::rename(draft, file_, error);
  fs::remove(draft, error);
}

}  // namespace costack::tofu
