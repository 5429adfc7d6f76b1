#include <algorithm>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/diff.hpp"
#include "cli/files.hpp"
#include "cli/state_writer.hpp"
#include "engine/state/faults.hpp"

namespace costack::cli {
namespace {

constexpr std::size_t largest_value = 16;  // MiB

std::string full_key(const Session& session) {
  const std::string& key = session.invocation.name;
  // The key is not quoted: in KEY=VALUE it would hold the value.
  if (key.starts_with(':') || key.ends_with(':') || key.find_first_of("= ") != std::string::npos ||
      printable(key) != key) {
    throw Stop{Status::usage,
               "a key is NAME or NAMESPACE:NAME, with no = and no space; a value is a separate argument"};
  }
  return key.find(':') == std::string::npos ? session.workspace.location().project() + ":" + key : key;
}

Stop not_set(const Session& session, const std::string& key) {
  return {Status::failed, fmt::format("the key {} is not set in {}", key, session.workspace.title())};
}

std::string given_value(const Session& session, const std::string& key, bool secret) {
  if (session.invocation.value) {
    return *session.invocation.value;
  }
  std::string text;
  if (Console::reads_from_terminal()) {
    text = session.console.read_value(fmt::format("{} of {}: ", secret ? "Secret value" : "Value", key), secret);
  } else {
    text = read_file("-", largest_value);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
      throw Stop{Status::failed, "standard input is in UTF-16; give it as UTF-8"};
    }
    text.erase(0, text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    // The line break that ends a single line is no part of it. Longer text, such as a certificate, stays whole.
    if (text.find('\n') + 1 == text.size() && !text.empty()) {
      text.erase(text.size() - (text.ends_with("\r\n") ? 2 : 1));
    }
  }
  if (text.empty()) {
    throw Stop{Status::failed, "no value was given; to set an empty one, pass '' as VALUE"};
  }
  return text;
}

bool holds_secret(const Map& config, const std::string& key) {
  const Value* const value = config.find(key);
  return value != nullptr && value->contains_secrets();
}

}  // namespace

void get_config(const Session& session) {
  const std::string key = full_key(session);
  const Map config = session.workspace.read(session.invocation.show_secrets, {.unchecked = true}).config;
  session.report_value(config.contains(key) ? config.at(key) : throw not_set(session, key));
}

void list_config(const Session& session) {
  const Map config = session.workspace.read(session.invocation.show_secrets, {.unchecked = true}).config;
  session.report(render_properties(config, 0, session.console.look()), config);
}

void set_config(const Session& session) {
  const std::string key = full_key(session);
  const bool exists = session.workspace.exists();
  if (!exists) {
    session.console.tell(Severity::info, session.workspace.announce_new_stack());
  }
  // Forgetting the flag when rotating a secret must not store the new one in the clear.
  const bool secret = session.invocation.secret ||
                      (exists && holds_secret(session.workspace.read(false, {.unchecked = true}).config, key));
  const Value value = given_value(session, key, secret);
  StateWriter(session, "config set", StateWriter::Missing::make)
      .write({.config = {{key, secret ? Value::secret(value) : value}}});
  session.report(fmt::format("Set {} in {}{}.\n", key, session.workspace.title(), secret ? ", as a secret" : ""),
                 Map{{"key", key}, {"secret", secret}});
}

void remove_config(const Session& session) {
  const std::string key = full_key(session);
  StateWriter writer(session, "config rm");
  if (!writer.load({.unchecked = true}).config.contains(key)) {
    throw not_set(session, key);
  }
  writer.write({.config = {{key, std::nullopt}}});
  session.report(fmt::format("Removed {} from {}.\n", key, session.workspace.title()), Map{{"key", key}});
}

}  // namespace costack::cli
