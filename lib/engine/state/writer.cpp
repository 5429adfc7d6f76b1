#include "engine/state/writer.hpp"

#include <algorithm>

#include "engine/state/faults.hpp"
#include "engine/state/schema.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

// A second key in the place of a lost one would be overwritten when the first came back from its backup.
void refuse_to_replace_lost_key(const fs::path& state_folder, const fs::path& key_file) {
  const std::vector<StackLocation> stacks = list_stacks(state_folder).value();
  for (const StackLocation& other : stacks) {
    const Result<WrappedKeys> keys = attempt([&] { return Database(other, Connection::Access::read).wrapped_keys(); });
    // The key is looked for again, since another writer may have just made both it and that stack.
    if (keys.has_value() && keys.value().key_file == key_file.native() && !fs::exists(key_file)) {
      throw Error::disclosed(Errc::not_found, "the key file " + shown(key_file.native()) + " is missing, and " +
                                                  other.describe() +
                                                  " needs it; restore it from a backup, or name another key file");
    }
  }
}

void provide_key_file(const StackLocation& location, const fs::path& given, Opened& opened) {
  if (given.empty()) {
    throw Error::disclosed(Errc::invalid_argument, "a new stack needs a passphrase or the path of a key file");
  }
  const fs::path key_file = fs::weakly_canonical(fs::absolute(given));
  const fs::path folder = fs::canonical(location.state_folder());
  if (std::mismatch(folder.begin(), folder.end(), key_file.begin(), key_file.end()).first == folder.end()) {
    throw Error::disclosed(Errc::invalid_argument,
                           "the key file " + shown(key_file.native()) + " must lie outside the state folder");
  }
  if (!fs::exists(key_file)) {
    refuse_to_replace_lost_key(location.state_folder(), key_file);
    opened.made_key = make_key_file(key_file);
  }
  opened.notices.push_back((opened.made_key ? "Made the key file " : "Its secrets are encrypted with the key in ") +
                           shown(key_file.native()) + ". Back it up: without it the stack's secrets cannot be read.");
}

DataKeys create_stack(const StackLocation& location, const KeySource& key, Opened& opened) {
  opened.made_stack = true;
  opened.notices.push_back("Made the " + location.describe() + ".");
  if (!key.passphrase) {
    provide_key_file(location, key.key_file, opened);
  }
  const NewKeys made = make_keys(key);
  create_state_file(location.database_file(), made.wrapped);
  return made.keys;
}

}  // namespace

StackWriter::StackWriter(const StackLocation& location, const OpenOptions& options) {
  options.create ? make_private_folders(location.database_file().parent_path()) : require_stack(location);
  lock_.emplace(location.lock_file(), options.purpose);
  std::optional<DataKeys> keys;
  if (options.create && !fs::exists(location.database_file())) {
    keys = create_stack(location, options.key, opened_);
  }
  Database& database = database_.emplace(location, Connection::Access::write);
  database.unlock(keys ? *keys : unwrap_keys(database.wrapped_keys(), options.key));
  database.start_revision(options.purpose);
}

}  // namespace costack::engine
