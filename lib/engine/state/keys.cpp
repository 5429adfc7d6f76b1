#include "engine/state/keys.hpp"

#include <algorithm>
#include <cstdlib>

#include "engine/state/faults.hpp"
#include "engine/state/files.hpp"
#include "value/base64.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

constexpr int new_rounds = 600'000;
constexpr int max_rounds = 100'000'000;
constexpr std::size_t salt_size = 16;

std::string read_trimmed(const fs::path& file) {
  std::string text = read_small_file(file);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error::disclosed(Errc::invalid_argument, shown(file.native()) + " is in UTF-16; save it as UTF-8");
  }
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  constexpr std::string_view white_space = " \t\r\n";
  text.erase(text.find_last_not_of(white_space) + 1);
  text.erase(0, text.find_first_not_of(white_space));
  return text;
}

Cipher read_key_file(const fs::path& file) {
  const std::optional<std::string> key = from_base64(read_trimmed(file));
  if (!key || key->size() != Cipher::key_size) {
    throw Error::disclosed(Errc::invalid_argument,
                           shown(file.native()) + " is not a key file, which holds 32 bytes in base64");
  }
  return Cipher(*key);
}

Cipher users_cipher(const WrappedKeys& wrapped, const KeySource& source) {
  if (wrapped.rounds < 0 || wrapped.rounds > max_rounds) {
    throw damaged("the passphrase's count of rounds is out of range");
  }
  if (wrapped.rounds != 0) {
    if (!source.passphrase) {
      throw Error::disclosed(Errc::not_found, "its secrets are encrypted with a passphrase, and none was given");
    }
    return Cipher::from_passphrase(*source.passphrase, wrapped.salt, static_cast<int>(wrapped.rounds));
  }
  if (source.key_file.empty() || !fs::exists(source.key_file)) {
    throw Error::disclosed(
        Errc::not_found,
        "its secrets are encrypted with the key that was in " + shown(wrapped.key_file) + ", and " +
            (source.key_file.empty() ? "no key file was given"
                                     : shown(source.key_file.native()) + " is missing; restore it from a backup"));
  }
  return read_key_file(source.key_file);
}

DataKeys split(std::string_view bytes) {
  return {Cipher(bytes.substr(0, Cipher::key_size)), std::string(bytes.substr(Cipher::key_size))};
}

}  // namespace

Result<fs::path> default_key_file() {
  for (const auto& [variable, below] : {std::pair{"XDG_CONFIG_HOME", "costack"}, {"HOME", ".config/costack"}}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/') {
      return fs::path(folder) / below / "state.key";
    }
  }
  return Error::disclosed(Errc::not_found, "there is no place for a key: set HOME, or give a key file or a passphrase");
}

Result<std::string> read_passphrase_file(const fs::path& file) {
  return attempt([&] { return read_trimmed(file); });
}

bool make_key_file(const fs::path& file) {
  const fs::path folder = fs::absolute(file).parent_path();
  make_private_folders(folder);
  std::string suffix = to_base64(random_bytes(9));
  std::ranges::replace(suffix, '/', '_');
  const fs::path draft = file.native() + "." + suffix;
  const Result<void> made = attempt([&] {
    write_private_file(draft, to_base64(random_bytes(Cipher::key_size)) + "\n");
    fs::create_hard_link(draft, file);
  });
  fs::remove(draft);
  if (made.has_error() && !fs::exists(file)) {
    throw Error(made.error());
  }
  sync_folder(folder);
  return made.has_value();
}

NewKeys make_keys(const KeySource& source) {
  WrappedKeys wrapped;
  if (!source.passphrase) {
    wrapped.key_file = fs::weakly_canonical(fs::absolute(source.key_file));
  } else if (source.passphrase->empty()) {
    throw Error::disclosed(Errc::invalid_argument, "the passphrase is empty");
  } else {
    wrapped.salt = random_bytes(salt_size);
    wrapped.rounds = new_rounds;
  }
  const std::string bytes = random_bytes(2 * Cipher::key_size);
  wrapped.sealed = users_cipher(wrapped, source).seal(bytes);
  return {split(bytes), std::move(wrapped)};
}

DataKeys unwrap_keys(const WrappedKeys& wrapped, const KeySource& source) {
  const std::optional<std::string> bytes = users_cipher(wrapped, source).open(wrapped.sealed);
  if (!bytes) {
    throw Error::disclosed(std::make_error_code(std::errc::permission_denied),
                           wrapped.rounds != 0 ? "the passphrase is wrong"
                                               : shown(source.key_file.native()) +
                                                     " holds the wrong key; the stack was made with the key in " +
                                                     shown(wrapped.key_file));
  }
  return split(*bytes);
}

}  // namespace costack::engine
