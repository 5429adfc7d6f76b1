#include "cli/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include <unistd.h>

#include "engine/state/faults.hpp"
#include "engine/state/files.hpp"

namespace costack::cli {

namespace fs = std::filesystem;

std::string read_file(const fs::path& file, std::size_t most_mebibytes) {
  const bool standard = file == "-";
  const std::string name = standard ? "standard input" : engine::shown(file.native());
  const auto last_error = [&name] {
    const std::error_code code(errno, std::generic_category());
    return Error::disclosed(code, "cannot read " + name + ": " + code.message());
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(standard ? nullptr : std::fopen(file.c_str(), "re"),
                                                               std::fclose);
  std::FILE* const stream = standard ? stdin : opened.get();
  if (stream == nullptr) {
    throw last_error();
  }
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    if (bytes.size() + size > most_mebibytes << 20U) {
      throw Error::disclosed(Errc::limit_exceeded, name + " is larger than " + std::to_string(most_mebibytes) + " MiB");
    }
    bytes.append(block.data(), size);
  }
  if (std::ferror(stream) != 0) {
    throw last_error();
  }
  return bytes;
}

void replace_file(const fs::path& file, std::string_view bytes) {
  fs::path draft;
  const Result<void> written = engine::attempt([&] {
    if (fs::exists(file) && !fs::is_regular_file(file)) {
      throw Error::disclosed(Errc::invalid_argument, "it is not a regular file");
    }
    const fs::path target = fs::weakly_canonical(fs::absolute(file));
    draft = target.parent_path() / (".costack-draft-" + std::to_string(::getpid()));
    engine::write_private_file(draft, bytes);
    fs::rename(draft, target);
    engine::sync_folder(target.parent_path());
  });
  if (written.has_error()) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw written.error().disclosed_context("cannot write " + engine::shown(file.native()));
  }
}

}  // namespace costack::cli
